//! Which nodes a scene has, and under which parents. It knows nothing of transforms or of drawing.
//!
//! Nodes are found by their keys. Indexing with a key that is not in the tree panics, so a key that comes from outside
//! is first looked up with [`Tree::get`] or [`Tree::key_of`].

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::entry::{Entry, Holder, Origin};
use crate::error::{Result, ensure};
use crate::scene::{Address, Key, Model, Node, ObjectId, Role, require_memory, unique};

/// The deepest nesting of nodes in a model.
pub(crate) const MAX_DEPTH: usize = 1000;
/// The most nodes and instances in a scene.
pub(crate) const MAX_NODES: usize = 5_000_000;
/// The most shape parts in a file. A part counts once for every node and instance that shows it.
pub(crate) const MAX_PLACED_PARTS: usize = 4 * MAX_NODES;

/// Roughly how much memory a node takes, including its item.
const BYTES_PER_NODE: usize = size_of::<Linked>() + size_of::<crate::scene::Item>();

#[derive(Debug, Clone)]
struct Linked {
    entry: Entry,
    parent: Option<Key>,
    children: Vec<Key>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tree {
    nodes: FxHashMap<Key, Box<Linked>>,
    roots: Vec<Key>,
}

/// A node with its descendants, outside any tree.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    /// The nodes, parents first, so the first is the top of the branch.
    nodes: Vec<(Key, Box<Linked>)>,
}

/// A branch that was [removed](crate::Scene::remove). It can be [restored](crate::Scene::restore) with the same ids.
#[derive(Debug, Clone)]
pub(crate) struct Removed {
    pub(crate) branch: Branch,
    position: Position,
}

/// Where a node is in a tree.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub parent: Option<Key>,
    /// The node's index among its siblings.
    place: usize,
}

impl Position {
    pub fn last_under(parent: Option<Key>) -> Self {
        Self {
            parent,
            place: usize::MAX,
        }
    }
}

impl Branch {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn top_mut(&mut self) -> &mut Entry {
        let (_, top) = &mut self.nodes[0];
        &mut top.entry
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.nodes.iter_mut().map(|(_, node)| &mut node.entry)
    }
}

impl Index<Key> for Tree {
    type Output = Entry;

    fn index(&self, key: Key) -> &Entry {
        &self.nodes[&key].entry
    }
}

impl IndexMut<Key> for Tree {
    fn index_mut(&mut self, key: Key) -> &mut Entry {
        &mut self.nodes.get_mut(&key).expect("the key is this tree's").entry
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn get(&self, key: Key) -> Option<&Entry> {
        Some(&self.nodes.get(&key)?.entry)
    }

    pub fn roots(&self) -> &[Key] {
        &self.roots
    }

    pub fn parent(&self, key: Key) -> Option<Key> {
        self.nodes[&key].parent
    }

    pub fn children(&self, key: Key) -> &[Key] {
        &self.nodes[&key].children
    }

    /// A node and its descendants, parents first.
    pub fn branch(&self, top: Key) -> Vec<Key> {
        let mut keys = Vec::new();
        let mut waiting = vec![top];
        while let Some(key) = waiting.pop() {
            keys.push(key);
            waiting.extend(self.children(key).iter().rev());
        }
        keys
    }

    /// Every node, parents first.
    pub fn keys(&self) -> impl Iterator<Item = Key> + '_ {
        self.roots.iter().flat_map(|&root| self.branch(root))
    }

    /// Every node, parents first, with the children of each in the order of `rank`.
    pub fn keys_with_siblings_sorted_by<R: Ord>(&self, rank: impl Fn(&Key) -> R) -> Vec<Key> {
        let mut keys = Vec::new();
        let mut waiting: Vec<Key> = self.roots.iter().rev().copied().collect();
        while let Some(key) = waiting.pop() {
            keys.push(key);
            let mut children = self.children(key).to_vec();
            children.sort_by_key(&rank);
            waiting.extend(children.into_iter().rev());
        }
        keys
    }

    /// A node and then its ancestors, from its parent up to the root.
    pub fn lineage(&self, key: Key) -> impl Iterator<Item = Key> + '_ {
        std::iter::successors(Some(key), |&key| self.parent(key))
    }

    /// The key of an object's node. An atom has a node only once it is detached.
    pub fn key_of(&self, object: ObjectId) -> Option<Key> {
        let entry = self.get(object.key)?;
        let Some(atom) = object.atom else {
            return Some(object.key);
        };
        entry
            .atom_edits()?
            .node_of(atom)
            .filter(|key| self.nodes.contains_key(key))
    }

    /// The object that a node stands for.
    pub fn object_of(&self, key: Key) -> ObjectId {
        match (&self[key].origin, self.parent(key)) {
            (&Origin::Atom(atom), Some(molecule)) => ObjectId {
                key: molecule,
                atom: Some(atom),
            },
            _ => ObjectId::node(key),
        }
    }

    /// The nodes that hold models, in order.
    pub fn holders(&self) -> impl Iterator<Item = (Key, &Holder)> {
        self.keys().filter_map(|key| Some((key, self[key].holder()?)))
    }

    /// The model that a node holds or came from.
    pub fn model_of(&self, key: Key) -> Option<&Model> {
        match &self[key].origin {
            Origin::Holder(holder) => Some(&holder.model),
            Origin::Model { holder, .. } => self.model_of(*holder),
            Origin::Own | Origin::Atom(_) => None,
        }
    }

    /// The nodes of a holder's model that are still in the scene, parents first.
    pub fn model_nodes(&self, holder: Key) -> Vec<(Address, Key)> {
        let of_this_holder = |key| match self[key].origin {
            Origin::Model {
                holder: its_holder,
                address,
            } if its_holder == holder => Some((address, key)),
            _ => None,
        };
        self.branch(holder).into_iter().filter_map(of_this_holder).collect()
    }

    /// The node's role if it is a slicer's helper mesh, such as a modifier, and otherwise `None`.
    pub fn role_of(&self, key: Key) -> Option<Role> {
        let address = self[key].address()?;
        self.model_of(key)?.nodes[address.node as usize].role
    }

    /// Makes these nodes win exact depth ties against all other nodes. Among them, later ones win against earlier ones.
    pub(crate) fn set_tie_order(&mut self, keys: impl IntoIterator<Item = Key>) {
        for key in keys {
            self[key].tie_rank = unique();
        }
    }

    /// Fails if adding `count` nodes would exceed `MAX_NODES`.
    pub(crate) fn require_room(&self, count: usize) -> Result<()> {
        ensure!(
            self.len() + count <= MAX_NODES,
            "a scene may have at most {MAX_NODES} nodes and instances"
        );
        Ok(())
    }

    /// Adds a node as the last child of a parent, or as the last root.
    pub(crate) fn add(&mut self, parent: Option<Key>, node: Node, origin: Origin) -> Key {
        let key = unique();
        self.nodes.insert(
            key,
            Box::new(Linked {
                entry: Entry::new(node, origin, key),
                parent,
                children: Vec::new(),
            }),
        );
        self.siblings_mut(parent).push(key);
        key
    }

    /// Adds a holder, with its model's nodes at rest under it.
    pub(crate) fn add_model(&mut self, parent: Option<Key>, node: Node, holder: Holder) -> Result<Key> {
        let model = holder.model.clone();
        let tops = holder.tops();
        let size = 1 + model.size(&tops).nodes;
        self.require_room(size)?;
        require_memory(size, BYTES_PER_NODE)?;
        self.nodes.reserve(size);
        let holder = self.add(parent, node, Origin::Holder(holder));
        let mut waiting: Vec<_> = tops.into_iter().rev().map(|address| (holder, address)).collect();
        while let Some((parent, address)) = waiting.pop() {
            let key = self.add(Some(parent), model.node_at(address), Origin::Model { holder, address });
            waiting.extend(model.below(address).into_iter().rev().map(|below| (key, below)));
        }
        Ok(holder)
    }

    pub(crate) fn remove(&mut self, top: Key) -> Removed {
        let position = self.unlink(top);
        let nodes = self
            .branch(top)
            .iter()
            .filter_map(|key| self.nodes.remove_entry(key))
            .collect();
        Removed {
            branch: Branch { nodes },
            position,
        }
    }

    /// Moves a branch within the tree, and returns where it was.
    pub(crate) fn relink(&mut self, top: Key, position: Position) -> Position {
        let old = self.unlink(top);
        self.link(top, position);
        old
    }

    fn unlink(&mut self, key: Key) -> Position {
        let parent = self.parent(key);
        let siblings = self.siblings_mut(parent);
        let place = siblings.iter().rposition(|&sibling| sibling == key).unwrap_or_default();
        siblings.remove(place);
        Position { parent, place }
    }

    fn link(&mut self, key: Key, Position { parent, place }: Position) {
        self.nodes.entry(key).and_modify(|node| node.parent = parent);
        let siblings = self.siblings_mut(parent);
        siblings.insert(place.min(siblings.len()), key);
    }

    /// Puts a branch back where it was, and returns its top.
    pub(crate) fn restore(&mut self, removed: Removed) -> Result<Key> {
        let Removed { branch, position } = removed;
        let has = |key: &Key| self.nodes.contains_key(key);
        ensure!(
            position.parent.as_ref().is_none_or(has),
            "the removed object's parent is not in this scene"
        );
        ensure!(
            !branch.nodes.iter().any(|(key, _)| has(key)),
            "the object is in the scene already"
        );
        self.require_room(branch.len())?;
        Ok(self.insert(branch, position))
    }

    /// Copies a branch under new keys. The copy is not in the tree yet, and has no items.
    pub(crate) fn copy(&self, top: Key) -> Branch {
        let keys = self.branch(top);
        let new_keys: FxHashMap<Key, Key> = keys.iter().map(|&key| (key, unique())).collect();
        let rename = |link: &mut Key| *link = new_keys.get(link).copied().unwrap_or(*link);
        let mut nodes = Vec::with_capacity(keys.len());
        for key in keys {
            let mut node = self.nodes[&key].clone();
            node.entry.tie_rank = new_keys[&key];
            node.entry.placed.items.clear();
            node.entry.placed.caps.clear();
            node.entry.placed.sticks = None;
            for link in node.parent.iter_mut().chain(&mut node.children) {
                rename(link);
            }
            if let Origin::Model { holder, .. } = &mut node.entry.origin {
                rename(holder);
            }
            if let Some(edits) = &mut node.entry.atom_edits {
                for atom in edits.nodes_mut() {
                    // A removed atom stays removed in the copy, even if it is later restored in the original.
                    *atom = new_keys.get(atom).copied().unwrap_or_else(unique);
                }
            }
            nodes.push((new_keys[&key], node));
        }
        Branch { nodes }
    }

    /// Adds a copy as the last child of a parent, or as the last root, and returns its top.
    pub(crate) fn adopt(&mut self, copy: Branch, parent: Option<Key>) -> Key {
        self.insert(copy, Position::last_under(parent))
    }

    fn insert(&mut self, branch: Branch, position: Position) -> Key {
        let (top, _) = branch.nodes[0];
        self.nodes.extend(branch.nodes);
        self.link(top, position);
        top
    }

    fn siblings_mut(&mut self, parent: Option<Key>) -> &mut Vec<Key> {
        match parent.and_then(|parent| self.nodes.get_mut(&parent)) {
            Some(parent) => &mut parent.children,
            None => &mut self.roots,
        }
    }
}
