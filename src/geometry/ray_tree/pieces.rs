//! Cutting long, thin triangles into pieces, so that their boxes hold less empty space.
//!
//! A diagonal sliver's box overlaps everything around it, and no choice of split can mend that. With n pieces, each box
//! has about 1/n² of the area. The triangle itself stays whole: its pieces are only several references to it. The idea
//! is from Karras and Aila's "Fast Parallel Construction of High-Quality Bounding Volume Hierarchies" (2013).

use glam::DVec3;
use rayon::prelude::*;

use crate::geometry::{Bounds, Triangle};

/// A triangle is cut only until its pieces' boxes have this many times the least area that its shape allows.
const LOOSENESS: f64 = 4.0;
const MAX_PIECES: f64 = 64.0;
/// A mesh may get one more reference for every two triangles, and a small mesh this many for each,
const EXTRA_PER_TRIANGLE_IF_SMALL: usize = 4;
/// up to this number.
const MAX_EXTRA_IF_SMALL: usize = 50_000;
/// A margin for f64's roundings in cutting a side, as a fraction of the triangle's coordinates.
const CUT_ROUNDING: f64 = 8.0 * f64::EPSILON;

/// How much a triangle gains by being cut.
#[derive(Clone, Copy)]
struct Need {
    /// The most pieces that are of use.
    most_pieces: f32,
    /// The square root of its box's area. Pieces of equal area are best, so their number is proportional to this.
    size: f32,
}

impl Need {
    fn of(triangle: &Triangle) -> Self {
        let half_area = Bounds::of(triangle.corners).half_area();
        // With ever more pieces, the boxes' half areas sum to the triangle's areas as seen along the three axes.
        let least = triangle.normal().abs().element_sum();
        Self {
            most_pieces: (half_area / (LOOSENESS * least)).clamp(1.0, MAX_PIECES) as f32,
            size: half_area.sqrt() as f32,
        }
    }

    fn pieces(self, piece_size: f32) -> u8 {
        (self.size / piece_size).min(self.most_pieces).max(1.0) as u8
    }
}

/// How many pieces to cut each triangle into.
pub(super) fn piece_counts(ids: &[u32], triangle: &(impl Fn(u32) -> Triangle + Sync)) -> Vec<u8> {
    let needs: Vec<Need> = ids.par_iter().map(|&id| Need::of(&triangle(id))).collect();
    let budget = ids.len() / 2 + MAX_EXTRA_IF_SMALL.min(EXTRA_PER_TRIANGLE_IF_SMALL * ids.len());
    let needy: Vec<Need> = needs.iter().copied().filter(|need| need.most_pieces >= 2.0).collect();
    let extra = |piece_size| -> usize { needy.iter().map(|need| usize::from(need.pieces(piece_size)) - 1).sum() };

    // The smallest size of a piece that keeps within the budget. Positive floats are ordered as their bits are, and a
    // step of 2²⁰ in the bits is about a tenth.
    let (mut too_small, mut fitting) = (0, f32::MAX.to_bits());
    while fitting - too_small > 1 << 20 {
        let middle = too_small.midpoint(fitting);
        if extra(f32::from_bits(middle)) <= budget {
            fitting = middle;
        } else {
            too_small = middle;
        }
    }
    needs.iter().map(|need| need.pieces(f32::from_bits(fitting))).collect()
}

/// The box of one of `count` equal slices of a triangle, across its longest axis. Together the boxes hold the triangle.
pub(super) fn piece(triangle: &Triangle, index: u8, count: u8) -> Bounds {
    let whole = Bounds::of(triangle.corners);
    if count == 1 {
        return whole;
    }
    let axis = whole.size().max_position();
    let cut = |index: u8| {
        if index == count {
            whole.max[axis]
        } else {
            whole.min[axis] + whole.size()[axis] * f64::from(index) / f64::from(count)
        }
    };
    let (low, high) = (cut(index), cut(index + 1));

    let mut bounds = Bounds::EMPTY;
    let [a, b, c] = triangle.corners;
    for [from, to] in [[a, b], [b, c], [c, a]] {
        let (start, end) = (from[axis], to[axis]);
        if start.max(end) < low || start.min(end) > high {
            continue;
        }
        let at = |place: f64| from + (to - from) * ((place - start) / (end - start)).clamp(0.0, 1.0);
        let ends = if start == end { [from, to] } else { [at(low), at(high)] };
        bounds = bounds.union(Bounds::of(ends));
    }
    let margin = DVec3::splat(CUT_ROUNDING * whole.min.abs().max(whole.max.abs()).max_element());
    Bounds {
        min: (bounds.min - margin).max(whole.min),
        max: (bounds.max + margin).min(whole.max),
    }
}
