//! Splitting a line into cells. An empty cell still counts as a column, unless the separator is whitespace.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::formats::reading::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

impl Separator {
    pub const TAB: Self = Self::Byte(b'\t');
    pub const COMMA: Self = Self::Byte(b',');
    /// All separators, in the order that breaks ties. `;` is first: files use it when commas mean something else.
    pub const ALL: [Self; 5] = [Self::Byte(b';'), Self::TAB, Self::COMMA, Self::Byte(b'|'), Self::Blanks];

    /// The separator that splits a line into the most numbers.
    pub fn of_row(line: &[u8]) -> Self {
        let present = Self::ALL.into_iter().filter(|separator| separator.is_in(line));
        let most_numbers = |&separator: &Self| std::cmp::Reverse(Cells::of(line, separator).count_numbers());
        present.min_by_key(most_numbers).unwrap_or(Self::Blanks)
    }

    #[inline]
    pub fn is_in(self, line: &[u8]) -> bool {
        match self {
            Self::Byte(byte) => line.contains(&byte),
            Self::Blanks => true,
        }
    }

    fn byte(self) -> u8 {
        match self {
            Self::Byte(byte) => byte,
            Self::Blanks => b' ',
        }
    }
}

/// One row's cells. The buffers are reused from row to row, to avoid allocating.
#[derive(Default)]
pub(crate) struct Cells {
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
    /// The CSV parser for rows with quotes. It is cached because it is slow to build.
    parser: Option<(Separator, Box<csv_core::Reader>)>,
}

impl Cells {
    pub fn of(line: &[u8], separator: Separator) -> Self {
        let mut cells = Self::default();
        cells.split(line, separator, std::iter::empty());
        cells
    }

    /// Splits a row into cells. A quoted cell may contain line breaks, and then consumes some of the `following` lines.
    /// Returns false if a quote is never closed.
    #[inline]
    pub fn split<'a>(
        &mut self,
        line: &'a [u8],
        separator: Separator,
        following: impl Iterator<Item = &'a [u8]>,
    ) -> bool {
        self.text.clear();
        self.ranges.clear();
        if line.contains(&b'"') {
            return self.split_quoted(std::iter::once(line).chain(following), separator);
        }
        self.text.extend_from_slice(line);
        let mut start = 0;
        for (end, &byte) in line.iter().enumerate() {
            if byte == separator.byte() || (separator == Separator::Blanks && byte == b'\t') {
                self.end_cell(start..end, separator);
                start = end + 1;
            }
        }
        self.end_cell(start..line.len(), separator);
        true
    }

    fn split_quoted<'a>(&mut self, lines: impl Iterator<Item = &'a [u8]>, separator: Separator) -> bool {
        let mut parser = match self.parser.take() {
            Some((made_for, parser)) if made_for == separator => parser,
            _ => Box::new(ReaderBuilder::new().delimiter(separator.byte()).build()),
        };
        let mut start = 0;
        for line in lines {
            let line = ready_for_parser(line, separator);
            let mut rest = &line[..];
            let mut output = vec![0; line.len()];
            while !rest.is_empty() {
                let (result, read, written) = parser.read_field(rest, &mut output);
                rest = &rest[read..];
                self.text.extend_from_slice(&output[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    self.end_cell(start..self.text.len(), separator);
                    start = self.text.len();
                    if record_end {
                        self.parser = Some((separator, parser));
                        return true;
                    }
                }
            }
        }
        false
    }

    #[inline]
    fn end_cell(&mut self, range: Range<usize>, separator: Separator) {
        if separator != Separator::Blanks || !trim(&self.text[range.clone()]).is_empty() {
            self.ranges.push(range);
        }
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The number of cells, not counting empty ones at the end.
    pub fn filled_len(&self) -> usize {
        let last = (0..self.len()).rfind(|&index| !self.get(index).is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// The trimmed cell at `index`. Empty if the row has no such cell.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        match self.ranges.get(index) {
            Some(range) => trim(&self.text[range.clone()]),
            None => &[],
        }
    }

    pub fn untrimmed_mut(&mut self, index: usize) -> &mut [u8] {
        &mut self.text[self.ranges[index].clone()]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn count_numbers(&self) -> usize {
        self.iter().filter(|cell| looks_numeric(cell)).count()
    }
}

/// Adds a newline, and removes spaces before an opening quote, which the parser would otherwise take as plain text.
fn ready_for_parser(line: &[u8], separator: Separator) -> Vec<u8> {
    let mut ready = Vec::with_capacity(line.len() + 1);
    for &byte in line {
        if byte == b'"' && separator != Separator::Blanks {
            let spaces = ready.iter().rev().take_while(|&&byte| byte == b' ').count();
            if ready[..ready.len() - spaces].last() == Some(&separator.byte()) {
                ready.truncate(ready.len() - spaces);
            }
        }
        let is_blank = byte == b'\t' && separator == Separator::Blanks;
        ready.push(if is_blank { b' ' } else { byte });
    }
    ready.push(b'\n');
    ready
}

/// Trims blanks and stray separators from a cell. A leading comma stays, since `,25` may mean 0.25.
#[inline]
fn trim(mut cell: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | b';', rest @ ..] | [rest @ .., b' ' | b'\t' | b',' | b';'] = cell {
        cell = rest;
    }
    cell
}

/// Whether a cell looks like a number, even a malformed one, so that a bad row is an error and not skipped as a title.
pub(super) fn looks_numeric(cell: &[u8]) -> bool {
    let has_only_number_bytes = cell.iter().all(|byte| b"0123456789+-.,eE".contains(byte));
    let starts_as_number = !matches!(cell, [b'e' | b'E', ..]);
    (has_only_number_bytes && starts_as_number && cell.iter().any(u8::is_ascii_digit))
        || text::try_number(cell).is_some()
}
