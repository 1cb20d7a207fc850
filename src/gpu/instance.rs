//! The Vulkan instance, its validation layer, and the choice of a device.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};

use crate::error::{Error, Result};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const INSTALL: &str = "install a Vulkan 1.3 driver (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)";

/// Never unloaded, since another thread may be in it.
// SAFETY: the system's Vulkan loader is trusted.
static LOADER: LazyLock<Option<ash::Entry>> = LazyLock::new(|| unsafe { ash::Entry::load() }.ok());

/// Held while an instance or a device is made or destroyed. Vulkan lets threads do that at once, as parallel tests do,
/// but some loaders and drivers then crash.
pub(super) fn one_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

/// Which Vulkan device to use, and how.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    device: Option<String>,
    listener: Option<Listener>,
}

impl std::fmt::Debug for Options {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Options")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}

impl Options {
    /// Chooses a device by its index in [`devices`], or by a part of its name. The default is the first.
    pub fn device(self, name_or_index: impl Into<String>) -> Self {
        Self {
            device: Some(name_or_index.into()),
            ..self
        }
    }

    /// Turns on the Khronos validation layer, with its synchronisation checks, and hands each message to `listener`,
    /// which must not panic. Older layers, such as Debian 12's, can crash if several threads have a picker each.
    pub fn validation(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            listener: Some(Arc::new(listener)),
            ..self
        }
    }
}

/// A Vulkan device on this machine.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What the driver calls it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it draws on the CPU.
    pub software: bool,
    /// Its rasteriser's `subPixelPrecisionBits`, which every tolerance follows.
    pub sub_pixel_bits: u32,
    /// The longest side of an image, in pixels.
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
    Ok(Instance::new(&Options::default(), &[])?
        .adapters()?
        .into_iter()
        .map(|adapter| adapter.info)
        .collect())
}

pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    /// Its queue families that can draw.
    pub families: Vec<u32>,
}

pub(crate) struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    messenger: vk::DebugUtilsMessengerEXT,
    /// Boxed, since the messenger holds its address.
    options: Box<Options>,
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    options: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the options outlive the messenger.
    let (message, options) = unsafe { ((*data).message_as_c_str(), &*options.cast::<Options>()) };
    if let (Some(message), Some(listener)) = (message, &options.listener) {
        listener(&message.to_string_lossy());
    }
    vk::FALSE
}

pub(crate) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Instance {
    pub fn new(options: &Options, extensions: &[*const c_char]) -> Result<Arc<Self>> {
        let turn = one_at_a_time();
        let entry = LOADER
            .clone()
            .ok_or_else(|| Error::Unavailable(format!("there is no Vulkan loader: {INSTALL}")))?;
        let application = vk::ApplicationInfo::default()
            .engine_name(c"truepick")
            .api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut extensions = extensions.to_vec();
        // SAFETY: no layer is named.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        if has_extension(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let (layers, checks) = (
            [LAYER.as_ptr()],
            [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION],
        );
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if options.listener.is_some() {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(|code| match code {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Unavailable(
                "the Vulkan validation layer is missing (Debian and Ubuntu: apt install vulkan-validationlayers)"
                    .into(),
            ),
            _ => Error::Unavailable(format!("Vulkan did not start ({code:?}): {INSTALL}")),
        })?;
        drop(turn);
        let mut instance = Self {
            raw,
            entry,
            messenger: vk::DebugUtilsMessengerEXT::null(),
            options: Box::new(options.clone()),
        };
        if options.listener.is_some() {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(forward))
                .user_data((&raw const *instance.options).cast_mut().cast());
            // SAFETY: the extension is enabled, and the user data lives as long as the instance.
            instance.messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?;
        }
        Ok(Arc::new(instance))
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }

    fn describe(&self, raw: vk::PhysicalDevice) -> Option<(usize, Adapter)> {
        use vk::PhysicalDeviceType as Kind;
        // SAFETY: `raw` is this instance's.
        let (basic, queues) = unsafe {
            (
                self.raw.get_physical_device_properties(raw),
                self.raw.get_physical_device_queue_family_properties(raw),
            )
        };
        let families: Vec<u32> = (0..)
            .zip(queues)
            .filter(|(_, queue)| queue.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .map(|(family, _)| family)
            .collect();
        if basic.api_version < vk::API_VERSION_1_3 || families.is_empty() {
            return None;
        }
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: a 1.3 device knows the structure.
        unsafe {
            self.raw.get_physical_device_properties2(
                raw,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut driver),
            )
        };
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let info = DeviceInfo {
            name: text(basic.device_name_as_c_str()),
            driver: format!(
                "{} {}",
                text(driver.driver_name_as_c_str()),
                text(driver.driver_info_as_c_str())
            )
            .trim()
            .into(),
            software: basic.device_type == Kind::CPU,
            sub_pixel_bits: basic.limits.sub_pixel_precision_bits,
            max_image_size: basic
                .limits
                .max_image_dimension2_d
                .min(basic.limits.max_framebuffer_width)
                .min(basic.limits.max_framebuffer_height),
        };
        let rank = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU]
            .iter()
            .position(|&kind| kind == basic.device_type);
        Some((rank.unwrap_or(usize::MAX), Adapter { raw, info, families }))
    }

    fn adapters(&self) -> Result<Vec<Adapter>> {
        let _turn = one_at_a_time();
        // SAFETY: the instance is alive.
        let found = unsafe { self.raw.enumerate_physical_devices() }.unwrap_or_default();
        let mut ranked: Vec<_> = found.into_iter().filter_map(|raw| self.describe(raw)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        if ranked.is_empty() {
            return Err(Error::Unavailable(format!(
                "there is no usable Vulkan device: {INSTALL}"
            )));
        }
        Ok(ranked.into_iter().map(|(_, adapter)| adapter).collect())
    }

    /// The device that the options name, or else the best, with a queue family that `suits`.
    pub fn choose(&self, suits: impl Fn(vk::PhysicalDevice, u32) -> bool) -> Result<(Adapter, u32)> {
        let mut adapters = self.adapters()?;
        if let Some(wanted) = &self.options.device {
            let named = || {
                adapters
                    .iter()
                    .position(|adapter| adapter.info.name.to_lowercase().contains(&wanted.to_lowercase()))
            };
            let Some(index) = wanted
                .parse()
                .ok()
                .filter(|&index| index < adapters.len())
                .or_else(|| named().filter(|_| !matches!(wanted.parse::<u8>(), Ok(..100))))
            else {
                let known: Vec<_> = (0..)
                    .zip(&adapters)
                    .map(|(index, adapter)| format!("{index} ({})", adapter.info.name))
                    .collect();
                return Err(Error::invalid(format!(
                    "no Vulkan device matches {wanted:?}; the devices are {}",
                    known.join(", ")
                )));
            };
            adapters = vec![adapters.swap_remove(index)];
        }
        let suited = |adapter: Adapter| {
            adapter
                .families
                .iter()
                .copied()
                .find(|&family| suits(adapter.raw, family))
                .map(|family| (adapter, family))
        };
        adapters
            .into_iter()
            .find_map(suited)
            .ok_or_else(|| Error::Unavailable("no Vulkan device can present to this display".into()))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _turn = one_at_a_time();
        // SAFETY: every child holds the instance, so none is left.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
