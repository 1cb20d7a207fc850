//! Features, the figures between them, and caps.

use truepick::glam::{DAffine3, DVec3};
use truepick::{
    Between, Certainty, Contact, FeatureKind, Gauge, Mark, Node, Plane, Query, Reading, Scene, Shape, Snap, Verdict,
};

use crate::support::device::picker;
use crate::support::paper::{assert_near, ball, scene_of, square, view};
use crate::support::parts::{TUBE, block, disc_area, inside_out, joined, turned, turned_soup};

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
    scene.set_caps(true).unwrap();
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

/// Cuts away all above z = 0, and whatever the other planes cut, and caps the cut.
fn capped(node: Node, others: &[Plane]) -> Scene {
    let (mut scene, _) = scene_of([node]);
    let top = Plane {
        normal: DVec3::NEG_Z,
        offset: 0.0,
    };
    scene.set_sections(&[&[top], others].concat()).unwrap();
    scene.set_caps(true).unwrap();
    scene
}

#[test]
fn bodies_that_overlap_in_one_mesh_are_measured_as_one() {
    let pegged = joined([
        block([4.0, 4.0, 2.0], [0.0; 3]),
        block([1.0, 1.0, 3.0], [0.0, 0.0, -1.0]),
    ]);
    assert_is(mark(&scene_of([pegged]).0, at([0.1, 0.1, 1.0])).thickness, 3.5);

    let cross = || joined([block([6.0, 2.0, 2.0], [0.0; 3]), block([2.0, 6.0, 2.0], [0.0; 3])]);
    assert_is(mark(&capped(cross(), &[]), at([0.1, 0.2, 0.0])).feature.area, 20.0);
    assert_is(mark(&scene_of([cross()]).0, at([0.1, 0.2, 1.0])).feature.area, 20.0);
}

#[test]
fn a_spoke_is_capped_and_the_bore_beside_it_is_not() {
    let wheel = joined([turned_soup(&TUBE), block([5.0, 1.0, 1.0], [0.0, 0.0, -2.0])]);
    let scene = capped(wheel.at([0.0, 0.0, 2.0]), &[]);
    let is_cap = |point| {
        picker()
            .query(&scene, &view(), at(point))
            .unwrap()
            .map(|pick| pick.hit.cap)
    };
    assert_eq!(
        [[0.0; 3], [2.3, 0.0, 0.0], [0.0, 1.2, 0.0]].map(is_cap),
        [Some(true), Some(true), None]
    );
}

#[test]
fn the_cap_of_a_sphere_has_the_area_of_a_disc_and_no_vertex() {
    let half = Plane {
        normal: DVec3::X,
        offset: 0.0,
    };
    for (others, area) in [(&[][..], 9.0), (&[half], 4.5)] {
        let scene = capped(ball("ball", 3.0, [0.0; 3]), others);
        assert_is(
            mark(&scene, at([1.0, 0.2, 0.0])).feature.area,
            area * std::f64::consts::PI,
        );
    }
    let scene = capped(ball("ball", 1.0, [0.0, 0.0, -0.5]), &[]);
    let hit = picker().query(&scene, &view(), at([0.7, 0.0, 0.0]).radius(6.0).snap(Snap::Vertex));
    assert_ne!(hit.unwrap().unwrap().hit.snap, Some(Snap::Vertex));
}

#[test]
fn a_shaft_that_is_wound_inwards_is_no_bore() {
    let rod = inside_out(turned_soup(&[[0.0, -2.0], [2.0, -2.0], [2.0, 2.0], [0.0, 2.0]]));
    let (mut scene, _) = scene_of([joined([rod]).transform(DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2))]);
    let far = Plane {
        normal: DVec3::X,
        offset: 100.0,
    };
    for planes in [&[][..], &[far]] {
        scene.set_sections(planes).unwrap();
        assert_eq!(mark(&scene, at([0.0, 0.0, 2.0])).feature.concave, Some(false));
    }
}

#[test]
fn a_far_body_changes_no_thickness_and_a_t_junction_no_area() {
    let slabs = joined([
        block([4.0, 4.0, 0.2], [0.0; 3]),
        block([4.0, 4.0, 1.0], [0.0, 0.0, -2.0]),
        block([1.0; 3], [5e5, 5e6, 0.0]),
    ]);
    assert_is(mark(&scene_of([slabs]).0, at([0.1, 0.2, 0.1])).thickness, 0.2);

    let corners = [[-2, -2], [0, -2], [0, 2], [-2, 2], [2, -2], [2, 0], [2, 2], [0, 0]];
    let triangles = [[0, 1, 2], [0, 2, 3], [1, 4, 5], [1, 5, 7], [7, 5, 6], [7, 6, 2]];
    let plate = Shape::mesh(corners.map(|[x, y]| [f64::from(x), f64::from(y), 0.0]), triangles).unwrap();
    let plate = mark(&scene_of([Node::new("plate").shape(plate)]).0, at([-1.0, 0.3, 0.0]));
    assert_is(plate.feature.area, 16.0);
    assert_eq!(plate.thickness, None);
}

#[test]
fn a_rough_flat_scan_has_no_circles() {
    const SIDE: u32 = 40;
    let rng = &mut fastrand::Rng::with_seed(1);
    let place = |step: u32| f64::from(step) / 4.0 - 5.0;
    let positions: Vec<_> = (0..SIDE * SIDE)
        .map(|index| [place(index % SIDE), place(index / SIDE), rng.f64() * 0.004])
        .collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|first| first % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|first| {
        [
            [first, first + 1, first + SIDE + 1],
            [first, first + SIDE + 1, first + SIDE],
        ]
    });
    let (scene, _) =
        scene_of([Node::new("scan").shape(Shape::mesh(positions, triangles.collect::<Vec<_>>()).unwrap())]);
    let (mut picker, mut gauge) = (picker(), Gauge::default());
    for _ in 0..100 {
        let query = at([rng.f64() * 8.0 - 4.0, rng.f64() * 8.0 - 4.0, 0.0])
            .radius(4.0)
            .snap(Snap::Edge);
        let pick = picker.query(&scene, &view(), query).unwrap().unwrap();
        assert_eq!(gauge.mark(&scene, &pick).unwrap().feature.radius, None);
    }
}

#[test]
fn a_clearance_between_facets_says_how_far_they_can_move_it() {
    let piston = Node::new("piston").shape(turned(&[[0.0, -3.0], [1.98, -3.0], [1.98, -1.0], [0.0, -1.0]], 1.0));
    let (mut scene, [_, piston]) = scene_of([tube([0.0; 3]), piston.transform(DAffine3::from_rotation_z(0.06))]);
    let marks = [[2.7, 0.3, 0.0], [0.5, 0.3, -1.0]].map(|point| mark(&scene, at(point)));
    let reading = Reading::of(&scene, &marks, Between::Objects).unwrap();
    assert_eq!(
        (reading.verdict, reading.contact),
        (Certainty::Faceted, Some(Contact::Apart))
    );
    let error = 0.02 - reading.distance.unwrap();
    assert!(
        0.003 < error && error <= reading.faceting && reading.faceting < 0.01,
        "{reading:?}"
    );

    scene.translate(piston, [0.52, 0.0, 0.0]).unwrap();
    let reading = Reading::of(&scene, &marks, Between::Objects).unwrap();
    assert_eq!(reading.contact, Some(Contact::Overlapping));
    assert!(
        (reading.depth.unwrap() - 0.5).abs() < 0.005 + reading.faceting,
        "{reading:?}"
    );
}
