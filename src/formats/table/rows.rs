//! Reading a table's rows by its layout.

use super::cells::{Cells, Separator, looks_numeric};
use super::decimals;
use super::layout::{Layout, comment};
use crate::formats::text::{self, Lines};
use crate::formats::{Parsed, Reader, fail};

/// Ctrl-Z, with which DOS programs end a text.
const END_OF_FILE: &[u8] = b"\x1a";
/// What a spreadsheet calls a row that sums up the others.
const SUMMARY_LABELS: [&str; 7] = ["total", "totals", "subtotal", "grand total", "sum", "mean", "average"];

/// Calls `each` with the wanted numbers of every row, and with all its cells.
pub(super) fn read<const N: usize>(
    mut lines: Lines,
    layout: &Layout<N>,
    reader: &Reader,
    mut each: impl FnMut([f64; N], &Cells) -> Parsed<()>,
) -> Parsed<()> {
    let has_decimal_commas = decimals::are_commas(lines.clone(), layout);
    let mut cells = Cells::default();
    let mut rows = 0usize;
    let mut count = layout.count;
    let mut first_short_line = None;
    let mut first_row_like_comment = None;
    let mut first_summary_line = None;
    // Whether the first column has had only rising whole numbers, and the last of them.
    let mut may_be_ids = layout.names.is_empty() && layout.columns[0] == 0 && layout.width > N && N > 2;
    let mut last_id = f64::NEG_INFINITY;
    while let Some((number, line)) = lines.next() {
        if layout.header_line == Some(line) || line == END_OF_FILE {
            continue;
        }
        if let Some(remark) = comment(line) {
            if first_row_like_comment.is_none() && is_like_row(remark, layout) {
                first_row_like_comment = Some(number);
            }
            continue;
        }
        let mut separator = layout.separator;
        let is_closed = cells.split(line, separator, lines.by_ref().map(|(_, line)| line));
        if is_closed && cells.len() < N && (layout.names.is_empty() || layout.width == N) {
            // Files that were pasted together may each have their own.
            separator = Separator::of_row(line);
            cells = Cells::of(line, separator);
        }
        if is_closed && cells.filled_len() == 0 {
            continue;
        }
        // A PTS file has a count before each of its scans.
        if let Some(count) = &mut count
            && cells.len() == 1
            && let Some(more) = text::lone_count(line)
        {
            *count = count.saturating_add(more);
            continue;
        }
        if separator == Separator::Blanks && cells.len() < layout.width {
            first_short_line.get_or_insert(number);
        }
        if layout.columns[0] > 0 && is_summary(&cells) {
            first_summary_line.get_or_insert(number);
        }
        let mut read_row = || {
            if !is_closed {
                fail!("a quote is never closed");
            }
            if has_decimal_commas && separator == layout.separator {
                decimals::commas_to_points(&mut cells, layout)?;
            }
            let numbers = wanted_numbers(&cells, layout)?;
            check_width(&cells, separator, layout)?;
            may_be_ids &= numbers[0].fract() == 0.0 && numbers[0] > last_id;
            last_id = numbers[0];
            each(numbers, &cells)
        };
        read_row().map_err(|fault| fault.at(number))?;
        rows += 1;
    }
    if may_be_ids && rows >= 3 {
        reader.warn("its first column counts the rows, and is taken for x: if it is an id, add a header");
    }
    if let Some(line) = first_row_like_comment {
        reader.warn(format!("line {line} looks like a row, and is left out as a comment"));
    }
    if let Some(line) = first_summary_line {
        reader.warn(format!(
            "line {line} may sum up the others, and is taken for a row: if it does, delete it"
        ));
    }
    if let Some(line) = first_short_line {
        reader.warn(format!(
            "line {line} has fewer cells than the first row, and its last are taken to be the missing ones"
        ));
    }
    if let Some(count) = count.filter(|&count| rows < count) {
        reader.warn(format!("it counts {count} rows and has {rows}, so it may be cut short"));
    }
    Ok(())
}

fn is_summary(cells: &Cells) -> bool {
    let label = cells.get(0);
    let label = label.strip_suffix(b":").unwrap_or(label);
    SUMMARY_LABELS
        .iter()
        .any(|summary| label.eq_ignore_ascii_case(summary.as_bytes()))
}

/// As a spreadsheet's `#DIV/0!` or a colour's `#ff0000` makes one, in a first cell.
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
        *number = text::number(Some(cell))?;
    }
    Ok(numbers)
}

/// A cell too few or too many before the wanted ones would shift them.
#[inline]
fn check_width<const N: usize>(cells: &Cells, separator: Separator, layout: &Layout<N>) -> Parsed<()> {
    let width = cells.len();
    if width == layout.width {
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
