//! Decimal commas, as spreadsheets save them in much of the world: `1,5;2,25;3`, or `"1,5","2,25",3`.

use memchr::memchr;

use super::cells::{Cells, Separator, looks_numeric};
use super::layout::{Layout, comment};
use crate::formats::text::{self, Lines};
use crate::formats::{Parsed, fail};

/// Whether the table's decimal mark is a comma, by the first wanted cell that tells. `lines` begin with its first row.
pub(super) fn are_commas<const N: usize>(lines: Lines, layout: &Layout<N>) -> bool {
    let cell_may_hold_comma = match layout.separator {
        // Beside a blank, a comma may be a second separator.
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
            if has_decimal_comma(cell) {
                return true;
            }
            // As in `,25`. After a tab, such a comma may be a second separator.
            let begins_with_comma = cells.untrimmed(column).trim_ascii_start().starts_with(b",");
            if begins_with_comma && layout.separator != Separator::TAB {
                return true;
            }
        }
    }
    false
}

/// False of `1,250`, whose comma may mark thousands.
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
        // Text keeps its commas.
        if text::try_number(cell.trim_ascii()).is_none() {
            cell[comma] = b',';
        }
    }
    Ok(())
}
