//! Ray traversal of the BVH.
//!
//! A cell's four children are tested at once, by the slab method in f32. The nearest is entered first, and the others
//! wait on a stack. Every rounding is allowed for, so a box may be entered needlessly but is never missed.
//!
//! A bundle of rays is traversed like a single ray. It enters a box as early as any of its rays does, and leaves as
//! late as any of them.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec4};

use super::boxes::{Group, MAXIMA};
use super::tree::{Bvh, Cell};
use crate::geometry::{Bounds, ROUNDOFF, Ray};

/// A margin for the slab test's relative error. The entry and exit parameters are each rounded five times.
const SLAB_ROUNDING: f32 = 12.0 * ROUNDOFF as f32;

/// Rounding the ray's origin to f32 shifts all faces equally, by less than this fraction of the origin's largest
/// coordinate.
const ORIGIN_ROUNDING: f64 = 4.0 * ROUNDOFF;

/// Padding, as a fraction of the tree's extent, so that a ray that runs exactly along a box's face still hits the box.
const FACE_MARGIN: f64 = 64.0 * f64::EPSILON;

/// The smallest magnitude allowed for a component of the ray's direction, so that its reciprocal is finite.
const MIN_STEP: f32 = 1e-18;

/// The size of the traversal stack. At most three siblings wait on each of at most sixteen levels.
const STACK_SIZE: usize = 52;

/// A cell that the ray meets, and the parameter at which it enters.
#[derive(Clone, Copy)]
struct Entry {
    enter: f32,
    cell: Cell,
}

type Stack = ArrayVec<Entry, STACK_SIZE>;

/// A set of rays: all those whose origin lies in one box and whose direction lies in another.
pub(crate) struct Bundle {
    /// The central ray, whose origin and direction are the centres of the two boxes.
    ray: Ray,
    origin_spread: DVec3,
    direction_spread: DVec3,
}

impl Bundle {
    /// The bundle that contains the four rays, or `None` if their directions differ in sign on some axis. If the
    /// directions differ at all, the bundle is valid only ahead of the origins, at parameters of 0 or more.
    pub fn around(rays: [Ray; 4]) -> Option<Self> {
        let origins = Bounds::of(rays.map(|ray| ray.origin));
        let directions = Bounds::of(rays.map(|ray| ray.direction));
        let goes_both_ways = directions.min.cmplt(DVec3::ZERO) & directions.max.cmpge(DVec3::ZERO);
        (!goes_both_ways.any()).then(|| Self {
            ray: Ray {
                origin: origins.center(),
                direction: directions.center(),
            },
            origin_spread: origins.size() / 2.0,
            direction_spread: directions.size() / 2.0,
        })
    }
}

/// What the slab test needs of a ray on one axis. Each vector has the same value in all lanes.
#[derive(Clone, Copy)]
struct Slab {
    /// The rows of a [`Group`] that hold the faces by which the ray enters and leaves.
    enter_row: usize,
    leave_row: usize,
    /// The origin, moved so that the ray enters early.
    enter_origin: Vec4,
    /// The origin, moved so that the ray leaves late.
    leave_origin: Vec4,
    /// The reciprocal of the direction on this axis: of a bundle's fastest ray for entering, and its slowest for
    /// leaving.
    enter_scale: Vec4,
    leave_scale: Vec4,
}

impl Slab {
    #[inline(always)]
    fn new(axis: usize, origin: f64, direction: f32, pad: f64) -> Self {
        let step = direction.abs().max(MIN_STEP).copysign(direction);
        let pad = pad.copysign(step.into());
        // A ray that runs backwards enters by the maximum, and leaves by the minimum.
        let swap = usize::from(step < 0.0) * MAXIMA;
        Self {
            enter_row: axis + swap,
            leave_row: axis + MAXIMA - swap,
            enter_origin: Vec4::splat((origin + pad) as f32),
            leave_origin: Vec4::splat((origin - pad) as f32),
            enter_scale: Vec4::splat(step.recip()),
            leave_scale: Vec4::splat(step.recip()),
        }
    }

    /// Widens the slab to cover all rays whose direction on this axis is within `spread` of `direction`.
    fn spread(self, direction: f64, spread: f64) -> Self {
        let scale = |step: f64| Vec4::splat((step as f32).max(MIN_STEP).recip()).copysign(self.enter_scale);
        Self {
            enter_scale: scale(direction.abs() + spread),
            leave_scale: scale(direction.abs() - spread),
            ..self
        }
    }
}

/// Which of four sibling boxes a ray meets, and where.
struct Hits {
    /// One bit for each lane whose box the ray hits and that `take` has not yet returned.
    lanes: u32,
    enter: [f32; 4],
}

impl Hits {
    #[inline(always)]
    fn any(&self) -> bool {
        self.lanes != 0
    }

    /// Removes the lowest lane that was hit, and returns it as a child of `parent`. At least one must be left.
    #[inline(always)]
    fn take(&mut self, parent: Cell) -> Entry {
        // The mask spares a bounds check.
        let lane = self.lanes.trailing_zeros() & 3;
        self.lanes &= self.lanes - 1;
        Entry {
            enter: self.enter[lane as usize],
            cell: parent.child(lane),
        }
    }
}

impl Bvh {
    /// Calls `visit` with the slots of every leaf that the ray may hit between `near` and `far`, roughly near to far.
    /// `visit` also gets the current `far`, and returns the `far` to continue with. Returns the final `far`.
    #[inline]
    pub fn cast(&self, ray: &Ray, near: f64, far: f64, visit: impl FnMut(Range<u32>, f64) -> f64) -> f64 {
        let speed = ray.direction.abs().max_element();
        self.follow(&self.slabs(ray, speed, DVec3::ZERO), speed, near, far, visit)
    }

    /// Calls `visit` with the slots of every leaf that any ray of the bundle may hit between `near` and `far`. `visit`
    /// also gets the current `far`, and returns the `far` to continue with. Returns the final `far`.
    #[inline]
    pub fn cast_bundle(&self, bundle: &Bundle, near: f64, far: f64, visit: impl FnMut(Range<u32>, f64) -> f64) -> f64 {
        let Bundle { ray, .. } = bundle;
        let speed = ray.direction.abs().max_element();
        let mut slabs = self.slabs(ray, speed, bundle.origin_spread);
        for (axis, slab) in slabs.iter_mut().enumerate() {
            *slab = slab.spread(ray.direction[axis] / speed, bundle.direction_spread[axis] / speed);
        }
        self.follow(&slabs, speed, near, far, visit)
    }

    /// The traversal loop. `slabs` hold the ray's direction divided by `speed`, so that it fits f32. Ray parameters are
    /// therefore multiplied by `speed` before the slab test.
    #[inline(always)]
    fn follow(
        &self,
        slabs: &[Slab; 3],
        speed: f64,
        near: f64,
        mut far: f64,
        mut visit: impl FnMut(Range<u32>, f64) -> f64,
    ) -> f64 {
        let start = Vec4::splat((near * speed) as f32);
        let mut end = padded((far * speed) as f32);

        let mut stack = Stack::new();
        let mut cell = self.root();
        loop {
            if cell.is_leaf() {
                far = visit(self.slots(cell), far);
                end = padded((far * speed) as f32);
            } else {
                self.prefetch_below(cell);
                let hits = intersect(slabs, self.group_under(cell), start, end);
                if hits.any() {
                    cell = take_nearest(cell, hits, &mut stack);
                    continue;
                }
            }
            match pop_before(end, &mut stack) {
                Some(next) => cell = next,
                None => return far,
            }
        }
    }

    /// Prepares the ray for the slab test on each axis, in f32 relative to the tree's centre.
    #[inline(always)]
    fn slabs(&self, ray: &Ray, speed: f64, origin_spread: DVec3) -> [Slab; 3] {
        let origin = ray.origin - self.center();
        let direction = (ray.direction * speed.recip()).as_vec3();
        let largest = (origin.abs() + origin_spread).max_element();
        let pad = origin_spread + (ORIGIN_ROUNDING * largest + FACE_MARGIN * f64::from(self.extent()));
        std::array::from_fn(|axis| Slab::new(axis, origin[axis], direction[axis], pad[axis]))
    }
}

/// The slab test of four boxes, for the part of the ray from `start` to `end`.
#[inline(always)]
fn intersect(slabs: &[Slab; 3], group: &Group, start: Vec4, end: f32) -> Hits {
    let mut enter = start;
    let mut leave = Vec4::splat(end);
    for slab in slabs {
        enter = enter.max((group.rows[slab.enter_row] - slab.enter_origin) * slab.enter_scale);
        leave = leave.min((group.rows[slab.leave_row] - slab.leave_origin) * slab.leave_scale);
    }
    leave += leave.abs() * SLAB_ROUNDING;
    Hits {
        lanes: enter.cmple(leave).bitmask(),
        enter: enter.to_array(),
    }
}

/// Returns the nearest child that was hit. Pushes the other hit children on the stack, with the nearer ones on top.
#[inline(always)]
fn take_nearest(parent: Cell, mut hits: Hits, stack: &mut Stack) -> Cell {
    let first_sibling = stack.len();
    let mut nearest = hits.take(parent);
    while hits.any() {
        let other = hits.take(parent);
        let is_nearer = other.enter < nearest.enter;
        let farther = if is_nearer { nearest } else { other };
        nearest = if is_nearer { other } else { nearest };

        stack.push(farther);
        let mut place = stack.len() - 1;
        while place > first_sibling && stack[place - 1].enter < stack[place].enter {
            stack.swap(place - 1, place);
            place -= 1;
        }
    }
    nearest.cell
}

/// Pops the stack until it finds a cell that the ray enters at or before `end`, and returns that cell.
#[inline(always)]
fn pop_before(end: f32, stack: &mut Stack) -> Option<Cell> {
    while let Some(entry) = stack.pop() {
        if entry.enter <= end {
            return Some(entry.cell);
        }
    }
    None
}

/// Increases a ray parameter by the slab test's largest rounding error.
#[inline]
fn padded(parameter: f32) -> f32 {
    parameter + parameter.abs() * SLAB_ROUNDING
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Sphere;

    /// Where the ray enters a sphere that lies ahead of it, or else infinity.
    fn entry(ray: &Ray, center: DVec3, radius: f64) -> f64 {
        let sphere = Sphere { center, radius };
        match sphere.passage(ray).roots() {
            Some([enter, _]) if enter >= 0.0 => enter,
            _ => f64::INFINITY,
        }
    }

    #[test]
    fn the_cast_finds_what_brute_force_finds_also_after_refits() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (count, scale, origin) in [(1, 1.0, 0.0), (5, 1e-6, 0.0), (700, 1.0, 6.4e6), (3000, 1e7, -3e9)] {
            let mut point = || (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * scale + origin;
            let radius = 0.03 * scale;
            let mut centers: Vec<_> = (0..count).map(|_| point()).collect();
            let mut order: Vec<u32> = (0..count).collect();
            Bvh::sort(&mut order, 1, |index| Bounds::of([centers[index as usize]]));
            let index_in = |slot: u32| order[slot as usize] as usize;
            let ball = |center| Bounds::around(center, DVec3::splat(radius));
            let mut bvh = Bvh::new(count, 1, centers[0], |slots| ball(centers[index_in(slots.start)]));
            for round in 0..2000 {
                let slot = round % count;
                let moved = point();
                centers[index_in(slot)] = moved;
                bvh.refit(slot, ball(moved));

                // Every third ray runs along an axis, and all graze their target.
                let from = if round % 3 == 0 {
                    moved + DVec3::Z * scale
                } else {
                    point()
                };
                let side = (moved - from).any_orthogonal_vector().normalize() * radius * 0.999;
                let ray = Ray {
                    origin: from + side,
                    direction: moved - from,
                };

                let mut expected = f64::INFINITY;
                for &center in &centers {
                    expected = expected.min(entry(&ray, center, radius));
                }
                let found = bvh.cast(&ray, 0.0, f64::INFINITY, |slots, far| {
                    entry(&ray, centers[index_in(slots.start)], radius).min(far)
                });
                assert_eq!(found, expected);
            }
        }
    }
}
