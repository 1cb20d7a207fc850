//! A look-at camera, which makes views.

use glam::{DMat3, DVec3, UVec2};

use super::{Bounds, PixelRect, View};
use crate::error::{Result, ensure};

/// How much of the world a camera sees from top to bottom.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays fan out from the eye.
    Perspective {
        /// The full vertical angle.
        fov_y_degrees: f64,
    },
    /// Rays are parallel.
    Orthographic {
        /// The full height in world units.
        height: f64,
    },
}

/// A camera in right-handed world space.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// Roughly the image's up. Another is taken if the camera looks along it.
    pub up: DVec3,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The least view depth that is seen. By default 1e-4 of the distance to the target, or 0 if orthographic.
    pub near: Option<f64>,
    /// The greatest view depth that is seen. By default nothing is too far.
    pub far: Option<f64>,
}

impl Camera {
    /// A 45° perspective camera with +Y up.
    pub fn new(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let projection = Projection::Perspective { fov_y_degrees: 45.0 };
        Self {
            eye: eye.into(),
            target: target.into(),
            up: DVec3::Y,
            projection,
            near: None,
            far: None,
        }
    }

    /// This camera, moved without turning so that the box fills an image of the given size.
    #[must_use]
    pub fn framing(mut self, bounds: &Bounds, size: impl Into<UVec2>) -> Self {
        let size = size.into().max(UVec2::ONE).as_dvec2();
        let center = bounds.center();
        let radius = bounds.size().length() * 0.5;
        // A lone point has no size to go by.
        let radius = if radius > 1e-13 * center.length() + 1e-30 {
            radius * 1.05
        } else {
            1.0
        };
        let narrow = (size.x / size.y).min(1.0);
        let distance = match &mut self.projection {
            Projection::Perspective { fov_y_degrees } => {
                radius / ((*fov_y_degrees / 2.0).to_radians().tan() * narrow).atan().sin()
            }
            Projection::Orthographic { height } => {
                *height = 2.0 * radius / narrow;
                3.0 * radius
            }
        };
        Self {
            eye: center - self.axes()[2] * distance,
            target: center,
            near: None,
            far: None,
            ..self
        }
    }

    /// The unit right, up and forward vectors.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize_or(DVec3::NEG_Z);
        let right = [self.up.normalize_or_zero(), DVec3::Z * forward.y.signum(), DVec3::Y]
            .map(|up| forward.cross(up))
            .into_iter()
            .find(|right| right.length() > 1e-9)
            .map_or(DVec3::X, DVec3::normalize);
        [right, right.cross(forward), forward]
    }

    /// The view of an image of `size` physical pixels.
    ///
    /// # Errors
    /// If the image is empty, or a field is out of range. The message names it.
    pub fn view(&self, size: impl Into<UVec2>) -> Result<View> {
        let size = size.into();
        let distance = self.eye.distance(self.target);
        ensure!(
            distance.is_normal() && self.up.is_finite(),
            "eye, target and up must be finite, and eye and target apart"
        );
        let (perspective, height, near) = match self.projection {
            Projection::Perspective { fov_y_degrees } => {
                ensure!(
                    fov_y_degrees > 0.0 && fov_y_degrees < 180.0,
                    "fov_y_degrees must lie between 0 and 180"
                );
                (
                    true,
                    2.0 * (fov_y_degrees / 2.0).to_radians().tan(),
                    self.near.unwrap_or(1e-4 * distance),
                )
            }
            Projection::Orthographic { height } => {
                ensure!(height > 0.0 && height.is_finite(), "ortho_height must be above 0");
                (false, height, self.near.unwrap_or(0.0))
            }
        };
        let far = self.far.unwrap_or(f64::INFINITY);
        ensure!(
            near.is_finite() && (near > 0.0 || !perspective),
            "near must be finite, and above 0 in perspective"
        );
        ensure!(far > near, "far must be beyond near");
        let [right, up, forward] = self.axes();
        let pitch = height / f64::from(size.y);
        let offset_from_view = DMat3::from_cols(right * pitch, -up * pitch, forward);
        let view = View::new(
            self.eye,
            offset_from_view,
            size.as_dvec2() * 0.5,
            perspective,
            PixelRect::of_size(size),
        )?;
        Ok(View { near, far, ..view })
    }
}
