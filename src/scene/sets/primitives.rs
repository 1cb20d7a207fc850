//! An immutable set of primitives of one kind, with its BVH: a mesh, a polyline, points, spheres or capsules.
//!
//! Building a set checks the input, sets aside the primitives that can't be drawn, and sorts the rest into the BVH's
//! slots. From then on the GPU and the ray cast both identify a primitive by its slot.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, DVec3, IVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::deferred::Deferred;
use super::slot_copy::{CopiedTriangle, copy_triangles};
use crate::error::{Result, ensure};
use crate::geometry::brep::{Brep, TrueFacet};
use crate::geometry::{Bounds, Bvh, Capsule, Geometry, Point, Primitive, Segment, Sphere, Triangle, in_range};
use crate::scene::require_memory;

/// The most vertices or primitives in one set.
pub(crate) const MAX_PRIMITIVES: usize = 500_000_000;

/// How many primitives share a leaf of the BVH.
const LEAF_SIZE: u32 = 4;

/// Work on fewer primitives than this stays on one thread.
const SERIAL_PRIMITIVES: usize = 8192;

/// The most bytes that building a set allocates per primitive: its slot, its sort record, and its share of the BVH
/// boxes.
const BYTES_TO_BUILD: usize = 4 + 16 + 8;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Positions exactly as the source has them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Positions {
    Single(Vec<Vec3>),
    Double(Vec<DVec3>),
    Stepped(Box<Stepped>),
}

/// Positions as integer multiples of `step` from `origin`, as a laser scan stores them. They take half the memory of
/// f64.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stepped {
    pub steps: Vec<IVec3>,
    pub step: DVec3,
    pub origin: DVec3,
}

impl Positions {
    #[inline(always)]
    pub fn get(&self, index: u32) -> DVec3 {
        match self {
            Self::Single(points) => points[index as usize].as_dvec3(),
            Self::Double(points) => points[index as usize],
            Self::Stepped(points) => points.steps[index as usize].as_dvec3() * points.step + points.origin,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Single(points) => points.len(),
            Self::Double(points) => points.len(),
            Self::Stepped(points) => points.steps.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = DVec3> + '_ {
        (0..self.len() as u32).map(|index| self.get(index))
    }
}

/// Vertex positions and attributes. Each attribute is either empty or has one entry per position.
#[derive(Debug, Clone)]
pub(crate) struct Vertices {
    pub positions: Positions,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Vertex colours in sRGB, with linear alpha.
    pub colors: Vec<[u8; 4]>,
}

impl Vertices {
    /// Copies the vertices at these indices.
    pub fn subset(&self, indices: &[u32]) -> Self {
        fn take<T: Copy>(all: &[T], indices: &[u32]) -> Vec<T> {
            indices
                .iter()
                .filter_map(|&index| all.get(index as usize).copied())
                .collect()
        }
        Self {
            positions: match &self.positions {
                Positions::Single(points) => Positions::Single(take(points, indices)),
                Positions::Double(points) => Positions::Double(take(points, indices)),
                Positions::Stepped(points) => Positions::Stepped(Box::new(Stepped {
                    steps: take(&points.steps, indices),
                    ..**points
                })),
            },
            normals: take(&self.normals, indices),
            uvs: take(&self.uvs, indices),
            colors: take(&self.colors, indices),
        }
    }
}

impl From<Positions> for Vertices {
    fn from(positions: Positions) -> Self {
        Self {
            positions,
            normals: Vec::new(),
            uvs: Vec::new(),
            colors: Vec::new(),
        }
    }
}

impl From<Vec<DVec3>> for Vertices {
    fn from(points: Vec<DVec3>) -> Self {
        Positions::Double(points).into()
    }
}

/// The kind of primitive that the vertices form, with its indices or radii.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Topology {
    Triangles(Vec<[u32; 3]>),
    Segments(Vec<[u32; 2]>),
    Points,
    /// One radius per vertex.
    Spheres(Vec<f64>),
    /// The ends of each, and the radius of all.
    Capsules(Vec<[u32; 2]>, f64),
}

/// How a kind of primitive is drawn and hit. Code that treats all shapes of a class alike matches on this, and needs no
/// change for a new shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Triangles, which the device rasterises as they are.
    Flat,
    /// Analytic solids, such as spheres, which a fragment shader ray-traces on a rectangle.
    Curved,
    /// Lines and points, which have a width in pixels and none in the world.
    Wide,
}

impl Topology {
    #[inline(always)]
    pub fn class(&self) -> Class {
        match self {
            Self::Triangles(_) => Class::Flat,
            Self::Spheres(_) | Self::Capsules(..) => Class::Curved,
            Self::Segments(_) | Self::Points => Class::Wide,
        }
    }

    /// The default name for an unnamed shape of these primitives.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Triangles(_) => "mesh",
            Self::Spheres(_) => "spheres",
            Self::Capsules(..) => "capsule",
            Self::Segments(_) => "polyline",
            Self::Points => "points",
        }
    }
}

/// A primitive's position in its set's BVH order, which is also its position on the GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub u32);

/// A set of primitives of one kind, with its BVH.
///
/// A primitive has an *index*, which is its position in the source, and a *slot*, which is its position in the BVH and
/// on the GPU. Degenerate and non-finite primitives keep their index, and take slots past the end of the BVH.
#[derive(Debug)]
pub(crate) struct Primitives {
    /// An id for this set that is unique in the process.
    pub id: u64,
    pub vertices: Vertices,
    /// Triangles are kept in slot order, since every pick reads them. The other kinds stay in source order.
    pub topology: Topology,
    pub index_of_slot: Vec<u32>,
    /// Each primitive's number within its object, by index. Empty if the numbers simply follow the indices. They don't
    /// where, for example, a file interleaves these primitives with another set's.
    pub numbers: Vec<u32>,
    /// How many primitives are in the BVH, and so are drawn.
    pub slots: u32,
    /// Whether a primitive was left out because a coordinate is finite, but beyond the coordinate limit.
    pub exceeds_limit: bool,
    pub bvh: Bvh,
    /// The true faces that these triangles are the facets of. The BVH's boxes then hold the faces too.
    pub brep: Option<Arc<Brep>>,
    /// The edges of the true faces, as line segments for drawing.
    pub face_edges: Option<Arc<Self>>,
    pub(super) ray_tree: Deferred,
    /// A large mesh's triangles with their positions inline, by slot, for faster picks. Empty if there is no such copy.
    copies: Vec<CopiedTriangle>,
}

impl Primitives {
    pub fn new(vertices: Vertices, topology: Topology) -> Result<Self> {
        let source = Source {
            vertices: &vertices,
            topology: &topology,
        };
        source.check()?;
        require_memory(source.count(), BYTES_TO_BUILD)?;
        Ok(Self::unchecked(vertices, topology))
    }

    /// Builds a set from input whose counts and indices are known to be valid.
    pub fn unchecked(vertices: Vertices, mut topology: Topology) -> Self {
        let source = Source {
            vertices: &vertices,
            topology: &topology,
        };
        let unsound = source.unsound_indices();
        let exceeds_limit = unsound.iter().any(|&index| source.exceeds_limit(index));

        let mut index_of_slot: Vec<u32> = (0..source.count() as u32).collect();
        index_of_slot.retain(|index| unsound.binary_search(index).is_err());
        let slots = index_of_slot.len() as u32;
        let bvh = source.sort_into_hierarchy(&mut index_of_slot);
        index_of_slot.extend(unsound);

        let mut copies = Vec::new();
        if let Topology::Triangles(triangles) = &mut topology {
            *triangles = index_of_slot
                .par_iter()
                .with_min_len(SERIAL_PRIMITIVES)
                .map(|&index| triangles[index as usize])
                .collect();
            if let Positions::Single(positions) = &vertices.positions {
                copies = copy_triangles(positions, triangles, &index_of_slot);
            }
        }
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            vertices,
            topology,
            index_of_slot,
            numbers: Vec::new(),
            slots,
            exceeds_limit,
            bvh,
            brep: None,
            face_edges: None,
            copies,
            ray_tree: Deferred::default(),
        }
    }

    /// Makes these triangles the facets of true faces.
    pub fn with_brep(mut self, brep: Brep) -> Self {
        let with_reach = |slot| {
            self.get(Slot(slot))
                .bounds()
                .grown(brep.face_of(self.index(Slot(slot))).reach)
        };
        self.bvh = Bvh::new(self.slots, LEAF_SIZE, self.bvh.center(), |slots| {
            slots.map(with_reach).fold(Bounds::EMPTY, Bounds::union)
        });
        self.brep = Some(Arc::new(brep));
        self
    }

    /// The facet in a slot, with its true face. `None` if the set has no true faces.
    #[inline]
    pub fn true_facet(&self, slot: Slot) -> Option<TrueFacet<'_>> {
        let brep = self.brep.as_ref()?;
        Some(brep.facet(self.index(slot), self.get(slot).triangle()?))
    }

    /// Copies the set under a new id, so that the copy's vertex attributes, such as colours, may be changed.
    pub fn copied(&self) -> Self {
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            vertices: self.vertices.clone(),
            topology: self.topology.clone(),
            index_of_slot: self.index_of_slot.clone(),
            numbers: self.numbers.clone(),
            bvh: self.bvh.clone(),
            brep: self.brep.clone(),
            face_edges: self.face_edges.clone(),
            copies: self.copies.clone(),
            ray_tree: Deferred::default(),
            ..*self
        }
    }

    /// Whether another set has the very same primitives.
    pub fn has_same_geometry(&self, other: &Self) -> bool {
        let are_plain = self.brep.is_none() && other.brep.is_none();
        self.id == other.id
            || (are_plain && self.vertices.positions == other.vertices.positions && self.topology == other.topology)
    }

    /// How many primitives the source has, skipped ones included.
    pub fn len(&self) -> u32 {
        self.index_of_slot.len() as u32
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Primitive {
        if let Some(copy) = self.copies.get(slot.0 as usize) {
            let corners = copy.corners.map(Vec3::as_dvec3);
            return Primitive::Triangle(Triangle { corners });
        }
        let at = if self.are_triangles() { slot.0 } else { self.index(slot) };
        fetch(&self.vertices.positions, &self.topology, at)
    }

    /// The sphere at a source index. `None` if this is not a set of spheres, or the index is out of range.
    pub fn sphere(&self, index: u32) -> Option<Sphere> {
        let Topology::Spheres(radii) = &self.topology else {
            return None;
        };
        let radius = *radii.get(index as usize)?;
        Some(Sphere {
            center: self.vertices.positions.get(index),
            radius,
        })
    }

    /// The source index of the primitive in a slot.
    #[inline(always)]
    pub fn index(&self, slot: Slot) -> u32 {
        match self.copies.get(slot.0 as usize) {
            Some(copy) => copy.index,
            None => self.index_of_slot[slot.0 as usize],
        }
    }

    /// The slots of all the primitives that are drawn.
    pub fn all_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.slots).map(Slot)
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.topology.class()
    }

    #[inline(always)]
    pub fn are_triangles(&self) -> bool {
        self.class() == Class::Flat
    }

    /// Whether these are analytic solids, such as spheres.
    #[inline(always)]
    pub fn are_curved(&self) -> bool {
        self.class() == Class::Curved
    }

    /// Whether these are lines or points.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.class() == Class::Wide
    }

    /// The vertex indices of a primitive. If it has fewer than three, the last is repeated.
    #[inline]
    pub fn corners(&self, slot: Slot) -> [u32; 3] {
        match &self.topology {
            Topology::Triangles(triangles) => triangles[slot.0 as usize],
            Topology::Segments(segments) | Topology::Capsules(segments, _) => {
                let [start, end] = segments[self.index(slot) as usize];
                [start, end, end]
            }
            Topology::Points | Topology::Spheres(_) => [self.index(slot); 3],
        }
    }

    /// The texture coordinates at barycentric `weights` on a primitive, or `None` if the vertices have no UVs.
    #[inline]
    pub fn uv(&self, slot: Slot, weights: DVec3) -> Option<DVec2> {
        let uvs = &self.vertices.uvs;
        if uvs.is_empty() {
            return None;
        }
        let [a, b, c] = self.corners(slot).map(|vertex| uvs[vertex as usize].as_dvec2());
        Some(a * weights.x + b * weights.y + c * weights.z)
    }

    /// The topology in source order, as it was given.
    pub fn source_topology(&self) -> Topology {
        let Topology::Triangles(sorted) = &self.topology else {
            return self.topology.clone();
        };
        let mut triangles = sorted.clone();
        for (&index, &triangle) in self.index_of_slot.iter().zip(sorted) {
            triangles[index as usize] = triangle;
        }
        Topology::Triangles(triangles)
    }
}

/// The input primitives in source order, used while a set is being built.
struct Source<'a> {
    vertices: &'a Vertices,
    topology: &'a Topology,
}

impl Source<'_> {
    fn count(&self) -> usize {
        match self.topology {
            Topology::Triangles(triangles) => triangles.len(),
            Topology::Segments(segments) | Topology::Capsules(segments, _) => segments.len(),
            Topology::Points | Topology::Spheres(_) => self.vertices.positions.len(),
        }
    }

    #[inline(always)]
    fn get(&self, index: u32) -> Primitive {
        fetch(&self.vertices.positions, self.topology, index)
    }

    fn check(&self) -> Result<()> {
        let vertices = self.vertices;
        let vertex_count = vertices.positions.len();
        ensure!(
            self.count().max(vertex_count) <= MAX_PRIMITIVES,
            "a mesh may have at most {MAX_PRIMITIVES} vertices and primitives"
        );
        let vertex_indices: &[u32] = match self.topology {
            Topology::Triangles(triangles) => triangles.as_flattened(),
            Topology::Segments(segments) | Topology::Capsules(segments, _) => segments.as_flattened(),
            Topology::Points | Topology::Spheres(_) => &[],
        };
        if let Some(&highest) = vertex_indices.iter().max() {
            ensure!(
                (highest as usize) < vertex_count,
                "vertex index {highest} is out of range: there are {vertex_count} vertices"
            );
        }
        for length in [vertices.normals.len(), vertices.uvs.len(), vertices.colors.len()] {
            ensure!(
                length == 0 || length == vertex_count,
                "a mesh's attributes differ in length"
            );
        }
        Ok(())
    }

    /// The indices of the primitives that can't be drawn, in ascending order.
    fn unsound_indices(&self) -> Vec<u32> {
        (0..self.count() as u32)
            .into_par_iter()
            .with_min_len(SERIAL_PRIMITIVES)
            .filter(|&index| !self.get(index).is_sound())
            .collect()
    }

    /// Whether a primitive has a coordinate that is finite, but beyond the coordinate limit.
    fn exceeds_limit(&self, index: u32) -> bool {
        let bounds = self.get(index).bounds();
        let is_too_far = |corner: DVec3| corner.is_finite() && !in_range(corner);
        is_too_far(bounds.min) || is_too_far(bounds.max)
    }

    /// Sorts the indices into slot order, and builds the BVH over them.
    fn sort_into_hierarchy(&self, indices: &mut [u32]) -> Bvh {
        let center = Bvh::sort(indices, LEAF_SIZE, |index| self.get(index).bounds());
        Bvh::new(indices.len() as u32, LEAF_SIZE, center, |slots| {
            self.bounds_of(&indices[slots.start as usize..slots.end as usize])
        })
    }

    #[inline(always)]
    fn bounds_of<'i>(&self, indices: impl IntoIterator<Item = &'i u32>) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for &index in indices {
            bounds = bounds.union(self.get(index).bounds());
        }
        bounds
    }
}

/// The primitive at position `at` in the topology's own order, which may be source order or slot order.
#[inline(always)]
fn fetch(positions: &Positions, topology: &Topology, at: u32) -> Primitive {
    match topology {
        Topology::Triangles(triangles) => {
            let [a, b, c] = triangles[at as usize];
            Primitive::Triangle(Triangle {
                corners: [positions.get(a), positions.get(b), positions.get(c)],
            })
        }
        Topology::Segments(segments) => Primitive::Segment(Segment {
            ends: segments[at as usize].map(|vertex| positions.get(vertex)),
        }),
        Topology::Capsules(ends, radius) => Primitive::Capsule(Capsule {
            ends: ends[at as usize].map(|vertex| positions.get(vertex)),
            radius: *radius,
        }),
        Topology::Points => Primitive::Point(Point {
            position: positions.get(at),
        }),
        Topology::Spheres(radii) => Primitive::Sphere(Sphere {
            center: positions.get(at),
            radius: radii[at as usize],
        }),
    }
}
