//! The `Picker` class, which makes picks and maps with the ID buffer or with the ray cast.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use truepick::{Gauge, Options, Query, Snap, Verdict};

use crate::answers::{self, Answer, Hit, Maps, instance};
use crate::camera::Camera;
use crate::errors::{DeviceError, OrRaise, warn};
use crate::handles::Handle;
use crate::pool;
use crate::scene::{Scene, State};

/// Picks objects in any scene. The "id" method uses a Vulkan device, and the "ray" method needs none.
#[pyclass(frozen, module = "truepick")]
pub struct Picker {
    /// `None` for the ray method.
    vulkan: Option<Mutex<truepick::Picker>>,
    /// The process that opened the device.
    process: u32,
    /// The device's name, or None for the ray method.
    #[pyo3(get)]
    device: Option<String>,
}

impl Drop for Picker {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // Closing the device would wait for the driver's threads, which stayed in the parent.
            std::mem::forget(self.vulkan.take());
        }
    }
}

impl Picker {
    fn ask<T: Send>(
        &self,
        py: Python,
        scene: &Scene,
        ask: impl FnOnce(&State, Option<&mut truepick::Picker>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let Some(vulkan) = &self.vulkan else {
            return scene.read(py, |state| ask(state, None));
        };
        if self.process != std::process::id() {
            return Err(DeviceError::new_err(
                "a Vulkan device does not survive a fork: make the picker in the worker, or use the \"ray\" method",
            ));
        }
        let pool = pool::current(py)?;
        scene.locked(py, |state| {
            let picker = &mut *vulkan.lock().unwrap_or_else(PoisonError::into_inner);
            pool.install(|| ask(state, Some(picker)))
        })
    }
}

fn query(pixel: [i64; 2], radius: f64) -> PyResult<Query> {
    let [Ok(x), Ok(y)] = pixel.map(u32::try_from) else {
        return Err(PyIndexError::new_err(format!("pixel {pixel:?} is outside the image")));
    };
    Ok(Query::at([x, y]).radius(radius))
}

#[pymethods]
impl Picker {
    #[new]
    #[pyo3(signature = (method="id", *, device=None))]
    fn new(py: Python, method: &str, device: Option<&str>) -> PyResult<Self> {
        let options = device.map_or_else(Options::default, |device| Options::default().device(device));
        let picker = match method {
            "id" => Some(pool::run(py, || truepick::Picker::new(options))?.or_raise()?),
            "ray" => None,
            other => {
                return Err(PyValueError::new_err(format!(
                    "method is \"id\" or \"ray\", not {other:?}"
                )));
            }
        };
        Ok(Self {
            device: picker.as_ref().map(|picker| picker.device().to_string()),
            process: std::process::id(),
            vulkan: picker.map(Mutex::new),
        })
    }

    /// Returns the hit at the pixel (x, y), or at the nearest covered pixel within `radius`. None if nothing is hit.
    #[pyo3(signature = (scene, camera, pixel, *, radius=0.0))]
    fn pick(
        &self,
        py: Python,
        scene: &Scene,
        camera: &Camera,
        pixel: [i64; 2],
        radius: f64,
    ) -> PyResult<Option<Py<PyAny>>> {
        let query = query(pixel, radius)?;
        let hit = self.ask(py, scene, |state, picker| {
            Ok(match picker {
                Some(picker) => {
                    let pick = picker.query(&state.scene, &camera.view, query).or_raise()?;
                    pick.map(|pick| Hit::new(state, pick.hit, pick.verdict))
                }
                None => {
                    let hit = state.scene.cast_query(&camera.view, query).or_raise()?;
                    hit.map(|hit| Hit::new(state, hit, Verdict::Confirmed))
                }
            })
        })?;
        hit.map(|hit| hit.into_python(py)).transpose()
    }

    /// Measures the face at the pixel (x, y): a plane, a bore, a ball and so on. With `edge`, it measures the nearest edge
    /// within `radius`, if there is one. None if nothing is hit.
    #[pyo3(signature = (scene, camera, pixel, *, radius=0.0, edge=false))]
    fn feature(
        &self,
        py: Python,
        scene: &Scene,
        camera: &Camera,
        pixel: [i64; 2],
        radius: f64,
        edge: bool,
    ) -> PyResult<Option<Py<PyAny>>> {
        let mut query = query(pixel, radius)?;
        if edge {
            query = query.snap(Snap::Edge);
        }
        let found = self.ask(py, scene, |state, picker| {
            let scene = &state.scene;
            let mut gauge = Gauge::default();
            let found = match picker {
                Some(picker) => {
                    let pick = picker.query(scene, &camera.view, query).or_raise()?;
                    pick.map(|pick| (Hit::new(state, pick.hit, pick.verdict), gauge.mark(scene, &pick)))
                }
                None => {
                    let hit = scene.cast_query(&camera.view, query).or_raise()?;
                    hit.map(|hit| (Hit::new(state, hit, Verdict::Confirmed), gauge.mark_hit(scene, &hit)))
                }
            };
            found.map(|(hit, mark)| Ok((hit, mark.or_raise()?))).transpose()
        })?;
        found.map(|(hit, mark)| answers::feature(py, hit, mark)).transpose()
    }

    /// Returns each pixel's id and depth. `layers` names any further maps to make: "triangles", "points", "normals",
    /// "verdicts", "objects" or "color". `only` leaves out all but these objects and their descendants.
    #[pyo3(signature = (scene, camera, layers=Vec::new(), *, only=None))]
    fn maps(
        &self,
        py: Python,
        scene: &Scene,
        camera: &Camera,
        layers: Vec<String>,
        only: Option<Vec<Handle>>,
    ) -> Answer {
        let layers = answers::layers(&layers)?;
        let view = &camera.view;
        let made = self.ask(py, scene, |state, picker| {
            let scene = &state.scene;
            let objects = |handles: Vec<Handle>| handles.into_iter().map(|handle| state.object(handle)).collect();
            let only: Option<Vec<_>> = only.map(objects).transpose()?;
            let maps = match (picker, only) {
                (Some(picker), None) => picker.maps_with(scene, view, layers),
                (Some(picker), Some(objects)) => picker.maps_of(scene, &objects, view, layers),
                (None, None) => scene.cast_maps(view, layers),
                (None, Some(objects)) => scene.cast_maps_of(&objects, view, layers),
            };
            Ok(Maps::new(state, maps.or_raise()?))
        })?;
        let refuted = made.maps.refuted;
        if refuted > 0 {
            warn(
                py,
                &[format!(
                    "the GPU's drawing was refuted at {refuted} pixels, where the maps hold the ray's answer"
                )],
            )?;
        }
        let shape = [made.maps.size.y as usize, made.maps.size.x as usize];
        made.into_python(py, &shape)
    }

    /// Compares the ID buffer with the ray cast at every pixel. It needs the "id" method.
    fn validate(&self, py: Python, scene: &Scene, camera: &Camera) -> Answer {
        let audit = self.ask(py, scene, |state, picker| match picker {
            Some(picker) => picker.validate(&state.scene, &camera.view).or_raise(),
            None => Err(PyValueError::new_err("only the \"id\" method has a buffer to validate")),
        })?;
        instance!(py, "Audit" {
            pixels: audit.pixels,
            hits: audit.hits,
            agree: audit.agree,
            edge: audit.edge,
            ties: audit.ties,
            disagree: audit.disagree,
        })
    }
}
