//! Picking through the objects that a filter rejects.
//!
//! The items that may touch the query's pixels are copied into a small world, without the rejected objects. The GPU
//! pick or the ray cast then queries that world as it would the scene's. So the cost depends on what lies behind those
//! pixels, and not on the size of the scene.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::lookup::Query;
use crate::geometry::{MAX_MOVE, PixelRect, View};
use crate::scene::{Item, ObjectId, Slot, World};

impl Query {
    /// Builds a small world in which this query answers as if only the objects that `filter` accepts were pickable.
    pub(crate) fn world_where(&self, world: &World, view: &View, filter: impl Fn(ObjectId) -> bool) -> World {
        let rect = self.rect(world, view);
        let between = pinhole_box(view, &rect);
        let margin = |item: &Item| (item.atoms || filter(item.object)).then(|| item.half_width() + MAX_MOVE);

        let mut places = FxHashMap::default();
        let mut items: Vec<Item> = Vec::new();
        world.primitives_between(view, between, margin, &mut |item, slot: Slot| {
            let place = *places.entry(std::ptr::from_ref(item)).or_insert_with(|| {
                items.push(item.clone());
                items.len() - 1
            });
            if item.atoms && !filter(item.object_at(slot)) {
                Arc::make_mut(items[place].mask.get_or_insert_default()).insert(item.primitives.index(slot));
            }
        });

        world.with_only(items)
    }
}

/// The corners of a box around the pinhole positions of some pixels.
fn pinhole_box(view: &View, rect: &PixelRect) -> [DVec2; 2] {
    let corners = [rect.min.as_dvec2(), rect.max.as_dvec2()];
    if view.warp.is_none() {
        return corners;
    }
    let positions = rect
        .pixels()
        .filter_map(|pixel| view.undistorted(pixel.as_dvec2() + 0.5));
    let boxes = positions.map(|position| [position - 0.5, position + 0.5]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or(corners)
}
