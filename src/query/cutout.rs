//! Alpha cut-out: where a masked triangle is solid, and where the GPU's filter can't be sure.

use glam::{DVec2, DVec3};

use super::contact::{Contact, Sight};
use crate::geometry::{ROUNDOFF, triangle};
use crate::scene::{Alpha, Item, Primitive};

/// A filter may round its weights and its result to the texture's eight bits.
const FILTER_STEP: f64 = 2.0 / 255.0;

fn cutoff(item: &Item) -> Option<f64> {
    match item.material.alpha {
        Alpha::Mask(cutoff) if !item.primitives.is_wide() => Some(cutoff.into()),
        _ => None,
    }
}

/// The material's alpha times the vertices'.
fn tint(item: &Item, slot: u32, weights: DVec3) -> f64 {
    let colors = &item.primitives.vertices.colors;
    let alpha = |vertex: u32| colors.get(vertex as usize).map(|color| f64::from(color[3]) / 255.0);
    let [a, b, c] = item.primitives.corners(slot).map(|vertex| alpha(vertex).unwrap_or(1.0));
    // Written from one corner, so that a constant alpha is exact.
    f64::from(item.material.color.w) * (a + (b - a) * weights.y + (c - a) * weights.z)
}

fn texel(item: &Item, slot: u32, weights: DVec3) -> Option<DVec2> {
    Some(item.material.texture.as_ref()?.locate(item.primitives.uv(slot, weights).unwrap_or_default()))
}

#[inline]
pub(crate) fn is_solid(item: &Item, slot: u32, weights: DVec3) -> bool {
    cutoff(item).is_none_or(|cutoff| {
        let texture = item.material.texture.as_ref().zip(texel(item, slot, weights));
        tint(item, slot, weights) * texture.map_or(1.0, |(texture, at)| texture.alpha(at)) >= cutoff
    })
}

/// Whether the GPU may find the contact solid, and whether it may find it cut out.
pub(crate) fn possibilities(sight: &Sight, item: &Item, slot: u32, contact: &Contact) -> (bool, bool) {
    let (Some(cutoff), Primitive::Triangle(corners)) = (cutoff(item), item.primitives.get(slot)) else {
        return (true, false);
    };
    // The GPU may shade the point that belongs to a position up to the tolerance away, on either axis.
    let normal = triangle::normal(&corners);
    let weights_at = |offset: DVec2| {
        let ray = item.placement.local_ray(&sight.view.ray(sight.position + offset * 2.0 * contact.tolerance));
        let point = ray.at(ray.meets_plane(corners[0], normal)?);
        let area = |from: usize| (corners[(from + 1) % 3] - point).cross(corners[(from + 2) % 3] - point).dot(normal);
        Some(DVec3::from([0, 1, 2].map(area)) / normal.length_squared())
    };
    let [Some(beside), Some(below)] = DVec2::AXES.map(weights_at) else { return (true, true) };
    let middle = tint(item, slot, contact.weights);
    let drift = (tint(item, slot, beside) - middle).abs() + (tint(item, slot, below) - middle).abs();
    let (mut low, mut high) = (middle - drift, middle + drift);
    if let (Some(texture), [Some(at), Some(beside), Some(below)]) =
        (&item.material.texture, [contact.weights, beside, below].map(|weights| texel(item, slot, weights)))
    {
        let largest = DVec3::AXES
            .iter()
            .filter_map(|&corner| texel(item, slot, corner))
            .fold(at.abs(), |most, at| most.max(at.abs()));
        let reach = (beside - at).abs() + (below - at).abs() + sight.precision.texel_step + 8.0 * ROUNDOFF * largest;
        let range = texture.alpha_range(at, reach);
        (low, high) = (low * range.0, high * range.1);
    }
    (high + FILTER_STEP >= cutoff, low - FILTER_STEP < cutoff)
}
