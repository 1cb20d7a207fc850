//! Animation, morph targets and skins. A pose is computed once on the CPU, so both kinds of pick see the same vertices.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{Address, Key, Model, Origin, Part, Positions, Primitives, Scene, Shape, Vertices};
use crate::error::{Result, ensure};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// Keyframes. There is at least one, and `values` holds the same number for each (three times as many if cubic).
#[derive(Debug)]
pub(crate) struct Curve {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
    pub interpolation: Interpolation,
}

impl Curve {
    fn sample(&self, time: f64, rotation: bool) -> Vec<f64> {
        let cubic = self.interpolation == Interpolation::Cubic;
        let stride = self.values.len() / self.times.len();
        let width = if cubic { stride / 3 } else { stride };
        // A cubic key is its in-tangent, its value and its out-tangent.
        let row =
            |key: usize, part: usize| &self.values[key * stride + if cubic { part * width } else { 0 }..][..width];
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return row(next.saturating_sub(1), 1).to_vec();
        }
        let span = self.times[next] - self.times[next - 1];
        let s = (time - self.times[next - 1]) / span;
        let (from, to) = (row(next - 1, 1), row(next, 1));
        if cubic {
            let (leaving, arriving, ease) = (row(next - 1, 2), row(next, 0), s * s * (3.0 - 2.0 * s));
            let tangents = |k: usize| span * s * (1.0 - s) * ((1.0 - s) * leaving[k] - s * arriving[k]);
            (0..width).map(|k| from[k] + (to[k] - from[k]) * ease + tangents(k)).collect()
        } else if rotation {
            unit_quaternion(from).slerp(unit_quaternion(to), s).to_array().to_vec()
        } else {
            from.iter().zip(to).map(|(from, to)| from + (to - from) * s).collect()
        }
    }
}

/// A quaternion as files hold it: rounded, or even zero.
pub(crate) fn unit_quaternion(xyzw: &[f64]) -> DQuat {
    glam::DVec4::from_slice(xyzw).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// One node's curves, and the values that hold where it has none.
#[derive(Debug)]
pub(crate) struct Track {
    pub rest: (DVec3, DQuat, DVec3),
    pub scale: Option<Curve>,
    pub rotation: Option<Curve>,
    pub translation: Option<Curve>,
    pub weights: Option<Curve>,
}

impl Track {
    pub fn moves(&self) -> bool {
        self.scale.is_some() || self.rotation.is_some() || self.translation.is_some()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Animation {
    pub tracks: FxHashMap<u32, Track>,
    pub duration: f64,
}

impl Animation {
    pub fn transform(&self, node: u32, time: f64) -> Option<DAffine3> {
        let track = self.tracks.get(&node).filter(|track| track.moves())?;
        let vector = |curve: &Option<Curve>, rest| {
            curve.as_ref().map_or(rest, |curve| DVec3::from_slice(&curve.sample(time, false)))
        };
        let rotation = track.rotation.as_ref().map_or(track.rest.1, |curve| unit_quaternion(&curve.sample(time, true)));
        Some(DAffine3::from_scale_rotation_translation(
            vector(&track.scale, track.rest.0),
            rotation,
            vector(&track.translation, track.rest.2),
        ))
    }
}

/// What bends one part of a mesh. Every list that is not empty has one entry a vertex.
#[derive(Debug, Default)]
pub(crate) struct Bending {
    /// Each morph target's offsets of positions and of normals.
    pub targets: Vec<[Vec<Vec3>; 2]>,
    /// Each set of four joints and their weights.
    pub influences: Vec<Vec<([u16; 4], [f32; 4])>>,
}

#[derive(Debug)]
pub(crate) struct Deformer {
    /// One a part of the node's shape.
    pub parts: Arc<[Bending]>,
    pub weights: Vec<f64>,
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(u32, DAffine3)>,
}

fn bend(part: &Part, bending: &Bending, weights: &[f64], joints: &[DAffine3]) -> Part {
    let rest = &part.primitives.vertices;
    let (mut positions, mut normals): (Vec<_>, _) = (rest.positions.iter().collect(), rest.normals.clone());
    for ([moves, turns], &weight) in bending.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        positions.iter_mut().zip(moves).for_each(|(position, offset)| *position += offset.as_dvec3() * weight);
        normals.iter_mut().zip(turns).for_each(|(normal, offset)| *normal += *offset * weight as f32);
    }
    for (vertex, position) in positions.iter_mut().enumerate().filter(|_| !joints.is_empty()) {
        let (mut blend, mut total) = (DAffine3::ZERO, 0.0);
        for (joint, weight) in
            bending.influences.iter().flat_map(|set| set[vertex].0.into_iter().zip(set[vertex].1.map(f64::from)))
        {
            if let Some(joint) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                blend.matrix3 += joint.matrix3 * weight;
                blend.translation += joint.translation * weight;
                total += weight;
            }
        }
        if total > 0.0 {
            *position = blend.transform_point3(*position) / total;
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = (blend.matrix3 * normal.as_dvec3()).normalize_or_zero().as_vec3();
            }
        }
    }
    let vertices = Vertices {
        positions: Positions::Double(positions),
        normals,
        uvs: rest.uvs.clone(),
        colors: rest.colors.clone(),
    };
    // The counts and indices are those of the rest pose, which were accepted.
    let primitives =
        Primitives::new(vertices, part.primitives.source_topology()).map_or_else(|_| part.primitives.clone(), Arc::new);
    Part { primitives, material: part.material.clone() }
}

impl Scene {
    /// The length in seconds of the longest first animation among its models; 0 if nothing is animated.
    pub fn duration(&self) -> f64 {
        self.holders()
            .filter_map(|holder| self.model_of(holder))
            .map(|model| model.animation.duration)
            .fold(0.0, f64::max)
    }

    /// The time that it is posed at, or `None` at rest.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// Poses every model at a time in its first animation, or at rest. A node that was moved keeps its place.
    ///
    /// # Errors
    /// If the time is not finite.
    pub fn set_time(&mut self, seconds: Option<f64>) -> Result<()> {
        ensure!(seconds.is_none_or(f64::is_finite), "the time must be finite");
        let before = std::mem::replace(&mut self.time, seconds);
        for root in self.roots.clone() {
            self.repose(root, before);
        }
        self.world.commit();
        Ok(())
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = Key> + '_ {
        self.objects().map(|object| object.key).filter(|key| matches!(self.entries[key].origin, Origin::Holder(_)))
    }

    /// Brings a branch that was posed at `before` to the scene's time.
    pub(crate) fn repose(&mut self, top: Key, before: Option<f64>) {
        for key in self.branch(top) {
            let Origin::Holder(holder) = &self.entries[&key].origin else { continue };
            let model = holder.model.clone();
            if before != self.time && !model.animation.tracks.is_empty() {
                for (address, key) in self.model_nodes(key) {
                    let unedited =
                        self.entries.get_mut(&key).filter(|entry| entry.node.local == model.local(address, before));
                    unedited.into_iter().for_each(|entry| entry.node.local = model.local(address, self.time));
                }
            }
            self.deform(key, &model);
        }
        self.refresh(top);
    }

    /// Bends the skins again if a node that was just moved carries joints.
    pub(crate) fn follow_joint(&mut self, key: Key) {
        let Origin::Model { holder, address } = self.entries[&key].origin else { return };
        let Origin::Holder(held) = &self.entries[&holder].origin else { return };
        if held.model.skeleton.contains(&address.node) {
            self.deform(holder, &held.model.clone());
            self.refresh(holder);
        }
    }

    fn deform(&mut self, holder: Key, model: &Model) {
        if model.nodes.iter().all(|node| node.deformer.is_none()) {
            return;
        }
        let live = self.model_nodes(holder);
        // Only a change to a joint, or above one, bends a skin. Any other moves the bent mesh as a whole.
        let bones = live.iter().filter(|(address, _)| model.skeleton.contains(&address.node));
        let locals: FxHashMap<Address, DAffine3> =
            bones.map(|&(address, key)| (address, self.entries[&key].node.local)).collect();
        let time = self.time;
        let whole = |node| Address { node, instance: None };
        let model_from = |node: Option<u32>| {
            let lineage = std::iter::successors(node, |&node| model.nodes[node as usize].parent).map(whole);
            lineage.fold(DAffine3::IDENTITY, |inner, at| {
                locals.get(&at).copied().unwrap_or_else(|| model.local(at, time)) * inner
            })
        };
        for (address, key) in live {
            let source = &model.nodes[address.node as usize];
            let (Some(deformer), Some(rest)) = (&source.deformer, &source.shape) else { continue };
            let Some(shape) = self.entries.get_mut(&key).and_then(|entry| entry.node.shape.as_mut()) else { continue };
            // A skin ignores its node's transform, so the file's is undone here; a user's change to it then still shows.
            let unedited = model_from(Some(address.node));
            let local_from_model =
                if unedited.matrix3.determinant().is_normal() { unedited.inverse() } else { DAffine3::IDENTITY };
            let joints: Vec<_> = deformer
                .joints
                .iter()
                .map(|&(joint, bind)| local_from_model * model_from(Some(joint)) * bind)
                .collect();
            let curve = model.animation.tracks.get(&address.node).and_then(|track| track.weights.as_ref());
            let weights =
                curve.zip(time).map_or_else(|| deformer.weights.clone(), |(curve, time)| curve.sample(time, false));
            let parts = rest
                .parts
                .iter()
                .zip(deformer.parts.iter())
                .map(|(part, bending)| bend(part, bending, &weights, &joints));
            *shape = Shape { kind: rest.kind.clone(), parts: parts.collect() };
        }
    }
}
