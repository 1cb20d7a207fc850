//! Caps for spheres. Each cut is a disc, approximated by a polygon whose corners lie on the true outline.
//!
//! Atoms overlap, so their discs do too. Two overlapping discs are split along the line through the two points where
//! their outlines cross. Each disc thus keeps only its cell of the power diagram, and no two caps overlap.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::{Face, Sheet};
use crate::error::Result;
use crate::geometry::{Bounds, Bvh, Primitive};
use crate::scene::{Item, Slot, require_memory};

/// The number of polygon corners for a single sphere's cut, which keeps the sides within 8e-5 radii of the true circle.
/// An atom's cut has `ATOM_CORNERS`.
const CORNERS: u32 = 256;
const ATOM_CORNERS: u32 = 32;
/// The most bytes that one corner of a cap takes, with its triangle and its share of the BVH while that is built.
const BYTES_PER_CORNER: usize = 120;
/// The most overlapping discs that one disc is clipped against.
const MAX_NEIGHBOURS: usize = 32;

/// An ellipse: its centre, and the vectors from there to two points a quarter turn apart.
struct Disc {
    center: DVec2,
    spokes: [DVec2; 2],
    slot: Slot,
}

impl Disc {
    fn radius(&self) -> f64 {
        self.spokes[0].length()
    }
}

/// Adds the cuts through an item's spheres to a cap.
pub(super) fn add(item: &Item, sheet: &Sheet, face: &mut Face) -> Result<()> {
    let mut discs = Vec::new();
    sheet.crossed(&item.primitives, &item.placement, |slot| {
        discs.extend(disc(item, slot, sheet).filter(|_| !item.is_masked(slot)));
    });
    let corners = if item.atoms { ATOM_CORNERS } else { CORNERS };
    require_memory(discs.len() * corners as usize, BYTES_PER_CORNER)?;
    face.reserve(discs.len() * corners as usize);

    let are_round = item.placement.uniform_scale().is_some();
    let boxes: Vec<Bounds> = discs
        .iter()
        .map(|disc| Bounds::of([disc.center.extend(0.0)]).grown(disc.radius()))
        .collect();
    let (bvh, order) = Bvh::over(&boxes);
    for (index, disc) in discs.iter().enumerate() {
        let corner = |step| {
            let (sin, cos) = (TAU * f64::from(step) / f64::from(corners)).sin_cos();
            disc.center + disc.spokes[0] * cos + disc.spokes[1] * sin
        };
        let mut polygon: Vec<DVec2> = (0..corners).map(corner).collect();
        let mut neighbours = 0;
        bvh.search(&|bounds| are_round && bounds.meets(&boxes[index]), &mut |leaves| {
            let other = &discs[order[leaves.start as usize] as usize];
            let overlaps = other.center.distance(disc.center) < disc.radius() + other.radius();
            if overlaps && other.slot != disc.slot && neighbours < MAX_NEIGHBOURS {
                neighbours += 1;
                polygon = own_side(&polygon, disc, other);
            }
        });
        let fan = (2..polygon.len() as u32).map(|last| [0, last - 1, last]);
        face.add(polygon.iter().map(|&corner| sheet.lift(corner)), fan, disc.slot);
    }
    Ok(())
}

fn disc(item: &Item, slot: Slot, sheet: &Sheet) -> Option<Disc> {
    let Primitive::Sphere(sphere) = item.primitives.get(slot) else {
        return None;
    };
    // It is a circle in the sphere's own space.
    let matrix = item.placement.world_from_local.matrix3;
    let gradient = matrix.transpose() * sheet.plane.normal;
    let height = sheet.plane.height(item.placement.point(sphere.center)) / gradient.length();
    let normal = gradient.normalize();
    let radius = (sphere.radius * sphere.radius - height * height).sqrt();
    let spoke = |unit: DVec3| DVec2::from(sheet.axes.map(|axis| axis.dot(matrix * unit * radius)));
    (radius > 0.0).then(|| Disc {
        center: sheet.flatten(item.placement.point(sphere.center - normal * height)),
        spokes: <[DVec3; 2]>::from(normal.any_orthonormal_pair()).map(spoke),
        slot,
    })
}

/// Clips a convex polygon to the side of `own` in the power diagram of the two discs.
fn own_side(polygon: &[DVec2], own: &Disc, other: &Disc) -> Vec<DVec2> {
    let power = |point: DVec2, disc: &Disc| point.distance_squared(disc.center) - disc.radius().powi(2);
    let lead = |point: DVec2| power(point, other) - power(point, own);
    let mut kept = Vec::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        if lead(from) >= 0.0 {
            kept.push(from);
        }
        if lead(from) * lead(to) < 0.0 {
            kept.push(from.lerp(to, lead(from) / (lead(from) - lead(to))));
        }
    }
    kept
}
