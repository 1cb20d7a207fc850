//! A second copy of a large mesh's triangles, each whole and in slot order.
//!
//! A pick there spends its time waiting for memory: for the indices, then the vertices that they name, and then the
//! triangle's number. With this copy it waits once. It costs 40 bytes a triangle.

use glam::Vec3;
use rayon::prelude::*;

/// A smaller mesh stays in the cache anyway, and in a larger one a microsecond is not worth the memory.
const WORTHWHILE: std::ops::Range<usize> = 1 << 18..1 << 22;

#[derive(Debug, Clone)]
pub(super) struct CopiedTriangle {
    pub corners: [Vec3; 3],
    /// Its place in the source.
    pub index: u32,
}

/// Empty if the copy is not worth while. The triangles are in slot order already.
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
