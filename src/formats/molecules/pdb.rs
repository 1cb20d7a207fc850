//! PDB files. Each atom is one line, with its fields in fixed columns. A number that overflows its columns may shift
//! the rest of the line to the right.

use std::ops::{Range, RangeInclusive};

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::formats::reading::atoms::{Atoms, Residue, Site};
use crate::formats::reading::text;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::Model;

/// A range of columns, numbered as in the PDB specification: from 1, and including both ends.
type Columns = RangeInclusive<usize>;

const SERIAL: Columns = 7..=11;
/// In a CONECT record, the serial numbers of the atoms that are bonded to the one in `SERIAL`.
const BONDED: [Columns; 4] = [12..=16, 17..=21, 22..=26, 27..=31];
const NAME: Columns = 13..=16;
const NAME_FIRST: Columns = 13..=13;
const ALTERNATE_LOCATION: Columns = 17..=17;
const RESIDUE_NAME: Columns = 18..=21;
const CHAIN: Columns = 22..=22;
const RESIDUE_NUMBER: Columns = 23..=26;
/// The insertion code's column and the next one, since a long residue number overflows into both.
const INSERTION_CODE: Columns = 27..=28;
const BEFORE_X: Columns = 30..=30;
const X: Columns = 31..=38;
const Y: Columns = 39..=46;
const Z: Columns = 47..=54;
const ELEMENT: Columns = 77..=78;
/// The blank column after the serial number.
const AFTER_SERIAL: usize = 12;
/// Two-letter element symbols. An atom name that begins with one of `CLEAR_SYMBOLS` always means that element. One that
/// begins with one of `UNCLEAR_SYMBOLS` may not: CA is calcium or an alpha carbon.
const CLEAR_SYMBOLS: &str = "AG AL AS AU BR CL CU FE GA IR LI MG MN MO PD PT RU SE SI TE XE YB ZN";
const UNCLEAR_SYMBOLS: &str = "BA BE CA CD CO CR CS NA NI PB SN SR";
/// How many decimal places a coordinate normally has.
const DECIMALS: usize = 3;

/// What a file's MODEL records stand for.
#[derive(Clone, Copy, PartialEq)]
enum Models {
    /// Several states of one molecule, of which the first is read.
    Alternatives,
    /// The symmetry copies that together make a biological assembly.
    Copies,
}

pub(crate) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    read_models(bytes, reader, Models::Alternatives)
}

/// Reads a biological assembly, such as a `.pdb1`. Chain A of the second copy is named A-2, as in mmCIF.
pub(crate) fn read_assembly(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    read_models(bytes, reader, Models::Copies)
}

fn read_models(bytes: Vec<u8>, reader: &Reader, mut models: Models) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut atoms = Atoms::default();
    // The atom of each serial number, or `None` if several have it.
    let mut serials = FxHashMap::<&[u8], Option<u32>>::default();
    let mut copy = 1;
    let mut in_model = false;
    let mut has_ended = false;
    for (number, line) in text::lines(&text, reader) {
        let is = |kind: &[u8]| text::starts_with(line, kind);
        if is(b"EXPDTA") && memchr::memmem::find(line, b"NMR").is_some() {
            models = Models::Alternatives;
        }
        if in_model && (is(b"ENDMDL") || is(b"MODEL")) {
            if models == Models::Alternatives {
                break;
            }
            copy += 1;
            in_model = false;
        }
        has_ended |= in_model && &text::statement(line).keyword[..] == b"end";
        if is(b"CONECT") {
            let atom = |columns| *serials.get(field(line, columns))?;
            let bonds = BONDED
                .into_iter()
                .filter_map(|columns| Some([atom(SERIAL)?, atom(columns)?]));
            bonds
                .filter(|[from, to]| from != to)
                .for_each(|bond| atoms.add_bond(bond));
        }
        if !(is(b"ATOM") || is(b"HETATM")) {
            continue;
        }
        if has_ended {
            reader.warn(format!(
                "the atoms from line {number} on come after an END, and are left out"
            ));
            break;
        }
        in_model = true;
        let atom = Atom::read(line).map_err(|fault| fault.within("x, y and z stand in columns 31 to 54").at(number))?;
        let mut residue = atom.residue();
        let chain_of_copy;
        if copy > 1 {
            chain_of_copy = [residue.chain, format!("-{copy}").as_bytes()].concat();
            residue.chain = &chain_of_copy;
        }
        let site = Site {
            symbol: atom.element(),
            name: atom.name_field(NAME),
            location: atom.name_field(ALTERNATE_LOCATION),
            center: atom.center,
            is_hetero: is(b"HETATM"),
        };
        let number = atoms.add_to_residue(residue, site);
        let serial = field(line, SERIAL);
        if !serial.is_empty() {
            serials
                .entry(serial)
                .and_modify(|known| *known = None)
                .or_insert(number);
        }
    }
    atoms.finish()
}

/// The trimmed text in a range of columns. Empty if the line ends before them.
fn field(line: &[u8], columns: Columns) -> &[u8] {
    let end = line.len().min(*columns.end());
    line.get(columns.start() - 1..end).unwrap_or_default().trim_ascii()
}

/// An ATOM or HETATM line.
struct Atom<'a> {
    line: &'a [u8],
    center: DVec3,
    /// How many columns an overlong serial number has shifted the name fields to the right.
    name_shift: usize,
    /// How many columns all overlong numbers together have shifted the fields after the coordinates.
    element_shift: isize,
}

impl<'a> Atom<'a> {
    fn read(line: &'a [u8]) -> Parsed<Self> {
        let mut atom = Self {
            line,
            center: DVec3::ZERO,
            name_shift: 0,
            element_shift: 0,
        };
        let is_digit = |column: usize| line.get(column - 1).is_some_and(u8::is_ascii_digit);
        let has_usual_points = [X, Y, Z]
            .iter()
            .all(|field| line.get(field.end() - DECIMALS - 1) == Some(&b'.'));
        let is_in_columns = atom.field(BEFORE_X).is_empty() && (has_usual_points || !is_digit(Z.end() + 1));
        let in_columns = atom.center_in_columns();
        if is_in_columns && let Ok(center) = in_columns {
            atom.center = center;
            return Ok(atom);
        }
        let Some([x, y, z]) = pushed_coordinates(line) else {
            in_columns?;
            fail!("its numbers run together");
        };
        atom.center = text::point(&mut [&x, &y, &z].into_iter().map(|range| &line[range.clone()]))?;
        let extra_digits = (AFTER_SERIAL..).take_while(|&column| is_digit(column)).count();
        atom.name_shift = extra_digits.min(x.end.saturating_sub(*X.end()));
        atom.element_shift = z.end as isize - *Z.end() as isize;
        Ok(atom)
    }

    fn field(&self, columns: Columns) -> &'a [u8] {
        field(self.line, columns)
    }

    fn shifted(&self, columns: Columns, shift: isize) -> &'a [u8] {
        let [start, end] = [columns.start(), columns.end()].map(|column| column.saturating_add_signed(shift));
        self.field(start..=end)
    }

    /// One of the fields between the serial number and the coordinates.
    fn name_field(&self, columns: Columns) -> &'a [u8] {
        self.shifted(columns, self.name_shift as isize)
    }

    fn center_in_columns(&self) -> Parsed<DVec3> {
        // A line that ends early may have lost digits, so its numbers count as missing.
        let is_whole = self.line.len() >= *Z.end();
        let fields = [self.field(X), self.field(Y), self.field(Z)];
        text::point(&mut fields.into_iter().filter(|field| is_whole && !field.is_empty()))
    }

    fn residue(&self) -> Residue<&[u8]> {
        Residue {
            chain: self.name_field(CHAIN),
            name: self.name_field(RESIDUE_NAME),
            number: self.name_field(RESIDUE_NUMBER),
            insertion_code: self.name_field(INSERTION_CODE),
        }
    }

    /// The element's symbol.
    fn element(&self) -> &[u8] {
        let symbol = self.shifted(ELEMENT, self.element_shift);
        if !symbol.is_empty() && symbol.iter().all(u8::is_ascii_alphabetic) {
            return symbol;
        }
        let name = self.name_field(NAME);
        let letters = first_letters(name);
        if let Some(ion) = ion_symbol(letters, first_letters(self.name_field(RESIDUE_NAME))) {
            return ion;
        }
        // Otherwise guess from the name. A two-letter symbol starts in the name's first column, but so does a name that
        // needs all four columns, so that alone does not decide.
        let begins_early = self.name_field(NAME_FIRST).first().is_some_and(u8::is_ascii_alphabetic);
        let is_among = |symbols: &str| text::words(symbols.as_bytes()).any(|symbol| text::starts_with(letters, symbol));
        let may_be_metal = text::starts_with(self.line, b"HETATM") && letters.len() == 2;
        let has_two_letters = begins_early && (is_among(CLEAR_SYMBOLS) || (may_be_metal && is_among(UNCLEAR_SYMBOLS)));
        let is_mercury = begins_early && name == b"HG" && text::starts_with(self.line, b"HETATM");
        &letters[..letters.len().min(if has_two_letters || is_mercury { 2 } else { 1 })]
    }
}

/// The first run of letters, as `HB` in `2HB`.
fn first_letters(name: &[u8]) -> &[u8] {
    let mut runs = name.split(|byte| !byte.is_ascii_alphabetic());
    runs.find(|run| !run.is_empty()).unwrap_or_default()
}

/// The element of a single-atom ion, or `None` for any other atom. An ion has the same name as its residue: either its
/// symbol, or CHARMM's name for it, such as SOD for sodium.
fn ion_symbol<'a>(name: &'a [u8], residue: &[u8]) -> Option<&'a [u8]> {
    if !name.eq_ignore_ascii_case(residue) {
        return None;
    }
    match &name.to_ascii_uppercase()[..] {
        b"SOD" => Some(b"Na"),
        b"POT" => Some(b"K"),
        b"CLA" => Some(b"Cl"),
        b"CAL" => Some(b"Ca"),
        b"CES" => Some(b"Cs"),
        b"LIT" => Some(b"Li"),
        // OH is hydroxide, not an element.
        b"OH" => None,
        [_, _] => Some(name),
        _ => None,
    }
}

/// Finds the byte ranges of x, y and z by their decimal points, in a line whose columns have shifted. Returns `None` if
/// the ranges are ambiguous.
fn pushed_coordinates(line: &[u8]) -> Option<[Range<usize>; 3]> {
    let digits_from = |start: usize| line[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut ranges = [0..0, 0..0, 0..0];
    let mut from = *RESIDUE_NUMBER.end();
    let mut decimals = DECIMALS;
    for (axis, range) in ranges.iter_mut().enumerate() {
        let point = from + line.get(from..)?.iter().position(|&byte| byte == b'.')?;
        let digits = digits_from(point + 1);
        let runs_into_next = line.get(point + 1 + digits) == Some(&b'.');
        if axis == 0 && !runs_into_next {
            decimals = digits;
        }
        let fits = if runs_into_next {
            digits > decimals
        } else {
            digits == decimals
        };
        let start = if axis == 0 {
            from + line[from..point].iter().rposition(|&byte| byte == b' ')?
        } else {
            from
        };
        if !fits {
            return None;
        }
        from = point + 1 + decimals;
        let blanks = line[start..point].iter().take_while(|&&byte| byte == b' ').count();
        *range = start + blanks..from;
    }
    Some(ranges)
}
