//! What picks, maps and audits return.

use std::collections::BTreeMap;

use numpy::Element;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use truepick::Verdict;

use crate::arrays::shaped;

/// A point where a pick hit an object, with the pick's verdict.
#[pyclass(frozen, module = "truepick")]
pub struct Hit {
    hit: truepick::Hit,
    verdict: Verdict,
    /// The object's human-readable name.
    #[pyo3(get)]
    label: Option<String>,
}

impl Hit {
    pub fn new(scene: &truepick::Scene, hit: truepick::Hit, verdict: Verdict) -> Self {
        let label = scene.label(hit.object);
        Self { hit, verdict, label }
    }
}

#[pymethods]
impl Hit {
    /// The object that was hit, as the integer that the scene's methods take.
    #[getter]
    fn object(&self) -> u128 {
        self.hit.object.to_bits()
    }

    /// The index of the triangle, segment or point. None on a sphere.
    #[getter]
    fn primitive(&self) -> Option<u32> {
        self.hit.primitive
    }

    /// The pixel that was sampled.
    #[getter]
    fn pixel(&self) -> Option<(u32, u32)> {
        self.hit.pixel.map(Into::into)
    }

    /// The hit point, in world space.
    #[getter]
    fn point(&self, py: Python) -> PyResult<Py<PyAny>> {
        shaped(py, self.hit.point.to_array().into(), &[3])
    }

    /// The unit geometric normal, on the side that faces the ray.
    #[getter]
    fn normal(&self, py: Python) -> PyResult<Py<PyAny>> {
        shaped(py, self.hit.normal.to_array().into(), &[3])
    }

    /// The distance along the ray to the hit point.
    #[getter]
    fn distance(&self) -> f64 {
        self.hit.distance
    }

    /// The pick's verdict: "confirmed", "edge" or "refuted". A hit from the "ray" method is exact, and counts as
    /// confirmed.
    #[getter]
    fn verdict(&self) -> String {
        self.verdict.to_string()
    }

    /// Why the pick was refuted, or None if it was not.
    #[getter]
    fn reason(&self) -> Option<String> {
        match self.verdict {
            Verdict::Refuted(reason) => Some(reason.to_string()),
            _ => None,
        }
    }

    fn __repr__(&self) -> String {
        let label = self.label.as_deref().unwrap_or_default();
        format!("<Hit {label:?} at {:.6}, {}>", self.hit.point, self.verdict)
    }
}

/// What each pixel or ray hits first. The arrays are height x width, or have one entry per ray from `Scene.cast_rays`.
#[pyclass(frozen, module = "truepick")]
pub struct Maps {
    /// Object ids as uint32; 0 is the background.
    #[pyo3(get)]
    ids: Py<PyAny>,
    /// Depths along the camera's z axis as float32; infinity is the background. From `Scene.cast_rays`, these are
    /// distances along the rays.
    #[pyo3(get)]
    depth: Py<PyAny>,
    /// A dict from each id that occurs in `ids` to its object.
    #[pyo3(get)]
    legend: Py<PyDict>,
    triangles: Layer,
    points: Layer,
    normals: Layer,
    verdicts: Layer,
}

/// An optional map. Holds `None` if the caller did not ask for it.
struct Layer(Option<Py<PyAny>>);

impl Layer {
    fn new<T: Element>(py: Python, numbers: Vec<T>, shape: &[usize]) -> PyResult<Self> {
        let is_made = numbers.len() == shape.iter().product::<usize>();
        Ok(Self(is_made.then(|| shaped(py, numbers, shape)).transpose()?))
    }

    fn get(&self, name: &str) -> PyResult<&Py<PyAny>> {
        let missing = || PyAttributeError::new_err(format!("{name:?} was not among the layers that were asked for"));
        self.0.as_ref().ok_or_else(missing)
    }
}

impl Maps {
    pub fn new(py: Python, maps: truepick::Maps, shape: &[usize]) -> PyResult<Self> {
        let of_vectors = [shape, &[3]].concat();
        let legend: BTreeMap<u32, u128> = maps.legend.iter().map(|(&id, object)| (id, object.to_bits())).collect();
        Ok(Self {
            ids: shaped(py, maps.ids, shape)?,
            depth: shaped(py, maps.depths, shape)?,
            legend: legend.into_pyobject(py)?.unbind(),
            triangles: Layer::new(py, maps.triangles, shape)?,
            points: Layer::new::<f64>(py, bytemuck::cast_vec(maps.points), &of_vectors)?,
            normals: Layer::new::<f32>(py, bytemuck::cast_vec(maps.normals), &of_vectors)?,
            verdicts: Layer::new(py, maps.verdicts, shape)?,
        })
    }
}

#[pymethods]
impl Maps {
    /// Triangle indices as int32; -1 is the background, or a primitive that is not a triangle.
    #[getter]
    fn triangles(&self) -> PyResult<&Py<PyAny>> {
        self.triangles.get("triangles")
    }

    /// Hit points in world space as float64 x 3; NaN is the background.
    #[getter]
    fn points(&self) -> PyResult<&Py<PyAny>> {
        self.points.get("points")
    }

    /// Normals in world space, facing the ray, as float32 x 3; NaN is the background.
    #[getter]
    fn normals(&self) -> PyResult<&Py<PyAny>> {
        self.normals.get("normals")
    }

    /// Verdicts as uint8: 0 background, 1 confirmed, 2 edge, 3 refuted.
    #[getter]
    fn verdicts(&self) -> PyResult<&Py<PyAny>> {
        self.verdicts.get("verdicts")
    }
}

/// Pixel counts from comparing the ID buffer with the ray cast. agree + edge + disagree = pixels.
#[pyclass(frozen, get_all, module = "truepick")]
pub struct Audit {
    pixels: usize,
    hits: usize,
    agree: usize,
    edge: usize,
    ties: usize,
    disagree: usize,
}

impl Audit {
    pub fn new(audit: &truepick::Audit) -> Self {
        Self {
            pixels: audit.pixels,
            hits: audit.hits,
            agree: audit.agree,
            edge: audit.edge,
            ties: audit.ties,
            disagree: audit.disagree,
        }
    }
}

#[pymethods]
impl Audit {
    fn __repr__(&self) -> String {
        format!(
            "<Audit: {} agree, {} edge, {} disagree>",
            self.agree, self.edge, self.disagree
        )
    }
}
