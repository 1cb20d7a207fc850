//! Whether triangles whose corners lie on a cylinder or a sphere are really a part of one.
//!
//! Corners alone prove little. Any two flat strips have theirs on a cylinder, as do a flat and the first facet of a
//! fillet on each side of it, and any three facets of an oval come close. Two rings of a cone or a torus lie on a sphere.

use std::f64::consts::TAU;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::fit::{Fit, Round};
use super::mesh::Mesh;

/// An arc shows itself from so many facets on. From the second number on, it need not fit exactly.
pub(super) const MIN_FACETS: usize = 3;
pub(super) const AMPLE_FACETS: usize = 6;
/// So many vertices show a cylinder even if they are scattered over it.
const AMPLE_VERTICES: usize = 24;
/// A facet that is so many times as wide as the usual one is a flat, if there are few or it spans 20° too.
const FLAT_RATIO: f64 = 3.0;
const FLAT_SPAN: f64 = 0.35;
/// What lies within so many tolerances of a shape nearly fits it.
const NEAR_MISS: f64 = 10.0;
/// A face whose normal leans less than this sine along an axis runs parallel to it.
const PARALLEL: f64 = 0.01;
/// Where a sphere goes on smoothly into something else, more than this share of its vertices must be inner ones.
/// That takes five rings, and four of a torus can lie on a sphere.
const INNER_SHARE: f64 = 0.55;
const MIN_INNER_VERTICES: usize = 3;

/// The widest angle that a facet of an arc may span, given the usual one.
pub(super) fn widest_span(usual: f64, facets: usize) -> f64 {
    let least = if facets < AMPLE_FACETS { 0.0 } else { FLAT_SPAN };
    (FLAT_RATIO * usual).max(least)
}

/// Whether a neighbour that is so wide and so far off goes on curving almost alike, as on an oval. After a true arc,
/// a tangent is eight times as far off.
pub(super) fn nearly_fits(distance: f64, width: f64, radius: f64, tolerance: f64) -> bool {
    distance < (NEAR_MISS * tolerance).max(width * width / (16.0 * radius))
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values
        .get(values.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or_default()
}

/// The angles between the lines along the axis on which the corners lie, but for the widest, where the arc is open.
pub(super) fn facet_spans(mesh: &Mesh, triangles: &[u32], round: &Round) -> Vec<f64> {
    let (u, v) = round.axis.any_orthonormal_pair();
    let angle = |point: DVec3| round.spoke(point).dot(v).atan2(round.spoke(point).dot(u));
    let mut angles: Vec<f64> = mesh.points_of(triangles).into_iter().map(angle).collect();
    angles.sort_by(f64::total_cmp);
    angles.push(angles[0] + TAU);
    let mut spans: Vec<f64> = angles.windows(2).map(|pair| pair[1] - pair[0]).collect();
    spans.retain(|&span| span * round.radius > 2.0 * mesh.tolerance);
    spans.sort_by(f64::total_cmp);
    spans.pop();
    spans
}

/// The triangles without any flat among them. `None` if what is left makes no cylinder.
pub(super) fn cylinder_part(mesh: &Mesh, triangles: &[u32], round: &Round) -> Option<Vec<u32>> {
    let span = |triangle: u32| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| round.spoke(corner));
        a.angle_between(b).max(b.angle_between(c)).max(c.angle_between(a))
    };
    let facets = facet_spans(mesh, triangles, round);
    let count = facets.len();
    let usual = if count < AMPLE_FACETS {
        median(facets)
    } else {
        median(triangles.iter().map(|&triangle| span(triangle)).collect())
    };
    let widest = widest_span(usual, count);
    let kept: Vec<u32> = triangles
        .iter()
        .copied()
        .filter(|&triangle| span(triangle) <= widest)
        .collect();
    if count < MIN_FACETS || (count < AMPLE_FACETS && kept.len() < triangles.len()) {
        return None;
    }
    // A handful of scattered vertices lie on some cylinder by chance. True facets have two on each line along the axis.
    if mesh.points_of(triangles).len() < (2 * (count + 1)).min(AMPLE_VERTICES) {
        return None;
    }
    let goes_on_alike = |neighbour: u32| {
        let [a, b, c] = mesh.corners(neighbour).map(|corner| round.spoke(corner));
        let width = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let distance = Fit::Cylinder(*round).residual(mesh, &[neighbour]);
        mesh.normal(neighbour).normalize().dot(round.axis).abs() < PARALLEL
            && nearly_fits(distance, width, round.radius, mesh.tolerance)
    };
    let neighbours = smooth_neighbours(mesh, triangles);
    let usual_miss = |triangles: &[u32]| {
        let misses = triangles
            .iter()
            .map(|&triangle| Fit::Cylinder(*round).residual(mesh, &[triangle]));
        median(misses.collect()) / mesh.tolerance
    };
    // Any smooth surface is a cylinder over a small patch, which only just fits and has no border but the tolerance.
    let fades_out =
        !neighbours.is_empty() && usual_miss(&neighbours) < NEAR_MISS && usual_miss(triangles) > NEAR_MISS.recip();
    (!fades_out && !neighbours.into_iter().any(goes_on_alike)).then_some(kept)
}

pub(super) fn is_sphere(mesh: &Mesh, triangles: &[u32], fit: &Fit, radius: f64) -> bool {
    let on_rim: FxHashSet<u32> = mesh
        .rim(triangles)
        .into_iter()
        .flat_map(|side| mesh.ends(side))
        .collect();
    let all = mesh.points_of(triangles).len();
    let inner = all - on_rim.len();

    let neighbours = smooth_neighbours(mesh, triangles);
    let goes_on_alike = |&neighbour: &u32| {
        let width = mesh.area(&[neighbour]).sqrt();
        nearly_fits(fit.residual(mesh, &[neighbour]), width, radius, mesh.tolerance)
    };
    let is_ample = inner as f64 > INNER_SHARE * all as f64 && !neighbours.iter().any(goes_on_alike);
    inner >= MIN_INNER_VERTICES && (neighbours.is_empty() || is_ample)
}

/// The other triangles that these meet with no crease, those with the longest common side first.
pub(super) fn smooth_neighbours(mesh: &Mesh, triangles: &[u32]) -> Vec<u32> {
    let mut neighbours = Vec::new();
    for side in mesh.rim(triangles) {
        if let Some(other) = mesh.smoothly_across(side) {
            let [from, to] = mesh.segment(side);
            neighbours.push((from.distance(to), other));
        }
    }
    neighbours.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    neighbours.into_iter().map(|(_, other)| other).collect()
}
