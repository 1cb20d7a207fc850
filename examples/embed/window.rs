//! The host's window. To stay short it has one frame in flight, and copies its picture to the swapchain.

// Every call follows Vulkan's usual rules, and the queue is idle whenever an image is presented or freed.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::time::Instant;

use truepick::ash::vk::ImageLayout as Layout;
use truepick::ash::{khr, vk};
use truepick::glam::DVec2;
use winit::application::ApplicationHandler;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowId};

use crate::app::{App, SIZE};
use crate::vulkan::{Gpu, Result};

struct Shown {
    surface: (khr::surface::Instance, vk::SurfaceKHR),
    swapchain: (khr::swapchain::Device, vk::SwapchainKHR),
    acquired: vk::Fence,
    /// `None` if the swapchain must be made anew.
    extent: Option<vk::Extent2D>,
    app: App,
    window: Window,
}

impl Shown {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("embed: drag the ring or the flag")
            .with_resizable(false);
        let window = events.create_window(attributes.with_inner_size(winit::dpi::PhysicalSize::<u32>::from(SIZE)))?;
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let gpu = Gpu::new(ash_window::enumerate_required_extensions(display)?, None)?;
        let surface = (khr::surface::Instance::new(&gpu.entry, &gpu.instance), unsafe {
            ash_window::create_surface(&gpu.entry, &gpu.instance, display, handle, None)
        }?);
        let swapchain = (
            khr::swapchain::Device::new(&gpu.instance, &gpu.device),
            vk::SwapchainKHR::null(),
        );
        let acquired = unsafe { gpu.device.create_fence(&Default::default(), None) }?;
        Ok(Self {
            surface,
            swapchain,
            acquired,
            extent: None,
            app: App::new(gpu)?,
            window,
        })
    }

    fn rebuild(&mut self) -> Result<vk::Extent2D> {
        let limits = unsafe {
            self.surface
                .0
                .get_physical_device_surface_capabilities(self.app.gpu.physical, self.surface.1)
        }?;
        let extent = Some(limits.current_extent)
            .filter(|extent| extent.width != u32::MAX)
            .unwrap_or(vk::Extent2D {
                width: SIZE[0],
                height: SIZE[1],
            });
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.1)
            .min_image_count(limits.min_image_count)
            .image_format(vk::Format::B8G8R8A8_SRGB);
        let info = info
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform);
        let info = info
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        unsafe {
            self.swapchain
                .0
                .destroy_swapchain(std::mem::take(&mut self.swapchain.1), None);
            self.swapchain.1 = self.swapchain.0.create_swapchain(&info, None)?;
        }
        Ok(extent)
    }

    fn draw(&mut self, seconds: f32) -> Result<()> {
        let extent = self.extent.take().map_or_else(|| self.rebuild(), Ok)?;
        let (functions, swapchain) = &self.swapchain;
        let index =
            match unsafe { functions.acquire_next_image(*swapchain, u64::MAX, vk::Semaphore::null(), self.acquired) } {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(()),
                acquired => acquired?.0,
            };
        self.app.frame(seconds, |gpu, color| unsafe {
            gpu.device.wait_for_fences(&[self.acquired], true, u64::MAX)?;
            gpu.device.reset_fences(&[self.acquired])?;
            let target = functions.get_swapchain_images(*swapchain)?[index as usize];
            let change = |image, from, to| {
                let range = vk::ImageSubresourceRange::default()
                    .aspect_mask(vk::ImageAspectFlags::COLOR)
                    .level_count(1)
                    .layer_count(1);
                let barrier = vk::ImageMemoryBarrier::default()
                    .image(image)
                    .subresource_range(range)
                    .old_layout(from)
                    .new_layout(to);
                let barrier = barrier
                    .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                    .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
                let all = vk::PipelineStageFlags::ALL_COMMANDS;
                gpu.device
                    .cmd_pipeline_barrier(gpu.commands, all, all, Default::default(), &[], &[], &[barrier]);
            };
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .layer_count(1);
            let corners = |x: u32, y: u32| {
                [
                    vk::Offset3D::default(),
                    vk::Offset3D {
                        x: x as i32,
                        y: y as i32,
                        z: 1,
                    },
                ]
            };
            let blit = vk::ImageBlit {
                src_subresource: layers,
                src_offsets: corners(SIZE[0], SIZE[1]),
                dst_subresource: layers,
                dst_offsets: corners(extent.width, extent.height),
            };
            change(color.raw, color.layout, Layout::TRANSFER_SRC_OPTIMAL);
            change(target, Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
            gpu.device.cmd_blit_image(
                gpu.commands,
                color.raw,
                Layout::TRANSFER_SRC_OPTIMAL,
                target,
                Layout::TRANSFER_DST_OPTIMAL,
                &[blit],
                vk::Filter::NEAREST,
            );
            change(target, Layout::TRANSFER_DST_OPTIMAL, Layout::PRESENT_SRC_KHR);
            Ok(())
        })?;
        self.app.gpu.wait()?;
        std::mem::take(&mut self.app.picks)
            .into_iter()
            .for_each(|pick| println!("{}", self.app.describe(pick)));
        match unsafe {
            functions.queue_present(
                self.app.gpu.queue,
                &vk::PresentInfoKHR::default()
                    .swapchains(&[*swapchain])
                    .image_indices(&[index]),
            )
        } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {}
            suboptimal => self.extent = (!suboptimal?).then_some(extent),
        }
        Ok(())
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        unsafe {
            _ = self.app.gpu.device.device_wait_idle();
            self.app.gpu.device.destroy_fence(self.acquired, None);
            self.swapchain.0.destroy_swapchain(self.swapchain.1, None);
            self.surface.0.destroy_surface(self.surface.1, None);
        }
    }
}

struct Handler {
    shown: Option<Shown>,
    cursor: DVec2,
    began: Instant,
    result: Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.result = Shown::new(events).map(|shown| self.shown = Some(shown));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = &mut self.shown else { return };
        let (pointer, size) = (&mut shown.app.pointer, shown.window.inner_size());
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let share = DVec2::new(position.x / f64::from(size.width), position.y / f64::from(size.height));
                self.cursor = (share * DVec2::from(SIZE.map(f64::from))).floor() + 0.5;
                pointer.move_to(self.cursor);
            }
            WindowEvent::MouseInput {
                button: MouseButton::Left,
                state,
                ..
            } if state.is_pressed() => pointer.press(self.cursor),
            WindowEvent::MouseInput {
                button: MouseButton::Left,
                ..
            } => pointer.release(self.cursor),
            WindowEvent::Focused(false) => pointer.cancel(),
            WindowEvent::RedrawRequested if size.width > 0 && size.height > 0 => {
                self.result = shown.draw(self.began.elapsed().as_secs_f32())
            }
            WindowEvent::CloseRequested => self.shown = None,
            _ => {}
        }
        self.shown.take_if(|_| self.result.is_err());
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.shown
            .as_ref()
            .map_or_else(|| events.exit(), |shown| shown.window.request_redraw());
    }
}

pub fn run(events: EventLoop<()>) -> Result<()> {
    let mut handler = Handler {
        shown: None,
        cursor: DVec2::ZERO,
        began: Instant::now(),
        result: Ok(()),
    };
    events.run_app(&mut handler)?;
    handler.result
}
