//! The ray tree against brute force, and AVX2 against the portable code.

use std::collections::BTreeSet;

use glam::{DMat3, DQuat, DVec3};

use super::lanes::Portable;
use super::nearest::search;
use super::walk::walk;
use super::{Metric, Order, RayTree, Span};
use crate::geometry::distance::on_triangle;
use crate::geometry::{Bounds, PreparedRay, Primitive, Ray, Sphere, Triangle};

const WHOLE_LINE: Span = Span {
    near: -2.0,
    far: f64::MAX,
};

fn point(rng: &mut fastrand::Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5
}

/// Small triangles among long slivers. Every seventh lies in a second heap, ten million sizes away.
fn heap(rng: &mut fastrand::Rng, count: u32, scale: f64, origin: f64) -> Vec<Triangle> {
    let triangle = |index: u32| {
        let start = point(rng) + if index % 7 == 6 { 1e7 } else { 0.0 };
        let length = if index.is_multiple_of(3) { 1.0 } else { 0.02 };
        let corners = [start, start + point(rng) * length, start + point(rng) * 0.02];
        Triangle {
            corners: corners.map(|corner| corner * scale + origin),
        }
    };
    (0..count).map(triangle).collect()
}

/// A ray that reaches a corner or a side of a triangle at the parameter 1. Every third one runs along an axis.
fn grazing_ray(rng: &mut fastrand::Rng, triangles: &[Triangle], scale: f64) -> Ray {
    let [a, b, _] = triangles[rng.usize(..triangles.len())].corners;
    let target = if rng.bool() { a } else { a.lerp(b, rng.f64()) };
    let distance = scale * 10f64.powi(rng.i32(-1..4));
    let direction = distance * if rng.u32(..3) == 0 { DVec3::NEG_Y } else { point(rng) };
    Ray {
        origin: target - direction,
        direction,
    }
}

fn candidates(tree: &RayTree, ray: &Ray, span: Span, order: Order) -> Vec<u32> {
    let mut ids = Vec::new();
    tree.cast(ray, span, order, |id, far| {
        ids.push(id);
        far
    });
    ids
}

#[test]
fn every_triangle_that_f64_crosses_is_a_candidate_at_any_scale_and_few_others_are() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (count, scale, origin) in [(1, 1.0, 0.0), (9, 1e-22, 0.0), (900, 1.0, 6.4e6), (2000, 1e10, -3e9)] {
        let triangles = heap(&mut rng, count, scale, origin);
        let tree = RayTree::of_triangles(count, |id| triangles[id as usize]);
        let (mut crossed, mut proposed) = (0, 0);
        for round in 0..1500 {
            let ray = grazing_ray(&mut rng, &triangles, scale);
            let prepared = PreparedRay::new(ray);
            let order = [Order::NearestFirst, Order::Any][round % 2];
            let all: BTreeSet<u32> = candidates(&tree, &ray, WHOLE_LINE, order).into_iter().collect();
            proposed += all.len();
            for (id, triangle) in (0..).zip(&triangles) {
                let Some(at) = triangle.crossing(&prepared).filter(|at| at.t >= WHOLE_LINE.near) else {
                    continue;
                };
                crossed += 1;
                assert!(all.contains(&id));
                let only_there = Span { near: at.t, far: at.t };
                assert!(candidates(&tree, &ray, only_there, order).contains(&id));
            }
        }
        assert!(crossed > 300);
        assert!(proposed < 10 * 1500, "{proposed} candidates for 1,500 rays");
    }
}

#[test]
fn every_triangle_within_a_distance_is_a_candidate_under_any_stretch_and_few_others_are() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (count, scale, origin) in [(1, 1.0, 0.0), (9, 1e-22, 0.0), (900, 1.0, 6.4e6), (2000, 1e10, -3e9)] {
        let triangles = heap(&mut rng, count, scale, origin);
        let tree = RayTree::of_triangles(count, |id| triangles[id as usize]);
        let mut proposed = 0;
        for _ in 0..1000 {
            let stretch = (point(&mut rng) * 3.0).exp();
            let matrix =
                DMat3::from_quat(DQuat::from_scaled_axis(point(&mut rng) * 6.0)) * DMat3::from_diagonal(stretch);
            let metric = Metric::new(matrix, stretch);
            let beside = triangles[rng.usize(..triangles.len())].corners[0];
            let from = beside + point(&mut rng) * scale * 10f64.powi(rng.i32(-5..3));
            let distance = |triangle: &Triangle| {
                on_triangle(DVec3::ZERO, triangle.corners.map(|corner| matrix * (corner - from))).length()
            };
            let least = triangles.iter().map(distance).fold(f64::MAX, f64::min);

            let (mut chosen, mut portable) = (Vec::new(), Vec::new());
            assert!(tree.can_search_from(from));
            tree.nearest(from, &metric, least, |id| {
                chosen.push(id);
                least
            });
            for island in tree.islands() {
                search::<Portable>(island, from, &metric, least, |id| {
                    portable.push(id);
                    least
                });
            }
            assert_eq!(chosen, portable);
            for (id, triangle) in (0..).zip(&triangles) {
                assert!(distance(triangle) > least || chosen.contains(&id));
            }
            proposed += chosen.len();
        }
        assert!(proposed < 10 * 1000, "{proposed} candidates for 1,000 points");
    }
}

#[test]
fn every_sphere_that_f64_crosses_is_a_candidate_where_the_ray_enters_and_where_it_leaves() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (scale, origin) in [(1e-22, 0.0), (1.0, 6.4e6), (1e15, -3e9)] {
        let sphere = |_| Sphere {
            center: point(&mut rng) * scale + origin,
            radius: scale * 0.1 * rng.f64().powi(4),
        };
        let spheres: Vec<Sphere> = (0..500).map(sphere).collect();
        let tree = RayTree::of_curved(500, |id| Primitive::Sphere(spheres[id as usize]));
        let mut crossed = 0;
        for aim in spheres.iter().cycle().take(2000) {
            let direction = point(&mut rng) * scale * 10f64.powi(rng.i32(-1..4));
            let rim = aim.center + direction.normalize().any_orthonormal_vector() * aim.radius * 0.999_999;
            let ray = Ray {
                origin: rim - direction,
                direction,
            };
            for (id, sphere) in (0..).zip(&spheres) {
                for t in sphere.passage(&ray).roots().into_iter().flatten() {
                    crossed += 1;
                    assert!(candidates(&tree, &ray, Span { near: t, far: t }, Order::Any).contains(&id));
                }
            }
        }
        assert!(crossed > 2000);
    }
}

#[test]
fn this_cpus_walk_visits_what_the_portable_one_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let triangles = heap(&mut rng, 3000, 1.0, 0.0);
    let tree = RayTree::of_triangles(3000, |id| triangles[id as usize]);
    assert_eq!(tree.islands().len(), 2);
    for _ in 0..5000 {
        let ray = grazing_ray(&mut rng, &triangles, 1.0);
        let mut portable = Vec::new();
        for island in tree.islands() {
            walk::<Portable>(island, &ray, WHOLE_LINE, Order::NearestFirst, |id, far| {
                portable.push(id);
                far
            });
        }
        assert_eq!(candidates(&tree, &ray, WHOLE_LINE, Order::NearestFirst), portable);
    }
}

#[test]
fn a_refitted_box_is_found_at_its_new_place_and_not_at_its_old_one() {
    let cube = |x: f64| Bounds::around(DVec3::X * x, DVec3::splat(0.25));
    let at = |tree: &RayTree, x: f64| {
        let ray = Ray {
            origin: DVec3::new(x, 0.0, -5.0),
            direction: DVec3::Z,
        };
        candidates(tree, &ray, WHOLE_LINE, Order::Any)
    };
    // Each id has two boxes, 100 apart.
    let boxes: Vec<_> = (0..200).map(|index| (index % 100, cube(index.into()))).collect();
    let mut tree = RayTree::of_boxes(&boxes);
    assert_eq!([at(&tree, 7.0), at(&tree, 107.0)], [[7], [7]]);
    assert!(tree.refit(7, cube(-50.0)));
    assert_eq!(at(&tree, -50.0), [7]);
    assert!(at(&tree, 7.0).is_empty() && at(&tree, 107.0).is_empty());
    assert!(!tree.refit(100, cube(0.0)));
}

#[test]
fn boxes_that_coincide_or_shrink_without_end_are_all_found() {
    let ray = Ray {
        origin: DVec3::ZERO,
        direction: DVec3::ONE,
    };
    for growth in [1.0, 1.01] {
        let cube = |index: u32| Bounds::around(DVec3::splat(f64::powi(growth, index as i32)), DVec3::splat(0.5));
        let tree = RayTree::of_boxes(&Vec::from_iter((0..4000).map(|index| (index, cube(index)))));
        assert_eq!(candidates(&tree, &ray, WHOLE_LINE, Order::NearestFirst).len(), 4000);
    }
}
