//! The table of items, and the hierarchy over them.
//!
//! A move refits one path. New items take spare slots at the hierarchy's end, and it is sorted anew once those run out
//! or a quarter of the items have changed, so an edit's cost is constant on average.

use super::{Item, unique};
use crate::geometry::{Bounds, Bvh};

const NOWHERE: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(crate) struct Index {
    /// `None` where the item is hidden or gone.
    items: Vec<Option<Item>>,
    free: Vec<u32>,
    bounds: Vec<Bounds>,
    slot_of_item: Vec<u32>,
    item_of_slot: Vec<u32>,
    capacity: usize,
    pub bvh: Bvh,
    /// Which items changed since the last sort, and how many.
    disturbed: (Vec<bool>, usize),
    needs_sort: bool,
    /// At least the half width of every line and point, in pixels.
    pub half_width: f64,
    /// How many primitives its items have together.
    pub primitives: u64,
    pub revision: u64,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            free: Vec::new(),
            bounds: Vec::new(),
            slot_of_item: Vec::new(),
            item_of_slot: Vec::new(),
            capacity: 0,
            bvh: Bvh::new(0, 1, glam::DVec3::ZERO, |_| Bounds::EMPTY),
            disturbed: (Vec::new(), 0),
            needs_sort: false,
            half_width: 0.0,
            primitives: 0,
            revision: unique().get(),
        }
    }
}

impl Index {
    #[inline]
    pub fn get(&self, item: u32) -> Option<&Item> {
        self.items.get(item as usize)?.as_ref()
    }

    /// The item in a slot of the hierarchy.
    #[inline]
    pub fn in_slot(&self, slot: u32) -> Option<(u32, &Item)> {
        let item = *self.item_of_slot.get(slot as usize)?;
        Some((item, self.get(item)?))
    }

    /// One past the highest item number.
    pub fn len(&self) -> u32 {
        self.items.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Item)> {
        (0..).zip(&self.items).filter_map(|(number, item)| Some((number, item.as_ref()?)))
    }

    pub fn bounds_of(&self, item: u32) -> Bounds {
        self.bounds[item as usize]
    }

    pub fn reserve(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.bounds.push(Bounds::EMPTY);
            self.slot_of_item.push(NOWHERE);
            self.disturbed.0.push(false);
            self.len() - 1
        })
    }

    pub fn release(&mut self, item: u32) {
        self.set(item, None);
        self.free.push(item);
    }

    /// Changes an item. The hierarchy is right again after [`commit`](Self::commit).
    pub fn set(&mut self, number: u32, item: Option<Item>) {
        let at = number as usize;
        let bounds = item.as_ref().and_then(Item::loose_bounds);
        let count = |item: &Option<Item>| item.as_ref().map_or(0, |item| u64::from(item.primitives.slots));
        self.primitives -= count(&self.items[at]);
        self.items[at] = item.filter(|_| bounds.is_some());
        self.primitives += count(&self.items[at]);
        self.bounds[at] = bounds.unwrap_or(Bounds::EMPTY);
        self.half_width = self.half_width.max(self.items[at].as_ref().map_or(0.0, Item::half_width));

        self.disturbed.1 += usize::from(!std::mem::replace(&mut self.disturbed.0[at], true));
        if self.slot_of_item[at] == NOWHERE {
            self.slot_of_item[at] = self.item_of_slot.len() as u32;
            self.item_of_slot.push(number);
        }
        self.needs_sort |= self.item_of_slot.len() > self.capacity || self.disturbed.1 > 16 + self.items.len() / 4;
        if !self.needs_sort {
            self.bvh.refit(self.slot_of_item[at], self.bounds[at]);
        }
    }

    /// Ends a change, and begins a new revision.
    pub fn commit(&mut self) {
        self.revision = unique().get();
        // A box that is small beside its distance from the centre would be lost in the hierarchy's f32.
        let whole = self.bvh.bounds();
        let adrift = whole.center().distance(self.bvh.center()) > 64.0 * whole.size().length() && !whole.is_empty();
        if std::mem::take(&mut self.needs_sort) || adrift {
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.item_of_slot = self.iter().map(|(number, _)| number).collect();
        Bvh::sort(&mut self.item_of_slot, 1, |item| self.bounds[item as usize].center());
        self.slot_of_item.fill(NOWHERE);
        for (slot, &item) in (0..).zip(&self.item_of_slot) {
            self.slot_of_item[item as usize] = slot;
        }
        self.capacity = self.item_of_slot.len() * 9 / 8 + 3;
        let center = self.bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union).center();
        self.bvh = Bvh::new(self.capacity as u32, 1, center, |slots| {
            self.item_of_slot.get(slots.start as usize).map_or(Bounds::EMPTY, |&item| self.bounds[item as usize])
        });
        self.disturbed.0.fill(false);
        self.disturbed.1 = 0;
        self.half_width = self.iter().map(|(_, item)| item.half_width()).fold(0.0, f64::max);
    }
}
