//! The number that each object has in a map of ids.
//!
//! The user may give a node a fixed id. Its descendants share that id, unless they have their own. All other shapes and
//! atoms are numbered automatically in tree order, starting above the greatest fixed id.

use rustc_hash::FxHashMap;

use crate::scene::{Key, ObjectId, Origin, Scene};

#[derive(Debug, Clone, Copy)]
enum Numbering {
    Own(u32),
    /// The automatic id of the node's shape, or of its first atom.
    From(u32),
}

#[derive(Debug, Default)]
pub(crate) struct MapIds {
    /// How each node with a shape is numbered.
    nodes: FxHashMap<Key, Numbering>,
    /// The ids of detached atoms that have a fixed id, and of molecules' sticks.
    atoms: FxHashMap<ObjectId, u32>,
    /// For each fixed id and each id of sticks, the first object that has it.
    owners: FxHashMap<u32, ObjectId>,
    /// The automatically numbered nodes, sorted by their first id.
    numbered: Vec<Numbered>,
}

#[derive(Debug)]
struct Numbered {
    first: u32,
    key: Key,
    has_atoms: bool,
}

impl MapIds {
    #[inline]
    pub fn of(&self, object: ObjectId) -> Option<u32> {
        if let Some(&id) = self.atoms.get(&object) {
            return Some(id);
        }
        Some(match *self.nodes.get(&object.key)? {
            Numbering::Own(id) => id,
            Numbering::From(first) => first.saturating_add(object.atom.unwrap_or(0)),
        })
    }

    pub fn object(&self, id: u32) -> Option<ObjectId> {
        if let Some(&owner) = self.owners.get(&id) {
            return Some(owner);
        }
        let after = self.numbered.partition_point(|node| node.first <= id);
        let node = self.numbered[..after].last()?;
        Some(ObjectId {
            key: node.key,
            atom: node.has_atoms.then(|| id - node.first),
        })
    }
}

impl Scene {
    /// The number that each of these objects has in [maps](crate::Maps::ids). It is 0 for one that has no shape.
    pub fn map_ids_of(&self, objects: impl IntoIterator<Item = ObjectId>) -> Vec<u32> {
        let ids = self.map_ids();
        objects.into_iter().map(|object| ids.of(object).unwrap_or(0)).collect()
    }

    pub(crate) fn map_ids(&self) -> MapIds {
        let tree = &self.tree;
        let keys: Vec<Key> = tree.keys().collect();
        let greatest = keys.iter().filter_map(|&key| tree[key].node.map_id).max();
        let mut next = greatest.unwrap_or(0) + 1;
        let mut inherited = FxHashMap::default();
        let mut ids = MapIds::default();
        for key in keys {
            let entry = &tree[key];
            let from_parent = || inherited.get(&tree.parent(key)?).copied();
            let own = entry.node.map_id.or_else(from_parent);
            if let Some(id) = own {
                inherited.insert(key, id);
                ids.owners.entry(id).or_insert(tree.object_of(key));
            }
            match (&entry.origin, own) {
                (Origin::Atom(_), Some(id)) => _ = ids.atoms.insert(tree.object_of(key), id),
                (Origin::Atom(_), None) => {}
                _ if entry.node.shape.is_none() => {}
                (_, Some(id)) => _ = ids.nodes.insert(key, Numbering::Own(id)),
                (_, None) => {
                    let atoms = entry.atom_set().map(|set| set.primitives.len());
                    ids.nodes.insert(key, Numbering::From(next));
                    ids.numbered.push(Numbered {
                        first: next,
                        key,
                        has_atoms: atoms.is_some(),
                    });
                    next = next.saturating_add(atoms.unwrap_or(1));
                    if entry.has_sticks() {
                        ids.atoms.insert(ObjectId::node(key), next);
                        ids.owners.insert(next, ObjectId::node(key));
                        next = next.saturating_add(1);
                    }
                }
            }
        }
        ids
    }
}
