//! A view: the view-projection and its inverse, factored so that both stay exact far from the origin.
//!
//! Three terms are used throughout the crate:
//!
//! - *View space* is `(X, Y, t)`, a linear function of the *offset* `point − eye`. `t` is the view depth, and `X` and
//!   `Y` are scaled to pixels.
//! - `w` is the perspective divisor: `t` in perspective and 1 otherwise. A point's position in the image is
//!   `principal + (X, Y) / w`.
//! - `q` is the function of depth that is linear across the image: `1 / t` in perspective and `t` otherwise. The depth
//!   buffer holds `depth_offset + depth_scale · q`.
//!
//! Those are *pinhole positions*. A lens that distorts moves them to their real positions in the image.

use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use super::distortion::Warp;
use super::{OWN_VERTEX_ROUNDINGS, PixelRect, Plane, ROUNDOFF, Ray, VERTEX_ROUNDINGS, in_range};
use crate::error::{Error, Result, ensure};

/// Which end of the depth buffer's range is near.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthRange {
    /// 0 is near and 1 is far.
    Standard,
    /// 1 is near and 0 is far.
    Reversed,
}

/// How the world maps to an image: two matrices, a viewport and a depth convention.
///
/// Make one with [`Camera::view`](crate::Camera::view), or [from a renderer's own matrices](Self::from_host). Positions
/// in the image are in physical pixels from its top left, and a pixel's centre is at `(x + 0.5, y + 0.5)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub(crate) eye: DVec3,
    pub(crate) view_from_offset: DMat3,
    pub(crate) offset_from_view: DMat3,
    /// Where the view axis meets the image, in pixels.
    pub(crate) principal: DVec2,
    pub(crate) perspective: bool,
    pub(crate) near: f64,
    pub(crate) far: f64,
    pub(crate) depth_offset: f64,
    pub(crate) depth_scale: f64,
    pub(crate) rect: PixelRect,
    /// A pixel's shorter side in world units, where the perspective divisor `w` is 1.
    pub(crate) pixel_pitch: f64,
    /// The lens distortion, if there is any.
    pub(crate) warp: Option<Warp>,
}

/// The inputs for a [`View`], without its depth range. Each field means the same as the view's field of that name.
pub(super) struct ViewFrame {
    pub eye: DVec3,
    pub offset_from_view: DMat3,
    pub principal: DVec2,
    pub perspective: bool,
    pub rect: PixelRect,
}

impl View {
    /// A view whose depth range is still to be set.
    pub(super) fn new(frame: ViewFrame) -> Result<Self> {
        ensure!(frame.rect.area() > 0, "the image has no pixels");
        let view_from_offset = frame.offset_from_view.inverse();
        let is_finite = in_range(frame.eye) && view_from_offset.is_finite() && frame.principal.is_finite();
        ensure!(is_finite, "the view is not finite, or can't be inverted");
        let pixels_per_unit = view_from_offset.row(0).length().max(view_from_offset.row(1).length());
        Ok(Self {
            eye: frame.eye,
            view_from_offset,
            offset_from_view: frame.offset_from_view,
            principal: frame.principal,
            perspective: frame.perspective,
            near: 0.0,
            far: f64::INFINITY,
            depth_offset: 0.0,
            depth_scale: 1.0,
            rect: frame.rect,
            pixel_pitch: pixels_per_unit.recip(),
            warp: None,
        })
    }

    /// The pixels that the viewport covers.
    pub fn rect(&self) -> PixelRect {
        self.rect
    }

    /// The ray through a position in the image, which may lie outside it. Its parameter is the view depth. If the
    /// lens distorts so that no ray lands there, the direction is NaN.
    #[inline]
    pub fn ray(&self, position: impl Into<DVec2>) -> Ray {
        self.pinhole_ray(self.undistorted(position.into()).unwrap_or(DVec2::NAN))
    }

    /// The pinhole position of what the image shows at a position. `None` if no ray lands there.
    #[inline]
    pub(crate) fn undistorted(&self, position: DVec2) -> Option<DVec2> {
        match &self.warp {
            Some(warp) => Some(self.principal + warp.invert(position - self.principal)?),
            None => Some(position),
        }
    }

    /// Fails if the lens distorts. `what` names the thing that can't follow it.
    #[inline]
    pub(crate) fn require_pinhole(&self, what: &str) -> Result<()> {
        match self.warp.as_ref().and_then(|warp| warp.distortion.terms().next()) {
            Some((name, _)) => Err(Error::invalid(format!(
                "{name} is lens distortion, which {what} can't follow: pick and render by the ray method (--method ray), \
                 or give the intrinsics of the undistorted image"
            ))),
            None => Ok(()),
        }
    }

    /// The ray through a pinhole position.
    #[inline]
    pub(crate) fn pinhole_ray(&self, position: DVec2) -> Ray {
        let DMat3 { x_axis, y_axis, z_axis } = self.offset_from_view;
        let aside = x_axis * (position.x - self.principal.x) + y_axis * (position.y - self.principal.y);
        if self.perspective {
            Ray {
                origin: self.eye,
                direction: z_axis + aside,
            }
        } else {
            Ray {
                origin: self.eye + aside,
                direction: z_axis,
            }
        }
    }

    /// The ray through a pixel's centre.
    #[inline]
    pub(crate) fn pixel_ray(&self, pixel: impl Into<UVec2>) -> Ray {
        self.ray(pixel.into().as_dvec2() + 0.5)
    }

    /// Where a world point lies in the image. `None` if it is nearer than the near plane, or so far aside that the lens's
    /// distortion would fold it back into the image.
    pub fn project(&self, point: impl Into<DVec3>) -> Option<DVec2> {
        let in_view = self.in_view_space(point.into());
        let position = (in_view.z >= self.near).then(|| self.position(in_view))?;
        match &self.warp {
            Some(warp) => Some(self.principal + warp.apply(position - self.principal)?),
            None => Some(position),
        }
    }

    /// Fails unless the pixel is in the image.
    pub(crate) fn require(&self, pixel: UVec2) -> Result<()> {
        if self.rect.contains(pixel) {
            Ok(())
        } else {
            Err(Error::outside(pixel, self.rect.size()))
        }
    }

    #[inline]
    pub(crate) fn in_view_space(&self, point: DVec3) -> DVec3 {
        self.view_from_offset * (point - self.eye)
    }

    /// The transform from an object's own space to view space.
    #[inline]
    pub(crate) fn view_from(&self, world_from_local: &DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: self.view_from_offset * world_from_local.matrix3,
            translation: self.in_view_space(world_from_local.translation),
        }
    }

    /// A world plane in view space.
    pub(crate) fn plane_in_view_space(&self, plane: &Plane) -> Plane {
        Plane {
            normal: self.offset_from_view.transpose() * plane.normal,
            offset: plane.height(self.eye),
        }
    }

    /// The perspective divisor at a view depth.
    #[inline]
    pub(crate) fn w(&self, depth: f64) -> f64 {
        if self.perspective { depth } else { 1.0 }
    }

    /// The function of view depth that is linear across the image.
    #[inline]
    pub(crate) fn q(&self, depth: f64) -> f64 {
        if self.perspective { depth.recip() } else { depth }
    }

    /// The pinhole position of a point of view space.
    #[inline]
    pub(crate) fn position(&self, in_view: DVec3) -> DVec2 {
        self.principal + in_view.truncate() / self.w(in_view.z)
    }

    /// The world length of one pixel at a view depth.
    #[inline]
    pub(crate) fn pixel_size(&self, depth: f64) -> f64 {
        self.pixel_pitch * self.w(depth)
    }

    /// How far f32 rounding may move a vertex, in world units. The vertex's f32 coordinates are relative to `origin`,
    /// and at most `extent` in size.
    #[inline]
    pub(crate) fn rounding(&self, origin: DVec3, extent: f64) -> f64 {
        VERTEX_ROUNDINGS * ROUNDOFF * (extent + origin.distance(self.eye))
    }

    /// How far f32 rounding may move a vertex in this crate's renderer, in world units. The vertex's f32 coordinates
    /// are relative to `origin`, and at most `extent` in size.
    #[inline]
    pub(crate) fn own_rounding(&self, origin: DVec3, extent: f64) -> f64 {
        OWN_VERTEX_ROUNDINGS * ROUNDOFF * (extent + origin.distance(self.eye)) + self.eye_rounding()
    }

    /// The error near the eye from storing each position as the sum of a high and a low f32. It counts one rounding for
    /// the eye's low part, one for the item's, and two for their difference, which may be twice as large.
    #[inline]
    pub(crate) fn eye_rounding(&self) -> f64 {
        4.0 * ROUNDOFF * ROUNDOFF * self.eye.abs().element_sum()
    }

    /// The view depth that a value in the depth buffer stands for.
    #[inline]
    pub(crate) fn depth_from_stored(&self, stored: f64) -> f64 {
        let scaled_q = stored - self.depth_offset;
        if !self.perspective {
            scaled_q / self.depth_scale
        } else if scaled_q * self.depth_scale > 0.0 {
            self.depth_scale / scaled_q
        } else {
            f64::INFINITY
        }
    }

    /// What the depth buffer holds for a view depth.
    pub(crate) fn stored_from_depth(&self, depth: f64) -> f64 {
        self.depth_offset + self.depth_scale * self.q(depth)
    }

    /// Which end of the depth buffer is near.
    pub(crate) fn depth_range(&self) -> DepthRange {
        // In perspective `q` falls with depth, and otherwise it rises.
        if (self.depth_scale > 0.0) == self.perspective {
            DepthRange::Reversed
        } else {
            DepthRange::Standard
        }
    }

    /// Returns this view with the depth buffer's range mapped from `near` to `far`. Both must be finite if the view is
    /// orthographic.
    pub(crate) fn with_depth(mut self, range: DepthRange, near: f64, far: f64) -> Self {
        let [at_zero, at_one] = match range {
            DepthRange::Standard => [self.q(near), self.q(far)],
            DepthRange::Reversed => [self.q(far), self.q(near)],
        };
        self.near = near;
        self.far = far;
        self.depth_scale = (at_one - at_zero).recip();
        self.depth_offset = -at_zero * self.depth_scale;
        self
    }

    /// Returns this view for an image with `factor` times as many pixels on each side.
    pub(crate) fn magnified(mut self, factor: u32) -> Self {
        let zoom = DVec3::new(factor.into(), factor.into(), 1.0);
        self.view_from_offset = DMat3::from_diagonal(zoom) * self.view_from_offset;
        self.offset_from_view *= DMat3::from_diagonal(zoom.recip());
        self.principal *= zoom.x;
        self.pixel_pitch /= zoom.x;
        self.rect = PixelRect {
            min: self.rect.min * factor,
            max: self.rect.max * factor,
        };
        self
    }
}
