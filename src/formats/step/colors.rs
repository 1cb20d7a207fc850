//! The colour of each styled entity. A face takes its own, or else that of its shell, its solid or their representation.

use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::p21::Exchange;

use super::entities::{Entry, Id};

/// A colour in sRGB, from 0 to 1.
pub(super) type Color = [f32; 3];

/// The entities that lead from a styled item to the colour of its surface.
const SURFACE_STYLES: [&str; 9] = [
    "PRESENTATION_STYLE_ASSIGNMENT",
    "PRESENTATION_STYLE_BY_CONTEXT",
    "SURFACE_STYLE_USAGE",
    "SURFACE_SIDE_STYLE",
    "SURFACE_STYLE_FILL_AREA",
    "SURFACE_STYLE_RENDERING",
    "SURFACE_STYLE_RENDERING_WITH_PROPERTIES",
    "FILL_AREA_STYLE",
    "FILL_AREA_STYLE_COLOUR",
];
const NAMED: [(&str, Color); 8] = [
    ("red", [1.0, 0.0, 0.0]),
    ("green", [0.0, 1.0, 0.0]),
    ("blue", [0.0, 0.0, 1.0]),
    ("yellow", [1.0, 1.0, 0.0]),
    ("magenta", [1.0, 0.0, 1.0]),
    ("cyan", [0.0, 1.0, 1.0]),
    ("black", [0.0, 0.0, 0.0]),
    ("white", [1.0, 1.0, 1.0]),
];

pub(super) fn of_entities(file: &Exchange) -> FxHashMap<Id, Color> {
    let is_styled = |entry: &Entry| ["STYLED_ITEM", "OVER_RIDING_STYLED_ITEM"].contains(&entry.name());
    let mut styled: Vec<Entry> = Entry::all(file).filter(is_styled).collect();
    styled.sort_by_key(|entry| (entry.name() != "STYLED_ITEM", entry.id));
    let mut colors = FxHashMap::default();
    let mut of_representations = Vec::new();
    for entry in styled {
        let (Ok(styles), Ok(item)) = (entry.entries(1), entry.entry(2)) else {
            continue;
        };
        let Some(color) = surface_color(styles) else { continue };
        if item.name().ends_with("REPRESENTATION") {
            of_representations.extend(item.mentions().map(|shape| (shape.id, color)));
        }
        colors.insert(item.id, color);
    }
    for (shape, color) in of_representations {
        colors.entry(shape).or_insert(color);
    }
    colors
}

fn surface_color(mut waiting: Vec<Entry>) -> Option<Color> {
    let mut seen = FxHashSet::default();
    waiting.reverse();
    while let Some(entry) = waiting.pop() {
        match entry.name() {
            "COLOUR_RGB" => {
                let part = |index| Some(entry.number(index).ok()?.clamp(0.0, 1.0) as f32);
                return Some([part(1)?, part(2)?, part(3)?]);
            }
            "DRAUGHTING_PRE_DEFINED_COLOUR" => {
                let name = entry.text(0)?;
                return NAMED
                    .into_iter()
                    .find(|(known, _)| known.eq_ignore_ascii_case(name))
                    .map(|(_, color)| color);
            }
            name if SURFACE_STYLES.contains(&name) && seen.insert(entry.id) => {
                waiting.extend(Vec::from_iter(entry.mentions()).into_iter().rev());
            }
            _ => {}
        }
    }
    None
}
