//! Opens a file, picks, and drags, with no window: `cargo run --example headless [FILE]`.

use truepick::{Drag, DragMode, Grip, Options, Picker, Scene};

fn main() -> truepick::Result<()> {
    let mut scene = std::env::args_os()
        .nth(1)
        .map_or_else(|| Ok(Scene::demo()), Scene::open)?;
    let view = scene.default_camera([1280, 720]).view([1280, 720])?;
    let mut picker = Picker::new(Options::default())?;
    println!("drawing on {}", picker.device());

    // Whatever is nearest to a pixel a little above the middle.
    let Some(pick) = picker.pick_near(&scene, &view, [640, 290], 200.0)? else {
        println!("there is nothing near the middle of the image");
        return Ok(());
    };
    let object = pick.hit.object;
    println!(
        "picked {:?} at {:.4}",
        scene.label(object).unwrap_or_default(),
        pick.hit.point
    );
    println!(
        "{}: depth puts it {:.1e} away, and may by {:.1e}",
        pick.verdict,
        pick.depth_point.distance(pick.hit.point),
        pick.depth_bound
    );

    // A refuted pick or a locked object ends here, with the reason.
    let mut drag = Drag::begin(&view, &pick, DragMode::Plane)?;
    let offset = Grip::new(&scene, [object])?.follow(&mut scene, &mut drag, [900.5, 200.5])?;
    println!("dragged it by {offset:.4}");

    if let Some(again) = picker.pick(&scene, &view, [900, 200])? {
        println!(
            "the cursor is now over {:?}, {}",
            scene.label(again.hit.object).unwrap_or_default(),
            again.verdict
        );
    }
    Ok(())
}
