//! Splitting a mesh into bodies, and turning each closed one so that it faces outwards.

use super::body::Body;
use super::closure::Closure;
use super::cracks::OpenSides;
use super::mesh::{Mesh, Side};
use super::nesting::inside_out_bodies;
use super::twins::{Twins, are_opposite};
use crate::geometry::Bounds;

/// The widest crack that is bridged, as a fraction of the diagonal of the surface that it is in.
const HAIRLINE: f64 = 5e-3;
/// Across a crack narrower than this fraction of that diagonal, two triangles also count as neighbours in a face.
const SEAM: f64 = 2e-5;
/// Cracks are bridged twice: between patches, and then within the larger bodies that those form.
const ROUNDS: usize = 2;

#[derive(Debug)]
pub(crate) struct Bodies {
    pub list: Vec<Body>,
    /// For each triangle, its body's index in `list`. A duplicate has its original's.
    pub of_triangle: Vec<u32>,
    /// For each triangle, whether its winding must be reversed. Then a closed body faces outwards, and a sheet's triangles
    /// all face one way.
    pub is_flipped: Vec<bool>,
    /// The side across each open side that lies at a T-junction or a very narrow crack, sorted by the open side.
    pub seams: Vec<(Side, Side)>,
}

impl Bodies {
    pub fn of(mesh: &Mesh, twins: &Twins) -> Self {
        let mut groups = Groups::new(mesh);
        for side in mesh.sides() {
            if let Some(twin) = twins.get(side).filter(|&twin| side < twin) {
                groups.join(side, twin);
            }
        }
        let mut open = OpenSides::new(mesh, twins.open_sides(mesh).collect());
        for _ in 0..ROUNDS {
            if open.across.iter().any(Option::is_none) {
                let bodies = groups.bodies(twins);
                let reach = |side: Side| HAIRLINE * bodies.at(side).bounds.size().length();
                open.bridge(reach, |side| bodies.of_triangle[side.triangle()]);
                for (index, &side) in open.sides.iter().enumerate() {
                    if let Some((partner, _)) = open.partner(index) {
                        groups.join(side, partner);
                    }
                }
            }
        }

        let mut bodies = groups.bodies(twins);
        let mut open_sides = vec![Vec::new(); bodies.list.len()];
        for (index, &side) in open.sides.iter().enumerate() {
            let partner = open.partner(index);
            open_sides[bodies.of_triangle[side.triangle()] as usize].push((side, partner.map(|(_, gap)| gap)));
            if let Some((partner, gap)) = partner
                && gap <= SEAM * bodies.at(side).bounds.size().length()
            {
                bodies.seams.push((side, partner));
            }
        }
        for (index, open_sides) in open_sides.iter().enumerate() {
            bodies.follow_the_majority(mesh, index);
            let body = &mut bodies.list[index];
            let closure = Closure::of(mesh, body, &bodies.is_flipped, open_sides);
            (body.is_closed, body.volume, body.leak) = (closure.is_closed, closure.volume, closure.leak);
            body.crack = open_sides.iter().filter_map(|&(_, gap)| gap).fold(0.0, f64::max);
        }
        bodies.count_welds_as_cracks(mesh, twins);
        for index in inside_out_bodies(mesh, &bodies.list) {
            bodies.turn_over(index);
        }
        for (&duplicate, &original) in &twins.duplicates {
            bodies.of_triangle[duplicate] = bodies.of_triangle[original];
            bodies.is_flipped[duplicate] = bodies.is_flipped[original];
        }
        bodies
    }

    fn at(&self, side: Side) -> &Body {
        &self.list[self.of_triangle[side.triangle()] as usize]
    }

    /// Two sides are also twins if their ends differ by rounding. A ray can pass between those, as through any crack.
    fn count_welds_as_cracks(&mut self, mesh: &Mesh, twins: &Twins) {
        for side in mesh.sides() {
            let Some(twin) = twins.get(side) else { continue };
            let [start, _] = mesh.end_points(side);
            let [twin_start, twin_end] = mesh.end_points(twin);
            let gap = start.distance_squared(twin_start).min(start.distance_squared(twin_end));
            if gap > 0.0 {
                let body = &mut self.list[self.of_triangle[side.triangle()] as usize];
                body.crack = body.crack.max(gap.sqrt());
            }
        }
    }

    /// Turns a body so that most of its area keeps the winding that the file gave it.
    fn follow_the_majority(&mut self, mesh: &Mesh, body: usize) {
        let flipped_area = |&triangle: &u32| {
            let area = mesh.area_normal(triangle as usize).length();
            if self.is_flipped[triangle as usize] {
                area
            } else {
                -area
            }
        };
        if self.list[body].triangles.iter().map(flipped_area).sum::<f64>() > 0.0 {
            self.turn_over(body);
        }
    }

    fn turn_over(&mut self, body: usize) {
        let body = &mut self.list[body];
        body.volume = -body.volume;
        for &triangle in &body.triangles {
            self.is_flipped[triangle as usize] ^= true;
        }
    }
}

/// A union-find of triangles. It also knows whether each triangle is wound against its group's root.
struct Groups<'a> {
    mesh: &'a Mesh,
    /// Each triangle's parent, and whether it is wound against that one.
    parents: Vec<(u32, bool)>,
}

impl<'a> Groups<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let parents = (0..mesh.triangles.len() as u32).map(|triangle| (triangle, false));
        Self {
            mesh,
            parents: parents.collect(),
        }
    }

    /// A triangle's root, and whether it is wound against that. Each step also shortens the path.
    fn root(&mut self, mut triangle: usize) -> (usize, bool) {
        let mut is_against = false;
        while self.parents[triangle].0 as usize != triangle {
            let (parent, against_parent) = self.parents[triangle];
            let (grandparent, against_grandparent) = self.parents[parent as usize];
            self.parents[triangle] = (grandparent, against_parent != against_grandparent);
            is_against ^= against_parent != against_grandparent;
            triangle = grandparent as usize;
        }
        (triangle, is_against)
    }

    /// Joins the groups of two sides that lie along each other.
    fn join(&mut self, side: Side, other: Side) {
        let (first, first_is_against) = self.root(side.triangle());
        let (second, second_is_against) = self.root(other.triangle());
        if first != second {
            let is_against = first_is_against ^ second_is_against ^ !are_opposite(self.mesh, side, other);
            self.parents[first.max(second)] = (first.min(second) as u32, is_against);
        }
    }

    /// The groups as bodies, all of which count as sheets so far.
    fn bodies(&mut self, twins: &Twins) -> Bodies {
        let count = self.parents.len();
        let mut bodies = Bodies {
            list: Vec::new(),
            of_triangle: vec![0; count],
            is_flipped: vec![false; count],
            seams: Vec::new(),
        };
        for triangle in (0..count).filter(|triangle| !twins.duplicates.contains_key(triangle)) {
            // A root is its group's first triangle.
            let (root, is_against) = self.root(triangle);
            if root == triangle {
                bodies.of_triangle[root] = bodies.list.len() as u32;
                bodies.list.push(Body {
                    triangles: Vec::new(),
                    bounds: Bounds::EMPTY,
                    is_closed: false,
                    volume: 0.0,
                    leak: 0.0,
                    crack: 0.0,
                });
            }
            bodies.of_triangle[triangle] = bodies.of_triangle[root];
            bodies.is_flipped[triangle] = is_against;
            let body = &mut bodies.list[bodies.of_triangle[root] as usize];
            body.triangles.push(triangle as u32);
            body.bounds = body.bounds.union(Bounds::of(self.mesh.corners(triangle)));
        }
        bodies
    }
}
