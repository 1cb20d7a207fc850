//! What a release saved still opens whole. tests/released/README.md describes the files.

use std::path::{Path, PathBuf};

use truepick::{Camera, Scene};

/// A line for each object and for each ray that hits, at rest and in a pose.
fn contents(mut scene: Scene) -> Vec<String> {
    let view = Camera::new([0.3, 0.2, 30.0], [0.0; 3]).view([40, 30]).unwrap();
    let mut lines = vec![format!(
        "camera {:?}",
        scene.camera().map(|camera| (camera.eye, camera.target))
    )];
    for time in [None, Some(1.0)] {
        scene.set_time(time).unwrap();
        for object in scene.objects() {
            let flags = scene.flags(object).unwrap();
            let flags = [flags.visible, flags.pickable, flags.locked];
            let transform = scene.world_from_local(object).unwrap().to_cols_array();
            // Adding 100 keeps the sign of a rounded zero out of the text.
            lines.push(format!(
                "{:?} {flags:?} {:.6?}",
                scene.name(object),
                transform.map(|number| number + 100.0)
            ));
        }
        for pixel in (0..30).flat_map(|y| (0..40).map(move |x| [x, y])) {
            if let Some(hit) = scene.cast(&view, pixel).unwrap() {
                let label = scene.label(hit.object).unwrap();
                lines.push(format!("{pixel:?} {label:?} {:?} {:.6}", hit.primitive, hit.distance));
            }
        }
    }
    lines
}

/// The first release took wedge.stl's two solids, of one triangle each, for one object.
fn with_one_wedge<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let as_one = |line: &str| {
        line.replace(r#""wedge" Some(0)"#, r#""wedge.stl" Some(0)"#)
            .replace(r#""shim" Some(0)"#, r#""wedge.stl" Some(1)"#)
    };
    let mut lines: Vec<String> = lines.map(as_one).collect();
    lines.dedup();
    lines
}

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn seen_by_release(name: &str) -> String {
    std::fs::read_to_string(released(&format!("{name}.txt"))).unwrap()
}

#[test]
fn a_scene_file_and_a_glb_of_version_1_hold_what_their_release_saw() {
    for name in ["version-1.json", "version-1.glb"] {
        let expected = seen_by_release(name);
        let found = contents(Scene::open(released(name)).unwrap());
        let found = with_one_wedge(found.iter().map(String::as_str));
        let expected = with_one_wedge(expected.lines());
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!(found, expected, "{name}");
        }
        assert_eq!(found.len(), expected.len(), "{name}");
    }
}

#[test]
fn scene_files_of_versions_2_and_4_hold_what_their_release_saw() {
    for name in ["version-2.json", "version-4.json"] {
        let found = contents(Scene::open(released(name)).unwrap());
        assert_eq!(found, seen_by_release(name).lines().collect::<Vec<_>>(), "{name}");
    }
}

/// Its release took the header of pegs.csv for a point, and missed an atom of serine.pdb. So their numbers have changed,
/// and the file's edits must still reach the same points and atoms.
#[test]
fn a_scene_file_of_version_3_keeps_its_edits_where_points_and_atoms_have_new_numbers() {
    let without_numbers = |line: &str| match line.split_once(" Some(") {
        Some((start, end)) if line.contains("pegs.csv\" Some") => format!("{start}{}", &end[end.find(')').unwrap()..]),
        _ => line.to_string(),
    };
    let folder = super::folder::Folder::new();
    let opened = Scene::open(released("version-3.json")).unwrap();
    opened.save(folder.path("again.json")).unwrap();
    for scene in [opened, Scene::open(folder.path("again.json")).unwrap()] {
        assert_eq!((scene.unit(), scene.sections().len()), (Some("inch"), 1));
        let found: Vec<_> = contents(scene).iter().map(|line| without_numbers(line)).collect();
        for line in seen_by_release("version-3.json").lines() {
            assert!(found.contains(&without_numbers(line)), "{line}");
        }
    }
    let again: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.path("again.json")).unwrap()).unwrap();
    assert_eq!(
        again["measurements"][0]["marks"][1]["point"],
        serde_json::json!([7.0, -9.0, 1.5])
    );
}
