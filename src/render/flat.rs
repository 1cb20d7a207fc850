//! Textured triangles over a picture, which is what the viewer's panels are made of.

use ash::vk;
use glam::UVec2;

use super::Renderer;
use super::pipelines::Finish;
use crate::error::Result;
use crate::geometry::PixelRect;
use crate::gpu::{Attachment, Batch, Load, RenderPass, scissor};
use crate::scene::material::Texture;

pub(crate) struct FlatMesh<'a> {
    /// Each one's position and UV as f32, and its premultiplied sRGB colour as bytes.
    pub vertices: &'a [[u32; 5]],
    pub indices: &'a [u32],
    pub clip: PixelRect,
    pub texture: Option<&'a Texture>,
}

impl Renderer {
    /// Blends meshes over a target in its drawing layout. A unit of their positions is `scale` pixels.
    pub fn draw_flat(
        &mut self,
        batch: &mut Batch,
        (target, size): (Attachment, UVec2),
        scale: f32,
        meshes: &[FlatMesh],
    ) -> Result<()> {
        let (whole, mut draws) = (PixelRect::of_size(size), Vec::new());
        for mesh in meshes.iter().filter(|mesh| mesh.clip.intersection(&whole).area() > 0) {
            draws.push((
                mesh,
                batch.write(mesh.vertices)?,
                batch.write(mesh.indices)?,
                self.textures.set(batch, mesh.texture)?,
            ));
        }
        let (pipeline, layout) = (
            self.pipelines.finish(Finish::Flat, target.format)?,
            self.pipelines.scene_layout.raw,
        );
        let (device, commands, graphics) = (&batch.device.raw, batch.commands, vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: the batch is inside a pass and holds the vertices, and each mesh's indices are those of its own.
        batch.pass(&RenderPass::over(&[target], whole, Load::Keep), || unsafe {
            device.cmd_bind_pipeline(commands, graphics, pipeline);
            device.cmd_set_cull_mode(commands, vk::CullModeFlags::NONE);
            device.cmd_push_constants(
                commands,
                layout,
                vk::ShaderStageFlags::VERTEX,
                0,
                bytemuck::bytes_of(&(2.0 * scale / size.as_vec2())),
            );
            for (mesh, vertices, indices, texture) in draws {
                device.cmd_set_scissor(commands, 0, &[scissor(mesh.clip.intersection(&whole))]);
                device.cmd_bind_descriptor_sets(commands, graphics, layout, 2, &[texture], &[]);
                device.cmd_bind_vertex_buffers(commands, 0, &[vertices.buffer], &[vertices.offset]);
                device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT32);
                device.cmd_draw_indexed(commands, mesh.indices.len() as u32, 1, 0, 0, 0);
            }
        });
        Ok(())
    }
}
