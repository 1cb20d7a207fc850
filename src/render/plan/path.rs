//! Which of the two paths to the rasteriser a cell takes.
//!
//! Geometry is stored on the device in f32. Where that would move a vertex by more than [`PIXEL_BUDGET`], it is
//! prepared in f64 for the view instead (`exact`).

use crate::geometry::{Bounds, Footprint, PIXEL_BUDGET, View};
use crate::scene::{Class, Item};

/// A mesh of at most this many triangles takes one path as a whole.
const SMALL_MESH: u32 = 1024;
/// From this share of the budget up to all of it, triangles take both paths.
const OVERLAP_FROM: f64 = 0.5;

/// The device draws up to this share of the budget by itself, and the CPU from [`OVERLAP_FROM`] on. So its own
/// rounding of that test can't leave a cluster to neither.
pub(crate) const DEVICE_BUDGET: f64 = 0.75 * PIXEL_BUDGET;
/// The most slots in a cluster that the device culls.
pub(crate) const LARGEST_DEVICE_CLUSTER: u64 = 4096;
/// The device takes an item only if its extent is at most so many diagonals of its box in the world,
const MAX_EXTENT: f64 = 4.0;
/// and if its own box, turned with it, reaches at most this share of a diagonal beyond that. Nearly all do.
const MAX_OVERHANG: f64 = 0.5;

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
    let needs_exact = match item.primitives.class() {
        Class::Flat if item.primitives.slots <= SMALL_MESH || !view.perspective => {
            let path = if is_over_budget { Path::Exact } else { Path::Stored };
            return Choice::Final(path);
        }
        Class::Flat if !is_over_budget && exceeds(OVERLAP_FROM) => return Choice::UnlessSplit(Path::Both),
        Class::Curved if item.placement.uniform_scale().is_none() => return Choice::Final(Path::Exact),
        Class::Flat | Class::Curved => is_over_budget,
        Class::Wide => is_over_budget || needs_clipping(view, footprint),
    };
    if needs_exact {
        Choice::UnlessSplit(Path::Exact)
    } else {
        Choice::Final(Path::Stored)
    }
}

/// Whether an item's box in the world says enough about it for [`device_bounds`] and [`most_rounding_within`].
pub(crate) fn is_compact(item: &Item, in_world: &Bounds) -> bool {
    let own = item
        .primitives
        .bvh
        .bounds()
        .transformed(&item.placement.world_from_local);
    let allowed = device_bounds(in_world);
    allowed.union(own) == allowed && item.extent <= MAX_EXTENT * in_world.size().length()
}

/// A box that holds all that the device tests of the items whose boxes lie in this one.
pub(super) fn device_bounds(bounds: &Bounds) -> Bounds {
    let overhang = MAX_OVERHANG * bounds.size().length();
    Bounds::around(bounds.center(), 0.5 * bounds.size() + overhang)
}

/// The most that f32 may move a vertex of any item that the device takes, if the item's box lies in this one.
pub(super) fn most_rounding_within(view: &View, bounds: &Bounds) -> f64 {
    let diagonal = bounds.size().length();
    let extent = MAX_EXTENT * diagonal;
    // The item's origin is within its extent of a vertex, and that within a diagonal of the centre.
    view.own_rounding(bounds.center(), 2.0 * extent + diagonal)
}

/// Whether the device is sure to draw every cluster in a footprint. It asks half as much of lines and points, whose
/// `half_width` is above 0: see `needs_clipping` in cull.wgsl.
pub(super) fn is_left_to_device(view: &View, rounding: f64, half_width: f64, footprint: &Footprint) -> bool {
    let is_exact_enough = rounding <= OVERLAP_FROM * PIXEL_BUDGET * view.pixel_size(footprint.near);
    if !is_exact_enough || half_width == 0.0 {
        return is_exact_enough;
    }
    let margin = 0.5 * view.rect.size().as_dvec2();
    let widened = Footprint {
        low: footprint.low - margin,
        high: footprint.high + margin,
        near: footprint.near - 2.0 * view.pixel_size(footprint.near),
        far: footprint.far + 2.0 * view.pixel_size(footprint.far),
    };
    !needs_clipping(view, &widened)
}

/// Whether lines cross the near or far plane, or end more than a view's size outside the view. wide.wgsl doesn't clip.
fn needs_clipping(view: &View, footprint: &Footprint) -> bool {
    let low = view.rect.min.as_dvec2();
    let high = view.rect.max.as_dvec2();
    let is_far_out = footprint.low.cmplt(2.0 * low - high).any() || footprint.high.cmpgt(2.0 * high - low).any();
    footprint.near < view.near || footprint.far > view.far || is_far_out
}
