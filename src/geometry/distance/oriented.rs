//! Boxes that are turned to fit what they hold. Around a tilted plate, such a box is as thin as the plate.

use glam::{DAffine3, DMat3, DVec3};

use crate::geometry::Bounds;

/// A box under any affine transform.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OrientedBox {
    pub center: DVec3,
    /// Its columns run from the centre to three of the faces.
    half_sides: DMat3,
    /// Its columns are the unit normals of those faces.
    normals: DMat3,
}

impl OrientedBox {
    /// A box whose sides are at right angles, and not zero.
    pub fn new(center: DVec3, half_sides: DMat3) -> Self {
        Self {
            center,
            half_sides,
            normals: with_unit_columns(half_sides),
        }
    }

    /// The box around some points that has one face across `normal`, and one side as nearly along `side` as can be.
    pub fn around(points: impl Iterator<Item = DVec3>, normal: DVec3, side: DVec3) -> Self {
        let z = normal.normalize_or(DVec3::Z);
        let y = z
            .cross(side)
            .try_normalize()
            .filter(|y| y.dot(z).abs() < f64::EPSILON * 8.0);
        let y = y.unwrap_or(z.any_orthonormal_vector());
        let normals = DMat3::from_cols(y.cross(z), y, z);
        let mut points = points.peekable();
        let origin = points.peek().copied().unwrap_or_default();
        let bounds = Bounds::of(points.map(|point| normals.transpose_mul_vec3(point - origin)));
        Self {
            center: origin + normals * bounds.center(),
            half_sides: normals * DMat3::from_diagonal(0.5 * bounds.size()),
            normals,
        }
    }

    /// `old_from_new` is the inverse of the transform's matrix.
    pub fn transformed(&self, new_from_old: &DAffine3, old_from_new: &DMat3) -> Self {
        Self {
            center: new_from_old.transform_point3(self.center),
            half_sides: new_from_old.matrix3 * self.half_sides,
            normals: with_unit_columns(old_from_new.transpose() * self.normals),
        }
    }

    /// How far it reaches from its centre along a unit vector.
    #[inline]
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.half_sides.transpose_mul_vec3(direction).abs().element_sum()
    }

    pub fn corners(&self) -> [DVec3; 8] {
        let sign = |corner: usize, bit: usize| if corner >> bit & 1 == 1 { 1.0 } else { -1.0 };
        std::array::from_fn(|corner| {
            self.center + self.half_sides * DVec3::from([0, 1, 2].map(|bit| sign(corner, bit)))
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.half_sides.abs() * DVec3::ONE)
    }

    /// The sum of the squares of its half sides, which is enough to tell the larger of two boxes.
    pub fn size(&self) -> f64 {
        (0..3).map(|axis| self.half_sides.col(axis).length_squared()).sum()
    }

    /// A lower bound on the distance between two boxes. It is negative if they may overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> f64 {
        let offset = other.center - self.center;
        let along = |direction: DVec3| offset.dot(direction).abs() - self.reach(direction) - other.reach(direction);
        // Gaps along three perpendicular axes would add up, but a sheared box's normals are not perpendicular.
        let mut gap = along(offset.normalize_or(DVec3::X));
        for axis in 0..3 {
            gap = gap
                .max(along(self.normals.col(axis)))
                .max(along(other.normals.col(axis)));
        }
        gap
    }
}

fn with_unit_columns(matrix: DMat3) -> DMat3 {
    DMat3::from_cols(
        matrix.x_axis.normalize(),
        matrix.y_axis.normalize(),
        matrix.z_axis.normalize(),
    )
}
