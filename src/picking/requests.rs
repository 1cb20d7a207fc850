//! A picker's non-blocking requests.
//!
//! Each request keeps a snapshot: a small world of just the items that overlap its pixels. Its texels can name no other
//! item, and its rays can hit no other. So it is resolved like any pick, even if the scene has since changed or been
//! dropped.

use rustc_hash::FxHashMap;

use super::id_buffer::{IdBuffer, Plan};
use super::ring::{Claim, Outcome, Ring, Ticket};
use crate::error::Result;
use crate::geometry::View;
use crate::query::Query;
use crate::render::Cluster;
use crate::scene::World;

/// How many requests may be outstanding at once.
const MAX_REQUESTS: usize = 8;

struct Pending {
    query: Query,
    plan: Plan,
    world: World,
}

pub(super) struct Requests {
    ring: Ring<Pending>,
}

impl Default for Requests {
    fn default() -> Self {
        Self {
            ring: Ring::new(MAX_REQUESTS),
        }
    }
}

impl Requests {
    pub fn start(&mut self, ids: &mut IdBuffer, world: &World, view: &View, query: Query) -> Result<Ticket> {
        let done = ids.catch_up()?;
        if let Some(retained) = ids.retained(world, view) {
            let pick = query.resolve(world, &retained);
            return Ok(Ticket(Claim::Answered(pick.map(Box::new))));
        }
        let plan = Plan::new(world, view, query.rect(world, view))?;
        let claimed = self
            .ring
            .claim(&ids.renderer.queue.device, plan.bytes(), |slot| slot.serial <= done)?;
        let Some((ticket, slot)) = claimed else {
            return Ok(Ticket(Claim::Busy));
        };
        let mut clusters = ids.renderer.culler(world, &plan.view, plan.rect).rest();
        let snapshot = snapshot(world, &mut clusters);
        slot.serial = ids.submit_region(world, &plan, clusters, Some(&slot.buffer))?;
        slot.request = Some(Pending {
            query,
            plan,
            world: snapshot,
        });
        Ok(ticket)
    }

    pub fn poll(&self, ids: &mut IdBuffer, ticket: &Ticket) -> Result<Outcome> {
        match &ticket.0 {
            Claim::Answered(pick) => return Ok(pick.as_deref().copied().into()),
            Claim::Busy => return Ok(Outcome::Busy),
            Claim::Slot(_) => {}
        }
        let Some((slot, Pending { query, plan, world })) = self.ring.get(ticket) else {
            return Ok(Outcome::Cancelled);
        };
        if slot.serial > ids.catch_up()? {
            return Ok(Outcome::Pending);
        }
        let image = plan.image(&slot.buffer, ids.precision);
        Ok(query.resolve(world, &image).into())
    }

    pub fn cancel(&mut self, ids: &IdBuffer, ticket: &Ticket) {
        let done = ids.renderer.queue.known_done();
        self.ring.cancel(ticket, |slot| slot.serial > done);
    }
}

/// Builds a world of just these clusters' items, which share their geometry with the scene. Rewrites each cluster's
/// item id to the id in the new world.
fn snapshot(world: &World, clusters: &mut [Cluster]) -> World {
    let mut snapshot = World::default();
    snapshot.set_sections(world.sections());
    let mut new_ids = FxHashMap::default();
    for cluster in clusters {
        cluster.id = *new_ids.entry(cluster.id).or_insert_with(|| {
            let id = snapshot.reserve();
            snapshot.set(id, Some(cluster.item.clone()));
            id
        });
    }
    snapshot.commit();
    snapshot
}
