//! The scene file's keys.

use serde::{Deserialize, Serialize};

use crate::formats::camera_file::CameraFile;

/// Version 2 adds an edit's `position`. A file has the lowest version that holds it.
pub(super) const NEWEST_VERSION: u64 = 2;

/// A struct that refuses unknown keys, and whose keys are all optional and left out when absent.
macro_rules! optional_keys {
    ($name:ident { $($(#[$attribute:meta])* $key:ident: $type:ty),* $(,)? }) => {
        #[derive(Default, Deserialize, Serialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$attribute])* #[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<$type>,)*
        }
    };
}

optional_keys!(File {
    version: serde_json::Number,
    camera: CameraFile,
    nodes: Vec<FileNode>,
});

optional_keys!(FileNode {
    name: String,
    sphere: Sphere,
    #[serde(rename = "box")]
    cuboid: Cuboid,
    mesh: Mesh,
    polyline: Polyline,
    points: Points,
    model: String,
    branch: Branch,
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    matrix: Box<[f64; 16]>,
    color: [f32; 3],
    opacity: f32,
    double_sided: bool,
    visible: bool,
    pickable: bool,
    locked: bool,
    edits: Vec<Edit>,
    children: Vec<FileNode>,
});

optional_keys!(Edit {
    node: u32,
    instance: u32,
    atom: u32,
    position: [f64; 3],
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    matrix: Box<[f64; 16]>,
    visible: bool,
    pickable: bool,
    locked: bool,
    removed: bool,
});

optional_keys!(Branch {
    node: u32,
    instance: u32
});

optional_keys!(Sphere { radius: f64 });

optional_keys!(Cuboid { size: [f64; 3] });

optional_keys!(Mesh {
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
});

optional_keys!(Polyline {
    points: Vec<[f64; 3]>,
    width: f32,
});

optional_keys!(Points {
    positions: Vec<[f64; 3]>,
    width: f32,
});

impl FileNode {
    /// The lowest version that holds this node and those under it.
    pub fn version_needed(&self) -> u64 {
        let has_position = self.edits.iter().flatten().any(|edit| edit.position.is_some());
        let own = if has_position { 2 } else { 1 };
        let children = self.children.iter().flatten();
        children.map(Self::version_needed).fold(own, u64::max)
    }
}
