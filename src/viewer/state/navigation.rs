//! The viewer's camera, and the moves that keys make with it.
//!
//! Every move goes through [`Navigation::set`], which rejects an invalid camera, so the view can always be drawn.

use glam::{DAffine3, DQuat, DVec2, DVec3, UVec2};

use crate::error::Result;
use crate::geometry::{Bounds, Camera, Projection, View};
use crate::scene::{ObjectId, Scene};

/// How far the top and bottom views are tilted off the pole, so that the image's up direction is defined and an orbit
/// can leave the pole.
const POLE_TILT: f64 = 1e-8;
/// The field of view after switching from orthographic to perspective. An orthographic camera has none to keep.
const FOV_Y_DEGREES: f64 = 45.0;
/// The fraction of the image's width or height that framed objects fill.
const FILLED: f64 = 0.88;
/// When framing objects, the eye stays in front of them by at least this fraction of their extent in depth.
const MIN_STANDOFF: f64 = 0.3;
/// A size below this fraction of the coordinates' magnitude is only rounding error, and counts as zero.
const MIN_FRAMED_SHARE: f64 = 1e-12;

pub(crate) struct Navigation {
    pub camera: Camera,
    /// The scene image's size.
    pub size: UVec2,
    /// The point to orbit about, if a double click has set one.
    pub pivot: Option<DVec3>,
}

impl Navigation {
    pub fn view(&self) -> Result<View> {
        self.camera.view(self.size)
    }

    /// Sets the camera, unless it gives no valid view. In that case the old camera stays.
    pub fn set(&mut self, camera: Camera) {
        if camera.view(self.size).is_ok() {
            self.camera = camera;
        }
    }

    pub fn pivot(&self) -> DVec3 {
        self.pivot.unwrap_or(self.camera.target)
    }

    pub fn is_z_up(&self) -> bool {
        self.camera.up.z.abs() > self.camera.up.y.abs()
    }

    /// The world axis that is up.
    pub fn sky(&self) -> DVec3 {
        if self.is_z_up() { DVec3::Z } else { DVec3::Y }
    }

    /// The point to zoom or pan about: the surface under the cursor, or else the point under the cursor at the target's
    /// depth.
    pub fn anchor(&self, scene: &Scene, cursor: DVec2) -> Result<DVec3> {
        let view = self.view()?;
        if let Ok(Some(hit)) = scene.cast(&view, cursor.as_uvec2()) {
            return Ok(hit.point);
        }
        let target_depth = view.in_view_space(self.camera.target).z;
        Ok(view.ray(cursor).at(target_depth))
    }

    /// Moves the camera, without rotating it, so that the visible parts of these objects fill the image.
    pub fn frame(&mut self, scene: &Scene, objects: &[ObjectId]) {
        let extent = |direction: DVec3| scene.extent_along(objects.iter().copied(), direction);
        let axes = self.camera.axes();
        // The objects' bounding box along the camera's axes.
        let bounds = Bounds {
            min: axes.map(|axis| -extent(-axis)).into(),
            max: axes.map(extent).into(),
        };
        if bounds.is_empty() {
            return;
        }
        let world_from_axes = DAffine3::from_cols(axes[0], axes[1], axes[2], DVec3::ZERO);
        // First a loose framing that works from any direction. It is final if the objects have no width and no height.
        self.set(self.camera.framing(&bounds.transformed(&world_from_axes), self.size));
        self.pivot = None;
        if bounds.size().truncate().max_element() <= MIN_FRAMED_SHARE * bounds.max.abs().max_element() {
            return;
        }

        let mut camera = self.camera;
        let aspect = DVec2::new(f64::from(self.size.x) / f64::from(self.size.y), 1.0);
        match &mut camera.projection {
            Projection::Calibrated(_) => return,
            Projection::Orthographic { height } => *height = (bounds.size().truncate() / aspect).max_element() / FILLED,
            Projection::Perspective { fov_y_degrees } => {
                let slopes = aspect * height_at_unit_depth(*fov_y_degrees) / 2.0 * FILLED;
                let mut eye = DVec3::Z * (bounds.min.z - MIN_STANDOFF * bounds.size().z);
                // Slide two opposite planes of the frustum until each touches the objects. Where they meet is the
                // nearest that the eye can be.
                for side in 0..2 {
                    let [low, high] = [-1.0, 1.0].map(|sign| extent(axes[side] * sign - axes[2] * slopes[side]));
                    eye[side] = (high - low) / 2.0;
                    eye.z = eye.z.min(-(high + low) / (2.0 * slopes[side]));
                }
                camera.eye = world_from_axes.transform_point3(eye);
                camera.target = world_from_axes.transform_point3(eye.with_z(bounds.center().z));
            }
        }
        self.set(camera);
    }

    /// Widens the view at the target by a factor.
    pub fn step_back(&mut self, factor: f64) {
        let mut camera = self.camera;
        camera.eye = camera.target.lerp(camera.eye, factor);
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height *= factor;
        }
        self.set(camera);
    }

    /// Converts a world axis to the Y-up direction that [`look_from`](Self::look_from) takes.
    pub fn side_of(&self, axis: DVec3) -> DVec3 {
        (DQuat::from_rotation_arc(self.sky(), DVec3::Y) * axis).round()
    }

    /// Looks at the target from a direction that is given as if Y were up.
    pub fn look_from(&mut self, side: DVec3) {
        let is_pole = side.x == 0.0 && side.z == 0.0;
        let side = if is_pole { side + DVec3::Z * POLE_TILT } else { side };
        let direction = DQuat::from_rotation_arc(DVec3::Y, self.sky()) * side.normalize();
        let camera = self.camera;
        self.set(Camera {
            eye: camera.target + direction * camera.eye.distance(camera.target),
            up: self.sky(),
            ..camera
        });
    }

    pub fn swap_up(&mut self) {
        let camera = self.camera;
        let up = if self.is_z_up() { DVec3::Y } else { DVec3::Z };
        self.set(Camera {
            eye: camera.target + DQuat::from_rotation_arc(self.sky(), up) * (camera.eye - camera.target),
            up,
            ..camera
        });
    }

    /// Switches between perspective and orthographic projection. Objects at the target keep their size on screen.
    pub fn swap_projection(&mut self, scene: &Scene) {
        let camera = self.camera.uncalibrated(self.size);
        let [_, _, forward] = camera.axes();
        let projection;
        let distance;
        match camera.projection {
            Projection::Calibrated(_) => return,
            Projection::Perspective { fov_y_degrees } => {
                let to_target = camera.eye.distance(camera.target);
                projection = Projection::Orthographic {
                    height: to_target * height_at_unit_depth(fov_y_degrees),
                };
                // Put the eye outside the scene, so that the near plane clips nothing from any direction.
                let bounds = scene.bounds();
                let outside = bounds.center().distance(camera.target) + bounds.size().length();
                distance = to_target.max(outside);
            }
            Projection::Orthographic { height } => {
                projection = Projection::Perspective {
                    fov_y_degrees: FOV_Y_DEGREES,
                };
                distance = height / height_at_unit_depth(FOV_Y_DEGREES);
            }
        }
        self.set(Camera {
            eye: camera.target - forward * distance,
            projection,
            near: None,
            far: None,
            ..camera
        });
    }
}

fn height_at_unit_depth(fov_y_degrees: f64) -> f64 {
    2.0 * (fov_y_degrees / 2.0).to_radians().tan()
}
