//! One owner for every kind of handle that a device destroys, and descriptor sets.

use std::sync::Arc;

use ash::vk;

use super::Device;
use crate::error::Result;

/// A handle that is made from one structure.
pub(crate) trait Handle: Copy {
    type Info<'a>;
    /// # Safety
    /// `info` must be valid for the device.
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self>;
    /// # Safety
    /// It must be the device's, and out of use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! handles {
    ($($kind:ident $info:ident $create:ident $destroy:ident,)*) => {$(
        impl Handle for vk::$kind {
            type Info<'a> = vk::$info<'a>;
            unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self> {
                // SAFETY: passed on to the caller.
                unsafe { device.$create(info, None) }
            }
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: passed on to the caller.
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
        // SAFETY: passed on to the caller.
        let made = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[*info], None) };
        made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code)
    }
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        unsafe { device.destroy_pipeline(self, None) }
    }
}

/// Whoever drops it must know that the GPU is done with it; [`Batch::keep`](super::Batch::keep) sees to that.
pub(crate) struct Owned<T: Handle> {
    pub raw: T,
    device: Arc<Device>,
}

impl<T: Handle> Owned<T> {
    pub fn new(device: &Arc<Device>, info: &T::Info<'_>) -> Result<Self> {
        // SAFETY: ash's builders tie every pointer to a borrow, and all callers name only this device's handles.
        Ok(Self {
            raw: unsafe { T::create(&device.raw, info) }?,
            device: device.clone(),
        })
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: see the type's contract.
        unsafe { self.raw.destroy(&self.device.raw) }
    }
}

impl Owned<vk::DescriptorSetLayout> {
    /// A layout whose bindings, from 0, have these types.
    pub fn of(device: &Arc<Device>, kinds: &[vk::DescriptorType]) -> Result<Self> {
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let binding = |(index, &kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages)
        };
        let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
        Self::new(
            device,
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    /// So many bytes at a dynamic offset.
    Uniform(vk::Buffer, u64),
    Storage(vk::Buffer, u64),
    Image(vk::ImageView),
    Sampler(vk::Sampler),
}

impl Binding {
    fn kind(&self) -> vk::DescriptorType {
        match self {
            Self::Uniform(..) => vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC,
            Self::Storage(..) => vk::DescriptorType::STORAGE_BUFFER,
            Self::Image(_) => vk::DescriptorType::SAMPLED_IMAGE,
            Self::Sampler(_) => vk::DescriptorType::SAMPLER,
        }
    }
}

/// A descriptor set that is written once. It fits every layout with the same types.
pub(crate) struct Bindings {
    pub raw: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    _layout: Owned<vk::DescriptorSetLayout>,
}

impl Bindings {
    pub fn new(device: &Arc<Device>, bindings: &[Binding]) -> Result<Self> {
        let kinds: Vec<_> = bindings.iter().map(Binding::kind).collect();
        let layout = Owned::of(device, &kinds)?;
        let sizes: Vec<_> = kinds
            .iter()
            .map(|&ty| vk::DescriptorPoolSize {
                ty,
                descriptor_count: 1,
            })
            .collect();
        let pool = Owned::new(
            device,
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
        )?;
        let layouts = [layout.raw];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(&layouts);
        // SAFETY: the pool has room for this one set.
        let raw = unsafe { device.raw.allocate_descriptor_sets(&info) }?[0];
        for (index, binding) in (0..).zip(bindings) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(raw)
                .dst_binding(index)
                .descriptor_type(binding.kind());
            let readable = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            // SAFETY: the set is new, so not in use.
            let update = |write: vk::WriteDescriptorSet| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
            match *binding {
                Binding::Uniform(buffer, range) | Binding::Storage(buffer, range) => {
                    update(write.buffer_info(&[vk::DescriptorBufferInfo {
                        buffer,
                        offset: 0,
                        range,
                    }]))
                }
                Binding::Image(view) => update(write.image_info(&[readable.image_view(view)])),
                Binding::Sampler(sampler) => update(write.image_info(&[readable.sampler(sampler)])),
            }
        }
        Ok(Self {
            raw,
            _pool: pool,
            _layout: layout,
        })
    }
}
