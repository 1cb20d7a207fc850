//! How a reader fails. A fault starts as a bare cause, and gains its part, line and file on the way out:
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

    /// The same as a fault of the file that named this one.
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

    /// For what the file system says.
    pub fn io(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::of_kind(ErrorKind::FileNotFound, error),
            _ => Self::of_kind(ErrorKind::FileAccess, error),
        }
    }

    /// Says which line is meant, unless that is known already.
    pub fn at(self, line: usize) -> Self {
        Self {
            line: self.line.or(Some(line)),
            ..self
        }
    }

    /// Says which part of the file is meant.
    pub fn within(self, part: impl std::fmt::Display) -> Self {
        Self {
            cause: format!("{part}: {}", self.cause),
            ..self
        }
    }

    pub fn json(error: serde_json::Error) -> Self {
        let line = error.line();
        // The line has a field of its own.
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

/// Returns a fault with the formatted cause, and `as` a kind if that is not `BadFile`.
macro_rules! fail {
    (as $kind:ident, $($cause:tt)+) => {
        return Err($crate::formats::Fault::of_kind($crate::error::ErrorKind::$kind, format!($($cause)+)))
    };
    ($($cause:tt)+) => { return Err($crate::formats::Fault::from(format!($($cause)+))) };
}
pub(crate) use fail;
