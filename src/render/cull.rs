//! Which primitives a region needs, and in which order.
//!
//! At a tie in depth the first primitive drawn stays, so the order is part of the result. It is therefore fixed by the
//! scene and the view alone: each cell inherits its depth slab and its path from cells above it, whatever the region
//! and whatever is hidden. Culling only leaves clusters out, and the ids are those of an unculled frame, bit for bit.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{DAffine3, DVec2};

use super::occlusion::Occluders;
use crate::geometry::{Bounds, Cell, Footprint, MAX_MOVE, PIXEL_BUDGET, PixelRect, ROUNDOFF, View};
use crate::scene::{Item, ItemId, Topology, World};

/// How many depth slabs a heavy scene is drawn in, each culled by those before it.
pub(super) const SLABS: u8 = 16;
/// Margins for how much nearer than its box a cluster may be drawn: by the roundings in storing a depth, and by a
/// sliver's plane equation, as a share of the box's depth. A pick's proof does not rest on them.
const STORAGE_ROUNDINGS: f64 = 16.0;
const OVERSHOOT: f64 = 0.01;
/// A mesh this small takes one path as a whole.
const SMALL: u32 = 1024;

/// Slots of one item that are drawn together.
#[derive(Debug, Clone)]
pub(crate) struct Cluster<'a> {
    pub id: ItemId,
    pub item: &'a Item,
    pub slots: Range<u32>,
    pub(super) slab: u8,
    /// Whether it is prepared in f64 for this view, and not read from the device's copy.
    pub(super) exact: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Path {
    Stored,
    Exact,
    /// Where the two paths meet in one mesh both draw, since their roundings differ and would leave cracks.
    Both,
}

struct Placed<'a> {
    id: ItemId,
    item: &'a Item,
    view_from_local: DAffine3,
    rounding: f64,
}

#[derive(Clone, Copy)]
struct Pending {
    /// The item, or `None` in the scene's own hierarchy.
    placed: Option<u32>,
    cell: Cell,
    footprint: Footprint,
    /// No fragment of it has a smaller view depth than this.
    nearest: f64,
    slab: u8,
    /// Whether the slab is final.
    settled: bool,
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
    wanted: fn(&Item) -> bool,
    /// The centres of the region's corner pixels, or `None` to cull nothing.
    region: Option<[DVec2; 2]>,
    /// A cell of this many slots is not split to fit the region.
    finest: u64,
    /// The view depths that the slabs divide, or `None` for one slab.
    slabs: Option<[f64; 2]>,
    /// What line widths are multiplied by.
    zoom: f64,
    view_from_world: DAffine3,
    placed: Vec<Placed<'a>>,
    waiting: Vec<Pending>,
}

impl<'a> Culler<'a> {
    pub(super) fn new(world: &'a World, view: &'a View, region: Option<PixelRect>, layered: bool, zoom: u32) -> Self {
        let view_from_world = view.view_from(&DAffine3::IDENTITY);
        let whole = view.footprint(&view_from_world, &world.bvh().bounds());
        let far = whole.far.min(view.far);
        let near = whole
            .near
            .max(view.near)
            .max(if view.perspective { far * 1e-3 } else { f64::MIN });
        Self {
            world,
            view,
            wanted: |_| true,
            region: region.map(|rect| [rect.min.as_dvec2() + 0.5, rect.max.as_dvec2() - 0.5]),
            finest: if region.is_some_and(|rect| rect.area() <= 16) {
                16
            } else {
                256
            },
            slabs: layered.then_some([near, far]),
            zoom: zoom.into(),
            view_from_world,
            placed: Vec::new(),
            waiting: Vec::new(),
        }
    }

    fn top(&self) -> Pending {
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
            slab: 0,
            settled: self.slabs.is_none(),
            path: None,
        }
    }

    /// Starts at the scene's items that `wanted` accepts.
    pub(super) fn of_scene(mut self, wanted: fn(&Item) -> bool) -> Self {
        self.wanted = wanted;
        self.waiting.push(self.top());
        self
    }

    /// Starts at these items.
    pub(super) fn of_items(mut self, items: &'a [(ItemId, Item)]) -> Self {
        let top = self.top();
        self.waiting = items
            .iter()
            .filter_map(|(id, item)| self.enter(&top, *id, item))
            .collect();
        self
    }

    fn slab_at(&self, depth: f64) -> u8 {
        let Some([near, far]) = self.slabs else { return 0 };
        let share = if self.view.perspective {
            (depth / near).ln() / (far / near).ln()
        } else {
            (depth - near) / (far - near)
        };
        ((share * f64::from(SLABS)) as u8).min(SLABS - 1)
    }

    fn child(&self, parent: &Pending, cell: Cell, bounds: &Bounds) -> Option<Pending> {
        let (view_from_local, half_width, rounding) = match parent.placed.map(|placed| &self.placed[placed as usize]) {
            Some(placed) => (&placed.view_from_local, placed.item.half_width(), placed.rounding),
            None => (&self.view_from_world, self.world.half_width(), f64::INFINITY),
        };
        let pad = MAX_MOVE + half_width * self.zoom;
        let mut footprint = match self.region {
            Some([low, high]) => self.view.sees(view_from_local, bounds, low - pad, high + pad)?,
            None => self.view.footprint(view_from_local, bounds),
        };
        (footprint.low, footprint.high) = (footprint.low - pad, footprint.high + pad);
        // Rounding moves a vertex, the depth buffer rounds again, and a sliver's plane equation may overshoot.
        let moved = rounding.min(PIXEL_BUDGET * self.view.pixel_size(footprint.near).abs());
        let stored = STORAGE_ROUNDINGS
            * ROUNDOFF
            * (footprint.near.abs()
                + if self.view.perspective {
                    0.0
                } else {
                    (self.view.depth_offset / self.view.depth_scale).abs()
                });
        let nearest = footprint.near - moved - stored - OVERSHOOT * (footprint.far - footprint.near);
        let slab = if parent.settled {
            parent.slab
        } else {
            parent.slab.max(self.slab_at(footprint.near))
        };
        Some(Pending {
            cell,
            footprint,
            nearest,
            slab,
            ..*parent
        })
    }

    fn enter(&mut self, parent: &Pending, id: ItemId, item: &'a Item) -> Option<Pending> {
        let (view, bvh) = (self.view, &item.primitives.bvh);
        let view_from_local = view.view_from(&item.placement.world_from_local);
        self.placed.push(Placed {
            id,
            item,
            view_from_local,
            rounding: view.rounding(item.origin, item.extent),
        });
        self.child(
            &Pending {
                placed: Some(self.placed.len() as u32 - 1),
                ..*parent
            },
            bvh.root(),
            &bvh.bounds(),
        )
    }

    /// The path for a cell, or `None` if its children must decide.
    fn path(&self, placed: &Placed, footprint: &Footprint, is_cluster: bool) -> Option<Path> {
        let (view, item) = (self.view, placed.item);
        let over_budget = |depth: f64, share: f64| placed.rounding > share * PIXEL_BUDGET * view.pixel_size(depth);
        // What reaches behind the eye is always over budget. Some rasterisers would take its depth from the unclipped
        // corners, far outside which snapping has no bound.
        let seen = footprint.near;
        let exact = match item.primitives.topology {
            Topology::Triangles(_) if item.primitives.slots <= SMALL || !view.perspective => {
                return Some(if over_budget(seen, 1.0) {
                    Path::Exact
                } else {
                    Path::Stored
                });
            }
            Topology::Triangles(_) if over_budget(seen, 0.5) && !over_budget(seen, 1.0) => {
                return is_cluster.then_some(Path::Both);
            }
            Topology::Triangles(_) => over_budget(seen, 1.0),
            Topology::Spheres(_) if item.placement.uniform_scale().is_none() => return Some(Path::Exact),
            Topology::Spheres(_) => over_budget(footprint.near, 1.0),
            Topology::Segments(_) | Topology::Points => {
                let (low, high) = (view.rect.min.as_dvec2(), view.rect.max.as_dvec2());
                let far_out =
                    footprint.low.cmplt(2.0 * low - high).any() || footprint.high.cmpgt(2.0 * high - low).any();
                over_budget(seen, 1.0) || footprint.near < view.near || footprint.far > view.far || far_out
            }
        };
        if exact {
            is_cluster.then_some(Path::Exact)
        } else {
            Some(Path::Stored)
        }
    }

    /// Makes a cell into clusters, or hands on its children.
    fn step(&mut self, mut cell: Pending, clusters: &mut Vec<Cluster<'a>>, mut push: impl FnMut(Pending)) {
        let Some(placed) = cell.placed.map(|placed| &self.placed[placed as usize]) else {
            let index = self.world;
            if index.bvh().capacity(cell.cell) > 1 {
                return index
                    .bvh()
                    .children(cell.cell)
                    .filter_map(|(child, bounds)| self.child(&cell, child, &bounds))
                    .for_each(push);
            }
            let item = index
                .in_leaf(index.bvh().slots(cell.cell).start)
                .filter(|(_, item)| (self.wanted)(item));
            return item
                .and_then(|(id, item)| self.enter(&cell, id, item))
                .into_iter()
                .for_each(push);
        };
        let primitives = &placed.item.primitives;
        let (capacity, footprint) = (primitives.bvh.capacity(cell.cell), &cell.footprint);
        let is_cluster = capacity
            <= if matches!(primitives.topology, Topology::Spheres(_)) {
                4
            } else {
                64
            };
        cell.path = cell.path.or_else(|| self.path(placed, footprint, is_cluster));
        cell.settled |= is_cluster || (footprint.high - footprint.low).max_element() <= 24.0 * self.zoom;
        let fits = self
            .region
            .is_none_or(|[low, high]| footprint.low.cmpge(low).all() && footprint.high.cmple(high).all());
        match cell.path.filter(|_| cell.settled && (fits || capacity <= self.finest)) {
            Some(path) => {
                let cluster = |exact| Cluster {
                    id: placed.id,
                    item: placed.item,
                    slots: primitives.bvh.slots(cell.cell),
                    slab: cell.slab,
                    exact,
                };
                clusters.extend((path != Path::Exact).then(|| cluster(false)));
                clusters.extend((path != Path::Stored).then(|| cluster(true)));
            }
            None => {
                for (child, bounds) in primitives.bvh.children(cell.cell) {
                    self.child(&cell, child, &bounds).into_iter().for_each(&mut push);
                }
            }
        }
    }

    /// The clusters of the slabs up to this one that the occluders don't hide, and that were not handed out before.
    pub(super) fn up_to(&mut self, slab: u8, occluders: Option<&Occluders>) -> Vec<Cluster<'a>> {
        let (mut clusters, mut stack) = (Vec::new(), std::mem::take(&mut self.waiting));
        while let Some(cell) = stack.pop() {
            if cell.slab > slab {
                self.waiting.push(cell);
            } else if !occluders.is_some_and(|occluders| occluders.hide(self.view, &cell.footprint, cell.nearest)) {
                self.step(cell, &mut clusters, |child| stack.push(child));
            }
        }
        clusters
    }

    /// All the clusters that are left.
    pub fn rest(&mut self) -> Vec<Cluster<'a>> {
        self.up_to(SLABS, None)
    }

    /// Adds clusters, nearest first, until there are `count` or the next lies beyond a view depth. After the first, it also
    /// stops before one that is not `ready`, which may yet turn out hidden. True if it added any.
    pub fn nearest(
        &mut self,
        clusters: &mut Vec<Cluster<'a>>,
        count: usize,
        depth: f64,
        ready: impl Fn(&Cluster) -> bool,
    ) -> bool {
        let (before, mut heap) = (clusters.len(), BinaryHeap::from(std::mem::take(&mut self.waiting)));
        while let Some(&cell) = heap
            .peek()
            .filter(|cell| clusters.len() < count && cell.nearest <= depth)
        {
            let had = clusters.len();
            heap.pop();
            self.step(cell, clusters, |child| heap.push(child));
            if had > before && !clusters[had..].iter().all(&ready) {
                clusters.truncate(had);
                heap.push(cell);
                break;
            }
        }
        self.waiting = heap.into_vec();
        clusters.len() > before
    }
}
