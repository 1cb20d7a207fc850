//! The window's Vulkan side.
//!
//! | File | Job |
//! | --- | --- |
//! | `surface`, `swapchain` | The window's surface and its images |
//! | `screen` | Drawing the scene and the panels into a swapchain image |
//! | `paint` | Turning egui's output into meshes |

pub(super) mod paint;
pub(super) mod screen;
#[allow(unsafe_code)]
mod surface;
#[allow(unsafe_code)]
mod swapchain;
