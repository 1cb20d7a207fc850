//! The nearest points of two members' surfaces.

use std::cell::Cell;

use glam::DVec3;

use super::member::Member;
use super::pieces::{Leaf, visit_pairs};
use crate::geometry::distance::{between_convex, between_flats};
use crate::geometry::{Geometry, Primitive};

/// A pair of boxes is skipped if it could shorten the gap by less than this fraction of the coordinates, which is their
/// rounding. Otherwise every pair of triangles of two parallel faces would be tested.
const NEGLIGIBLE_GAIN: f64 = 64.0 * f64::EPSILON;

/// A point of each member, as near to each other as any, if they are nearer than `limit`. The points are equal where the
/// surfaces cross. A sphere counts as filled, so they are also equal if the other surface lies inside one.
pub(super) fn nearest_points(members: [&Member; 2], limit: f64) -> Option<[DVec3; 2]> {
    let [first, second] = members;
    if let Some(sphere) = first.sphere() {
        return from_sphere(sphere, second, limit);
    }
    if let Some(sphere) = second.sphere() {
        return from_sphere(sphere, first, limit).map(|[own, other]| [other, own]);
    }
    let whole = first.bounds.union(second.bounds);
    let negligible = NEGLIGIBLE_GAIN * whole.min.abs().max(whole.max.abs()).length();
    let limit = Cell::new(limit);
    let mut best = None;
    visit_pairs(members, &limit, |own, other| {
        if let Some(ends) = between_leaves(own, other, limit.get())
            && ends[0].distance(ends[1]) < limit.get()
        {
            limit.set(ends[0].distance(ends[1]) - negligible);
            best = Some(ends);
        }
    });
    best
}

fn from_sphere((center, radius): (DVec3, f64), other: &Member, limit: f64) -> Option<[DVec3; 2]> {
    let nearest = other.nearest(center, radius + limit)?;
    Some([center + (nearest - center).clamp_length_max(radius), nearest])
}

/// The nearest points of two leaves. It may return `None` if they are no nearer than `limit`.
pub(super) fn between_leaves(first: Leaf, second: Leaf, limit: f64) -> Option<[DVec3; 2]> {
    if let (Leaf::Flat(.., own), Leaf::Flat(.., other)) = (first, second) {
        let is_beyond = height_above(&own, &other) >= limit || height_above(&other, &own) >= limit;
        return (!is_beyond).then(|| between_flats(&own, &other));
    }
    Some(between_convex(
        |direction| support(&first, direction),
        |direction| support(&second, direction),
    ))
}

/// How far all of a primitive lies to one side of another's plane. It is 0 or less if it does not, or there is no plane.
fn height_above(base: &Primitive, other: &Primitive) -> f64 {
    let normal = base.face_normal().unwrap_or_default().normalize_or_zero();
    let heights = other.core().iter().map(|&corner| normal.dot(corner - base.core()[0]));
    let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), height| {
        (low.min(height), high.max(height))
    });
    low.max(-high)
}

/// A leaf's farthest point in a direction.
fn support(leaf: &Leaf, direction: DVec3) -> DVec3 {
    match leaf {
        Leaf::Round(ellipsoid) => ellipsoid.support(direction),
        Leaf::Capsule(capsule) => capsule.support(direction),
        Leaf::Flat(.., primitive) => {
            let farther = |a: DVec3, &b: &DVec3| if (b - a).dot(direction) > 0.0 { b } else { a };
            primitive.core().iter().fold(primitive.core()[0], farther)
        }
    }
}
