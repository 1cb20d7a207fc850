//! Finding a mesh's connected bodies, and which triangles must be flipped so that all face outwards.
//!
//! A closed body with a negative volume is either a cavity or inside out. A body is flipped if the outermost body
//! around it, which may be itself, has a negative volume. An open surface has no outside, and is left as it is.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::edges::{Twins, are_opposite};
use super::triangles::{Mesh, OBLIQUE, Side};
use crate::geometry::{Bounds, Bvh, PreparedRay, Ray, Triangle};

/// How many triangles share a leaf of the BVH.
const LEAF_SIZE: u32 = 4;

struct Body {
    triangles: Vec<usize>,
    is_closed: bool,
    /// Six times the body's signed volume, after its triangles are wound to agree with the majority by area.
    volume: f64,
    bounds: Bounds,
}

/// For each triangle, whether its winding must be flipped.
pub(super) fn triangles_to_flip(mesh: &Mesh, twins: &Twins) -> Vec<bool> {
    let mut flips = vec![None; mesh.triangles.len()];
    let mut bodies = Vec::new();
    for seed in 0..mesh.triangles.len() {
        if flips[seed].is_none() {
            bodies.push(Body::grow(mesh, twins, seed, &mut flips));
        }
    }
    let mut flips: Vec<bool> = flips.into_iter().map(Option::unwrap_or_default).collect();
    bodies.retain(|body| body.is_closed);
    if bodies.iter().any(|body| body.volume < 0.0) {
        let nesting = Nesting::new(mesh, &bodies);
        for body in &bodies {
            if nesting.outermost_around(body).volume < 0.0 {
                body.flip(&mut flips);
            }
        }
    }
    flips
}

impl Body {
    /// Collects the triangles that are connected to `seed`. If they form a closed body, marks in `flips` those whose
    /// winding disagrees with the majority by area.
    fn grow(mesh: &Mesh, twins: &Twins, seed: usize, flips: &mut [Option<bool>]) -> Self {
        let mut triangles = vec![seed];
        let mut is_closed = true;
        flips[seed] = Some(false);
        let mut done = 0;
        while let Some(&triangle) = triangles.get(done) {
            done += 1;
            for side in Side::of_triangle(triangle) {
                let Some(twin) = twins.get(side) else {
                    is_closed = false;
                    continue;
                };
                if flips[twin.triangle()].is_none() {
                    flips[twin.triangle()] = flips[triangle].map(|flip| flip == are_opposite(mesh, side, twin));
                    triangles.push(twin.triangle());
                }
            }
        }

        let [origin, ..] = mesh.corners(seed);
        let mut agreeing_area = 0.0;
        let mut volume = 0.0;
        for &triangle in &triangles {
            let sign = if flips[triangle] == Some(true) { -1.0 } else { 1.0 };
            let area_normal = mesh.area_normal(triangle);
            agreeing_area += sign * area_normal.length();
            volume += sign * area_normal.dot(mesh.corners(triangle)[0] - origin);
        }
        for &triangle in &triangles {
            flips[triangle] = flips[triangle].map(|flip| is_closed && flip != (agreeing_area < 0.0));
        }
        Self {
            is_closed,
            volume: volume * agreeing_area.signum(),
            bounds: Bounds::of(triangles.iter().flat_map(|&triangle| mesh.corners(triangle))),
            triangles,
        }
    }

    fn flip(&self, flips: &mut [bool]) {
        for &triangle in &self.triangles {
            flips[triangle] = !flips[triangle];
        }
    }
}

/// Tells which closed bodies lie inside which.
struct Nesting<'a> {
    mesh: &'a Mesh,
    bodies: &'a [Body],
    bvh: Bvh,
    /// For each slot of the BVH, a body's index in `bodies` and the index of one of its triangles.
    slots: Vec<(usize, usize)>,
}

impl<'a> Nesting<'a> {
    fn new(mesh: &'a Mesh, bodies: &'a [Body]) -> Self {
        let triangles_of =
            |(index, body): (usize, &'a Body)| body.triangles.iter().map(move |&triangle| (index, triangle));
        let all: Vec<(usize, usize)> = bodies.iter().enumerate().flat_map(triangles_of).collect();
        let mut order: Vec<u32> = (0..all.len() as u32).collect();
        let center = Bvh::sort(&mut order, LEAF_SIZE, |index| {
            Bounds::of(mesh.corners(all[index as usize].1))
        });
        let slots: Vec<_> = order.into_iter().map(|index| all[index as usize]).collect();
        let bvh = Bvh::new(slots.len() as u32, LEAF_SIZE, center, |range| {
            Bounds::of(range.flat_map(|slot| mesh.corners(slots[slot as usize].1)))
        });
        Self {
            mesh,
            bodies,
            bvh,
            slots,
        }
    }

    /// The largest body that encloses `body`, or `body` itself if none does.
    fn outermost_around(&self, body: &'a Body) -> &'a Body {
        // Cast rays from the body's first and last triangle, which lie far apart. The uneven barycentric weights make
        // the rays miss the edges of axis-aligned models.
        let ends = [body.triangles[0], body.triangles[body.triangles.len() - 1]];
        let [first, second] = ends.map(|triangle| {
            let [a, b, c] = self.mesh.corners(triangle);
            self.bodies_around(a * 0.31 + b * 0.27 + c * 0.42)
        });
        let holds_it =
            |other: &&Body| other.bounds.union(body.bounds) == other.bounds && other.volume.abs() > body.volume.abs();
        let around = first
            .iter()
            .filter(|index| second.contains(index))
            .map(|&index| &self.bodies[index]);
        let largest = around
            .filter(holds_it)
            .max_by(|a, b| a.volume.abs().total_cmp(&b.volume.abs()));
        largest.unwrap_or(body)
    }

    /// The bodies that contain a point: those whose surface a ray from the point crosses an odd number of times.
    fn bodies_around(&self, point: DVec3) -> Vec<usize> {
        let ray = PreparedRay::new(Ray {
            origin: point,
            direction: OBLIQUE,
        });
        let mut is_odd = FxHashMap::<usize, bool>::default();
        self.bvh.cast(&ray.ray, 0.0, f64::MAX, |range, limit| {
            for (body, triangle) in range.map(|slot| self.slots[slot as usize]) {
                let corners = self.mesh.corners(triangle);
                if (Triangle { corners }).crossing(&ray).is_some_and(|at| at.t > 0.0) {
                    *is_odd.entry(body).or_default() ^= true;
                }
            }
            limit
        });
        is_odd
            .into_iter()
            .filter_map(|(body, is_odd)| is_odd.then_some(body))
            .collect()
    }
}
