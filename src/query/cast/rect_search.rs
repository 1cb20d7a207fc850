//! Finding the primitives that may touch a rectangle of the image, for snapping, areas and coverage.
//!
//! The search walks the BVH over the items, and then each item's own BVH. Only bounding boxes are tested, so some of
//! the primitives that it finds lie outside the rectangle.

use glam::{DAffine3, DVec2};

use super::crossing::SEARCH_MARGIN;
use crate::geometry::{Bounds, MAX_MOVE, View};
use crate::scene::{Item, Slot, World};

impl World {
    /// Visits the pickable primitives whose bounding boxes may overlap the image rectangle from `low` to `high`. For
    /// each item, `margin` returns how many pixels to grow the rectangle by, or `None` to skip the item.
    pub(crate) fn primitives_between<'w>(
        &'w self,
        view: &View,
        [low, high]: [DVec2; 2],
        margin: impl Fn(&Item) -> Option<f64>,
        visit: &mut impl FnMut(&'w Item, Slot),
    ) {
        let view_from_world = view.view_from(&DAffine3::IDENTITY);
        let widest = self.half_width() + MAX_MOVE;
        let outer_low = low - widest;
        let outer_high = high + widest;
        let may_touch = |bounds: &Bounds| view.sees(&view_from_world, bounds, outer_low, outer_high).is_some();
        self.bvh().search(&may_touch, &mut |leaves| {
            if let Some((_, item)) = self.in_leaf(leaves.start)
                && item.pickable
                && let Some(margin) = margin(item)
            {
                slots_between(item, view, [low - margin, high + margin], &mut |slot| visit(item, slot));
            }
        });
    }
}

/// Visits an item's unmasked primitives whose bounding boxes may overlap the image rectangle from `low` to `high`.
pub(crate) fn slots_between(item: &Item, view: &View, [low, high]: [DVec2; 2], visit: &mut impl FnMut(Slot)) {
    let view_from_local = view.view_from(&item.placement.world_from_local);
    let low = low - SEARCH_MARGIN;
    let high = high + SEARCH_MARGIN;
    let may_touch = |bounds: &Bounds| view.sees(&view_from_local, bounds, low, high).is_some();
    item.primitives.bvh.search(&may_touch, &mut |slots| {
        for slot in slots.map(Slot) {
            if !item.is_masked(slot) {
                visit(slot);
            }
        }
    });
}
