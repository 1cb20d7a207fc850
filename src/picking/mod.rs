//! Getting texels from the GPU, for a scene or inside another renderer.
//!
//! Every question takes the same three steps:
//!
//! 1. **Plan** which rectangle of the id image it needs.
//! 2. **Draw** that, or find it in the retained image (`id_buffer`), or copy it from a host (`readback`).
//! 3. **Resolve** the texels to an answer (`query::resolve`).
//!
//! A blocking call waits between the last two, and a request hands out a ticket instead.
//!
//! | File | Job |
//! | --- | --- |
//! | `picker` | `Picker`, the front for a scene |
//! | `id_buffer` | A scene's texels, retained or drawn |
//! | `requests`, `ring` | Picks that never wait, and their tickets and buffers |
//! | `presenter` | Whole pictures |
//! | `readback`, `source`, `target` | `Readback`, the front for a host, and the images that it reads |

mod id_buffer;
mod picker;
mod presenter;
mod readback;
mod requests;
mod ring;
mod source;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use crate::render::Ids;
pub use picker::Picker;
pub use presenter::Picture;
pub(crate) use presenter::{Drawing, Presenter};
pub use readback::{Readback, Request};
pub use ring::{Outcome, Ticket};
pub use source::Source;
pub use target::IdTarget;

/// GLSL for the fragment shader of an id pass: `truepick_texel` and `truepick_texel_with_primitive`. It has no
/// bindings.
pub const TEXEL_GLSL: &str = include_str!("../../shaders/texel.glsl");

/// The same as [`TEXEL_GLSL`], in WGSL.
pub const TEXEL_WGSL: &str = include_str!("../../shaders/texel.wgsl");
