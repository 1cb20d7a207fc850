//! Changing a scene. Each edit changes the tree or an override, and then flattens the branch that it touched.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, ensure};
use crate::scene::nodes::{atoms, pose};
use crate::scene::{Flags, Holder, Key, Node, ObjectId, Origin, Removed, Scene, TransformOverride};

impl Scene {
    /// Adds a node under a parent, or as a root. The parent may also be a model's part or an atom, and the node then
    /// moves with it.
    ///
    /// # Errors
    /// If the parent is missing, or the node's transform, colour, opacity or map id is out of range.
    pub fn add(&mut self, parent: Option<ObjectId>, node: Node) -> Result<ObjectId> {
        self.tree.require_room(1)?;
        node.check()?;
        let parent = parent.map(|parent| self.node_for(parent)).transpose()?;
        let key = self.tree.add(parent, node, Origin::Own);
        self.update(key);
        Ok(ObjectId::node(key))
    }

    /// Moves the whole of another scene into this one, and returns the added roots. The added objects get new ids. If
    /// the two scenes differ in their [unit](Self::unit) or up axis, the roots are scaled and rotated to match this
    /// scene.
    ///
    /// # Errors
    /// If the two scenes together exceed the node limit, or their units can't be converted, such as degrees to metres.
    pub fn try_merge(&mut self, mut other: Scene) -> Result<Vec<ObjectId>> {
        self.tree.require_room(other.tree.len())?;
        let own_from_other = self.join_space(other.space())?;
        if self.tree.roots().is_empty() && self.camera().is_none() && own_from_other == DAffine3::IDENTITY {
            self.set_camera(other.camera());
        }
        self.warnings.append(&mut other.warnings);
        self.files.append(&mut other.files);
        let adopt = |&root: &Key| self.tree.adopt(other.tree.copy(root), None);
        let roots: Vec<Key> = other.tree.roots().iter().map(adopt).collect();
        if own_from_other != DAffine3::IDENTITY {
            for &root in &roots {
                let entry = &mut self.tree[root];
                entry.node.local = own_from_other * entry.parent_from_local();
                entry.overrides.transform = TransformOverride::None;
            }
        }

        // A copied branch lists its nodes in the same order as the original, so the two can be zipped.
        let copies = roots.iter().flat_map(|&root| self.tree.branch(root));
        let mut pairs: Vec<(Key, Key)> = other.tree.keys().zip(copies).collect();
        pairs.sort_by_key(|&(original, _)| other.tree[original].tie_rank);
        self.tree.set_tie_order(pairs.iter().map(|&(_, copy)| copy));
        if !other.notes.list.is_empty() {
            let new_keys: FxHashMap<Key, Key> = pairs.into_iter().collect();
            for mark in other.notes.list.iter_mut().flat_map(|note| &mut note.marks) {
                mark.object.key = new_keys.get(&mark.object.key).copied().unwrap_or(mark.object.key);
            }
            self.notes.list.append(&mut other.notes.list);
        }
        self.pose(roots.iter().copied());
        Ok(roots.into_iter().map(ObjectId::node).collect())
    }

    /// Replaces an object's local transform. This works on locked objects too, since a lock only stops drags.
    ///
    /// # Errors
    /// If the object is missing, or the transform is not finite.
    pub fn set_parent_from_local(&mut self, object: ObjectId, transform: DAffine3) -> Result<()> {
        self.change_transform(object, TransformOverride::whole(transform))
    }

    /// Moves an object by an offset in world space. Its rotation, scale and shear stay exactly as they are.
    ///
    /// # Errors
    /// If the object is missing, or its parent's scale is zero.
    pub fn translate(&mut self, object: ObjectId, offset: impl Into<DVec3>) -> Result<()> {
        let start = self.parent_from_local(object).ok_or_else(Error::gone)?.translation;
        let translation = start + self.parent_from_world(object)?.transform_vector3(offset.into());
        self.change_transform(object, self.transform_override(object).moved_to(translation))
    }

    /// Overrides an object's transform. If the result equals the unedited transform, the override is removed instead.
    /// So an object that is moved back to its original place follows its animation again.
    pub(crate) fn change_transform(&mut self, object: ObjectId, transform: TransformOverride) -> Result<()> {
        ensure!(transform.is_finite(), "a transform must be finite");
        let key = self.node_for(object)?;
        self.set_transform_override(object, transform.unless_same_as(self.tree[key].node.local))
    }

    /// Sets an object's transform override exactly as given, to restore one that it had before.
    pub(crate) fn set_transform_override(&mut self, object: ObjectId, transform: TransformOverride) -> Result<()> {
        let key = self.node_for(object)?;
        self.tree[key].overrides.transform = transform;
        let time = self.time();
        let bent_model = pose::follow_joint(&mut self.tree, key, time);
        self.update(bent_model.unwrap_or(key));
        Ok(())
    }

    /// Replaces an object's own flags.
    ///
    /// # Errors
    /// If the object is missing.
    pub fn set_flags(&mut self, object: ObjectId, flags: Flags) -> Result<()> {
        match self.override_flags(object, flags)? {
            Some(key) => self.update(key),
            None => {
                self.flattener.update_node(&mut self.tree, object.key);
                self.commit();
            }
        }
        Ok(())
    }

    /// Sets an object's flags without updating its items. Returns the node that changed, or `None` if an atom was only
    /// hidden or shown in its set's mask.
    pub(super) fn override_flags(&mut self, object: ObjectId, flags: Flags) -> Result<Option<Key>> {
        if let Some(atom) = object.atom
            && self.attached_atom(object).is_some()
            && flags
                == (Flags {
                    visible: flags.visible,
                    ..Flags::default()
                })
        {
            let edits = self.atom_edits_mut(object.key);
            if flags.visible {
                edits.show(atom);
            } else {
                edits.hide(atom);
            }
            return Ok(None);
        }
        let key = self.node_for(object)?;
        let entry = &mut self.tree[key];
        entry.overrides.flags = (flags != entry.node.flags).then_some(flags);
        Ok(Some(key))
    }

    /// Takes an object and its descendants out of the scene.
    ///
    /// # Errors
    /// If the object is missing.
    pub fn remove(&mut self, object: ObjectId) -> Result<()> {
        self.remove_for_undo(object).map(drop)
    }

    /// Removes an object and its descendants, and returns them for [`restore`](Self::restore).
    pub(crate) fn remove_for_undo(&mut self, object: ObjectId) -> Result<Removed> {
        // Removing a joint also removes its edits, so a model that deforms must be posed again.
        let key = self.tree.key_of(object);
        let is_bending = |&key: &Key| self.tree.model_of(key).is_some_and(|model| model.bends);
        let bent_model = key.filter(is_bending).and_then(|key| self.tree[key].model_holder());
        let removed = self.take_out(object)?;
        self.pose(bent_model);
        Ok(removed)
    }

    pub(super) fn take_out(&mut self, object: ObjectId) -> Result<Removed> {
        let key = self.node_for(object)?;
        self.flattener.note_for_sticks(&self.tree, key);
        let mut removed = self.tree.remove(key);
        for entry in removed.branch.entries_mut() {
            self.flattener.release_items(entry);
        }
        Ok(removed)
    }

    /// Puts a removed branch back where it was, and returns its top.
    ///
    /// # Errors
    /// If the branch's parent is missing, the branch is in the scene already, or the scene is full.
    pub(crate) fn restore(&mut self, removed: Removed) -> Result<ObjectId> {
        let key = self.tree.restore(removed)?;
        // The scene's time may have changed since the branch was removed.
        self.pose([self.posed_with(key)]);
        Ok(self.tree.object_of(key))
    }

    /// The top of the branch to pose after a node changes. That is the node's holder if its model is animated or
    /// deforms, since such a model is posed as a whole, and otherwise the node itself.
    pub(super) fn posed_with(&self, key: Key) -> Key {
        let is_posed = self
            .tree
            .model_of(key)
            .is_some_and(|model| model.moves() || model.bends);
        self.tree[key].model_holder().filter(|_| is_posed).unwrap_or(key)
    }

    /// Copies an object and its descendants to the same place in the world, and returns the copy. Geometry is shared.
    ///
    /// A model file is never changed, so the copy of a model's part is placed beside the node that holds the model,
    /// rather than inside the model.
    ///
    /// # Errors
    /// If the object is missing, or the scene is full.
    pub fn duplicate(&mut self, object: ObjectId) -> Result<ObjectId> {
        let key = self.node_for(object)?;
        let mut copy = self.tree.copy(key);
        // The copy of a model's part needs a holder too.
        self.tree.require_room(copy.len() + 1)?;

        // Climb out of the model or molecule to find the node that the copy is placed beside. The transforms on the way
        // up are accumulated, so that the copy keeps its place in the world.
        let mut beside = key;
        let mut outer_from_parent = DAffine3::IDENTITY;
        while self.tree[beside].is_in_model()
            && let Some(parent) = self.tree.parent(beside)
        {
            outer_from_parent = self.tree[parent].parent_from_local() * outer_from_parent;
            beside = parent;
        }
        let outer_from_local = outer_from_parent * self.tree[key].parent_from_local();
        ensure!(outer_from_local.is_finite(), "the copy's transform would not be finite");

        let parent = self.tree.parent(beside);
        if let (Some(address), Some(holder)) = (self.tree[key].address(), self.tree[beside].holder()) {
            let holder = Holder {
                branch: Some(address),
                ..holder.clone()
            };
            let node = Node::default().transform(outer_from_parent);
            let holder = self.tree.add(parent, node, Origin::Holder(holder));
            for entry in copy.entries_mut() {
                entry.hand_over(beside, holder);
            }
            let copy = self.tree.adopt(copy, Some(holder));
            self.update(holder);
            return Ok(ObjectId::node(copy));
        }
        if object.atom.is_some() {
            let atom = copy.top_mut();
            atom.origin = Origin::Own;
            atom.node.name = self.label(object).map(Into::into);
            atom.node.local = outer_from_local;
            atom.overrides.transform = TransformOverride::None;
        }
        let copy = self.tree.adopt(copy, parent);
        self.update(copy);
        Ok(ObjectId::node(copy))
    }

    /// Returns an object's node. If the object is an atom that is still in its set, this detaches it to give it a node.
    pub(super) fn node_for(&mut self, object: ObjectId) -> Result<Key> {
        let (Some(atom), Some(sphere)) = (object.atom, self.attached_atom(object)) else {
            return self.tree.key_of(object).ok_or_else(Error::gone);
        };
        let set = self.tree[object.key].atom_set().ok_or_else(Error::gone)?;
        let node = atoms::node_like(set, self.tree[object.key].paint(), atom, sphere)?;
        let flags = self.flags(object).filter(|&flags| flags != node.flags);
        let key = self.tree.add(Some(object.key), node, Origin::Atom(atom));
        self.tree[key].overrides.flags = flags;
        self.atom_edits_mut(object.key).detach(atom, key);
        self.flattener.update_node(&mut self.tree, object.key);
        self.flattener.update_node(&mut self.tree, key);
        Ok(key)
    }

    /// A molecule's atom edits, for changing. This clears the molecule's items, so the caller must update it
    /// afterwards.
    fn atom_edits_mut(&mut self, molecule: Key) -> &mut atoms::AtomEdits {
        // Drop the item's reference to the mask first, so that `Arc::make_mut` changes the mask without copying it.
        self.flattener.clear_items(&self.tree[molecule]);
        self.tree[molecule].atom_edits.get_or_insert_default()
    }
}
