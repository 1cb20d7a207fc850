//! Capsules, against answers from paper. The sweep compares their picks with another library's.

use std::f64::consts::PI;

use truepick::glam::{DAffine3, DVec3};
use truepick::{Assembly, Camera, Contact, FeatureKind, Gauge, Node, Plane, Region, Scene, Shape, Verdict, View};

use crate::support::device::picker;
use crate::support::paper::assert_near;

/// From (−2, 0, 0) to (2, 0, 0), with a radius of 1.
fn rod() -> Node {
    Node::new("rod").shape(Shape::capsule([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], 1.0).unwrap())
}

fn scene_of(nodes: impl IntoIterator<Item = Node>) -> Scene {
    let mut scene = Scene::new();
    for node in nodes {
        scene.add(None, node).unwrap();
    }
    scene
}

fn from(eye: [f64; 3]) -> View {
    Camera::new(eye, DVec3::ZERO).view([201, 151]).unwrap()
}

#[test]
fn its_tube_and_its_end_are_picked_and_measured() {
    let scene = scene_of([rod()]);
    let mut picker = picker();
    for (eye, point, kind, thickness) in [
        ([0.0, 0.0, 9.0], [0.0, 0.0, 1.0], FeatureKind::Cylinder, 2.0),
        ([9.0, 0.0, 0.0], [3.0, 0.0, 0.0], FeatureKind::Sphere, 6.0),
    ] {
        let pick = picker.pick(&scene, &from(eye), [100, 75]).unwrap().unwrap();
        assert_eq!(pick.verdict, Verdict::Confirmed);
        assert_near(pick.hit.point, point);
        let mark = Gauge::default().mark(&scene, &pick).unwrap();
        assert_eq!((mark.feature.kind, mark.feature.radius), (kind, Some(1.0)));
        assert!((mark.thickness.unwrap() - thickness).abs() < 1e-12);
        assert_eq!(picker.validate(&scene, &from(eye)).unwrap().disagree, 0);
    }
}

#[test]
fn a_box_on_its_tube_selects_it_and_one_beside_it_does_not() {
    let scene = scene_of([rod()]);
    let count = |y| {
        let region = Region::rect([99, y], [101, y + 1]);
        scene
            .select_through(&from([0.0, 0.0, 9.0]), &region, |_| true)
            .objects()
            .len()
    };
    assert_eq!([count(60), count(40)], [1, 0]);
}

#[test]
fn a_slanted_cut_is_capped_where_it_is_inside() {
    let mut scene = scene_of([rod()]);
    let normal = DVec3::new(-0.2, 0.1, -1.0);
    scene.set_sections(&[Plane { normal, offset: 0.3 }]).unwrap();
    scene.set_caps(true).unwrap();
    let view = from([0.0, 0.0, 9.0]);
    let mut capped = 0;
    for pixel in (0..201 * 151).map(|index| [index % 201, index / 201]) {
        let ray = view.ray(pixel.map(|part| f64::from(part) + 0.5));
        let on_plane = ray.at(-(normal.dot(ray.origin) + 0.3) / normal.dot(ray.direction));
        let from_axis = on_plane.distance(DVec3::X * on_plane.x.clamp(-2.0, 2.0));
        let is_cap = scene.cast(&view, pixel).unwrap().is_some_and(|hit| hit.cap);
        capped += usize::from(is_cap);
        // The cap's sides are within 8e-5 radii of the outline.
        assert!(
            is_cap == (from_axis < 1.0) || (1.0 - 8e-5..1.0).contains(&from_axis),
            "{pixel:?}"
        );
    }
    assert!(capped > 2000);
}

#[test]
fn its_size_distances_and_clashes_are_those_of_the_formulas() {
    let alone = Assembly::of(&scene_of([rod()])).unwrap();
    assert!((alone.size().area - 12.0 * PI).abs() < 1e-12);
    assert!((alone.size().volume.unwrap() - 16.0 / 3.0 * PI).abs() < 1e-12);
    assert_eq!(alone.nearest([5.0, 4.0, 0.0]).unwrap().distance, 4.0);
    assert_eq!(alone.nearest([1.0, 0.0, 0.0]).unwrap().distance, -1.0);

    let crossing = |y: f64| Node::default().shape(Shape::capsule([0.0, y, -2.0], [0.0, y, 2.0], 0.5).unwrap());
    let slab = |y: f64| {
        Node::default()
            .shape(Shape::cuboid([9.0, 1.0, 9.0]).unwrap())
            .at([0.0, y, 0.0])
    };
    for other in [&crossing as &dyn Fn(f64) -> Node, &slab] {
        let clash = |y| Assembly::of(&scene_of([rod(), other(y)])).unwrap().clashes(1.0)[0];
        assert!((clash(1.75).distance - 0.25).abs() < 1e-6);
        assert!((clash(1.25).depth.unwrap() - 0.25).abs() <= 0.0025);
    }
    assert_eq!(
        Assembly::of(&scene_of([rod(), rod()])).unwrap().clashes(0.0)[0].contact,
        Contact::Overlapping
    );

    let stretched = scene_of([rod().transform(DAffine3::from_scale(DVec3::new(1.0, 2.0, 1.0)))]);
    assert!(
        Assembly::of(&stretched)
            .unwrap_err()
            .to_string()
            .contains("stretched capsule")
    );
}

#[cfg(feature = "formats")]
#[test]
fn it_is_saved_exactly_in_a_scene_file_and_as_a_closed_mesh_in_the_others() {
    let folder = tempfile::tempdir().unwrap();
    // The mesh has 48 sides, and loses 0.3% of the tube and 0.7% of the ends.
    for (name, loss) in [("a.json", 1e-15), ("a.stl", 0.007), ("a.3mf", 0.007), ("a.glb", 0.007)] {
        let path = folder.path().join(name);
        scene_of([rod()]).save(&path).unwrap();
        let volume = Assembly::of(&Scene::open(path).unwrap())
            .unwrap()
            .size()
            .volume
            .unwrap();
        assert!((1.0 - volume / (16.0 / 3.0 * PI)).abs() <= loss, "{name}: {volume}");
    }
}
