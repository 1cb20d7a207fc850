//! The push constants of the shaders that read the tables.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::rounds::{Round, Viewer};
use super::rows::Split;
use crate::geometry::{OWN_VERTEX_ROUNDINGS, ROUNDOFF, View};
use crate::render::plan::pass::Pass;
use crate::render::plan::path::DEVICE_BUDGET;
use crate::render::plan::wanted::Wanted;

/// The compute rasteriser takes triangles and points up to so many pixels across. That also bounds its loops.
const MAX_FINE_PIXELS: f64 = 16.0;

const FIRST_ROUND: u32 = 1;
const LAST_ROUND: u32 = 2;
const PREDICTS: u32 = 4;
const MIRRORED_VIEW: u32 = 8;

/// `Step` in tables.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Step {
    eye_high: Vec3,
    /// Always 0, which the shader's compiler can't know.
    zero: u32,
    eye_low: Vec3,
    /// The bit that an object's flags must have.
    wanted: u32,
    /// The two terms of [`View::own_rounding`].
    rounding_share: f32,
    eye_rounding: f32,
    /// How many pixels that may come to.
    budget: f32,
    pixel_pitch: f32,
    near: f32,
    far: f32,
    zoom: f32,
    /// The longest side that the compute rasteriser takes, in the world where `w` is 1.
    fine_side: f32,
    /// The greatest width of a point that it takes, in pixels.
    fine_width: f32,
    /// The round draws only what begins before this view depth.
    until: f32,
    flags: u32,
    /// The viewer's bit in an instance's state.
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

    /// The same, with the compute rasteriser taking what is fine enough.
    pub fn with_compute_rasteriser(self, view: &View) -> Self {
        Self {
            fine_side: (MAX_FINE_PIXELS / greatest_magnification(view)) as f32,
            fine_width: MAX_FINE_PIXELS as f32,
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

/// A shader need not know infinity.
fn finite(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}

/// The most pixels along an axis of the image that a unit of length spans where `w` is 1. In perspective that is at the
/// image's border, where a step in depth moves a point too.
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
