//! A camera together with the size of its image.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use truepick::glam::{DMat4, DVec2};
use truepick::{Distortion, Intrinsics, Projection, View};

use crate::answers::{self, Answer};
use crate::arrays::{self, Broadcast, Like};
use crate::errors::OrRaise;

/// A camera, and the size of its image as (width, height).
#[pyclass(frozen, module = "truepick")]
pub struct Camera {
    camera: truepick::Camera,
    /// The pose that a calibrated camera was made from. Making it from this again gives the very same rays.
    pose: DMat4,
    pub view: View,
}

impl Camera {
    pub fn new(camera: truepick::Camera, size: [u32; 2]) -> PyResult<Self> {
        let pose = camera.camera_from_world();
        let remade = match camera.projection {
            Projection::Calibrated(intrinsics) => truepick::Camera::calibrated(intrinsics, pose).or_raise()?,
            _ => camera,
        };
        Self::between(remade, pose, size, camera.near, camera.far)
    }

    fn between(
        mut camera: truepick::Camera,
        pose: DMat4,
        size: [u32; 2],
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        camera.near = near.or(camera.near);
        camera.far = far;
        let view = camera.view(size).or_raise()?;
        Ok(Self { camera, pose, view })
    }
}

#[pymethods]
impl Camera {
    /// Creates a camera from OpenCV's 3 x 3 camera matrix, and the pose [R | t] as 3 x 4 or 4 x 4. x is right, y is
    /// down and z is forward. `distortion` is OpenCV's list: k1, k2, p1, p2, and optionally k3 to k6.
    #[staticmethod]
    #[pyo3(signature = (matrix, camera_from_world, size, *, distortion=None, near=None, far=None))]
    fn calibrated(
        matrix: &Like,
        camera_from_world: &Like,
        size: [u32; 2],
        distortion: Option<&Like>,
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let mut intrinsics = Intrinsics::from_matrix(arrays::matrix3(matrix, "matrix")?).or_raise()?;
        if let Some(terms) = distortion {
            intrinsics = intrinsics.distorted(Distortion::new(&arrays::flat(terms, "distortion")?).or_raise()?);
        }
        let pose = arrays::pose(camera_from_world, "camera_from_world")?;
        Self::between(
            truepick::Camera::calibrated(intrinsics, pose).or_raise()?,
            pose,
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
        Self::between(camera, camera.camera_from_world(), size, near, far)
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
        arrays::from_matrix(py, self.pose)
    }

    /// Projects world points (..., 3) to image positions (..., 2), with the top left pixel's centre at (0, 0). A point that
    /// is nearer than the near plane, or behind the camera, or outside what the lens can see, gives NaN.
    fn project(&self, py: Python, points: &Like) -> Answer {
        let shape = arrays::shape_of_vectors(points, "points", 3)?;
        let points = Broadcast::<[f64; 3]>::new(points, &shape)?;
        let place = |&point| {
            self.view
                .project(point)
                .map_or(DVec2::NAN, |position| position - 0.5)
                .to_array()
        };
        let places = py.detach(|| points.entries().iter().flat_map(place).collect());
        arrays::shaped(py, places, &[&shape[..], &[2]].concat())
    }

    /// The (origins, directions) of the rays through image positions (..., 2), which need not be whole. The directions have
    /// unit length, and are NaN where the lens lets no ray land.
    fn rays(&self, py: Python, pixels: &Like) -> PyResult<(Py<PyAny>, Py<PyAny>)> {
        let shape = arrays::shape_of_vectors(pixels, "pixels", 2)?;
        let pixels = Broadcast::<DVec2>::new(pixels, &shape)?;
        let (origins, directions) = py.detach(|| {
            let rays = pixels.entries().iter().map(|&pixel| self.view.ray(pixel + 0.5));
            rays.map(|ray| (ray.origin, ray.direction / ray.direction.length()))
                .unzip()
        });
        Ok((
            answers::vectors(py, origins, &shape)?,
            answers::vectors(py, directions, &shape)?,
        ))
    }

    fn __reduce__(&self, py: Python) -> PyResult<(Py<PyAny>, Py<PyTuple>)> {
        let camera = &self.camera;
        let keywords = PyDict::new(py);
        keywords.set_item("size", self.size())?;
        keywords.set_item("near", camera.near)?;
        keywords.set_item("far", camera.far)?;
        let constructor = if let Projection::Calibrated(Intrinsics {
            fx,
            fy,
            cx,
            cy,
            distortion,
            ..
        }) = camera.projection
        {
            keywords.set_item("matrix", [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]])?;
            keywords.set_item("camera_from_world", self.camera_from_world(py)?)?;
            keywords.set_item("distortion", distortion.coefficients())?;
            "calibrated"
        } else {
            keywords.set_item("eye", camera.eye.to_array())?;
            keywords.set_item("target", camera.target.to_array())?;
            keywords.set_item("up", camera.up.to_array())?;
            if let Projection::Perspective { fov_y_degrees } = camera.projection {
                keywords.set_item("fov_y_degrees", fov_y_degrees)?;
            }
            if let Projection::Orthographic { height } = camera.projection {
                keywords.set_item("ortho_height", height)?;
            }
            "look_at"
        };
        let constructor = py.get_type::<Self>().getattr(constructor)?;
        let call = py
            .import("functools")?
            .call_method("partial", (constructor,), Some(&keywords))?;
        Ok((call.unbind(), PyTuple::empty(py).unbind()))
    }
}
