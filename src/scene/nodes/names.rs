//! What an object is called.

use super::entry::{Entry, Origin};
use super::tree::Tree;
use crate::scene::{Form, ObjectId, Shape};

/// An object's names, and its indices in its file. Names come from the file unchanged, and may contain any character.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The name of the object's node.
    pub name: Option<String>,
    /// The node names from the root down to the object's node.
    pub path: Vec<Option<String>>,
    /// A name to show to people: the node's name, or else its mesh's or its file's. For an atom, this is its chain,
    /// residue and name.
    pub label: String,
    /// The index of the object's node in a glTF file's `nodes`.
    pub node: Option<u32>,
    /// The object's index among its node's instances.
    pub instance: Option<u32>,
    /// The object's index among its molecule's atoms.
    pub atom: Option<u32>,
}

pub(crate) fn describe(tree: &Tree, object: ObjectId) -> Option<Description> {
    let entry = tree.get(object.key)?;
    let name_of = |entry: &Entry| entry.node.name.as_deref().map(String::from);
    let lineage = tree.lineage(object.key).map(|key| &tree[key]);
    let mut path: Vec<_> = lineage.filter(|entry| stands_in_paths(entry)).map(name_of).collect();
    path.reverse();
    let is_from_gltf = tree.model_of(object.key).is_some_and(|model| model.gltf.is_some());
    Some(Description {
        name: name_of(entry),
        path,
        label: label(tree, object)?,
        node: entry.address().filter(|_| is_from_gltf).map(|address| address.node),
        instance: entry.address().and_then(|address| address.instance),
        atom: object.atom,
    })
}

fn stands_in_paths(entry: &Entry) -> bool {
    match &entry.origin {
        Origin::Holder(holder) => !holder.implicit,
        // An instance has the same name as its node, so skip it to list that name only once.
        Origin::Model { address, .. } => address.instance.is_none(),
        Origin::Own | Origin::Atom(_) => true,
    }
}

pub(crate) fn label(tree: &Tree, object: ObjectId) -> Option<String> {
    let label = plain_label(tree, object)?;
    Some(match tree.role_of(object.key) {
        Some(role) => format!("{label} ({})", role.name()),
        None => label,
    })
}

fn plain_label(tree: &Tree, object: ObjectId) -> Option<String> {
    let entry = tree.get(object.key)?;
    let kind = entry.node.shape.as_ref().map(|shape| &shape.kind);
    if let (Some(atom), Some(Form::Atoms(names))) = (object.atom, kind) {
        return Some(match &entry.node.name {
            // Spheres that were made in code have no names of their own.
            Some(name) if matches!(entry.origin, Origin::Own) => format!("{name} {atom}"),
            _ => names.label(atom),
        });
    }
    if let Some(name) = entry.node.name.as_deref().filter(|name| !name.is_empty()) {
        return Some(name.into());
    }
    if let Some(model) = tree.model_of(object.key) {
        let mesh_name = entry
            .address()
            .and_then(|address| model.nodes[address.node as usize].mesh_name.as_deref());
        if let Some(name) = mesh_name.filter(|name| !name.is_empty()) {
            return Some(name.into());
        }
        if let Some(name) = model.path.file_name() {
            return Some(name.to_string_lossy().into_owned());
        }
    }
    Some(entry.node.shape.as_ref().map_or("group", Shape::generic_name).into())
}
