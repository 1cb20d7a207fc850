//! Writes a node's instance transforms. Accessors from an earlier save are overwritten, so that the file does not grow
//! with every save.

use serde_json::{Value, json};

use super::document::{Document, set};

const ATTRIBUTES: &str = "/extensions/EXT_mesh_gpu_instancing/attributes";
/// The name of the accessors that are made here. Each has a buffer view of its own.
const OWN: &str = "truepick instances";

pub(super) fn set_attribute<const N: usize>(document: &mut Document, node: usize, name: &str, rows: &[[f32; N]]) {
    let bytes = bytemuck::cast_slice(rows.as_flattened());
    if let Some(view) = own_view(&document.json, node, name)
        && document.overwrite_view(view, bytes)
    {
        return;
    }
    let index = document.floats(rows, None);
    let accessor = &mut document.json["accessors"][index];
    // Instance attributes need no bounds, and the bounds would go stale when the data is overwritten.
    set(accessor, "min", None);
    set(accessor, "max", None);
    set(accessor, "name", Some(json!(OWN)));
    if let Some(attributes) = document.json["nodes"][node].pointer_mut(ATTRIBUTES) {
        set(attributes, name, Some(index.into()));
    }
}

/// Returns an attribute's buffer view if it is safe to overwrite: an earlier save made it, and nothing else uses it.
/// Another program may have made the accessor or the view shared since then.
fn own_view(root: &Value, node: usize, name: &str) -> Option<usize> {
    let index = root["nodes"][node].pointer(ATTRIBUTES)?[name].as_u64()?;
    let accessor = &root["accessors"][index as usize];
    if accessor["name"] != OWN || !accessor["min"].is_null() {
        return None;
    }
    let view = accessor["bufferView"].as_u64()?;
    let all_attributes = root["nodes"]
        .as_array()?
        .iter()
        .filter_map(|node| node.pointer(ATTRIBUTES)?.as_object());
    let users = all_attributes
        .flat_map(|attributes| attributes.values())
        .filter(|used| **used == index)
        .count();
    let sharers = root["accessors"]
        .as_array()?
        .iter()
        .filter(|other| other["bufferView"] == view)
        .count();
    (users == 1 && sharers == 1).then_some(view as usize)
}
