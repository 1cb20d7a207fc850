//! The distances and angles that one to four marks measure.

use glam::DVec3;

use super::angles::{PARALLEL_DEGREES, degrees_between};
use super::clearance;
use crate::error::{Result, ensure};
use crate::geometry::FeatureKind;
use crate::scene::{Between, Mark, Note, Scene};

/// What one to four [marks](Mark) measure, in world units and degrees. A field that does not apply is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// For one mark: the thickness of its object at that place.
    pub thickness: Option<f64>,
    /// For two marks: the distance between them.
    pub distance: Option<f64>,
    /// For two marks: the two points between which `distance` is measured.
    pub ends: Option<[DVec3; 2]>,
    /// For two marks: the angle between their features' normals or axes, from 0° to 90°. For three marks: the angle at
    /// the second mark.
    pub angle: Option<f64>,
    /// For four marks: the dihedral angle about the line from the second to the third, from −180° to 180°, with IUPAC's
    /// sign convention.
    pub dihedral: Option<f64>,
}

impl Reading {
    /// Measures the marks at the positions stored in them. If an object has moved since it was marked, update its mark
    /// with [`Mark::followed`] first.
    ///
    /// # Errors
    /// Fails if there is no mark or more than four, if the clearance of a non-uniformly scaled sphere is asked for, or
    /// if the scene is a scan whose coordinates are degrees. If the scene's heights have a different unit from its x
    /// and y, it also fails for anything but plain points.
    pub fn of(scene: &Scene, marks: &[Mark], between: Between) -> Result<Self> {
        ensure!(
            (1..=Note::MAX_MARKS).contains(&marks.len()),
            "a measurement takes one to four picks"
        );
        // If heights have a different unit from x and y, every shape is stretched, so only points can be measured.
        let factors = scene.space().length_factors()?;
        let is_point = |mark: &Mark| mark.feature.kind == FeatureKind::Other && mark.thickness.is_none();
        ensure!(
            factors == DVec3::ONE || (between != Between::Objects && marks.iter().all(is_point)),
            "the scene's heights have another unit than its x and y, so only its points can be measured"
        );
        let step = |from: DVec3, to: DVec3| (to - from) * factors;

        let mut reading = Self::default();
        match marks {
            [only] => reading.thickness = only.thickness,
            [first, second] => {
                reading.ends = match between {
                    Between::Points => Some([first.point, second.point]),
                    Between::Features => Some(between_features(first, second)),
                    Between::Objects => clearance::nearest_points(scene, [first.object, second.object])?,
                };
                reading.distance = reading.ends.map(|[from, to]| step(from, to).length());
                reading.angle = first
                    .feature
                    .direction
                    .zip(second.feature.direction)
                    .map(|(a, b)| acute(a, b));
            }
            [first, apex, last] => {
                let arms = [step(apex.point, first.point), step(apex.point, last.point)];
                reading.angle = (!arms.contains(&DVec3::ZERO)).then(|| degrees_between(arms[0], arms[1]));
            }
            _ => reading.dihedral = dihedral([0, 1, 2].map(|index| step(marks[index].point, marks[index + 1].point))),
        }
        Ok(reading)
    }
}

fn acute(a: DVec3, b: DVec3) -> f64 {
    degrees_between(a, b).min(degrees_between(a, -b))
}

fn between_features(first: &Mark, second: &Mark) -> [DVec3; 2] {
    let [from, to] = [first, second].map(|mark| mark.feature.center.unwrap_or(mark.point));
    let Some((own, other)) = first.feature.direction.zip(second.feature.direction) else {
        return [from, to];
    };
    let are_alike = acute(own, other) <= PARALLEL_DEGREES;
    // An axis is parallel to a plane if it is at right angles to its normal.
    let are_square = acute(own, other) >= 90.0 - PARALLEL_DEGREES;
    match [first, second].map(|mark| mark.feature.kind == FeatureKind::Plane) {
        [true, true] if are_alike => [from, from + other * other.dot(to - from)],
        [false, false] if are_alike => [from, to + other * other.dot(from - to)],
        [true, false] if are_square => [to + own * own.dot(from - to), to],
        [false, true] if are_square => [from, from + other * other.dot(to - from)],
        _ => [from, to],
    }
}

/// `None` if three of the points lie on a line.
fn dihedral([first, middle, last]: [DVec3; 3]) -> Option<f64> {
    /// Two segments that are within this many degrees of parallel define no plane.
    const IN_LINE: f64 = 1e-7;
    let sine = middle.length() * first.dot(middle.cross(last));
    let cosine = first.cross(middle).dot(middle.cross(last));
    (acute(first, middle).min(acute(middle, last)) > IN_LINE).then(|| sine.atan2(cosine).to_degrees())
}
