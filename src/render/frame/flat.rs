//! Draws textured 2D triangles over a picture. The viewer's panels are made of them.

use ash::vk;
use glam::UVec2;

use crate::error::Result;
use crate::geometry::PixelRect;
use crate::gpu::{Attachment, Batch, Load, RenderPass, Span, scissor};
use crate::render::cache::pipelines::{Finish, TEXTURE_SET};
use crate::render::renderer::Renderer;
use crate::scene::Texture;

pub(crate) struct FlatMesh<'a> {
    /// Each vertex is a position and a UV, as the bits of four f32, and then a premultiplied sRGB colour as four bytes.
    pub vertices: &'a [[u32; 5]],
    pub indices: &'a [u32],
    pub clip: PixelRect,
    pub texture: Option<&'a Texture>,
}

/// A mesh whose data is uploaded.
struct FlatDraw {
    clip: PixelRect,
    vertices: Span,
    indices: Span,
    index_count: u32,
    texture: vk::DescriptorSet,
}

impl Renderer {
    /// Blends 2D meshes over a target, which must be in its attachment layout. One unit of their positions is `scale`
    /// pixels.
    pub fn draw_flat(
        &mut self,
        batch: &mut Batch,
        target: Attachment,
        size: UVec2,
        scale: f32,
        meshes: &[FlatMesh],
    ) -> Result<()> {
        let whole = PixelRect::of_size(size);
        let mut draws = Vec::new();
        for mesh in meshes {
            let clip = mesh.clip.intersection(&whole);
            if clip.area() > 0 {
                draws.push(FlatDraw {
                    clip,
                    vertices: batch.write(mesh.vertices)?,
                    indices: batch.write(mesh.indices)?,
                    index_count: mesh.indices.len() as u32,
                    texture: self.textures.set(batch, mesh.texture)?,
                });
            }
        }
        let pipeline = self.pipelines.finish(Finish::Flat, target.format)?;
        let layout = self.pipelines.scene_layout.raw;
        let clip_from_position = 2.0 * scale / size.as_vec2();
        let device = &batch.device.raw;
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the batch is inside a pass and holds the vertices, and each mesh's indices refer to its own vertices.
        batch.pass(&RenderPass::over(&[target], whole, Load::Keep), || unsafe {
            device.cmd_bind_pipeline(batch.command(), graphics, pipeline);
            device.cmd_set_cull_mode(batch.command(), vk::CullModeFlags::NONE);
            device.cmd_push_constants(
                batch.command(),
                layout,
                vk::ShaderStageFlags::VERTEX,
                0,
                bytemuck::bytes_of(&clip_from_position),
            );
            for draw in draws {
                device.cmd_set_scissor(batch.command(), 0, &[scissor(draw.clip)]);
                device.cmd_bind_descriptor_sets(batch.command(), graphics, layout, TEXTURE_SET, &[draw.texture], &[]);
                device.cmd_bind_vertex_buffers(batch.command(), 0, &[draw.vertices.buffer], &[draw.vertices.offset]);
                device.cmd_bind_index_buffer(
                    batch.command(),
                    draw.indices.buffer,
                    draw.indices.offset,
                    vk::IndexType::UINT32,
                );
                device.cmd_draw_indexed(batch.command(), draw.index_count, 1, 0, 0, 0);
            }
        });
        Ok(())
    }
}
