//! Finding a table's first row, and its *wanted* columns: those that the caller needs, such as x, y and z.
//!
//! Names from the user take precedence. Otherwise the header is the last line above the rows that names all the wanted
//! columns. Without either, the first numeric columns are used. An ambiguous table is an error.

use super::cells::{Cells, Separator, looks_numeric};
use super::lines::{comment, is_row, next_row, wrapped_header};
use super::names::{self, Aliases, Name};
use crate::error::ErrorKind;
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Fault, Parsed, Reader, fail};

/// How many lines above the first row are searched for a header.
const HEADER_LINES: usize = 64;
/// A line of more bytes than this is never taken for a header.
const LONGEST_HEADER: usize = 1 << 16;

pub(super) struct Layout<'a, const N: usize> {
    pub separator: Separator,
    /// The index of each wanted column.
    pub columns: [usize; N],
    /// The name of each column. Empty if the columns are identified by position.
    pub names: Vec<Name>,
    /// The header's exact text, kept so that its repeats in concatenated files can be skipped.
    pub header_line: Option<&'a [u8]>,
    /// How many columns are read.
    pub width: usize,
    /// Whether rows may have any number of cells after the first `width`, as in COLMAP's lists.
    pub is_ragged: bool,
    /// The row count that a line above the rows states, as in a PTS file.
    pub count: Option<usize>,
    pub has_pandas_header: bool,
}

/// The error for a table whose columns are ambiguous. It advises the user to name them.
pub(super) fn unclear(doubt: impl std::fmt::Display) -> Fault {
    let advice = "name its columns in order with --columns, as in --columns id,x,y,z";
    Fault::of_kind(ErrorKind::UnclearColumns, format!("{doubt}: {advice}"))
}

/// Finds the table's layout, and leaves `lines` at the first row. Returns `None` if there are no rows.
pub(super) fn find<'a, const N: usize>(
    lines: &mut Lines<'a>,
    wanted: [Aliases; N],
    reader: &Reader,
) -> Parsed<Option<Layout<'a, N>>> {
    let mut above: Vec<(usize, &[u8])> = Vec::new();
    let mut count = None;
    let mut is_under_header = false;
    let first = loop {
        let mut after = lines.clone();
        let Some((number, line)) = after.next() else {
            // No row was found. If a line begins with a number, report it as a malformed row.
            return match above
                .iter()
                .find(|(_, line)| text::words(line).next().is_some_and(looks_numeric))
            {
                Some(&(number, _)) => Err(Fault::from(format!("a row needs {N} numbers")).at(number)),
                None => Ok(None),
            };
        };
        if comment(line).is_none() && is_row::<N>(line, after.clone(), is_under_header) {
            break line;
        }
        let (line, after) = wrapped_header::<N>(lines.clone(), is_under_header).unwrap_or((line, after));
        *lines = after;
        if text::starts_with(line, b"ncols") {
            fail!("it is an ESRI grid, and no table of points: convert it, as with `gdal_translate -of XYZ`");
        }
        if is_under_header
            && comment(line).is_some_and(|remark| !remark.starts_with(b" ") && is_row::<N>(remark, lines.clone(), true))
        {
            reader.warn(format!("line {number} looks like a row, and is left out as a comment"));
        }
        count = count.or(text::lone_count(line));
        if !line.trim_ascii().is_empty() && line.len() <= LONGEST_HEADER {
            is_under_header |= comment(line).is_none() && header_in(line, wanted).is_some();
            above.push((number, line));
            above.drain(..above.len().saturating_sub(HEADER_LINES));
        }
    };

    let mut layout = Layout::by_position(first, lines.clone(), count);
    if !is_under_header && N > 2 {
        layout.skip_pandas_header(first, lines, reader)?;
    }
    if let Some(given) = reader.columns.filter(|given| !given.is_empty()) {
        layout.names = given.iter().cloned().map(Name::new).collect();
        layout.columns = columns_of(&layout.names, wanted).map_err(|fault| unclear(fault.cause))?;
        layout.width = layout.width.max(given.len());
        layout.is_ragged = true;
        return Ok(Some(layout));
    }
    for &(number, line) in above.iter().rev() {
        if layout
            .take_header(line, first, wanted, reader)
            .map_err(|fault| fault.at(number))?
        {
            return Ok(Some(layout));
        }
    }
    if let Some(&(number, line)) = above.last().filter(|_| reader.columns.is_none()) {
        layout
            .check_unread_header(line, wanted)
            .map_err(|fault| fault.at(number))?;
    }
    Ok(Some(layout))
}

impl<'a, const N: usize> Layout<'a, N> {
    /// Whether the wanted columns come before all others.
    pub fn wanted_lead(&self) -> bool {
        self.columns.iter().all(|&column| column < N)
    }

    /// The layout of a table without a header. `lines` begin with its first row.
    fn by_position(first: &[u8], mut lines: Lines, count: Option<usize>) -> Self {
        let mut separator = Separator::of_row(first);
        // Repeated tabs are alignment rather than empty cells, unless the next row lacks them.
        let has_gap = |line: &[u8]| Cells::of(line, Separator::TAB).iter().take(N).any(<[u8]>::is_empty);
        lines.next();
        if separator == Separator::TAB && has_gap(first) && next_row(lines).is_none_or(has_gap) {
            separator = Separator::Blanks;
        }
        let cells = Cells::of(first, separator);
        let labels = cells
            .iter()
            .take_while(|cell| !cell.is_empty() && !looks_numeric(cell))
            .count();
        let labels = labels.max(has_row_name(first).into());
        Self {
            separator,
            columns: std::array::from_fn(|column| labels + column),
            names: Vec::new(),
            header_line: None,
            width: cells.filled_len(),
            is_ragged: false,
            count,
            has_pandas_header: false,
        }
    }

    /// Skips the header `0,1,2` that pandas writes for unnamed columns, or `,0,1,2` if it also writes the row index.
    fn skip_pandas_header(&mut self, first: &[u8], lines: &mut Lines<'a>, reader: &Reader) -> Parsed<()> {
        let cells = Cells::of(first, self.separator);
        let index_columns = usize::from(cells.get(0).is_empty());
        let mut numbered = cells.iter().skip(index_columns).enumerate();
        if !numbered.all(|(column, cell)| cell == column.to_string().as_bytes()) {
            return Ok(());
        }
        let mut after = lines.clone();
        after.next();
        // If the next row has decimal points, a data row `0,1,2` would have them too.
        let next_has_points = next_row(after.clone()).is_some_and(|next| next.contains(&b'.'));
        if index_columns > 0 || (next_has_points && self.separator != Separator::Blanks) {
            *lines = after;
            self.columns = std::array::from_fn(|column| index_columns + column);
            self.has_pandas_header = true;
        } else if reader.columns.is_none() {
            let doubt = "it may be a point, or pandas' header, which you should then delete. If it is a point";
            return Err(unclear(doubt).at(after.number));
        }
        Ok(())
    }

    /// Takes the columns from a line above the rows. Returns false if that line is not a header.
    fn take_header(&mut self, line: &'a [u8], first: &[u8], wanted: [Aliases; N], reader: &Reader) -> Parsed<bool> {
        let Some((own_separator, mut names)) = header_in(line, wanted) else {
            return Ok(false);
        };
        let has_same_cells = Cells::of(first, own_separator).len() == names.len();
        let is_shared = own_separator != Separator::Blanks
            && own_separator.is_in(first)
            && (own_separator != Separator::TAB || has_same_cells);
        let separator = if is_shared { own_separator } else { self.separator };
        if separator == Separator::Blanks {
            names.retain(|name| !name.written.is_empty());
        }
        let cells = Cells::of(first, separator);
        let mut width = cells.filled_len();
        if has_row_name(first) && width == names.len() + 1 {
            names.insert(0, Name::new(String::new()));
        }
        // A name such as `TRACK[]` stands for a list of any length.
        let list = names.iter().position(|name| name.written.contains("[]"));
        if let Some(list) = list {
            names.truncate(list);
            width = width.min(list);
        }
        let columns = columns_of(&names, wanted)?;
        let last_wanted = columns.into_iter().max().unwrap_or(0);
        let fits = (width..=cells.len()).contains(&names.len());
        let is_comment = comment(line).is_some();
        let misfit = || {
            unclear(format!(
                "it names {} columns, and the first row has {width}",
                names.len()
            ))
        };

        let may_be_sentence = own_separator == Separator::Blanks || (is_comment && !fits);
        let is_familiar = (0..last_wanted).all(|index| columns.contains(&index) || names[index].is_companion());
        let is_sure = (is_familiar && width >= names.len()) || (fits && !is_comment && width > N);
        if may_be_sentence && last_wanted >= N && !is_sure {
            let changes_nothing = columns.is_sorted() && (width == N || (is_comment && !fits));
            return if changes_nothing || reader.columns.is_some() {
                Ok(false)
            } else {
                Err(unclear("it may be a header or a remark"))
            };
        }
        if width > names.len() {
            if separator == Separator::COMMA && width == 2 * names.len() && !first.contains(&b'.') {
                fail!("its rows have twice as many cells as it has names: write a decimal point and no commas");
            }
            let may_have_index = width == names.len() + 1 && !cells.get(0).contains(&b'.') && !is_comment;
            if may_have_index || (last_wanted >= N && separator != Separator::Blanks) {
                return Err(misfit());
            }
        }
        self.separator = separator;
        self.columns = columns;
        self.width = width.max(names.len());
        self.names = names;
        self.header_line = Some(line);
        self.is_ragged = list.is_some();
        Ok(true)
    }

    /// Fails if the line above the rows may be a header with unknown names, and reading by position could be wrong.
    fn check_unread_header(&self, line: &[u8], wanted: [Aliases; N]) -> Parsed<()> {
        let names = names_in(line, self.separator);
        if comment(line).is_some() || names.len() != self.width || header_in(line, wanted).is_some() {
            return Ok(());
        }
        let stands_elsewhere =
            |(aliases, column): (Aliases, usize)| names::find(&names, aliases).iter().any(|&found| found != column);
        if self.width > N || wanted.into_iter().zip(self.columns).any(stands_elsewhere) {
            return Err(unclear(format!("its header does not name all of {}", listed(wanted))));
        }
        Ok(())
    }
}

/// Whether a row begins with a row name as R writes it: in quotes, before unquoted numbers.
fn has_row_name(row: &[u8]) -> bool {
    let after_name = row.split(|&byte| byte == b'"').nth(2);
    row.starts_with(b"\"") && after_name.is_some_and(|after| after.iter().any(u8::is_ascii_digit))
}

/// The index of each wanted column in `names`.
fn columns_of<const N: usize>(names: &[Name], wanted: [Aliases; N]) -> Parsed<[usize; N]> {
    let mut columns = [0; N];
    for (column, aliases) in columns.iter_mut().zip(wanted) {
        *column = match names::find(names, aliases)[..] {
            [only] => only,
            // R calls a column of row numbers X.
            [0, second] if names[0].written == "X" && names[second].written == "x" => second,
            [first, second, ..] => {
                let [first, second] = [first, second].map(|index| &names[index].written);
                return Err(unclear(format!("two columns might be meant, {first:?} and {second:?}")));
            }
            [] => fail!("the names must include {}", listed(wanted)),
        };
    }
    Ok(columns)
}

fn listed<const N: usize>(wanted: [Aliases; N]) -> String {
    wanted
        .map(|aliases| aliases.split(' ').next().unwrap_or_default())
        .join(", ")
}

/// The separator and the names of a line that names all the wanted columns.
fn header_in<const N: usize>(line: &[u8], wanted: [Aliases; N]) -> Option<(Separator, Vec<Name>)> {
    // A comment may begin with a label, such as `columns:`.
    let text = comment(line).map_or(line, |text| {
        memchr::memmem::find(text, b": ").map_or(text, |colon| &text[colon + 1..])
    });
    let separators = Separator::ALL.into_iter().filter(|separator| separator.is_in(text));
    let mut readings = separators.map(|separator| (separator, names_in(text, separator)));
    readings.find(|(_, names)| wanted.iter().all(|aliases| !names::find(names, aliases).is_empty()))
}

/// Whether a line is a header of x, y and z.
pub(in crate::formats) fn names_coordinates(line: &[u8]) -> bool {
    header_in(line, ["x", "y", "z"]).is_some_and(|(_, names)| {
        names
            .iter()
            .take(3)
            .all(|name| name.written.len() == 1 || name.is_companion())
    })
}

fn names_in(line: &[u8], separator: Separator) -> Vec<Name> {
    let cells = Cells::of(line, separator);
    let mut written: Vec<String> = cells.iter().take(cells.filled_len()).map(text::name).collect();
    if separator == Separator::Blanks {
        written = names::join_words(written);
    }
    written.into_iter().map(Name::new).collect()
}
