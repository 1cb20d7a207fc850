//! Rays and planes, and where they meet.

use glam::{DVec2, DVec3};

/// Two lines count as parallel if the squared sine of their angle is below this. Such a sine is only rounding noise in
/// the directions, so their closest approach would be noise too.
const PARALLEL_SINE_SQUARED: f64 = 1e-24;

/// The points `origin + t · direction`. The direction need not have unit length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ray {
    /// Where `t` is 0.
    pub origin: DVec3,
    /// The step for one unit of `t`.
    pub direction: DVec3,
}

impl Ray {
    /// The point at parameter `t`.
    #[inline]
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }

    /// The parameter at which the ray's line meets the plane through `point`, unless the two are parallel.
    pub(crate) fn meets_plane(&self, point: DVec3, normal: DVec3) -> Option<f64> {
        let t = (point - self.origin).dot(normal) / self.direction.dot(normal);
        t.is_finite().then_some(t)
    }

    /// Where this line and `other` come nearest to each other, unless they are parallel.
    pub(crate) fn closest_approach(&self, other: &Self) -> Option<Approach> {
        let across = self.direction.cross(other.direction);
        let lengths_squared = self.direction.length_squared() * other.direction.length_squared();
        let sine_squared = across.length_squared() / lengths_squared;
        if sine_squared > PARALLEL_SINE_SQUARED {
            let offset = other.origin - self.origin;
            Some(Approach {
                t: offset.cross(other.direction).dot(across) / across.length_squared(),
                other_t: offset.cross(self.direction).dot(across) / across.length_squared(),
            })
        } else {
            None
        }
    }
}

/// Where two lines come nearest, as a parameter on each.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Approach {
    pub t: f64,
    pub other_t: f64,
}

/// A ray with two precomputed directions perpendicular to it, for testing many triangles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PreparedRay {
    pub ray: Ray,
    across: [DVec3; 2],
}

impl PreparedRay {
    #[inline]
    pub fn new(ray: Ray) -> Self {
        let first = ray.direction.any_orthogonal_vector();
        Self {
            ray,
            across: [first, ray.direction.cross(first)],
        }
    }

    /// Projects an offset from the ray's origin onto the plane perpendicular to the ray.
    #[inline(always)]
    pub fn flatten(&self, offset: DVec3) -> DVec2 {
        DVec2::new(offset.dot(self.across[0]), offset.dot(self.across[1]))
    }
}

/// A section plane. It keeps the points where `normal · point + offset ≥ 0`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// Points to the side that is kept. Any length but zero.
    pub normal: DVec3,
    /// The plane's value at the world origin.
    pub offset: f64,
}

impl Plane {
    pub(crate) fn through(point: DVec3, normal: DVec3) -> Self {
        Self {
            normal,
            offset: -normal.dot(point),
        }
    }

    /// The point's signed distance from the plane, multiplied by the normal's length. Positive on the kept side.
    #[inline]
    pub(crate) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }
}
