//! Cleans up names from files for display. Such names may be of any length and contain any character.

use std::path::Path;

use crate::query::Hit;
use crate::scene::{ObjectId, Origin, Scene};

/// Roughly how many characters fit across a window.
const MAX_CHARACTERS: usize = 200;

/// Shortens a name to fit a window, and replaces its control characters so that it stays on one line.
pub(super) fn printable(name: &str) -> String {
    name.chars()
        .take(MAX_CHARACTERS)
        .map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

pub(super) fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// The name to show for an object, which is usually its label. An instance gets its index appended. An unnamed glTF
/// node is shown by its number, as in "node 3", because all such nodes have the file's name as their label.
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

/// The name to show for what was hit: its object, or the two atoms of a bond.
pub(super) fn hit_caption(scene: &Scene, hit: &Hit) -> String {
    match hit.primitive.and_then(|number| scene.bond(hit.object, number)) {
        Some(bond) => bond.atoms.map(|atom| caption(scene, atom)).join(" – "),
        None => caption(scene, hit.object),
    }
}
