//! An object's triangles as one connected surface. Vertices at the same position are welded, whatever the file's
//! indices say.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{Bounds, ROUNDOFF};
use crate::scene::{Item, Positions, Slot};

/// Two triangles meet at a crease if the surface bends by more than this, in radians: 35°. So an octagon has eight
/// faces, and a prism of eleven sides or more is a cylinder.
pub(super) const CREASE: f64 = 0.611;
/// Vertices are assumed accurate to this fraction of the mesh's diagonal, which matches six digits in a text file.
const PRECISION: f64 = 1e-5;
const NO_NEIGHBOUR: u32 = u32::MAX;

/// The side of a triangle from one of its corners to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Side {
    pub triangle: u32,
    pub corner: usize,
}

/// A welded triangle mesh with adjacency. It has the object's world rotation and scale, but its points are relative to
/// the first item's origin, so translating the object does not change it.
#[derive(Debug)]
pub(super) struct Mesh {
    pub points: Vec<DVec3>,
    /// The vertex indices of each triangle: item after item, and each item in slot order.
    triangles: Vec<[u32; 3]>,
    /// For each item, the index of its first triangle.
    starts: Vec<u32>,
    /// For each triangle, the neighbour across each of its sides, or `NO_NEIGHBOUR`.
    neighbours: Vec<[u32; 3]>,
    /// Maps each duplicate triangle to its first occurrence.
    originals: FxHashMap<u32, u32>,
    /// How far a vertex may lie from a shape that it is meant to be on.
    pub tolerance: f64,
}

impl Mesh {
    /// Welds `items` into one mesh. They must all consist of triangles, and share one transform.
    pub fn new(items: &[&Item]) -> Self {
        let matrix = items[0].placement.world_from_local.matrix3;
        let center = items[0].primitives.bvh.center();
        let mut points = Vec::new();
        let mut triangles = Vec::new();
        let mut starts = Vec::new();
        let mut known = FxHashMap::default();
        let mut rounding = 0f64;
        for set in items.iter().map(|item| &item.primitives) {
            let mut weld = |position: DVec3| {
                // Adding zero turns −0 into 0.
                *known
                    .entry((position + 0.0).to_array().map(f64::to_bits))
                    .or_insert_with(|| {
                        points.push(matrix * (position - center));
                        points.len() as u32 - 1
                    })
            };
            let welded: Vec<u32> = set.vertices.positions.iter().map(&mut weld).collect();
            starts.push(triangles.len() as u32);
            triangles.extend(
                set.all_slots()
                    .map(|slot| set.corners(slot).map(|vertex| welded[vertex as usize])),
            );
            if matches!(set.vertices.positions, Positions::Single(_)) {
                let Bounds { min, max } = set.bvh.bounds();
                rounding = rounding.max(4.0 * ROUNDOFF * (matrix.abs() * min.abs().max(max.abs())).length());
            }
        }
        let bounds = Bounds::of(triangles.as_flattened().iter().map(|&vertex| points[vertex as usize]));
        let mut mesh = Self {
            neighbours: vec![[NO_NEIGHBOUR; 3]; triangles.len()],
            originals: FxHashMap::default(),
            tolerance: PRECISION * bounds.size().length() + rounding,
            points,
            triangles,
            starts,
        };
        mesh.link();
        mesh
    }

    /// Finds each triangle's neighbours. Two triangles are neighbours only if no third one shares their edge. Duplicate
    /// triangles count once.
    fn link(&mut self) {
        let mut sides = Vec::with_capacity(3 * self.triangles.len());
        for (triangle, vertices) in (0u32..).zip(&self.triangles) {
            for corner in 0..3 {
                let [from, to, opposite] = [0, 1, 2].map(|step| vertices[(corner + step) % 3]);
                sides.push(([from.min(to), from.max(to), opposite], triangle, corner as u8));
            }
        }
        sides.par_sort_unstable();
        sides.dedup_by(|(again, triangle, _), (vertices, original, _)| {
            if again == vertices {
                self.originals.insert(*triangle, *original);
            }
            again == vertices
        });
        for edge in sides.chunk_by(|(a, ..), (b, ..)| a[..2] == b[..2]) {
            if let &[(_, first, first_corner), (_, second, second_corner)] = edge {
                self.neighbours[first as usize][usize::from(first_corner)] = second;
                self.neighbours[second as usize][usize::from(second_corner)] = first;
            }
        }
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// The mesh's index for the triangle at `slot` of the item with index `item`. A duplicate maps to its first
    /// occurrence.
    pub fn triangle(&self, item: usize, slot: Slot) -> u32 {
        let triangle = self.starts[item] + slot.0;
        self.originals.get(&triangle).copied().unwrap_or(triangle)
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

    /// The cosine of the angle by which the surface bends at a side, even if the two triangles are wound
    /// inconsistently. It is −1 if the side has no neighbour.
    pub fn flatness(&self, side: Side) -> f64 {
        let Some(other) = self.across(side) else { return -1.0 };
        let [from, to] = self.ends(side);
        let theirs = self.vertices(other);
        let is_wound_alike = (0..3).any(|corner| theirs[corner] == to && theirs[(corner + 1) % 3] == from);
        let cosine = self
            .normal(side.triangle)
            .normalize()
            .dot(self.normal(other).normalize());
        if is_wound_alike { cosine } else { -cosine }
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
