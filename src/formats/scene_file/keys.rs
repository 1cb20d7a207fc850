//! Converts the JSON keys of a node or an edit to a transform and flags. The schema makes every key optional, so
//! required and mutually exclusive keys are checked here.

use glam::{DAffine3, DMat4, DVec3, DVec4};

use super::schema::{Edit, FileNode};
use crate::formats::{Parsed, fail};
use crate::scene::{Decomposed, Flags, unit_quaternion};

pub(super) fn needed<T>(value: Option<T>, key: &str) -> Parsed<T> {
    match value {
        Some(value) => Ok(value),
        None => fail!("{key:?} is missing"),
    }
}

impl FileNode {
    /// How error messages refer to this node.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("node {name:?}"),
            None => "an unnamed node".into(),
        }
    }

    pub fn transform(&self) -> Parsed<Option<DAffine3>> {
        transform(self.translation, self.rotation, self.scale, self.matrix.as_deref())
    }

    pub fn flags(&self) -> Flags {
        let default = Flags::default();
        Flags {
            visible: self.visible.unwrap_or(default.visible),
            pickable: self.pickable.unwrap_or(default.pickable),
            locked: self.locked.unwrap_or(default.locked),
        }
    }
}

impl Edit {
    pub fn transform(&self) -> Parsed<Option<DAffine3>> {
        transform(self.translation, self.rotation, self.scale, self.matrix.as_deref())
    }

    /// Returns `old`, with the flags that this edit sets replaced.
    pub fn flags_over(&self, old: Flags) -> Flags {
        Flags {
            visible: self.visible.unwrap_or(old.visible),
            pickable: self.pickable.unwrap_or(old.pickable),
            locked: self.locked.unwrap_or(old.locked),
        }
    }

    /// The edit's target, for error messages: "node 4, instance 2".
    pub fn target_label(&self) -> String {
        let mut parts = Vec::new();
        for (key, index) in [("node", self.node), ("instance", self.instance), ("atom", self.atom)] {
            if let Some(index) = index {
                parts.push(format!("{key} {index}"));
            }
        }
        parts.join(", ")
    }
}

/// Builds a transform from a matrix, or from a translation, rotation and scale. Returns `None` if all are absent.
fn transform(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    matrix: Option<&[f64; 16]>,
) -> Parsed<Option<DAffine3>> {
    let has_parts = translation.is_some() || rotation.is_some() || scale.is_some();
    if let Some(matrix) = matrix.map(DMat4::from_cols_array) {
        if has_parts {
            fail!("it has a matrix, and so no translation, rotation or scale");
        }
        if matrix.row(3) != DVec4::W {
            fail!("a matrix is column-major, and its last row must be 0, 0, 0, 1");
        }
        return Ok(Some(DAffine3::from_mat4(matrix)));
    }
    if !has_parts {
        return Ok(None);
    }
    if rotation == Some([0.0; 4]) {
        fail!("a rotation is a quaternion, and can't be zero");
    }
    let parts = Decomposed {
        scale: scale.map_or(DVec3::ONE, Into::into),
        rotation: unit_quaternion(&rotation.unwrap_or_default()),
        translation: translation.unwrap_or_default().into(),
    };
    Ok(Some(parts.compose()))
}
