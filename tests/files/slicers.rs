//! What a slicer gets is material only, and manifold.

use std::collections::HashSet;

use truepick::glam::DVec3;
use truepick::{Node, Scene, Shape};

use super::folder::Folder;
use super::three_mf::{MESH, model, package};

#[test]
fn the_negative_parts_modifiers_and_blockers_of_each_slicer_are_shown_but_never_exported() {
    let two_parts = model(
        &format!(
            r#"<object id="1">{MESH}</object><object id="2">{MESH}</object><object id="3"><components>
            <component objectid="1"/><component objectid="2" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>"#
        ),
        r#"<item objectid="3"/>"#,
    );
    let bambu = r#"<config><object id="3"><part id="1" subtype="normal_part"/>
        <part id="2" subtype="negative_part"/></object></config>"#;

    let two_volumes = MESH
        .replace("</vertices>", r#"<vertex x="6" y="0" z="0"/></vertices>"#)
        .replace("</triangles>", r#"<triangle v1="1" v2="3" v3="2"/></triangles>"#);
    let two_volumes = model(
        &format!(r#"<object id="1">{two_volumes}</object>"#),
        r#"<item objectid="1"/>"#,
    );
    let prusa = r#"<config><object id="1"><volume firstid="0" lastid="0"/><volume firstid="1" lastid="1">
        <metadata type="volume" key="volume_type" value="ParameterModifier"/></volume></object></config>"#;

    let setting = r#"<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>"#;
    let cura = two_parts.replace(r#"<object id="2">"#, &format!(r#"<object id="2">{setting}"#));

    for (project, role) in [
        (
            package(&two_parts, &[("Metadata/model_settings.config", bambu)]),
            "negative part",
        ),
        (
            package(&two_volumes, &[("Metadata/Slic3r_PE_model.config", prusa)]),
            "modifier",
        ),
        (package(&cura, &[]), "support blocker"),
    ] {
        let folder = Folder::new();
        let scene = folder.open("project.3mf", project);
        assert_eq!(scene.census().triangles, 2);
        for name in ["a.3mf", "a.stl"] {
            let lost = scene.save(folder.path(name)).unwrap();
            assert!(lost.iter().any(|loss| loss.contains(role)), "{lost:?}");
            assert_eq!(Scene::open(folder.path(name)).unwrap().census().triangles, 1, "{role}");
        }
    }
}

/// The triangles of a cube, wound outwards, with no shared vertices.
fn cube(corner: [f64; 3], side: f64) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for axis in 0..3 {
        let [normal, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * side);
        for (origin, u, v) in [(DVec3::from(corner), v, u), (DVec3::from(corner) + normal, u, v)] {
            triangles.push([origin, origin + u, origin + u + v]);
            triangles.push([origin, origin + u + v, origin + v]);
        }
    }
    triangles
}

fn inwards(triangles: Vec<[DVec3; 3]>) -> Vec<[DVec3; 3]> {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

fn scene_of(triangles: &[[DVec3; 3]]) -> Scene {
    let indices = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let shape = Shape::mesh(triangles.concat(), Vec::from_iter(indices)).unwrap();
    let mut scene = Scene::new();
    scene.add(None, Node::new("part").shape(shape)).unwrap();
    scene
}

/// Saves them as 3MF, checks that each edge is used once in each direction, and returns the signed volume.
fn manifold_volume(triangles: &[[DVec3; 3]]) -> f64 {
    let folder = Folder::new();
    scene_of(triangles).save(folder.path("a.3mf")).unwrap();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(folder.path("a.3mf")).unwrap()).unwrap();
    let xml = std::io::read_to_string(archive.by_name("3D/3dmodel.model").unwrap()).unwrap();
    let numbers = |tag: &str| -> Vec<[f64; 3]> {
        let attributes = |element: &str| {
            let mut values = element.split('"').skip(1).step_by(2);
            [(); 3].map(|()| values.next().unwrap().parse().unwrap())
        };
        xml.split(tag).skip(1).map(attributes).collect()
    };
    let vertices = numbers("<vertex ");
    let mut edges = HashSet::new();
    let mut volume = 0.0;
    for triangle in numbers("<triangle ") {
        let [a, b, c] = triangle.map(|index| index as usize);
        for edge in [(a, b), (b, c), (c, a)] {
            assert!(edges.insert(edge), "the edge {edge:?} is used twice");
        }
        let [a, b, c] = [a, b, c].map(|index| DVec3::from(vertices[index]));
        volume += a.dot(b.cross(c)) / 6.0;
    }
    assert!(
        edges.iter().all(|&(from, to)| edges.contains(&(to, from))),
        "an edge is open"
    );
    (volume * 1e6).round() / 1e6
}

#[test]
fn bodies_that_touch_at_a_face_an_edge_or_a_corner_stay_manifold() {
    for corner in [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]] {
        assert_eq!(manifold_volume(&[cube([0.0; 3], 1.0), cube(corner, 1.0)].concat()), 2.0);
    }
}

#[test]
fn a_body_is_wound_outwards_and_a_cavity_inwards() {
    assert_eq!(manifold_volume(&inwards(cube([0.0; 3], 3.0))), 27.0);
    let hollow = [cube([0.0; 3], 3.0), inwards(cube([1.0; 3], 1.0))].concat();
    assert_eq!(manifold_volume(&hollow), 26.0);
    assert_eq!(manifold_volume(&inwards(hollow)), 26.0);
}

#[test]
fn vertices_that_differ_only_by_rounding_are_one() {
    let mut triangles = cube([0.0; 3], 1.0);
    triangles[0][0].x = 1e-17;
    assert_eq!(manifold_volume(&triangles), 1.0);
}

#[test]
fn an_stl_lists_a_wall_that_it_rounds_flat() {
    let lost = scene_of(&cube([1e6; 3], 0.01))
        .save(Folder::new().path("a.stl"))
        .unwrap();
    assert!(lost.iter().any(|loss| loss.contains("round")), "{lost:?}");
}
