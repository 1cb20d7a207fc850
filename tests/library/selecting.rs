use truepick::{Node, Query, Region, Shape, Snap};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, square, view};

#[test]
fn a_radius_takes_the_nearest_pixel_and_prefers_a_line_to_the_wall_behind_it() {
    let wire = Node::new("wire").shape(Shape::polyline([[0.0, -5.0, 0.0], [0.0, 5.0, 0.0]], 1.0).unwrap());
    let ((scene, [wire, wall]), mut picker) = (scene_of([wire, square("wall", 9.0, [0.0, 0.0, -1.0])]), picker());
    for (radius, object, pixel) in [(3.0, wall, [104, 100]), (4.0, wire, CENTRE)] {
        let hits = [
            picker
                .query(&scene, &view(), Query::at([104, 100]).radius(radius))
                .unwrap()
                .unwrap()
                .hit,
            scene
                .cast_query(&view(), Query::at([104, 100]).radius(radius))
                .unwrap()
                .unwrap(),
        ];
        assert_eq!(
            hits.map(|hit| (hit.object, hit.pixel.unwrap().to_array())),
            [(object, pixel); 2]
        );
    }
}

#[test]
fn drilling_lists_each_crossing_once_from_near_to_far() {
    let (scene, _) = scene_of([
        square("on the diagonal", 1.0, [0.0, 0.0, -4.0]),
        ball("ball", 1.0, [0.0; 3]),
    ]);
    assert_eq!(
        scene
            .cast_all(&view(), CENTRE)
            .unwrap()
            .iter()
            .map(|hit| hit.distance)
            .collect::<Vec<_>>(),
        [9.0, 11.0, 14.0]
    );
}

#[test]
fn snapping_finds_only_visible_vertices_and_true_edges() {
    let ((scene, _), mut picker) = (
        scene_of([square("tile", 4.0, [0.0; 3]), ball("cover", 0.5, [-2.0, 2.0, 5.0])]),
        picker(),
    );
    for (pixel, snap, point) in [
        ([137, 63], Snap::Vertex, Some([4.0, 4.0, 0.0])),
        ([137, 90], Snap::Edge, Some([4.0, 1.0, 0.0])),
        ([102, 100], Snap::Edge, None),
        ([63, 63], Snap::Vertex, None),
    ] {
        for hit in [
            picker
                .query(&scene, &view(), Query::at(pixel).radius(8.0).snap(snap))
                .unwrap()
                .unwrap()
                .hit,
            scene
                .cast_query(&view(), Query::at(pixel).radius(8.0).snap(snap))
                .unwrap()
                .unwrap(),
        ] {
            assert_eq!(hit.snap, point.map(|_| snap), "{pixel:?}");
            point.into_iter().for_each(|point| assert_near(hit.point, point));
        }
    }
}

#[test]
fn an_area_holds_what_is_visible_or_with_through_what_truly_reaches_into_it() {
    let ((scene, [tile, hidden, aside]), mut picker) = (
        scene_of([
            square("tile", 2.0, [0.0; 3]),
            ball("hidden", 1.0, [0.0, 0.0, -3.0]),
            ball("aside", 1.0, [6.0, 0.0, 0.0]),
        ]),
        picker(),
    );
    let middle = Region::rect([95, 85], [98, 96]);
    let area = picker.select(&scene, &view(), &middle, |_| true).unwrap();
    assert_eq!((area.objects(), area.primitives(tile).collect()), (vec![tile], vec![1]));
    assert_eq!(
        scene.select_through(&view(), &middle, |_| true).objects(),
        [tile, hidden]
    );
    assert_eq!(
        scene
            .select_through(&view(), &middle, |object| object != tile)
            .objects(),
        [hidden]
    );
    // This corner is in the ball's bounding square, and not in its outline.
    assert_eq!(
        scene
            .select_through(&view(), &Region::rect([170, 85], [175, 91]), |_| true)
            .objects(),
        []
    );
    let around_the_tile = Region::lasso([
        [50.0, 50.0],
        [190.0, 50.0],
        [190.0, 150.0],
        [140.0, 150.0],
        [140.0, 60.0],
        [50.0, 60.0],
    ])
    .unwrap();
    assert_eq!(
        picker
            .select(&scene, &view(), &around_the_tile, |_| true)
            .unwrap()
            .objects(),
        [aside]
    );
    assert_eq!(
        scene.select_through(&view(), &around_the_tile, |_| true).objects(),
        [aside]
    );
}

#[test]
fn through_holds_all_that_is_visible() {
    let mut picker = picker();
    // Its centre is outside the image, and its radius 4.5 pixels.
    let dot = Node::new("dot").shape(Shape::points([[-10.2, 0.0, 0.0]], 9.0).unwrap());
    let (scene, [dot]) = scene_of([dot]);
    assert_eq!(
        scene
            .select_through(&view(), &Region::rect([0, 0], [50, 200]), |_| true)
            .objects(),
        [dot]
    );

    let mut seen = 0;
    for seed in 0..30 {
        let (scene, camera) = crate::support::random::scene(seed);
        let view = camera.view([160, 120]).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        let region = Region::lasso([(); 4].map(|()| [rng.f64() * 200.0 - 20.0, rng.f64() * 160.0 - 20.0])).unwrap();
        let visible = picker.select(&scene, &view, &region, |_| true).unwrap();
        let through = scene.select_through(&view, &region, |_| true);
        for object in visible.objects() {
            let primitives: Vec<_> = through.primitives(object).collect();
            assert!(through.objects().contains(&object), "seed {seed}");
            assert!(
                visible
                    .primitives(object)
                    .all(|primitive| primitives.contains(&primitive)),
                "seed {seed}"
            );
            seen += 1;
        }
    }
    assert!(seen > 50);
}

#[test]
fn a_thin_radius_reaches_a_line_and_no_surface() {
    let wire = Node::new("wire").shape(Shape::polyline([[-5.0, -5.0, 0.0], [-5.0, 5.0, 0.0]], 1.0).unwrap());
    let (scene, [wire, tile]) = scene_of([wire, square("tile", 2.05, [0.0; 3])]);
    let mut picker = picker();
    for (x, found) in [(53, Some(wire)), (120, Some(tile)), (122, None)] {
        let query = truepick::Query::at([x, 100]).thin_radius(4.0);
        assert_eq!(
            picker
                .query(&scene, &view(), query)
                .unwrap()
                .map(|pick| pick.hit.object),
            found
        );
        assert_eq!(scene.cast_query(&view(), query).unwrap().map(|hit| hit.object), found);
    }
}
