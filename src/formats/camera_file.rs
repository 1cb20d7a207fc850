//! A camera as JSON, alone or inside a scene file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::reader::read_file;
use super::{Fault, Parsed, fail, text};
use crate::error::Result;
use crate::geometry::{Camera, Projection};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CameraFile {
    eye: [f64; 3],
    target: [f64; 3],
    up: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fov_y_degrees: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ortho_height: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    far: Option<f64>,
}

impl CameraFile {
    pub fn of(camera: Camera) -> Parsed<Self> {
        camera.view([1, 1])?;
        let (fov_y_degrees, ortho_height) = match camera.projection {
            Projection::Perspective { fov_y_degrees } => (Some(fov_y_degrees), None),
            Projection::Orthographic { height } => (None, Some(height)),
        };
        let Camera {
            eye,
            target,
            up,
            near,
            far,
            ..
        } = camera;
        Ok(Self {
            eye: eye.into(),
            target: target.into(),
            up: Some(up.into()),
            fov_y_degrees,
            ortho_height,
            near,
            far: far.filter(|far| far.is_finite()),
        })
    }

    pub fn camera(&self) -> Parsed<Camera> {
        let plain = Camera::new(self.eye, self.target);
        let projection = match (self.fov_y_degrees, self.ortho_height) {
            (Some(fov_y_degrees), None) => Projection::Perspective { fov_y_degrees },
            (None, Some(height)) => Projection::Orthographic { height },
            (None, None) => plain.projection,
            (Some(_), Some(_)) => fail!("a camera has fov_y_degrees or ortho_height, not both"),
        };
        let camera = Camera {
            up: self.up.map_or(plain.up, Into::into),
            projection,
            near: self.near,
            far: self.far,
            ..plain
        };
        camera.view([1, 1])?;
        Ok(camera)
    }
}

impl Camera {
    /// Reads a camera file.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), naming the key or value at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let read = |path| {
            serde_json::from_slice::<CameraFile>(&text::unmarked(&read_file(path)?)?)
                .map_err(Fault::json)?
                .camera()
        };
        read(path.as_ref()).map_err(|fault| fault.in_file(path.as_ref()))
    }
}
