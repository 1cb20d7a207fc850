//! The files that the commands write: plain bytes, PNG pictures and NumPy arrays. A failure names the file.

use std::path::Path;

use image::{ColorType, ImageFormat};
use truepick::glam::UVec2;

use crate::failure::Failure;

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    std::fs::write(path, bytes).map_err(|error| Failure::in_file(path, error))
}

pub fn write_png(path: &Path, size: UVec2, rgba: &[u8]) -> Result<(), Failure> {
    image::save_buffer_with_format(path, rgba, size.x, size.y, ColorType::Rgba8, ImageFormat::Png)
        .map_err(|error| Failure::in_file(path, error))
}

/// Writes an image of little-endian four-byte values in NumPy's format, version 1.0.
pub fn write_npy(path: &Path, size: UVec2, dtype: &str, values: impl Iterator<Item = [u8; 4]>) -> Result<(), Failure> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// With the magic and this length itself, it puts the values at a multiple of 64 bytes.
    const HEADER_LENGTH: u16 = 118;

    let header = format!(
        "{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({}, {}), }}",
        size.y, size.x
    );
    let padded = format!("{header:<width$}\n", width = usize::from(HEADER_LENGTH) - 1);
    let mut bytes = [MAGIC, &HEADER_LENGTH.to_le_bytes(), padded.as_bytes()].concat();
    bytes.extend(values.flatten());
    write_bytes(path, &bytes)
}
