//! Reports the glTF features that the reader doesn't support. One that might move or add geometry gets a warning, or an
//! error if the file requires it.

use glam::{DMat4, DVec4};

use crate::formats::gltf::schema::{Node, Root};
use crate::formats::{Parsed, Reader, fail};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];
/// An extension with one of these in its name affects only appearance or metadata, and never moves geometry.
const APPEARANCE: &[&str] = &[
    "_materials_",
    "_texture_",
    "_lights_",
    "_techniques_",
    "_xmp",
    "_audio",
    "_metadata",
    "_features",
];

pub(super) fn check(root: &Root, reader: &Reader) -> Parsed<()> {
    let is_appearance = |name: &str| APPEARANCE.iter().any(|part| name.contains(part));
    for name in &root.extensions_required {
        if SUPPORTED.contains(&name.as_str()) {
            continue;
        }
        if !is_appearance(name) {
            fail!("it requires the extension {name:?}, which is not read");
        }
        reader.warn(format!(
            "the extension {name:?} changes only the appearance, and is not shown"
        ));
    }
    for name in root.extensions_used.iter().chain(root.extensions.keys()) {
        if !SUPPORTED.contains(&name.as_str()) && !is_appearance(name) {
            reader.warn(format!(
                "the extension {name:?} is not read, and may move or add geometry"
            ));
        }
    }
    Ok(())
}

/// Warns about meshes outside the default scene, and about the parts of node transforms that are ignored. `shown` lists
/// the nodes of the default scene.
pub(super) fn warn_of_ignored(root: &Root, shown: &[u32], reader: &Reader) {
    let shown_nodes = || shown.iter().map(|&node| &root.nodes[node as usize]);
    let has_mesh = |node: &&Node| node.mesh.is_some();
    let elsewhere = root.nodes.iter().filter(has_mesh).count() - shown_nodes().filter(has_mesh).count();
    if elsewhere > 0 {
        reader.warn(format!(
            "{elsewhere} nodes with meshes are not in its default scene, and are left out"
        ));
    }
    for node in shown_nodes() {
        let Some(matrix) = &node.matrix else { continue };
        if DMat4::from_cols_array(matrix).row(3) != DVec4::W {
            reader.warn("a node's matrix does not end in the row 0, 0, 0, 1, and that row is ignored");
        }
        let turns = node.rotation[..3] != [0.0; 3];
        if turns || node.translation != [0.0; 3] || node.scale.is_some_and(|scale| scale != [1.0; 3]) {
            reader.warn("a node has a matrix, so its translation, rotation and scale are ignored");
        }
    }
}
