//! An id attachment with its depth buffer and render pass, for a host that would rather not make its own.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use glam::UVec2;

use super::{Readback, Source};
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect};
use crate::gpu::{Device, Image, Owned, scissor};

/// A single-sample target for a host's id pass, with a classic render pass. It suits a host whose colour is
/// multisampled, or that draws ids only when it needs them.
///
/// To resize, make another: all their render passes are compatible, so pipelines stay valid.
pub struct IdTarget {
    framebuffer: Owned<vk::Framebuffer>,
    pass: Owned<vk::RenderPass>,
    images: [Image; 2],
    device: Arc<Device>,
}

impl std::fmt::Debug for IdTarget {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("IdTarget")
            .field("size", &self.images[0].size)
            .finish_non_exhaustive()
    }
}

impl IdTarget {
    /// The format of an image of [`Texel`](crate::Texel)s. Pipelines that write it must not blend.
    pub const FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;

    /// A target on the readback's device.
    ///
    /// # Errors
    /// If the size is empty or larger than the device allows, or memory runs out.
    pub fn new<P>(readback: &Readback<P>, size: impl Into<UVec2>) -> Result<Self> {
        let (device, size) = (readback.device.clone(), size.into());
        let images = [
            Image::target(&device, size, Self::FORMAT)?,
            Image::target(&device, size, vk::Format::D32_SFLOAT)?,
        ];
        let [color, depth] = [0, 1].map(|index| vk::AttachmentReference {
            attachment: index,
            layout: images[index as usize].raw.drawing_layout(),
        });
        let attachments = images.each_ref().map(|image| {
            let attachment = vk::AttachmentDescription::default()
                .format(image.raw.format)
                .samples(vk::SampleCountFlags::TYPE_1);
            let cleared = attachment
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE);
            cleared.final_layout(image.raw.drawing_layout())
        });
        let colors = [color];
        let subpasses = [vk::SubpassDescription::default()
            .color_attachments(&colors)
            .depth_stencil_attachment(&depth)];
        let drawing = Stage::COLOR_ATTACHMENT_OUTPUT | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        // The frame before may still be drawing into it, or copying from it.
        let after_last_frame = vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(drawing | Stage::TRANSFER);
        let dependencies = [after_last_frame
            .src_access_mask(writes)
            .dst_stage_mask(drawing)
            .dst_access_mask(writes | Access::DEPTH_STENCIL_ATTACHMENT_READ)];
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&dependencies);
        let (pass, views) = (
            Owned::new(&device, &info)?,
            images.each_ref().map(|image| image.raw.view),
        );
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass.raw)
            .attachments(&views)
            .width(size.x)
            .height(size.y)
            .layers(1);
        Ok(Self {
            framebuffer: Owned::new(&device, &info)?,
            pass,
            images,
            device,
        })
    }

    /// The render pass to build pipelines for. Subpass 0 has the id attachment and a `D32_SFLOAT` depth buffer.
    pub fn render_pass(&self) -> vk::RenderPass {
        self.pass.raw
    }

    /// What to give to [`Readback::record`] after the pass.
    pub fn source(&self) -> Source {
        Source::texels(self.images[0].raw.image, Layout::COLOR_ATTACHMENT_OPTIMAL)
    }

    /// Begins the pass, clears `area` and makes it the scissor. Only that area may then be read back. The host sets its
    /// usual full viewport, draws, and ends the pass with `cmd_end_render_pass`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and this target is not dropped while it is pending.
    pub unsafe fn begin(&self, commands: vk::CommandBuffer, area: PixelRect, range: DepthRange) {
        // Vulkan allows no empty render area.
        let min = area.min.min(self.images[0].size - 1);
        let area = scissor(PixelRect {
            min,
            max: area.max.clamp(min + 1, self.images[0].size),
        });
        let far = vk::ClearDepthStencilValue {
            depth: if range == DepthRange::Standard { 1.0 } else { 0.0 },
            stencil: 0,
        };
        let clears = [vk::ClearValue::default(), vk::ClearValue { depth_stencil: far }];
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass.raw)
            .framebuffer(self.framebuffer.raw)
            .render_area(area)
            .clear_values(&clears);
        // SAFETY: passed on to the caller.
        unsafe {
            self.device
                .raw
                .cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            self.device.raw.cmd_set_scissor(commands, 0, &[area]);
        }
    }
}
