//! Converts a glTF primitive to one part of a shape.
//!
//! The indices and attributes come from accessors or from Draco. If there are fewer indices than vertices, only the
//! vertices in use are kept. Strips, loops and fans become lists.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::accessor::{Data, Values};
use super::compressed;
use super::material::{Appearance, Materials};
use crate::formats::gltf::codes::mode;
use crate::formats::gltf::schema::Primitive;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{
    Bending, Influence, Material, MorphTarget, Part, Positions, Primitives, Topology, Vertices, srgb_from_linear,
};

pub(super) struct DecodedPrimitive {
    pub part: Part,
    pub bending: Bending,
}

/// Decodes a glTF primitive. Returns `None` if it has no positions, which glTF allows.
pub(crate) fn part(primitive: &Primitive, materials: &Materials) -> Parsed<Option<DecodedPrimitive>> {
    let mut source = Source::new(primitive, materials.data)?;
    let indices = source.indices.take();
    let Some(positions) = source.attribute("POSITION", 3)? else {
        return Ok(None);
    };
    let count = positions.len();
    let mut indices = indices.unwrap_or_else(|| (0..count as u32).collect());
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        fail!("vertex index {index} is out of range: there are {count} vertices");
    }
    let rows = Rows::used_by(&mut indices, count, source.mode);

    let Appearance { mut material, uv_set } = materials.get(primitive.material)?;
    let vertices = source.vertices(positions, uv_set, &rows, materials.reader)?;
    let bending = Bending {
        targets: source.morph_targets(&rows)?,
        influences: source.influences(&rows)?,
    };
    let topology = topology(source.mode, &indices)?;
    if primitive.material.is_none() {
        material.color = Material::under(&vertices).color;
    }
    material.width = Material::width_of(&topology);
    let part = Part {
        primitives: Arc::new(Primitives::new(vertices, topology)?),
        material: Arc::new(material),
    };
    Ok(Some(DecodedPrimitive { part, bending }))
}

/// A primitive's indices and attributes, whether they come from accessors or from Draco.
struct Source<'a, 'data> {
    primitive: &'a Primitive,
    data: &'a Data<'data>,
    mode: u32,
    indices: Option<Vec<u32>>,
    /// The attributes that were decoded from Draco, by name. They are used instead of the accessors' data.
    decompressed: BTreeMap<&'a str, Values<'data>>,
}

impl<'a, 'data> Source<'a, 'data> {
    fn new(primitive: &'a Primitive, data: &'a Data<'data>) -> Parsed<Self> {
        let mut source = Self {
            primitive,
            data,
            mode: primitive.mode.unwrap_or(mode::TRIANGLES),
            indices: None,
            decompressed: BTreeMap::new(),
        };
        if let Some(draco) = &primitive.extensions.draco {
            let mesh = compressed::draco(data.view(draco.buffer_view)?, draco)?;
            for attribute in mesh.attributes {
                if let Some(&accessor) = primitive.attributes.get(attribute.name) {
                    let values = data.decoded(accessor, attribute.numbers, attribute.width)?;
                    source.decompressed.insert(attribute.name, values);
                }
            }
            source.indices = Some(mesh.indices);
            source.mode = mode::TRIANGLES;
        } else if let Some(accessor) = primitive.indices {
            let numbers = data.accessor(accessor, 1)?.numbers();
            source.indices = Some(numbers.map(|index| index as u32).collect());
        }
        Ok(source)
    }

    fn attribute(&self, name: &str, width: usize) -> Parsed<Option<&Values<'data>>> {
        match self.decompressed.get(name) {
            Some(values) => Ok(Some(values)),
            None => self.data.attribute(&self.primitive.attributes, name, width),
        }
    }

    fn vertices(&self, positions: &Values, uv_set: u32, rows: &Rows, reader: &Reader) -> Parsed<Vertices> {
        let positions = if positions.fits_f32 {
            Positions::Single(rows.take(Some(positions), vec3)?)
        } else {
            Positions::Double(rows.take(Some(positions), DVec3::from)?)
        };
        let uv_name = format!("TEXCOORD_{uv_set}");
        Ok(Vertices {
            positions,
            normals: self.shading("NORMAL", 3, rows, reader, vec3),
            uvs: self.shading(&uv_name, 2, rows, reader, |row| DVec2::from(row).as_vec2()),
            colors: self.shading("COLOR_0", 3, rows, reader, srgb_bytes),
        })
    }

    /// Reads a shading attribute: normals, UVs or colours. An invalid one is left out, with a warning.
    fn shading<const N: usize, T>(
        &self,
        name: &str,
        width: usize,
        rows: &Rows,
        reader: &Reader,
        convert: impl Fn([f64; N]) -> T,
    ) -> Vec<T> {
        let taken = self
            .attribute(name, width)
            .and_then(|values| rows.take(values, convert));
        taken.unwrap_or_else(|fault| {
            reader.warn(format!("a mesh's {name} is left out: {}", fault.cause));
            Vec::new()
        })
    }

    fn morph_targets(&self, rows: &Rows) -> Parsed<Vec<MorphTarget>> {
        let mut targets = Vec::new();
        for target in &self.primitive.targets {
            targets.push(MorphTarget {
                positions: rows.take(self.data.attribute(target, "POSITION", 3)?, vec3)?,
                normals: rows.take(self.data.attribute(target, "NORMAL", 3)?, vec3)?,
            });
        }
        Ok(targets)
    }

    /// Reads the skinning joints and weights. Each `JOINTS_n` and `WEIGHTS_n` pair gives one list, with four joints for
    /// each vertex.
    fn influences(&self, rows: &Rows) -> Parsed<Vec<Vec<Influence>>> {
        let mut sets = Vec::new();
        for set in 0.. {
            let joints = self.attribute(&format!("JOINTS_{set}"), 4)?;
            let weights = self.attribute(&format!("WEIGHTS_{set}"), 4)?;
            if joints.is_none() || weights.is_none() {
                break;
            }
            let joints = rows.take(joints, |row| row.map(|joint| joint as u16))?;
            let weights = rows.take(weights, |row| row.map(|weight| weight as f32))?;
            let pairs = joints.into_iter().zip(weights);
            sets.push(pairs.map(|(joints, weights)| Influence { joints, weights }).collect());
        }
        Ok(sets)
    }
}

/// The rows of the accessors that a primitive keeps.
struct Rows {
    /// How many rows each attribute must have.
    count: usize,
    kept: Vec<u32>,
}

impl Rows {
    /// Chooses the vertices to keep, and renumbers `indices` to match. Points need no indices, so for them `indices`
    /// becomes the list of kept rows and is left empty.
    fn used_by(indices: &mut Vec<u32>, count: usize, mode: u32) -> Self {
        let mut kept = Vec::new();
        if mode == mode::POINTS {
            kept = std::mem::take(indices);
        } else if indices.len() < count {
            // Many primitives may share one long accessor, and each keeps only what it uses.
            let mut new_indices = FxHashMap::default();
            for index in indices {
                *index = *new_indices.entry(*index).or_insert_with(|| {
                    kept.push(*index);
                    kept.len() as u32 - 1
                });
            }
        } else {
            kept.extend(0..count as u32);
        }
        Self { count, kept }
    }

    /// The kept rows of an attribute; none if it is absent.
    fn take<const N: usize, T>(&self, values: Option<&Values>, convert: impl Fn([f64; N]) -> T) -> Parsed<Vec<T>> {
        match values {
            Some(values) if values.len() < self.count => fail!("its attributes differ in length"),
            Some(values) => Ok(self.kept.iter().map(|&row| convert(values.row(row as usize))).collect()),
            None => Ok(Vec::new()),
        }
    }
}

fn vec3(row: [f64; 3]) -> Vec3 {
    DVec3::from(row).as_vec3()
}

fn srgb_bytes([r, g, b, alpha]: [f64; 4]) -> [u8; 4] {
    let srgb = Vec3::new(r as f32, g as f32, b as f32).map(srgb_from_linear);
    srgb.extend(alpha as f32)
        .to_array()
        .map(|part| (part * 255.0).round() as u8)
}

fn topology(mode: u32, indices: &[u32]) -> Parsed<Topology> {
    let neighbors = indices.array_windows::<2>().copied();
    Ok(match mode {
        mode::POINTS => Topology::Points,
        mode::LINES => Topology::Segments(indices.as_chunks().0.to_vec()),
        mode::LINE_LOOP => Topology::Segments(line_loop(indices)),
        mode::LINE_STRIP => Topology::Segments(neighbors.collect()),
        mode::TRIANGLES => Topology::Triangles(indices.as_chunks().0.to_vec()),
        mode::TRIANGLE_STRIP => Topology::Triangles(triangle_strip(indices)),
        mode::TRIANGLE_FAN => Topology::Triangles(neighbors.skip(1).map(|[a, b]| [a, b, indices[0]]).collect()),
        other => fail!("mode {other} is unknown"),
    })
}

fn line_loop(indices: &[u32]) -> Vec<[u32; 2]> {
    let mut segments = Vec::with_capacity(indices.len());
    segments.extend(indices.array_windows::<2>().copied());
    if let &[first, _, .., last] = indices {
        segments.push([last, first]);
    }
    segments
}

/// Converts a triangle strip to a list. Every second triangle is flipped, so that all have the same winding.
fn triangle_strip(indices: &[u32]) -> Vec<[u32; 3]> {
    let triangle = |(place, &[a, b, c]): (usize, &[u32; 3])| if place % 2 == 0 { [a, b, c] } else { [a, c, b] };
    indices.array_windows().enumerate().map(triangle).collect()
}
