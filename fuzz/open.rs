//! Opens the input as a file with the extension in `FUZZ_EXTENSION`, then poses, picks, edits, saves and reopens it.

#![no_main]

use truepick::glam::DVec3;
use truepick::{Layers, Node, Query, Region, Scene, Snap};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let extension = std::env::var("FUZZ_EXTENSION").expect("scripts/fuzz sets it");
    let folder = std::env::temp_dir().join(format!("truepick-fuzz-{}", std::process::id()));
    let path = folder.join(format!("input.{extension}"));
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(&path, bytes))
        .expect("the folder is writable");
    let Ok(mut scene) = Scene::open(&path) else { return };
    scene.set_time(Some(0.5)).expect("the time is finite");
    if let Ok(view) = scene.default_camera([9, 9]).view([9, 9]) {
        scene.select_through(&view, &Region::rect([2, 2], [5, 5]), |_| true);
        scene
            .cast_query(&view, Query::at([4, 4]).radius(2.0).snap(Snap::Edge))
            .expect("the pixel is inside");
        _ = scene.cast_maps(&view, Layers::all());
        for hit in scene
            .cast_all(&view, [4, 4])
            .expect("the pixel is inside")
            .into_iter()
            .take(2)
        {
            assert!(scene.describe(hit.object).is_some());
            scene.point_values(hit.object, hit.primitive.unwrap_or(0));
            _ = (scene.translate(hit.object, DVec3::ONE), scene.duplicate(hit.object));
            _ = (
                scene.set_color(hit.object, Some([1.0; 3])),
                scene.set_name(hit.object, "a"),
            );
            _ = scene.add(Some(hit.object), Node::new("marker"));
        }
    }
    if scene.save(folder.join("saved.json")).is_ok() {
        Scene::open(folder.join("saved.json")).expect("what was saved opens");
    }
    for name in ["saved.glb", "saved.las", "saved.laz", "saved.ply", "saved.csv"] {
        _ = scene.save(folder.join(name));
    }
    // Spheres make thousands of triangles each.
    if scene.census().spheres == 0 {
        _ = scene.save(folder.join("saved.stl"));
        _ = scene.save(folder.join("saved.3mf"));
    }
});
