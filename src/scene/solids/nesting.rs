//! Telling a cavity from a body that is inside out. Both have a negative volume.
//!
//! A closed body is inside out if the outermost body around it, which may be itself, has a negative volume.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::mesh::{Mesh, OBLIQUE};
use crate::geometry::{Bounds, Bvh, PreparedRay, Ray, Triangle};

/// A body lies in another if this many of its triangles, spread over it, all do.
const SAMPLES: usize = 8;

/// The indices of the closed bodies that must be turned over.
pub(super) fn inside_out_bodies(mesh: &Mesh, bodies: &[Body]) -> Vec<usize> {
    let closed: Vec<usize> = (0..bodies.len()).filter(|&index| bodies[index].is_closed).collect();
    if closed.iter().all(|&index| bodies[index].volume > 0.0) {
        return Vec::new();
    }
    if closed.len() == 1 {
        return closed;
    }
    let nesting = Nesting::new(mesh, bodies, &closed);
    let is_inside_out = |&index: &usize| nesting.outermost_around(&bodies[index]).volume < 0.0;
    closed.iter().copied().filter(is_inside_out).collect()
}

/// A BVH over the triangles of the closed bodies.
struct Nesting<'a> {
    mesh: &'a Mesh,
    bodies: &'a [Body],
    bvh: Bvh,
    /// For each leaf, a body's index and one of its triangles.
    leaves: Vec<(usize, usize)>,
}

impl<'a> Nesting<'a> {
    fn new(mesh: &'a Mesh, bodies: &'a [Body], closed: &[usize]) -> Self {
        let triangles_of = |&body: &usize| {
            bodies[body]
                .triangles
                .iter()
                .map(move |&triangle| (body, triangle as usize))
        };
        let all: Vec<(usize, usize)> = closed.iter().flat_map(triangles_of).collect();
        let boxes: Vec<Bounds> = all
            .iter()
            .map(|&(_, triangle)| Bounds::of(mesh.corners(triangle)))
            .collect();
        let (bvh, order) = Bvh::over(&boxes);
        Self {
            mesh,
            bodies,
            bvh,
            leaves: order.into_iter().map(|index| all[index as usize]).collect(),
        }
    }

    /// The largest body that encloses `body`, or `body` itself if none does.
    fn outermost_around(&self, body: &'a Body) -> &'a Body {
        let may_hold_it =
            |other: &Body| other.bounds.union(body.bounds) == other.bounds && other.volume.abs() > body.volume.abs();
        let mut around: Option<FxHashSet<usize>> = None;
        for &triangle in body.triangles.iter().step_by(body.triangles.len().div_ceil(SAMPLES)) {
            // The uneven weights make the rays miss the edges of axis-aligned models.
            let [a, b, c] = self.mesh.corners(triangle as usize);
            let mut here = self.bodies_around(a + (b - a) * 0.27 + (c - a) * 0.42);
            here.retain(|index| {
                may_hold_it(&self.bodies[*index]) && around.as_ref().is_none_or(|all| all.contains(index))
            });
            if around.insert(here).is_empty() {
                break;
            }
        }
        let around = around.into_iter().flatten().map(|index| &self.bodies[index]);
        around
            .max_by(|a, b| a.volume.abs().total_cmp(&b.volume.abs()))
            .unwrap_or(body)
    }

    /// The bodies that contain a point: those whose surface a ray from the point crosses an odd number of times.
    fn bodies_around(&self, point: DVec3) -> FxHashSet<usize> {
        let ray = PreparedRay::new(Ray {
            origin: point,
            direction: OBLIQUE,
        });
        let mut odd = FxHashSet::default();
        self.bvh.cast(&ray.ray, 0.0, f64::MAX, |leaves, limit| {
            let (body, triangle) = self.leaves[leaves.start as usize];
            let corners = self.mesh.corners(triangle);
            if (Triangle { corners }).crossing(&ray).is_some_and(|at| at.t > 0.0) && !odd.remove(&body) {
                odd.insert(body);
            }
            limit
        });
        odd
    }
}
