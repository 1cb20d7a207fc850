//! A logical device with its memory allocator. The device is truepick's own, or borrowed from a host renderer.
//!
//! Everything made on a device holds an `Arc` of it, so it is destroyed last.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, AllocatorDebugSettings, MemoryLocation};

use super::adapter::{Adapter, max_image_size};
use super::instance::{Instance, has_extension, one_at_a_time};
use crate::error::{Error, Result, ensure};

/// The size of the allocator's memory blocks. A larger allocation gets dedicated memory, which goes back to the system
/// when it is freed.
const BLOCK: u64 = 4 << 20;

/// A resource's memory layout. Vulkan requires a gap between a linear and an optimal resource that are adjacent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tiling {
    Linear,
    Optimal,
}

/// The optional features that truepick uses if the device has them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Features {
    pub wireframe: bool,
    /// Many indirect draws in one call, each with its own first instance.
    pub indirect_draws: bool,
    /// 64-bit atomics on buffers.
    pub wide_atomics: bool,
}

impl Features {
    fn of(instance: &Instance, adapter: &Adapter) -> Self {
        let mut vulkan_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan_1_2);
        // SAFETY: the adapter is this instance's, and supports the chained structure.
        unsafe { instance.raw.get_physical_device_features2(adapter.raw, &mut query) };
        let core = query.features;
        Self {
            wireframe: core.fill_mode_non_solid == vk::TRUE,
            indirect_draws: core.multi_draw_indirect == vk::TRUE && core.draw_indirect_first_instance == vk::TRUE,
            wide_atomics: core.shader_int64 == vk::TRUE && vulkan_1_2.shader_buffer_int64_atomics == vk::TRUE,
        }
    }
}

pub(crate) struct Device {
    pub raw: ash::Device,
    pub limits: vk::PhysicalDeviceLimits,
    pub features: Features,
    /// The largest buffer that the device allows, in bytes. It is `u64::MAX` for a host's device, whose Vulkan version
    /// may be too old to report it.
    pub max_buffer_size: u64,
    /// Emptied on drop, because the allocator must be destroyed before the device.
    allocator: Mutex<Option<Allocator>>,
    /// `None` if the device is a host's, and so not ours to destroy.
    owner: Option<Arc<Instance>>,
}

impl Device {
    pub fn new(instance: &Arc<Instance>, adapter: &Adapter, extensions: &[&CStr]) -> Result<Arc<Self>> {
        let turn = one_at_a_time();
        // SAFETY: the adapter is this instance's.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(adapter.raw) }?;
        let mut features = Features::of(instance, adapter);
        let is_portability_subset = has_extension(&offered, khr::portability_subset::NAME);
        // MoltenVK encodes every indirect draw on the CPU, even an empty one, which costs more than culling on the CPU.
        features.indirect_draws &= !is_portability_subset;
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        if is_portability_subset {
            extensions.push(khr::portability_subset::NAME.as_ptr());
        }
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.family())
            .queue_priorities(&[1.0])];
        // No pass blends colour while it writes an id attachment, so `independentBlend` is not needed.
        let core = vk::PhysicalDeviceFeatures::default()
            .fill_mode_non_solid(features.wireframe)
            .multi_draw_indirect(features.indirect_draws)
            .draw_indirect_first_instance(features.indirect_draws)
            .shader_int64(features.wide_atomics);
        let mut vulkan_1_2 =
            vk::PhysicalDeviceVulkan12Features::default().shader_buffer_int64_atomics(features.wide_atomics);
        let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&core)
            .push_next(&mut vulkan_1_2)
            .push_next(&mut vulkan_1_3);
        if is_portability_subset {
            // Enable every portability feature that the device has. Shadows need comparison samplers in descriptor
            // sets.
            let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset);
            // SAFETY: the device offers the extension.
            unsafe { instance.raw.get_physical_device_features2(adapter.raw, &mut query) };
            info = info.push_next(&mut subset);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) }?;
        drop(turn);
        let mut device = Self::wrap(&instance.raw, adapter.raw, raw, Some(instance.clone()))?;
        device.features = features;
        device.max_buffer_size = max_buffer_size(instance, adapter);
        Ok(Arc::new(device))
    }

    /// Wraps a host renderer's device, without taking ownership of it.
    ///
    /// # Safety
    /// `raw` must have been created from `physical` of `instance`, and all three must outlive the result.
    pub unsafe fn borrowed(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        raw: &ash::Device,
    ) -> Result<Arc<Self>> {
        Self::wrap(instance, physical, raw.clone(), None).map(Arc::new)
    }

    fn wrap(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        raw: ash::Device,
        owner: Option<Arc<Instance>>,
    ) -> Result<Self> {
        // SAFETY: both callers pass the instance's own physical device.
        let limits = unsafe { instance.get_physical_device_properties(physical) }.limits;
        let mut device = Self {
            raw,
            limits,
            features: Features::default(),
            max_buffer_size: u64::MAX,
            allocator: Mutex::new(None),
            owner,
        };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.raw.clone(),
            physical_device: physical,
            debug_settings: AllocatorDebugSettings::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK, BLOCK),
        });
        device.allocator = Mutex::new(Some(allocator.map_err(allocation_error)?));
        Ok(device)
    }

    fn lock_allocator(&self) -> MutexGuard<'_, Option<Allocator>> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allocate(
        self: &Arc<Self>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        tiling: Tiling,
    ) -> Result<Block> {
        let request = AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: tiling == Tiling::Linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let mut guard = self.lock_allocator();
        let allocator = guard.as_mut().ok_or(Error::DeviceLost)?;
        let raw = allocator.allocate(&request).map_err(allocation_error)?;
        Ok(Block {
            raw,
            device: self.clone(),
        })
    }

    /// Waits until the device is idle, even after an error. Never call it on a host's device.
    pub fn drain(&self) {
        // SAFETY: the only queue is used by its one owner. A lost device counts as idle.
        _ = unsafe { self.raw.device_wait_idle() };
    }

    /// Passes a message to the [warnings](super::Options::warnings) listener, if there is one.
    pub fn warn(&self, message: &str) {
        if let Some(instance) = &self.owner
            && let Some(listener) = &instance.options.warnings
        {
            listener(message);
        }
    }

    pub fn max_image_size(&self) -> u32 {
        max_image_size(&self.limits)
    }

    pub fn require_size(&self, size: glam::UVec2) -> Result<()> {
        let most = self.max_image_size();
        ensure!(size.min_element() > 0, "the image has no pixels");
        ensure!(
            size.max_element() <= most,
            "the image size {}x{} is larger than the device allows, {most} pixels a side",
            size.x,
            size.y
        );
        Ok(())
    }
}

/// The size of the largest buffer that can be both created and backed by one allocation, in bytes.
fn max_buffer_size(instance: &Instance, adapter: &Adapter) -> u64 {
    let mut vulkan_1_1 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Properties::default();
    let mut query = vk::PhysicalDeviceProperties2::default()
        .push_next(&mut vulkan_1_1)
        .push_next(&mut vulkan_1_3);
    // SAFETY: the adapter is this instance's, and supports both chained structures.
    unsafe { instance.raw.get_physical_device_properties2(adapter.raw, &mut query) };
    vulkan_1_3.max_buffer_size.min(vulkan_1_1.max_memory_allocation_size)
}

fn allocation_error(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => Error::OutOfMemory,
        // The allocator reports this result of vkAllocateMemory only as text.
        AllocationError::Internal(message) if message.ends_with("ERROR_OUT_OF_HOST_MEMORY") => Error::OutOfMemory,
        other => Error::Unavailable(format!("the Vulkan device has no usable memory: {other}")),
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.allocator = Mutex::new(None);
        if self.owner.is_some() {
            let _turn = one_at_a_time();
            // SAFETY: every child holds the device, and the queue waited for its work when it was dropped.
            unsafe { self.raw.destroy_device(None) };
        }
    }
}

/// An allocation of device memory, which is freed on drop.
pub(crate) struct Block {
    pub raw: Allocation,
    device: Arc<Device>,
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(allocator) = self.device.lock_allocator().as_mut() {
            // Freeing fails only for an allocation that came from another allocator.
            _ = allocator.free(std::mem::take(&mut self.raw));
        }
    }
}
