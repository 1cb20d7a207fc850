//! How names, numbers and keys are written.

use egui::Ui;
use glam::DVec3;

use crate::scene::{ObjectId, Origin, Scene};
use crate::viewer::commands::Command;
use crate::viewer::names::printable;

const MIN_DECIMALS: usize = 3;
/// About all that an f64 holds.
const MAX_DECIMALS: usize = 15;
const SIGNIFICANT_DIGITS: f64 = 4.0;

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

/// With enough decimals to show four digits of `size`, and at least three.
pub(super) fn number(value: f64, size: f64) -> String {
    let decimals = if size > 0.0 {
        let whole_digits = size.log10().floor() + 1.0;
        (SIGNIFICANT_DIGITS - whole_digits).clamp(MIN_DECIMALS as f64, MAX_DECIMALS as f64) as usize
    } else {
        MIN_DECIMALS
    };
    let text = format!("{value:.decimals$}");
    let rounds_to_zero = text.bytes().all(|byte| b"-0.".contains(&byte));
    if rounds_to_zero { text.replace('-', "") } else { text }
}

pub(super) fn vector(vector: DVec3) -> String {
    let size = vector.abs().max_element();
    vector.to_array().map(|part| number(part, size)).join("  ")
}

/// A command's keys as this platform writes them; empty if it has none.
pub(super) fn shortcut(ui: &Ui, command: &Command) -> String {
    match &command.keys {
        Some(keys) => ui.ctx().format_shortcut(keys),
        None => String::new(),
    }
}
