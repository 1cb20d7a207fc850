//! Alpha cut-out: where a masked triangle is solid, and where the GPU's filter can't be sure.

use glam::{DVec2, DVec3};

use crate::geometry::{Contact, ROUNDOFF, Sample};
use crate::scene::material::Texture;
use crate::scene::{Alpha, Item, Slot};

/// A filter may round its weights and its result to the texture's eight bits.
const FILTER_STEP: f64 = 2.0 / 255.0;
/// A margin for f32's roundings in transforming and interpolating texture coordinates.
const UV_ROUNDINGS: f64 = 8.0;

/// What the GPU may find at a contact.
pub(super) struct Outcomes {
    pub may_be_solid: bool,
    pub may_be_cut_out: bool,
}

/// The alpha below which the item is cut out, if it has one.
#[inline]
pub(super) fn cutoff(item: &Item) -> Option<f64> {
    match item.material.alpha {
        Alpha::Mask(cutoff) if item.primitives.are_triangles() => Some(cutoff.into()),
        _ => None,
    }
}

/// The material's alpha times the vertices'.
fn tint(item: &Item, slot: Slot, weights: DVec3) -> f64 {
    let colors = &item.primitives.vertices.colors;
    let alpha = |vertex: u32| {
        colors
            .get(vertex as usize)
            .map_or(1.0, |color| f64::from(color[3]) / 255.0)
    };
    let [a, b, c] = item.primitives.corners(slot).map(alpha);
    // Written from one corner, so that a constant alpha is exact.
    f64::from(item.material.color.w) * (a + (b - a) * weights.y + (c - a) * weights.z)
}

/// A place on a triangle, in the texture's texels.
fn locate(texture: &Texture, item: &Item, slot: Slot, weights: DVec3) -> DVec2 {
    texture.locate(item.primitives.uv(slot, weights).unwrap_or_default())
}

#[inline]
pub(super) fn is_solid(item: &Item, slot: Slot, weights: DVec3) -> bool {
    let Some(cutoff) = cutoff(item) else { return true };
    let mut alpha = tint(item, slot, weights);
    if let Some(texture) = &item.material.texture {
        alpha *= texture.alpha(locate(texture, item, slot, weights));
    }
    alpha >= cutoff
}

pub(super) fn outcomes(sample: &Sample, item: &Item, slot: Slot, contact: &Contact) -> Outcomes {
    let (Some(cutoff), Some(triangle)) = (cutoff(item), item.primitives.get(slot).triangle()) else {
        return Outcomes {
            may_be_solid: true,
            may_be_cut_out: false,
        };
    };
    // The GPU may shade the point that belongs to a position up to the tolerance away, on either axis.
    let weights_towards = |axis: DVec2| {
        let ray = sample.view.ray(sample.position + axis * 2.0 * contact.tolerance);
        triangle.weights_in_plane(&item.placement.local_ray(&ray))
    };
    let [Some(beside), Some(below)] = DVec2::AXES.map(weights_towards) else {
        return Outcomes {
            may_be_solid: true,
            may_be_cut_out: true,
        };
    };
    let middle = tint(item, slot, contact.weights);
    let drift = (tint(item, slot, beside) - middle).abs() + (tint(item, slot, below) - middle).abs();
    let mut low = middle - drift;
    let mut high = middle + drift;
    if let Some(texture) = &item.material.texture {
        let locate = |weights| locate(texture, item, slot, weights);
        let at = locate(contact.weights);
        let largest = DVec3::AXES
            .into_iter()
            .fold(at.abs(), |most, corner| most.max(locate(corner).abs()));
        let moved = (locate(beside) - at).abs() + (locate(below) - at).abs();
        let radius = moved + sample.precision.texel_step + UV_ROUNDINGS * ROUNDOFF * largest;
        let (least, greatest) = texture.alpha_range(at, radius);
        low *= least;
        high *= greatest;
    }
    Outcomes {
        may_be_solid: high + FILTER_STEP >= cutoff,
        may_be_cut_out: low - FILTER_STEP < cutoff,
    }
}
