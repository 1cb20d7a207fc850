//! Encodes a *chunk*, a run of consecutive primitives, for the GPU. Positions are f32, relative to their BVH's centre.
//!
//! Triangles become vertices and indices. Every other shape becomes two 16-byte *rows*, which its vertex shader reads
//! from a storage buffer (vertex pulling).

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sizes::{RUN, Sizes};
use crate::geometry::{Primitive, Sphere};
use crate::scene::{Primitives, Slot, Topology, Vertices};

/// How many primitives a chunk holds. This keeps its vertices few enough for 16-bit indices.
pub(crate) const CHUNK: u32 = 16_384;

/// A triangle's vertex. A mesh that has only positions stores just the first half: `position` and `slot`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub slot: u32,
    pub normal: [i8; 4],
    pub uv: Vec2,
    pub color: [u8; 4],
}

impl Vertex {
    pub const PLAIN_SIZE: usize = std::mem::offset_of!(Self, normal);

    pub fn new(position: DVec3, slot: u32, attributes: Attributes) -> Self {
        let snorm = (attributes.normal.normalize_or_zero() * f32::from(i8::MAX)).round();
        Self {
            position: position.as_vec3(),
            slot,
            normal: [snorm.x as i8, snorm.y as i8, snorm.z as i8, 0],
            uv: attributes.uv,
            color: attributes.color,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Attributes {
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u8; 4],
}

impl Attributes {
    /// A vertex's attributes, with neutral values for those that the mesh lacks.
    pub fn of(vertices: &Vertices, vertex: u32) -> Self {
        let at = vertex as usize;
        Self {
            normal: vertices.normals.get(at).copied().unwrap_or_default(),
            uv: vertices.uvs.get(at).copied().unwrap_or_default(),
            color: vertices.colors.get(at).copied().unwrap_or([255; 4]),
        }
    }
}

pub(crate) fn has_attributes(vertices: &Vertices) -> bool {
    !(vertices.normals.is_empty() && vertices.uvs.is_empty() && vertices.colors.is_empty())
}

/// The stride in bytes: from one vertex to the next for triangles, and from one primitive to the next for other shapes.
pub(crate) fn stride(primitives: &Primitives) -> usize {
    if primitives.are_triangles() && !has_attributes(&primitives.vertices) {
        Vertex::PLAIN_SIZE
    } else {
        size_of::<Vertex>()
    }
}

/// A generous estimate of the bytes in all chunks of these primitives. An encoded mesh has a little more than one
/// vertex for each triangle.
pub(crate) fn likely_bytes(primitives: &Primitives) -> u64 {
    let slots = u64::from(primitives.slots);
    let data = slots * stride(primitives) as u64;
    if primitives.are_triangles() {
        data + data / 2 + slots * size_of::<[u16; 3]>() as u64
    } else {
        data
    }
}

/// Encodes a sphere, segment or point as the two rows that sphere.wgsl or wide.wgsl reads.
pub(crate) fn rows(primitives: &Primitives, slot: Slot, primitive: Primitive, origin: DVec3) -> [u32; 8] {
    let attributes = Attributes::of(&primitives.vertices, primitives.corners(slot)[0]);
    let color = u32::from_le_bytes(attributes.color);
    let bits = |point: DVec3| (point - origin).as_vec3().to_array().map(f32::to_bits);
    let ends = match primitive {
        Primitive::Sphere(Sphere { center, radius }) => {
            let [x, y, z] = bits(center);
            return [x, y, z, (radius as f32).to_bits(), slot.0, color, 0, 0];
        }
        Primitive::Segment(segment) => segment.ends,
        Primitive::Point(point) => point.as_segment().ends,
        Primitive::Capsule(_) => unreachable!("capsules are prepared for each view"),
        Primitive::Triangle(_) => unreachable!("triangles are drawn from vertex buffers"),
    };
    let [a, b] = ends.map(bits);
    [a[0], a[1], a[2], slot.0, b[0], b[1], b[2], color]
}

/// A chunk, ready to upload.
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    /// The offset of the indices in `bytes`, or 0 if the chunk has no triangles.
    pub indices_offset: usize,
    /// The sizes of each run of its triangles. Empty if the chunk has no triangles.
    pub sizes: Vec<Sizes>,
}

pub(super) fn encode(primitives: &Primitives, chunk: u32) -> Encoded {
    let slots = chunk * CHUNK..primitives.slots.min((chunk + 1) * CHUNK);
    match &primitives.topology {
        Topology::Triangles(triangles) => encode_mesh(primitives, &IndexedMesh::new(triangles, slots)),
        Topology::Spheres(_) | Topology::Segments(_) | Topology::Points => encode_rows(primitives, slots),
        Topology::Capsules(..) => unreachable!("capsules are prepared for each view"),
    }
}

fn encode_rows(primitives: &Primitives, slots: Range<u32>) -> Encoded {
    let center = primitives.bvh.center();
    let rows: Vec<_> = slots
        .map(Slot)
        .map(|slot| rows(primitives, slot, primitives.get(slot), center))
        .collect();
    Encoded {
        bytes: bytemuck::cast_slice(&rows).to_vec(),
        indices_offset: 0,
        sizes: Vec::new(),
    }
}

fn encode_mesh(primitives: &Primitives, mesh: &IndexedMesh) -> Encoded {
    let vertices = &primitives.vertices;
    let center = primitives.bvh.center();
    let indices: &[u8] = bytemuck::cast_slice(&mesh.indices);
    let stride = stride(primitives);
    let mut bytes = Vec::with_capacity(mesh.vertices.len() * size_of::<Vertex>() + indices.len());
    for &ChunkVertex { source, provokes } in &mesh.vertices {
        let position = vertices.positions.get(source) - center;
        let vertex = Vertex::new(position, provokes.unwrap_or_default(), Attributes::of(vertices, source));
        bytes.extend_from_slice(&bytemuck::bytes_of(&vertex)[..stride]);
    }
    let indices_offset = bytes.len();
    bytes.extend_from_slice(indices);
    let position = |index: u16| {
        bytemuck::pod_read_unaligned::<Vec3>(&bytes[usize::from(index) * stride..][..size_of::<Vec3>()]).as_dvec3()
    };
    let runs = mesh.indices.chunks(RUN as usize);
    let sizes = runs
        .map(|run| Sizes::of(run.iter().map(|triangle| triangle.map(position))))
        .collect();
    Encoded {
        bytes,
        indices_offset,
        sizes,
    }
}

#[derive(Clone, Copy)]
struct ChunkVertex {
    /// The vertex's index in the whole mesh.
    source: u32,
    /// The slot of the triangle whose provoking (first) vertex this is, if any.
    provokes: Option<u32>,
}

/// A chunk's triangles, indexed so that no two share their first vertex. That *provoking* vertex carries the triangle's
/// slot to the fragment shader.
struct IndexedMesh {
    vertices: Vec<ChunkVertex>,
    indices: Vec<[u16; 3]>,
}

impl IndexedMesh {
    fn new(triangles: &[[u32; 3]], slots: Range<u32>) -> Self {
        let mut vertices = Vec::with_capacity(slots.len() * 5 / 4);
        let mut index_of = FxHashMap::<u32, u16>::with_capacity_and_hasher(slots.len(), FxBuildHasher);
        let mut indices = Vec::with_capacity(slots.len());
        for slot in slots {
            let mut corners = triangles[slot as usize].map(|source| {
                *index_of.entry(source).or_insert_with(|| {
                    vertices.push(ChunkVertex { source, provokes: None });
                    vertices.len() as u16 - 1
                })
            });
            // Rotate the corners so that the first is not yet a provoking vertex. If all three are, duplicate one.
            let free = corners
                .iter()
                .position(|&corner| vertices[usize::from(corner)].provokes.is_none());
            match free {
                Some(free) => corners.rotate_left(free),
                None => {
                    vertices.push(vertices[usize::from(corners[0])]);
                    corners[0] = vertices.len() as u16 - 1;
                }
            }
            vertices[usize::from(corners[0])].provokes = Some(slot);
            indices.push(corners);
        }
        Self { vertices, indices }
    }
}
