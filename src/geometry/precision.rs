//! Bounds on a rasteriser's errors.
//!
//! Every tolerance of a verdict is built from the four terms here: the shift in the image, the displacement in the
//! world, and the errors of storing and of interpolating depth. docs/accuracy.md explains each.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::{CLIP_INSET, PIXEL_BUDGET, ROUNDOFF, VERTEX_ROUNDINGS, View, clip};

/// A margin for the roundings in the divide, the viewport transform and a plane equation. Vulkan does not say how
/// many a device makes.
const RASTER_ROUNDINGS: f64 = 8.0;

/// How far outside the image a rasteriser may set up a triangle without clipping it, in pixels.
const GUARD_BAND: f64 = 32_768.0;

/// The fewest sub-pixel and sub-texel bits that Vulkan allows.
const LEAST_BITS: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
enum DrawnBy {
    /// This crate's renderer, which works relative to the eye and keeps a vertex's f32 error within [`PIXEL_BUDGET`].
    Own,
    /// Another renderer, which may compose its matrices in f32 world coordinates.
    Host,
}

/// The precision of the device and depth buffer that drew an id image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Precision {
    /// How far snapping may move a vertex on each axis, in pixels.
    snap: f64,
    /// The step of a fixed-point depth buffer; 0 for a floating-point one.
    depth_step: f64,
    /// The step of the texture filter's weights, in texels.
    pub(crate) texel_step: f64,
    drawn_by: DrawnBy,
}

/// The precision to assume for a device that does not report it, as under wgpu: four sub-pixel bits, the fewest that
/// Vulkan allows, and a floating-point depth buffer.
impl Default for Precision {
    fn default() -> Self {
        Self::new(LEAST_BITS)
    }
}

impl Precision {
    /// The precision of a device with this `subPixelPrecisionBits` and a floating-point depth buffer.
    pub fn new(sub_pixel_bits: u32) -> Self {
        Self {
            snap: step(sub_pixel_bits),
            depth_step: 0.0,
            texel_step: 0.0,
            drawn_by: DrawnBy::Host,
        }
    }

    /// Says that the depth buffer is fixed-point with `bits` bits, such as 24 for `D24_UNORM_S8_UINT`.
    #[must_use]
    pub fn with_depth_bits(self, bits: u32) -> Self {
        Self {
            depth_step: step(bits),
            ..self
        }
    }

    /// The precision of this crate's renderer on a device with these limits.
    pub(crate) fn own(sub_pixel_bits: u32, sub_texel_bits: u32) -> Self {
        Self {
            drawn_by: DrawnBy::Own,
            texel_step: step(sub_texel_bits),
            ..Self::new(sub_pixel_bits)
        }
    }

    /// The precision of this crate's renderer on the least precise device that Vulkan allows.
    pub(crate) fn coarsest() -> Self {
        Self::own(LEAST_BITS, LEAST_BITS)
    }

    /// How far the rasteriser may move a vertex by snapping and rounding, in pixels on each axis.
    #[inline]
    pub(crate) fn shift(&self, view: &View) -> f64 {
        self.snap + RASTER_ROUNDINGS * ROUNDOFF * f64::from(view.rect.max.max_element())
    }

    /// How far the drawn surface may lie from the true one at a view depth, in world units. The GPU's f32 coordinates
    /// are relative to `origin`, and at most `extent` in size.
    #[inline]
    pub(crate) fn displacement(&self, view: &View, origin: DVec3, extent: f64, depth: f64) -> f64 {
        match self.drawn_by {
            DrawnBy::Own => {
                let magnitude = extent + origin.abs().element_sum() + view.eye.abs().element_sum();
                let in_f64 = VERTEX_ROUNDINGS * f64::EPSILON * magnitude;
                view.own_rounding(origin, extent)
                    .min(PIXEL_BUDGET * view.pixel_size(depth))
                    + in_f64
            }
            DrawnBy::Host => {
                view.rounding(origin, extent) + VERTEX_ROUNDINGS * ROUNDOFF * (origin.length() + view.eye.length())
            }
        }
    }

    /// The error in `q` from computing and storing depths whose `q` is at most `largest`.
    #[inline]
    pub(crate) fn storage(&self, view: &View, largest: f64) -> f64 {
        let q_per_stored = view.depth_scale.abs().recip();
        let offset = view.depth_offset.abs() * q_per_stored;
        RASTER_ROUNDINGS * ROUNDOFF * (largest + offset) + self.depth_step * q_per_stored
    }

    /// The error in `q` at `position` from interpolating over a triangle that is given in view space.
    #[inline(always)]
    pub(crate) fn interpolation(&self, view: &View, in_view: &[DVec3; 3], position: DVec2) -> f64 {
        let corners = in_view.map(|corner| rasterised(view, corner));
        let lies_within = |margin: f64| {
            let low = view.rect.min.as_dvec2() - margin;
            let high = view.rect.max.as_dvec2() + margin;
            let in_range = in_view
                .iter()
                .all(|corner| corner.z >= view.near && corner.z <= view.far);
            in_range
                && corners
                    .iter()
                    .all(|at| at.truncate().cmpge(low).all() && at.truncate().cmple(high).all())
        };
        if lies_within(-CLIP_INSET) {
            return self.plane_equation(view, corners);
        }
        // The rasteriser sets up the whole triangle if it fits in the guard band. Otherwise it clips the triangle, and
        // draws the polygon as a fan whose layout we don't know.
        let whole = if lies_within(GUARD_BAND) {
            self.plane_equation(view, corners)
        } else {
            0.0
        };
        let clipped_by_device = self.worst_fan(view, in_view, position, 0.0);
        let clipped_by_us = self.worst_fan(view, in_view, position, -CLIP_INSET);
        whole.max(clipped_by_device).max(clipped_by_us)
    }

    /// The largest error in `q` over all ways to triangulate the clipped triangle. Tries every three corners of the
    /// clipped polygon that could cover `position`.
    #[cold]
    fn worst_fan(&self, view: &View, in_view: &[DVec3; 3], position: DVec2, margin: f64) -> f64 {
        let polygon = clip::triangle(in_view, &view.whole_frustum(margin));
        let corners: ArrayVec<_, { clip::MAX_CORNERS }> =
            polygon.iter().map(|corner| rasterised(view, corner.point)).collect();
        let tolerance = 2.0 * (self.shift(view) + PIXEL_BUDGET);
        let height = |from: DVec3, to: DVec3| {
            (to - from)
                .truncate()
                .normalize_or_zero()
                .perp_dot(position - from.truncate())
        };
        let mut worst = 0f64;
        for (i, &a) in corners.iter().enumerate() {
            for (j, &b) in corners.iter().enumerate().skip(i + 1) {
                for &c in &corners[j + 1..] {
                    let heights = DVec3::new(height(a, b), height(b, c), height(c, a));
                    if heights.min_element() >= -tolerance || heights.max_element() <= tolerance {
                        worst = worst.max(self.plane_equation(view, [a, b, c]));
                    }
                }
            }
        }
        worst
    }

    /// The error in `q` from the depth plane equation of a triangle whose corners are `(x, y, q)`. The depth gradient
    /// is a difference of products divided by the area, so it loses precision on a sliver.
    #[inline(always)]
    fn plane_equation(&self, view: &View, [a, b, c]: [DVec3; 3]) -> f64 {
        let first = (b - a).truncate();
        let second = (c - a).truncate();
        let longest_squared = first
            .length_squared()
            .max(second.length_squared())
            .max((second - first).length_squared());
        let thinness = longest_squared / first.perp_dot(second).abs().max(f64::MIN_POSITIVE);
        let low = a.z.min(b.z).min(c.z);
        let high = a.z.max(b.z).max(c.z);
        self.storage(view, high.abs().max(low.abs())) + RASTER_ROUNDINGS * ROUNDOFF * (high - low) * thinness
    }
}

/// Projects a view-space point to what the rasteriser works with: its position in the image, and `q`.
#[inline]
fn rasterised(view: &View, in_view: DVec3) -> DVec3 {
    let q = view.q(in_view.z);
    let scale = if view.perspective { q } else { 1.0 };
    (view.principal + in_view.truncate() * scale).extend(q)
}

/// The step of a fixed-point number with `bits` fractional bits.
fn step(bits: u32) -> f64 {
    0.5f64.powi(bits.min(f64::MANTISSA_DIGITS - 1) as i32)
}
