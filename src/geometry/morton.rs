//! Sorting points along a Z-order (Morton) curve. Queries that are near each other then read the same part of a BVH, which
//! is already in the cache.

use glam::DVec3;
use rayon::prelude::*;

use super::{Bounds, in_range};

/// A grid over some points, whose cells are numbered along the curve.
pub(crate) struct Morton {
    corner: DVec3,
    cells_per_unit: f64,
}

impl Morton {
    /// The number of bits in a code: ten for each axis.
    pub const BITS: u32 = 30;
    const LAST_CELL: u32 = (1 << (Self::BITS / 3)) - 1;

    pub fn over(points: &[DVec3]) -> Self {
        let bounds = Bounds::of(points.iter().copied().filter(|&point| in_range(point)));
        Self {
            corner: bounds.min,
            cells_per_unit: f64::from(Self::LAST_CELL) / bounds.size().max_element(),
        }
    }

    #[inline]
    pub fn code(&self, point: DVec3) -> u32 {
        let cell = ((point - self.corner) * self.cells_per_unit).as_uvec3() & Self::LAST_CELL;
        spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z)
    }
}

/// Puts two zeros between each two of ten bits.
#[inline]
fn spread(bits: u32) -> u32 {
    let bits = (bits | bits << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

/// The indices of some items, sorted by their codes.
pub(crate) fn order_by_code<T: Sync>(items: &[T], code: impl Fn(&T) -> u32 + Sync) -> Vec<u32> {
    let key = |(index, item): (usize, &T)| u64::from(code(item)) << 32 | index as u64;
    let mut keys: Vec<u64> = items.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}
