//! Edits of what a model file brought.

use serde_json::json;
use truepick::glam::DVec3;
use truepick::{Grip, History, ObjectId, Scene, Style};

use super::folder::{Folder, hit_at};
use super::gltf::Gltf;
use crate::support::device::picker;
use crate::support::paper::{CENTRE, SIZE, view};

/// In one second the tile grows to twice its size and rises by 3.
fn growing_tile(folder: &Folder) -> (Scene, ObjectId) {
    let mut gltf = Gltf::tile();
    let times = gltf.floats("SCALAR", &[0.0, 1.0]);
    let scales = gltf.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    let places = gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 3.0, 0.0]);
    let channel = |sampler, path| json!({"sampler": sampler, "target": {"node": 1, "path": path}});
    gltf.json["animations"] = json!([{
        "samplers": [{"input": times, "output": scales}, {"input": times, "output": places}],
        "channels": [channel(0, "scale"), channel(1, "translation")],
    }]);
    let scene = folder.open("a.glb", gltf.glb());
    let tile = scene.find("tile").unwrap();
    (scene, tile)
}

fn scale_and_place(scene: &mut Scene, time: Option<f64>) -> (f64, [f64; 3]) {
    scene.set_time(time).unwrap();
    let transform = scene.parent_from_local(scene.find("tile").unwrap()).unwrap();
    (transform.matrix3.x_axis.x, transform.translation.to_array())
}

#[test]
fn a_node_follows_its_animation_again_once_its_move_is_undone_at_another_time() {
    let (mut scene, tile) = growing_tile(&Folder::new());
    let mut history = History::new();
    let grip = Grip::new(&scene, [tile]).unwrap();
    grip.translate(&mut scene, DVec3::X).unwrap();
    history.commit(&scene, grip);
    assert_eq!(scale_and_place(&mut scene, Some(0.5)), (1.5, [1.0, 0.0, 0.0]));
    history.undo(&mut scene).unwrap();
    assert_eq!(scale_and_place(&mut scene, Some(1.0)), (2.0, [0.0, 3.0, 0.0]));
}

#[test]
fn a_part_keeps_its_animation_in_a_glb_under_another_parent_and_a_copy_says_that_it_does_not() {
    let folder = Folder::new();
    let (mut scene, tile) = growing_tile(&folder);
    let shelf = scene.add(None, truepick::Node::new("shelf")).unwrap();
    scene.reparent(tile, Some(shelf)).unwrap();
    scene.remove(scene.find("root").unwrap()).unwrap();
    assert_eq!(scene.save(folder.path("b.glb")), Ok(vec![]));
    let mut reopened = Scene::open(folder.path("b.glb")).unwrap();
    assert_eq!(scale_and_place(&mut reopened, Some(1.0)), (2.0, [0.0, 3.0, 0.0]));
    assert_eq!(reopened.parent(reopened.find("tile").unwrap()), reopened.find("shelf"));

    scene.duplicate(tile).unwrap();
    assert!(scene.save(folder.path("b.glb")).unwrap()[0].contains("without its animation"));
}

#[test]
fn a_node_that_comes_back_at_another_time_takes_that_pose() {
    let (mut scene, tile) = growing_tile(&Folder::new());
    let mut history = History::new();
    history.remove(&mut scene, [tile]).unwrap();
    scene.set_time(Some(1.0)).unwrap();
    history.undo(&mut scene).unwrap();
    assert_eq!(scene.parent_from_local(tile).unwrap().translation.y, 3.0);
}

#[test]
fn a_move_in_a_pose_saves_the_place_and_not_the_posed_scale() {
    let folder = Folder::new();
    let (mut scene, tile) = growing_tile(&folder);
    scene.set_time(Some(1.0)).unwrap();
    scene.translate(tile, DVec3::X).unwrap();
    for name in ["b.json", "b.glb"] {
        scene.save(folder.path(name)).unwrap();
        let mut reopened = Scene::open(folder.path(name)).unwrap();
        assert_eq!(scale_and_place(&mut reopened, None), (1.0, [1.0, 3.0, 0.0]), "{name}");
    }
    let mut reopened = Scene::open(folder.path("b.json")).unwrap();
    assert_eq!(scale_and_place(&mut reopened, Some(1.0)), (2.0, [1.0, 3.0, 0.0]));
}

#[test]
fn a_scene_is_saved_in_the_lowest_version_that_holds_it() {
    let folder = Folder::new();
    let (mut scene, tile) = growing_tile(&folder);
    let holder = scene.children(None).next().unwrap();
    for (object, version) in [(holder, 1), (tile, 5)] {
        scene.translate(object, DVec3::X).unwrap();
        scene.save(folder.path("b.json")).unwrap();
        let text = std::fs::read_to_string(folder.path("b.json")).unwrap();
        assert!(text.starts_with(&format!("{{\"version\":{version},")), "{text}");
    }
}

#[test]
fn an_atom_keeps_its_colour_when_it_is_moved() {
    for (name, text) in [("a.xyzr", "0 0 0 1.52\n"), ("a.xyz", "1\n\nO 0 0 0\n")] {
        let mut scene = Folder::new().open(name, text);
        let color_at_centre = |scene: &Scene| {
            let picture = picker().render(scene, &view(), &Style::default()).unwrap();
            picture.rgba.as_chunks::<4>().0[(CENTRE[1] * SIZE[0] + CENTRE[0]) as usize]
        };
        let before = color_at_centre(&scene);
        let (hit, _) = hit_at(&scene, [0.0, 0.0, 1.52]);
        scene.translate(hit.object, DVec3::X * 1e-6).unwrap();
        let after = color_at_centre(&scene);
        assert!(
            before.iter().zip(after).all(|(old, new)| old.abs_diff(new) <= 1),
            "{name}: {before:?}, {after:?}"
        );
    }
}

#[test]
fn a_mark_follows_a_skin() {
    let mut gltf = Gltf::tile();
    let times = gltf.floats("SCALAR", &[0.0, 1.0]);
    let places = gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0]);
    gltf.json["animations"] = json!([{
        "samplers": [{"input": times, "output": places}],
        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}],
    }]);
    gltf.skin();
    let mut scene = Folder::new().open("a.glb", gltf.glb());
    let (hit, _) = hit_at(&scene, [1.0, 0.0, 0.0]);
    let mark = truepick::Gauge::default().mark_hit(&scene, &hit).unwrap();
    scene.set_time(Some(0.5)).unwrap();
    assert!(
        mark.followed(&scene)
            .unwrap()
            .point
            .distance(hit.point + DVec3::Z * 2.0)
            < 1e-9
    );
}
