//! The bodies of one shape, in the shape's own space. They are found when they are first needed, and then kept.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::bodies::Bodies;
use super::body::Body;
use super::mesh::{Mesh, Side};
use super::twins::Twins;
use crate::geometry::distance::OrientedBox;
use crate::geometry::{Bounds, Cell, Geometry, ROUNDOFF, Triangle};
use crate::scene::sets::primitives::{Positions, Primitives, Slot};

/// Within a body, places are the same if they differ by this fraction of its diagonal, beyond the rounding of their
/// coordinates.
const SAME_PLACE: f64 = 1e-9;

/// A shape's sets of primitives, and the [`Solid`] that they form. Clones share it.
#[derive(Debug, Clone)]
pub(crate) struct LazySolid(Arc<(Vec<Arc<Primitives>>, OnceLock<Solid>)>);

impl LazySolid {
    pub fn new(sets: impl IntoIterator<Item = Arc<Primitives>>) -> Self {
        Self(Arc::new((sets.into_iter().collect(), OnceLock::new())))
    }

    pub fn sets(&self) -> &[Arc<Primitives>] {
        &self.0.0
    }

    /// A number that clones share, and no other solid has while this one lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether [`get`](Self::get) would return at once.
    pub fn is_built(&self) -> bool {
        self.0.1.get().is_some()
    }

    /// How far the rounding of the file's coordinates may have moved any vertex.
    pub fn rounding(&self) -> f64 {
        let bounds = self
            .sets()
            .iter()
            .fold(Bounds::EMPTY, |bounds, set| bounds.union(set.bvh.bounds()));
        rounding(self.sets(), &bounds)
    }

    /// The solid. The first call finds its bodies, which takes about as long as reading the mesh did.
    pub fn get(&self) -> &Solid {
        let (sets, solid) = &*self.0;
        // It is built outside the lock. Building uses all cores, and they must not be waiting for that lock.
        solid.get().unwrap_or_else(|| {
            let built = Solid::new(sets.clone());
            solid.get_or_init(|| built)
        })
    }
}

/// A primitive of a shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Facet {
    /// The index of its set.
    pub set: usize,
    pub slot: Slot,
}

pub(crate) struct Solid {
    pub sets: Vec<Arc<Primitives>>,
    /// The triangles of all sets are numbered in one run, each set's in slot order. This has each set's first number.
    starts: Vec<u32>,
    twins: Twins,
    pub(super) bodies: Bodies,
    /// The box of the closed bodies.
    pub closed_bounds: Bounds,
    largest_body: Option<f64>,
    /// Whether no closed body has a crack or a hole.
    pub(super) is_watertight: bool,
    pub(super) exposed: OnceLock<Exposed>,
    /// For each set, the oriented box of each cell of its BVH that has been asked for.
    oriented_boxes: Vec<OnceLock<Vec<OnceLock<Box<OrientedBox>>>>>,
}

impl std::fmt::Debug for Solid {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Solid").finish_non_exhaustive()
    }
}

/// The walls that are not wholly exposed, each with what is left of it. The pieces face outwards.
pub(crate) struct Exposed(pub(super) FxHashMap<u32, Vec<Triangle>>);

impl Exposed {
    /// What is exposed of a triangle, or `None` if all of it is.
    #[inline]
    pub fn remains_of(&self, triangle: u32) -> Option<&[Triangle]> {
        self.0.get(&triangle).map(Vec::as_slice)
    }
}

impl Solid {
    fn new(sets: Vec<Arc<Primitives>>) -> Self {
        let mut mesh = Mesh::default();
        let mut starts = Vec::new();
        for set in &sets {
            starts.push(mesh.triangles.len() as u32);
            if set.are_triangles() {
                let first = mesh.points.len() as u32;
                mesh.points.extend(set.vertices.positions.iter());
                mesh.triangles.extend(
                    set.all_slots()
                        .map(|slot| set.corners(slot).map(|vertex| first + vertex)),
                );
            }
        }
        let twins = Twins::of(&mesh);
        let bodies = Bodies::of(&mesh, &twins);
        let closed = || bodies.list.iter().filter(|body| body.is_closed);
        Self {
            closed_bounds: closed().fold(Bounds::EMPTY, |bounds, body| bounds.union(body.bounds)),
            largest_body: bodies
                .list
                .iter()
                .map(|body| body.bounds.size().length())
                .reduce(f64::max),
            is_watertight: closed().all(Body::is_watertight),
            oriented_boxes: sets.iter().map(|_| OnceLock::new()).collect(),
            exposed: OnceLock::new(),
            sets,
            starts,
            twins,
            bodies,
        }
    }

    pub fn bodies(&self) -> &[Body] {
        &self.bodies.list
    }

    /// A triangle's number among those of all sets. `None` for a line or a point.
    #[inline]
    pub fn number_of(&self, facet: Facet) -> Option<u32> {
        self.sets[facet.set]
            .are_triangles()
            .then(|| self.starts[facet.set] + facet.slot.0)
    }

    /// The triangle with a number.
    #[inline]
    pub fn facet(&self, number: u32) -> Facet {
        let set = self.starts.partition_point(|&start| start <= number) - 1;
        Facet {
            set,
            slot: Slot(number - self.starts[set]),
        }
    }

    /// The number of the triangle that a duplicate repeats, or else its own.
    #[inline]
    pub fn original(&self, number: u32) -> u32 {
        self.twins
            .duplicates
            .get(&(number as usize))
            .map_or(number, |&original| original as u32)
    }

    /// The index of a triangle's body.
    #[inline]
    pub fn body_index(&self, number: u32) -> usize {
        self.bodies.of_triangle[number as usize] as usize
    }

    #[inline]
    pub fn body_of(&self, number: u32) -> &Body {
        &self.bodies.list[self.body_index(number)]
    }

    /// The number of a triangle that bounds a closed body. `None` for a sheet's triangle, a duplicate, a line or a point.
    #[inline]
    pub fn wall(&self, facet: Facet) -> Option<u32> {
        self.number_of(facet)
            .filter(|&number| self.body_of(number).is_closed && self.original(number) == number)
    }

    /// A triangle as the file winds it.
    #[inline]
    pub fn as_written(&self, number: u32) -> Triangle {
        let Facet { set, slot } = self.facet(number);
        self.sets[set]
            .get(slot)
            .triangle()
            .expect("only triangles have numbers")
    }

    /// Whether a triangle's winding must be reversed for it to face out of its body.
    #[inline]
    pub fn is_flipped(&self, number: u32) -> bool {
        self.bodies.is_flipped[number as usize]
    }

    /// A triangle, wound so that it faces out of its body. The triangles of a sheet all face one way.
    #[inline]
    pub fn outward(&self, number: u32) -> Triangle {
        let mut triangle = self.as_written(number);
        if self.is_flipped(number) {
            triangle.corners.swap(1, 2);
        }
        triangle
    }

    /// The triangle across the side that starts at a corner of a triangle, as the file winds it.
    #[inline]
    pub fn neighbour(&self, number: u32, corner: usize) -> Option<u32> {
        let side = Side::of_triangle(number as usize)[corner];
        let across_seam = || {
            let seams = &self.bodies.seams;
            Some(seams[seams.binary_search_by_key(&side, |&(open, _)| open).ok()?].1)
        };
        Some(self.twins.get(side).or_else(across_seam)?.triangle() as u32)
    }

    /// How far apart two places on a body may be, and still be the same.
    pub fn tolerance(&self, body: &Body) -> f64 {
        SAME_PLACE * body.bounds.size().length() + rounding(&self.sets, &body.bounds)
    }

    /// The diagonal of the largest body, if there is any.
    pub fn largest_body(&self) -> Option<f64> {
        self.largest_body
    }

    /// Calls `visit` with the number of each triangle whose box may meet a box. Duplicates are left out.
    pub fn triangles_near(&self, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        for (set, primitives) in self.sets.iter().enumerate().filter(|(_, set)| set.are_triangles()) {
            primitives.bvh.search(&|cell| cell.meets(bounds), &mut |slots| {
                let numbers = slots.map(|slot| self.starts[set] + slot);
                numbers
                    .filter(|&number| self.original(number) == number)
                    .for_each(&mut visit);
            });
        }
    }

    /// Calls `visit` with the number of each wall whose box may meet a box.
    pub fn walls_near(&self, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        self.triangles_near(bounds, |number| {
            if self.body_of(number).is_closed {
                visit(number);
            }
        });
    }

    /// The box of a cell of a set's BVH, turned to lie flat on the cell's triangles.
    pub fn oriented_box(&self, set: usize, cell: Cell) -> &OrientedBox {
        let primitives = &self.sets[set];
        let bvh = &primitives.bvh;
        let boxes = self.oriented_boxes[set].get_or_init(|| vec![OnceLock::new(); bvh.cell_count()]);
        boxes[bvh.number_of(cell)].get_or_init(|| {
            let all = || bvh.slots(cell).map(|slot| primitives.get(Slot(slot)));
            let mut normal = DVec3::ZERO;
            let mut longest = DVec3::ZERO;
            for primitive in all() {
                let own = primitive.face_normal().unwrap_or_default();
                normal += own * own.dot(normal).signum();
                for &[from, to] in primitive.edges() {
                    let side = primitive.vertices()[to] - primitive.vertices()[from];
                    longest = if side.length_squared() > longest.length_squared() {
                        side
                    } else {
                        longest
                    };
                }
            }
            let corners =
                all().flat_map(|primitive| arrayvec::ArrayVec::<_, 3>::from_iter(primitive.core().iter().copied()));
            Box::new(OrientedBox::around(corners, normal, longest))
        })
    }
}

/// How far the rounding of the file's coordinates may have moved a vertex within a box.
fn rounding(sets: &[Arc<Primitives>], bounds: &Bounds) -> f64 {
    let is_single = |set: &Arc<Primitives>| matches!(set.vertices.positions, Positions::Single(_));
    let roundoff = if sets.iter().any(is_single) {
        ROUNDOFF
    } else {
        4.0 * f64::EPSILON
    };
    2.0 * roundoff * bounds.min.abs().max(bounds.max.abs()).length()
}
