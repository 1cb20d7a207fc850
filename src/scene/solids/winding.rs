//! Whether a point is inside a solid, by counting how a ray from it enters and leaves the closed bodies.

use glam::DVec3;

use super::solid::{Facet, Solid};
use crate::geometry::{Bounds, Order, PreparedRay, Ray, Span};

/// Directions that no model is aligned with, and that are far from each other.
pub(super) const DIRECTIONS: [DVec3; 5] = [
    DVec3::new(0.5377, 0.7192, 0.4399),
    DVec3::new(-0.7813, 0.3571, -0.5119),
    DVec3::new(0.3203, -0.8549, -0.4081),
    DVec3::new(-0.4133, -0.2957, 0.8612),
    DVec3::new(0.8317, 0.2213, -0.5092),
];

/// A place where a ray passes through a wall.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Passage {
    pub t: f64,
    pub triangle: u32,
    /// 1 if the ray leaves a body there, and −1 if it enters one.
    pub leaves: i32,
    /// Whether the ray passes exactly through an edge, which both its triangles report.
    pub is_on_edge: bool,
}

impl Solid {
    /// Where a ray passes through the walls from the parameter `near` on, in no set order.
    pub fn passages(&self, ray: &Ray, near: f64) -> Vec<Passage> {
        let prepared = PreparedRay::new(*ray);
        let mut passages = Vec::new();
        for (set, primitives) in self.sets.iter().enumerate().filter(|(_, set)| set.are_triangles()) {
            primitives.cast(ray, Span { near, far: f64::MAX }, Order::Any, |slot, far| {
                if let Some(at) = primitives
                    .get(slot)
                    .triangle()
                    .and_then(|triangle| triangle.crossing(&prepared))
                    && at.t >= near
                    && let Some(triangle) = self.wall(Facet { set, slot })
                {
                    passages.push(Passage {
                        t: at.t,
                        triangle,
                        leaves: if at.front == self.is_flipped(triangle) { 1 } else { -1 },
                        is_on_edge: at.weights.min_element() == 0.0,
                    });
                }
                far
            });
        }
        passages.sort_unstable_by_key(|passage| passage.triangle);
        passages.dedup_by_key(|passage| passage.triangle);
        passages
    }

    /// Whether a point is inside. For a point on a wall, either answer may come.
    pub fn contains(&self, point: DVec3) -> bool {
        if !self.closed_bounds.meets(&Bounds::of([point])) {
            return false;
        }
        let vote = |direction: DVec3| {
            let passages = self.passages(
                &Ray {
                    origin: point,
                    direction,
                },
                0.0,
            );
            let is_clear = !passages.iter().any(|passage| passage.is_on_edge);
            is_clear.then(|| passages.iter().map(|passage| passage.leaves).sum::<i32>() > 0)
        };
        self.majority(DIRECTIONS.into_iter().filter_map(vote))
    }

    /// The verdict of some rays. It asks only as many as it needs.
    pub(super) fn majority(&self, mut votes: impl Iterator<Item = bool>) -> bool {
        let first = votes.next().unwrap_or_default();
        // One ray may slip through a crack. Two of three hardly will.
        if self.is_watertight || votes.next() == Some(first) {
            first
        } else {
            votes.next().unwrap_or(first)
        }
    }
}
