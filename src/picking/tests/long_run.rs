//! Memory and Vulkan objects stay level, however long a picker is used.

use std::sync::Arc;

use crate::support::{faults, paper, random};
use crate::{Drag, DragMode, Grip, Options, Picker, Scene, Style, Verdict};

fn resident_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
}

#[test]
fn a_hundred_thousand_mixed_steps_leave_memory_and_objects_level() {
    // Alone, so that no other test's memory is counted, and without the layer, which keeps records of its own.
    let Some(_) = faults::alone() else { return };
    let (rng, mut picker, mut scene) = (&mut fastrand::Rng::with_seed(9), Picker::new(Options::default()).unwrap(), Scene::new());
    let (mut view, mut objects, mut tickets, mut levels, mut dragged) = (paper::view(), Vec::new(), Vec::new(), Vec::new(), 0);
    for step in 1..=100_000 {
        let pixel = [rng.u32(..view.rect.max.x), rng.u32(..view.rect.max.y)];
        match rng.u16(..1000) {
            0..100 if objects.len() < 40 => objects.push(scene.add(None, random::node(rng)).unwrap()),
            0..150 if objects.len() > 20 => _ = scene.remove(objects.swap_remove(rng.usize(..objects.len()))).unwrap(),
            150..160 => view = paper::camera().view([rng.u32(1..200), rng.u32(1..200)]).unwrap(),
            160..165 => _ = picker.capture(&scene, &view).unwrap(),
            165 => _ = picker.render(&scene, &view, &Style { shadows: false, ..Style::default() }).unwrap(),
            200..300 => tickets.push(picker.request(&scene, &view, pixel).unwrap()),
            300..330 => tickets.drain(..).for_each(|ticket| _ = picker.poll(&ticket).unwrap()),
            kind => {
                let Some(pick) = picker.pick(&scene, &view, pixel).unwrap() else { continue };
                assert!(!matches!(pick.verdict, Verdict::Refuted(_)), "step {step}: {pick:?}");
                if kind % 3 == 0 {
                    let mut drag = Drag::begin(&view, &pick, DragMode::Plane).unwrap();
                    Grip::new(&scene, [pick.hit.object]).unwrap().follow(&mut scene, &mut drag, view.rect.max.as_dvec2() * rng.f64()).unwrap();
                    dragged += 1;
                }
            }
        }
        if step / 10_000 > levels.len() {
            // Each Vulkan object and each allocation holds the device once.
            levels.push((Arc::strong_count(&picker.renderer.queue.device), resident_mib().round()));
        }
    }
    println!("Vulkan objects and resident MiB after each 10,000 steps: {levels:?}");
    let most = |part: &[(usize, f64)]| part.iter().fold((0, 0.0), |most, level| (level.0.max(most.0), level.1.max(most.1)));
    let (early, late) = (most(&levels[..4]), most(&levels[4..]));
    // Batches in flight come and go, a few objects each. One leak in a thousand steps would add sixty.
    assert!(dragged > 1000 && late.0 <= early.0 + 30 && late.1 <= early.1 * 1.1, "{levels:?}");
}
