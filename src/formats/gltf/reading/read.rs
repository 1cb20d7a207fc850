//! Reads a glTF file: parses and checks its JSON, and loads its buffers and images. The model keeps all three, so that
//! saving can patch the original file.

use std::sync::OnceLock;

use serde_json::Value;

use super::accessor::Data;
use super::material::Materials;
use super::{extensions, model};
use crate::formats::gltf::container::{self, Chunks};
use crate::formats::gltf::schema::{Image, Root};
use crate::formats::gltf::writing::outside;
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::{GltfSource, Model, Space};

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let Chunks { mut json, mut binary } = container::unpack(bytes)?;
    let root = parse(&mut json)?;
    check_version(&root)?;
    extensions::check(&root, reader)?;

    let buffers = load_buffers(&root, &mut binary, reader)?;
    let files: Vec<_> = root.images.iter().map(|image| load_image_file(image, reader)).collect();
    let bitmaps = files.iter().map(|_| OnceLock::new()).collect();
    let data = Data::new(&root, &buffers);
    let model = model::build(&Materials {
        data: &data,
        reader,
        files: &files,
        bitmaps,
    })?;

    let is_buffer_read = data.into_buffers_read();
    let images = files.into_iter().map(|file| file?.ok()).collect();
    let mut source = GltfSource {
        json,
        buffers,
        images,
        notes: Vec::new(),
    };
    outside::screen(&mut source, &root, &is_buffer_read, reader);
    Ok(Model {
        gltf: Some(source),
        space: Space::GLTF,
        ..model
    })
}

/// Parses the JSON. glTF allows an integer to be written as 100.0 or 1e2, so if parsing fails, `json` is rewritten with
/// plain integers and parsed again.
fn parse(json: &mut Vec<u8>) -> Parsed<Root> {
    match serde_json::from_slice(json) {
        Ok(root) => Ok(root),
        // Report the first attempt's error, since its line and column refer to the original file.
        Err(error) => parse_with_plain_integers(json).map_err(|_| Fault::json(error)),
    }
}

fn parse_with_plain_integers(json: &mut Vec<u8>) -> serde_json::Result<Root> {
    let mut value = serde_json::from_slice(json)?;
    make_integers_plain(&mut value);
    *json = serde_json::to_vec(&value)?;
    serde_json::from_value(value)
}

fn make_integers_plain(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(make_integers_plain),
        Value::Object(object) => object.values_mut().for_each(make_integers_plain),
        _ => {
            if let Some(number) = value.as_f64()
                && f64::from(number as u32) == number
            {
                *value = (number as u32).into();
            }
        }
    }
}

fn check_version(root: &Root) -> Parsed<()> {
    if let Some(least) = &root.asset.min_version
        && least != "2.0"
    {
        fail!("it needs glTF {least:?} at least, and only 2.0 is read");
    }
    if !root.asset.version.starts_with('2') {
        fail!("its asset version is {:?}, and only glTF 2 is read", root.asset.version);
    }
    Ok(())
}

/// Each buffer's bytes, if it has any. The first without a URI takes the GLB's binary chunk.
fn load_buffers(root: &Root, binary: &mut Option<Vec<u8>>, reader: &Reader) -> Parsed<Vec<Option<Vec<u8>>>> {
    let mut buffers = Vec::new();
    for (index, buffer) in root.buffers.iter().enumerate() {
        let bytes = if buffer.extensions.meshopt.fallback {
            None
        } else if let Some(uri) = &buffer.uri {
            Some(container::fetch(uri, reader).map_err(|fault| fault.within(format!("buffer {index}")))?)
        } else {
            binary.take()
        };
        if let Some(bytes) = &bytes
            && bytes.len() < buffer.byte_length
        {
            fail!(
                "buffer {index} is cut short: it has {} of {} bytes",
                bytes.len(),
                buffer.byte_length
            );
        }
        buffers.push(bytes);
    }
    Ok(buffers)
}

/// Loads an image's external file. Returns `None` if the image is embedded in the glTF.
fn load_image_file(image: &Image, reader: &Reader) -> Option<Parsed<Vec<u8>>> {
    match &image.uri {
        Some(uri) if !uri.starts_with("data:") => Some(container::fetch(uri, reader)),
        _ => None,
    }
}
