use truepick::glam::{DAffine3, DVec3};
use truepick::{
    Camera, Error, Flags, Hit, Layers, Node, ObjectId, Options, Picker, Plane, Projection, Scene, Shape, Style,
    Verdict, View,
};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, SIZE, assert_near, ball, camera, scene_of, square, view};

/// Both methods must give this object and point, and agree at every other pixel.
#[track_caller]
fn expect(scene: &Scene, view: &View, pixel: [u32; 2], answer: Option<(ObjectId, [f64; 3])>) -> Option<Hit> {
    let mut picker = picker();
    let (pick, hit) = (
        picker.pick(scene, view, pixel).unwrap(),
        scene.cast(view, pixel).unwrap(),
    );
    for hit in [pick.map(|pick| pick.hit), hit] {
        assert_eq!(hit.map(|hit| hit.object), answer.map(|answer| answer.0));
        hit.zip(answer)
            .into_iter()
            .for_each(|(hit, answer)| assert_near(hit.point, answer.1));
    }
    assert!(pick.is_none_or(
        |pick| pick.verdict == Verdict::Confirmed && pick.depth_point.distance(pick.hit.point) <= pick.depth_bound
    ));
    assert_eq!(picker.validate(scene, view).unwrap().disagree, 0);
    pick.map(|pick| pick.hit)
}

/// Without the validation layer, whose older versions do not allow it.
#[test]
fn threads_may_make_use_and_drop_pickers_at_once() {
    let (scene, ids) = scene_of([ball("ball", 1.0, [0.0; 3])]);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                for _ in 0..3 {
                    let mut picker = Picker::new(Options::default()).unwrap();
                    assert_eq!(
                        picker.pick(&scene, &view(), CENTRE).unwrap().unwrap().hit.object,
                        ids[0]
                    );
                }
            });
        }
    });
}

#[test]
fn a_sphere_behind_the_eye_is_not_hit() {
    expect(
        &scene_of([ball("behind", 1.0, [0.0, 0.0, 15.0])]).0,
        &view(),
        CENTRE,
        None,
    );
}

#[test]
fn the_nearest_hit_is_kept_in_any_order() {
    for depths in [[-5.0, 2.0, -1.0], [2.0, -1.0, -5.0], [-5.0, -1.0, 2.0]] {
        let (scene, balls) = scene_of(depths.map(|z| ball("ball", 1.0, [0.0, 0.0, z])));
        expect(
            &scene,
            &view(),
            CENTRE,
            Some((balls[depths.iter().position(|&z| z == 2.0).unwrap()], [0.0, 0.0, 3.0])),
        );
    }
}

#[test]
fn a_ray_has_no_end() {
    let (scene, [far]) = scene_of([ball("far", 1e5, [0.0, 0.0, -1e6])]);
    expect(&scene, &view(), CENTRE, Some((far, [0.0, 0.0, -9e5])));
}

#[test]
fn a_triangle_hit_has_its_number_weights_and_normal() {
    let (scene, [tile]) = scene_of([square("tile", 4.0, [0.0; 3])]);
    let hit = expect(&scene, &view(), [80, 80], Some((tile, [-2.0, 2.0, 0.0]))).unwrap();
    assert_eq!((hit.primitive, hit.normal), (Some(1), DVec3::Z));
    assert_near(hit.barycentric.unwrap(), [0.25, 0.25, 0.5]);
    assert!((hit.distance - 108f64.sqrt()).abs() < 1e-12);
}

#[test]
fn a_sphere_shows_its_inside_from_within_and_across_the_near_plane() {
    let (scene, [shell]) = scene_of([ball("shell", 12.0, [0.0; 3])]);
    assert_near(
        expect(&scene, &view(), CENTRE, Some((shell, [0.0, 0.0, -12.0])))
            .unwrap()
            .normal,
        DVec3::Z,
    );
    let ((scene, [cut]), mut camera) = (scene_of([ball("cut", 3.0, [0.0; 3])]), camera());
    camera.near = Some(8.0);
    expect(
        &scene,
        &camera.view(SIZE).unwrap(),
        CENTRE,
        Some((cut, [0.0, 0.0, -3.0])),
    );
}

#[test]
fn an_ellipsoid_takes_its_normal_by_the_inverse_transpose() {
    let ((scene, [egg]), mut camera) = (
        scene_of([ball("egg", 1.0, [0.0; 3]).transform(DAffine3::from_scale([5.0, 1.0, 1.0].into()))]),
        camera(),
    );
    camera.projection = Projection::Orthographic { height: 20.1 };
    let hit = expect(
        &scene,
        &camera.view(SIZE).unwrap(),
        [130, 100],
        Some((egg, [3.0, 0.0, 0.8])),
    )
    .unwrap();
    assert_near(hit.normal, DVec3::new(0.12, 0.0, 0.8).normalize());
}

#[test]
fn a_mirror_keeps_the_front_of_a_single_sided_surface() {
    for (scale, shows) in [
        ([1.0, 1.0, 1.0], true),
        ([-1.0, 1.0, 1.0], true),
        ([1.0, 1.0, -1.0], false),
        ([0.0, 1.0, 1.0], false),
    ] {
        let (scene, [tile]) = scene_of([square("tile", 4.0, [0.0; 3])
            .single_sided()
            .transform(DAffine3::from_scale(scale.into()))]);
        expect(&scene, &view(), [110, 100], shows.then_some((tile, [1.0, 0.0, 0.0])));
    }
}

#[test]
fn flags_glass_and_sections_hide_things_from_both_methods() {
    let (mut scene, [glass, group, wall]) = scene_of([
        square("glass", 1.0, [0.0, 0.0, 6.0]).opacity(0.4),
        Node::new("group"),
        square("wall", 9.0, [0.0, 0.0, -5.0]),
    ]);
    let inner = scene.add(Some(group), ball("ball", 2.0, [0.0; 3])).unwrap();
    expect(&scene, &view(), CENTRE, Some((glass, [0.0, 0.0, 6.0])));
    scene.set_skip_transparent(true);
    expect(&scene, &view(), CENTRE, Some((inner, [0.0, 0.0, 2.0])));
    scene
        .set_sections(&[Plane {
            normal: DVec3::NEG_Z,
            offset: 1.0,
        }])
        .unwrap();
    expect(&scene, &view(), CENTRE, Some((inner, [0.0, 0.0, -2.0])));
    for visible in [true, false] {
        let mut flags = Flags::default();
        (flags.visible, flags.pickable) = (visible, !visible);
        scene.set_flags(group, flags).unwrap();
        expect(&scene, &view(), CENTRE, Some((wall, [0.0, 0.0, -5.0])));
    }
}

#[test]
fn millimetres_survive_survey_coordinates() {
    let ((scene, [peg]), mut camera) = (scene_of([ball("peg", 0.002, [6_400_000.123, 0.0, 0.0])]), camera());
    (camera.eye, camera.target) = ([6_400_000.123, 0.0, 0.01].into(), [6_400_000.123, 0.0, 0.0].into());
    let hit = expect(
        &scene,
        &camera.view(SIZE).unwrap(),
        CENTRE,
        Some((peg, [6_400_000.123, 0.0, 0.002])),
    )
    .unwrap();
    assert!((hit.point.z - 0.002).abs() < 1e-12);
}

#[test]
fn a_vast_floor_and_a_planet_are_whole_underfoot() {
    let mut camera = Camera::new([0.0, -2.0, 2.0], [0.0; 3]);
    camera.up = DVec3::Z;
    for ground in [
        square("floor", 1e7, [0.0; 3]),
        ball("planet", 6.4e6, [0.0, 0.0, -6.4e6]),
    ] {
        let (scene, [ground]) = scene_of([ground]);
        let pick = picker()
            .pick(&scene, &camera.view(SIZE).unwrap(), CENTRE)
            .unwrap()
            .unwrap();
        assert!(
            pick.hit.object == ground && pick.hit.point.length() < 1e-7 && pick.depth_point.length() < 1e-3,
            "{pick:?}"
        );
        let audit = picker().validate(&scene, &camera.view(SIZE).unwrap()).unwrap();
        assert_eq!((audit.hits, audit.disagree), (audit.pixels, 0));
    }
}

#[test]
fn a_line_is_hit_within_half_its_width_at_its_nearest_point() {
    let (scene, [wire]) =
        scene_of([Node::new("wire").shape(Shape::polyline([[0.0, -5.0, 0.0], [0.0, 5.0, 0.0]], 5.0).unwrap())]);
    expect(&scene, &view(), [102, 80], Some((wire, [0.0, 2.0, 0.0])));
    expect(&scene, &view(), [103, 80], None);
}

#[test]
fn a_retained_image_is_not_used_for_another_state_of_the_scene() {
    let ((scene, [tile]), mut picker) = (scene_of([square("tile", 1.0, [0.0; 3])]), picker());
    picker.capture(&scene, &view()).unwrap();
    let mut copy = scene.clone();
    copy.translate(tile, DVec3::X * 5.0).unwrap();
    assert!(picker.pick(&copy, &view(), CENTRE).unwrap().is_none());
    assert!(picker.pick(&scene, &view(), CENTRE).unwrap().is_some());
}

#[test]
fn bad_pixels_and_sizes_are_refused_by_name() {
    let (scene, mut picker) = (Scene::demo(), picker());
    assert!(
        matches!(picker.pick(&scene, &view(), [201, 0]), Err(Error::Invalid { message: why, .. }) if why.contains("outside"))
    );
    let vast = camera().view([picker.device().max_image_size + 1, 1]).unwrap();
    assert!(
        matches!(picker.pick(&scene, &vast, [0, 0]), Err(Error::Invalid { message: why, .. }) if why.contains("larger than the device allows"))
    );
    assert!(picker.pick(&scene, &view(), CENTRE).is_ok());
}

#[test]
fn the_picture_is_lit_and_shadowed_and_the_maps_match_paper() {
    let (scene, [wall, near]) = scene_of([
        square("wall", 8.0, [0.0; 3]).color([0.0, 1.0, 0.0]),
        ball("ball", 1.0, [0.0, 3.0, 2.0]).color([1.0, 0.0, 0.0]),
    ]);
    let mut picker = picker();
    let mut green = |change: fn(&mut Style), [x, y]: [usize; 2]| {
        let mut style = Style::default();
        change(&mut style);
        picker.render(&scene, &view(), &style).unwrap().rgba[4 * (y * 201 + x) + 1]
    };
    // The sun stands at (−0.5, 0.78, 0.42), which puts the ball's shadow at (2.4, −0.7) on the wall.
    assert!(green(|_| {}, [124, 107]) + 20 < green(|style| style.shadows = false, [124, 107]));
    assert!(green(|_| {}, [100, 62]) < 100 && green(|_| {}, [60, 140]) > 180);
    assert!(
        green(|style| style.wireframe = true, [60, 140]) < green(|_| {}, [60, 140]),
        "the diagonal is drawn"
    );
    let maps = picker.maps_with(&scene, &view(), Layers::default()).unwrap();
    assert_eq!(
        [0, 100 * 201 + 100, 62 * 201 + 100].map(|at| maps.legend.get(&maps.ids[at]).copied()),
        [None, Some(wall), Some(near)]
    );
    assert!(maps.depths[0] == f32::INFINITY && (maps.depths[140 * 201 + 60] - 10.0).abs() < 1e-4);
}
