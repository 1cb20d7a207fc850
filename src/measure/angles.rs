//! Angles between directions.

use glam::DVec3;

/// Faces within this many degrees of each other count as parallel.
pub(crate) const PARALLEL_DEGREES: f64 = 0.05;

/// The angle between two vectors, in degrees. It uses both the sine and the cosine, since the cosine alone loses digits
/// near 0° and 180°.
pub(crate) fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    let sine = a.cross(b).length();
    let cosine = a.dot(b);
    sine.atan2(cosine).to_degrees()
}
