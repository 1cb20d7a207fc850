//! Which objects an OBJ or STL has, and what the numbers in a scene file's edits name.

use truepick::Scene;
use truepick::glam::DVec3;

use super::folder::{Folder, assert_nothing_at, color_at, hit_at};

fn face(heading: &str, x: f64) -> String {
    format!(
        "{heading}\nv {} -1 0\nv {} -1 0\nv {x} 1 0\nf -3 -2 -1\n",
        x - 1.0,
        x + 1.0
    )
}

fn solid(name: &str, x: f64) -> String {
    let corners = format!("vertex {} -1 0\nvertex {} -1 0\nvertex {x} 1 0", x - 1.0, x + 1.0);
    format!("solid {name}\nfacet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet\nendsolid\n")
}

/// Two bolts, and a pump with a face of its own and one in a group.
fn plant() -> String {
    [("o bolt", -6.0), ("o pump", -3.0), ("g steel", 3.0), ("o bolt", 6.0)]
        .map(|(heading, x)| face(heading, x))
        .concat()
}

#[test]
fn objects_of_one_name_stay_apart_and_hold_their_groups() {
    let scene = Folder::new().open("a.obj", plant());
    let (left, right) = (hit_at(&scene, [-6.0, 0.0, 0.0]), hit_at(&scene, [6.0, 0.0, 0.0]));
    assert_ne!(left.0.object, right.0.object);
    assert_eq!(right.1.path, [Some("bolt".into())]);
    let (_, steel) = hit_at(&scene, [3.0, 0.0, 0.0]);
    assert_eq!(steel.path, [Some("pump".into()), Some("steel".into())]);
}

#[test]
fn named_solids_are_objects_with_a_label_and_no_name() {
    let scene = Folder::new().open("a.stl", solid("base plate", -3.0) + &solid("lid", 3.0));
    let (_, lid) = hit_at(&scene, [3.0, 0.0, 0.0]);
    assert_eq!((lid.name, lid.label.as_str()), (None, "lid"));
    assert_eq!(hit_at(&scene, [-3.0, 0.0, 0.0]).1.label, "base plate");
}

#[test]
fn a_number_from_when_namesakes_were_one_node_moves_all_of_them_and_no_more() {
    let folder = Folder::new();
    folder.write("a.obj", plant());
    folder.write("a.stl", solid("base", -3.0) + &solid("lid", 3.0));
    let open = |node: &str| folder.open("a.json", format!(r#"{{"version": 1.0, "nodes": [{node}]}}"#));

    let edits = r#"[{"node": 0, "translation": [0, 3, 0]}, {"node": 1, "translation": [0, -3, 0]}]"#;
    let mut scene = open(&format!(r#"{{"model": "a.obj", "edits": {edits}}}"#));
    let bolt = hit_at(&scene, [6.0, 3.0, 0.0]).0.object;
    scene.translate(bolt, DVec3::Y).unwrap();
    scene.save(folder.path("b.json")).unwrap();
    let scene = Scene::open(folder.path("b.json")).unwrap();
    for [x, y] in [[-6.0, 3.0], [6.0, 4.0], [-3.0, -3.0], [3.0, 0.0]] {
        hit_at(&scene, [x, y, 0.0]);
    }
    assert_nothing_at(&scene, [-6.0, 4.5, 0.0]);

    let scene = open(r#"{"model": "a.stl", "branch": {"node": 0}, "edits": [{"node": 0, "translation": [0, 3, 0]}]}"#);
    hit_at(&scene, [-3.0, 3.0, 0.0]);
    hit_at(&scene, [3.0, 3.0, 0.0]);
    let scene = open(r#"{"model": "a.stl", "edits": [{"node": 0, "removed": true}]}"#);
    assert_eq!(scene.census().objects, 0);
}

#[test]
fn faces_whose_materials_take_turns_keep_their_numbers_in_file_order() {
    let faces = [("usemtl a", -3.0), ("usemtl b", 0.0), ("usemtl a", 3.0)];
    let scene = Folder::new().open("a.obj", faces.map(|(heading, x)| face(heading, x)).concat());
    let numbers = faces.map(|(_, x)| hit_at(&scene, [x, 0.0, 0.0]).0.primitive);
    assert_eq!(numbers, [Some(0), Some(1), Some(2)]);
}

#[test]
fn a_texture_takes_its_options_and_is_not_tinted() {
    let folder = Folder::new();
    let image = image::RgbImage::from_fn(2, 1, |x, _| image::Rgb(if x == 0 { [255, 0, 0] } else { [0, 255, 0] }));
    image.save(folder.path("two words.png")).unwrap();
    let color = |statements: &str| {
        folder.write("a.mtl", format!("newmtl m\n{statements} two words.png\n"));
        let obj = "mtllib a.mtl\nusemtl m\nv -4 -4 0\nv 4 -4 0\nv 0 4 0\nvt 0.25 0.5\nf 1/1 2/1 3/1\n";
        color_at(&folder.open("a.obj", obj), [0.0; 3])
    };
    let [red, green, _] = color("map_Kd");
    assert!(red > green);
    assert_eq!(color("map_Kd"), color("Kd 1 1 1\nmap_Kd -bm 0.5 -clamp on"));
    assert_eq!(color("map_Kd -o 0.5"), color("map_Kd -s 3 1 1"));
    let [red, green, _] = color("map_Kd -o 0.5");
    assert!(green > red);
}

#[test]
fn a_flaw_that_no_pick_needs_is_a_warning() {
    for flaw in ["vn 0,5 0 0\n", "vt a b\n", "f 1 2\n", "vn 0 0 1\nf 1//7 2//7 3//7\n"] {
        let scene = Folder::new().open("a.obj", face("o a", 0.0) + flaw);
        hit_at(&scene, [0.0; 3]);
        assert_eq!(scene.warnings().len(), 1, "{flaw}");
    }
}
