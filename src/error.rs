//! The one error type.

use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message is meant for people, and says what to do where something can be done.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, understood or written.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1, if the file is text and one line is at fault.
        line: Option<usize>,
        /// What is wrong with it.
        cause: String,
    },
    /// An argument makes no sense, or is past a limit.
    #[error("{0}")]
    Invalid(String),
    /// A drag may not begin: the pick was refuted, or the object is locked.
    #[error("{0}")]
    Refused(String),
    /// There is no usable Vulkan device or display.
    #[error("{0}")]
    Unavailable(String),
    /// The Vulkan device or the host ran out of memory. The failed call may be tried again.
    #[error("the Vulkan device or the host is out of memory: close other programs, or use a smaller image or scene")]
    OutOfMemory,
    /// The Vulkan device was lost. Whatever owns it must be made anew; scenes are unaffected.
    #[error("the Vulkan device was lost: try again, or choose another device")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("a Vulkan call failed: {0}")]
    Vulkan(ash::vk::Result),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }
}

impl From<ash::vk::Result> for Error {
    fn from(code: ash::vk::Result) -> Self {
        use ash::vk::Result as Code;
        match code {
            Code::ERROR_OUT_OF_DEVICE_MEMORY | Code::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfMemory,
            Code::ERROR_DEVICE_LOST => Self::DeviceLost,
            other => Self::Vulkan(other),
        }
    }
}

/// Returns [`Error::Invalid`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;
