//! Moving a camera by hand.

use glam::{DQuat, DVec2, DVec3};

use crate::geometry::{Camera, Projection, View};

impl Camera {
    /// Turned about a pivot like a turntable: `turn.x` radians about `up`, and `turn.y` towards looking down on it.
    /// It stops short of the poles, so the horizon stays level.
    #[must_use]
    pub fn orbited(self, pivot: impl Into<DVec3>, turn: impl Into<DVec2>) -> Self {
        const POLE: f64 = 1e-4;
        let (pivot, turn) = (pivot.into(), turn.into());
        let ([right, _, forward], up) = (self.axes(), self.up.normalize_or(DVec3::Y));
        let from_nadir = forward.dot(-up).clamp(-1.0, 1.0).acos();
        let pitch = (from_nadir - turn.y).clamp(POLE, std::f64::consts::PI - POLE) - from_nadir;
        let rotation = DQuat::from_axis_angle(up, -turn.x) * DQuat::from_axis_angle(right, pitch);
        Self {
            eye: pivot + rotation * (self.eye - pivot),
            target: pivot + rotation * (self.target - pivot),
            ..self
        }
    }

    /// Moved sideways, so that what is as deep as `anchor` shifts by so many pixels in this camera's `view`.
    #[must_use]
    pub fn panned(self, view: &View, anchor: impl Into<DVec3>, pixels: impl Into<DVec2>) -> Self {
        let (anchor, pixels) = (anchor.into(), pixels.into());
        let shift = view.offset_from_view * (pixels * view.w(view.in_view_space(anchor).z)).extend(0.0);
        Self {
            eye: self.eye - shift,
            target: self.target - shift,
            ..self
        }
    }

    /// With everything about `anchor` looking `factor` times as large, while that point keeps its place in the image.
    /// It stops where f64 could no longer tell the eye from the target.
    #[must_use]
    pub fn zoomed(self, anchor: impl Into<DVec3>, factor: f64) -> Self {
        let anchor = anchor.into();
        let (eye, target) = (
            anchor + (self.eye - anchor) / factor,
            anchor + (self.target - anchor) / factor,
        );
        let zoomed = match self.projection {
            Projection::Perspective { .. } => Self { eye, target, ..self },
            Projection::Orthographic { height } => {
                // The eye stays as far back as it was, or the near plane would cut into the scene.
                let shift = (eye - self.eye).reject_from_normalized(self.axes()[2]);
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
        let extent = if let Projection::Orthographic { height } = zoomed.projection {
            height
        } else {
            eye.distance(target)
        };
        if extent > 1e-11 * zoomed.eye.length() + 1e-15 && extent < 1e15 {
            zoomed
        } else {
            self
        }
    }
}
