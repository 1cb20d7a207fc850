//! A look-at camera. It says where the eye is and what it looks at, and makes a [`View`] for an image of any size.

use glam::{DMat3, DVec3, UVec2};

use super::view::ViewFrame;
use super::{Bounds, PixelRect, View};
use crate::error::{Result, ensure};

const DEFAULT_FOV_Y_DEGREES: f64 = 45.0;

/// The default near plane in perspective, as a share of the distance to the target.
const DEFAULT_NEAR_SHARE: f64 = 1e-4;

/// A framed box's bounding sphere is grown by this factor, which leaves a border around it.
const FRAMING_BORDER: f64 = 1.05;

/// An orthographic camera stands this many radii from what it frames, so that all of that is in front of it.
const ORTHOGRAPHIC_STANDOFF: f64 = 3.0;

/// A box is a lone point if its radius is within this share of its distance from the origin, which is rounding noise.
const POINT_SHARE: f64 = 1e-13;

/// The same at the origin, as a radius.
const POINT_RADIUS: f64 = 1e-30;

/// An up vector gives no sideways direction if the sine of its angle to the view axis is below this.
const MIN_UP_SINE: f64 = 1e-9;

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
        let projection = Projection::Perspective {
            fov_y_degrees: DEFAULT_FOV_Y_DEGREES,
        };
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
        let radius = framing_radius(bounds);
        // An image that is taller than wide is limited by its width.
        let narrowness = (size.x / size.y).min(1.0);
        let distance = match &mut self.projection {
            Projection::Perspective { fov_y_degrees } => {
                let half_angle = (half_height(*fov_y_degrees) * narrowness).atan();
                radius / half_angle.sin()
            }
            Projection::Orthographic { height } => {
                *height = 2.0 * radius / narrowness;
                ORTHOGRAPHIC_STANDOFF * radius
            }
        };
        let center = bounds.center();
        Self {
            eye: center - self.forward() * distance,
            target: center,
            near: None,
            far: None,
            ..self
        }
    }

    /// The unit vector along which it looks.
    pub(crate) fn forward(&self) -> DVec3 {
        (self.target - self.eye).normalize_or(DVec3::NEG_Z)
    }

    /// The unit vector to the image's right.
    pub(crate) fn right(&self) -> DVec3 {
        let forward = self.forward();
        // The later ones stand in when the camera looks along its own up.
        for up in [self.up.normalize_or_zero(), DVec3::Z * forward.y.signum(), DVec3::Y] {
            let right = forward.cross(up);
            if right.length() > MIN_UP_SINE {
                return right.normalize();
            }
        }
        DVec3::X
    }

    /// The unit right, up and forward vectors.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let right = self.right();
        let forward = self.forward();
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
        let height = self.projection.image_height()?;

        let perspective = matches!(self.projection, Projection::Perspective { .. });
        let default_near = if perspective {
            DEFAULT_NEAR_SHARE * distance
        } else {
            0.0
        };
        let near = self.near.unwrap_or(default_near);
        let far = self.far.unwrap_or(f64::INFINITY);
        ensure!(
            near.is_finite() && (near > 0.0 || !perspective),
            "near must be finite, and above 0 in perspective"
        );
        ensure!(far > near, "far must be beyond near");

        let [right, up, forward] = self.axes();
        let pixel_pitch = height / f64::from(size.y);
        let view = View::new(ViewFrame {
            eye: self.eye,
            // Rows of pixels are counted downwards.
            offset_from_view: DMat3::from_cols(right * pixel_pitch, -up * pixel_pitch, forward),
            principal: size.as_dvec2() * 0.5,
            perspective,
            rect: PixelRect::of_size(size),
        })?;
        Ok(View { near, far, ..view })
    }
}

impl Projection {
    /// The image's height in world units; in perspective, at a depth of 1.
    fn image_height(self) -> Result<f64> {
        match self {
            Self::Perspective { fov_y_degrees } => {
                ensure!(
                    fov_y_degrees > 0.0 && fov_y_degrees < 180.0,
                    "fov_y_degrees must lie between 0 and 180"
                );
                Ok(2.0 * half_height(fov_y_degrees))
            }
            Self::Orthographic { height } => {
                ensure!(height > 0.0 && height.is_finite(), "ortho_height must be above 0");
                Ok(height)
            }
        }
    }
}

/// Half of a perspective image's height at a depth of 1.
fn half_height(fov_y_degrees: f64) -> f64 {
    (fov_y_degrees / 2.0).to_radians().tan()
}

/// The radius of the sphere that is shown in order to frame a box.
fn framing_radius(bounds: &Bounds) -> f64 {
    let radius = bounds.size().length() * 0.5;
    if radius > POINT_SHARE * bounds.center().length() + POINT_RADIUS {
        radius * FRAMING_BORDER
    } else {
        // A lone point has no size to go by.
        1.0
    }
}
