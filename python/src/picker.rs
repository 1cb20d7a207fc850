//! The `Picker` class, which makes picks and maps with the ID buffer or with the ray cast.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use truepick::{Layers, Options, Query, Verdict};

use crate::answers::{Audit, Hit, Maps};
use crate::camera::Camera;
use crate::errors::{OrRaise, warn};
use crate::scene::Scene;

/// Picks objects in any scene. The "id" method uses a Vulkan device, and the "ray" method needs none.
#[pyclass(frozen, module = "truepick")]
pub struct Picker {
    /// `None` for the ray method.
    vulkan: Option<Mutex<truepick::Picker>>,
    /// The device's name, or None for the ray method.
    #[pyo3(get)]
    device: Option<String>,
}

impl Picker {
    fn ask<T: Send>(
        &self,
        py: Python,
        scene: &Scene,
        ask: impl FnOnce(&truepick::Scene, Option<&mut truepick::Picker>) -> truepick::Result<T> + Send,
    ) -> PyResult<T> {
        let answer = scene.read(py, |scene| match &self.vulkan {
            Some(picker) => ask(scene, Some(&mut picker.lock().unwrap_or_else(PoisonError::into_inner))),
            None => ask(scene, None),
        });
        answer.or_raise()
    }
}

#[pymethods]
impl Picker {
    #[new]
    #[pyo3(signature = (method="id", *, device=None))]
    fn new(py: Python, method: &str, device: Option<&str>) -> PyResult<Self> {
        let options = device.map_or_else(Options::default, |device| Options::default().device(device));
        let picker = match method {
            "id" => Some(py.detach(|| truepick::Picker::new(options)).or_raise()?),
            "ray" => None,
            other => {
                return Err(PyValueError::new_err(format!(
                    "method is \"id\" or \"ray\", not {other:?}"
                )));
            }
        };
        Ok(Self {
            device: picker.as_ref().map(|picker| picker.device().to_string()),
            vulkan: picker.map(Mutex::new),
        })
    }

    /// Returns the hit at the pixel (x, y), or at the nearest covered pixel within `radius`. None if nothing is hit.
    #[pyo3(signature = (scene, camera, pixel, *, radius=0.0))]
    fn pick(&self, py: Python, scene: &Scene, camera: &Camera, pixel: [i64; 2], radius: f64) -> PyResult<Option<Hit>> {
        let [Ok(x), Ok(y)] = pixel.map(u32::try_from) else {
            return Err(PyIndexError::new_err(format!("pixel {pixel:?} is outside the image")));
        };
        let query = Query::at([x, y]).radius(radius);
        self.ask(py, scene, |scene, picker| {
            Ok(match picker {
                Some(picker) => {
                    let pick = picker.query(scene, &camera.view, query)?;
                    pick.map(|pick| Hit::new(scene, pick.hit, pick.verdict))
                }
                None => {
                    let hit = scene.cast_query(&camera.view, query)?;
                    hit.map(|hit| Hit::new(scene, hit, Verdict::Confirmed))
                }
            })
        })
    }

    /// Returns each pixel's id and depth. `layers` names any further maps to make: "triangles", "points", "normals" or
    /// "verdicts".
    #[pyo3(signature = (scene, camera, layers=Vec::new()))]
    fn maps(&self, py: Python, scene: &Scene, camera: &Camera, layers: Vec<String>) -> PyResult<Maps> {
        let mut wanted = Layers::default();
        for layer in layers {
            wanted = match layer.as_str() {
                "triangles" => wanted.triangles(true),
                "points" => wanted.points(true),
                "normals" => wanted.normals(true),
                "verdicts" => wanted.verdicts(true),
                other => {
                    return Err(PyValueError::new_err(format!(
                        "the layers are triangles, points, normals and verdicts, not {other:?}"
                    )));
                }
            };
        }
        let maps = self.ask(py, scene, |scene, picker| match picker {
            Some(picker) => picker.maps_with(scene, &camera.view, wanted),
            None => scene.cast_maps(&camera.view, wanted),
        })?;
        if maps.refuted > 0 {
            warn(
                py,
                &[format!(
                    "the GPU's drawing was refuted at {} pixels, where the maps hold the ray's answer",
                    maps.refuted
                )],
            )?;
        }
        let shape = [maps.size.y as usize, maps.size.x as usize];
        Maps::new(py, maps, &shape)
    }

    /// Compares the ID buffer with the ray cast at every pixel. It needs the "id" method.
    fn validate(&self, py: Python, scene: &Scene, camera: &Camera) -> PyResult<Audit> {
        let audit = self.ask(py, scene, |scene, picker| {
            picker.map(|picker| picker.validate(scene, &camera.view)).transpose()
        })?;
        let audit = audit.ok_or_else(|| PyValueError::new_err("only the \"id\" method has a buffer to validate"))?;
        Ok(Audit::new(&audit))
    }
}
