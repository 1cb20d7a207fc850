//! The nearest points of triangles, segments and points, as Ericson finds them in Real-Time Collision Detection,
//! chapter 5.

use glam::DVec3;

pub(crate) use crate::geometry::shapes::on_segment;
use crate::geometry::{Geometry, PreparedRay, Primitive, Ray, Triangle};

/// The point of a triangle that is nearest to `point`.
#[inline]
pub(crate) fn on_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let area = normal.length_squared();
    let mut nearest = None::<DVec3>;
    for side @ [from, to] in [[a, b], [b, c], [c, a]] {
        // The nearest point is on one of the sides that the point lies beyond.
        if (to - from).cross(point - from).dot(normal) < 0.0 || area == 0.0 {
            let on_side = on_segment(point, side);
            if nearest.is_none_or(|nearest| on_side.distance_squared(point) < nearest.distance_squared(point)) {
                nearest = Some(on_side);
            }
        }
    }
    nearest.unwrap_or_else(|| point - normal * (normal.dot(point - a) / area))
}

/// The point of a triangle, segment or point that is nearest to `point`.
#[inline]
pub(crate) fn on_flat(point: DVec3, primitive: &Primitive) -> DVec3 {
    match *primitive.core() {
        [a, b, c] => on_triangle(point, [a, b, c]),
        [from, to] => on_segment(point, [from, to]),
        ref only => only[0],
    }
}

/// A point of each of two triangles, segments or points, as near to each other as any. They are equal where the two
/// cross.
pub(crate) fn between_flats(first: &Primitive, second: &Primitive) -> [DVec3; 2] {
    let pierces = |primitive: &Primitive, other: &Primitive| {
        let triangle = other.triangle()?;
        sides(primitive).find_map(|side| piercing(side, &triangle))
    };
    if let Some(point) = pierces(first, second).or_else(|| pierces(second, first)) {
        return [point; 2];
    }
    let mut nearest = [first.core()[0], second.core()[0]];
    let mut consider = |pair: [DVec3; 2]| {
        if pair[0].distance_squared(pair[1]) < nearest[0].distance_squared(nearest[1]) {
            nearest = pair;
        }
    };
    for &vertex in first.core() {
        consider([vertex, on_flat(vertex, second)]);
    }
    for &vertex in second.core() {
        consider([on_flat(vertex, first), vertex]);
    }
    for own in sides(first) {
        for other in sides(second) {
            if let Some(approach) = along(own).closest_approach(&along(other)) {
                let point = along(own).at(approach.t.clamp(0.0, 1.0));
                consider([point, on_segment(point, other)]);
            }
        }
    }
    nearest
}

fn sides(primitive: &Primitive) -> impl Iterator<Item = [DVec3; 2]> + '_ {
    let ends = |edge: &[usize; 2]| edge.map(|vertex| primitive.vertices()[vertex]);
    primitive.edges().iter().map(ends)
}

fn along([from, to]: [DVec3; 2]) -> Ray {
    Ray {
        origin: from,
        direction: to - from,
    }
}

/// Where a side passes through a triangle. A side that lies in the triangle's plane does not pierce it.
fn piercing(side: [DVec3; 2], triangle: &Triangle) -> Option<DVec3> {
    let [from, to] = side.map(|end| triangle.normal().dot(end - triangle.corners[0]));
    if from * to >= 0.0 {
        return None;
    }
    let at = triangle.crossing(&PreparedRay::new(along(side)))?;
    let point = along(side).at(at.t.clamp(0.0, 1.0));
    // For a side that is almost in the plane, rounding decides where it crosses, so the point is checked.
    let rounding = 64.0 * f64::EPSILON * (point.length() + side[0].distance(side[1]));
    (on_triangle(point, triangle.corners).distance(point) <= rounding).then_some(point)
}
