//! A scene as one binary STL, in millimetres with Z up.

use super::{COUNT_OFFSET, FACETS_OFFSET};
use crate::formats::writing::rounding::Rounding;
use crate::formats::writing::solids::Solids;
use crate::formats::{Encoded, Parsed};
use crate::geometry::Bounds;
use crate::scene::{Scene, Space};

pub(in crate::formats) fn write(scene: &Scene) -> Parsed<Encoded> {
    let solids = Solids::of(scene, Space::SLICER)?;
    let mut lost = solids.lost.clone();
    let mut bytes = b"binary STL from truepick".to_vec();
    bytes.resize(FACETS_OFFSET, 0);
    let mut count = 0u32;
    for solid in &solids.list {
        let mesh = solids.mesh(solid);
        let mut rounding = Rounding::default();
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|vertex| mesh.points[vertex as usize]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for vector in [normal, a, b, c] {
                bytes.extend(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
            }
            bytes.extend([0; 2]);
            rounding.add([a, b, c]);
            count += 1;
        }
        if let Some(loss) = rounding.loss("STL", Bounds::of(mesh.points).size().length()) {
            let label = scene.label(scene.tree().object_of(solid.key)).unwrap_or_default();
            lost.insert(format!("{label:?} {loss}"));
        }
    }
    bytes[COUNT_OFFSET..FACETS_OFFSET].copy_from_slice(&count.to_le_bytes());
    Ok(Encoded {
        bytes,
        lost: lost.into_iter().collect(),
    })
}
