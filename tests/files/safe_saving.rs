//! Nothing is lost or leaked by writing.

use serde_json::json;
use truepick::glam::DVec3;
use truepick::{Camera, Node, Scene, Shape};

use super::folder::Folder;
use super::gltf::Gltf;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const SECRET: &[u8] = b"a private note beside the folder";

fn scene_of(model: &str) -> String {
    json!({"version": 1, "nodes": [{"model": model}]}).to_string()
}

fn holds(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window == needle)
}

#[test]
fn a_glb_may_replace_itself_when_alone_but_not_a_model_of_a_scene() {
    let folder = Folder::new();
    let glb = folder.path("a.glb");
    folder.open("a.obj", TRIANGLE).save(&glb).unwrap();
    let mut lone = Scene::open(&glb).unwrap();
    lone.save(&glb).unwrap();

    let before = std::fs::read(&glb).unwrap();
    let holder = folder.open("a.json", scene_of("a.glb"));
    holder.save(folder.path("a.json")).unwrap();
    lone.try_merge(Scene::open(folder.path("a.obj")).unwrap()).unwrap();
    assert!(holder.save(&glb).is_err() && lone.save(&glb).is_err());
    assert_eq!(std::fs::read(&glb).unwrap(), before);
}

#[test]
fn a_scene_that_is_saved_through_a_link_opens_by_both_names() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("project")).unwrap();
    folder.write("project/a.obj", TRIANGLE);
    let scene = folder.open("project/real.json", scene_of("a.obj"));
    for (link, file) in [
        ("link.json", "project/real.json"),
        ("dangling.json", "project/new.json"),
    ] {
        std::os::unix::fs::symlink(file, folder.path(link)).unwrap();
        scene.save(folder.path(link)).unwrap();
        assert!(folder.path(link).is_symlink());
        for name in [link, file] {
            assert_eq!(
                Scene::open(folder.path(name)).unwrap().bounds(),
                scene.bounds(),
                "{name}"
            );
        }
    }
}

#[test]
fn from_outside_its_folder_a_gltf_brings_only_images_that_decode_and_buffers_that_its_geometry_reads() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("download")).unwrap();
    folder.write("private.txt", SECRET);
    std::os::unix::fs::symlink("../private.txt", folder.path("download/link.png")).unwrap();
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("shared.bin", bytemuck::bytes_of(&corners));
    image::RgbaImage::new(2, 2).save(folder.path("shared.png")).unwrap();
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 3}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 1, "byteLength": SECRET.len()}],
        "buffers": [{"uri": "../shared.bin", "byteLength": 36}, {"uri": "..%2Fprivate.txt", "byteLength": SECRET.len()}],
        "images": [{"uri": "../private.txt"}, {"uri": "link.png"}, {"uri": "../shared.png"}, {"bufferView": 1}],
    });
    let scene = folder.open("download/a.gltf", gltf.to_string());
    let said = scene.save(folder.path("out.glb")).unwrap();

    let bytes = std::fs::read(folder.path("out.glb")).unwrap();
    assert!(!holds(&bytes, SECRET) && holds(&bytes, &std::fs::read(folder.path("shared.png")).unwrap()));
    assert_eq!(Scene::open(folder.path("out.glb")).unwrap().bounds(), scene.bounds());
    let taken: Vec<_> = said.iter().filter(|note| note.contains("taken along")).collect();
    assert!(
        said.len() == 5 && taken.len() == 2 && taken.iter().all(|note| note.contains("shared")),
        "{said:?}"
    );
}

#[test]
fn a_glb_keeps_survey_coordinates_beside_a_row_of_zeros_and_reports_what_it_must_round() {
    let folder = Folder::new();
    let place = DVec3::new(500_010.111, 5_400_010.222, 30.0);
    let saved = |stray: DVec3| {
        let points = [place, place + DVec3::X, place + DVec3::Y, place + 1.0, stray];
        let mut scene = Scene::new();
        scene
            .add(None, Node::new("scan").shape(Shape::points(points, 3.0).unwrap()))
            .unwrap();
        scene.save(folder.path("out.glb")).unwrap()
    };
    assert_eq!(saved(DVec3::ZERO), [""; 0]);
    let view = Camera::new(place + DVec3::Z * 10.0, place).view([101, 101]).unwrap();
    let hit = Scene::open(folder.path("out.glb"))
        .unwrap()
        .cast(&view, [50, 50])
        .unwrap()
        .unwrap();
    assert!(hit.point.distance(place) < 1e-6, "{}", hit.point);
    assert!(saved(DVec3::splat(0.123))[0].contains("round by"));
}

#[test]
fn a_glb_reports_a_width_that_it_would_not_open_with() {
    let folder = Folder::new();
    for (width, losses) in [(1.0, 0), (9.0, 1)] {
        let mut scene = Scene::new();
        scene
            .add(
                None,
                Node::new("pipe").shape(Shape::polyline([DVec3::ZERO, DVec3::X], width).unwrap()),
            )
            .unwrap();
        let lost = scene.save(folder.path("out.glb")).unwrap();
        assert!(
            lost.len() == losses && lost.iter().all(|loss| loss.contains("width of 9")),
            "{lost:?}"
        );
    }
}

#[test]
fn a_glb_does_not_grow_as_an_instance_is_moved_and_saved_again() {
    let folder = Folder::new();
    let path = folder.write("a.glb", Gltf::tile().instanced().glb());
    let mut sizes = Vec::new();
    for step in 0..4 {
        let mut scene = Scene::open(&path).unwrap();
        let instance = scene.objects().last().unwrap();
        assert_eq!(
            scene.world_from_local(instance).unwrap().translation,
            DVec3::new(5.0, step.into(), 0.0)
        );
        scene.translate(instance, DVec3::Y).unwrap();
        scene.save(&path).unwrap();
        sizes.push(path.metadata().unwrap().len());
    }
    assert_eq!(sizes, [sizes[0]; 4]);
}
