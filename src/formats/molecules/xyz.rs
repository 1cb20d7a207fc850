//! Two formats share the extension `.xyz`. A molecule has a count, a title, and rows of `element x y z`. Any other file
//! is read as a table of points.

use arrayvec::ArrayVec;

use crate::formats::reading::atoms::Atoms;
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Fault, Parsed, Reader, fail, table};
use crate::scene::Model;

/// The most letters that an element's symbol has.
const MAX_SYMBOL: usize = 2;
const LAST_ATOMIC_NUMBER: u8 = 118;
/// The most fields that are read from one row. The rest are ignored.
const MAX_FIELDS: usize = 64;

type Fields<'a> = ArrayVec<&'a [u8], MAX_FIELDS>;

pub(crate) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    if reader.columns.is_some_and(|names| !names.is_empty()) {
        return table::cloud(text, reader);
    }
    let whole_file = text::lines(&text, reader);

    let mut lines = whole_file.clone();
    if let Some(count) = lines.next_filled().and_then(text::lone_count)
        && let Some((number, title)) = lines.next()
    {
        if let Some(columns) = Columns::of_title(title).map_err(|fault| fault.at(number))? {
            return molecule(lines, Some(count), columns);
        }
        if is_molecule(title, lines.clone(), count) {
            return molecule(lines, Some(count), Columns::PLAIN);
        }
    }
    if let Some((_, first_row)) = rows(whole_file.clone()).next()
        && is_named_atom(&first_row)
        && first_row[0].len() <= MAX_SYMBOL
        && first_row[0].iter().all(u8::is_ascii_alphabetic)
    {
        return molecule(whole_file, None, Columns::PLAIN);
    }
    table::cloud(text, reader)
}

/// Whether a file that begins with a count is a molecule. Some point clouds begin with a count too, but their second
/// line is a point or a header rather than a title.
fn is_molecule(title: &[u8], after_title: Lines, count: usize) -> bool {
    let Some((_, first_row)) = rows(after_title.clone()).next() else {
        return !is_point(&fields(title));
    };
    if text::try_number(first_row[0]).is_none() {
        return true;
    }
    if table::names_coordinates(title) {
        return false;
    }
    let atoms = rows(after_title)
        .take(count)
        .take_while(|(_, row)| is_numbered_atom(row));
    let atoms = atoms.count();
    atoms == count || (atoms > 0 && title.trim_ascii().is_empty())
}

fn is_point(row: &[&[u8]]) -> bool {
    row.len() >= 3 && row[..3].iter().all(|field| text::try_number(field).is_some())
}

fn is_named_atom(row: &[&[u8]]) -> bool {
    text::try_number(row[0]).is_none() && is_point(&row[1..])
}

fn is_numbered_atom(row: &[&[u8]]) -> bool {
    matches!(text::integer(row[0]), Ok(1..=LAST_ATOMIC_NUMBER)) && is_point(&row[1..])
}

/// The column indices of an atom's element and of its first coordinate.
#[derive(Clone, Copy)]
struct Columns {
    element: Option<usize>,
    center: usize,
}

impl Columns {
    const PLAIN: Self = Self {
        element: Some(0),
        center: 1,
    };

    /// Reads the columns from an extended XYZ title, such as `Properties=species:S:1:pos:R:3`, where each property has
    /// a name, a type and a column count. Returns `None` if the title lists no properties.
    fn of_title(title: &[u8]) -> Parsed<Option<Self>> {
        let title = String::from_utf8_lossy(title).to_lowercase();
        let after_key = title.match_indices("properties").find_map(|(start, key)| {
            let is_whole_word = start == 0 || title[..start].ends_with(char::is_whitespace);
            title[start + key.len()..]
                .trim_start()
                .strip_prefix('=')
                .filter(|_| is_whole_word)
        });
        let Some(list) = after_key.and_then(|rest| rest.split_whitespace().next()) else {
            return Ok(None);
        };
        let parts: Vec<&str> = list.trim_matches(['"', '\'']).split(':').collect();
        let mut element = None;
        let mut center = None;
        let mut column = 0usize;
        for &[name, _type, count] in parts.as_chunks().0 {
            match name {
                "species" | "element" => element = Some(column),
                "z" | "numbers" => element = element.or(Some(column)),
                "pos" | "positions" => center = Some(column),
                _ => {}
            }
            column = column.saturating_add(text::integer(count.as_bytes())?);
        }
        match center {
            Some(center) => Ok(Some(Self { element, center })),
            None => fail!("its Properties name no pos"),
        }
    }
}

/// Reads `count` atoms, or all rows if there is no count.
fn molecule(lines: Lines, count: Option<usize>, columns: Columns) -> Parsed<Model> {
    let mut atoms = Atoms::default();
    let mut found = 0;
    let mut last_line = lines.number;
    for (number, row) in rows(lines).take(count.unwrap_or(usize::MAX)) {
        let element = columns.element.and_then(|column| row.get(column).copied());
        let element = element.unwrap_or_default();
        let center = text::point(&mut row.iter().skip(columns.center).copied())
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

/// The lines that are neither blank nor comments, with their numbers.
fn rows<'a>(lines: Lines<'a>) -> impl Iterator<Item = (usize, Fields<'a>)> {
    let all_rows = lines.map(|(number, line)| (number, fields(line)));
    all_rows.filter(|(_, row)| row.first().is_some_and(|first| !first.starts_with(b"#")))
}

/// Splits a row into fields. Commas count as separators only if the other separators give fewer than three fields, so
/// that a decimal comma is never taken for one.
fn fields(line: &[u8]) -> Fields<'_> {
    let spaced = split(line, b" \t;\"");
    if spaced.len() >= 3 {
        return spaced;
    }
    split(line, b" \t;\",")
}

fn split<'a>(line: &'a [u8], separators: &[u8]) -> Fields<'a> {
    let fields = line.split(|byte| separators.contains(byte));
    let fields = fields.map(|field| field.strip_suffix(b",").unwrap_or(field));
    fields.filter(|field| !field.is_empty()).take(MAX_FIELDS).collect()
}
