//! The surfaces behind an id image that this crate's renderer drew. A texel names an item and a slot.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::resolve::{Candidate, First, Obstacle, Surfaces, Untested, verdict};
use crate::geometry::{
    Contact, Fit, Misfit, Order, PIXEL_BUDGET, Plane, Sample, Span, SurfacePoint, View, mesh_covers,
};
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
        if item.primitives.brep.is_some() && verdict(&contact, depth).may_drag() {
            return Ok(self.on_true_face(sample, item, slot, contact, depth));
        }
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
        let probe = Probe::as_drawn(sample.view, sample.position);
        self.any(&probe, depth, |&Crossing { item, slot, at, .. }| {
            let contact = contact(sample, item, slot, at.t);
            contact.is_surely_before(depth)
                && (!is_marginal(sample, item, slot, &contact)
                    || (meshes_tried.insert(std::ptr::from_ref(item)) && is_covered_by_mesh(sample, item, depth)))
        })
    }
}

impl World {
    /// For a facet that the GPU drew rightly: the place where the ray meets the facet's true face. If the ray misses that,
    /// it is the face's nearest point, as a near miss. `drawn` is the contact with the facet itself.
    #[inline(never)]
    fn on_true_face(
        &self,
        sample: &Sample,
        item: &Item,
        slot: Slot,
        drawn: Contact,
        depth: f64,
    ) -> Candidate<ObjectId> {
        let Some(facet) = item.primitives.true_facet(slot) else {
            return candidate(sample, item, slot, drawn);
        };
        let probe = Probe::through(sample.view, sample.position);
        let steepness = facet
            .triangle
            .normal()
            .normalize()
            .dot(item.placement.local_ray(&probe.ray).direction);
        let slack = (drawn.slack + facet.face.reach / steepness.abs()).min(f64::MAX);
        let span = Span {
            near: (depth - slack).max(sample.view.near),
            far: (depth + slack).min(f64::MAX),
        };
        let nearest = Cell::new(None::<Crossing>);
        let mut keep = |crossing| {
            let rank = |crossing: &Crossing| (crossing.at.aside > 0.0, (crossing.at.t - depth).abs());
            let face = |crossing: &Crossing| Some(item.primitives.true_facet(crossing.slot)?.face.facets.start);
            if face(&crossing) == Some(facet.face.facets.start)
                && rank(&crossing).1 <= slack
                && nearest.get().is_none_or(|other| rank(&crossing) < rank(&other))
            {
                nearest.set(Some(crossing));
            }
            span.far
        };
        self.trace_true_facet(item, slot, &probe, span.far, &mut keep);
        if nearest.get().is_none_or(|crossing| crossing.at.aside > 0.0) {
            self.trace_true_faces(item, &probe, span, Order::Any, &mut keep);
        }
        if let Some(crossing) = nearest.get() {
            let hit = crossing.hit(&sample.ray, Some(sample.pixel));
            let contact = Contact {
                fit: Fit::On,
                point: hit.point,
                depth: crossing.at.t,
                slack,
                ..drawn
            };
            return Candidate { hit, contact };
        }
        let on_facet = item.placement.local_point(drawn.point);
        let on_face = facet.nearest(on_facet).unwrap_or(on_facet);
        let missed = Contact {
            fit: Fit::Near,
            point: item.placement.point(on_face),
            normal: item.placement.normal(facet.foot(on_face).normal),
            ..drawn
        };
        candidate(sample, item, slot, missed)
    }

    /// For a ray that just misses the triangle that the GPU named, finds a neighbouring triangle of the same object
    /// that the ray does hit.
    #[cold]
    fn neighbour(&self, sample: &Sample, named: &Item, missed: &Contact, depth: f64) -> Option<Candidate<ObjectId>> {
        let contact_with = |crossing: &Crossing| contact(sample, crossing.item, crossing.slot, crossing.at.t);
        let is_neighbour = |crossing: &Crossing| {
            let set = &crossing.item.primitives;
            if crossing.item.node != named.node || !set.are_triangles() || set.brep.is_some() {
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
    if item.primitives.brep.is_some() {
        let hit = crossing.hit(&sample.ray, Some(sample.pixel));
        let contact = for_item(sample, item).surface(at.t, hit.normal);
        // Its facets may lie elsewhere, so nothing says that the GPU had to draw it here.
        return First::Other(Obstacle {
            candidate: Candidate { hit, contact },
            is_marginal: true,
        });
    }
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
