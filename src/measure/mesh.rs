//! One body's triangles as a connected surface. Vertices at the same position are welded, whatever the file's indices say.

use glam::{DMat3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Bounds;
use crate::scene::{Body, Solid, position_bits};

/// Two triangles meet at a crease if the surface bends by more than this, in radians: 35°. So an octagon has eight
/// faces, and a prism of eleven sides or more is a cylinder.
pub(super) const CREASE: f64 = 0.611;
/// Vertices are assumed accurate to this fraction of the body's diagonal, which matches six digits in a text file.
const PRECISION: f64 = 1e-5;
const NO_NEIGHBOUR: u32 = u32::MAX;

/// The side of a triangle from one of its corners to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Side {
    pub triangle: u32,
    pub corner: usize,
}

/// A welded triangle mesh with adjacency. It has the object's world rotation and scale, but its points are relative to
/// the body's centre, so translating the object does not change it.
#[derive(Debug)]
pub(super) struct Mesh {
    pub points: Vec<DVec3>,
    /// The vertex indices of each triangle, in the order of the body's list. They all face the same side.
    triangles: Vec<[u32; 3]>,
    /// For each triangle, the neighbour across each of its sides, or `NO_NEIGHBOUR`.
    neighbours: Vec<[u32; 3]>,
    /// How far a vertex may lie from a shape that it is meant to be on.
    pub tolerance: f64,
}

impl Mesh {
    pub fn new(solid: &Solid, body: &Body, matrix: DMat3) -> Self {
        let center = body.bounds.center();
        let mut points = Vec::new();
        let mut known = FxHashMap::default();
        let mut weld = |position: DVec3| {
            *known.entry(position_bits(position)).or_insert_with(|| {
                points.push(matrix * (position - center));
                points.len() as u32 - 1
            })
        };
        let triangles = body
            .triangles
            .iter()
            .map(|&number| solid.outward(number).corners.map(&mut weld))
            .collect();
        let neighbours_of = |&number: &u32| {
            // Swapping the last two corners reverses the order of the sides.
            let corners = if solid.is_flipped(number) { [2, 1, 0] } else { [0, 1, 2] };
            let index = |other: u32| body.triangles.binary_search(&other).ok();
            corners.map(|corner| {
                solid
                    .neighbour(number, corner)
                    .and_then(index)
                    .map_or(NO_NEIGHBOUR, |index| index as u32)
            })
        };
        let rounding = 2.0 * solid.tolerance(body) * (matrix.abs() * DVec3::ONE).max_element();
        Self {
            neighbours: body.triangles.iter().map(neighbours_of).collect(),
            tolerance: PRECISION * Bounds::of(points.iter().copied()).size().length() + rounding,
            points,
            triangles,
        }
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    #[inline]
    pub fn vertices(&self, triangle: u32) -> [u32; 3] {
        self.triangles[triangle as usize]
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.vertices(triangle).map(|vertex| self.points[vertex as usize])
    }

    /// A triangle's normal, from its winding. It is not normalised: its length is twice the triangle's area.
    pub fn normal(&self, triangle: u32) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }

    pub fn area(&self, triangles: &[u32]) -> f64 {
        triangles
            .iter()
            .map(|&triangle| self.normal(triangle).length() / 2.0)
            .sum()
    }

    /// The corners of some triangles, each once.
    pub fn points_of(&self, triangles: &[u32]) -> Vec<DVec3> {
        let mut vertices: Vec<u32> = triangles.iter().flat_map(|&triangle| self.vertices(triangle)).collect();
        vertices.sort_unstable();
        vertices.dedup();
        vertices
            .into_iter()
            .map(|vertex| self.points[vertex as usize])
            .collect()
    }

    pub fn sides(triangle: u32) -> [Side; 3] {
        [0, 1, 2].map(|corner| Side { triangle, corner })
    }

    pub fn ends(&self, side: Side) -> [u32; 2] {
        let vertices = self.vertices(side.triangle);
        [vertices[side.corner], vertices[(side.corner + 1) % 3]]
    }

    pub fn segment(&self, side: Side) -> [DVec3; 2] {
        self.ends(side).map(|vertex| self.points[vertex as usize])
    }

    #[inline]
    pub fn across(&self, side: Side) -> Option<u32> {
        Some(self.neighbours[side.triangle as usize][side.corner]).filter(|&other| other != NO_NEIGHBOUR)
    }

    /// The cosine of the angle by which the surface bends at a side. It is −1 if the side has no neighbour.
    pub fn flatness(&self, side: Side) -> f64 {
        let Some(other) = self.across(side) else { return -1.0 };
        self.normal(side.triangle)
            .normalize()
            .dot(self.normal(other).normalize())
    }

    /// The boundary of a set of triangles: the sides that have no other triangle of the set across them.
    pub fn rim(&self, triangles: &[u32]) -> Vec<Side> {
        let members: FxHashSet<u32> = triangles.iter().copied().collect();
        let sides = triangles.iter().flat_map(|&triangle| Self::sides(triangle));
        sides
            .filter(|&side| self.across(side).is_none_or(|other| !members.contains(&other)))
            .collect()
    }

    /// The triangle across a side. `None` if there is none, or if the side is a crease.
    pub fn smoothly_across(&self, side: Side) -> Option<u32> {
        self.across(side).filter(|_| self.flatness(side) > CREASE.cos())
    }
}
