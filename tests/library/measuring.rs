//! Features, the figures between them, and caps.

use truepick::glam::{DAffine3, DVec3};
use truepick::{Between, FeatureKind, Gauge, Mark, Node, Plane, Query, Reading, Scene, Shape, Snap, Verdict};

use crate::support::device::picker;
use crate::support::paper::{assert_near, ball, scene_of, square, view};
use crate::support::parts::{TUBE, disc_area, turned};

fn tube(at: [f64; 3]) -> Node {
    Node::new("tube").shape(turned(&TUBE, 1.0)).at(at)
}

fn at(point: [f64; 3]) -> Query {
    Query::at(view().project(point).unwrap().as_uvec2())
}

fn mark(scene: &Scene, query: Query) -> Mark {
    let pick = picker().query(scene, &view(), query).unwrap().expect("a hit");
    Gauge::default().mark(scene, &pick).unwrap()
}

#[track_caller]
fn assert_is(got: Option<f64>, want: f64) {
    assert!(
        got.is_some_and(|got| (got - want).abs() < 1e-9),
        "got {got:?}, want {want}"
    );
}

#[test]
fn a_tube_has_a_bore_a_flat_end_and_a_round_edge() {
    let (scene, _) = scene_of([tube([0.0; 3])]);
    let bore = mark(&scene, at([2.0, 0.1, -2.0])).feature;
    assert_eq!((bore.kind, bore.concave), (FeatureKind::Cylinder, Some(true)));
    assert_is(bore.radius, 2.0);
    assert_is(bore.length, 4.0);
    assert_is(bore.residual, 0.0);
    assert_near(bore.center.unwrap(), [0.0, 0.0, -2.0]);

    let end = mark(&scene, at([2.7, 0.3, 0.0]));
    assert_near(end.feature.direction.unwrap(), DVec3::Z);
    assert_is(end.feature.area, disc_area(3.5) - disc_area(2.0));
    assert_is(end.thickness, 4.0);

    let rim = mark(&scene, at([3.4, 0.2, 0.0]).radius(4.0).snap(Snap::Edge)).feature;
    assert_eq!(rim.kind, FeatureKind::Circle);
    assert_is(rim.radius, 3.5);
}

#[test]
fn an_oval_bore_and_a_cone_get_no_radius() {
    let funnel = [[1.0, -4.0], [3.5, -4.0], [3.5, 0.0], [2.0, 0.0]];
    for (shape, point) in [
        (turned(&TUBE, 1.05), [0.1, 2.0, -2.0]),
        (turned(&funnel, 1.0), [0.1, 1.5, -2.0]),
    ] {
        let (scene, _) = scene_of([Node::new("part").shape(shape)]);
        assert_eq!(mark(&scene, at(point)).feature.radius, None);
    }
}

#[test]
fn a_flat_face_ends_where_its_fillet_begins() {
    let mut outline = vec![[2.0, -4.0], [4.0, -4.0]];
    for step in 0..=8 {
        let (sin, cos) = (std::f64::consts::FRAC_PI_2 * f64::from(step) / 8.0).sin_cos();
        outline.push([3.0 + cos, sin - 1.0]);
    }
    outline.push([2.0, 0.0]);
    let (scene, _) = scene_of([Node::new("part").shape(turned(&outline, 1.0))]);
    assert_is(
        mark(&scene, at([2.5, 0.2, 0.0])).feature.area,
        disc_area(3.0) - disc_area(2.0),
    );
}

#[test]
fn two_bores_give_their_axes_distance_and_their_tubes_the_clearance() {
    let (mut scene, [_, right]) = scene_of([tube([-4.0, 0.0, 0.0]), tube([4.0, 0.0, -1.0])]);
    let marks = [[-6.0, 0.1, -2.0], [6.0, 0.1, -3.0]].map(|point| mark(&scene, at(point)));
    let axes = Reading::of(&scene, &marks, Between::Features).unwrap();
    assert_is(axes.distance, 8.0);
    assert_is(axes.angle, 0.0);
    assert_is(Reading::of(&scene, &marks, Between::Objects).unwrap().distance, 1.0);

    scene.translate(right, [-2.0, 0.0, 0.0]).unwrap();
    let moved = marks.map(|mark| mark.followed(&scene).unwrap());
    assert_is(Reading::of(&scene, &moved, Between::Features).unwrap().distance, 6.0);
    assert_is(Reading::of(&scene, &moved, Between::Objects).unwrap().distance, 0.0);
}

#[test]
fn a_mark_grows_with_its_object_and_loses_its_radius_when_that_is_stretched() {
    let (mut scene, [part]) = scene_of([tube([0.0; 3])]);
    let bore = mark(&scene, at([2.0, 0.1, -2.0]));
    scene
        .set_parent_from_local(part, DAffine3::from_scale(DVec3::splat(3.0)))
        .unwrap();
    assert_is(bore.followed(&scene).unwrap().feature.radius, 6.0);
    scene
        .set_parent_from_local(part, DAffine3::from_scale(DVec3::new(1.0, 2.0, 1.0)))
        .unwrap();
    assert_eq!(bore.followed(&scene).unwrap().feature.radius, None);
}

#[test]
fn three_points_give_an_angle_and_four_a_dihedral_with_its_sign() {
    let (scene, _) = scene_of([square("card", 5.0, [0.0; 3])]);
    let first = mark(&scene, at([0.0; 3]));
    let marks = |points: &[[f64; 3]]| -> Vec<Mark> {
        let mut marks = vec![first; points.len()];
        for (mark, &point) in marks.iter_mut().zip(points) {
            mark.point = point.into();
        }
        marks
    };
    let read = |points| Reading::of(&scene, &marks(points), Between::Points).unwrap();
    assert_is(read(&[[1.0, 0.0, 0.0], [0.0; 3], [-1.0, 1.0, 0.0]]).angle, 135.0);
    // Looking along +Z, the way from +X to +Y is clockwise.
    assert_is(
        read(&[[1.0, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 1.0]]).dihedral,
        90.0,
    );
    assert_is(
        read(&[[1.0, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 1.0], [0.0, -1.0, 1.0]]).dihedral,
        -90.0,
    );
}

#[test]
fn a_cut_solid_gets_a_cap_with_its_hole_and_a_sheet_gets_none() {
    let sheet = Shape::mesh([[-1.0, 5.0, 2.0], [1.0, 5.0, 2.0], [0.0, 7.0, -3.0]], [[0, 1, 2]]).unwrap();
    let (mut scene, [part, sphere, _]) = scene_of([
        tube([0.0; 3]),
        ball("ball", 2.0, [7.0, 0.0, -1.0]),
        Node::new("sheet").shape(sheet),
    ]);
    scene
        .set_sections(&[Plane {
            normal: DVec3::NEG_Z,
            offset: -1.0,
        }])
        .unwrap();
    scene.set_caps(true);
    let mut picker = picker();
    for (point, object) in [([2.75, 0.33, -1.0], part), ([7.7, 0.33, -1.0], sphere)] {
        let pick = picker.query(&scene, &view(), at(point)).unwrap().unwrap();
        assert_eq!(
            (pick.verdict, pick.hit.object, pick.hit.cap),
            (Verdict::Confirmed, object, true)
        );
        assert_eq!((pick.hit.primitive, pick.hit.normal), (None, DVec3::Z));
        assert_near(pick.hit.point, point);
    }
    assert_eq!(picker.query(&scene, &view(), at([0.0; 3])).unwrap(), None);
    assert!(
        !picker
            .query(&scene, &view(), at([0.0, 6.5, -1.75]))
            .unwrap()
            .unwrap()
            .hit
            .cap
    );
    assert_eq!(picker.validate(&scene, &view()).unwrap().disagree, 0);
    assert_is(
        mark(&scene, at([2.75, 0.33, -1.0])).feature.area,
        disc_area(3.5) - disc_area(2.0),
    );

    scene.translate(part, [0.0, 0.0, -2.0]).unwrap();
    assert!(
        !scene.cast(&view(), [123, 100]).unwrap().unwrap().cap,
        "the cap leaves with the cut"
    );
}

#[test]
fn no_patch_of_a_fine_free_form_surface_gets_a_radius() {
    const SIDE: u32 = 300;
    let point = |index: u32| {
        let [u, v] = [index % SIDE, index / SIDE].map(|step| f64::from(step) / f64::from(SIDE) - 0.5);
        let height = 0.07 * (9.0 * u).sin() * (6.0 * v).cos() + 0.012 * (41.0 * u + 46.0 * v).sin();
        DVec3::new(u, v, height + 9.0).as_vec3()
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE < SIDE - 1);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]]);
    let shape = Shape::mesh_f32((0..SIDE * SIDE).map(point), triangles.collect::<Vec<_>>()).unwrap();
    let (scene, _) = scene_of([Node::new("sheet").shape(shape)]);
    let mut gauge = Gauge::default();
    let mut is_round = |at: &u32| {
        let hit = scene
            .cast(&view(), [60 + at % 20 * 4, 60 + at / 20 * 4])
            .unwrap()
            .unwrap();
        gauge.mark_hit(&scene, &hit).unwrap().feature.radius.is_some()
    };
    assert_eq!((0..400).filter(|at| is_round(at)).count(), 0);
}
