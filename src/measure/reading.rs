//! The figures between one to four marks.

use glam::DVec3;

use super::angles::{PARALLEL_DEGREES, degrees_between};
use super::clearance;
use crate::error::{Result, ensure};
use crate::geometry::FeatureKind;
use crate::scene::{Between, Mark, Note, Scene};

/// What one to four [marks](Mark) measure, in world units and degrees. What does not apply is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Of one mark: how far it is through its object.
    pub thickness: Option<f64>,
    /// Between two marks.
    pub distance: Option<f64>,
    /// The two points between which that is taken.
    pub ends: Option<[DVec3; 2]>,
    /// Between the normals or axes of two marks' features, from 0 to 90. Of three marks, at the second.
    pub angle: Option<f64>,
    /// Of four marks: about the line from the second to the third, from −180 to 180, with IUPAC's sign.
    pub dihedral: Option<f64>,
}

impl Reading {
    /// Measures marks as they are given. [`Mark::followed`] brings one up to date.
    ///
    /// # Errors
    /// With no mark or more than four, for the clearance of a sphere that is stretched, and in a scan whose
    /// coordinates are degrees.
    pub fn of(scene: &Scene, marks: &[Mark], between: Between) -> Result<Self> {
        ensure!(
            (1..=Note::MAX_MARKS).contains(&marks.len()),
            "a measurement takes one to four picks"
        );
        // Only points can be measured where heights have a unit of their own, since that stretches every shape.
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
    /// Below this angle, in degrees, two steps span no plane.
    const IN_LINE: f64 = 1e-7;
    let sine = middle.length() * first.dot(middle.cross(last));
    let cosine = first.cross(middle).dot(middle.cross(last));
    (acute(first, middle).min(acute(middle, last)) > IN_LINE).then(|| sine.atan2(cosine).to_degrees())
}
