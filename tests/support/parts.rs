//! Machined parts whose sizes are known.

use std::f64::consts::TAU;

use truepick::glam::DVec3;
use truepick::{Node, Shape};

const SIDES: u32 = 48;

/// A closed outline of (radius, z), turned about the Z axis. `stretch` widens it along X.
pub fn turned(outline: &[[f64; 2]], stretch: f64) -> Shape {
    let (positions, triangles) = turned_mesh(outline, stretch);
    Shape::mesh(positions, triangles).unwrap()
}

fn turned_mesh(outline: &[[f64; 2]], stretch: f64) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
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
    (positions, triangles)
}

/// A bore of radius 2 in a wall 1.5 thick, from z = −4 to 0.
pub const TUBE: [[f64; 2]; 4] = [[2.0, -4.0], [3.5, -4.0], [3.5, 0.0], [2.0, 0.0]];

/// The area within a turned radius.
pub fn disc_area(radius: f64) -> f64 {
    f64::from(SIDES) / 2.0 * (TAU / f64::from(SIDES)).sin() * radius * radius
}

/// Triangles that are given by their corners, as an STL file has them.
pub type Soup = Vec<[DVec3; 3]>;

/// The triangles of a box, facing outwards.
pub fn block(size: impl Into<DVec3>, center: impl Into<DVec3>) -> Soup {
    const SIDES: [[usize; 4]; 6] = [
        [0, 1, 3, 2],
        [4, 6, 7, 5],
        [0, 4, 5, 1],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 5, 7, 3],
    ];
    let [size, center] = [size.into(), center.into()];
    let corner =
        |index: usize| center + size * DVec3::from([4, 2, 1].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
    let triangles = SIDES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    triangles.map(|corners| corners.map(corner)).collect()
}

pub fn inside_out(soup: Soup) -> Soup {
    soup.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

/// One mesh of all these triangles.
pub fn joined<const N: usize>(soups: [Soup; N]) -> Node {
    let corners: Vec<DVec3> = soups.into_iter().flatten().flatten().collect();
    let triangles: Vec<_> = (0..corners.len() as u32 / 3)
        .map(|index| [0, 1, 2].map(|corner| 3 * index + corner))
        .collect();
    Node::new("part").shape(Shape::mesh(corners, triangles).unwrap())
}

/// The triangles of a closed outline of (radius, z), turned about the Z axis.
pub fn turned_soup(outline: &[[f64; 2]]) -> Soup {
    let (positions, triangles) = turned_mesh(outline, 1.0);
    let corners = |triangle: [u32; 3]| triangle.map(|vertex| DVec3::from(positions[vertex as usize]));
    triangles.into_iter().map(corners).collect()
}
