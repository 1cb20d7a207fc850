//! Finding the triangle across each edge.
//!
//! Sides are paired by the file's own vertices first, so a mesh that is manifold stays as it is. Those that are left
//! are paired by their positions, as all of an STL's must be, and last by positions that differ only by rounding.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::triangles::{Mesh, OBLIQUE, Side};

/// Two vertices are one if they are closer than this share of the shortest open edge at either. CAD programs write
/// one vertex as 0 for one face and as 1e-17 for the next.
const SAME_VERTEX: f64 = 1e-6;
/// Triangles about an edge lie on each other if their angles agree to so many radians.
const SAME_ANGLE: f64 = 1e-6;

/// For each side, the side of another triangle that lies along it. An open edge has none.
pub(super) struct Twins(Vec<Option<Side>>);

impl Twins {
    pub fn of(mesh: &Mesh) -> Self {
        let mut twins = Self(vec![None; 3 * mesh.triangles.len()]);
        let own_vertices: Vec<u32> = (0..mesh.points.len() as u32).collect();
        twins.pair_open_sides(mesh, &own_vertices);
        let mut places = twins.vertices_by_position(mesh);
        twins.pair_open_sides(mesh, &places);
        twins.merge_close_vertices(mesh, &mut places);
        twins.pair_open_sides(mesh, &places);
        twins
    }

    pub fn get(&self, side: Side) -> Option<Side> {
        self.0[side.index()]
    }

    fn open_sides(&self, mesh: &Mesh) -> impl Iterator<Item = Side> {
        mesh.sides().filter(|&side| self.get(side).is_none())
    }

    /// For each vertex of an open side, the first such vertex at its position.
    fn vertices_by_position(&self, mesh: &Mesh) -> Vec<u32> {
        let mut places: Vec<u32> = (0..mesh.points.len() as u32).collect();
        let mut known = FxHashMap::default();
        for vertex in self.open_sides(mesh).flat_map(|side| mesh.ends(side)) {
            // Adding zero turns −0 into 0.
            let bits = (mesh.points[vertex as usize] + 0.0).to_array().map(f64::to_bits);
            places[vertex as usize] = *known.entry(bits).or_insert(vertex);
        }
        places
    }

    /// Gives one place to the vertices of open sides that differ only by rounding.
    fn merge_close_vertices(&self, mesh: &Mesh, places: &mut [u32]) {
        let mut reaches = FxHashMap::<u32, f64>::default();
        for side in self.open_sides(mesh) {
            let [start, end] = mesh.end_points(side);
            for vertex in mesh.ends(side) {
                let reach = reaches.entry(places[vertex as usize]).or_insert(f64::MAX);
                *reach = reach.min(SAME_VERTEX * start.distance(end));
            }
        }
        // Sorted along a direction that no model is aligned with, close vertices are neighbours.
        let point = |vertex: u32| mesh.points[vertex as usize];
        let mut order: Vec<(f64, u32)> = reaches
            .keys()
            .map(|&vertex| (point(vertex).dot(OBLIQUE), vertex))
            .collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut merged = FxHashMap::default();
        for (index, &(height, vertex)) in order.iter().enumerate() {
            let reach = reaches[&vertex];
            let mut before = order[..index]
                .iter()
                .rev()
                .take_while(|(other, _)| height - other <= reach);
            let is_close =
                |&&(_, other): &&(f64, u32)| point(vertex).distance(point(other)) <= reach.min(reaches[&other]);
            if let Some(&(_, other)) = before.find(is_close) {
                merged.insert(vertex, merged.get(&other).copied().unwrap_or(other));
            }
        }
        for place in places {
            *place = merged.get(place).copied().unwrap_or(*place);
        }
    }

    /// Pairs the open sides whose ends have the same places.
    fn pair_open_sides(&mut self, mesh: &Mesh, places: &[u32]) {
        let edge_of = |side: Side| {
            let [start, end] = mesh.ends(side).map(|vertex| places[vertex as usize]);
            [start.min(end), start.max(end)]
        };
        let mut sides: Vec<([u32; 2], Side)> = self.open_sides(mesh).map(|side| (edge_of(side), side)).collect();
        sides.par_sort_unstable();
        for fan in sides.chunk_by(|a, b| a.0 == b.0) {
            match *fan {
                [_] => {}
                [(_, first), (_, second)] => self.pair(first, second),
                _ => self.pair_around_edge(mesh, fan.iter().map(|&(_, side)| side)),
            }
        }
    }

    fn pair(&mut self, first: Side, second: Side) {
        self.0[first.index()] = Some(second);
        self.0[second.index()] = Some(first);
    }

    /// Pairs three or more triangles that share an edge, so that each pair has material between them.
    ///
    /// Going round the edge, each triangle either enters a body or leaves it. They are matched as brackets are.
    fn pair_around_edge(&mut self, mesh: &Mesh, sides: impl Iterator<Item = Side> + Clone) {
        let Some([start, end]) = sides.clone().next().map(|side| mesh.end_points(side)) else {
            return;
        };
        let axis = (end - start).normalize();
        // Angles start from a direction that no model is aligned with, so that none lies where they wrap round.
        let u = axis.cross(OBLIQUE).normalize_or(axis.any_orthonormal_vector());
        let v = axis.cross(u);
        let turn_of = |side: Side| {
            let [from, to] = mesh.end_points(side);
            let [_, apex] = mesh.end_points(side.next());
            let angle = (apex - start).dot(v).atan2((apex - start).dot(u));
            // The normal of a side that runs along the axis points to greater angles, so the material lies before it.
            let enters = (to - from).dot(axis) < 0.0;
            // At the same angle one body is left before the next is entered.
            ((angle / SAME_ANGLE).round() as i64, enters, side)
        };
        let mut turns: Vec<_> = sides.map(turn_of).collect();
        turns.sort_unstable();
        let mut entered = Vec::new();
        let mut left_first = Vec::new();
        for (_, enters, side) in turns {
            if enters {
                entered.push(side);
            } else if let Some(entry) = entered.pop() {
                self.pair(entry, side);
            } else {
                left_first.push(side);
            }
        }
        // These bodies lie across the place where the angles wrap round.
        for (entry, exit) in entered.into_iter().rev().zip(left_first) {
            self.pair(entry, exit);
        }
    }
}

/// Whether two paired sides run in opposite directions, as they do where their triangles face the same way.
pub(super) fn are_opposite(mesh: &Mesh, side: Side, twin: Side) -> bool {
    let [start, end] = mesh.end_points(side);
    let [twin_start, twin_end] = mesh.end_points(twin);
    (end - start).dot(twin_end - twin_start) < 0.0
}
