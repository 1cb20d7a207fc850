//! A plain triangle mesh, and the sides of its triangles.

use glam::DVec3;

use crate::geometry::in_range;

/// A direction that no model is aligned with. Its length is just under 1.
pub(super) const OBLIQUE: DVec3 = DVec3::new(0.5377, 0.7192, 0.4399);

#[derive(Default)]
pub(crate) struct Mesh {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, a number that the caller chooses, such as its material's index.
    pub tags: Vec<u32>,
}

/// One side of one triangle (a half-edge), stored as `3 * triangle + corner`, where the side starts at `corner`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side(pub u32);

impl Side {
    pub fn of_triangle(triangle: usize) -> [Self; 3] {
        [0, 1, 2].map(|corner| Self(3 * triangle as u32 + corner))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn triangle(self) -> usize {
        self.index() / 3
    }

    /// The side that starts where this one ends.
    pub fn next(self) -> Self {
        Self(self.0 - self.0 % 3 + (self.0 + 1) % 3)
    }
}

impl Mesh {
    /// Appends points, and triangles whose indices count from the first of those points. A triangle is left out if two
    /// of its corners coincide, or if one is not finite or is beyond the coordinate limit.
    pub fn append(&mut self, points: impl Iterator<Item = DVec3>, triangles: impl Iterator<Item = [u32; 3]>, tag: u32) {
        let first = self.points.len() as u32;
        self.points.extend(points);
        for triangle in triangles {
            let triangle = triangle.map(|vertex| first + vertex);
            let [a, b, c] = triangle.map(|vertex| self.points[vertex as usize]);
            if a != b && b != c && c != a && [a, b, c].into_iter().all(in_range) {
                self.triangles.push(triangle);
                self.tags.push(tag);
            }
        }
    }

    pub fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        (0..3 * self.triangles.len() as u32).map(Side)
    }

    /// The vertices at which a side starts and ends.
    pub fn ends(&self, side: Side) -> [u32; 2] {
        [side, side.next()].map(|side| self.triangles.as_flattened()[side.index()])
    }

    pub fn end_points(&self, side: Side) -> [DVec3; 2] {
        self.ends(side).map(|vertex| self.points[vertex as usize])
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|vertex| self.points[vertex as usize])
    }

    /// The triangle's normal, with a length of twice its area.
    pub fn area_normal(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }
}

/// A key that is equal for equal positions.
pub(crate) fn position_bits(point: DVec3) -> [u64; 3] {
    // Adding zero turns −0 into 0.
    (point + 0.0).to_array().map(f64::to_bits)
}
