//! Which primitives a region needs, found on the CPU.
//!
//! The walk goes down the scene's hierarchy to the items, and down each item's own to *clusters*: ranges of primitives
//! that are drawn together. A cell is dropped if its *footprint*, its box in pixels and view depth, misses the region.
//!
//! It serves picks and light scenes. In a heavy one, it finds only what the device leaves to it.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{DAffine3, DVec2};

use super::path::{self, Choice, Path};
use super::wanted::Wanted;
use crate::geometry::{Bounds, Bvh, Cell, Footprint, MAX_MOVE, PIXEL_BUDGET, PixelRect, ROUNDOFF, View};
use crate::scene::{Item, ItemId, World};

/// Margins for how much nearer than its box a cluster may be drawn: by the roundings in storing a depth, and by a
/// sliver's plane equation, as a share of the box's depth. A pick's proof does not rest on them.
const STORAGE_ROUNDINGS: f64 = 16.0;
const OVERSHOOT: f64 = 0.01;
/// A cell of at most so many slots is not split to choose its path.
const SMALLEST_SPHERE_CELL: u64 = 4;
const SMALLEST_CELL: u64 = 64;
/// A region of at most this many pixels is a pick's, and is worth fitting with finer clusters than a frame.
const PICK_PIXELS: usize = 16;
const PICK_CLUSTER: u64 = 16;
const FRAME_CLUSTER: u64 = 256;

/// Slots of one item that are drawn together.
#[derive(Debug, Clone)]
pub(crate) struct Cluster<'a> {
    pub id: ItemId,
    pub item: &'a Item,
    pub slots: Range<u32>,
    /// Whether it is prepared in f64 for this view, and not read from the device's copy.
    pub(crate) exact: bool,
}

/// A cell of an item's hierarchy, with its box there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CellOfItem {
    pub id: ItemId,
    pub cell: Cell,
    pub bounds: Bounds,
}

/// Which of the clusters in a region a walk finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    /// None twice, where the two paths meet. That suits blending, in which a crack shows less than an overlap.
    EachOnce,
    /// At least those that the device does not draw by itself.
    Leftovers,
}

/// The centres of a region's corner pixels.
#[derive(Clone, Copy)]
struct Corners {
    low: DVec2,
    high: DVec2,
}

/// An item that the walk has entered.
struct Placed<'a> {
    id: ItemId,
    item: &'a Item,
    view_from_local: DAffine3,
    /// How far f32 may move one of its vertices.
    rounding: f64,
}

/// A cell that is yet to be visited. The nearest is the greatest, so that a heap gives it first.
#[derive(Clone, Copy)]
struct Pending {
    /// The index of its item in `Culler::placed`, or `None` in the scene's own hierarchy.
    placed: Option<u32>,
    cell: Cell,
    footprint: Footprint,
    /// No fragment of it has a smaller view depth than this.
    nearest: f64,
    /// `None` until this cell or one above it has chosen.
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

/// A walk down the hierarchies that can be stopped and taken up again.
pub(crate) struct Culler<'a> {
    world: &'a World,
    view: &'a View,
    wanted: Wanted,
    region: Corners,
    /// A cell of this many slots is not split to fit the region.
    finest: u64,
    scope: Scope,
    /// What line widths are multiplied by.
    zoom: f64,
    view_from_world: DAffine3,
    placed: Vec<Placed<'a>>,
    waiting: Vec<Pending>,
}

impl<'a> Culler<'a> {
    pub(crate) fn new(world: &'a World, view: &'a View, region: PixelRect, scope: Scope, zoom: u32) -> Self {
        let is_pick = region.area() <= PICK_PIXELS;
        Self {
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
            placed: Vec::new(),
            waiting: Vec::new(),
        }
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

    /// A cell below `parent`, unless it lies outside the region.
    fn child(&self, parent: &Pending, cell: Cell, bounds: &Bounds) -> Option<Pending> {
        let placed = parent.placed.map(|index| &self.placed[index as usize]);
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

    /// Whether the device draws all that is in a cell by itself.
    fn is_left_to_device(&self, placed: Option<&Placed>, cell: Cell, bounds: &Bounds, footprint: &Footprint) -> bool {
        let Some(Placed { item, rounding, .. }) = placed else {
            let rounding = path::most_rounding_within(self.view, bounds);
            let half_width = self.world.half_width();
            let mut tested = self.view.footprint(&self.view_from_world, &path::device_bounds(bounds));
            tested.low -= half_width * self.zoom;
            tested.high += half_width * self.zoom;
            return path::is_left_to_device(self.view, rounding, half_width, &tested);
        };
        // The device decides for a whole cluster of its own, so a smaller cell says nothing.
        let bvh = &item.primitives.bvh;
        let holds_whole_clusters = cell == bvh.root() || bvh.capacity(cell) >= path::LARGEST_DEVICE_CLUSTER;
        holds_whole_clusters && path::is_left_to_device(self.view, *rounding, item.half_width(), footprint)
    }

    /// The least view depth at which anything in a footprint may be drawn.
    #[inline]
    fn nearest_fragment(&self, footprint: &Footprint, rounding: f64) -> f64 {
        let view = self.view;
        // Rounding moves a vertex, the depth buffer rounds again, and a sliver's plane equation may overshoot.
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

    /// The root of an item's own hierarchy, unless it lies outside the region.
    fn enter(&mut self, parent: &Pending, id: ItemId, item: &'a Item) -> Option<Pending> {
        let in_item = self.place(parent, id, item);
        let bvh = &item.primitives.bvh;
        self.child(&in_item, bvh.root(), &bvh.bounds())
    }

    /// Notes an item, and gives what stands as the parent of its cells.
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
            let cluster = |exact| Cluster {
                id: placed.id,
                item: placed.item,
                slots: primitives.bvh.slots(pending.cell),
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

    /// All the clusters that were not handed out before.
    pub fn rest(&mut self) -> Vec<Cluster<'a>> {
        let mut clusters = Vec::new();
        let mut stack = std::mem::take(&mut self.waiting);
        while let Some(cell) = stack.pop() {
            self.visit(cell, &mut clusters, |child| stack.push(child));
        }
        clusters
    }

    /// Adds clusters, nearest first, until there are `count` or the next lies beyond a view depth. After the first, it
    /// also stops before one that is not `ready`, which may yet turn out hidden. True if it added any.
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
