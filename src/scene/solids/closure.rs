//! Whether a body closes well enough to have an inside.
//!
//! Real parts have cracks, and now and then a missing triangle. Such a body still counts as closed if its holes are small
//! beside its volume. An open tube, a bowl or a box with no lid is a sheet.

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::body::Body;
use super::mesh::{Mesh, Side, position_bits};

/// A body is closed if its holes could change its volume by less than this fraction,
const MAX_HOLES: f64 = 0.2;
/// its cracks take less than this fraction of its area (the two edges of a narrow ribbon are not a crack),
const MAX_CRACKS: f64 = 0.1;
/// and its mean thickness is more than this fraction of its diagonal (a sheet may be written once for each side).
const MIN_THICKNESS: f64 = 1e-10;

pub(super) struct Closure {
    pub is_closed: bool,
    pub volume: f64,
    /// How far cracks and holes could change the volume.
    pub leak: f64,
}

impl Closure {
    /// `open_sides` are the body's sides with no twin, each with the width of its crack, or with `None` at a hole.
    pub fn of(mesh: &Mesh, body: &Body, is_flipped: &[bool], open_sides: &[(Side, Option<f64>)]) -> Self {
        // Over a closed surface, the normals sum to zero, and position ⊗ normal sums to the volume times the identity.
        let center = body.bounds.center();
        let mut area = 0.0;
        let mut normals = DVec3::ZERO;
        let mut moments = DMat3::ZERO;
        for triangle in body.triangles.iter().map(|&triangle| triangle as usize) {
            let normal = mesh.area_normal(triangle) * if is_flipped[triangle] { -0.5 } else { 0.5 };
            let middle = mesh
                .corners(triangle)
                .map(|corner| corner - center)
                .iter()
                .sum::<DVec3>()
                / 3.0;
            area += normal.length();
            normals += normal;
            moments += DMat3::from_cols(normal * middle.x, normal * middle.y, normal * middle.z);
        }
        let volume = moments.diagonal().element_sum() / 3.0;
        let diagonal = body.bounds.size().length();
        let is_thick = volume.abs() > MIN_THICKNESS * area * diagonal;
        if open_sides.is_empty() {
            return Self {
                is_closed: is_thick,
                volume,
                leak: 0.0,
            };
        }

        // An opening changes the volume by at most that of a cone on it, whose tip is the body's centre.
        let cone_on = |area: f64| area * diagonal / 6.0;
        let length = |side: Side| mesh.end_points(side)[0].distance(mesh.end_points(side)[1]);
        let crack_area: f64 = open_sides
            .iter()
            .filter_map(|&(side, gap)| Some(0.5 * gap? * length(side)))
            .sum();
        let holes = open_sides.iter().filter(|(_, gap)| gap.is_none());
        let holes = cone_on(hole_area(holes.map(|&(side, _)| mesh.end_points(side)).collect()));
        // Cracks can cut a hole's rim into pieces too short to show its area. The two sums notice such a hole anyway.
        let lopsided = (moments - DMat3::IDENTITY * volume)
            .abs()
            .to_cols_array()
            .into_iter()
            .fold(0.0, f64::max);
        let openings = holes.max(cone_on(normals.length())).max(lopsided);
        Self {
            is_closed: is_thick && openings <= MAX_HOLES * volume.abs() && crack_area <= MAX_CRACKS * area,
            volume,
            leak: openings + cone_on(crack_area),
        }
    }
}

/// The area of the holes that some sides run around. Each connected rim is spanned by a fan from its mean point.
fn hole_area(sides: Vec<[DVec3; 2]>) -> f64 {
    let mut sides_at = FxHashMap::<_, Vec<usize>>::default();
    for (index, ends) in sides.iter().enumerate() {
        for &end in ends {
            sides_at.entry(position_bits(end)).or_default().push(index);
        }
    }
    let mut is_taken = vec![false; sides.len()];
    let mut area = 0.0;
    for first in 0..sides.len() {
        let mut rim = Vec::new();
        let mut waiting = vec![first];
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_taken[index], true) {
                rim.push(sides[index]);
                waiting.extend(
                    sides[index]
                        .iter()
                        .filter_map(|&end| sides_at.remove(&position_bits(end)))
                        .flatten(),
                );
            }
        }
        let middle = rim.as_flattened().iter().sum::<DVec3>() / (2 * rim.len()) as f64;
        area += rim
            .iter()
            .map(|&[from, to]| 0.5 * (from - middle).cross(to - middle).length())
            .sum::<f64>();
    }
    area
}
