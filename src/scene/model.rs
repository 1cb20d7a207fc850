//! A model file's contents, and how they become a holder's children.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;

use super::pose::{Animation, Deformer};
use super::{Address, Holder, Key, Kind, MAX_NODES, Material, Node, Origin, Scene, Shape, Topology, Vertices};
use crate::error::{Result, ensure};

#[derive(Debug, Default)]
pub(crate) struct ModelNode {
    pub name: Option<Arc<str>>,
    pub mesh_name: Option<Arc<str>>,
    pub rest: DAffine3,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    pub shape: Option<Shape>,
    /// If there are any, the shape is drawn once under each, and not at the node itself.
    pub instances: Vec<DAffine3>,
    pub deformer: Option<Box<Deformer>>,
}

/// A glTF file as it was read, kept so that saving can patch it.
#[derive(Debug, Default)]
pub(crate) struct GltfSource {
    pub json: Vec<u8>,
    /// `None` for a buffer that only names the place of decompressed data.
    pub buffers: Vec<Option<Vec<u8>>>,
    /// The bytes of each image that lies in a file of its own.
    pub images: Vec<Option<Vec<u8>>>,
}

/// An immutable tree with no cycle, shared by every node that holds it.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// Absolute.
    pub path: PathBuf,
    pub nodes: Vec<ModelNode>,
    pub roots: Vec<u32>,
    pub animation: Animation,
    /// The joints of its skins, and their ancestors.
    pub skeleton: rustc_hash::FxHashSet<u32>,
    pub gltf: Option<GltfSource>,
}

impl Model {
    /// One unnamed node with a plain material.
    pub fn of(vertices: Vertices, topology: Topology) -> Result<Self> {
        let material = Material { width: Material::width_of(&topology), ..Material::under(&vertices) };
        let kind = if matches!(topology, Topology::Points) { Kind::Points } else { Kind::Mesh };
        Shape::single(kind, vertices, topology, material).map(Self::of_shape)
    }

    pub fn of_shape(shape: Shape) -> Self {
        Self {
            nodes: vec![ModelNode { shape: Some(shape), ..ModelNode::default() }],
            roots: vec![0],
            ..Self::default()
        }
    }

    /// The transform that the file gives a node or instance at a time. One that is not finite hides it.
    pub fn local(&self, address: Address, time: Option<f64>) -> DAffine3 {
        let node = &self.nodes[address.node as usize];
        let local = match address.instance {
            Some(instance) => node.instances[instance as usize],
            None => time.and_then(|time| self.animation.transform(address.node, time)).unwrap_or(node.rest),
        };
        if local.is_finite() { local } else { DAffine3::ZERO }
    }

    /// What stands directly under a node, or under the holder for `None`.
    pub fn below(&self, address: Option<Address>) -> Vec<Address> {
        let whole = |&node: &u32| Address { node, instance: None };
        match address {
            None => self.roots.iter().map(whole).collect(),
            Some(Address { instance: Some(_), .. }) => Vec::new(),
            Some(Address { node, .. }) => {
                let ModelNode { instances, children, .. } = &self.nodes[node as usize];
                let instances = (0..instances.len() as u32).map(|instance| Address { node, instance: Some(instance) });
                instances.chain(children.iter().map(whole)).collect()
            }
        }
    }

    pub fn has(&self, address: Address) -> bool {
        let node = self.nodes.get(address.node as usize);
        node.is_some_and(|node| address.instance.is_none_or(|instance| (instance as usize) < node.instances.len()))
    }
}

impl Holder {
    /// What the holder's children are before any edit.
    pub fn tops(&self) -> Vec<Address> {
        self.branch.map_or_else(|| self.model.below(None), |branch| vec![branch])
    }
}

impl Scene {
    /// Links a holder and its model's nodes into the tree, at rest.
    pub(crate) fn link_model(&mut self, parent: Option<Key>, node: Node, holder: Holder) -> Result<Key> {
        let (model, tops) = (holder.model.clone(), holder.tops());
        let size =
            if holder.branch.is_some() { 1 } else { model.nodes.iter().map(|node| 1 + node.instances.len()).sum() };
        ensure!(self.entries.len() + size <= MAX_NODES, "a scene may have at most {MAX_NODES} nodes and instances");
        self.entries.reserve(size);
        let holder = self.link(parent, node, Origin::Holder(holder));
        let mut waiting: Vec<_> = tops.into_iter().rev().map(|address| (holder, address)).collect();
        while let Some((parent, address)) = waiting.pop() {
            let source = &model.nodes[address.node as usize];
            let shape = source.shape.clone().filter(|_| source.instances.is_empty() || address.instance.is_some());
            let node = Node { name: source.name.clone(), local: model.local(address, None), shape, ..Node::default() };
            let key = self.link(Some(parent), node, Origin::Model { holder, address });
            waiting.extend(model.below(Some(address)).into_iter().rev().map(|below| (key, below)));
        }
        Ok(holder)
    }

    /// The nodes of a holder's model that are still in the scene, parents first.
    pub(crate) fn model_nodes(&self, holder: Key) -> Vec<(Address, Key)> {
        let own = |key| match self.entries[&key].origin {
            Origin::Model { holder: its, address } if its == holder => Some((address, key)),
            _ => None,
        };
        self.branch(holder).into_iter().filter_map(own).collect()
    }
}
