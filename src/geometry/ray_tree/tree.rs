//! A whole ray tree. It is one island, unless its parts lie so far apart that f32 can't resolve them from one centre.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::island::Island;
use super::lanes::Portable;
use super::layout::{Leaves, MAX_IDS, Place};
use super::nearest::{Metric, search};
use super::pieces::{piece, piece_counts};
use super::walk::{Order, Span, walk};
use crate::geometry::bvh::Typical;
use crate::geometry::{Bounds, Geometry, Primitive, Ray, Triangle, in_range};

/// An island is at most this many times as wide as a typical primitive. f32 then resolves 1/64 of a primitive.
const ISLAND_WIDTH: f64 = (1 << 18) as f64;
/// Every ray tries every island, so primitives that are scattered over more places than this share one.
const MAX_ISLANDS: usize = 32;

/// A BVH for rays, over primitives that are known by ids.
#[derive(Debug, Clone)]
pub(crate) struct RayTree {
    islands: Vec<Island>,
    /// The leaves of a tree of boxes, sorted by id. Only such a tree can be refitted.
    leaves: Vec<Leaf>,
}

#[derive(Debug, Clone, Copy)]
struct Leaf {
    id: u32,
    island: usize,
    place: Place,
}

impl RayTree {
    /// Ids must be below this.
    pub const MAX_IDS: usize = MAX_IDS / 2;

    /// The most memory that building takes for each primitive.
    pub const BYTES_TO_BUILD: usize = 160;

    /// Builds a tree over the triangles with the ids from 0 to `count`.
    pub fn of_triangles(count: u32, triangle: impl Fn(u32) -> Triangle + Sync) -> Self {
        let groups = group_by_place(count, |id| Bounds::of(triangle(id).corners));
        let island = |(center, ids): (DVec3, Vec<u32>)| Island::of_triangles(&ids, center, &triangle);
        Self {
            islands: groups.into_iter().map(island).collect(),
            leaves: Vec::new(),
        }
    }

    /// Builds a tree over all that lies within `reach` of each of the triangles with the ids from 0 to `count`.
    pub fn of_thick_triangles(
        count: u32,
        triangle: impl Fn(u32) -> Triangle + Sync,
        reach: impl Fn(u32) -> f64,
    ) -> Self {
        let ids: Vec<u32> = (0..count).collect();
        let mut boxes = Vec::new();
        for (id, pieces) in (0..).zip(piece_counts(&ids, &triangle)) {
            boxes.extend((0..pieces).map(|index| (id, piece(&triangle(id), index, pieces).grown(reach(id)))));
        }
        Self {
            leaves: Vec::new(),
            ..Self::of_boxes(&boxes)
        }
    }

    /// Builds a tree over the curved primitives with the ids from 0 to `count`.
    pub fn of_curved(count: u32, primitive: impl Fn(u32) -> Primitive + Sync) -> Self {
        let groups = group_by_place(count, |id| primitive(id).bounds());
        let island = |(center, ids): (DVec3, Vec<u32>)| Island::of_curved(&ids, center, &primitive);
        Self {
            islands: groups.into_iter().map(island).collect(),
            leaves: Vec::new(),
        }
    }

    /// Builds a tree over boxes, each with an id. No box may be empty, and several may have the same id.
    pub fn of_boxes(boxes: &[(u32, Bounds)]) -> Self {
        let entry = |index: u32| boxes[index as usize];
        let mut tree = Self {
            islands: Vec::new(),
            leaves: Vec::new(),
        };
        for (center, indices) in group_by_place(boxes.len() as u32, |index| entry(index).1) {
            let contents = Island::of_boxes(center, indices.into_iter().map(entry));
            let island = tree.islands.len();
            tree.leaves
                .extend(contents.box_leaves().map(|(id, place)| Leaf { id, island, place }));
            tree.islands.push(contents);
        }
        tree.leaves.sort_unstable_by_key(|leaf| leaf.id);
        tree
    }

    /// Replaces all the boxes of an id by one, which may be empty. Returns false if the tree has no leaf for that id.
    pub fn refit(&mut self, id: u32, mut bounds: Bounds) -> bool {
        let first = self.leaves.partition_point(|leaf| leaf.id < id);
        let count = self.leaves[first..].iter().take_while(|leaf| leaf.id == id).count();
        for leaf in &self.leaves[first..first + count] {
            self.islands[leaf.island].refit(leaf.place, bounds);
            bounds = Bounds::EMPTY;
        }
        count > 0
    }

    /// Calls `visit` with the id of each primitive that the ray may meet within the span, and with the span's current
    /// end. It may get the same id more than once. `visit` returns the end to continue with, and one before the start
    /// stops the walk. Returns the final end.
    #[inline(always)]
    pub fn cast(&self, ray: &Ray, mut span: Span, order: Order, mut visit: impl FnMut(u32, f64) -> f64) -> f64 {
        for island in &self.islands {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = super::avx2::HasAvx2::detect() {
                span.far = avx2.walk(island, ray, span, order, &mut visit);
                continue;
            }
            span.far = walk_portably(island, ray, span, order, &mut visit);
        }
        span.far
    }

    /// Whether [`nearest`](Self::nearest) can be used. It needs a tree of plain triangles, and a point whose offsets fit f32.
    #[inline]
    pub fn can_search_from(&self, point: DVec3) -> bool {
        let suits = |island: &Island| matches!(island.leaves, Leaves::Triangles(_)) && in_range(point - island.center);
        self.islands.iter().all(suits)
    }

    /// Calls `visit` with the id of each triangle that may lie within `limit` of a point, perhaps more than once. `visit`
    /// returns the limit to continue with. The point is in the tree's space, and the metric gives the distances.
    #[inline(always)]
    pub fn nearest(&self, point: DVec3, metric: &Metric, mut limit: f64, mut visit: impl FnMut(u32) -> f64) {
        for island in &self.islands {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = super::avx2::HasAvx2::detect() {
                limit = avx2.search(island, point, metric, limit, &mut visit);
                continue;
            }
            limit = search::<Portable>(island, point, metric, limit, &mut visit);
        }
    }

    #[cfg(test)]
    pub(super) fn islands(&self) -> &[Island] {
        &self.islands
    }
}

/// This is kept out of line, so that a caller that uses AVX2 does not pay for its stack.
#[inline(never)]
fn walk_portably(island: &Island, ray: &Ray, span: Span, order: Order, visit: impl FnMut(u32, f64) -> f64) -> f64 {
    walk::<Portable>(island, ray, span, order, visit)
}

/// Sorts the numbers from 0 to `count` into islands by their boxes, and gives each island a centre.
fn group_by_place(count: u32, bounds_of: impl Fn(u32) -> Bounds) -> Vec<(DVec3, Vec<u32>)> {
    let all: Vec<u32> = (0..count).collect();
    let typical = Typical::of(&all, &bounds_of);
    let width = ISLAND_WIDTH * typical.size;
    let mut cells: Vec<Vec<u32>> = Vec::new();
    let mut place_of_cell = FxHashMap::<IVec3, usize>::default();
    for &number in &all {
        let cell = ((bounds_of(number).center() - typical.center) / width)
            .round()
            .as_ivec3();
        let place = *place_of_cell.entry(cell).or_insert(cells.len());
        if place == MAX_ISLANDS {
            return vec![(typical.center, all)];
        }
        if place == cells.len() {
            cells.push(Vec::new());
        }
        cells[place].push(number);
    }
    let with_center = |numbers: Vec<u32>| (Typical::of(&numbers, &bounds_of).center, numbers);
    cells.into_iter().map(with_center).collect()
}
