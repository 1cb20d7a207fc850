//! The nearest points of two primitives, as Ericson finds them in Real-Time Collision Detection, chapter 5.

use glam::DVec3;

use crate::geometry::{Geometry, PreparedRay, Primitive, Ray, Sphere, Triangle};

pub(super) fn on_segment(point: DVec3, [from, to]: [DVec3; 2]) -> DVec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    if share > 0.0 {
        from.lerp(to, share.min(1.0))
    } else {
        from
    }
}

/// The point on a triangle, segment or point primitive that is nearest to `point`.
pub(super) fn on_flat(point: DVec3, primitive: &Primitive) -> DVec3 {
    if let Some(triangle) = primitive.triangle() {
        let towards = Ray {
            origin: point,
            direction: triangle.normal().normalize(),
        };
        if let Some(at) = triangle.crossing(&PreparedRay::new(towards)) {
            return towards.at(at.t);
        }
    }
    let on_sides = sides(primitive).map(|side| on_segment(point, side));
    on_sides
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(point)
}

/// The closest pair of points on two primitives' surfaces, one on each. They are equal if the surfaces intersect.
pub(super) fn between(first: &Primitive, second: &Primitive) -> [DVec3; 2] {
    match (as_sphere(first), as_sphere(second)) {
        (Some(first), Some(second)) => between_spheres(first, second),
        (Some(sphere), None) => from_sphere(sphere, second),
        (None, Some(sphere)) => swapped(from_sphere(sphere, first)),
        (None, None) => between_flats(first, second),
    }
}

/// `None` for a flat primitive: a triangle, segment or point.
fn as_sphere(primitive: &Primitive) -> Option<&Sphere> {
    match primitive {
        Primitive::Sphere(sphere) => Some(sphere),
        Primitive::Triangle(_) | Primitive::Segment(_) | Primitive::Point(_) => None,
    }
}

fn swapped([first, second]: [DVec3; 2]) -> [DVec3; 2] {
    [second, first]
}

/// The edges of a triangle, segment or point. A point counts as one edge of zero length.
fn sides(primitive: &Primitive) -> impl Iterator<Item = [DVec3; 2]> + '_ {
    let edges = if primitive.edges().is_empty() {
        &[[0, 0]]
    } else {
        primitive.edges()
    };
    edges.iter().map(|edge| edge.map(|vertex| primitive.vertices()[vertex]))
}

fn between_flats(first: &Primitive, second: &Primitive) -> [DVec3; 2] {
    let pierces = |primitive: &Primitive, other: &Primitive| {
        let triangle = other.triangle()?;
        sides(primitive).find_map(|side| piercing(side, &triangle))
    };
    if let Some(point) = pierces(first, second).or_else(|| pierces(second, first)) {
        return [point; 2];
    }
    let mut nearest = [first.vertices()[0], second.vertices()[0]];
    let mut consider = |pair: [DVec3; 2]| {
        if pair[0].distance_squared(pair[1]) < nearest[0].distance_squared(nearest[1]) {
            nearest = pair;
        }
    };
    for &vertex in first.vertices() {
        consider([vertex, on_flat(vertex, second)]);
    }
    for &vertex in second.vertices() {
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

fn along([from, to]: [DVec3; 2]) -> Ray {
    Ray {
        origin: from,
        direction: to - from,
    }
}

fn piercing(side: [DVec3; 2], triangle: &Triangle) -> Option<DVec3> {
    let at = triangle.crossing(&PreparedRay::new(along(side)))?;
    (0.0..=1.0).contains(&at.t).then(|| along(side).at(at.t))
}

fn on_sphere(point: DVec3, sphere: &Sphere) -> DVec3 {
    sphere.center + (point - sphere.center).normalize_or(DVec3::X) * sphere.radius
}

fn from_sphere(sphere: &Sphere, flat: &Primitive) -> [DVec3; 2] {
    let reach = |point: DVec3| point.distance(sphere.center);
    let nearest = on_flat(sphere.center, flat);
    let farthest = flat
        .vertices()
        .iter()
        .copied()
        .fold(nearest, |a, b| if reach(b) > reach(a) { b } else { a });
    if reach(nearest) >= sphere.radius {
        return [on_sphere(nearest, sphere), nearest];
    }
    if reach(farthest) <= sphere.radius {
        return [on_sphere(farthest, sphere), farthest];
    }
    let outwards = along([nearest, farthest]);
    let [_, leaves] = sphere.passage(&outwards).roots().unwrap_or_default();
    [outwards.at(leaves); 2]
}

fn between_spheres(first: &Sphere, second: &Sphere) -> [DVec3; 2] {
    let distance = first.center.distance(second.center);
    let onward = (second.center - first.center).normalize_or(DVec3::X);
    let at = |sphere: &Sphere, side: f64| sphere.center + onward * side * sphere.radius;
    if distance >= first.radius + second.radius {
        return [at(first, 1.0), at(second, -1.0)];
    }
    // One sphere is inside the other.
    if distance <= (first.radius - second.radius).abs() {
        let side = (first.radius - second.radius).signum();
        return [at(first, side), at(second, side)];
    }
    let along = (distance.powi(2) + first.radius.powi(2) - second.radius.powi(2)) / (2.0 * distance);
    let aside = (first.radius.powi(2) - along.powi(2)).max(0.0).sqrt();
    [first.center + onward * along + onward.any_orthonormal_vector() * aside; 2]
}
