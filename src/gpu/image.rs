//! Images, and drawing into them.

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use glam::{IVec2, UVec2};
use gpu_allocator::MemoryLocation;

use super::device::Block;
use super::{Batch, Device, Owned};
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect};

/// An image that is drawn into, our own or a swapchain's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Attachment {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
}

impl Attachment {
    pub fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format == vk::Format::D32_SFLOAT {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        }
    }

    pub fn drawing_layout(&self) -> Layout {
        if self.format == vk::Format::D32_SFLOAT {
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
        } else {
            Layout::COLOR_ATTACHMENT_OPTIMAL
        }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect())
            .level_count(vk::REMAINING_MIP_LEVELS)
            .layer_count(1)
    }

    pub fn make_view(&self, device: &Arc<Device>) -> Result<Owned<vk::ImageView>> {
        let info = vk::ImageViewCreateInfo::default()
            .image(self.image)
            .view_type(vk::ImageViewType::TYPE_2D);
        Owned::new(device, &info.format(self.format).subresource_range(self.whole()))
    }
}

/// What a render pass does with what its attachments hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Load {
    /// Colours to zero, and depth to the far end of its range.
    Clear,
    Keep,
}

/// Where a render pass draws.
pub(crate) struct RenderPass<'a> {
    pub attachments: &'a [Attachment],
    /// The only pixels that it touches.
    pub area: PixelRect,
    /// The viewport may reach outside the attachments.
    pub viewport_origin: IVec2,
    pub viewport_size: UVec2,
    pub load: Load,
    /// Of two equal depths, the first that was drawn stays.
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
}

pub(crate) struct Image {
    pub raw: Attachment,
    pub size: UVec2,
    _owners: (Owned<vk::ImageView>, Owned<vk::Image>, Block),
}

impl Image {
    /// An image to draw into, sample and copy from.
    pub fn target(device: &Arc<Device>, size: UVec2, format: vk::Format) -> Result<Self> {
        let drawn = if format == vk::Format::D32_SFLOAT {
            Usage::DEPTH_STENCIL_ATTACHMENT
        } else {
            Usage::COLOR_ATTACHMENT
        };
        Self::new(device, size, format, 1, drawn)
    }

    /// An sRGB image with room for all its levels.
    pub fn texture(device: &Arc<Device>, size: UVec2) -> Result<Self> {
        Self::new(
            device,
            size,
            vk::Format::R8G8B8A8_SRGB,
            size.max_element().ilog2() + 1,
            Usage::TRANSFER_DST,
        )
    }

    fn new(device: &Arc<Device>, size: UVec2, format: vk::Format, levels: u32, usage: Usage) -> Result<Self> {
        device.require_size(size)?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D {
                width: size.x,
                height: size.y,
                depth: 1,
            })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let image = Owned::new(device, &info)?;
        // SAFETY: the image is new, and the block meets its requirements.
        let block = unsafe {
            let block = device.allocate(
                device.raw.get_image_memory_requirements(image.raw),
                MemoryLocation::GpuOnly,
                false,
            )?;
            device
                .raw
                .bind_image_memory(image.raw, block.raw.memory(), block.raw.offset())?;
            block
        };
        let raw = Attachment {
            image: image.raw,
            view: vk::ImageView::null(),
            format,
        };
        let view = raw.make_view(device)?;
        Ok(Self {
            raw: Attachment { view: view.raw, ..raw },
            size,
            _owners: (view, image, block),
        })
    }
}

pub(crate) fn scissor(rect: PixelRect) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D {
            x: rect.min.x as i32,
            y: rect.min.y as i32,
        },
        extent: vk::Extent2D {
            width: rect.size().x,
            height: rect.size().y,
        },
    }
}

impl Device {
    /// Orders all earlier commands before all later ones, and changes these images' layouts.
    /// A pick has three such points and a frame a dozen, so finer masks would gain nothing.
    ///
    /// # Safety
    /// `commands` must be recording outside a render pass, and the images be in the first of their layouts.
    pub unsafe fn barrier(
        &self,
        commands: vk::CommandBuffer,
        images: &[(vk::Image, vk::ImageSubresourceRange, Layout, Layout)],
    ) {
        let (before, after) = (
            vk::AccessFlags::MEMORY_WRITE,
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
        );
        let change = |&(image, range, from, to)| {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(image)
                .subresource_range(range)
                .old_layout(from)
                .new_layout(to);
            let same_queue = barrier
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
            same_queue.src_access_mask(before).dst_access_mask(after)
        };
        let changes: arrayvec::ArrayVec<_, 4> = images.iter().map(change).collect();
        let (memory, all) = (
            vk::MemoryBarrier::default()
                .src_access_mask(before)
                .dst_access_mask(after),
            vk::PipelineStageFlags::ALL_COMMANDS,
        );
        // SAFETY: passed on to the caller.
        unsafe {
            self.raw.cmd_pipeline_barrier(
                commands,
                all,
                all,
                vk::DependencyFlags::empty(),
                &[memory],
                &[],
                &changes,
            )
        }
    }

    /// Copies a rectangle, row by row, to where the host can read it once the commands have run.
    ///
    /// # Safety
    /// `commands` must be recording outside a render pass, the image be in the transfer-source layout and hold the
    /// rectangle, and the buffer have room for it.
    pub unsafe fn download(
        &self,
        commands: vk::CommandBuffer,
        (image, aspect): (vk::Image, vk::ImageAspectFlags),
        rect: PixelRect,
        buffer: vk::Buffer,
        offset: u64,
    ) {
        let area = scissor(rect);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1))
            .image_offset(vk::Offset3D {
                x: area.offset.x,
                y: area.offset.y,
                z: 0,
            })
            .image_extent(area.extent.into());
        // A fence alone does not make the copy visible to the host.
        let visible = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (transfer, host) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        // SAFETY: passed on to the caller.
        unsafe {
            self.raw
                .cmd_copy_image_to_buffer(commands, image, Layout::TRANSFER_SRC_OPTIMAL, buffer, &[region]);
            self.raw.cmd_pipeline_barrier(
                commands,
                transfer,
                host,
                vk::DependencyFlags::empty(),
                &[visible],
                &[],
                &[],
            );
        }
    }
}

impl Batch {
    /// See [`Device::barrier`]. `None` stands for the layout in which an image is drawn into.
    pub fn transition(&self, images: &[Attachment], from: Option<Layout>, to: Option<Layout>) {
        let change = |it: &Attachment| {
            (
                it.image,
                it.whole(),
                from.unwrap_or(it.drawing_layout()),
                to.unwrap_or(it.drawing_layout()),
            )
        };
        // SAFETY: a batch is recording, and each caller names the layout that it left the images in.
        unsafe {
            self.device.barrier(
                self.commands,
                &images.iter().map(change).collect::<arrayvec::ArrayVec<_, 4>>(),
            )
        }
    }

    /// Copies from an image in the transfer-source layout to the start of a buffer.
    pub fn download(&self, image: Attachment, rect: PixelRect, buffer: &super::Buffer) {
        // SAFETY: a batch is recording, and each caller sizes the buffer for the rectangle.
        unsafe {
            self.device
                .download(self.commands, (image.image, image.aspect()), rect, buffer.raw(), 0)
        }
    }

    /// Runs `draw` inside a render pass.
    pub fn pass<T>(&self, pass: &RenderPass, draw: impl FnOnce() -> T) -> T {
        let (farthest, nearer) = match pass.depth_range {
            DepthRange::Standard => (1.0, vk::CompareOp::LESS),
            DepthRange::Reversed => (0.0, vk::CompareOp::GREATER),
        };
        let load = match pass.load {
            Load::Clear => vk::AttachmentLoadOp::CLEAR,
            Load::Keep => vk::AttachmentLoadOp::LOAD,
        };
        let mut colors = arrayvec::ArrayVec::<_, 2>::new();
        let mut depth = None;
        for attachment in pass.attachments {
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(attachment.view)
                .image_layout(attachment.drawing_layout())
                .load_op(load);
            if attachment.aspect() == vk::ImageAspectFlags::DEPTH {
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
        let viewport = vk::Viewport {
            x: pass.viewport_origin.x as f32,
            y: pass.viewport_origin.y as f32,
            width: pass.viewport_size.x as f32,
            height: pass.viewport_size.y as f32,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        // SAFETY: a batch is recording, and the attachments are in their drawing layouts and hold the area.
        unsafe {
            self.device.raw.cmd_begin_rendering(self.commands, &info);
            self.device.raw.cmd_set_viewport(self.commands, 0, &[viewport]);
            self.device.raw.cmd_set_scissor(self.commands, 0, &[area]);
            self.device.raw.cmd_set_depth_compare_op(self.commands, nearer);
        }
        let result = draw();
        // SAFETY: the pass was begun above.
        unsafe { self.device.raw.cmd_end_rendering(self.commands) };
        result
    }

    /// Fills a texture's finest level, derives the others, and leaves it ready for sampling.
    pub fn fill_texture(&mut self, image: &Image, texels: &[u8]) -> Result<()> {
        let source = self.write(texels)?;
        let (device, commands, raw) = (&self.device, self.commands, image.raw.image);
        let layers = |level| {
            vk::ImageSubresourceLayers::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .mip_level(level)
                .layer_count(1)
        };
        let corners = |level: u32| {
            let size = (image.size >> level).max(UVec2::ONE).as_ivec2();
            [
                vk::Offset3D::default(),
                vk::Offset3D {
                    x: size.x,
                    y: size.y,
                    z: 1,
                },
            ]
        };
        let extent = vk::Extent3D {
            width: image.size.x,
            height: image.size.y,
            depth: 1,
        };
        let region = vk::BufferImageCopy::default()
            .buffer_offset(source.offset)
            .image_subresource(layers(0))
            .image_extent(extent);
        let (written, read) = (Layout::TRANSFER_DST_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL);
        let finish = |level| {
            (
                raw,
                image.raw.whole().base_mip_level(level).level_count(1),
                written,
                read,
            )
        };
        self.transition(&[image.raw], Some(Layout::UNDEFINED), Some(written));
        // SAFETY: a batch is recording, the texels fill level 0, and each blit waits for the level that it reads.
        unsafe {
            device
                .raw
                .cmd_copy_buffer_to_image(commands, source.buffer, raw, written, &[region]);
            device.barrier(commands, &[finish(0)]);
            for level in 1..=image.size.max_element().ilog2() {
                let blit = vk::ImageBlit {
                    src_subresource: layers(level - 1),
                    src_offsets: corners(level - 1),
                    dst_subresource: layers(level),
                    dst_offsets: corners(level),
                };
                device
                    .raw
                    .cmd_blit_image(commands, raw, read, raw, written, &[blit], vk::Filter::LINEAR);
                device.barrier(commands, &[finish(level)]);
            }
        }
        self.transition(&[image.raw], Some(read), Some(Layout::SHADER_READ_ONLY_OPTIMAL));
        Ok(())
    }
}
