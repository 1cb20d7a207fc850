//! The ray tree over a world's items.
//!
//! Boxes alone can't tell apart many items at one place, so the tree has two remedies:
//!
//! - An item whose box is mostly empty, such as a diagonal rod or a mesh of scattered bolts, gets several smaller boxes.
//! - Of exact copies at exactly the same place, it holds only the one that wins the tie.

use rustc_hash::{FxHashMap, FxHashSet};

use super::item::{Item, ItemId};
use crate::geometry::{Bounds, Cell, Order, Ray, RayTree, Span};
use crate::scene::Alpha;

/// The most boxes that one item gets.
const MAX_BOXES: usize = 64;
/// A box is replaced by those of its cell's children if together they have less than this share of its area.
const WORTH_OPENING: f64 = 0.7;
/// An item is compared with at most this many different items that have the same box.
const MAX_COMPARISONS: usize = 4;
/// How many visited items a ray remembers.
const RECENT_ITEMS: usize = 8;

#[derive(Debug)]
pub(super) struct ItemTree {
    tree: RayTree,
    /// The items that stand in for a copy of themselves, and those copies.
    twins: FxHashSet<ItemId>,
}

impl ItemTree {
    /// Builds the tree over some items, each with its box in the world.
    pub fn new<'a>(items: impl Iterator<Item = (ItemId, &'a Item, Bounds)>) -> Self {
        let mut items: Vec<_> = items.collect();
        items.sort_by_key(|(_, item, _)| std::cmp::Reverse(item.tie_rank));
        let mut kept_by_box = FxHashMap::<[u64; 6], Vec<(ItemId, &Item)>>::default();
        let mut twins = FxHashSet::default();
        let mut boxes = Vec::new();
        for (id, item, bounds) in items {
            let same_box = kept_by_box.entry(bytemuck::cast([bounds.min, bounds.max])).or_default();
            if let Some(&(winner, _)) = same_box.iter().find(|(_, kept)| always_wins_over(kept, item)) {
                twins.extend([winner, id]);
                continue;
            }
            if same_box.len() < MAX_COMPARISONS {
                same_box.push((id, item));
            }
            boxes.extend(boxes_of(item, bounds).map(|bounds| (id.0, bounds)));
        }
        Self {
            tree: RayTree::of_boxes(&boxes),
            twins,
        }
    }

    /// Follows a ray as [`RayTree::cast`] does, but seldom visits an item twice.
    #[inline(always)]
    pub fn cast(&self, ray: &Ray, span: Span, order: Order, mut visit: impl FnMut(ItemId, f64) -> f64) -> f64 {
        let mut recent = [u32::MAX; RECENT_ITEMS];
        self.tree.cast(ray, span, order, |id, far| {
            let is_new = std::mem::replace(&mut recent[id as usize % RECENT_ITEMS], id) != id;
            if is_new { visit(ItemId(id), far) } else { far }
        })
    }

    /// Whether it holds every item, and not only one of each set of copies.
    #[inline]
    pub fn has_every_copy(&self) -> bool {
        self.twins.is_empty()
    }

    /// Follows a change to an item, which now has this box. Returns false if the tree must be built anew instead.
    pub fn follow(&mut self, id: ItemId, bounds: Bounds) -> bool {
        !self.twins.contains(&id) && (self.tree.refit(id.0, bounds) || bounds.is_empty())
    }
}

/// Whether every ray that meets `other` meets `item` at the very same depth, and would name `item`.
fn always_wins_over(item: &Item, other: &Item) -> bool {
    let is_whole = |item: &Item| {
        let has_cutouts = matches!(item.material.alpha, Alpha::Mask(_));
        item.pickable && item.mask.is_none() && !item.is_cap() && !has_cutouts
    };
    item.tie_rank > other.tie_rank
        && is_whole(item)
        && is_whole(other)
        && item.material.double_sided == other.material.double_sided
        && item.placement.world_from_local == other.placement.world_from_local
        && item.primitives.has_same_geometry(&other.primitives)
}

/// Boxes in the world that together hold the item. `whole` is one box that does.
fn boxes_of(item: &Item, whole: Bounds) -> impl Iterator<Item = Bounds> {
    let bvh = &item.primitives.bvh;
    let in_world = |(cell, bounds): (Cell, Bounds)| (cell, bounds.transformed(&item.placement.world_from_local));
    let mut cells = vec![(bvh.root(), whole)];
    let mut next = 0;
    while next < cells.len() && cells.len() < MAX_BOXES {
        let (cell, bounds) = cells[next];
        let children: Vec<_> = bvh.children(cell).map(in_world).collect();
        let area: f64 = children.iter().map(|(_, bounds)| bounds.half_area()).sum();
        if children.len() == 1 || (!children.is_empty() && area < WORTH_OPENING * bounds.half_area()) {
            cells.remove(next);
            cells.extend(children);
        } else {
            next += 1;
        }
    }
    cells.into_iter().map(|(_, bounds)| bounds)
}
