//! Asking a scene about its objects: their relatives, names, transforms, flags and sizes.
//!
//! An atom that has not been detached from its set has no node, so each method handles that case separately.

use glam::DAffine3;

use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Geometry, Sphere};
use crate::scene::nodes::names;
use crate::scene::{Column, Description, Flags, Item, ItemId, Key, ObjectId, PointValue, Scene, TransformOverride};

impl Scene {
    /// Whether the object is in this scene.
    pub fn contains(&self, object: ObjectId) -> bool {
        self.tree.key_of(object).is_some() || self.attached_atom(object).is_some()
    }

    /// The children of a node, or the roots for `None`. A molecule's atoms are not listed.
    pub fn children(&self, parent: Option<ObjectId>) -> impl DoubleEndedIterator<Item = ObjectId> + '_ {
        let keys = match parent.map(|parent| self.tree.key_of(parent)) {
            None => self.tree.roots(),
            Some(Some(key)) => self.tree.children(key),
            Some(None) => &[],
        };
        let objects = keys.iter().map(|&key| self.tree.object_of(key));
        objects.filter(|object| object.atom.is_none())
    }

    /// Every node and instance, parents first.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.tree
            .keys()
            .map(|key| self.tree.object_of(key))
            .filter(|object| object.atom.is_none())
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.objects().find(|&object| self.name(object) == Some(name))
    }

    /// An atom of a molecule's node, by its index.
    pub fn atom(&self, molecule: ObjectId, index: u32) -> Option<ObjectId> {
        let atom = ObjectId {
            atom: Some(index),
            ..molecule
        };
        self.contains(atom).then_some(atom)
    }

    /// How many atoms a molecule has, including removed ones. `None` if the node is not a molecule.
    pub(crate) fn atom_count(&self, molecule: ObjectId) -> Option<u32> {
        Some(self.tree[self.tree.key_of(molecule)?].atom_set()?.primitives.len())
    }

    /// An atom's sphere in its molecule's local space, or `None` if the object is not an atom that is still in its set.
    pub(crate) fn attached_atom(&self, object: ObjectId) -> Option<Sphere> {
        self.tree.get(object.key)?.attached_atom(object.atom?)
    }

    /// An object's parent node. The parent of an atom is its molecule.
    pub fn parent(&self, object: ObjectId) -> Option<ObjectId> {
        self.tree.get(object.key)?;
        let key = if object.atom.is_some() {
            object.key
        } else {
            self.tree.parent(object.key)?
        };
        Some(self.tree.object_of(key))
    }

    /// An object's ancestors, from its parent up to the root.
    pub fn ancestors(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> + '_ {
        std::iter::successors(self.parent(object), |&below| self.parent(below))
    }

    /// The name of an object's node.
    pub fn name(&self, object: ObjectId) -> Option<&str> {
        self.tree.get(object.key)?.node.name.as_deref()
    }

    /// A name for an object, to show to people. See [`Description::label`].
    pub fn label(&self, object: ObjectId) -> Option<String> {
        names::label(&self.tree, object)
    }

    /// An object's names and numbers, or `None` if it is not in the scene.
    pub fn describe(&self, object: ObjectId) -> Option<Description> {
        if self.contains(object) {
            names::describe(&self.tree, object)
        } else {
            None
        }
    }

    /// The values that a cloud's file has for one point, with their column names: for example a scan's `intensity`, or
    /// the other cells of a table's row. Colours are not included. `point` is a hit's
    /// [`primitive`](crate::Hit::primitive).
    pub fn point_values(&self, cloud: ObjectId, point: u32) -> Vec<(&str, PointValue<'_>)> {
        let mut values = Vec::new();
        for column in self.columns(cloud) {
            if let Some(value) = column.value(point as usize) {
                values.push((column.name.as_str(), value));
            }
        }
        values
    }

    /// A point cloud's columns of values. Empty for any other object.
    pub(crate) fn columns(&self, cloud: ObjectId) -> &[Column] {
        let is_in_model = self
            .tree
            .get(cloud.key)
            .is_some_and(|entry| entry.address().is_some() && !entry.has_replaced_shape());
        match is_in_model.then(|| self.tree.model_of(cloud.key)) {
            Some(Some(model)) => &model.columns,
            _ => &[],
        }
    }

    /// An object's local transform, relative to its parent.
    pub fn parent_from_local(&self, object: ObjectId) -> Option<DAffine3> {
        match self.tree.key_of(object) {
            Some(key) => Some(self.tree[key].parent_from_local()),
            None => Some(DAffine3::from_translation(self.attached_atom(object)?.center)),
        }
    }

    /// The user's override of an object's local transform.
    pub(crate) fn transform_override(&self, object: ObjectId) -> TransformOverride {
        self.tree
            .key_of(object)
            .map(|key| self.tree[key].transform_override().clone())
            .unwrap_or_default()
    }

    /// An object's world transform: its local transform combined with its ancestors'.
    pub fn world_from_local(&self, object: ObjectId) -> Option<DAffine3> {
        Some(self.world_from_parent(object) * self.parent_from_local(object)?)
    }

    pub(crate) fn world_from_parent(&self, object: ObjectId) -> DAffine3 {
        let parent = self.parent(object).and_then(|parent| self.tree.key_of(parent));
        parent.map_or(DAffine3::IDENTITY, |parent| self.tree[parent].placed.world_from_local)
    }

    pub(crate) fn parent_from_world(&self, object: ObjectId) -> Result<DAffine3> {
        let world_from_parent = self.world_from_parent(object);
        ensure!(
            world_from_parent.matrix3.determinant().is_normal(),
            "the object's parent has a zero scale"
        );
        Ok(world_from_parent.inverse())
    }

    /// An object's own flags, without the effect of its ancestors'.
    pub fn flags(&self, object: ObjectId) -> Option<Flags> {
        if let Some(key) = self.tree.key_of(object) {
            return Some(self.tree[key].flags());
        }
        self.attached_atom(object)?;
        let atom = object.atom?;
        let is_hidden = self.tree[object.key]
            .atom_edits()
            .is_some_and(|edits| edits.is_hidden(atom));
        Some(Flags {
            visible: !is_hidden,
            ..Flags::default()
        })
    }

    /// An object's flags combined with its ancestors'.
    pub(crate) fn effective_flags(&self, object: ObjectId) -> Option<Flags> {
        match self.tree.key_of(object) {
            Some(key) => Some(self.tree[key].placed.flags),
            None => Some(self.flags(object)?.under(self.tree[object.key].placed.flags)),
        }
    }

    /// The first locked object among `object` and its descendants, including hidden ones.
    pub(crate) fn first_locked(&self, object: ObjectId) -> Option<ObjectId> {
        if self.effective_flags(object)?.locked {
            return Some(object);
        }
        let branch = self.tree.branch(self.tree.key_of(object)?);
        let locked = branch.into_iter().find(|&key| self.tree[key].flags().locked)?;
        Some(self.tree.object_of(locked))
    }

    /// The visible items of an object and its descendants. An atom that is still in its set has none of its own.
    pub(crate) fn items_under(&self, object: ObjectId) -> impl Iterator<Item = (ItemId, &Item)> {
        let keys = self
            .tree
            .key_of(object)
            .map(|key| self.tree.branch(key))
            .unwrap_or_default();
        let placed = keys.into_iter().map(|key| &self.tree[key].placed);
        let ids = placed.flat_map(|placed| placed.items.iter().chain(&placed.caps).chain(&placed.sticks));
        ids.filter_map(|&id| Some((id, self.world().get(id)?)))
    }

    /// The visible items of one node's own shape.
    pub(crate) fn own_items(&self, key: Key) -> impl Iterator<Item = &Item> {
        self.tree[key]
            .placed
            .items
            .iter()
            .filter_map(|&id| self.world().get(id))
    }

    /// The visible items of one node's own shape, followed by the node's caps.
    pub(crate) fn items_with_caps(&self, key: Key) -> impl Iterator<Item = &Item> {
        let caps = self.tree[key].placed.caps.iter().filter_map(|&id| self.world().get(id));
        self.own_items(key).chain(caps)
    }

    /// The tightest world-space bounding box of the visible parts of these objects and their descendants. This reads
    /// every one of their primitives.
    pub fn bounds_of(&self, objects: impl IntoIterator<Item = ObjectId>) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for object in objects {
            if let Some(atom) = self.attached_atom(object)
                && self.effective_flags(object).is_some_and(|flags| flags.visible)
            {
                bounds = bounds.union(atom.world_bounds(&self.world_from_parent(object)));
            }
            for (_, item) in self.items_under(object) {
                let is_shown = |slot| !item.is_masked(slot);
                bounds = bounds.union(item.primitives.world_bounds(&item.placement.world_from_local, is_shown));
            }
        }
        bounds
    }
}
