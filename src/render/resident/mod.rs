//! A heavy scene, kept, culled and drawn on the device. The CPU's work for a frame does not grow with it.
//!
//! Each item has an *object* in a table there, which is written again only when the item changes. Items that share
//! their geometry and their pipeline are a *group*. A group's geometry is cut into clusters, and an *instance* is one
//! cluster of one item. A pass draws them in a few *rounds*:
//!
//! 1. cull.wgsl tests each instance against the view and against a pyramid of the depths drawn so far.
//! 2. Points, and meshes whose triangles are all a few pixels across, go to the compute rasteriser, raster.wgsl.
//!    All others go to the usual pipelines, by one indirect draw for each cluster.
//! 3. pyramid.wgsl builds the pyramid for the next round.
//!
//! If the last pass had a similar view there are two rounds: what was visible then, and the rest. Otherwise the rounds
//! go from near to far. Nothing is read back.
//!
//! The device leaves out what f32 would draw too coarsely, and the CPU draws that first (`Scope::Leftovers`).
//!
//! | File | Job |
//! | --- | --- |
//! | `groups` | Which items are drawn alike, and which the device does not take |
//! | `rows` | The rows of the tables, as the shaders read them |
//! | `layout` | From the groups to clusters, instances and indirect commands |
//! | `tables` | Those in device memory, kept in step with the world |
//! | `step`, `rounds` | The shaders' constants, and the rounds of a pass |
//! | `programs`, `recording` | The pipelines, and the commands of a pass |
//! | `front` | `Resident`, which owns all of it |

mod front;
mod groups;
mod layout;
mod programs;
mod recording;
mod rounds;
mod rows;
mod step;
mod tables;

pub(super) use front::{Context, Resident};
