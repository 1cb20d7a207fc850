//! The *base*: the glTF file that saving patches, and the mapping from its nodes to the scene's nodes.

use rustc_hash::FxHashMap;

use crate::scene::{Holder, Key, Model, Tree};

pub(crate) struct Base<'a> {
    pub holder: Key,
    pub model: &'a Model,
    /// Maps a glTF node's index to its scene node, even if that was reparented. Removed nodes have no entry.
    keys: FxHashMap<u32, Key>,
}

impl<'a> Base<'a> {
    /// Finds the first glTF that the scene holds as a whole model, and not just as one branch.
    pub fn first_in(tree: &'a Tree) -> Option<Self> {
        let (key, holder) = tree
            .holders()
            .find(|(_, holder)| holder.branch.is_none() && holder.model.gltf.is_some())?;
        let mut base = Self {
            holder: key,
            model: &holder.model,
            keys: FxHashMap::default(),
        };
        base.adopt(tree, key);
        // A branch that was moved to another parent has its own holder there, so collect those nodes too.
        let is_of_part = |other: &Holder| other.branch.is_some() && std::ptr::eq(&*other.model, &*holder.model);
        for (other, _) in tree.holders().filter(|(_, other)| is_of_part(other)) {
            base.adopt(tree, other);
        }
        Some(base)
    }

    /// Maps a holder's nodes to their glTF indices, skipping indices that are already mapped. Skeleton nodes are mapped
    /// only from the main holder, or from a holder that also has a skinned node.
    fn adopt(&mut self, tree: &Tree, holder: Key) {
        let nodes = tree.model_nodes(holder);
        let has_skin = holder == self.holder || nodes.iter().any(|(address, _)| self.model.is_skinned(address.node));
        for (address, key) in nodes {
            if address.instance.is_none() && (has_skin || !self.model.skeleton.contains(&address.node)) {
                self.keys.entry(address.node).or_insert(key);
            }
        }
    }

    pub fn has_node(&self, index: u32) -> bool {
        self.keys.contains_key(&index)
    }

    /// Whether a scene node is one of the base file's nodes, or an instance of one.
    pub fn owns(&self, tree: &Tree, key: Key) -> bool {
        let Some(address) = tree[key].address() else {
            return false;
        };
        let node = if address.instance.is_some() {
            tree.parent(key)
        } else {
            Some(key)
        };
        node.is_some() && self.keys.get(&address.node).copied() == node
    }
}
