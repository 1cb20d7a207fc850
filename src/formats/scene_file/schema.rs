//! The scene file's keys.

use serde::{Deserialize, Serialize};

use crate::formats::camera_file::CameraFile;

pub(super) const VERSION: u64 = 1;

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
    version: u64,
    camera: CameraFile,
    nodes: Vec<Entry>,
});

optional_keys!(Entry {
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
    children: Vec<Entry>,
});

optional_keys!(Edit {
    node: u32,
    instance: u32,
    atom: u32,
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    matrix: Box<[f64; 16]>,
    visible: bool,
    pickable: bool,
    locked: bool,
    removed: bool,
});

optional_keys!(Branch { node: u32, instance: u32 });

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
