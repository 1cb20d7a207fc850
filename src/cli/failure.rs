//! Why a command ends early, and with which exit status.
//!
//! The library's errors convert by their kind, so a command passes them on with `?`.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::error::{Error, ErrorKind};

pub enum Failure {
    /// Standard output was closed by its reader, as `head` does. This is not an error.
    PipeClosed,
    /// The command ran, but its result is negative: for example a disagreement, or nothing that may be moved.
    Negative(String),
    /// Bad usage or input. The message names the file or flag.
    Input(String),
    /// A table's columns could not be identified. This is bad input, but the viewer asks the user for them instead.
    UnclearColumns(String),
    /// There is no usable Vulkan device or display, or the device was lost or ran out of memory.
    Device(String),
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// What to tell the user, if anything.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::PipeClosed => None,
            Self::Negative(message) | Self::Input(message) | Self::UnclearColumns(message) | Self::Device(message) => {
                Some(message)
            }
        }
    }

    /// The exit status for this failure, as listed in docs/cli.md.
    pub fn exit_status(&self) -> ExitCode {
        match self {
            Self::PipeClosed => ExitCode::SUCCESS,
            Self::Negative(_) => ExitCode::from(1),
            Self::Input(_) | Self::UnclearColumns(_) => ExitCode::from(2),
            Self::Device(_) => ExitCode::from(3),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused { .. } => Self::Negative(error.to_string()),
            Error::File {
                kind: ErrorKind::UnclearColumns,
                ..
            } => Self::UnclearColumns(error.to_string()),
            Error::File { .. } | Error::Invalid { .. } => Self::Input(error.to_string()),
            _ => Self::Device(error.to_string()),
        }
    }
}

/// Returns an error converter that puts the flag's name in front of a message about an invalid value.
pub fn in_flag(flag: &str) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::Invalid { message: cause, .. } => Failure::Input(format!("{flag}: {cause}")),
        other => other.into(),
    }
}
