//! The viewer's camera.

use glam::{DQuat, DVec2, DVec3, UVec2};

use crate::error::Result;
use crate::geometry::{Bounds, Camera, Projection, View};
use crate::scene::Scene;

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

    pub fn sky(&self) -> DVec3 {
        if self.is_z_up() { DVec3::Z } else { DVec3::Y }
    }

    /// The point to zoom or pan about: the surface under the cursor, else the point as deep as the target.
    pub fn anchor(&self, scene: &Scene, cursor: DVec2) -> Result<DVec3> {
        let view = self.view()?;
        let surface = scene.cast(&view, cursor.as_uvec2()).ok().flatten().map(|hit| hit.point);
        Ok(surface.unwrap_or_else(|| view.ray(cursor).at(view.in_view_space(self.camera.target).z)))
    }

    pub fn frame(&mut self, bounds: &Bounds) {
        if !bounds.is_empty() {
            self.set(self.camera.framing(bounds, self.size));
            self.pivot = None;
        }
    }

    /// Looks at the target from a direction that is given as if Y were up.
    pub fn look_from(&mut self, side: DVec3) {
        // Just short of a pole, so that the image's up is known and an orbit can leave it.
        let side = if side.x == 0.0 && side.z == 0.0 {
            side + DVec3::Z * 1e-8
        } else {
            side
        };
        let (camera, direction) = (
            self.camera,
            DQuat::from_rotation_arc(DVec3::Y, self.sky()) * side.normalize(),
        );
        self.set(Camera {
            eye: camera.target + direction * camera.eye.distance(camera.target),
            up: self.sky(),
            ..camera
        });
    }

    pub fn swap_up(&mut self) {
        let (camera, up) = (self.camera, DVec3::Y + DVec3::Z - self.sky());
        self.set(Camera {
            eye: camera.target + DQuat::from_rotation_arc(self.sky(), up) * (camera.eye - camera.target),
            up,
            ..camera
        });
    }

    /// Switches between the projections, with the target as large in both.
    pub fn swap_projection(&mut self, scene: &Scene) {
        let (camera, forward) = (self.camera, self.camera.axes()[2]);
        let height_at_one = |degrees: f64| 2.0 * (degrees / 2.0).to_radians().tan();
        let (projection, distance) = match camera.projection {
            Projection::Perspective { fov_y_degrees } => {
                let (distance, bounds) = (camera.eye.distance(camera.target), scene.bounds());
                // Outside the scene, so that the near plane cuts nothing from any side.
                let clear = bounds.center().distance(camera.target) + bounds.size().length();
                (
                    Projection::Orthographic {
                        height: distance * height_at_one(fov_y_degrees),
                    },
                    distance.max(clear),
                )
            }
            Projection::Orthographic { height } => (
                Projection::Perspective { fov_y_degrees: 45.0 },
                height / height_at_one(45.0),
            ),
        };
        self.set(Camera {
            eye: camera.target - forward * distance,
            projection,
            near: None,
            far: None,
            ..camera
        });
    }
}
