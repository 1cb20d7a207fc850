//! The scene: a tree of nodes, flattened into items that the GPU and the ray cast both read.
//!
//! [`Scene`] is a front for parts that each have one job. An edit changes the tree, and the branch that it touched is
//! then flattened again.
//!
//! | File | Job |
//! | --- | --- |
//! | `front`, `edit`, `inspect`, `census`, `builder` | `Scene`: its settings, its edits, its questions, and its making from files |
//! | `attributes`, `reparent`, `shape_data` | Its edits of names, colours, shapes and parents, and its geometry read back |
//! | `tree`, `entry`, `node` | Which nodes there are, and where each came from |
//! | `overrides`, `atoms` | What the user changed about a node, and about a molecule's atoms |
//! | `model`, `animation`, `skin`, `pose` | What a model file brought, and how it moves with time |
//! | `names`, `map_ids`, `point_values` | What an object is called, its number in a map, and what a scan knows of a point |
//! | `flatten`, `world`, `item`, `flat_shape`, `changes` | From the tree to what is drawn and picked, and what changed in that |
//! | `shape`, `primitives`, `slot_copy`, `material` | Geometry and its look, shared between nodes |
//! | `caps`, `look`, `restyle` | The faces that close a cut, and how a cloud or molecule is shown |
//! | `notes`, `follow` | The measurements that stay, and move with their objects |
//! | `extreme` | How far objects reach in a direction |
//! | `space`, `units` | Units and up axes, and those of a scene |
//! | `role` | Meshes that only steer a slicer |
//! | `memory` | Refusing what would not fit |

#![forbid(unsafe_code)]
// Models are made only by the file readers, and looks only by the viewer.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

pub(crate) mod animation;
mod atoms;
mod attributes;
mod builder;
mod caps;
mod census;
mod changes;
mod demo;
mod edit;
mod entry;
#[cfg(feature = "viewer")]
mod extreme;
mod flat_shape;
mod flatten;
mod follow;
mod front;
mod inspect;
mod item;
mod look;
mod map_ids;
pub(crate) mod material;
mod memory;
pub(crate) mod model;
mod names;
mod node;
mod notes;
mod overrides;
mod point_values;
mod pose;
mod primitives;
mod reparent;
mod restyle;
mod role;
mod shape;
mod shape_data;
pub(crate) mod skin;
mod slot_copy;
mod space;
mod tree;
mod units;
mod world;

pub(crate) use atoms::AtomMask;
pub(crate) use attributes::Attribute;
pub(crate) use builder::SceneBuilder;
pub use census::Census;
pub(crate) use entry::{Entry, Holder, Origin};
pub use front::Scene;
pub(crate) use front::SourceFile;
pub(crate) use item::{Item, ItemId};
pub(crate) use look::{Coloring, Look};
pub(crate) use map_ids::MapIds;
pub(crate) use material::{Alpha, Material};
pub(crate) use memory::require_memory;
pub(crate) use model::{Address, Model};
pub use names::Description;
pub use node::{Flags, Node, ObjectId};
pub(crate) use node::{Key, Paint, unique};
pub use notes::{Between, Mark};
pub(crate) use notes::{Note, Notes};
pub(crate) use overrides::TransformOverride;
pub use point_values::PointValue;
pub(crate) use point_values::{Column, Numbers};
pub(crate) use primitives::{MAX_PRIMITIVES, Positions, Primitives, Slot, Stepped, Topology, Vertices};
pub(crate) use reparent::Link;
pub(crate) use role::Role;
pub use shape::Shape;
pub(crate) use shape::{AtomNames, Kind, Part};
pub use shape_data::ShapeData;
pub(crate) use space::{Space, Unit, Up};
pub use tree::Removed;
pub(crate) use tree::{MAX_DEPTH, MAX_NODES, MAX_PLACED_PARTS, Tree};
pub(crate) use world::World;
