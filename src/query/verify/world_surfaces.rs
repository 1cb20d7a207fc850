//! The surfaces behind an id image that this crate's renderer drew. A texel names an item and a slot.

use rustc_hash::FxHashSet;

use super::resolve::{Candidate, First, Obstacle, Surfaces, Untested, verdict};
use crate::geometry::{Contact, Fit, Misfit, Order, PIXEL_BUDGET, Plane, Sample, SurfacePoint, View, mesh_covers};
use crate::query::cast::crossing::{Crossing, Probe};
use crate::query::cast::cutout;
use crate::query::cast::rect_search::slots_between;
use crate::query::{Hit, Reason, Texel, Verdict};
use crate::scene::{Item, ItemId, Key, ObjectId, Slot, World};

impl Surfaces for World {
    type Object = ObjectId;

    #[inline]
    fn sections(&self) -> &[Plane] {
        World::sections(self)
    }

    #[inline(always)]
    fn named(&self, sample: &Sample, texel: &Texel, depth: f64) -> Result<Candidate<ObjectId>, Untested<ObjectId>> {
        let slot = Slot(texel.primitive);
        let item = ItemId::from_texel(texel.object).and_then(|id| self.get(id));
        let Some(item) = item.filter(|item| item.pickable && slot.0 < item.primitives.slots && !item.is_masked(slot))
        else {
            let verdict = Verdict::Refuted(Reason::UnknownId);
            return Err(Untested {
                object: ObjectId::node(Key::MAX),
                primitive: None,
                verdict,
            });
        };
        let contact = contact(sample, item, slot, depth);
        if verdict(&contact, depth) == Verdict::Edge
            && item.primitives.are_triangles()
            && let Some(neighbour) = self.neighbour(sample, item, &contact, depth)
        {
            return Ok(neighbour);
        }
        Ok(candidate(sample, item, slot, contact))
    }

    #[inline]
    fn first(&self, sample: &Sample, drawn: Option<&Candidate<ObjectId>>, limit: f64) -> First<ObjectId> {
        // A ray that ends at the drawn surface must visit all that lies before it anyway.
        let order = if drawn.is_some() {
            Order::Any
        } else {
            Order::NearestFirst
        };
        let Some(crossing) = World::first(self, &Probe::through(sample.view, sample.position), limit, order) else {
            return First::Nothing;
        };
        let Crossing { item, slot, at, .. } = crossing;
        if let Some(Candidate { hit, contact }) = drawn
            && contact.depth == at.t
            && hit.object == crossing.object()
            && hit.primitive == item.primitive_number(slot)
            && contact.fit == Fit::On
        {
            return First::Drawn;
        }
        obstacle(sample, &crossing)
    }

    fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool {
        // Whether a mesh covers the pixel is a question about all its triangles there, so it is asked only once.
        let mut meshes_tried = FxHashSet::default();
        let probe = Probe::through(sample.view, sample.position);
        self.any(&probe, depth, |&Crossing { item, slot, at, .. }| {
            let contact = contact(sample, item, slot, at.t);
            contact.is_surely_before(depth)
                && (!is_marginal(sample, item, slot, &contact)
                    || (meshes_tried.insert(std::ptr::from_ref(item)) && is_covered_by_mesh(sample, item, depth)))
        })
    }
}

impl World {
    /// For a ray that just misses the triangle that the GPU named, finds a neighbouring triangle of the same object
    /// that the ray does hit.
    #[cold]
    fn neighbour(&self, sample: &Sample, named: &Item, missed: &Contact, depth: f64) -> Option<Candidate<ObjectId>> {
        let contact_with = |crossing: &Crossing| contact(sample, crossing.item, crossing.slot, crossing.at.t);
        let is_neighbour = |crossing: &Crossing| {
            if crossing.item.node != named.node || !crossing.item.primitives.are_triangles() {
                return false;
            }
            let contact = contact_with(crossing);
            contact.adjoins(missed) && verdict(&contact.in_place_of(missed), depth) == Verdict::Confirmed
        };
        let crossing = self.first_where(&Probe::through(sample.view, sample.position), f64::MAX, is_neighbour)?;
        let contact = contact_with(&crossing).in_place_of(missed);
        Some(candidate(sample, crossing.item, crossing.slot, contact))
    }
}

/// The contact of the pixel's ray with an item's primitive, taking alpha cut-outs into account. A sphere has two, and
/// this returns the one nearer to `depth`.
#[inline(always)]
pub(crate) fn contact(sample: &Sample, item: &Item, slot: Slot, depth: f64) -> Contact {
    let mut contact = item
        .primitives
        .get(slot)
        .contact(&for_item(sample, item), &item.drawn_as(), depth);
    if !matches!(contact.fit, Fit::Off(_)) && !cutout::is_solid(item, slot, contact.weights) {
        let may_be_solid = cutout::outcomes(sample, item, slot, &contact).may_be_solid;
        contact.fit = if may_be_solid {
            Fit::Near
        } else {
            Fit::Off(Misfit::CutAway)
        };
    }
    contact
}

/// The sample to test an item with. For a cap it has no section planes, since they never cut a cap.
#[inline(always)]
fn for_item<'a>(sample: &Sample<'a>, item: &Item) -> Sample<'a> {
    Sample {
        sections: if item.is_cap() { &[] } else { sample.sections },
        ..*sample
    }
}

#[inline(always)]
fn candidate(sample: &Sample, item: &Item, slot: Slot, contact: Contact) -> Candidate<ObjectId> {
    let place = SurfacePoint {
        point: contact.point,
        normal: contact.normal,
    };
    Candidate {
        hit: Hit::on_item(item, slot, contact.weights, place, &sample.ray, Some(sample.pixel)),
        contact,
    }
}

#[cold]
fn obstacle(sample: &Sample, crossing: &Crossing) -> First<ObjectId> {
    let Crossing { item, slot, at, .. } = *crossing;
    let contact = contact(sample, item, slot, at.t);
    First::Other(Obstacle {
        candidate: Candidate {
            hit: crossing.hit(&sample.ray, Some(sample.pixel)),
            contact,
        },
        is_marginal: is_marginal(sample, item, slot, &contact),
    })
}

fn is_marginal(sample: &Sample, item: &Item, slot: Slot, contact: &Contact) -> bool {
    contact.fit != Fit::On
        || item
            .primitives
            .get(slot)
            .is_marginal(&for_item(sample, item), &item.drawn_as(), contact)
        || cutout::outcomes(sample, item, slot, contact).may_be_cut_out
}

/// Whether the item is a mesh that is sure to cover the pixel in front of the view depth `depth`, even if no single
/// triangle of it is sure to.
fn is_covered_by_mesh(sample: &Sample, item: &Item, depth: f64) -> bool {
    if cutout::cutoff(item).is_some() || !is_drawn_without_seams(sample.view, item) {
        return false;
    }
    let mut triangles = Vec::new();
    let around_pixel = [sample.position - 1.0, sample.position + 1.0];
    slots_between(item, sample.view, around_pixel, &mut |slot| {
        if let Some(triangle) = item.primitives.get(slot).triangle() {
            triangles.push(triangle);
        }
    });
    mesh_covers(&for_item(sample, item), &item.drawn_as(), triangles, depth)
}

/// Whether the whole item is drawn from the device's f32 copy. If the renderer switches to f64 for part of a mesh, the
/// two parts round their shared edges differently, which can leave a crack.
fn is_drawn_without_seams(view: &View, item: &Item) -> bool {
    let view_from_local = view.view_from(&item.placement.world_from_local);
    let nearest = view.footprint(&view_from_local, &item.primitives.bvh.bounds()).near;
    !view.perspective || view.own_rounding(item.origin, item.extent) <= 0.5 * PIXEL_BUDGET * view.pixel_size(nearest)
}
