//! A window's swapchain.
//!
//! To draw a frame, call `acquire`, record a batch that draws, and call `present`. If the window or the surface has
//! changed, the next `acquire` recreates the swapchain.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;

use super::surface::Surface;
use crate::error::{Error, Result};
use crate::gpu::{Attachment, Batch, Device, Owned, Queue, Semaphores, Usage};

/// Triple buffering: one image is on screen, one is queued, and one is being drawn.
const IMAGE_COUNT: u32 = 3;
/// The timeout for acquiring an image. A hidden window may never get one, and that must not hang the event loop.
const ACQUIRE_TIMEOUT_NS: u64 = 1_000_000_000;

struct Frame {
    target: Attachment,
    _view: Owned<vk::ImageView>,
    /// Signalled when drawing is done, and waited on by the present. Safe to reuse once the same image is acquired
    /// again.
    drawn: Owned<vk::Semaphore>,
    /// Signalled when the image has been acquired. Each acquire signals the swapchain's spare semaphore, which is then
    /// swapped with this one.
    acquired: Owned<vk::Semaphore>,
    /// The serial number of the batch that waited on `acquired`. That semaphore is safe to reuse once the batch has
    /// finished.
    serial: u64,
}

impl Frame {
    fn new(device: &Arc<Device>, image: vk::Image, format: vk::Format) -> Result<Self> {
        let mut target = Attachment {
            image,
            view: vk::ImageView::null(),
            format,
        };
        let view = target.make_view(device)?;
        target.view = view.raw;
        let info = vk::SemaphoreCreateInfo::default();
        Ok(Self {
            target,
            _view: view,
            drawn: Owned::new(device, &info)?,
            acquired: Owned::new(device, &info)?,
            serial: 0,
        })
    }
}

/// The size of a surface's images, in a window of some size.
fn image_size(limits: &vk::SurfaceCapabilitiesKHR, window: UVec2) -> UVec2 {
    let size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
    // Wayland leaves the extent to us.
    let wanted = if limits.current_extent.width == u32::MAX {
        window
    } else {
        size(limits.current_extent)
    };
    wanted
        .min(size(limits.max_image_extent))
        .max(size(limits.min_image_extent))
}

fn image_count(limits: &vk::SurfaceCapabilitiesKHR) -> u32 {
    let wanted = limits.min_image_count.max(IMAGE_COUNT);
    match limits.max_image_count {
        // There is no limit.
        0 => wanted,
        most => wanted.min(most),
    }
}

/// An image that may be drawn into, and must then be presented.
pub(crate) struct Acquired {
    pub target: Attachment,
    index: u32,
    /// The window's size.
    window: UVec2,
}

/// A window's swapchain, with its surface. It must be dropped only after the queue has finished all its work.
pub(crate) struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    frames: Vec<Frame>,
    spare: Owned<vk::Semaphore>,
    pub format: vk::SurfaceFormatKHR,
    pub size: UVec2,
    /// The window's size when the swapchain was created, or `None` if the swapchain must be recreated.
    made_for: Option<UVec2>,
    device: Arc<Device>,
    physical: vk::PhysicalDevice,
    surface: Surface,
}

impl Swapchain {
    pub fn new(surface: Surface, physical: vk::PhysicalDevice, device: &Arc<Device>) -> Result<Self> {
        // SAFETY: the device can present to the surface.
        let formats = unsafe {
            surface
                .functions
                .get_physical_device_surface_formats(physical, surface.raw)
        }?;
        // The shaders encode sRGB themselves, since the UI is blended in that space.
        let plain = [
            vk::Format::B8G8R8A8_UNORM,
            vk::Format::R8G8B8A8_UNORM,
            vk::Format::A2B10G10R10_UNORM_PACK32,
            // A 10-bit X11 desktop offers only this.
            vk::Format::A2R10G10B10_UNORM_PACK32,
        ];
        let format = plain.iter().find_map(|&plain| {
            formats
                .iter()
                .find(|it| it.format == plain && it.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
        });
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&surface.instance.raw, &device.raw),
            frames: Vec::new(),
            spare: Owned::new(device, &vk::SemaphoreCreateInfo::default())?,
            format: *format.ok_or_else(|| Error::Unavailable("the display offers Vulkan no sRGB format".into()))?,
            size: UVec2::ZERO,
            made_for: None,
            device: device.clone(),
            physical,
            surface,
        })
    }

    fn rebuild(&mut self, window: UVec2) -> Result<()> {
        self.device.drain();
        self.frames.clear();
        // SAFETY: the device can present to the surface.
        let limits = unsafe {
            self.surface
                .functions
                .get_physical_device_surface_capabilities(self.physical, self.surface.raw)
        }?;
        self.size = image_size(&limits, window);
        if self.size.min_element() == 0 {
            return Ok(());
        }
        // Any composite alpha mode will do, since every pixel is opaque.
        let lowest_bit = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(image_count(&limits))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D {
                width: self.size.x,
                height: self.size.y,
            })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(lowest_bit))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: the queue has drained. The old swapchain is retired even if the new one fails.
        let images = unsafe {
            let new = self.functions.create_swapchain(&info, None);
            let old = std::mem::replace(&mut self.raw, new.unwrap_or_default());
            self.functions.destroy_swapchain(old, None);
            self.functions.get_swapchain_images(new?)?
        };
        for image in images {
            self.frames.push(Frame::new(&self.device, image, self.format.format)?);
        }
        self.made_for = Some(window);
        Ok(())
    }

    /// The next image, or `None` if there is none now and the frame should be tried again.
    pub fn acquire(&mut self, queue: &mut Queue, window: UVec2) -> Result<Option<Acquired>> {
        if self.made_for != Some(window) {
            self.made_for = None;
            self.rebuild(window)?;
        }
        // `made_for` stays `None` until the image is presented. If a frame fails halfway, the swapchain is therefore
        // recreated, and no image stays acquired.
        let Some(made_for) = self.made_for.take() else {
            return Ok(None);
        };
        // SAFETY: the spare semaphore has no work pending.
        let acquired = unsafe {
            self.functions
                .acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, self.spare.raw, vk::Fence::null())
        };
        match acquired {
            Ok((index, _)) => {
                let frame = &mut self.frames[index as usize];
                std::mem::swap(&mut frame.acquired, &mut self.spare);
                queue.wait(frame.serial)?;
                Ok(Some(Acquired {
                    target: frame.target,
                    index,
                    window,
                }))
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(None),
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {
                self.made_for = Some(made_for);
                Ok(None)
            }
            Err(code) => Err(code.into()),
        }
    }

    /// Submits the batch that drew an acquired image, and shows it. False if the frame should be drawn again.
    pub fn present(&mut self, queue: &mut Queue, batch: Batch, acquired: Acquired) -> Result<bool> {
        let Acquired { index, window, .. } = acquired;
        let frame = &mut self.frames[index as usize];
        batch.transition(&[frame.target], Usage::Attachment, Usage::Presented);
        let semaphores = Semaphores {
            wait: frame.acquired.raw,
            signal: frame.drawn.raw,
        };
        frame.serial = queue.submit(batch, Some(semaphores))?;
        let drawn = [frame.drawn.raw];
        let chains = [self.raw];
        let indices = [index];
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&chains)
            .image_indices(&indices);
        // After this call, Wayland sends no redraw events while the window is hidden, when a present would block. If
        // this present fails, Wayland sends none at all, so the event loop then redraws without waiting for one.
        self.surface.window.pre_present_notify();
        // SAFETY: the image was acquired, and the batch signals the semaphore.
        match unsafe { self.functions.queue_present(queue.raw, &info) } {
            Ok(suboptimal) => {
                self.made_for = if suboptimal { None } else { Some(window) };
                Ok(true)
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            Err(code) => Err(code.into()),
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.frames.clear();
        // SAFETY: `Swapchain` must be dropped only after the queue has finished all its work, so nothing uses the
        // images.
        unsafe { self.functions.destroy_swapchain(self.raw, None) }
    }
}
