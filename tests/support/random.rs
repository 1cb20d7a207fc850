//! Seeded scenes that are hard on a picker.

use fastrand::Rng;
use truepick::glam::{DAffine3, DMat3, DQuat, DVec3};
use truepick::{Camera, Flags, Node, Plane, Projection, Scene, Shape};

/// In the cube from −1 to 1.
pub fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Turned and moved, and often stretched, mirrored or sheared.
pub fn transform(rng: &mut Rng, reach: f64) -> DAffine3 {
    let turn = DMat3::from_quat(DQuat::from_scaled_axis(vector(rng) * 3.0));
    let stretch = if rng.bool() {
        (vector(rng) * 0.8).exp()
    } else {
        DVec3::splat(0.6 + rng.f64())
    };
    let mut matrix = DMat3::from_diagonal(stretch.with_x(stretch.x * if rng.u8(..4) == 0 { -1.0 } else { 1.0 }));
    matrix.y_axis.x = if rng.u8(..4) == 0 { rng.f64() } else { 0.0 };
    DAffine3::from_mat3_translation(turn * matrix, vector(rng) * reach)
}

/// A bumpy sheet of 2·side² triangles.
pub fn sheet(rng: &mut Rng, side: u32) -> Shape {
    let (waves, at) = (vector(rng) * 6.0, |x: u32, y: u32| y * (side + 1) + x);
    let point = |index: u32| {
        let [x, y] = [index % (side + 1), index / (side + 1)].map(|step| f64::from(step) / f64::from(side) * 3.0 - 1.5);
        DVec3::new(x, y, 0.3 * (waves.x * x).sin() * (waves.y * y).cos())
    };
    let cells = (0..side * side).map(|cell| (cell % side, cell / side));
    let triangles = cells.flat_map(|(x, y)| {
        [
            [at(x, y), at(x + 1, y), at(x + 1, y + 1)],
            [at(x, y), at(x + 1, y + 1), at(x, y + 1)],
        ]
    });
    Shape::mesh((0..(side + 1) * (side + 1)).map(point), triangles.collect::<Vec<_>>()).unwrap()
}

pub fn node(rng: &mut Rng) -> Node {
    let shape = match rng.u8(..12) {
        0..4 => Shape::sphere(0.2 + rng.f64()),
        4..7 => Shape::cuboid(vector(rng).abs() * 2.0 + 0.01),
        7 | 8 => {
            let side = rng.u32(1..40);
            Ok(sheet(rng, side))
        }
        9 => Shape::mesh(
            [(); 24].map(|()| vector(rng) * 2.0),
            (0..8).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect::<Vec<_>>(),
        ),
        10 => Shape::polyline([(); 6].map(|()| vector(rng) * 3.0), 1.0 + 4.0 * rng.f32()),
        _ => Shape::points([(); 40].map(|()| vector(rng) * 3.0), 1.0 + 6.0 * rng.f32()),
    };
    let mut flags = Flags::default();
    (flags.visible, flags.pickable) = (rng.u8(..30) > 0, rng.u8(..30) > 0);
    let node = Node::new(&format!("node {}", rng.u16(..)))
        .shape(shape.unwrap())
        .transform(transform(rng, 3.5))
        .flags(flags);
    let node = node
        .color([rng.f32(), rng.f32(), rng.f32()])
        .opacity(if rng.u8(..10) == 0 { 0.5 } else { 1.0 });
    if rng.u8(..4) == 0 { node.single_sided() } else { node }
}

/// A tree at a scale from 1e-6 to 1e7, up to a million of its units from the origin, with a camera outside it, inside
/// it or grazing its floor, and perhaps section planes.
pub fn scene(seed: u64) -> (Scene, Camera) {
    let rng = &mut Rng::with_seed(seed);
    let scale = 10f64.powf(rng.f64() * 13.0 - 6.0);
    let origin = vector(rng) * scale * [0.0, 0.0, 1e3, 1e6][rng.usize(..4)];
    let world = DAffine3::from_scale_rotation_translation(DVec3::splat(scale), DQuat::IDENTITY, origin);
    let mut scene = Scene::new();
    let mut parents = vec![scene.add(None, Node::new("root").transform(world)).unwrap()];
    for _ in 0..rng.u8(8..30) {
        let parent = parents[if rng.bool() { 0 } else { rng.usize(..parents.len()) }];
        let added = scene.add(Some(parent), node(rng)).unwrap();
        parents.extend(Some(added).filter(|&added| scene.ancestors(added).count() < 3));
    }
    let half = 10f64.powf(1.0 + rng.f64() * 5.0);
    let floor = match rng.u8(..4) {
        0 => None,
        1 => Some(super::paper::ball("planet", half, [0.0, -half - 4.0, 0.0])),
        _ => Some(
            super::paper::square("floor", half, [0.0; 3])
                .transform(DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2))
                .at([0.0, -4.0, 0.0]),
        ),
    };
    floor
        .into_iter()
        .for_each(|floor| _ = scene.add(Some(parents[0]), floor).unwrap());
    let (eye, target) = match rng.u8(..5) {
        0 => (vector(rng) * 3.0, vector(rng) * 3.0),
        1 => (
            DVec3::new(9.0, -4.0 + 10f64.powf(-3.0 * rng.f64()), 5.0),
            DVec3::new(0.0, -4.0, 0.0),
        ),
        _ => (
            (vector(rng) + DVec3::Y * 0.8).normalize() * (7.0 + 10.0 * rng.f64()),
            vector(rng),
        ),
    };
    let mut camera = Camera::new(world.transform_point3(eye), world.transform_point3(target));
    camera.up = DVec3::Y + vector(rng) * 0.3;
    camera.projection = match rng.u8(..3) {
        0 => Projection::Orthographic {
            height: scale * (4.0 + 12.0 * rng.f64()),
        },
        _ => Projection::Perspective {
            fov_y_degrees: 10.0 + 120.0 * rng.f64(),
        },
    };
    camera.near = (rng.u8(..4) == 0).then(|| scale * 6.0 * rng.f64());
    camera.far = (rng.u8(..4) == 0).then(|| scale * (10.0 + 20.0 * rng.f64()));
    let count = [0, 0, 1, 3][rng.usize(..4)];
    let plane = |_| {
        let (normal, through) = (vector(rng), world.transform_point3(vector(rng) * 2.0));
        Plane {
            normal,
            offset: -normal.dot(through) + scale,
        }
    };
    scene.set_sections(&(0..count).map(plane).collect::<Vec<_>>()).unwrap();
    scene.set_skip_transparent(rng.bool());
    (scene, camera)
}
