//! Packs and unpacks GLB chunks, and loads the local files and inline data that URIs refer to. Nothing here can reach a
//! network.
//!
//! A GLB is a header (magic, version, length) and then chunks (length, kind, data), all in words of four bytes.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::formats::reading::text;
use crate::formats::{Parsed, Reader, fail};

const MAGIC: &[u8; 4] = b"glTF";
const VERSION_OFFSET: usize = 4;
const LENGTH_OFFSET: usize = 8;
const HEADER_SIZE: usize = 12;

const CHUNK_KIND_OFFSET: usize = 4;
const CHUNK_HEADER_SIZE: usize = 8;
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";

pub(super) struct Chunks {
    pub json: Vec<u8>,
    /// The binary chunk. Only a GLB can have one.
    pub binary: Option<Vec<u8>>,
}

/// Splits a GLB into its JSON and binary chunks. Any other file is treated as plain JSON.
pub(super) fn unpack(mut bytes: Vec<u8>) -> Parsed<Chunks> {
    if !bytes.starts_with(MAGIC) {
        return Ok(Chunks {
            json: text::into_unmarked(bytes)?,
            binary: None,
        });
    }
    let version = word_at(&bytes, VERSION_OFFSET)?;
    let length = word_at(&bytes, LENGTH_OFFSET)?;
    if version != 2 {
        fail!("it is GLB version {version}, and only 2 is read");
    }
    if length > bytes.len() {
        fail!("it is cut short: it has {} of {length} bytes", bytes.len());
    }
    let mut json = None;
    let mut binary = None;
    let mut offset = HEADER_SIZE;
    while offset + CHUNK_HEADER_SIZE <= length {
        let data_offset = offset + CHUNK_HEADER_SIZE;
        let Some(data) = bytes[data_offset..].get(..word_at(&bytes, offset)?) else {
            fail!("it is cut short inside a chunk");
        };
        let kind = &bytes[offset + CHUNK_KIND_OFFSET..data_offset];
        if kind == JSON && json.is_none() {
            json = Some(data);
        }
        if kind == BINARY && binary.is_none() {
            binary = Some(data_offset..data_offset + data.len());
        }
        offset = data_offset + data.len();
    }
    let padded = json.ok_or("it has no JSON chunk")?;
    // Some writers pad the JSON with zeros.
    let json = padded.split(|&byte| byte == 0).next().unwrap_or_default();
    let json = text::unmarked(json)?;
    // The binary chunk is most of the file, so reuse the file's allocation instead of making a second one.
    let binary = binary.map(|range| {
        bytes.truncate(range.end);
        bytes.drain(..range.start);
        bytes
    });
    Ok(Chunks { json, binary })
}

fn word_at(bytes: &[u8], offset: usize) -> Parsed<usize> {
    match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        Some(word) => Ok(u32::from_le_bytes(*word) as usize),
        None => fail!("it is cut short"),
    }
}

pub(super) fn pack(mut json: Vec<u8>, mut binary: Vec<u8>) -> Parsed<Vec<u8>> {
    json.resize(json.len().next_multiple_of(4), b' ');
    binary.resize(binary.len().next_multiple_of(4), 0);
    let mut bytes = MAGIC.to_vec();
    bytes.extend(2u32.to_le_bytes());
    bytes.resize(HEADER_SIZE, 0);
    for (kind, data) in [(JSON, json), (BINARY, binary)] {
        if !data.is_empty() {
            bytes.extend((data.len() as u32).to_le_bytes());
            bytes.extend(kind);
            bytes.extend_from_slice(&data);
        }
    }
    let length = u32::try_from(bytes.len()).map_err(|_| "a GLB can hold at most 4 GiB; save a scene file instead")?;
    bytes[LENGTH_OFFSET..HEADER_SIZE].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

/// The relative path that a URI stands for.
pub(super) fn local_name(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri)
        .decode_utf8_lossy()
        .replace('\\', "/")
}

/// The bytes of a data URI, or of a local file.
pub(super) fn fetch(uri: &str, reader: &Reader) -> Parsed<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    if let Some(data) = uri.strip_prefix("data:") {
        let (_media_type, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
        return Ok(BASE64.decode(encoded)?);
    }
    let name = local_name(uri);
    // A leading pair of slashes names a server on Windows.
    if name.contains("://") || name.starts_with("//") {
        fail!("{uri:?} is not a local file, and nothing is fetched from a network");
    }
    reader
        .read(&reader.beside(&name))
        .map_err(|fault| fault.within(format!("{name:?}")))
}
