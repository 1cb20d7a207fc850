//! Keyframe animation, as glTF defines it: curves that give a node's transform, morph weights and visibility at a time.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// The keyframes of one animated property. There is at least one key, and `values` has the same count of numbers for
/// each.
#[derive(Debug)]
pub(crate) struct Curve {
    pub times: Vec<f64>,
    /// For each key its value or, if cubic, its in-tangent, its value and its out-tangent.
    pub values: Vec<f64>,
    pub interpolation: Interpolation,
}

/// One key of a curve. The tangents are empty unless it is cubic.
struct Keyframe<'a> {
    in_tangent: &'a [f64],
    value: &'a [f64],
    out_tangent: &'a [f64],
}

impl Curve {
    pub(crate) fn numbers_at(&self, time: f64) -> Vec<f64> {
        self.sample(time, |from, to, share| {
            from.iter()
                .zip(to)
                .map(|(from, to)| from + (to - from) * share)
                .collect()
        })
    }

    fn vector_at(&self, time: f64) -> DVec3 {
        DVec3::from_slice(&self.numbers_at(time))
    }

    fn rotation_at(&self, time: f64) -> DQuat {
        let slerp = |from: &[f64], to: &[f64], share| {
            unit_quaternion(from)
                .slerp(unit_quaternion(to), share)
                .to_array()
                .to_vec()
        };
        unit_quaternion(&self.sample(time, slerp))
    }

    /// The curve's value at `time`. For a linear curve, `blend` interpolates between two keys' values.
    fn sample(&self, time: f64, blend: impl Fn(&[f64], &[f64], f64) -> Vec<f64>) -> Vec<f64> {
        let next = self.times.partition_point(|&key_time| key_time <= time);
        if next == 0 || next == self.times.len() {
            return self.key(next.saturating_sub(1)).value.to_vec();
        }
        let from = self.key(next - 1);
        let to = self.key(next);
        let span = self.times[next] - self.times[next - 1];
        let share = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from.value.to_vec(),
            Interpolation::Linear => blend(from.value, to.value, share),
            Interpolation::Cubic => hermite(&from, &to, span, share),
        }
    }

    fn key(&self, index: usize) -> Keyframe<'_> {
        let stride = self.values.len() / self.times.len();
        let numbers = &self.values[index * stride..][..stride];
        if self.interpolation != Interpolation::Cubic {
            return Keyframe {
                in_tangent: &[],
                value: numbers,
                out_tangent: &[],
            };
        }
        let (in_tangent, rest) = numbers.split_at(stride / 3);
        let (value, out_tangent) = rest.split_at(stride / 3);
        Keyframe {
            in_tangent,
            value,
            out_tangent,
        }
    }
}

/// The cubic Hermite spline between two keys that are `span` seconds apart.
fn hermite(from: &Keyframe, to: &Keyframe, span: f64, share: f64) -> Vec<f64> {
    let ease = share * share * (3.0 - 2.0 * share);
    let component = |index: usize| {
        let tangents = (1.0 - share) * from.out_tangent[index] - share * to.in_tangent[index];
        from.value[index] + (to.value[index] - from.value[index]) * ease + span * share * (1.0 - share) * tangents
    };
    (0..from.value.len()).map(component).collect()
}

/// Normalises a quaternion from a file, where it may be rounded or even zero. Zero gives the identity.
pub(crate) fn unit_quaternion(xyzw: &[f64]) -> DQuat {
    DVec4::from_slice(xyzw)
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// A transform as its scale, rotation and translation.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decomposed {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub translation: DVec3,
}

impl Decomposed {
    pub fn compose(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// One node's animation curves. `rest` supplies the scale, rotation or translation that has no curve.
#[derive(Debug)]
pub(crate) struct Track {
    pub rest: Decomposed,
    pub scale: Option<Curve>,
    pub rotation: Option<Curve>,
    pub translation: Option<Curve>,
    pub weights: Option<Curve>,
    /// A curve that hides the node while its value is zero.
    pub visibility: Option<Curve>,
}

impl Track {
    pub fn moves(&self) -> bool {
        self.turns_or_scales() || self.translation.is_some()
    }

    pub fn turns_or_scales(&self) -> bool {
        self.scale.is_some() || self.rotation.is_some()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Animation {
    /// The track of each animated node, by the node's index in its model.
    pub tracks: FxHashMap<u32, Track>,
    /// The animation's length in seconds.
    pub duration: f64,
}

impl Animation {
    /// Whether a node is visible at `time`, or `None` if its visibility is not animated.
    pub fn is_visible(&self, node: u32, time: f64) -> Option<bool> {
        let curve = self.tracks.get(&node)?.visibility.as_ref()?;
        Some(curve.numbers_at(time)[0] != 0.0)
    }

    /// A node's local transform at `time`, or `None` if its transform is not animated.
    pub fn transform(&self, node: u32, time: f64) -> Option<DAffine3> {
        let track = self.tracks.get(&node).filter(|track| track.moves())?;
        let mut posed = track.rest;
        if let Some(curve) = &track.scale {
            posed.scale = curve.vector_at(time);
        }
        if let Some(curve) = &track.rotation {
            posed.rotation = curve.rotation_at(time);
        }
        if let Some(curve) = &track.translation {
            posed.translation = curve.vector_at(time);
        }
        Some(posed.compose())
    }
}
