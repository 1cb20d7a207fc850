//! PDBx/mmCIF: the first model of the first `_atom_site` table.
//!
//! A CIF is a stream of tokens. A table is the keyword `loop_`, a tag for each column, and then the values row by row.

use std::iter::Peekable;

use crate::formats::reading::atoms::{Atoms, Residue, Site};
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::Model;

/// The prefix of every column tag in the atom table.
const TABLE: &[u8] = b"_atom_site.";
const KEYWORDS: [&[u8]; 3] = [b"loop_", b"data_", b"save_"];

pub(crate) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut tokens = Tokens {
        lines: text::lines(&text, reader),
        rest: &[],
    }
    .peekable();
    let Header {
        names,
        is_loop,
        paired_values,
    } = Header::read(&mut tokens);
    let columns = Columns::find(&names)?;
    let looped_values = tokens.take_while(|token| is_loop && !token.is_syntax);

    let mut atoms = Atoms::default();
    let mut first_model = None;
    let mut row = Vec::new();
    for token in paired_values.into_iter().chain(looped_values) {
        row.push(token);
        if row.len() < names.len() {
            continue;
        }
        let mut coordinates = columns
            .center
            .into_iter()
            .map(|column| without_uncertainty(row[column].text));
        let center = text::point(&mut coordinates).map_err(|fault| fault.at(token.line))?;
        let model = field(&row, columns.model);
        let in_first_model = *first_model.get_or_insert(model) == model;
        if in_first_model {
            let site = Site {
                symbol: columns.element(&row),
                name: field(&row, columns.name.or(columns.element)),
                location: field(&row, columns.alternate_location),
                center,
                is_hetero: field(&row, columns.record) == b"HETATM",
            };
            atoms.add_to_residue(columns.residue(&row), site);
        }
        row.clear();
    }
    if let Some(last) = row.last() {
        let cause = format!("it is cut short: an atom has {} of {} values", row.len(), names.len());
        return Err(Fault::from(cause).at(last.line));
    }
    atoms.finish()
}

/// A number without the standard uncertainty that may follow it, as in `1.234(5)`.
fn without_uncertainty(number: &[u8]) -> &[u8] {
    match number.iter().position(|&byte| byte == b'(') {
        Some(bracket) if number.ends_with(b")") => &number[..bracket],
        _ => number,
    }
}

/// The header of the `_atom_site` table.
struct Header<'a> {
    /// The column names, without the `_atom_site.` prefix.
    names: Vec<&'a [u8]>,
    is_loop: bool,
    /// The values of a one-row table that is written as tag-value pairs, without `loop_`.
    paired_values: Vec<Token<'a>>,
}

impl<'a> Header<'a> {
    /// Skips ahead to the `_atom_site` table and reads its header.
    fn read(tokens: &mut Peekable<Tokens<'a>>) -> Self {
        let is_column = |token: &Token| token.is_syntax && text::starts_with(token.text, TABLE);
        let mut is_loop = false;
        while let Some(token) = tokens.next_if(|token| !is_column(token)) {
            is_loop = token.is_syntax && text::starts_with(token.text, b"loop_");
        }
        let mut names = Vec::new();
        let mut paired_values = Vec::new();
        while let Some(tag) = tokens.next_if(is_column) {
            names.push(&tag.text[TABLE.len()..]);
            if !is_loop && let Some(value) = tokens.next_if(|token| !token.is_syntax) {
                paired_values.push(value);
            }
        }
        Self {
            names,
            is_loop,
            paired_values,
        }
    }
}

/// The column index of each of an atom's fields.
struct Columns {
    center: [usize; 3],
    record: Option<usize>,
    chain: Option<usize>,
    residue_name: Option<usize>,
    residue_number: Option<usize>,
    insertion_code: Option<usize>,
    element: Option<usize>,
    name: Option<usize>,
    alternate_location: Option<usize>,
    model: Option<usize>,
}

impl Columns {
    fn find(names: &[&[u8]]) -> Parsed<Self> {
        let find = |wanted: &str| {
            names
                .iter()
                .position(|name| name.eq_ignore_ascii_case(wanted.as_bytes()))
        };
        let [Some(x), Some(y), Some(z)] = ["Cartn_x", "Cartn_y", "Cartn_z"].map(find) else {
            fail!("it has no _atom_site table with Cartn_x, Cartn_y and Cartn_z; small-molecule CIF is not read");
        };
        // Prefer the `auth_` columns, since they match the names in the same structure's PDB file.
        Ok(Self {
            center: [x, y, z],
            record: find("group_PDB"),
            chain: find("auth_asym_id").or(find("label_asym_id")),
            residue_name: find("auth_comp_id").or(find("label_comp_id")),
            residue_number: find("auth_seq_id").or(find("label_seq_id")),
            insertion_code: find("pdbx_PDB_ins_code"),
            element: find("type_symbol"),
            name: find("auth_atom_id").or(find("label_atom_id")),
            alternate_location: find("label_alt_id"),
            model: find("pdbx_PDB_model_num"),
        })
    }

    fn residue<'a>(&self, row: &[Token<'a>]) -> Residue<&'a [u8]> {
        Residue {
            chain: field(row, self.chain),
            name: field(row, self.residue_name),
            number: field(row, self.residue_number),
            insertion_code: field(row, self.insertion_code),
        }
    }

    /// The element's symbol. If the table has no `type_symbol` column, this is the first letter of the atom's name.
    fn element<'a>(&self, row: &[Token<'a>]) -> &'a [u8] {
        match self.element {
            Some(column) => row[column].text,
            None => field(row, self.name).get(..1).unwrap_or_default(),
        }
    }
}

/// A row's text in one column. Empty if the table has no such column.
fn field<'a>(row: &[Token<'a>], column: Option<usize>) -> &'a [u8] {
    match column {
        Some(column) => row[column].text,
        None => &[],
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a [u8],
    /// Whether the token is a tag or a keyword rather than a value. Such a token ends a table.
    is_syntax: bool,
    line: usize,
}

struct Tokens<'a> {
    lines: Lines<'a>,
    /// What is left of the current line.
    rest: &'a [u8],
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            match self.rest.first() {
                None | Some(b'#') => {}
                Some(&quote @ (b'\'' | b'"')) => return Some(self.quoted(quote)),
                Some(_) => return Some(self.bare()),
            }
            let (number, line) = self.lines.next()?;
            if let Some(first_line) = line.strip_prefix(b";") {
                self.skip_text_block();
                return Some(Token {
                    text: first_line,
                    is_syntax: false,
                    line: number,
                });
            }
            self.rest = line;
        }
    }
}

impl<'a> Tokens<'a> {
    /// Skips the rest of a multi-line value, which lies between two lines that begin with a semicolon.
    fn skip_text_block(&mut self) {
        self.rest = match self.lines.find(|(_, line)| line.starts_with(b";")) {
            Some((_, last_line)) => &last_line[1..],
            None => &[],
        };
    }

    /// Reads a quoted value. A quote closes it only before whitespace or the line's end, so a value may contain quotes.
    fn quoted(&mut self, quote: u8) -> Token<'a> {
        let rest = self.rest;
        let closes = |&at: &usize| rest[at] == quote && rest.get(at + 1).is_none_or(u8::is_ascii_whitespace);
        let end = (1..rest.len()).find(closes).unwrap_or(rest.len());
        self.rest = rest.get(end + 1..).unwrap_or_default();
        Token {
            text: &rest[1..end],
            is_syntax: false,
            line: self.lines.number,
        }
    }

    fn bare(&mut self) -> Token<'a> {
        let end = self
            .rest
            .iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        let is_syntax = word.starts_with(b"_") || KEYWORDS.iter().any(|keyword| text::starts_with(word, keyword));
        // In CIF, `.` means "does not apply" and `?` means "unknown".
        let text = if matches!(word, b"." | b"?") { &[] } else { word };
        Token {
            text,
            is_syntax,
            line: self.lines.number,
        }
    }
}
