//! Finds a model's edited parts again after the model file was re-exported.
//!
//! Edits refer to parts by node index, and a new export may number the nodes differently. So for each index that it
//! uses, a scene file also stores the part's path of names from the root, and its bounding box. If single instances,
//! atoms or points were edited, it also stores a checksum of all of those in the part.

use std::hash::BuildHasher;

use flate2::Crc;
use glam::{DAffine3, DVec3};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::keys::needed;
use super::schema::FilePart;
use crate::formats::{Parsed, fail};
use crate::geometry::Bounds;
use crate::scene::{Form, Key, Model, ModelNode, Topology};

/// Two bounding boxes match if they differ by less than this fraction of their size, plus floating-point rounding.
const SAME_BOX: f64 = 1e-4;

/// What identifies each node of a model: its path of names, and its bounding box.
pub(super) struct PartIndex {
    parents: Vec<Option<u32>>,
    /// The bounding box of each node and its descendants, in model space and in the rest pose.
    boxes: Vec<Bounds>,
    path_hashes: Vec<u64>,
    by_path_hash: FxHashMap<u64, Vec<u32>>,
}

/// Maps the node indices in a scene file to those of the model as it is now.
#[derive(Default)]
pub(super) struct Followed {
    numbers: FxHashMap<u32, u32>,
    /// The parts that have been moved or resized, by the indices that the scene file uses.
    changed: FxHashSet<u32>,
}

impl Followed {
    /// The current index of the node that the scene file calls `written`. If the file stores nothing else to identify
    /// that node, the index is unchanged.
    pub fn number(&self, written: u32) -> u32 {
        self.numbers.get(&written).copied().unwrap_or(written)
    }

    pub fn has_changed(&self, written: u32) -> bool {
        self.changed.contains(&written)
    }
}

/// Maps the node and atom indices in one scene file to the current indices in its models.
pub(super) struct Numbering {
    /// The mapping of node indices for each model, keyed by the model's holder.
    pub followed: FxHashMap<Key, Followed>,
    version: u64,
}

impl Numbering {
    pub fn new(version: u64) -> Self {
        Self {
            followed: FxHashMap::default(),
            version,
        }
    }

    /// The model's [`renumbering`](Model::renumbering), if the file is old enough to need it.
    pub fn renumbering<'a>(&self, model: &'a Model) -> Option<&'a [Option<u32>]> {
        model.renumbering.as_deref().filter(|_| self.version < 5)
    }

    /// The current index of the atom that the scene file calls `written`. Returns `None` if that row is no longer read
    /// as an atom, such as a table's row of totals.
    pub fn atom(&self, model: &Model, written: u32) -> Option<u32> {
        match self.renumbering(model) {
            Some(numbers) => numbers.get(written as usize).copied().unwrap_or(Some(u32::MAX)),
            None => Some(written),
        }
    }
}

impl PartIndex {
    pub fn new(model: &Model) -> Self {
        let count = model.nodes.len();
        let mut index = Self {
            parents: vec![None; count],
            boxes: vec![Bounds::EMPTY; count],
            path_hashes: vec![0; count],
            by_path_hash: FxHashMap::default(),
        };
        let mut parents_first = Vec::new();
        let mut waiting: Vec<_> = model
            .roots
            .iter()
            .map(|&root| (root, None, DAffine3::IDENTITY))
            .collect();
        while let Some((number, parent, model_from_parent)) = waiting.pop() {
            let node = &model.nodes[number as usize];
            let model_from_node = model_from_parent * node.rest;
            let parents_hash = parent.map_or(0, |parent: u32| index.path_hashes[parent as usize]);
            let hash = extend_hash(parents_hash, name_of(node));
            index.parents[number as usize] = parent;
            index.boxes[number as usize] = own_box(node, &model_from_node);
            index.path_hashes[number as usize] = hash;
            index.by_path_hash.entry(hash).or_default().push(number);
            parents_first.push(number);
            waiting.extend(
                node.children
                    .iter()
                    .map(|&child| (child, Some(number), model_from_node)),
            );
        }
        for &number in parents_first.iter().rev() {
            if let Some(parent) = index.parents[number as usize] {
                index.boxes[parent as usize] = index.boxes[parent as usize].union(index.boxes[number as usize]);
            }
        }
        index
    }

    /// Builds the record that identifies a part in a scene file. Set `names_members` if the file refers to single
    /// instances, atoms or points of the part, which adds their checksum.
    pub fn describe(&self, model: &Model, number: u32, names_members: bool) -> FilePart {
        let upwards = std::iter::successors(Some(number), |&node| self.parents[node as usize]);
        let mut path: Vec<_> = upwards
            .map(|node| name_of(&model.nodes[node as usize]).map(String::from))
            .collect();
        path.reverse();
        let namesakes = self
            .by_path_hash
            .get(&self.path_hashes[number as usize])
            .map_or(0, Vec::len);
        FilePart {
            node: Some(number),
            path: Some(path),
            namesakes: (namesakes > 1).then_some(true),
            bounds: self
                .box_of(number)
                .map(|Bounds { min, max }| [min.x, min.y, min.z, max.x, max.y, max.z]),
            members: names_members.then(|| members_checksum(&model.nodes[number as usize])),
        }
    }

    /// Finds each of a scene file's parts in the model. Fails with the name of the first part that is missing or
    /// ambiguous, or whose checksum has changed.
    pub fn follow(&self, model: &Model, parts: &[FilePart]) -> Parsed<Followed> {
        let mut followed = Followed::default();
        for part in parts {
            let written = needed(part.node, "node")?;
            let label = match part.path.iter().flatten().last() {
                Some(Some(name)) => format!("part {name:?} (node {written})"),
                _ => format!("node {written}"),
            };
            let Some(number) = self.find(part, written) else {
                fail!("it was changed, and its {label} is gone or can't be told from another");
            };
            if part
                .members
                .is_some_and(|sum| sum != members_checksum(&model.nodes[number as usize]))
            {
                fail!(
                    "it was changed, and its {label} has other instances, atoms or points than those that were edited"
                );
            }
            followed.numbers.insert(written, number);
            if !self.has_box_of(number, part) {
                followed.changed.insert(written);
            }
        }
        Ok(followed)
    }

    fn find(&self, part: &FilePart, written: u32) -> Option<u32> {
        let hash = part
            .path
            .iter()
            .flatten()
            .fold(0, |hash, name| extend_hash(hash, name.as_deref()));
        let is_in_place = (written as usize) < self.boxes.len() && self.has_box_of(written, part);
        let Some(namesakes) = self.by_path_hash.get(&hash) else {
            // No node has this path. If the node at the old index has the same box, it was only renamed.
            return is_in_place.then_some(written);
        };
        if is_in_place && self.path_hashes[written as usize] == hash {
            return Some(written);
        }
        if let (&[only], None | Some(false)) = (&namesakes[..], part.namesakes) {
            return Some(only);
        }
        let mut alike = namesakes
            .iter()
            .copied()
            .filter(|&number| self.has_box_of(number, part));
        alike.next().filter(|_| alike.next().is_none())
    }

    /// A node's bounding box, or `None` if it is empty or not finite, which JSON can't store.
    fn box_of(&self, number: u32) -> Option<Bounds> {
        Some(self.boxes[number as usize]).filter(|bounds| !bounds.is_empty() && bounds.size().is_finite())
    }

    fn has_box_of(&self, number: u32, part: &FilePart) -> bool {
        let (Some(own), Some(written)) = (self.box_of(number), part.bounds) else {
            return self.box_of(number).is_none() && part.bounds.is_none();
        };
        let rounding = 8.0 * f64::EPSILON * own.max.abs().max(own.min.abs()).max_element();
        let tolerance = SAME_BOX * own.size().length() + rounding;
        own.min.abs_diff_eq(DVec3::from_slice(&written), tolerance)
            && own.max.abs_diff_eq(DVec3::from_slice(&written[3..]), tolerance)
    }
}

fn name_of(node: &ModelNode) -> Option<&str> {
    node.name.as_deref().or(node.mesh_name.as_deref())
}

/// The hash of a path, from that of its parent's path. It is never saved.
fn extend_hash(parents: u64, name: Option<&str>) -> u64 {
    FxBuildHasher.hash_one((parents, 1, name))
}

/// The bounding box of a node's own shape and instances, in model space. Without a shape, a leaf's box is its origin,
/// and any other node's is empty.
fn own_box(node: &ModelNode, model_from_node: &DAffine3) -> Bounds {
    let Some(shape) = &node.shape else {
        return Bounds::of(
            [model_from_node.translation]
                .into_iter()
                .filter(|_| node.children.is_empty()),
        );
    };
    let local = shape
        .parts
        .iter()
        .map(|part| part.primitives.bvh.bounds())
        .fold(Bounds::EMPTY, Bounds::union);
    let places = if node.instances.is_empty() {
        &[DAffine3::IDENTITY][..]
    } else {
        &node.instances
    };
    let boxes = places
        .iter()
        .map(|place| local.transformed(&(*model_from_node * *place)));
    boxes.fold(Bounds::EMPTY, Bounds::union)
}

/// A checksum of the positions of a node's instances, atoms or points, in order. Atoms that have residues are hashed by
/// label instead, so that their edits still apply to another conformation of the molecule.
fn members_checksum(node: &ModelNode) -> u32 {
    let mut checksum = Crc::new();
    let mut add_place = |place: DVec3| checksum.update(place.to_array().map(f64::to_le_bytes).as_flattened());
    for instance in &node.instances {
        add_place(instance.translation);
    }
    let Some(shape) = &node.shape else {
        return checksum.sum();
    };
    let set = &shape.parts[0].primitives;
    match (&shape.kind, &set.topology) {
        (Form::Atoms(names), _) if !names.residues.is_empty() => {
            for atom in 0..set.len() {
                checksum.update(names.label(atom).as_bytes());
            }
        }
        (Form::Atoms(_), _) | (_, Topology::Points) => set.vertices.positions.iter().for_each(add_place),
        // Nothing else has members that an edit can name.
        _ => {}
    }
    checksum.sum()
}
