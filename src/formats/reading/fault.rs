//! The error type of the readers. A fault starts as a bare cause. As it propagates, callers add which part of the file
//! it concerns, the line and the path:
//!
//! ```text
//! text::point(&mut words).map_err(|fault| fault.within("a vertex").at(line))?
//! ```

use std::path::Path;

use crate::error::{Error, ErrorKind};

/// What is wrong with a file.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
    pub kind: ErrorKind,
}

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub fn in_file(self, path: &Path) -> Error {
        Error::File {
            path: path.into(),
            line: self.line,
            cause: self.cause,
            kind: self.kind,
        }
    }

    /// Turns a fault in the file at `path` into a fault of the file that refers to it, such as a scene file. The path
    /// and line become part of the cause.
    pub fn in_named_file(self, path: &Path) -> Self {
        Self::of_kind(self.kind, self.in_file(path))
    }

    pub fn of_kind(kind: ErrorKind, cause: impl std::fmt::Display) -> Self {
        Self {
            line: None,
            cause: cause.to_string(),
            kind,
        }
    }

    /// Converts an I/O error to a fault of the kind `FileNotFound` or `FileAccess`.
    pub fn io(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::of_kind(ErrorKind::FileNotFound, error),
            _ => Self::of_kind(ErrorKind::FileAccess, error),
        }
    }

    /// Sets the line number, unless the fault already has one.
    pub fn at(self, line: usize) -> Self {
        Self {
            line: self.line.or(Some(line)),
            ..self
        }
    }

    /// Prefixes the cause with the part of the file that it concerns, such as "a vertex".
    pub fn within(self, part: impl std::fmt::Display) -> Self {
        Self {
            cause: format!("{part}: {}", self.cause),
            ..self
        }
    }

    pub fn json(error: serde_json::Error) -> Self {
        let line = error.line();
        // Remove the line number from serde's message, since `Fault` has a field for it.
        let mut cause = error
            .to_string()
            .replace(&format!(" at line {line} column "), " at column ");
        if !error.is_data() {
            cause = format!("not valid JSON: {cause}");
        }
        Self {
            line: (line > 0).then_some(line),
            ..cause.into()
        }
    }
}

impl<T: std::fmt::Display> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self::of_kind(ErrorKind::BadFile, cause)
    }
}

/// Returns early with a fault whose cause is the formatted text. The kind is `BadFile`, unless one is given as in
/// `fail!(as FileNotFound, "…")`.
macro_rules! fail {
    (as $kind:ident, $($cause:tt)+) => {
        return Err($crate::formats::Fault::of_kind($crate::error::ErrorKind::$kind, format!($($cause)+)))
    };
    ($($cause:tt)+) => { return Err($crate::formats::Fault::from(format!($($cause)+))) };
}
pub(crate) use fail;
