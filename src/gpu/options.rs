//! The caller's Vulkan options: the device, validation, and a listener for warnings.

use std::sync::Arc;

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

/// Which Vulkan device to use, and how.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(super) device: Option<String>,
    pub(super) listener: Option<Listener>,
    pub(super) warnings: Option<Listener>,
}

impl std::fmt::Debug for Options {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Options")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}

impl Options {
    /// Chooses a device by its index in [`devices`](crate::devices), or by a part of its name. The default is the
    /// first.
    pub fn device(self, name_or_index: impl Into<String>) -> Self {
        Self {
            device: Some(name_or_index.into()),
            ..self
        }
    }

    /// Calls `listener` with a message whenever something can't be drawn as given. For example, a texture that is
    /// larger than the device allows is scaled down.
    pub fn warnings(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            warnings: Some(Arc::new(listener)),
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
