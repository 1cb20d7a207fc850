//! The first animation, and skins.

use glam::{DAffine3, DMat4};

use super::accessor::{Data, get};
use super::read::parts_of;
use super::schema;
use crate::formats::{Parsed, fail};
use crate::scene::animation::{Animation, Curve, Decomposed, Interpolation, Track};
use crate::scene::skin::Joint;

pub(super) fn first(data: &Data) -> Parsed<Animation> {
    let mut animation = Animation::default();
    let Some(source) = data.root.animations.first() else {
        return Ok(animation);
    };
    for channel in &source.channels {
        let Some(node) = channel.target.node else { continue };
        let (scale, rotation, translation) = parts_of(get(&data.root.nodes, node as usize, "node")?);
        let rest = Decomposed {
            scale,
            rotation,
            translation,
        };
        let track = animation.tracks.entry(node).or_insert(Track {
            rest,
            scale: None,
            rotation: None,
            translation: None,
            weights: None,
        });
        let (place, width) = match channel.target.path.as_str() {
            "translation" => (&mut track.translation, Some(3)),
            "rotation" => (&mut track.rotation, Some(4)),
            "scale" => (&mut track.scale, Some(3)),
            "weights" => (&mut track.weights, None),
            _ => continue,
        };
        let keys = get(&source.samplers, channel.sampler, "sampler")?;
        let (interpolation, rows) = match keys.interpolation.as_str() {
            "STEP" => (Interpolation::Step, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let (times, values) = (
            data.accessor(keys.input, 1)?.numbers.clone(),
            data.accessor(keys.output, 1)?.numbers.clone(),
        );
        let rows = rows * times.len();
        if rows == 0
            || !times.is_sorted()
            || values.len() != rows * width.unwrap_or(values.len() / rows)
            || !times.iter().all(|time| time.is_finite())
        {
            fail!(
                "sampler {} has no keys, keys out of order, or the wrong number of values",
                channel.sampler
            );
        }
        animation.duration = animation.duration.max(times[times.len() - 1]);
        *place = Some(Curve {
            times,
            values,
            interpolation,
        });
    }
    Ok(animation)
}

/// Each joint's node and inverse bind matrix.
pub(super) fn joints(skin: &schema::Skin, data: &Data) -> Parsed<Vec<Joint>> {
    let binds = skin
        .inverse_bind_matrices
        .map(|accessor| data.accessor(accessor, 16))
        .transpose()?;
    if binds.is_some_and(|binds| binds.len() < skin.joints.len()) {
        fail!("its skin has fewer inverse bind matrices than joints");
    }
    let joint = |(index, &node): (usize, &u32)| {
        get(&data.root.nodes, node as usize, "joint")?;
        Ok(Joint {
            node,
            inverse_bind: binds.map_or(DAffine3::IDENTITY, |binds| {
                DAffine3::from_mat4(DMat4::from_cols_array(&binds.row(index)))
            }),
        })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}
