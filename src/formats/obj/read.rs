//! A parsed OBJ as a model: its groups as nodes or, if it has only positions, a point cloud.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mtl;
use super::parse::{Batch, Corner, ElementKind, NORMAL, Obj, POSITION, UV, parse};
use crate::formats::reading::colors::Written;
use crate::formats::reading::polygon;
use crate::formats::{Parsed, Reader};
use crate::scene::{Form, Material, Model, Part, Primitives, Shape, Topology, Vertices};

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let mut obj = parse(bytes, reader)?;
    let colors = std::mem::take(&mut obj.colors).to_colors(Written::AsAnyNumber);
    if obj.batches.is_empty() {
        let vertices = Vertices {
            colors,
            ..obj.positions.into()
        };
        return Ok(Model::of(vertices, Topology::Points)?);
    }
    let materials = mtl::read(&obj.libraries, reader);
    let build = |batch| Built::of(batch, &obj, &colors);
    let mut built: Vec<Built> = obj.batches.par_iter().map(build).collect::<Parsed<_>>()?;
    number_in_file_order(&obj, &mut built);

    let mut parts_of_group = vec![Vec::new(); obj.groups.len()];
    for (batch, Built { primitives, .. }) in obj.batches.iter().zip(built) {
        let mut material = match materials.get(&batch.key.material) {
            Some(material) => material.clone(),
            None => Material::under(&primitives.vertices),
        };
        material.width = Material::width_of(&primitives.topology);
        parts_of_group[batch.key.group].push(Part {
            primitives: Arc::new(primitives),
            material: Arc::new(material),
        });
    }
    let shape = |parts: Vec<Part>| Shape::new(Form::Plain, parts);
    Ok(obj.groups.into_model(parts_of_group.into_iter().map(shape).collect()))
}

/// The primitives that were built from one batch.
struct Built {
    primitives: Primitives,
    /// How many primitives each element produced.
    counts: Vec<u32>,
}

impl Built {
    fn of(batch: &Batch, obj: &Obj, colors: &[[u8; 4]]) -> Parsed<Self> {
        let mut vertex_of_corner = FxHashMap::default();
        let mut distinct = Vec::new();
        let mut indices = Vec::with_capacity(batch.corners.len());
        for &corner in &batch.corners {
            // Don't merge repeated points: each one is a primitive of its own.
            if batch.key.kind == ElementKind::Points {
                vertex_of_corner.clear();
            }
            let vertex = vertex_of_corner.entry(corner).or_insert_with(|| {
                distinct.push(corner);
                distinct.len() as u32 - 1
            });
            indices.push(*vertex);
        }
        drop(vertex_of_corner);
        let vertices = Vertices {
            uvs: gather(&distinct, UV, &obj.uvs, Vec2::ZERO),
            normals: gather(&distinct, NORMAL, &obj.normals, Vec3::ZERO),
            colors: gather(&distinct, POSITION, colors, [u8::MAX; 4]),
            ..gather(&distinct, POSITION, &obj.positions, DVec3::NAN).into()
        };

        let elements = polygon::split(&indices, &batch.sizes);
        let mut counts = Vec::with_capacity(batch.sizes.len());
        let topology = match batch.key.kind {
            ElementKind::Face => {
                let mut triangles = Vec::new();
                for face in elements {
                    let before = triangles.len();
                    polygon::triangulate(face, |corner| vertices.positions.get(corner), &mut triangles);
                    counts.push((triangles.len() - before) as u32);
                }
                Topology::Triangles(triangles)
            }
            ElementKind::Line => {
                counts.extend(batch.sizes.iter().map(|size| size.saturating_sub(1)));
                Topology::Segments(elements.flat_map(|line| line.array_windows().copied()).collect())
            }
            ElementKind::Points => {
                counts.extend(&batch.sizes);
                Topology::Points
            }
        };
        Ok(Self {
            primitives: Primitives::new(vertices, topology)?,
            counts,
        })
    }
}

/// Numbers each group's primitives in file order, even if the group switches back and forth between materials.
/// Triangles are numbered separately from lines and points.
fn number_in_file_order(obj: &Obj, built: &mut [Built]) {
    if obj.runs.len() == obj.batches.len() {
        return;
    }
    let mut elements_done = vec![0; built.len()];
    let mut next_numbers = FxHashMap::<(usize, bool), u32>::default();
    for run in &obj.runs {
        let key = &obj.batches[run.batch].key;
        let Built { primitives, counts } = &mut built[run.batch];
        let done = &mut elements_done[run.batch];
        let count: u32 = counts[*done..*done + run.elements].iter().sum();
        *done += run.elements;
        let next = next_numbers
            .entry((key.group, key.kind == ElementKind::Face))
            .or_default();
        primitives.numbers.extend(*next..*next + count);
        *next += count;
    }
}

/// Looks up each corner's entry in `values`, or uses `missing`. `list` is `POSITION`, `UV` or `NORMAL`. Returns an
/// empty vector if no corner has an entry.
fn gather<T: Copy>(corners: &[Corner], list: usize, values: &[T], missing: T) -> Vec<T> {
    let value = |corner: &Corner| values.get(corner[list] as usize).copied();
    if corners.iter().all(|corner| value(corner).is_none()) {
        return Vec::new();
    }
    corners.iter().map(|corner| value(corner).unwrap_or(missing)).collect()
}
