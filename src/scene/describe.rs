//! Reading the tree: names, paths, transforms and sizes.

use glam::DAffine3;

use super::{Flags, Item, ItemId, Key, Kind, Model, ObjectId, Origin, Scene};
use crate::geometry::{Bounds, Geometry, Sphere};

/// What an object is called, and where it stands in its file. Names are the file's own, and may hold any character.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// Its node's name.
    pub name: Option<String>,
    /// The names from the root down to its node.
    pub path: Vec<Option<String>>,
    /// What a person would call it: its name, else its mesh's or file's; for an atom its chain, residue and name.
    pub label: String,
    /// Its index in a glTF file's `nodes`.
    pub node: Option<u32>,
    /// Its index among its node's instances.
    pub instance: Option<u32>,
    /// Its index among its molecule's atoms.
    pub atom: Option<u32>,
}

impl Scene {
    /// Whether the object is in this scene.
    pub fn contains(&self, object: ObjectId) -> bool {
        self.key_of(object).is_some() || self.attached_atom(object).is_some()
    }

    /// The children of a node, or the roots for `None`. A molecule's atoms are not listed.
    pub fn children(&self, parent: Option<ObjectId>) -> impl DoubleEndedIterator<Item = ObjectId> + '_ {
        let entry =
            |object| self.key_of(object).map(|key| &self.entries[&key]).filter(|entry| entry.detached.is_none());
        let keys = parent.map_or(&self.roots[..], |parent| entry(parent).map_or(&[], |entry| &entry.children));
        keys.iter().map(|&key| ObjectId::node(key))
    }

    /// Every node and instance, parents first.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.roots
            .iter()
            .flat_map(|&root| self.branch(root))
            .map(|key| self.object_of(key))
            .filter(|object| object.atom.is_none())
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.objects().find(|&object| self.name(object) == Some(name))
    }

    /// An atom of a molecule's node, by its index.
    pub fn atom(&self, molecule: ObjectId, index: u32) -> Option<ObjectId> {
        Some(ObjectId { atom: Some(index), ..molecule }).filter(|&atom| self.contains(atom))
    }

    /// The node above an object.
    pub fn parent(&self, object: ObjectId) -> Option<ObjectId> {
        let entry = self.entries.get(&object.key)?;
        if object.atom.is_some() { Some(object.key) } else { entry.parent }.map(ObjectId::node)
    }

    /// The nodes above an object, upwards.
    pub fn ancestors(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> + '_ {
        std::iter::successors(self.parent(object), |&below| self.parent(below))
    }

    /// The name of an object's node.
    pub fn name(&self, object: ObjectId) -> Option<&str> {
        self.entries.get(&object.key)?.node.name.as_deref()
    }

    /// The model that a node holds or came from.
    pub(crate) fn model_of(&self, key: Key) -> Option<&Model> {
        match &self.entries[&key].origin {
            Origin::Holder(holder) => Some(&holder.model),
            Origin::Model { holder, .. } => self.model_of(*holder),
            Origin::Own | Origin::Atom(_) => None,
        }
    }

    /// What a person would call an object. See [`Description::label`].
    pub fn label(&self, object: ObjectId) -> Option<String> {
        let entry = self.entries.get(&object.key)?;
        let kind = entry.node.shape.as_ref().map(|shape| &shape.kind);
        if let (Some(atom), Some(Kind::Atoms(names))) = (object.atom, kind) {
            return Some(names.label(atom));
        }
        let model = self.model_of(object.key);
        let mesh_name = || match entry.origin {
            Origin::Model { address, .. } => model?.nodes[address.node as usize].mesh_name.as_deref(),
            _ => None,
        };
        if let Some(name) =
            [entry.node.name.as_deref(), mesh_name()].into_iter().flatten().find(|name| !name.is_empty())
        {
            return Some(name.into());
        }
        let file_name = model.and_then(|model| model.path.file_name()).map(|name| name.to_string_lossy().into_owned());
        Some(file_name.unwrap_or_else(|| {
            match kind {
                Some(Kind::Sphere(_)) => "sphere",
                Some(Kind::Box(_)) => "box",
                Some(Kind::Mesh) => "mesh",
                Some(Kind::Polyline) => "polyline",
                Some(Kind::Points | Kind::Atoms(_)) => "points",
                None => "group",
            }
            .into()
        }))
    }

    /// An object's names and numbers, or `None` if it is not in the scene.
    pub fn describe(&self, object: ObjectId) -> Option<Description> {
        let entry = self.entries.get(&object.key).filter(|_| self.contains(object))?;
        let address = if let Origin::Model { address, .. } = entry.origin { Some(address) } else { None };
        let named = self.lineage(object.key).map(|key| &self.entries[&key]).filter(|entry| match &entry.origin {
            Origin::Holder(holder) => !holder.implicit,
            // An instance has its node's name, which stands once.
            Origin::Model { address, .. } => address.instance.is_none(),
            Origin::Own | Origin::Atom(_) => true,
        });
        let mut path: Vec<_> = named.map(|entry| entry.node.name.as_deref().map(String::from)).collect();
        path.reverse();
        let numbered = self.model_of(object.key).is_some_and(|model| model.gltf.is_some());
        Some(Description {
            name: self.name(object).map(String::from),
            path,
            label: self.label(object)?,
            node: address.filter(|_| numbered).map(|address| address.node),
            instance: address.and_then(|address| address.instance),
            atom: object.atom,
        })
    }

    /// An object's own transform.
    pub fn parent_from_local(&self, object: ObjectId) -> Option<DAffine3> {
        match self.key_of(object) {
            Some(key) => Some(self.entries[&key].node.local),
            None => self.attached_atom(object).map(|(center, _)| DAffine3::from_translation(center)),
        }
    }

    /// An object's transform together with its ancestors'.
    pub fn world_from_local(&self, object: ObjectId) -> Option<DAffine3> {
        Some(self.world_from_parent(object) * self.parent_from_local(object)?)
    }

    pub(crate) fn world_from_parent(&self, object: ObjectId) -> DAffine3 {
        self.parent(object).map_or(DAffine3::IDENTITY, |parent| self.entries[&parent.key].world)
    }

    /// An object's own flags.
    pub fn flags(&self, object: ObjectId) -> Option<Flags> {
        self.contains(object)
            .then(|| self.key_of(object).map_or_else(Flags::default, |key| self.entries[&key].node.flags))
    }

    /// An object's flags together with its ancestors'.
    pub fn effective_flags(&self, object: ObjectId) -> Option<Flags> {
        self.contains(object).then(|| self.entries[&self.key_of(object).unwrap_or(object.key)].effective)
    }

    /// Whether an object is an exact sphere or an atom, so that its origin is its centre.
    #[cfg(feature = "viewer")]
    pub(crate) fn is_sphere(&self, object: ObjectId) -> bool {
        let shape = self.entries.get(&object.key).and_then(|entry| entry.node.shape.as_ref());
        object.atom.is_some() || shape.is_some_and(|shape| matches!(shape.kind, Kind::Sphere(_)))
    }

    /// The visible items of an object and its descendants. An atom that is still in its set has none of its own.
    pub(crate) fn items_under(&self, object: ObjectId) -> impl Iterator<Item = (ItemId, &Item)> {
        let keys = self.key_of(object).map(|key| self.branch(key)).unwrap_or_default();
        keys.into_iter()
            .flat_map(|key| &self.entries[&key].items)
            .filter_map(|&number| Some((number, self.world.get(number)?)))
    }

    /// The smallest world box that holds the visible parts of these objects and their descendants.
    /// It reads every primitive.
    pub fn bounds_of(&self, objects: impl IntoIterator<Item = ObjectId>) -> Bounds {
        let of_object = |object| {
            if let Some((center, radius)) = self.attached_atom(object) {
                return Sphere { center, radius }.world_bounds(&self.world_from_parent(object));
            }
            let slots = self.items_under(object).flat_map(|(_, item)| {
                item.primitives
                    .all_slots()
                    .filter(|&slot| !item.is_masked(slot))
                    .map(|slot| item.primitives.get(slot).world_bounds(&item.placement.world_from_local))
            });
            slots.fold(Bounds::EMPTY, Bounds::union)
        };
        objects.into_iter().map(of_object).fold(Bounds::EMPTY, Bounds::union)
    }
}
