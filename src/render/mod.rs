//! Drawing a scene: culling, device copies of its geometry, and the id, shadow and shading passes.

mod canvas;
mod chunk;
mod composite;
mod cull;
mod draws;
mod exact;
#[cfg(feature = "viewer")]
mod flat;
mod occlusion;
mod pass;
mod pipelines;
mod store;
mod textures;

pub(crate) use canvas::Canvas;
pub use canvas::Style;
#[cfg(feature = "viewer")]
pub(crate) use composite::{Channel, Overlay};
pub(crate) use cull::{Cluster, Culler};
#[cfg(feature = "viewer")]
pub(crate) use flat::FlatMesh;
pub(crate) use pass::{IdImages, Renderer, depth_view};
