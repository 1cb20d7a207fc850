//! Keeps a heavy scene on the GPU, and culls and draws it there. The CPU's work for a frame does not grow with the
//! scene.
//!
//! Each item has an *object*, a row in a table on the GPU, which is rewritten only when the item changes. Items that
//! share their geometry and their pipeline are a *group*. A group's geometry is cut into clusters, and an *instance* is
//! one cluster of one item. A pass draws the instances in a few *rounds*, each with these steps:
//!
//! 1. cull.wgsl tests each instance against the view frustum and a depth pyramid (Hi-Z) of what is drawn so far.
//! 2. Points, and meshes whose triangles are all a few pixels across, go to the compute rasteriser, raster.wgsl.
//!    All others go to the usual pipelines, by one indirect draw for each cluster.
//! 3. pyramid.wgsl builds the pyramid for the next round.
//!
//! If the previous pass had a similar view, there are two rounds: first what was visible then, and then the rest.
//! Otherwise the rounds go from near to far. Nothing is read back to the CPU.
//!
//! The GPU skips clusters for which f32 is not precise enough. The CPU draws those first (`Scope::Leftovers`).
//!
//! | File | Job |
//! | --- | --- |
//! | `groups` | Which items share their geometry and draw state, and which the GPU can't cull |
//! | `fineness` | Which meshes the compute rasteriser can draw |
//! | `rows` | The rows of the tables, as the shaders read them |
//! | `layout` | From the groups to clusters, instances and indirect commands |
//! | `tables` | The tables in device memory, kept up to date with the world |
//! | `step`, `rounds` | The shaders' constants, and the rounds of a pass |
//! | `programs`, `recording` | The pipelines, and the commands of a pass |
//! | `front` | `Resident`, which owns all of it |

mod fineness;
mod front;
mod groups;
mod layout;
mod programs;
mod recording;
mod rounds;
mod rows;
mod step;
mod tables;

pub(super) use fineness::Slivers;
pub(super) use front::{Context, Resident};
