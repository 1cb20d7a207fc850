//! Writing CSV: a scene's points, and text cells that a spreadsheet will not reinterpret.

use std::io::Write;

use super::cloud::Clouds;
use super::output::Encoded;
use crate::formats::Parsed;
use crate::scene::{PointValue, Scene, Space, Unit};

pub(crate) fn write(scene: &Scene) -> Parsed<Encoded> {
    let mut clouds = Clouds::of(scene, scene.space().with_z_up())?;
    clouds.report_other_systems(|_| false);
    let values = clouds.values();
    let has_colors = clouds.has_colors();

    let Space { unit, height_unit, .. } = clouds.space;
    let mut names = vec![
        coordinate_name("x", unit),
        coordinate_name("y", unit),
        coordinate_name("z", height_unit.or(unit).filter(|&unit| unit != Unit::DEGREE)),
    ];
    if has_colors {
        names.extend(["red", "green", "blue"].map(String::from));
    }
    names.extend(values.iter().map(|value| text_cell(&value.name_beside_coordinates())));
    // Excel needs the byte-order mark to read UTF-8.
    let mut bytes = format!("\u{feff}{}\r\n", names.join(",")).into_bytes();

    for point in clouds.points() {
        let mut position = point.position().to_array();
        if point.is_stepped() {
            position = position.map(without_rounding_digits);
        }
        let [x, y, z] = position;
        write!(bytes, "{x:?},{y:?},{z:?}")?;
        if has_colors {
            let [red, green, blue] = point.color();
            write!(bytes, ",{red},{green},{blue}")?;
        }
        for value in &values {
            match point.value(value) {
                Some(PointValue::Number(number)) => write!(bytes, ",{number}")?,
                Some(PointValue::Text(text)) => write!(bytes, ",{}", text_cell(text))?,
                None => bytes.push(b','),
            }
        }
        bytes.extend(b"\r\n");
    }
    Ok(Encoded {
        bytes,
        lost: clouds.lost.into_iter().collect(),
    })
}

fn coordinate_name(axis: &str, unit: Option<Unit>) -> String {
    match unit {
        Some(Unit::DEGREE) => format!("{axis} (degrees)"),
        Some(unit) => format!("{axis} ({})", unit.symbol),
        None => axis.into(),
    }
}

/// Rounds to the 15 significant digits that f64 guarantees, so that 5400002.0020000003 is written as 5400002.002.
fn without_rounding_digits(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// A quoted cell. Text that does not begin with a letter gets an apostrophe before it, since a spreadsheet might take
/// it for a formula, a number or a date.
pub(crate) fn text_cell(text: &str) -> String {
    let guard = if text.starts_with(char::is_alphabetic) { "" } else { "'" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// A cell's text without the apostrophe that [`text_cell`] puts before it.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| !text.starts_with(char::is_alphabetic))
        .unwrap_or(cell)
}
