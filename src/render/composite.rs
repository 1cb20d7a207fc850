//! Putting a canvas together into a picture.

use ash::vk::{self, ImageLayout as Layout};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use super::pipelines::Finish;
use super::{Canvas, Renderer};
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect};
use crate::gpu::{Attachment, Batch, Binding, Bindings, Buffer, Load, RenderPass};

/// What a picture shows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(
    not(feature = "viewer"),
    expect(dead_code, reason = "only the viewer shows the id image")
)]
pub(crate) enum Channel {
    #[default]
    Color,
    Ids,
    /// From white to black between these stored depths.
    Depth([f32; 2]),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Overlay {
    pub channel: Channel,
    /// The pixel whose object is outlined.
    pub hover: Option<UVec2>,
    /// The width of outlines in pixels; 0 for none.
    pub outline: u32,
}

/// `Composite` in composite.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    origin: IVec2,
    hover: IVec2,
    is_depth: u32,
    outline: u32,
    depths: [f32; 2],
    is_reversed: u32,
}

impl Renderer {
    /// Draws a canvas that has its colour into `area` of a target in its drawing layout, with its pixel (0, 0) at
    /// `origin`.
    pub fn composite(
        &mut self,
        batch: &mut Batch,
        canvas: &Canvas,
        overlay: &Overlay,
        target: Attachment,
        (origin, area): (UVec2, PixelRect),
    ) -> Result<()> {
        let (Some(color), Some(ids), Some(depth)) = (&canvas.color.0, &canvas.images.ids.0, &canvas.images.depth.0)
        else {
            return Ok(());
        };
        let selection = canvas
            .selection
            .0
            .as_ref()
            .filter(|_| canvas.selection_range.is_some() && overlay.outline > 0);
        let (source, depths) = match overlay.channel {
            Channel::Color => (if color.size == ids.size { "single" } else { "fourfold" }, None),
            Channel::Ids => ("channel", None),
            Channel::Depth(depths) => ("channel", Some(depths)),
        };
        let finish = Finish::Composite {
            source,
            hover: overlay.hover.is_some(),
            selection: selection.is_some(),
        };
        let settings = batch.write(&[Settings {
            origin: origin.as_ivec2(),
            hover: overlay.hover.unwrap_or_default().as_ivec2(),
            is_depth: depths.is_some().into(),
            outline: overlay.outline,
            depths: depths.unwrap_or_default(),
            is_reversed: (canvas.selection_range == Some(DepthRange::Reversed)).into(),
        }])?;
        let images = Bindings::new(
            &batch.device,
            &[color, ids, selection.unwrap_or(depth)].map(|image| Binding::Image(image.raw.view)),
        )?;
        let (pipeline, layout) = (
            self.pipelines.finish(finish, target.format)?,
            self.pipelines.composite_layout.raw,
        );
        let (device, commands, graphics) = (&batch.device.raw, batch.commands, vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: the batch is inside a pass, and keeps the descriptor set.
        batch.pass(&RenderPass::over(&[target], area, Load::Clear), || unsafe {
            device.cmd_bind_pipeline(commands, graphics, pipeline);
            device.cmd_set_cull_mode(commands, vk::CullModeFlags::NONE);
            device.cmd_bind_descriptor_sets(
                commands,
                graphics,
                layout,
                0,
                &[settings.bindings, images.raw],
                &[settings.offset as u32],
            );
            device.cmd_draw(commands, 3, 1, 0, 0);
        });
        batch.keep(images);
        Ok(())
    }

    /// Composites a rectangle of the canvas into a buffer, as sRGB with four bytes a pixel.
    pub fn download_picture(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        rect: PixelRect,
        buffer: &Buffer,
    ) -> Result<()> {
        let target = canvas.picture.sized(batch, rect.max, vk::Format::R8G8B8A8_UNORM)?;
        batch.transition(&[target], Some(Layout::UNDEFINED), None);
        self.composite(batch, canvas, &Overlay::default(), target, (UVec2::ZERO, rect))?;
        batch.transition(&[target], None, Some(Layout::TRANSFER_SRC_OPTIMAL));
        batch.download(target, rect, buffer);
        Ok(())
    }
}
