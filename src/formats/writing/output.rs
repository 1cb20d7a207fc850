//! All output files are written through this module: atomically, and never over an input or another output.

use std::fs::{File, Permissions};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::{ColorType, ImageFormat};

use crate::error::Result;
use crate::formats::reading::paths::real;
use crate::formats::{Fault, Parsed, fail};
use crate::scene::Scene;

/// Tracks which files one job may write. It may not overwrite a file that it read, or write one file twice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outputs {
    /// The input files, with symbolic links resolved so that two paths to one file compare equal.
    inputs: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

impl Scene {
    /// Makes an `Outputs` that protects every file that this scene was read from, including buffers and textures.
    pub(crate) fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        for file in &self.files {
            outputs.spare(&file.path);
        }
        outputs
    }
}

impl Outputs {
    /// Protects an input file from being overwritten.
    pub fn spare(&mut self, input: impl AsRef<Path>) {
        // A file that does not exist needs no protection.
        if let Ok(path) = input.as_ref().canonicalize() {
            self.inputs.push(path);
        }
    }

    /// Reserves a path for an output. Claim all paths before writing any, so that a bad path leaves nothing half done.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the path is an input or already claimed, or if its folder does not exist.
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
    /// Writes the file atomically. If writing fails or the process is killed, an existing file is left intact.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the file can't be written.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        replace(&self.real, bytes).map_err(|error| Fault::io(error).in_file(&self.given))
    }

    /// Writes an image atomically, as PNG. `rgba` has four bytes a pixel, row by row from the top.
    ///
    /// # Errors
    /// Fails as [`write`](Self::write) does, and also if the length of `rgba` does not match `size`.
    pub fn write_png(self, size: UVec2, rgba: &[u8]) -> Result<()> {
        let bytes = png(size, rgba).map_err(|fault| fault.in_file(&self.given))?;
        self.write(&bytes)
    }
}

/// A scene encoded in some file format.
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    /// One sentence for each thing that the format could not hold.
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

/// Whether a path is a pipe or a device, which has no contents to lose and can't be replaced by renaming.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Writes a temporary file in the same folder, and renames it to `path`. A pipe or a device is written directly.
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
