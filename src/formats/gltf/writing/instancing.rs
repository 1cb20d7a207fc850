//! Writing a node's instances. An earlier save's accessors are written over, so that a file does not grow at each.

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
    // Instances need no bounds, and these would go stale.
    set(accessor, "min", None);
    set(accessor, "max", None);
    set(accessor, "name", Some(json!(OWN)));
    if let Some(attributes) = document.json["nodes"][node].pointer_mut(ATTRIBUTES) {
        set(attributes, name, Some(index.into()));
    }
}

/// The buffer view of an attribute, if it is still as it was made here. Another program may have made it shared.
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
