//! The tree itself: how it is built over sorted slots, refitted, and walked from cell to cell.
//!
//! The tree's boxes are stored in one array, level by level from the leaves up. The children of cell `index` are the
//! four lanes of group `index` on the level below.

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::boxes::{Faces, Group, narrow, widen};
use crate::geometry::Bounds;

/// Work on fewer slots than this stays on one thread.
pub(super) const SERIAL_SLOTS: usize = 8192;

/// Work on fewer groups than this stays on one thread. A group has four leaves, of usually four slots each.
const SERIAL_GROUPS: usize = SERIAL_SLOTS / 16;

/// In a tree with at least this many slots, the lower levels don't stay in the CPU cache, so they are prefetched.
const UNCACHED_SLOTS: u32 = 1 << 18;

/// One node of the BVH. Level 0 holds the leaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell {
    level: u32,
    index: u32,
}

impl Cell {
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.level == 0
    }

    /// One of the cell's four children. The cell must not be a leaf.
    #[inline(always)]
    pub(super) fn child(self, lane: u32) -> Self {
        Self {
            level: self.level - 1,
            index: self.index * 4 + lane,
        }
    }
}

/// A bounding volume hierarchy over slots. It stores only boxes: its owner knows which primitive is in each slot.
#[derive(Debug, Clone)]
pub(crate) struct Bvh {
    center: DVec3,
    /// The root's box, relative to `center`.
    whole: Faces,
    slots: u32,
    leaf_size: u32,
    /// Where each level begins in `groups`. The last level is one group.
    levels: Vec<u32>,
    groups: Vec<Group>,
}

impl Bvh {
    /// Builds a tree over some boxes, with one in each leaf. Also returns, for each leaf, the index of its box.
    pub fn over(boxes: &[Bounds]) -> (Self, Vec<u32>) {
        let mut order: Vec<u32> = (0..boxes.len() as u32).collect();
        let center = Self::sort(&mut order, 1, |index| boxes[index as usize]);
        let in_leaf = |leaves: Range<u32>| boxes[order[leaves.start as usize] as usize];
        (Self::new(boxes.len() as u32, 1, center, in_leaf), order)
    }

    /// Builds the tree over slots that are already sorted. `bounds_of` gives the box of one leaf's range of slots.
    /// `center` should lie among the primitives.
    pub fn new(slots: u32, leaf_size: u32, center: DVec3, bounds_of: impl Fn(Range<u32>) -> Bounds + Sync) -> Self {
        // Lay out the levels.
        let counts = groups_per_level(slots, leaf_size);
        let mut levels = Vec::with_capacity(counts.len());
        let mut total = 0;
        for &count in &counts {
            levels.push(total);
            total += count;
        }
        let mut groups = vec![Group::EMPTY; total as usize];

        // Fill the leaves.
        let leaves = groups[..counts[0] as usize].par_iter_mut().with_min_len(SERIAL_GROUPS);
        leaves.enumerate().for_each(|(index, group)| {
            for lane in 0..4 {
                let start = (index * 4 + lane) as u32 * leaf_size;
                if start < slots {
                    let end = slots.min(start + leaf_size);
                    group.set(lane, narrow(bounds_of(start..end), center));
                }
            }
        });

        // Each group becomes one box of the level above.
        for level in 1..levels.len() {
            let children = levels[level - 1] as usize;
            let parents = levels[level] as usize;
            for child in 0..counts[level - 1] as usize {
                let union = groups[children + child].union();
                groups[parents + child / 4].set(child % 4, union);
            }
        }

        Self {
            center,
            whole: groups[groups.len() - 1].union(),
            slots,
            leaf_size,
            levels,
            groups,
        }
    }

    /// Gives one leaf a new box, and updates the boxes of its ancestors.
    pub fn refit(&mut self, leaf: u32, bounds: Bounds) {
        let mut index = leaf as usize;
        let mut faces = narrow(bounds, self.center);
        for &start in &self.levels {
            let group = &mut self.groups[start as usize + index / 4];
            group.set(index % 4, faces);
            faces = group.union();
            index /= 4;
        }
        self.whole = faces;
    }

    /// The point that the tree's f32 boxes are relative to.
    #[inline]
    pub fn center(&self) -> DVec3 {
        self.center
    }

    /// The largest coordinate of any box, measured from the centre.
    #[inline(always)]
    pub(super) fn extent(&self) -> f32 {
        let mut extent = 0f32;
        for face in self.whole {
            extent = extent.max(face.abs());
        }
        extent
    }

    #[inline]
    pub fn root(&self) -> Cell {
        Cell {
            level: self.levels.len() as u32,
            index: 0,
        }
    }

    /// A box that holds everything.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        widen(self.whole, self.center)
    }

    /// How many slots the cell has room for.
    #[inline]
    pub fn capacity(&self, cell: Cell) -> u64 {
        u64::from(self.leaf_size) << (2 * cell.level)
    }

    /// How many cells there are at most.
    pub fn cell_count(&self) -> usize {
        4 * self.groups.len() + 1
    }

    /// A cell's own number, which is below [`cell_count`](Self::cell_count).
    pub fn number_of(&self, cell: Cell) -> usize {
        let first_group = self
            .levels
            .get(cell.level as usize)
            .map_or(self.groups.len(), |&start| start as usize);
        4 * first_group + cell.index as usize
    }

    /// The slots that the cell holds.
    #[inline]
    pub fn slots(&self, cell: Cell) -> Range<u32> {
        let capacity = self.capacity(cell);
        let first_slot = |index: u32| (u64::from(index) * capacity).min(self.slots.into()) as u32;
        first_slot(cell.index)..first_slot(cell.index + 1)
    }

    /// The boxes of the cell's four children. The cell must not be a leaf.
    #[inline(always)]
    pub(super) fn group_under(&self, cell: Cell) -> &Group {
        let start = self.levels[cell.level as usize - 1];
        &self.groups[(start + cell.index) as usize]
    }

    /// Prefetches the boxes of the cell's grandchildren, so that they load while the children's boxes are tested.
    #[inline(always)]
    pub(super) fn prefetch_below(&self, cell: Cell) {
        if self.slots >= UNCACHED_SLOTS && cell.level >= 2 {
            let first = (self.levels[cell.level as usize - 2] + cell.index * 4) as usize;
            for group in self.groups[first..].iter().take(4) {
                group.prefetch();
            }
        }
    }

    /// The cell's non-empty children, with their boxes. A leaf has none.
    #[inline]
    pub fn children(&self, cell: Cell) -> impl Iterator<Item = (Cell, Bounds)> + '_ {
        let group = if cell.is_leaf() {
            &Group::EMPTY
        } else {
            self.group_under(cell)
        };
        let lanes = (0..4).filter(|&lane| group.is_occupied(lane));
        lanes.map(move |lane| (cell.child(lane as u32), widen(group.get(lane), self.center)))
    }

    /// The cells of the highest level on which a cell has room for at most `capacity` slots, in slot order.
    pub fn cells(&self, capacity: u64) -> Vec<(Cell, Bounds)> {
        let mut cells = vec![(self.root(), self.bounds())];
        while let Some(&(first, _)) = cells.first()
            && self.capacity(first) > capacity
        {
            cells = cells.into_iter().flat_map(|(cell, _)| self.children(cell)).collect();
        }
        cells
    }

    /// Walks down the tree into every box for which `enter` returns true, and calls `visit` with the slots of each leaf
    /// that it reaches.
    pub fn search(&self, enter: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(Range<u32>)) {
        self.search_from(self.root(), enter, visit);
    }

    fn search_from(&self, cell: Cell, enter: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(Range<u32>)) {
        for (child, bounds) in self.children(cell) {
            if !enter(&bounds) {
                continue;
            }
            if child.is_leaf() {
                visit(self.slots(child));
            } else {
                self.search_from(child, enter, visit);
            }
        }
    }
}

/// How many groups each level has, from the leaves up to the one group under the root.
fn groups_per_level(slots: u32, leaf_size: u32) -> Vec<u32> {
    let mut count = slots.div_ceil(leaf_size * 4).max(1);
    let mut counts = vec![count];
    while count > 1 {
        count = count.div_ceil(4);
        counts.push(count);
    }
    counts
}
