//! How large a mesh's triangles are, which decides whether the compute rasteriser can draw them.

use glam::DVec3;

/// A chunk keeps the sizes of each run of this many slots.
pub(crate) const RUN: u32 = 256;

/// The extremes among some triangles, in their mesh's own units. Both are 0 if there are none.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sizes {
    pub longest_side: f32,
    /// The side of a square with the largest triangle's area.
    pub largest_square: f32,
}

impl Sizes {
    pub fn of(triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let mut side_squared = 0f64;
        let mut normal_squared = 0f64;
        for [a, b, c] in triangles {
            let sides = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
            side_squared = side_squared.max(sides.max_element());
            normal_squared = normal_squared.max((b - a).cross(c - a).length_squared());
        }
        Self {
            longest_side: side_squared.sqrt() as f32,
            largest_square: (0.5 * normal_squared.sqrt()).sqrt() as f32,
        }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            longest_side: self.longest_side.max(other.longest_side),
            largest_square: self.largest_square.max(other.largest_square),
        }
    }
}
