//! The scene: a tree of nodes, flattened into items that the GPU and the ray cast both read.
//!
//! [`Scene`] is a facade over parts that each have one job. An edit changes the tree, and the branch that it touched is
//! then flattened again.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `container` | `Scene` itself, and its scene-wide settings |
//! | `node` | `Node`, `Flags` and `ObjectId` |
//! | `sets/` | Sets of primitives, with their hierarchies |
//! | `shapes/`, `models/` | Geometry and materials, and the contents of model files |
//! | `solids/` | What is inside a mesh |
//! | `nodes/` | The tree of nodes |
//! | `items/` | The flat list that is drawn and picked |
//! | `edits/`, `questions/` | The methods that change a `Scene`, and those that read it |
//! | `space`, `notes` | Units and up axes; the measurements that are saved with a scene |
//! | `demo`, `memory` | The built-in scene; refusing what would not fit in memory |

#![forbid(unsafe_code)]

mod container;
mod demo;
mod edits;
mod items;
mod memory;
mod models;
mod node;
mod nodes;
mod notes;
mod questions;
mod sets;
mod shapes;
mod solids;
mod space;

pub use container::Scene;
pub(crate) use container::SourceFile;
pub(crate) use edits::attributes::Attribute;
pub(crate) use edits::builder::SceneBuilder;
pub(crate) use edits::reparent::Link;
pub(crate) use items::item::{Item, ItemId};
pub(crate) use items::world::{Copies, World};
pub(crate) use memory::require_memory;
pub(crate) use models::animation::{Animation, Curve, Decomposed, Interpolation, Track, unit_quaternion};
pub(crate) use models::classes::{self, Classes};
pub(crate) use models::model::{Address, GltfSource, KeptFile, LasRecord, LasSource, Model, ModelNode, ScanSource};
pub use models::point_values::PointValue;
pub(crate) use models::point_values::{Column, Numbers};
pub(crate) use models::skin::{Bending, Deformer, Influence, Joint, MorphTarget};
pub use node::{Flags, Node, ObjectId};
pub(crate) use node::{Key, Paint, unique};
pub(crate) use nodes::entry::{Entry, Holder, Origin};
pub(crate) use nodes::look::{Coloring, Look};
pub use nodes::names::Description;
pub(crate) use nodes::overrides::TransformOverride;
pub(crate) use nodes::ramp::Ramp;
pub(crate) use nodes::tree::{MAX_DEPTH, MAX_NODES, MAX_PLACED_PARTS, Removed, Tree};
pub(crate) use notes::{Anchor, Note, Notes};
pub use notes::{Between, Mark};
pub use questions::bond::Bond;
pub use questions::census::Census;
pub(crate) use questions::map_ids::MapIds;
pub use questions::shape_data::ShapeData;
pub(crate) use questions::true_shapes::{Scope, TrueShape};
pub(crate) use sets::primitives::{Class, MAX_PRIMITIVES, Positions, Primitives, Slot, Stepped, Topology, Vertices};
pub(crate) use shapes::atom_names::{AtomNames, ResidueKind};
pub(crate) use shapes::mask::AtomMask;
pub(crate) use shapes::material::{
    Alpha, AlphaRange, Bitmap, Daylight, Material, Texture, Wrap, linear_from_srgb, srgb_from_linear,
};
pub(crate) use shapes::role::Role;
pub use shapes::shape::Shape;
pub(crate) use shapes::shape::{Form, Part};
pub(crate) use solids::{Bodies, Body, Facet, LazySolid, Mesh, Side, Solid, Twins, are_opposite, position_bits};
pub(crate) use space::{Space, Unit, Up};
