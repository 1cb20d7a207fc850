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
        validate(camera)?;
        let mut file = Self {
            eye: camera.eye.into(),
            target: camera.target.into(),
            up: Some(camera.up.into()),
            fov_y_degrees: None,
            ortho_height: None,
            near: camera.near,
            // JSON has no infinity.
            far: camera.far.filter(|far| far.is_finite()),
        };
        match camera.projection {
            Projection::Perspective { fov_y_degrees } => file.fov_y_degrees = Some(fov_y_degrees),
            Projection::Orthographic { height } => file.ortho_height = Some(height),
        }
        Ok(file)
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
        validate(camera)?;
        Ok(camera)
    }
}

impl Camera {
    /// Reads a camera file.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), naming the key or value at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read(path).map_err(|fault| fault.in_file(path))
    }
}

fn read(path: &Path) -> Parsed<Camera> {
    let json = text::into_unmarked(read_file(path)?)?;
    let file: CameraFile = serde_json::from_slice(&json).map_err(Fault::json)?;
    file.camera()
}

/// A camera is valid if it gives a view, of whatever size.
fn validate(camera: Camera) -> Parsed<()> {
    camera.view([1, 1])?;
    Ok(())
}
