//! Finds the whole edge, such as a line or a circle, that a triangle's side is part of.
//!
//! Starting at the picked side, sides of similar sharpness are followed in both directions until they turn a corner.
//! The result is a *chain*, and its straight stretches are *pieces*. If one circle fits the whole chain, that is the
//! edge. Otherwise an arc may be grown from the picked piece. `face` divides a region into faces in the same way.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::fit::{self, Round};
use super::mesh::{CREASE, Mesh, Side};
use super::round::{AMPLE_FACETS, MIN_FACETS, median, nearly_fits, widest_span};
use crate::geometry::distance::on_segment;
use crate::geometry::{Feature, FeatureKind};

/// A circle fitted to a whole chain may be off by this fraction of its radius, or of the chain's length if that is
/// less. A section plane crosses a cylinder's facets between their corners, and with 48 facets such a point is up to
/// 2e-3 of the radius inside the circle.
const LOOSE: f64 = 3e-3;
/// A piece belongs to a curve if it is in a run of at least `CURVED_PIECES` pieces whose lengths are within a factor of
/// `ALIKE` of its own.
const CURVED_PIECES: usize = 4;
const ALIKE: f64 = 4.0;
/// An arc must bulge from its chord by this many times its fit's residual. A noisy straight line fits a huge circle too.
const MIN_BULGE: f64 = 20.0;
/// An arc of few facets is only chance if the piece after it has their length, to within this factor.
const SAME_STEP: f64 = 1.3;

#[derive(Debug)]
pub(super) struct Edge {
    /// The edge's points, in order. A closed edge repeats its first point at the end.
    pub points: Vec<DVec3>,
    /// In the mesh's space.
    pub feature: Feature,
}

/// The triangle side that `point` lies on. At a corner, the sharpest side that ends there is chosen, even if it belongs
/// to a neighbouring triangle.
pub(super) fn side_at(mesh: &Mesh, triangle: u32, point: DVec3) -> Side {
    let mut sides = Mesh::sides(triangle).to_vec();
    for vertex in mesh.vertices(triangle) {
        sides.extend(sides_at(mesh, triangle, vertex));
    }
    let distance = |&side: &Side| distance_from_segment(point, mesh.segment(side)).max(mesh.tolerance);
    let order = |a: &Side, b: &Side| {
        distance(a)
            .total_cmp(&distance(b))
            .then(mesh.flatness(*a).total_cmp(&mesh.flatness(*b)))
    };
    sides.into_iter().min_by(order).unwrap_or(Mesh::sides(triangle)[0])
}

pub(super) fn edge(mesh: &Mesh, seed: Side) -> Edge {
    let (chain, at) = chain(mesh, seed);
    let (corners, piece) = straightened(&chain, at, mesh.tolerance);
    // On a rough surface, a few sides always lie on some circle. So a short arc counts only along a crease.
    let least_facets = if mesh.smoothly_across(seed).is_some() {
        AMPLE_FACETS
    } else {
        MIN_FACETS
    };
    let arc = || arc(&corners, piece, mesh.tolerance).filter(|arc| arc.points.len() > least_facets);
    if let Some(edge) = whole_circle(&corners, mesh.tolerance).or_else(arc) {
        return edge;
    }
    if is_facet(&corners, piece) {
        return Edge {
            points: corners,
            feature: Feature::default(),
        };
    }
    let ends = [corners[piece], corners[piece + 1]];
    let distances = chain.iter().map(|&point| distance_from_segment(point, ends));
    let residual = distances
        .filter(|&distance| distance <= mesh.tolerance)
        .fold(0.0, f64::max);
    Edge {
        points: ends.into(),
        feature: line(ends, residual),
    }
}

pub(super) fn line([from, to]: [DVec3; 2], residual: f64) -> Feature {
    Feature {
        kind: FeatureKind::Line,
        residual: Some(residual),
        center: Some(from.midpoint(to)),
        direction: (to - from).try_normalize(),
        length: Some(from.distance(to)),
        ..Feature::default()
    }
}

fn distance_from_segment(point: DVec3, ends: [DVec3; 2]) -> f64 {
    point.distance(on_segment(point, ends))
}

/// The sides that end at `vertex`, collected by walking around that vertex from `triangle` through its neighbours.
fn sides_at(mesh: &Mesh, triangle: u32, vertex: u32) -> Vec<Side> {
    let mut sides = Vec::new();
    let mut seen = FxHashSet::from_iter([triangle]);
    let mut waiting = vec![triangle];
    while let Some(triangle) = waiting.pop() {
        for side in Mesh::sides(triangle)
            .into_iter()
            .filter(|&side| mesh.ends(side).contains(&vertex))
        {
            sides.push(side);
            waiting.extend(mesh.across(side).filter(|&other| seen.insert(other)));
        }
    }
    sides
}

/// Returns the points of the chain through `seed`, and the index of the point at which `seed` begins. A closed chain is
/// cut open so that `seed` is in its middle.
fn chain(mesh: &Mesh, seed: Side) -> (Vec<DVec3>, usize) {
    let least_bend = CREASE.min(mesh.flatness(seed).clamp(-1.0, 1.0).acos() / 2.0);
    let point = |vertex: u32| mesh.points[vertex as usize];
    let [start, finish] = mesh.ends(seed);
    let mut seen = FxHashSet::from_iter([start, finish]);
    let mut follow = |mut before: u32, mut last: u32| {
        let mut side = seed;
        let mut vertices = vec![last];
        loop {
            let heading = point(last) - point(before);
            let onward = sides_at(mesh, side.triangle, last).into_iter().map(|side| {
                let [from, to] = mesh.ends(side);
                let next = if from == last { to } else { from };
                (heading.angle_between(point(next) - point(last)), side, next)
            });
            let onward = onward.filter(|&(turn, side, _)| turn < CREASE && mesh.flatness(side) < least_bend.cos());
            let Some((_, next_side, next)) = onward.min_by(|(a, ..), (b, ..)| a.total_cmp(b)) else {
                return vertices;
            };
            vertices.push(next);
            if !seen.insert(next) {
                return vertices;
            }
            side = next_side;
            before = last;
            last = next;
        }
    };
    let mut ahead = follow(start, finish);
    let mut behind;
    if ahead.last() == Some(&start) {
        behind = ahead.split_off(ahead.len() / 2);
        ahead.push(behind[0]);
    } else {
        behind = follow(finish, start);
        behind.reverse();
    }
    let at = behind.len() - 1;
    (behind.into_iter().chain(ahead).map(point).collect(), at)
}

/// Removes a chain's collinear points, leaving its corners. Also returns the index of the straight piece that contains
/// the segment starting at `chain[at]`.
fn straightened(chain: &[DVec3], at: usize, tolerance: f64) -> (Vec<DVec3>, usize) {
    let mut corners = vec![chain[0]];
    let mut piece = 0;
    let mut start = 0;
    for index in 1..chain.len() {
        let goes_straight = chain.get(index + 1).is_some_and(|&next| {
            let inner = [chain[(start + index).div_ceil(2)], chain[index]];
            inner
                .iter()
                .all(|&point| distance_from_segment(point, [chain[start], next]) <= tolerance)
        });
        if !goes_straight {
            corners.push(chain[index]);
            start = index;
            piece += usize::from(index <= at);
        }
    }
    (corners, piece)
}

fn residual(round: &Round, points: &[DVec3]) -> f64 {
    points
        .iter()
        .map(|&point| round.distance_from_circle(point))
        .fold(0.0, f64::max)
}

/// Makes a circular edge of these points. `None` if a piece spans so wide an angle that it is a flat and not a facet,
/// or if the points are nearly in line.
fn circle(round: Round, points: &[DVec3]) -> Option<Edge> {
    let span = |pair: &[DVec3]| round.spoke(pair[0]).angle_between(round.spoke(pair[1]));
    let spans: Vec<f64> = points.windows(2).map(span).collect();
    let widest = widest_span(median(spans.clone()), spans.len());
    let feature = Feature {
        kind: FeatureKind::Circle,
        residual: Some(residual(&round, points)),
        center: Some(round.center),
        direction: Some(round.axis),
        radius: Some(round.radius),
        ..Feature::default()
    };
    let chord = [points[0], points[points.len() - 1]];
    let bulge = points
        .iter()
        .map(|&point| distance_from_segment(point, chord))
        .fold(0.0, f64::max);
    let is_round = bulge > MIN_BULGE * residual(&round, points) && spans.iter().all(|&span| span <= widest);
    is_round.then(|| Edge {
        points: points.into(),
        feature,
    })
}

fn whole_circle(corners: &[DVec3], tolerance: f64) -> Option<Edge> {
    // A closed chain was cut open at an arbitrary point, which may not be a corner, so that point is not fitted.
    let is_closed = corners.first() == corners.last();
    let fitted = if is_closed {
        &corners[1..corners.len() - 1]
    } else {
        corners
    };
    let round = (fitted.len() > AMPLE_FACETS).then(|| fit::circle(fitted))??;
    let length: f64 = corners.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    if residual(&round, fitted) > tolerance.max(LOOSE * round.radius.min(length)) {
        return None;
    }
    let mut edge = circle(round, fitted)?;
    edge.points = corners.into();
    Some(edge)
}

/// Finds the arc that contains `piece`. It fits a circle to `MIN_FACETS` pieces, then extends it while the corners fit.
fn arc(corners: &[DVec3], piece: usize, tolerance: f64) -> Option<Edge> {
    let fitted = |points: &[DVec3]| fit::circle(points).filter(|round| residual(round, points) <= tolerance);
    (piece.saturating_sub(MIN_FACETS - 1)..=piece).find_map(|mut first| {
        let mut last = first + MIN_FACETS;
        let mut round = fitted(corners.get(first..=last)?)?;
        loop {
            let is_on = |point: &&DVec3| round.distance_from_circle(**point) <= tolerance;
            let more_before = corners[..first].iter().rev().take_while(is_on).count();
            let more_after = corners[last + 1..].iter().take_while(is_on).count();
            if more_before + more_after == 0 {
                break;
            }
            first -= more_before;
            last += more_after;
            round = fitted(&corners[first..=last]).unwrap_or(round);
        }
        let goes_on_alike = |end: usize, beyond: Option<&DVec3>| {
            beyond.is_some_and(|&point| {
                let step = point.distance(corners[end]);
                let facet = corners[first].distance(corners[first + 1]);
                let is_chance = last - first < AMPLE_FACETS && (facet / SAME_STEP..facet * SAME_STEP).contains(&step);
                is_chance || nearly_fits(round.distance_from_circle(point), step, round.radius, tolerance)
            })
        };
        if goes_on_alike(first, corners[..first].last()) || goes_on_alike(last, corners.get(last + 1)) {
            return None;
        }
        circle(round, &corners[first..=last])
    })
}

/// Whether `piece` is in a run of pieces of similar length, which makes it a facet of a curve and not a straight edge.
fn is_facet(corners: &[DVec3], piece: usize) -> bool {
    let lengths: Vec<f64> = corners.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    let is_alike = |length: &&f64| (lengths[piece] / ALIKE..=lengths[piece] * ALIKE).contains(length);
    let before = lengths[..piece].iter().rev().take_while(is_alike).count();
    before + lengths[piece..].iter().take_while(is_alike).count() >= CURVED_PIECES
}
