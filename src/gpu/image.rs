//! Images. An [`Image`] owns a Vulkan image and its memory. An [`Attachment`] holds just the handles that commands
//! need.

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::device::{Block, Device, Tiling};
use super::handle::Owned;
use crate::error::Result;
use crate::geometry::PixelRect;

/// The handles of an image that is drawn into. They belong to an `Image` or to a swapchain.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Attachment {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
}

impl Attachment {
    pub fn is_depth(&self) -> bool {
        self.format == vk::Format::D32_SFLOAT
    }

    pub fn aspect(&self) -> vk::ImageAspectFlags {
        if self.is_depth() {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        }
    }

    pub fn drawing_layout(&self) -> Layout {
        if self.is_depth() {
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

pub(crate) struct Image {
    pub raw: Attachment,
    pub size: UVec2,
    _view: Owned<vk::ImageView>,
    _image: Owned<vk::Image>,
    _block: Block,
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

    /// An sRGB image with a full mip chain.
    pub fn texture(device: &Arc<Device>, size: UVec2) -> Result<Self> {
        let levels = size.max_element().ilog2() + 1;
        Self::new(device, size, vk::Format::R8G8B8A8_SRGB, levels, Usage::TRANSFER_DST)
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
            let needs = device.raw.get_image_memory_requirements(image.raw);
            let block = device.allocate(needs, MemoryLocation::GpuOnly, Tiling::Optimal)?;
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
            _view: view,
            _image: image,
            _block: block,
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
