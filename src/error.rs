//! The one error type, and its kinds.

use std::fmt::Display;
use std::path::PathBuf;

use glam::UVec2;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const GONE: &str = "the object is not in this scene";

/// What went wrong. The message is meant for people, and suggests a remedy where there is one. Programs should match on
/// [`kind`](Self::kind) instead.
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
        /// What is wrong with the file.
        cause: String,
        /// [`ErrorKind::FileNotFound`], [`ErrorKind::FileAccess`], [`ErrorKind::UnknownFormat`],
        /// [`ErrorKind::BadFile`] or [`ErrorKind::UnclearColumns`].
        kind: ErrorKind,
    },
    /// An argument makes no sense, or is past a limit.
    #[error("{message}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, for people.
        message: String,
        /// [`ErrorKind::NoSuchObject`], [`ErrorKind::OutsideImage`] or [`ErrorKind::Invalid`].
        kind: ErrorKind,
    },
    /// A drag or a measurement was refused, for example because its pick was refuted or its object is locked.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// Why it was refused, for people.
        message: String,
        /// [`ErrorKind::Refuted`], [`ErrorKind::Locked`], [`ErrorKind::NoSuchObject`] or [`ErrorKind::Invalid`].
        kind: ErrorKind,
    },
    /// There is no usable Vulkan device or display.
    #[error("{0}")]
    Unavailable(String),
    /// The Vulkan device or the host ran out of memory. The failed call may be tried again.
    #[error("the Vulkan device or the host is out of memory: close other programs, or use a smaller image or scene")]
    OutOfMemory,
    /// The Vulkan device was lost. Recreate whatever owns the device, such as the `Picker`. Scenes are unaffected.
    #[error("the Vulkan device was lost: try again, or choose another device")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("a Vulkan call failed: {0}")]
    Vulkan(ash::vk::Result),
}

/// The category of an [`Error`], for programs that handle some errors differently from others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file does not exist, or another file that it refers to does not.
    FileNotFound,
    /// The system would not let a file be read or written.
    FileAccess,
    /// A file's extension is not that of a format that truepick can read or, when saving, write.
    UnknownFormat,
    /// A file's contents are invalid or exceed a limit, or its format can't hold what was to be saved.
    BadFile,
    /// A table does not say which of its columns are x, y and z. Name them with `OpenOptions::columns`.
    UnclearColumns,
    /// An object is not in the scene.
    NoSuchObject,
    /// A pixel is not in the image.
    OutsideImage,
    /// An object may not be dragged, since it is locked.
    Locked,
    /// A pick may not be used, since it was refuted.
    Refuted,
    /// Any other argument makes no sense, or is past a limit.
    Invalid,
    /// See [`Error::Unavailable`].
    Unavailable,
    /// See [`Error::OutOfMemory`].
    OutOfMemory,
    /// See [`Error::DeviceLost`].
    DeviceLost,
    /// See [`Error::Vulkan`].
    Vulkan,
}

impl Error {
    /// The category of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File { kind, .. } | Self::Invalid { kind, .. } | Self::Refused { kind, .. } => *kind,
            Self::Unavailable(_) => ErrorKind::Unavailable,
            Self::OutOfMemory => ErrorKind::OutOfMemory,
            Self::DeviceLost => ErrorKind::DeviceLost,
            Self::Vulkan(_) => ErrorKind::Vulkan,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid {
            message: message.into(),
            kind: ErrorKind::Invalid,
        }
    }

    pub(crate) fn refused(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::Refused {
            message: message.into(),
            kind,
        }
    }

    /// The error for editing an object that is not in the scene.
    pub(crate) fn gone() -> Self {
        Self::Invalid {
            message: GONE.into(),
            kind: ErrorKind::NoSuchObject,
        }
    }

    /// The error for dragging or measuring an object that is not in the scene.
    pub(crate) fn refused_as_gone() -> Self {
        Self::refused(ErrorKind::NoSuchObject, GONE)
    }

    pub(crate) fn refuted(reason: impl Display) -> Self {
        Self::refused(ErrorKind::Refuted, format!("the pick was refuted: {reason}"))
    }

    pub(crate) fn locked(label: &str) -> Self {
        Self::refused(ErrorKind::Locked, format!("{label:?} is locked"))
    }

    pub(crate) fn outside(pixel: UVec2, size: UVec2) -> Self {
        Self::Invalid {
            message: format!(
                "pixel {},{} is outside the {}x{} image",
                pixel.x, pixel.y, size.x, size.y
            ),
            kind: ErrorKind::OutsideImage,
        }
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
            return Err($crate::Error::invalid(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;
