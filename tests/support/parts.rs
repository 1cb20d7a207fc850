//! Machined parts whose sizes are known.

use std::f64::consts::TAU;

use truepick::Shape;

const SIDES: u32 = 48;

/// A closed outline of (radius, z), turned about the Z axis. `stretch` widens it along X.
pub fn turned(outline: &[[f64; 2]], stretch: f64) -> Shape {
    let count = outline.len() as u32;
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for side in 0..SIDES {
        let (sin, cos) = (TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
        positions.extend(
            outline
                .iter()
                .map(|&[radius, z]| [stretch * radius * cos, radius * sin, z]),
        );
        for step in 0..count {
            let at = |side: u32, step: u32| side % SIDES * count + step % count;
            triangles.push([at(side, step), at(side + 1, step), at(side + 1, step + 1)]);
            triangles.push([at(side, step), at(side + 1, step + 1), at(side, step + 1)]);
        }
    }
    Shape::mesh(positions, triangles).unwrap()
}

/// A bore of radius 2 in a wall 1.5 thick, from z = −4 to 0.
pub const TUBE: [[f64; 2]; 4] = [[2.0, -4.0], [3.5, -4.0], [3.5, 0.0], [2.0, 0.0]];

/// The area within a turned radius.
pub fn disc_area(radius: f64) -> f64 {
    f64::from(SIDES) / 2.0 * (TAU / f64::from(SIDES)).sin() * radius * radius
}
