//! Physical devices: which are usable, how they rank, and which one the options name.

use std::ffi::CStr;

use ash::vk::{self, PhysicalDeviceType as Kind};

use super::instance::{Instance, one_at_a_time};
use super::loader;
use super::options::Options;
use crate::error::{Error, Result};

/// In a device option, a number below this is always an index. A larger one may be part of a name, as in "4090".
const INDEX_LIMIT: u8 = 100;

/// A Vulkan device on this machine.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name, as its driver reports it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether the device is a software renderer, which draws on the CPU.
    pub software: bool,
    /// The rasteriser's `subPixelPrecisionBits`. Every tolerance is derived from it.
    pub sub_pixel_bits: u32,
    /// The largest width or height of an image that the device can draw into, in pixels.
    pub max_image_size: u32,
}

impl std::fmt::Display for DeviceInfo {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}{}", self.name, if self.software { " (software)" } else { "" })
    }
}

/// The usable devices, best first.
///
/// # Errors
/// [`Error::Unavailable`] if there is none.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let instance = Instance::new(&Options::default(), &[])?;
    let adapters = instance.adapters()?;
    Ok(adapters.into_iter().map(|adapter| adapter.info).collect())
}

pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    kind: Kind,
    /// The queue families that support both graphics and compute. There is at least one.
    families: Vec<u32>,
}

impl Adapter {
    /// The queue family to draw with.
    pub fn family(&self) -> u32 {
        self.families[0]
    }

    /// The order of preference among devices. Lower is better.
    fn rank(&self) -> u8 {
        match self.kind {
            Kind::DISCRETE_GPU => 0,
            Kind::INTEGRATED_GPU => 1,
            Kind::VIRTUAL_GPU => 2,
            _ => 3,
        }
    }
}

/// The longest side of an image that can be drawn into.
pub(super) fn max_image_size(limits: &vk::PhysicalDeviceLimits) -> u32 {
    limits
        .max_image_dimension2_d
        .min(limits.max_framebuffer_width)
        .min(limits.max_framebuffer_height)
}

impl Instance {
    /// Chooses the device that the options name, or else the best one. It must have a queue family that `suits`
    /// accepts.
    pub fn choose(&self, suits: impl Fn(vk::PhysicalDevice, u32) -> bool) -> Result<Adapter> {
        let mut adapters = self.adapters()?;
        if let Some(wanted) = &self.options.device {
            let index = find(&adapters, wanted).ok_or_else(|| no_match(&adapters, wanted))?;
            adapters = vec![adapters.swap_remove(index)];
        }
        for mut adapter in adapters {
            adapter.families.retain(|&family| suits(adapter.raw, family));
            if !adapter.families.is_empty() {
                return Ok(adapter);
            }
        }
        Err(Error::Unavailable(
            "no Vulkan device can present to this display".into(),
        ))
    }

    /// The usable devices, best first.
    fn adapters(&self) -> Result<Vec<Adapter>> {
        let _turn = one_at_a_time();
        // SAFETY: the instance is alive.
        let found = match unsafe { self.raw.enumerate_physical_devices() }.map_err(Error::from) {
            Err(Error::OutOfMemory) => return Err(Error::OutOfMemory),
            found => found.unwrap_or_default(),
        };
        let mut adapters: Vec<_> = found.into_iter().filter_map(|raw| self.describe(raw)).collect();
        if adapters.is_empty() {
            return Err(loader::missing("there is no usable Vulkan device"));
        }
        adapters.sort_by_key(Adapter::rank);
        Ok(adapters)
    }

    /// Describes a physical device. Returns `None` if it lacks Vulkan 1.3, or a queue for both graphics and compute.
    fn describe(&self, raw: vk::PhysicalDevice) -> Option<Adapter> {
        // SAFETY: `raw` is this instance's.
        let properties = unsafe { self.raw.get_physical_device_properties(raw) };
        // SAFETY: `raw` is this instance's.
        let queues = unsafe { self.raw.get_physical_device_queue_family_properties(raw) };
        let mut families = Vec::new();
        for (family, queue) in (0..).zip(queues) {
            if queue
                .queue_flags
                .contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            {
                families.push(family);
            }
        }
        if properties.api_version < vk::API_VERSION_1_3 || families.is_empty() {
            return None;
        }

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: a Vulkan 1.3 device supports the chained structure.
        unsafe { self.raw.get_physical_device_properties2(raw, &mut query) };
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let driver_name = text(driver.driver_name_as_c_str());
        let driver_version = text(driver.driver_info_as_c_str());
        let info = DeviceInfo {
            name: text(properties.device_name_as_c_str()),
            driver: format!("{driver_name} {driver_version}").trim().into(),
            software: properties.device_type == Kind::CPU,
            sub_pixel_bits: properties.limits.sub_pixel_precision_bits,
            max_image_size: max_image_size(&properties.limits),
        };
        Some(Adapter {
            raw,
            info,
            kind: properties.device_type,
            families,
        })
    }
}

/// The index of the adapter that `wanted` names, by that index or by a part of its name.
fn find(adapters: &[Adapter], wanted: &str) -> Option<usize> {
    if let Ok(index) = wanted.parse::<usize>()
        && index < adapters.len()
    {
        return Some(index);
    }
    if wanted.parse::<u8>().is_ok_and(|number| number < INDEX_LIMIT) {
        return None;
    }
    let part = wanted.to_lowercase();
    adapters
        .iter()
        .position(|adapter| adapter.info.name.to_lowercase().contains(&part))
}

fn no_match(adapters: &[Adapter], wanted: &str) -> Error {
    let known: Vec<_> = adapters
        .iter()
        .enumerate()
        .map(|(index, adapter)| format!("{index} ({})", adapter.info.name))
        .collect();
    Error::invalid(format!(
        "no Vulkan device matches {wanted:?}; the devices are {}",
        known.join(", ")
    ))
}
