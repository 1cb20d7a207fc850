//! The ray trees change how soon a ray is answered, and never the answer.

use glam::{DVec3, UVec2};

use super::hard_scenes;
use crate::geometry::{Order, Span, View};
use crate::query::Hit;
use crate::scene::{Copies, Node, Scene, Shape};
use crate::support::paper::{CENTRE, view};
use crate::support::{edits, random};

/// The first hit and all hits at some pixels.
fn answers(scene: &Scene, view: &View, pixels: &[UVec2]) -> Vec<(Option<Hit>, Vec<Hit>)> {
    let at = |&pixel: &UVec2| (scene.cast(view, pixel).unwrap(), scene.cast_all(view, pixel).unwrap());
    pixels.iter().map(at).collect()
}

#[test]
fn rays_meet_the_same_things_before_and_after_the_trees_are_built_and_refitted() {
    for seed in 0..300 {
        let (mut scene, camera) = hard_scenes::scene(seed);
        let view = camera.view([200, 150]).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        // So few rays seldom cause a build.
        let pixels = [(); 12].map(|()| UVec2::new(rng.u32(..200), rng.u32(..150)));
        let before = answers(&scene, &view, &pixels);
        scene.prepare_rays();
        assert_eq!(answers(&scene, &view, &pixels), before, "seed {seed}");

        for _ in 0..3 {
            edits::edit(&mut rng, &mut scene, &mut crate::History::new());
            // A clone has no tree over its items.
            let without = answers(&scene.clone(), &view, &pixels);
            assert_eq!(answers(&scene, &view, &pixels), without, "seed {seed}");
        }
    }
}

/// How many items the middle pixel's ray visits.
fn visits(scene: &Scene) -> usize {
    let span = Span {
        near: 0.0,
        far: f64::MAX,
    };
    let mut count = 0;
    scene
        .world()
        .cast(&view().pixel_ray(CENTRE), span, Order::Any, Copies::Winner, |_, far| {
            count += 1;
            far
        });
    count
}

#[test]
fn of_many_copies_at_one_place_a_ray_visits_only_the_one_that_wins() {
    let mut scene = Scene::new();
    let mut add = || {
        scene
            .add(None, Node::default().shape(Shape::cuboid([2.0; 3]).unwrap()))
            .unwrap()
    };
    let copies: Vec<_> = (0..500).map(|_| add()).collect();
    scene.prepare_rays();
    assert_eq!(visits(&scene), 1);
    assert_eq!(scene.cast(&view(), CENTRE).unwrap().unwrap().object, copies[499]);
    assert_eq!(scene.cast_all(&view(), CENTRE).unwrap().len(), 1000);

    scene.translate(copies[499], [50.0, 0.0, 0.0]).unwrap();
    assert_eq!(scene.cast(&view(), CENTRE).unwrap().unwrap().object, copies[498]);
}

#[test]
fn parts_whose_boxes_coincide_but_are_mostly_empty_are_not_all_visited() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new();
    for _ in 0..300 {
        let mut centers: Vec<DVec3> = vec![DVec3::splat(-4.0), DVec3::splat(4.0), random::vector(&mut rng)];
        centers = centers.iter().flat_map(|&center| [center; 16]).collect();
        let spheres = Shape::spheres(centers, [0.01; 48]).unwrap();
        scene.add(None, Node::default().shape(spheres)).unwrap();
    }
    scene.prepare_rays();
    assert!(visits(&scene) < 10, "{}", visits(&scene));
}

#[test]
fn a_body_at_the_origin_does_not_move_a_survey_meshs_centre() {
    let place = DVec3::new(5e5, 5.4e6, 300.0);
    let centers = (0..1000)
        .map(|step| place + DVec3::X * f64::from(step) * 0.01)
        .chain([DVec3::ZERO]);
    let shape = Shape::spheres(centers.rev(), [0.01; 1001]).unwrap();
    assert!(shape.parts[0].primitives.bvh.center().distance(place) < 10.0);
}
