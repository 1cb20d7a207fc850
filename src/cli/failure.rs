//! Why a command ends early, and with which exit status.
//!
//! The library's errors convert by their kind, so a command passes them on with `?`.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::error::{Error, ErrorKind};

pub enum Failure {
    /// Whoever read the output has had enough.
    PipeClosed,
    /// The answer is no: a disagreement, or nothing that may be moved.
    Negative(String),
    /// Bad usage or input. The message names the file or flag.
    Input(String),
    /// Bad input of one kind: a table whose columns are in doubt. The viewer asks for them instead.
    UnclearColumns(String),
    /// There is no usable Vulkan device or display, or the device was lost or full.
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

    /// The status that docs/cli.md gives for it.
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

/// Names the flag in the message about a bad value.
pub fn in_flag(flag: &str) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::Invalid { message: cause, .. } => Failure::Input(format!("{flag}: {cause}")),
        other => other.into(),
    }
}
