//! Finding a table's first row, and which of its columns are wanted.
//!
//! Above the rows stand titles, comments and perhaps a header. The last line there that names all the wanted columns
//! is the header, if it fits the first row. Without one, the wanted columns are the first that hold numbers.

use std::collections::VecDeque;

use super::cells::{Cells, Separator, looks_numeric};
use super::names::{self, Aliases, Name};
use crate::formats::text::{self, Lines};
use crate::formats::{Fault, Parsed, Reader, fail};

/// A header is looked for in so many lines above the first row.
const HEADER_LINES: usize = 64;
/// More bytes than this are no header.
const LONGEST_HEADER: usize = 1 << 16;

pub(super) struct Layout<'a, const N: usize> {
    pub separator: Separator,
    /// Where each wanted column stands.
    pub columns: [usize; N],
    /// By column; empty without a header.
    pub names: Vec<Name>,
    /// The header as it is written, since files that were joined repeat it.
    pub header_line: Option<&'a [u8]>,
    /// How many cells the first row has.
    pub width: usize,
    /// How many rows a line above them says there are, as in a PTS file.
    pub count: Option<usize>,
}

impl<const N: usize> Layout<'_, N> {
    /// Whether the wanted columns come before all others.
    pub fn wanted_lead(&self) -> bool {
        self.columns.iter().all(|&column| column < N)
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a [u8],
}

/// The text of a comment.
#[inline]
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    let marks = line.iter().take_while(|byte| b"#/%".contains(byte)).count();
    let is_path = marks == 1 && line[0] == b'/' && line.get(1).is_some_and(u8::is_ascii_alphabetic);
    (marks > 0 && !is_path).then(|| &line[marks..])
}

/// Leaves `lines` at the first row. `None` if there is none.
pub(super) fn find<'a, const N: usize>(
    lines: &mut Lines<'a>,
    wanted: [Aliases; N],
    reader: &Reader,
) -> Parsed<Option<Layout<'a, N>>> {
    let mut above = VecDeque::new();
    let mut count = None;
    let mut is_under_header = false;
    let first = loop {
        let mut after = lines.clone();
        let Some((number, text)) = after.next() else {
            return no_row::<N>(&above);
        };
        if comment(text).is_none() && is_row::<N>(text, after.clone(), is_under_header) {
            break Line { number, text };
        }
        let (text, after) = wrapped_header::<N>(lines.clone(), is_under_header).unwrap_or((text, after));
        let line = Line { number, text };
        *lines = after;
        if text::starts_with(text, b"ncols") {
            fail!("it is an ESRI grid, and no table of points: convert it, as with `gdal_translate -of XYZ`");
        }
        // The rows never see it, so it is looked at here.
        if is_under_header
            && comment(text).is_some_and(|remark| !remark.starts_with(b" ") && is_row::<N>(remark, lines.clone(), true))
        {
            reader.warn(format!("line {number} looks like a row, and is left out as a comment"));
        }
        count = count.or(text::lone_count(text));
        if !text.trim_ascii().is_empty() && text.len() <= LONGEST_HEADER {
            is_under_header |= comment(text).is_none() && Header::of(line, wanted).is_some();
            above.push_front(line);
            above.truncate(HEADER_LINES);
        }
    };

    let mut layout = by_position(first, lines.clone(), count);
    for &line in &above {
        if let Some(header) = Header::of(line, wanted)
            && header
                .apply(first, &mut layout, reader)
                .map_err(|fault| fault.at(line.number))?
        {
            return Ok(Some(layout));
        }
    }
    if let Some(&line) = above.front() {
        check_unread_header(line, &layout, wanted, reader)?;
    }
    if N > 2 && numbers_the_columns(&Cells::of(first.text, layout.separator)) {
        reader.warn(format!(
            "line {} may be pandas' column numbers, and is taken for a row: if it is a header, name the columns",
            first.number
        ));
    }
    Ok(Some(layout))
}

/// A header whose quoted cells hold line breaks, as wrapped ones in Excel do, and the lines after it.
/// `None` if the first line leaves no quote open, or if a row comes before that is closed.
fn wrapped_header<const N: usize>(mut lines: Lines<'_>, is_under_header: bool) -> Option<(&[u8], Lines<'_>)> {
    let all = lines.rest;
    let (_, first) = lines.next()?;
    let leaves_quote_open = |separator| !Cells::default().split(first, separator, std::iter::empty());
    let count_quotes = |line: &[u8]| memchr::memchr_iter(b'"', line).count();
    let mut quotes = count_quotes(first);
    if quotes.is_multiple_of(2) || comment(first).is_some() || !Separator::ALL.into_iter().any(leaves_quote_open) {
        return None;
    }
    for _ in 0..HEADER_LINES {
        let start = all.len() - lines.rest.len();
        let (_, line) = lines.next()?;
        if is_row::<N>(line, lines.clone(), is_under_header) {
            return None;
        }
        quotes += count_quotes(line);
        if quotes.is_multiple_of(2) {
            return Some((&all[..start + line.len()], lines));
        }
    }
    None
}

/// `0,1,2`, which is the header that pandas writes for columns without names.
fn numbers_the_columns(cells: &Cells) -> bool {
    let mut columns = cells.iter().enumerate();
    columns.all(|(column, cell)| cell == column.to_string().as_bytes())
}

/// With no row at all, a line that begins with a number was meant for one.
fn no_row<const N: usize>(lines: &VecDeque<Line>) -> Parsed<Option<Layout<'static, N>>> {
    match lines
        .iter()
        .rfind(|line| text::words(line.text).next().is_some_and(looks_numeric))
    {
        Some(line) => Err(Fault::from(format!("a row needs {N} numbers")).at(line.number)),
        None => Ok(None),
    }
}

/// Whether a line is the first row, sound or not. A title may hold numbers too.
fn is_row<const N: usize>(line: &[u8], following: Lines, is_under_header: bool) -> bool {
    if !line.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let cells = Cells::of(line, Separator::of_row(line));
    let numbers = cells.count_numbers();
    if is_under_header {
        return numbers > 0 && cells.len() > 1;
    }
    let next = next_row(following).map(|next| Cells::of(next, Separator::of_row(next)));
    let is_like_next = |next: &Cells| next.len() == cells.len() && next.count_numbers() >= N;
    if numbers + 1 >= N && next.as_ref().is_some_and(is_like_next) {
        return true;
    }
    if looks_numeric(cells.get(0)) {
        let is_sentence = numbers < N && cells.len() - numbers > 1 && Separator::of_row(line) == Separator::Blanks;
        return cells.len() >= N && numbers >= 2 && !is_sentence;
    }
    // Rows may begin with a label, but then the next does too.
    let is_labelled = |cells: &Cells| !looks_numeric(cells.get(0)) && cells.count_numbers() >= N;
    is_labelled(&cells) && next.as_ref().is_none_or(is_labelled)
}

fn next_row<'a>(mut lines: Lines<'a>) -> Option<&'a [u8]> {
    std::iter::from_fn(|| lines.next_filled()).find(|line| comment(line).is_none())
}

/// The layout of a table without a header. `lines` begin with its first row.
fn by_position<'a, const N: usize>(first: Line, mut lines: Lines, count: Option<usize>) -> Layout<'a, N> {
    let mut separator = Separator::of_row(first.text);
    // Runs of tabs line columns up, unless only one row has them.
    let has_gap = |line: &[u8]| Cells::of(line, Separator::TAB).iter().take(N).any(<[u8]>::is_empty);
    lines.next();
    if separator == Separator::TAB && has_gap(first.text) && next_row(lines).is_none_or(has_gap) {
        separator = Separator::Blanks;
    }
    let cells = Cells::of(first.text, separator);
    let is_label = |cell: &&[u8]| !cell.is_empty() && !looks_numeric(cell);
    let labels = cells
        .iter()
        .take_while(is_label)
        .count()
        .max(has_row_name(first.text).into());
    Layout {
        separator,
        columns: std::array::from_fn(|column| labels + column),
        names: Vec::new(),
        header_line: None,
        width: cells.filled_len(),
        count,
    }
}

/// R writes each row's name in quotes, before numbers that have none.
fn has_row_name(row: &[u8]) -> bool {
    let mut between_quotes = row.split(|&byte| byte == b'"');
    row.starts_with(b"\"")
        && between_quotes
            .nth(2)
            .is_some_and(|after| after.iter().any(u8::is_ascii_digit))
}

/// A line that names all the wanted columns.
struct Header<'a, const N: usize> {
    line: Line<'a>,
    separator: Separator,
    names: Vec<Name>,
    wanted: [Aliases; N],
}

impl<'a, const N: usize> Header<'a, N> {
    fn of(line: Line<'a>, wanted: [Aliases; N]) -> Option<Self> {
        let text = header_text(line.text);
        let mut separators = Separator::ALL.into_iter().filter(|separator| separator.is_in(text));
        separators.find_map(|separator| {
            let names = names_in(text, separator);
            let has_all = wanted.iter().all(|aliases| !names::find(&names, aliases).is_empty());
            has_all.then_some(Self {
                line,
                separator,
                names,
                wanted,
            })
        })
    }

    /// Puts it into the layout. False if it is only a title or a comment after all.
    fn apply(mut self, first: Line, layout: &mut Layout<'a, N>, reader: &Reader) -> Parsed<bool> {
        let mut separator = layout.separator;
        if self.separator != Separator::Blanks && self.separator.is_in(first.text) {
            let has_same_cells = Cells::of(first.text, self.separator).len() == self.names.len();
            if self.separator != Separator::TAB || has_same_cells {
                separator = self.separator;
            }
        }
        if separator == Separator::Blanks {
            self.names.retain(|name| !name.written.is_empty());
        }
        let cells = Cells::of(first.text, separator);
        let width = cells.filled_len();
        if has_row_name(first.text) && width == self.names.len() + 1 {
            self.names.insert(0, Name::new(String::new()));
        }
        let columns = self.columns()?;
        let last_wanted = columns.iter().copied().max().unwrap_or(0);
        let leads = last_wanted < N;
        let fits = (width..=cells.len()).contains(&self.names.len());

        let is_prose = self.separator == Separator::Blanks || (comment(self.line.text).is_some() && !fits);
        let is_familiar = |index: usize| columns.contains(&index) || self.names[index].is_companion();
        let reads_as_header = (0..last_wanted).all(is_familiar);
        if is_prose && !leads && !(reads_as_header && width >= self.names.len()) {
            let is_in_order = columns.windows(2).all(|pair| pair[0] + 1 == pair[1]);
            if comment(self.line.text).is_none() && width > N {
                if !fits {
                    fail!("it names {} columns, and the first row has {width}", self.names.len());
                }
            } else {
                if !is_in_order || (fits && width > N) {
                    reader.warn(format!(
                        "line {} is taken for a remark and not for a header, so the first columns are used",
                        self.line.number
                    ));
                }
                return Ok(false);
            }
        }
        if width > self.names.len() {
            if separator == Separator::COMMA && width == 2 * self.names.len() && !first.text.contains(&b'.') {
                fail!("its rows have twice as many cells as it has names: write a decimal point and no commas");
            }
            let may_have_index = width == self.names.len() + 1 && !cells.get(0).contains(&b'.');
            let is_comment = comment(self.line.text).is_some();
            if (may_have_index && !is_comment) || (!leads && separator != Separator::Blanks) {
                fail!("it names {} columns, and the first row has {width}", self.names.len());
            }
        }
        *layout = Layout {
            separator,
            columns,
            width: width.max(self.names.len()),
            names: self.names,
            header_line: Some(self.line.text),
            count: layout.count,
        };
        Ok(true)
    }

    /// Where each wanted column stands among the names.
    fn columns(&self) -> Parsed<[usize; N]> {
        let mut columns = [0; N];
        for (column, aliases) in columns.iter_mut().zip(self.wanted) {
            let mut found = names::find(&self.names, aliases);
            // R calls a column of row numbers X.
            if found.len() == 2 && self.names[0].written == "X" && self.names[found[1]].written == "x" {
                found.remove(0);
            }
            if let [first, second, ..] = found[..] {
                let [first, second] = [first, second].map(|index| &self.names[index].written);
                fail!("two columns might be meant, {first:?} and {second:?}");
            }
            *column = found[0];
        }
        Ok(columns)
    }
}

/// Whether a line is a header of x, y and z.
pub(in crate::formats) fn names_coordinates(text: &[u8]) -> bool {
    let header = Header::of(Line { number: 0, text }, [&["x"], &["y"], &["z"]]);
    header.is_some_and(|header| header.names.iter().filter(|name| !name.is_companion()).count() == 3)
}

/// Without a comment's marks, or a label such as `columns:`.
fn header_text(line: &[u8]) -> &[u8] {
    let Some(text) = comment(line) else {
        return line;
    };
    match memchr::memmem::find(text, b": ") {
        Some(colon) => &text[colon + 1..],
        None => text,
    }
}

fn names_in(line: &[u8], separator: Separator) -> Vec<Name> {
    let cells = Cells::of(line, separator);
    let mut written: Vec<String> = cells.iter().take(cells.filled_len()).map(text::name).collect();
    if separator == Separator::Blanks {
        written = names::join_words(written);
    }
    written.into_iter().map(Name::new).collect()
}

/// The line above the rows may be a header whose names are not understood.
fn check_unread_header<const N: usize>(
    line: Line,
    layout: &Layout<N>,
    wanted: [Aliases; N],
    reader: &Reader,
) -> Parsed<()> {
    let names = names_in(line.text, layout.separator);
    if comment(line.text).is_some() || names.len() != layout.width || Header::of(line, wanted).is_some() {
        return Ok(());
    }
    let stands_elsewhere = |(aliases, column): (Aliases, usize)| {
        let found = names::find(&names, aliases);
        !found.is_empty() && !found.contains(&column)
    };
    let list = wanted.map(|aliases| aliases[0]).join(", ");
    if wanted.into_iter().zip(layout.columns).any(stands_elsewhere) {
        return Err(Fault::from(format!("its header names only some of {list}")).at(line.number));
    }
    if layout.width > N {
        let number = line.number;
        reader.warn(format!(
            "line {number} does not name {list}, so the first columns are used"
        ));
    }
    Ok(())
}
