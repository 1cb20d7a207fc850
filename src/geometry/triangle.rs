//! A watertight ray-triangle test with no epsilon.
//!
//! Each corner is projected along the ray onto a plane, where the ray is the origin. Two triangles that share an edge
//! compute the same two products for it, so exactly opposite signs, and a ray can't slip between them.

use glam::{DVec2, DVec3};

use super::Ray;

/// A ray, prepared for testing many triangles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tester {
    pub ray: Ray,
    across: [DVec3; 2],
}

/// Where a ray's line crosses a triangle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crossing {
    pub t: f64,
    /// The weights of the three corners.
    pub weights: DVec3,
    /// Whether the corners run counter-clockwise as the ray sees them.
    pub front: bool,
}

impl Tester {
    #[inline]
    pub fn new(ray: Ray) -> Self {
        let first = ray.direction.any_orthogonal_vector();
        Self { ray, across: [first, ray.direction.cross(first)] }
    }

    /// The crossing, edges included, wherever it lies on the line.
    #[inline(always)]
    pub fn intersect(&self, corners: &[DVec3; 3]) -> Option<Crossing> {
        let Ray { origin, direction } = self.ray;
        let (a, b, c) = (corners[0] - origin, corners[1] - origin, corners[2] - origin);
        let flatten = |p: DVec3| DVec2::new(p.dot(self.across[0]), p.dot(self.across[1]));
        let (fa, fb, fc) = (flatten(a), flatten(b), flatten(c));
        let areas = DVec3::new(fb.perp_dot(fc), fc.perp_dot(fa), fa.perp_dot(fb));
        let total = areas.element_sum();
        let inside = areas.cmpge(DVec3::ZERO).all() | areas.cmple(DVec3::ZERO).all();
        if !inside || total == 0.0 {
            return None;
        }
        let weights = areas * total.recip();
        // From the weights and not from the plane, so that a sliver's answer still lies on the sliver.
        let t = (a * weights.x + b * weights.y + c * weights.z).dot(direction) / direction.length_squared();
        Some(Crossing { t, weights, front: total < 0.0 })
    }
}

/// The counter-clockwise normal, twice as long as the triangle's area.
#[inline]
pub(crate) fn normal([a, b, c]: &[DVec3; 3]) -> DVec3 {
    (*b - *a).cross(*c - *a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_depth_and_side_match_paper() {
        let corners = [DVec3::ZERO, DVec3::X * 4.0, DVec3::Y * 4.0];
        let down = Tester::new(Ray { origin: DVec3::new(1.0, 2.0, 6.0), direction: DVec3::NEG_Z * 2.0 });
        let crossing = down.intersect(&corners).unwrap();
        assert_eq!((crossing.t, crossing.weights, crossing.front), (3.0, DVec3::new(0.25, 0.25, 0.5), true));
        assert!(!down.intersect(&[corners[0], corners[2], corners[1]]).unwrap().front);
    }

    #[test]
    fn no_ray_slips_through_a_shared_edge_at_any_scale() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..50_000 {
            let scale = 10f64.powi(round % 19 - 9);
            let along = 0.05 + 0.9 * rng.f64();
            let mut vector = || (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * scale;
            let (a, b, side, origin) = (vector(), vector(), vector(), vector() * 50.0);
            let tester = Tester::new(Ray { origin, direction: a.lerp(b, along) - origin });
            assert!(tester.intersect(&[a, b, a + side]).or(tester.intersect(&[b, a, b - side])).is_some());
        }
    }
}
