//! Edges into polylines. Both faces at an edge use the same points, so their facets meet without a crack.

use glam::DVec3;
use stepmesh::internals::{Curve, Edge};

use crate::geometry::distance::on_segment;

/// A facet's side turns by at most this many radians from the next.
pub(super) const MAX_TURN: f64 = 0.35;
/// A part of a spline is halved at most this often.
const MAX_HALVINGS: u32 = 12;
/// A circle or an ellipse gets at most this many sides.
const MAX_SIDES: f64 = 4096.0;

/// Points along an edge from its start to its end, each with the curve's parameter there.
pub(super) type Polyline = Vec<(f64, DVec3)>;

/// Samples an edge so that no chord is more than `deflection` from it.
pub(super) fn polyline(edge: &Edge, deflection: f64) -> Polyline {
    let [start, end] = range(edge);
    let mut parameters = vec![start];
    match edge.curve {
        Curve::Line { .. } => parameters.push(end),
        Curve::Circle { r: radius, .. } => parameters.extend(evenly([start, end], radius, deflection)),
        Curve::Ellipse { a, b, .. } => parameters.extend(evenly([start, end], a.max(b), deflection)),
        Curve::Nurbs(_) => {
            for stop in stops(&edge.curve, [start, end]) {
                let from = parameters[parameters.len() - 1];
                halve(&edge.curve, [from, stop], deflection, MAX_HALVINGS, &mut parameters);
            }
        }
    }
    let mut points: Polyline = parameters
        .into_iter()
        .map(|t| (t, edge.curve.point(t).into()))
        .collect();
    let last = points.len() - 1;
    points[0].1 = edge.start.into();
    points[last].1 = edge.end.into();
    points
}

/// The curve's parameters at the edge's start and end.
fn range(edge: &Edge) -> [f64; 2] {
    let curve = &edge.curve;
    let is_closed = edge.start_vertex == edge.end_vertex || edge.start == edge.end;
    let [start, end] = [edge.start, edge.end].map(|point| curve.project(point));
    let sign = if edge.same_sense { 1.0 } else { -1.0 };
    match curve.period() {
        Some(period) if is_closed => [start, start + sign * period],
        Some(period) => {
            let length = ((end - start) * sign).rem_euclid(period);
            [start, start + sign * if length > 0.0 { length } else { period }]
        }
        None if is_closed && matches!(curve, Curve::Nurbs(_)) => {
            let (first, last) = curve.param_range();
            if edge.same_sense { [first, last] } else { [last, first] }
        }
        None => [start, end],
    }
}

/// Equal steps of angle after the start. There are at least two, so that an arc never has the same chord as a line.
fn evenly([start, end]: [f64; 2], radius: f64, deflection: f64) -> impl Iterator<Item = f64> {
    let step = (8.0 * deflection / radius).sqrt().min(MAX_TURN);
    let count = ((end - start).abs() / step).ceil().clamp(2.0, MAX_SIDES);
    (1..=count as u32).map(move |index| start + (end - start) * f64::from(index) / count)
}

/// The knots after the start, and then the end. A spline is smooth only between them.
fn stops(curve: &Curve, [start, end]: [f64; 2]) -> Vec<f64> {
    /// A knot that is nearer to an end than this fraction of the edge would only make a sliver.
    const NEGLIGIBLE: f64 = 1e-4;
    let mut knots = curve.breaks();
    if let Some(period) = curve.period() {
        knots.push(curve.param_range().0);
        knots = [-period, 0.0, period]
            .iter()
            .flat_map(|shift| knots.iter().map(move |knot| knot + shift))
            .collect();
    }
    let share = |knot: &f64| (knot - start) / (end - start);
    knots.retain(|knot| (NEGLIGIBLE..1.0 - NEGLIGIBLE).contains(&share(knot)));
    knots.sort_by(|a, b| share(a).total_cmp(&share(b)));
    knots.push(end);
    knots
}

/// Appends parameters after `from`, up to and including `to`.
fn halve(curve: &Curve, [from, to]: [f64; 2], deflection: f64, halvings: u32, parameters: &mut Vec<f64>) {
    let at = |share: f64| DVec3::from(curve.point(from + (to - from) * share));
    let chord = [at(0.0), at(1.0)];
    // An arc that turns by θ lies θ/8 of its length from its chord.
    let allowed = deflection.min(MAX_TURN / 8.0 * chord[0].distance(chord[1]));
    let strays = |point: DVec3| on_segment(point, chord).distance(point) > allowed.max(1e-3 * deflection);
    if halvings > 0 && [0.25, 0.5, 0.75].map(at).into_iter().any(strays) {
        let middle = from.midpoint(to);
        halve(curve, [from, middle], deflection, halvings - 1, parameters);
        halve(curve, [middle, to], deflection, halvings - 1, parameters);
    } else {
        parameters.push(to);
    }
}
