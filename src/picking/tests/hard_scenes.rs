//! The sweep's scenes: the random ones of tests/support, with what only files can bring, and what makes ties.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine2, DAffine3, DVec3, UVec2, Vec2, Vec4};

use crate::geometry::Camera;
use crate::scene::{
    Alpha, Bending, Bitmap, Deformer, Form, Holder, Influence, Joint, Material, Model, ModelNode, Node, ObjectId,
    Scene, SceneBuilder, Shape, Texture, Topology, Vertices, Wrap,
};
use crate::support::random;

pub fn scene(seed: u64) -> (Scene, Camera) {
    let (mut scene, camera) = random::scene(seed);
    let rng = &mut Rng::with_seed(!seed);
    let root = scene.find("root").unwrap();
    for _ in 0..4 {
        let node = Node::default().transform(random::transform(rng, 3.5));
        match rng.u8(..6) {
            0 => add(&mut scene, root, node.shape(cut_out(rng))),
            1 => add(&mut scene, root, node.shape(needles(rng))),
            2 => _ = add_model(&mut scene, root, node, sphere_set(rng)),
            3 => add_skin(&mut scene, root, node, rng),
            4 => add_coincident_faces(&mut scene, root, &node, rng),
            // Far along the line of sight, where it stretches the range of depths.
            _ => {
                let away = (camera.target - camera.eye) * 10f64.powf(3.0 + 5.0 * rng.f64());
                let moon = Shape::sphere(camera.eye.distance(camera.target) * 0.05).unwrap();
                scene
                    .add(None, Node::new("moon").shape(moon).at(camera.eye + away))
                    .unwrap();
            }
        }
    }
    let fine = fine_sheet(rng);
    for _ in 0..rng.u8(..4) {
        let node = Node::default()
            .shape(fine.clone())
            .transform(random::transform(rng, 3.5));
        add(&mut scene, root, if rng.bool() { node.single_sided() } else { node });
    }
    for _ in 0..rng.u8(..3) {
        let [from, to] = [(); 2].map(|()| random::vector(rng) * 2.0);
        let capsule = Shape::capsule(from, to, 10f64.powf(-2.5 * rng.f64())).unwrap();
        let node = Node::default().shape(capsule).transform(random::transform(rng, 3.5));
        add(&mut scene, root, if rng.bool() { node.single_sided() } else { node });
    }
    (scene, camera)
}

/// Triangles of about a pixel, with or without colours.
pub fn fine_sheet(rng: &mut Rng) -> Shape {
    let side = rng.u32(30..100);
    let sheet = random::sheet(rng, side);
    if rng.bool() {
        return sheet;
    }
    let primitives = &sheet.parts[0].primitives;
    let mut vertices = primitives.vertices.clone();
    let color =
        |position: DVec3| [128.0 + 80.0 * position.x, 128.0 + 80.0 * position.y, 60.0, 255.0].map(|part| part as u8);
    vertices.colors = vertices.positions.iter().map(color).collect();
    let material = Material::under(&vertices);
    Shape::single(Form::Plain, vertices, primitives.source_topology(), material).unwrap()
}

fn add(scene: &mut Scene, parent: ObjectId, node: Node) {
    scene.add(Some(parent), node).unwrap();
}

/// As a root, placed as if it were under `parent`.
pub fn add_model(scene: &mut Scene, parent: ObjectId, node: Node, model: Model) -> ObjectId {
    let holder = Holder {
        model: Arc::new(model),
        branch: None,
        implicit: false,
    };
    let in_world = node
        .clone()
        .transform(scene.world_from_local(parent).unwrap() * node.local);
    let mut builder = SceneBuilder::default();
    builder.add_model(None, in_world, holder).unwrap();
    scene.try_merge(builder.finish(Vec::new())).unwrap()[0]
}

/// A square with a random pattern of holes.
fn cut_out(rng: &mut Rng) -> Shape {
    let side = rng.u32(2..24);
    let texels = (0..4 * side * side).map(|_| rng.u8(..)).collect();
    let texture = Texture {
        bitmap: Arc::new(Bitmap {
            size: UVec2::splat(side),
            texels,
        }),
        wrap: [Wrap::Repeat; 2],
        nearest: rng.bool(),
        transform: DAffine2::IDENTITY,
    };
    let corners = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];
    let positions: Vec<_> = corners
        .iter()
        .map(|corner| corner.as_dvec2().extend(0.0) * 2.0)
        .collect();
    let vertices = Vertices {
        uvs: corners.into(),
        ..positions.into()
    };
    let material = Material {
        texture: Some(texture),
        alpha: Alpha::Mask(0.5),
        ..Material::colored(Vec4::ONE)
    };
    Shape::single(
        Form::Plain,
        vertices,
        Topology::Triangles(vec![[0, 1, 2], [0, 2, 3]]),
        material,
    )
    .unwrap()
}

/// Long triangles, from about a pixel wide down to a hundred-thousandth of one.
fn needles(rng: &mut Rng) -> Shape {
    const COUNT: u32 = 30;
    let mut corners = Vec::new();
    for _ in 0..COUNT {
        let base = random::vector(rng) * 3.0;
        let width = 10f64.powf(-1.5 - 5.0 * rng.f64());
        corners.extend([base, base + random::vector(rng) * width, random::vector(rng) * 3.0]);
    }
    Shape::mesh(
        corners,
        (0..COUNT).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect::<Vec<_>>(),
    )
    .unwrap()
}

/// Overlapping atoms.
pub fn sphere_set(rng: &mut Rng) -> Model {
    let centers: Vec<_> = (0..60).map(|_| random::vector(rng) * 1.5).collect();
    let radii = centers.iter().map(|_| 0.02 + 0.4 * rng.f64()).collect();
    let shape = Shape::single(
        Form::Atoms(Arc::default()),
        centers.into(),
        Topology::Spheres(radii),
        Material::default(),
    );
    Model::of_shape(shape.unwrap())
}

/// A sheet between two joints, one of which is then moved.
fn add_skin(scene: &mut Scene, parent: ObjectId, node: Node, rng: &mut Rng) {
    let sheet = random::sheet(rng, 12);
    let influence = |position: DVec3| {
        let share = (position.x / 3.0 + 0.5) as f32;
        Influence {
            joints: [0, 1, 0, 0],
            weights: [1.0 - share, share, 0.0, 0.0],
        }
    };
    let influences = vec![
        sheet.parts[0]
            .primitives
            .vertices
            .positions
            .iter()
            .map(influence)
            .collect(),
    ];
    let deformer = Deformer {
        parts: Arc::new([Bending {
            targets: Vec::new(),
            influences,
        }]),
        weights: Vec::new(),
        joints: [1, 2]
            .map(|node| Joint {
                node,
                inverse_bind: DAffine3::IDENTITY,
            })
            .into(),
    };
    let skin = ModelNode {
        shape: Some(sheet),
        deformer: Some(Box::new(deformer)),
        ..ModelNode::default()
    };
    let model = Model {
        nodes: vec![skin, ModelNode::default(), ModelNode::default()],
        roots: vec![0, 1, 2],
        skeleton: [1, 2].into_iter().collect(),
        ..Model::default()
    };
    let holder = add_model(scene, parent, node, model);
    let joint = scene.children(Some(holder)).next_back().unwrap();
    scene.set_parent_from_local(joint, random::transform(rng, 1.0)).unwrap();
}

/// Squares of several sizes in one plane, and one a hair's breadth above it.
fn add_coincident_faces(scene: &mut Scene, parent: ObjectId, node: &Node, rng: &mut Rng) {
    let hair = 10f64.powf(-3.0 - 6.0 * rng.f64());
    for z in [0.0, 0.0, hair, 0.0] {
        let half = 0.5 + rng.f64();
        let corners = [[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]];
        add(
            scene,
            parent,
            node.clone()
                .shape(Shape::mesh(corners, [[0, 1, 2], [0, 2, 3]]).unwrap()),
        );
    }
}
