//! `Owned`, a wrapper that owns any kind of Vulkan handle that is destroyed through a device.
//!
//! `Owned::new(device, &info)` makes the handle that goes with a create-info structure, and dropping it destroys it.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use crate::error::Result;

/// A Vulkan handle that is created from one create-info structure.
pub(crate) trait Handle: Copy {
    type Info<'a>;
    /// # Safety
    /// `info` must be valid for the device.
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self>;
    /// # Safety
    /// The handle must belong to `device`, and must no longer be in use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! handles {
    ($($kind:ident $info:ident $create:ident $destroy:ident,)*) => {$(
        impl Handle for vk::$kind {
            type Info<'a> = vk::$info<'a>;
            unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self> {
                // SAFETY: the caller upholds this method's contract.
                unsafe { device.$create(info, None) }
            }
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller upholds this method's contract.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

handles! {
    Buffer BufferCreateInfo create_buffer destroy_buffer,
    CommandPool CommandPoolCreateInfo create_command_pool destroy_command_pool,
    DescriptorPool DescriptorPoolCreateInfo create_descriptor_pool destroy_descriptor_pool,
    DescriptorSetLayout DescriptorSetLayoutCreateInfo create_descriptor_set_layout destroy_descriptor_set_layout,
    Fence FenceCreateInfo create_fence destroy_fence,
    Framebuffer FramebufferCreateInfo create_framebuffer destroy_framebuffer,
    Image ImageCreateInfo create_image destroy_image,
    ImageView ImageViewCreateInfo create_image_view destroy_image_view,
    PipelineLayout PipelineLayoutCreateInfo create_pipeline_layout destroy_pipeline_layout,
    RenderPass RenderPassCreateInfo create_render_pass destroy_render_pass,
    Sampler SamplerCreateInfo create_sampler destroy_sampler,
    Semaphore SemaphoreCreateInfo create_semaphore destroy_semaphore,
    ShaderModule ShaderModuleCreateInfo create_shader_module destroy_shader_module,
}

impl Handle for vk::Pipeline {
    type Info<'a> = vk::GraphicsPipelineCreateInfo<'a>;
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self> {
        // SAFETY: the caller upholds this method's contract.
        let made = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[*info], None) };
        made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code)
    }
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: the caller upholds this method's contract.
        unsafe { device.destroy_pipeline(self, None) }
    }
}

/// Owns a Vulkan handle, and destroys it on drop. Drop it only when the GPU is done with the handle.
/// [`Batch::keep`](super::Batch::keep) delays the drop until then.
pub(crate) struct Owned<T: Handle> {
    pub raw: T,
    device: Arc<Device>,
}

impl<T: Handle> Owned<T> {
    pub fn new(device: &Arc<Device>, info: &T::Info<'_>) -> Result<Self> {
        // SAFETY: ash's builders tie every pointer to a borrow, and all callers name only this device's handles.
        let raw = unsafe { T::create(&device.raw, info) }?;
        Ok(Self {
            raw,
            device: device.clone(),
        })
    }
}

impl Owned<vk::Pipeline> {
    /// Creates a compute pipeline. `Owned::new` creates graphics pipelines.
    pub(super) fn compute(device: &Arc<Device>, info: &vk::ComputePipelineCreateInfo) -> Result<Self> {
        // SAFETY: ash's builders tie every pointer to a borrow, and all callers name only this device's handles.
        let made = unsafe {
            device
                .raw
                .create_compute_pipelines(vk::PipelineCache::null(), &[*info], None)
        };
        Ok(Self {
            raw: made.map_err(|(_, code)| code)?[0],
            device: device.clone(),
        })
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `Owned` requires that the GPU is done with the handle before it is dropped.
        unsafe { self.raw.destroy(&self.device.raw) }
    }
}
