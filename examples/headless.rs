//! Opens a file, picks, and drags, with no window: `cargo run --example headless [FILE]`.
//!
//! A `Picker` draws ids on a Vulkan device and confirms what it reads back. A `Drag` turns a cursor position into an
//! offset in world space, and a `Grip` applies that to the scene.

use truepick::glam::UVec2;
use truepick::{Drag, DragMode, Grip, Options, Picker, Query, Scene};

const SIZE: [u32; 2] = [1280, 720];
/// A pixel a little above the middle.
const GRAB_AT: UVec2 = UVec2::new(640, 290);
/// In pixels. It is wide, so that the pick finds something in most files.
const GRAB_RADIUS: f64 = 200.0;
const DROP_AT: UVec2 = UVec2::new(900, 200);

fn main() -> truepick::Result<()> {
    let mut scene = match std::env::args_os().nth(1) {
        Some(path) => Scene::open(path)?,
        None => Scene::demo(),
    };
    let view = scene.default_camera(SIZE).view(SIZE)?;
    let mut picker = Picker::new(Options::default())?;
    println!("drawing on {}", picker.device());

    // Pick whatever is nearest to the pixel.
    let Some(pick) = picker.query(&scene, &view, Query::at(GRAB_AT).radius(GRAB_RADIUS))? else {
        println!("there is nothing near the middle of the image");
        return Ok(());
    };
    let object = pick.hit.object;
    let label = scene.label(object).unwrap_or_default();
    println!("picked {label:?} at {:.4}", pick.hit.point);

    // The verdict compares the exact point with the one that the depth buffer gives.
    let gap = pick.depth_point.distance(pick.hit.point);
    println!(
        "{}: depth puts it {gap:.1e} away, and may by {:.1e}",
        pick.verdict, pick.depth_bound
    );

    // Drag it. A refuted pick or a locked object ends here, with the reason.
    let mut drag = Drag::begin(&view, &pick, DragMode::Plane)?;
    let grip = Grip::new(&scene, [object])?;
    let pixel_center = DROP_AT.as_dvec2() + 0.5;
    let offset = grip.follow(&mut scene, &mut drag, pixel_center)?;
    println!("dragged it by {offset:.4}");

    // The next pick sees the scene as it is now.
    if let Some(pick) = picker.pick(&scene, &view, DROP_AT)? {
        let label = scene.label(pick.hit.object).unwrap_or_default();
        println!("the cursor is now over {label:?}, {}", pick.verdict);
    }
    Ok(())
}
