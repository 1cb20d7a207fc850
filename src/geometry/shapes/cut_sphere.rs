//! Whether the part of a sphere's surface that some planes keep reaches into a region of the image.
//!
//! The kept surface is made of patches, whose rims are arcs of the circles in which the planes cut the sphere. A patch
//! reaches into a polygon if it lies inside it, which any one point of its rim shows, or if it crosses a side. The rays
//! through a side sweep one more plane, so both tests ask which arcs of a circle the other planes keep.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};

use crate::geometry::{Plane, Selector};

/// The unit sphere, placed in view space and cut by planes.
pub(super) struct CutSphere {
    view_from_unit: DAffine3,
    /// In the unit sphere's space. Each one cuts it.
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

    pub fn reaches_into(&self, selector: &Selector) -> bool {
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
        selector.region.sides().any(|side| self.crosses(selector, side))
    }

    /// Whether a ray through some point of a line in the image meets the kept surface.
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

/// The result has a unit normal.
fn in_unit_space(plane: &Plane, view_from_unit: &DAffine3) -> Plane {
    let normal = view_from_unit.matrix3.transpose() * plane.normal;
    Plane {
        normal: normal / normal.length(),
        offset: plane.height(view_from_unit.translation) / normal.length(),
    }
}

/// A point on each arc that `limits` keep of the circle in which `plane` cuts the unit sphere.
fn points_on_kept_arcs(plane: &Plane, limits: &[Plane]) -> Vec<DVec3> {
    /// Far above f64's rounding on a unit sphere. It keeps the circle of a plane that is given twice.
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
