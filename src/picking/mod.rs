//! Getting texels from the GPU, for a scene or inside another renderer.
//!
//! Every question takes the same three steps:
//!
//! 1. **Plan** which rectangle of the id image it needs.
//! 2. **Draw** that, or find it in the retained image (`id_buffer`), or copy it from a host (`readback`).
//! 3. **Resolve** the texels to an answer (`query::resolve`).
//!
//! A blocking call waits between the last two, and a request hands out a ticket instead.

mod id_buffer;
mod maps;
mod picker;
mod presenter;
mod readback;
mod requests;
mod ring;
mod target;
#[cfg(test)]
mod tests;

pub use maps::Maps;
pub use picker::Picker;
pub use presenter::Picture;
#[cfg(feature = "viewer")]
pub(crate) use presenter::{Drawing, Ids, Presenter};
pub use readback::{Readback, Request, Source};
pub use ring::{Outcome, Ticket};
pub use target::IdTarget;

/// GLSL for the fragment shader of an id pass: `truepick_texel` and `truepick_texel_with_primitive`. It has no bindings.
pub const TEXEL_GLSL: &str = include_str!("../../shaders/texel.glsl");

/// The same as [`TEXEL_GLSL`], in WGSL.
pub const TEXEL_WGSL: &str = include_str!("../../shaders/texel.wgsl");
