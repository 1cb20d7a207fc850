//! A face's rim: its true edges, in short pieces that each belong to one side of a facet.

use std::sync::Arc;

use glam::DVec3;

use super::curve::Edge;
use super::roots::root_between;
use crate::geometry::distance::on_segment;
use crate::geometry::{Bounds, Bvh};

/// Two pieces meet in a cusp if the cosine of the turn between them is below this.
const CUSP: f64 = -0.99;
/// Gauss–Legendre quadrature on the range from 0 to 1: places and weights.
const QUADRATURE: [[f64; 2]; 5] = [
    [0.046_910_077_030_668, 0.118_463_442_528_094_5],
    [0.230_765_344_947_158_5, 0.239_314_335_249_683_2],
    [0.5, 0.284_444_444_444_444_4],
    [0.769_234_655_052_841_5, 0.239_314_335_249_683_2],
    [0.953_089_922_969_332, 0.118_463_442_528_094_5],
];

/// A piece of an edge. The face lies to its left, as seen from the front of the facets.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub edge: Arc<Edge>,
    /// The curve's parameters at the piece's start and end.
    pub range: [f64; 2],
    /// The facet's side that stands for it.
    pub chord: [DVec3; 2],
    /// That facet's index among its face's.
    pub facet: u32,
    /// Whether an edge begins or ends at its start.
    pub starts_at_vertex: bool,
}

impl Piece {
    /// The point at a fraction of the piece, and the derivative there.
    pub fn at(&self, share: f64) -> [DVec3; 2] {
        let [start, end] = self.range;
        let [point, derivative] = self.edge.curve.at(start + (end - start) * share);
        [point, derivative * (end - start)]
    }

    /// The fraction of the piece at which it is nearest to a point.
    pub fn share_nearest(&self, point: DVec3) -> f64 {
        let receding = |share: f64| {
            let [on_curve, derivative] = self.at(share);
            (on_curve - point).dot(derivative)
        };
        let [at_start, at_end] = [0.0, 1.0].map(receding);
        if at_start < 0.0 && at_end > 0.0 {
            return root_between([[0.0, at_start], [1.0, at_end]], receding);
        }
        let [to_start, to_end] = [0.0, 1.0].map(|share| self.at(share)[0].distance_squared(point));
        if to_start <= to_end { 0.0 } else { 1.0 }
    }

    pub fn nearest(&self, point: DVec3) -> DVec3 {
        self.at(self.share_nearest(point))[0]
    }

    /// The point between its ends at which it is highest or lowest along a direction, if there is one.
    pub fn turning_point(&self, direction: DVec3) -> Option<DVec3> {
        let slope = |share: f64| self.at(share)[1].dot(direction);
        let ends = [0.0, 1.0].map(|share| [share, slope(share)]);
        (ends[0][1] * ends[1][1] < 0.0).then(|| self.at(root_between(ends, slope))[0])
    }

    /// On a flat face: the area between a part of the chord and the curve, and that area's moment about `origin`. They
    /// are negative where the curve runs inside the facet.
    pub fn lune(&self, side: [DVec3; 2], normal: DVec3, origin: DVec3) -> (f64, DVec3) {
        let share_at = |point: DVec3| match self.chord.iter().position(|&end| end == point) {
            Some(end) => end as f64,
            None => self.share_nearest(point),
        };
        let [first, last] = side.map(share_at);
        let (first, last, from, to) = if first <= last {
            (first, last, side[0], side[1])
        } else {
            (last, first, side[1], side[0])
        };
        // A fan from the side's start sweeps along the curve, and then back to the side's end.
        let mut area = 0.0;
        let mut moment = DVec3::ZERO;
        let mut add = |point: DVec3, step: DVec3| {
            let swept = (point - from).cross(step).dot(normal) / 2.0;
            area += swept;
            moment += (from - origin + (point - from) * 2.0 / 3.0) * swept;
        };
        for [place, weight] in QUADRATURE {
            let [point, derivative] = self.at(first + (last - first) * place);
            add(point, derivative * (last - first) * weight);
        }
        let [curve_end, _] = self.at(last);
        add(curve_end.midpoint(to), to - curve_end);
        (area, moment)
    }
}

/// All of a face's pieces, with a BVH over them.
#[derive(Debug)]
pub(super) struct Rim {
    /// In the order of the BVH's leaves.
    pub pieces: Vec<Piece>,
    /// For each piece: a direction into the face at its start, and one at its end. At a corner they bisect it.
    inwards: Vec<[DVec3; 2]>,
    bvh: Bvh,
}

impl Rim {
    /// `normal` gives the face's front normal at a point of a piece.
    pub fn new(pieces: &[Piece], normal: impl Fn(&Piece, DVec3) -> DVec3) -> Self {
        let (bvh, order) = Bvh::over(&Vec::from_iter(pieces.iter().map(|piece| Bounds::of(piece.chord))));
        let mut rim = Self {
            pieces: order.iter().map(|&index| pieces[index as usize].clone()).collect(),
            inwards: Vec::new(),
            bvh,
        };
        // The unit tangent and the unit direction into the face, at one end of a piece.
        let frame = |piece: &Piece, end: usize| {
            let [point, derivative] = piece.at(end as f64);
            let tangent = derivative.normalize_or((piece.chord[1] - piece.chord[0]).normalize_or_zero());
            [tangent, normal(piece, point).cross(tangent)]
        };
        let inward = |piece: &Piece, end: usize| {
            let corner = piece.chord[end];
            let mut neighbour = None;
            rim.visit_near(corner, 0.0, |_, other| {
                neighbour = neighbour.or((other.chord[1 - end] == corner).then_some(other))
            });
            let [own_tangent, own_inward] = frame(piece, end);
            let Some([tangent, inward]) = neighbour.map(|other| frame(other, 1 - end)) else {
                return own_inward;
            };
            let back_along_own = if end == 0 { own_tangent } else { -own_tangent };
            if own_tangent.dot(tangent) < CUSP {
                back_along_own
            } else {
                (own_inward + inward).normalize_or_zero()
            }
        };
        rim.inwards = rim
            .pieces
            .iter()
            .map(|piece| [0, 1].map(|end| inward(piece, end)))
            .collect();
        rim
    }

    /// Calls `visit` with the index of each piece whose chord is within a distance of a point, and with the piece.
    pub fn visit_near<'a>(&'a self, point: DVec3, distance: f64, mut visit: impl FnMut(usize, &'a Piece)) {
        let distance = distance + 8.0 * f64::EPSILON * point.length();
        let around = Bounds::of([point]).grown(distance);
        self.bvh.search(&|bounds| bounds.meets(&around), &mut |leaves| {
            let piece = &self.pieces[leaves.start as usize];
            if on_segment(point, piece.chord).distance_squared(point) <= distance * distance {
                visit(leaves.start as usize, piece);
            }
        });
    }

    /// How far inside the rim a point of the surface lies, judged at the nearest place on the rim. `None` if no piece's
    /// curve is within `near`. A piece lies at most `sag` from its chord.
    pub fn depth(&self, point: DVec3, near: f64, sag: f64, normal: impl Fn(&Piece, DVec3) -> DVec3) -> Option<f64> {
        let mut least = near;
        let mut nearest = None;
        self.visit_near(point, near + sag, |index, piece| {
            let share = piece.share_nearest(point);
            let distance = piece.at(share)[0].distance(point);
            if distance <= least {
                least = distance;
                nearest = Some((index, share));
            }
        });
        let (index, share) = nearest?;
        let piece = &self.pieces[index];
        let [on_rim, derivative] = piece.at(share);
        let inward = match share {
            0.0 => self.inwards[index][0],
            1.0 => self.inwards[index][1],
            _ => normal(piece, on_rim).cross(derivative).normalize_or_zero(),
        };
        Some(inward.dot(point - on_rim))
    }
}
