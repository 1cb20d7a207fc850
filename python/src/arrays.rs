//! Converts between NumPy arrays and the library's vectors. An argument may be anything that `numpy.asarray` accepts.
//!
//! Arguments are copied, so that they may be read with the GIL released. Matrices are indexed by row and then column.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use truepick::glam::{DMat3, DMat4, DVec3, DVec4};

pub type Like<'py> = Bound<'py, PyAny>;

fn as_array<'py>(values: &Like<'py>) -> PyResult<Bound<'py, PyUntypedArray>> {
    Ok(values
        .py()
        .import("numpy")?
        .call_method1("asarray", (values,))?
        .cast_into()?)
}

/// Copies an array's numbers in row-major order. Fails unless the array has this shape, where `None` allows any length.
fn numbers<T: Element + Copy>(values: &Like, name: &str, shape: &[Option<usize>]) -> PyResult<Vec<T>> {
    let py = values.py();
    let array = as_array(values)?;
    let fits = |(wanted, found): (&Option<usize>, &usize)| wanted.is_none_or(|wanted| wanted == *found);
    if array.ndim() != shape.len() || !shape.iter().zip(array.shape()).all(fits) {
        let lengths = shape
            .iter()
            .map(|length| length.map_or("n".into(), |length| length.to_string()));
        return Err(PyValueError::new_err(format!(
            "{name} must have the shape ({}), and has {}",
            lengths.collect::<Vec<_>>().join(", "),
            array.getattr("shape")?
        )));
    }
    let packed = py
        .import("numpy")?
        .call_method1("require", (array, T::get_dtype(py), "CA"))?;
    Ok(packed.cast_into::<PyArrayDyn<T>>()?.to_vec()?)
}

fn rows_of_three<T: Element + Copy + bytemuck::Pod>(values: &Like, name: &str) -> PyResult<Vec<[T; 3]>> {
    Ok(grouped(numbers::<T>(values, name, &[None, Some(3)])?))
}

/// Groups numbers into rows, in place.
fn grouped<T: bytemuck::Pod, Row: bytemuck::Pod>(mut numbers: Vec<T>) -> Vec<Row> {
    numbers.shrink_to_fit();
    bytemuck::cast_vec(numbers)
}

/// The shape of an array of vectors, without its last axis, which must have this length.
pub fn shape_of_vectors(values: &Like, name: &str, length: usize) -> PyResult<Vec<usize>> {
    match as_array(values)?.shape().split_last() {
        Some((&last, shape)) if last == length => Ok(shape.to_vec()),
        _ => Err(PyValueError::new_err(format!(
            "{name} must have the shape (..., {length})"
        ))),
    }
}

pub fn shape_of(values: &Like) -> PyResult<Vec<usize>> {
    Ok(as_array(values)?.shape().to_vec())
}

/// The shape that NumPy broadcasts these shapes to.
pub fn common_shape(py: Python, shapes: &[Vec<usize>]) -> PyResult<Vec<usize>> {
    let shapes = pyo3::types::PyTuple::new(py, shapes)?;
    py.import("numpy")?.call_method1("broadcast_shapes", shapes)?.extract()
}

/// An array that is broadcast to a shape. Each entry is one or more f64. A single entry is not repeated in memory.
pub struct Broadcast<T>(Vec<T>);

impl<T: bytemuck::Pod> Broadcast<T> {
    pub fn new(values: &Like, shape: &[usize]) -> PyResult<Self> {
        let width = size_of::<T>() / size_of::<f64>();
        let mut array = as_array(values)?.into_any();
        if as_array(&array)?.len() != width {
            let entry: &[usize] = if width > 1 { &[width] } else { &[] };
            array = values
                .py()
                .import("numpy")?
                .call_method1("broadcast_to", (array, [shape, entry].concat()))?;
        }
        let flat = array.call_method1("reshape", (-1,))?;
        Ok(Self(grouped(numbers::<f64>(&flat, "the array", &[None])?)))
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.0[index.min(self.0.len() - 1)]
    }

    pub fn entries(&self) -> &[T] {
        &self.0
    }
}

/// Reads sRGB colours, as integers from 0 to 255 or as floats from 0 to 1. One colour is repeated `count` times.
pub fn colors(count: usize, values: &Like) -> PyResult<Vec<[u8; 3]>> {
    shape_of_vectors(values, "colors", 3)?;
    let kind: char = as_array(values)?.dtype().getattr("kind")?.extract()?;
    let scale = if kind == 'f' { 255.0 } else { 1.0 };
    let colors = Broadcast::<DVec3>::new(values, &[count])?;
    let convert = |index| {
        let color = (colors.get(index) * scale).round().to_array();
        if color.iter().all(|channel| (0.0..=255.0).contains(channel)) {
            Ok(color.map(|channel| channel as u8))
        } else {
            Err(PyValueError::new_err(
                "colors must be integers from 0 to 255, or floats from 0 to 1",
            ))
        }
    };
    (0..count).map(convert).collect()
}

/// Reads all the numbers of an array of any shape.
pub fn flat(values: &Like, name: &str) -> PyResult<Vec<f64>> {
    numbers(&as_array(values)?.call_method0("ravel")?, name, &[None])
}

pub fn is_f32(values: &Like) -> PyResult<bool> {
    Ok(as_array(values)?.cast::<PyArrayDyn<f32>>().is_ok())
}

pub fn vector(values: &Like, name: &str) -> PyResult<DVec3> {
    Ok(DVec3::from_slice(&numbers(values, name, &[Some(3)])?))
}

pub fn points(values: &Like, name: &str) -> PyResult<Vec<[f64; 3]>> {
    rows_of_three(values, name)
}

pub fn points_f32(values: &Like, name: &str) -> PyResult<Vec<[f32; 3]>> {
    rows_of_three(values, name)
}

/// Reads `count` numbers from an array of that length, or repeats a single number `count` times.
pub fn numbers_for(count: usize, values: &Like, name: &str) -> PyResult<Vec<f64>> {
    if as_array(values)?.ndim() == 0 {
        return Ok(vec![values.extract()?; count]);
    }
    numbers(values, name, &[Some(count)])
}

pub fn triangles(values: &Like) -> PyResult<Vec<[u32; 3]>> {
    let kind: char = as_array(values)?.dtype().getattr("kind")?.extract()?;
    if !matches!(kind, 'i' | 'u') {
        return Err(PyTypeError::new_err("triangles must be integers"));
    }
    let index = |index: i64| {
        u32::try_from(index).map_err(|_| PyValueError::new_err(format!("vertex index {index} is out of range")))
    };
    let rows = rows_of_three(values, "triangles")?.into_iter();
    rows.map(|[a, b, c]| Ok([index(a)?, index(b)?, index(c)?])).collect()
}

pub fn matrix3(values: &Like, name: &str) -> PyResult<DMat3> {
    Ok(DMat3::from_cols_slice(&numbers(values, name, &[Some(3), Some(3)])?).transpose())
}

/// Reads a pose from a 4 × 4 matrix, or from a 3 × 4 one that has its first three rows.
pub fn pose(values: &Like, name: &str) -> PyResult<DMat4> {
    let rows = if as_array(values)?.shape() == [3, 4] { 3 } else { 4 };
    let mut numbers = numbers(values, name, &[Some(rows), Some(4)])?;
    numbers.extend(DVec4::W.to_array());
    let pose = DMat4::from_cols_slice(&numbers).transpose();
    if pose.row(3).truncate() != DVec3::ZERO && pose.w_axis == DVec4::W {
        return Err(PyValueError::new_err(format!(
            "{name} is transposed: its translation must be in the last column"
        )));
    }
    Ok(pose)
}

/// Moves the numbers into a NumPy array of this shape, without copying them.
pub fn shaped<T: Element>(py: Python, numbers: Vec<T>, shape: &[usize]) -> PyResult<Py<PyAny>> {
    Ok(PyArray1::from_vec(py, numbers).reshape(shape)?.into_any().unbind())
}

pub fn from_matrix(py: Python, matrix: DMat4) -> PyResult<Py<PyAny>> {
    shaped(py, matrix.transpose().to_cols_array().into(), &[4, 4])
}
