//! Shapes that an AP242 file gives as triangles. They have no true faces, and are plain meshes.

use glam::DVec3;
use rustc_hash::FxHashMap;
use stepmesh::p21::Value;

use super::colors::Color;
use super::entities::{Entry, Id, list_of, vector};
use super::shape::material;
use crate::formats::Parsed;
use crate::scene::{Form, Shape, Topology};

#[derive(Default)]
struct Mesh {
    positions: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    /// Where each list of coordinates is in `positions`. Many faces may share one.
    lists: FxHashMap<Id, std::ops::Range<usize>>,
}

/// `scale` converts the entity's coordinates to the model's unit.
pub(super) fn build(shape: Entry, scale: f64, colors: &FxHashMap<Id, Color>) -> Parsed<Shape> {
    let mut faces = if shape.name().ends_with("SURFACE_SET") {
        vec![shape]
    } else {
        shape.entries(1)?
    };
    faces.retain(|item| !item.name().ends_with("_EDGE") && !item.name().ends_with("_VERTEX"));
    let mut mesh = Mesh::default();
    for &face in &faces {
        mesh.add(face, scale)?;
    }
    let color = [shape]
        .iter()
        .chain(&faces)
        .find_map(|entry| colors.get(&entry.id).copied());
    Ok(Shape::single(
        Form::Plain,
        mesh.positions.into(),
        Topology::Triangles(mesh.triangles),
        material(color),
    )?)
}

impl Mesh {
    fn add(&mut self, face: Entry, scale: f64) -> Parsed<()> {
        // A face has one more value than a surface set, before its list of point numbers.
        let first = match face.name().strip_prefix("COMPLEX_").unwrap_or(face.name()) {
            "TRIANGULATED_FACE" => 5,
            "TRIANGULATED_SURFACE_SET" => 4,
            _ => return Err(face.unsupported()),
        };
        let list = self.coordinates(face.entry(1)?, scale)?;
        let numbers = face.value(first, "a list of indices", |value| list_of(value, index))?;
        let vertex = |index: usize| {
            let place = if numbers.is_empty() {
                Some(index)
            } else {
                numbers.get(index).copied()
            };
            let vertex = place.and_then(|place| list.clone().nth(place));
            vertex
                .map(|vertex| vertex as u32)
                .ok_or_else(|| face.fault("has an index that is out of range"))
        };
        let runs = |at: usize| -> Parsed<Vec<Vec<u32>>> {
            let runs = face.value(at, "lists of indices", |value| {
                list_of(value, |run| list_of(run, index))
            })?;
            runs.into_iter()
                .map(|run| run.into_iter().map(vertex).collect())
                .collect()
        };
        // A plain triangle is a strip of one.
        for strip in runs(first + 1)? {
            let turned = |(step, &[a, b, c]): (usize, &[u32; 3])| if step % 2 == 0 { [a, b, c] } else { [b, a, c] };
            let triangles = strip.array_windows().enumerate().map(turned);
            self.triangles
                .extend(triangles.filter(|[a, b, c]| a != b && b != c && c != a));
        }
        if face.name().starts_with("COMPLEX_") {
            for fan in runs(first + 2)? {
                self.triangles
                    .extend(fan.array_windows().skip(1).map(|&[b, c]| [fan[0], b, c]));
            }
        }
        Ok(())
    }

    fn coordinates(&mut self, list: Entry, scale: f64) -> Parsed<std::ops::Range<usize>> {
        if let Some(range) = self.lists.get(&list.id) {
            return Ok(range.clone());
        }
        let points = list.value(2, "a list of points", |value| list_of(value, vector))?;
        let range = self.positions.len()..self.positions.len() + points.len();
        self.positions.extend(points.into_iter().map(|point| point * scale));
        self.lists.insert(list.id, range.clone());
        Ok(range)
    }
}

/// An index that the file counts from 1, counted from 0.
fn index(value: &Value) -> Option<usize> {
    let Value::Int(number) = *value else { return None };
    usize::try_from(number).ok()?.checked_sub(1)
}
