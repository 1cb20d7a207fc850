//! PDB: the atoms of the first model. Each is one line, whose fields stand in fixed columns.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::atoms::{Atoms, Residue};
use super::{Parsed, Reader, text};
use crate::scene::Model;

/// As the format counts them: from 1, with both ends.
type Columns = RangeInclusive<usize>;

const NAME: Columns = 13..=16;
const NAME_FIRST: Columns = 13..=13;
const NAME_SECOND: Columns = 14..=14;
const NAME_FIRST_TWO: Columns = 13..=14;
const ALTERNATE_LOCATION: Columns = 17..=17;
const RESIDUE_NAME: Columns = 18..=21;
const CHAIN: Columns = 22..=22;
const RESIDUE_NUMBER: Columns = 23..=26;
const INSERTION_CODE: Columns = 27..=27;
const X: Columns = 31..=38;
const Y: Columns = 39..=46;
const Z: Columns = 47..=54;
const ELEMENT: Columns = 77..=78;

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut atoms = Atoms::default();
    let mut in_first_model = false;
    for (number, line) in text::lines(&text, reader) {
        let record = Record { line };
        if in_first_model && (record.is(b"END") || record.is(b"MODEL")) {
            break;
        }
        if !(record.is(b"ATOM") || record.is(b"HETATM")) {
            continue;
        }
        in_first_model = true;
        let center = record
            .center()
            .map_err(|fault| fault.within("x, y and z stand in columns 31 to 54").at(number))?;
        if atoms.enter(record.residue(), record.field(ALTERNATE_LOCATION)) {
            atoms.add(record.element(), record.field(NAME), center);
        }
    }
    atoms.finish()
}

struct Record<'a> {
    line: &'a [u8],
}

impl Record<'_> {
    fn is(&self, kind: &[u8]) -> bool {
        text::starts_with(self.line, kind)
    }

    /// Without blanks, and empty if the line ends before it.
    fn field(&self, columns: Columns) -> &[u8] {
        let end = self.line.len().min(*columns.end());
        self.line.get(columns.start() - 1..end).unwrap_or_default().trim_ascii()
    }

    fn center(&self) -> Parsed<DVec3> {
        // A line that ends early may have lost digits, so its numbers count as missing.
        let is_whole = self.line.len() >= *Z.end();
        let fields = [self.field(X), self.field(Y), self.field(Z)];
        text::point(&mut fields.into_iter().filter(|field| is_whole && !field.is_empty()))
    }

    fn residue(&self) -> Residue<&[u8]> {
        Residue {
            chain: self.field(CHAIN),
            name: self.field(RESIDUE_NAME),
            number: self.field(RESIDUE_NUMBER),
            insertion_code: self.field(INSERTION_CODE),
        }
    }

    /// The element's symbol.
    fn element(&self) -> &[u8] {
        let symbol = self.field(ELEMENT);
        if !symbol.is_empty() && symbol.iter().all(u8::is_ascii_alphabetic) {
            return symbol;
        }
        // Without the element's own columns, it stands right-aligned in the name's first two.
        if !self.field(NAME_FIRST).first().is_some_and(u8::is_ascii_alphabetic) {
            return self.field(NAME_SECOND);
        }
        // But a hydrogen's name may need all four, and in an ATOM only an ion, named as its residue, has two letters.
        let name = self.field(NAME);
        let is_hydrogen = name.len() == 4 && name[0] == b'H';
        if is_hydrogen || (self.is(b"ATOM") && name != self.field(RESIDUE_NAME)) {
            self.field(NAME_FIRST)
        } else {
            self.field(NAME_FIRST_TWO)
        }
    }
}
