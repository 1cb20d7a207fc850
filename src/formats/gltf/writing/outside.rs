//! Files that a glTF names outside its own folder.
//!
//! A saved GLB embeds the glTF's buffers and images, and may be shared with others. A downloaded model must not be able
//! to leak a private file by referring to it. So from outside the folder, only images that decode and buffers that the
//! geometry reads are embedded.

use std::path::Path;

use crate::formats::Reader;
use crate::formats::gltf::container::local_name;
use crate::formats::gltf::schema::Root;
use crate::formats::reading::reader::decode_image;
use crate::scene::GltfSource;

/// Removes from `source` the outside files that must not be embedded, and records in `source.notes` what happened to
/// each outside file.
pub(crate) fn screen(source: &mut GltfSource, root: &Root, is_buffer_read: &[bool], reader: &Reader) {
    let mut note = |uri: &str, fate: &str| {
        source
            .notes
            .push(format!("{uri:?} lies outside the model's folder, and {fate}"))
    };
    for ((buffer, bytes), &is_read) in root.buffers.iter().zip(&mut source.buffers).zip(is_buffer_read) {
        if let Some(bytes) = bytes
            && let Some(uri) = outside(buffer.uri.as_deref(), reader)
        {
            if is_read {
                bytes.truncate(buffer.byte_length);
                note(uri, "is taken along, since the geometry reads it");
            } else {
                // Zero the buffer instead of dropping it, so that its buffer views stay valid.
                bytes.fill(0);
                note(uri, "is replaced by zeros, since no geometry reads it");
            }
        }
    }
    for (image, file) in root.images.iter().zip(&mut source.images) {
        if let Some(bytes) = file
            && let Some(uri) = outside(image.uri.as_deref(), reader)
        {
            if decode_image(bytes).is_ok() {
                note(uri, "is taken along as an image");
            } else {
                *file = None;
                note(uri, "is left out, since it does not decode as an image");
            }
        }
    }
}

/// Returns the URI if it names a file outside the model's folder, after resolving symbolic links.
fn outside<'a>(uri: Option<&'a str>, reader: &Reader) -> Option<&'a str> {
    let uri = uri.filter(|uri| !uri.starts_with("data:"))?;
    let real = |name: &str| Path::new(".").join(reader.beside(name)).canonicalize();
    let is_inside = matches!((real(&local_name(uri)), real("")), (Ok(file), Ok(folder)) if file.starts_with(&folder));
    (!is_inside).then_some(uri)
}
