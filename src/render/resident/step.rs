//! The push constants of the shaders that read the tables.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::fineness::SMALL_PIXELS;
use super::rounds::{Round, Viewer};
use super::rows::Split;
use crate::geometry::{OWN_VERTEX_ROUNDINGS, ROUNDOFF, View};
use crate::render::plan::pass::Pass;
use crate::render::plan::path::DEVICE_BUDGET;
use crate::render::plan::wanted::Wanted;

const FIRST_ROUND: u32 = 1;
const LAST_ROUND: u32 = 2;
const PREDICTS: u32 = 4;
const MIRRORED_VIEW: u32 = 8;

/// The push constants for one dispatch or draw. They match `Step` in tables.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Step {
    eye_high: Vec3,
    /// Always 0. The shader compiler can't know that, so `offset_of` in tables.wgsl uses it to keep sums in order.
    zero: u32,
    eye_low: Vec3,
    /// The `Wanted` bit that an object's flags must have for it to be drawn.
    wanted: u32,
    /// The two terms of [`View::own_rounding`].
    rounding_share: f32,
    eye_rounding: f32,
    /// The largest rounding error, in pixels, at which the GPU still draws a cluster.
    budget: f32,
    pixel_pitch: f32,
    near: f32,
    far: f32,
    zoom: f32,
    /// The least size of a pixel where the perspective divisor `w` is 1, or 0 to turn the compute rasteriser off.
    fine_pixel: f32,
    /// The greatest width of a point that the compute rasteriser draws, in pixels.
    fine_width: f32,
    /// The round draws only instances whose bounding box begins before this view depth.
    until: f32,
    flags: u32,
    /// The bit of an instance's state that says whether it was visible in this viewer's previous pass.
    history: u32,
    instance_count: u32,
    /// The command of the queue that is rasterised, or of the source that is resolved.
    pub command: u32,
    /// The level of the pyramid that is built.
    pub level: u32,
    padding: u32,
}

impl Step {
    pub fn new(pass: &Pass, wanted: Wanted, instance_count: u32) -> Self {
        let view = pass.view;
        let eye = Split::of(view.eye);
        let is_mirrored = view.view_from_offset.determinant() < 0.0;
        Self {
            eye_high: eye.high,
            eye_low: eye.low,
            wanted: wanted.bit(),
            rounding_share: (OWN_VERTEX_ROUNDINGS * ROUNDOFF) as f32,
            eye_rounding: view.eye_rounding() as f32,
            budget: DEVICE_BUDGET as f32,
            pixel_pitch: view.pixel_pitch as f32,
            near: finite(view.near),
            far: finite(view.far),
            zoom: pass.zoom as f32,
            flags: if is_mirrored { MIRRORED_VIEW } else { 0 },
            history: Viewer::of(wanted).bit(),
            instance_count,
            ..Self::zeroed()
        }
    }

    /// Returns this step with the compute rasteriser turned on for small enough triangles and points.
    pub fn with_compute_rasteriser(self, view: &View) -> Self {
        Self {
            fine_pixel: greatest_magnification(view).recip() as f32,
            fine_width: SMALL_PIXELS,
            ..self
        }
    }

    pub fn in_round(mut self, index: usize, round: Round) -> Self {
        self.until = f32::MAX;
        if index == 0 {
            self.flags |= FIRST_ROUND;
        }
        match round {
            Round::Predicted => self.flags |= PREDICTS,
            Round::Until(depth) => self.until = finite(depth),
            Round::Rest => self.flags |= LAST_ROUND,
        }
        self
    }
}

/// Converts to f32 and clamps to the finite range, since a shader is not required to support infinity.
fn finite(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}

/// The most pixels that one world unit can span along an axis of the image, where the perspective divisor `w` is 1. In
/// perspective the maximum is at the image's border, where a change in depth also moves a point across the image.
fn greatest_magnification(view: &View) -> f64 {
    let rows = view.view_from_offset.transpose();
    let mut greatest = 0f64;
    for corner in [view.rect.min, view.rect.max] {
        let slant = if view.perspective {
            corner.as_dvec2() - view.principal
        } else {
            glam::DVec2::ZERO
        };
        let along_x = rows.x_axis - slant.x * rows.z_axis;
        let along_y = rows.y_axis - slant.y * rows.z_axis;
        greatest = greatest.max(along_x.length()).max(along_y.length());
    }
    greatest
}
