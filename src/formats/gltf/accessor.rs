//! Buffer views and accessors. Every count is checked against its bytes before anything is allocated for it.
//!
//! Each is decoded once, by the first thread that asks for it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::codes::component;
use super::compressed;
use super::schema::{Accessor, Attributes, Root, Sparse, SparsePart};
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
    pub fits_f32: bool,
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

/// The type of an accessor's numbers.
struct Component {
    /// In bytes.
    size: usize,
    read: fn(&[u8]) -> f64,
    /// The value that stands for 1 when it is normalised.
    one: f64,
}

impl Component {
    fn of(code: u32) -> Parsed<Self> {
        Ok(match code {
            component::BYTE => Self {
                size: 1,
                read: |bytes| (bytes[0] as i8).into(),
                one: 127.0,
            },
            component::UNSIGNED_BYTE => Self {
                size: 1,
                read: |bytes| bytes[0].into(),
                one: 255.0,
            },
            component::SHORT => Self {
                size: 2,
                read: |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into(),
                one: 32_767.0,
            },
            component::UNSIGNED_SHORT => Self {
                size: 2,
                read: |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into(),
                one: 65_535.0,
            },
            component::UNSIGNED_INT => Self {
                size: 4,
                read: |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
                one: 1.0,
            },
            component::FLOAT => Self {
                size: 4,
                read: |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
                one: 1.0,
            },
            other => fail!("componentType {other} is unknown"),
        })
    }
}

/// A file's JSON and buffers, with what has been decoded from them so far.
pub(super) struct Data<'a> {
    pub root: &'a Root,
    buffers: &'a [Option<Vec<u8>>],
    /// By buffer, whether anything but an image was read from it.
    is_read: Vec<AtomicBool>,
    /// By buffer view.
    decompressed: Vec<OnceLock<Parsed<Vec<u8>>>>,
    /// By accessor.
    values: Vec<OnceLock<Parsed<Values>>>,
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, buffers: &'a [Option<Vec<u8>>]) -> Self {
        Self {
            root,
            buffers,
            is_read: buffers.iter().map(|_| AtomicBool::new(false)).collect(),
            decompressed: root.buffer_views.iter().map(|_| OnceLock::new()).collect(),
            values: root.accessors.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Parsed<&'a [u8]> {
        let Some(bytes) = get(self.buffers, buffer, "buffer")? else {
            fail!("buffer {buffer} has no data");
        };
        let Some(bytes) = slice(bytes, offset, length) else {
            fail!("a view reaches past the end of buffer {buffer}");
        };
        Ok(bytes)
    }

    /// For each buffer, whether geometry was read from it.
    pub fn into_buffers_read(self) -> Vec<bool> {
        self.is_read.into_iter().map(AtomicBool::into_inner).collect()
    }

    /// The bytes of a buffer view that holds geometry.
    pub fn view(&self, index: usize) -> Parsed<&[u8]> {
        let bytes = self.view_bytes(index)?;
        let view = &self.root.buffer_views[index];
        let buffer = view
            .extensions
            .meshopt
            .as_ref()
            .map_or(view.buffer, |packed| packed.buffer);
        self.is_read[buffer].store(true, Ordering::Relaxed);
        Ok(bytes)
    }

    /// Any buffer view's bytes, decompressed if need be.
    pub fn view_bytes(&self, index: usize) -> Parsed<&[u8]> {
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

    /// The accessor of an attribute, if there is one of that name.
    pub fn attribute(&self, attributes: &Attributes, name: &str, width: usize) -> Parsed<Option<&Values>> {
        match attributes.get(name) {
            Some(&index) => Ok(Some(self.accessor(index, width)?)),
            None => Ok(None),
        }
    }

    /// Reads `count` rows of `width` numbers. A dense accessor lies in its view just as a sparse one's parts do.
    fn rows(&self, part: &SparsePart, count: usize, width: usize) -> Parsed<Vec<f64>> {
        let Component { size, read, .. } = Component::of(part.component_type)?;
        let bytes = self.view(part.buffer_view)?;
        let row_size = size * width;
        let stride = self.root.buffer_views[part.buffer_view].byte_stride.max(row_size);
        // The last row needs no padding after it.
        let needed = match count {
            0 => 0,
            _ => (count - 1).saturating_mul(stride).saturating_add(row_size),
        };
        let Some(bytes) = slice(bytes, part.byte_offset, needed) else {
            fail!("its count of {count} does not fit bufferView {}", part.buffer_view);
        };
        let mut numbers = Vec::with_capacity(count * width);
        for row in bytes.chunks(stride) {
            numbers.extend(row.chunks_exact(size).take(width).map(read));
        }
        Ok(numbers)
    }

    fn decode(&self, index: usize) -> Parsed<Values> {
        let accessor = &self.root.accessors[index];
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => fail!("type {other:?} is not read"),
        };
        let mut numbers = self.dense_rows(accessor, width)?;
        if let Some(sparse) = &accessor.sparse {
            self.replace_sparse_rows(&mut numbers, sparse, accessor.component_type, width)?;
        }
        self.finish(index, numbers, width)
    }

    fn dense_rows(&self, accessor: &Accessor, width: usize) -> Parsed<Vec<f64>> {
        if let Some(buffer_view) = accessor.buffer_view {
            let part = SparsePart {
                buffer_view,
                byte_offset: accessor.byte_offset,
                component_type: accessor.component_type,
            };
            return self.rows(&part, accessor.count, width);
        }
        // All zeros. It goes with another accessor as long, which even compressed takes a bit a row.
        let all_bytes: usize = self.buffers.iter().flatten().map(Vec::len).sum();
        if accessor.count / 8 > all_bytes {
            fail!("its count of {} is more than the file can hold", accessor.count);
        }
        Ok(vec![0.0; accessor.count * width])
    }

    fn replace_sparse_rows(
        &self,
        numbers: &mut [f64],
        sparse: &Sparse,
        component_type: u32,
        width: usize,
    ) -> Parsed<()> {
        let values = self.rows(
            &SparsePart {
                component_type,
                ..sparse.values
            },
            sparse.count,
            width,
        )?;
        let indices = self.rows(&sparse.indices, sparse.count, 1)?;
        for (index, new_row) in indices.into_iter().zip(values.chunks(width)) {
            let Some(row) = numbers.chunks_mut(width).nth(index as usize) else {
                fail!("a sparse index is out of range");
            };
            row.copy_from_slice(new_row);
        }
        Ok(())
    }

    /// Normalises an accessor's numbers if it says so.
    pub fn finish(&self, index: usize, mut numbers: Vec<f64>, width: usize) -> Parsed<Values> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let one = Component::of(accessor.component_type)?.one;
        if accessor.normalized && one > 1.0 {
            for number in &mut numbers {
                *number = (*number / one).max(-1.0);
            }
        }
        let fits_f32 = !accessor.normalized && accessor.component_type != component::UNSIGNED_INT;
        Ok(Values {
            numbers,
            width,
            fits_f32,
        })
    }
}

/// `None` if it is out of range. The offset and length come from the file, so their sum might overflow.
fn slice(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}
