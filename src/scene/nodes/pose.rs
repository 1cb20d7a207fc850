//! Posing a tree's models at a time: nodes get the animation's transforms, and shapes are morphed and skinned.
//!
//! Posing writes only a node's unedited values. The user's overrides are stored separately, and still apply on top.

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::entry::Origin;
use super::tree::Tree;
use crate::scene::{Address, Key, Model};

/// Poses every model in a branch at a time, or at rest.
pub(crate) fn pose_branch(tree: &mut Tree, top: Key, time: Option<f64>) {
    for holder in tree.branch(top) {
        let Some(model) = tree[holder].holder().map(|held| held.model.clone()) else {
            continue;
        };
        if model.moves() {
            for (address, key) in tree.model_nodes(holder) {
                let node = &mut tree[key].node;
                node.local = model.local(address, time);
                node.flags.visible = model.is_visible(address, time);
            }
        }
        bend_shapes(tree, holder, &model, time);
    }
}

/// If the node that was just moved is a joint or a joint's ancestor, skins its model again and returns the model's
/// holder.
pub(crate) fn follow_joint(tree: &mut Tree, moved: Key, time: Option<f64>) -> Option<Key> {
    let Origin::Model { holder, address } = tree[moved].origin else {
        return None;
    };
    let model = tree[holder].holder()?.model.clone();
    if !model.skeleton.contains(&address.node) {
        return None;
    }
    bend_shapes(tree, holder, &model, time);
    Some(holder)
}

fn bend_shapes(tree: &mut Tree, holder: Key, model: &Model, time: Option<f64>) {
    if !model.bends {
        return;
    }
    let nodes = tree.model_nodes(holder);
    let skeleton = Skeleton::new(tree, &nodes, model, time);
    for (address, key) in nodes {
        let source = &model.nodes[address.node as usize];
        let (Some(deformer), Some(rest)) = (&source.deformer, &source.shape) else {
            continue;
        };
        let entry = &mut tree[key];
        let Some(shape) = entry.node.shape.as_mut().filter(|_| !entry.overrides.replaces_shape) else {
            continue;
        };

        // In glTF, a skinned mesh ignores its node's transform, so the file's transform is cancelled here. A user's
        // edit of that transform still moves the mesh.
        let model_from_local = skeleton.model_from(address.node);
        let is_invertible = model_from_local.matrix3.determinant().is_normal();
        let local_from_model = if is_invertible {
            model_from_local.inverse()
        } else {
            DAffine3::IDENTITY
        };
        let mut joints = Vec::with_capacity(deformer.joints.len());
        for joint in &deformer.joints {
            joints.push(local_from_model * skeleton.model_from(joint.node) * joint.inverse_bind);
        }

        let curve = model
            .animation
            .tracks
            .get(&address.node)
            .and_then(|track| track.weights.as_ref());
        let weights = match (curve, time) {
            (Some(curve), Some(time)) => curve.numbers_at(time),
            _ => deformer.weights.clone(),
        };
        *shape = deformer.bend(rest, &weights, &joints);
    }
}

/// A model's node transforms as skinning uses them. Only the user's edits to a joint or a joint's ancestor deform a
/// skin. Any other edit moves the deformed mesh as a whole.
struct Skeleton<'a> {
    model: &'a Model,
    time: Option<f64>,
    /// The local transforms of the joints and their ancestors, including the user's edits.
    edited: FxHashMap<Address, DAffine3>,
}

impl<'a> Skeleton<'a> {
    fn new(tree: &Tree, nodes: &[(Address, Key)], model: &'a Model, time: Option<f64>) -> Self {
        let bones = nodes
            .iter()
            .filter(|(address, _)| model.skeleton.contains(&address.node));
        let edited = bones
            .map(|&(address, key)| (address, tree[key].parent_from_local()))
            .collect();
        Self { model, time, edited }
    }

    fn model_from(&self, node: u32) -> DAffine3 {
        let mut transform = DAffine3::IDENTITY;
        for node in std::iter::successors(Some(node), |&node| self.model.nodes[node as usize].parent) {
            let address = Address::of_node(node);
            let local = self
                .edited
                .get(&address)
                .copied()
                .unwrap_or_else(|| self.model.local(address, self.time));
            transform = local * transform;
        }
        transform
    }
}
