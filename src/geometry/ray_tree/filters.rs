//! Tests of a ray against eight boxes, triangles or spheres at once, in f32.
//!
//! All are conservative: they may accept what the ray misses, but never reject what it meets. In the comments, u is
//! f32's unit roundoff, and |v| is the largest magnitude among a vector's components.

use glam::{DVec3, Vec3};

use super::lanes::Lanes;
use super::layout::{Node, SpherePacket, TrianglePacket, WIDTH};
use crate::geometry::bvh::MAXIMA;
use crate::geometry::{MAX_COORDINATE, ROUNDOFF};

/// A box's entry and exit parameters each round three times: in the difference, the reciprocal and the product. So two
/// that are equal in truth differ by less than 7u. The rest covers the rounding of this factor's own product.
pub(super) const LATE: f32 = 1.0 + 12.0 * ROUNDOFF as f32;

/// Rounding the origin to f32 moves it by at most u |origin|. The boxes are widened by four times that.
const ORIGIN_ROUNDING: f64 = 4.0 * ROUNDOFF;

/// Padding, as a fraction of the island's extent, for f64's own roundings. It also keeps a ray that runs exactly along
/// a box's face inside that box.
const FACE_MARGIN: f64 = 64.0 * f64::EPSILON;

/// The largest reciprocal of a component of the direction. A ray that moves less along an axis is taken to move this
/// much, which shifts it by less than `FACE_MARGIN`.
const MAX_RECIPROCAL: f64 = 1e18;

/// A corner's projection along the ray errs by at most this fraction of its `reach`. See [`TriangleFilter::test`].
const PROJECTION_ROUNDING: f32 = 8.0 * ROUNDOFF as f32;

/// A corner's projection errs by at most this many steps of its packet's grid, on top of that.
const GRID_ERROR: f32 = 1.05;

/// The sphere test moves a centre by less than this fraction of the lengths that go into it: it rounds four times in
/// the offset, five times in the part along the ray, and three times in the part across it.
const SPHERE_ROUNDING: f32 = 32.0 * ROUNDOFF as f32;

/// A ray relative to an island's centre. Only parameters of 0 or more are of interest.
pub(super) struct CentredRay {
    pub origin: DVec3,
    /// At least |origin|, and at least the size of each term that `origin` was summed from.
    pub origin_size: f64,
    pub direction: DVec3,
    /// |direction|. The filters' parameters are multiplied by this, so that they fit f32 whatever the direction's length.
    pub speed: f64,
}

/// What the slab test needs of a ray on one axis.
#[derive(Clone, Copy)]
struct Slab<L> {
    is_backwards: bool,
    /// The origin, moved so that the ray enters early.
    enter_origin: L,
    /// The origin, moved so that the ray leaves late.
    leave_origin: L,
    enter_scale: L,
    leave_scale: L,
}

/// A ray, prepared for the slab test of boxes.
pub(super) struct BoxFilter<L> {
    slabs: [Slab<L>; 3],
}

impl<L: Lanes> BoxFilter<L> {
    #[inline(always)]
    pub fn new(ray: &CentredRay, extent: f64) -> Self {
        let pad = ORIGIN_ROUNDING * ray.origin_size + FACE_MARGIN * extent;
        Self {
            slabs: [
                Self::slab(ray, 0, pad),
                Self::slab(ray, 1, pad),
                Self::slab(ray, 2, pad),
            ],
        }
    }

    #[inline(always)]
    fn slab(ray: &CentredRay, axis: usize, pad: f64) -> Slab<L> {
        let step = ray.direction[axis];
        let scale = (ray.speed / step).clamp(-MAX_RECIPROCAL, MAX_RECIPROCAL) as f32;
        let pad = pad.copysign(step);
        Slab {
            is_backwards: step.is_sign_negative(),
            enter_origin: L::splat((ray.origin[axis] + pad) as f32),
            leave_origin: L::splat((ray.origin[axis] - pad) as f32),
            enter_scale: L::splat(scale),
            leave_scale: L::splat(scale * LATE),
        }
    }

    /// Returns one bit for each of a node's boxes that the ray may meet between `start` and `end`, and the parameter at
    /// which it enters each.
    #[inline(always)]
    pub fn test(&self, node: &Node, start: L, end: L) -> (u32, [f32; WIDTH]) {
        let (enter_x, leave_x) = self.on_axis(node, 0);
        let (enter_y, leave_y) = self.on_axis(node, 1);
        let (enter_z, leave_z) = self.on_axis(node, 2);
        let enter = enter_x.max(enter_y).max(enter_z.max(start));
        let leave = leave_x.min(leave_y).min(leave_z.min(end));
        (enter.at_most(leave) & node.occupied_lanes, enter.to_array())
    }

    #[inline(always)]
    fn on_axis(&self, node: &Node, axis: usize) -> (L, L) {
        let slab = &self.slabs[axis];
        // A ray that runs backwards enters by the maximum, and leaves by the minimum.
        let swap = usize::from(slab.is_backwards) * MAXIMA;
        let (base, step) = (L::splat(node.base[axis]), L::splat(node.step[axis]));
        let enter_face = base + L::from_u8(&node.rows[axis + swap]) * step;
        let leave_face = base + L::from_u8(&node.rows[axis + MAXIMA - swap]) * step;
        let enter = (enter_face - slab.enter_origin) * slab.enter_scale;
        let leave = (leave_face - slab.leave_origin) * slab.leave_scale;
        (enter, leave)
    }
}

/// A ray, prepared for projecting triangles along it. The projection is the shear of Woop, Benthin and Wald's
/// "Watertight Ray/Triangle Intersection" (2013), after which the ray is the origin of a plane.
pub(super) struct TriangleFilter {
    /// The axes in the order x, y, z, where z is the one along which the ray moves most.
    axes: [usize; 3],
    /// In the order of `axes`.
    origin: Vec3,
    /// How far the ray moves along x and y for each step along z. Neither exceeds 1.
    shear: [f32; 2],
    origin_size: f32,
}

/// A corner after the projection, and its distance from the ray's origin along z.
struct Projected<L> {
    x: L,
    y: L,
    z: L,
}

impl TriangleFilter {
    #[inline(always)]
    pub fn new(ray: &CentredRay) -> Self {
        let z = ray.direction.abs().max_position();
        let [x, y] = [(z + 1) % 3, (z + 2) % 3];
        let origin = ray.origin.as_vec3().to_array();
        let direction = ray.direction.to_array();
        Self {
            axes: [x, y, z],
            origin: Vec3::new(origin[x], origin[y], origin[z]),
            shear: [
                (direction[x] / direction[z]) as f32,
                (direction[y] / direction[z]) as f32,
            ],
            origin_size: ray.origin_size as f32,
        }
    }

    /// Returns one bit for each of a packet's triangles that the ray's line may cross.
    ///
    /// The line crosses a triangle if its three edge functions agree in sign. So a triangle is rejected only if one is
    /// surely negative and another surely positive. The margin is derived like this:
    ///
    /// - Let `width` be the largest projected coordinate, and `reach` = |origin| + the largest |z| + `width`.
    /// - A corner's offset from the origin errs by at most 2u `reach` from rounding, and by 0.51 steps of the grid.
    /// - A projected coordinate has two such errors, and rounds three times more. That makes 6u `reach` and 1.02 steps.
    /// - With `error` = 8u `reach` + 1.05 steps, an edge function errs by less than `error` × (4 `width` + 2 `error`).
    ///   The 2u that are to spare cover its own three roundings, and those of the f64 test.
    #[inline(always)]
    pub fn test<L: Lanes>(&self, packet: &TrianglePacket) -> u32 {
        let a: Projected<L> = self.project(packet, 0);
        let b: Projected<L> = self.project(packet, 1);
        let c: Projected<L> = self.project(packet, 2);
        let opposite_a = b.x * c.y - b.y * c.x;
        let opposite_b = c.x * a.y - c.y * a.x;
        let opposite_c = a.x * b.y - a.y * b.x;

        let width = largest(a.x, b.x, c.x).max(largest(a.y, b.y, c.y));
        let reach = L::splat(self.origin_size) + largest(a.z, b.z, c.z) + width;
        let error = L::splat(PROJECTION_ROUNDING) * reach + L::splat(GRID_ERROR * packet.grid.step);
        let margin = error * (L::splat(4.0) * width + error + error) + L::splat(f32::MIN_POSITIVE);

        let lowest = opposite_a.min(opposite_b).min(opposite_c);
        let highest = opposite_a.max(opposite_b).max(opposite_c);
        let has_negative = (lowest + margin).at_most(L::splat(0.0));
        let has_positive = margin.at_most(highest);
        // Beyond this width an edge function could overflow.
        let is_in_range = width.at_most(L::splat(MAX_COORDINATE as f32));
        !(has_negative & has_positive & is_in_range)
    }

    #[inline(always)]
    fn project<L: Lanes>(&self, packet: &TrianglePacket, corner: usize) -> Projected<L> {
        let rows = &packet.corners[corner];
        let [x, y, z] = self.axes;
        let step = L::splat(packet.grid.step);
        let x = L::from_u16(&rows[x]) * step + L::splat(packet.grid.base[x] - self.origin.x);
        let y = L::from_u16(&rows[y]) * step + L::splat(packet.grid.base[y] - self.origin.y);
        let z = L::from_u16(&rows[z]) * step + L::splat(packet.grid.base[z] - self.origin.z);
        Projected {
            x: x - L::splat(self.shear[0]) * z,
            y: y - L::splat(self.shear[1]) * z,
            z,
        }
    }
}

/// A ray, prepared for testing spheres.
pub(super) struct SphereFilter {
    origin: Vec3,
    /// Of unit length.
    direction: Vec3,
    /// The step in the filters' parameter for one unit of length.
    parameter_per_length: f32,
    origin_size: f32,
}

impl SphereFilter {
    #[inline(always)]
    pub fn new(ray: &CentredRay) -> Self {
        let direction = ray.direction / ray.speed;
        let parameter_per_length = direction.length_recip();
        Self {
            origin: ray.origin.as_vec3(),
            direction: (direction * parameter_per_length).as_vec3(),
            parameter_per_length: parameter_per_length as f32,
            origin_size: ray.origin_size as f32,
        }
    }

    /// Returns one bit for each of a packet's spheres that the ray's line may cross, and a parameter before which it
    /// does not enter each. Each sphere is enlarged by more than rounding can move it.
    #[inline(always)]
    pub fn test<L: Lanes>(&self, packet: &SpherePacket) -> (u32, [f32; WIDTH]) {
        let base = Vec3::from(packet.grid.base) - self.origin;
        let step = L::splat(packet.grid.step);
        let x = L::from_u16(&packet.centers[0]) * step + L::splat(base.x);
        let y = L::from_u16(&packet.centers[1]) * step + L::splat(base.y);
        let z = L::from_u16(&packet.centers[2]) * step + L::splat(base.z);
        let direction = [
            L::splat(self.direction.x),
            L::splat(self.direction.y),
            L::splat(self.direction.z),
        ];
        let along = x * direction[0] + y * direction[1] + z * direction[2];
        let aside = [
            x - along * direction[0],
            y - along * direction[1],
            z - along * direction[2],
        ];
        let aside_squared = aside[0] * aside[0] + aside[1] * aside[1] + aside[2] * aside[2];

        let radius = L::load(&packet.radii);
        let lengths = L::splat(self.origin_size) + largest(x, y, z) + radius;
        let enlarged = radius + lengths * L::splat(SPHERE_ROUNDING);
        let radius_squared = enlarged * enlarged + L::splat(f32::MIN_POSITIVE);
        // The minimum keeps ∞ − ∞ from making a NaN.
        let half_chord = (radius_squared - aside_squared.min(L::splat(f32::MAX))).sqrt();
        let enter = (along - half_chord) * L::splat(self.parameter_per_length);
        (aside_squared.at_most(radius_squared), enter.to_array())
    }
}

/// The largest magnitude of three, in each lane.
#[inline(always)]
fn largest<L: Lanes>(a: L, b: L, c: L) -> L {
    a.abs().max(b.abs()).max(c.abs())
}
