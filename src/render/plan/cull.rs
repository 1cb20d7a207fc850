//! Culling on the CPU: finds the primitives that may cover a region of the image.
//!
//! The traversal goes down the world's BVH to the items, and then down each item's BVH to *clusters*: ranges of
//! primitives that are drawn together. A BVH node, or *cell*, is culled if its *footprint*, which is its bounding box
//! in pixels and view depth, misses the region.
//!
//! This culler serves picks and light scenes. In a frame of a heavy scene, it finds only what the GPU's culling leaves
//! to the CPU.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3};

use super::path::{self, Choice, Path};
use super::wanted::Wanted;
use crate::geometry::{
    Beam, Bounds, Bvh, Cell, Footprint, MAX_MOVE, PIXEL_BUDGET, PixelRect, PreparedBeam, ROUNDOFF, View,
};
use crate::scene::{Item, ItemId, Slot, World};

/// Two margins for how much nearer than its bounding box a cluster may be drawn. `STORAGE_ROUNDINGS` counts the f32
/// roundings in storing a depth. `OVERSHOOT` is the error of a sliver triangle's depth plane, as a fraction of the
/// box's depth. A pick's proof does not depend on either.
const STORAGE_ROUNDINGS: f64 = 16.0;
const OVERSHOOT: f64 = 0.01;
/// A BVH cell with at most this many primitives is not split further to choose between the f32 and f64 paths. The first
/// limit is for spheres, and the second for all other shapes.
const SMALLEST_SPHERE_CELL: u64 = 4;
const SMALLEST_CELL: u64 = 64;
/// A region of at most this many pixels counts as a pick. It is worth culling to smaller clusters than a frame is.
const PICK_PIXELS: usize = 16;
const PICK_CLUSTER: u64 = 16;
const FRAME_CLUSTER: u64 = 256;
/// A pick tests a cluster's triangles one by one if the cluster is more than this many pixels across.
const LARGE_FOOTPRINT: f64 = 32.0;

/// A range of one item's primitives that are drawn together.
#[derive(Debug, Clone)]
pub(crate) struct Cluster<'a> {
    pub id: ItemId,
    pub item: &'a Item,
    pub slots: Range<u32>,
    /// Whether the cluster is prepared in f64 for this view, instead of being read from the device's f32 copy.
    pub(crate) exact: bool,
}

/// A cell of an item's BVH, with its bounding box in the item's local space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CellOfItem {
    pub id: ItemId,
    pub cell: Cell,
    pub bounds: Bounds,
}

/// Which of the clusters in a region the culler returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    /// Every cluster, but only once where the f32 and f64 paths overlap. This suits blending, where a crack is less
    /// visible than drawing twice.
    EachOnce,
    /// The clusters that the GPU's culling leaves to the CPU, and possibly some more.
    Leftovers,
}

/// The centres of a region's corner pixels.
#[derive(Clone, Copy)]
struct Corners {
    low: DVec2,
    high: DVec2,
}

impl Corners {
    /// Whether the rasteriser may draw a triangle with these corners in the image at one of the region's pixels.
    fn may_touch(&self, [a, b, c]: [DVec2; 3]) -> bool {
        let center = self.low.midpoint(self.high);
        let half_size = 0.5 * (self.high - self.low) + MAX_MOVE;
        let axes = [DVec2::X, DVec2::Y, (b - a).perp(), (c - b).perp(), (a - c).perp()];
        // Two convex shapes are apart if, and only if, one of their sides' normals separates them.
        !axes.into_iter().any(|axis| {
            let heights = DVec3::from([a, b, c].map(|corner| axis.dot(corner - center)));
            let reach = axis.abs().dot(half_size);
            heights.min_element() > reach || heights.max_element() < -reach
        })
    }
}

/// An item whose BVH the traversal has entered.
struct Placed<'a> {
    id: ItemId,
    item: &'a Item,
    view_from_local: DAffine3,
    /// How far f32 rounding may move one of the item's vertices, in world units.
    rounding: f64,
    /// `Culler::beam` in the item's space.
    beam: Option<PreparedBeam>,
}

/// A BVH cell that is yet to be visited. Nearer cells compare as greater, so that a max-heap pops the nearest first.
#[derive(Clone, Copy)]
struct Pending {
    /// The index of the cell's item in `Culler::placed`, or `None` for a cell of the world's BVH.
    placed: Option<u32>,
    cell: Cell,
    footprint: Footprint,
    /// A lower bound on the view depth of every fragment that is drawn from this cell.
    nearest: f64,
    /// The path to the rasteriser. It is `None` until one has been chosen for this cell or an ancestor.
    path: Option<Path>,
}

impl Ord for Pending {
    fn cmp(&self, other: &Self) -> Ordering {
        other.nearest.total_cmp(&self.nearest)
    }
}
impl PartialOrd for Pending {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl PartialEq for Pending {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}
impl Eq for Pending {}

/// A traversal of the world's BVH and the items' BVHs, which can be paused and resumed.
pub(crate) struct Culler<'a> {
    world: &'a World,
    view: &'a View,
    wanted: Wanted,
    region: Corners,
    /// A cell with at most this many primitives is not split further to fit the region.
    finest: u64,
    scope: Scope,
    /// What line widths are multiplied by.
    zoom: f64,
    view_from_world: DAffine3,
    /// For a pick: everything in the world that may be drawn in its region. For a long box, this is a much tighter
    /// test than its footprint.
    beam: Option<PreparedBeam>,
    placed: Vec<Placed<'a>>,
    waiting: Vec<Pending>,
}

impl<'a> Culler<'a> {
    pub(crate) fn new(world: &'a World, view: &'a View, region: PixelRect, scope: Scope, zoom: u32) -> Self {
        let is_pick = region.area() <= PICK_PIXELS;
        let mut culler = Self {
            world,
            view,
            wanted: Wanted::All,
            region: Corners {
                low: region.min.as_dvec2() + 0.5,
                high: region.max.as_dvec2() - 0.5,
            },
            finest: if is_pick { PICK_CLUSTER } else { FRAME_CLUSTER },
            scope,
            zoom: zoom.into(),
            view_from_world: view.view_from(&DAffine3::IDENTITY),
            beam: None,
            placed: Vec::new(),
            waiting: Vec::new(),
        };
        if is_pick {
            culler.beam = Some(culler.prepare(culler.beam_for(world.half_width())));
        }
        culler
    }

    /// The beam that holds the region, for lines and points of this half width.
    fn beam_for(&self, half_width: f64) -> Beam {
        let Corners { low, high } = self.region;
        let reach = 0.5 * (high - low).max_element() + MAX_MOVE + half_width * self.zoom;
        Beam::new(self.view, self.view.ray(low.midpoint(high)), reach)
    }

    /// Prepares a beam for all depths. The footprint's test cuts it at the near and far planes.
    fn prepare(&self, beam: Beam) -> PreparedBeam {
        beam.between(if self.view.perspective { 0.0 } else { f64::MIN }, f64::MAX)
    }

    fn root(&self) -> Pending {
        let footprint = Footprint {
            low: DVec2::NEG_INFINITY,
            high: DVec2::INFINITY,
            near: f64::MIN,
            far: f64::MAX,
        };
        Pending {
            placed: None,
            cell: self.world.bvh().root(),
            footprint,
            nearest: f64::MIN,
            path: None,
        }
    }

    /// Starts at the scene's items that `wanted` accepts.
    pub(crate) fn of_scene(mut self, wanted: Wanted) -> Self {
        self.wanted = wanted;
        self.waiting.push(self.root());
        self
    }

    /// Starts at these items.
    pub(crate) fn of_items(mut self, items: impl Iterator<Item = (ItemId, &'a Item)>) -> Self {
        let root = self.root();
        self.waiting = items.filter_map(|(id, item)| self.enter(&root, id, item)).collect();
        self
    }

    /// Starts at these cells of items.
    pub(crate) fn of_cells(mut self, cells: impl Iterator<Item = (&'a Item, CellOfItem)>) -> Self {
        let root = self.root();
        for (item, CellOfItem { id, cell, bounds }) in cells {
            let in_item = self.place(&root, id, item);
            self.waiting.extend(self.child(&in_item, cell, &bounds));
        }
        self
    }

    /// Makes the pending entry for a child cell of `parent`. Returns `None` if the cell is outside the region, or is
    /// left to the GPU's culling.
    fn child(&self, parent: &Pending, cell: Cell, bounds: &Bounds) -> Option<Pending> {
        let placed = parent.placed.map(|index| &self.placed[index as usize]);
        let beam = placed.map_or(&self.beam, |placed| &placed.beam);
        if beam.as_ref().is_some_and(|beam| !beam.may_meet(bounds)) {
            return None;
        }
        let view_from_local = placed.map_or(&self.view_from_world, |placed| &placed.view_from_local);
        let rounding = placed.map_or(f64::INFINITY, |placed| placed.rounding);
        let half_width = match placed {
            Some(placed) => placed.item.half_width(),
            None => self.world.half_width(),
        };

        let pad = MAX_MOVE + half_width * self.zoom;
        let Corners { low, high } = self.region;
        let mut footprint = self.view.sees(view_from_local, bounds, low - pad, high + pad)?;
        footprint.low -= pad;
        footprint.high += pad;
        if self.scope == Scope::Leftovers && self.is_left_to_device(placed, cell, bounds, &footprint) {
            return None;
        }

        let nearest = self.nearest_fragment(&footprint, rounding);
        Some(Pending {
            cell,
            footprint,
            nearest,
            ..*parent
        })
    }

    /// Whether the GPU's culling is sure to draw everything in a cell, so that the CPU can skip it.
    fn is_left_to_device(&self, placed: Option<&Placed>, cell: Cell, bounds: &Bounds, footprint: &Footprint) -> bool {
        let Some(Placed { item, rounding, .. }) = placed else {
            let rounding = path::most_rounding_within(self.view, bounds);
            let half_width = self.world.half_width();
            let mut tested = self.view.footprint(&self.view_from_world, &path::device_bounds(bounds));
            tested.low -= half_width * self.zoom;
            tested.high += half_width * self.zoom;
            return path::is_left_to_device(self.view, rounding, half_width, &tested);
        };
        // The GPU decides for each of its own clusters as a whole, so a test of a smaller cell proves nothing.
        let bvh = &item.primitives.bvh;
        let holds_whole_clusters = cell == bvh.root() || bvh.capacity(cell) >= path::LARGEST_DEVICE_CLUSTER;
        holds_whole_clusters && path::is_left_to_device(self.view, *rounding, item.half_width(), footprint)
    }

    /// The least view depth at which anything in a footprint may be drawn.
    #[inline]
    fn nearest_fragment(&self, footprint: &Footprint, rounding: f64) -> f64 {
        let view = self.view;
        // Allow for three errors: f32 moves a vertex, the depth buffer rounds, and a sliver's depth may overshoot.
        let moved = rounding.min(PIXEL_BUDGET * view.pixel_size(footprint.near).abs());
        let offset = if view.perspective {
            0.0
        } else {
            (view.depth_offset / view.depth_scale).abs()
        };
        let stored = STORAGE_ROUNDINGS * ROUNDOFF * (footprint.near.abs() + offset);
        let overshoot = OVERSHOOT * (footprint.far - footprint.near);
        footprint.near - moved - stored - overshoot
    }

    /// Enters an item and returns the root cell of its BVH, or `None` if that is culled.
    fn enter(&mut self, parent: &Pending, id: ItemId, item: &'a Item) -> Option<Pending> {
        let in_item = self.place(parent, id, item);
        let bvh = &item.primitives.bvh;
        self.child(&in_item, bvh.root(), &bvh.bounds())
    }

    /// Adds an item to `placed`, and returns an entry to use as the parent of the item's cells.
    fn place(&mut self, parent: &Pending, id: ItemId, item: &'a Item) -> Pending {
        let in_item = Pending {
            placed: Some(self.placed.len() as u32),
            ..*parent
        };
        self.placed.push(Placed {
            id,
            item,
            view_from_local: self.view.view_from(&item.placement.world_from_local),
            rounding: self.view.own_rounding(item.origin, item.extent),
            beam: self
                .beam
                .map(|_| self.prepare(self.beam_for(item.half_width()).local(&item.placement))),
        });
        in_item
    }

    /// Makes a cell into clusters, or hands its children to `push`.
    fn visit(&mut self, pending: Pending, clusters: &mut Vec<Cluster<'a>>, push: impl FnMut(Pending)) {
        match pending.placed {
            None => self.visit_in_scene(&pending, push),
            Some(index) => self.visit_in_item(pending, &self.placed[index as usize], clusters, push),
        }
    }

    fn visit_in_scene(&mut self, pending: &Pending, mut push: impl FnMut(Pending)) {
        let world = self.world;
        if world.bvh().capacity(pending.cell) > 1 {
            self.push_children(world.bvh(), pending, push);
            return;
        }
        let leaf = world.bvh().slots(pending.cell).start;
        if let Some((id, item)) = world.in_leaf(leaf)
            && self.wanted.accepts(item)
            && let Some(root) = self.enter(pending, id, item)
        {
            push(root);
        }
    }

    fn visit_in_item(
        &self,
        mut pending: Pending,
        placed: &Placed<'a>,
        clusters: &mut Vec<Cluster<'a>>,
        push: impl FnMut(Pending),
    ) {
        let primitives = &placed.item.primitives;
        let footprint = &pending.footprint;
        let capacity = primitives.bvh.capacity(pending.cell);
        let is_smallest = if primitives.are_curved() {
            capacity <= SMALLEST_SPHERE_CELL
        } else {
            capacity <= SMALLEST_CELL
        };
        if pending.path.is_none() {
            pending.path = match path::choose(self.view, placed.item, placed.rounding, footprint) {
                Choice::Final(path) => Some(path),
                Choice::UnlessSplit(path) if is_smallest => Some(path),
                Choice::UnlessSplit(_) => None,
            };
        }

        let device_may_take_parts = self.scope == Scope::Leftovers && capacity > path::LARGEST_DEVICE_CLUSTER;
        let is_cluster = !device_may_take_parts && (self.contains(footprint) || capacity <= self.finest);
        if is_cluster && let Some(path) = pending.path {
            let slots = self.slots_to_draw(placed, &pending);
            if slots.is_empty() {
                return;
            }
            let cluster = |exact| Cluster {
                id: placed.id,
                item: placed.item,
                slots: slots.clone(),
                exact,
            };
            if path == Path::Stored || (path == Path::Both && self.scope != Scope::EachOnce) {
                clusters.push(cluster(false));
            }
            if path != Path::Stored {
                clusters.push(cluster(true));
            }
        } else {
            self.push_children(&primitives.bvh, &pending, push);
        }
    }

    /// A cluster's slots. The box of long, thin triangles says little about where they are. So for a pick, the
    /// triangles at both ends of a large cluster that can't touch the region are left out.
    fn slots_to_draw(&self, placed: &Placed, pending: &Pending) -> Range<u32> {
        let primitives = &placed.item.primitives;
        let mut slots = primitives.bvh.slots(pending.cell);
        let is_large = (pending.footprint.high - pending.footprint.low).max_element() > LARGE_FOOTPRINT;
        let is_in_front = self.view.w(pending.footprint.near) > 0.0 && pending.path == Some(Path::Stored);
        if self.finest != PICK_CLUSTER || !is_large || !is_in_front {
            return slots;
        }
        let may_touch = |&slot: &u32| {
            primitives.get(Slot(slot)).triangle().is_none_or(|triangle| {
                let in_image = |corner| self.view.position(placed.view_from_local.transform_point3(corner));
                self.region.may_touch(triangle.corners.map(in_image))
            })
        };
        let Some(first) = slots.find(may_touch) else {
            return 0..0;
        };
        first..slots.rfind(may_touch).unwrap_or(first) + 1
    }

    /// Whether a footprint lies wholly in the region, so that splitting its cell would cull nothing.
    fn contains(&self, footprint: &Footprint) -> bool {
        let Corners { low, high } = self.region;
        footprint.low.cmpge(low).all() && footprint.high.cmple(high).all()
    }

    fn push_children(&self, bvh: &Bvh, parent: &Pending, mut push: impl FnMut(Pending)) {
        for (cell, bounds) in bvh.children(parent.cell) {
            if let Some(child) = self.child(parent, cell, &bounds) {
                push(child);
            }
        }
    }

    /// Finishes the traversal, and returns all the clusters that have not been returned yet.
    pub fn rest(&mut self) -> Vec<Cluster<'a>> {
        let mut clusters = Vec::new();
        let mut stack = std::mem::take(&mut self.waiting);
        while let Some(cell) = stack.pop() {
            self.visit(cell, &mut clusters, |child| stack.push(child));
        }
        clusters
    }

    /// Adds clusters, nearest first, until `clusters` has `count` of them or the next lies beyond view depth `depth`.
    /// Once it has added one, it also stops before a cluster that is not `ready`, since that cluster may turn out to be
    /// hidden and never need its upload. Returns whether it added any.
    pub fn nearest(
        &mut self,
        clusters: &mut Vec<Cluster<'a>>,
        count: usize,
        depth: f64,
        ready: impl Fn(&Cluster) -> bool,
    ) -> bool {
        let at_start = clusters.len();
        let mut heap = BinaryHeap::from(std::mem::take(&mut self.waiting));
        while clusters.len() < count
            && let Some(&cell) = heap.peek()
            && cell.nearest <= depth
        {
            heap.pop();
            let before_cell = clusters.len();
            self.visit(cell, clusters, |child| heap.push(child));
            if before_cell > at_start && !clusters[before_cell..].iter().all(&ready) {
                clusters.truncate(before_cell);
                heap.push(cell);
                break;
            }
        }
        self.waiting = heap.into_vec();
        clusters.len() > at_start
    }
}
