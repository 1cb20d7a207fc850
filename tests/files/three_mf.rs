//! Reading 3MF, and saving for a slicer.

use std::io::{Cursor, Read, Write};

use truepick::glam::{DAffine3, DVec3};
use truepick::{Node, Scene, Shape};

use super::folder::{Folder, assert_nothing_at, assert_refused, color_at, hit_at};

pub const MESH: &str = r#"<mesh><vertices><vertex x="-1" y="-1" z="0"/><vertex x="1" y="-1" z="0"/><vertex x="0" y="1" z="0"/>
</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh>"#;

pub fn model(resources: &str, build: &str) -> String {
    format!(r#"<model unit="inch"><resources>{resources}</resources><build>{build}</build></model>"#)
}

pub fn package(root: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("3D/3dmodel.model", root)].iter().chain(others) {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_slicers_project_has_its_places_names_colours_and_unit() {
    let link =
        r#"<component p:path="/3D/Objects/One%20Part.model" objectid="1" transform="0 2 0 -1 0 0 0 0 1 0 0 0"/>"#;
    let root = model(
        &format!(r#"<object id="2"><components>{link}</components></object>"#),
        r#"<item objectid="2"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 6 0 0"/>"#,
    );
    let colors = r##"<m:colorgroup xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" id="5">
        <m:color color="#FF0000"/><m:color color="#00FF00FF"/></m:colorgroup>"##;
    let part = model(
        &format!(r#"{colors}<object id="1" pid="5" pindex="1">{MESH}</object>"#),
        "",
    );
    let names = r#"<config><object id="2"><metadata key="name" value="nut &amp; bolt"/></object></config>"#;
    let others = [
        ("3D/Objects/one part.model", &part[..]),
        ("Metadata/model_settings.config", names),
    ];
    let scene = Folder::new().open("a.3mf", package(&root, &others));

    assert_eq!(hit_at(&scene, [6.8, 1.5, 0.0]).1.label, "nut & bolt");
    assert_nothing_at(&scene, [-0.8, 1.5, 0.0]);
    let [red, green, _] = color_at(&scene, [0.5, 0.0, 0.0]);
    assert!(green > 100 && green / 2 > red);
    assert_eq!((scene.unit(), scene.census().objects), (Some("inch"), 2));
}

#[test]
fn components_that_loop_multiply_or_nest_too_deep_are_refused() {
    let chain = |length: u32, copies: usize, last: &str| {
        let mut objects = format!(r#"<object id="{length}">{last}</object>"#);
        for id in 0..length {
            let components = format!(r#"<component objectid="{}"/>"#, id + 1).repeat(copies);
            objects += &format!(r#"<object id="{id}"><components>{components}</components></object>"#);
        }
        package(&model(&objects, r#"<item objectid="0"/>"#), &[])
    };
    assert_refused("a.3mf", chain(2, 1, r#"<component objectid="0"/>"#), "of itself", None);
    assert_refused("a.3mf", chain(60, 2, MESH), "more nodes than the limit", None);
    assert_refused("a.3mf", chain(100, 1, MESH), "nested deeper", None);
    assert_eq!(Folder::new().open("a.3mf", chain(99, 1, MESH)).census().triangles, 1);
}

#[test]
fn a_slicer_gets_closed_outward_meshes_where_they_stand() {
    let mut scene = Scene::new();
    let cube = Shape::cuboid([2.0; 3]).unwrap();
    let mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let node = Node::new("<left>").shape(cube).transform(mirror).at([-4.0, 0.0, -1.0]);
    scene.add(None, node).unwrap();
    let line = Shape::polyline([[0.0; 3], [1.0; 3]], 1.0).unwrap();
    scene.add(None, Node::new("wire").shape(line)).unwrap();

    let folder = Folder::new();
    for name in ["a.stl", "a.3mf"] {
        let lost = scene.save(folder.path(name)).unwrap();
        assert_eq!(lost, ["\"wire\" has lines or points, which are left out"]);
        let saved = Scene::open(folder.path(name)).unwrap();
        assert_eq!(
            hit_at(&saved, [-4.2, 0.5, 0.0]).1.name.as_deref(),
            (name == "a.3mf").then_some("<left>")
        );
        assert!(saved.save(folder.path(name)).is_err());
    }

    let stl = std::fs::read(folder.path("a.stl")).unwrap();
    let volume = |facet: &[u8]| {
        let [_, a, b, c] = bytemuck::pod_read_unaligned::<[truepick::glam::Vec3; 4]>(&facet[..48]);
        a.dot(b.cross(c))
    };
    assert_eq!(stl[84..].chunks(50).map(volume).sum::<f32>(), 6.0 * 8.0);
    let mut archive = zip::ZipArchive::new(std::fs::File::open(folder.path("a.3mf")).unwrap()).unwrap();
    let mut xml = String::new();
    archive
        .by_name("3D/3dmodel.model")
        .unwrap()
        .read_to_string(&mut xml)
        .unwrap();
    assert_eq!(xml.matches("<vertex ").count(), 8);
}

#[test]
fn other_namespaces_are_ignored_unless_they_are_required() {
    let file = |attributes: &str| {
        let foreign = r#"<v:vertex x="9" y="9" z="9"/><vertex v:x="7" "#;
        let mesh = MESH.replacen("<vertex ", foreign, 1);
        let root = model(
            &format!(r#"<object id="1">{mesh}</object>"#),
            r#"<item objectid="1"/><v:item objectid="1"/>"#,
        );
        let start = format!(r#"<model xmlns:v="urn:vendor" {attributes} "#);
        package(&root.replace("<model ", &start), &[])
    };
    let scene = Folder::new().open("a.3mf", file(""));
    assert_eq!(scene.census().triangles, 1);
    assert_eq!(scene.bounds_of(scene.children(None)).size(), DVec3::new(2.0, 2.0, 0.0));
    assert_refused("a.3mf", file(r#"requiredextensions="v""#), "urn:vendor", None);
}
