//! Memory and Vulkan objects stay level, however long a picker is used.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::query::Query;
use crate::support::{faults, paper, random};
use crate::{Drag, DragMode, Grip, Options, Picker, Scene, Style, Verdict};

/// Counts the bytes of Rust's heap, which the driver's own is not part of.
struct Counting(AtomicUsize);

#[global_allocator]
static HEAP: Counting = Counting(AtomicUsize::new(0));

// SAFETY: it only counts what it passes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(block, layout) }
    }
}

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status
        .split_once("VmRSS:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn a_hundred_thousand_mixed_steps_leave_memory_and_objects_level() {
    // Alone, so that no other test's memory is counted, and without the layer, which keeps records of its own.
    let Some(_) = faults::alone() else { return };
    let (rng, mut picker, mut scene) = (
        &mut fastrand::Rng::with_seed(9),
        Picker::new(Options::default()).unwrap(),
        Scene::new(),
    );
    let (mut view, mut objects, mut tickets, mut levels, mut dragged) =
        (paper::view(), Vec::new(), Vec::new(), Vec::new(), 0);
    for step in 0..110_000 {
        if step % 10_000 == 9_999 {
            // Each level is taken in the same state, with an empty scene.
            (view, _) = (paper::view(), tickets.drain(..));
            objects.drain(..).for_each(|object| scene.remove(object).unwrap());
            picker.capture(&scene, &view).unwrap();
            // Each Vulkan object and each allocation holds the device once.
            levels.push([
                Arc::strong_count(&picker.ids.renderer.queue.device),
                HEAP.0.load(Relaxed) / 1024,
                resident_kib(),
            ]);
        }
        let pixel = [rng.u32(..view.rect.max.x), rng.u32(..view.rect.max.y)];
        match rng.u16(..1000) {
            0..100 if objects.len() < 40 => objects.push(scene.add(None, random::node(rng)).unwrap()),
            0..150 if objects.len() > 20 => scene.remove(objects.swap_remove(rng.usize(..objects.len()))).unwrap(),
            150..160 => view = paper::camera().view([rng.u32(1..200), rng.u32(1..200)]).unwrap(),
            160..165 => picker.capture(&scene, &view).unwrap(),
            165 => {
                _ = picker
                    .render(
                        &scene,
                        &view,
                        &Style {
                            shadows: false,
                            ..Style::default()
                        },
                    )
                    .unwrap()
            }
            200..300 => tickets.push(picker.request_query(&scene, &view, Query::at(pixel)).unwrap()),
            300..330 => tickets.drain(..).for_each(|ticket| _ = picker.poll(&ticket).unwrap()),
            kind => {
                let Some(pick) = picker.pick(&scene, &view, pixel).unwrap() else {
                    continue;
                };
                assert!(!matches!(pick.verdict, Verdict::Refuted(_)), "step {step}: {pick:?}");
                if kind % 3 == 0 {
                    let mut drag = Drag::begin(&view, &pick, DragMode::Plane).unwrap();
                    Grip::new(&scene, [pick.hit.object])
                        .unwrap()
                        .follow(&mut scene, &mut drag, view.rect.max.as_dvec2() * rng.f64())
                        .unwrap();
                    dragged += 1;
                }
            }
        }
    }
    println!("Vulkan objects, heap KiB and resident KiB after each 10,000 steps: {levels:?}");
    // Readback slots hold on to the last few shapes that they drew, so the least of five levels is taken.
    let least = |part: &[[usize; 3]]| [0, 1, 2].map(|column| part.iter().map(|level| level[column]).min().unwrap());
    let ([objects, heap, resident], last) = (least(&levels[..5]), least(&levels[6..]));
    // There may be a few more batches and readback slots. One byte a step would be sixty KiB.
    assert!(
        dragged > 1000 && last[0] <= objects + 30 && last[1] <= heap + 50,
        "{levels:?}"
    );
    // This also holds the driver's caches, and a software driver's device memory.
    assert!(last[2] <= resident * 3 / 2, "{levels:?}");
}
