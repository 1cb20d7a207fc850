//! Composites the images of a canvas into the final picture.
//!
//! One triangle covers the target, and composite.wgsl reads the colour, the ids and the selection at each pixel.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use super::canvas::Canvas;
use super::flat::FlatMesh;
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect};
use crate::gpu::{Attachment, Batch, Binding, Bindings, Buffer, Load, RenderPass, Usage};
use crate::render::cache::pipelines::Finish;
use crate::render::renderer::Renderer;

/// What a picture shows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Channel {
    #[default]
    Color,
    Ids,
    /// Depth as a grey ramp, from white at the first of these depth-buffer values to black at the second.
    Depth([f32; 2]),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Overlay {
    pub channel: Channel,
    /// The pixel whose object is outlined.
    pub hover: Option<UVec2>,
    /// The width of outlines in pixels; 0 for none.
    pub outline: u32,
    /// Whether the selection is tinted red, as it is while it overlaps another object.
    pub is_clashing: bool,
}

/// The uniforms of the composite pass. They match `Composite` in composite.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    origin: IVec2,
    hover: IVec2,
    is_depth: u32,
    outline: u32,
    depths: [f32; 2],
    is_reversed: u32,
    is_clashing: u32,
}

impl Renderer {
    /// Composites a canvas into `area` of `target`, with the canvas's pixel (0, 0) at `origin`. The target must be in
    /// its attachment layout. Does nothing if the canvas's colour has not been drawn.
    pub fn composite(
        &mut self,
        batch: &mut Batch,
        canvas: &Canvas,
        overlay: &Overlay,
        target: Attachment,
        area: PixelRect,
        origin: UVec2,
    ) -> Result<()> {
        let Some(color) = &canvas.color.image else {
            return Ok(());
        };
        let Some(ids) = &canvas.images.ids.image else {
            return Ok(());
        };
        let Some(depth) = &canvas.images.depth.image else {
            return Ok(());
        };
        let outlines_selection = canvas.selection_range.is_some() && overlay.outline > 0;
        let selection = if outlines_selection {
            canvas.selection.image.as_ref()
        } else {
            None
        };
        let source = match overlay.channel {
            Channel::Color if color.size == ids.size => "single",
            Channel::Color => "fourfold",
            Channel::Ids | Channel::Depth(_) => "channel",
        };
        let depths = match overlay.channel {
            Channel::Depth(depths) => Some(depths),
            Channel::Color | Channel::Ids => None,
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
            is_clashing: overlay.is_clashing.into(),
        }])?;
        // Without a selection, the shader does not read that binding, but it must still hold a depth image.
        let sources = [color, ids, selection.unwrap_or(depth)];
        let images = Bindings::new(&batch.device, &sources.map(|image| Binding::Image(image.raw.view)))?;
        let pipeline = self.pipelines.finish(finish, target.format)?;
        let sets = [settings.bindings, images.raw];
        self.cover(
            batch,
            &RenderPass::over(&[target], area, Load::Clear),
            pipeline,
            sets,
            settings.offset,
        );
        batch.keep(images);
        Ok(())
    }

    /// Composites a rectangle of the canvas, draws `marks` over it, and copies it to a buffer as sRGB with four bytes a
    /// pixel.
    pub fn download_picture(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        rect: PixelRect,
        buffer: &Buffer,
        marks: &[FlatMesh],
    ) -> Result<()> {
        let target = canvas.picture.sized(batch, rect.max, vk::Format::R8G8B8A8_UNORM)?;
        batch.transition(&[target], Usage::Undefined, Usage::Attachment);
        self.composite(batch, canvas, &Overlay::default(), target, rect, UVec2::ZERO)?;
        if !marks.is_empty() {
            batch.barrier();
            self.draw_flat(batch, target, rect.max, 1.0, marks)?;
        }
        batch.transition(&[target], Usage::Attachment, Usage::CopySource);
        batch.download(target, rect, buffer);
        Ok(())
    }
}
