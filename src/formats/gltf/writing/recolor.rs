//! Changes the base colour of a glTF mesh, and keeps every other property of its materials.

use serde_json::{Value, json};

use super::document::Document;
use crate::scene::linear_from_srgb;

/// Adds a copy of a mesh with copies of its materials, and returns its index. The vertices are shared.
pub(super) fn recolored(document: &mut Document, mesh: usize, srgb: [f32; 3]) -> usize {
    let [red, green, blue] = srgb.map(linear_from_srgb);
    let mut mesh = document.json["meshes"][mesh].clone();
    let primitives = mesh.get_mut("primitives").and_then(Value::as_array_mut);
    for primitive in primitives
        .into_iter()
        .flatten()
        .filter(|primitive| primitive.is_object())
    {
        let own = primitive["material"]
            .as_u64()
            .and_then(|index| document.json["materials"].get(index as usize));
        let mut material = own.filter(|own| own.is_object()).cloned().unwrap_or_else(|| json!({}));
        let mut base = Some(material["pbrMetallicRoughness"].take())
            .filter(Value::is_object)
            .unwrap_or_default();
        let alpha = base["baseColorFactor"].get(3).and_then(Value::as_f64).unwrap_or(1.0);
        base["baseColorFactor"] = json!([red, green, blue, alpha]);
        material["pbrMetallicRoughness"] = base;
        // Readers prefer the older specular-glossiness extension where a file has it, so set its colour too.
        if let Some(diffuse) = material.pointer_mut("/extensions/KHR_materials_pbrSpecularGlossiness")
            && diffuse.is_object()
        {
            let alpha = diffuse["diffuseFactor"].get(3).and_then(Value::as_f64).unwrap_or(1.0);
            diffuse["diffuseFactor"] = json!([red, green, blue, alpha]);
        }
        primitive["material"] = document.push("materials", material).into();
    }
    document.push("meshes", mesh)
}
