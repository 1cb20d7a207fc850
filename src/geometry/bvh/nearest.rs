//! Searching the BVH for what is nearest to a point.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec4};

use super::boxes::MAXIMA;
use super::tree::{Bvh, Cell};
use crate::geometry::ROUNDOFF;

/// Rounding the point to f32 moves it by at most a quarter of this fraction of its largest coordinate.
const POINT_ROUNDING: f64 = 4.0 * ROUNDOFF;
/// The square of a distance to a box rounds fewer times than this factor allows for.
const SQUARE_ROUNDING: f64 = 1.0 + 16.0 * ROUNDOFF;
/// At most three siblings wait on each of at most sixteen levels.
const STACK_SIZE: usize = 52;

impl Bvh {
    /// Calls `visit` with the slots of every leaf that may lie within `limit` of a point, roughly nearest first. `visit`
    /// also gets the current limit, and returns the one to continue with.
    ///
    /// A step along an axis counts as at least `stretch` times its length, which suits a shape that is scaled.
    #[inline]
    pub fn nearest(&self, point: DVec3, stretch: DVec3, mut limit: f64, mut visit: impl FnMut(Range<u32>, f64) -> f64) {
        let offset = point - self.center();
        let pad = POINT_ROUNDING * offset.abs().max_element();
        let [above, below] = [offset + pad, offset - pad].map(|place| place.as_vec3().to_array().map(Vec4::splat));
        let greatest = stretch.max_element();
        let weights = (stretch / greatest).as_vec3().to_array().map(Vec4::splat);
        let squared = |limit: f64| ((limit / greatest).powi(2) * SQUARE_ROUNDING) as f32 + f32::MIN_POSITIVE;

        let mut limit_squared = squared(limit);
        let mut stack = ArrayVec::<(f32, Cell), STACK_SIZE>::new();
        stack.push((0.0, self.root()));
        while let Some((distance_squared, cell)) = stack.pop() {
            if distance_squared > limit_squared {
                continue;
            }
            if cell.is_leaf() {
                limit = visit(self.slots(cell), limit);
                limit_squared = squared(limit);
                continue;
            }
            let rows = &self.group_under(cell).rows;
            let mut sums = Vec4::ZERO;
            for axis in 0..3 {
                let gap = (rows[axis] - above[axis]).max(below[axis] - rows[axis + MAXIMA]);
                let gap = gap.max(Vec4::ZERO) * weights[axis];
                sums += gap * gap;
            }
            let mut lanes = (sums.cmple(Vec4::splat(limit_squared)) & rows[0].cmple(rows[MAXIMA])).bitmask();
            let sums = sums.to_array();

            // An insertion sort keeps the nearer siblings on top.
            let first_sibling = stack.len();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() % 4;
                lanes &= lanes - 1;
                let entry = (sums[lane as usize], cell.child(lane));
                let mut place = stack.len();
                stack.push(entry);
                while place > first_sibling && stack[place - 1].0 < entry.0 {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                stack[place] = entry;
            }
        }
    }
}
