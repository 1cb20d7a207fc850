//! Decides whether triangles whose corners lie on a cylinder or a sphere really are part of one.
//!
//! Corners that fit prove little. The corners of any two adjacent flat strips lie on a cylinder. So do those of a flat
//! together with the first facet of a fillet on each side of it, and any three facets of an oval come close. Any two
//! rings of vertices of a cone or a torus lie on a sphere.

use std::f64::consts::TAU;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::fit::{Fit, Round};
use super::mesh::Mesh;

/// An arc needs at least `MIN_FACETS` facets to be recognised. With `AMPLE_FACETS` or more, it need not fit exactly.
pub(super) const MIN_FACETS: usize = 3;
pub(super) const AMPLE_FACETS: usize = 6;
/// This many vertices are enough to recognise a cylinder, even if they are scattered and not in lines along its axis.
const AMPLE_VERTICES: usize = 24;
/// A facet is really a flat if it spans more than `FLAT_RATIO` times the median facet's angle. In an arc of
/// `AMPLE_FACETS` or more, it must also span more than `FLAT_SPAN` radians (20°).
const FLAT_RATIO: f64 = 3.0;
const FLAT_SPAN: f64 = 0.35;
/// A point nearly fits a shape if its distance is less than this many times the mesh's tolerance.
const NEAR_MISS: f64 = 10.0;
/// A triangle is parallel to an axis if the component of its unit normal along the axis is less than this.
const PARALLEL: f64 = 0.01;
/// If a sphere blends smoothly into another surface, more than this fraction of its vertices must be interior ones.
/// That takes five rings of vertices, which rules out a torus: four of its rings can lie on a sphere.
const INNER_SHARE: f64 = 0.55;
const MIN_INNER_VERTICES: usize = 3;

/// The widest angle that one facet of an arc may span, given the median facet's angle and the number of facets.
pub(super) fn widest_span(usual: f64, facets: usize) -> f64 {
    let least = if facets < AMPLE_FACETS { 0.0 } else { FLAT_SPAN };
    (FLAT_RATIO * usual).max(least)
}

/// Whether a neighbouring facet continues with almost the same curvature, as on an oval. The facet is `width` wide and
/// ends `distance` away from the fitted shape. A straight tangent after a true arc ends width² / (2 · radius) away,
/// which is eight times the limit used here.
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

/// The angle that each facet spans about a cylinder's axis, from the gaps between the corners' angles. The widest gap
/// is left out, since that is where the arc is open.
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

/// Removes the flats from triangles whose corners lie on a cylinder. `None` if the rest is not really a cylinder.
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
    // A few scattered vertices lie on some cylinder by chance. True facets have two vertices on each line that runs
    // along the axis.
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
    // A small patch of any smooth surface fits some cylinder. Such a patch only just fits, and its neighbours only just
    // miss, so it ends at the tolerance and not at a real boundary.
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

/// The triangles that border this set without a crease, sorted by the length of the shared side, longest first.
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
