//! Tables of numbers: XYZ molecules, XYZ point clouds, and XYZR spheres.
//!
//! The first two share an extension, so a file's first lines decide. A molecule has a count, a title, and rows of
//! `element x y z`. A point cloud has rows of `x y z`, perhaps under a header.

use glam::DVec3;

use super::atoms::Atoms;
use super::text::{self, Lines};
use super::{Fault, Parsed, Reader, fail};
use crate::scene::{Model, Topology, Vertices};

/// A row's further fields are passed over.
const MAX_FIELDS: usize = 16;
/// The letters in an element's symbol.
const MAX_SYMBOL: usize = 2;

type Fields<'a> = arrayvec::ArrayVec<&'a [u8], MAX_FIELDS>;

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let whole_file = text::lines(&text, reader);

    let mut lines = whole_file.clone();
    if let Some(count) = lines.next_filled().and_then(lone_count)
        && !is_counted_cloud(lines.clone())
    {
        let _title = lines.next();
        return molecule(lines, Some(count));
    }
    if let Some((_, first_row)) = rows(whole_file.clone()).next()
        && is_atom(&first_row)
        && first_row[0].len() <= MAX_SYMBOL
    {
        return molecule(whole_file, None);
    }
    cloud(whole_file)
}

pub(super) fn read_spheres(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut atoms = Atoms::default();
    let columns: [&[&str]; 4] = [&["x"], &["y"], &["z"], &["r", "radius"]];
    read_table(text::lines(&text, reader), columns, |[x, y, z, radius], _| {
        if radius < 0.0 {
            fail!("the radius {radius} is negative");
        }
        atoms.add_sphere(DVec3::new(x, y, z), radius);
        Ok(())
    })?;
    drop(text);
    atoms.finish()
}

/// The count on a line that has nothing else.
fn lone_count(line: &[u8]) -> Option<usize> {
    match fields(line)[..] {
        [count] => text::integer(count).ok(),
        _ => None,
    }
}

/// Some point clouds begin with their count too, but have no title line.
fn is_counted_cloud(after_count: Lines) -> bool {
    let Some((_, line)) = after_count.clone().next() else {
        return false;
    };
    let title = fields(line);
    let title_is_point = title.len() >= 3 && title.iter().all(|field| is_number(field));
    title_is_point && !rows(after_count).nth(1).is_some_and(|(_, row)| is_atom(&row))
}

fn is_atom(row: &[&[u8]]) -> bool {
    match row {
        [element, x, y, z, ..] => !is_number(element) && is_number(x) && is_number(y) && is_number(z),
        _ => false,
    }
}

/// Reads so many atoms, or without a count all that there are.
fn molecule(lines: Lines, count: Option<usize>) -> Parsed<Model> {
    let mut atoms = Atoms::default();
    let mut found = 0;
    let mut last_line = lines.number;
    for (number, row) in rows(lines).take(count.unwrap_or(usize::MAX)) {
        let element = row[0];
        let center = text::point(&mut row[1..].iter().copied())
            .map_err(|fault| fault.within("an atom is \"element x y z\"").at(number))?;
        atoms.add(element, element, center);
        found += 1;
        last_line = number;
    }
    if let Some(count) = count
        && found < count
    {
        return Err(Fault::from(format!("it is cut short after {found} of {count} atoms")).at(last_line));
    }
    atoms.finish()
}

fn cloud(lines: Lines) -> Parsed<Model> {
    let mut points = Vec::new();
    let mut colors = Vec::new();
    read_table(lines, [&["x"], &["y"], &["z"]], |point, extra_fields| {
        let all_have_colors = colors.len() == points.len();
        if all_have_colors && let Some(color) = color(extra_fields) {
            colors.push(color);
        }
        points.push(DVec3::from(point));
        Ok(())
    })?;
    // Normals along the axes are whole numbers too.
    let may_be_normal = |&[r, g, b, _]: &[u8; 4]| r <= 1 && g <= 1 && b <= 1;
    if colors.len() != points.len() || colors.iter().all(may_be_normal) {
        colors.clear();
    }
    let vertices = Vertices {
        colors,
        ..points.into()
    };
    Ok(Model::of(vertices, Topology::Points)?)
}

/// From the fields after a point: `r g b`, perhaps after an intensity.
fn color(fields: &[&[u8]]) -> Option<[u8; 4]> {
    let ([r, g, b] | [_, r, g, b]) = fields else {
        return None;
    };
    Some([
        text::integer(r).ok()?,
        text::integer(g).ok()?,
        text::integer(b).ok()?,
        255,
    ])
}

/// Calls `each` with the named columns of every row, and the fields after the third. Text above the rows is skipped,
/// and a header among it may put the columns in any order. `names` has all that each column may be called.
fn read_table<const N: usize>(
    lines: Lines,
    names: [&[&str]; N],
    mut each: impl FnMut([f64; N], &[&[u8]]) -> Parsed<()>,
) -> Parsed<()> {
    let mut columns: [usize; N] = std::array::from_fn(|column| column);
    let mut in_rows = false;
    for (number, line) in lines {
        let line = line.trim_ascii();
        let is_comment = matches!(line, [b'#' | b'/', ..]);
        // A header may be written as a comment.
        let row = fields(line.strip_prefix(b"//").or(line.strip_prefix(b"#")).unwrap_or(line));
        if !in_rows {
            in_rows = !is_comment && row.iter().filter(|field| looks_numeric(field)).count() >= 3;
        }
        if !in_rows {
            columns = header_columns(&row, names).unwrap_or(columns);
        } else if !is_comment && !row.is_empty() {
            let values = numbers(&row, columns).map_err(|fault| fault.at(number))?;
            let starts_with_point = columns[..3] == [0, 1, 2];
            let extra_fields = if starts_with_point {
                row.get(3..).unwrap_or_default()
            } else {
                &[]
            };
            each(values, extra_fields).map_err(|fault| fault.at(number))?;
        }
    }
    Ok(())
}

/// Where each column stands, if this row names them all.
fn header_columns<const N: usize>(row: &[&[u8]], names: [&[&str]; N]) -> Option<[usize; N]> {
    let mut columns = [0; N];
    for (column, names) in columns.iter_mut().zip(names) {
        let is_named = |field: &&[u8]| names.iter().any(|name| field.eq_ignore_ascii_case(name.as_bytes()));
        *column = row.iter().position(is_named)?;
    }
    Some(columns)
}

fn numbers<const N: usize>(row: &[&[u8]], columns: [usize; N]) -> Parsed<[f64; N]> {
    let mut values = [0.0; N];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = text::number(row.get(column).copied())?;
    }
    Ok(values)
}

fn is_number(field: &[u8]) -> bool {
    text::number(Some(field)).is_ok()
}

/// Also true of a malformed number, so that its row is refused and not skipped as a header.
fn looks_numeric(field: &[u8]) -> bool {
    let has_only_number_bytes = field.iter().all(|byte| b"0123456789+-.,eE".contains(byte));
    (has_only_number_bytes && field.iter().any(u8::is_ascii_digit)) || is_number(field)
}

/// The lines that are neither blank nor comments, with their numbers.
fn rows<'a>(lines: Lines<'a>) -> impl Iterator<Item = (usize, Fields<'a>)> {
    let all_rows = lines.map(|(number, line)| (number, fields(line)));
    all_rows.filter(|(_, row)| row.first().is_some_and(|first| !first.starts_with(b"#")))
}

/// A row's fields. Commas separate them only where nothing else does, so that a decimal comma is never misread.
fn fields(line: &[u8]) -> Fields<'_> {
    let spaced = split(line, |byte| b" \t;".contains(byte));
    if spaced.len() >= 3 {
        return spaced;
    }
    split(line, |byte| b" \t;,".contains(byte))
}

fn split(line: &[u8], separates: impl Fn(&u8) -> bool) -> Fields<'_> {
    let fields = line.split(separates).map(trim);
    fields.filter(|field| !field.is_empty()).take(MAX_FIELDS).collect()
}

/// Without the blanks, quotes and commas around it.
fn trim(field: &[u8]) -> &[u8] {
    let is_text = |byte: &u8| !b" \t\",".contains(byte);
    let start = field.iter().position(is_text).unwrap_or(0);
    let end = field.iter().rposition(is_text).map_or(0, |last| last + 1);
    &field[start..end]
}
