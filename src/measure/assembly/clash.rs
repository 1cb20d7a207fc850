//! Whether two objects are apart, touch or overlap, and which pairs of an assembly do.

use std::cell::Cell;
use std::fmt;

use glam::DVec3;
use rayon::prelude::*;

use super::depth::{Detail, deepest};
use super::gap::nearest_points;
use super::member::{Form, Member};
use super::members::{Assembly, prepare};
use super::pieces::{Leaf, visit_pairs};
use super::progress::{self, Progress};
use super::true_gap::{self, Approach};
use crate::geometry::distance::{Ellipsoid, Polygon, between_flats};
use crate::geometry::{Bounds, Primitive, Triangle};
use crate::scene::ObjectId;

/// How two objects lie to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contact {
    /// They take up some of the same room, or one's surface passes through the other's.
    Overlapping,
    /// Their surfaces meet, to a millionth of the smaller one's size and the rounding of their coordinates.
    Touching,
    /// There is a gap between them.
    Apart,
}

impl fmt::Display for Contact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Overlapping => "overlapping",
            Self::Touching => "touching",
            Self::Apart => "apart",
        })
    }
}

/// Two objects that overlap, touch or come near each other.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Clash {
    /// The two objects.
    pub objects: [ObjectId; 2],
    /// Whether they overlap, touch or are apart.
    pub contact: Contact,
    /// The least distance between them. It is 0 if they overlap.
    pub distance: f64,
    /// A point of each object, `distance` apart. If they overlap, both are the deepest point.
    pub ends: [DVec3; 2],
    /// How far either surface reaches into the other solid at most, to 1%. It is 0 if they touch or are apart, and also
    /// for two copies at one place. It is `None` for sheets that cross, and if the search for it was too long.
    pub depth: Option<f64>,
}

impl Clash {
    /// How two members lie to each other. `None` if they are more than `within` apart.
    pub(crate) fn between(members: [&Member; 2], within: f64) -> Option<Self> {
        Self::in_detail(members, within, Detail::Depth)
    }

    fn in_detail(members: [&Member; 2], within: f64, detail: Detail) -> Option<Self> {
        let [first, second] = members;
        let tolerance = first.tolerance_with(second);
        if members
            .iter()
            .all(|member| member.placed().is_none_or(|placed| placed.brep.is_none()))
        {
            return Self::of_facets(members, within, tolerance, detail);
        }
        let deviation = first.deviation() + second.deviation();
        let rough = Self::of_facets(
            [&first.faceted(), &second.faceted()],
            within,
            tolerance + deviation,
            detail,
        )?;
        if deviation == 0.0 {
            return Some(rough);
        }
        if rough.contact == Contact::Overlapping {
            let is_measured = rough.depth.is_some_and(|depth| depth > 0.0);
            let deepest = is_measured
                .then(|| true_gap::from_both(members, rough.ends, deviation))
                .flatten();
            return Some(
                deepest
                    .filter(|deepest| deepest.distance < 0.0)
                    .map_or(rough, |deepest| rough.at(deepest, tolerance)),
            );
        }
        let closest = true_gap::closest(members, rough.distance, deviation)?;
        (closest.distance <= within + tolerance).then(|| rough.at(closest, tolerance))
    }

    /// The same two objects, as an approach of their true faces shows them.
    fn at(self, Approach { ends, distance }: Approach, tolerance: f64) -> Self {
        let (contact, ends) = match distance {
            _ if distance < -tolerance => (Contact::Overlapping, [ends[0]; 2]),
            _ if distance <= tolerance => (Contact::Touching, ends),
            _ => (Contact::Apart, ends),
        };
        Self {
            contact,
            distance: ends[0].distance(ends[1]),
            ends,
            depth: Some(if contact == Contact::Overlapping {
                -distance
            } else {
                0.0
            }),
            ..self
        }
    }

    fn of_facets(members: [&Member; 2], within: f64, tolerance: f64, detail: Detail) -> Option<Self> {
        let [first, second] = members;
        let objects = [first.object, second.object];
        let overlap = |point: DVec3, depth: Option<f64>| Self {
            objects,
            contact: Contact::Overlapping,
            distance: 0.0,
            ends: [point; 2],
            depth,
        };
        let ends = nearest_points(members, (within + tolerance).next_up());
        let surfaces_meet = ends.is_some_and(|[from, to]| from.distance(to) <= tolerance);
        let swallowed = if surfaces_meet {
            None
        } else {
            swallowed_point(first, second).or_else(|| swallowed_point(second, first))
        };
        if surfaces_meet || swallowed.is_some() {
            if let Some(reach) = deepest(members, tolerance, detail) {
                return Some(overlap(reach.point, reach.is_deepest.then_some(reach.depth)));
            }
            if let Some(point) = swallowed.or_else(|| coinciding_point(members, tolerance)) {
                return Some(overlap(point, (first.is_solid() || second.is_solid()).then_some(0.0)));
            }
        }
        let ends @ [from, to] = ends?;
        Some(Self {
            objects,
            contact: if surfaces_meet {
                Contact::Touching
            } else {
                Contact::Apart
            },
            distance: from.distance(to),
            ends,
            depth: Some(0.0),
        })
    }
}

/// A point of the guest's surface that lies inside the host. The two surfaces must not meet.
fn swallowed_point(guest: &Member, host: &Member) -> Option<DVec3> {
    host.is_solid()
        .then(|| guest.find_anchor(&host.bounds, |point| host.contains(point)))?
}

/// For two members of which neither reaches into the other: a point at which they overlap all the same. That is where two
/// walls coincide and face the same way, or where two sheets pass through each other.
fn coinciding_point(members: [&Member; 2], tolerance: f64) -> Option<DVec3> {
    if members.iter().all(|member| member.placed().is_none()) {
        let center = members[0].bounds.center();
        return members[1].contains(center).then_some(center);
    }
    if members.iter().any(|member| member.placed().is_none()) {
        return None;
    }
    let limit = Cell::new(tolerance);
    let mut found = None;
    visit_pairs(members, &limit, |own, other| {
        let (Some((own, own_is_wall)), Some((other, other_is_wall))) = (face_of(own), face_of(other)) else {
            return;
        };
        let point = match (own_is_wall, other_is_wall) {
            (true, true) if own.normal().dot(other.normal()) > 0.0 => {
                Polygon(own.corners.into()).overlap_with(&other, tolerance)
            }
            (false, false) => crossing_point(own, other, tolerance),
            _ => None,
        };
        if point.is_some() {
            found = point;
            limit.set(-1.0);
        }
    });
    found
}

/// A leaf's triangle facing outwards, and whether it bounds a closed body.
fn face_of(leaf: Leaf) -> Option<(Triangle, bool)> {
    let Leaf::Flat(placed, facet, _) = leaf else {
        return None;
    };
    let solid = placed.solid();
    let number = solid.original(solid.number_of(facet)?);
    Some((placed.triangle(&solid.outward(number)), solid.body_of(number).is_closed))
}

/// A point at which two triangles pass through each other, by more than the tolerance on both sides.
fn crossing_point(first: Triangle, second: Triangle, tolerance: f64) -> Option<DVec3> {
    let straddles = |own: &Triangle, other: &Triangle| {
        let normal = other.normal().normalize();
        let heights = DVec3::from(own.corners.map(|corner| normal.dot(corner - other.corners[0])));
        heights.min_element() < -tolerance && heights.max_element() > tolerance
    };
    if !straddles(&first, &second) || !straddles(&second, &first) {
        return None;
    }
    let [from, to] = between_flats(&Primitive::Triangle(first), &Primitive::Triangle(second));
    (from.distance(to) <= tolerance).then_some(from)
}

impl Assembly {
    /// Every pair of objects that overlaps, touches or is at most `within` apart, found on all cores. The deepest overlap
    /// comes first, and the widest gap last.
    pub fn clashes(&self, within: f64) -> Vec<Clash> {
        progress::unwatched(|progress| self.clashes_with(within, progress))
    }

    pub(crate) fn clashes_with(&self, within: f64, progress: Progress) -> Option<Vec<Clash>> {
        let within = within.max(0.0);
        let pairs: Vec<_> = (0..self.members.len())
            .into_par_iter()
            .flat_map_iter(|index| self.pairs_of(index, within))
            .collect();
        prepare(pairs.iter().flatten().copied());
        let found = progress::map(&pairs, progress, |&members| Clash::between(members, within))?;
        let mut clashes: Vec<Clash> = found.into_iter().flatten().collect();
        let gap = |clash: &Clash| clash.distance - clash.depth.unwrap_or_default();
        clashes.sort_by(|a, b| {
            a.contact
                .cmp(&b.contact)
                .then(gap(a).total_cmp(&gap(b)))
                .then(a.objects.cmp(&b.objects))
        });
        Some(clashes)
    }

    /// The pairs of a member with each later one whose box comes within a distance of its own.
    fn pairs_of(&self, index: usize, within: f64) -> Vec<[&Member; 2]> {
        let member = &self.members[index];
        let mut pairs = Vec::new();
        self.members_meeting(&reach_of(member, within), |other| {
            if other > index {
                pairs.push([member, &self.members[other]]);
            }
        });
        pairs
    }

    /// Some two solids that overlap, if there are any.
    pub(super) fn overlapping_solids(&self) -> Option<[ObjectId; 2]> {
        let overlap = |members: [&Member; 2]| {
            let clash = members
                .iter()
                .all(|member| member.is_solid())
                .then(|| Clash::in_detail(members, 0.0, Detail::Contact))??;
            (clash.contact == Contact::Overlapping).then_some(clash.objects)
        };
        let of_member = |index| self.pairs_of(index, 0.0).into_iter().find_map(overlap);
        (0..self.members.len()).into_par_iter().find_map_first(of_member)
    }

    /// An object of this assembly that one of `others` overlaps, if there is any.
    pub(crate) fn overlapped_by(&self, others: &Self) -> Option<ObjectId> {
        let overlaps = |members: [&Member; 2]| {
            Clash::in_detail(members, 0.0, Detail::Contact).is_some_and(|clash| clash.contact == Contact::Overlapping)
        };
        others.members.par_iter().find_map_any(|other| {
            let mut found = None;
            self.members_meeting(&reach_of(other, 0.0), |index| {
                let member = &self.members[index];
                found = found.or_else(|| overlaps([member, other]).then_some(member.object));
            });
            found
        })
    }

    /// The objects of this assembly that come within `distance` of any object of `others`, or overlap one. An atom of a
    /// molecule counts as its centre, as it does in chemistry.
    pub fn near(&self, others: &Self, distance: f64) -> Vec<ObjectId> {
        progress::unwatched(|progress| self.near_with(others, distance, progress))
    }

    pub(crate) fn near_with(&self, others: &Self, distance: f64, progress: Progress) -> Option<Vec<ObjectId>> {
        let distance = distance.max(0.0);
        others.prepare();
        let is_near = |member: &Member| {
            let member = centre_if_atom(member);
            let mut is_near = false;
            others.members_meeting(&reach_of(&member, distance), |index| {
                let other = || centre_if_atom(&others.members[index]);
                is_near = is_near || Clash::in_detail([&member, &other()], distance, Detail::Contact).is_some();
            });
            is_near.then_some(member.object)
        };
        Some(
            progress::map(&self.members, progress, is_near)?
                .into_iter()
                .flatten()
                .collect(),
        )
    }
}

/// The box that another member's must meet to come within a distance.
fn reach_of(member: &Member, within: f64) -> Bounds {
    member.bounds.grown(within + member.margin())
}

fn centre_if_atom(member: &Member) -> Member {
    match member.form {
        Form::Round(ellipsoid) if member.is_chemical_atom => Member {
            bounds: Bounds::of([ellipsoid.center]),
            form: Form::Round(Ellipsoid {
                radii: DVec3::ZERO,
                ..ellipsoid
            }),
            ..*member
        },
        _ => member.clone(),
    }
}
