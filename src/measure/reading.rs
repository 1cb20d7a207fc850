//! The distances and angles that one to four marks measure.

use std::fmt;

use glam::DVec3;

use super::angles::{PARALLEL_DEGREES, degrees_between};
use super::assembly::{Clash, Contact, Member};
use crate::error::{Result, ensure};
use crate::geometry::FeatureKind;
use crate::scene::{Between, Mark, Note, Scene, Scope};

/// A measurement's own verdict: how well its figures are known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Certainty {
    /// The figures are those of flat faces, exact shapes or fitted features.
    #[default]
    Exact,
    /// The distance or thickness ends on facets that stand for a curved surface. See [`Reading::faceting`].
    Faceted,
    /// A mark comes from a pick whose verdict was [`Edge`](crate::Verdict::Edge), so it may be on the wrong side of an
    /// outline.
    Edge,
}

impl fmt::Display for Certainty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Exact => "exact",
            Self::Faceted => "faceted",
            Self::Edge => "edge",
        })
    }
}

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
    /// For a clearance: whether the two objects are apart, touch or overlap.
    pub contact: Option<Contact>,
    /// For a clearance: how far the objects overlap, as [`Clash::depth`] gives it.
    pub depth: Option<f64>,
    /// How well the figures are known.
    pub verdict: Certainty,
    /// How far the figure for the curved surfaces that the facets stand for may differ from the distance, depth or
    /// thickness. It is estimated from the angles between the facets at the ends, and is 0 on flat faces.
    pub faceting: f64,
}

impl Reading {
    /// Measures the marks at the positions stored in them. If an object has moved since it was marked, update its mark
    /// with [`Mark::followed`] first.
    ///
    /// # Errors
    /// Fails if there is no mark or more than four, or if the scene is a scan whose coordinates are degrees. If the
    /// scene's heights have a different unit from its x and y, it also fails for anything but plain points.
    pub fn of(scene: &Scene, marks: &[Mark], between: Between) -> Result<Self> {
        Ok(Question::new(scene, marks, between)?.answer())
    }
}

/// All that a reading needs from a scene. It is quick to make, and may be answered on another thread.
pub(crate) struct Question {
    marks: Vec<Mark>,
    /// Each mark's object.
    members: Vec<Option<Member>>,
    between: Between,
    /// Converts a difference of coordinates to the unit of x.
    factors: DVec3,
}

impl Question {
    pub fn new(scene: &Scene, marks: &[Mark], between: Between) -> Result<Self> {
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
        if between == Between::Objects {
            marks
                .iter()
                .try_for_each(|mark| scene.require_measurable(mark.object))?;
        }
        Ok(Self {
            marks: marks.into(),
            members: marks
                .iter()
                .map(|mark| Member::of(scene, mark.object, Scope::All))
                .collect(),
            between,
            factors,
        })
    }

    /// Whether the answer takes no time to speak of.
    pub fn is_quick(&self) -> bool {
        let mut meshes = self.members.iter().flatten().filter_map(Member::placed);
        self.between != Between::Objects && meshes.all(|placed| placed.lazy.is_built() || !placed.has_triangles())
    }

    pub fn answer(&self) -> Reading {
        let step = |from: DVec3, to: DVec3| (to - from) * self.factors;
        let mut reading = Reading::default();
        match &self.marks[..] {
            [only] => {
                reading.thickness = only.thickness;
                reading.faceting = only
                    .thickness
                    .and_then(|thickness| self.faceting_of_wall(thickness))
                    .unwrap_or_default();
            }
            [first, second] => {
                match self.between {
                    Between::Points => reading.ends = Some([first.point, second.point]),
                    Between::Features => reading.ends = Some(between_features(first, second)),
                    Between::Objects => self.clearance(&mut reading),
                }
                reading.distance = reading.ends.map(|[from, to]| step(from, to).length());
                reading.faceting = reading
                    .ends
                    .map_or(0.0, |ends| self.faceting_at(0, ends[0]) + self.faceting_at(1, ends[1]));
                let directions = first.feature.direction.zip(second.feature.direction);
                reading.angle = directions.map(|(a, b)| acute(a, b));
            }
            [first, apex, last] => {
                let arms = [step(apex.point, first.point), step(apex.point, last.point)];
                reading.angle = (!arms.contains(&DVec3::ZERO)).then(|| degrees_between(arms[0], arms[1]));
            }
            marks => {
                reading.dihedral = dihedral([0, 1, 2].map(|index| step(marks[index].point, marks[index + 1].point)))
            }
        }
        if self.marks.iter().any(|mark| mark.is_marginal) {
            reading.verdict = Certainty::Edge;
        } else if reading.faceting > 0.0 {
            reading.verdict = Certainty::Faceted;
        }
        reading
    }

    fn clearance(&self, reading: &mut Reading) {
        if let [Some(first), Some(second)] = &self.members[..]
            && let Some(clash) = Clash::between([first, second], f64::MAX / 2.0)
        {
            reading.ends = Some(clash.ends);
            reading.contact = Some(clash.contact);
            reading.depth = clash.depth;
        }
    }

    /// The faceting at one end of a distance. A feature's centre, axis or plane is fitted to vertices, and so has none.
    fn faceting_at(&self, index: usize, end: DVec3) -> f64 {
        let Some(placed) = self.members[index].as_ref().and_then(Member::placed) else {
            return 0.0;
        };
        match self.between {
            Between::Features if self.marks[index].feature.center.is_some() => 0.0,
            // The deepest point of an overlap is on one surface, and its depth is measured to the other.
            Between::Objects => placed
                .nearest(end, f64::MAX)
                .map_or(0.0, |spot| placed.faceting_at(spot.point)),
            _ => placed.faceting_at(end),
        }
    }

    /// The faceting at both sides of the wall under the only mark.
    fn faceting_of_wall(&self, thickness: f64) -> Option<f64> {
        let placed = self.members[0].as_ref()?.placed()?;
        let point = self.marks[0].point;
        let solid = placed.solid();
        let number = solid.number_of(placed.nearest(point, f64::MAX)?.facet)?;
        let far_side = point - placed.outward_normal(solid.original(number)) * thickness;
        Some(placed.faceting_at(point) + placed.faceting_at(far_side))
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
