//! How the BVH stores its boxes: in f32 relative to the BVH's centre, with four siblings side by side for SIMD.

use glam::{DVec3, Vec3, Vec4};

use crate::geometry::Bounds;

/// The index of the first maximum in a box's six face coordinates. The three minima come before it.
pub(in crate::geometry) const MAXIMA: usize = 3;

/// One box, as the coordinates of its faces: the least x, y and z, then the greatest.
pub(in crate::geometry) type Faces = [f32; 6];

/// The box that holds nothing.
pub(in crate::geometry) const NO_FACES: Faces = {
    let (min, max) = (f32::INFINITY, f32::NEG_INFINITY);
    [min, min, min, max, max, max]
};

/// Four sibling boxes. Each row is one of the six [`Faces`], and each lane is one box.
#[derive(Debug, Clone, Copy)]
pub(super) struct Group {
    pub rows: [Vec4; 6],
}

impl Group {
    pub const EMPTY: Self = Self {
        rows: [
            Vec4::INFINITY,
            Vec4::INFINITY,
            Vec4::INFINITY,
            Vec4::NEG_INFINITY,
            Vec4::NEG_INFINITY,
            Vec4::NEG_INFINITY,
        ],
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Faces {
        self.rows.map(|row| row[lane])
    }

    #[inline]
    pub fn set(&mut self, lane: usize, faces: Faces) {
        for (row, value) in self.rows.iter_mut().zip(faces) {
            row[lane] = value;
        }
    }

    /// Reads the group's two cache lines. Nothing waits for the result, so this is a prefetch that needs no `unsafe`.
    #[inline(always)]
    pub fn prefetch(&self) {
        std::hint::black_box(self.rows[0].x.to_bits() | self.rows[5].w.to_bits());
    }

    /// Whether a lane's box holds anything.
    #[inline(always)]
    pub fn is_occupied(&self, lane: usize) -> bool {
        self.rows[0][lane] <= self.rows[MAXIMA][lane]
    }

    /// The box that holds all four.
    #[inline]
    pub fn union(&self) -> Faces {
        std::array::from_fn(|row| {
            if row < MAXIMA {
                self.rows[row].min_element()
            } else {
                self.rows[row].max_element()
            }
        })
    }
}

/// Converts a box to f32 relative to `center`. Rounds outwards, so that the result contains the original box.
#[inline]
pub(in crate::geometry) fn narrow(bounds: Bounds, center: DVec3) -> Faces {
    if bounds.is_empty() {
        return NO_FACES;
    }
    let min = (bounds.min - center).as_vec3();
    let max = (bounds.max - center).as_vec3();
    [
        min.x.next_down(),
        min.y.next_down(),
        min.z.next_down(),
        max.x.next_up(),
        max.y.next_up(),
        max.z.next_up(),
    ]
}

/// Converts a stored f32 box, which is relative to `center`, back to f64.
#[inline]
pub(super) fn widen(faces: Faces, center: DVec3) -> Bounds {
    Bounds {
        min: Vec3::from_slice(&faces[..MAXIMA]).as_dvec3() + center,
        max: Vec3::from_slice(&faces[MAXIMA..]).as_dvec3() + center,
    }
}
