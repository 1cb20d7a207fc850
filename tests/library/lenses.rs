//! Lenses that distort, the colour map, and free rays.

use truepick::glam::{DMat4, DVec2, DVec3};
use truepick::{
    Camera, Distortion, Intrinsics, Layers, Node, Options, Picker, Query, Ray, Region, Scene, Shape, Style, View,
};

fn barrel() -> View {
    let distortion = Distortion::new(&[-0.25, 0.0, 0.0, 0.0]).unwrap();
    let intrinsics = Intrinsics::new(100.0, 100.0, 50.0, 50.0).distorted(distortion);
    Camera::calibrated(intrinsics, DMat4::IDENTITY)
        .unwrap()
        .view([101, 101])
        .unwrap()
}

#[test]
fn every_ray_query_follows_a_lens() {
    // A ray at 0.4 focal lengths lands at 0.4 − 0.25 × 0.4³ = 0.384 of them.
    let center = DVec3::new(4.0, 0.0, 10.0);
    let mut scene = Scene::new();
    let ball = scene
        .add(None, Node::default().shape(Shape::sphere(0.06).unwrap()).at(center))
        .unwrap();
    let view = barrel();
    assert!(view.project(center).unwrap().abs_diff_eq(DVec2::new(88.9, 50.5), 1e-12));

    assert_eq!(scene.cast(&view, [88, 50]).unwrap().unwrap().object, ball);
    assert_eq!(scene.cast(&view, [90, 50]).unwrap(), None);
    assert_eq!(scene.cast_all(&view, [88, 50]).unwrap().len(), 2);
    assert!(
        scene
            .cast_query_where(&view, Query::at([88, 50]), |_| true)
            .unwrap()
            .is_some()
    );
    let around = |x: i32| Region::rect([x, 49], [x, 51]);
    assert_eq!(scene.select_through(&view, &around(88), |_| true).objects(), [ball]);
    assert_eq!(scene.select_through(&view, &around(90), |_| true).objects(), []);

    let refusal = Picker::new(Options::default())
        .unwrap()
        .pick(&scene, &view, [88, 50])
        .unwrap_err();
    assert!(refusal.to_string().contains("k1"), "{refusal}");
}

#[test]
fn the_colour_map_is_lit_as_the_gpu_lights_it() {
    let mut scene = Scene::new();
    scene
        .add(
            None,
            Node::default()
                .shape(Shape::sphere(1.0).unwrap())
                .color([0.9, 0.4, 0.2]),
        )
        .unwrap();
    let block = Shape::cuboid([1.0; 3]).unwrap();
    scene
        .add(None, Node::default().shape(block).at([1.5, 0.0, 0.0]))
        .unwrap();
    let view = scene.default_camera([160, 120]).view([160, 120]).unwrap();
    let mut picker = Picker::new(Options::default()).unwrap();
    let drawn = picker
        .render(&scene, &view, &Style::default().shadows(false).antialias(false))
        .unwrap();
    let maps = picker.maps_with(&scene, &view, Layers::all().colors(true)).unwrap();

    // A rasteriser may move an edge by 1/16 pixel, so that near to one it may light the face on the other side.
    let is_clear_of_edges = |&at: &usize| {
        let centre = DVec2::new((at % 160) as f64, (at / 160) as f64) + 0.5;
        let primitives = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|corner| {
            let ray = view.ray(centre + DVec2::from(corner) / 16.0);
            scene.cast_ray(&ray).map(|hit| (hit.object, hit.primitive))
        });
        primitives[0].is_some() && primitives.iter().all(|primitive| *primitive == primitives[0])
    };
    let compared: Vec<usize> = (0..maps.ids.len()).filter(is_clear_of_edges).collect();
    assert!(compared.len() > 2000);
    for at in compared {
        // The GPU rounds a colour into its attachment, dithers it, and rounds it again.
        let is_alike = (0..3).all(|channel| drawn.rgba[4 * at + channel].abs_diff(maps.colors[at][channel]) <= 2);
        assert!(is_alike, "{:?} and {:?}", &drawn.rgba[4 * at..][..3], maps.colors[at]);
    }
}

#[test]
fn a_free_ray_meets_the_back_of_a_single_sided_face() {
    let mut scene = Scene::new();
    scene
        .add(
            None,
            Node::default().shape(Shape::cuboid([2.0; 3]).unwrap()).single_sided(),
        )
        .unwrap();
    let outwards = Ray {
        origin: DVec3::ZERO,
        direction: DVec3::X,
    };
    assert_eq!(scene.cast_ray(&outwards).unwrap().distance, 1.0);
    let (inside, outside) = (DVec3::ZERO, DVec3::X * 3.0);
    assert_eq!(
        scene.occluded(&[[inside, outside], [outside, inside]], 0.0).unwrap(),
        [true; 2]
    );
}

#[test]
fn a_map_of_one_sphere_of_a_set_leaves_out_the_others() {
    let mut scene = Scene::new();
    let beads = Shape::spheres([[0.0, 0.0, 5.0], [0.0, 0.0, 8.0]], [1.0, 0.5]).unwrap();
    let beads = scene.add(None, Node::default().shape(beads)).unwrap();
    let behind = scene.atom(beads, 1).unwrap();
    let maps = scene.cast_maps_of(&[behind], &barrel(), Layers::default()).unwrap();
    assert_eq!(maps.legend.into_iter().collect::<Vec<_>>(), [(2, behind)]);
}
