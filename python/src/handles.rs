//! The integers that stand for objects in Python.
//!
//! A handle has its node's number in bits 32 to 62. The low 32 bits are 0 for the node itself, and an atom's index plus 1
//! for an atom. So a handle fits int64, and is greater than any id in a map.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use pyo3::prelude::*;
use truepick::{ObjectId, Scene};

use crate::errors::no_such_object;

pub type Handle = i64;

/// Where a node is in its tree: its parent's handle or 0, and its index among its siblings.
type Place = (Handle, u32);
/// Each node's number, by its place. This outlives the process, as an `ObjectId` does not.
pub type Numbering = HashMap<Place, u32>;

const GREATEST_NUMBER: u32 = i32::MAX as u32;

#[derive(Clone, Default)]
pub struct Handles {
    nodes: HashMap<u32, ObjectId>,
    numbers: HashMap<ObjectId, u32>,
}

impl Handles {
    /// Numbers every node of a scene. A node whose place is in `known` gets its old number again.
    pub fn of(scene: &Scene, known: &Numbering) -> Self {
        let mut handles = Self::default();
        let mut siblings = HashMap::new();
        for node in scene.objects() {
            let place = handles.next_place(scene, node, &mut siblings);
            let number = known.get(&place).copied().unwrap_or_else(|| handles.new_number());
            handles.insert(node, number);
        }
        handles
    }

    pub fn numbering(&self, scene: &Scene) -> Numbering {
        let mut siblings = HashMap::new();
        let entry = |node| (self.next_place(scene, node, &mut siblings), self.numbers[&node]);
        scene.objects().map(entry).collect()
    }

    /// Numbers a new node, and returns its handle.
    pub fn add(&mut self, scene: &Scene, node: ObjectId) -> Handle {
        self.insert(node, self.new_number());
        self.handle(scene, node)
    }

    /// Numbers the nodes that have no number yet.
    pub fn add_missing(&mut self, scene: &Scene) {
        for node in scene.objects() {
            if !self.numbers.contains_key(&node) {
                self.insert(node, self.new_number());
            }
        }
    }

    pub fn handle(&self, scene: &Scene, object: ObjectId) -> Handle {
        let (node, low) = match object.atom_index().zip(scene.parent(object)) {
            Some((index, molecule)) => (molecule, Handle::from(index) + 1),
            None => (object, 0),
        };
        Handle::from(self.numbers[&node]) << 32 | low
    }

    /// The handle of each object, and 0 for `None`.
    pub fn handles(&self, scene: &Scene, objects: impl IntoIterator<Item = Option<ObjectId>>) -> Vec<Handle> {
        // Neighbouring entries mostly have the same object.
        let mut last = None;
        let handle = |object: Option<ObjectId>| match (object, last) {
            (None, _) => 0,
            (Some(object), Some((known, handle))) if known == object => handle,
            (Some(object), _) => last.insert((object, self.handle(scene, object))).1,
        };
        objects.into_iter().map(handle).collect()
    }

    pub fn object(&self, scene: &Scene, handle: Handle) -> PyResult<ObjectId> {
        let node = u32::try_from(handle >> 32)
            .ok()
            .and_then(|number| self.nodes.get(&number));
        let object = node.and_then(|&node| match (handle as u32).checked_sub(1) {
            Some(index) => scene.atom(node, index),
            None => scene.contains(node).then_some(node),
        });
        object.ok_or_else(|| no_such_object(handle))
    }

    fn insert(&mut self, node: ObjectId, number: u32) {
        self.nodes.insert(number, node);
        self.numbers.insert(node, number);
    }

    /// All scenes count together, so that one scene's handle is not taken for another's.
    fn new_number(&self) -> u32 {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        loop {
            let number = COUNT.fetch_add(1, Ordering::Relaxed) % GREATEST_NUMBER + 1;
            if !self.nodes.contains_key(&number) {
                return number;
            }
        }
    }

    /// The place of a node, when nodes are visited parents first. `siblings` counts the children seen of each parent.
    fn next_place(&self, scene: &Scene, node: ObjectId, siblings: &mut HashMap<Handle, u32>) -> Place {
        let parent = scene.parent(node).map_or(0, |parent| self.handle(scene, parent));
        let count = siblings.entry(parent).or_default();
        *count += 1;
        (parent, *count - 1)
    }
}
