//! The scene as it is drawn and picked: a table of items, the hierarchy over them, and the section planes.
//!
//! The GPU and the ray cast both read this and nothing else of a scene, so they obey one rule of what is visible.
//!
//! A move refits one path of the hierarchy. New items take spare leaves at its end, and it is sorted anew once those
//! run out or a quarter of the items have changed, so an edit's cost is constant on average.

use glam::DVec3;

use super::changes::Changes;
use super::item::{Item, ItemId};
use crate::geometry::{Bounds, Bvh, Plane};
use crate::scene::unique;

/// In place of a leaf, for an item that has none yet.
const NO_LEAF: u32 = u32::MAX;
/// So many items may always change before the hierarchy is sorted anew.
const FREE_CHANGES: usize = 16;
/// Beyond those, one item in so many may change. Refits keep the boxes right, but let them grow loose.
const ITEMS_PER_CHANGE: usize = 4;
/// A sort leaves one spare leaf for so many items, and a few more, so that a small scene has some too.
const ITEMS_PER_SPARE_LEAF: usize = 8;
const MIN_SPARE_LEAVES: usize = 3;
/// The hierarchy's boxes are f32 about its centre, so it is rebuilt once the scene is this many sizes away from that.
const MAX_DRIFT: f64 = 64.0;

/// Sums over all items, which a frame needs without visiting each.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    pub primitives: u64,
    pub glass_items: u64,
    pub unpickable_items: u64,
    pub caps: u64,
}

impl Counts {
    fn add(&mut self, item: &Item) {
        self.primitives += u64::from(item.primitives.slots);
        self.glass_items += u64::from(item.is_glass());
        self.caps += u64::from(item.is_cap());
        self.unpickable_items += u64::from(!item.pickable);
    }

    fn remove(&mut self, item: &Item) {
        self.primitives -= u64::from(item.primitives.slots);
        self.glass_items -= u64::from(item.is_glass());
        self.caps -= u64::from(item.is_cap());
        self.unpickable_items -= u64::from(!item.pickable);
    }
}

#[derive(Debug, Clone)]
pub(crate) struct World {
    /// `None` where the item is hidden or gone.
    items: Vec<Option<Item>>,
    free: Vec<ItemId>,
    bounds: Vec<Bounds>,
    sections: Vec<Plane>,
    /// It has one item a leaf.
    bvh: Bvh,
    leaf_of_item: Vec<u32>,
    item_of_leaf: Vec<ItemId>,
    leaf_capacity: usize,
    /// Which items changed since the last sort.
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

    /// The item in a leaf of the hierarchy.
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

    /// At least the half width of every line and point, in pixels; 0 only if there are none.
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

    /// The items that changed since a revision; `None` if that is too long ago, or another world's.
    pub fn changed_since(&self, revision: u64) -> Option<Vec<ItemId>> {
        self.changes.since(revision)
    }

    /// A number that no other state of any world in this process has.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn set_sections(&mut self, planes: &[Plane]) {
        self.sections = planes.to_vec();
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

    /// Changes an item; one beyond the coordinate limit is left out. The hierarchy is right again after
    /// [`commit`](Self::commit).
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
        self.changes.note(id);
    }

    /// Refits a changed item's leaf, or notes that the hierarchy must be sorted anew.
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
        let center_of = |item: u32| self.bounds[item as usize].center();
        Bvh::sort(&mut order, 1, center_of);
        // Boxes are finest there, so one far item does not blur all the others'.
        let center = Bvh::middle(&order, center_of);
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
