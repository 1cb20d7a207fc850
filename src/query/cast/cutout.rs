//! Alpha cut-outs: where an alpha-masked triangle is solid, and where the GPU's texture filter may decide either way.
//!
//! The ray cast reads alpha at one exact point. The GPU reads it slightly off that point, through a filter that rounds.
//! So a verdict allows for every alpha value near that point.

use glam::{DVec2, DVec3};

use crate::geometry::{Contact, ROUNDOFF, Sample};
use crate::scene::{Alpha, AlphaRange, Item, Slot, Texture};

/// A margin in alpha for the texture filter, which may round its weights and its result to the texture's eight bits.
const FILTER_STEP: f64 = 2.0 / 255.0;
/// A margin for f32's roundings in transforming and interpolating texture coordinates.
const UV_ROUNDINGS: f64 = 8.0;

/// The possible results of the GPU's alpha test at a contact.
pub(crate) struct Outcomes {
    pub may_be_solid: bool,
    pub may_be_cut_out: bool,
}

impl Outcomes {
    const SOLID: Self = Self {
        may_be_solid: true,
        may_be_cut_out: false,
    };
    const EITHER: Self = Self {
        may_be_solid: true,
        may_be_cut_out: true,
    };
}

/// The item's alpha cutoff, below which it is cut out. `None` unless the item is alpha-masked triangles.
#[inline]
pub(crate) fn cutoff(item: &Item) -> Option<f64> {
    match item.material.alpha {
        Alpha::Mask(cutoff) if item.primitives.are_triangles() => Some(cutoff.into()),
        _ => None,
    }
}

/// The material's alpha times the interpolated vertex alpha, at a point on a triangle.
fn tint(item: &Item, slot: Slot, weights: DVec3) -> f64 {
    let colors = &item.primitives.vertices.colors;
    let alpha = |vertex: u32| match colors.get(vertex as usize) {
        Some(&[_, _, _, alpha]) => f64::from(alpha) / 255.0,
        None => 1.0,
    };
    let [a, b, c] = item.primitives.corners(slot).map(alpha);
    // Interpolated as differences from one corner, so that a constant alpha comes out exact.
    f64::from(item.material.color.w) * (a + (b - a) * weights.y + (c - a) * weights.z)
}

/// The texture position of a point on a triangle, in texels.
fn locate(texture: &Texture, item: &Item, slot: Slot, weights: DVec3) -> DVec2 {
    texture.locate(item.primitives.uv(slot, weights).unwrap_or_default())
}

/// Whether a point on a primitive passes the ray cast's alpha test, and so is not cut out.
#[inline]
pub(crate) fn is_solid(item: &Item, slot: Slot, weights: DVec3) -> bool {
    let Some(cutoff) = cutoff(item) else { return true };
    let mut alpha = tint(item, slot, weights);
    if let Some(texture) = &item.material.texture {
        alpha *= texture.alpha(locate(texture, item, slot, weights));
    }
    alpha >= cutoff
}

/// Whether the GPU may have kept, and may have discarded, the fragment at a contact.
pub(crate) fn outcomes(sample: &Sample, item: &Item, slot: Slot, contact: &Contact) -> Outcomes {
    let Some(cutoff) = cutoff(item) else {
        return Outcomes::SOLID;
    };
    let Some(triangle) = item.primitives.get(slot).triangle() else {
        return Outcomes::SOLID;
    };

    // The GPU may shade the pixel at a position that is off by up to the tolerance, on either axis.
    let weights_towards = |axis: DVec2| {
        let ray = sample.view.ray(sample.position + axis * 2.0 * contact.tolerance);
        triangle.weights_in_plane(&item.placement.local_ray(&ray))
    };
    let [Some(beside), Some(below)] = DVec2::AXES.map(weights_towards) else {
        return Outcomes::EITHER;
    };
    let patch = Patch {
        middle: contact.weights,
        beside,
        below,
    };

    let mut alpha = tint_range(item, slot, &patch);
    if let Some(texture) = &item.material.texture {
        let texture_alpha = texture_range(sample, texture, item, slot, &patch);
        alpha.low *= texture_alpha.low;
        alpha.high *= texture_alpha.high;
    }
    Outcomes {
        may_be_solid: alpha.high + FILTER_STEP >= cutoff,
        may_be_cut_out: alpha.low - FILTER_STEP < cutoff,
    }
}

/// The part of a triangle in which the GPU may shade a pixel, as barycentric weights.
struct Patch {
    /// Where the pixel's ray meets the triangle.
    middle: DVec3,
    /// The points on the patch's border that are to the right of `middle` in the image, and below it.
    beside: DVec3,
    below: DVec3,
}

/// The least and greatest [`tint`] in a patch.
#[inline(always)]
fn tint_range(item: &Item, slot: Slot, patch: &Patch) -> AlphaRange {
    let middle = tint(item, slot, patch.middle);
    let beside = tint(item, slot, patch.beside);
    let below = tint(item, slot, patch.below);
    let drift = (beside - middle).abs() + (below - middle).abs();
    AlphaRange {
        low: middle - drift,
        high: middle + drift,
    }
}

/// The least and greatest alpha that the GPU may read from the texture in a patch.
#[inline(always)]
fn texture_range(sample: &Sample, texture: &Texture, item: &Item, slot: Slot, patch: &Patch) -> AlphaRange {
    let in_texels = |weights| locate(texture, item, slot, weights);
    let middle = in_texels(patch.middle);
    let drift = (in_texels(patch.beside) - middle).abs() + (in_texels(patch.below) - middle).abs();

    // A texture coordinate's rounding error grows with the largest coordinate that it is interpolated from.
    let mut largest = middle.abs();
    for corner in DVec3::AXES {
        largest = largest.max(in_texels(corner).abs());
    }
    let radius = drift + sample.precision.texel_step + UV_ROUNDINGS * ROUNDOFF * largest;
    texture.alpha_range(middle, radius)
}
