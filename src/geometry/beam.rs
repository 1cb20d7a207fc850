//! A ray with a width in pixels, for finding the lines and points that may cover a position in the image.
//!
//! On each axis the beam's two sides move linearly with the view depth. A box is therefore tested as a ray is, by
//! narrowing a range of depths with one inequality a face.

use glam::DVec3;

use super::{Bounds, Placement, Ray, View};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Beam {
    ray: Ray,
    /// The world steps to its side, to the right and downwards, where `w` is 1.
    sides: [DVec3; 2],
    perspective: bool,
}

/// A [`Beam`] between two view depths, ready for testing many boxes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PreparedBeam {
    /// Its highest and lowest coordinates at depth 0.
    high: DVec3,
    low: DVec3,
    /// The depth in which the first rises by 1, and in which the second falls by 1.
    rise: DVec3,
    fall: DVec3,
    near: f64,
    far: f64,
}

impl Beam {
    /// All within `half_width` pixels of one of the view's rays.
    #[inline]
    pub fn new(view: &View, ray: Ray, half_width: f64) -> Self {
        let steps = &view.offset_from_view;
        Self {
            ray,
            sides: [steps.x_axis * half_width, steps.y_axis * half_width],
            perspective: view.perspective,
        }
    }

    /// The same in an object's own space.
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
        // A side that stands still is taken to move outwards, too slowly to matter.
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
            // A side that moves outwards reaches the face at this depth, and one that moves inwards leaves it.
            let depth = gap * rate;
            let moves_outwards = rate.cmpgt(DVec3::ZERO);
            enter = DVec3::select(moves_outwards, enter.max(depth), enter);
            leave = DVec3::select(moves_outwards, leave, leave.min(depth));
        }
        enter.max_element() <= leave.min_element()
    }
}
