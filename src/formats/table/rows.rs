//! Reading a table's rows by its layout.

use super::cells::{Cells, Separator, looks_numeric};
use super::decimals;
use super::doubts::Doubts;
use super::layout::{Layout, unclear};
use super::lines::comment;
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Parsed, Reader, fail};

/// Ctrl-Z, with which DOS programs end a text.
const END_OF_FILE: &[u8] = b"\x1a";
/// What a spreadsheet calls a row that sums up the others.
const SUMMARY_LABELS: &str = "total,totals,subtotal,grand total,sum,mean,average,summe,gesamt,somme,suma,totale,totaal";

/// Calls `each` with the wanted numbers and all the cells of every row. Returns the indices of the rows that are left
/// out: pandas' header, and totals.
pub(super) fn read<const N: usize>(
    mut lines: Lines,
    layout: &Layout<N>,
    reader: &Reader,
    mut each: impl FnMut([f64; N], &Cells) -> Parsed<()>,
) -> Parsed<Vec<usize>> {
    let has_decimal_commas = decimals::are_commas(lines.clone(), layout);
    let mut cells = Cells::default();
    let mut doubts = Doubts::new(layout);
    let mut left_out = Vec::from_iter(layout.has_pandas_header.then_some(0));
    let mut count = layout.count;
    let mut first_short_line = None;
    let mut first_row_like_comment = None;
    while let Some((number, line)) = lines.next() {
        if layout.header_line == Some(line) || line == END_OF_FILE {
            continue;
        }
        if let Some(remark) = comment(line) {
            first_row_like_comment = first_row_like_comment.or(is_like_row(remark, layout).then_some(number));
            continue;
        }
        let mut separator = layout.separator;
        let is_closed = cells.split(line, separator, lines.by_ref().map(|(_, line)| line));
        if is_closed && cells.len() < N && (layout.names.is_empty() || layout.width == N) {
            // In concatenated files, each part may have its own separator.
            separator = Separator::of_row(line);
            cells = Cells::of(line, separator);
        }
        if is_closed && cells.filled_len() == 0 {
            continue;
        }
        // A PTS file has a count before each of its scans.
        if let (Some(count), 1, Some(more)) = (&mut count, cells.len(), text::lone_count(cells.get(0))) {
            *count = count.saturating_add(more);
            continue;
        }
        if (0..layout.columns.into_iter().min().unwrap_or(0)).any(|column| is_summary(cells.get(column))) {
            reader.warn(format!("line {number} sums up other rows, and is left out"));
            left_out.push(doubts.rows + left_out.len());
            continue;
        }
        if separator == Separator::Blanks && cells.len() < layout.width && !layout.is_ragged {
            first_short_line.get_or_insert(number);
        }
        let mut read_row = || {
            if !is_closed {
                fail!("a quote is never closed");
            }
            if has_decimal_commas && separator == layout.separator {
                decimals::commas_to_points(&mut cells, layout)?;
            } else if separator == Separator::COMMA {
                decimals::check_commas_separate(line)?;
            }
            let numbers = wanted_numbers(&cells, layout)?;
            check_width(&cells, separator, layout)?;
            doubts.add(number, numbers, &cells);
            each(numbers, &cells)
        };
        read_row().map_err(|fault| fault.at(number))?;
    }
    doubts.check(reader)?;
    if let Some(line) = first_row_like_comment {
        reader.warn(format!("line {line} looks like a row, and is left out as a comment"));
    }
    if let Some(line) = first_short_line {
        reader.warn(format!(
            "line {line} has fewer cells than the first row, and its last are taken to be the missing ones"
        ));
    }
    if let Some(count) = count.filter(|&count| doubts.rows < count) {
        reader.warn(format!(
            "it counts {count} rows and has {}, so it may be cut short",
            doubts.rows
        ));
    }
    Ok(left_out)
}

/// The [`Model::renumbering`](crate::scene::Model::renumbering) of a table with `kept` rows besides those `left_out`.
pub(super) fn renumbering(kept: usize, left_out: &[usize]) -> Option<Vec<Option<u32>>> {
    let number = |row: usize| left_out.binary_search(&row).err().map(|before| (row - before) as u32);
    (!left_out.is_empty()).then(|| (0..kept + left_out.len()).map(number).collect())
}

fn is_summary(label: &[u8]) -> bool {
    let label = label.strip_suffix(b":").unwrap_or(label);
    label.last().is_some_and(u8::is_ascii_alphabetic)
        && SUMMARY_LABELS
            .split(',')
            .any(|summary| label.eq_ignore_ascii_case(summary.as_bytes()))
}

/// Whether a comment may really be a row whose first cell begins with `#`, such as `#DIV/0!` or the colour `#ff0000`.
fn is_like_row<const N: usize>(remark: &[u8], layout: &Layout<N>) -> bool {
    let cells = Cells::of(remark, layout.separator);
    let begins_with_word = !remark.starts_with(b" ") && (layout.columns[0] > 0 || !looks_numeric(cells.get(0)));
    begins_with_word && cells.len() == layout.width && cells.count_numbers() + 1 >= N
}

#[inline]
fn wanted_numbers<const N: usize>(cells: &Cells, layout: &Layout<N>) -> Parsed<[f64; N]> {
    let mut numbers = [0.0; N];
    for (number, &column) in numbers.iter_mut().zip(&layout.columns) {
        let cell = cells.get(column);
        if cell.is_empty() {
            fail!("a number is missing in column {}", column + 1);
        }
        *number = text::number(Some(cell)).map_err(|fault| {
            if layout.names.is_empty() {
                unclear(fault.cause)
            } else {
                fault
            }
        })?;
    }
    Ok(numbers)
}

/// Fails if a row has too few or too many cells, and that may have shifted the wanted columns.
#[inline]
fn check_width<const N: usize>(cells: &Cells, separator: Separator, layout: &Layout<N>) -> Parsed<()> {
    let width = cells.len();
    if width == layout.width || layout.is_ragged {
        return Ok(());
    }
    let has_header = !layout.names.is_empty();
    let may_be_shifted = if separator != Separator::Blanks {
        has_header && cells.filled_len() > layout.width
    } else if width < layout.width {
        !layout.wanted_lead()
    } else {
        // A remark in the last column may have several words.
        !layout.wanted_lead() && looks_numeric(cells.get(width - 1))
    };
    if may_be_shifted {
        fail!("it has {width} cells, and the table has {} columns", layout.width);
    }
    Ok(())
}
