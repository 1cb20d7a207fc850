//! Picking through the objects that a filter rejects.
//!
//! The items that may touch the query's pixels are copied into a small world, without the rejected objects. The GPU
//! pick or the ray cast then queries that world as it would the scene's. So the cost depends on what lies behind those
//! pixels, and not on the size of the scene.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lookup::Query;
use crate::geometry::{MAX_MOVE, View};
use crate::scene::{Item, ObjectId, Slot, World};

impl Query {
    /// Builds a small world in which this query answers as if only the objects that `filter` accepts were pickable.
    pub(crate) fn world_where(&self, world: &World, view: &View, filter: impl Fn(ObjectId) -> bool) -> World {
        let rect = self.rect(world, view);
        let between = [rect.min.as_dvec2(), rect.max.as_dvec2()];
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

        let mut kept = World::default();
        kept.set_sections(world.sections());
        for item in items {
            let id = kept.reserve();
            kept.set(id, Some(item));
        }
        kept.commit();
        kept
    }
}
