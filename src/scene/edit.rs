//! Changing the tree.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::{Entry, Flags, Holder, Key, MAX_NODES, Node, ObjectId, Origin, Paint, Scene, Shape, unique};
use crate::error::{Error, Result, ensure};

/// A branch that was [removed](Scene::remove). It can be [restored](Scene::restore) with the same ids.
#[derive(Debug, Clone)]
pub struct Removed {
    /// Its place among its siblings.
    place: usize,
    /// Parents first.
    entries: Vec<(Key, Box<Entry>)>,
}

fn gone() -> Error {
    Error::invalid("the object is not in this scene")
}

impl Scene {
    /// Adds a node under a parent, or as a root.
    ///
    /// # Errors
    /// If the parent is missing or belongs to a model file, or the node's transform or paint is out of range.
    pub fn add(&mut self, parent: Option<ObjectId>, node: Node) -> Result<ObjectId> {
        let parent = parent.map(|parent| self.key_of(parent).ok_or_else(gone)).transpose()?;
        let in_model =
            parent.is_some_and(|parent| matches!(self.entries[&parent].origin, Origin::Model { .. } | Origin::Atom(_)));
        ensure!(!in_model, "a node can't be added inside a model file's nodes");
        self.admit(&node)?;
        let key = self.link(parent, node, Origin::Own);
        self.changed(key);
        Ok(ObjectId::node(key))
    }

    pub(crate) fn admit(&self, node: &Node) -> Result<()> {
        ensure!(self.entries.len() < MAX_NODES, "a scene may have at most {MAX_NODES} nodes");
        ensure!(node.local.is_finite(), "a transform must be finite");
        ensure!((0.0..=1.0).contains(&node.paint.opacity), "opacity must lie between 0 and 1");
        let in_gamut = node.paint.color.iter().flatten().all(|channel| (0.0..=1.0).contains(channel));
        ensure!(in_gamut, "each part of a color must lie between 0 and 1");
        Ok(())
    }

    /// Moves all of another scene into this one, and returns its roots. Its objects get new ids.
    pub fn merge(&mut self, mut other: Scene) -> Vec<ObjectId> {
        let roots: Vec<_> = other.roots.iter().map(|&root| self.adopt(other.copy_of(root), None)).collect();
        self.warnings.append(&mut other.warnings);
        self.camera = self.camera.or(other.camera.filter(|_| self.roots.len() == roots.len()));
        for &root in &roots {
            self.repose(root, other.time);
        }
        self.world.commit();
        roots.into_iter().map(ObjectId::node).collect()
    }

    /// Replaces an object's own transform. Locks don't apply to this; they stop drags.
    ///
    /// # Errors
    /// If the object is missing, or the transform is not finite.
    pub fn set_parent_from_local(&mut self, object: ObjectId, transform: DAffine3) -> Result<()> {
        ensure!(transform.is_finite(), "a transform must be finite");
        let (key, node) = self.node_mut(object)?;
        node.local = transform;
        self.follow_joint(key);
        self.changed(key);
        Ok(())
    }

    /// Moves an object by an offset in world space. Its rotation, scale and shear stay exactly as they are.
    ///
    /// # Errors
    /// If the object is missing, or its parent's scale is zero.
    pub fn translate(&mut self, object: ObjectId, offset: impl Into<DVec3>) -> Result<()> {
        let mut local = self.parent_from_local(object).ok_or_else(gone)?;
        local.translation += self.parent_from_world(object)?.transform_vector3(offset.into());
        self.set_parent_from_local(object, local)
    }

    pub(crate) fn parent_from_world(&self, object: ObjectId) -> Result<DAffine3> {
        let world = self.world_from_parent(object);
        ensure!(world.matrix3.determinant().is_normal(), "the object's parent has a zero scale");
        Ok(world.inverse())
    }

    /// Replaces an object's own flags.
    ///
    /// # Errors
    /// If the object is missing.
    pub fn set_flags(&mut self, object: ObjectId, flags: Flags) -> Result<()> {
        let (key, node) = self.node_mut(object)?;
        node.flags = flags;
        self.changed(key);
        Ok(())
    }

    /// Takes an object and its descendants out of the scene.
    ///
    /// # Errors
    /// If the object is missing.
    pub fn remove(&mut self, object: ObjectId) -> Result<Removed> {
        let (key, _) = self.node_mut(object)?;
        let removed = self.unlink(key);
        self.world.commit();
        Ok(removed)
    }

    pub(crate) fn unlink(&mut self, key: Key) -> Removed {
        let siblings = self.siblings_mut(self.entries[&key].parent);
        let place = siblings.iter().rposition(|&sibling| sibling == key).unwrap_or_default();
        siblings.remove(place);
        let mut entries: Vec<_> = self.branch(key).iter().filter_map(|key| self.entries.remove_entry(key)).collect();
        for item in entries.iter_mut().flat_map(|(_, entry)| entry.items.drain(..)) {
            self.world.release(item);
        }
        Removed { place, entries }
    }

    /// Puts a removed branch back where it was, and returns its top.
    ///
    /// # Errors
    /// If its parent is missing, or it is there already.
    pub fn restore(&mut self, removed: Removed) -> Result<ObjectId> {
        let (key, parent) = (removed.entries[0].0, removed.entries[0].1.parent);
        ensure!(
            parent.is_none_or(|parent| self.entries.contains_key(&parent)),
            "the removed object's parent is not in this scene"
        );
        ensure!(
            removed.entries.iter().all(|(key, _)| !self.entries.contains_key(key)),
            "the object is in the scene already"
        );
        self.entries.extend(removed.entries);
        let siblings = self.siblings_mut(parent);
        siblings.insert(removed.place.min(siblings.len()), key);
        self.changed(key);
        Ok(self.object_of(key))
    }

    /// Copies an object and its descendants to the same place in the world, and returns the copy. Geometry is shared.
    ///
    /// A model file is never changed, so the copy of one of its parts stands beside the node that holds the model.
    ///
    /// # Errors
    /// If the object is missing, or the scene is full.
    pub fn duplicate(&mut self, object: ObjectId) -> Result<ObjectId> {
        let (key, _) = self.node_mut(object)?;
        let mut copy = self.copy_of(key);
        ensure!(self.entries.len() + copy.len() < MAX_NODES, "a scene may have at most {MAX_NODES} nodes");
        let in_model = |key: &Key| matches!(self.entries[key].origin, Origin::Model { .. } | Origin::Atom(_));
        let outermost = self.lineage(key).find(|key| !in_model(key)).unwrap_or(key);
        let above = self.lineage(key).skip(1).take(self.lineage(key).take_while(in_model).count());
        let outer_from_parent = above.fold(DAffine3::IDENTITY, |inner, key| self.entries[&key].node.local * inner);
        ensure!((outer_from_parent * copy[0].1.node.local).is_finite(), "the copy's transform would not be finite");
        let (mut parent, mut top) = (self.entries[&outermost].parent, None);
        match (copy[0].1.origin.clone(), self.entries[&outermost].origin.clone()) {
            (Origin::Model { address, .. }, Origin::Holder(holder)) => {
                let origin = Origin::Holder(Holder { branch: Some(address), ..holder });
                let new_holder = self.link(parent, Node::default().transform(outer_from_parent), origin);
                for (_, entry) in &mut copy {
                    if let Origin::Model { holder, .. } = &mut entry.origin {
                        *holder = new_holder;
                    }
                }
                (parent, top) = (Some(new_holder), Some(new_holder));
            }
            (Origin::Atom(_), _) => {
                let atom = &mut copy[0].1;
                (atom.origin, atom.node.local) = (Origin::Own, outer_from_parent * atom.node.local);
                atom.node.name = self.label(object).map(Into::into);
            }
            _ => {}
        }
        let copy = self.adopt(copy, parent);
        self.changed(top.unwrap_or(copy));
        Ok(ObjectId::node(copy))
    }

    fn changed(&mut self, key: Key) {
        self.refresh(key);
        self.world.commit();
    }

    /// A branch under new keys, parents first.
    fn copy_of(&self, top: Key) -> Vec<(Key, Box<Entry>)> {
        let keys = self.branch(top);
        let renamed: FxHashMap<Key, Key> = keys.iter().map(|&key| (key, unique())).collect();
        let copy = |key: &Key| {
            let mut entry = self.entries[key].clone();
            entry.items.clear();
            let Entry { parent, children, origin, detached, .. } = &mut *entry;
            let holder = if let Origin::Model { holder, .. } = origin { Some(holder) } else { None };
            for link in parent.iter_mut().chain(children).chain(holder) {
                *link = renamed.get(link).copied().unwrap_or(*link);
            }
            for atom in detached.iter_mut().flat_map(|detached| detached.nodes.values_mut()) {
                *atom = renamed.get(atom).copied().unwrap_or_else(unique);
            }
            (renamed[key], entry)
        };
        keys.iter().map(copy).collect()
    }

    fn adopt(&mut self, mut branch: Vec<(Key, Box<Entry>)>, parent: Option<Key>) -> Key {
        let top = branch[0].0;
        branch[0].1.parent = parent;
        self.entries.extend(branch);
        self.siblings_mut(parent).push(top);
        top
    }

    /// The node of an object. An atom first leaves its set and becomes a node, so that every edit is a node's.
    pub(crate) fn node_mut(&mut self, object: ObjectId) -> Result<(Key, &mut Node)> {
        if let (Some(atom), Some((center, radius))) = (object.atom, self.attached_atom(object)) {
            let set = self.entries[&object.key].node.shape.as_ref().ok_or_else(gone)?.parts[0].primitives.clone();
            let color = set
                .vertices
                .colors
                .get(atom as usize)
                .map(|color| [0, 1, 2].map(|channel| f32::from(color[channel]) / 255.0));
            let node = Node {
                paint: Paint { color, ..Paint::default() },
                ..Node::default().shape(Shape::sphere(radius)?).at(center)
            };
            let key = self.link(Some(object.key), node, Origin::Atom(atom));
            let entry = self.entries.get_mut(&object.key).ok_or_else(gone)?;
            // Without the item's share of the mask, it is changed in place.
            entry.items.iter().for_each(|&item| self.world.set(item, None));
            let detached = entry.detached.get_or_insert_default();
            detached.nodes.insert(atom, key);
            let mask = Arc::make_mut(&mut detached.mask);
            mask.resize(set.len().div_ceil(64) as usize, 0);
            mask[atom as usize / 64] |= 1 << (atom % 64);
            self.refresh_node(object.key);
            self.refresh_node(key);
        }
        let key = self.key_of(object).ok_or_else(gone)?;
        Ok((key, &mut self.entries.get_mut(&key).ok_or_else(gone)?.node))
    }
}
