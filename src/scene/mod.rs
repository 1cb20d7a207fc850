//! The scene: a tree of nodes, flattened into items that the GPU and the ray cast both read.

#![forbid(unsafe_code)]
// Models, and what they bring, are made only by the file readers.
#![cfg_attr(not(feature = "formats"), allow(dead_code, unused_imports))]

mod demo;
mod describe;
mod edit;
mod item;
pub(crate) mod material;
pub(crate) mod model;
mod node;
pub(crate) mod pose;
mod primitives;
mod shape;
mod tree;
mod world;

pub use describe::Description;
pub use edit::Removed;
pub(crate) use item::{Item, ItemId};
pub(crate) use material::{Alpha, Material};
pub(crate) use model::Model;
pub(crate) use node::{Address, Entry, Holder, Key, Origin, Paint, unique};
pub use node::{Flags, Node, ObjectId};
pub(crate) use primitives::{MAX_PRIMITIVES, Positions, Primitives, Slot, Topology, Vertices};
pub use shape::Shape;
pub(crate) use shape::{AtomNames, Kind, Part};
pub use tree::Scene;
pub(crate) use tree::{MAX_DEPTH, MAX_NODES};
pub(crate) use world::World;
