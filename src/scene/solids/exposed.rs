//! Which parts of a solid's walls have the outside in front of them.
//!
//! Where bodies overlap or touch, or a body passes through itself, some of the walls are buried. Each triangle that
//! another one meets is cut into pieces, and one ray from each piece tells what lies on its two sides.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::body::Body;
use super::solid::{Exposed, Solid};
use super::winding::DIRECTIONS;
use crate::geometry::distance::{Polygon, on_triangle};
use crate::geometry::{Bounds, Ray, Triangle};

/// Neighbours across a crack may poke through each other. So a ray starts at least this many crack widths inside its triangle.
const CLEAR_OF_CRACKS: f64 = 8.0;

impl Solid {
    /// Finds the buried walls the first time, which takes a few microseconds for each triangle.
    pub fn exposed(&self) -> &Exposed {
        if let Some(exposed) = self.exposed.get() {
            return exposed;
        }
        let closed = || self.bodies().iter().filter(|body| body.is_closed);
        if rayon::current_thread_index().is_some() {
            // Other threads of the pool may be waiting for this lock, so this one does not wait for them.
            let buried = |body: &Body| {
                let cuts = body
                    .triangles
                    .iter()
                    .filter_map(|&triangle| self.cut(triangle))
                    .collect();
                self.buried_in(body, cuts)
            };
            return self
                .exposed
                .get_or_init(|| Exposed(closed().flat_map(buried).collect()));
        }
        let buried = |body: &Body| {
            let cuts = body
                .triangles
                .par_iter()
                .filter_map(|&triangle| self.cut(triangle))
                .collect();
            self.buried_in(body, cuts)
        };
        let exposed = Exposed(Vec::from_iter(closed()).into_par_iter().flat_map_iter(buried).collect());
        self.exposed.get_or_init(|| exposed)
    }

    /// Calls `visit` with what is exposed of some triangles, facing outwards. All of a sheet is exposed.
    pub fn visit_exposed(&self, numbers: &[u32], mut visit: impl FnMut(&Triangle)) {
        let exposed = self.exposed();
        for &number in numbers {
            match exposed.remains_of(number) {
                Some(remains) => remains.iter().for_each(&mut visit),
                None => visit(&self.outward(number)),
            }
        }
    }

    /// The pieces of a wall that other walls meet. `None` if none does.
    fn cut(&self, number: u32) -> Option<(u32, Vec<Polygon>)> {
        let own = self.outward(number);
        let tolerance = self.tolerance(self.body_of(number));
        let bounds = Bounds::of(own.corners).grown(tolerance);
        let polygon = Polygon(own.corners.into());
        let mut others = Vec::new();
        self.walls_near(&bounds, |other| {
            let triangle = self.as_written(other);
            if !Bounds::of(triangle.corners).meets(&bounds) {
                return;
            }
            let is_own = self.body_index(other) == self.body_index(number);
            let is_adjacent = is_own && triangle.corners.iter().any(|corner| own.corners.contains(corner));
            if !is_adjacent && polygon.is_met_by(&triangle, tolerance) {
                others.push(triangle);
            }
        });
        (!others.is_empty()).then(|| (number, polygon.cut_by(others, tolerance)))
    }

    /// The body's triangles that are not wholly exposed, each with its remains. `cuts` has the pieces of those that
    /// other walls meet.
    fn buried_in(&self, body: &Body, mut cuts: FxHashMap<u32, Vec<Polygon>>) -> Vec<(u32, Vec<Triangle>)> {
        let whole = |number: u32| Polygon(self.outward(number).corners.into());
        // If nothing meets the body, one triangle speaks for all. The largest gives the surest ray.
        if cuts.is_empty() {
            let area = |&number: &u32| self.as_written(number).normal().length_squared();
            let largest = body
                .triangles
                .iter()
                .copied()
                .max_by(|a, b| area(a).total_cmp(&area(b)));
            if self.bodies().len() == 1 || largest.is_none_or(|number| self.is_exposed(number, &whole(number))) {
                return Vec::new();
            }
        }
        let remains = |&number: &u32| {
            let mut pieces = cuts.remove(&number).unwrap_or_else(|| vec![whole(number)]);
            let count = pieces.len();
            pieces.retain(|piece| self.is_exposed(number, piece));
            (pieces.len() < count).then(|| (number, pieces.iter().flat_map(Polygon::fan).collect()))
        };
        body.triangles.iter().filter_map(remains).collect()
    }

    /// The nearest point of a wall that is clear of its sides, if the body is cracked.
    fn clear_of_cracks(&self, number: u32, point: DVec3) -> DVec3 {
        let margin = CLEAR_OF_CRACKS * self.body_of(number).crack;
        if margin == 0.0 {
            return point;
        }
        // Shrinking a triangle about the centre of its incircle moves all its sides in by the same distance.
        let wall = self.outward(number);
        let [a, b, c] = wall.corners;
        let sides = DVec3::new(b.distance(c), c.distance(a), a.distance(b));
        let incenter = a + ((b - a) * sides.y + (c - a) * sides.z) / sides.element_sum();
        let inradius = wall.normal().length() / sides.element_sum();
        let shrink = |corner: DVec3| corner.lerp(incenter, (margin / inradius).min(1.0));
        on_triangle(point, wall.corners.map(shrink))
    }

    /// Whether a piece of a wall has the outside in front of it, and the inside behind it. Of several walls that
    /// coincide there and face the same way, only the first counts.
    fn is_exposed(&self, number: u32, piece: &Polygon) -> bool {
        /// How far the ray leans away from the normal, so that it does not run along other faces.
        const LEAN: f64 = 0.5;
        let normal = self.outward(number).normal().normalize();
        let coincides = 2.0 * self.tolerance(self.body_of(number));
        let origin = self.clear_of_cracks(number, piece.middle());
        let vote = |lean: DVec3| {
            let ray = Ray {
                origin,
                direction: normal + lean * LEAN,
            };
            let mut in_front = 0;
            let mut here = 1;
            let mut is_first = true;
            for passage in self
                .passages(&ray, -coincides)
                .into_iter()
                .filter(|passage| passage.triangle != number)
            {
                if passage.is_on_edge {
                    return None;
                } else if passage.t > coincides {
                    in_front += passage.leaves;
                } else {
                    here += passage.leaves;
                    is_first &= passage.leaves < 0 || passage.triangle > number;
                }
            }
            Some(is_first && in_front <= 0 && in_front + here > 0)
        };
        self.majority(DIRECTIONS.into_iter().filter_map(vote))
    }
}
