//! Moving a camera by hand: orbit, pan and zoom.
//!
//! Each move is about a world point, usually the one under the cursor, and returns the moved camera.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec2, DVec3, UVec2};

use crate::geometry::{Camera, Projection, View};

/// How far short of looking straight up or down an orbit stops, in radians.
const POLE_MARGIN: f64 = 1e-4;

/// The smallest extent that a zoom may leave, as a fraction of the eye's distance from the origin, so that f64 can
/// still resolve it. The extent is the distance from eye to target, or an orthographic view's height.
const MIN_EXTENT_SHARE: f64 = 1e-11;

/// Absolute limits on a zoom's extent, in world units. The lower one matters only near the origin.
const MIN_EXTENT: f64 = 1e-15;
const MAX_EXTENT: f64 = 1e15;

impl Camera {
    /// Replaces a calibrated projection with a centred perspective one that has the same vertical field of view for an
    /// image of this size. Other cameras are returned unchanged.
    pub(crate) fn uncalibrated(self, size: UVec2) -> Self {
        let Projection::Calibrated(intrinsics) = self.projection else {
            return self;
        };
        let half_angle = (f64::from(size.y) / 2.0 / intrinsics.fy).atan();
        Self {
            projection: Projection::Perspective {
                fov_y_degrees: 2.0 * half_angle.to_degrees(),
            },
            correction: DMat3::IDENTITY,
            ..self
        }
    }

    /// Orbits the camera about a pivot like a turntable: `turn.x` radians about `up`, and `turn.y` radians towards
    /// looking down on the pivot. It stops short of the poles, so the horizon stays level.
    #[must_use]
    pub(crate) fn orbited(self, pivot: impl Into<DVec3>, turn: impl Into<DVec2>) -> Self {
        let pivot = pivot.into();
        let turn = turn.into();
        let up = self.up.normalize_or(DVec3::Y);
        // The angle between the view axis and straight down.
        let tilt = self.forward().dot(-up).clamp(-1.0, 1.0).acos();
        let new_tilt = (tilt - turn.y).clamp(POLE_MARGIN, PI - POLE_MARGIN);
        let rotation = DQuat::from_axis_angle(up, -turn.x) * DQuat::from_axis_angle(self.right(), new_tilt - tilt);
        Self {
            eye: pivot + rotation * (self.eye - pivot),
            target: pivot + rotation * (self.target - pivot),
            ..self
        }
    }

    /// Pans the camera, so that points at the depth of `anchor` shift by `pixels` in the image. `view` is this camera's
    /// view.
    #[must_use]
    pub(crate) fn panned(self, view: &View, anchor: impl Into<DVec3>, pixels: impl Into<DVec2>) -> Self {
        let depth = view.in_view_space(anchor.into()).z;
        let shift_in_view = (pixels.into() * view.w(depth)).extend(0.0);
        let shift = view.offset_from_view * shift_in_view;
        Self {
            eye: self.eye - shift,
            target: self.target - shift,
            ..self
        }
    }

    /// Zooms the camera, so that things at `anchor` look `factor` times as large while `anchor` keeps its place in the
    /// image. Zooming stops where f64 could no longer tell the eye from the target.
    #[must_use]
    pub(crate) fn zoomed(self, anchor: impl Into<DVec3>, factor: f64) -> Self {
        let anchor = anchor.into();
        let eye = anchor + (self.eye - anchor) / factor;
        let target = anchor + (self.target - anchor) / factor;
        let zoomed = match self.projection {
            Projection::Perspective { .. } | Projection::Calibrated(_) => Self { eye, target, ..self },
            Projection::Orthographic { height } => {
                // The eye stays as far back as it was, or the near plane would cut into the scene.
                let shift = (eye - self.eye).reject_from_normalized(self.forward());
                Self {
                    eye: self.eye + shift,
                    target: self.target + shift,
                    projection: Projection::Orthographic {
                        height: height / factor,
                    },
                    ..self
                }
            }
        };
        let extent = match zoomed.projection {
            Projection::Perspective { .. } | Projection::Calibrated(_) => eye.distance(target),
            Projection::Orthographic { height } => height,
        };
        let min_extent = MIN_EXTENT_SHARE * zoomed.eye.length() + MIN_EXTENT;
        if extent > min_extent && extent < MAX_EXTENT {
            zoomed
        } else {
            self
        }
    }
}
