//! Batches of free rays: first hits within a range, and whether pairs of points see each other.

use std::sync::OnceLock;

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::maps::{Layers, Maps, Seen};
use crate::error::{Result, ensure};
use crate::geometry::{Morton, Order, Ray, in_range, order_by_code};
use crate::query::cast::crossing::{Crossing, Probe};
use crate::query::{Hit, Verdict};
use crate::scene::{Scene, World};

/// How many rays one parallel task casts.
const RAYS_PER_TASK: usize = 1024;
/// A margin for f64's roundings in a point that was found on a surface, and in finding that surface again, as a fraction of
/// the coordinates that go into both.
const ON_SURFACE: f64 = 64.0 * f64::EPSILON;

/// The part of a ray that lies between two distances from its origin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RaySpan {
    /// The ray. The length of its direction does not matter.
    pub ray: Ray,
    /// The distance at which it starts to meet things, in world units.
    pub near: f64,
    /// The distance at which it ends, in world units. It may be infinite.
    pub far: f64,
}

impl RaySpan {
    #[inline]
    fn check(&self) -> Result<()> {
        let Ray { origin, direction } = self.ray;
        ensure!(
            direction.length_squared().is_normal(),
            "a ray's direction must be finite and not zero, and one is {direction}"
        );
        ensure!(origin.is_finite(), "a ray's origin must be finite, and one is {origin}");
        ensure!(
            self.near >= 0.0 && self.far >= self.near,
            "a ray needs 0 <= near <= far, and one has near {} and far {}",
            self.near,
            self.far
        );
        Ok(())
    }

    #[inline]
    fn cast(&self, world: &World, skip: usize) -> Option<Hit> {
        let speed = self.ray.direction.length();
        let probe = Probe::free(self.ray, self.near / speed, self.far / speed);
        let crossing = match skip {
            0 => world.first(&probe, f64::MAX, Order::NearestFirst)?,
            _ => *world.distinct_crossings(&probe).get(skip)?,
        };
        Some(crossing.hit(&self.ray, None))
    }
}

impl Scene {
    /// Runs [`cast_ray`](Self::cast_ray) for many rays, on all cores. The maps have one row, with an entry for each
    /// ray. Each depth is the distance from that ray's origin.
    ///
    /// # Errors
    /// If a ray is not finite or has no direction, the layers include colours, or the maps would not fit in memory.
    pub fn cast_rays(&self, rays: &[Ray], layers: Layers) -> Result<Maps> {
        let whole = |index: usize| RaySpan {
            ray: rays[index],
            near: 0.0,
            far: f64::INFINITY,
        };
        self.cast_spans(rays.len(), whole, 0, layers)
    }

    /// Casts `count` rays within their ranges, on all cores. `span` gives the ray for each index. Each ray passes through
    /// the first `skip` surfaces in its range, so with 1 it finds the second. The maps are those of
    /// [`cast_rays`](Self::cast_rays).
    ///
    /// # Errors
    /// As [`cast_rays`](Self::cast_rays), or if a range is negative or backwards.
    pub fn cast_spans(
        &self,
        count: usize,
        span: impl Fn(usize) -> RaySpan + Sync,
        skip: usize,
        layers: Layers,
    ) -> Result<Maps> {
        self.cast_any_spans(count, &span, skip, layers)
    }

    /// The body of `cast_spans`. It is not generic, so that it is compiled here, with the ray cast inlined.
    fn cast_any_spans(
        &self,
        count: usize,
        span: &(dyn Fn(usize) -> RaySpan + Sync),
        skip: usize,
        layers: Layers,
    ) -> Result<Maps> {
        ensure!(u32::try_from(count).is_ok(), "there may be at most {} rays", u32::MAX);
        ensure!(!layers.colors, "a colour map needs a camera");
        let fault = OnceLock::new();
        let maps = Maps::fill(self, UVec2::new(count as u32, 1), layers, RAYS_PER_TASK, |share| {
            // Fetching the rays first is quicker than waiting for each one.
            let spans: Vec<RaySpan> = (share.start..share.start + share.ids.len()).map(span).collect();
            if let Err(error) = spans.iter().try_for_each(RaySpan::check) {
                fault.get_or_init(|| error);
                return;
            }
            for (at, span) in spans.iter().enumerate() {
                if let Some(hit) = span.cast(self.world(), skip) {
                    let depth = hit.distance;
                    share.set_verdict(at, Verdict::Confirmed);
                    share.set(at, &Seen { hit, depth });
                }
            }
        });
        fault.into_inner().map_or(maps, Err)
    }

    /// Whether anything lies between each pair of points, found on all cores. The answer is the same in both directions.
    ///
    /// A surface that a point lies on does not count. `tolerance` is how far from its surface a point may be, in world
    /// units. Give 0 for points that this library found: their own rounding is always allowed for.
    ///
    /// # Errors
    /// If a point is not finite, or the tolerance is negative.
    pub fn occluded(&self, pairs: &[[DVec3; 2]], tolerance: f64) -> Result<Vec<bool>> {
        ensure!(tolerance >= 0.0, "the tolerance must be 0 or more");
        for &point in pairs.as_flattened() {
            ensure!(
                in_range(point),
                "points must be finite and at most 1e18 from the origin, and one is {point}"
            );
        }
        ensure!(
            u32::try_from(pairs.len()).is_ok(),
            "there may be at most {} pairs",
            u32::MAX
        );
        // The first end gives the upper half of a pair's code, and the second end the lower half.
        const HALF: u32 = Morton::BITS / 2;
        let morton = Morton::over(pairs.as_flattened());
        let order = order_by_code(pairs, |&[from, to]| {
            (morton.code(from) >> HALF) << HALF | morton.code(to) >> HALF
        });
        let test_all = |indices: &[u32]| {
            let task: Vec<_> = indices.iter().map(|&index| pairs[index as usize]).collect();
            task.into_iter().map(|pair| is_occluded(self.world(), pair, tolerance))
        };
        let sorted: Vec<bool> = order.par_chunks(RAYS_PER_TASK).flat_map_iter(test_all).collect();
        let mut answers = vec![false; pairs.len()];
        for (index, answer) in order.into_iter().zip(sorted) {
            answers[index as usize] = answer;
        }
        Ok(answers)
    }
}

#[inline]
fn is_occluded(world: &World, [from, to]: [DVec3; 2], tolerance: f64) -> bool {
    let ray = Ray {
        origin: from,
        direction: to - from,
    };
    let lies_between = |crossing: &Crossing| {
        let Crossing {
            item,
            slot,
            at,
            rounding,
        } = *crossing;
        // The distance from the nearer end to the surface is taken along the normal. Along a ray that grazes the surface,
        // it would be far larger.
        let normal = item.surface_point(slot, &ray, &at).normal.normalize_or_zero();
        let height = (at.t.min(1.0 - at.t) - rounding) * ray.direction.dot(normal).abs();
        let coordinates = from.length() + to.length() + item.origin.length() + item.extent;
        height > tolerance + ON_SURFACE * coordinates
    };
    ray.direction.length_squared().is_normal() && world.any(&Probe::free(ray, 0.0, 1.0), 1.0, lies_between)
}
