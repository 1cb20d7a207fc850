//! What a small editor does, with no window: `cargo run --example editor`. It fails if a step goes wrong.

use truepick::glam::{DVec2, DVec3};
use truepick::{
    Api, Camera, DepthRange, Drag, DragMode, ErrorKind, Flags, Grip, History, Node, ObjectId, Options, Picker, Query,
    Scene, Shape,
};

const PLATE: &str = "o plate\nv -3 -2 0\nv 3 -2 0\nv 3 2 0\nv -3 2 0\nf 1 2 3 4\n";
const PIXEL: [u32; 2] = [330, 250];

fn main() -> truepick::Result<()> {
    let mut scene = Scene::from_bytes("plate.obj", PLATE)?;
    let plate = scene.find("plate").expect("the file names it");
    let mut history = History::new();
    let mut picker = Picker::new(Options::default())?;
    let view = Camera::new([0.0, 0.0, 10.0], [0.0; 3]).near(0.1).view([640, 480])?;
    // With these, your own renderer draws what is picked.
    let clip_from_world = view.clip_from_view(Api::Wgpu, DepthRange::Reversed)? * view.view_from_world();
    println!(
        "the origin is drawn at {:.2}",
        clip_from_world.project_point3(DVec3::ZERO)
    );

    // Build shapes in code. The three edits are one step.
    let sheet = Shape::mesh_f32([[-1.0, -1.0, 1.0], [1.0, -1.0, 1.0], [0.0, 1.0, 1.0]], [[0, 1, 2]])?
        .with_colors([[255, 0, 0], [0, 255, 0], [0, 0, 255]])?
        .with_uvs([[0.0, 0.0], [1.0, 0.0], [0.5, 1.0]])?;
    let beads = Shape::spheres([[-2.0, 1.0, 0.2], [2.0, 1.0, 0.2]], [0.2, 0.3])?;
    let cover = history.group(&mut scene, |history, scene| {
        history.add(scene, None, Node::new("beads").shape(beads))?;
        history.set_color(scene, plate, Some([0.9, 0.6, 0.1]))?;
        history.add(scene, None, Node::new("cover").shape(sheet))
    })?;

    // Pick through the cover, and read back the triangle that was hit.
    let pick = picker.query_where(&scene, &view, Query::at(PIXEL), |object| object != cover)?;
    let pick = pick.expect("the plate is behind the cover");
    assert!(pick.hit.object == plate && pick.verdict.may_drag());
    let data = scene.shape_data(plate).expect("it has a shape");
    let triangle = data.triangles[pick.hit.primitive.expect("a triangle") as usize];
    println!(
        "hit {:?}",
        triangle.map(|vertex| data.positions[vertex as usize].to_array())
    );

    // Attach a marker to the model's part, and keep its id as an integer.
    let marker = Node::new("marker").shape(Shape::sphere(0.1)?).at(pick.hit.point);
    let handle = history.add(&mut scene, Some(plate), marker)?.to_bits();
    let marker = ObjectId::from_bits(handle).expect("it came from an id");
    history.set_name(&mut scene, marker, "pin")?;
    history.set_shape(&mut scene, marker, Shape::cuboid([0.2; 3])?)?;
    history.reparent(&mut scene, cover, Some(plate))?;

    // Drag along any axis, from a ray cast's hit. What is attached comes along.
    let hit = scene.cast(&view, [250, 300])?.expect("the plate");
    let mut drag = Drag::from_hit(&view, &hit, DragMode::Plane)?.along([1.0, 1.0, 0.0])?;
    let grip = Grip::new(&scene, [hit.object])?;
    let offset = grip.follow(&mut scene, &mut drag, DVec2::new(300.5, 280.5))?;
    history.commit(&scene, grip);
    let marker_at = scene.world_from_local(marker).expect("it is there").translation;
    println!("the pin went by {offset:.3} to {marker_at:.3}");
    assert_eq!(marker_at, pick.hit.point + offset);

    // Errors have kinds.
    history.set_flags(&mut scene, [(plate, Flags::default().locked(true))])?;
    let refusal = Grip::new(&scene, [plate]).expect_err("it is locked");
    assert_eq!(refusal.kind(), ErrorKind::Locked);

    let mut steps = 0;
    while history.undo(&mut scene)?.is_some() {
        steps += 1;
    }
    println!("{steps} steps undone");
    assert_eq!((steps, scene.census().objects), (7, 1));
    Ok(())
}
