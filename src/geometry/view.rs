//! A view: the view-projection and its inverse, factored so that both stay exact far from the origin.
//!
//! *view space* is `(X, Y, t)`: a linear function of `point − eye`, where `t` is the view depth. A point's place in the
//! image is `principal + (X, Y) / w`, with `w = t` in perspective and 1 otherwise. The depth buffer holds
//! `offset + scale · q`, with `q = 1 / t` in perspective and `t` otherwise, so `q` is linear across the image.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, Mat4, UVec2};

use super::{Bounds, PixelRect, Plane, Ray};
use crate::error::{Result, ensure};

/// Which end of the depth buffer's range is near.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthRange {
    /// 0 is near and 1 is far.
    Standard,
    /// 1 is near and 0 is far.
    Reversed,
}

/// A viewport, as Vulkan has it. A negative height flips Y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// The pixel coordinates of normalised device (−1, −1).
    pub origin: [f32; 2],
    /// Width and height in pixels.
    pub size: [f32; 2],
    /// What normalised depths 0 and 1 become in the depth buffer; usually `[0.0, 1.0]`.
    pub depths: [f32; 2],
}

/// How the world maps to an image: two matrices, a viewport and a depth convention.
///
/// Make one with [`Camera::view`](crate::Camera::view), or from a renderer's own matrices. Positions in the image are
/// in physical pixels from its top left, and a pixel's centre is at `(x + 0.5, y + 0.5)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub(crate) eye: DVec3,
    pub(crate) view_from_offset: DMat3,
    pub(crate) offset_from_view: DMat3,
    pub(crate) principal: DVec2,
    pub(crate) perspective: bool,
    pub(crate) near: f64,
    pub(crate) far: f64,
    pub(crate) depth_offset: f64,
    pub(crate) depth_scale: f64,
    pub(crate) rect: PixelRect,
    /// The least world length of one pixel where `w` is 1.
    pub(crate) pixel_pitch: f64,
}

/// Where a box lies in the image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Footprint {
    pub low: DVec2,
    pub high: DVec2,
    pub near: f64,
    pub far: f64,
}

impl View {
    /// The view of a renderer that has its own column-major matrices. The projection may be perspective or
    /// orthographic, of either handedness, off-centre or jittered, with a finite or infinite far plane.
    ///
    /// # Errors
    /// If a matrix can't be inverted, the near plane is oblique, or `range` contradicts the projection.
    pub fn from_matrices(
        view_from_world: [f32; 16],
        clip_from_view: [f32; 16],
        viewport: impl Into<Viewport>,
        range: DepthRange,
    ) -> Result<Self> {
        let widen = |matrix| -> DMat4 { Mat4::from_cols_array(&matrix).as_dmat4() };
        let (view_from_world, projection) = (DAffine3::from_mat4(widen(view_from_world)), widen(clip_from_view));
        let viewport = viewport.into();
        let [origin, size, depths] =
            [viewport.origin, viewport.size, viewport.depths].map(|pair| DVec2::from(pair.map(f64::from)));
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row));
        let perspective = w.z != 0.0;
        let upright = [z.x, z.y, w.x, w.y] == [0.0; 4] && (!perspective || [x.w, y.w, w.w] == [0.0; 3]);
        ensure!(
            upright,
            "the projection is neither perspective nor orthographic with near and far planes that face the eye"
        );

        let half = size * 0.5;
        let rising = if range == DepthRange::Standard { 1.0 } else { -1.0 };
        let (rows, shift, offset, scale) = if perspective {
            let across = |row: glam::DVec4| DVec3::new(row.x, row.y, 0.0) / w.z.abs();
            (
                [across(x), across(y), DVec3::Z * w.z.signum()],
                DVec2::new(x.z, y.z) / w.z,
                z.z / w.z,
                z.w / w.z.abs(),
            )
        } else {
            let ahead = (z.z / w.w).signum() * rising;
            let rows = [x.truncate() / w.w, y.truncate() / w.w, DVec3::Z * ahead];
            (rows, DVec2::new(x.w, y.w) / w.w, z.w / w.w, z.z / w.w * ahead)
        };
        ensure!(
            !perspective || scale * rising < 0.0,
            "the projection's depth does not run the {range:?} way"
        );
        let scaled_from_view = DMat3::from_cols(rows[0] * half.x, rows[1] * half.y, rows[2]).transpose();
        let corners = [origin.min(origin + size), origin.max(origin + size)];
        let mut view = Self::new(
            view_from_world.inverse().translation,
            (scaled_from_view * view_from_world.matrix3).inverse(),
            origin + half + shift * half,
            perspective,
            PixelRect {
                min: corners[0].round().as_uvec2(),
                max: corners[1].round().as_uvec2(),
            },
        )?;
        (view.depth_offset, view.depth_scale) = (offset, scale);
        (view.near, view.far) = (
            view.depth_from_stored(0.5 - rising / 2.0),
            view.depth_from_stored(0.5 + rising / 2.0),
        );
        (view.depth_offset, view.depth_scale) =
            (depths.x + offset * (depths.y - depths.x), scale * (depths.y - depths.x));
        ensure!(
            view.near < view.far && view.depth_scale.is_normal(),
            "the projection and viewport leave no depth range"
        );
        Ok(view)
    }

    /// A view whose depth range is still to be set.
    pub(crate) fn new(
        eye: DVec3,
        offset_from_view: DMat3,
        principal: DVec2,
        perspective: bool,
        rect: PixelRect,
    ) -> Result<Self> {
        ensure!(rect.area() > 0, "the image has no pixels");
        let view_from_offset = offset_from_view.inverse();
        let finite = super::in_range(eye) && view_from_offset.is_finite() && principal.is_finite();
        ensure!(finite, "the view is not finite, or can't be inverted");
        Ok(Self {
            eye,
            view_from_offset,
            offset_from_view,
            principal,
            perspective,
            near: 0.0,
            far: f64::INFINITY,
            depth_offset: 0.0,
            depth_scale: 1.0,
            rect,
            pixel_pitch: view_from_offset
                .row(0)
                .length()
                .max(view_from_offset.row(1).length())
                .recip(),
        })
    }

    /// The pixels that the viewport covers.
    pub fn rect(&self) -> PixelRect {
        self.rect
    }

    /// The ray through a position in the image, which may lie outside it. Its parameter is the view depth.
    #[inline]
    pub fn ray(&self, position: impl Into<DVec2>) -> Ray {
        let position = position.into();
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
    pub fn pixel_ray(&self, pixel: impl Into<UVec2>) -> Ray {
        self.ray(pixel.into().as_dvec2() + 0.5)
    }

    /// Where a world point lies in the image, or `None` if it is nearer than the near plane.
    pub fn project(&self, point: impl Into<DVec3>) -> Option<DVec2> {
        let in_view = self.in_view_space(point.into());
        (in_view.z >= self.near).then(|| self.position(in_view))
    }

    pub(crate) fn require(&self, pixel: UVec2) -> Result<()> {
        let size = self.rect.size();
        ensure!(
            self.rect.contains(pixel),
            "pixel {},{} is outside the {}x{} image",
            pixel.x,
            pixel.y,
            size.x,
            size.y
        );
        Ok(())
    }

    #[inline]
    pub(crate) fn in_view_space(&self, point: DVec3) -> DVec3 {
        self.view_from_offset * (point - self.eye)
    }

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

    #[inline]
    pub(crate) fn w(&self, depth: f64) -> f64 {
        if self.perspective { depth } else { 1.0 }
    }

    /// The function of view depth that is linear across the image.
    #[inline]
    pub(crate) fn q(&self, depth: f64) -> f64 {
        if self.perspective { depth.recip() } else { depth }
    }

    #[inline]
    pub(crate) fn position(&self, in_view: DVec3) -> DVec2 {
        self.principal + in_view.truncate() / self.w(in_view.z)
    }

    /// The world length of one pixel at a view depth.
    #[inline]
    pub(crate) fn pixel_size(&self, depth: f64) -> f64 {
        self.pixel_pitch * self.w(depth)
    }

    /// How far f32 may move a vertex in the world, if its coordinates of size `reach` are measured from `origin`.
    #[inline]
    pub(crate) fn rounding(&self, origin: DVec3, reach: f64) -> f64 {
        super::VERTEX_ROUNDINGS * super::ROUNDOFF * (reach + origin.distance(self.eye))
    }

    /// The view depth that a value in the depth buffer stands for.
    #[inline]
    pub(crate) fn depth_from_stored(&self, stored: f64) -> f64 {
        let above = stored - self.depth_offset;
        match self.perspective {
            true if above * self.depth_scale > 0.0 => self.depth_scale / above,
            true => f64::INFINITY,
            false => above / self.depth_scale,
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

    /// The same view with the depth buffer spread from `near` to `far`, which must be finite if it is orthographic.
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

    /// The same view of an image with `factor` times as many pixels on each side.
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

    /// In view space, the near and far planes and the four sides of what lies between two positions.
    pub(crate) fn frustum(&self, low: DVec2, high: DVec2) -> [Plane; 6] {
        let side = |axis: DVec3, edge: f64| match self.perspective {
            true => Plane {
                normal: axis - DVec3::Z * edge,
                offset: 0.0,
            },
            false => Plane {
                normal: axis,
                offset: -edge,
            },
        };
        let (low, high) = (low - self.principal, high - self.principal);
        [
            Plane {
                normal: DVec3::Z,
                offset: -self.near,
            },
            Plane {
                normal: DVec3::NEG_Z,
                offset: self.far,
            },
            side(DVec3::X, low.x),
            side(DVec3::NEG_X, -high.x),
            side(DVec3::Y, low.y),
            side(DVec3::NEG_Y, -high.y),
        ]
    }

    /// The frustum of the whole viewport, grown by `margin` pixels.
    pub(crate) fn whole_frustum(&self, margin: f64) -> [Plane; 6] {
        self.frustum(self.rect.min.as_dvec2() - margin, self.rect.max.as_dvec2() + margin)
    }

    /// A rectangle and a depth range that hold the box. The rectangle is endless if the box reaches behind the eye.
    #[inline]
    pub(crate) fn footprint(&self, view_from_local: &DAffine3, bounds: &Bounds) -> Footprint {
        let center = view_from_local.transform_point3((bounds.min + bounds.max) * 0.5);
        let half = (bounds.max - bounds.min) * 0.5;
        let DMat3 { x_axis, y_axis, z_axis } = view_from_local.matrix3;
        let spans = [x_axis * half.x, y_axis * half.y, z_axis * half.z];
        let deep = spans[0].z.abs() + spans[1].z.abs() + spans[2].z.abs();
        let (near, far) = (center.z - deep, center.z + deep);
        if self.w(near) <= 0.0 {
            return Footprint {
                low: DVec2::NEG_INFINITY,
                high: DVec2::INFINITY,
                near,
                far,
            };
        }
        let middle = center.truncate() / self.w(center.z);
        let slant = if self.perspective { middle } else { DVec2::ZERO };
        let reach = spans
            .iter()
            .map(|span| (span.truncate() - slant * span.z).abs())
            .sum::<DVec2>()
            / self.w(near);
        Footprint {
            low: self.principal + middle - reach,
            high: self.principal + middle + reach,
            near,
            far,
        }
    }

    /// The footprint of the box, if any of it may lie between two positions and between the near and far planes.
    #[inline]
    pub(crate) fn sees(
        &self,
        view_from_local: &DAffine3,
        bounds: &Bounds,
        low: DVec2,
        high: DVec2,
    ) -> Option<Footprint> {
        let footprint = self.footprint(view_from_local, bounds);
        if footprint.far < self.near
            || footprint.near > self.far
            || footprint.low.cmpgt(high).any()
            || footprint.high.cmplt(low).any()
        {
            return None;
        }
        // The rectangle is loose for a box that is deep for its distance, so that one meets the planes too.
        let loose = self.perspective && footprint.far > 2.0 * footprint.near;
        let outside = |plane: &Plane| {
            let normal = view_from_local.matrix3.transpose() * plane.normal;
            let best = DVec3::select(normal.cmpge(DVec3::ZERO), bounds.max, bounds.min);
            plane.height(view_from_local.transform_point3(best)) < 0.0
        };
        (!loose || !self.frustum(low, high)[2..].iter().any(outside)).then_some(footprint)
    }
}
