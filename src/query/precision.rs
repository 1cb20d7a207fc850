//! What a rasteriser may get wrong. Every tolerance comes from here; docs/accuracy.md derives each term.

use glam::{DVec2, DVec3};

use crate::geometry::{CLIP_INSET, PIXEL_BUDGET, ROUNDOFF, VERTEX_ROUNDINGS, View, clip};

/// The limits of the device and depth buffer that drew an id image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Precision {
    /// How far snapping may move a vertex on each axis, in pixels.
    snap: f64,
    /// The step of a fixed-point depth buffer; 0 for a floating-point one.
    depth_step: f64,
    /// The step of the texture filter's weights, in texels.
    pub(crate) texel_step: f64,
    /// Whether this crate's renderer drew it, which works relative to the eye and keeps to its budget.
    own: bool,
}

impl Precision {
    /// Roundings in the divide, the viewport transform and the evaluation of a plane equation.
    const RASTER_ROUNDINGS: f64 = 8.0;

    /// For a device's `subPixelPrecisionBits` and a floating-point depth buffer.
    pub fn new(sub_pixel_bits: u32) -> Self {
        Self { snap: step(sub_pixel_bits), depth_step: 0.0, texel_step: 0.0, own: false }
    }

    /// The same with a fixed-point depth buffer of so many bits.
    #[must_use]
    pub fn with_depth_bits(self, bits: u32) -> Self {
        Self { depth_step: step(bits), ..self }
    }

    pub(crate) fn own(sub_pixel_bits: u32, sub_texel_bits: u32) -> Self {
        Self { own: true, texel_step: step(sub_texel_bits), ..Self::new(sub_pixel_bits) }
    }

    /// How far, on each axis and in pixels, the rasteriser may move what it is given.
    #[inline]
    pub(crate) fn shift(&self, view: &View) -> f64 {
        self.snap + Self::RASTER_ROUNDINGS * ROUNDOFF * f64::from(view.rect.max.max_element())
    }

    /// How far the drawn surface may lie from the true one, at a view depth.
    #[inline]
    pub(crate) fn displacement(&self, view: &View, origin: DVec3, reach: f64, depth: f64) -> f64 {
        let rounding = view.rounding(origin, reach);
        if self.own {
            // What is drawn in f64 still has that one's rounding.
            let exact =
                VERTEX_ROUNDINGS * f64::EPSILON * (reach + origin.abs().element_sum() + view.eye.abs().element_sum());
            rounding.min(PIXEL_BUDGET * view.pixel_size(depth)) + exact
        } else {
            // A host may compose its matrices in f32 world coordinates.
            rounding + VERTEX_ROUNDINGS * ROUNDOFF * (origin.length() + view.eye.length())
        }
    }

    /// The error in `q` from computing and storing depths whose `q` is at most `largest`.
    #[inline]
    pub(crate) fn storage(&self, view: &View, largest: f64) -> f64 {
        let scale = view.depth_scale.abs().recip();
        Self::RASTER_ROUNDINGS * ROUNDOFF * (largest + view.depth_offset.abs() * scale) + self.depth_step * scale
    }

    /// The error in `q` at `position` from interpolating over a triangle that is given in lens space.
    #[inline(always)]
    pub(crate) fn interpolation(&self, view: &View, lens: &[DVec3; 3], position: DVec2) -> f64 {
        let corners = lens.map(|corner| flatten(view, corner));
        let within = |margin: f64| {
            let (low, high) = (view.rect.min.as_dvec2() - margin, view.rect.max.as_dvec2() + margin);
            let seen = |(lens, corner): (&DVec3, &DVec3)| {
                lens.z >= view.near
                    && lens.z <= view.far
                    && corner.truncate().cmpge(low).all()
                    && corner.truncate().cmple(high).all()
            };
            lens.iter().zip(&corners).all(seen)
        };
        if within(-CLIP_INSET) {
            return self.plane_equation(view, corners);
        }
        // The rasteriser sets up the whole triangle if its guard band holds it, or else some fan over the clipped one.
        let whole = if within(32_768.0) { self.plane_equation(view, corners) } else { 0.0 };
        whole.max(self.any_fan(view, lens, position, 0.0)).max(self.any_fan(view, lens, position, -CLIP_INSET))
    }

    #[cold]
    fn any_fan(&self, view: &View, lens: &[DVec3; 3], position: DVec2, margin: f64) -> f64 {
        let polygon = clip::triangle(lens, &view.whole_frustum(margin));
        let corners: arrayvec::ArrayVec<_, 16> = polygon.iter().map(|corner| flatten(view, corner.point)).collect();
        let reach = 2.0 * (self.shift(view) + PIXEL_BUDGET);
        let mut worst = 0f64;
        for (i, &a) in corners.iter().enumerate() {
            for (j, &b) in corners.iter().enumerate().skip(i + 1) {
                for &c in &corners[j + 1..] {
                    let height = |from: DVec3, to: DVec3| {
                        (to - from).truncate().normalize_or_zero().perp_dot(position - from.truncate())
                    };
                    let heights = DVec3::new(height(a, b), height(b, c), height(c, a));
                    if heights.min_element() >= -reach || heights.max_element() <= reach {
                        worst = worst.max(self.plane_equation(view, [a, b, c]));
                    }
                }
            }
        }
        worst
    }

    /// For corners as `(x, y, q)`. A gradient is a difference of products over the area, so a sliver's loses digits.
    #[inline(always)]
    fn plane_equation(&self, view: &View, [a, b, c]: [DVec3; 3]) -> f64 {
        let (first, second) = ((b - a).truncate(), (c - a).truncate());
        let longest_squared =
            first.length_squared().max(second.length_squared()).max((second - first).length_squared());
        let (low, high) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let thinness = longest_squared / first.perp_dot(second).abs().max(f64::MIN_POSITIVE);
        self.storage(view, high.abs().max(low.abs())) + Self::RASTER_ROUNDINGS * ROUNDOFF * (high - low) * thinness
    }
}

#[inline]
fn flatten(view: &View, lens: DVec3) -> DVec3 {
    let q = view.q(lens.z);
    (view.principal + lens.truncate() * if view.perspective { q } else { 1.0 }).extend(q)
}

fn step(bits: u32) -> f64 {
    0.5f64.powi(bits.min(52) as i32)
}
