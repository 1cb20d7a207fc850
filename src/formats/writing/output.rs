//! The one way in which files are written: whole or not at all, and never over an input or another output.

use std::fs::{File, Permissions};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::{ColorType, ImageFormat};

use crate::error::Result;
use crate::formats::reading::paths::real;
use crate::formats::{Fault, Parsed, fail};
use crate::scene::Scene;

/// The files that one job may write: any but those that it read, and each only once.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outputs {
    /// With their links followed, so that two names of one file are equal.
    inputs: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

impl Scene {
    /// The outputs of a job on this scene. They spare all that it was read from, down to its buffers and textures.
    pub(crate) fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        for file in &self.files {
            outputs.spare(&file.path);
        }
        outputs
    }
}

impl Outputs {
    /// Names one more input.
    pub fn spare(&mut self, input: impl AsRef<Path>) {
        // What is not there can't be lost.
        if let Ok(path) = input.as_ref().canonicalize() {
            self.inputs.push(path);
        }
    }

    /// Takes a path for an output. Claim all before writing any, so that a mistake leaves nothing half done.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if it is an input or was claimed before, or if its folder does not exist.
    pub fn claim(&mut self, path: impl AsRef<Path>) -> Result<Output> {
        let given = path.as_ref();
        let real = self.take(given).map_err(|fault| fault.in_file(given))?;
        Ok(Output {
            given: given.into(),
            real,
        })
    }

    fn take(&mut self, path: &Path) -> Parsed<PathBuf> {
        if is_stream(path) {
            return Ok(path.into());
        }
        let path = real(path).map_err(|fault| fault.within("its folder can't be used"))?;
        if self.inputs.contains(&path) {
            fail!("it is one of the files that were read, and would be lost; choose another name");
        }
        if self.claimed.contains(&path) {
            fail!("it is named for two outputs");
        }
        self.claimed.push(path.clone());
        Ok(path)
    }
}

/// A file that may be written.
#[derive(Debug)]
pub(crate) struct Output {
    given: PathBuf,
    pub(crate) real: PathBuf,
}

impl Output {
    /// Writes all the bytes to the disk. A failure, or a kill, leaves an old file whole.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the file can't be written.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        replace(&self.real, bytes).map_err(|error| Fault::io(error).in_file(&self.given))
    }

    /// The same for a picture, as PNG. It has four bytes a pixel, row by row from the top.
    ///
    /// # Errors
    /// As [`write`](Self::write), and if the bytes don't fit the size.
    pub fn write_png(self, size: UVec2, rgba: &[u8]) -> Result<()> {
        let bytes = png(size, rgba).map_err(|fault| fault.in_file(&self.given))?;
        self.write(&bytes)
    }
}

/// A scene in some format.
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    /// What the format could not hold, a sentence each.
    pub lost: Vec<String>,
}

pub(crate) fn png(size: UVec2, rgba: &[u8]) -> Parsed<Vec<u8>> {
    if rgba.len() as u128 != 4 * u128::from(size.x) * u128::from(size.y) {
        fail!("the picture's bytes don't fit its size");
    }
    let mut png = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut png, rgba, size.x, size.y, ColorType::Rgba8, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// Whether it is a pipe or a device, which holds nothing to lose and can't be renamed over.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Writes beside the file and renames.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    if is_stream(path) {
        return std::fs::write(path, bytes);
    }
    let permissions = path.metadata().map(|old| old.permissions()).ok();
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(std::io::Error::other("the file is read-only"));
    }
    let mut file = tempfile::Builder::new()
        .prefix(".truepick")
        .make_in(path.with_file_name(""), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}
