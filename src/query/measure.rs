//! Measuring between two hits: the distance, and for two flat faces their angle or the gap between them.

use glam::DVec3;

use super::Hit;

/// Faces within this many degrees of each other are parallel.
pub(crate) const PARALLEL_DEGREES: f64 = 0.05;

/// What lies between two hits, in world units.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// From the first point to the second.
    pub offset: DVec3,
    /// The length of `offset`.
    pub distance: f64,
    /// If both hits are on flat faces that are not parallel: the angle between the faces, on the sides that were hit.
    pub angle_degrees: Option<f64>,
    /// If both hits are on parallel flat faces: the perpendicular gap between their planes.
    pub gap: Option<f64>,
}

impl Measurement {
    /// Measures from one hit to another. A snapped hit is on a vertex or edge, and so on no face.
    pub fn between<O>(from: &Hit<O>, to: &Hit<O>) -> Self {
        let offset = to.point - from.point;
        let mut measurement = Self {
            offset,
            distance: offset.length(),
            angle_degrees: None,
            gap: None,
        };
        if is_on_flat_face(from) && is_on_flat_face(to) {
            let between_normals = degrees_between(from.normal, to.normal);
            let between_faces = 180.0 - between_normals;
            if between_normals.min(between_faces) <= PARALLEL_DEGREES {
                measurement.gap = Some(offset.dot(from.normal).abs());
            } else {
                measurement.angle_degrees = Some(between_faces);
            }
        }
        measurement
    }
}

fn is_on_flat_face<O>(hit: &Hit<O>) -> bool {
    (hit.barycentric.is_some() || hit.cap) && hit.snap.is_none()
}

/// From the sine and the cosine together, since the cosine alone loses digits near 0° and 180°.
pub(crate) fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    let sine = a.cross(b).length();
    let cosine = a.dot(b);
    sine.atan2(cosine).to_degrees()
}
