//! Decimal commas, as spreadsheets save them in much of the world: `1,5;2,25;3`, or `"1,5","2,25",3`.

use memchr::memchr;

use super::cells::{Cells, Separator, looks_numeric};
use super::layout::Layout;
use super::lines::comment;
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Parsed, fail};

/// Whether the table has decimal commas, judged by the first unambiguous wanted cell. `lines` starts at the first row.
pub(super) fn are_commas<const N: usize>(lines: Lines, layout: &Layout<N>) -> bool {
    let cell_may_hold_comma = match layout.separator {
        // In a whitespace-separated table, a comma may be a second separator.
        Separator::Blanks => false,
        Separator::COMMA => memchr(b'"', lines.rest).is_some(),
        Separator::Byte(_) => memchr(b',', lines.rest).is_some(),
    };
    if !cell_may_hold_comma {
        return false;
    }
    let mut cells = Cells::default();
    for (_, line) in lines {
        if comment(line).is_some() || !cells.split(line, layout.separator, std::iter::empty()) {
            continue;
        }
        for column in layout.columns {
            let cell = cells.get(column);
            if !looks_numeric(cell) {
                continue;
            }
            if cell.contains(&b'.') {
                return false;
            }
            // After a tab, the comma of `,25` may be a second separator.
            if has_decimal_comma(cell) && !(cell.starts_with(b",") && layout.separator == Separator::TAB) {
                return true;
            }
        }
    }
    false
}

/// Whether a number clearly has a decimal comma. False for `1,250`, whose comma may be a thousands separator.
fn has_decimal_comma(number: &[u8]) -> bool {
    let unsigned = number
        .strip_prefix(b"-")
        .or(number.strip_prefix(b"+"))
        .unwrap_or(number);
    let mut parts = unsigned.split(|&byte| byte == b',');
    let (Some(whole), Some(fraction), None) = (parts.next(), parts.next(), parts.next()) else {
        return false;
    };
    let may_be_thousands = (1..=3).contains(&whole.len()) && whole[0] != b'0' && fraction.len() == 3;
    !may_be_thousands
}

/// Turns a row's decimal commas into points.
pub(super) fn commas_to_points<const N: usize>(cells: &mut Cells, layout: &Layout<N>) -> Parsed<()> {
    for column in layout.columns {
        let cell = cells.get(column);
        if looks_numeric(cell) && cell.contains(&b'.') {
            fail!(
                "the table has decimal commas, so the point in {} may mark thousands: write it without one",
                text::quoted(cell)
            );
        }
    }
    for index in 0..cells.len() {
        let cell = cells.untrimmed_mut(index);
        let Some(comma) = memchr(b',', cell) else { continue };
        cell[comma] = b'.';
        // The cell is text, not a number, so restore its comma.
        if text::try_number(cell.trim_ascii()).is_none() {
            cell[comma] = b',';
        }
    }
    Ok(())
}

/// Refuses a row such as `1 ,25 ,5`, whose commas may separate three integers, or begin 0.25 and 0.5.
#[inline]
pub(super) fn check_commas_separate(line: &[u8]) -> Parsed<()> {
    let is_doubtful = |comma: usize| {
        line[..comma].last().is_some_and(u8::is_ascii_whitespace) && line.get(comma + 1).is_some_and(u8::is_ascii_digit)
    };
    if !line.contains(&b'.') && memchr::memchr_iter(b',', line).any(is_doubtful) {
        fail!(
            "a comma after a blank may begin a number such as ,25: write a decimal point, or no blank before a comma"
        );
    }
    Ok(())
}
