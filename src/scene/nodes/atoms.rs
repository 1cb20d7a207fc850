//! The edits of a molecule's atoms.
//!
//! A molecule is one node with one set of spheres, however many atoms it has. Hiding an atom only masks it in that set.
//! Any other edit *detaches* the atom: it is masked in the set, and a new child node takes its place.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::Result;
use crate::geometry::Sphere;
use crate::scene::shapes::material::{linear_from_srgb, srgb_from_linear};
use crate::scene::{AtomMask, Key, Node, Paint, Part, Shape};

#[derive(Debug, Clone, Default)]
pub(crate) struct AtomEdits {
    /// The node of each detached atom. If that node is not in the scene, the atom was removed.
    detached: BTreeMap<u32, Key>,
    /// The detached atoms and the hidden ones.
    mask: Arc<AtomMask>,
}

impl AtomEdits {
    pub fn node_of(&self, atom: u32) -> Option<Key> {
        self.detached.get(&atom).copied()
    }

    /// Whether an atom is still in its set, and hidden there.
    pub fn is_hidden(&self, atom: u32) -> bool {
        self.mask.has(atom) && self.node_of(atom).is_none()
    }

    pub fn detached_count(&self) -> usize {
        self.detached.len()
    }

    /// The atoms that are hidden or detached, in order.
    pub fn edited(&self) -> impl Iterator<Item = u32> + '_ {
        self.mask.iter()
    }

    pub(crate) fn mask(&self) -> Arc<AtomMask> {
        Arc::clone(&self.mask)
    }

    pub(crate) fn hide(&mut self, atom: u32) {
        Arc::make_mut(&mut self.mask).insert(atom);
    }

    pub(crate) fn show(&mut self, atom: u32) {
        Arc::make_mut(&mut self.mask).remove(atom);
    }

    pub(crate) fn detach(&mut self, atom: u32, node: Key) {
        self.hide(atom);
        self.detached.insert(atom, node);
    }

    pub(super) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Key> {
        self.detached.values_mut()
    }
}

/// Makes a node that looks exactly as one atom does when its set is drawn with `paint`.
pub(crate) fn node_like(set: &Part, paint: Paint, atom: u32, sphere: Sphere) -> Result<Node> {
    let own = set.primitives.vertices.colors.get(atom as usize);
    let own =
        own.map(|&[red, green, blue, _]| [red, green, blue].map(|channel| f32::from(channel) / f32::from(u8::MAX)));
    let color = match (own, paint.color) {
        (Some(own), Some(tint)) => std::array::from_fn(|channel| {
            srgb_from_linear(linear_from_srgb(own[channel]) * linear_from_srgb(tint[channel]))
        }),
        (Some(color), None) | (None, Some(color)) => color,
        (None, None) => set.material.color.truncate().to_array().map(srgb_from_linear),
    };
    Ok(Node {
        paint: Paint {
            color: Some(color),
            ..paint
        },
        ..Node::default().shape(Shape::sphere(sphere.radius)?).at(sphere.center)
    })
}
