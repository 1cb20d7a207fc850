//! Where a free ray meets lines and points. They have a width only in an image, so the ray must pass right through them, to
//! within f64's rounding.

use glam::DVec3;

use super::crossing::Crossing;
use crate::geometry::{Bounds, Geometry, Intersection, Ray};
use crate::scene::{Slot, World};

/// A margin for f64's roundings in aiming a ray at a point and in testing it, as a fraction of their coordinates.
const AIM: f64 = 16.0 * f64::EPSILON;

impl World {
    /// Calls `found` with each line or point on a ray's whole line, and with the place on it.
    pub(super) fn trace_thin<'w>(&'w self, ray: &Ray, found: &mut dyn FnMut(Crossing<'w>, DVec3)) {
        self.bvh().search(&|bounds| may_meet(ray, bounds), &mut |leaves| {
            let in_leaf = self.in_leaf(leaves.start);
            let Some((_, item)) = in_leaf.filter(|(_, item)| item.pickable && item.primitives.is_wide()) else {
                return;
            };
            let placement = &item.placement;
            let may_meet_local = |bounds: &Bounds| may_meet(ray, &bounds.transformed(&placement.world_from_local));
            item.primitives.bvh.search(&may_meet_local, &mut |slots| {
                for slot in slots.map(Slot) {
                    let primitive = item.primitives.get(slot);
                    let ends = primitive.core();
                    let [start, end] = [ends[0], ends[ends.len() - 1]].map(|end| placement.point(end));
                    let share = nearest_share(ray, start, end);
                    let point = start.lerp(end, share);
                    let t = (point - ray.origin).dot(ray.direction) / ray.direction.length_squared();
                    let margin = AIM * (ray.origin.length() + start.length().max(end.length()));
                    if ray.at(t).distance(point) > margin {
                        continue;
                    }
                    let at = Intersection {
                        t,
                        weights: DVec3::new(1.0 - share, share, 0.0),
                        front: true,
                        aside: 0.0,
                    };
                    let rounding = margin / ray.direction.length();
                    found(
                        Crossing {
                            item,
                            slot,
                            at,
                            rounding,
                        },
                        point,
                    );
                }
            });
        });
    }
}

/// How far along a segment it comes nearest to a ray's line, from 0 to 1. If the two are parallel, this is the end that
/// the ray reaches first.
fn nearest_share(ray: &Ray, start: DVec3, end: DVec3) -> f64 {
    let segment = Ray {
        origin: start,
        direction: end - start,
    };
    match segment.closest_approach(ray) {
        Some(approach) => approach.t.clamp(0.0, 1.0),
        None => f64::from(segment.direction.dot(ray.direction) < 0.0),
    }
}

/// Whether a ray's line may pass through a box: no side of the box's outline, as seen along the ray, separates them.
fn may_meet(ray: &Ray, bounds: &Bounds) -> bool {
    if bounds.is_empty() {
        return false;
    }
    let margin = 2.0 * AIM * (ray.origin.length() + bounds.min.abs().max(bounds.max.abs()).length());
    let half = bounds.size() / 2.0 + margin;
    let along = ray.direction.abs();
    let room = DVec3::new(
        half.y * along.z + half.z * along.y,
        half.z * along.x + half.x * along.z,
        half.x * along.y + half.y * along.x,
    );
    (bounds.center() - ray.origin)
        .cross(ray.direction)
        .abs()
        .cmple(room)
        .all()
}
