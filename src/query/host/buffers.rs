//! A host's vertex and index buffers in the host's own layout, and storage for geometry that it makes for one pick.

use glam::{DVec3, Vec3};

const POSITION_BYTES: usize = size_of::<[f32; 3]>();

/// The positions of a host's vertices. Slices and vectors of `[f32; 3]` convert to it.
#[derive(Debug, Clone, Copy)]
pub struct LentVertices<'a> {
    /// The vertex buffer, starting at the first vertex's position.
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> LentVertices<'a> {
    /// A vertex buffer in which each vertex takes `stride` bytes, and has three f32 at `offset`. The bytes need no
    /// alignment. A stride of 0 means that they are tightly packed.
    pub fn interleaved(bytes: &'a [u8], stride: usize, offset: usize) -> Self {
        Self {
            bytes: bytes.get(offset..).unwrap_or_default(),
            stride: if stride == 0 { POSITION_BYTES } else { stride },
        }
    }

    pub(crate) fn len(&self) -> usize {
        let last = self.bytes.len().checked_sub(POSITION_BYTES);
        last.map_or(0, |last| last / self.stride + 1)
    }

    pub(crate) fn get(&self, index: usize) -> Option<DVec3> {
        let from_vertex = self.bytes.get(index.checked_mul(self.stride)?..)?;
        let position: Vec3 = bytemuck::pod_read_unaligned(from_vertex.get(..POSITION_BYTES)?);
        Some(position.as_dvec3())
    }
}

impl<'a, Positions: AsRef<[[f32; 3]]> + ?Sized> From<&'a Positions> for LentVertices<'a> {
    fn from(positions: &'a Positions) -> Self {
        Self::interleaved(bytemuck::cast_slice(positions.as_ref()), POSITION_BYTES, 0)
    }
}

/// A host's index buffer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum LentIndices<'a> {
    /// No index buffer: the vertices are drawn in order.
    None,
    /// 16-bit indices.
    U16(&'a [u16]),
    /// 32-bit indices.
    U32(&'a [u32]),
}

/// Vertices in the order in which they are drawn.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    pub vertices: LentVertices<'a>,
    pub indices: LentIndices<'a>,
}

impl List<'_> {
    pub fn len(&self) -> usize {
        match self.indices {
            LentIndices::None => self.vertices.len(),
            LentIndices::U16(indices) => indices.len(),
            LentIndices::U32(indices) => indices.len(),
        }
    }

    /// The vertex positions of one primitive with `N` vertices, or `None` if an index is out of range.
    pub fn corners<const N: usize>(&self, primitive: u32) -> Option<[DVec3; N]> {
        let mut corners = [DVec3::ZERO; N];
        for (place, corner) in (primitive as usize * N..).zip(&mut corners) {
            let vertex = match self.indices {
                LentIndices::None => place,
                LentIndices::U16(indices) => usize::from(*indices.get(place)?),
                LentIndices::U32(indices) => *indices.get(place)? as usize,
            };
            *corner = self.vertices.get(vertex)?;
        }
        Some(corners)
    }
}

/// Keeps alive the data that a lending closure creates, such as a mesh that it skins, for as long as the pick needs it.
///
/// ```
/// # use truepick::{IdImage, Lent, Pick, Scratch};
/// # fn skin(object: u32) -> Vec<[f32; 3]> { Vec::new() }
/// fn pick(ids: &IdImage, indices: &[u32]) -> Option<Pick<u32>> {
///     let scratch = Scratch::new();
///     ids.confirm([320, 240], |texel| Some(Lent::mesh(scratch.keep(skin(texel.object)), indices)))
/// }
/// ```
pub struct Scratch<T>(typed_arena::Arena<Vec<T>>);

impl<T> Scratch<T> {
    /// Makes an empty scratch.
    pub fn new() -> Self {
        Self(typed_arena::Arena::new())
    }

    /// Stores a list, and returns a slice of it that is valid until the scratch is dropped.
    pub fn keep(&self, list: Vec<T>) -> &[T] {
        self.0.alloc(list)
    }
}

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> std::fmt::Debug for Scratch<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Scratch").finish_non_exhaustive()
    }
}
