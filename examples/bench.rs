//! `bench [--method id|quick|ray] SCENE CAMERA PIXELS`: this crate's runner for the benchmark in benches/peers/.
//!
//! It uses only the public API, and prints one JSON line. docs/performance.md explains the figures.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use truepick::glam::{DVec3, UVec2};
use truepick::{Camera, Grip, Hit, Options, Picker, Query, Scene, Style, Verdict, View};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [1280, 720];
const PHASE: Duration = Duration::from_secs(8);

/// Times `action(0)`, `action(1)`, … and returns the sorted microseconds and the results.
fn sample<T>(count: usize, mut action: impl FnMut(usize) -> Result<T>) -> Result<(Vec<f64>, Vec<T>)> {
    let (mut times, mut results, began) = (Vec::with_capacity(count), Vec::with_capacity(count), Instant::now());
    for step in (0..count).take_while(|&step| step < 3 || began.elapsed() < PHASE) {
        let start = Instant::now();
        let result = black_box(action(step)?);
        times.push(start.elapsed().as_secs_f64() * 1e6);
        results.push(result);
    }
    times.sort_by(f64::total_cmp);
    Ok((times, results))
}

fn median(sorted: &[f64]) -> f64 {
    (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0
}

/// A pick through the picker, or without one the ray cast.
fn pick(
    picker: &mut Option<Picker>,
    scene: &Scene,
    view: &View,
    pixel: UVec2,
    query: fn(UVec2) -> Query,
) -> Result<Option<Hit>> {
    let Some(picker) = picker else {
        return Ok(scene.cast(view, pixel)?);
    };
    match picker.query(scene, view, query(pixel))? {
        Some(pick) if matches!(pick.verdict, Verdict::Refuted(_)) => Err(format!("refuted: {pick:?}").into()),
        pick => Ok(pick.map(|pick| pick.hit)),
    }
}

/// The harness numbers an atom by its line, a part by the N of `part-N`, and a lone mesh 0.
fn answers(scene: &Scene, hits: &[Option<Hit>]) -> Value {
    let answer = |hit: Hit| {
        let it = scene.describe(hit.object)?;
        let part = it.name.and_then(|name| name.strip_prefix("part-")?.parse().ok());
        Some(json!([
            it.atom.or(part).unwrap_or(0),
            hit.primitive,
            hit.point.to_array()
        ]))
    };
    hits.iter().map(|hit| json!(hit.and_then(answer))).collect()
}

fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status
            .split_once("VmHWM:")?
            .1
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()?
            / 1024.0,
    )
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (method, path, camera, pixels) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [scene, camera, pixels] => ("id", scene, camera, pixels),
        ["--method", method @ ("id" | "quick" | "ray"), scene, camera, pixels] => (method, scene, camera, pixels),
        _ => return Err("usage: bench [--method id|quick|ray] SCENE CAMERA PIXELS".into()),
    };
    let query: fn(UVec2) -> Query = if method == "quick" {
        |pixel| Query::at(pixel).quick()
    } else {
        Query::at
    };
    let camera = Camera::open(camera)?;
    let numbers: Vec<u32> = std::fs::read_to_string(pixels)?
        .split_whitespace()
        .map(str::parse)
        .collect::<std::result::Result<_, _>>()?;
    let pixels: Vec<_> = numbers.chunks_exact(2).map(UVec2::from_slice).collect();
    let first_pixel = *pixels.first().ok_or("there are no pixels")?;

    let start = Instant::now();
    let (mut scene, mut picker) = std::thread::scope(|scope| -> Result<_> {
        let device = scope.spawn(|| (method != "ray").then(|| Picker::new(Options::default())).transpose());
        Ok((
            Scene::open(path)?,
            device.join().expect("opening a device does not panic")?,
        ))
    })?;
    let view = camera.view(SIZE)?;
    pick(&mut picker, &scene, &view, first_pixel, query)?;
    let first_pick_ms = start.elapsed().as_secs_f64() * 1e3;

    // As a viewer's frame does. Each pick below still reads its texel and confirms it.
    let start = Instant::now();
    picker
        .as_mut()
        .map(|picker| picker.capture(&scene, &view))
        .transpose()?;
    let capture_ms = start.elapsed().as_secs_f64() * 1e3;
    let (still, hits) = sample(5 * pixels.len(), |step| {
        pick(&mut picker, &scene, &view, pixels[step % pixels.len()], query)
    })?;

    let last = scene.objects().last().ok_or("the scene is empty")?;
    let grip = Grip::new(&scene, [scene.find("part-0").or(scene.atom(last, 0)).unwrap_or(last)])?;
    let (moved, moved_hits) = sample(200, |step| {
        let (amount, mut camera) = (camera.eye.distance(camera.target) * (1 + step % 8) as f64, camera);
        camera.eye.x += 0.001 * amount;
        grip.translate(&mut scene, DVec3::Y * 0.0005 * amount)?;
        pick(
            &mut picker,
            &scene,
            &camera.view(SIZE)?,
            pixels[step % pixels.len()],
            query,
        )
    })?;

    let mut style = Style::default();
    (style.shadows, style.antialias) = (false, false);
    let frames = picker
        .as_mut()
        .map(|picker| sample(5, |_| Ok(picker.render(&scene, &view, &style).map(drop)?)))
        .transpose()?;
    let device = picker.as_ref().map_or("ray cast".into(), |picker| {
        format!("{}, {}", picker.device(), picker.device().driver)
    });
    let report = json!({
        "peer": "truepick",
        "version": format!("{} ({device})", env!("CARGO_PKG_VERSION")),
        "workload": Path::new(path).file_stem().map(|stem| stem.to_string_lossy()),
        "first_pick_ms": first_pick_ms,
        "capture_ms": picker.is_some().then_some(capture_ms),
        "pick_us_median": median(&still),
        "pick_us_p99": still[still.len() * 99 / 100],
        "moved_pick_us_median": median(&moved),
        "frame_ms": frames.map(|(times, _)| median(&times) / 1e3),
        "peak_rss_mb": peak_rss_mb(),
        "answers": answers(&scene, &hits[..pixels.len().min(hits.len())]),
        "moved_answers": answers(&scene, &moved_hits),
    });
    println!("{report}");
    Ok(())
}
