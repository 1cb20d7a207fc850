//! Picking through the objects that a filter rejects.
//!
//! What may touch the query's pixels, less what is rejected, makes a small world of its own. Either method then asks
//! that as it would the scene's, so the cost follows what lies behind those pixels and not the scene.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lookup::Query;
use crate::geometry::{MAX_MOVE, View};
use crate::scene::{Item, ObjectId, Slot, World};

impl Query {
    /// A world in which this query has the answer that it would have if only these objects were pickable.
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
