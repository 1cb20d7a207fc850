//! The files that the commands write, and NumPy's format. A failure names the file.

use std::path::{Path, PathBuf};

use truepick::glam::{DVec3, UVec2, Vec3};
use truepick::{Output, Outputs, Scene};

use crate::failure::Failure;
use crate::output::note;

/// The output for a flag, if that was given.
pub fn claim(outputs: &mut Outputs, path: &Option<PathBuf>) -> Result<Option<Output>, Failure> {
    Ok(path.as_ref().map(|path| outputs.claim(path)).transpose()?)
}

/// Saves a scene. What the format could not hold is a warning, and is also returned.
pub fn save_scene(scene: &Scene, path: &Path) -> Result<Vec<String>, Failure> {
    let lost = scene.save(path)?;
    for sentence in &lost {
        note(&format!("warning: {}: {sentence}", path.display()));
    }
    Ok(lost)
}

/// A value of a map, and what NumPy calls it.
pub trait Element: bytemuck::Pod {
    /// The kind and the size of each number.
    const DTYPE: &str;
    /// The end of the array's shape, for a value of several numbers.
    const LAST_AXIS: &str = "";
}

impl Element for u8 {
    const DTYPE: &str = "u1";
}

impl Element for u32 {
    const DTYPE: &str = "u4";
}

impl Element for i32 {
    const DTYPE: &str = "i4";
}

impl Element for f32 {
    const DTYPE: &str = "f4";
}

impl Element for Vec3 {
    const DTYPE: &str = "f4";
    const LAST_AXIS: &str = ", 3";
}

impl Element for DVec3 {
    const DTYPE: &str = "f8";
    const LAST_AXIS: &str = ", 3";
}

/// Writes a map in NumPy's format, version 1.0, if it was asked for.
pub fn write_npy<T: Element>(output: Option<Output>, size: UVec2, values: &[T]) -> Result<(), Failure> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// With the magic and this length itself, it puts the values at a multiple of 64 bytes.
    const HEADER_LENGTH: u16 = 118;
    const BYTE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

    let Some(output) = output else { return Ok(()) };
    let header = format!(
        "{{'descr': '{BYTE_ORDER}{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
        T::DTYPE,
        size.y,
        size.x,
        T::LAST_AXIS
    );
    let padded = format!("{header:<width$}\n", width = usize::from(HEADER_LENGTH) - 1);
    let values = bytemuck::cast_slice(values);
    Ok(output.write(&[MAGIC, &HEADER_LENGTH.to_le_bytes(), padded.as_bytes(), values].concat())?)
}
