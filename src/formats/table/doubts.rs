//! Ambiguities that only the whole table shows: a first column that may be ids, and a last row that may be totals.

use super::cells::Cells;
use super::layout::{Layout, unclear};
use crate::formats::reading::text;
use crate::formats::{Parsed, Reader};

pub(super) struct Doubts<const N: usize> {
    pub rows: usize,
    /// Without a header, the column after the wanted ones. It holds the last coordinate if the first column is an id.
    spare_column: Option<usize>,
    /// Whether every row has six numbers, of which the last three are integers from 0 to 255, as in `x y z r g b`.
    has_only_colors: bool,
    /// Whether the first column is written with nothing but digits.
    has_only_digits: bool,
    has_fractions: [bool; N],
    sums: [f64; N],
    /// The line number of the last row, if that row holds the sums of the others.
    total_line: Option<usize>,
}

impl<const N: usize> Doubts<N> {
    pub fn new(layout: &Layout<N>) -> Self {
        // A count above the rows means a PTS file, whose columns are fixed.
        let is_open = layout.names.is_empty() && layout.count.is_none() && N > 2;
        Self {
            rows: 0,
            spare_column: is_open.then_some(layout.columns[0] + N),
            has_only_colors: N == 3 && layout.width == layout.columns[0] + 6,
            has_only_digits: true,
            has_fractions: [false; N],
            sums: [0.0; N],
            total_line: None,
        }
    }

    #[inline]
    pub fn add(&mut self, line: usize, numbers: [f64; N], cells: &Cells) {
        /// The relative tolerance for matching a sum. It is well above the rounding error of a long sum.
        const SAME: f64 = 1e-9;
        if let Some(spare) = self.spare_column {
            let number = |column: usize| text::try_number(cells.get(column));
            let is_id = numbers[0] >= 0.0 && numbers[0].fract() == 0.0;
            self.has_only_digits &= cells.get(spare - N).iter().all(u8::is_ascii_digit);
            self.spare_column = (is_id && number(spare).is_some()).then_some(spare);
            self.has_only_colors &=
                (spare..spare + 3).all(|column| number(column).is_some_and(|part| f64::from(part as u8) == part));
        }
        let mut is_total = self.rows >= 2 && numbers != [0.0; N];
        for (axis, number) in numbers.into_iter().enumerate() {
            is_total &= (number - self.sums[axis]).abs() <= SAME * number.abs();
            self.has_fractions[axis] |= number.fract() != 0.0;
            self.sums[axis] += number;
        }
        // A few rows of whole numbers, such as the corners of a unit square, can add up by chance.
        let is_total = is_total && (self.has_fractions.contains(&true) || self.rows > 3);
        self.total_line = is_total.then_some(line);
        self.rows += 1;
    }

    pub fn check(&self, reader: &Reader) -> Parsed<()> {
        // Whole x and y may be a grid. That is refused only if x is all digits and the caller did not set `columns`.
        let is_unlike_second = self.has_fractions[1] && (self.has_only_digits || self.rows > 1);
        let may_be_ids = is_unlike_second || (self.has_only_digits && reader.columns.is_none());
        if self.spare_column.is_some() && !self.has_only_colors && may_be_ids {
            return Err(unclear("its first column may be x, or may number the points"));
        }
        match self.total_line.filter(|_| reader.columns.is_none() && N > 2) {
            Some(line) => {
                Err(unclear("it is the sum of the other rows: delete it if it is a total. If it is a point").at(line))
            }
            None => Ok(()),
        }
    }
}
