use truepick::Camera;

use super::folder::{Folder, as_saved, assert_nothing_at, assert_refused, hit_at};
use super::gltf::Gltf;

/// Every key of version 1. It must open, with these answers, in every later release.
const VERSION_1: &str = r#"{"version": 1,
 "camera": {"eye": [0, 0, 10], "target": [0, 0, 0], "up": [0, 1, 0], "fov_y_degrees": 45, "near": 0.1, "far": 99},
 "nodes": [
  {"name": "ball", "sphere": {"radius": 1}, "color": [0.9, 0.3, 0.2], "locked": true},
  {"name": "rig", "translation": [0, 6, 0], "rotation": [0, 0, 1, 0], "scale": [2, 1, 1], "children": [
    {"name": "crate", "box": {"size": [2, 2, 2]}, "translation": [2, 0, -1], "double_sided": false},
    {"name": "pane", "mesh": {"positions": [[0, 0, 0], [-3, 0, 0], [0, 3, 0]], "normals": [[0, 0, 1], [0, 0, 1], [0, 0, 1]], "triangles": [[0, 1, 2]]}, "opacity": 0.3}]},
  {"name": "wire", "polyline": {"points": [[8, -1, 0], [8, 1, 0]], "width": 2}},
  {"name": "dots", "points": {"positions": [[-8, 0, 0]], "width": 5}},
  {"name": "ghost", "sphere": {"radius": 3}, "visible": false},
  {"name": "mist", "sphere": {"radius": 4}, "pickable": false},
  {"name": "pair", "model": "a.glb", "matrix": [0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 1, 0, 0, -6, 0, 1],
   "edits": [{"node": 1, "instance": 0, "removed": true}, {"node": 1, "instance": 1, "translation": [20, 0, 0]}]},
  {"name": "copy", "model": "a.glb", "branch": {"node": 1, "instance": 0}, "translation": [-5, -6, 0], "scale": [0.2, 0.2, 0.2]}]}"#;

#[test]
fn a_scene_file_of_version_1_opens_whole() {
    let folder = Folder::new();
    folder.write("a.glb", Gltf::tile().instanced().glb());
    let scene = folder.open("a.json", VERSION_1);
    let points = [
        [0.0, 0.0, 1.0],
        [-4.0, 6.2, 0.0],
        [1.0, 5.0, 0.0],
        [8.0, 0.5, 0.0],
        [-8.0, 0.0, 0.0],
        [5.2, -6.0, 0.0],
        [-6.2, -6.0, 0.0],
    ];
    let paths = points.map(|point| {
        hit_at(&scene, point)
            .1
            .path
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("/")
    });
    assert_eq!(
        paths,
        [
            "ball",
            "rig/crate",
            "rig/pane",
            "wire",
            "dots",
            "pair/root/tile",
            "copy"
        ]
    );
    assert_nothing_at(&scene, [-1.2, -6.0, 0.0]);
    assert!(scene.flags(scene.find("ball").unwrap()).unwrap().locked && scene.camera().unwrap().far == Some(99.0));
    for bytes in as_saved(VERSION_1) {
        assert_eq!(folder.open("a.json", bytes).objects().count(), scene.objects().count());
    }
}

#[test]
fn a_wrong_key_version_or_edit_is_named() {
    let file = |nodes: &str| format!("{{\"version\": 1,\n\"nodes\": [{nodes}]}}");
    assert_refused(
        "a.json",
        file(r#"{"sphere": {"radius": 1}, "colour": [1, 0, 0]}"#),
        "colour",
        Some(2),
    );
    assert_refused("a.json", r#"{"version": 99, "wormholes": []}"#, "version 99", None);
    assert_refused(
        "a.json",
        file(r#"{"name": "flat", "sphere": {"radius": 0}}"#),
        "\"flat\"",
        None,
    );
    assert_refused("a.json", file(r#"{"model": "gone.stl"}"#), "gone.stl", None);
    assert_refused(
        "a.json",
        file(&(r#"{"children": ["#.repeat(100_000) + &"]}".repeat(100_000))),
        "nested deeper",
        None,
    );
    let folder = Folder::new();
    let model = serde_json::json!(folder.write("a.glb", Gltf::tile().glb()));
    assert_refused(
        "a.json",
        file(&format!(
            r#"{{"model": {model}, "edits": [{{"node": 9, "visible": false}}]}}"#
        )),
        "node 9",
        None,
    );
    let error = Camera::open(folder.write(
        "camera.json",
        r#"{"eye": [0, 0, 1], "target": [0, 0, 0], "fov_y_degrees": 180}"#,
    ))
    .unwrap_err();
    assert!(error.to_string().contains("fov_y_degrees"));
}
