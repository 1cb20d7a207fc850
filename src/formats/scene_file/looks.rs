//! Reads and writes the look of a point cloud or molecule: the size of its points or atoms, and how they are coloured.

use super::schema::{FileLook, unless_empty};
use crate::formats::{Parsed, fail};
use crate::scene::{Coloring, Column, Look};

const COLORINGS: [(&str, Coloring); 5] = [
    ("x", Coloring::Axis(0)),
    ("y", Coloring::Axis(1)),
    ("z", Coloring::Axis(2)),
    ("distance", Coloring::Distance),
    ("chain", Coloring::Chain),
];
/// The valid range of a look's size, which is a point's width in pixels, or a factor on an atom's radius.
const SIZES: std::ops::RangeInclusive<f32> = 0.01..=256.0;

/// Converts a look to its keys. Returns `None` if they are all the defaults.
pub(super) fn write(look: &Look, columns: &[Column]) -> Option<FileLook> {
    let mut written = FileLook {
        size: look.size,
        bonds: look.has_sticks.then_some(true),
        hidden_classes: unless_empty(look.hidden_classes.iter().copied().collect()),
        ..FileLook::default()
    };
    if let Coloring::Column(index) = look.coloring {
        written.color_by = Some("value".into());
        written.value = columns.get(index).map(|column| column.name.clone());
    } else if let Some((name, _)) = COLORINGS.into_iter().find(|&(_, coloring)| coloring == look.coloring) {
        written.color_by = Some(name.into());
    }
    let is_styled = written.size.is_some() || written.color_by.is_some() || look.has_sticks;
    (is_styled || written.hidden_classes.is_some()).then_some(written)
}

/// Reads a look. If it colours by a column that the cloud no longer has, the cloud's own colours are used.
pub(super) fn read(written: &FileLook, columns: &[Column]) -> Parsed<Look> {
    if written.size.is_some_and(|size| !SIZES.contains(&size)) {
        fail!("a look's size must lie between {} and {}", SIZES.start(), SIZES.end());
    }
    let coloring = match written.color_by.as_deref() {
        None => Coloring::Own,
        Some("value") => {
            let index = columns
                .iter()
                .position(|column| Some(&column.name) == written.value.as_ref());
            index.map_or(Coloring::Own, Coloring::Column)
        }
        Some(name) => match COLORINGS.into_iter().find(|&(known, _)| known == name) {
            Some((_, coloring)) => coloring,
            None => fail!("\"color_by\" is x, y, z, distance, chain or value, and not {name:?}"),
        },
    };
    Ok(Look {
        coloring,
        size: written.size,
        has_sticks: written.bonds == Some(true),
        hidden_classes: written.hidden_classes.iter().flatten().copied().collect(),
        ..Look::default()
    })
}
