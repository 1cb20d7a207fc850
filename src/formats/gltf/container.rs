//! GLB's chunks, and the files and data that URIs name. Nothing here can reach a network.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::formats::reader::read_file;
use crate::formats::{Parsed, Reader, fail, text};

const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";

/// The JSON, and a GLB's binary chunk.
pub(super) fn unpack(bytes: &[u8]) -> Parsed<(Vec<u8>, Option<Vec<u8>>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((text::unmarked(bytes)?, None));
    }
    let word = |at: usize| {
        bytes
            .get(at..)
            .and_then(<[u8]>::first_chunk)
            .map(|word| u32::from_le_bytes(*word) as usize)
            .ok_or("it is cut short")
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        fail!("it is GLB version {version}, and only 2 is read");
    }
    if length > bytes.len() {
        fail!("it is cut short: it has {} of {length} bytes", bytes.len());
    }
    let (mut at, mut json, mut binary) = (12, None, None);
    while at + 8 <= length {
        let chunk = bytes[at + 8..]
            .get(..word(at)?)
            .ok_or("it is cut short inside a chunk")?;
        json = json.or((&bytes[at + 4..at + 8] == JSON).then_some(chunk));
        binary = binary.or((&bytes[at + 4..at + 8] == BINARY).then_some(chunk));
        at += 8 + chunk.len();
    }
    // Some writers pad the JSON with zeros.
    let json = json
        .ok_or("it has no JSON chunk")?
        .split(|&byte| byte == 0)
        .next()
        .unwrap_or_default();
    Ok((text::unmarked(json)?, binary.map(Vec::from)))
}

pub(super) fn pack(mut json: Vec<u8>, mut binary: Vec<u8>) -> Parsed<Vec<u8>> {
    json.resize(json.len().next_multiple_of(4), b' ');
    binary.resize(binary.len().next_multiple_of(4), 0);
    let chunks = [(JSON, json), (BINARY, binary)]
        .into_iter()
        .filter(|(_, data)| !data.is_empty());
    let mut bytes = [&b"glTF"[..], &2u32.to_le_bytes(), &[0; 4]].concat();
    for (kind, data) in chunks {
        bytes.extend((data.len() as u32).to_le_bytes().iter().chain(kind));
        bytes.extend_from_slice(&data);
    }
    let length = u32::try_from(bytes.len()).map_err(|_| "a GLB can hold at most 4 GiB; save a scene file instead")?;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

pub(super) fn fetch(uri: &str, reader: &Reader) -> Parsed<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    if let Some(data) = uri.strip_prefix("data:") {
        return Ok(BASE64.decode(data.split_once(";base64,").ok_or("its data URI is not base64")?.1)?);
    }
    let name = percent_encoding::percent_decode_str(uri)
        .decode_utf8_lossy()
        .replace('\\', "/");
    // A leading pair of slashes names a server on Windows.
    if name.contains("://") || name.starts_with("//") {
        fail!("{uri:?} is not a local file, and nothing is fetched from a network");
    }
    read_file(&reader.beside(&name)).map_err(|fault| fault.within(format!("{name:?}")))
}
