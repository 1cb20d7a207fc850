//! The glTF that a save patches, and which of a scene's nodes stand for its nodes.

use rustc_hash::FxHashMap;

use crate::scene::{Holder, Key, Model, Tree};

pub(crate) struct Base<'a> {
    pub holder: Key,
    pub model: &'a Model,
    /// By the index of each node that is still in the scene, wherever that now hangs.
    keys: FxHashMap<u32, Key>,
}

impl<'a> Base<'a> {
    /// The first glTF that the scene holds whole.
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
        // A part that went to another parent has a holder of its own there.
        let is_of_part = |other: &Holder| other.branch.is_some() && std::ptr::eq(&*other.model, &*holder.model);
        for (other, _) in tree.holders().filter(|(_, other)| is_of_part(other)) {
            base.adopt(tree, other);
        }
        Some(base)
    }

    /// Takes those of a holder's nodes that no other stands for yet. A joint counts only where its skin is.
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

    /// Whether a scene's node is one of the file's, or an instance of one.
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
