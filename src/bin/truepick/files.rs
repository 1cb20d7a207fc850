//! The files that the commands write: PNG pictures and NumPy arrays. A failure names the file.

use std::io::Cursor;
use std::path::PathBuf;

use image::{ColorType, ImageFormat};
use truepick::glam::UVec2;
use truepick::{Output, Outputs};

use crate::failure::Failure;

/// The output for a flag, if that was given.
pub fn claim(outputs: &mut Outputs, path: &Option<PathBuf>) -> Result<Option<Output>, Failure> {
    Ok(path.as_ref().map(|path| outputs.claim(path)).transpose()?)
}

pub fn write_png(output: Output, size: UVec2, rgba: &[u8]) -> Result<(), Failure> {
    let mut png = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut png, rgba, size.x, size.y, ColorType::Rgba8, ImageFormat::Png)
        .map_err(|error| Failure::Input(format!("the picture can't be made a PNG: {error}")))?;
    Ok(output.write(png.get_ref())?)
}

/// Writes an image of little-endian four-byte values in NumPy's format, version 1.0.
pub fn write_npy(
    output: Output,
    size: UVec2,
    dtype: &str,
    values: impl Iterator<Item = [u8; 4]>,
) -> Result<(), Failure> {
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
    Ok(output.write(&bytes)?)
}
