//! `bench [--method id|quick|ray] SCENE CAMERA PIXELS`: this crate's runner for the benchmark in benches/peers/.
//!
//! It times the first pick from a cold start, picks in a still scene, picks after the camera and an object have moved,
//! and whole frames. It uses only the public API, and prints one JSON line. docs/performance.md explains the figures.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use truepick::glam::{DVec3, UVec2};
use truepick::{Camera, Grip, Hit, ObjectId, Options, Picker, Query, Scene, Style, Verdict, View};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [1280, 720];
/// A phase ends early after this long, so that a slow device still finishes.
const PHASE_LIMIT: Duration = Duration::from_secs(8);
/// However slow it is, a phase has enough samples for a median.
const MIN_SAMPLES: usize = 3;

/// How often each pixel is picked in the still scene.
const STILL_ROUNDS: usize = 5;
const MOVED_PICKS: usize = 200;
const FRAMES: usize = 5;

/// The moves repeat after so many steps, so that the scene stays in view.
const MOVE_CYCLE: usize = 8;
/// How far the camera and the object move in a step, as fractions of the camera's distance from its target.
const CAMERA_STEP: f64 = 0.001;
const OBJECT_STEP: f64 = 0.0005;

fn main() -> Result<()> {
    let arguments = Arguments::parse()?;
    let camera = Camera::open(&arguments.camera)?;
    let pixels = read_pixels(&arguments.pixels)?;
    let first_pixel = *pixels.first().ok_or("there are no pixels")?;

    let start = Instant::now();
    let mut bench = Bench::open(&arguments.scene, arguments.method)?;
    let view = camera.view(SIZE)?;
    bench.pick(&view, first_pixel)?;
    let first_pick_ms = milliseconds_since(start);

    let start = Instant::now();
    bench.scene.prepare_rays();
    let prepare_ms = milliseconds_since(start);

    let capture_ms = bench.time_capture(&view)?;
    let still = bench.time_still_picks(&view, &pixels)?;
    let mover = Mover::new(&bench.scene, camera)?;
    let moved = bench.time_moved_picks(&mover, &pixels)?;
    let frames = bench.time_frames(&mover)?;

    let first_round = &still.results[..pixels.len().min(still.results.len())];
    let report = json!({
        "peer": "truepick",
        "version": format!("{} ({})", env!("CARGO_PKG_VERSION"), bench.device_name()),
        "workload": Path::new(&arguments.scene).file_stem().map(|stem| stem.to_string_lossy()),
        "first_pick_ms": first_pick_ms,
        "prepare_ms": prepare_ms,
        "capture_ms": capture_ms,
        "pick_us_median": still.median_us(),
        "pick_us_p99": still.p99_us(),
        "moved_pick_us_median": moved.median_us(),
        "frame_ms": frames.as_ref().map(|frames| frames.milliseconds),
        "frame_bytes_written": frames.as_ref().map(|frames| frames.bytes_written),
        "frame_commands": frames.as_ref().map(|frames| frames.commands),
        "frame_cpu_ms": frames.as_ref().map(|frames| frames.cpu_milliseconds),
        "peak_rss_mb": peak_rss_mb(),
        "answers": answers(&bench.scene, first_round),
        "moved_answers": answers(&bench.scene, &moved.results),
    });
    println!("{report}");
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// Through the ID buffer, confirmed and proved nearest.
    Id,
    /// The same, without the proof.
    Quick,
    /// By the ray cast alone.
    Ray,
}

/// The method, and the paths of three files.
struct Arguments {
    method: Method,
    scene: String,
    camera: String,
    pixels: String,
}

impl Arguments {
    fn parse() -> Result<Self> {
        const USAGE: &str = "usage: bench [--method id|quick|ray] SCENE CAMERA PIXELS";
        let words: Vec<String> = std::env::args().skip(1).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let method = match words[..] {
            [_, _, _] | ["--method", "id", _, _, _] => Method::Id,
            ["--method", "quick", _, _, _] => Method::Quick,
            ["--method", "ray", _, _, _] => Method::Ray,
            _ => return Err(USAGE.into()),
        };
        let [.., scene, camera, pixels] = words[..] else {
            return Err(USAGE.into());
        };
        Ok(Self {
            method,
            scene: scene.into(),
            camera: camera.into(),
            pixels: pixels.into(),
        })
    }
}

/// Reads a file of `x y` pairs.
fn read_pixels(path: &str) -> Result<Vec<UVec2>> {
    let mut numbers: Vec<u32> = Vec::new();
    for word in std::fs::read_to_string(path)?.split_whitespace() {
        numbers.push(word.parse()?);
    }
    Ok(numbers.chunks_exact(2).map(UVec2::from_slice).collect())
}

/// What every runner keeps of a pick.
#[derive(Clone, Copy)]
struct Answer {
    object: ObjectId,
    primitive: Option<u32>,
    point: DVec3,
}

impl Answer {
    fn of(hit: &Hit) -> Self {
        // The rest of the hit counts as used, so that the compiler does not leave its work out.
        let &Hit {
            object,
            primitive,
            point,
            ..
        } = black_box(hit);
        Self {
            object,
            primitive,
            point,
        }
    }
}

struct Bench {
    method: Method,
    /// `None` for the ray cast.
    picker: Option<Picker>,
    scene: Scene,
}

impl Bench {
    /// Loads the scene while another thread opens the device.
    fn open(path: &str, method: Method) -> Result<Self> {
        std::thread::scope(|scope| {
            let opening = scope.spawn(|| match method {
                Method::Id | Method::Quick => Picker::new(Options::default()).map(Some),
                Method::Ray => Ok(None),
            });
            let scene = Scene::open(path)?;
            let picker = opening.join().expect("opening a device does not panic")?;
            Ok(Self { method, picker, scene })
        })
    }

    /// A pick through the picker, or without one the ray cast. A refuted pick is an error.
    fn pick(&mut self, view: &View, pixel: UVec2) -> Result<Option<Answer>> {
        let Some(picker) = &mut self.picker else {
            return Ok(self.scene.cast(view, pixel)?.as_ref().map(Answer::of));
        };
        let mut query = Query::at(pixel);
        if self.method == Method::Quick {
            query = query.quick();
        }
        match &picker.query(&self.scene, view, query)? {
            Some(pick) if matches!(pick.verdict, Verdict::Refuted(_)) => Err(format!("refuted: {pick:?}").into()),
            Some(pick) => Ok(Some(Answer::of(&pick.hit))),
            None => Ok(None),
        }
    }

    /// The milliseconds to capture the whole id image, as a viewer's frame does. Each later pick still reads its texel
    /// and confirms it.
    fn time_capture(&mut self, view: &View) -> Result<Option<f64>> {
        let Some(picker) = &mut self.picker else {
            return Ok(None);
        };
        let start = Instant::now();
        picker.capture(&self.scene, view)?;
        Ok(Some(milliseconds_since(start)))
    }

    fn time_still_picks(&mut self, view: &View, pixels: &[UVec2]) -> Result<Samples<Option<Answer>>> {
        sample(STILL_ROUNDS * pixels.len(), |step| {
            self.pick(view, pixels[step % pixels.len()])
        })
    }

    /// Each sample is a move of the camera, a move of one object, and a pick.
    fn time_moved_picks(&mut self, mover: &Mover, pixels: &[UVec2]) -> Result<Samples<Option<Answer>>> {
        sample(MOVED_PICKS, |step| {
            let view = mover.go_to(&mut self.scene, step)?;
            self.pick(&view, pixels[step % pixels.len()])
        })
    }

    /// Each sample is the same two moves, and a plain picture with its ids, read back.
    fn time_frames(&mut self, mover: &Mover) -> Result<Option<Frames>> {
        let Some(picker) = &mut self.picker else {
            return Ok(None);
        };
        let mut style = Style::default();
        style.shadows = false;
        style.antialias = false;
        let frames = sample(FRAMES, |step| {
            let view = mover.go_to(&mut self.scene, step)?;
            picker.render(&self.scene, &view, &style)?;
            Ok(picker.last_cost())
        })?;
        let mut costs = frames.results.clone();
        costs.sort_by_key(|cost| cost.time);
        let median = costs[costs.len() / 2];
        Ok(Some(Frames {
            milliseconds: frames.median_us() / 1e3,
            bytes_written: median.bytes_written,
            commands: median.commands,
            cpu_milliseconds: median.time.as_secs_f64() * 1e3,
        }))
    }

    fn device_name(&self) -> String {
        match &self.picker {
            Some(picker) => format!("{}, {}", picker.device(), picker.device().driver),
            None => "ray cast".into(),
        }
    }
}

/// The median frame, and our own work for it before the submit.
struct Frames {
    milliseconds: f64,
    bytes_written: u64,
    commands: u32,
    cpu_milliseconds: f64,
}

/// Moves the camera and one object, as the harness prescribes.
struct Mover {
    camera: Camera,
    grip: Grip,
}

impl Mover {
    fn new(scene: &Scene, camera: Camera) -> Result<Self> {
        let last = scene.objects().last().ok_or("the scene is empty")?;
        let first_part = scene.find("part-0");
        let first_atom = scene.atom(last, 0);
        let object = first_part.or(first_atom).unwrap_or(last);
        Ok(Self {
            camera,
            grip: Grip::new(scene, [object])?,
        })
    }

    /// Moves the object to its place in a step, and returns the view then.
    fn go_to(&self, scene: &mut Scene, step: usize) -> Result<View> {
        let mut camera = self.camera;
        let amount = camera.eye.distance(camera.target) * (1 + step % MOVE_CYCLE) as f64;
        camera.eye.x += CAMERA_STEP * amount;
        self.grip.translate(scene, DVec3::Y * OBJECT_STEP * amount)?;
        Ok(camera.view(SIZE)?)
    }
}

/// What the steps of one phase took and gave.
struct Samples<T> {
    /// In microseconds, from the quickest to the slowest.
    sorted_us: Vec<f64>,
    /// In the order of the steps.
    results: Vec<T>,
}

impl<T> Samples<T> {
    fn median_us(&self) -> f64 {
        let count = self.sorted_us.len();
        (self.sorted_us[count / 2] + self.sorted_us[(count - 1) / 2]) / 2.0
    }

    fn p99_us(&self) -> f64 {
        self.sorted_us[self.sorted_us.len() * 99 / 100]
    }
}

/// Times `action(0)`, `action(1)`, … until `count` are done or the phase's time is up.
fn sample<T>(count: usize, mut action: impl FnMut(usize) -> Result<T>) -> Result<Samples<T>> {
    let mut times = Vec::with_capacity(count);
    let mut results = Vec::with_capacity(count);
    let phase_start = Instant::now();
    for step in 0..count {
        if step >= MIN_SAMPLES && phase_start.elapsed() >= PHASE_LIMIT {
            break;
        }
        let start = Instant::now();
        let result = black_box(action(step)?);
        times.push(start.elapsed().as_secs_f64() * 1e6);
        results.push(result);
    }
    times.sort_by(f64::total_cmp);
    Ok(Samples {
        sorted_us: times,
        results,
    })
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// The hits as the harness checks them, with null for a miss.
fn answers(scene: &Scene, hits: &[Option<Answer>]) -> Value {
    let mut answers = Vec::new();
    for hit in hits {
        answers.push(hit.and_then(|hit| answer(scene, hit)));
    }
    json!(answers)
}

/// The harness numbers an atom by its line, a part by the N of `part-N`, and a lone mesh 0.
fn answer(scene: &Scene, hit: Answer) -> Option<Value> {
    let description = scene.describe(hit.object)?;
    let part = description
        .name
        .and_then(|name| name.strip_prefix("part-")?.parse().ok());
    let number = description.atom.or(part).unwrap_or(0);
    Some(json!([number, hit.primitive, hit.point.to_array()]))
}

/// The most memory that the process has held. Only Linux says.
fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, after_label) = status.split_once("VmHWM:")?;
    let kilobytes: f64 = after_label.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}
