//! A GLB that is being written: raw JSON, and one binary chunk.
//!
//! A document starts empty, or from a file that was read. The JSON keeps the order of its keys, so whatever is not
//! edited stays as it was.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};

use super::decompose::{decompose, split_shear};
use crate::formats::Parsed;
use crate::formats::gltf::codes::component;
use crate::formats::gltf::container;
use crate::scene::{Decomposed, GltfSource};

/// The parts of a buffer view that can name a buffer, as JSON pointers.
const BUFFER_REFERENCES: [&str; 3] = [
    "",
    "/extensions/EXT_meshopt_compression",
    "/extensions/KHR_meshopt_compression",
];

pub(super) struct Document {
    pub json: Value,
    binary: Vec<u8>,
}

/// Where one of the source file's buffers is in the output.
struct BufferPlace {
    buffer: usize,
    offset: usize,
}

/// Replaces a node's transform. Parts that have their default value are left out.
fn set_transform(node: &mut Value, transform: Decomposed) {
    let Decomposed {
        scale,
        rotation,
        translation,
    } = transform;
    set(node, "matrix", None);
    set(
        node,
        "translation",
        (translation != DVec3::ZERO).then(|| json!(translation.to_array())),
    );
    set(
        node,
        "rotation",
        (rotation != DQuat::IDENTITY).then(|| json!(rotation.to_array())),
    );
    set(node, "scale", (scale != DVec3::ONE).then(|| json!(scale.to_array())));
}

/// Sets a list of node indices. An empty list removes the key instead, since glTF allows no empty arrays.
pub(super) fn set_nodes(object: &mut Value, key: &str, nodes: &[usize]) {
    set(object, key, (!nodes.is_empty()).then(|| json!(nodes)));
}

/// Sets or removes a key of an object.
pub(crate) fn set(object: &mut Value, key: &str, value: Option<Value>) {
    match (object.as_object_mut(), value) {
        (Some(object), Some(value)) => _ = object.insert(key.into(), value),
        (Some(object), None) => _ = object.shift_remove(key),
        (None, _) => {}
    }
}

impl Document {
    pub fn new() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0", "generator": "truepick"}, "buffers": [{}]}),
            binary: Vec::new(),
        }
    }

    /// Starts a document from a glTF that was read, and moves all its buffers and images into the binary chunk.
    pub fn of(source: &GltfSource) -> Parsed<Self> {
        let mut document = Self {
            json: serde_json::from_slice(&source.json)?,
            binary: Vec::new(),
        };
        let places = document.merge_buffers(source);
        document.redirect_views(&places);
        for (index, bytes) in source.images.iter().enumerate() {
            if let Some(bytes) = bytes {
                document.embed_image(index, bytes);
            }
        }
        Ok(document)
    }

    /// Merges all buffers that have data into buffer 0. Buffers without data are listed after it. Returns the new place
    /// of each source buffer.
    fn merge_buffers(&mut self, source: &GltfSource) -> Vec<BufferPlace> {
        let old_buffers = std::mem::take(self.list("buffers"));
        let merged = match source.buffers.iter().position(Option::is_some) {
            Some(first) => old_buffers[first].clone(),
            None => json!({}),
        };
        let mut buffers = vec![merged];
        let mut places = Vec::new();
        for (bytes, buffer) in source.buffers.iter().zip(old_buffers) {
            if let Some(bytes) = bytes {
                places.push(BufferPlace {
                    buffer: 0,
                    offset: self.append(bytes),
                });
            } else {
                places.push(BufferPlace {
                    buffer: buffers.len(),
                    offset: 0,
                });
                buffers.push(buffer);
            }
        }
        // meshopt's uncompressed fallback data is not saved, so the extension becomes required.
        for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
            if buffers
                .iter()
                .any(|buffer| buffer["extensions"][name]["fallback"] == true)
            {
                self.declare("extensionsRequired", name);
            }
        }
        for buffer in &mut buffers {
            set(buffer, "uri", None);
        }
        *self.list("buffers") = buffers;
        places
    }

    fn redirect_views(&mut self, places: &[BufferPlace]) {
        let Some(views) = self.json["bufferViews"].as_array_mut() else {
            return;
        };
        for view in views {
            for pointer in BUFFER_REFERENCES {
                if let Some(reference) = view.pointer_mut(pointer)
                    && let Some(old_buffer) = reference["buffer"].as_u64()
                    && let Some(place) = places.get(old_buffer as usize)
                {
                    reference["buffer"] = json!(place.buffer);
                    if place.offset > 0 {
                        let old_offset = reference["byteOffset"].as_u64().unwrap_or(0);
                        reference["byteOffset"] = json!(old_offset.saturating_add(place.offset as u64));
                    }
                }
            }
        }
    }

    fn embed_image(&mut self, index: usize, bytes: &[u8]) {
        let view = self.view(bytes, None);
        // KTX2 is the only glTF image format that the `image` crate doesn't recognise.
        let mime_type = image::guess_format(bytes).map_or("image/ktx2", |format| format.to_mime_type());
        let image = &mut self.json["images"][index];
        set(image, "uri", None);
        set(image, "bufferView", Some(json!(view)));
        set(image, "mimeType", Some(json!(mime_type)));
    }

    /// One of glTF's top-level lists, which is made if it is missing.
    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        match &mut self.json[name] {
            Value::Array(list) => list,
            other => {
                *other = json!([]);
                other.as_array_mut().expect("it was just made a list")
            }
        }
    }

    /// Adds an extension to `list` (`extensionsUsed` or `extensionsRequired`), unless it is already there.
    pub fn declare(&mut self, list: &str, extension: &str) {
        if !self.list(list).iter().any(|name| name == extension) {
            self.push(list, extension.into());
        }
    }

    /// Adds to one of glTF's lists, and returns the index.
    pub fn push(&mut self, name: &str, value: Value) -> usize {
        self.list(name).push(value);
        self.list(name).len() - 1
    }

    /// Adds to the binary chunk, and returns the offset.
    fn append(&mut self, bytes: &[u8]) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.binary.extend_from_slice(bytes);
        self.binary.len() - bytes.len()
    }

    /// Adds a buffer view of these bytes, and returns its index.
    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let offset = self.append(bytes);
        let mut view = json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()});
        set(&mut view, "target", target.map(Value::from));
        self.push("bufferViews", view)
    }

    /// Overwrites a buffer view's bytes in place. Returns false, and changes nothing, unless the view is in the binary
    /// chunk, has no extensions, and is exactly as long as `bytes`.
    pub fn overwrite_view(&mut self, index: usize, bytes: &[u8]) -> bool {
        let view = &self.json["bufferViews"][index];
        let fits = view["buffer"] == 0 && view["byteLength"] == bytes.len() && view["extensions"].is_null();
        let offset = view["byteOffset"].as_u64().unwrap_or(0) as usize;
        match self.binary.get_mut(offset..offset.saturating_add(bytes.len())) {
            Some(old) if fits => {
                old.copy_from_slice(bytes);
                true
            }
            _ => false,
        }
    }

    /// Adds an accessor of vectors, and returns its index.
    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(rows.as_flattened()), target);
        let column = |column: usize| rows.iter().map(move |row| row[column]);
        let min: Vec<_> = (0..N)
            .map(|index| column(index).reduce(f32::min).map(f64::from))
            .collect();
        let max: Vec<_> = (0..N)
            .map(|index| column(index).reduce(f32::max).map(f64::from))
            .collect();
        let accessor = json!({
            "bufferView": view,
            "componentType": component::FLOAT,
            "count": rows.len(),
            "type": format!("VEC{N}"),
            "min": min,
            "max": max,
        });
        self.push("accessors", accessor)
    }

    /// Sets a node's transform, and returns the node that its parent should list as a child. That is the node itself,
    /// or a new wrapper node if the transform has shear.
    pub fn place(&mut self, index: usize, local: DAffine3) -> usize {
        if let Some(transform) = decompose(local) {
            set_transform(&mut self.json["nodes"][index], transform);
            return index;
        }
        let shear = split_shear(local);
        set_transform(&mut self.json["nodes"][index], shear.inner);
        let mut outer = json!({"children": [index]});
        set_transform(&mut outer, shear.outer);
        self.push("nodes", outer)
    }

    /// Finishes the document, and returns the GLB's bytes.
    pub fn finish(mut self) -> Parsed<Vec<u8>> {
        let length = self.binary.len();
        set(&mut self.json["buffers"][0], "byteLength", Some(json!(length)));
        if length == 0 {
            self.list("buffers").clear();
        }
        // glTF allows no empty list.
        if let Some(root) = self.json.as_object_mut() {
            root.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
        }
        container::pack(serde_json::to_vec(&self.json)?, self.binary)
    }
}
