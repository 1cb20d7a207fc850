//! The viewer's camera, and the moves that keys make with it.
//!
//! Every move goes through [`Navigation::set`], so the camera can always be drawn.

use glam::{DQuat, DVec2, DVec3, UVec2};

use crate::error::Result;
use crate::geometry::{Bounds, Camera, Projection, View};
use crate::scene::Scene;

/// How far a view from the top or bottom leans, so that the image's up is known and an orbit can leave the pole.
const POLE_TILT: f64 = 1e-8;
/// The field of view on coming back from orthographic, which has none to keep.
const FOV_Y_DEGREES: f64 = 45.0;

pub(super) struct Navigation {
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

    pub fn frame(&mut self, bounds: &Bounds) {
        if !bounds.is_empty() {
            self.set(self.camera.framing(bounds, self.size));
            self.pivot = None;
        }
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
        let camera = self.camera;
        let [_, _, forward] = camera.axes();
        let projection;
        let distance;
        match camera.projection {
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
