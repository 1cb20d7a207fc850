//! Render passes, using dynamic rendering. A [`RenderPass`] is only a description, not a Vulkan object.

use arrayvec::ArrayVec;
use ash::vk;
use glam::{IVec2, UVec2};

use super::batch::Batch;
use super::image::{Attachment, scissor};
use crate::geometry::{DepthRange, PixelRect};

/// The most colour attachments in one pass: the id image and the colour image.
const MAX_COLORS: usize = 2;

/// What a render pass does with the existing contents of its attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Load {
    /// Clears colours to zero, and depth to the far end of its range.
    Clear,
    Keep,
}

/// Where a render pass draws.
pub(crate) struct RenderPass<'a> {
    pub attachments: &'a [Attachment],
    /// The render area and scissor. The pass touches no other pixel.
    pub area: PixelRect,
    /// The viewport may reach outside the attachments.
    pub viewport_origin: IVec2,
    pub viewport_size: UVec2,
    pub load: Load,
    /// Sets the direction of the depth test. The test is strict, so of two equal depths the first drawn stays.
    pub depth_range: DepthRange,
}

impl<'a> RenderPass<'a> {
    /// A pass whose viewport is its area.
    pub fn over(attachments: &'a [Attachment], area: PixelRect, load: Load) -> Self {
        Self {
            attachments,
            area,
            viewport_origin: area.min.as_ivec2(),
            viewport_size: area.size(),
            load,
            depth_range: DepthRange::Reversed,
        }
    }

    fn viewport(&self) -> vk::Viewport {
        vk::Viewport {
            x: self.viewport_origin.x as f32,
            y: self.viewport_origin.y as f32,
            width: self.viewport_size.x as f32,
            height: self.viewport_size.y as f32,
            min_depth: 0.0,
            max_depth: 1.0,
        }
    }
}

impl Batch {
    /// Runs `draw` inside a render pass.
    pub fn pass<T>(&self, pass: &RenderPass, draw: impl FnOnce() -> T) -> T {
        let farthest = match pass.depth_range {
            DepthRange::Standard => 1.0,
            DepthRange::Reversed => 0.0,
        };
        let nearer = match pass.depth_range {
            DepthRange::Standard => vk::CompareOp::LESS,
            DepthRange::Reversed => vk::CompareOp::GREATER,
        };
        let load = match pass.load {
            Load::Clear => vk::AttachmentLoadOp::CLEAR,
            Load::Keep => vk::AttachmentLoadOp::LOAD,
        };
        let mut colors = ArrayVec::<_, MAX_COLORS>::new();
        let mut depth = None;
        for attachment in pass.attachments {
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(attachment.view)
                .image_layout(attachment.drawing_layout())
                .load_op(load);
            if attachment.is_depth() {
                let depth_stencil = vk::ClearDepthStencilValue {
                    depth: farthest,
                    stencil: 0,
                };
                depth = Some(info.clear_value(vk::ClearValue { depth_stencil }));
            } else {
                colors.push(info);
            }
        }
        let area = scissor(pass.area);
        let mut info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: a batch is recording, and the attachments are in their drawing layouts and hold the area.
        unsafe {
            self.device.raw.cmd_begin_rendering(self.command(), &info);
            self.device.raw.cmd_set_viewport(self.command(), 0, &[pass.viewport()]);
            self.device.raw.cmd_set_scissor(self.command(), 0, &[area]);
            self.device.raw.cmd_set_depth_compare_op(self.command(), nearer);
        }
        let result = draw();
        // SAFETY: the pass was begun above.
        unsafe { self.device.raw.cmd_end_rendering(self.command()) };
        result
    }
}
