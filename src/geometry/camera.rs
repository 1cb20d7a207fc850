//! A camera. It says where the eye is and what it looks at, and makes a [`View`] for an image of any size.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, UVec2};

use super::distortion::Warp;
use super::matrices::affine;
use super::view::ViewFrame;
use super::{Bounds, Intrinsics, PixelRect, View, in_range};
use crate::error::{Result, ensure};

const DEFAULT_FOV_Y_DEGREES: f64 = 45.0;

/// The default near plane in perspective, as a fraction of the distance to the target.
const DEFAULT_NEAR_SHARE: f64 = 1e-4;

/// A framed box's bounding sphere is grown by this factor, which leaves a border around it.
const FRAMING_BORDER: f64 = 1.05;

/// When framing a box, an orthographic camera stands this many radii from its centre, so that the whole box is in front
/// of the camera.
const ORTHOGRAPHIC_STANDOFF: f64 = 3.0;

/// A box is framed as a single point if its radius is at most this fraction of its distance from the origin. Such a
/// radius is only rounding noise.
const POINT_SHARE: f64 = 1e-13;

/// The absolute radius up to which a box is framed as a single point. It matters for a box at the origin.
const POINT_RADIUS: f64 = 1e-30;

/// The up vector counts as parallel to the view axis if the sine of the angle between them is below this.
const MIN_UP_SINE: f64 = 1e-9;

/// How far a pose's rotation may be from orthonormal. This accepts a rotation that was written with three decimals.
const MAX_ROTATION_ERROR: f64 = 3e-3;

/// The least distance from a calibrated camera's eye to its target, as a fraction of the eye's distance from the
/// origin. It keeps the two points distinct in f64.
const MIN_TARGET_SHARE: f64 = 1e-9;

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
    /// A camera with focal lengths and a principal point in pixels. They do not depend on the image's size.
    Calibrated(Intrinsics),
}

/// A camera in right-handed world space.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The camera's position.
    pub eye: DVec3,
    /// The point that the camera looks at.
    pub target: DVec3,
    /// The approximate up direction of the image. If the camera looks along it, a world axis is used instead.
    pub up: DVec3,
    /// Perspective, orthographic or calibrated.
    pub projection: Projection,
    /// The view depth of the near plane. The default is 1e-4 of the distance to the target, or 0 if orthographic.
    pub near: Option<f64>,
    /// The view depth of the far plane. By default there is no far plane.
    pub far: Option<f64>,
    /// For a calibrated camera, the transform from its pose's exact axes to the orthonormal axes that `target` and `up`
    /// give. It restores what is lost by storing the pose as a look-at. For other cameras it is the identity.
    pub(crate) correction: DMat3,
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
            correction: DMat3::IDENTITY,
        }
    }

    /// A camera in OpenCV's conventions: x is right, y is down and z is forward. `camera_from_world` is `[R | t]`, and
    /// is used exactly as it is. The near plane is at 1e-4.
    ///
    /// # Errors
    /// If the pose is row-major, scales or mirrors, or a focal length is not above 0.
    pub fn calibrated(intrinsics: Intrinsics, camera_from_world: DMat4) -> Result<Self> {
        intrinsics.check()?;
        let pose = affine(camera_from_world, "camera_from_world")?;
        let rotation = pose.matrix3;
        ensure!(
            (rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, MAX_ROTATION_ERROR),
            "camera_from_world must be a rotation and a translation, with no scale or projection"
        );
        ensure!(
            rotation.determinant() > 0.0,
            "camera_from_world mirrors: its axes must be right, down and forward"
        );
        let DAffine3 {
            matrix3: axes,
            translation: eye,
        } = pose.inverse();
        ensure!(
            in_range(eye),
            "camera_from_world puts the camera beyond the coordinate limit"
        );
        let distance = (MIN_TARGET_SHARE * eye.length()).max(1.0);
        let camera = Self {
            up: -axes.y_axis,
            projection: Projection::Calibrated(intrinsics),
            near: Some(DEFAULT_NEAR_SHARE),
            ..Self::new(eye, eye + axes.z_axis * distance)
        };
        Ok(Self {
            correction: camera.image_axes().transpose() * axes,
            ..camera
        })
    }

    /// Sets the approximate up direction of the image.
    #[must_use]
    pub fn up(self, up: impl Into<DVec3>) -> Self {
        Self { up: up.into(), ..self }
    }

    /// Sets the projection.
    #[must_use]
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Sets the view depth of the near plane.
    #[must_use]
    pub fn near(self, near: f64) -> Self {
        Self {
            near: Some(near),
            ..self
        }
    }

    /// Sets the view depth of the far plane.
    #[must_use]
    pub fn far(self, far: f64) -> Self {
        Self { far: Some(far), ..self }
    }

    /// The camera's pose in OpenCV's conventions, as [`calibrated`](Self::calibrated) takes it.
    pub fn camera_from_world(&self) -> DMat4 {
        DAffine3::from_mat3_translation(self.image_axes(), self.eye)
            .inverse()
            .into()
    }

    /// This camera, moved without turning so that the box fills an image of the given size.
    #[must_use]
    pub fn framing(mut self, bounds: &Bounds, size: impl Into<UVec2>) -> Self {
        let size = size.into().max(UVec2::ONE).as_dvec2();
        let radius = framing_radius(bounds);
        // An image that is taller than wide is limited by its width.
        let narrowness = (size.x / size.y).min(1.0);
        let mut center = bounds.center();
        let axes = self.image_axes();
        let distance = match &mut self.projection {
            Projection::Calibrated(intrinsics) => {
                // The view axis need not pass through the middle of the image.
                let place = intrinsics.framing(size) * radius;
                center -= axes * place.with_z(0.0);
                place.z
            }
            Projection::Perspective { fov_y_degrees } => {
                let half_angle = (half_height(*fov_y_degrees) * narrowness).atan();
                radius / half_angle.sin()
            }
            Projection::Orthographic { height } => {
                *height = 2.0 * radius / narrowness;
                ORTHOGRAPHIC_STANDOFF * radius
            }
        };
        Self {
            eye: center - self.forward() * distance,
            target: center,
            // Set explicitly, because a calibrated camera's file stores no target distance to derive `near` from.
            near: matches!(self.projection, Projection::Calibrated(_)).then_some(DEFAULT_NEAR_SHARE * distance),
            far: None,
            ..self
        }
    }

    /// The unit vector along which the camera looks.
    pub(crate) fn forward(&self) -> DVec3 {
        (self.target - self.eye).normalize_or(DVec3::NEG_Z)
    }

    /// The unit vector to the image's right.
    pub(crate) fn right(&self) -> DVec3 {
        let forward = self.forward();
        // Z and Y are fallbacks for a camera that looks along its own up vector.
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

    /// The world directions of the image's x axis, y axis and depth: right, down and forward.
    fn image_axes(&self) -> DMat3 {
        let [right, up, forward] = self.axes();
        DMat3::from_cols(right, -up, forward) * self.correction
    }

    /// The view of an image of `size` physical pixels.
    ///
    /// # Errors
    /// If the image is empty, or a field of the camera is out of range. The message names the field.
    pub fn view(&self, size: impl Into<UVec2>) -> Result<View> {
        let size = size.into();
        let distance = self.eye.distance(self.target);
        ensure!(
            distance.is_normal() && self.up.is_finite(),
            "eye, target and up must be finite, and eye and target apart"
        );
        let lens = self.projection.lens(size.as_dvec2())?;

        let perspective = !matches!(self.projection, Projection::Orthographic { .. });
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

        let view = View::new(ViewFrame {
            eye: self.eye,
            offset_from_view: self.image_axes() * DMat3::from_diagonal(lens.pixel_size.extend(1.0)),
            principal: lens.principal,
            perspective,
            rect: PixelRect::of_size(size),
        })?;
        let warp = match self.projection {
            Projection::Calibrated(intrinsics) => Warp::new(intrinsics.distortion, intrinsics.focal()),
            Projection::Perspective { .. } | Projection::Orthographic { .. } => None,
        };
        Ok(View {
            near,
            far,
            warp,
            ..view
        })
    }
}

/// How a projection lays out an image's pixels.
struct Lens {
    /// A pixel's width and height in world units. In perspective, they are measured at a depth of 1.
    pixel_size: DVec2,
    principal: DVec2,
}

impl Projection {
    fn lens(self, size: DVec2) -> Result<Lens> {
        let centered = |height: f64| Lens {
            pixel_size: DVec2::splat(height / size.y),
            principal: size * 0.5,
        };
        match self {
            Self::Calibrated(intrinsics) => {
                intrinsics.check()?;
                Ok(Lens {
                    pixel_size: intrinsics.focal().recip(),
                    principal: intrinsics.principal(),
                })
            }
            Self::Perspective { fov_y_degrees } => {
                ensure!(
                    fov_y_degrees > 0.0 && fov_y_degrees < 180.0,
                    "fov_y_degrees must lie between 0 and 180"
                );
                Ok(centered(2.0 * half_height(fov_y_degrees)))
            }
            Self::Orthographic { height } => {
                ensure!(height > 0.0 && height.is_finite(), "ortho_height must be above 0");
                Ok(centered(height))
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
        // A single point has no size, so any radius will do.
        1.0
    }
}
