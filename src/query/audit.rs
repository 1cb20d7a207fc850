//! Comparing a whole id image with the ray cast, pixel by pixel.

use glam::UVec2;
use rayon::prelude::*;

use super::confirm::{confirm, target};
use super::contact::{Contact, Sight};
use super::{IdImage, Pick, Verdict, cutout};
use crate::geometry::PixelRect;
use crate::scene::Scene;

/// How the ID buffer and the ray cast compare at one pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// Both see nothing.
    Background,
    /// Both see the same object.
    Object,
    /// They differ within the sub-pixel precision, at a tie in depth, or within the filter's precision of a cut-out.
    Edge,
    /// They differ by more than that, or the pick is refuted.
    Disagree,
}

/// How the ID buffer and the ray cast compare over an image. `agree + edge + disagree = pixels`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// How many pixels were compared.
    pub pixels: usize,
    /// How many of them the GPU covered.
    pub hits: usize,
    /// [`Agreement::Background`] and [`Agreement::Object`].
    pub agree: usize,
    /// [`Agreement::Edge`].
    pub edge: usize,
    /// [`Agreement::Disagree`].
    pub disagree: usize,
    /// The median gap between depth point and analytic point over the hit distance, among confirmed pixels.
    pub depth_error_median: f64,
    /// The largest such gap.
    pub depth_error_max: f64,
    /// The median of that gap over its bound.
    pub bound_used_median: f64,
    /// The largest share of its bound that a gap takes.
    pub bound_used_max: f64,
    /// The pixels.
    pub rect: PixelRect,
    /// Each pixel's result, row by row.
    pub map: Vec<Agreement>,
}

impl Audit {
    /// The map as an sRGB picture with four bytes a pixel: dark and grey agree, amber is edge, and red disagrees.
    pub fn picture(&self) -> Vec<u8> {
        let color = |agreement: &Agreement| match agreement {
            Agreement::Background => [22, 24, 29, 255],
            Agreement::Object => [78, 86, 98, 255],
            Agreement::Edge => [255, 196, 61, 255],
            Agreement::Disagree => [255, 45, 60, 255],
        };
        self.map.iter().flat_map(color).collect()
    }
}

/// What the audit needs to know of the shapes behind an image.
pub(crate) trait Witness: Sync {
    type Object: PartialEq;
    fn confirm(&self, ids: &IdImage, pixel: UVec2) -> Option<Pick<Self::Object>>;
    /// The nearest object on the pixel's ray, and its view depth.
    fn nearest(&self, ids: &IdImage, pixel: UVec2) -> Option<(Self::Object, f64)>;
    /// Each contact that the ray hits before a view depth, and whether the rasteriser may have left it out.
    fn before(&self, ids: &IdImage, pixel: UVec2, depth: f64) -> Vec<(Contact, bool)>;
}

impl Witness for Scene {
    type Object = crate::scene::ObjectId;

    fn confirm(&self, ids: &IdImage, pixel: UVec2) -> Option<Pick> {
        confirm(self, ids, pixel)
    }

    fn nearest(&self, ids: &IdImage, pixel: UVec2) -> Option<(Self::Object, f64)> {
        Scene::nearest(self, ids.view, pixel).map(|crossing| (crossing.object(), crossing.t))
    }

    fn before(&self, ids: &IdImage, pixel: UVec2, depth: f64) -> Vec<(Contact, bool)> {
        let sight = Sight::new(ids.view, &ids.precision, &self.sections, pixel);
        let weigh = |crossing: &super::cast::Crossing| {
            let (item, slot) = (crossing.item, crossing.slot);
            let contact = sight.item_contact(item, slot, crossing.t);
            (
                contact,
                sight.is_marginal(&target(item, slot), &contact)
                    || cutout::possibilities(&sight, item, slot, &contact).1,
            )
        };
        self.crossings_before(ids.view, pixel, depth).iter().map(weigh).collect()
    }
}

fn compare<W: Witness>(witness: &W, ids: &IdImage, pixel: UVec2, pick: Option<&Pick<W::Object>>) -> Agreement {
    let depth = ids.covered(pixel).map_or(f64::INFINITY, |texel| ids.view.depth_from_stored(texel.depth.into()));
    // Whatever lies before the drawn surface must be something that the rasteriser could miss, or find behind it.
    let excused = |(contact, marginal): &(Contact, bool)| *marginal || contact.depth + contact.slack >= depth;
    let explained = || witness.before(ids, pixel, depth).iter().all(excused);
    match (pick, witness.nearest(ids, pixel)) {
        (None, None) => Agreement::Background,
        (Some(pick), _) if !matches!(pick.verdict, Verdict::Confirmed | Verdict::Edge) => Agreement::Disagree,
        (Some(pick), Some((object, nearest))) if object == pick.hit.object => {
            let same_surface = ids.view.lens(pick.hit.point).z <= nearest + 1e-9 * nearest.abs();
            if same_surface || explained() { Agreement::Object } else { Agreement::Disagree }
        }
        _ if explained() => Agreement::Edge,
        _ => Agreement::Disagree,
    }
}

pub(crate) fn audit(witness: &impl Witness, ids: &IdImage) -> Audit {
    let rect = ids.rect.intersection(&ids.view.rect);
    let row = |y| {
        (rect.min.x..rect.max.x).map(move |x| {
            let pixel = UVec2::new(x, y);
            let pick = witness.confirm(ids, pixel);
            // On a line or point the gap is mostly sideways, and no error of depth.
            let on_surface = |pick: &&Pick<_>| pick.hit.barycentric.is_some() || pick.hit.primitive.is_none();
            let errors =
                pick.as_ref().filter(|pick| pick.verdict == Verdict::Confirmed).filter(on_surface).map(|pick| {
                    let gap = pick.depth_point.distance(pick.hit.point);
                    [gap / pick.hit.distance.abs().max(ids.view.pixel_pitch), gap / pick.depth_bound]
                        .map(|share| share as f32)
                });
            (compare(witness, ids, pixel, pick.as_ref()), errors)
        })
    };
    let (map, errors): (Vec<_>, Vec<_>) = (rect.min.y..rect.max.y).into_par_iter().flat_map_iter(row).unzip();
    let [[depth_error_median, depth_error_max], [bound_used_median, bound_used_max]] = [0, 1].map(|column| {
        let mut values: Vec<_> = errors.iter().flatten().map(|errors| errors[column]).collect();
        let (middle, most) = (values.len() / 2, values.iter().copied().fold(0.0, f32::max));
        let median = if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 };
        [median.into(), most.into()]
    });
    let count = |kind| map.iter().filter(|&&agreement| agreement == kind).count();
    Audit {
        pixels: map.len(),
        hits: rect.pixels().filter_map(|pixel| ids.covered(pixel)).count(),
        agree: count(Agreement::Background) + count(Agreement::Object),
        edge: count(Agreement::Edge),
        disagree: count(Agreement::Disagree),
        depth_error_median,
        depth_error_max,
        bound_used_median,
        bound_used_max,
        rect,
        map,
    }
}
