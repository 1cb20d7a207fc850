//! A view and shapes whose answers can be worked out on paper.

use truepick::glam::DVec3;
use truepick::{Camera, Node, ObjectId, Projection, Scene, Shape, View};

pub const SIZE: [u32; 2] = [201, 201];
pub const CENTRE: [u32; 2] = [100, 100];

/// From (0, 0, 10), pixel (100 + a, 100 − b) looks along (a, b, −100). On the plane z = 0 a unit is ten pixels.
pub fn camera() -> Camera {
    let mut camera = Camera::new([0.0, 0.0, 10.0], [0.0; 3]);
    camera.projection = Projection::Perspective {
        fov_y_degrees: 2.0 * 1.005f64.atan().to_degrees(),
    };
    camera
}

pub fn view() -> View {
    camera().view(SIZE).unwrap()
}

pub fn ball(name: &str, radius: f64, at: [f64; 3]) -> Node {
    Node::new(name).shape(Shape::sphere(radius).unwrap()).at(at)
}

/// A square that faces +Z, split along y = x.
pub fn square(name: &str, half: f64, at: [f64; 3]) -> Node {
    let corners = [
        [-half, -half, 0.0],
        [half, -half, 0.0],
        [half, half, 0.0],
        [-half, half, 0.0],
    ];
    Node::new(name)
        .shape(Shape::mesh(corners, [[0, 1, 2], [0, 2, 3]]).unwrap())
        .at(at)
}

pub fn scene_of<const N: usize>(nodes: [Node; N]) -> (Scene, [ObjectId; N]) {
    let mut scene = Scene::new();
    let objects = nodes.map(|node| scene.add(None, node).unwrap());
    (scene, objects)
}

#[track_caller]
pub fn assert_near(got: DVec3, want: impl Into<DVec3>) {
    let want = want.into();
    assert!(
        got.distance(want) <= 1e-9 * want.length().max(1.0),
        "got {got}, want {want}"
    );
}
