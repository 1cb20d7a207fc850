//! Maps by both methods, and the ids in them.

use truepick::glam::DVec3;
use truepick::{Layers, Node, Ray, Scene, Shape, Verdict};

use crate::support::device::picker;
use crate::support::paper::{ball, scene_of, square, view};
use crate::support::random;

fn id_at(scene: &Scene, point: [f64; 3]) -> u32 {
    let pixel = view().project(point).unwrap().as_uvec2();
    let maps = picker().maps_with(scene, &view(), Layers::default()).unwrap();
    assert!(maps.ids == scene.cast_maps(&view(), Layers::default()).unwrap().ids);
    assert!(maps.points.is_empty() && maps.verdicts.is_empty());
    maps.ids[(pixel.y * maps.size.x + pixel.x) as usize]
}

#[test]
fn each_map_holds_what_the_ray_meets_first_and_the_verdict_of_the_pick() {
    let mut picker = picker();
    for seed in 0..4 {
        let (scene, camera) = random::scene(seed);
        let view = camera.view([90, 70]).unwrap();
        let maps = picker.maps_with(&scene, &view, Layers::all()).unwrap();
        for (at, pixel) in (0..90 * 70).map(|at| (at as usize, [at % 90, at / 90])) {
            let pick = picker.pick(&scene, &view, pixel).unwrap();
            let first = scene.cast(&view, pixel).unwrap();
            match pick {
                None => assert_eq!((maps.verdicts[at], first), (0, None)),
                Some(pick) if pick.verdict == Verdict::Edge => assert_eq!(maps.verdicts[at], 2),
                Some(pick) => {
                    assert_eq!((maps.verdicts[at], pick.verdict), (1, Verdict::Confirmed));
                    assert_eq!(Some(pick.hit), first);
                }
            }

            let Some(hit) = first else {
                assert_eq!((maps.ids[at], maps.triangles[at]), (0, -1));
                assert!(maps.points[at].is_nan() && maps.normals[at].is_nan() && maps.depths[at].is_infinite());
                continue;
            };
            let triangle = hit.barycentric.and(hit.primitive).map_or(-1, |index| index as i32);
            assert_eq!((maps.legend[&maps.ids[at]], maps.triangles[at]), (hit.object, triangle));
            assert_eq!((maps.points[at], maps.normals[at]), (hit.point, hit.normal.as_vec3()));
        }
    }
}

#[test]
fn own_ids_reach_down_and_hold_when_the_scene_changes_and_the_rest_keep_clear_of_them() {
    let beads = Shape::spheres([[-6.0, 5.0, 0.0], [6.0, 5.0, 0.0]], [0.47, 0.47]).unwrap();
    let (mut scene, [plain, group, beads]) = scene_of([
        square("plain", 1.05, [-5.0, 0.0, 0.0]),
        Node::new("group").map_id(7),
        Node::new("beads").shape(beads),
    ]);
    scene.add(Some(group), square("in", 1.05, [0.0; 3])).unwrap();
    scene
        .add(Some(group), square("own", 1.05, [5.0, 0.0, 0.0]).map_id(1))
        .unwrap();
    let ids = |scene: &Scene| [[0.0, 0.0], [5.0, 0.0], [-6.0, 5.0], [6.0, 5.0]].map(|[x, y]| id_at(scene, [x, y, 0.0]));
    assert_eq!((id_at(&scene, [-5.0, 0.0, 0.0]), ids(&scene)), (8, [7, 1, 9, 10]));
    assert_eq!(scene.cast_maps(&view(), Layers::default()).unwrap().legend[&7], group);

    scene.remove(plain).unwrap();
    scene.set_map_id(scene.atom(beads, 1).unwrap(), Some(3)).unwrap();
    assert_eq!(ids(&scene), [7, 1, 8, 3]);
    assert!(scene.set_map_id(group, Some(0)).is_err());
}

#[test]
fn a_batch_of_rays_gives_distances() {
    let (scene, [object]) = scene_of([ball("ball", 1.0, [0.0; 3])]);
    let rays = [-2.0, 1.0, 3.0].repeat(3000);
    let ray = |&z: &f64| Ray {
        origin: DVec3::Z * 5.0,
        direction: DVec3::Z * z,
    };
    let maps = scene
        .cast_rays(&rays.iter().map(ray).collect::<Vec<_>>(), Layers::all())
        .unwrap();
    assert_eq!(maps.depths, [4.0, f32::INFINITY, f32::INFINITY].repeat(3000));
    assert_eq!((maps.legend[&maps.ids[8997]], maps.points[8997]), (object, DVec3::Z));
    assert!(scene.cast_rays(&[ray(&0.0)], Layers::all()).is_err());
    assert!(scene.cast_rays(&[], Layers::all()).unwrap().ids.is_empty());
}
