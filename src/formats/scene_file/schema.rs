//! The scene file's keys.

use serde::{Deserialize, Serialize};

use crate::formats::camera_file::CameraFile;

/// Version 2 adds an edit's `position`, and 3 a unit, sections, measurements and hidden points.
/// A file has the lowest version that holds it.
pub(super) const NEWEST_VERSION: u64 = 3;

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
    unit: String,
    sections: Vec<[f64; 4]>,
    caps: bool,
    measurements: Vec<FileMeasurement>,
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
    hidden_points: String,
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
    hidden_points: String,
    removed: bool,
});

optional_keys!(FileMeasurement {
    name: String,
    between: String,
    marks: Vec<FileMark>,
});

optional_keys!(FileMark {
    on: u32,
    node: u32,
    instance: u32,
    atom: u32,
    point: [f64; 3],
    feature: FileFeature,
    thickness: f64,
    marginal: bool,
    placed: [f64; 16],
});

optional_keys!(FileFeature {
    kind: String,
    residual: f64,
    centre: [f64; 3],
    direction: [f64; 3],
    radius: f64,
    length: f64,
    area: f64,
    concave: bool,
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
        let edits = || self.edits.iter().flatten();
        let own = if self.hidden_points.is_some() || edits().any(|edit| edit.hidden_points.is_some()) {
            3
        } else if edits().any(|edit| edit.position.is_some()) {
            2
        } else {
            1
        };
        let children = self.children.iter().flatten();
        children.map(Self::version_needed).fold(own, u64::max)
    }
}
