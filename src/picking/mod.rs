//! Reading ids back: the picker that owns a device, and the readback that works inside another renderer.

mod export;
mod picker;
mod readback;
mod requests;
mod ring;
mod target;
#[cfg(test)]
mod tests;

pub use export::{Maps, Picture};
pub use picker::Picker;
pub use readback::{Readback, Request, Source};
pub use ring::{Outcome, Ticket};
pub use target::IdTarget;

/// GLSL for the fragment shader of an id pass: `truepick_texel` and `truepick_texel_with_primitive`. It has no bindings.
pub const TEXEL_GLSL: &str = include_str!("../../shaders/texel.glsl");

/// The same as [`TEXEL_GLSL`], in WGSL.
pub const TEXEL_WGSL: &str = include_str!("../../shaders/texel.wgsl");
