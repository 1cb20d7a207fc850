//! Picking within a radius, for things that are too thin to hit.

use glam::UVec2;

use super::confirm::confirm;
use super::{Hit, IdImage, Pick, Texel};
use crate::error::{Result, ensure};
use crate::geometry::{PixelRect, View};
use crate::scene::Scene;

const MAX_RADIUS: f64 = 256.0;

/// The square that holds a radius around a pixel, within the view.
pub(crate) fn square(view: &View, pixel: UVec2, radius: f64) -> Result<PixelRect> {
    view.require(pixel)?;
    ensure!((0.0..=MAX_RADIUS).contains(&radius), "the radius must lie between 0 and {MAX_RADIUS} pixels");
    Ok(PixelRect::around(pixel, radius as u32).intersection(&view.rect))
}

/// The pixels of `within` that lie within a radius of a pixel, nearest first.
pub(crate) fn disc(center: UVec2, radius: f64, within: &PixelRect) -> Vec<UVec2> {
    let distance = |pixel: &UVec2| pixel.as_dvec2().distance(center.as_dvec2());
    let square = PixelRect::around(center, radius as u32).intersection(within);
    let mut pixels: Vec<_> = square.pixels().filter(|pixel| distance(pixel) <= radius).collect();
    pixels.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    pixels
}

/// The nearest covered pixel, except that a line or point wins over a surface behind it.
/// `sample` gives a covered pixel's view depth, and whether it shows a line or point.
fn choose(view: &View, center: UVec2, radius: f64, sample: impl Fn(UVec2) -> Option<(f64, bool)>) -> Option<UVec2> {
    let mut covered = disc(center, radius, &view.rect).into_iter().filter_map(|pixel| Some((pixel, sample(pixel)?)));
    let (first, (surface_depth, is_wide)) = covered.next()?;
    // A line that lies on a slope is deeper than the slope is beside it. Up to about 75° that still counts as on top.
    let on_top = |pixel: UVec2, depth: f64| {
        depth <= surface_depth + 4.0 * pixel.as_dvec2().distance(first.as_dvec2()) * view.pixel_size(depth)
    };
    let line = if is_wide { None } else { covered.find(|&(pixel, (depth, is_wide))| is_wide && on_top(pixel, depth)) };
    Some(line.map_or(first, |(pixel, _)| pixel))
}

/// The pick that [`choose`] takes from an image of the scene.
pub(crate) fn confirm_near(scene: &Scene, ids: &IdImage, center: UVec2, radius: f64) -> Option<Pick> {
    let is_wide = |texel: &Texel| scene.index.get(texel.object - 1).is_some_and(|item| item.primitives.is_wide());
    let sample =
        |pixel| ids.covered(pixel).map(|texel| (ids.view.depth_from_stored(texel.depth.into()), is_wide(&texel)));
    confirm(scene, ids, choose(ids.view, center, radius, sample)?)
}

impl Scene {
    /// Like [`Picker::pick_near`](crate::Picker::pick_near), by the ray cast alone.
    ///
    /// # Errors
    /// If the pixel is outside the view, or the radius outside 0 to 256.
    pub fn cast_near(&self, view: &View, pixel: impl Into<UVec2>, radius: f64) -> Result<Option<Hit>> {
        let pixel = pixel.into();
        square(view, pixel, radius)?;
        let sample = |pixel| self.nearest(view, pixel).map(|crossing| (crossing.t, crossing.item.primitives.is_wide()));
        choose(view, pixel, radius, sample).map_or(Ok(None), |pixel| self.cast(view, pixel))
    }
}
