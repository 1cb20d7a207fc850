//! Descriptor sets. Each is written once and has a pool of its own, so dropping it frees it, as with other objects.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::handle::Owned;
use crate::error::Result;

impl Owned<vk::DescriptorSetLayout> {
    /// A layout whose bindings, from 0, have these types.
    pub fn of(device: &Arc<Device>, kinds: &[vk::DescriptorType]) -> Result<Self> {
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE;
        let mut bindings = Vec::with_capacity(kinds.len());
        for (index, &kind) in (0..).zip(kinds) {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages);
            bindings.push(binding);
        }
        Self::new(
            device,
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    /// A uniform block of this many bytes, at a dynamic offset.
    Uniform(vk::Buffer, u64),
    Storage(vk::Buffer, u64),
    Image(vk::ImageView),
    Sampler(vk::Sampler),
}

impl Binding {
    /// Writes this descriptor into binding `index` of a newly allocated set.
    fn write(&self, device: &Device, set: vk::DescriptorSet, index: u32) {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(index)
            .descriptor_type(self.kind());
        let readable = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        // SAFETY: the set is new, so not in use.
        let update = |write: vk::WriteDescriptorSet| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        match *self {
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

    fn kind(&self) -> vk::DescriptorType {
        match self {
            Self::Uniform(..) => vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC,
            Self::Storage(..) => vk::DescriptorType::STORAGE_BUFFER,
            Self::Image(_) => vk::DescriptorType::SAMPLED_IMAGE,
            Self::Sampler(_) => vk::DescriptorType::SAMPLER,
        }
    }
}

/// A descriptor set that is written once. It is compatible with every layout that has the same descriptor types.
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
            binding.write(device, raw, index);
        }
        Ok(Self {
            raw,
            _pool: pool,
            _layout: layout,
        })
    }
}
