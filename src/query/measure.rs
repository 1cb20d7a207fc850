//! Measuring between two hits.

use glam::DVec3;

use super::Hit;

/// Faces within this many degrees of each other are parallel.
const PARALLEL_DEGREES: f64 = 0.05;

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
        let on_faces = [from, to]
            .iter()
            .all(|hit| hit.barycentric.is_some() && hit.snap.is_none());
        let turn = from
            .normal
            .cross(to.normal)
            .length()
            .atan2(from.normal.dot(to.normal))
            .to_degrees();
        let parallel = turn.min(180.0 - turn) <= PARALLEL_DEGREES;
        Self {
            offset,
            distance: offset.length(),
            angle_degrees: (on_faces && !parallel).then_some(180.0 - turn),
            gap: (on_faces && parallel).then(|| offset.dot(from.normal).abs()),
        }
    }
}
