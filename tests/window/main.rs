//! The viewer in a real window. scripts/test runs these, and plain `cargo test` does not: they need Xvfb, xdotool and weston.

mod driver;
#[path = "../support/mod.rs"]
mod support;
mod trades;

use std::process::{Command, Stdio};
use std::time::Duration;

use driver::{Process, Viewer, wait_until};
use serde_json::{Value, json};
use support::paper::assert_near;
use truepick::Scene;
use truepick::ash::vk::Result as Code;
use truepick::glam::{DAffine3, DVec3};

const DRAG: &str = "to 400 300 mousedown 1 to 625 300 mouseup 1";
const DROPPED: [f64; 3] = [5.25, 0.0, 1.75];

fn origin(event: Value) -> DVec3 {
    [12, 13, 14]
        .map(|index| event["world_from_local"][index].as_f64().unwrap())
        .into()
}

fn dragged() -> Viewer {
    let viewer = Viewer::bare();
    viewer.send(DRAG);
    assert_eq!(viewer.next("drag_start")["hit"]["verdict"], "confirmed");
    assert_near(origin(viewer.next("drag_end")), DROPPED);
    viewer
}

/// Saves with Ctrl+S, and gives the transforms of the roots.
fn saved(viewer: &Viewer) -> Vec<DAffine3> {
    wait_until(|| viewer.send("getwindowname W").starts_with('*'));
    viewer.send("key ctrl+s");
    wait_until(|| viewer.send("getwindowname W") == "a.json - truepick");
    let scene = Scene::open(viewer.path("a.json")).unwrap();
    scene
        .children(None)
        .map(|root| scene.world_from_local(root).unwrap())
        .collect()
}

#[test]
fn a_click_is_confirmed_at_any_scale_factor_and_after_a_resize() {
    for scale in ["1", "1.5", "2"] {
        let viewer = Viewer::on_x11(&["--bare"], scale);
        assert_eq!(
            (viewer.click(400, 300)["point"].take(), viewer.click(400, 200)),
            (json!([0.0, 0.0, 1.25]), Value::Null)
        );
        viewer.send("windowunmap --sync W windowmap --sync W windowsize W 301 201");
        while viewer.skip_to("ready")["size"] != json!([301, 201]) {}
        assert_eq!(viewer.click(150, 100)["point"], json!([0.0, 0.0, 1.25]));
    }
}

#[test]
fn a_drag_is_undone_redone_and_saved() {
    let viewer = dragged();
    assert_eq!(
        (viewer.click(625, 300)["name"].take(), viewer.click(400, 300)),
        (json!("ball"), Value::Null)
    );
    viewer.send("key ctrl+z ctrl+shift+z");
    assert_eq!(origin(viewer.next("undo")), DVec3::ZERO);
    assert_near(origin(viewer.next("redo")), DROPPED);
    assert_near(saved(&viewer)[0].translation, DROPPED);
}

#[test]
fn escape_or_losing_focus_cancels_a_drag() {
    let viewer = Viewer::bare();
    for interruption in ["key Escape", "windowunmap W"] {
        viewer.send("to 400 300 mousedown 1 to 500 350");
        viewer.next("drag_start");
        viewer.send(&format!("{interruption} mouseup 1"));
        assert_eq!(origin(viewer.next("drag_cancel")), DVec3::ZERO);
    }
}

#[test]
fn the_navigate_tool_and_the_background_orbit() {
    for gesture in [
        "key n to 400 300 mousedown 1 to 500 300 mouseup 1",
        "to 600 100 mousedown 1 to 700 100 mouseup 1",
        "to 400 300 mousedown 3 to 500 300 mouseup 3",
    ] {
        let viewer = Viewer::bare();
        viewer.send(gesture);
        let point = viewer.click(400, 300)["point"].take();
        assert!(
            (point[0].as_f64().unwrap() + 1.25 * 0.7f64.sin()).abs() < 1e-9,
            "{point}"
        );
    }
}

#[test]
fn handles_move_turn_and_scale() {
    let viewer = Viewer::bare();
    viewer.click(400, 300);
    viewer.send("key e to 464 236 mousedown 1 to 336 236 mouseup 1");
    viewer.send("key r to 400 240 mousedown 1 to 400 180 mouseup 1");
    viewer.send("key w to 460 300 mousedown 1 to 520 300 mouseup 1");
    let ball = saved(&viewer)[0];
    assert_near(ball.translation, [2.0, 0.0, 0.0]);
    assert_near(ball.matrix3.x_axis, [0.0, 2.0, 0.0]);
    assert_near(ball.matrix3.y_axis, [-1.0, 0.0, 0.0]);
}

#[test]
fn a_boxed_selection_is_duplicated_and_dragged_as_one_and_a_part_is_deleted() {
    let viewer = Viewer::bare();
    viewer.send("key b to 100 200 mousedown 1 to 500 400 mouseup 1 key ctrl+d q y");
    viewer.send("to 400 300 mousedown 1 to 400 180 mouseup 1");
    viewer.skip_to("drag_end");
    viewer.click(220, 300);
    viewer.send("key Delete");
    let origins: Vec<_> = saved(&viewer).iter().map(|root| root.translation).collect();
    assert_eq!(origins.len(), 3);
    origins
        .into_iter()
        .zip([[0.0; 3], [0.0, 3.5, 0.0], [-6.0, 3.5, 0.0]])
        .for_each(|(got, want)| assert_near(got, want));
}

#[test]
fn a_press_drags_what_is_under_it_and_not_the_selection_hidden_there() {
    let viewer = Viewer::bare();
    viewer.click(400, 300);
    // The copy lies over its original, which C then selects.
    viewer.send("key ctrl+d sleep 1 click 1 key c y mousedown 1 to 400 180 mouseup 1");
    viewer.skip_to("drag_end");
    let roots = saved(&viewer);
    assert_near(roots[0].translation, [0.0; 3]);
    assert_near(roots[2].translation, [0.0, 3.5, 0.0]);
}

#[test]
fn a_position_is_typed_right_after_a_click() {
    let viewer = Viewer::on_x11(&[], "1");
    assert_eq!(viewer.click(370, 320)["name"], "ball");
    viewer.send("sleep 1 to 630 248 sleep 0.5 click 1 sleep 1 key --delay 300 3 5 0 Return");
    assert_eq!(saved(&viewer)[0].translation, DVec3::X * 350.0);
}

#[test]
fn quitting_asks_only_about_unsaved_edits() {
    let mut viewer = dragged();
    viewer.send("key ctrl+q sleep 1 to 30 30 key Escape sleep 1 key ctrl+z");
    viewer.next("undo");
    viewer.send("key ctrl+q");
    assert_eq!(viewer.exit_status(), Some(0));
}

#[test]
fn edits_survive_a_stale_swapchain_a_full_device_and_a_lost_one() {
    let viewer = dragged();
    let faults = [
        ("vkAcquireNextImageKHR", Code::ERROR_OUT_OF_DATE_KHR),
        ("vkQueuePresentKHR", Code::ERROR_OUT_OF_DATE_KHR),
        ("vkAcquireNextImageKHR", Code::ERROR_SURFACE_LOST_KHR),
        ("vkCreateDescriptorPool", Code::ERROR_OUT_OF_DEVICE_MEMORY),
        ("vkQueueSubmit", Code::ERROR_DEVICE_LOST),
    ];
    for (function, code) in faults {
        viewer.faults.arm(function, code, 0, 1);
        viewer.send("to 20 20 to 30 30");
        wait_until(|| !viewer.faults.is_armed());
        viewer.drain();
        assert_eq!(viewer.click(625, 300)["name"], "ball", "{function}");
    }
    assert_near(saved(&viewer)[0].translation, DROPPED);
}

#[test]
fn a_device_that_stays_lost_ends_the_viewer_with_the_edits_in_a_file() {
    let mut viewer = dragged();
    viewer.faults.arm("vkQueueSubmit", Code::ERROR_DEVICE_LOST, 0, 1000);
    viewer.send("mousemove 20 20");
    assert_eq!(viewer.exit_status(), Some(3));
    let scene = Scene::open(viewer.said().rsplit_once("edits are in ").unwrap().1.trim()).unwrap();
    assert_near(
        scene.world_from_local(scene.find("ball").unwrap()).unwrap().translation,
        DROPPED,
    );
}

#[test]
fn an_idle_viewer_submits_nothing() {
    let viewer = Viewer::on_x11(&[], "1");
    viewer.click(360, 330);
    // Whenever the last frame comes, a pause must follow in which no submit meets the fault.
    wait_until(|| {
        viewer
            .faults
            .arm("vkQueuePresentKHR", Code::ERROR_OUT_OF_DATE_KHR, 0, 1);
        std::thread::sleep(Duration::from_secs(2));
        viewer.faults.disarm()
    });
}

/// `STORM_SEED` chooses another storm.
#[test]
fn a_storm_of_input_leaves_no_drag_stuck() {
    let rng = &mut fastrand::Rng::with_seed(std::env::var("STORM_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut viewer = Viewer::on_x11(&[], "1");
    // No key for a file dialog or for quitting, and the cursor stays below the menus.
    let keys: Vec<_> = "q q q q n w e r b l m x y z s v g h shift+h i k p c a a f 1 3 7 0 5 u t Escape Delete ctrl+z ctrl+z ctrl+y ctrl+d ctrl+a F4 F5 F6 F7 F8".split(' ').collect();
    for _ in 0..150 {
        let step = |_| match rng.u8(..30) {
            0..8 => format!("to {} {}", rng.u32(150..500), rng.u32(250..400)),
            8..12 => format!("to {} {}", rng.u32(..900), rng.u32(35..700)),
            12..17 => format!("mousedown {}", [1, 1, 1, 1, 2, 3][rng.usize(..6)]),
            17..21 => "mouseup 1 mouseup 2 mouseup 3".into(),
            21 => format!("click --delay 0 {}", rng.u8(4..6)),
            22 => format!(
                "keydown {0} mousedown 1 keyup {0}",
                ["shift", "alt", "ctrl"][rng.usize(..3)]
            ),
            23 if rng.u8(..4) == 0 => format!("windowsize W {} {}", rng.u32(1..900), rng.u32(1..700)),
            23 | 24 => "windowsize W 801 601".into(),
            _ => format!("key --delay 0 {}", keys[rng.usize(..keys.len())]),
        };
        viewer.send(&((0..20).map(step).collect::<Vec<_>>().join(" ") + " sleep 0.05"));
    }
    viewer.send("mouseup 1 mouseup 2 mouseup 3 windowsize W 801 601 sleep 2 to 360 330 click 1 sleep 1 key Escape q");
    let kinds: Vec<_> = viewer
        .drain()
        .iter()
        .map(|event| event["event"].as_str().unwrap().to_owned())
        .filter(|kind| kind.starts_with("drag"))
        .collect();
    assert!(
        kinds.len() >= 2
            && kinds
                .chunks(2)
                .all(|pair| matches!(pair, [start, end] if start == "drag_start" && end != "drag_start")),
        "{kinds:?}"
    );
    viewer.click(350, 320);
    assert!(viewer.process.0.try_wait().unwrap().is_none());
}

#[test]
fn under_wayland_it_presents_also_after_a_present_has_failed() {
    for code in [Code::ERROR_OUT_OF_DATE_KHR, Code::ERROR_SURFACE_LOST_KHR] {
        // Each viewer gets a compositor of its own, since weston 10 can crash when a client is killed.
        let folder = tempfile::tempdir().unwrap();
        let variables = [
            ("XDG_RUNTIME_DIR", folder.path().to_str().unwrap()),
            ("WAYLAND_DISPLAY", "test"),
        ];
        let mut weston = Command::new("weston");
        weston
            .args([
                "--backend=headless-backend.so",
                "--socket=test",
                "--use-pixman",
                "--idle-time=0",
                "--no-config",
            ])
            .envs(variables)
            .stderr(Stdio::null());
        let _weston = Process(weston.spawn().expect("install weston"));
        wait_until(|| folder.path().join("test").exists());
        let viewer = Viewer::start(
            &["--bare", "--size", "801x601"],
            &variables,
            Some(("vkQueuePresentKHR", code)),
        );
        assert_eq!(viewer.skip_to("ready")["size"], json!([801, 601]));
        assert!(!viewer.faults.is_armed());
    }
}

#[test]
fn it_opens_on_a_ten_bit_desktop() {
    let viewer = Viewer::on_screen("1400x1000x30", &["--bare", "--size", "801x601"], "1");
    assert_eq!(viewer.click(400, 300)["name"], "ball");
}

#[test]
fn without_a_size_the_window_has_as_many_points_at_any_scale() {
    for (scale, size) in [("1", "1280x720"), ("2", "2560x1440")] {
        let viewer = Viewer::on_screen("2600x1500x24", &[], scale);
        assert!(viewer.send("getwindowgeometry W").ends_with(size));
    }
}
