//! Area and volume.

use std::fmt;

use glam::{DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::member::Form;
use super::members::{Assembly, solids};
use super::placed::Placed;
use crate::geometry::Triangle;
use crate::geometry::brep::TrueFacet;
use crate::scene::{Facet, ObjectId, Primitives, Solid};

/// A volume is given only if cracks and holes can't change it by more than this fraction.
const MAX_LEAK: f64 = 1e-4;

/// The area and volume of an [`Assembly`], in the scene's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Size {
    /// The sum of the objects' areas. A sheet counts once, and a face that is buried in its own mesh does not count.
    pub area: f64,
    /// The volume of the solids, or the reason why there is none.
    pub volume: Result<f64, NoVolume>,
}

/// Why a volume is not given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoVolume {
    /// There is no closed body and no sphere.
    NoSolid,
    /// This object has cracks or holes that could change its volume by more than 0.01%.
    Leaks(ObjectId),
    /// These two objects overlap, so that the sum of the volumes would count some room twice.
    Overlap([ObjectId; 2]),
}

impl NoVolume {
    /// The objects that are the cause.
    pub(crate) fn objects(&self) -> &[ObjectId] {
        match self {
            Self::NoSolid => &[],
            Self::Leaks(object) => std::slice::from_ref(object),
            Self::Overlap(objects) => objects,
        }
    }
}

impl fmt::Display for NoVolume {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::NoSolid => "nothing is a closed solid",
            Self::Leaks(_) => "a mesh has cracks or holes",
            Self::Overlap(_) => "objects overlap",
        })
    }
}

/// A mesh's size in its own space.
struct OwnSize {
    area: f64,
    volume: f64,
    /// How far the volume may be off.
    leak: f64,
}

impl Assembly {
    /// The objects' area and volume. Bodies that overlap within one mesh count as their union.
    pub fn size(&self) -> Size {
        let own_sizes: FxHashMap<usize, OwnSize> = solids(self.members.iter())
            .into_par_iter()
            .map(|solid| (solid.identity(), own_size(solid.get())))
            .collect();
        let mut area = 0.0;
        let mut volume = 0.0;
        let mut leaking = None;
        for member in &self.members {
            match &member.form {
                Form::Round(ellipsoid) => {
                    area += ellipsoid.area();
                    volume += ellipsoid.volume();
                }
                Form::Capsule(capsule) => {
                    area += capsule.area();
                    volume += capsule.volume();
                }
                Form::Flat(placed) => {
                    let own = &own_sizes[&placed.lazy.identity()];
                    area += placed_area(placed, own);
                    volume += own.volume * placed.placement.world_from_local.matrix3.determinant().abs();
                    leaking = leaking.or((own.leak > MAX_LEAK * own.volume).then_some(member.object));
                }
            }
        }
        let volume = match leaking {
            Some(object) => Err(NoVolume::Leaks(object)),
            None if volume == 0.0 => Err(NoVolume::NoSolid),
            None => self.overlapping_solids().map(NoVolume::Overlap).map_or(Ok(volume), Err),
        };
        Size { area, volume }
    }
}

fn placed_area(placed: &Placed, own: &OwnSize) -> f64 {
    let matrix = placed.placement.world_from_local.matrix3;
    if placed.is_even {
        return own.area * matrix.x_axis.length_squared();
    }
    // A normal that is as long as its area transforms by the matrix of cofactors.
    area(
        placed.solid(),
        placed.placement.local_from_world.transpose() * matrix.determinant(),
    )
}

fn area(solid: &Solid, transform_normal: DMat3) -> f64 {
    if let Some(set) = solid.sets.first().filter(|set| set.brep.is_some()) {
        let of_facet = |facet: TrueFacet| {
            let front = transform_normal * facet.triangle.normal();
            // A quarter turns over where a hollow edge bends further than its facet is wide.
            extrapolated(&facet, |triangle| {
                let normal = transform_normal * triangle.normal();
                normal.length().copysign(normal.dot(front)) / 2.0
            })
        };
        return set
            .all_slots()
            .filter_map(|slot| set.true_facet(slot))
            .map(of_facet)
            .sum();
    }
    let mut sum = 0.0;
    for body in solid.bodies() {
        solid.visit_exposed(&body.triangles, |triangle| {
            sum += (transform_normal * triangle.normal()).length() / 2.0
        });
    }
    sum
}

/// An integral over the part of a true face that a facet stands for, given its value on a triangle. Halving the facet's
/// sides leaves a quarter of the error, so the rest is extrapolated.
fn extrapolated(facet: &TrueFacet, value: impl Fn(&Triangle) -> f64) -> f64 {
    let finer: f64 = facet.quarters().iter().map(&value).sum();
    finer + (finer - value(&facet.triangle)) / 3.0
}

/// The volume within true faces.
fn true_volume(solid: &Solid, set: &Primitives) -> f64 {
    let origin = set.bvh.center();
    let of_wall = |slot| {
        let sign = if solid.is_flipped(solid.wall(Facet { set: 0, slot })?) {
            -1.0
        } else {
            1.0
        };
        let cone = |triangle: &Triangle| triangle.normal().dot(triangle.corners[0] - origin) / 6.0;
        Some(sign * extrapolated(&set.true_facet(slot)?, cone))
    };
    set.all_slots().filter_map(of_wall).sum()
}

fn own_size(solid: &Solid) -> OwnSize {
    let mut size = OwnSize {
        area: area(solid, DMat3::IDENTITY),
        volume: 0.0,
        leak: 0.0,
    };
    if let Some(set) = solid.sets.first().filter(|set| set.brep.is_some()) {
        size.volume = true_volume(solid, set);
        size.leak = solid
            .bodies()
            .iter()
            .filter(|body| body.is_closed)
            .map(|body| body.leak)
            .sum();
        return size;
    }
    let is_cut = |&number: &u32| solid.exposed().remains_of(number).is_some();
    // What is exposed of the bodies that overlap closes only together, so their volume is summed about one point.
    let mut origin = None;
    let mut opening = DVec3::ZERO;
    let mut reach = 0f64;
    for body in solid.bodies().iter().filter(|body| body.is_closed) {
        size.leak += body.leak;
        if !body.triangles.iter().any(is_cut) {
            size.volume += body.volume;
            continue;
        }
        let origin = *origin.get_or_insert(body.bounds.center());
        reach = reach.max(body.bounds.center().distance(origin) + body.bounds.size().length());
        solid.visit_exposed(&body.triangles, |triangle| {
            size.volume += triangle.normal().dot(triangle.corners[0] - origin) / 6.0;
            opening += triangle.normal() / 2.0;
        });
    }
    size.leak += opening.length() * reach / 3.0;
    size
}
