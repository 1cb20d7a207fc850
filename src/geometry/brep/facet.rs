//! What one facet answers about its true face.

use glam::DVec3;

use super::face::{Brep, Face, hint};
use super::surface::{Foot, Hint, Surface};
use crate::geometry::distance::on_triangle;
use crate::geometry::{Bounds, Intersection, Ray, Triangle};

/// A margin for f64's roundings in a point on a ray, as a fraction of the ray's origin and of the way along it.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// Searches from two facets find the same root to within this fraction of the coordinates.
const SEARCH_ERROR: f64 = 1e-11;

/// A facet with the face that it stands for. All is in the shape's own space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TrueFacet<'a> {
    pub face: &'a Face,
    pub triangle: Triangle,
    pub(super) hint: Hint,
}

impl Brep {
    /// The facet with an index, whose corners are `triangle`.
    #[inline]
    pub fn facet(&self, index: u32, triangle: Triangle) -> TrueFacet<'_> {
        let face = self.face_of(index);
        TrueFacet {
            face,
            triangle,
            hint: hint(&face.uvs, index - face.facets.start, &triangle.corners),
        }
    }
}

impl TrueFacet<'_> {
    /// Calls `found` for each crossing of the ray's line with the part of the face that this facet answers for. The
    /// weights are those of the facet's nearest point.
    pub fn intersect(&self, ray: &Ray, mut found: impl FnMut(Intersection)) {
        for t in self.face.surface.roots(ray, &self.hint, || self.span(ray)) {
            let point = ray.at(t);
            let rounding = ROUNDING * (ray.origin.length() + t.abs() * ray.direction.length());
            if let Some(on_facet) = self.answers_for(point, rounding) {
                let is_over_it = self.weights(point).min_element() >= 0.0;
                found(Intersection {
                    t,
                    weights: self.weights(on_facet).max(DVec3::ZERO),
                    front: self.foot(point).normal.dot(ray.direction) < 0.0,
                    aside: if is_over_it { 0.0 } else { on_facet.distance(point) },
                });
            }
        }
    }

    /// How far apart two facets may put the same crossing, beyond the rounding of a triangle's.
    pub fn search_error(&self) -> f64 {
        match self.face.surface {
            Surface::Plane { .. } | Surface::Cylinder { .. } | Surface::Sphere { .. } => 0.0,
            Surface::Cone { .. } | Surface::Torus { .. } | Surface::Free(_) => {
                SEARCH_ERROR * (self.hint.point.length() + Bounds::of(self.triangle.corners).size().length())
            }
        }
    }

    /// The foot of a nearby point on the face's surface, with the normal on the facet's front side.
    pub fn foot(&self, point: DVec3) -> Foot {
        let foot = self.face.surface.foot(point, &self.hint);
        Foot {
            normal: foot.normal * self.face.sense,
            ..foot
        }
    }

    /// The unit normal at a point that points away from the surface's centre or axis.
    pub fn bulge(&self, point: DVec3) -> DVec3 {
        self.face.surface.foot(point, &self.hint).normal
    }

    /// The nearest point of the face, as far as this facet can tell. The nearest of all facets' answers is the true one.
    pub fn nearest(&self, point: DVec3) -> Option<DVec3> {
        let foot = Some(self.foot(point).point).filter(|&foot| self.answers_for(foot, 0.0).is_some());
        let pieces = self.sides().filter_map(|side| self.face.piece_along(side));
        let candidates = foot.into_iter().chain(pieces.map(|piece| piece.nearest(point)));
        candidates.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }

    /// The farthest point of the face along a unit vector, as far as this facet can tell. It is the nearest one to a point far
    /// away in that direction. `size` is that of the whole solid.
    pub fn farthest(&self, direction: DVec3, size: f64) -> Option<DVec3> {
        /// How many sizes away that point is. Each search then leaves at most a thousandth of the error before it.
        const FAR: f64 = 1e3;
        let search = |from: DVec3| self.nearest(from + direction * FAR * size);
        let rough = search(self.triangle.corners[0])?;
        Some(search(rough).unwrap_or(rough))
    }

    pub fn sides(&self) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let [a, b, c] = self.triangle.corners;
        [[a, b], [b, c], [c, a]].into_iter()
    }

    /// Four triangles that follow the true face more closely, with a new corner over the middle of each side.
    pub fn quarters(&self) -> [Triangle; 4] {
        let [a, b, c] = self.triangle.corners;
        let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(|side| match self.face.piece_along(side) {
            Some(piece) => piece.nearest(side[0].midpoint(side[1])),
            None => self.foot(side[0].midpoint(side[1])).point,
        });
        [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]].map(|corners| Triangle { corners })
    }

    /// If this facet answers for a point of the surface: the facet's own point that is nearest to it.
    fn answers_for(&self, point: DVec3, rounding: f64) -> Option<DVec3> {
        let on_facet = on_triangle(point, self.triangle.corners);
        (on_facet.distance(point) <= self.face.reach + rounding && self.face.contains(point, rounding))
            .then_some(on_facet)
    }

    /// The barycentric weights of the place in the facet's plane that lies under a point.
    fn weights(&self, point: DVec3) -> DVec3 {
        let normal = self.triangle.normal();
        let [a, b, c] = self.triangle.corners.map(|corner| corner - point);
        DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal))) / normal.length_squared()
    }

    /// A range of the ray's parameter that holds all places within reach of the facet.
    fn span(&self, ray: &Ray) -> Option<[f64; 2]> {
        let normal = self.triangle.normal().normalize();
        let bounds = Bounds::of(self.triangle.corners);
        let corner = self.triangle.corners[0];
        let sides = self
            .sides()
            .map(|[from, to]| (from, (to - from).cross(normal).normalize()));
        let of_box = DVec3::AXES
            .into_iter()
            .flat_map(|axis| [(bounds.max, axis), (bounds.min, -axis)]);
        let reach = self.face.reach + ROUNDING * ray.origin.length();
        let [mut start, mut end] = [f64::MIN, f64::MAX];
        for (point, outward) in [(corner, normal), (corner, -normal)]
            .into_iter()
            .chain(sides)
            .chain(of_box)
        {
            let room = reach - outward.dot(ray.origin - point);
            let speed = outward.dot(ray.direction);
            if speed > 0.0 {
                end = end.min(room / speed);
            } else if speed < 0.0 {
                start = start.max(room / speed);
            }
            if start > end || (speed == 0.0 && room < 0.0) {
                return None;
            }
        }
        Some([start, end])
    }
}
