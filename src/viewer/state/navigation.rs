//! The viewer's camera, and the moves that keys make with it.
//!
//! Every move goes through [`Navigation::set`], so the camera can always be drawn.

use glam::{DAffine3, DQuat, DVec2, DVec3, UVec2};

use crate::error::Result;
use crate::geometry::{Bounds, Camera, Projection, View};
use crate::scene::{ObjectId, Scene};

/// How far a view from the top or bottom leans, so that the image's up is known and an orbit can leave the pole.
const POLE_TILT: f64 = 1e-8;
/// The field of view on coming back from orthographic, which has none to keep.
const FOV_Y_DEGREES: f64 = 45.0;
/// The share of the image's width or height that framed objects take.
const FILLED: f64 = 0.88;
/// The eye stays this share of their depth in front of them.
const MIN_STANDOFF: f64 = 0.3;
/// A size below this share of the coordinates is rounding.
const MIN_FRAMED_SHARE: f64 = 1e-12;

pub(crate) struct Navigation {
    pub camera: Camera,
    /// The scene image's size.
    pub size: UVec2,
    /// What a double click chose to orbit about.
    pub pivot: Option<DVec3>,
}

impl Navigation {
    pub fn view(&self) -> Result<View> {
        self.camera.view(self.size)
    }

    /// Takes a camera unless it has left the range that can be drawn.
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

    /// The point to zoom or pan about: the surface under the cursor, else the point as deep as the target.
    pub fn anchor(&self, scene: &Scene, cursor: DVec2) -> Result<DVec3> {
        let view = self.view()?;
        if let Ok(Some(hit)) = scene.cast(&view, cursor.as_uvec2()) {
            return Ok(hit.point);
        }
        let target_depth = view.in_view_space(self.camera.target).z;
        Ok(view.ray(cursor).at(target_depth))
    }

    /// Moves without turning, until what is visible of these objects fills the image.
    pub fn frame(&mut self, scene: &Scene, objects: &[ObjectId]) {
        let extent = |direction: DVec3| scene.extent_along(objects.iter().copied(), direction);
        let axes = self.camera.axes();
        // In the camera's axes.
        let bounds = Bounds {
            min: axes.map(|axis| -extent(-axis)).into(),
            max: axes.map(extent).into(),
        };
        if bounds.is_empty() {
            return;
        }
        let world_from_axes = DAffine3::from_cols(axes[0], axes[1], axes[2], DVec3::ZERO);
        // This suits any direction, and is kept for what has no width or height.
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
                // Two opposite sides of the frustum, each touching the objects, meet where the eye may stand.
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

    /// A world axis as [`look_from`](Self::look_from) takes it.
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

    /// Switches between the projections, with the target as large in both.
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
                // Outside the scene, so that the near plane cuts nothing from any side.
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
