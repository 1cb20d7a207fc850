//! The scene file's keys.

use serde::{Deserialize, Serialize};

use crate::formats::camera_file::CameraFile;

/// The newest version of the scene file format. Version 2 adds an edit's `position`. Version 3 adds a unit, sections,
/// measurements and hidden points. Version 4 adds ids, sets of spheres, vertex colours and UVs, a calibrated camera,
/// and an edit's name, colour, shape and children. Version 5 adds `space`, `tie_order`, a table's columns, looks,
/// capsules, embedded models, lens distortion, and the `parts` that identify a model's edited nodes. A file is written with the lowest version that can store it.
pub(super) const NEWEST_VERSION: u64 = 5;

/// Defines a struct that rejects unknown keys. All its keys are optional, and are not written when they are `None`.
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
    space: FileSpace,
    tie_order: Vec<[u32; 2]>,
    sections: Vec<[f64; 4]>,
    caps: bool,
    measurements: Vec<FileMeasurement>,
    embedded: Vec<Vec<FileCopy>>,
    nodes: Vec<FileNode>,
});

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileCopy {
    pub path: String,
    pub base64: String,
}

optional_keys!(FileNode {
    name: String,
    id: u32,
    sphere: Sphere,
    spheres: Spheres,
    capsule: Capsule,
    #[serde(rename = "box")]
    cuboid: Cuboid,
    mesh: Mesh,
    polyline: Polyline,
    points: Points,
    model: String,
    embedded: u32,
    columns: Vec<String>,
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
    look: FileLook,
    edits: Vec<Edit>,
    parts: Vec<FilePart>,
    children: Vec<FileNode>,
});

optional_keys!(Edit {
    node: u32,
    instance: u32,
    atom: u32,
    name: String,
    id: u32,
    color: [f32; 3],
    shape: Box<FileShape>,
    position: [f64; 3],
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    matrix: Box<[f64; 16]>,
    visible: bool,
    pickable: bool,
    locked: bool,
    hidden_points: String,
    look: FileLook,
    removed: bool,
    children: Vec<FileNode>,
});

optional_keys!(FileSpace {
    unit: String,
    up: String
});

optional_keys!(FileLook {
    size: f32,
    color_by: String,
    value: String,
    bonds: bool,
    hidden_classes: Vec<u8>,
});

optional_keys!(FilePart {
    node: u32,
    path: Vec<Option<String>>,
    namesakes: bool,
    #[serde(rename = "box")]
    bounds: [f64; 6],
    members: u32,
});

optional_keys!(FileShape {
    sphere: Sphere,
    spheres: Spheres,
    capsule: Capsule,
    #[serde(rename = "box")]
    cuboid: Cuboid,
    mesh: Mesh,
    polyline: Polyline,
    points: Points,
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
    anchor: FileAnchor,
});

optional_keys!(FileAnchor {
    part: u32,
    vertices: [u32; 3],
    weights: [f64; 3],
    corners: [[f64; 3]; 3],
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
    apex: [f64; 3],
    angle: f64,
    major_radius: f64,
});

optional_keys!(Branch {
    node: u32,
    instance: u32
});

optional_keys!(Sphere { radius: f64 });

optional_keys!(Spheres {
    centres: Vec<[f64; 3]>,
    radii: Vec<f64>,
    colors: Vec<[u8; 3]>,
});

optional_keys!(Capsule {
    ends: [[f64; 3]; 2],
    radius: f64,
    colors: Vec<[u8; 3]>,
});

optional_keys!(Cuboid { size: [f64; 3] });

optional_keys!(Mesh {
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[u8; 3]>,
    triangles: Vec<[u32; 3]>,
});

optional_keys!(Polyline {
    points: Vec<[f64; 3]>,
    colors: Vec<[u8; 3]>,
    width: f32,
});

optional_keys!(Points {
    positions: Vec<[f64; 3]>,
    colors: Vec<[u8; 3]>,
    width: f32,
});

impl FileNode {
    /// The lowest format version that can store this node and its descendants.
    pub fn version_needed(&self) -> u64 {
        let edits = || self.edits.iter().flatten();
        let has_capsule = self.capsule.is_some()
            || edits()
                .flat_map(|edit| &edit.shape)
                .any(|shape| shape.capsule.is_some());
        let own = if has_capsule || self.columns.is_some() || self.parts.is_some() || self.look.is_some() {
            5
        } else if self.needs_version_4() || edits().any(Edit::needs_version_4) {
            4
        } else if self.hidden_points.is_some() || edits().any(|edit| edit.hidden_points.is_some()) {
            3
        } else if edits().any(|edit| edit.position.is_some()) {
            2
        } else {
            1
        };
        let children = self
            .children
            .iter()
            .chain(edits().flat_map(|edit| &edit.children))
            .flatten();
        children.map(Self::version_needed).fold(own, u64::max)
    }

    fn needs_version_4(&self) -> bool {
        let mesh = self.mesh.as_ref();
        self.id.is_some()
            || self.spheres.is_some()
            || mesh.is_some_and(|mesh| mesh.uvs.is_some() || mesh.colors.is_some())
            || self.polyline.as_ref().is_some_and(|line| line.colors.is_some())
            || self.points.as_ref().is_some_and(|points| points.colors.is_some())
    }
}

impl Edit {
    pub fn needs_version_4(&self) -> bool {
        self.name.is_some()
            || self.id.is_some()
            || self.color.is_some()
            || self.shape.is_some()
            || self.children.is_some()
    }
}

pub(super) fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    if list.is_empty() { None } else { Some(list) }
}
