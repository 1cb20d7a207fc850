//! Drawing a scene: culling, device copies of its geometry, and the id, shadow and shading passes.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `renderer` | `Renderer`, which takes a pass through `plan/` and `draw/` |
//! | `plan/` | Which clusters a pass draws, and in which order |
//! | `draw/` | Their draw calls |
//! | `cache/` | What stays on the device between passes |
//! | `resident/` | A heavy scene that is kept, culled and drawn on the device |
//! | `frame/` | The passes of a whole frame |
//! | `target` | The images that passes draw into |

mod cache;
mod draw;
mod frame;
mod plan;
mod renderer;
mod resident;
mod target;

pub use frame::canvas::Style;
pub(crate) use frame::canvas::{Canvas, Ids};
pub(crate) use frame::composite::{Channel, Overlay};
pub(crate) use frame::flat::FlatMesh;
pub(crate) use plan::cull::Cluster;
pub(crate) use plan::pass::depth_view;
pub(crate) use renderer::{HEAVY, Renderer};
pub(crate) use target::IdImages;
