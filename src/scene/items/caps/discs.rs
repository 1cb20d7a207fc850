//! Caps for spheres. Each cut is a disc, approximated by a polygon whose corners lie on the true outline.
//!
//! Atoms overlap, so their discs do too. Two overlapping discs are split along the line through the two points where
//! their outlines cross. Each disc thus keeps only its cell of the power diagram, and no two caps overlap.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::{Piece, Sheet};
use crate::geometry::Primitive;
use crate::scene::{Item, Slot};

/// The number of polygon corners for a single sphere's cut, which keeps the sides within 8e-5 radii of the true circle.
/// An atom's cut has `ATOM_CORNERS`.
const CORNERS: u32 = 256;
const ATOM_CORNERS: u32 = 48;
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

pub(super) fn pieces(item: &Item, sheet: &Sheet) -> Vec<Piece> {
    let mut discs = Vec::new();
    sheet.crossed(item, |slot| discs.extend(disc(item, slot, sheet)));
    discs.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    let widest = discs.iter().map(Disc::radius).fold(0.0, f64::max);
    let are_round = item.placement.uniform_scale().is_some();
    let corners = if item.atoms { ATOM_CORNERS } else { CORNERS };

    let mut pieces = Vec::new();
    for (index, disc) in discs.iter().enumerate() {
        let corner = |step| {
            let (sin, cos) = (TAU * f64::from(step) / f64::from(corners)).sin_cos();
            disc.center + disc.spokes[0] * cos + disc.spokes[1] * sin
        };
        let mut polygon: Vec<DVec2> = (0..corners).map(corner).collect();
        let is_near = |other: &&Disc| (other.center.x - disc.center.x).abs() < disc.radius() + widest;
        let before = discs[..index].iter().rev().take_while(is_near);
        let after = discs[index + 1..].iter().take_while(is_near);
        let overlaps = |other: &&Disc| are_round && other.center.distance(disc.center) < disc.radius() + other.radius();
        for other in before.chain(after).filter(overlaps).take(MAX_NEIGHBOURS) {
            polygon = own_side(&polygon, disc, other);
        }
        for last in 2..polygon.len() {
            pieces.push(Piece {
                corners: [polygon[0], polygon[last - 1], polygon[last]],
                slot: disc.slot,
            });
        }
    }
    pieces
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
