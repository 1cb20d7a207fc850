//! What a view can see: the planes of its frustum, and where a box lies in its image.
//!
//! Culling asks whether a box may touch some pixels. A screen-space rectangle around the projected box answers that
//! cheaply. The frustum's planes are tested only when that rectangle is a loose fit.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::{Bounds, Plane, View};

/// In perspective, a box's screen rectangle counts as loose if its greatest depth is more than this many times its
/// least depth.
const LOOSE_DEPTH_RATIO: f64 = 2.0;

/// Where a box lies in the image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Footprint {
    /// The corners of a rectangle that contains the projected box, in pixels.
    pub low: DVec2,
    pub high: DVec2,
    /// The box's least and greatest view depth.
    pub near: f64,
    pub far: f64,
}

impl View {
    /// The frustum of the image rectangle from `low` to `high`, in view space: near, far, left, right, top and bottom.
    pub(crate) fn frustum(&self, low: DVec2, high: DVec2) -> [Plane; 6] {
        let near = Plane {
            normal: DVec3::Z,
            offset: -self.near,
        };
        let far = Plane {
            normal: DVec3::NEG_Z,
            offset: self.far,
        };
        let low = low - self.principal;
        let high = high - self.principal;
        let left = self.side_plane(DVec3::X, low.x);
        let right = self.side_plane(DVec3::NEG_X, -high.x);
        let top = self.side_plane(DVec3::Y, low.y);
        let bottom = self.side_plane(DVec3::NEG_Y, -high.y);
        [near, far, left, right, top, bottom]
    }

    /// The view-space plane that appears in the image as a line through `position`, perpendicular to `inwards`. It
    /// keeps the side that `inwards` points to.
    pub(super) fn plane_at(&self, position: DVec2, inwards: DVec2) -> Plane {
        self.side_plane(inwards.extend(0.0), inwards.dot(position - self.principal))
    }

    /// The plane that keeps what lies `edge` pixels or more from the principal point, in the direction `inwards`.
    #[inline(always)]
    fn side_plane(&self, inwards: DVec3, edge: f64) -> Plane {
        if self.perspective {
            Plane {
                normal: inwards - DVec3::Z * edge,
                offset: 0.0,
            }
        } else {
            Plane {
                normal: inwards,
                offset: -edge,
            }
        }
    }

    /// The frustum of the whole viewport, grown by `margin` pixels.
    pub(crate) fn whole_frustum(&self, margin: f64) -> [Plane; 6] {
        self.frustum(self.rect.min.as_dvec2() - margin, self.rect.max.as_dvec2() + margin)
    }

    /// A screen rectangle and a depth range that contain the box. In perspective, the rectangle is infinite if the box
    /// reaches behind the eye.
    #[inline]
    pub(crate) fn footprint(&self, view_from_local: &DAffine3, bounds: &Bounds) -> Footprint {
        // The box in view space, as its centre and the vectors from there to three of its faces.
        let center = view_from_local.transform_point3((bounds.min + bounds.max) * 0.5);
        let half = (bounds.max - bounds.min) * 0.5;
        let DMat3 { x_axis, y_axis, z_axis } = view_from_local.matrix3;
        let spans = [x_axis * half.x, y_axis * half.y, z_axis * half.z];

        let half_depth = spans[0].z.abs() + spans[1].z.abs() + spans[2].z.abs();
        let near = center.z - half_depth;
        let far = center.z + half_depth;
        if self.w(near) <= 0.0 {
            return Footprint {
                low: DVec2::NEG_INFINITY,
                high: DVec2::INFINITY,
                near,
                far,
            };
        }

        // Measure each span's sideways offset from the ray through the centre. Project the sum at the box's least
        // depth, where it looks largest.
        let middle = center.truncate() / self.w(center.z);
        let slant = if self.perspective { middle } else { DVec2::ZERO };
        let across = |span: &DVec3| (span.truncate() - slant * span.z).abs();
        let half_size = spans.iter().map(across).sum::<DVec2>() / self.w(near);
        Footprint {
            low: self.principal + middle - half_size,
            high: self.principal + middle + half_size,
            near,
            far,
        }
    }

    /// The box's footprint, or `None` if the box is surely outside the image rectangle from `low` to `high`, or outside
    /// the near and far planes.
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
        // The rectangle is loose for a box that is deep compared with its distance, so also test the side planes.
        if self.perspective && footprint.far > LOOSE_DEPTH_RATIO * footprint.near {
            let [_near, _far, sides @ ..] = &self.frustum(low, high);
            if sides.iter().any(|side| lies_outside(side, view_from_local, bounds)) {
                return None;
            }
        }
        Some(footprint)
    }
}

/// Whether a plane in view space cuts off the whole box.
#[inline(always)]
fn lies_outside(plane: &Plane, view_from_local: &DAffine3, bounds: &Bounds) -> bool {
    let local_normal = view_from_local.matrix3.transpose() * plane.normal;
    let highest_corner = DVec3::select(local_normal.cmpge(DVec3::ZERO), bounds.max, bounds.min);
    plane.height(view_from_local.transform_point3(highest_corner)) < 0.0
}
