//! The viewer on an X server of its own, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use truepick::ash::vk::Result as Code;

use crate::support::faults::{Faults, inject};

const PATIENCE: Duration = Duration::from_secs(30);

/// Killed when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub struct Viewer {
    pub process: Process,
    pub faults: Faults,
    events: Receiver<Value>,
    folder: tempfile::TempDir,
    display: String,
    window: String,
    _server: Option<Process>,
}

impl Viewer {
    /// On a.json, a ball of radius 1.25 at the origin and a box at (−6, 0, 0). Bare, pixel (400 + a, 300 − b) looks along
    /// (a, b, −300) from (0, 0, 10). If the flags begin with a path, it opens that instead.
    pub fn start(flags: &[&str], variables: &[(&str, &str)], first_fault: Option<(&str, Code)>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let camera = json!({"eye": [0, 0, 10], "target": [0, 0, 0], "fov_y_degrees": 2.0 * (300.5f64 / 300.0).atan().to_degrees()});
        let nodes = json!([{"name": "ball", "sphere": {"radius": 1.25}}, {"name": "box", "box": {"size": [2, 2, 2]}, "translation": [-6, 0, 0]}]);
        std::fs::write(
            folder.path().join("a.json"),
            json!({"version": 1, "camera": camera, "nodes": nodes}).to_string(),
        )
        .unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_truepick"));
        let faults = inject(&mut command, folder.path());
        if let Some((function, code)) = first_fault {
            faults.arm(function, code, 0, 1);
        }
        command
            .args(["view", "--events", "--debug-vulkan"])
            .args(
                flags
                    .first()
                    .is_none_or(|flag| flag.starts_with("--"))
                    .then_some("a.json"),
            )
            .args(flags)
            .current_dir(folder.path());
        command
            .env_remove("WAYLAND_DISPLAY")
            .env("TMPDIR", folder.path())
            .env("HOME", folder.path())
            .envs(variables.iter().copied());
        command
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(folder.path().join("said.txt")).unwrap())
            .spawn()
            .map(Process)
            .map(|mut process| {
                let (lines, (sender, events)) = (BufReader::new(process.0.stdout.take().unwrap()).lines(), channel());
                std::thread::spawn(move || {
                    lines
                        .map_while(Result::ok)
                        .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
                });
                Self {
                    process,
                    faults,
                    events,
                    folder,
                    display: String::new(),
                    window: String::new(),
                    _server: None,
                }
            })
            .unwrap()
    }

    pub fn on_x11(flags: &[&str], scale: &str) -> Self {
        Self::on_screen("1400x1000x24", &[flags, &["--size", "801x601"]].concat(), scale)
    }

    pub fn on_screen(screen: &str, flags: &[&str], scale: &str) -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(format!("-displayfd 1 -screen 0 {screen} -nolisten tcp -noreset").split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Process(command.spawn().expect("install xvfb"));
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.as_mut().unwrap())
                .lines()
                .next()
                .unwrap()
                .unwrap()
        );
        let mut viewer = Self::start(flags, &[("DISPLAY", &display), ("WINIT_X11_SCALE_FACTOR", scale)], None);
        (viewer.display, viewer._server) = (display, Some(server));
        viewer.skip_to("ready");
        viewer.window = viewer.send("search --onlyvisible --name truepick");
        viewer.send("windowfocus --sync W");
        viewer
    }

    pub fn bare() -> Self {
        Self::on_x11(&["--bare"], "1")
    }

    /// Runs xdotool. `W` is the window, and `to X Y` moves the cursor in it.
    pub fn send(&self, line: &str) -> String {
        let words = line.split(' ').flat_map(|word| match word {
            "W" => vec![self.window.as_str()],
            "to" => vec!["mousemove", "--window", &self.window],
            word => vec![word],
        });
        let output = Command::new("xdotool")
            .args(words)
            .env("DISPLAY", &self.display)
            .output()
            .expect("install xdotool");
        assert!(output.status.success(), "{line}: {output:?}\n{}", self.said());
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    #[track_caller]
    fn receive(&self) -> Value {
        self.events
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| panic!("no event came. {}", self.said()))
    }

    #[track_caller]
    pub fn skip_to(&self, kind: &str) -> Value {
        std::iter::repeat_with(|| self.receive())
            .find(|event| event["event"] == kind)
            .unwrap()
    }

    /// The next event but `ready`, which must be of this kind.
    #[track_caller]
    pub fn next(&self, kind: &str) -> Value {
        let event = std::iter::repeat_with(|| self.receive())
            .find(|event| event["event"] != "ready")
            .unwrap();
        assert_eq!(event["event"], kind, "{event}");
        event
    }

    /// The events up to the next pause of a second.
    pub fn drain(&self) -> Vec<Value> {
        std::iter::from_fn(|| self.events.recv_timeout(Duration::from_secs(1)).ok()).collect()
    }

    #[track_caller]
    pub fn click(&self, x: i32, y: i32) -> Value {
        self.send(&format!("to {x} {y} click 1"));
        self.next("click")["hit"].take()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Its standard error, with the validation layer's messages.
    pub fn said(&self) -> String {
        std::fs::read_to_string(self.path("said.txt")).unwrap()
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        wait_until(|| self.process.0.try_wait().unwrap().is_some());
        self.process.0.wait().unwrap().code()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        // A window can change its size between the question and the swapchain, and no program can prevent that.
        let said = self.said();
        let wrong: Vec<_> = said
            .lines()
            .filter(|line| (line.contains("Vulkan: ") && !line.contains("imageExtent")) || line.contains("panicked"))
            .collect();
        assert!(
            wrong.is_empty() || std::thread::panicking(),
            "{:#?}",
            &wrong[..wrong.len().min(5)]
        );
    }
}
