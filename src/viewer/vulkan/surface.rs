//! A window's Vulkan surface.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use crate::error::{Error, Result};
use crate::gpu::{Instance, Options};

pub(crate) struct Surface {
    pub(crate) raw: vk::SurfaceKHR,
    pub(super) functions: khr::surface::Instance,
    pub instance: Arc<Instance>,
    pub(crate) window: Arc<Window>,
}

impl Surface {
    pub fn new(window: &Arc<Window>, options: &Options) -> Result<Self> {
        let unusable = |error| Error::Unavailable(format!("the window can't be drawn into: {error}"));
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let handle = window.window_handle().map_err(unusable)?.as_raw();
        let instance = Instance::new(options, ash_window::enumerate_required_extensions(display)?)?;
        // SAFETY: the extensions are enabled, and the surface keeps the window alive.
        let raw = unsafe { create(&instance, display, handle) }?;
        Ok(Self {
            raw,
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            instance,
            window: window.clone(),
        })
    }

    pub fn suits(&self, physical: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the physical device and the surface belong to the same instance.
        unsafe {
            self.functions
                .get_physical_device_surface_support(physical, family, self.raw)
        }
        .unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: `Swapchain` owns this surface, and destroys the Vulkan swapchain before dropping it.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}

/// # Safety
/// The instance must have the display's extensions, and the window must outlive the surface.
unsafe fn create(instance: &Instance, display: RawDisplayHandle, window: RawWindowHandle) -> VkResult<vk::SurfaceKHR> {
    // The Metal layer that ash-window makes keeps its initial scale factor. The layer made here follows its view's
    // scale when the window moves to another display.
    #[cfg(target_os = "macos")]
    if let RawWindowHandle::AppKit(window) = window {
        let functions = ash::ext::metal_surface::Instance::new(&instance.entry, &instance.raw);
        // SAFETY: the handle is an `NSView`, this is the main thread, and the view keeps the layer.
        return unsafe {
            let layer = raw_window_metal::Layer::from_ns_view(window.ns_view);
            let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
            functions.create_metal_surface(&info, None)
        };
    }
    // SAFETY: the caller guarantees the extensions and the window's lifetime.
    unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, window, None) }
}
