//! The files that the commands write, and NumPy's format. A failure names the file.

use std::path::PathBuf;

use truepick::glam::UVec2;
use truepick::{Output, Outputs};

use crate::failure::Failure;

/// The output for a flag, if that was given.
pub fn claim(outputs: &mut Outputs, path: &Option<PathBuf>) -> Result<Option<Output>, Failure> {
    Ok(path.as_ref().map(|path| outputs.claim(path)).transpose()?)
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
