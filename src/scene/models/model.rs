//! A model file's contents: what every reader returns.
//!
//! A model never changes. A scene holds it under a *holder* node, with one node of its own for each of the model's.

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
    /// The node itself.
    pub fn of_node(node: u32) -> Self {
        Self { node, instance: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct ModelNode {
    pub name: Option<Arc<str>>,
    pub mesh_name: Option<Arc<str>>,
    /// Its transform where no animation moves it.
    pub rest: DAffine3,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    pub shape: Option<Shape>,
    /// If there are any, the shape is drawn once under each, and not at the node itself.
    pub instances: Vec<DAffine3>,
    pub deformer: Option<Box<Deformer>>,
    pub is_hidden: bool,
    pub role: Option<Role>,
    /// Whether it only stands for its children, which are in the tree without it. Scene files name nodes by number,
    /// and the oldest have one number for OBJ objects of one name, or for all the solids of an STL.
    pub is_alias: bool,
}

/// A glTF file as it was read, kept so that saving can patch it.
#[derive(Debug, Default)]
pub(crate) struct GltfSource {
    pub json: Vec<u8>,
    /// `None` for a buffer that only names the place of decompressed data.
    pub buffers: Vec<Option<Vec<u8>>>,
    /// The bytes of each image that lies in a file of its own.
    pub images: Vec<Option<Vec<u8>>>,
    /// What saving it must say about files outside its folder.
    pub notes: Vec<String>,
}

/// What a scan's file has beside its points and their values, kept so that saving can write it again.
#[derive(Debug, Default)]
pub(crate) struct ScanSource {
    /// Its coordinate system as well-known text.
    pub wkt: Option<String>,
    pub las: Option<LasSource>,
}

#[derive(Debug, Default)]
pub(crate) struct LasSource {
    /// The header's bytes.
    pub header: Vec<u8>,
    /// The variable-length records that still hold for a copy, such as those of its coordinate system.
    pub records: Vec<LasRecord>,
    /// The fields of a point that are not among its values: its flags, and colours of 16 bits.
    pub columns: Vec<Column>,
    /// Whether it has waveforms or extra bytes that are not read.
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

/// An immutable tree with no cycle, shared by every node that holds it.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// Absolute, or else the name that came with its bytes.
    pub path: PathBuf,
    pub is_from_memory: bool,
    pub nodes: Vec<ModelNode>,
    pub roots: Vec<u32>,
    pub animation: Animation,
    /// The joints of its skins, and their ancestors.
    pub skeleton: rustc_hash::FxHashSet<u32>,
    /// Whether any node has a deformer.
    pub bends: bool,
    pub gltf: Option<GltfSource>,
    pub space: Space,
    /// If it is one point cloud, the values of its points.
    pub columns: Vec<Column>,
    /// If it is a table, the names that the user gave its columns.
    pub given_columns: Option<Vec<String>>,
    pub scan: ScanSource,
    /// Whether it is a slicer's project, whose settings no export keeps.
    pub has_slicer_settings: bool,
    /// For each point or atom as scene files up to version 4 number them, its number now. Those versions counted a
    /// table's totals as points, and left out some atoms. `None` if the numbers are the same.
    pub renumbering: Option<Vec<Option<u32>>>,
}

impl Model {
    /// One unnamed node with a plain material.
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

    /// Whether it is one cloud of points.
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

    /// The transform that the file gives a node or instance at a time. One that is not finite hides it.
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

    /// The scene's node for an address, at rest.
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

    /// What stands directly under an address: a node's instances, and then its children.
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

    /// Whether joints bend a node's shape.
    pub fn is_skinned(&self, node: u32) -> bool {
        self.joints_of(node).next().is_some()
    }

    pub fn joints_of(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        let deformer = self.nodes[node as usize].deformer.iter();
        deformer.flat_map(|deformer| &deformer.joints).map(|joint| joint.node)
    }

    /// Whether it looks different at different times.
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

    /// What these addresses bring into a scene, with all that is under them.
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
    /// With instances.
    pub nodes: usize,
    /// Of shapes, counted for each node or instance that shows them.
    pub parts: usize,
}
