//! Buffer views and accessors. Every count is checked against its bytes before anything is allocated for it.

use std::sync::OnceLock;

use super::compressed;
use super::schema::{Root, SparsePart};
use crate::formats::{Parsed, fail};

/// An entry of one of glTF's lists.
pub(super) fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Parsed<&'a T> {
    list.get(index)
        .ok_or_else(|| format!("{what} {index} does not exist").into())
}

/// An accessor's numbers, row by row. f64 holds every component type exactly.
#[derive(Debug, Default)]
pub(super) struct Values {
    pub numbers: Vec<f64>,
    pub width: usize,
    /// Whether f32 would too.
    pub single: bool,
}

impl Values {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width.max(1)
    }

    /// A row, filled up with ones.
    #[inline]
    pub fn row<const N: usize>(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|column| {
            if column < self.width {
                self.numbers[index * self.width + column]
            } else {
                1.0
            }
        })
    }
}

/// A component type's size, its reader, and the value that stands for 1 when it is normalised.
type Component = (usize, fn(&[u8]) -> f64, f64);

pub(super) fn component(code: u32) -> Parsed<Component> {
    Ok(match code {
        5120 => (1, |bytes| (bytes[0] as i8).into(), 127.0),
        5121 => (1, |bytes| bytes[0].into(), 255.0),
        5122 => (2, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32_767.0),
        5123 => (2, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into(), 65_535.0),
        5125 => (
            4,
            |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            1.0,
        ),
        5126 => (
            4,
            |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            1.0,
        ),
        other => fail!("componentType {other} is unknown"),
    })
}

pub(super) struct Data<'a> {
    pub root: &'a Root,
    buffers: &'a [Option<Vec<u8>>],
    decompressed: Vec<OnceLock<Parsed<Vec<u8>>>>,
    values: Vec<OnceLock<Parsed<Values>>>,
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, buffers: &'a [Option<Vec<u8>>]) -> Self {
        let (decompressed, values) = (
            root.buffer_views.iter().map(|_| OnceLock::new()),
            root.accessors.iter().map(|_| OnceLock::new()),
        );
        Self {
            root,
            buffers,
            decompressed: decompressed.collect(),
            values: values.collect(),
        }
    }

    fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Parsed<&'a [u8]> {
        let bytes = get(self.buffers, buffer, "buffer")?
            .as_ref()
            .ok_or_else(|| format!("buffer {buffer} has no data"))?;
        bytes
            .get(offset..)
            .and_then(|bytes| bytes.get(..length))
            .ok_or_else(|| format!("a view reaches past the end of buffer {buffer}").into())
    }

    pub fn view(&self, index: usize) -> Parsed<&[u8]> {
        let view = get(&self.root.buffer_views, index, "bufferView")?;
        let Some(packed) = &view.extensions.meshopt else {
            return self.bytes(view.buffer, view.byte_offset, view.byte_length);
        };
        let unpack = || {
            compressed::meshopt(
                self.bytes(packed.buffer, packed.byte_offset, packed.byte_length)?,
                packed,
            )
        };
        self.decompressed[index]
            .get_or_init(unpack)
            .as_deref()
            .map_err(Clone::clone)
    }

    /// An accessor that must have at least so many numbers a row.
    pub fn accessor(&self, index: usize, width: usize) -> Parsed<&Values> {
        let values = get(&self.values, index, "accessor")?.get_or_init(|| self.decode(index));
        let values = values
            .as_ref()
            .map_err(|fault| fault.clone().within(format!("accessor {index}")))?;
        if values.width < width {
            fail!("accessor {index} has the wrong type for its use");
        }
        Ok(values)
    }

    fn rows(&self, part: &SparsePart, count: usize, width: usize) -> Parsed<Vec<f64>> {
        let ((size, read, _), bytes) = (component(part.component_type)?, self.view(part.buffer_view)?);
        let stride = self.root.buffer_views[part.buffer_view].byte_stride.max(size * width);
        let needed = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(size * width * count.min(1));
        let Some(bytes) = bytes.get(part.byte_offset..).and_then(|bytes| bytes.get(..needed)) else {
            fail!("its count of {count} does not fit bufferView {}", part.buffer_view);
        };
        let mut numbers = Vec::with_capacity(count * width);
        bytes
            .chunks(stride)
            .for_each(|row| numbers.extend(row.chunks_exact(size).take(width).map(read)));
        Ok(numbers)
    }

    fn decode(&self, index: usize) -> Parsed<Values> {
        let it = &self.root.accessors[index];
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let Some(&(_, width)) = shapes.iter().find(|(name, _)| *name == it.shape) else {
            fail!("type {:?} is not read", it.shape)
        };
        let part = |buffer_view, byte_offset| SparsePart {
            buffer_view,
            byte_offset,
            component_type: it.component_type,
        };
        let mut numbers = match it.buffer_view {
            Some(view) => self.rows(&part(view, it.byte_offset), it.count, width)?,
            // All zeros. It goes with another accessor as long, which even compressed takes a bit a row.
            None if it.count / 8 <= self.buffers.iter().flatten().map(Vec::len).sum() => vec![0.0; it.count * width],
            None => fail!("its count of {} is more than the file can hold", it.count),
        };
        if let Some(sparse) = &it.sparse {
            let values = self.rows(
                &part(sparse.values.buffer_view, sparse.values.byte_offset),
                sparse.count,
                width,
            )?;
            for (row, values) in self
                .rows(&sparse.indices, sparse.count, 1)?
                .into_iter()
                .zip(values.chunks(width))
            {
                numbers
                    .chunks_mut(width)
                    .nth(row as usize)
                    .ok_or("a sparse index is out of range")?
                    .copy_from_slice(values);
            }
        }
        self.finish(index, numbers, width)
    }

    /// Normalises an accessor's numbers if it says so.
    pub fn finish(&self, index: usize, mut numbers: Vec<f64>, width: usize) -> Parsed<Values> {
        let it = get(&self.root.accessors, index, "accessor")?;
        let (_, _, one) = component(it.component_type)?;
        if it.normalized && one > 1.0 {
            numbers
                .iter_mut()
                .for_each(|number| *number = (*number / one).max(-1.0));
        }
        Ok(Values {
            numbers,
            width,
            single: !it.normalized && it.component_type != 5125,
        })
    }
}
