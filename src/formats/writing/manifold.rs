//! Making a mesh fit for a slicer: each edge of a closed body is in two triangles, once in each direction, and each body
//! faces outwards. Two corners share a vertex only if a chain of paired sides joins them, so bodies that only touch keep
//! vertices of their own.

use rustc_hash::FxHashMap;

use crate::scene::{Bodies, Mesh, Side, Twins, are_opposite};

impl Mesh {
    /// Returns the surface with manifold edges, and with its closed bodies facing outwards.
    pub fn made_manifold(self) -> Self {
        let twins = Twins::of(&self);
        let bodies = Bodies::of(&self, &twins);
        // A sheet has no outside, and is left as it is.
        let flip = |(&is_flipped, &body): (&bool, &u32)| is_flipped && bodies.list[body as usize].is_closed;
        let flips: Vec<bool> = bodies.is_flipped.iter().zip(&bodies.of_triangle).map(flip).collect();
        let mut mesh = self.with_one_vertex_for_each_fan(&twins);
        let midpoints = mesh.add_midpoints_to_doubled_edges(&twins);
        for (triangle, &flip) in flips.iter().enumerate() {
            let first_added = mesh.triangles.len();
            mesh.split(triangle, &midpoints);
            for piece in (first_added..mesh.triangles.len()).chain([triangle]).filter(|_| flip) {
                mesh.triangles[piece].swap(1, 2);
            }
        }
        mesh
    }

    /// Rebuilds the mesh with one vertex for each fan: the corners around a point that paired sides connect. A corner
    /// is identified by the side that starts at it.
    fn with_one_vertex_for_each_fan(&self, twins: &Twins) -> Self {
        let mut points = Vec::new();
        let mut vertices = vec![None; 3 * self.triangles.len()];
        let mut waiting = Vec::new();
        for seed in self.sides() {
            if vertices[seed.index()].is_some() {
                continue;
            }
            waiting.push(seed);
            while let Some(corner) = waiting.pop() {
                if vertices[corner.index()].replace(points.len() as u32).is_none() {
                    waiting.extend(self.corners_beside(corner, twins).into_iter().flatten());
                }
            }
            let [point, _] = self.end_points(seed);
            points.push(point);
        }
        let (triangles, _) = vertices.as_chunks::<3>();
        Self {
            points,
            triangles: triangles
                .iter()
                .map(|corners| corners.map(Option::unwrap_or_default))
                .collect(),
            tags: self.tags.clone(),
        }
    }

    /// A corner's two neighbours in its fan: the corners at the same vertex in the triangles across its two sides.
    fn corners_beside(&self, corner: Side, twins: &Twins) -> [Option<Side>; 2] {
        let leaving = corner;
        let arriving = corner.next().next();
        let across_leaving = |twin: Side| {
            if are_opposite(self, leaving, twin) {
                twin.next()
            } else {
                twin
            }
        };
        let across_arriving = |twin: Side| {
            if are_opposite(self, arriving, twin) {
                twin
            } else {
                twin.next()
            }
        };
        [
            twins.get(leaving).map(across_leaving),
            twins.get(arriving).map(across_arriving),
        ]
    }

    /// Where a body touches itself along an edge, several pairs of sides have the same two vertices. This adds a
    /// midpoint vertex for each pair but the first, and returns a map from both sides of the pair to that vertex.
    fn add_midpoints_to_doubled_edges(&mut self, twins: &Twins) -> FxHashMap<u32, u32> {
        let mut pairs = Vec::new();
        for side in self.sides() {
            if let Some(twin) = twins.get(side).filter(|&twin| side < twin) {
                let [start, end] = self.ends(side);
                pairs.push(([start.min(end), start.max(end)], side, twin));
            }
        }
        pairs.sort_unstable();
        let mut midpoints = FxHashMap::default();
        for &[(earlier_edge, ..), (edge, side, twin)] in pairs.array_windows() {
            if edge == earlier_edge {
                let [start, end] = self.end_points(side);
                midpoints.insert(side.0, self.points.len() as u32);
                midpoints.insert(twin.0, self.points.len() as u32);
                self.points.push(start.midpoint(end));
            }
        }
        midpoints
    }

    /// Splits a triangle at each of its sides that has an entry in `midpoints`. The new triangles are appended.
    fn split(&mut self, triangle: usize, midpoints: &FxHashMap<u32, u32>) {
        let whole = self.triangles[triangle];
        let first_added = self.triangles.len();
        for (corner, side) in Side::of_triangle(triangle).into_iter().enumerate() {
            let Some(&middle) = midpoints.get(&side.0) else {
                continue;
            };
            let ends = [whole[corner], whole[(corner + 1) % 3]];
            let mut sides = (first_added..self.triangles.len())
                .chain([triangle])
                .flat_map(Side::of_triangle);
            let Some(side) = sides.find(|&side| self.ends(side) == ends) else {
                continue;
            };
            let [_, apex] = self.ends(side.next());
            self.triangles[side.triangle()] = [ends[0], middle, apex];
            self.triangles.push([middle, ends[1], apex]);
            self.tags.push(self.tags[triangle]);
        }
    }
}
