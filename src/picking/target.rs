//! An id attachment with its depth buffer and render pass, for a host that would rather not make its own.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use glam::UVec2;

use super::readback::Readback;
use super::source::Source;
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect};
use crate::gpu::{Attachment, Device, Image, Owned, scissor};

/// A single-sample target for a host's id pass, with a classic render pass. It suits a host whose colour is
/// multisampled, or that draws ids only when it needs them.
///
/// To resize, make a new target. The render passes of all targets are compatible, so pipelines stay valid.
pub struct IdTarget {
    framebuffer: Owned<vk::Framebuffer>,
    pass: Owned<vk::RenderPass>,
    ids: Image,
    _depth: Image,
    device: Arc<Device>,
}

impl std::fmt::Debug for IdTarget {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("IdTarget")
            .field("size", &self.ids.size)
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
        let device = readback.device.clone();
        let size = size.into();
        let ids = Image::target(&device, size, Self::FORMAT)?;
        let depth = Image::target(&device, size, vk::Format::D32_SFLOAT)?;
        let pass = render_pass(&device, ids.raw, depth.raw)?;
        let views = [ids.raw.view, depth.raw.view];
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass.raw)
            .attachments(&views)
            .width(size.x)
            .height(size.y)
            .layers(1);
        Ok(Self {
            framebuffer: Owned::new(&device, &info)?,
            pass,
            ids,
            _depth: depth,
            device,
        })
    }

    /// The render pass to build pipelines for. Subpass 0 has the id attachment and a `D32_SFLOAT` depth buffer.
    pub fn render_pass(&self) -> vk::RenderPass {
        self.pass.raw
    }

    /// What to give to [`Readback::record`] after the pass.
    pub fn source(&self) -> Source {
        Source::texels(self.ids.raw.image, Layout::COLOR_ATTACHMENT_OPTIMAL)
    }

    /// Begins the pass, clears `area` and makes it the scissor. Only that area may then be read back. The host sets its
    /// usual full viewport, draws, and ends the pass with `cmd_end_render_pass`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass. This target is not dropped while `commands` is pending.
    pub unsafe fn begin(&self, commands: vk::CommandBuffer, area: PixelRect, range: DepthRange) {
        // Vulkan allows no empty render area.
        let min = area.min.min(self.ids.size - 1);
        let area = scissor(PixelRect {
            min,
            max: area.max.clamp(min + 1, self.ids.size),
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
        // SAFETY: the caller upholds this function's contract.
        unsafe {
            self.device
                .raw
                .cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            self.device.raw.cmd_set_scissor(commands, 0, &[area]);
        }
    }
}

/// A pass that clears both attachments, and leaves them in their drawing layouts.
fn render_pass(device: &Arc<Device>, ids: Attachment, depth: Attachment) -> Result<Owned<vk::RenderPass>> {
    let attachments = [cleared(ids), cleared(depth)];
    let color_references = [vk::AttachmentReference {
        attachment: 0,
        layout: ids.drawing_layout(),
    }];
    let depth_reference = vk::AttachmentReference {
        attachment: 1,
        layout: depth.drawing_layout(),
    };
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&color_references)
        .depth_stencil_attachment(&depth_reference)];

    let drawing = Stage::COLOR_ATTACHMENT_OUTPUT | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    // The previous frame may still be drawing into the attachments, or copying from the id image.
    let dependencies = [vk::SubpassDependency::default()
        .src_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(drawing | Stage::TRANSFER)
        .src_access_mask(writes)
        .dst_stage_mask(drawing)
        .dst_access_mask(writes | Access::DEPTH_STENCIL_ATTACHMENT_READ)];

    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses)
        .dependencies(&dependencies);
    Owned::new(device, &info)
}

fn cleared(attachment: Attachment) -> vk::AttachmentDescription {
    vk::AttachmentDescription::default()
        .format(attachment.format)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
        .final_layout(attachment.drawing_layout())
}
