//! Names that come from files, made fit to show. They may be of any length and hold any character.

use std::path::Path;

use crate::scene::{ObjectId, Origin, Scene};

/// About what fits a window.
const MAX_CHARACTERS: usize = 200;

/// A name on one line, and of a length that fits a window.
pub(super) fn printable(name: &str) -> String {
    name.chars()
        .take(MAX_CHARACTERS)
        .map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

pub(super) fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// An object's label, except that a model's unnamed nodes go by their numbers and not all by the file's name.
pub(super) fn caption(scene: &Scene, object: ObjectId) -> String {
    let label = printable(&scene.label(object).unwrap_or_default());
    let origin = scene.tree().get(object.key).map(|entry| entry.origin());
    let (Some(Origin::Model { address, .. }), None) = (origin, object.atom) else {
        return label;
    };
    if let Some(instance) = address.instance {
        return format!("{label} [{instance}]");
    }
    if let Some(model) = scene.tree().model_of(object.key)
        && model.gltf.is_some()
        && model.path.file_name().is_some_and(|file| *file == *label)
    {
        return format!("node {}", address.node);
    }
    label
}
