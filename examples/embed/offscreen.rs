//! The example with no window: a script of clicks and drags, which fails on a wrong pick.
//!
//! It aims at points in world space, and projects them with the host's own matrices, so that truepick has no part in
//! what is expected of it.

use truepick::glam::{DVec2, Vec3};
use truepick::{Pick, Verdict};

use crate::app::{App, SIZE, projection, view_from_world};
use crate::vulkan::{Gpu, Result};
use crate::world::FLAG;

/// One frame records the request, and the next has its answer.
const FRAMES_PER_GESTURE: u32 = 2;
/// Long enough that the flag bends on between a press and its answer.
const SECONDS_PER_FRAME: f32 = 0.3;

const ON_RING: Vec3 = Vec3::new(-1.2, 1.5, 0.4);
const IN_RING_HOLE: Vec3 = Vec3::new(-2.2, 1.2, 0.0);
const ON_FLAG: Vec3 = Vec3::new(2.0, 1.2, 0.0);
const ON_MOVED_FLAG: Vec3 = Vec3::new(1.0, 3.2, 0.0);
const IN_SKY: Vec3 = Vec3::new(0.0, 4.5, 0.0);
const LEFT_OF_IMAGE: Vec3 = Vec3::new(-12.0, 0.0, 0.0);
const BELOW_IMAGE: Vec3 = Vec3::new(1.0, 0.0, 5.9);

const SCRIPT: [Gesture; 9] = [
    Gesture::click(LEFT_OF_IMAGE, None),
    Gesture::click(BELOW_IMAGE, None),
    Gesture::click(ON_RING, Some("ring")),
    Gesture::click(IN_RING_HOLE, Some("floor")),
    Gesture::click(ON_FLAG, Some("flag")),
    Gesture::click(IN_SKY, None),
    Gesture::drag(ON_FLAG, ON_MOVED_FLAG, Some("flag")),
    Gesture::click(ON_MOVED_FLAG, Some("flag")),
    Gesture::click(ON_FLAG, Some("floor")),
];

/// A press over one point and a release over another.
struct Gesture {
    from: Vec3,
    to: Vec3,
    /// The name of what the press must pick; `None` for the background.
    expected: Option<&'static str>,
}

impl Gesture {
    const fn drag(from: Vec3, to: Vec3, expected: Option<&'static str>) -> Self {
        Self { from, to, expected }
    }

    const fn click(at: Vec3, expected: Option<&'static str>) -> Self {
        Self::drag(at, at, expected)
    }
}

pub fn run() -> Result<()> {
    let gpu = Gpu::new(&[], None)?;
    let mut app = App::new(gpu)?;
    let mut seconds = 0.0;
    for Gesture { from, to, expected } in SCRIPT {
        app.pointer.press(pixel_center_of(from));
        app.pointer.release(pixel_center_of(to));
        for _ in 0..FRAMES_PER_GESTURE {
            seconds += SECONDS_PER_FRAME;
            app.frame(seconds, |_, _| Ok(()))?;
        }

        let pick = app.picks.pop().ok_or("a press got no answer")?;
        let kind = if from == to { "click" } else { "drag " };
        println!("{kind} {}: {}", pixel_center_of(from).floor(), app.describe(pick));
        if !is_as_expected(&app, pick, expected) {
            return Err(format!("expected a confirmed pick of {expected:?}").into());
        }
    }
    let flag_position = app.things[FLAG].world_from_local.transform_point3(Vec3::ZERO);
    println!("the flag now stands at {flag_position:.3}");
    Ok(())
}

fn is_as_expected(app: &App, pick: Option<Pick<u32>>, expected: Option<&str>) -> bool {
    match pick {
        Some(pick) => {
            let has_triangle = pick.hit.primitive.is_some();
            pick.verdict == Verdict::Confirmed && has_triangle && expected == Some(app.name_of(pick.hit.object))
        }
        None => expected.is_none(),
    }
}

/// The centre of the pixel that shows a point.
fn pixel_center_of(point: Vec3) -> DVec2 {
    let clip_from_world = projection() * view_from_world();
    let ndc = clip_from_world.project_point3(point).truncate().as_dvec2();
    let position = (ndc + 1.0) / 2.0 * DVec2::from(SIZE.map(f64::from));
    position.floor() + 0.5
}
