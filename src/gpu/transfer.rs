//! Barriers, and copies to and from images.
//!
//! The methods of [`Device`] record into any command buffer, including a host renderer's. The methods of [`Batch`] wrap
//! them for truepick's own command buffers.

use arrayvec::ArrayVec;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use glam::UVec2;

use super::batch::Batch;
use super::buffer::Buffer;
use super::device::Device;
use super::image::{Attachment, Image, scissor};
use crate::error::Result;
use crate::geometry::PixelRect;

/// The most images in one barrier.
const MAX_CHANGES: usize = 4;

/// What an image is being used for, which determines its layout.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Usage {
    /// The image has no contents yet, or they may be discarded.
    Undefined,
    /// Being drawn into, as colour or as depth.
    Attachment,
    Sampled,
    CopySource,
    CopyTarget,
    Presented,
}

impl Usage {
    fn layout(self, image: &Attachment) -> Layout {
        match self {
            Self::Undefined => Layout::UNDEFINED,
            Self::Attachment => image.drawing_layout(),
            Self::Sampled => Layout::SHADER_READ_ONLY_OPTIMAL,
            Self::CopySource => Layout::TRANSFER_SRC_OPTIMAL,
            Self::CopyTarget => Layout::TRANSFER_DST_OPTIMAL,
            Self::Presented => Layout::PRESENT_SRC_KHR,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct LayoutChange {
    pub image: vk::Image,
    pub range: vk::ImageSubresourceRange,
    pub from: Layout,
    pub to: Layout,
}

/// A copy of a rectangle of an image, row by row, into a buffer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Download {
    pub image: vk::Image,
    pub aspect: vk::ImageAspectFlags,
    pub rect: PixelRect,
    pub buffer: vk::Buffer,
    pub offset: u64,
}

impl Device {
    /// Records a full barrier, which orders all earlier commands before all later ones and changes these images'
    /// layouts. A pick has only three barriers and a frame about a dozen, so finer masks would gain nothing.
    ///
    /// # Safety
    /// `commands` must be recording outside a render pass, and each image be in its `from` layout.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer, changes: &[LayoutChange]) {
        let before = Access::MEMORY_WRITE;
        let after = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(before)
            .dst_access_mask(after);
        let mut images = ArrayVec::<_, MAX_CHANGES>::new();
        for change in changes {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(change.image)
                .subresource_range(change.range)
                .old_layout(change.from)
                .new_layout(change.to)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .src_access_mask(before)
                .dst_access_mask(after);
            images.push(barrier);
        }
        let all = Stage::ALL_COMMANDS;
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the caller upholds this function's contract.
        unsafe {
            self.raw
                .cmd_pipeline_barrier(commands, all, all, flags, &[memory], &[], &images)
        }
    }

    /// Records a copy from an image to a buffer, which the CPU can read once the commands have run.
    ///
    /// # Safety
    /// `commands` must be recording outside a render pass, the image be in the transfer-source layout and hold the
    /// rectangle, and the buffer have room for it.
    pub unsafe fn download(&self, commands: vk::CommandBuffer, copy: &Download) {
        let area = scissor(copy.rect);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(copy.aspect)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(copy.offset)
            .image_subresource(layers)
            .image_offset(vk::Offset3D {
                x: area.offset.x,
                y: area.offset.y,
                z: 0,
            })
            .image_extent(area.extent.into());
        // A fence alone does not make the copy visible to the CPU.
        let visible = vk::MemoryBarrier::default()
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_access_mask(Access::HOST_READ);
        let flags = vk::DependencyFlags::empty();
        let raw = &self.raw;
        // SAFETY: the caller upholds this function's contract.
        unsafe {
            raw.cmd_copy_image_to_buffer(
                commands,
                copy.image,
                Layout::TRANSFER_SRC_OPTIMAL,
                copy.buffer,
                &[region],
            );
            raw.cmd_pipeline_barrier(commands, Stage::TRANSFER, Stage::HOST, flags, &[visible], &[], &[]);
        }
    }
}

impl Batch {
    /// Orders all earlier commands before all later ones.
    pub fn barrier(&self) {
        // SAFETY: a batch is recording.
        unsafe { self.device.barrier(self.command(), &[]) }
    }

    /// A barrier that also changes layouts.
    pub fn transition(&self, images: &[Attachment], from: Usage, to: Usage) {
        let mut changes = ArrayVec::<_, MAX_CHANGES>::new();
        for attachment in images {
            changes.push(LayoutChange {
                image: attachment.image,
                range: attachment.whole(),
                from: from.layout(attachment),
                to: to.layout(attachment),
            });
        }
        // SAFETY: a batch is recording, and each caller names the layout that it left the images in.
        unsafe { self.device.barrier(self.command(), &changes) }
    }

    /// Copies from an image in the transfer-source layout to the start of a buffer.
    pub fn download(&self, image: Attachment, rect: PixelRect, buffer: &Buffer) {
        let copy = Download {
            image: image.image,
            aspect: image.aspect(),
            rect,
            buffer: buffer.raw(),
            offset: 0,
        };
        // A download records two commands, the copy and a barrier, so count one more.
        self.command();
        // SAFETY: a batch is recording, and each caller sizes the buffer for the rectangle.
        unsafe { self.device.download(self.command(), &copy) }
    }

    /// Uploads a texture's mip level 0, generates the other levels, and leaves the texture ready for sampling.
    pub fn fill_texture(&mut self, texture: &Image, texels: &[u8]) -> Result<()> {
        const WRITTEN: Layout = Layout::TRANSFER_DST_OPTIMAL;
        const READ: Layout = Layout::TRANSFER_SRC_OPTIMAL;
        let source = self.stage(texels)?;
        let device = &self.device;
        let image = texture.raw.image;
        let extent = vk::Extent3D {
            width: texture.size.x,
            height: texture.size.y,
            depth: 1,
        };
        let region = vk::BufferImageCopy::default()
            .buffer_offset(source.offset)
            .image_subresource(mip_layers(0))
            .image_extent(extent);
        let make_readable = |level| LayoutChange {
            image,
            range: texture.raw.whole().base_mip_level(level).level_count(1),
            from: WRITTEN,
            to: READ,
        };

        self.transition(&[texture.raw], Usage::Undefined, Usage::CopyTarget);
        // SAFETY: a batch is recording, the texels fill level 0, and each blit waits for the level that it reads.
        unsafe {
            device
                .raw
                .cmd_copy_buffer_to_image(self.command(), source.buffer, image, WRITTEN, &[region]);
            device.barrier(self.command(), &[make_readable(0)]);
            for level in 1..=texture.size.max_element().ilog2() {
                let blit = vk::ImageBlit {
                    src_subresource: mip_layers(level - 1),
                    src_offsets: mip_corners(texture.size, level - 1),
                    dst_subresource: mip_layers(level),
                    dst_offsets: mip_corners(texture.size, level),
                };
                device
                    .raw
                    .cmd_blit_image(self.command(), image, READ, image, WRITTEN, &[blit], vk::Filter::LINEAR);
                device.barrier(self.command(), &[make_readable(level)]);
            }
        }
        self.transition(&[texture.raw], Usage::CopySource, Usage::Sampled);
        Ok(())
    }
}

fn mip_layers(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(level)
        .layer_count(1)
}

fn mip_corners(full_size: UVec2, level: u32) -> [vk::Offset3D; 2] {
    let size = (full_size >> level).max(UVec2::ONE).as_ivec2();
    let end = vk::Offset3D {
        x: size.x,
        y: size.y,
        z: 1,
    };
    [vk::Offset3D::default(), end]
}
