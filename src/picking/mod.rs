//! Reads id texels back from the GPU, either for a truepick scene or inside another renderer (the *host*).
//!
//! Every query takes the same three steps:
//!
//! 1. **Plan** which rectangle of the id image it needs.
//! 2. **Draw** that, or find it in the retained image (`id_buffer`), or copy it from a host (`readback`).
//! 3. **Resolve** the texels to an answer (`query::resolve`).
//!
//! A blocking call waits for the GPU between steps 2 and 3. A request returns a ticket there instead.
//!
//! | File | Job |
//! | --- | --- |
//! | `picker` | `Picker`, the public API for a scene |
//! | `id_buffer` | A scene's texels, retained or drawn |
//! | `requests`, `ring` | Non-blocking picks, and their tickets and buffers |
//! | `presenter` | Whole shaded pictures |
//! | `readback`, `source`, `target` | `Readback`, the public API for a host, and the images that it reads |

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

/// GLSL source to put in front of the fragment shader of an id pass. It defines `truepick_texel` and
/// `truepick_texel_with_primitive`, and has no bindings.
pub const TEXEL_GLSL: &str = include_str!("../../shaders/texel.glsl");

/// WGSL source to put in front of the fragment shader of an id pass. It defines `truepick_texel` and
/// `truepick_texel_with_primitive`, and has no bindings. [`TEXEL_GLSL`] is the GLSL version.
pub const TEXEL_WGSL: &str = include_str!("../../shaders/texel.wgsl");
