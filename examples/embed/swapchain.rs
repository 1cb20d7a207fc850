//! Shows a finished picture in a window: acquire an image, blit the picture onto it, and present it.
//!
//! It waits on fences and uses no semaphore, which is simple and slow. Nothing here knows of picking.

// Every call follows Vulkan's usual rules, and the queue is idle whenever an image is presented or freed.
#![allow(clippy::undocumented_unsafe_blocks)]

use truepick::ash::vk::ImageLayout as Layout;
use truepick::ash::{khr, vk};
use winit::raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use crate::vulkan::{Gpu, Image, NO_TIMEOUT, Result};

/// A surface has this width if it takes its size from the swapchain, as on Wayland.
const UNDECIDED_WIDTH: u32 = u32::MAX;

pub struct Swapchain {
    surface_functions: khr::surface::Instance,
    surface: vk::SurfaceKHR,
    functions: khr::swapchain::Device,
    /// Null until the first image is acquired.
    raw: vk::SwapchainKHR,
    /// Signals when the acquired image may be written.
    acquired: vk::Fence,
    /// The size of its images; `None` if it must be made anew.
    extent: Option<vk::Extent2D>,
    /// The size of the pictures that it is given.
    picture_extent: vk::Extent2D,
}

/// An acquired image of the swapchain.
#[derive(Clone, Copy)]
pub struct Target {
    index: u32,
    extent: vk::Extent2D,
}

impl Swapchain {
    /// The window must live until [`destroy`](Self::destroy) is called.
    pub fn new(
        gpu: &Gpu,
        display: RawDisplayHandle,
        window: RawWindowHandle,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let surface_functions = khr::surface::Instance::new(&gpu.entry, &gpu.instance);
        let surface = unsafe { ash_window::create_surface(&gpu.entry, &gpu.instance, display, window, None) }?;
        let functions = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
        let acquired = unsafe { gpu.device.create_fence(&vk::FenceCreateInfo::default(), None) }?;
        Ok(Self {
            surface_functions,
            surface,
            functions,
            raw: vk::SwapchainKHR::null(),
            acquired,
            extent: None,
            picture_extent: vk::Extent2D { width, height },
        })
    }

    /// The next image; `None` if the swapchain is out of date, and this frame is to be skipped.
    pub fn acquire(&mut self, gpu: &Gpu) -> Result<Option<Target>> {
        // Only a flawless present puts the extent back, so anything else leads to a rebuild.
        let extent = match self.extent.take() {
            Some(extent) => extent,
            None => self.rebuild(gpu)?,
        };
        let no_semaphore = vk::Semaphore::null();
        match unsafe {
            self.functions
                .acquire_next_image(self.raw, NO_TIMEOUT, no_semaphore, self.acquired)
        } {
            Ok((index, _is_suboptimal)) => Ok(Some(Target { index, extent })),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Makes the swapchain anew, and returns the size of its images.
    fn rebuild(&mut self, gpu: &Gpu) -> Result<vk::Extent2D> {
        let capabilities = unsafe {
            self.surface_functions
                .get_physical_device_surface_capabilities(gpu.physical, self.surface)
        }?;
        let extent = if capabilities.current_extent.width == UNDECIDED_WIDTH {
            self.picture_extent
        } else {
            capabilities.current_extent
        };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(capabilities.min_image_count)
            .image_format(vk::Format::B8G8R8A8_SRGB)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let old = std::mem::take(&mut self.raw);
        unsafe { self.functions.destroy_swapchain(old, None) };
        self.raw = unsafe { self.functions.create_swapchain(&info, None) }?;
        Ok(extent)
    }

    /// Waits until the target may be written, and records a blit that stretches the picture over it.
    pub fn record_copy(&self, gpu: &Gpu, picture: Image, target: Target) -> Result<()> {
        unsafe {
            gpu.device.wait_for_fences(&[self.acquired], true, NO_TIMEOUT)?;
            gpu.device.reset_fences(&[self.acquired])?;
        }
        let images = unsafe { self.functions.get_swapchain_images(self.raw) }?;
        let image = images[target.index as usize];
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let blit = vk::ImageBlit {
            src_subresource: layers,
            src_offsets: corners(self.picture_extent),
            dst_subresource: layers,
            dst_offsets: corners(target.extent),
        };

        change_layout(gpu, picture.raw, picture.layout, Layout::TRANSFER_SRC_OPTIMAL);
        change_layout(gpu, image, Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
        unsafe {
            gpu.device.cmd_blit_image(
                gpu.commands,
                picture.raw,
                Layout::TRANSFER_SRC_OPTIMAL,
                image,
                Layout::TRANSFER_DST_OPTIMAL,
                &[blit],
                vk::Filter::NEAREST,
            );
        }
        change_layout(gpu, image, Layout::TRANSFER_DST_OPTIMAL, Layout::PRESENT_SRC_KHR);
        Ok(())
    }

    /// Shows the target. The frame that copied to it must have finished.
    pub fn present(&mut self, gpu: &Gpu, target: Target) -> Result<()> {
        let swapchains = [self.raw];
        let indices = [target.index];
        let info = vk::PresentInfoKHR::default()
            .swapchains(&swapchains)
            .image_indices(&indices);
        let must_rebuild = match unsafe { self.functions.queue_present(gpu.queue, &info) } {
            Ok(is_suboptimal) => is_suboptimal,
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            Err(error) => return Err(error.into()),
        };
        if !must_rebuild {
            self.extent = Some(target.extent);
        }
        Ok(())
    }

    /// To be called once, before the `Gpu` is dropped.
    pub fn destroy(&mut self, gpu: &Gpu) {
        unsafe {
            _ = gpu.device.device_wait_idle();
            gpu.device.destroy_fence(self.acquired, None);
            self.functions.destroy_swapchain(self.raw, None);
            self.surface_functions.destroy_surface(self.surface, None);
        }
    }
}

/// The two corners of a whole image, as a blit takes them.
fn corners(extent: vk::Extent2D) -> [vk::Offset3D; 2] {
    let far_corner = vk::Offset3D {
        x: extent.width as i32,
        y: extent.height as i32,
        z: 1,
    };
    [vk::Offset3D::default(), far_corner]
}

/// Records a change of a colour image's layout, behind a barrier that waits for everything.
fn change_layout(gpu: &Gpu, image: vk::Image, from: Layout, to: Layout) {
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1);
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(range)
        .old_layout(from)
        .new_layout(to)
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
    let stages = vk::PipelineStageFlags::ALL_COMMANDS;
    let flags = vk::DependencyFlags::empty();
    unsafe {
        gpu.device
            .cmd_pipeline_barrier(gpu.commands, stages, stages, flags, &[], &[], &[barrier])
    };
}
