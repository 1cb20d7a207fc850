//! A camera together with the size of its image.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use truepick::glam::DVec2;
use truepick::{Intrinsics, Projection, View};

use crate::arrays::{self, Like};
use crate::errors::OrRaise;

/// A camera, and the size of its image as (width, height).
#[pyclass(frozen, module = "truepick")]
pub struct Camera {
    camera: truepick::Camera,
    pub view: View,
}

impl Camera {
    pub fn new(camera: truepick::Camera, size: [u32; 2]) -> PyResult<Self> {
        let view = camera.view(size).or_raise()?;
        Ok(Self { camera, view })
    }

    fn between(mut camera: truepick::Camera, size: [u32; 2], near: Option<f64>, far: Option<f64>) -> PyResult<Self> {
        camera.near = near.or(camera.near);
        camera.far = far;
        Self::new(camera, size)
    }
}

#[pymethods]
impl Camera {
    /// Creates a camera from OpenCV's 3 x 3 camera matrix, and the pose [R | t] as 3 x 4 or 4 x 4. x is right, y is
    /// down and z is forward.
    #[staticmethod]
    #[pyo3(signature = (matrix, camera_from_world, size, *, near=None, far=None))]
    fn calibrated(
        matrix: &Like,
        camera_from_world: &Like,
        size: [u32; 2],
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let intrinsics = Intrinsics::from_matrix(arrays::matrix3(matrix, "matrix")?).or_raise()?;
        let pose = arrays::pose(camera_from_world, "camera_from_world")?;
        Self::between(
            truepick::Camera::calibrated(intrinsics, pose).or_raise()?,
            size,
            near,
            far,
        )
    }

    /// Creates a camera at `eye` that looks at `target`. By default +Y is up, and the vertical field of view is 45
    /// degrees.
    #[staticmethod]
    #[pyo3(signature = (eye, target, size, *, up=None, fov_y_degrees=None, ortho_height=None, near=None, far=None))]
    #[expect(clippy::too_many_arguments, reason = "most are Python's keywords")]
    fn look_at(
        eye: &Like,
        target: &Like,
        size: [u32; 2],
        up: Option<&Like>,
        fov_y_degrees: Option<f64>,
        ortho_height: Option<f64>,
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let mut camera = truepick::Camera::new(arrays::vector(eye, "eye")?, arrays::vector(target, "target")?);
        if let Some(up) = up {
            camera.up = arrays::vector(up, "up")?;
        }
        camera.projection = match (fov_y_degrees, ortho_height) {
            (Some(fov_y_degrees), None) => Projection::Perspective { fov_y_degrees },
            (None, Some(height)) => Projection::Orthographic { height },
            (None, None) => camera.projection,
            (Some(_), Some(_)) => return Err(PyValueError::new_err("give fov_y_degrees or ortho_height, not both")),
        };
        Self::between(camera, size, near, far)
    }

    /// Reads a camera from a camera file.
    #[staticmethod]
    fn open(path: PathBuf, size: [u32; 2]) -> PyResult<Self> {
        Self::new(truepick::Camera::open(path).or_raise()?, size)
    }

    /// The image's width and height, in pixels.
    #[getter]
    fn size(&self) -> (u32, u32) {
        self.view.rect().size().into()
    }

    /// The 4 x 4 pose, in OpenCV's conventions.
    #[getter]
    fn camera_from_world(&self, py: Python) -> PyResult<Py<PyAny>> {
        arrays::from_matrix(py, self.camera.camera_from_world())
    }

    /// Projects n x 3 world points to n x 2 image positions, with the top left pixel's centre at (0, 0). A point that
    /// is nearer than the near plane, or behind the camera, gives NaN.
    fn project(&self, py: Python, points: &Like) -> PyResult<Py<PyAny>> {
        let points = arrays::points(points, "points")?;
        let place = |&point| {
            self.view
                .project(point)
                .map_or(DVec2::NAN, |position| position - 0.5)
                .to_array()
        };
        let places = py.detach(|| points.iter().flat_map(place).collect());
        arrays::shaped(py, places, &[points.len(), 2])
    }
}
