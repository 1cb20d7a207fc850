//! The nearest points of two convex shapes, by the method of Gilbert, Johnson and Keerthi (GJK).
//!
//! All differences between a point of one shape and a point of the other form a convex set. The method finds that set's
//! point nearest to the origin. It keeps a triangle inside the set, and moves one corner towards the origin in each step.

use glam::DVec3;

use super::on_triangle;
use crate::geometry::Triangle;
use crate::geometry::region::clamp_share;

/// Curved shapes need about 40 steps to reach f64's precision.
const MAX_STEPS: usize = 200;

/// A point of each shape.
type Pair = [DVec3; 2];

/// A point of each of two convex shapes, as near to each other as any. If the shapes overlap, both points are at one
/// place that they share. Each shape is given by its farthest point in a direction.
pub(crate) fn between_convex(first: impl Fn(DVec3) -> DVec3, second: impl Fn(DVec3) -> DVec3) -> Pair {
    let farthest = |direction: DVec3| [first(direction), second(-direction)];
    let mut best = farthest(DVec3::X);
    let mut corners = [best; 3];
    for _ in 0..MAX_STEPS {
        let new = farthest(-difference(best));
        if let Some(shared) = shared_point(corners, new) {
            return [shared; 2];
        }
        let [a, b, c] = corners;
        let faces = [[a, b, new], [b, c, new], [c, a, new]].map(|face| (face, nearest_on(face)));
        let length = |(_, pair): &(_, Pair)| difference(*pair).length_squared();
        match faces.into_iter().min_by(|a, b| length(a).total_cmp(&length(b))) {
            Some(face) if length(&face) < difference(best).length_squared() => (corners, best) = face,
            _ => break,
        }
    }
    best
}

fn difference([first, second]: Pair) -> DVec3 {
    first - second
}

/// The blend of three pairs whose difference is nearest to the origin.
fn nearest_on(pairs: [Pair; 3]) -> Pair {
    let corners @ [a, b, c] = pairs.map(difference);
    let nearest = on_triangle(DVec3::ZERO, corners);
    let blend = |weights: DVec3| [0, 1].map(|end| (0..3).map(|corner| pairs[corner][end] * weights[corner]).sum());

    // A thin triangle's weights are imprecise, so those along each side are tried too.
    let normal = Triangle { corners }.normal();
    let areas =
        DVec3::from([[b, c], [c, a], [a, b]].map(|[from, to]| (from - nearest).cross(to - nearest).dot(normal)));
    let areas = areas.max(DVec3::ZERO);
    let on_side = |from: usize, to: usize| {
        let side = corners[to] - corners[from];
        let share = clamp_share(-corners[from].dot(side) / side.length_squared());
        DVec3::AXES[from] * (1.0 - share) + DVec3::AXES[to] * share
    };
    let mut best: Pair = pairs[2];
    for weights in [on_side(0, 1), on_side(1, 2), on_side(2, 0), areas / areas.element_sum()] {
        if difference(blend(weights)).length_squared() < difference(best).length_squared() {
            best = blend(weights);
        }
    }
    best
}

/// A point of both shapes, if the origin lies inside the tetrahedron of these four differences.
fn shared_point([a, b, c]: [Pair; 3], d: Pair) -> Option<DVec3> {
    let pairs = [a, b, c, d];
    let [a, b, c, d] = pairs.map(difference);
    let volumes = [
        b.dot(c.cross(d)),
        -a.dot(c.cross(d)),
        a.dot(b.cross(d)),
        -a.dot(b.cross(c)),
    ];
    let total: f64 = volumes.iter().sum();
    // A tetrahedron that is flat to within rounding has no inside.
    let rounding = 64.0 * f64::EPSILON * [a, b, c, d].map(DVec3::length).into_iter().fold(0.0, f64::max).powi(3);
    let is_inside = total.abs() > rounding && volumes.iter().all(|volume| volume * total >= 0.0);
    is_inside.then(|| (0..4).map(|corner| pairs[corner][0] * (volumes[corner] / total)).sum())
}
