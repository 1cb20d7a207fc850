//! Drawing a scene: culling, device copies of its geometry, and the id, shadow and shading passes.
//!
//! | File | Job |
//! | --- | --- |
//! | `renderer` | The `Renderer`, which takes a pass through the next four rows |
//! | `cull`, `wanted`, `path` | Which clusters are needed, and whether f32 is enough for each |
//! | `arrange` | Their order |
//! | `draws`, `binder`, `record`, `exact` | Their draw calls, and the data written for those |
//! | `store`, `chunk`, `textures`, `pipelines`, `shaders` | What stays on the device between passes |
//! | `resident` | A heavy scene, kept, culled and drawn on the device |
//! | `pass`, `target` | A pass's view and uniforms, and the images that it draws into |
//! | `canvas`, `shadow`, `relief` | The passes of a whole frame |
//! | `composite`, `flat` | The final picture, and the panels over it |

mod arrange;
mod binder;
mod canvas;
mod chunk;
mod composite;
mod cull;
mod draws;
mod exact;
mod flat;
mod pass;
mod path;
mod pipelines;
mod record;
mod relief;
mod renderer;
mod resident;
mod shaders;
mod shadow;
mod store;
mod target;
mod textures;
mod wanted;

pub use canvas::Style;
pub(crate) use canvas::{Canvas, Ids};
#[cfg(feature = "viewer")]
pub(crate) use composite::{Channel, Overlay};
pub(crate) use cull::Cluster;
pub(crate) use flat::FlatMesh;
pub(crate) use pass::depth_view;
#[cfg(feature = "viewer")]
pub(crate) use renderer::HEAVY;
pub(crate) use renderer::Renderer;
pub(crate) use target::IdImages;
