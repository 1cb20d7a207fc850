//! Tables of numbers: XYZ molecules, XYZ point clouds, and XYZR spheres.

use glam::DVec3;

use super::atoms::Atoms;
use super::text::{self, Lines};
use super::{Fault, Parsed, Reader, fail};
use crate::scene::{Model, Topology, Vertices};

type Fields<'a> = arrayvec::ArrayVec<&'a [u8], 16>;

/// A row's fields. Commas separate them only where nothing else does, so that a decimal comma is never misread.
fn fields(line: &[u8]) -> Fields<'_> {
    let split = |separates: fn(&u8) -> bool| -> Fields {
        let trimmed = line.split(separates).map(|field| {
            let is_text = |byte: &u8| !b" \t\",".contains(byte);
            &field[field.iter().position(is_text).unwrap_or(0)
                ..field.iter().rposition(is_text).map_or(0, |last| last + 1)]
        });
        trimmed.filter(|field| !field.is_empty()).take(16).collect()
    };
    let spaced = split(|byte| b" \t;".contains(byte));
    if spaced.len() >= 3 {
        spaced
    } else {
        split(|byte| b" \t;,".contains(byte))
    }
}

fn rows<'a>(lines: Lines<'a>) -> impl Iterator<Item = (usize, Fields<'a>)> {
    lines
        .map(|(number, line)| (number, fields(line)))
        .filter(|(_, row)| row.first().is_some_and(|first| !first.starts_with(b"#")))
}

fn is_number(field: &[u8]) -> bool {
    text::number(Some(field)).is_ok()
}

/// Calls `each` with the named columns of every row, and the fields after the third. Text above the rows is skipped,
/// and a header among it may put the columns in any order.
fn table<const N: usize>(
    lines: Lines,
    names: [&[&str]; N],
    mut each: impl FnMut([f64; N], &[&[u8]]) -> Parsed<()>,
) -> Parsed<()> {
    let (mut columns, mut begun): ([usize; N], _) = (std::array::from_fn(|column| column), false);
    for (number, line) in lines {
        let line = line.trim_ascii();
        let (row, is_comment) = (
            fields(line.strip_prefix(b"//").or(line.strip_prefix(b"#")).unwrap_or(line)),
            matches!(line, [b'#' | b'/', ..]),
        );
        let is_numeric = |field: &&[u8]| {
            field.iter().any(u8::is_ascii_digit) && field.iter().all(|byte| b"0123456789+-.,eE".contains(byte))
        };
        begun |= !is_comment && row.iter().filter(|field| is_numeric(field) || is_number(field)).count() >= 3;
        if !begun {
            let found = names.map(|names| {
                row.iter()
                    .position(|field| names.iter().any(|name| field.eq_ignore_ascii_case(name.as_bytes())))
            });
            columns = if found.contains(&None) {
                columns
            } else {
                found.map(Option::unwrap_or_default)
            };
        } else if !is_comment && !row.is_empty() {
            let mut values = [0.0; N];
            let read =
                (0..N).try_for_each(|at| text::number(row.get(columns[at]).copied()).map(|value| values[at] = value));
            let more = if columns[..3] == [0, 1, 2] {
                row.get(3..).unwrap_or_default()
            } else {
                &[]
            };
            read.and_then(|()| each(values, more))
                .map_err(|fault| fault.at(number))?;
        }
    }
    Ok(())
}

pub(super) fn read_spheres(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let (text, mut atoms) = (text::unmarked(&{ bytes })?, Atoms::default());
    table(
        text::lines(&text, reader),
        [&["x"], &["y"], &["z"], &["r", "radius"]],
        |[x, y, z, radius], _| {
            if radius < 0.0 {
                fail!("the radius {radius} is negative");
            }
            atoms.add_sphere(DVec3::new(x, y, z), radius);
            Ok(())
        },
    )?;
    drop(text);
    atoms.finish()
}

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::unmarked(&{ bytes })?;
    let mut lines = text::lines(&text, reader);
    let count = lines
        .find(|(_, line)| !line.trim_ascii().is_empty())
        .and_then(|(_, line)| match fields(line)[..] {
            [count] => text::integer::<usize>(count).ok(),
            _ => None,
        });
    let is_atom = |row: &Fields| row.len() >= 4 && !is_number(row[0]) && row[1..4].iter().all(|field| is_number(field));
    let title = lines.clone().next().map(|(_, line)| fields(line)).unwrap_or_default();
    // Some point clouds begin with their count too, but have no title line.
    let is_cloud = title.len() >= 3
        && title.iter().all(|field| is_number(field))
        && !rows(lines.clone()).nth(1).is_some_and(|(_, row)| is_atom(&row));
    match count.filter(|_| !is_cloud) {
        Some(count) => {
            lines.next();
            molecule(lines, Some(count))
        }
        None if rows(text::lines(&text, reader))
            .next()
            .is_some_and(|(_, row)| is_atom(&row) && row[0].len() <= 2) =>
        {
            molecule(text::lines(&text, reader), None)
        }
        None => cloud(text::lines(&text, reader)),
    }
}

fn molecule(lines: Lines, count: Option<usize>) -> Parsed<Model> {
    let (mut atoms, mut found, mut last) = (Atoms::default(), 0, lines.number);
    for (number, row) in rows(lines).take(count.unwrap_or(usize::MAX)) {
        atoms.add(
            row[0],
            row[0],
            text::point(&mut row[1..].iter().copied())
                .map_err(|fault| fault.within("an atom is \"element x y z\"").at(number))?,
        );
        (found, last) = (found + 1, number);
    }
    match count.filter(|&count| found < count) {
        Some(count) => Err(Fault::from(format!("it is cut short after {found} of {count} atoms")).at(last)),
        None => atoms.finish(),
    }
}

fn cloud(lines: Lines) -> Parsed<Model> {
    let (mut points, mut colors) = (Vec::new(), Vec::new());
    table(lines, [&["x"], &["y"], &["z"]], |point, more| {
        points.push(DVec3::from(point));
        if let ([r, g, b] | [_, r, g, b], true) = (more, colors.len() + 1 == points.len())
            && let (Ok(r), Ok(g), Ok(b)) = (text::integer(r), text::integer(g), text::integer(b))
        {
            colors.push([r, g, b, 255]);
        }
        Ok(())
    })?;
    // Normals along the axes are whole numbers too.
    if colors.len() != points.len() || colors.iter().all(|color| color[..3].iter().all(|&part| part <= 1)) {
        colors.clear();
    }
    Ok(Model::of(
        Vertices {
            colors,
            ..points.into()
        },
        Topology::Points,
    )?)
}
