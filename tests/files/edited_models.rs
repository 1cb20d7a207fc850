//! Models whose parts were renamed, coloured, reshaped, reparented or given children, and files in memory.

use serde_json::{Value, json};
use truepick::glam::{DMat4, DVec3};
use truepick::{Camera, ErrorKind, History, Intrinsics, Node, Ray, Scene, Shape};

use super::folder::{Folder, assert_refused, color_at, hit_at};
use super::gltf::Gltf;
use crate::support::edits::{edit, restructure, surfaces};
use crate::support::paper::{SIZE, ball, scene_of};

const TWO_MATERIALS: &str = "v 0 0 0\nv 2 0 0\nv 0 2 0\nv -2 0 0\nv 0 -2 0
usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\nusemtl a\nf 1 4 5\n";

fn version(folder: &Folder, scene: &Scene) -> Value {
    scene.save(folder.path("version.json")).unwrap();
    serde_json::from_slice::<Value>(&std::fs::read(folder.path("version.json")).unwrap()).unwrap()["version"].take()
}

#[test]
fn any_restructured_scene_is_saved_whole_and_undone_whole() {
    let folder = Folder::new();
    let mut tile = Gltf::tile().instanced();
    tile.json["nodes"][0]["translation"] = json!([0.1, 0.2, -3]);
    let files = [
        folder.write("a.glb", tile.glb()),
        folder.write("b.xyzr", "3 0 1 1\n-3 1 1 0.5\n0 3 1 0.7\n"),
        folder.write(
            "c.obj",
            "o one\nv 0 0 2\nv 2 0 2\nv 0 2 3\nf 1 2 3\no two\nv -2 0 1\nv 0 -2 1\nf 1 4 5\n",
        ),
    ];
    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut scene = Scene::new();
        for file in &files {
            scene.try_merge(Scene::open(file).unwrap()).unwrap();
        }
        let before = surfaces(&scene);
        let mut history = History::new();
        for _ in 0..14 {
            restructure(rng, &mut scene, &mut history);
            if seed % 2 == 0 {
                edit(rng, &mut scene, &mut history);
            }
        }
        scene.save(folder.path("saved.json")).unwrap();
        super::folder::keep(&folder.path("saved.json"), "SEED_FOLDER");
        let reopened = Scene::open(folder.path("saved.json")).unwrap();
        assert_eq!(reopened.objects().count(), scene.objects().count(), "seed {seed}");
        // Coincident copies tie by the order in which they were made, which a file does not keep.
        let places = |scene| {
            Vec::from_iter(
                surfaces(scene)
                    .iter()
                    .map(|line| line.split(" (").next().unwrap().to_owned()),
            )
        };
        assert!(places(&reopened) == places(&scene), "seed {seed}");
        assert!(seed % 2 == 0 || surfaces(&reopened) == surfaces(&scene), "seed {seed}");

        scene.save(folder.path("saved.glb")).unwrap();
        Scene::open(folder.path("saved.glb")).unwrap();
        while history.undo(&mut scene).unwrap().is_some() {}
        assert!(surfaces(&scene) == before, "seed {seed}");
    }
}

#[test]
fn a_glb_gets_a_parts_new_name_colour_shape_and_marker() {
    for gltf in [Gltf::tile(), Gltf::tile().instanced()] {
        let folder = Folder::new();
        let mut scene = folder.open("a.glb", gltf.glb());
        let part = scene
            .objects()
            .filter(|&object| scene.shape_data(object).is_some())
            .last()
            .unwrap();
        let on_part = scene.world_from_local(part).unwrap().translation;
        scene.set_name(part, "lid").unwrap();
        scene.set_color(part, Some([1.0, 0.0, 0.0])).unwrap();
        let marker = Node::new("marker").shape(Shape::cuboid([0.4; 3]).unwrap());
        let marker = scene.add(Some(part), marker).unwrap();
        scene.translate(marker, [0.0, 0.5, 0.0]).unwrap();
        let saved = |scene: &Scene| {
            scene.save(folder.path("b.glb")).unwrap();
            Scene::open(folder.path("b.glb")).unwrap()
        };

        let reopened = saved(&scene);
        let [red, green, _] = color_at(&reopened, (on_part - DVec3::Y * 0.5).into());
        assert!(red > 150 && green < 100);
        assert_eq!(hit_at(&reopened, on_part.into()).1.name.as_deref(), Some("lid"));
        let marker = reopened.find("marker").unwrap();
        assert_eq!(reopened.parent(marker), reopened.find("lid"));
        assert_eq!(
            reopened.world_from_local(marker).unwrap().translation,
            on_part + DVec3::Y * 0.5
        );

        scene.set_shape(part, Shape::cuboid([0.2; 3]).unwrap()).unwrap();
        let reopened = saved(&scene);
        let straight_down = |y: f64| {
            let origin = on_part + DVec3::new(0.0, y, 1.0);
            reopened
                .cast_ray(&Ray {
                    origin,
                    direction: DVec3::NEG_Z,
                })
                .map(|hit| (hit.distance * 10.0).round())
        };
        assert_eq!([0.0, -0.3].map(straight_down), [Some(9.0), None]);
    }
}

#[test]
fn a_colour_does_not_change_which_side_of_a_part_is_picked() {
    let mut scene = Scene::from_bytes("a.glb", Gltf::tile().glb()).unwrap();
    scene.set_color(scene.find("tile").unwrap(), Some([1.0; 3])).unwrap();
    let from_behind = Camera::new([0.0, 0.0, -10.0], [0.0; 3]).view(SIZE).unwrap();
    assert_eq!(scene.cast(&from_behind, [100, 100]), Ok(None));
}

#[test]
fn geometry_is_read_back_in_the_order_of_the_file() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n");
    let scene = folder.open("a.obj", format!("mtllib a.mtl\n{TWO_MATERIALS}"));
    for (number, point) in [[0.5, 0.5, 0.0], [-0.5, 0.5, 0.0], [-0.5, -0.5, 0.0]]
        .into_iter()
        .enumerate()
    {
        let (hit, _) = hit_at(&scene, point);
        let data = scene.shape_data(hit.object).unwrap();
        let sum: DVec3 = data.triangles[number]
            .map(|vertex| data.positions[vertex as usize])
            .iter()
            .sum();
        assert_eq!((hit.primitive, sum), (Some(number as u32), DVec3::from(point) * 4.0));
    }
}

#[test]
fn bytes_open_without_the_disk_and_errors_have_kinds() {
    let folder = Folder::new();
    let model = folder.write("a.obj", TWO_MATERIALS);
    let scene = Scene::from_bytes("b.OBJ", TWO_MATERIALS).unwrap();
    hit_at(&scene, [0.5, 0.5, 0.0]);
    scene.save(folder.path("b.glb")).unwrap();
    scene.save(folder.path("b.json")).unwrap();
    assert_eq!(Scene::open(folder.path("b.json")).unwrap().census(), scene.census());
    let naming = |model| json!({"version": 1, "nodes": [{"model": model}]}).to_string();
    for (error, kind) in [
        (Scene::open(&model).unwrap().to_bytes().err(), ErrorKind::BadFile),
        (scene.save(folder.path("b.dxf")).err(), ErrorKind::UnknownFormat),
        (scene.save(folder.path("no/b.glb")).err(), ErrorKind::FileNotFound),
        (
            Scene::from_bytes(folder.path("c.json"), naming(model.to_str())).err(),
            ErrorKind::FileNotFound,
        ),
        (
            Scene::open(folder.write("d.json", naming(Some("no.stl")))).err(),
            ErrorKind::FileNotFound,
        ),
        (Scene::open(folder.path("no.stl")).err(), ErrorKind::FileNotFound),
        (Scene::from_bytes("a.iges", "x").err(), ErrorKind::UnknownFormat),
        (Scene::from_bytes("a.ply", "x").err(), ErrorKind::BadFile),
    ] {
        assert_eq!(error.unwrap().kind(), kind);
    }
}

#[test]
fn only_what_is_new_makes_a_file_of_version_4() {
    let folder = Folder::new();
    let (mut scene, [object]) = scene_of([ball("ball", 1.0, [0.0; 3])]);
    scene.set_name(object, "other").unwrap();
    scene.set_color(object, Some([0.5; 3])).unwrap();
    scene.set_shape(object, Shape::cuboid([1.0; 3]).unwrap()).unwrap();
    assert_eq!(version(&folder, &scene), 1);

    let pose = DMat4::from_translation(DVec3::Z * 9.0) * DMat4::from_rotation_x(0.5);
    let camera = Camera::calibrated(Intrinsics::new(90.0, 80.0, 70.0, 60.0), pose).unwrap();
    scene.set_camera(Some(camera));
    assert_eq!(version(&folder, &scene), 4);
    let saved = Scene::open(folder.path("version.json")).unwrap().camera().unwrap();
    assert!(saved.projection == camera.projection && saved.camera_from_world().abs_diff_eq(pose, 1e-14));
}

#[test]
fn a_calibrated_camera_is_refused_by_the_name_of_what_is_wrong() {
    let pose = DMat4::from_translation(DVec3::Z);
    let file = |key: &str, value: Value| {
        let lens = json!({"fx": 9, "fy": 9, "cx": 4, "cy": 4, "k2": 0, "dist_coeffs": [0, 0]});
        let mut camera = json!({"intrinsics": lens, "camera_from_world": pose.to_cols_array()});
        match key.strip_prefix("intrinsics.") {
            Some(key) => camera["intrinsics"][key] = value,
            None => camera[key] = value,
        }
        json!({"version": 4, "camera": camera, "nodes": []}).to_string()
    };
    assert_eq!(
        Folder::new()
            .open("a.json", file("far", json!(5)))
            .camera()
            .unwrap()
            .far,
        Some(5.0)
    );
    for (key, value, words) in [
        ("intrinsics.s1", json!(0.01), "s1 is thin prism distortion"),
        ("intrinsics.skew", json!(1), "skew"),
        ("eye", json!([0, 0, 1]), "no eye"),
        (
            "camera_from_world",
            json!(pose.transpose().to_cols_array()),
            "row-major",
        ),
        ("camera_from_world", json!(pose.to_cols_array_2d()), "16 numbers"),
    ] {
        assert_refused("a.json", file(key, value), words, None);
    }
}

#[test]
fn a_sphere_keeps_the_paint_of_its_set_once_it_is_edited() {
    let beads = Shape::spheres([[0.0; 3]], [1.0]).unwrap();
    let (mut scene, [beads]) = scene_of([Node::new("beads").shape(beads).color([1.0, 0.0, 0.0]).opacity(0.5)]);
    let mut moved = scene.clone();
    moved.set_map_id(moved.atom(beads, 0).unwrap(), Some(1)).unwrap();
    for color in [None, Some([0.0, 0.0, 1.0])] {
        let [together, apart] = [&mut scene, &mut moved].map(|scene| {
            scene.set_color(beads, color).unwrap();
            color_at(scene, [0.0, 0.0, 1.0])
        });
        assert_eq!(together, apart);
    }
}

#[test]
fn a_skin_is_not_parted_from_its_joints_and_loses_the_move_of_one_that_is_removed() {
    let mut gltf = Gltf::tile();
    gltf.skin();
    gltf.json["nodes"][1]["name"] = json!("tile");
    let mut scene = Scene::from_bytes("a.glb", gltf.glb()).unwrap();
    let [tile, joint] = ["tile", "joint"].map(|name| scene.find(name).unwrap());
    let at_rest = scene.bounds_of([tile]);
    scene.translate(joint, [0.0, 5.0, 0.0]).unwrap();
    assert_ne!(scene.bounds_of([tile]), at_rest);
    assert!(scene.reparent(tile, None).is_err() && scene.reparent(joint, None).is_err());
    scene.remove(joint).unwrap();
    assert_eq!(scene.bounds_of([tile]), at_rest);
}
