//! Encodes a point cloud's hidden points as text: one bit for each point, least significant bit first, compressed by
//! zlib and written in base64. A list of indices would be larger than the scan.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::formats::{Parsed, fail};
use crate::scene::{AtomMask, Entry};

/// Encodes a cloud's hidden points. Returns `None` if no point is hidden.
pub(super) fn write(cloud: &Entry) -> Parsed<Option<String>> {
    let Some(hidden) = cloud.look().hidden else {
        return Ok(None);
    };
    let mut bytes = vec![0u8; point_count(cloud).div_ceil(8)];
    for point in hidden.iter() {
        bytes[point as usize / 8] |= 1 << (point % 8);
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&bytes)?;
    Ok(Some(STANDARD.encode(encoder.finish()?)))
}

/// Decodes a cloud's hidden points. For a scene file of version 4 or older, pass the model's `renumbering`, which maps
/// that file's point indices to the current ones.
pub(super) fn read(text: &str, cloud: &Entry, renumbering: Option<&[Option<u32>]>) -> Parsed<AtomMask> {
    let count = renumbering.map_or(point_count(cloud), <[_]>::len);
    let expected = count.div_ceil(8);
    let mut bytes = Vec::new();
    ZlibDecoder::new(&STANDARD.decode(text)?[..])
        .take(expected as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() != expected {
        fail!("its hidden points are those of a cloud of another size");
    }
    let hidden = (0..count).filter(|point| bytes[point / 8] & (1 << (point % 8)) != 0);
    Ok(hidden
        .filter_map(|point| renumbering.map_or(Some(point as u32), |numbers| numbers[point]))
        .collect())
}

fn point_count(cloud: &Entry) -> usize {
    cloud
        .own_shape()
        .map_or(0, |shape| shape.parts[0].primitives.len() as usize)
}
