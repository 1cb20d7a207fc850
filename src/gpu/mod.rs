//! Thin owners of Vulkan objects. Each frees what it made on drop, and keeps its device alive. Knows no scene.

mod buffer;
mod device;
mod handle;
mod image;
mod instance;
mod pipeline;
mod queue;
#[cfg(feature = "viewer")]
mod swapchain;

pub(crate) use buffer::{Buffer, Memory};
pub(crate) use device::Device;
pub(crate) use handle::{Binding, Bindings, Owned};
pub(crate) use image::{Attachment, Image, Load, RenderPass, scissor};
pub(crate) use instance::Instance;
pub use instance::{DeviceInfo, Options, devices};
pub(crate) use pipeline::{PipelineSpec, VertexBuffer};
pub(crate) use queue::{Batch, Queue, Span, buffer_bindings};
#[cfg(feature = "viewer")]
pub(crate) use swapchain::{Surface, Swapchain};
