//! A model file's contents: what every reader returns.
//!
//! A model never changes. A scene puts it under a *holder* node, and makes one scene node for each of the model's
//! nodes.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;

use super::animation::{Animation, Track};
use super::point_values::Column;
use super::skin::Deformer;
use crate::error::Result;
use crate::scene::{Flags, Form, Material, Node, Role, Shape, Space, Topology, Vertices};

/// A place in a model: a node, and perhaps one of its instances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub node: u32,
    pub instance: Option<u32>,
}

impl Address {
    /// The address of a node itself, rather than of one of its instances.
    pub fn of_node(node: u32) -> Self {
        Self { node, instance: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct ModelNode {
    pub name: Option<Arc<str>>,
    pub mesh_name: Option<Arc<str>>,
    /// The node's local transform when it is not animated.
    pub rest: DAffine3,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    pub shape: Option<Shape>,
    /// The transforms of the node's instances. If there are any, the shape is drawn once for each, and not at the node
    /// itself.
    pub instances: Vec<DAffine3>,
    pub deformer: Option<Box<Deformer>>,
    pub is_hidden: bool,
    pub role: Option<Role>,
    /// Whether this node is only an alias for its children, which are in the tree without it.
    ///
    /// Scene files refer to nodes by number. The oldest ones use a single number for OBJ objects that share a name, or
    /// for all the solids of an STL. An alias keeps that number, and an edit of it applies to each child.
    pub is_alias: bool,
}

/// A glTF file as it was read, kept so that saving can patch it.
#[derive(Debug, Default)]
pub(crate) struct GltfSource {
    pub json: Vec<u8>,
    /// The bytes of each buffer. `None` for a buffer that is only a placeholder for decompressed data.
    pub buffers: Vec<Option<Vec<u8>>>,
    /// The bytes of each image that is stored in a separate file.
    pub images: Vec<Option<Vec<u8>>>,
    /// Warnings to give on saving, about the files that the glTF refers to outside its own folder.
    pub notes: Vec<String>,
}

/// The data in a scan's file other than its points and their values, kept so that saving can write it again.
#[derive(Debug, Default)]
pub(crate) struct ScanSource {
    /// The scan's coordinate system, as well-known text (WKT).
    pub wkt: Option<String>,
    pub las: Option<LasSource>,
}

#[derive(Debug, Default)]
pub(crate) struct LasSource {
    /// The header's bytes.
    pub header: Vec<u8>,
    /// The variable-length records that are still valid in a saved copy, such as those of the coordinate system.
    pub records: Vec<LasRecord>,
    /// The point fields that are not among the model's `columns`: the flags, and 16-bit colours.
    pub columns: Vec<Column>,
    /// Whether the file has waveforms or extra bytes that are not read.
    pub has_unread_fields: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LasRecord {
    pub user: Vec<u8>,
    pub id: u16,
    pub description: [u8; 32],
    pub data: Vec<u8>,
}

impl ScanSource {
    pub fn has_coordinate_system(&self) -> bool {
        let mut records = self.las.iter().flat_map(|las| &las.records);
        self.wkt.is_some() || records.any(|record| record.user == b"LASF_Projection")
    }
}

/// The bytes of a file that a model was read from, after any gzip was undone.
#[derive(Debug, Clone)]
pub(crate) struct KeptFile {
    /// The path by which the model's reader asked for it.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// A model file's contents: an immutable tree of nodes with no cycle, shared by every holder of the model.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// The file's absolute path or, for a model read from memory, the name that was given with its bytes.
    pub path: PathBuf,
    pub is_from_memory: bool,
    /// The model's own file and then those that it names, so that a scene file can hold them. Empty if they were not kept.
    pub kept: Vec<KeptFile>,
    pub nodes: Vec<ModelNode>,
    pub roots: Vec<u32>,
    pub animation: Animation,
    /// The joints of the model's skins, and their ancestors.
    pub skeleton: rustc_hash::FxHashSet<u32>,
    /// Whether any node has a deformer.
    pub bends: bool,
    pub gltf: Option<GltfSource>,
    pub space: Space,
    /// The columns of per-point values, if the model is a single point cloud.
    pub columns: Vec<Column>,
    /// The column names that the user supplied, if the file is a table.
    pub given_columns: Option<Vec<String>>,
    pub scan: ScanSource,
    /// Whether the file is a slicer's project. No export keeps the slicer's settings.
    pub has_slicer_settings: bool,
    /// Maps each point or atom number in a scene file of version 4 or lower to its current number. Those versions
    /// counted a table's totals as points, and left out some atoms. `None` if the numbers are the same.
    pub renumbering: Option<Vec<Option<u32>>>,
}

impl Model {
    /// Makes a model of one unnamed node, with the default material.
    pub fn of(vertices: Vertices, topology: Topology) -> Result<Self> {
        let material = Material {
            width: Material::width_of(&topology),
            ..Material::under(&vertices)
        };
        Shape::single(Form::Plain, vertices, topology, material).map(Self::of_shape)
    }

    pub fn of_shape(shape: Shape) -> Self {
        Self {
            nodes: vec![ModelNode {
                shape: Some(shape),
                ..ModelNode::default()
            }],
            roots: vec![0],
            ..Self::default()
        }
    }

    /// Whether the model has no primitives other than points.
    pub fn is_cloud(&self) -> bool {
        let mut parts = self
            .nodes
            .iter()
            .flat_map(|node| &node.shape)
            .flat_map(|shape| shape.parts.iter());
        parts.all(|part| matches!(part.primitives.topology, Topology::Points))
    }

    /// Whether the file shows a node or instance at a time.
    pub fn is_visible(&self, address: Address, time: Option<f64>) -> bool {
        let animated = time.and_then(|time| self.animation.is_visible(address.node, time));
        address.instance.is_some() || animated.unwrap_or(!self.nodes[address.node as usize].is_hidden)
    }

    /// The local transform that the file gives a node or instance at a time. A non-finite transform is replaced by
    /// zero, which hides the node.
    pub fn local(&self, address: Address, time: Option<f64>) -> DAffine3 {
        let node = &self.nodes[address.node as usize];
        let local = match address.instance {
            Some(instance) => node.instances[instance as usize],
            None => time
                .and_then(|time| self.animation.transform(address.node, time))
                .unwrap_or(node.rest),
        };
        if local.is_finite() { local } else { DAffine3::ZERO }
    }

    /// Makes the scene node for an address, in its rest pose.
    pub fn node_at(&self, address: Address) -> Node {
        let source = &self.nodes[address.node as usize];
        let shows_shape = source.instances.is_empty() || address.instance.is_some();
        Node {
            name: source.name.clone(),
            local: self.local(address, None),
            flags: Flags {
                visible: self.is_visible(address, None),
                ..Flags::default()
            },
            shape: if shows_shape { source.shape.clone() } else { None },
            ..Node::default()
        }
    }

    /// The addresses directly under an address: a node's instances, and then its children.
    pub fn below(&self, address: Address) -> Vec<Address> {
        if address.instance.is_some() {
            return Vec::new();
        }
        let node = &self.nodes[address.node as usize];
        let instances = (0..node.instances.len() as u32).map(|index| Address {
            instance: Some(index),
            ..address
        });
        instances
            .chain(node.children.iter().copied().map(Address::of_node))
            .collect()
    }

    pub fn has(&self, address: Address) -> bool {
        let node = self.nodes.get(address.node as usize);
        node.is_some_and(|node| {
            address
                .instance
                .is_none_or(|instance| (instance as usize) < node.instances.len())
        })
    }

    /// Whether a node's shape is skinned to any joints.
    pub fn is_skinned(&self, node: u32) -> bool {
        self.joints_of(node).next().is_some()
    }

    pub fn joints_of(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        let deformer = self.nodes[node as usize].deformer.iter();
        deformer.flat_map(|deformer| &deformer.joints).map(|joint| joint.node)
    }

    /// Whether any of the model's nodes is animated.
    pub fn moves(&self) -> bool {
        !self.animation.tracks.is_empty()
    }

    /// Whether the animation changes more of a node's transform than its translation.
    pub fn turns_or_scales(&self, address: Address) -> bool {
        address.instance.is_none()
            && self
                .animation
                .tracks
                .get(&address.node)
                .is_some_and(Track::turns_or_scales)
    }

    /// Counts the nodes and shape parts that these addresses and their descendants would add to a scene.
    pub fn size(&self, tops: &[Address]) -> Size {
        let mut size = Size::default();
        let mut waiting = tops.to_vec();
        while let Some(address) = waiting.pop() {
            let node = &self.nodes[address.node as usize];
            let mut copies = 1;
            size.nodes += 1;
            if address.instance.is_none() {
                copies = node.instances.len().max(1);
                size.nodes += node.instances.len();
                waiting.extend(node.children.iter().copied().map(Address::of_node));
            }
            size.parts += copies * node.shape.as_ref().map_or(0, |shape| shape.parts.len());
        }
        size
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    /// The number of nodes, including instances.
    pub nodes: usize,
    /// The number of shape parts. A part counts once for each node or instance that shows it.
    pub parts: usize,
}
