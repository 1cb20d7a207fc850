//! PDBx/mmCIF: the first model of the first `_atom_site` table.

use super::atoms::Atoms;
use super::text::{self, Lines};
use super::{Fault, Parsed, Reader, fail};
use crate::scene::Model;

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a [u8],
    /// Whether it is a tag or a keyword, and so ends a table.
    is_syntax: bool,
    line: usize,
}

fn starts(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len())
        .is_some_and(|text| text.eq_ignore_ascii_case(start))
}

fn tokens(mut lines: Lines<'_>) -> impl Iterator<Item = Token<'_>> {
    let mut rest: &[u8] = &[];
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        while matches!(rest, [] | [b'#', ..]) {
            let (line, next) = lines.next()?;
            if let [b';', text @ ..] = next {
                rest = lines
                    .find(|(_, line)| line.starts_with(b";"))
                    .map_or(&[], |(_, end)| &end[1..]);
                return Some(Token {
                    text,
                    is_syntax: false,
                    line,
                });
            }
            rest = next.trim_ascii_start();
        }
        let ends_at = |at: usize| rest.get(at).is_none_or(u8::is_ascii_whitespace);
        let quote = Some(rest[0]).filter(|first| b"'\"".contains(first));
        let end = (1..rest.len())
            .find(|&at| quote.map_or_else(|| ends_at(at), |quote| rest[at] == quote && ends_at(at + 1)))
            .unwrap_or(rest.len());
        let text = &rest[usize::from(quote.is_some())..end];
        rest = rest.get(end + 1..).unwrap_or_default();
        let is_syntax = quote.is_none()
            && (text[0] == b'_' || [b"loop_", b"data_", b"save_"].iter().any(|word| starts(text, *word)));
        Some(Token {
            text: if quote.is_none() && matches!(text, b"." | b"?") {
                &[]
            } else {
                text
            },
            is_syntax,
            line: lines.number,
        })
    })
}

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    const TABLE: &[u8] = b"_atom_site.";
    let text = text::unmarked(&{ bytes })?;
    let is_column = |token: &Token| token.is_syntax && starts(token.text, TABLE);
    let (mut tokens, mut looped) = (tokens(text::lines(&text, reader)).peekable(), false);
    while let Some(token) = tokens.next_if(|token| !is_column(token)) {
        looped = token.is_syntax && starts(token.text, b"loop_");
    }
    // A table of one row may be written as pairs of tag and value.
    let (mut names, mut paired) = (Vec::new(), Vec::new());
    while let Some(tag) = tokens.next_if(is_column) {
        names.push(&tag.text[TABLE.len()..]);
        paired.extend(tokens.next_if(|token| !looped && !token.is_syntax));
    }
    let find = |wanted: &[&str]| {
        wanted.iter().find_map(|wanted| {
            names
                .iter()
                .position(|name| name.eq_ignore_ascii_case(wanted.as_bytes()))
        })
    };
    let [Some(x), Some(y), Some(z)] = [["Cartn_x"], ["Cartn_y"], ["Cartn_z"]].map(|name| find(&name)) else {
        fail!("it has no _atom_site table with Cartn_x, Cartn_y and Cartn_z; small-molecule CIF is not read");
    };
    let residue = [
        &["auth_asym_id", "label_asym_id"][..],
        &["auth_comp_id", "label_comp_id"],
        &["auth_seq_id", "label_seq_id"],
        &["pdbx_PDB_ins_code"],
    ]
    .map(find);
    let [symbol, name, location, model] = [
        &["type_symbol"][..],
        &["auth_atom_id", "label_atom_id"],
        &["label_alt_id"],
        &["pdbx_PDB_model_num"],
    ]
    .map(find);
    let (mut atoms, mut row, mut first_model) = (Atoms::default(), Vec::new(), None);
    for token in paired
        .into_iter()
        .chain(tokens.take_while(|token| looped && !token.is_syntax))
    {
        row.push(token);
        if row.len() == names.len() {
            let field = |column: Option<usize>| column.map_or(&[][..], |column| row[column].text);
            let center = text::point(&mut [x, y, z].into_iter().map(|column| row[column].text))
                .map_err(|fault| fault.at(token.line))?;
            if *first_model.get_or_insert(field(model)) == field(model)
                && atoms.enter(residue.map(field), field(location))
            {
                atoms.add(
                    symbol.map_or(field(name).get(..1).unwrap_or_default(), |_| field(symbol)),
                    field(name.or(symbol)),
                    center,
                );
            }
            row.clear();
        }
    }
    match row.last() {
        Some(token) => Err(Fault::from(format!(
            "it is cut short: an atom has {} of {} values",
            row.len(),
            names.len()
        ))
        .at(token.line)),
        None => atoms.finish(),
    }
}
