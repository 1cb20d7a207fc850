//! The Vulkan instance, and its validation layer, whose messages go to the listener in [`Options`].

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};

use super::loader::{self, INSTALL_LAYER};
use super::options::Options;
use crate::error::{Error, Result};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Takes a process-wide lock, to hold while an instance or a device is created or destroyed. Vulkan allows several
/// threads to do that at once, as parallel tests do, but some loaders and drivers then crash.
pub(super) fn one_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    messenger: vk::DebugUtilsMessengerEXT,
    /// Boxed, since the messenger holds its address.
    pub(super) options: Box<Options>,
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    options: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data.
    let message = unsafe { (*data).message_as_c_str() };
    // SAFETY: the options outlive the messenger.
    let options = unsafe { &*options.cast::<Options>() };
    if let Some(message) = message
        && let Some(listener) = &options.listener
    {
        listener(&message.to_string_lossy());
    }
    vk::FALSE
}

pub(crate) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn creation_error(code: vk::Result) -> Error {
    match code {
        vk::Result::ERROR_LAYER_NOT_PRESENT => {
            Error::Unavailable(format!("the Vulkan validation layer is missing ({INSTALL_LAYER})"))
        }
        _ if Error::from(code) == Error::OutOfMemory => Error::OutOfMemory,
        _ => loader::missing(&format!("Vulkan did not start ({code:?})")),
    }
}

impl Instance {
    pub fn new(options: &Options, extensions: &[*const c_char]) -> Result<Arc<Self>> {
        let turn = one_at_a_time();
        let entry = loader::entry()?;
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
        let layers = [LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if options.listener.is_some() {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(creation_error)?;
        drop(turn);
        let mut instance = Self {
            raw,
            entry,
            messenger: vk::DebugUtilsMessengerEXT::null(),
            options: Box::new(options.clone()),
        };
        if options.listener.is_some() {
            instance.forward_messages()?;
        }
        Ok(Arc::new(instance))
    }

    fn forward_messages(&mut self) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(forward))
            .user_data((&raw const *self.options).cast_mut().cast());
        // SAFETY: the extension is enabled, and the user data lives as long as the instance.
        self.messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) }?;
        Ok(())
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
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
