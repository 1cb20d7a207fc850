//! The device's form of a stretch of primitives: f32 about the hierarchy's centre.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::geometry::{Geometry, Primitive, Sphere};
use crate::scene::{Primitives, Slot, Topology, Vertices};

/// Slots in a chunk. Its vertices are then few enough for 16-bit indices.
pub(super) const CHUNK: u32 = 16_384;

/// A triangle's vertex. A mesh with positions alone stores only the first half.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub slot: u32,
    pub normal: [i8; 4],
    pub uv: Vec2,
    pub color: [u8; 4],
}

impl Vertex {
    pub fn new(position: DVec3, slot: u32, normal: Vec3, uv: Vec2, color: [u8; 4]) -> Self {
        let normal = (normal.normalize_or_zero() * 127.0)
            .round()
            .extend(0.0)
            .to_array()
            .map(|part| part as i8);
        Self {
            position: position.as_vec3(),
            slot,
            normal,
            uv,
            color,
        }
    }
}

/// A vertex's normal, UV and colour, with neutral values for those that the mesh lacks.
pub(super) fn attributes(vertices: &Vertices, vertex: u32) -> (Vec3, Vec2, [u8; 4]) {
    let at = vertex as usize;
    (
        vertices.normals.get(at).copied().unwrap_or_default(),
        vertices.uvs.get(at).copied().unwrap_or_default(),
        vertices.colors.get(at).copied().unwrap_or([255; 4]),
    )
}

pub(super) fn has_attributes(vertices: &Vertices) -> bool {
    !(vertices.normals.is_empty() && vertices.uvs.is_empty() && vertices.colors.is_empty())
}

/// The two rows that sphere.wgsl or wide.wgsl pulls.
pub(super) fn rows(primitives: &Primitives, slot: Slot, primitive: Primitive, origin: DVec3) -> [u32; 8] {
    let color = u32::from_le_bytes(attributes(&primitives.vertices, primitives.corners(slot)[0]).2);
    let bits = |point: DVec3| (point - origin).as_vec3().to_array().map(f32::to_bits);
    if let Primitive::Sphere(Sphere { center, radius }) = primitive {
        let [x, y, z] = bits(center);
        return [x, y, z, (radius as f32).to_bits(), slot.0, color, 0, 0];
    }
    let ends = primitive.vertices();
    let [a, b] = [ends[0], ends[ends.len() - 1]].map(bits);
    [a[0], a[1], a[2], slot.0, b[0], b[1], b[2], color]
}

/// A chunk's bytes, and where its indices begin among them.
pub(super) fn encode(primitives: &Primitives, chunk: u32) -> (Vec<u8>, usize) {
    let slots = chunk * CHUNK..primitives.slots.min((chunk + 1) * CHUNK);
    let center = primitives.bvh.center();
    let Topology::Triangles(triangles) = &primitives.topology else {
        let rows: Vec<_> = slots
            .map(Slot)
            .map(|slot| rows(primitives, slot, primitives.get(slot), center))
            .collect();
        return (bytemuck::cast_slice(&rows).to_vec(), 0);
    };
    // A triangle is turned so that its first vertex is one that no other has first; if there is none, it gets a copy.
    let mut sources: Vec<(u32, Option<u32>)> = Vec::with_capacity(slots.len() * 5 / 4);
    let mut known = FxHashMap::<u32, u16>::with_capacity_and_hasher(slots.len(), rustc_hash::FxBuildHasher);
    let mut indices: Vec<[u16; 3]> = Vec::with_capacity(slots.len());
    for slot in slots {
        let mut corners = triangles[slot as usize].map(|vertex| {
            *known.entry(vertex).or_insert_with(|| {
                sources.push((vertex, None));
                sources.len() as u16 - 1
            })
        });
        match corners
            .iter()
            .position(|&corner| sources[usize::from(corner)].1.is_none())
        {
            Some(free) => corners.rotate_left(free),
            None => {
                sources.push(sources[usize::from(corners[0])]);
                corners[0] = sources.len() as u16 - 1;
            }
        }
        sources[usize::from(corners[0])].1 = Some(slot);
        indices.push(corners);
    }
    let (vertices, mut bytes) = (
        &primitives.vertices,
        Vec::with_capacity(sources.len() * 32 + indices.len() * 6),
    );
    let size = if has_attributes(vertices) { 32 } else { 16 };
    for (vertex, slot) in sources {
        let (normal, uv, color) = attributes(vertices, vertex);
        let vertex = Vertex::new(
            vertices.positions.get(vertex) - center,
            slot.unwrap_or_default(),
            normal,
            uv,
            color,
        );
        bytes.extend_from_slice(&bytemuck::bytes_of(&vertex)[..size]);
    }
    let start = bytes.len();
    bytes.extend_from_slice(bytemuck::cast_slice(&indices));
    (bytes, start)
}
