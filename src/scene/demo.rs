//! The built-in scene: spheres, boxes, a smooth mesh and a nested group, which need no file.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use super::{Node, Scene, Shape};
use crate::error::Result;
use crate::geometry::{Camera, Projection};

// The palette, in sRGB.
const CORAL: [f32; 3] = [0.91, 0.33, 0.27];
const AMBER: [f32; 3] = [0.97, 0.72, 0.24];
const TEAL: [f32; 3] = [0.13, 0.66, 0.62];
const BLUE: [f32; 3] = [0.25, 0.5, 0.9];
const VIOLET: [f32; 3] = [0.58, 0.42, 0.86];
const IVORY: [f32; 3] = [0.93, 0.91, 0.86];
const GREY: [f32; 3] = [0.66, 0.68, 0.72];

/// The number of rings along the knot's tube. Each ring has `RING_VERTICES` vertices.
const KNOT_RINGS: u32 = 240;
const RING_VERTICES: u32 = 24;
const KNOT_SCALE: f64 = 0.72;
const TUBE_RADIUS: f64 = 0.38;
/// The step of the central difference that gives the tube's direction.
const TANGENT_STEP: f64 = 1e-4;

impl Scene {
    /// A small scene with one of each kind of solid, on a locked ground.
    pub fn demo() -> Self {
        build().expect("the demo's constants are valid")
    }
}

fn build() -> Result<Scene> {
    let mut scene = Scene::new();
    let ground = block("ground", [18.0, 0.4, 13.5])?.at([0.0, -0.2, 1.2]);
    scene.add(None, ground.color(GREY).locked())?;
    add_spheres(&mut scene)?;
    add_meshes(&mut scene)?;
    add_tower(&mut scene)?;
    scene.set_camera(Some(Camera {
        projection: Projection::Perspective { fov_y_degrees: 36.0 },
        ..Camera::new([3.5, 10.0, 22.5], [-0.1, 0.5, 1.4])
    }));
    Ok(scene)
}

fn add_spheres(scene: &mut Scene) -> Result<()> {
    scene.add(None, ball("red sphere", 1.0)?.at([-5.0, 1.0, 5.0]).color(CORAL))?;
    scene.add(None, ball("blue sphere", 1.5)?.at([-6.0, 1.5, -2.5]).color(BLUE))?;
    scene.add(None, ball("small sphere", 0.5)?.at([-2.4, 0.5, 6.2]).color(IVORY))?;

    let tilt = DQuat::from_rotation_y(0.5) * DQuat::from_rotation_z(0.28);
    let stretched = posed([5.2, 1.02, 4.2], tilt, [1.8, 0.92, 0.92]);
    scene.add(None, ball("ellipsoid", 1.0)?.transform(stretched).color(VIOLET))?;
    Ok(())
}

fn add_meshes(scene: &mut Scene) -> Result<()> {
    let cube = block("crate", [1.5; 3])?.color(AMBER);
    scene.add(None, cube.transform(turned([1.2, 0.75, 5.6], 0.55)))?;

    let plinth = block("plinth", [3.0, 0.5, 3.0])?.color(IVORY);
    scene.add(None, plinth.transform(turned([-0.4, 0.25, -0.6], 0.3)))?;

    let knot = Node::new("knot").shape(knot()?).color(TEAL);
    scene.add(None, knot.transform(turned([-0.4, 2.72, -0.6], 0.25)))?;
    Ok(())
}

/// Adds a tower, which is a group within a group, each with its own transform.
fn add_tower(scene: &mut Scene) -> Result<()> {
    let tower = scene.add(None, Node::new("tower").transform(turned([6.0, 0.0, -2.8], -0.35)))?;
    let base = block("base", [2.6, 1.4, 2.6])?.at([0.0, 0.7, 0.0]).color(CORAL);
    scene.add(Some(tower), base)?;

    let tower_from_top = posed([0.0, 1.4, 0.0], DQuat::from_rotation_y(0.7), [0.8; 3]);
    let top = scene.add(Some(tower), Node::new("top").transform(tower_from_top))?;
    let upper_block = block("block", [2.0, 1.5, 2.0])?.at([0.0, 0.75, 0.0]).color(IVORY);
    scene.add(Some(top), upper_block)?;
    scene.add(Some(top), ball("finial", 0.95)?.at([0.0, 2.45, 0.0]).color(AMBER))?;
    Ok(())
}

fn ball(name: &str, radius: f64) -> Result<Node> {
    Ok(Node::new(name).shape(Shape::sphere(radius)?))
}

fn block(name: &str, size: [f64; 3]) -> Result<Node> {
    Ok(Node::new(name).shape(Shape::cuboid(size)?))
}

fn posed(at: [f64; 3], turn: DQuat, scale: [f64; 3]) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale.into(), turn, at.into())
}

/// A transform that rotates about the Y axis by `angle` radians, and then translates to `at`.
fn turned(at: [f64; 3], angle: f64) -> DAffine3 {
    posed(at, DQuat::from_rotation_y(angle), [1.0; 3])
}

/// A tube around a trefoil.
fn knot() -> Result<Shape> {
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    for ring in 0..KNOT_RINGS {
        let along = TAU * f64::from(ring) / f64::from(KNOT_RINGS);
        let center = trefoil(along);
        let tangent = (trefoil(along + TANGENT_STEP) - trefoil(along - TANGENT_STEP)).normalize();
        let side = tangent.cross(DVec3::Z).normalize();
        for step in 0..RING_VERTICES {
            let around = TAU * f64::from(step) / f64::from(RING_VERTICES);
            let normal = side * around.cos() + tangent.cross(side) * around.sin();
            positions.push(center + normal * TUBE_RADIUS);
            normals.push(normal.as_vec3());
        }
    }
    Shape::smooth_mesh(positions, normals, tube_triangles())
}

/// A point of the trefoil curve, which closes after a whole turn of `angle`.
fn trefoil(angle: f64) -> DVec3 {
    let x = angle.sin() + 2.0 * (2.0 * angle).sin();
    let y = 2.0 * (2.0 * angle).cos() - angle.cos();
    let z = -(3.0 * angle).sin();
    DVec3::new(x, y, z) * KNOT_SCALE
}

/// Two triangles for each quad between neighbouring rings. The last ring joins the first.
fn tube_triangles() -> Vec<[u32; 3]> {
    let vertex = |ring: u32, step: u32| (ring % KNOT_RINGS) * RING_VERTICES + step % RING_VERTICES;
    let mut triangles = Vec::new();
    for ring in 0..KNOT_RINGS {
        for step in 0..RING_VERTICES {
            let a = vertex(ring, step);
            let b = vertex(ring, step + 1);
            let c = vertex(ring + 1, step + 1);
            let d = vertex(ring + 1, step);
            triangles.push([a, b, c]);
            triangles.push([a, c, d]);
        }
    }
    triangles
}
