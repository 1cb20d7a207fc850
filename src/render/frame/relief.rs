//! The relief pass, which darkens a canvas's colour with edge lines, ambient occlusion and eye-dome lighting, all
//! computed from the id image. relief.wgsl has the details.

use ash::vk;
use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Attachment, Batch, Binding, Bindings, Load, RenderPass, Usage};
use crate::render::cache::pipelines::Finish;
use crate::render::renderer::Renderer;

/// Which relief effects to draw. Section caps are always hatched and outlined.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Relief {
    pub lines: bool,
    pub occlusion: bool,
    pub eye_dome: bool,
    /// Whether any line or point is drawn.
    pub has_wide: bool,
    /// How many pixels of the colour image cover one pixel of the id image, on each axis.
    pub zoom: u32,
}

/// The uniforms of the relief pass. They match `Relief` in relief.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    depth: [f32; 2],
    pixel: f32,
    perspective: u32,
    zoom: f32,
    lines: f32,
    eye_dome: f32,
}

impl Renderer {
    /// Draws the relief effects over the colour image. Both images must be ready for sampling, and are left so.
    pub(super) fn draw_relief(
        &mut self,
        batch: &mut Batch,
        [color, ids]: [Attachment; 2],
        view: &View,
        relief: Relief,
    ) -> Result<()> {
        let settings = batch.write(&[Settings {
            depth: [view.depth_offset as f32, view.depth_scale as f32],
            pixel: view.pixel_pitch as f32,
            perspective: view.perspective.into(),
            zoom: relief.zoom as f32,
            lines: relief.lines.into(),
            eye_dome: relief.eye_dome.into(),
        }])?;
        // This pass shares the composite's pipeline layout, which has three images. It reads only the second.
        let images = Bindings::new(&batch.device, &[(); 3].map(|()| Binding::Image(ids.view)))?;
        let finish = Finish::Relief {
            occlusion: relief.occlusion,
            points: relief.has_wide,
        };
        let pipeline = self.pipelines.finish(finish, color.format)?;
        let whole = PixelRect::of_size(view.rect.max * relief.zoom);
        batch.transition(&[color], Usage::Sampled, Usage::Attachment);
        let sets = [settings.bindings, images.raw];
        self.cover(
            batch,
            &RenderPass::over(&[color], whole, Load::Keep),
            pipeline,
            sets,
            settings.offset,
        );
        batch.transition(&[color], Usage::Attachment, Usage::Sampled);
        batch.keep(images);
        Ok(())
    }

    /// Draws one full-screen triangle, with a pipeline that has the composite's layout. The batch must keep the
    /// descriptor sets alive.
    pub(crate) fn cover(
        &self,
        batch: &Batch,
        pass: &RenderPass,
        pipeline: vk::Pipeline,
        sets: [vk::DescriptorSet; 2],
        settings_offset: u64,
    ) {
        let layout = self.pipelines.composite_layout.raw;
        let device = &batch.device.raw;
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the batch is inside a pass, and keeps the descriptor sets.
        batch.pass(pass, || unsafe {
            device.cmd_bind_pipeline(batch.command(), graphics, pipeline);
            device.cmd_set_cull_mode(batch.command(), vk::CullModeFlags::NONE);
            device.cmd_bind_descriptor_sets(batch.command(), graphics, layout, 0, &sets, &[settings_offset as u32]);
            device.cmd_draw(batch.command(), 3, 1, 0, 0);
        });
    }
}
