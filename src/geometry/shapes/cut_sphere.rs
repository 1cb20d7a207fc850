//! Whether a sphere that is clipped by planes overlaps a region of the image.
//!
//! Each plane cuts the sphere in a circle. The surface that remains consists of patches, bounded by arcs of those
//! circles. A patch overlaps a polygon if it lies inside the polygon, which any one point on its boundary shows, or if
//! it crosses a side of the polygon. The rays through a side form one more plane. So both tests come down to one
//! question: which arcs of a circle do the other planes keep?

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};

use crate::geometry::{Plane, Selector};

/// The unit sphere, placed in view space and cut by planes.
pub(super) struct CutSphere {
    view_from_unit: DAffine3,
    /// The clipping planes, in the unit sphere's space. Each one intersects the sphere.
    planes: Vec<Plane>,
}

impl CutSphere {
    /// `planes` are in view space.
    pub fn new(view_from_unit: DAffine3, planes: impl Iterator<Item = Plane>) -> Self {
        Self {
            view_from_unit,
            planes: planes.map(|plane| in_unit_space(&plane, &view_from_unit)).collect(),
        }
    }

    /// `sides` are those of the region's sides that may cross the sphere.
    pub fn reaches_into(&self, selector: &Selector, mut sides: impl Iterator<Item = [DVec2; 2]>) -> bool {
        let is_in_region = |point: DVec3| {
            let position = selector.view.position(self.view_from_unit.transform_point3(point));
            selector.region.contains(position)
        };
        for (index, plane) in self.planes.iter().enumerate() {
            let others = [&self.planes[..index], &self.planes[index + 1..]].concat();
            if points_on_kept_arcs(plane, &others).into_iter().any(is_in_region) {
                return true;
            }
        }
        sides.any(|side| self.crosses(selector, side))
    }

    /// Whether any ray through the image segment from `start` to `end` hits the part of the sphere that is kept.
    fn crosses(&self, selector: &Selector, [start, end]: [DVec2; 2]) -> bool {
        let plane_at =
            |position, inwards| in_unit_space(&selector.view.plane_at(position, inwards), &self.view_from_unit);
        let along = end - start;
        let mut limits = self.planes.clone();
        limits.push(plane_at(start, along));
        limits.push(plane_at(end, -along));
        !points_on_kept_arcs(&plane_at(start, along.perp()), &limits).is_empty()
    }
}

/// Transforms a view-space plane to the unit sphere's space. The result has a unit normal.
fn in_unit_space(plane: &Plane, view_from_unit: &DAffine3) -> Plane {
    let normal = view_from_unit.matrix3.transpose() * plane.normal;
    Plane {
        normal: normal / normal.length(),
        offset: plane.height(view_from_unit.translation) / normal.length(),
    }
}

/// `plane` cuts the unit sphere in a circle. Returns one point on each arc of that circle that all of `limits` keep.
fn points_on_kept_arcs(plane: &Plane, limits: &[Plane]) -> Vec<DVec3> {
    /// A tolerance far above f64's rounding on a unit sphere. Without it, a plane that is given twice could cut away
    /// its own circle.
    const ON_PLANE: f64 = 1e-12;
    let radius = (1.0 - plane.offset * plane.offset).sqrt();
    if radius.is_nan() {
        return Vec::new();
    }
    let center = -plane.normal * plane.offset;
    let (u, v) = plane.normal.any_orthonormal_pair();

    let mut angles = vec![0.0, TAU];
    for limit in limits {
        let slope = DVec2::new(limit.normal.dot(u), limit.normal.dot(v)) * radius;
        let half_arc = (-limit.height(center) / slope.length()).acos();
        if !half_arc.is_nan() {
            angles.push((slope.to_angle() - half_arc).rem_euclid(TAU));
            angles.push((slope.to_angle() + half_arc).rem_euclid(TAU));
        }
    }
    angles.sort_by(f64::total_cmp);
    let middle_of = |arc: &[f64]| {
        let (sine, cosine) = arc[0].midpoint(arc[1]).sin_cos();
        center + (u * cosine + v * sine) * radius
    };
    let is_kept = |point: &DVec3| limits.iter().all(|limit| limit.height(*point) >= -ON_PLANE);
    angles.windows(2).map(middle_of).filter(is_kept).collect()
}
