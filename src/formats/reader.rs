//! What every reader shares: its file, its faults, its warnings and its progress.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Error;
use crate::scene::material::Bitmap;

const MAX_FILE: u64 = 16 << 30;
const MAX_TEXTURE: u32 = 16_384;

/// What is wrong with a file.
#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

pub(super) type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub fn in_file(self, path: &Path) -> Error {
        Error::File {
            path: path.into(),
            line: self.line,
            cause: self.cause,
        }
    }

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
        let (text, line) = (error.to_string(), error.line());
        let cause = text.replace(&format!(" at line {line} column "), " at column ");
        Self {
            line: (line > 0).then_some(line),
            cause: if error.is_data() {
                cause
            } else {
                format!("not valid JSON: {cause}")
            },
        }
    }
}

impl<T: std::fmt::Display> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self {
            line: None,
            cause: cause.to_string(),
        }
    }
}

/// Returns a fault with the formatted cause.
macro_rules! fail {
    ($($cause:tt)+) => { return Err($crate::formats::Fault::from(format!($($cause)+))) };
}
pub(super) use fail;

pub(super) fn read_file(path: &Path) -> Parsed<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        fail!("it is not a plain file");
    }
    if metadata.len() > MAX_FILE {
        fail!("it is larger than the limit of {} GiB", MAX_FILE >> 30);
    }
    Ok(std::fs::read(path)?)
}

pub(super) struct Reader<'a> {
    pub path: &'a Path,
    /// Takes the share that is done, from 0 to 1.
    pub progress: &'a (dyn Fn(f32) + Sync),
    warnings: Mutex<Vec<String>>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a Path, progress: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self {
            path,
            progress,
            warnings: Mutex::default(),
        }
    }

    /// Each names the file.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn warn(&self, warning: impl std::fmt::Display) {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(format!("{}: {warning}", self.path.display()));
    }

    /// Reports how much is parsed. The rest of the time goes to the hierarchy.
    pub fn parsed(&self, done: usize, all: usize) {
        (self.progress)(0.7 * done as f32 / all.max(1) as f32);
    }

    /// A file that this one names. Windows programs write backslashes.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name.replace('\\', "/"))
    }

    /// A texture's texels, or `None` with a warning.
    pub fn bitmap(&self, name: &str, bytes: Parsed<impl AsRef<[u8]>>) -> Option<Arc<Bitmap>> {
        let decoded = bytes.and_then(|bytes| {
            let mut reader = image::ImageReader::new(Cursor::new(bytes.as_ref()));
            // TGA has no signature.
            reader.set_format(image::ImageFormat::Tga);
            let mut limits = image::Limits::no_limits();
            (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
                (Some(MAX_TEXTURE), Some(MAX_TEXTURE), Some(1 << 30));
            reader.limits(limits);
            let image = reader.with_guessed_format()?.decode()?.into_rgba8();
            if image.is_empty() {
                fail!("it has no pixels");
            }
            Ok(Arc::new(Bitmap {
                size: image.dimensions().into(),
                texels: image.into_raw(),
            }))
        });
        decoded
            .inspect_err(|fault| self.warn(format!("texture {name:?} is left out: {}", fault.cause)))
            .ok()
    }
}
