//! Chooses which of two paths to the rasteriser the primitives of a BVH cell take.
//!
//! The *stored* path draws the f32 copy on the device. Where f32 would move a vertex by more than [`PIXEL_BUDGET`], the
//! *exact* path prepares the geometry in f64 for the view instead (see `draw/exact.rs`).

use crate::geometry::{Bounds, Footprint, PIXEL_BUDGET, View};
use crate::scene::{Class, Item, Topology};

/// A mesh of at most this many triangles takes one path as a whole.
const SMALL_MESH: u32 = 1024;
/// Triangles whose rounding error is between this fraction of `PIXEL_BUDGET` and all of it are drawn by both paths.
const OVERLAP_FROM: f64 = 0.5;

/// The largest rounding error, in pixels, at which the GPU's culling still draws a cluster. The CPU draws clusters from
/// [`OVERLAP_FROM`] of the budget upwards. The two ranges overlap, so rounding in the GPU's test can't leave a cluster
/// that neither draws.
pub(crate) const DEVICE_BUDGET: f64 = 0.75 * PIXEL_BUDGET;
/// The most primitives in one cluster that the GPU culls.
pub(crate) const LARGEST_DEVICE_CLUSTER: u64 = 4096;
/// The GPU culls an item only if its `extent` is at most this many times the diagonal of its world-space bounding box.
const MAX_EXTENT: f64 = 4.0;
/// The GPU culls an item only if its local bounding box, once transformed to the world, sticks out of its world-space
/// bounding box by at most this fraction of that box's diagonal. Nearly all items meet this limit and `MAX_EXTENT`.
const MAX_OVERHANG: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Path {
    Stored,
    Exact,
    /// Drawn by both paths. This is used where they meet in one mesh, since they round differently and would leave
    /// cracks.
    Both,
}

/// The path that a cell's footprint calls for, and whether the cell's children need to choose again.
pub(super) enum Choice {
    /// The path applies to everything in the cell.
    Final(Path),
    /// The stored path may be enough for parts of the cell. So if the cell can be split, its children choose again.
    UnlessSplit(Path),
}

/// Chooses the path for a cell with this footprint. `rounding` is how far f32 may move one of the item's vertices, in
/// world units.
pub(super) fn choose(view: &View, item: &Item, rounding: f64, footprint: &Footprint) -> Choice {
    // A cell that reaches behind the eye is always over budget. Some rasterisers would interpolate its depth from the
    // unclipped vertices, which lie so far outside the view that the snapping error has no bound.
    let exceeds = |share: f64| rounding > share * PIXEL_BUDGET * view.pixel_size(footprint.near);
    let is_over_budget = exceeds(1.0);
    let needs_exact = match item.primitives.class() {
        Class::Flat if item.primitives.slots <= SMALL_MESH || !view.perspective => {
            let path = if is_over_budget { Path::Exact } else { Path::Stored };
            return Choice::Final(path);
        }
        Class::Flat if !is_over_budget && exceeds(OVERLAP_FROM) => return Choice::UnlessSplit(Path::Both),
        Class::Curved if is_always_exact(item) => return Choice::Final(Path::Exact),
        Class::Flat | Class::Curved => is_over_budget,
        Class::Wide => is_over_budget || needs_clipping(view, footprint),
    };
    if needs_exact {
        Choice::UnlessSplit(Path::Exact)
    } else {
        Choice::Final(Path::Stored)
    }
}

/// Whether no shader can draw an item from an f32 copy. That is so for capsules, and for spheres that are stretched.
pub(crate) fn is_always_exact(item: &Item) -> bool {
    match item.primitives.topology {
        Topology::Capsules(..) => true,
        Topology::Spheres(_) => item.placement.uniform_scale().is_none(),
        Topology::Triangles(_) | Topology::Segments(_) | Topology::Points => false,
    }
}

/// Whether an item is within `MAX_EXTENT` and `MAX_OVERHANG` of its world-space bounding box. [`device_bounds`] and
/// [`most_rounding_within`] hold only for such items.
pub(crate) fn is_compact(item: &Item, in_world: &Bounds) -> bool {
    let own = item
        .primitives
        .bvh
        .bounds()
        .transformed(&item.placement.world_from_local);
    let allowed = device_bounds(in_world);
    allowed.union(own) == allowed && item.extent <= MAX_EXTENT * in_world.size().length()
}

/// Enlarges a world-space box so that it contains every box that the GPU's culling tests for the items inside it.
pub(super) fn device_bounds(bounds: &Bounds) -> Bounds {
    let overhang = MAX_OVERHANG * bounds.size().length();
    Bounds::around(bounds.center(), 0.5 * bounds.size() + overhang)
}

/// The farthest that f32 may move a vertex of any GPU-culled item whose bounding box lies inside `bounds`.
pub(super) fn most_rounding_within(view: &View, bounds: &Bounds) -> f64 {
    let diagonal = bounds.size().length();
    let extent = MAX_EXTENT * diagonal;
    // An item's origin is within `extent` of one of its vertices, and that vertex is within a diagonal of the centre.
    view.own_rounding(bounds.center(), 2.0 * extent + diagonal)
}

/// Whether the GPU's culling is sure to draw every cluster in a footprint. Lines and points, whose `half_width` is
/// above 0, must also need no clipping. That test is stricter than `needs_clipping` in cull.wgsl: they may reach only
/// half as far outside the view.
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

/// Whether lines or points need clipping, which wide.wgsl doesn't do. They do if they cross the near or far plane, or
/// reach more than the view's own size outside the view.
fn needs_clipping(view: &View, footprint: &Footprint) -> bool {
    let low = view.rect.min.as_dvec2();
    let high = view.rect.max.as_dvec2();
    let is_far_out = footprint.low.cmplt(2.0 * low - high).any() || footprint.high.cmpgt(2.0 * high - low).any();
    footprint.near < view.near || footprint.far > view.far || is_far_out
}
