//! Finding the side that lies across a T-junction or a hairline crack from an open side.

use glam::DVec3;
use rayon::prelude::*;

use super::mesh::{Mesh, Side};
use crate::geometry::{Bounds, Bvh};

/// Two sides may face each other across a crack if the cosine of the angle between them is above this, about 25°.
const ALONGSIDE: f64 = 0.9;
/// A side's middle may lie this fraction of the other side's length beyond that one's end.
const OVERHANG: f64 = 1e-3;
/// Two gaps tie if they differ by less than this fraction of the side's length.
const TIE: f64 = 1e-6;

/// The side beside an open side's middle, and how far away it is there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Across {
    /// Its index among the open sides.
    pub open_side: usize,
    pub gap: f64,
}

/// The sides of a mesh that have no twin.
pub(super) struct OpenSides<'a> {
    mesh: &'a Mesh,
    pub sides: Vec<Side>,
    /// For each of `sides`, what has been found across it.
    pub across: Vec<Option<Across>>,
    bvh: Bvh,
    side_of_leaf: Vec<u32>,
}

impl<'a> OpenSides<'a> {
    pub fn new(mesh: &'a Mesh, sides: Vec<Side>) -> Self {
        let boxes: Vec<Bounds> = sides.iter().map(|&side| Bounds::of(mesh.end_points(side))).collect();
        let (bvh, side_of_leaf) = Bvh::over(&boxes);
        Self {
            mesh,
            across: vec![None; sides.len()],
            sides,
            bvh,
            side_of_leaf,
        }
    }

    /// Looks across each side that has nothing there yet, as far as `reach` allows for that side. `body_of` tells which sides
    /// are connected already.
    pub fn bridge(&mut self, reach: impl Fn(Side) -> f64 + Sync, body_of: impl Fn(Side) -> u32 + Sync) {
        let look = |(&side, known): (&Side, &Option<Across>)| {
            known.or_else(|| self.nearest_beside(side, reach(side), |other| body_of(other) == body_of(side)))
        };
        self.across = self
            .sides
            .par_iter()
            .zip(&self.across)
            .with_min_len(1024)
            .map(look)
            .collect();
    }

    /// The nearest open side beside a side's middle. Two bodies may have T-junctions on one line, so in a tie the side's own body
    /// wins.
    fn nearest_beside(&self, side: Side, reach: f64, is_own: impl Fn(Side) -> bool) -> Option<Across> {
        let [start, end] = self.mesh.end_points(side);
        let middle = start.midpoint(end);
        let direction = (end - start).normalize();
        let tie = TIE * start.distance(end);
        let mut nearest = None;
        let mut least_rank = f64::MAX;
        self.bvh.nearest(middle, DVec3::ONE, reach, |leaves, limit| {
            let open_side = self.side_of_leaf[leaves.start as usize] as usize;
            let other = self.sides[open_side];
            let [from, to] = self.mesh.end_points(other);
            let share = (middle - from).dot(to - from) / from.distance_squared(to);
            let gap = middle.distance(from + (to - from) * share);
            let is_beside = other.triangle() != side.triangle()
                && (-OVERHANG..=1.0 + OVERHANG).contains(&share)
                && direction.dot((to - from).normalize()).abs() > ALONGSIDE;
            let rank = if is_own(other) { gap } else { gap + tie };
            if !is_beside || gap > reach || rank > least_rank {
                return limit;
            }
            nearest = Some(Across { open_side, gap });
            least_rank = rank;
            rank.min(reach)
        });
        nearest
    }

    /// The side across an open side, unless that one has a much nearer partner. So a sheet whose edge happens to run near
    /// another body's crack does not become part of that body.
    pub fn partner(&self, open_side: usize) -> Option<(Side, f64)> {
        /// How much wider a crack may be at one side's middle than at its partner's,
        const UNEVENNESS: f64 = 16.0;
        /// or as a fraction of the side's length, for a crack that closes entirely in places.
        const NEGLIGIBLE: f64 = 0.01;
        let across = self.across[open_side]?;
        let [start, end] = self.mesh.end_points(self.sides[open_side]);
        let allowed = |theirs: Across| UNEVENNESS * theirs.gap + NEGLIGIBLE * start.distance(end);
        let is_mutual = self.across[across.open_side].is_none_or(|theirs| across.gap <= allowed(theirs));
        is_mutual.then_some((self.sides[across.open_side], across.gap))
    }
}
