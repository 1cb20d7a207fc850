//! A camera as JSON, alone or inside a scene file.

use std::path::Path;

use glam::DMat4;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::reading::reader::read_file;
use super::reading::text;
use super::{Fault, Parsed, fail};
use crate::error::Result;
use crate::geometry::{Camera, Distortion, Intrinsics, Projection};

/// The names under which calibration programs list all distortion coefficients, in OpenCV's order.
const LISTS: [&str; 2] = ["distortion", "dist_coeffs"];
/// OpenCV's thin prism coefficients. They are accepted only if they are zero.
const THIN_PRISM: [&str; 4] = ["s1", "s2", "s3", "s4"];

/// A camera's JSON. It has either the keys of a look-at camera, or `intrinsics` and `camera_from_world`.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CameraFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    eye: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    up: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fov_y_degrees: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ortho_height: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intrinsics: Option<FileIntrinsics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera_from_world: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    far: Option<f64>,
}

#[derive(Deserialize, Serialize)]
struct FileIntrinsics {
    fx: f64,
    fy: f64,
    cx: f64,
    cy: f64,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl CameraFile {
    pub fn of(camera: Camera) -> Parsed<Self> {
        validate(camera)?;
        let depths = Self {
            near: camera.near,
            // JSON has no infinity.
            far: camera.far.filter(|far| far.is_finite()),
            ..Self::default()
        };
        let looking = |file: Self| Self {
            eye: Some(camera.eye.into()),
            target: Some(camera.target.into()),
            up: Some(camera.up.into()),
            ..file
        };
        Ok(match camera.projection {
            Projection::Perspective { fov_y_degrees } => Self {
                fov_y_degrees: Some(fov_y_degrees),
                ..looking(depths)
            },
            Projection::Orthographic { height } => Self {
                ortho_height: Some(height),
                ..looking(depths)
            },
            Projection::Calibrated(Intrinsics {
                fx,
                fy,
                cx,
                cy,
                distortion,
            }) => Self {
                intrinsics: Some(FileIntrinsics {
                    fx,
                    fy,
                    cx,
                    cy,
                    others: distortion
                        .terms()
                        .map(|(name, term)| (name.into(), term.into()))
                        .collect(),
                }),
                camera_from_world: Some(camera.camera_from_world().to_cols_array().into()),
                ..depths
            },
        })
    }

    pub fn is_calibrated(&self) -> bool {
        self.intrinsics.is_some() || self.camera_from_world.is_some()
    }

    pub fn has_distortion(&self) -> bool {
        self.intrinsics
            .as_ref()
            .is_some_and(|intrinsics| !intrinsics.others.is_empty())
    }

    pub fn camera(&self) -> Parsed<Camera> {
        let mut camera = if self.is_calibrated() {
            self.calibrated()?
        } else {
            self.look_at()?
        };
        camera.near = self.near.or(camera.near);
        camera.far = self.far;
        validate(camera)?;
        Ok(camera)
    }

    fn look_at(&self) -> Parsed<Camera> {
        let eye = self.eye.ok_or("missing field `eye`")?;
        let target = self.target.ok_or("missing field `target`")?;
        let plain = Camera::new(eye, target);
        let projection = match (self.fov_y_degrees, self.ortho_height) {
            (Some(fov_y_degrees), None) => Projection::Perspective { fov_y_degrees },
            (None, Some(height)) => Projection::Orthographic { height },
            (None, None) => plain.projection,
            (Some(_), Some(_)) => fail!("a camera has fov_y_degrees or ortho_height, not both"),
        };
        Ok(plain.up(self.up.map_or(plain.up, Into::into)).projection(projection))
    }

    fn calibrated(&self) -> Parsed<Camera> {
        if self.eye.or(self.target).or(self.up).is_some() || self.fov_y_degrees.or(self.ortho_height).is_some() {
            fail!(
                "a camera with intrinsics and camera_from_world has no eye, target, up, fov_y_degrees or ortho_height"
            );
        }
        let intrinsics = self.intrinsics.as_ref().ok_or("missing field `intrinsics`")?;
        let pose = self
            .camera_from_world
            .as_ref()
            .ok_or("missing field `camera_from_world`")?;
        let Ok(columns) = <[f64; 16]>::deserialize(pose) else {
            fail!("camera_from_world must be one list of 16 numbers, column by column");
        };
        Ok(Camera::calibrated(
            Intrinsics::new(intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy)
                .distorted(intrinsics.distortion()?),
            DMat4::from_cols_array(&columns),
        )?)
    }
}

impl FileIntrinsics {
    fn distortion(&self) -> Parsed<Distortion> {
        let mut named = [0.0; 8];
        let mut given = Vec::new();
        for (key, value) in &self.others {
            let number = || value.as_f64().ok_or(format!("{key} must be a number"));
            if let Some(place) = Distortion::NAMES.iter().position(|name| name == key) {
                named[place] = number()?;
            } else if THIN_PRISM.contains(&key.as_str()) {
                if number()? != 0.0 {
                    fail!("{key} is thin prism distortion, which is not supported");
                }
            } else if LISTS.contains(&key.as_str()) {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let Some(terms) = values.iter().map(Value::as_f64).collect::<Option<Vec<_>>>() else {
                    fail!("{key} must be one list of numbers");
                };
                if terms.iter().any(|&term| term != 0.0) {
                    given.push(Distortion::new(&terms)?);
                }
            } else {
                fail!("unknown field {key:?} in intrinsics, expected fx, fy, cx, cy, k1 to k6, p1 and p2");
            }
        }
        if named != [0.0; 8] {
            given.push(Distortion::new(&named)?);
        }
        if given.windows(2).any(|pair| pair[0] != pair[1]) {
            fail!("the intrinsics give two different distortions");
        }
        Ok(given.pop().unwrap_or_default())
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

/// Checks a camera by making a view from it. The image size does not matter, so 1×1 is used.
fn validate(camera: Camera) -> Parsed<()> {
    camera.view([1, 1])?;
    Ok(())
}
