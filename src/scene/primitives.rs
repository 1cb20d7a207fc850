//! An immutable set of primitives of one kind, with its hierarchy.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Bvh, Geometry, Point, Primitive, Segment, Sphere, Triangle, in_range};

/// The most vertices or primitives in one set.
pub(crate) const MAX_PRIMITIVES: usize = 500_000_000;

const LEAF_SIZE: u32 = 4;

/// Positions exactly as the source has them.
#[derive(Debug, Clone)]
pub(crate) enum Positions {
    Single(Vec<Vec3>),
    Double(Vec<DVec3>),
}

impl Positions {
    #[inline(always)]
    pub fn get(&self, index: u32) -> DVec3 {
        match self {
            Self::Single(points) => points[index as usize].as_dvec3(),
            Self::Double(points) => points[index as usize],
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Single(points) => points.len(),
            Self::Double(points) => points.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = DVec3> + '_ {
        (0..self.len() as u32).map(|index| self.get(index))
    }
}

/// Vertices. An attribute is either empty or as long as the positions.
#[derive(Debug, Clone)]
pub(crate) struct Vertices {
    pub positions: Positions,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// sRGB, with linear alpha.
    pub colors: Vec<[u8; 4]>,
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

/// What the vertices make.
#[derive(Debug, Clone)]
pub(crate) enum Topology {
    Triangles(Vec<[u32; 3]>),
    Segments(Vec<[u32; 2]>),
    Points,
    /// One radius a vertex.
    Spheres(Vec<f64>),
}

/// A primitive's place in its set's hierarchy, and on the GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub u32);

/// A primitive has an *index*, its place in the source, and a *slot*, its place in the hierarchy and on the GPU.
/// Degenerate and non-finite ones keep their index, and take slots past the hierarchy's end.
#[derive(Debug)]
pub(crate) struct Primitives {
    /// Unique in the process.
    pub id: u64,
    pub vertices: Vertices,
    /// Triangles are kept in slot order, since every pick reads them. The other kinds stay in source order.
    pub topology: Topology,
    pub index_of_slot: Vec<u32>,
    pub slots: u32,
    /// Whether some were left out for a coordinate that is finite, but beyond the limit.
    pub exceeds_limit: bool,
    pub bvh: Bvh,
}

impl Primitives {
    pub fn new(vertices: Vertices, mut topology: Topology) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let vertex_count = vertices.positions.len();
        let (count, indices) = match &topology {
            Topology::Triangles(triangles) => (triangles.len(), triangles.as_flattened()),
            Topology::Segments(segments) => (segments.len(), segments.as_flattened()),
            Topology::Points | Topology::Spheres(_) => (vertex_count, &[][..]),
        };
        ensure!(
            count.max(vertex_count) <= MAX_PRIMITIVES,
            "a mesh may have at most {MAX_PRIMITIVES} vertices and primitives"
        );
        if let Some(&highest) = indices.iter().max() {
            ensure!(
                (highest as usize) < vertex_count,
                "vertex index {highest} is out of range: there are {vertex_count} vertices"
            );
        }
        let lengths = [vertices.normals.len(), vertices.uvs.len(), vertices.colors.len()];
        ensure!(
            lengths.iter().all(|length| [0, vertex_count].contains(length)),
            "a mesh's attributes differ in length"
        );

        let at = |index| fetch(&vertices.positions, &topology, index);
        let unsound: Vec<u32> = (0..count as u32)
            .into_par_iter()
            .with_min_len(8192)
            .filter(|&index| !at(index).is_sound())
            .collect();
        let mut index_of_slot: Vec<u32> = (0..count as u32).collect();
        index_of_slot.retain(|index| unsound.binary_search(index).is_err());
        let slots = index_of_slot.len() as u32;
        Bvh::sort(&mut index_of_slot, LEAF_SIZE, |index| {
            let bounds = at(index).bounds();
            (bounds.min + bounds.max) * 0.5
        });
        let bounds_of = |indices: &mut dyn Iterator<Item = &u32>| {
            indices.fold(Bounds::EMPTY, |all, &index| all.union(at(index).bounds()))
        };
        let center = bounds_of(&mut index_of_slot.iter().step_by(index_of_slot.len() / 256 + 1)).center();
        let bvh = Bvh::new(slots, LEAF_SIZE, center, |range: Range<u32>| {
            bounds_of(&mut index_of_slot[range.start as usize..range.end as usize].iter())
        });
        let exceeds_limit = unsound.iter().any(|&index| {
            let bounds = at(index).bounds();
            [bounds.min, bounds.max]
                .iter()
                .any(|&corner| corner.is_finite() && !in_range(corner))
        });
        index_of_slot.extend(unsound);
        if let Topology::Triangles(triangles) = &mut topology {
            *triangles = index_of_slot
                .par_iter()
                .with_min_len(8192)
                .map(|&index| triangles[index as usize])
                .collect();
        }
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            vertices,
            topology,
            index_of_slot,
            slots,
            exceeds_limit,
            bvh,
        })
    }

    /// How many primitives the source has, skipped ones included.
    pub fn len(&self) -> u32 {
        self.index_of_slot.len() as u32
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Primitive {
        let at = if self.are_triangles() { slot.0 } else { self.index(slot) };
        fetch(&self.vertices.positions, &self.topology, at)
    }

    /// A sphere by its place in the source; `None` if these are no spheres, or there is no such one.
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

    /// A primitive's place in the source.
    #[inline(always)]
    pub fn index(&self, slot: Slot) -> u32 {
        self.index_of_slot[slot.0 as usize]
    }

    /// The slots of all that are drawn.
    pub fn all_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.slots).map(Slot)
    }

    #[inline(always)]
    pub fn are_triangles(&self) -> bool {
        matches!(self.topology, Topology::Triangles(_))
    }

    #[inline(always)]
    pub fn are_spheres(&self) -> bool {
        matches!(self.topology, Topology::Spheres(_))
    }

    /// Whether these are lines or points, which have a width in pixels and none in the world.
    #[inline]
    pub fn is_wide(&self) -> bool {
        matches!(self.topology, Topology::Segments(_) | Topology::Points)
    }

    /// The vertices of a primitive; the last is repeated if it has fewer than three.
    #[inline]
    pub fn corners(&self, slot: Slot) -> [u32; 3] {
        let index = || self.index(slot);
        match &self.topology {
            Topology::Triangles(triangles) => triangles[slot.0 as usize],
            Topology::Segments(segments) => [0, 1, 1].map(|end| segments[index() as usize][end]),
            Topology::Points | Topology::Spheres(_) => [index(); 3],
        }
    }

    #[inline]
    pub fn uv(&self, slot: Slot, weights: DVec3) -> Option<DVec2> {
        (!self.vertices.uvs.is_empty()).then(|| {
            let [a, b, c] = self
                .corners(slot)
                .map(|vertex| self.vertices.uvs[vertex as usize].as_dvec2());
            a * weights.x + b * weights.y + c * weights.z
        })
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
        Topology::Points => Primitive::Point(Point {
            position: positions.get(at),
        }),
        Topology::Spheres(radii) => Primitive::Sphere(Sphere {
            center: positions.get(at),
            radius: radii[at as usize],
        }),
    }
}
