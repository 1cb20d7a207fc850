//! Box and lasso selection. It selects either what is visible in a region, or everything whose exact surface overlaps
//! the region, hidden or not.

use std::collections::BTreeMap;

use glam::UVec2;
use rayon::prelude::*;

use crate::geometry::{Fit, Geometry, MAX_MOVE, Overlap, PixelRect, Precision, Region, Sample, Selector, View};
use crate::query::cast::cutout;
use crate::query::verify::world_surfaces::contact;
use crate::query::{IdImage, Proof, Verdict, resolve};
use crate::scene::{Item, ObjectId, Scene, Slot, World};

/// What an area selection found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Area {
    /// The indices of each object's triangles, segments or points. `tidied` sorts them and removes duplicates.
    members: BTreeMap<ObjectId, Vec<u32>>,
    refuted: usize,
}

impl Area {
    /// Selects what is visible in a region of an id image, by making a proved pick at each pixel.
    pub(crate) fn visible(world: &World, ids: &IdImage, region: &Region, filter: impl Fn(ObjectId) -> bool) -> Self {
        let rect = region.bounds(&ids.rect);
        let select_row = |y| Self::visible_in_row(world, ids, region, &rect.row(y));
        let rows: Vec<Self> = (rect.min.y..rect.max.y).into_par_iter().map(select_row).collect();
        let mut area = Self::default();
        for row in rows {
            area.refuted += row.refuted;
            for (object, primitives) in row.members {
                if filter(object) {
                    area.add(object, primitives);
                }
            }
        }
        area.tidied()
    }

    fn visible_in_row(world: &World, ids: &IdImage, region: &Region, row: &PixelRect) -> Self {
        let mut area = Self::default();
        for pixel in region.pixels(row) {
            let Some(pick) = resolve(world, ids, pixel, Proof::Full) else {
                continue;
            };
            if matches!(pick.verdict, Verdict::Refuted(_)) {
                area.refuted += 1;
            } else {
                for hit in std::iter::once(pick.hit).chain(pick.nearer) {
                    area.add(hit.object, hit.primitive);
                }
            }
        }
        area.tidied()
    }

    fn add(&mut self, object: ObjectId, primitives: impl IntoIterator<Item = u32>) {
        self.members.entry(object).or_default().extend(primitives);
    }

    fn tidied(mut self) -> Self {
        for primitives in self.members.values_mut() {
            primitives.sort_unstable();
            primitives.dedup();
        }
        self
    }

    /// The objects, each once.
    pub fn objects(&self) -> Vec<ObjectId> {
        self.members.keys().copied().collect()
    }

    /// An object's triangles, segments or points that were found, by their index in file order.
    pub fn primitives(&self, object: ObjectId) -> impl Iterator<Item = u32> + '_ {
        self.members.get(&object).into_iter().flatten().copied()
    }

    /// How many pixels were left out because their pick was refuted. With a correct driver there are none.
    pub fn refuted(&self) -> usize {
        self.refuted
    }
}

/// How much of each object a selection has to find.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    EveryPrimitive,
    OnePrimitive,
}

impl Scene {
    /// Selects every object that `filter` accepts and whose exact surface overlaps the region, even if it is hidden
    /// behind other things. The result includes all that [`Picker::select`](crate::Picker::select) gives, which is only
    /// what is visible.
    ///
    /// Through a lens that distorts, it selects all that the rays of the region's pixels cross.
    pub fn select_through(&self, view: &View, region: &Region, filter: impl Fn(ObjectId) -> bool) -> Area {
        self.area_through(view, region, filter, Wanted::EveryPrimitive)
    }

    /// The objects that [`select_through`](Self::select_through) selects. Once an object is found, its other primitives
    /// are not tested.
    pub(crate) fn objects_through(&self, view: &View, region: &Region) -> Vec<ObjectId> {
        self.area_through(view, region, |_| true, Wanted::OnePrimitive)
            .objects()
    }

    fn area_through(&self, view: &View, region: &Region, filter: impl Fn(ObjectId) -> bool, wanted: Wanted) -> Area {
        let mut area = Area::default();
        if view.warp.is_some() {
            let hits = region
                .pixels(&view.rect)
                .flat_map(|pixel| self.cast_all(view, pixel).unwrap_or_default());
            for hit in hits.filter(|hit| filter(hit.object)) {
                area.add(hit.object, hit.primitive);
            }
            return area.tidied();
        }
        let low = region.low.max(view.rect.min.as_dvec2());
        let high = region.high.min(view.rect.max.as_dvec2());
        if !low.cmplt(high).all() {
            return area;
        }
        let selector = Selector::new(view, region, self.sections());
        // A cap lies in one section plane, and has been cut by the others.
        let cap_selector = Selector::new(view, region, &[]);
        let margin = |item: &Item| Some(item.half_width() + MAX_MOVE);
        let world = self.world();
        world.primitives_between(view, [low, high], margin, &mut |item, slot| {
            let object = item.object_at(slot);
            let selector = if item.is_cap() { &cap_selector } else { &selector };
            let one_is_enough = wanted == Wanted::OnePrimitive || item.primitive_number(slot).is_none();
            let adds_nothing = one_is_enough && area.members.contains_key(&object);
            if !adds_nothing && filter(object) && world.reaches_into(selector, item, slot) {
                area.add(object, item.primitive_number(slot));
            }
        });
        area.tidied()
    }
}

impl World {
    fn reaches_into(&self, selector: &Selector, item: &Item, slot: Slot) -> bool {
        match item.primitives.get(slot).overlap(selector, &item.drawn_as()) {
            Overlap::No => false,
            // An alpha-masked triangle has no simple outline, so its pixels must be tested.
            Overlap::Yes if cutout::cutoff(item).is_none() => true,
            Overlap::Yes | Overlap::Unsure => self.may_be_drawn_in(selector, item, slot),
        }
    }

    /// Whether any device could draw a primitive at a pixel of the region, if nothing hid it.
    fn may_be_drawn_in(&self, selector: &Selector, item: &Item, slot: Slot) -> bool {
        let view = selector.view;
        let view_from_local = view.view_from(&item.placement.world_from_local);
        let footprint = view.footprint(&view_from_local, &item.primitives.get(slot).bounds());
        let margin = item.half_width() + MAX_MOVE;
        let rect = PixelRect::covering(footprint.low - margin, footprint.high + margin).intersection(&view.rect);
        let precision = Precision::coarsest();
        let may_be_drawn = |pixel: UVec2| {
            let sample = Sample::new(view, &precision, self.sections(), pixel);
            // Test both depths, since a sphere's near side may be cut away so that its far side shows.
            let fits = |depth| !matches!(contact(&sample, item, slot, depth).fit, Fit::Off(_));
            fits(footprint.near) || fits(footprint.far)
        };
        selector.region.pixels(&rect).any(may_be_drawn)
    }
}
