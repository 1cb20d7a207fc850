//! Telling a table's rows from the titles, comments and headers above them.

use super::cells::{Cells, Separator, looks_numeric};
use crate::formats::reading::text::Lines;

/// The most lines that a header's quoted cells may wrap over.
const MAX_WRAPPED_LINES: usize = 64;

/// The text after a comment's leading `#`, `/` or `%` marks. `None` if the line is not a comment.
#[inline]
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    let marks = line.iter().take_while(|byte| b"#/%".contains(byte)).count();
    let is_path = marks == 1 && line[0] == b'/' && line.get(1).is_some_and(u8::is_ascii_alphabetic);
    (marks > 0 && !is_path).then(|| &line[marks..])
}

/// Returns a header whose quoted cells contain line breaks, as Excel's wrapped cells do, and the lines after it.
/// Returns `None` if the first line leaves no quote open, or if a data row comes before the quote is closed.
pub(super) fn wrapped_header<const N: usize>(
    mut lines: Lines<'_>,
    is_under_header: bool,
) -> Option<(&[u8], Lines<'_>)> {
    let all = lines.rest;
    let (_, first) = lines.next()?;
    let leaves_quote_open = |separator| !Cells::default().split(first, separator, std::iter::empty());
    let count_quotes = |line: &[u8]| memchr::memchr_iter(b'"', line).count();
    let mut quotes = count_quotes(first);
    if quotes.is_multiple_of(2) || comment(first).is_some() || !Separator::ALL.into_iter().any(leaves_quote_open) {
        return None;
    }
    for _ in 0..MAX_WRAPPED_LINES {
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

/// Whether a line is the first data row, even a malformed one, rather than a title that contains numbers.
pub(super) fn is_row<const N: usize>(line: &[u8], following: Lines, is_under_header: bool) -> bool {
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
    // A row may begin with a text label, but then the next row does too.
    let is_labelled = |cells: &Cells| !looks_numeric(cells.get(0)) && cells.count_numbers() >= N;
    is_labelled(&cells) && next.as_ref().is_none_or(is_labelled)
}

pub(super) fn next_row<'a>(mut lines: Lines<'a>) -> Option<&'a [u8]> {
    std::iter::from_fn(|| lines.next_filled()).find(|line| comment(line).is_none())
}
