//! Reads a glTF's first animation, as curves for each node, and the joints of its skins.

use glam::{DAffine3, DMat4};

use super::accessor::{Data, get};
use super::transform;
use crate::formats::gltf::schema;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Animation, Curve, Interpolation, Joint, Track};

pub(crate) fn first(data: &Data, reader: &Reader) -> Parsed<Animation> {
    let mut animation = Animation::default();
    let Some(source) = data.root.animations.first() else {
        return Ok(animation);
    };
    for channel in &source.channels {
        let Some((node, path)) = channel.target.node_and_path() else {
            let pointer = &channel.target.extensions.pointer.pointer;
            // Animating a material's alpha or texture can move an alpha cut-out, which changes what is picked.
            if pointer.starts_with("/meshes/") || pointer.starts_with("/materials/") {
                reader.warn(format!("the animation of {pointer:?} is not played"));
            }
            continue;
        };
        let rest = transform::decomposed(get(&data.root.nodes, node as usize, "node")?);
        let track = animation.tracks.entry(node).or_insert(Track {
            rest,
            scale: None,
            rotation: None,
            translation: None,
            weights: None,
            visibility: None,
        });
        let (slot, width) = match path {
            "translation" => (&mut track.translation, Some(3)),
            "rotation" => (&mut track.rotation, Some(4)),
            "scale" => (&mut track.scale, Some(3)),
            "weights" => (&mut track.weights, None),
            "extensions/KHR_node_visibility/visible" => (&mut track.visibility, Some(1)),
            other => {
                reader.warn(format!("the animation of a node's {other:?} is not played"));
                continue;
            }
        };
        let curve = curve(source, channel.sampler, width, data)?;
        animation.duration = animation.duration.max(curve.times[curve.times.len() - 1]);
        *slot = Some(curve);
    }
    Ok(animation)
}

/// Reads an animation sampler's keyframes, and fails if there are none. `width` is how many numbers a value has, or
/// `None` if that varies, as it does for morph weights.
fn curve(animation: &schema::Animation, sampler: usize, width: Option<usize>, data: &Data) -> Parsed<Curve> {
    let keys = get(&animation.samplers, sampler, "sampler")?;
    let interpolation = match keys.interpolation.as_str() {
        "STEP" => Interpolation::Step,
        "CUBICSPLINE" => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    let times: Vec<f64> = data.accessor(keys.input, 1)?.numbers().collect();
    let values: Vec<f64> = data.accessor(keys.output, 1)?.numbers().collect();

    // A cubic key has a tangent on each side of its value.
    let rows_per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
    let rows = rows_per_key * times.len();
    if rows == 0
        || !times.is_sorted()
        || values.len() != rows * width.unwrap_or(values.len() / rows)
        || !times.iter().all(|time| time.is_finite())
    {
        fail!("sampler {sampler} has no keys, keys out of order, or the wrong number of values");
    }
    Ok(Curve {
        times,
        values,
        interpolation,
    })
}

/// Each joint's node and inverse bind matrix.
pub(crate) fn joints(skin: &schema::Skin, data: &Data) -> Parsed<Vec<Joint>> {
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => Some(data.accessor(accessor, 16)?),
        None => None,
    };
    if matrices.is_some_and(|matrices| matrices.len() < skin.joints.len()) {
        fail!("its skin has fewer inverse bind matrices than joints");
    }
    let mut joints = Vec::new();
    for (index, &node) in skin.joints.iter().enumerate() {
        get(&data.root.nodes, node as usize, "joint")?;
        let inverse_bind = match matrices {
            Some(matrices) => DAffine3::from_mat4(DMat4::from_cols_array(&matrices.row(index))),
            None => DAffine3::IDENTITY,
        };
        joints.push(Joint { node, inverse_bind });
    }
    Ok(joints)
}
