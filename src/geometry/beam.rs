//! A ray with a width in pixels, for finding the lines and points that may cover a position in the image.
//!
//! On each axis, the beam's lower and upper sides move linearly with the view depth. So a box is tested as in a ray's
//! slab test: each face of the box gives one inequality, which narrows the range of depths.

use glam::DVec3;

use super::{Bounds, Placement, Ray, View};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Beam {
    ray: Ray,
    /// The world-space offsets from the ray to the beam's right and bottom sides, where the perspective divisor `w` is
    /// 1.
    sides: [DVec3; 2],
    perspective: bool,
}

/// A [`Beam`] between two view depths, ready for testing many boxes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PreparedBeam {
    /// The beam's highest and lowest coordinate on each axis, at depth 0.
    high: DVec3,
    low: DVec3,
    /// On each axis, the change in depth over which `high` rises by 1, and over which `low` falls by 1.
    rise: DVec3,
    fall: DVec3,
    near: f64,
    far: f64,
}

impl Beam {
    /// The beam that covers everything within `half_width` pixels of `ray`, which is one of the view's rays.
    #[inline]
    pub fn new(view: &View, ray: Ray, half_width: f64) -> Self {
        let steps = &view.offset_from_view;
        Self {
            ray,
            sides: [steps.x_axis * half_width, steps.y_axis * half_width],
            perspective: view.perspective,
        }
    }

    /// Transforms the beam from world space to an object's local space.
    #[inline]
    pub fn local(self, placement: &Placement) -> Self {
        let sides = self.sides.map(|side| placement.local_from_world * side);
        Self {
            ray: placement.local_ray(&self.ray),
            sides,
            ..self
        }
    }

    #[inline]
    pub fn between(self, near: f64, far: f64) -> PreparedBeam {
        let Ray { origin, direction } = self.ray;
        let half_width = self.sides[0].abs() + self.sides[1].abs();
        let at_start = if self.perspective { DVec3::ZERO } else { half_width };
        let growth = if self.perspective { half_width } else { DVec3::ZERO };
        // A side with zero speed is treated as moving outwards, too slowly to matter. That avoids an infinite rate.
        let depth_per_unit = |speed: DVec3| DVec3::select(speed.cmpeq(DVec3::ZERO), DVec3::MAX, speed.recip());
        PreparedBeam {
            high: origin + at_start,
            low: origin - at_start,
            rise: depth_per_unit(growth + direction),
            fall: depth_per_unit(growth - direction),
            near,
            far,
        }
    }
}

impl PreparedBeam {
    #[inline]
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        let mut enter = DVec3::splat(self.near);
        let mut leave = DVec3::splat(self.far);
        for (gap, rate) in [(bounds.min - self.high, self.rise), (self.low - bounds.max, self.fall)] {
            // At this depth, a side that moves outwards starts to overlap the box, and one that moves inwards stops.
            let depth = gap * rate;
            let moves_outwards = rate.cmpgt(DVec3::ZERO);
            enter = DVec3::select(moves_outwards, enter.max(depth), enter);
            leave = DVec3::select(moves_outwards, leave, leave.min(depth));
        }
        enter.max_element() <= leave.min_element()
    }
}
