//! A scene as one binary STL.

use super::{COUNT_OFFSET, FACETS_OFFSET};
use crate::formats::solids::Solids;
use crate::formats::{Encoded, Parsed};
use crate::geometry::Bounds;
use crate::scene::Scene;

/// Rounding is reported from this share of an object's size on.
const NOTICEABLE: f64 = 1e-4;

pub(in crate::formats) fn write(scene: &Scene) -> Parsed<Encoded> {
    let solids = Solids::of(scene)?;
    let mut lost = solids.lost.clone();
    let mut bytes = b"binary STL from truepick".to_vec();
    bytes.resize(FACETS_OFFSET, 0);
    let mut count = 0u32;
    for solid in &solids.list {
        let mut bounds = Bounds::EMPTY;
        let mut rounding = 0f64;
        for item in &solid.items {
            solids.triangles(item, |[a, b, c]| {
                let normal = (b - a).cross(c - a).normalize_or_zero();
                for vector in [normal, a, b, c] {
                    bytes.extend(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
                }
                for corner in [a, b, c] {
                    rounding = rounding.max(corner.distance(corner.as_vec3().as_dvec3()));
                }
                bytes.extend([0; 2]);
                bounds = bounds.union(Bounds::of([a, b, c]));
                count += 1;
            });
        }
        if rounding > NOTICEABLE * bounds.min.distance(bounds.max) {
            let label = scene.label(scene.tree().object_of(solid.key)).unwrap_or_default();
            lost.insert(format!(
                "{label:?} has vertices that STL's 32-bit coordinates round by up to {rounding:.1e}"
            ));
        }
    }
    bytes[COUNT_OFFSET..FACETS_OFFSET].copy_from_slice(&count.to_le_bytes());
    Ok(Encoded {
        bytes,
        lost: lost.into_iter().collect(),
    })
}
