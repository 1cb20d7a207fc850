//! Reading the rows after a PLY's header. Every value is returned as f64, whatever its encoding and type.

use super::header::{Element, Encoding, Scalar};
use crate::formats::reading::text::{self, Lines};
use crate::formats::{Parsed, Reader, fail};

const ROWS_PER_PROGRESS_REPORT: usize = 1 << 18;

pub(super) struct Body<'a> {
    pub encoding: Encoding,
    /// The unread part of the file. A binary body reads its bytes directly from `lines.rest`.
    lines: Lines<'a>,
    /// The unread part of the current row, in a text body.
    line: &'a [u8],
    reader: &'a Reader<'a>,
}

pub(super) struct Row {
    /// One value for each property. For a list property, the value is the list's length.
    pub scalars: Vec<f64>,
    /// The items of the one list that was asked for.
    pub list: Vec<f64>,
}

impl<'a> Body<'a> {
    pub fn new(lines: Lines<'a>, encoding: Encoding, reader: &'a Reader<'a>) -> Self {
        Self {
            encoding,
            lines,
            line: &[],
            reader,
        }
    }

    /// Calls `each` with every row of the next element. `list` is the property whose items are wanted.
    pub fn rows(&mut self, element: &Element, list: Option<usize>, each: impl FnMut(&Row) -> Parsed<()>) -> Parsed<()> {
        let result = self.read_rows(element, list, each);
        if self.encoding == Encoding::Text {
            return result.map_err(|fault| fault.at(self.lines.number));
        }
        result
    }

    fn read_rows(
        &mut self,
        element: &Element,
        list: Option<usize>,
        mut each: impl FnMut(&Row) -> Parsed<()>,
    ) -> Parsed<()> {
        if element.properties.is_empty() {
            return Ok(());
        }
        let mut row = Row {
            scalars: vec![0.0; element.properties.len()],
            list: Vec::new(),
        };
        let length = self.lines.rest.len();
        for index in 0..element.count {
            if self.encoding == Encoding::Text {
                let Some(line) = self.lines.next_filled() else {
                    let name = text::quoted(&element.name);
                    fail!("it is cut short after {index} of {} rows of {name}", element.count);
                };
                self.line = line;
            } else if index.is_multiple_of(ROWS_PER_PROGRESS_REPORT) {
                self.reader.parsed(length - self.lines.rest.len(), length);
            }
            self.read_row(element, list, &mut row)?;
            each(&row)?;
        }
        Ok(())
    }

    #[inline]
    fn read_row(&mut self, element: &Element, list: Option<usize>, row: &mut Row) -> Parsed<()> {
        row.list.clear();
        for (index, property) in element.properties.iter().enumerate() {
            let first = self.value(property.length_kind.unwrap_or(property.kind))?;
            row.scalars[index] = first;
            if property.length_kind.is_none() {
                continue;
            }
            for _ in 0..first as u64 {
                let item = self.value(property.kind)?;
                if list == Some(index) {
                    row.list.push(item);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, kind: Scalar) -> Parsed<f64> {
        if self.encoding == Encoding::Text {
            return text::number(self.word());
        }
        Ok(match kind {
            Scalar::I8 => i8::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.little_endian_bytes()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.little_endian_bytes()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.little_endian_bytes()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.little_endian_bytes()?),
        })
    }

    /// The next word of a row of text.
    #[inline]
    fn word(&mut self) -> Option<&'a [u8]> {
        let line = self.line.trim_ascii_start();
        let end = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
        let (word, rest) = line.split_at(end);
        self.line = rest;
        if word.is_empty() { None } else { Some(word) }
    }

    /// The next binary value, lowest byte first.
    #[inline]
    fn little_endian_bytes<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let Some((bytes, rest)) = self.lines.rest.split_first_chunk::<N>() else {
            fail!("it is cut short");
        };
        self.lines.rest = rest;
        let mut bytes = *bytes;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}
