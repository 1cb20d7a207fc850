//! How far one member's surface (the guest) reaches into another's solid (the host), by branch and bound.
//!
//! The guest's surface is split into ever smaller regions. Each has a depth that is reached, at its middle, and a bound
//! that is not exceeded. The region with the highest bound is split next, until none can beat the deepest point by 1%.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use glam::{DAffine3, DVec3};

use super::member::{Form, Member};
use super::placed::Placed;
use super::soundings::{Sounding, Wall};
use crate::geometry::distance::{Ellipsoid, Polygon};
use crate::geometry::{Bounds, Capsule, Cell, Geometry, Sphere, Triangle};
use crate::scene::{Facet, Slot};

/// The true depth is at most this factor above the one that is found.
const ACCURACY: f64 = 1.009;
/// The search gives up after splitting this many regions, which takes some seconds.
const MAX_SPLITS: usize = 400_000;
/// A polygon that is this many times wider than it lies deep is split along the sides of the wall above it. A part of it
/// then lies wholly under that wall, and has an exact bound.
const SHALLOW: f64 = 2.0;
/// A polygon may reach beyond its wall by this fraction of the depth without spoiling the bound by `ACCURACY`.
const OVERHANG: f64 = 0.1;

/// How much a caller wants to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Depth,
    /// Any point that lies deeper than the tolerance will do.
    Contact,
}

/// The deepest point that was found.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reach {
    pub point: DVec3,
    pub depth: f64,
    /// False if the search ended early, so that the true depth may be greater.
    pub is_deepest: bool,
}

/// How far either member's surface reaches into the other's solid. `None` if by no more than `tolerance`.
pub(super) fn deepest(members: [&Member; 2], tolerance: f64, detail: Detail) -> Option<Reach> {
    let [mut first, mut second] = members;
    if first.placed().is_none() {
        (first, second) = (second, first);
    }
    if let Some((center, radius)) = second.sphere()
        && let Some(reach) = of_sphere(first, center, radius)
    {
        return Some(reach).filter(|reach| reach.depth > tolerance);
    }
    let mut search = Search {
        tolerance,
        detail,
        best: None,
        waiting: BinaryHeap::new(),
        splits: 0,
    };
    search.add_surface(first, second);
    if let Form::Round(ellipsoid) = &second.form {
        search.run();
        // If the other surface stays out of an ellipsoid, that lies wholly inside or wholly outside.
        if search.best.is_none() && !first.contains(ellipsoid.center) {
            return None;
        }
    }
    search.add_surface(second, first);
    search.run();
    search.best
}

/// The exact answer for a sphere and another member, where there is a formula for it.
fn of_sphere(other: &Member, center: DVec3, radius: f64) -> Option<Reach> {
    let reach = |point: DVec3, depth: f64| Reach {
        point,
        depth,
        is_deepest: true,
    };
    let nearest = other.nearest(center, f64::MAX)?;
    let into_sphere = reach(nearest, radius - nearest.distance(center));
    if let Some((other_center, other_radius)) = other.sphere() {
        let point = center + (other_center - center).normalize_or(DVec3::X) * radius;
        let into_other = reach(point, other_radius - point.distance(other_center));
        return Some(if into_other.depth > into_sphere.depth {
            into_other
        } else {
            into_sphere
        });
    }
    // The way from a centre that lies outside to any point of the sphere crosses the other surface no sooner than that.
    (!other.contains(center)).then_some(into_sphere)
}

/// A part of the guest's surface.
enum Region<'a> {
    Cell(&'a Placed, usize, Cell),
    /// No wall of a mesh crosses it. It comes with the wall that is nearest to its middle.
    Polygon(Polygon, Sounding),
    /// A triangle of an ellipsoid, given by its corners on the unit sphere.
    /// A spherical triangle, by its corners on the unit sphere.
    Patch(Ellipsoid, [DVec3; 3]),
    /// The part of a capsule's tube between two spokes, which are at most a quarter turn apart.
    Strip(Capsule, [DVec3; 2]),
}

struct Waiting<'a> {
    bound: f64,
    region: Region<'a>,
    host: &'a Member,
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bound == other.bound
    }
}

impl Eq for Waiting<'_> {}

struct Search<'a> {
    tolerance: f64,
    detail: Detail,
    best: Option<Reach>,
    waiting: BinaryHeap<Waiting<'a>>,
    splits: usize,
}

impl<'a> Search<'a> {
    /// The depth that a region must be able to exceed to be of interest.
    fn threshold(&self) -> f64 {
        self.best.map_or(self.tolerance, |best| best.depth * ACCURACY)
    }

    fn run(&mut self) {
        while let Some(Waiting { bound, region, host }) = self.waiting.pop() {
            if bound <= self.threshold() {
                break;
            }
            self.splits += 1;
            if let Some(best) = &mut self.best
                && (self.detail == Detail::Contact || self.splits > MAX_SPLITS)
            {
                best.is_deepest = false;
                self.splits = MAX_SPLITS;
                break;
            }
            self.split(region, host);
        }
        self.waiting.clear();
    }

    fn split(&mut self, region: Region<'a>, host: &'a Member) {
        match region {
            Region::Cell(guest, set, cell) if cell.is_leaf() => {
                for slot in guest.lazy.sets()[set].bvh.slots(cell).map(Slot) {
                    self.add_primitive(guest, Facet { set, slot }, host);
                }
            }
            Region::Cell(guest, set, cell) => {
                for (child, _) in guest.lazy.sets()[set].bvh.children(cell) {
                    self.add_cell(guest, set, child, host);
                }
            }
            Region::Polygon(polygon, sounding) => {
                let is_shallow = polygon.radius_about(sounding.point) > SHALLOW * sounding.distance;
                let under_wall = match sounding.wall {
                    Wall::Triangle(wall) if is_shallow => {
                        polygon.split_at_a_side_of(&wall, OVERHANG * self.threshold())
                    }
                    _ => None,
                };
                for half in under_wall.unwrap_or_else(|| polygon.halves()) {
                    self.add_polygon(half, host);
                }
            }
            Region::Strip(guest, [first, second]) if guest.axis().length() < guest.radius * first.distance(second) => {
                let between = (first + second).normalize();
                self.add_strip(guest, [first, between], host);
                self.add_strip(guest, [between, second], host);
            }
            Region::Strip(guest, spokes) => {
                for end in guest.ends {
                    self.add_strip(
                        Capsule {
                            ends: [end, guest.middle()],
                            ..guest
                        },
                        spokes,
                        host,
                    );
                }
            }
            Region::Patch(guest, [a, b, c]) => {
                let [ab, bc, ca] = [a + b, b + c, c + a].map(DVec3::normalize);
                for corners in [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]] {
                    self.add_patch(guest, corners, host);
                }
            }
        }
    }

    fn add_surface(&mut self, guest: &'a Member, host: &'a Member) {
        if !host.is_solid() {
            return;
        }
        match &guest.form {
            Form::Flat(placed) => {
                for (set, primitives) in placed.lazy.sets().iter().enumerate().filter(|(_, set)| set.slots > 0) {
                    self.add_cell(placed, set, primitives.bvh.root(), host);
                }
            }
            Form::Capsule(capsule) => {
                let along = capsule.axis().normalize_or(DVec3::Z);
                let (x, y) = along.any_orthonormal_pair();
                for [first, second] in [[x, y], [y, -x], [-x, -y], [-y, x]] {
                    self.add_strip(*capsule, [first, second], host);
                    for (center, pole) in capsule.ends.into_iter().zip([-along, along]) {
                        let sphere = Ellipsoid::new(
                            Sphere {
                                center,
                                radius: capsule.radius,
                            },
                            &DAffine3::IDENTITY,
                        );
                        self.add_patch(sphere, [first, second, pole], host);
                    }
                }
            }
            Form::Round(ellipsoid) => {
                for octant in 0..8 {
                    let sign = |axis: usize| if octant >> axis & 1 == 1 { 1.0 } else { -1.0 };
                    self.add_patch(*ellipsoid, [0, 1, 2].map(|axis| DVec3::AXES[axis] * sign(axis)), host);
                }
            }
        }
    }

    fn add_cell(&mut self, guest: &'a Placed, set: usize, cell: Cell, host: &'a Member) {
        let bounds = guest.oriented_box(set, cell);
        let room = depth_in_box(&host.bounds, &bounds.bounds());
        if room > self.threshold()
            && let Some(sounding) = Sounding::at(host, bounds.center)
        {
            let bound = room.min(self.bound(host, &sounding, host.contains(bounds.center), &bounds.corners()));
            self.wait(bound, Region::Cell(guest, set, cell), host);
        }
    }

    fn add_primitive(&mut self, guest: &Placed, facet: Facet, host: &'a Member) {
        let solid = guest.solid();
        match solid.wall(facet).and_then(|number| solid.exposed().remains_of(number)) {
            Some(remains) => {
                for piece in remains {
                    self.add_uncut(Polygon(guest.triangle(piece).corners.into()), host);
                }
            }
            None => self.add_uncut(Polygon(guest.primitive(facet).core().into()), host),
        }
    }

    /// Cuts a polygon where the host's walls cross it, and adds the pieces.
    fn add_uncut(&mut self, polygon: Polygon, host: &'a Member) {
        let bounds = Bounds::of(polygon.0.iter().copied());
        if depth_in_box(&host.bounds, &bounds) <= self.threshold() {
            return;
        }
        let precision = self.tolerance / 4.0;
        let mut walls: Vec<Triangle> = Vec::new();
        if let Some(placed) = host.placed() {
            let solid = placed.solid();
            solid.walls_near(&placed.local_bounds(&bounds.grown(precision)), |number| {
                walls.extend(
                    Some(placed.triangle(&solid.outward(number))).filter(|wall| polygon.is_met_by(wall, precision)),
                );
            });
        }
        for piece in polygon.cut_by(walls, precision) {
            self.add_polygon(piece, host);
        }
    }

    fn add_polygon(&mut self, polygon: Polygon, host: &'a Member) {
        if polygon.0.is_empty() {
            return;
        }
        let middle = polygon.middle();
        let is_inside = host.contains(middle);
        let Some(sounding) = Sounding::at(host, middle) else {
            return;
        };
        if is_inside {
            self.note(&sounding);
        } else if host.placed().is_some() && sounding.distance > self.tolerance / 2.0 {
            // No wall crosses it, so all of it is outside.
            return;
        }
        let mut bound = self.bound(host, &sounding, is_inside, &polygon.0);
        if bound > self.threshold() {
            let corner = sounding.farthest(&polygon.0);
            if let Some(other) = Sounding::at(host, corner) {
                if other.distance > self.threshold() && host.contains(corner) {
                    self.note(&other);
                }
                bound = bound.min(sounding.bound_with(&other, &polygon.0));
            }
        }
        self.wait(bound, Region::Polygon(polygon, sounding), host);
    }

    fn add_patch(&mut self, guest: Ellipsoid, corners: [DVec3; 3], host: &'a Member) {
        let middle = guest.point(corners.iter().sum::<DVec3>().normalize());
        // The patch lies between the flat triangle and a larger one that touches the sphere.
        let height = Triangle { corners }.normal().normalize().dot(corners[0]).abs();
        let hull =
            [corners, corners.map(|corner| corner / height)].map(|layer| layer.map(|corner| guest.point(corner)));
        self.add_curved(Region::Patch(guest, corners), middle, hull.as_flattened(), host);
    }

    fn add_strip(&mut self, guest: Capsule, spokes: [DVec3; 2], host: &'a Member) {
        let between = (spokes[0] + spokes[1]).normalize();
        // An arc lies in the triangle of its chord and its two tangents.
        let around = [spokes[0], spokes[1], between / between.dot(spokes[0])];
        let hull = guest.ends.map(|end| around.map(|spoke| end + spoke * guest.radius));
        let middle = guest.middle() + between * guest.radius;
        self.add_curved(Region::Strip(guest, spokes), middle, hull.as_flattened(), host);
    }

    /// Adds a curved region, given a point on it and points whose convex hull holds it.
    fn add_curved(&mut self, region: Region<'a>, middle: DVec3, hull: &[DVec3], host: &'a Member) {
        let Some(sounding) = Sounding::at(host, middle) else {
            return;
        };
        let is_inside = host.contains(middle);
        if is_inside {
            self.note(&sounding);
        }
        let mut bound = self.bound(host, &sounding, is_inside, hull);
        if bound > self.threshold()
            && let Some(other) = Sounding::at(host, sounding.farthest(hull))
        {
            bound = bound.min(sounding.bound_with(&other, hull));
        }
        self.wait(bound, region, host);
    }

    /// A depth that no point within the convex hull of `corners` exceeds.
    fn bound(&self, host: &Member, sounding: &Sounding, is_inside: bool, corners: &[DVec3]) -> f64 {
        // The depth changes no faster than the place does.
        let radius = corners
            .iter()
            .map(|corner| corner.distance(sounding.point))
            .fold(0.0, f64::max);
        let by_distance = radius
            + if is_inside {
                sounding.distance
            } else {
                -sounding.distance
            };
        let by_box = depth_in_box(&host.bounds, &Bounds::of(corners.iter().copied()));
        by_distance.min(by_box).min(sounding.bound(corners))
    }

    /// Takes note of a point of the guest's surface that lies inside the host.
    fn note(&mut self, sounding: &Sounding) {
        if sounding.distance > self.best.map_or(self.tolerance, |best| best.depth) {
            self.best = Some(Reach {
                point: sounding.point,
                depth: sounding.distance,
                is_deepest: true,
            });
        }
    }

    fn wait(&mut self, bound: f64, region: Region<'a>, host: &'a Member) {
        if bound > self.threshold() {
            self.waiting.push(Waiting { bound, region, host });
        }
    }
}

/// How deep a point of one box can lie in a host's box, and so in the host.
fn depth_in_box(host: &Bounds, guest: &Bounds) -> f64 {
    (guest.max - host.min)
        .min(host.max - guest.min)
        .min(host.size() / 2.0)
        .min_element()
}
