//! Triangles, with a watertight ray test that has no epsilon.
//!
//! Each corner is projected along the ray onto a plane, in which the ray is the origin. Two triangles that share an
//! edge compute the same two products for that edge. Their edge functions therefore have exactly opposite signs, and a
//! ray can't slip between them.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::{Geometry, Intersection, Segment, SurfacePoint};
use crate::geometry::{
    Contact, DrawnAs, Fit, Misfit, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View, clip, in_range,
};

/// A triangle. Its front face is the side from which the corners run counter-clockwise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [DVec3; 3],
}

/// The point on a triangle's sides that is nearest to a pixel in the image.
struct OutlinePoint {
    weights: DVec3,
    /// The distance from the pixel's centre, in pixels. Infinite if no side is in the image.
    distance: f64,
}

impl Triangle {
    /// The front face's normal. Its length is twice the triangle's area.
    #[inline]
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// The triangle's intersection with the ray's whole line, so `t` may be negative. A hit on an edge counts.
    #[inline(always)]
    pub fn crossing(&self, prepared: &PreparedRay) -> Option<Intersection> {
        let Ray { origin, direction } = prepared.ray;
        let a = self.corners[0] - origin;
        let b = self.corners[1] - origin;
        let c = self.corners[2] - origin;
        let flat_a = prepared.flatten(a);
        let flat_b = prepared.flatten(b);
        let flat_c = prepared.flatten(c);
        let areas = DVec3::new(
            flat_b.perp_dot(flat_c),
            flat_c.perp_dot(flat_a),
            flat_a.perp_dot(flat_b),
        );
        let total = areas.element_sum();
        let inside = areas.cmpge(DVec3::ZERO).all() | areas.cmple(DVec3::ZERO).all();
        if !inside || total == 0.0 {
            return None;
        }
        let weights = areas * total.recip();
        // `t` comes from the barycentric weights and not from the plane, so that a hit on a sliver lies on the sliver.
        let t = blend([a, b, c], weights).dot(direction) / direction.length_squared();
        Some(Intersection {
            t,
            weights,
            front: total < 0.0,
            aside: 0.0,
        })
    }

    /// The barycentric weights of the point where a ray's line meets the triangle's plane, inside the triangle or not.
    pub fn weights_in_plane(&self, ray: &Ray) -> Option<DVec3> {
        let normal = self.normal();
        let point = ray.at(ray.meets_plane(self.corners[0], normal)?);
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
        Some(areas / normal.length_squared())
    }

    #[cold]
    fn nearest_on_outline(&self, sample: &Sample, placement: &Placement) -> OutlinePoint {
        let mut best = OutlinePoint {
            weights: DVec3::X,
            distance: f64::INFINITY,
        };
        for &[from, to] in self.edges() {
            let side = Segment {
                ends: [self.corners[from], self.corners[to]],
            };
            if let Some(nearest) = side.nearest_in_image(sample.view, placement, 0.0, sample.position)
                && nearest.distance < best.distance
            {
                let weights = DVec3::AXES[from] * (1.0 - nearest.share) + DVec3::AXES[to] * nearest.share;
                best = OutlinePoint {
                    weights,
                    distance: nearest.distance,
                };
            }
        }
        best
    }
}

impl Geometry for Triangle {
    #[inline]
    fn is_sound(&self) -> bool {
        self.corners.iter().all(|&corner| in_range(corner)) && self.normal() != DVec3::ZERO
    }

    #[inline(always)]
    fn intersect(&self, ray: &PreparedRay, mut found: impl FnMut(Intersection)) {
        // The test is in the object's local space, so a mirroring transform has not flipped the winding.
        if let Some(intersection) = self.crossing(ray) {
            found(intersection);
        }
    }

    #[inline(always)]
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        SurfacePoint {
            point: ray.at(at.t),
            normal: placement.normal(self.normal()),
        }
    }

    #[inline(always)]
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, _depth: f64) -> Contact {
        let Sample { view, ray, .. } = sample;
        let placement = drawn_as.placement;
        let view_from_local = view.view_from(&placement.world_from_local);
        let in_view = self.corners.map(|corner| view_from_local.transform_point3(corner));
        // The transformed normal points out of the front face under a mirror too, so it needs no flip.
        let normal = placement.normal(self.normal());
        let shows_this_side = drawn_as.double_sided || normal.dot(ray.direction) < 0.0;
        let crossing = self.crossing(&PreparedRay::new(placement.local_ray(ray)));

        let contact_at = |weights: DVec3, point: DVec3, depth: f64, direction: DVec3, miss: f64| {
            let displacement = sample.displacement(drawn_as, depth);
            let tolerance = sample.tolerance(displacement, depth);
            let along_normal = sample.error_along(normal, depth, miss.min(tolerance), displacement);
            let in_depth = along_normal / normal.dot(direction).abs();
            let in_q = sample
                .precision
                .interpolation(view, &in_view, sample.position)
                .max(sample.storage(depth));
            let slack = sample.slack(depth, in_depth, in_q);
            Contact {
                fit: Fit::On,
                point,
                depth,
                slack,
                normal,
                weights,
                tolerance,
            }
        };
        if let Some(hit) = crossing
            && shows_this_side
            && view.w(hit.t) > 0.0
        {
            return contact_at(hit.weights, ray.at(hit.t), hit.t, ray.direction, 0.0);
        }

        // The ray does not hit a visible face, so use the nearest point on the triangle's outline instead.
        let OutlinePoint { weights, distance } = self.nearest_on_outline(sample, placement);
        let nearest = blend(in_view, weights);
        let direction = view.ray(view.position(nearest)).direction;
        let point = placement.point(blend(self.corners, weights));
        let contact = contact_at(weights, point, nearest.z, direction, distance);
        let fit = if distance > contact.tolerance {
            let meets_the_back = crossing.is_some() && !shows_this_side;
            if meets_the_back {
                Fit::Off(Misfit::BackFace)
            } else {
                Fit::Off(Misfit::Missed)
            }
        } else if shows_this_side || may_turn_over(view, &in_view, contact.tolerance) {
            Fit::Near
        } else {
            Fit::Off(Misfit::BackFace)
        };
        Contact { fit, ..contact }
    }

    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        self.nearest_on_outline(sample, drawn_as.placement).distance
    }

    #[inline]
    fn vertices(&self) -> &[DVec3] {
        &self.corners
    }

    fn edges(&self) -> &'static [[usize; 2]] {
        &[[0, 1], [1, 2], [2, 0]]
    }

    fn face_normal(&self) -> Option<DVec3> {
        Some(self.normal())
    }

    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        let view_from_local = selector.view.view_from(&drawn_as.placement.world_from_local);
        let in_view = self.corners.map(|corner| view_from_local.transform_point3(corner));
        let clipped = clip::triangle(&in_view, &selector.planes(0.0));
        let outline: ArrayVec<_, { clip::MAX_CORNERS }> = clipped
            .iter()
            .map(|corner| selector.view.position(corner.point))
            .collect();
        selector.overlap(&outline, 0.0)
    }
}

#[inline(always)]
fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// Whether a triangle in view space is so thin in the image that moving its corners could show its other side.
fn may_turn_over(view: &View, in_view: &[DVec3; 3], tolerance: f64) -> bool {
    let frustum = view.whole_frustum(0.0);
    // A clipped triangle is drawn as a fan, and any triangle of that fan may be thin.
    let is_outside = |&corner: &DVec3| frustum.iter().any(|plane| plane.height(corner) < 0.0);
    if in_view.iter().any(is_outside) {
        return true;
    }
    let [a, b, c] = in_view.map(|corner| view.position(corner));
    let perimeter = a.distance(b) + b.distance(c) + c.distance(a);
    (b - a).perp_dot(c - a).abs() <= tolerance * perimeter
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crossing(corners: [DVec3; 3], ray: Ray) -> Option<Intersection> {
        Triangle { corners }.crossing(&PreparedRay::new(ray))
    }

    #[test]
    fn weights_depth_and_side_match_paper() {
        let [a, b, c] = [DVec3::ZERO, DVec3::X * 4.0, DVec3::Y * 4.0];
        let down = Ray {
            origin: DVec3::new(1.0, 2.0, 6.0),
            direction: DVec3::NEG_Z * 2.0,
        };
        let hit = crossing([a, b, c], down).unwrap();
        assert_eq!(
            (hit.t, hit.weights, hit.front),
            (3.0, DVec3::new(0.25, 0.25, 0.5), true)
        );
        assert!(!crossing([a, c, b], down).unwrap().front);
    }

    #[test]
    fn no_ray_slips_through_a_shared_edge_at_any_scale() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..50_000 {
            let scale = 10f64.powi(round % 19 - 9);
            let along = 0.05 + 0.9 * rng.f64();
            let [a, b, side, eye] = [(); 4].map(|()| (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * scale);
            let origin = eye * 50.0;
            let ray = Ray {
                origin,
                direction: a.lerp(b, along) - origin,
            };
            assert!(
                crossing([a, b, a + side], ray)
                    .or(crossing([b, a, b - side], ray))
                    .is_some()
            );
        }
    }
}
