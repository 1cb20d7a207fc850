//! Thin wrappers that own Vulkan objects. Each frees its object on drop, and keeps its device alive. This module knows
//! nothing about scenes.
//!
//! | File | Job |
//! | --- | --- |
//! | `options`, `loader`, `instance`, `adapter` | Starting Vulkan, and choosing a physical device |
//! | `device` | The logical device and its memory |
//! | `handle` | `Owned`, which destroys a handle on drop |
//! | `buffer`, `image`, `bindings`, `pipeline` | Resources, descriptor sets and pipelines |
//! | `batch`, `queue` | A command buffer with all that it needs, and its submission |
//! | `transfer`, `render_pass` | The commands: barriers, copies and passes |

mod adapter;
mod batch;
mod bindings;
mod buffer;
mod device;
mod handle;
mod image;
mod instance;
mod loader;
mod options;
mod pipeline;
mod queue;
mod render_pass;
mod transfer;

pub(crate) use adapter::Adapter;
pub use adapter::{DeviceInfo, devices};
pub(crate) use batch::{Batch, Span, buffer_bindings};
pub(crate) use bindings::{Binding, Bindings};
pub(crate) use buffer::{Buffer, Memory};
pub(crate) use device::Device;
pub(crate) use handle::Owned;
pub(crate) use image::{Attachment, Image, scissor};
pub(crate) use instance::Instance;
pub use options::Options;
pub(crate) use pipeline::{PipelineSpec, VertexBuffer, compute_pipeline};
pub use queue::Cost;
pub(crate) use queue::{Queue, Semaphores};
pub(crate) use render_pass::{Load, RenderPass};
pub(crate) use transfer::{Download, LayoutChange, Usage};
