//! A scene has one unit and one way up. Files are converted when they join it, and when it is exported.

use truepick::glam::DVec3;
use truepick::{History, Node, Scene, Shape};

use super::folder::Folder;
use super::gltf::Gltf;

#[track_caller]
fn assert_size(scene: &Scene, expected: [f64; 3]) {
    let size = scene.bounds_of(scene.children(None)).size();
    let expected = DVec3::from(expected);
    assert!(size.abs_diff_eq(expected, 1e-6 * expected.length()), "{size}");
}

fn reopened(folder: &Folder, scene: &Scene, name: &str) -> Scene {
    scene.save(folder.path(name)).unwrap();
    Scene::open(folder.path(name)).unwrap()
}

/// A box of 1 × 2 × 3, as an STL or a 3MF in this unit.
fn block(folder: &Folder, name: &str, unit: Option<&str>) -> Scene {
    let mut scene = Scene::new();
    let shape = Shape::cuboid([1.0, 2.0, 3.0]).unwrap();
    scene.add(None, Node::new("block").shape(shape)).unwrap();
    scene.set_unit(unit).unwrap();
    reopened(folder, &scene, name)
}

#[test]
fn a_gltf_in_metres_stands_upright_in_millimetres_for_a_slicer() {
    let folder = Folder::new();
    let tile = folder.open("tile.glb", Gltf::tile().glb());
    assert_eq!(tile.unit(), Some("meter"));
    for name in ["a.stl", "a.3mf"] {
        assert_size(&reopened(&folder, &tile, name), [8000.0, 0.0, 8000.0]);
    }
}

#[test]
fn a_part_in_inches_is_in_metres_with_y_up_in_a_glb() {
    let folder = Folder::new();
    let part = block(&folder, "a.3mf", Some("inch"));
    assert_size(&part, [1.0, 2.0, 3.0]);
    assert_size(&reopened(&folder, &part, "a.glb"), [0.0254, 0.0762, 0.0508]);
    assert_size(&reopened(&folder, &part, "a.stl"), [25.4, 50.8, 76.2]);
}

#[test]
fn a_file_that_joins_is_converted_and_stays_so_when_saved() {
    let folder = Folder::new();
    let mut scene = block(&folder, "a.3mf", Some("inch"));
    let roots = scene.try_merge(block(&folder, "b.stl", None)).unwrap();
    let size = scene.bounds_of(roots).size();
    assert!(size.abs_diff_eq(DVec3::new(1.0, 2.0, 3.0) / 25.4, 1e-12), "{size}");

    scene.try_merge(folder.open("tile.glb", Gltf::tile().glb())).unwrap();
    for scene in [&scene, &reopened(&folder, &scene, "a.json")] {
        assert_eq!(scene.unit(), Some("inch"));
        assert_size(scene, [8.0 / 0.0254, 2.0, 8.0 / 0.0254]);
    }
}

#[test]
fn an_stl_counts_as_millimetres_once_a_file_with_a_unit_joins_and_until_that_is_undone() {
    let folder = Folder::new();
    let mut scene = block(&folder, "a.stl", None);
    let mut history = History::new();
    history
        .try_merge(&mut scene, block(&folder, "b.3mf", Some("inch")))
        .unwrap();
    assert_eq!(scene.unit(), Some("millimeter"));
    assert_size(&scene, [25.4, 50.8, 76.2]);
    history.undo(&mut scene).unwrap();
    assert_eq!(scene.unit(), None);
}

#[test]
fn a_chosen_unit_overrides_the_files_and_moves_nothing() {
    let folder = Folder::new();
    let mut tile = folder.open("tile.glb", Gltf::tile().glb());
    tile.set_unit(Some("mm")).unwrap();
    assert_size(&tile, [8.0, 8.0, 0.0]);
    assert_size(&reopened(&folder, &tile, "a.stl"), [8.0, 0.0, 8.0]);
    assert_size(&reopened(&folder, &tile, "a.glb"), [0.008, 0.008, 0.0]);
    assert!(
        tile.set_unit(Some("cubit"))
            .unwrap_err()
            .to_string()
            .contains("millimeter")
    );
}

#[test]
fn a_scan_keeps_its_heights_through_a_glb() {
    let folder = Folder::new();
    let scan = folder.open("a.csv", "x (m),y (m),z (m)\n0,0,0\n100,50,1.5\n");
    let glb = reopened(&folder, &scan, "a.glb");
    assert_size(&glb, [100.0, 1.5, 50.0]);
    assert_size(&reopened(&folder, &glb, "b.csv"), [100.0, 50.0, 1.5]);
}

#[test]
fn the_glb_of_an_emptied_scene_opens() {
    let folder = Folder::new();
    let mut scene = folder.open("tile.glb", Gltf::tile().glb());
    let root = scene.children(None).next().unwrap();
    scene.remove(root).unwrap();
    assert_eq!(reopened(&folder, &scene, "empty.glb").census().triangles, 0);
}
