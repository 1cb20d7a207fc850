//! A glTF primitive as a part of a shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::accessor::Values;
use super::compressed;
use super::material::Materials;
use super::schema::Primitive;
use crate::formats::{Parsed, fail};
use crate::scene::material::srgb_from_linear;
use crate::scene::skin::{Bending, Influence, MorphTarget};
use crate::scene::{Material, Part, Positions, Primitives, Topology, Vertices};

fn topology(mode: u32, indices: &[u32]) -> Parsed<Topology> {
    let strip = || indices.array_windows::<2>().copied();
    Ok(match mode {
        0 => Topology::Points,
        1 => Topology::Segments(indices.as_chunks().0.to_vec()),
        2 => Topology::Segments(
            strip()
                .chain(
                    indices
                        .last()
                        .filter(|_| indices.len() > 2)
                        .map(|&last| [last, indices[0]]),
                )
                .collect(),
        ),
        3 => Topology::Segments(strip().collect()),
        4 => Topology::Triangles(indices.as_chunks().0.to_vec()),
        5 => Topology::Triangles(
            indices
                .array_windows()
                .enumerate()
                .map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
        ),
        6 => Topology::Triangles(strip().skip(1).map(|[a, b]| [a, b, indices[0]]).collect()),
        other => fail!("mode {other} is unknown"),
    })
}

/// The rows of the accessors that a primitive keeps.
struct Rows {
    count: usize,
    kept: Vec<u32>,
}

impl Rows {
    fn take<const N: usize, T>(&self, values: Option<&Values>, convert: impl Fn([f64; N]) -> T) -> Parsed<Vec<T>> {
        match values {
            Some(values) if values.len() < self.count => fail!("its attributes differ in length"),
            Some(values) => Ok(self.kept.iter().map(|&row| convert(values.row(row as usize))).collect()),
            None => Ok(Vec::new()),
        }
    }
}

/// `None` if it has no positions, which glTF allows.
pub(super) fn part(it: &Primitive, materials: &Materials) -> Parsed<Option<(Part, Bending)>> {
    let (data, mut unpacked, mut mode) = (materials.data, BTreeMap::new(), it.mode.unwrap_or(4));
    let mut indices = None;
    if let Some(draco) = &it.extensions.draco {
        let (decoded, attributes) = compressed::draco(data.view(draco.buffer_view)?, draco)?;
        for (name, (numbers, width)) in attributes {
            unpacked.extend(
                it.attributes
                    .get(name)
                    .map(|&accessor| data.finish(accessor, numbers, width))
                    .transpose()?
                    .map(|values| (name, values)),
            );
        }
        (indices, mode) = (Some(decoded), 4);
    } else if let Some(accessor) = it.indices {
        indices = Some(
            data.accessor(accessor, 1)?
                .numbers
                .iter()
                .map(|&index| index as u32)
                .collect(),
        );
    }
    let attribute = |name: &str, width| match unpacked.get(name) {
        Some(values) => Ok(Some(values)),
        None => it
            .attributes
            .get(name)
            .map(|&accessor| data.accessor(accessor, width))
            .transpose(),
    };
    let Some(positions) = attribute("POSITION", 3)? else {
        return Ok(None);
    };
    let count = positions.len();
    let mut indices: Vec<u32> = indices.unwrap_or_else(|| (0..count as u32).collect());
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        fail!("vertex index {index} is out of range: there are {count} vertices");
    }
    let mut rows = Rows {
        count,
        kept: Vec::new(),
    };
    if mode == 0 {
        rows.kept = std::mem::take(&mut indices);
    } else if indices.len() < count {
        // Many primitives may share one long accessor, and each keeps only what it uses.
        let mut known = FxHashMap::default();
        for index in &mut indices {
            *index = *known.entry(*index).or_insert_with(|| {
                rows.kept.push(*index);
                rows.kept.len() as u32 - 1
            });
        }
    } else {
        rows.kept.extend(0..count as u32);
    }

    let vector = |row: [f64; 3]| DVec3::from(row).as_vec3();
    let (material, set) = materials.get(it.material)?;
    let encode = |[r, g, b, a]: [f64; 4]| {
        Vec3::new(r as f32, g as f32, b as f32)
            .map(srgb_from_linear)
            .extend(a as f32)
            .to_array()
            .map(|part| (part * 255.0).round() as u8)
    };
    let vertices = Vertices {
        positions: match positions.single {
            true => Positions::Single(rows.take(Some(positions), vector)?),
            false => Positions::Double(rows.take(Some(positions), DVec3::from)?),
        },
        normals: rows.take(attribute("NORMAL", 3)?, vector)?,
        uvs: rows.take(attribute(&format!("TEXCOORD_{set}"), 2)?, |row| {
            DVec2::from(row).as_vec2()
        })?,
        colors: rows.take(attribute("COLOR_0", 3)?, encode)?,
    };
    let mut bending = Bending::default();
    for target in &it.targets {
        let offsets = |name| {
            rows.take(
                target
                    .get(name)
                    .map(|&accessor| data.accessor(accessor, 3))
                    .transpose()?,
                vector,
            )
        };
        bending.targets.push(MorphTarget {
            positions: offsets("POSITION")?,
            normals: offsets("NORMAL")?,
        });
    }
    for set in 0.. {
        let (joints @ Some(_), weights @ Some(_)) = (
            attribute(&format!("JOINTS_{set}"), 4)?,
            attribute(&format!("WEIGHTS_{set}"), 4)?,
        ) else {
            break;
        };
        let (joints, weights) = (
            rows.take(joints, |row| row.map(|joint| joint as u16))?,
            rows.take(weights, |row| row.map(|weight| weight as f32))?,
        );
        bending.influences.push(
            joints
                .into_iter()
                .zip(weights)
                .map(|(joints, weights)| Influence { joints, weights })
                .collect(),
        );
    }
    let topology = topology(mode, &indices)?;
    let color = if it.material.is_none() {
        Material::under(&vertices).color
    } else {
        material.color
    };
    let material = Arc::new(Material {
        color,
        width: Material::width_of(&topology),
        ..material
    });
    Ok(Some((
        Part {
            primitives: Arc::new(Primitives::new(vertices, topology)?),
            material,
        },
        bending,
    )))
}
