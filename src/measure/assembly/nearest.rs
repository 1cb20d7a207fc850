//! The nearest place to a point, and whether the point is inside a solid.

use glam::DVec3;
use rayon::prelude::*;

use super::member::{Form, Member};
use super::members::{Assembly, solids};
use super::placed::{Placed, Spot};
use super::progress::{self, Progress};
use crate::geometry::{Bounds, in_range};
use crate::scene::ObjectId;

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
        let solids = solids(self.members.iter()).into_par_iter();
        let closed = solids.filter(|solid| !solid.get().closed_bounds.is_empty());
        closed
            .flat_map(|solid| solid.sets())
            .for_each(|set| set.build_ray_tree());

        // Points that are near each other read the same part of each BVH, which is then in the cache.
        let order = in_morton_order(points);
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
        let mut best = None::<Proximity>;
        self.bvh.nearest(point, DVec3::ONE, f64::MAX, |leaves, limit| {
            let member = &self.members[self.order[leaves.start as usize] as usize];
            match nearest_on(member, point, limit).filter(|found| found.distance.abs() < limit) {
                Some(found) => best.insert(found).distance.abs(),
                None => limit,
            }
        });
        let mut best = best?;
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
}

/// The nearest place on one member, with a distance that is not signed yet.
fn nearest_on(member: &Member, point: DVec3, limit: f64) -> Option<Proximity> {
    match &member.form {
        Form::Round(_) | Form::Capsule(_) => {
            let nearest = member.nearest(point, f64::INFINITY)?;
            Some(Proximity {
                object: member.object,
                primitive: None,
                point: nearest,
                normal: member.outward_normal(nearest)?,
                distance: nearest.distance(point),
                inside: Some(member.contains(point)),
            })
        }
        Form::Flat(placed) => {
            let nearest = placed.nearest(point, limit)?;
            let is_inside = placed.contains(point);
            let spot = if is_inside {
                placed.way_out(point, nearest)
            } else {
                nearest
            };
            Some(on_mesh(member.object, placed, spot, point, is_inside))
        }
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

/// The points' indices, sorted along a Z-order curve through their bounding box.
fn in_morton_order(points: &[DVec3]) -> Vec<u32> {
    const BITS: u32 = 10;
    let bounds = Bounds::of(points.iter().copied().filter(|&point| in_range(point)));
    let cells_per_unit = f64::from((1 << BITS) - 1) / bounds.size().max_element();
    let key = |(index, &point): (usize, &DVec3)| {
        let cell = ((point - bounds.min) * cells_per_unit).as_uvec3();
        let mut code = 0;
        for bit in (0..BITS).rev() {
            code = code << 3 | (cell.x >> bit & 1) << 2 | (cell.y >> bit & 1) << 1 | (cell.z >> bit & 1);
        }
        (code, index as u32)
    };
    let mut keys: Vec<(u32, u32)> = points.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    keys.into_iter().map(|(_, index)| index).collect()
}
