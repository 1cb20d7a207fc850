//! A GLB that is being written: raw JSON, and one binary chunk.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::container;
use crate::formats::Parsed;
use crate::geometry::principal_axes;
use crate::scene::model::GltfSource;

pub(super) struct Document {
    pub json: Value,
    binary: Vec<u8>,
}

/// The scale and rotation that make a matrix, if any do. glTF has no shear.
pub(super) fn decompose(matrix: DMat3) -> Option<(DVec3, DQuat)> {
    let scale = DVec3::new(
        matrix.x_axis.length().copysign(matrix.determinant()),
        matrix.y_axis.length(),
        matrix.z_axis.length(),
    );
    let rotation = if scale.abs().min_element() > 0.0 {
        DQuat::from_mat3(&(matrix * DMat3::from_diagonal(scale.recip()))).normalize()
    } else {
        DQuat::IDENTITY
    };
    // The source's own numbers are often rounded to six digits.
    let close = |axis: usize| {
        (rotation * DVec3::AXES[axis] * scale[axis]).distance(matrix.col(axis)) <= 1e-5 * scale[axis].abs()
    };
    (0..3).all(close).then_some((scale, rotation))
}

fn set_parts(node: &mut Value, scale: DVec3, rotation: DQuat, translation: DVec3) {
    let parts = [
        ("matrix", None),
        (
            "translation",
            (translation != DVec3::ZERO).then(|| json!(translation.to_array())),
        ),
        (
            "rotation",
            (rotation != DQuat::IDENTITY).then(|| json!(rotation.to_array())),
        ),
        ("scale", (scale != DVec3::ONE).then(|| json!(scale.to_array()))),
    ];
    for (key, value) in parts {
        set(node, key, value);
    }
}

/// Sets or removes a key of an object.
pub(super) fn set(object: &mut Value, key: &str, value: Option<Value>) {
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

    /// A file as it was read, with all its buffers and images moved into the binary chunk.
    pub fn of(source: &GltfSource) -> Parsed<Self> {
        let mut document = Self {
            json: serde_json::from_slice(&source.json)?,
            binary: Vec::new(),
        };
        let old = std::mem::take(document.list("buffers"));
        let mut buffers = vec![
            source
                .buffers
                .iter()
                .position(Option::is_some)
                .map_or(json!({}), |first| old[first].clone()),
        ];
        let mut places = Vec::new();
        for (bytes, buffer) in source.buffers.iter().zip(old) {
            places.push(
                bytes
                    .as_ref()
                    .map_or((buffers.len(), 0), |bytes| (0, document.append(bytes))),
            );
            buffers.extend(bytes.is_none().then_some(buffer));
        }
        // An uncompressed fallback is not carried along, so its extension is no longer optional.
        for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
            if buffers
                .iter()
                .any(|buffer| buffer["extensions"][name]["fallback"] == true)
            {
                document.declare("extensionsRequired", name);
            }
        }
        buffers.iter_mut().for_each(|buffer| set(buffer, "uri", None));
        *document.list("buffers") = buffers;
        for view in document.json["bufferViews"].as_array_mut().into_iter().flatten() {
            for pointer in [
                "",
                "/extensions/EXT_meshopt_compression",
                "/extensions/KHR_meshopt_compression",
            ] {
                let Some(part) = view.pointer_mut(pointer) else {
                    continue;
                };
                let Some(&(buffer, start)) = part["buffer"].as_u64().and_then(|buffer| places.get(buffer as usize))
                else {
                    continue;
                };
                part["buffer"] = json!(buffer);
                if start > 0 {
                    part["byteOffset"] = json!(part["byteOffset"].as_u64().unwrap_or(0).saturating_add(start as u64));
                }
            }
        }
        for (index, bytes) in source
            .images
            .iter()
            .enumerate()
            .filter_map(|(index, bytes)| Some((index, bytes.as_ref()?)))
        {
            let (view, image) = (document.view(bytes, None), &mut document.json["images"][index]);
            // KTX2 is the one kind that glTF has and `image` doesn't know.
            let kind = image::guess_format(bytes).map_or("image/ktx2", |format| format.to_mime_type());
            for (key, value) in [
                ("uri", None),
                ("bufferView", Some(json!(view))),
                ("mimeType", Some(json!(kind))),
            ] {
                set(image, key, value);
            }
        }
        Ok(document)
    }

    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        match &mut self.json[name] {
            Value::Array(list) => list,
            other => {
                *other = json!([]);
                other.as_array_mut().expect("it was just made a list")
            }
        }
    }

    /// Names an extension in one of the two lists of them, once.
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

    fn append(&mut self, bytes: &[u8]) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.binary.extend_from_slice(bytes);
        self.binary.len() - bytes.len()
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.append(bytes), "byteLength": bytes.len()});
        set(&mut view, "target", target.map(Value::from));
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(rows.as_flattened()), target);
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..N)
                .map(|column| rows.iter().map(|row| row[column]).reduce(pick).map(f64::from))
                .collect::<Vec<_>>()
        };
        let accessor = json!({"bufferView": view, "componentType": 5126, "count": rows.len(), "type": format!("VEC{N}"), "min": extreme(f32::min), "max": extreme(f32::max)});
        self.push("accessors", accessor)
    }

    /// Gives a node a transform, and returns the node that its parent should hold. A shear takes a second node.
    pub fn place(&mut self, index: usize, local: DAffine3) -> usize {
        if let Some((scale, rotation)) = decompose(local.matrix3) {
            set_parts(&mut self.json["nodes"][index], scale, rotation, local.translation);
            return index;
        }
        let turn = principal_axes(local.matrix3);
        let rows = (turn * local.matrix3).transpose();
        let (x, y) = (rows.x_axis.normalize_or(DVec3::X), rows.y_axis);
        let y = y
            .reject_from_normalized(x)
            .try_normalize()
            .unwrap_or_else(|| x.any_orthonormal_vector());
        let inner = DMat3::from_cols(x, y, x.cross(y));
        let scale = DVec3::from([0, 1, 2].map(|axis| rows.col(axis).dot(inner.col(axis))));
        set_parts(
            &mut self.json["nodes"][index],
            DVec3::ONE,
            DQuat::from_mat3(&inner.transpose()).normalize(),
            DVec3::ZERO,
        );
        let mut outer = json!({"children": [index]});
        set_parts(
            &mut outer,
            scale,
            DQuat::from_mat3(&turn.transpose()).normalize(),
            local.translation,
        );
        self.push("nodes", outer)
    }

    pub fn finish(mut self) -> Parsed<Vec<u8>> {
        let length = self.binary.len();
        set(&mut self.json["buffers"][0], "byteLength", Some(json!(length)));
        self.list("buffers").retain(|_| length > 0);
        // glTF allows no empty list.
        self.json.as_object_mut().into_iter().for_each(|root| {
            root.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()))
        });
        container::pack(serde_json::to_vec(&self.json)?, self.binary)
    }
}
