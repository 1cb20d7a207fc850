//! A confirmed pick is exactly what the ray meets first.

use truepick::glam::DVec3;
use truepick::{Layers, Node, Outcome, Projection, Query, Region, Scene, Shape, Verdict, View};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, SIZE, assert_near, ball, camera, scene_of, square, view};

/// A unit is ten pixels.
fn parallel_view(near: f64) -> View {
    let mut camera = camera();
    camera.projection = Projection::Orthographic { height: 20.1 };
    camera.near = Some(near);
    camera.view(SIZE).unwrap()
}

#[test]
fn a_quick_pick_says_that_it_did_not_look() {
    let (scene, _) = scene_of([ball("ball", 1.0, [0.0; 3])]);
    let mut picker = picker();
    let proved = picker.pick(&scene, &view(), CENTRE).unwrap().unwrap();
    let quick = picker
        .query(&scene, &view(), Query::at(CENTRE).quick())
        .unwrap()
        .unwrap();
    assert_eq!((proved.nearest, quick.nearest), (Some(true), None));
    assert_eq!((quick.hit, quick.verdict), (proved.hit, Verdict::Confirmed));
}

#[test]
fn a_sliver_that_the_rasteriser_misses_is_named_as_nearer_also_by_a_request() {
    let sliver = Shape::mesh([[-1e-6, -4.0, 2.0], [1e-6, -4.0, 2.0], [0.0, 4.0, 2.0]], [[0, 1, 2]]).unwrap();
    let (mut scene, [sliver, wall]) =
        scene_of([Node::new("sliver").shape(sliver), square("wall", 5.0, [1.0, 0.0, 0.0])]);
    let mut picker = picker();
    let pick = picker.pick(&scene, &view(), CENTRE).unwrap().unwrap();
    assert_eq!(
        (pick.hit.object, pick.verdict, pick.nearest),
        (wall, Verdict::Edge, Some(false))
    );
    assert_eq!(pick.nearer.unwrap().object, sliver);
    assert_near(pick.nearer.unwrap().point, [0.0, 0.0, 2.0]);

    let ticket = picker.request_query(&scene, &view(), Query::at(CENTRE)).unwrap();
    scene.remove(sliver).unwrap();
    while picker.poll(&ticket).unwrap() == Outcome::Pending {}
    assert_eq!(picker.poll(&ticket).unwrap(), Outcome::Hit(pick));
}

#[test]
fn a_far_object_costs_near_ones_no_precision() {
    let mut picker = picker();
    for (gap, far, near) in [(0.1, 1e7, 0.1), (0.002, 1e9, 0.0), (0.002, 1e15, -1e12)] {
        let (scene, [_, front, _]) = scene_of([
            square("back", 4.0, [0.0, 0.0, -gap]),
            square("front", 4.0, [0.0; 3]),
            ball("moon", 1.0, [0.0, 0.0, -far]),
        ]);
        let view = parallel_view(near);
        // A quick pick shows that it is the depth buffer that tells them apart.
        let pick = picker
            .query(&scene, &view, Query::at([110, 100]).quick())
            .unwrap()
            .unwrap();
        assert_eq!((pick.hit.object, pick.verdict), (front, Verdict::Confirmed));
        let audit = picker.validate(&scene, &view).unwrap();
        assert_eq!((audit.disagree, audit.ties), (0, 0));
    }
}

#[test]
fn what_the_depth_buffer_cannot_tell_the_ray_decides_in_picks_areas_and_maps() {
    let mut picker = picker();
    for depths in [[0.0, -1e-9], [-1e-9, 0.0]] {
        let (scene, plates) = scene_of(depths.map(|z| square("plate", 4.05, [0.0, 0.0, z])));
        let front = if depths[0] == 0.0 { plates[0] } else { plates[1] };
        for view in [view(), parallel_view(0.0)] {
            let pick = picker.pick(&scene, &view, [110, 100]).unwrap().unwrap();
            assert_eq!(
                (pick.hit.object, pick.verdict, pick.nearest),
                (front, Verdict::Confirmed, Some(true))
            );
            let area = picker
                .select(&scene, &view, &Region::rect([80, 80], [120, 120]), |_| true)
                .unwrap();
            assert_eq!(area.objects(), [front]);
            let maps = picker.maps_with(&scene, &view, Layers::default()).unwrap();
            assert_eq!(maps.legend.into_values().collect::<Vec<_>>(), [front]);
        }
    }
}

#[test]
fn validate_counts_as_ties_the_pixels_where_the_ray_overrules_the_buffer() {
    // The later plate is drawn first and stays, though it is behind.
    let (scene, _) = scene_of([0.0, -1e-9].map(|z| square("plate", 4.05, [0.0, 0.0, z])));
    let audit = picker().validate(&scene, &parallel_view(0.0)).unwrap();
    assert_eq!((audit.ties, audit.edge, audit.disagree), (81 * 81, 81 * 81, 0));
}

#[test]
fn at_an_exact_tie_both_methods_take_a_line_or_else_the_later_object() {
    let line = Node::new("line").shape(Shape::polyline([[2.0, -3.0, 0.0], [2.0, 3.0, 0.0]], 3.0).unwrap());
    let (scene, [line, _, label]) = scene_of([
        line,
        square("box", 6.0, [0.0; 3]),
        square("label", 3.0, [0.3, 0.1, 0.0]),
    ]);
    let mut picker = picker();
    for x in 80..125 {
        let winner = if (119..=121).contains(&x) { line } else { label };
        let pick = picker.pick(&scene, &view(), [x, 93]).unwrap().unwrap();
        assert_eq!((pick.hit.object, pick.verdict), (winner, Verdict::Confirmed), "{x}");
        assert_eq!(Some(pick.hit), scene.cast(&view(), [x, 93]).unwrap());
        assert_eq!(scene.cast_all(&view(), [x, 93]).unwrap()[0], pick.hit);
    }
}

#[test]
fn one_pixel_of_the_largest_view_needs_no_image_of_that_size() {
    let (scene, [ball, tile]) = scene_of([ball("ball", 1.0, [0.0; 3]), square("tile", 2.0, [7.0, -7.0, 0.0])]);
    let mut picker = picker();
    let side = picker.device().max_image_size;
    let view = camera().view([side; 2]).unwrap();
    for (point, object) in [(DVec3::Z, ball), (DVec3::new(7.5, -7.0, 0.0), tile)] {
        let pick = picker
            .pick(&scene, &view, view.project(point).unwrap().as_uvec2())
            .unwrap()
            .unwrap();
        assert_eq!((pick.hit.object, pick.verdict), (object, Verdict::Confirmed));
    }
}

#[test]
fn a_shape_beyond_the_coordinate_limit_is_reported_once() {
    let (mut scene, [near]) = scene_of([ball("near", 1.0, [0.0; 3])]);
    assert!(scene.warnings().is_empty());
    for _ in 0..2 {
        scene.translate(near, DVec3::X * 2e18).unwrap();
    }
    let vast = Shape::mesh([[0.0, 0.0, 0.0], [3e18, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]]).unwrap();
    scene.add(None, Node::new("vast").shape(vast)).unwrap();
    let reports = |scene: &Scene, name| {
        scene
            .warnings()
            .iter()
            .filter(|it| it.contains(name) && it.contains("1e18"))
            .count()
    };
    assert_eq!([reports(&scene, "near"), reports(&scene, "vast")], [1, 1]);
}

#[test]
fn a_line_that_the_near_plane_cuts_is_hit_at_its_cut_end() {
    let mut picker = picker();
    for step in 1..20 {
        let near = 0.1 * f64::from(step) + 0.03;
        let mut camera = camera();
        camera.near = Some(near);
        let view = camera.view(SIZE).unwrap();
        let mut scene = Scene::new();
        let line = Shape::polyline([[-0.037, 0.0, 10.7], [0.3, 0.0, 3.1]], 9.0).unwrap();
        scene.add(None, Node::new("line").shape(line)).unwrap();
        let audit = picker.validate(&scene, &view).unwrap();
        // Every drawn pixel but a few on the outline is one that the ray hits.
        assert!(
            audit.hits > 50 && audit.edge < 8 && audit.disagree == 0,
            "{near}: {} of {}",
            audit.edge,
            audit.hits
        );
    }
}
