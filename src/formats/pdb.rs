//! PDB: the atoms of the first model.

use super::atoms::Atoms;
use super::{Parsed, Reader, text};
use crate::scene::Model;

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let (text, mut atoms, mut begun) = (text::unmarked(&{ bytes })?, Atoms::default(), false);
    for (number, line) in text::lines(&text, reader) {
        // Columns as the format counts them: from 1, with both ends.
        let columns = |first: usize, last: usize| {
            line.get(first - 1..last.min(line.len()))
                .unwrap_or_default()
                .trim_ascii()
        };
        let is = |record: &[u8]| {
            line.get(..record.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(record))
        };
        if begun && (is(b"END") || is(b"MODEL")) {
            break;
        }
        if !(is(b"ATOM") || is(b"HETATM")) {
            continue;
        }
        begun = true;
        let fields = [columns(31, 38), columns(39, 46), columns(47, 54)];
        let center = text::point(&mut fields.into_iter().filter(|field| !field.is_empty() && line.len() >= 54));
        let center = center.map_err(|fault| fault.within("x, y and z stand in columns 31 to 54").at(number))?;
        let (name, residue) = (columns(13, 16), columns(18, 21));
        // Without the element's own columns, it stands right-aligned in the name's first two.
        let symbol = match columns(77, 78) {
            symbol @ [_, ..] if symbol.iter().all(u8::is_ascii_alphabetic) => symbol,
            _ if !line[12].is_ascii_alphabetic() => columns(14, 14),
            _ if (name.len() == 4 && name[0] == b'H') || (is(b"ATOM") && name != residue) => columns(13, 13),
            _ => columns(13, 14),
        };
        if atoms.enter(
            [columns(22, 22), residue, columns(23, 26), columns(27, 27)],
            columns(17, 17),
        ) {
            atoms.add(symbol, name, center);
        }
    }
    atoms.finish()
}
