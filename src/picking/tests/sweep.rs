//! Both methods against the oracle, at every pixel of seeded random scenes.

use std::sync::OnceLock;

use glam::UVec2;

use super::hard_scenes;
use super::oracle::Oracle;
use super::paths::Path;
use crate::geometry::View;
use crate::interact::History;
use crate::query::{Agreement, Audit, IdImage, Pick, Proof, Verdict, audit_observed, resolve};
use crate::scene::Scene;
use crate::support::{device, edits};

const SIZE: [u32; 2] = [400, 300];
/// Each scene is drawn so often, with edits in between.
const FRAMES: u64 = 2;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse::<f64>().expect("a number") as u64)
}

/// What is wrong at a pixel, if anything.
fn judge(scene: &Scene, view: &View, oracle: &Oracle, pixel: UVec2, pick: Option<&Pick>) -> Result<(), &'static str> {
    let cast = scene.cast(view, pixel).unwrap();
    if !oracle.agrees(pixel, cast.as_ref()) {
        return Err("the ray cast is not the oracle's");
    }
    let place = |hit: crate::Hit| (hit.object, hit.primitive, hit.point);
    let Some(pick) = pick.filter(|pick| pick.is_drawn) else {
        return if pick.map(|pick| place(pick.hit)) == cast.map(place) {
            Ok(())
        } else {
            Err("the pick of an empty pixel is not what the ray meets first")
        };
    };
    if pick.verdict != Verdict::Confirmed {
        let names_the_first = pick.nearer.is_none_or(|nearer| Some(place(nearer)) == cast.map(place));
        return if names_the_first {
            Ok(())
        } else {
            Err("what is nearer is not what the ray meets first")
        };
    }
    // The cast is the oracle's, so a pick that equals it is too.
    if Some(place(pick.hit)) != cast.map(place) {
        return Err("a confirmed pick is not what the ray meets first");
    }
    let first = oracle.first(pixel).expect("the cast agrees with it");
    let gap = (view.in_view_space(pick.depth_point).z - first.depth).abs();
    let error = 2.0 * first.error;
    if (gap - error) * view.pixel_ray(pixel).direction.length() > pick.depth_bound && first.object == pick.hit.object {
        return Err("the depth point is further from the oracle's than its bound");
    }
    Ok(())
}

/// A frame's audit, and what is wrong at one of its pixels, if anything.
fn examine(scene: &Scene, view: &View, ids: &IdImage, oracle: &Oracle) -> (Audit, Option<String>) {
    let found = OnceLock::new();
    let audit = audit_observed(scene.world(), ids, |pixel, pick| {
        if let Err(fault) = judge(scene, view, oracle, pixel, pick) {
            found.get_or_init(|| (pixel, fault));
        }
    });
    if let Some((pixel, _)) = audit
        .rect
        .pixels()
        .zip(&audit.map)
        .find(|(_, it)| **it == Agreement::Disagree)
    {
        found.get_or_init(|| (pixel, "the audit disagrees"));
    }
    let report = found.into_inner().map(|(pixel, fault)| {
        let pick = resolve(scene.world(), ids, pixel, Proof::Full);
        let cast = scene.cast(view, pixel);
        format!(
            "{fault} at {pixel}\n  pick: {pick:?}\n  cast: {cast:?}\n  oracle: {:?}",
            oracle.first(pixel)
        )
    });
    (audit, report)
}

#[derive(Debug, Default)]
struct Totals {
    pixels: usize,
    covered: usize,
    edge: usize,
    ties: usize,
    bound_used_max: f64,
}

#[test]
fn maps_by_the_ray_cast_hold_exactly_what_each_lone_ray_meets() {
    for seed in 0..setting("SWEEP_MAPS", 150) {
        let (scene, camera) = hard_scenes::scene(seed);
        // The small one has many primitives for each pixel.
        for size in [[203, 150], [21, 18]] {
            let view = camera.view(size).unwrap();
            let maps = scene.cast_maps(&view, crate::Layers::all()).unwrap();
            for (at, pixel) in view.rect.pixels().enumerate() {
                let mapped = maps.legend.get(&maps.ids[at]);
                let mapped = mapped.map(|&object| (object, maps.points[at], maps.normals[at]));
                let cast = scene.cast(&view, pixel).unwrap();
                let cast = cast.map(|hit| (hit.object, hit.point, hit.normal.as_vec3()));
                assert_eq!(mapped, cast, "seed {seed} at {pixel} of {size:?}");
            }
        }
    }
}

/// The scenes take the paths in turn. `SWEEP_PIXELS` sets its length, and `SWEEP_SEED` its first scene.
#[test]
fn every_confirmed_pick_and_every_cast_is_what_the_oracle_meets_first() {
    let scenes = setting("SWEEP_PIXELS", 10_800_000).div_ceil(FRAMES * u64::from(SIZE[0] * SIZE[1]));
    let first_seed = setting("SWEEP_SEED", 0);
    let mut picker = device::picker();
    let mut totals = Totals::default();
    let mut faults = 0;
    for seed in first_seed..first_seed + scenes {
        let (mut scene, camera) = hard_scenes::scene(seed);
        let view = camera.view(SIZE).unwrap();
        let path = Path::ALL[seed as usize % Path::ALL.len()];
        path.force(&mut picker);
        let mut rng = fastrand::Rng::with_seed(seed);
        for frame in 0..FRAMES {
            let picker = &mut picker.0;
            let ((), oracle) = rayon::join(|| picker.capture(&scene, &view).unwrap(), || Oracle::new(&scene, &view));
            let ids = picker.ids.retained(scene.world(), &view).unwrap();
            let (audit, fault) = examine(&scene, &view, &ids, &oracle);
            if let Some(fault) = fault {
                println!("seed {seed}, {path:?}, frame {frame}: {fault}");
                faults += 1;
            }
            totals.pixels += audit.pixels;
            totals.covered += audit.hits;
            totals.edge += audit.edge;
            totals.ties += audit.ties;
            totals.bound_used_max = totals.bound_used_max.max(audit.bound_used_max);
            for _ in 0..6 {
                edits::edit(&mut rng, &mut scene, &mut History::new());
            }
        }
    }
    println!(
        "{}: {scenes} scenes, {faults} frames with a fault, {totals:?}",
        picker.device()
    );
    assert_eq!(faults, 0);
    assert!(totals.covered > totals.pixels / 5, "the scenes must fill the image");
    assert!(
        totals.ties > 0 && totals.edge - totals.ties < totals.pixels / 100,
        "ties must occur, and edge be rare"
    );
}
