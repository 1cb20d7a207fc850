//! From a texel to a verdict.

use super::cast::{Probe, bare_hit, item_hit};
use super::contact::{Contact, Fit, Sight, Target};
use super::{Hit, IdImage, Pick, Reason, Texel, Verdict, cutout};
use crate::geometry::Plane;
use crate::scene::{Alpha, Item, Key, ObjectId, Scene};

/// The items as they were when an image was drawn. A texel's object is an item's number plus one.
pub(crate) trait Drawn {
    fn item(&self, number: u32) -> Option<&Item>;
    /// The items of a node.
    fn items_of(&self, node: Key) -> Vec<&Item>;
    fn sections(&self) -> &[Plane];
}

impl Drawn for Scene {
    #[inline]
    fn item(&self, number: u32) -> Option<&Item> {
        self.index.get(number)
    }

    fn items_of(&self, node: Key) -> Vec<&Item> {
        self.entries[&node].items.iter().filter_map(|&number| self.item(number)).collect()
    }

    #[inline]
    fn sections(&self) -> &[Plane] {
        &self.sections
    }
}

impl Sight<'_> {
    /// The view depth that a texel holds.
    #[inline]
    pub fn depth_of(&self, texel: &Texel) -> f64 {
        self.view.depth_from_stored(texel.depth.into())
    }

    /// The contact with an item's primitive, alpha included.
    #[inline(always)]
    pub fn item_contact(&self, item: &Item, slot: u32, depth: f64) -> Contact {
        let mut contact = self.contact(&target(item, slot), depth);
        if matches!(item.material.alpha, Alpha::Mask(_))
            && !matches!(contact.fit, Fit::Off(_))
            && !cutout::is_solid(item, slot, contact.weights)
        {
            contact.fit =
                if cutout::possibilities(self, item, slot, &contact).0 { Fit::Near } else { Fit::Off(Reason::CutAway) };
        }
        contact
    }

    /// The pick that a contact makes of the depth read.
    #[inline(always)]
    pub fn pick<O>(&self, hit: Hit<O>, contact: &Contact, depth: f64) -> Pick<O> {
        let aside = contact.point.distance(self.ray.at(contact.depth));
        // The two points are themselves rounded to f64.
        let rounding = 4.0 * f64::EPSILON * contact.point.abs().element_sum();
        let depth_bound = (contact.slack * self.ray.direction.length() + aside + rounding).min(f64::MAX);
        Pick { hit, depth_point: self.ray.at(depth), depth_bound, verdict: verdict(contact, depth) }
    }

    /// A pick that has only the depth point to go by.
    pub fn unchecked<O>(&self, object: O, depth: f64, verdict: Verdict) -> Pick<O> {
        let hit = bare_hit(object, &self.ray, self.pixel, self.ray.at(depth), self.ray.direction);
        Pick { verdict, ..self.pick(hit, &self.surface(depth, self.ray.direction), depth) }
    }
}

#[inline(always)]
pub(crate) fn target(item: &Item, slot: u32) -> Target<'_> {
    Target {
        primitive: item.primitives.get(slot),
        placement: &item.placement,
        origin: item.origin,
        reach: item.reach,
        double_sided: item.material.double_sided,
        half_width: item.half_width(),
    }
}

#[inline]
pub(crate) fn verdict(contact: &Contact, depth: f64) -> Verdict {
    match contact.fit {
        Fit::Off(reason) => Verdict::Refuted(reason),
        Fit::On if (contact.depth - depth).abs() <= contact.slack => Verdict::Confirmed,
        Fit::Near if (contact.depth - depth).abs() <= contact.slack => Verdict::Edge,
        Fit::On | Fit::Near => Verdict::Refuted(Reason::Depth),
    }
}

/// Confirms one pixel of an image that this crate's renderer drew. `None` is the background.
#[inline]
pub(crate) fn confirm(drawn: &impl Drawn, ids: &IdImage, pixel: glam::UVec2) -> Option<Pick> {
    let texel = ids.texel(pixel)?;
    let number = texel.object.checked_sub(1)?;
    let sight = Sight::new(ids.view, &ids.precision, drawn.sections(), pixel);
    let depth = sight.depth_of(&texel);
    let mut slot = texel.primitive;
    let Some(mut item) =
        drawn.item(number).filter(|item| item.pickable && slot < item.primitives.slots && !item.is_masked(slot))
    else {
        return Some(sight.unchecked(ObjectId::node(Key::MAX), depth, Verdict::Refuted(Reason::UnknownId)));
    };
    let mut contact = sight.item_contact(item, slot, depth);
    if verdict(&contact, depth) == Verdict::Edge && !item.atoms {
        (item, slot, contact) = neighbour(drawn, &sight, item, &contact, depth).unwrap_or((item, slot, contact));
    }
    let bare = bare_hit((), &sight.ray, pixel, contact.point, contact.normal);
    Some(sight.pick(item_hit(item, slot, contact.weights, bare), &contact, depth))
}

/// When the ray just misses the triangle that was named: the same object's triangle that it hits at that depth.
#[cold]
fn neighbour<'a>(
    drawn: &'a impl Drawn,
    sight: &Sight,
    named: &'a Item,
    missed: &Contact,
    depth: f64,
) -> Option<(&'a Item, u32, Contact)> {
    let items = if named.has_siblings { drawn.items_of(named.node) } else { vec![named] };
    let probe = Probe { ray: sight.ray, near: sight.view.near, sections: sight.sections };
    let mut best: Option<(&Item, u32, Contact)> = None;
    for item in items.into_iter().filter(|item| item.pickable && !item.primitives.is_wide()) {
        probe.item(item, sight.view.far.min(f64::MAX), &mut |crossing, far| {
            let mut contact = sight.item_contact(item, crossing.slot, crossing.t);
            // The depth is the missed triangle's, and the way from there leads over the shared edge.
            contact.slack = (contact.slack + missed.slack).min(f64::MAX);
            let nearer = best.is_none_or(|(_, _, best)| contact.depth < best.depth);
            if nearer && verdict(&contact, depth) == Verdict::Confirmed {
                best = Some((item, crossing.slot, contact));
            }
            far
        });
    }
    best
}
