//! The nearest place to a point, and whether the point is inside a solid.

use glam::DVec3;
use rayon::prelude::*;

use super::member::{Form, Member};
use super::members::{Assembly, solids};
use super::placed::{Placed, Spot};
use super::progress::{self, Progress};
use crate::geometry::{Bounds, Morton, in_range, order_by_code};
use crate::scene::{LazySolid, ObjectId};

/// With this many points, it pays to sort them by place and to build the ray trees first.
const MANY_POINTS: usize = 10_000;

/// The place on a surface that is nearest to a point.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Proximity {
    /// The object that the place is on.
    pub object: ObjectId,
    /// The index in file order of the triangle, segment or point; `None` on a sphere.
    pub primitive: Option<u32>,
    /// The place, in world space.
    pub point: DVec3,
    /// The surface's unit normal there. It points out of a solid, and on a sheet towards the point. It is zero on a line
    /// or a point.
    pub normal: DVec3,
    /// The distance to the place. It is negative inside a solid.
    pub distance: f64,
    /// Whether the point is inside a solid. `None` if it is in none, and the nearest thing is a sheet, a line or a point.
    pub inside: Option<bool>,
}

impl Assembly {
    /// The nearest place on any surface. Where a mesh's bodies overlap, their buried faces don't count. `None` if there is
    /// no object, or the point is not finite.
    pub fn nearest(&self, point: impl Into<DVec3>) -> Option<Proximity> {
        self.nearest_to(point.into())
    }

    /// The [nearest](Self::nearest) place to each of many points, found on all cores.
    pub fn nearest_to_each(&self, points: &[DVec3]) -> Vec<Option<Proximity>> {
        progress::unwatched(|progress| self.nearest_to_each_with(points, progress))
    }

    pub(crate) fn nearest_to_each_with(&self, points: &[DVec3], progress: Progress) -> Option<Vec<Option<Proximity>>> {
        if points.len() < MANY_POINTS {
            return progress::map(points, progress, |&point| self.nearest(point));
        }
        self.prepare();
        let sets = solids(self.members.iter()).into_par_iter().flat_map(LazySolid::sets);
        sets.for_each(|set| set.build_ray_tree());

        let morton = Morton::over(points);
        let order = order_by_code(points, |&point| morton.code(point));
        let sorted = progress::map(&order, progress, |&index| self.nearest(points[index as usize]))?;
        let mut answers = vec![None; points.len()];
        for (index, answer) in order.into_iter().zip(sorted) {
            answers[index as usize] = answer;
        }
        Some(answers)
    }

    fn nearest_to(&self, point: DVec3) -> Option<Proximity> {
        if !in_range(point) {
            return None;
        }
        // The nearest primitive is seldom a buried one, so only that one is checked at first.
        let (member, unchecked) = self.least(point, |member, limit| Candidate::on(member, point, limit))?;
        let mut best = unchecked.checked(member, point)?;
        if best.distance > unchecked.distance() {
            let checked = |member: &Member, limit: f64| {
                let exposed = Candidate::on(member, point, limit)?.1.checked(member, point)?;
                Some((exposed.distance, exposed))
            };
            best = self.least(point, checked)?.1;
        }
        if best.inside != Some(true) && self.members.len() > 1 {
            self.members_meeting(&Bounds::of([point]), |index| {
                let member = &self.members[index];
                if best.inside != Some(true) && member.object != best.object && member.contains(point) {
                    best.inside = Some(true);
                }
            });
        }
        if best.inside == Some(true) {
            // Adding zero turns −0 into 0.
            best.distance = -best.distance + 0.0;
        }
        Some(best)
    }

    /// The member for which `find` gives the least distance from a point, with what it found. `find` also gets the least
    /// distance so far.
    #[inline]
    fn least<T>(&self, point: DVec3, find: impl Fn(&Member, f64) -> Option<(f64, T)>) -> Option<(&Member, T)> {
        let mut best = None;
        self.bvh.nearest(point, DVec3::ONE, f64::MAX, |leaves, limit| {
            let member = &self.members[self.order[leaves.start as usize] as usize];
            let Some((distance, found)) = find(member, limit).filter(|&(distance, _)| distance < limit) else {
                return limit;
            };
            best = Some((member, found));
            distance
        });
        best
    }
}

/// The nearest place on a member's primitives, which may be on a buried face.
#[derive(Clone, Copy)]
enum Candidate {
    OnMesh(Spot),
    OnCurved { place: DVec3, distance: f64 },
}

impl Candidate {
    /// The candidate with its distance. `None` if that is known to be beyond the limit.
    fn on(member: &Member, point: DVec3, limit: f64) -> Option<(f64, Self)> {
        let candidate = match &member.form {
            Form::Flat(placed) => Self::OnMesh(placed.nearest(point, limit)?),
            Form::Round(_) | Form::Capsule(_) => {
                let place = member.nearest(point, f64::INFINITY)?;
                let distance = place.distance(point);
                Self::OnCurved { place, distance }
            }
        };
        Some((candidate.distance(), candidate))
    }

    fn distance(self) -> f64 {
        match self {
            Self::OnMesh(Spot { distance, .. }) | Self::OnCurved { distance, .. } => distance,
        }
    }

    /// The member's nearest place that is not buried, with a distance that is not signed yet.
    fn checked(self, member: &Member, point: DVec3) -> Option<Proximity> {
        let is_inside = member.contains(point);
        Some(match self {
            Self::OnCurved { place, distance } => Proximity {
                object: member.object,
                primitive: None,
                point: place,
                normal: member.outward_normal(place)?,
                distance,
                inside: Some(is_inside),
            },
            Self::OnMesh(nearest) => {
                let placed = member.placed()?;
                let spot = if is_inside {
                    placed.way_out(point, nearest)
                } else {
                    nearest
                };
                on_mesh(member.object, placed, spot, point, is_inside)
            }
        })
    }
}

fn on_mesh(object: ObjectId, placed: &Placed, spot: Spot, point: DVec3, is_inside: bool) -> Proximity {
    let solid = placed.solid();
    let number = solid.number_of(spot.facet);
    let is_solid = number.is_some_and(|number| solid.body_of(number).is_closed);
    let mut normal = placed.normal_at(&spot);
    if !is_solid && normal.dot(point - spot.point) < 0.0 {
        normal = -normal + 0.0;
    }
    Proximity {
        object,
        primitive: Some(placed.primitive_number(spot.facet)),
        point: spot.point,
        normal,
        distance: spot.distance,
        inside: (is_inside || is_solid).then_some(is_inside),
    }
}
