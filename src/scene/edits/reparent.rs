//! Moving an object to another parent, while it stays where it is in the world.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, Result, ensure};
use crate::scene::nodes::tree::Position;
use crate::scene::{Holder, Key, Node, ObjectId, Origin, Scene, TransformOverride};

/// A node with its position in the tree.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub key: Key,
    position: Position,
    /// For a model's part, the node that holds it.
    holder: Option<Key>,
}

/// What is needed to undo a change of parent.
pub(crate) struct Reparented {
    pub old_link: Link,
    /// The previous transform override of the node in `old_link`.
    pub old_transform: TransformOverride,
    pub added_holder: Option<ObjectId>,
}

impl Scene {
    /// Makes an object the last child of another, or the last root. The object keeps its id and its world transform.
    ///
    /// A model file is never changed. So when a model's part is reparented, an unnamed node that holds the part is
    /// inserted above it, as for a [copy](Self::duplicate).
    ///
    /// # Errors
    /// If the object or the parent is missing, the object is an atom, the move would separate a skin from its joints,
    /// or the parent is under the object or has a zero scale.
    pub fn reparent(&mut self, object: ObjectId, parent: Option<ObjectId>) -> Result<()> {
        self.reparent_reversibly(object, parent).map(drop)
    }

    pub(crate) fn reparent_reversibly(&mut self, object: ObjectId, parent: Option<ObjectId>) -> Result<Reparented> {
        ensure!(
            object.atom.is_none(),
            "an atom stays in its set: reparent a duplicate of it"
        );
        let key = self.with_own_holder(self.tree.key_of(object).ok_or_else(Error::gone)?);
        self.require_whole_skins(key)?;
        let parent = parent.map(|parent| self.node_for(parent)).transpose()?;
        self.require_outside(parent, key)?;

        let world_from = |node: Option<Key>| node.map(|node| self.tree[node].placed.world_from_local);
        let world_from_new = world_from(parent).unwrap_or_default();
        let world_from_old = world_from(self.tree.parent(key)).unwrap_or_default();
        let new_from_old = world_from_new.inverse() * world_from_old;
        let new_from_local = new_from_old * self.tree[key].parent_from_local();
        ensure!(new_from_local.is_finite(), "the new parent has a zero scale");

        let old_transform = self.tree[key].transform_override().clone();
        let mut link = Link {
            key,
            position: Position::last_under(parent),
            holder: None,
        };
        if let Origin::Model { holder, address } = self.tree[key].origin {
            self.tree.require_room(1)?;
            let holder = Holder {
                branch: Some(address),
                ..self.tree[holder].holder().ok_or_else(Error::gone)?.clone()
            };
            let node = Node::default().transform(new_from_old);
            let holder = self.tree.add(parent, node, Origin::Holder(holder));
            link.position = Position::last_under(Some(holder));
            link.holder = Some(holder);
        } else if world_from_new != world_from_old {
            self.tree[key].overrides.transform = TransformOverride::whole(new_from_local);
        }
        Ok(Reparented {
            old_link: self.relink(link)?,
            old_transform,
            added_holder: link.holder.map(ObjectId::node),
        })
    }

    /// Moves a node to another position in the tree without changing its local transform, and returns its old link.
    pub(crate) fn relink(&mut self, link: Link) -> Result<Link> {
        let Link { key, position, holder } = link;
        let mut named = [Some(key), position.parent, holder].into_iter().flatten();
        if named.any(|key| self.tree.get(key).is_none()) {
            return Err(Error::gone());
        }
        self.require_outside(position.parent, key)?;
        let old_holder = self.tree[key].model_holder();
        let old_position = self.tree.relink(key, position);
        if let (Some(old), Some(new)) = (old_holder, holder) {
            for key in self.tree.branch(key) {
                self.tree[key].hand_over(old, new);
            }
        }
        // Pose from the holder down, since a holder that was just added has no world transform yet.
        self.pose([holder.unwrap_or(key)]);
        Ok(Link {
            key,
            position: old_position,
            holder: old_holder,
        })
    }

    /// The node to move when `key` is reparented. That is its holder if the holder exists only for this one part, and
    /// otherwise `key` itself.
    fn with_own_holder(&self, key: Key) -> Key {
        let is_only_for_it = |&holder: &Key| {
            let is_of_branch = self.tree[holder].holder().is_some_and(|held| held.branch.is_some());
            is_of_branch && self.tree.children(holder) == [key]
        };
        self.tree[key].model_holder().filter(is_only_for_it).unwrap_or(key)
    }

    /// Fails if moving the branch under `top` would separate a skinned mesh from any of its joints. A skin is deformed
    /// only by joints under the same holder.
    fn require_whole_skins(&self, top: Key) -> Result<()> {
        let (Some(holder), Some(model)) = (self.tree[top].model_holder(), self.tree.model_of(top)) else {
            return Ok(());
        };
        if !model.bends {
            return Ok(());
        }
        let branch: FxHashSet<Key> = self.tree.branch(top).into_iter().collect();
        let nodes = self
            .tree
            .model_nodes(holder)
            .into_iter()
            .filter(|(address, _)| address.instance.is_none());
        let leaves: FxHashMap<u32, bool> = nodes
            .map(|(address, key)| (address.node, branch.contains(&key)))
            .collect();
        for (&node, node_leaves) in &leaves {
            ensure!(
                model
                    .joints_of(node)
                    .filter_map(|joint| leaves.get(&joint))
                    .all(|leaves| leaves == node_leaves),
                "a skin stays with its joints: reparent a node above both"
            );
        }
        Ok(())
    }

    fn require_outside(&self, parent: Option<Key>, key: Key) -> Result<()> {
        let is_inside = parent.is_some_and(|parent| self.tree.lineage(parent).any(|above| above == key));
        ensure!(!is_inside, "an object can't be put under itself");
        Ok(())
    }
}
