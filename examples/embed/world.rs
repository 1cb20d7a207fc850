//! The host's own things: ordinary indexed meshes, one of them vertex-animated.

use std::f32::consts::TAU;

use truepick::ash::vk;
use truepick::glam::{Mat4, Vec3};

use super::vulkan::{Gpu, Result};

pub struct Mesh {
    /// Each vertex's place at rest, and how far it moves at full bend.
    vertices: Vec<[Vec3; 2]>,
    pub indices: Vec<u32>,
    buffers: [vk::Buffer; 2],
}

impl Mesh {
    pub fn new(gpu: &mut Gpu, vertices: Vec<[Vec3; 2]>, indices: Vec<u32>) -> Result<Self> {
        let vertex_buffer = gpu.buffer(bytemuck::cast_slice(&vertices), vk::BufferUsageFlags::VERTEX_BUFFER)?;
        let buffers = [
            vertex_buffer,
            gpu.buffer(bytemuck::cast_slice(&indices), vk::BufferUsageFlags::INDEX_BUFFER)?,
        ];
        Ok(Self {
            vertices,
            indices,
            buffers,
        })
    }

    /// What the vertex shader makes of the vertices.
    pub fn bent(&self, bend: f32) -> Vec<[f32; 3]> {
        self.vertices
            .iter()
            .map(|[rest, offset]| (*rest + *offset * bend).into())
            .collect()
    }
}

#[derive(Clone, Copy)]
pub struct Thing {
    pub id: u32,
    pub name: &'static str,
    pub mesh: usize,
    pub world_from_local: Mat4,
    pub color: Vec3,
    pub bend: f32,
}

/// The vertices and indices of a floor, a ring and a flag.
pub fn shapes() -> [(Vec<[Vec3; 2]>, Vec<u32>); 3] {
    let grid = |side: u32, vertex: fn(f32, f32) -> [Vec3; 2]| {
        let at = |index: u32| {
            vertex(
                (index % (side + 1)) as f32 / side as f32,
                (index / (side + 1)) as f32 / side as f32,
            )
        };
        let corners = (0..side * side).map(|cell| cell + cell / side);
        (
            (0..(side + 1) * (side + 1)).map(at).collect(),
            corners
                .flat_map(|a| [a, a + 1, a + side + 2, a, a + side + 2, a + side + 1])
                .collect(),
        )
    };
    let ring = |u: f32, v: f32| {
        let ((sin, cos), (z, out)) = ((u.fract() * TAU).sin_cos(), (v.fract() * TAU).sin_cos());
        [
            Vec3::new(cos * (1.0 + 0.4 * out), sin * (1.0 + 0.4 * out), 0.4 * z),
            Vec3::ZERO,
        ]
    };
    [
        grid(1, |u, v| [Vec3::new(u - 0.5, 0.0, v - 0.5) * 12.0, Vec3::ZERO]),
        grid(24, ring),
        grid(16, |u, v| {
            [
                Vec3::new(3.0 * u - 1.5, 2.0 * v - 1.0, 0.0),
                Vec3::Z * 0.4 * (u * 9.0).sin(),
            ]
        }),
    ]
}

pub fn things() -> Vec<Thing> {
    let thing = |id, name, mesh, at: [f32; 3], color: [f32; 3]| Thing {
        id,
        name,
        mesh,
        world_from_local: Mat4::from_translation(at.into()),
        color: color.into(),
        bend: 0.0,
    };
    vec![
        thing(1, "floor", 0, [0.0; 3], [0.3, 0.32, 0.36]),
        thing(2, "ring", 1, [-2.2, 1.5, 0.0], [0.9, 0.25, 0.1]),
        thing(3, "flag", 2, [2.0, 1.6, 0.0], [0.1, 0.45, 0.9]),
    ]
}

/// Records the draws, inside a pass.
pub fn draw(
    gpu: &Gpu,
    pipeline: vk::Pipeline,
    (viewport, clip_from_world): (vk::Viewport, Mat4),
    meshes: &[Mesh],
    things: &[Thing],
) {
    let (device, commands) = (&gpu.device, gpu.commands);
    // SAFETY: the caller has begun a pass that the pipeline fits, and the meshes' buffers live as long as the device.
    unsafe {
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        device.cmd_set_viewport(commands, 0, &[viewport]);
        for thing in things {
            let (mesh, matrix, paint) = (
                &meshes[thing.mesh],
                clip_from_world * thing.world_from_local,
                thing.color.extend(thing.bend),
            );
            let constants = [
                bytemuck::bytes_of(&matrix),
                bytemuck::bytes_of(&paint),
                bytemuck::bytes_of(&[thing.id; 4]),
            ]
            .concat();
            device.cmd_push_constants(commands, gpu.layout, vk::ShaderStageFlags::VERTEX, 0, &constants);
            device.cmd_bind_vertex_buffers(commands, 0, &mesh.buffers[..1], &[0]);
            device.cmd_bind_index_buffer(commands, mesh.buffers[1], 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed(commands, mesh.indices.len() as u32, 1, 0, 0, 0);
        }
    }
}
