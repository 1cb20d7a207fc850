//! A scene file's edits after its model was exported anew, and what else a scene file must bring back.

use serde_json::json;
use truepick::glam::DVec3;
use truepick::{Node, Scene};

use super::folder::{Folder, hit_at};
use crate::support::paper::square;

/// An OBJ with one triangle for each name, at that x.
fn obj(parts: &[(&str, f64)]) -> String {
    let part = |(name, x): &(&str, f64)| format!("o {name}\nv {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -3 -2 -1\n");
    parts.iter().map(part).collect()
}

/// Lifts the part at x = 1 by ten, saves, exports the model anew, and opens the scene file.
fn after_export(before: &[(&str, f64)], after: &[(&str, f64)]) -> truepick::Result<Scene> {
    let folder = Folder::new();
    let mut scene = folder.open("a.obj", obj(before));
    let part = scene.objects().find(|&part| scene.bounds_of([part]).min.x == 1.0);
    scene.translate(part.unwrap(), DVec3::Y * 10.0).unwrap();
    scene.save(folder.path("a.json")).unwrap();
    folder.write("a.obj", obj(after));
    Scene::open(folder.path("a.json"))
}

fn lifted(scene: &Scene) -> Vec<f64> {
    let boxes = scene.objects().map(|part| scene.bounds_of([part]));
    boxes
        .filter(|bounds| bounds.min.y == 10.0)
        .map(|bounds| bounds.min.x)
        .collect()
}

#[test]
fn an_edit_follows_its_part_by_name_or_else_by_place() {
    let before = [("base", 0.0), ("lid", 1.0)];
    for (after, x) in [
        ([("lid", 1.0), ("base", 0.0)], 1.0),
        ([("lid", 5.0), ("base", 1.0)], 5.0),
        ([("base", 0.0), ("cover", 1.0)], 1.0),
    ] {
        assert_eq!(lifted(&after_export(&before, &after).unwrap()), [x], "{after:?}");
    }
}

#[test]
fn an_edit_whose_part_is_gone_is_refused_by_name() {
    let refusal = after_export(&[("base", 0.0), ("lid", 1.0)], &[("base", 0.0), ("hinge", 2.0)]).unwrap_err();
    assert!(refusal.to_string().contains("\"lid\""), "{refusal}");
}

#[test]
fn a_moved_atom_is_refused_once_the_atoms_have_another_order() {
    let folder = Folder::new();
    let mut scene = folder.open("a.xyz", "2\n\nC 5 0 0\nO 0 0 0\n");
    let oxygen = hit_at(&scene, [0.0, 0.0, 1.52]).0.object;
    scene.translate(oxygen, DVec3::Z).unwrap();
    scene.save(folder.path("a.json")).unwrap();
    folder.write("a.xyz", "2\n\nO 0 0 0\nC 5 0 0\n");
    let refusal = Scene::open(folder.path("a.json")).unwrap_err();
    assert!(
        refusal.to_string().contains("other instances, atoms or points"),
        "{refusal}"
    );
}

#[test]
fn an_exact_tie_has_the_same_winner_after_saving() {
    let folder = Folder::new();
    let mut scene = Scene::new();
    let group = scene.add(None, Node::new("group")).unwrap();
    scene.add(None, square("earlier", 2.0, [0.0; 3])).unwrap();
    scene.add(Some(group), square("later", 2.0, [0.0; 3])).unwrap();
    scene.save(folder.path("a.json")).unwrap();
    for scene in [scene, Scene::open(folder.path("a.json")).unwrap()] {
        assert_eq!(hit_at(&scene, [1.0, 0.0, 0.0]).1.label, "later");
    }
}

#[test]
fn the_size_and_colouring_of_atoms_are_saved() {
    let folder = Folder::new();
    folder.write("a.pdb", super::molecules::PDB);
    let look = json!({"size": 0.5, "color_by": "chain"});
    let file = json!({"version": 5, "nodes": [{"model": "a.pdb", "edits": [{"node": 0, "look": look}]}]});
    folder
        .open("a.json", file.to_string())
        .save(folder.path("b.json"))
        .unwrap();
    hit_at(&Scene::open(folder.path("b.json")).unwrap(), [0.0, 0.0, 0.76]);
    assert!(
        std::fs::read_to_string(folder.path("b.json"))
            .unwrap()
            .contains("chain")
    );
}
