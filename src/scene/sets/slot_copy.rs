//! A second copy of a large mesh's triangles, in slot order, with each triangle's positions and index stored together.
//!
//! A pick in a large mesh spends its time on cache misses: for the vertex indices, then for the vertices, and then for
//! the triangle's source index. With this copy there is one miss. It costs 40 bytes per triangle.

use glam::Vec3;
use rayon::prelude::*;

/// The triangle counts for which the copy is made. A smaller mesh stays in the CPU cache anyway. For a larger one,
/// saving a microsecond is not worth the memory.
const WORTHWHILE: std::ops::Range<usize> = 1 << 18..1 << 22;

#[derive(Debug, Clone)]
pub(super) struct CopiedTriangle {
    pub corners: [Vec3; 3],
    /// The triangle's index in the source.
    pub index: u32,
}

/// Copies `triangles`, which must be in slot order. Returns an empty list if their count is outside `WORTHWHILE`.
pub(super) fn copy_triangles(positions: &[Vec3], triangles: &[[u32; 3]], index_of_slot: &[u32]) -> Vec<CopiedTriangle> {
    if !WORTHWHILE.contains(&triangles.len()) {
        return Vec::new();
    }
    let copy = |(triangle, &index): (&[u32; 3], &u32)| CopiedTriangle {
        corners: triangle.map(|vertex| positions[vertex as usize]),
        index,
    };
    triangles.par_iter().zip(index_of_slot).map(copy).collect()
}
