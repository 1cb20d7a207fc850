//! Makes the classes of `truepick/_answers.py` from the library's results.

use std::collections::BTreeMap;

use numpy::Element;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use truepick::glam::DVec3;
use truepick::{Layers, Mark, Verdict};

use crate::arrays::shaped;
use crate::handles::Handle;
use crate::scene::State;

pub type Answer = PyResult<Py<PyAny>>;

/// Makes an instance of one of the classes, from keyword arguments.
macro_rules! instance {
    ($py:expr, $class:literal { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($field), $value)?;)*
        let class = $py.import("truepick._answers")?.getattr($class)?;
        PyResult::Ok(class.call((), Some(&fields))?.unbind())
    }};
}
pub(crate) use instance;

pub fn vector(py: Python, vector: DVec3) -> Answer {
    shaped(py, vector.to_array().into(), &[3])
}

pub fn vectors(py: Python, vectors: Vec<DVec3>, shape: &[usize]) -> Answer {
    shaped::<f64>(py, bytemuck::cast_vec(vectors), &[shape, &[3]].concat())
}

/// A hit, with what only its scene can say about it.
pub struct Hit {
    hit: truepick::Hit,
    verdict: Verdict,
    object: Handle,
    label: Option<String>,
    face: Option<u64>,
}

impl Hit {
    pub fn new(state: &State, hit: truepick::Hit, verdict: Verdict) -> Self {
        Self {
            hit,
            verdict,
            object: state.handle(hit.object),
            label: state.scene.label(hit.object),
            face: state.scene.step_face(&hit).map(|face| face.number),
        }
    }

    pub fn into_python(self, py: Python) -> Answer {
        let reason = match self.verdict {
            Verdict::Refuted(reason) => Some(reason.to_string()),
            _ => None,
        };
        instance!(py, "Hit" {
            object: self.object,
            label: self.label,
            primitive: self.hit.primitive,
            face: self.face,
            pixel: self.hit.pixel.map(<(u32, u32)>::from),
            point: vector(py, self.hit.point)?,
            normal: vector(py, self.hit.normal)?,
            distance: self.hit.distance,
            verdict: self.verdict.to_string(),
            reason: reason,
        })
    }
}

pub fn feature(py: Python, hit: Hit, mark: Mark) -> Answer {
    let feature = mark.feature;
    let optional = |value: Option<DVec3>| value.map(|value| vector(py, value)).transpose();
    instance!(py, "Feature" {
        hit: hit.into_python(py)?,
        kind: feature.kind.to_string(),
        residual: feature.residual,
        center: optional(feature.center)?,
        direction: optional(feature.direction)?,
        radius: feature.radius,
        length: feature.length,
        area: feature.area,
        concave: feature.concave,
        apex: optional(feature.apex)?,
        angle: feature.angle,
        major_radius: feature.major_radius,
        thickness: mark.thickness,
    })
}

/// Converts the names of the optional maps.
pub fn layers(names: &[String]) -> PyResult<Layers> {
    let add = |layers: Layers, name: &String| match name.as_str() {
        "triangles" => Ok(layers.triangles(true)),
        "points" => Ok(layers.points(true)),
        "normals" => Ok(layers.normals(true)),
        "verdicts" => Ok(layers.verdicts(true)),
        "objects" => Ok(layers.objects(true)),
        "color" => Ok(layers.colors(true)),
        other => Err(PyValueError::new_err(format!(
            "the layers are triangles, points, normals, verdicts, objects and color, not {other:?}"
        ))),
    };
    names.iter().try_fold(Layers::default(), add)
}

/// Maps, with handles in place of objects.
pub struct Maps {
    pub maps: truepick::Maps,
    objects: Vec<Handle>,
    legend: BTreeMap<u32, Handle>,
}

impl Maps {
    pub fn new(state: &State, mut maps: truepick::Maps) -> Self {
        Self {
            objects: state.handles.handles(&state.scene, std::mem::take(&mut maps.objects)),
            legend: maps
                .legend
                .iter()
                .map(|(&id, &object)| (id, state.handle(object)))
                .collect(),
            maps,
        }
    }

    /// Appends the entries of further rays.
    pub fn extend(&mut self, more: Self) {
        self.maps.ids.extend(more.maps.ids);
        self.maps.depths.extend(more.maps.depths);
        self.maps.triangles.extend(more.maps.triangles);
        self.maps.points.extend(more.maps.points);
        self.maps.normals.extend(more.maps.normals);
        self.maps.verdicts.extend(more.maps.verdicts);
        self.objects.extend(more.objects);
        self.legend.extend(more.legend);
    }

    pub fn into_python(self, py: Python, shape: &[usize]) -> Answer {
        let Self { maps, objects, legend } = self;
        let of_vectors = [shape, &[3]].concat();
        let layers = PyDict::new(py);
        add_layer(&layers, "triangles", maps.triangles, shape)?;
        add_layer::<f64>(&layers, "points", bytemuck::cast_vec(maps.points), &of_vectors)?;
        add_layer::<f32>(&layers, "normals", bytemuck::cast_vec(maps.normals), &of_vectors)?;
        add_layer(&layers, "verdicts", maps.verdicts, shape)?;
        add_layer(&layers, "objects", objects, shape)?;
        add_layer(&layers, "color", maps.colors.into_flattened(), &of_vectors)?;
        instance!(py, "Maps" {
            ids: shaped(py, maps.ids, shape)?,
            depth: shaped(py, maps.depths, shape)?,
            legend: legend,
            layers: layers,
        })
    }
}

/// Adds a map, unless it was not made.
fn add_layer<T: Element>(layers: &Bound<PyDict>, name: &str, numbers: Vec<T>, shape: &[usize]) -> PyResult<()> {
    if numbers.len() == shape.iter().product::<usize>() {
        layers.set_item(name, shaped(layers.py(), numbers, shape)?)?;
    }
    Ok(())
}
