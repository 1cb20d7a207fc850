//! The built-in scene.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use super::{Node, Scene, Shape};
use crate::error::Result;
use crate::geometry::{Camera, Projection};

impl Scene {
    /// A small scene with one of each kind of solid, on a locked ground.
    pub fn demo() -> Self {
        build().expect("the demo's constants are valid")
    }
}

fn posed(at: [f64; 3], turn: DQuat, scale: [f64; 3]) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale.into(), turn, at.into())
}

fn build() -> Result<Scene> {
    let mut scene = Scene::new();
    let ball = |name, radius| Shape::sphere(radius).map(|shape| Node::new(name).shape(shape));
    let block = |name, size: [f64; 3]| Shape::cuboid(size).map(|shape| Node::new(name).shape(shape));
    let turned = |at, angle| posed(at, DQuat::from_rotation_y(angle), [1.0; 3]);
    let (coral, amber, teal) = ([0.91, 0.33, 0.27], [0.97, 0.72, 0.24], [0.13, 0.66, 0.62]);
    let (blue, violet, ivory) = ([0.25, 0.5, 0.9], [0.58, 0.42, 0.86], [0.93, 0.91, 0.86]);
    let egg = posed(
        [5.2, 1.02, 4.2],
        DQuat::from_rotation_y(0.5) * DQuat::from_rotation_z(0.28),
        [1.8, 0.92, 0.92],
    );
    for node in [
        block("ground", [18.0, 0.4, 13.5])?
            .at([0.0, -0.2, 1.2])
            .color([0.66, 0.68, 0.72])
            .locked(),
        ball("red sphere", 1.0)?.at([-5.0, 1.0, 5.0]).color(coral),
        ball("blue sphere", 1.5)?.at([-6.0, 1.5, -2.5]).color(blue),
        ball("small sphere", 0.5)?.at([-2.4, 0.5, 6.2]).color(ivory),
        ball("ellipsoid", 1.0)?.transform(egg).color(violet),
        block("crate", [1.5; 3])?
            .transform(turned([1.2, 0.75, 5.6], 0.55))
            .color(amber),
        block("plinth", [3.0, 0.5, 3.0])?
            .transform(turned([-0.4, 0.25, -0.6], 0.3))
            .color(ivory),
        Node::new("knot")
            .shape(knot()?)
            .transform(turned([-0.4, 2.72, -0.6], 0.25))
            .color(teal),
    ] {
        scene.add(None, node)?;
    }
    let tower = scene.add(None, Node::new("tower").transform(turned([6.0, 0.0, -2.8], -0.35)))?;
    scene.add(
        Some(tower),
        block("base", [2.6, 1.4, 2.6])?.at([0.0, 0.7, 0.0]).color(coral),
    )?;
    let top = scene.add(
        Some(tower),
        Node::new("top").transform(posed([0.0, 1.4, 0.0], DQuat::from_rotation_y(0.7), [0.8; 3])),
    )?;
    scene.add(
        Some(top),
        block("block", [2.0, 1.5, 2.0])?.at([0.0, 0.75, 0.0]).color(ivory),
    )?;
    scene.add(Some(top), ball("finial", 0.95)?.at([0.0, 2.45, 0.0]).color(amber))?;
    let projection = Projection::Perspective { fov_y_degrees: 36.0 };
    scene.set_camera(Some(Camera {
        projection,
        ..Camera::new([3.5, 10.0, 22.5], [-0.1, 0.5, 1.4])
    }));
    Ok(scene)
}

/// A tube around a trefoil.
fn knot() -> Result<Shape> {
    const ALONG: u32 = 240;
    const AROUND: u32 = 24;
    let spine = |a: f64| {
        DVec3::new(
            a.sin() + 2.0 * (2.0 * a).sin(),
            2.0 * (2.0 * a).cos() - a.cos(),
            -(3.0 * a).sin(),
        ) * 0.72
    };
    let surface = (0..ALONG * AROUND).map(|vertex| {
        let (a, b) = (
            TAU * f64::from(vertex / AROUND) / f64::from(ALONG),
            TAU * f64::from(vertex % AROUND) / f64::from(AROUND),
        );
        let tangent = (spine(a + 1e-4) - spine(a - 1e-4)).normalize();
        let side = tangent.cross(DVec3::Z).normalize();
        let normal = side * b.cos() + tangent.cross(side) * b.sin();
        (spine(a) + normal * 0.38, normal.as_vec3())
    });
    let (positions, normals): (Vec<_>, Vec<_>) = surface.unzip();
    let at = |i: u32, j: u32| i % ALONG * AROUND + j % AROUND;
    let quads =
        (0..ALONG).flat_map(|i| (0..AROUND).map(move |j| [at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)]));
    Shape::smooth_mesh(
        positions,
        normals,
        quads
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect::<Vec<_>>(),
    )
}
