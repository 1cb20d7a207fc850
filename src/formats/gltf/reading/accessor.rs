//! Buffer views and accessors. Every count is checked against its bytes before anything is allocated for it.
//!
//! Each view or accessor is decoded and checked once, by the first thread that asks for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::compressed;
use crate::formats::gltf::codes::component;
use crate::formats::gltf::schema::{Accessor, Attributes, Root, Sparse, SparsePart};
use crate::formats::{Parsed, fail};

/// Looks up an entry in one of glTF's arrays. `what` names the entry in the error if the index is out of range.
pub(crate) fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Parsed<&'a T> {
    list.get(index)
        .ok_or_else(|| format!("{what} {index} does not exist").into())
}

/// An accessor's numbers, row by row. f64 holds every component type exactly.
#[derive(Debug)]
pub(super) struct Values<'a> {
    dense: Dense<'a>,
    /// The rows that a sparse accessor replaces, and where each lies in `replacements`.
    replaced: FxHashMap<usize, usize>,
    replacements: Dense<'a>,
    count: usize,
    pub width: usize,
    /// For a normalised accessor, the stored integer that means 1.0, such as 255 for unsigned bytes.
    one: Option<f64>,
    /// Whether f32 can hold the accessor's numbers exactly.
    pub fits_f32: bool,
}

#[derive(Debug)]
enum Dense<'a> {
    Zeros,
    /// The numbers are read in place, since many accessors may each use a small part of one long buffer view.
    InView {
        bytes: ViewBytes<'a>,
        offset: usize,
        stride: usize,
        component: Component,
    },
    Decoded(Vec<f64>),
}

#[derive(Debug, Clone)]
enum ViewBytes<'a> {
    InBuffer(&'a [u8]),
    Decompressed(Arc<[u8]>),
}

impl ViewBytes<'_> {
    #[inline]
    fn get(&self) -> &[u8] {
        match self {
            Self::InBuffer(bytes) => bytes,
            Self::Decompressed(bytes) => bytes,
        }
    }
}

impl Dense<'_> {
    #[inline]
    fn number(&self, row: usize, column: usize, width: usize) -> f64 {
        match self {
            Self::Zeros => 0.0,
            Self::InView {
                bytes,
                offset,
                stride,
                component,
            } => (component.read)(&bytes.get()[offset + row * stride + column * component.size..]),
            Self::Decoded(numbers) => numbers[row * width + column],
        }
    }
}

impl Values<'_> {
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    fn number(&self, row: usize, column: usize) -> f64 {
        let number = match self.replaced.get(&row) {
            Some(&place) => self.replacements.number(place, column, self.width),
            None => self.dense.number(row, column, self.width),
        };
        match self.one {
            Some(one) => (number / one).max(-1.0),
            None => number,
        }
    }

    /// Returns one row. If `N` exceeds the row's width, the rest is padded with ones.
    #[inline]
    pub fn row<const N: usize>(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|column| {
            if column < self.width {
                self.number(index, column)
            } else {
                1.0
            }
        })
    }

    /// All the accessor's numbers, row after row.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.count * self.width).map(|place| self.number(place / self.width, place % self.width))
    }
}

/// The type of an accessor's numbers.
#[derive(Debug)]
struct Component {
    /// The size of one number, in bytes.
    size: usize,
    read: fn(&[u8]) -> f64,
    /// The stored value that means 1.0 in a normalised accessor.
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
    /// For each buffer, whether anything other than an image was read from it.
    is_read: Vec<AtomicBool>,
    /// For each buffer view that meshopt compressed, its decompressed bytes. Filled on first use.
    decompressed: Vec<OnceLock<Parsed<Arc<[u8]>>>>,
    /// For each accessor, its decoded values. Filled on first use.
    values: Vec<OnceLock<Parsed<Values<'a>>>>,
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

    /// Returns the bytes of a buffer view that holds geometry, and marks its buffer as read.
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
            .get_or_init(|| unpack().map(Arc::from))
            .as_deref()
            .map_err(Clone::clone)
    }

    /// Returns an accessor's values. Fails if its rows have fewer than `width` numbers.
    pub fn accessor(&self, index: usize, width: usize) -> Parsed<&Values<'a>> {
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
    pub fn attribute(&self, attributes: &Attributes, name: &str, width: usize) -> Parsed<Option<&Values<'a>>> {
        match attributes.get(name) {
            Some(&index) => Ok(Some(self.accessor(index, width)?)),
            None => Ok(None),
        }
    }

    /// Locates `count` rows of `width` numbers in a buffer view, and checks that they fit. Dense accessors use this
    /// too, since they are laid out like a sparse accessor's indices and values.
    fn rows(&self, part: &SparsePart, count: usize, width: usize) -> Parsed<Dense<'a>> {
        let component = Component::of(part.component_type)?;
        let in_view = self.view(part.buffer_view)?;
        let view = &self.root.buffer_views[part.buffer_view];
        let row_size = component.size * width;
        let stride = view.byte_stride.max(row_size);
        // The last row needs no padding after it.
        let needed = match count {
            0 => 0,
            _ => (count - 1).saturating_mul(stride).saturating_add(row_size),
        };
        if slice(in_view, part.byte_offset, needed).is_none() {
            fail!("its count of {count} does not fit bufferView {}", part.buffer_view);
        }
        let bytes = match self.decompressed[part.buffer_view].get() {
            Some(decompressed) => ViewBytes::Decompressed(decompressed.clone()?),
            None => ViewBytes::InBuffer(self.bytes(view.buffer, view.byte_offset, view.byte_length)?),
        };
        Ok(Dense::InView {
            bytes,
            offset: part.byte_offset,
            stride,
            component,
        })
    }

    fn decode(&self, index: usize) -> Parsed<Values<'a>> {
        let accessor = &self.root.accessors[index];
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => fail!("type {other:?} is not read"),
        };
        let mut values = plain_values(accessor, self.dense_rows(accessor, width)?, accessor.count, width)?;
        if let Some(sparse) = &accessor.sparse {
            self.replace_sparse_rows(&mut values, sparse, accessor.component_type)?;
        }
        Ok(values)
    }

    fn dense_rows(&self, accessor: &Accessor, width: usize) -> Parsed<Dense<'a>> {
        if let Some(buffer_view) = accessor.buffer_view {
            let part = SparsePart {
                buffer_view,
                byte_offset: accessor.byte_offset,
                component_type: accessor.component_type,
            };
            return self.rows(&part, accessor.count, width);
        }
        // An accessor without a buffer view is all zeros, so no view limits its count. But it is used with another
        // accessor of the same length, and that one takes at least one bit per row, even when compressed.
        let all_bytes: usize = self.buffers.iter().flatten().map(Vec::len).sum();
        if accessor.count / 8 > all_bytes {
            fail!("its count of {} is more than the file can hold", accessor.count);
        }
        Ok(Dense::Zeros)
    }

    fn replace_sparse_rows(&self, values: &mut Values<'a>, sparse: &Sparse, component_type: u32) -> Parsed<()> {
        let replacements = SparsePart {
            component_type,
            ..sparse.values
        };
        values.replacements = self.rows(&replacements, sparse.count, values.width)?;
        let indices = self.rows(&sparse.indices, sparse.count, 1)?;
        for place in 0..sparse.count {
            let row = indices.number(place, 0, 1) as usize;
            if row >= values.count {
                fail!("a sparse index is out of range");
            }
            values.replaced.insert(row, place);
        }
        Ok(())
    }

    /// Wraps numbers that a codec (Draco) has decoded as the values of accessor `index`.
    pub fn decoded(&self, index: usize, numbers: Vec<f64>, width: usize) -> Parsed<Values<'a>> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let count = numbers.len() / width.max(1);
        plain_values(accessor, Dense::Decoded(numbers), count, width)
    }
}

/// Builds an accessor's values, without any sparse replacements.
fn plain_values<'a>(accessor: &Accessor, dense: Dense<'a>, count: usize, width: usize) -> Parsed<Values<'a>> {
    let one = Component::of(accessor.component_type)?.one;
    Ok(Values {
        dense,
        replaced: FxHashMap::default(),
        replacements: Dense::Zeros,
        count,
        width,
        one: (accessor.normalized && one > 1.0).then_some(one),
        fits_f32: !accessor.normalized && accessor.component_type != component::UNSIGNED_INT,
    })
}

/// Takes `length` bytes at `offset`, or `None` if they are out of range. Both come from the file, so they are not
/// added: their sum might overflow.
fn slice(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}
