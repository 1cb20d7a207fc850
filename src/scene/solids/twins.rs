//! Finding the triangle across each edge.
//!
//! Sides (half-edges) are paired in three passes. The first matches the file's own vertex indices, so a manifold mesh
//! stays as it is. The second matches the remaining sides by position, which all of an STL's need. The third matches
//! positions that differ only by rounding.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mesh::{Mesh, OBLIQUE, Side, position_bits};

/// Two vertices are merged if their distance is within this fraction of the shortest open edge at either. CAD programs
/// may write the same coordinate as 0 for one face and as 1e-17 for the next.
const SAME_VERTEX: f64 = 1e-6;
/// Triangles that share an edge count as coincident if their angles around it agree to this many radians.
const SAME_ANGLE: f64 = 1e-6;

/// The twin of each side: the side of another triangle along the same edge. A side on an open edge has none.
pub(crate) struct Twins {
    /// By side. It is `OPEN` for a side with no twin.
    across: Vec<Side>,
    /// The triangles that only repeat another, each with that other. Their sides have no twins, and are not open.
    pub duplicates: FxHashMap<usize, usize>,
}

const OPEN: Side = Side(u32::MAX);

impl Twins {
    pub fn of(mesh: &Mesh) -> Self {
        let twins = Self::without(mesh, FxHashMap::default());
        let duplicates = twins.stray_duplicates(mesh);
        if duplicates.is_empty() {
            twins
        } else {
            Self::without(mesh, duplicates)
        }
    }

    /// Finds the triangles that repeat another with the same winding, where that leaves a side open. Two closed bodies
    /// may share a face, and then both copies are needed.
    fn stray_duplicates(&self, mesh: &Mesh) -> FxHashMap<usize, usize> {
        let key = |triangle: usize| {
            let mut corners = mesh.corners(triangle).map(position_bits);
            let least = (0..3).min_by_key(|&corner| corners[corner]).unwrap_or_default();
            corners.rotate_left(least);
            corners
        };
        let mut originals: FxHashMap<_, Option<usize>> = self
            .open_sides_without_t_junctions(mesh)
            .map(|side| (key(side.triangle()), None))
            .collect();
        let mut duplicates = FxHashMap::default();
        if originals.is_empty() {
            return duplicates;
        }
        for triangle in 0..mesh.triangles.len() {
            if let Some(original) = originals.get_mut(&key(triangle))
                && *original.get_or_insert(triangle) != triangle
            {
                duplicates.extend(original.map(|original| (triangle, original)));
            }
        }
        duplicates
    }

    /// The open sides, except those at a T-junction, where two of them leave one point in the same direction.
    fn open_sides_without_t_junctions(&self, mesh: &Mesh) -> impl Iterator<Item = Side> {
        /// Directions are rounded to this many steps, which is coarse enough for coordinates in f32.
        const STEPS: f64 = 1e3;
        let departures = |side: Side| {
            let [start, end] = mesh.end_points(side);
            let direction = ((end - start).normalize() * STEPS).round().as_ivec3();
            [(position_bits(start), direction), (position_bits(end), -direction)]
        };
        let mut counts = FxHashMap::<_, u32>::default();
        for departure in self.open_sides(mesh).flat_map(departures) {
            *counts.entry(departure).or_default() += 1;
        }
        self.open_sides(mesh)
            .filter(move |&side| departures(side).iter().all(|departure| counts[departure] == 1))
    }

    fn without(mesh: &Mesh, duplicates: FxHashMap<usize, usize>) -> Self {
        let mut twins = Self {
            across: vec![OPEN; 3 * mesh.triangles.len()],
            duplicates,
        };
        let own_vertices: Vec<u32> = (0..mesh.points.len() as u32).collect();
        twins.pair_open_sides(mesh, &own_vertices);
        let mut places = twins.vertices_by_position(mesh);
        twins.pair_open_sides(mesh, &places);
        twins.merge_close_vertices(mesh, &mut places);
        twins.pair_open_sides(mesh, &places);
        twins
    }

    pub fn get(&self, side: Side) -> Option<Side> {
        Some(self.across[side.index()]).filter(|&twin| twin != OPEN)
    }

    pub fn open_sides(&self, mesh: &Mesh) -> impl Iterator<Item = Side> {
        mesh.sides()
            .filter(|&side| self.get(side).is_none() && !self.duplicates.contains_key(&side.triangle()))
    }

    /// Maps each vertex of an open side to its *place*: the first such vertex at the same position.
    fn vertices_by_position(&self, mesh: &Mesh) -> Vec<u32> {
        let mut places: Vec<u32> = (0..mesh.points.len() as u32).collect();
        let mut known = FxHashMap::default();
        for vertex in self.open_sides(mesh).flat_map(|side| mesh.ends(side)) {
            let bits = position_bits(mesh.points[vertex as usize]);
            places[vertex as usize] = *known.entry(bits).or_insert(vertex);
        }
        places
    }

    /// Updates `places` so that vertices of open sides that differ only by rounding map to the same vertex.
    fn merge_close_vertices(&self, mesh: &Mesh, places: &mut [u32]) {
        let mut reaches = FxHashMap::<u32, f64>::default();
        for side in self.open_sides(mesh) {
            let [start, end] = mesh.end_points(side);
            for vertex in mesh.ends(side) {
                let reach = reaches.entry(places[vertex as usize]).or_insert(f64::MAX);
                *reach = reach.min(SAME_VERTEX * start.distance(end));
            }
        }
        // Sort along a direction that no model is aligned with, so that close vertices end up near each other.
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

    /// Pairs the open sides whose end vertices are the same after mapping through `places`.
    fn pair_open_sides(&mut self, mesh: &Mesh, places: &[u32]) {
        let edge_of = |side: Side| {
            let [start, end] = mesh.ends(side).map(|vertex| places[vertex as usize]);
            [start.min(end), start.max(end)]
        };
        let mut sides: Vec<([u32; 2], Side)> = self.open_sides(mesh).map(|side| (edge_of(side), side)).collect();
        sides.par_sort_unstable();
        let mut crowded = Vec::new();
        for fan in sides.chunk_by(|a, b| a.0 == b.0) {
            match *fan {
                [_] => {}
                [(_, first), (_, second)] => self.pair(first, second),
                _ => crowded.push(Vec::from_iter(fan.iter().map(|&(_, side)| side))),
            }
        }
        // An odd fan lacks a side, as at a T-junction, so its angles may mislead. The even ones first join up its patches.
        let (even, odd): (Vec<_>, Vec<_>) = crowded.into_iter().partition(|fan| fan.len() % 2 == 0);
        for fans in [even, odd].into_iter().filter(|fans| !fans.is_empty()) {
            let patches = self.patches();
            for fan in fans {
                let rest = self.pair_within_patches(fan, &patches);
                self.pair_around_edge(mesh, &rest, &patches);
            }
        }
    }

    /// For each triangle, its *patch*: the first triangle that it is connected to by the twins so far.
    fn patches(&self) -> Vec<usize> {
        let mut patches = vec![usize::MAX; self.across.len() / 3];
        for first in 0..patches.len() {
            let mut reached = vec![first];
            while let Some(triangle) = reached.pop() {
                if patches[triangle] == usize::MAX {
                    patches[triangle] = first;
                    let twins = Side::of_triangle(triangle)
                        .into_iter()
                        .filter_map(|side| self.get(side));
                    reached.extend(twins.map(Side::triangle));
                }
            }
        }
        patches
    }

    /// Where several bodies share an edge, pairs each one's own two sides, however the bodies are wound. Returns the sides
    /// that their patches don't tell apart.
    fn pair_within_patches(&mut self, mut fan: Vec<Side>, patches: &[usize]) -> Vec<Side> {
        let patch = |side: &Side| patches[side.triangle()];
        fan.sort_by_key(patch);
        let groups = fan.chunk_by(|a, b| patch(a) == patch(b));
        let (pairs, others): (Vec<_>, Vec<_>) = groups.partition(|group| group.len() == 2);
        // Two lone sides may be the end faces of a ring that meets itself. Those belong to the ring, and not to each other.
        if others.len() == 2 && others.iter().all(|group| group.len() == 1) {
            return fan;
        }
        for pair in pairs {
            self.pair(pair[0], pair[1]);
        }
        others.concat()
    }

    fn pair(&mut self, first: Side, second: Side) {
        self.across[first.index()] = second;
        self.across[second.index()] = first;
    }

    /// Pairs three or more triangles that share an edge, so that each pair has material between them.
    ///
    /// Going round the edge, each triangle either enters a body or leaves it. Entries and exits are matched like
    /// opening and closing brackets.
    fn pair_around_edge(&mut self, mesh: &Mesh, sides: &[Side], patches: &[usize]) {
        let Some([start, end]) = sides.first().map(|&side| mesh.end_points(side)) else {
            return;
        };
        let axis = (end - start).normalize();
        // Measure angles from a direction that no model is aligned with, so that no triangle lies at the ±π seam.
        let u = axis.cross(OBLIQUE).normalize_or(axis.any_orthonormal_vector());
        let v = axis.cross(u);
        let turn_of = |&side: &Side| {
            let [from, to] = mesh.end_points(side);
            let [_, apex] = mesh.end_points(side.next());
            let angle = (apex - start).dot(v).atan2((apex - start).dot(u));
            // If a side runs along the axis, its triangle faces towards greater angles, so crossing it leaves a body.
            let enters = (to - from).dot(axis) < 0.0;
            // At equal angles, exits sort before entries. Of two faces that coincide and face the same way, the later patch
            // counts as lying in front, so that all their edges agree.
            let patch = patches[side.triangle()] as i64;
            let layer = if enters { -patch } else { patch };
            ((angle / SAME_ANGLE).round() as i64, enters, layer, side)
        };
        let mut turns: Vec<_> = sides.iter().map(turn_of).collect();
        turns.sort_unstable();
        let mut entered = Vec::new();
        let mut left_first = Vec::new();
        for (_, enters, _, side) in turns {
            if enters {
                entered.push(side);
            } else if let Some(entry) = entered.pop() {
                self.pair(entry, side);
            } else {
                left_first.push(side);
            }
        }
        // The remaining bodies span the ±π seam.
        for (entry, exit) in entered.into_iter().rev().zip(left_first) {
            self.pair(entry, exit);
        }
    }
}

/// Whether two paired sides run in opposite directions, which means that their triangles have consistent winding.
pub(crate) fn are_opposite(mesh: &Mesh, side: Side, twin: Side) -> bool {
    let [start, end] = mesh.end_points(side);
    let [twin_start, twin_end] = mesh.end_points(twin);
    (end - start).dot(twin_end - twin_start) < 0.0
}
