//! How numbers and keys are written.

use egui::Ui;
use glam::DVec3;

use crate::measure::{Clash, Contact};
use crate::scene::{ObjectId, Scene, classes};
use crate::viewer::actions::commands::Command;
use crate::viewer::names::printable;
use crate::viewer::state::figures::{Figure, Quantity, symbol};

const MIN_DECIMALS: usize = 3;
/// Roughly as many digits as an f64 holds.
const MAX_DECIMALS: usize = 15;
const SIGNIFICANT_DIGITS: f64 = 4.0;

/// Formats `value` with enough decimals to show four significant digits of `size`, and with at least three decimals.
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

fn vector(vector: DVec3) -> String {
    let size = vector.abs().max_element();
    vector.to_array().map(|part| number(part, size)).join("  ")
}

/// A point or an offset in the scene, with its unit if that is known.
pub(super) fn place(scene: &Scene, point: DVec3) -> String {
    let numbers = vector(point);
    match (scene.unit().map(symbol), scene.height_unit().map(symbol)) {
        (Some(unit), Some(height_unit)) => format!("{numbers} {unit}, z\u{a0}{height_unit}"),
        (Some(unit), None) => format!("{numbers}\u{a0}{unit}"),
        (None, _) => numbers,
    }
}

/// Formats a length with the scene's unit. Returns an empty string if the scene's axes have different units.
pub(super) fn length(scene: &Scene, value: f64) -> String {
    if scene.space().length_factors() != Ok(DVec3::ONE) {
        return String::new();
    }
    let figure = Figure {
        name: "Distance",
        quantity: Quantity::Length,
        value,
    };
    amount(&figure, scene.unit())
}

/// The names and values of a cloud's point. A class has its name beside its number.
pub(super) fn point_values(scene: &Scene, cloud: ObjectId, point: u32) -> impl Iterator<Item = (String, String)> {
    let columns = scene.columns(cloud);
    let class_column = classes::column(columns);
    columns.iter().enumerate().filter_map(move |(index, column)| {
        let mut value = column.value(point as usize)?.to_string();
        if let Some(class) = classes::of_point(column, point as usize).filter(|_| class_column == Some(index)) {
            value += &format!(" ({})", classes::name(class));
        }
        Some((printable(&column.name), printable(&value)))
    })
}

/// How deep two objects overlap, or how far apart they are.
pub(super) fn clash_amount(scene: &Scene, clash: &Clash) -> String {
    match (clash.contact, clash.depth) {
        (Contact::Overlapping, Some(depth)) if depth > 0.0 => format!("{} deep", length(scene, depth)),
        (Contact::Apart, _) => format!("{} apart", length(scene, clash.distance)),
        (contact, _) => contact.to_string(),
    }
}

/// A command's keys as this platform writes them; empty if it has none.
pub(super) fn shortcut(ui: &Ui, command: &Command) -> String {
    match &command.keys {
        Some(keys) => ui.ctx().format_shortcut(keys),
        None => String::new(),
    }
}

/// A figure's value with its unit, if that is known.
pub(super) fn amount(figure: &Figure, unit: Option<&str>) -> String {
    /// A smaller value is only rounding error, and gets no extra decimals.
    const NEGLIGIBLE: f64 = 1e-9;
    let size = if figure.value.abs() < NEGLIGIBLE {
        0.0
    } else {
        figure.value.abs()
    };
    let digits = number(figure.value, size);
    match (figure.quantity, unit.map(symbol)) {
        (Quantity::Angle, _) => format!("{:.2}°", figure.value),
        (Quantity::PerCent, _) => format!("{:.2} %", figure.value),
        (Quantity::Length, Some(unit)) => format!("{digits} {unit}"),
        (Quantity::Area, Some(unit)) => format!("{digits} {unit}²"),
        (Quantity::Volume, Some(unit)) => format!("{digits} {unit}³"),
        (_, None) => digits,
    }
}
