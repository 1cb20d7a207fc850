//! Decompressing `.gz` files of any format, and the limit on how far any compressed data may expand.

use std::io::Read;
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::fault::{Fault, Parsed, fail};
use super::paths::extension;

/// The largest file that is read, in bytes. The limit also applies after decompression.
pub(super) const MAX_FILE: u64 = 16 << 30;
/// Compressed data may expand to `FREE_EXPANSION` bytes, or to `MAX_EXPANSION` times its size if that is more. Real
/// models expand by a factor of 3 to 20.
const FREE_EXPANSION: u64 = 256 << 20;
const MAX_EXPANSION: u64 = 100;

const MAGIC: [u8; 2] = [0x1f, 0x8b];
/// How many bytes are decompressed between checks of the limit.
const STEP: u64 = 1 << 20;

pub(crate) fn check_expansion(compressed: u64, expanded: u64) -> Parsed<()> {
    if expanded
        > FREE_EXPANSION
            .max(compressed.saturating_mul(MAX_EXPANSION))
            .min(MAX_FILE)
    {
        fail!(
            "it expands past the limit of {} MiB or {MAX_EXPANSION} times its size, and {} GiB at most",
            FREE_EXPANSION >> 20,
            MAX_FILE >> 30
        );
    }
    Ok(())
}

/// Decompresses a `.gz` file. Any other file is returned unchanged, as is a `.gz` that a browser has already
/// decompressed without renaming it.
pub(crate) fn expand(path: &Path, bytes: Vec<u8>) -> Parsed<Vec<u8>> {
    if extension(path) != "gz" || !bytes.starts_with(&MAGIC) {
        return Ok(bytes);
    }
    let mut expanded = Vec::new();
    let mut rest = &bytes[..];
    // Concatenated gzip files have several members. A file that was written in blocks has zeros after the last one.
    while rest.iter().any(|&byte| byte != 0) {
        let mut member = GzDecoder::new(rest);
        loop {
            let step = (&mut member).take(STEP).read_to_end(&mut expanded);
            if step.map_err(|error| Fault::from(error).within("it can't be expanded"))? == 0 {
                break;
            }
            let consumed = bytes.len() - member.get_ref().len();
            check_expansion(consumed as u64, expanded.len() as u64)?;
        }
        rest = member.into_inner();
    }
    expanded.shrink_to_fit();
    Ok(expanded)
}
