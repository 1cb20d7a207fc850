//! The scene as it is drawn and picked: a table of items, the BVH over them, and the section planes.
//!
//! The GPU and the ray cast both read this and nothing else of a scene, so they agree on what is visible.
//!
//! Moving an item refits one path of the BVH, and new items take spare leaves at its end. The BVH is rebuilt once the
//! spare leaves run out or a quarter of the items have changed, so an edit's amortised cost is constant.

use glam::DVec3;
use rayon::prelude::*;

use super::changes::Changes;
use super::item::{Item, ItemId};
use super::item_tree::ItemTree;
use crate::geometry::{Bounds, Bvh, Order, Plane, Ray, Span};
use crate::scene::sets::deferred::Deferred;
use crate::scene::unique;

/// The value in `leaf_of_item` for an item that has no BVH leaf yet.
const NO_LEAF: u32 = u32::MAX;
/// This many items may always change before the BVH is rebuilt.
const FREE_CHANGES: usize = 16;
/// In addition to `FREE_CHANGES`, one in this many items may change before a rebuild. Refits keep the BVH's boxes
/// correct, but let them grow loose.
const ITEMS_PER_CHANGE: usize = 4;
/// A rebuild adds one spare leaf per this many items, plus `MIN_SPARE_LEAVES` so that a small scene has some too.
const ITEMS_PER_SPARE_LEAF: usize = 8;
const MIN_SPARE_LEAVES: usize = 3;
/// The BVH's boxes are f32, relative to its centre. So it is rebuilt once the scene has moved away from that centre by
/// this many times the scene's diagonal.
const MAX_DRIFT: f64 = 64.0;

/// Totals over all items, kept up to date so that a frame need not visit each item.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    pub primitives: u64,
    pub glass_items: u64,
    pub unpickable_items: u64,
    /// Items that are drawn opaque, and yet are missing from the id image.
    pub unpickable_opaque_items: u64,
    pub caps: u64,
    pub items_with_face_edges: u64,
}

impl Counts {
    fn add(&mut self, item: &Item) {
        self.primitives += u64::from(item.primitives.slots);
        self.glass_items += u64::from(item.is_glass());
        self.caps += u64::from(item.is_cap());
        self.items_with_face_edges += u64::from(item.primitives.face_edges.is_some());
        self.unpickable_items += u64::from(!item.pickable);
        self.unpickable_opaque_items += u64::from(!item.pickable && !item.is_glass());
    }

    fn remove(&mut self, item: &Item) {
        self.primitives -= u64::from(item.primitives.slots);
        self.glass_items -= u64::from(item.is_glass());
        self.caps -= u64::from(item.is_cap());
        self.items_with_face_edges -= u64::from(item.primitives.face_edges.is_some());
        self.unpickable_items -= u64::from(!item.pickable);
        self.unpickable_opaque_items -= u64::from(!item.pickable && !item.is_glass());
    }
}

/// Which of several exact copies of an item, at exactly the same place, a ray must visit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Copies {
    All,
    /// The one that wins the tie is enough.
    Winner,
}

#[derive(Debug, Clone)]
pub(crate) struct World {
    /// The items by id. An entry is `None` if its item is hidden or was released.
    items: Vec<Option<Item>>,
    free: Vec<ItemId>,
    bounds: Vec<Bounds>,
    sections: Vec<Plane>,
    /// The BVH over the items, with one item per leaf.
    bvh: Bvh,
    /// A second hierarchy over the items, which is faster for rays.
    ray_tree: Deferred<ItemTree>,
    leaf_of_item: Vec<u32>,
    item_of_leaf: Vec<ItemId>,
    leaf_capacity: usize,
    /// Which items have changed since the BVH was last rebuilt.
    changed: Vec<bool>,
    changed_count: usize,
    needs_sort: bool,
    half_width: f64,
    counts: Counts,
    revision: u64,
    changes: Changes,
}

impl Default for World {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            free: Vec::new(),
            bounds: Vec::new(),
            sections: Vec::new(),
            bvh: Bvh::new(0, 1, DVec3::ZERO, |_| Bounds::EMPTY),
            ray_tree: Deferred::default(),
            leaf_of_item: Vec::new(),
            item_of_leaf: Vec::new(),
            leaf_capacity: 0,
            changed: Vec::new(),
            changed_count: 0,
            needs_sort: false,
            half_width: 0.0,
            counts: Counts::default(),
            changes: Changes::default(),
            revision: unique().get(),
        }
    }
}

impl World {
    #[inline]
    pub fn get(&self, id: ItemId) -> Option<&Item> {
        self.items.get(id.index())?.as_ref()
    }

    /// The item in a leaf of the BVH.
    #[inline]
    pub fn in_leaf(&self, leaf: u32) -> Option<(ItemId, &Item)> {
        let id = *self.item_of_leaf.get(leaf as usize)?;
        Some((id, self.get(id)?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (ItemId, &Item)> {
        (0..)
            .zip(&self.items)
            .filter_map(|(number, item)| Some((ItemId(number), item.as_ref()?)))
    }

    #[inline]
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    pub fn bounds_of(&self, id: ItemId) -> Bounds {
        self.bounds[id.index()]
    }

    #[inline]
    pub fn sections(&self) -> &[Plane] {
        &self.sections
    }

    /// An upper bound on the half width of every line and point, in pixels. It is 0 only if there are none.
    #[inline]
    pub fn half_width(&self) -> f64 {
        self.half_width
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// One more than the greatest index that an item has had.
    pub fn capacity(&self) -> usize {
        self.items.len()
    }

    /// The items that changed since `revision`. `None` if that revision is too old, or belongs to another world.
    pub fn changed_since(&self, revision: u64) -> Option<Vec<ItemId>> {
        self.changes.since(revision)
    }

    /// A number that identifies this state of the world. It is unique in the process.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn set_sections(&mut self, planes: &[Plane]) {
        self.sections = planes.to_vec();
    }

    /// Calls `visit` with each item that a ray may meet within the span, and with the span's current end. It may get the
    /// same item more than once. `visit` returns the end to continue with, and so does this.
    #[inline(always)]
    pub fn cast<'w>(
        &'w self,
        ray: &Ray,
        span: Span,
        order: Order,
        copies: Copies,
        mut visit: impl FnMut(&'w Item, f64) -> f64,
    ) -> f64 {
        let mut visit = |id: ItemId, far| self.get(id).map_or(far, |item| visit(item, far));
        if let [only] = self.item_of_leaf[..] {
            return visit(only, span.far);
        }
        match self.ray_tree.get() {
            Some(tree) if copies == Copies::Winner || tree.has_every_copy() => tree.cast(ray, span, order, visit),
            _ => self.cast_without_ray_tree(ray, span, &mut visit),
        }
    }

    #[inline(never)]
    fn cast_without_ray_tree(&self, ray: &Ray, span: Span, visit: &mut dyn FnMut(ItemId, f64) -> f64) -> f64 {
        let mut tests = 0;
        let far = self.bvh.cast(ray, span.near, span.far, |leaves, far| {
            tests += 1;
            self.item_of_leaf
                .get(leaves.start as usize)
                .map_or(far, |&id| visit(id, far))
        });
        if self.ray_tree.is_due_after(tests, self.items.len()) {
            self.build_item_tree();
        }
        far
    }

    fn build_item_tree(&self) {
        let items = self.iter().map(|(id, item)| (id, item, self.bounds_of(id)));
        self.ray_tree.build(|| Some(ItemTree::new(items)));
    }

    /// Builds every ray tree that is not there yet, on all cores.
    pub fn build_ray_trees(&self) {
        let mut sets: Vec<_> = self.iter().map(|(_, item)| &item.primitives).collect();
        sets.sort_unstable_by_key(|set| set.id);
        sets.dedup_by_key(|set| set.id);
        let of_sets = || sets.par_iter().for_each(|set| set.build_ray_tree());
        rayon::join(of_sets, || self.build_item_tree());
    }

    /// A new world with this one's section planes, and only these items.
    pub fn with_only(&self, items: impl IntoIterator<Item = Item>) -> Self {
        let mut world = Self::default();
        world.set_sections(self.sections());
        for item in items {
            let id = world.reserve();
            world.set(id, Some(item));
        }
        world.commit();
        world
    }

    /// An id for a new item.
    pub fn reserve(&mut self) -> ItemId {
        if let Some(id) = self.free.pop() {
            return id;
        }
        self.items.push(None);
        self.bounds.push(Bounds::EMPTY);
        self.leaf_of_item.push(NO_LEAF);
        self.changed.push(false);
        ItemId(self.items.len() as u32 - 1)
    }

    pub fn release(&mut self, id: ItemId) {
        self.set(id, None);
        self.free.push(id);
    }

    /// Sets or clears an item. An item beyond the coordinate limit is left out. The BVH may be out of date until the
    /// next [`commit`](Self::commit).
    pub fn set(&mut self, id: ItemId, item: Option<Item>) {
        let at = id.index();
        if let Some(old) = self.items[at].take() {
            self.counts.remove(&old);
        }
        self.bounds[at] = Bounds::EMPTY;
        if let Some(item) = item
            && let Some(bounds) = item.loose_bounds()
        {
            self.counts.add(&item);
            self.half_width = self.half_width.max(item.half_width());
            self.bounds[at] = bounds;
            self.items[at] = Some(item);
        }
        self.update_leaf(id);
        if self
            .ray_tree
            .get_mut()
            .is_some_and(|tree| !tree.follow(id, self.bounds[at]))
        {
            self.ray_tree = Deferred::default();
        }
        self.changes.note(id);
    }

    /// Refits a changed item's BVH leaf, or notes that the BVH must be rebuilt.
    fn update_leaf(&mut self, id: ItemId) {
        let at = id.index();
        if !self.changed[at] {
            self.changed[at] = true;
            self.changed_count += 1;
        }
        if self.leaf_of_item[at] == NO_LEAF {
            self.leaf_of_item[at] = self.item_of_leaf.len() as u32;
            self.item_of_leaf.push(id);
        }
        self.needs_sort |= self.item_of_leaf.len() > self.leaf_capacity;
        self.needs_sort |= self.changed_count > FREE_CHANGES + self.items.len() / ITEMS_PER_CHANGE;
        if !self.needs_sort {
            self.bvh.refit(self.leaf_of_item[at], self.bounds[at]);
        }
    }

    /// Ends a change, and begins a new revision.
    pub fn commit(&mut self) {
        self.revision = unique().get();
        self.changes.commit(self.revision, self.items.len());
        let whole = self.bvh.bounds();
        let drift = whole.center().distance(self.bvh.center());
        if self.needs_sort || (!whole.is_empty() && drift > MAX_DRIFT * whole.size().length()) {
            self.sort();
        }
    }

    fn sort(&mut self) {
        let mut order: Vec<u32> = self.iter().map(|(id, _)| id.0).collect();
        let center = Bvh::sort(&mut order, 1, |item| self.bounds[item as usize]);
        self.ray_tree = Deferred::default();
        self.leaf_of_item.fill(NO_LEAF);
        for (leaf, &item) in (0..).zip(&order) {
            self.leaf_of_item[item as usize] = leaf;
        }
        self.item_of_leaf = order.into_iter().map(ItemId).collect();
        let spare_leaves = self.item_of_leaf.len() / ITEMS_PER_SPARE_LEAF + MIN_SPARE_LEAVES;
        self.leaf_capacity = self.item_of_leaf.len() + spare_leaves;
        self.bvh = Bvh::new(self.leaf_capacity as u32, 1, center, |leaves| {
            match self.item_of_leaf.get(leaves.start as usize) {
                Some(&id) => self.bounds_of(id),
                None => Bounds::EMPTY,
            }
        });
        self.changed.fill(false);
        self.changed_count = 0;
        self.needs_sort = false;
        self.half_width = self.iter().map(|(_, item)| item.half_width()).fold(0.0, f64::max);
    }
}
