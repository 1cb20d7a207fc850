//! Which of the two paths to the rasteriser a cell takes.
//!
//! Geometry is stored on the device in f32. Where that would move a vertex by more than [`PIXEL_BUDGET`], it is
//! prepared in f64 for the view instead (`exact`).

use crate::geometry::{Footprint, PIXEL_BUDGET, View};
use crate::scene::{Item, Topology};

/// A mesh of at most this many triangles takes one path as a whole.
const SMALL_MESH: u32 = 1024;
/// From this share of the budget up to all of it, triangles take both paths.
const OVERLAP_FROM: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Path {
    Stored,
    Exact,
    /// Where the two paths meet in one mesh both draw, since their roundings differ and would leave cracks.
    Both,
}

/// The path that a cell's footprint calls for, and how far that holds.
pub(super) enum Choice {
    /// It holds for everything in the cell.
    Final(Path),
    /// Parts of the cell may do with the stored path, so its children choose again if it can be split.
    UnlessSplit(Path),
}

/// `rounding` is how far f32 may move one of the item's vertices, in world units.
pub(super) fn choose(view: &View, item: &Item, rounding: f64, footprint: &Footprint) -> Choice {
    // What reaches behind the eye is always over budget. Some rasterisers would take its depth from the unclipped
    // corners, far outside which snapping has no bound.
    let exceeds = |share: f64| rounding > share * PIXEL_BUDGET * view.pixel_size(footprint.near);
    let is_over_budget = exceeds(1.0);
    let needs_exact = match item.primitives.topology {
        Topology::Triangles(_) if item.primitives.slots <= SMALL_MESH || !view.perspective => {
            let path = if is_over_budget { Path::Exact } else { Path::Stored };
            return Choice::Final(path);
        }
        Topology::Triangles(_) if !is_over_budget && exceeds(OVERLAP_FROM) => return Choice::UnlessSplit(Path::Both),
        Topology::Spheres(_) if item.placement.uniform_scale().is_none() => return Choice::Final(Path::Exact),
        Topology::Triangles(_) | Topology::Spheres(_) => is_over_budget,
        Topology::Segments(_) | Topology::Points => is_over_budget || needs_clipping(view, footprint),
    };
    if needs_exact {
        Choice::UnlessSplit(Path::Exact)
    } else {
        Choice::Final(Path::Stored)
    }
}

/// Whether lines cross the near or far plane, or end more than a view's size outside the view. wide.wgsl doesn't clip.
fn needs_clipping(view: &View, footprint: &Footprint) -> bool {
    let low = view.rect.min.as_dvec2();
    let high = view.rect.max.as_dvec2();
    let is_far_out = footprint.low.cmplt(2.0 * low - high).any() || footprint.high.cmpgt(2.0 * high - low).any();
    footprint.near < view.near || footprint.far > view.far || is_far_out
}
