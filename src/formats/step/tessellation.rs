//! Faces into facets, on all cores. A face that fails is tried again in other ways, and is never left out.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use stepmesh::Options;
use stepmesh::internals::{Face, Loop, Surface, VRef, tessellate_face};

use super::sampling::{self, MAX_TURN, Polyline};
use super::topology::{ShellFace, Topology};
use crate::formats::{Parsed, fail};
use crate::geometry::Bounds;

/// The facets lie at most this fraction of their shape's diagonal from the faces.
const DEFLECTION: f64 = 1e-3;
/// The edges are sampled this much finer, since a face can't refine its own edges.
const EDGE_SHARE: f64 = 0.5;
/// A face that fails is tried at these multiples of the deflection. That helps if its edges miss its surface.
const ALLOWANCES: [f64; 3] = [1.0, 4.0, 16.0];
/// Then its edges are sampled finer, by a factor of four each time. That helps if two of them run so close that their chords
/// cross.
const REFINEMENTS: i32 = 4;
const MAX_FACETS_OF_A_FACE: usize = 2_000_000;

/// A face's facets, counter-clockwise from its front.
pub(super) type Facets = Vec<[DVec3; 3]>;

pub(super) struct Tessellation {
    /// In the order of the topology's edges.
    pub polylines: Vec<Polyline>,
    /// In the order of its faces.
    pub facets: Vec<Facets>,
}

impl Tessellation {
    /// `on_face` is called once for each face that is done.
    pub fn of(topology: &Topology, on_face: &(dyn Fn() + Sync)) -> Parsed<Self> {
        let deflection = DEFLECTION * diagonal(topology);
        if !deflection.is_normal() {
            fail!("it has no size");
        }
        let of_edges = edge_deflections(topology, EDGE_SHARE * deflection);
        let sample =
            |edge: usize, round: i32| sampling::polyline(&topology.edges[edge], of_edges[edge] / 4f64.powi(round));
        let mut polylines: Vec<Polyline> = (0..topology.edges.len())
            .into_par_iter()
            .map(|edge| sample(edge, 0))
            .collect();
        let first_try = |face| {
            let facets = tessellate(face, &polylines, deflection);
            on_face();
            facets
        };
        let mut results: Vec<Result<Facets, String>> = topology.faces.par_iter().map(first_try).collect();
        for round in 1..=REFINEMENTS {
            let failed = topology
                .faces
                .iter()
                .zip(&results)
                .filter(|(_, result)| result.is_err());
            let refined: FxHashSet<usize> = failed.flat_map(|(face, _)| face.edges()).collect();
            for &edge in &refined {
                polylines[edge] = sample(edge, round);
            }
            results.par_iter_mut().zip(&topology.faces).for_each(|(result, face)| {
                if face.edges().any(|edge| refined.contains(&edge)) {
                    *result = tessellate(face, &polylines, deflection);
                }
            });
        }
        let mut facets = Vec::new();
        for (result, ShellFace { face, .. }) in results.into_iter().zip(&topology.faces) {
            match result.or_else(|cause| cut_ears(face, &polylines).ok_or(cause)) {
                Ok(own) => facets.push(own),
                Err(cause) => fail!("face #{} can't be tessellated: {cause}", face.id),
            }
        }
        Ok(Self { polylines, facets })
    }
}

/// How far each edge's chords may lie from it. Beside a thin fillet that is less than `usual`, or its facets would fold.
fn edge_deflections(topology: &Topology, usual: f64) -> Vec<f64> {
    /// A fraction of the fillet's radius.
    const BESIDE_A_FILLET: f64 = 0.02;
    let mut deflections = vec![usual; topology.edges.len()];
    for face in &topology.faces {
        if let Surface::Torus { minor, .. } = face.face.surface {
            face.edges()
                .for_each(|edge| deflections[edge] = deflections[edge].min(BESIDE_A_FILLET * minor));
        }
    }
    deflections
}

/// The diagonal of a box around the shape's edges, and around its faces that have none, such as a whole sphere.
fn diagonal(topology: &Topology) -> f64 {
    let points = topology
        .edges
        .iter()
        .flat_map(|edge| sampling::polyline(edge, f64::MAX))
        .map(|(_, point)| point);
    let mut bounds = Bounds::of(points);
    for ShellFace { face, .. } in topology.faces.iter().filter(|face| face.edges().next().is_none()) {
        let [(u0, u1), (v0, v1)] = face.surface.param_bounds();
        let shares = || (0..=4).map(|step| f64::from(step) / 4.0);
        let grid = shares().flat_map(|u| shares().map(move |v| (u0 + (u1 - u0) * u, v0 + (v1 - v0) * v)));
        let points = grid
            .filter(|(u, v)| (u + v).is_finite())
            .map(|(u, v)| DVec3::from(face.surface.point(u, v)));
        bounds = bounds.union(Bounds::of(points));
    }
    bounds.size().length()
}

fn tessellate(face: &ShellFace, polylines: &[Polyline], deflection: f64) -> Result<Facets, String> {
    let points = |edge: usize| polylines[edge].iter().map(|(_, point)| point.to_array()).collect();
    let edges: HashMap<u64, Vec<[f64; 3]>> = face.edges().map(|edge| (edge as u64, points(edge))).collect();
    let mut cause = String::new();
    for allowance in ALLOWANCES {
        let options = Options {
            linear_deflection: deflection * allowance,
            angular_deflection: MAX_TURN,
            max_triangles: Some(MAX_FACETS_OF_A_FACE),
        };
        match catch_unwind(AssertUnwindSafe(|| tessellate_face(&face.face, &edges, &options))) {
            Ok(Ok(mesh)) => {
                let corner = |vertex: VRef| match vertex {
                    VRef::Edge { edge, i } => polylines[edge as usize][i].1,
                    VRef::Inner(index) => mesh.inner[index].into(),
                };
                return Ok(mesh.tris.iter().map(|triangle| triangle.map(corner)).collect());
            }
            Ok(Err(stepmesh::Error::Projection { reason, .. })) => cause = reason.into(),
            Ok(Err(error)) => cause = error.to_string(),
            Err(_) => cause = "its geometry is not valid".into(),
        }
    }
    Err(cause)
}

/// The facets of a flat face by ear clipping, which also works if its edges touch or cross a little. `None` for a face that
/// is not flat, or whose edges are not in its plane.
fn cut_ears(face: &Face, polylines: &[Polyline]) -> Option<Facets> {
    let Surface::Plane(frame) = &face.surface else {
        return None;
    };
    let [origin, x, y, z] = [frame.origin, frame.x, frame.y, frame.z].map(DVec3::from);
    let flat = |point: DVec3| DVec2::new(x.dot(point - origin), y.dot(point - origin));
    let mut rings: Vec<Vec<DVec3>> = face.loops.iter().map(|(each, _)| ring(each, polylines)).collect();
    let size = |ring: &Vec<DVec3>| Bounds::of(ring.iter().copied()).size().length();
    rings.retain(|ring| ring.len() > 1);
    rings.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let limit = ALLOWANCES[ALLOWANCES.len() - 1] * DEFLECTION * size(rings.first()?);
    let corners = rings.concat();
    if corners.iter().any(|&corner| z.dot(corner - origin).abs() > limit) {
        return None;
    }
    let ends = rings.iter().scan(0, |end, ring| {
        *end += ring.len() as u32;
        Some(*end)
    });
    let hole_starts: Vec<u32> = ends.take(rings.len() - 1).collect();
    let mut indices = Vec::<u32>::new();
    earcut::Earcut::new().earcut(
        corners.iter().map(|&corner| flat(corner).to_array()),
        &hole_starts,
        &mut indices,
    );
    let facet = |ear: &[u32; 3]| {
        let [a, b, c] = ear.map(|index| corners[index as usize]);
        if ((b - a).cross(c - a).dot(z) > 0.0) == face.same_sense {
            [a, b, c]
        } else {
            [a, c, b]
        }
    };
    Some(indices.as_chunks().0.iter().map(facet).collect())
}

/// The points of a loop in its order, each once.
fn ring(edge_loop: &Loop, polylines: &[Polyline]) -> Vec<DVec3> {
    let Loop::Edges(edges) = edge_loop else {
        return Vec::new();
    };
    let mut ring = Vec::new();
    for &(edge, is_forward) in edges {
        let mut points: Vec<DVec3> = polylines[edge as usize].iter().map(|&(_, point)| point).collect();
        if !is_forward {
            points.reverse();
        }
        points.pop();
        ring.extend(points);
    }
    ring
}
