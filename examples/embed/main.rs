//! A small ash renderer of its own that gets confirmed picks and drags from truepick. Start reading at app.rs.
//!
//! `cargo run --example embed --no-default-features` opens a window. Without a display, or with `--offscreen`, it
//! clicks and drags by itself, and fails on a wrong pick.

mod app;
mod vulkan;
mod window;
mod world;

use truepick::Verdict;
use truepick::glam::{DVec2, Vec3};

use app::{App, SIZE};
use vulkan::{Gpu, Result};

/// The centre of the pixel that shows a point, by the host's own matrices.
fn pixel_of(point: [f32; 3]) -> DVec2 {
    let [view, projection] = App::matrices();
    (((projection * view).project_point3(point.into()).truncate().as_dvec2() + 1.0) / 2.0
        * DVec2::from(SIZE.map(f64::from)))
    .floor()
        + 0.5
}

fn offscreen() -> Result<()> {
    let (mut app, mut seconds) = (App::new(Gpu::new(&[], None)?)?, 0.0);
    // From where to where, and what must be picked. The flag bends on between the press and its answer.
    let gestures = [
        ([-1.2, 1.5, 0.4], [-1.2, 1.5, 0.4], Some("ring")),
        ([-2.2, 1.2, 0.0], [-2.2, 1.2, 0.0], Some("floor")),
        ([2.0, 1.2, 0.0], [2.0, 1.2, 0.0], Some("flag")),
        ([0.0, 4.5, 0.0], [0.0, 4.5, 0.0], None),
        ([2.0, 1.2, 0.0], [1.0, 3.2, 0.0], Some("flag")),
        ([1.0, 3.2, 0.0], [1.0, 3.2, 0.0], Some("flag")),
        ([2.0, 1.2, 0.0], [2.0, 1.2, 0.0], Some("floor")),
    ];
    for (from, to, expected) in gestures {
        app.pointer.press(pixel_of(from));
        app.pointer.release(pixel_of(to));
        for _ in 0..2 {
            seconds += 0.3;
            app.frame(seconds, |_, _| Ok(()))?;
        }
        let pick = app.picks.pop().ok_or("a press got no answer")?;
        println!(
            "{} {}: {}",
            if from == to { "click" } else { "drag " },
            pixel_of(from).floor(),
            app.describe(pick)
        );
        let name = pick
            .filter(|pick| pick.verdict == Verdict::Confirmed)
            .map(|pick| app.things[pick.hit.object as usize - 1].name);
        if name != expected || pick.is_some() != expected.is_some() {
            return Err(format!("expected a confirmed pick of {expected:?}").into());
        }
    }
    println!(
        "the flag now stands at {:.3}",
        app.things[2].world_from_local.transform_point3(Vec3::ZERO)
    );
    Ok(())
}

fn main() -> Result<()> {
    match winit::event_loop::EventLoop::new() {
        Ok(events) if !std::env::args().any(|argument| argument == "--offscreen") => window::run(events),
        _ => offscreen(),
    }
}
