//! The rest transforms of a glTF's nodes and instances: where they are when no animation moves them.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::accessor::Data;
use crate::formats::gltf::schema::{Attributes, Node};
use crate::formats::{Parsed, fail};
use crate::scene::{Decomposed, MAX_NODES, unit_quaternion};

/// How far f32's rounding can take a unit quaternion's squared length from 1.
const UNIT_TOLERANCE: f64 = 1e-6;

/// Reads a node's scale, rotation and translation. Ignores the node's matrix, if it has one.
pub(super) fn decomposed(node: &Node) -> Decomposed {
    // Don't normalise a quaternion that has unit length within f32 rounding. Using it as written puts the node where
    // other programs put it.
    let written = DQuat::from_slice(&node.rotation);
    let rotation = if (written.length_squared() - 1.0).abs() < UNIT_TOLERANCE {
        written
    } else {
        unit_quaternion(&node.rotation)
    };
    Decomposed {
        scale: node.scale.map_or(DVec3::ONE, Into::into),
        rotation,
        translation: node.translation.into(),
    }
}

pub(crate) fn parent_from_local(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => decomposed(node).compose(),
    }
}

/// The transforms of `EXT_mesh_gpu_instancing`.
pub(crate) fn instances(attributes: &Attributes, data: &Data) -> Parsed<Vec<DAffine3>> {
    let scales = data.attribute(attributes, "SCALE", 3)?;
    let rotations = data.attribute(attributes, "ROTATION", 4)?;
    let translations = data.attribute(attributes, "TRANSLATION", 3)?;
    let count = match attributes.values().next() {
        Some(&accessor) => data.accessor(accessor, 1)?.len(),
        None => 0,
    };
    let lengths_differ = [scales, rotations, translations]
        .iter()
        .flatten()
        .any(|values| values.len() != count);
    if count > MAX_NODES || lengths_differ {
        fail!("its instance attributes differ in length, or exceed the limit of {MAX_NODES}");
    }
    let instance = |index| Decomposed {
        scale: scales.map_or(DVec3::ONE, |values| values.row(index).into()),
        rotation: rotations.map_or(DQuat::IDENTITY, |values| unit_quaternion(&values.row::<4>(index))),
        translation: translations.map_or(DVec3::ZERO, |values| values.row(index).into()),
    };
    Ok((0..count).map(instance).map(Decomposed::compose).collect())
}
