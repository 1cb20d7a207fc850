use serde_json::{Value, json};
use truepick::glam::DVec3;
use truepick::{Camera, Flags, History, Scene};

use super::folder::{Folder, assert_nothing_at, hit_at, keep};
use super::gltf::Gltf;
use crate::support::edits::{appearance, edit};
use crate::support::random;

/// Saves as GLB, and gives that file's JSON and scene, and what was lost.
fn through_glb(scene: &Scene) -> (Value, Scene, Vec<String>) {
    let folder = Folder::new();
    let lost = scene.save(folder.path("out.glb")).unwrap();
    keep(&folder.path("out.glb"), "GLB_FOLDER");
    let bytes = std::fs::read(folder.path("out.glb")).unwrap();
    let json = serde_json::Deserializer::from_slice(&bytes[20..])
        .into_iter()
        .next()
        .unwrap()
        .unwrap();
    (json, Scene::open(folder.path("out.glb")).unwrap(), lost)
}

fn mixed(folder: &Folder) -> Scene {
    let mut scene = Scene::new();
    for (name, bytes) in [
        ("a.glb", Gltf::tile().instanced().glb()),
        ("a.obj", super::meshes::OBJ.into()),
        ("a.pdb", super::molecules::PDB.into()),
    ] {
        scene.try_merge(folder.open(name, bytes)).unwrap();
    }
    scene
}

#[test]
fn any_edits_reopen_exactly_also_from_another_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("elsewhere")).unwrap();
    for seed in 0..40 {
        let (rng, mut scene, mut history) = (&mut fastrand::Rng::with_seed(seed), mixed(&folder), History::new());
        (0..3).for_each(|_| _ = scene.add(None, random::node(rng)));
        for name in ["a.json", "elsewhere/a.json"] {
            (0..12).for_each(|_| edit(rng, &mut scene, &mut history));
            assert!(scene.save(folder.path(name)).unwrap().is_empty());
            let reopened = Scene::open(folder.path(name)).unwrap();
            assert_eq!(appearance(&reopened), appearance(&scene), "seed {seed}");
            (scene, history) = (reopened, History::new());
        }
    }
    assert!(
        std::fs::read_to_string(folder.path("elsewhere/a.json"))
            .unwrap()
            .contains("\"../a.glb\"")
    );
}

#[test]
fn a_gltf_keeps_everything_but_the_transform_that_changed() {
    let mut gltf = Gltf::tile();
    gltf.json["nodes"][1]["extras"] = json!({"part number": 12_345_678_901_234_567_890u64, "tolerance": 0.1});
    (gltf.json["extensions"], gltf.json["extensionsUsed"]) =
        (json!({"ACME_notes": {"a": [1, 2]}}), json!(["ACME_notes"]));
    let mut scene = Folder::new().open("a.gltf", gltf.text(None));
    scene.translate(scene.find("tile").unwrap(), DVec3::X * 5.0).unwrap();
    let (mut json, reopened, lost) = through_glb(&scene);
    gltf.json["nodes"][1]["translation"] = json!([5.0, 0.0, 0.0]);
    json.as_object_mut().unwrap().remove("buffers");
    assert_eq!((json, lost), (gltf.json, vec![]));
    assert_eq!(hit_at(&reopened, [8.0, 1.0, 0.0]).1.node, Some(1));
}

#[test]
fn a_moved_or_removed_instance_is_saved() {
    let mut scene = Folder::new().open("a.glb", Gltf::tile().instanced().glb());
    let [left, right] = [-6.0, 6.0].map(|x| hit_at(&scene, [x, 2.0, 0.0]).0.object);
    scene.remove(left).unwrap();
    scene.translate(right, DVec3::Y * 5.0).unwrap();
    let (_, reopened, _) = through_glb(&scene);
    assert_eq!(hit_at(&reopened, [6.0, 8.0, 0.0]).1.instance, Some(1));
    assert_nothing_at(&reopened, [-6.0, 2.0, 0.0]);
}

#[test]
fn other_sources_become_meshes_in_the_same_places_even_when_sheared() {
    let (rng, folder) = (&mut fastrand::Rng::with_seed(1), Folder::new());
    let (mut scene, view) = (
        Scene::demo(),
        Camera::new([3.0, 6.0, 20.0], [0.0; 3]).view([80, 60]).unwrap(),
    );
    for root in scene.try_merge(mixed(&folder)).unwrap() {
        scene
            .set_parent_from_local(root, random::transform(rng, 3.0) * random::transform(rng, 1.0))
            .unwrap();
    }
    let (_, reopened, lost) = through_glb(&scene);
    assert_eq!(lost, ["\"ground\" is locked, which GLB can't say"]);
    let points = |scene: &Scene| {
        (0..4800)
            .map(|at| {
                scene
                    .cast(&view, [at % 80, at / 80])
                    .unwrap()
                    .map_or(DVec3::ZERO, |hit| hit.point)
            })
            .collect::<Vec<_>>()
    };
    // A sphere's facets lie 0.4% of its radius inside it, which shows most at its rim.
    let moved = points(&scene)
        .into_iter()
        .zip(points(&reopened))
        .filter(|(a, b)| a.distance(*b) > 0.05)
        .count();
    assert!(moved < 20, "{moved} pixels");
}

#[test]
fn what_a_glb_cannot_hold_is_reported_and_a_failed_save_leaves_nothing_behind() {
    let (folder, mut flags) = (Folder::new(), Flags::default());
    let mut scene = folder.open("a.glb", Gltf::tile().glb());
    flags.visible = false;
    scene.set_flags(scene.find("tile").unwrap(), flags).unwrap();
    assert_eq!(through_glb(&scene).2, ["\"tile\" is hidden, which GLB can't say"]);
    std::fs::create_dir(folder.path("taken.json")).unwrap();
    for name in ["a.obj", "gone/a.json", "taken.json"] {
        assert!(scene.save(folder.path(name)).unwrap_err().to_string().contains(name));
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_skin_stays_moved_by_a_parent_that_its_joints_do_not_share() {
    let (folder, mut gltf) = (Folder::new(), Gltf::tile());
    gltf.skin();
    (gltf.json["nodes"][0]["children"], gltf.json["scenes"][0]["nodes"]) = (json!([1]), json!([0, 2]));
    let mut scene = folder.open("a.glb", gltf.glb());
    scene.translate(scene.find("root").unwrap(), [5.0, 0.0, 0.0]).unwrap();
    scene.save(folder.path("a.json")).unwrap();
    hit_at(&Scene::open(folder.path("a.json")).unwrap(), [8.0, 1.0, 0.0]);
    scene.remove(scene.find("joint").unwrap()).unwrap();
    let (json, _, lost) = through_glb(&scene);
    assert!(
        lost[0].contains("lost a joint") && lost[1].contains("by its joints alone"),
        "{lost:?}"
    );
    assert_eq!(json["scenes"][0]["nodes"], json!([0, 2]));
}

#[test]
fn a_root_that_gains_a_parent_leaves_the_other_scenes() {
    let mut gltf = Gltf::tile();
    gltf.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [0]}]);
    let mut scene = Folder::new().open("a.glb", gltf.glb());
    let holder = scene.children(None).next().unwrap();
    scene.translate(holder, DVec3::X).unwrap();
    let (json, _, lost) = through_glb(&scene);
    assert_eq!((&json["scenes"], lost.len()), (&json!([{"nodes": [2]}, {}]), 1));
}
