//! The host's own things: a floor, a ring and a flag, and the commands that draw them.
//!
//! They are ordinary indexed meshes. The flag is animated in the vertex shader, and [`Mesh::bent`] does the same sum on
//! the CPU, so that a pick can be checked against the shape that was drawn.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use truepick::ash::vk;
use truepick::glam::{Mat4, Vec3};

use super::vulkan::{Gpu, Result};

/// Places in [`things`] and in [`shapes`].
pub const FLOOR: usize = 0;
const RING: usize = 1;
pub const FLAG: usize = 2;

/// The place in [`things`] of the thing with an id. Ids start at 1, since 0 is the background.
pub fn index_of(id: u32) -> usize {
    id as usize - 1
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    /// Its place at rest.
    rest: Vec3,
    /// How far it moves at full bend.
    offset: Vec3,
}

pub struct Mesh {
    vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Three vertices for each triangle, so that the shader has a triangle's number from a vertex's.
    vertex_buffer: vk::Buffer,
}

impl Mesh {
    pub fn new(gpu: &mut Gpu, vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self> {
        let corners: Vec<Vertex> = indices.iter().map(|&index| vertices[index as usize]).collect();
        let vertex_buffer = gpu.buffer(bytemuck::cast_slice(&corners), vk::BufferUsageFlags::VERTEX_BUFFER)?;
        Ok(Self {
            vertices,
            indices,
            vertex_buffer,
        })
    }

    /// What the vertex shader makes of the vertices.
    pub fn bent(&self, bend: f32) -> Vec<[f32; 3]> {
        self.vertices
            .iter()
            .map(|vertex| (vertex.rest + vertex.offset * bend).into())
            .collect()
    }
}

/// A mesh, placed in the world.
#[derive(Clone, Copy)]
pub struct Thing {
    /// What the shader writes into the id image.
    pub id: u32,
    pub name: &'static str,
    /// Its place in [`shapes`].
    pub mesh: usize,
    pub world_from_local: Mat4,
    pub color: Vec3,
    /// From -1 to 1, with 0 at rest.
    pub bend: f32,
}

pub fn things() -> Vec<Thing> {
    let floor = Thing {
        id: 1,
        name: "floor",
        mesh: FLOOR,
        world_from_local: Mat4::IDENTITY,
        color: Vec3::new(0.3, 0.32, 0.36),
        bend: 0.0,
    };
    let ring = Thing {
        id: 2,
        name: "ring",
        mesh: RING,
        world_from_local: Mat4::from_translation(Vec3::new(-2.2, 1.5, 0.0)),
        color: Vec3::new(0.9, 0.25, 0.1),
        bend: 0.0,
    };
    let flag = Thing {
        id: 3,
        name: "flag",
        mesh: FLAG,
        world_from_local: Mat4::from_translation(Vec3::new(2.0, 1.6, 0.0)),
        color: Vec3::new(0.1, 0.45, 0.9),
        bend: 0.0,
    };
    vec![floor, ring, flag]
}

/// The vertices and indices of the floor, the ring and the flag.
pub fn shapes() -> [(Vec<Vertex>, Vec<u32>); 3] {
    /// Enough cells a side to look curved.
    const RING_CELLS: u32 = 24;
    const FLAG_CELLS: u32 = 16;
    [
        grid(1, floor_vertex),
        grid(RING_CELLS, ring_vertex),
        grid(FLAG_CELLS, flag_vertex),
    ]
}

/// The vertices and indices of a surface with so many cells a side, whose `u` and `v` run from 0 to 1.
fn grid(cells: u32, vertex_at: fn(u: f32, v: f32) -> Vertex) -> (Vec<Vertex>, Vec<u32>) {
    let mut vertices = Vec::new();
    for row in 0..=cells {
        for column in 0..=cells {
            vertices.push(vertex_at(column as f32 / cells as f32, row as f32 / cells as f32));
        }
    }

    let row_length = cells + 1;
    let mut indices = Vec::new();
    for row in 0..cells {
        for column in 0..cells {
            let corner = row * row_length + column;
            let above = corner + row_length;
            indices.extend([corner, corner + 1, above + 1]);
            indices.extend([corner, above + 1, above]);
        }
    }
    (vertices, indices)
}

fn floor_vertex(u: f32, v: f32) -> Vertex {
    const SIDE: f32 = 12.0;
    Vertex {
        rest: Vec3::new(u - 0.5, 0.0, v - 0.5) * SIDE,
        offset: Vec3::ZERO,
    }
}

/// A torus around the Z axis.
fn ring_vertex(u: f32, v: f32) -> Vertex {
    const RING_RADIUS: f32 = 1.0;
    const TUBE_RADIUS: f32 = 0.4;
    // `fract` makes the last row and column exactly the first, so that the seams have no gap.
    let (ring_sin, ring_cos) = (u.fract() * TAU).sin_cos();
    let (tube_sin, tube_cos) = (v.fract() * TAU).sin_cos();
    let from_axis = RING_RADIUS + TUBE_RADIUS * tube_cos;
    Vertex {
        rest: Vec3::new(ring_cos * from_axis, ring_sin * from_axis, TUBE_RADIUS * tube_sin),
        offset: Vec3::ZERO,
    }
}

fn flag_vertex(u: f32, v: f32) -> Vertex {
    const WIDTH: f32 = 3.0;
    const HEIGHT: f32 = 2.0;
    const WAVE_HEIGHT: f32 = 0.4;
    /// About one and a half waves across the flag.
    const WAVE_RADIANS: f32 = 9.0;
    Vertex {
        rest: Vec3::new(WIDTH * u - WIDTH / 2.0, HEIGHT * v - HEIGHT / 2.0, 0.0),
        offset: Vec3::Z * WAVE_HEIGHT * (u * WAVE_RADIANS).sin(),
    }
}

/// The push constants: `Draw` in shader.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DrawConstants {
    clip_from_local: Mat4,
    color: Vec3,
    bend: f32,
    /// The shader reads the first. The others pad the struct to a multiple of 16 bytes.
    id: [u32; 4],
}

/// Records the draws, inside a pass.
pub fn draw(
    gpu: &Gpu,
    pipeline: vk::Pipeline,
    (viewport, clip_from_world): (vk::Viewport, Mat4),
    meshes: &[Mesh],
    things: &[Thing],
) {
    let device = &gpu.device;
    let commands = gpu.commands;
    // SAFETY: the caller has begun a pass that the pipeline fits.
    unsafe {
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        device.cmd_set_viewport(commands, 0, &[viewport]);
    }
    for thing in things {
        let mesh = &meshes[thing.mesh];
        let constants = DrawConstants {
            clip_from_local: clip_from_world * thing.world_from_local,
            color: thing.color,
            bend: thing.bend,
            id: [thing.id; 4],
        };
        let constants = bytemuck::bytes_of(&constants);
        // SAFETY: the pipeline is bound, and the meshes' buffers live as long as the device.
        unsafe {
            device.cmd_push_constants(commands, gpu.layout, vk::ShaderStageFlags::VERTEX, 0, constants);
            device.cmd_bind_vertex_buffers(commands, 0, &[mesh.vertex_buffer], &[0]);
            device.cmd_draw(commands, mesh.indices.len() as u32, 1, 0, 0);
        }
    }
}
