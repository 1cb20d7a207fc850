//! Why a command ends early, and with which status.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use truepick::Error;

use crate::output::note;

pub type Done<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// Whoever read the output has had enough.
    PipeClosed,
    /// The answer is no: a disagreement, or nothing that may be moved.
    Negative(String),
    Input(String),
    Device(String),
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::PipeClosed => return ExitCode::SUCCESS,
            Self::Negative(message) => (1, message),
            Self::Input(message) => (2, message),
            Self::Device(message) => (3, message),
        };
        note(&message);
        status.into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(_) => Self::Negative(error.to_string()),
            Error::File { .. } | Error::Invalid(_) => Self::Input(error.to_string()),
            _ => Self::Device(error.to_string()),
        }
    }
}

/// Names the flag in the message about a bad value.
pub fn in_flag(flag: &str) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::Invalid(cause) => Failure::Input(format!("{flag}: {cause}")),
        other => other.into(),
    }
}
