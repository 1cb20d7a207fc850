//! A scan's classes, such as ground and building, as the ASPRS LAS specification numbers them.

use std::collections::BTreeSet;

use super::point_values::Column;

pub(crate) type Classes = BTreeSet<u8>;

/// The names that LAS, and the programs that convert it, give to the column.
const COLUMN_NAMES: [&str; 2] = ["classification", "scalar_classification"];

/// The name of each class of LAS 1.4, and its usual colour in sRGB. Classes 8 and 12 have their names from LAS 1.2.
const CLASSES: [(&str, [u8; 3]); 23] = [
    ("Never classified", [150, 150, 150]),
    ("Unclassified", [190, 190, 190]),
    ("Ground", [176, 122, 66]),
    ("Low vegetation", [166, 217, 106]),
    ("Medium vegetation", [84, 178, 80]),
    ("High vegetation", [30, 130, 60]),
    ("Building", [222, 70, 55]),
    ("Low noise", [230, 80, 200]),
    ("Model key point", [240, 220, 60]),
    ("Water", [60, 130, 235]),
    ("Rail", [140, 90, 170]),
    ("Road surface", [105, 105, 115]),
    ("Overlap", [220, 210, 150]),
    ("Wire guard", [245, 235, 130]),
    ("Wire conductor", [250, 200, 40]),
    ("Transmission tower", [240, 140, 40]),
    ("Wire connector", [250, 170, 130]),
    ("Bridge deck", [120, 130, 215]),
    ("High noise", [250, 140, 220]),
    ("Overhead structure", [90, 190, 200]),
    ("Ignored ground", [125, 95, 70]),
    ("Snow", [235, 245, 255]),
    ("Temporal exclusion", [170, 130, 130]),
];
/// The first class that users define for themselves.
const FIRST_OF_USERS: u8 = 64;

/// The index of the column that holds the classes.
pub(crate) fn column(columns: &[Column]) -> Option<usize> {
    columns
        .iter()
        .position(|column| COLUMN_NAMES.iter().any(|name| column.name.eq_ignore_ascii_case(name)))
}

/// A point's class. `None` if its value is not a whole number from 0 to 255.
#[inline]
pub(crate) fn of_point(column: &Column, point: usize) -> Option<u8> {
    let number = column.number(point);
    (f64::from(number as u8) == number).then_some(number as u8)
}

pub(crate) fn name(class: u8) -> &'static str {
    let other = if class < FIRST_OF_USERS {
        "Reserved"
    } else {
        "User defined"
    };
    CLASSES.get(usize::from(class)).map_or(other, |&(name, _)| name)
}

/// A class with no usual colour borrows that of one from 2 upwards, since the first two are grey.
pub(crate) fn color(class: u8) -> [u8; 3] {
    let class = usize::from(class);
    CLASSES
        .get(class)
        .unwrap_or(&CLASSES[2 + class % (CLASSES.len() - 2)])
        .1
}
