//! Wavefront OBJ. Each `o` or `g` is a node.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Fault, Parsed, Reader, fail, mtl, polygon, text};
use crate::scene::model::ModelNode;
use crate::scene::{Kind, Material, Model, Part, Primitives, Shape, Topology, Vertices};

const NONE: u32 = u32::MAX;

/// Neighbouring statements of one kind, group and material.
struct Run {
    group: usize,
    material: Vec<u8>,
    /// `f`, `l` or `p`.
    kind: u8,
    /// The position, UV and normal of each corner.
    corners: Vec<[u32; 3]>,
    sizes: Vec<u32>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<DVec3>,
    colors: Vec<[u8; 4]>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The highest index of each of the three, and its line. It may come before what it names.
    highest: [(u32, usize); 3],
    runs: Vec<Run>,
    libraries: Vec<String>,
    names: Vec<Option<Arc<str>>>,
    /// Each group by its object's and its own name.
    groups: FxHashMap<(Vec<u8>, Vec<u8>), usize>,
    current: (Vec<u8>, Vec<u8>),
    group: Option<usize>,
    material: Vec<u8>,
}

impl Obj {
    fn statement(&mut self, line: &[u8], number: usize, reader: &Reader) -> Parsed<()> {
        let (keyword, rest) = text::keyword(line);
        let mut words = text::words(&rest[..memchr::memchr(b'#', rest).unwrap_or(rest.len())]);
        match &keyword[..] {
            b"v" => {
                self.positions.push(text::point(&mut words)?);
                if words.clone().count() >= 3 {
                    let color = text::point(&mut words)?;
                    let scale = if color.max_element() > 1.0 { 1.0 } else { 255.0 };
                    self.colors.resize(self.positions.len() - 1, [255; 4]);
                    self.colors
                        .push((color * scale).extend(255.0).to_array().map(|part| part.round() as u8));
                }
            }
            b"vt" => self.uvs.push(Vec2::new(
                text::number(words.next())? as f32,
                text::number(words.next().or(Some(b"0")))? as f32,
            )),
            b"vn" => self.normals.push(text::point(&mut words)?.as_vec3()),
            [kind @ (b'f' | b'l' | b'p')] => self.element(*kind, words, number)?,
            b"o" => (self.current, self.group) = ((rest.into(), rest.into()), None),
            b"g" => (self.current.1, self.group) = (rest.into(), None),
            b"usemtl" => self.material = rest.into(),
            b"mtllib" => self.libraries.push(text::name(rest)),
            b"cstype" => reader.warn("free-form curves and surfaces are left out"),
            _ => {}
        }
        Ok(())
    }

    fn element<'a>(&mut self, kind: u8, words: impl Iterator<Item = &'a [u8]>, number: usize) -> Parsed<()> {
        let group = *self.group.get_or_insert_with(|| {
            *self.groups.entry(self.current.clone()).or_insert_with(|| {
                self.names
                    .push((!self.current.1.is_empty()).then(|| text::name(&self.current.1).into()));
                self.names.len() - 1
            })
        });
        let run = match self
            .runs
            .pop_if(|run| (run.group, run.kind, &run.material) == (group, kind, &self.material))
        {
            Some(run) => run,
            None => Run {
                group,
                material: self.material.clone(),
                kind,
                corners: Vec::new(),
                sizes: Vec::new(),
            },
        };
        let (run, counts) = (
            self.runs.push_mut(run),
            [self.positions.len(), self.uvs.len(), self.normals.len()],
        );
        let before = run.corners.len();
        for word in words {
            let mut corner = [NONE; 3];
            for (which, index) in word
                .split(|&byte| byte == b'/')
                .enumerate()
                .take(3)
                .filter(|(which, index)| *which == 0 || !matches!(*index, b"" | b"0"))
            {
                let written: i32 = text::integer(index)?;
                let from_one = if written < 0 {
                    counts[which] as i64 + 1 + i64::from(written)
                } else {
                    written.into()
                };
                if from_one < 1 {
                    fail!("index {written} is out of range");
                }
                corner[which] = from_one as u32 - 1;
                if from_one as u32 > self.highest[which].0 {
                    self.highest[which] = (from_one as u32, number);
                }
            }
            run.corners.push(corner);
        }
        if kind == b'f' && run.corners.len() - before < 3 {
            fail!("a face needs three vertices or more");
        }
        run.sizes.push((run.corners.len() - before) as u32);
        Ok(())
    }

    fn part(&self, run: &Run, materials: &mtl::Materials) -> Parsed<Part> {
        let (mut known, mut unique) = (FxHashMap::default(), Vec::new());
        let number = |corner: &[u32; 3]| {
            *known.entry(*corner).or_insert_with(|| {
                unique.push(*corner);
                unique.len() as u32 - 1
            })
        };
        let indices: Vec<u32> = run.corners.iter().map(number).collect();
        fn column<T: Copy>(corners: &[[u32; 3]], which: usize, values: &[T], missing: T) -> Vec<T> {
            let value = |corner: &[u32; 3]| values.get(corner[which] as usize).copied();
            if corners.iter().any(|corner| value(corner).is_some()) {
                corners.iter().map(|corner| value(corner).unwrap_or(missing)).collect()
            } else {
                Vec::new()
            }
        }
        let vertices = Vertices {
            uvs: column(&unique, 1, &self.uvs, Vec2::ZERO),
            normals: column(&unique, 2, &self.normals, Vec3::ZERO),
            colors: column(&unique, 0, &self.colors, [255; 4]),
            ..column(&unique, 0, &self.positions, DVec3::NAN).into()
        };
        let mut rest = &indices[..];
        let elements = run.sizes.iter().filter_map(|&size| rest.split_off(..size as usize));
        let topology = match run.kind {
            b'f' => Topology::Triangles(elements.fold(Vec::new(), |mut triangles, face| {
                polygon::triangulate(face, |corner| vertices.positions.get(corner), &mut triangles);
                triangles
            })),
            b'l' => Topology::Segments(elements.flat_map(|line| line.array_windows().copied()).collect()),
            _ => Topology::Points,
        };
        let material = Material {
            width: Material::width_of(&topology),
            ..materials
                .get(&run.material)
                .cloned()
                .unwrap_or_else(|| Material::under(&vertices))
        };
        Ok(Part {
            primitives: Arc::new(Primitives::new(vertices, topology)?),
            material: Arc::new(material),
        })
    }
}

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let (text, mut obj, mut joined) = (text::unmarked(&{ bytes })?, Obj::default(), Vec::new());
    for (number, line) in text::lines(&text, reader) {
        if let Some(start) = line
            .trim_ascii_end()
            .strip_suffix(b"\\")
            .filter(|_| !line.starts_with(b"#"))
        {
            joined.extend(start.iter().chain(b" "));
        } else {
            let line = if joined.is_empty() {
                line
            } else {
                &[&std::mem::take(&mut joined)[..], line].concat()
            };
            obj.statement(line, number, reader).map_err(|fault| fault.at(number))?;
        }
    }
    let counts = [
        ("vertex", obj.positions.len()),
        ("texture coordinate", obj.uvs.len()),
        ("normal", obj.normals.len()),
    ];
    for (which, ((what, count), (index, line))) in counts.into_iter().zip(obj.highest).enumerate() {
        // Some programs strip the normals or UVs and leave their indices.
        if index as usize > count && (which == 0 || count > 0) {
            return Err(Fault::from(format!("{what} index {index} is out of range: there are {count}")).at(line));
        }
    }
    if obj.runs.is_empty() {
        obj.colors
            .resize(if obj.colors.is_empty() { 0 } else { obj.positions.len() }, [255; 4]);
        return Ok(Model::of(
            Vertices {
                colors: obj.colors,
                ..obj.positions.into()
            },
            Topology::Points,
        )?);
    }
    let materials = mtl::read(&obj.libraries, reader);
    let parts = obj
        .runs
        .par_iter()
        .map(|run| obj.part(run, &materials))
        .collect::<Parsed<Vec<_>>>()?;
    let mut groups = vec![Vec::new(); obj.names.len()];
    obj.runs
        .iter()
        .zip(parts)
        .for_each(|(run, part)| groups[run.group].push(part));
    let node = |(name, parts): (_, Vec<Part>)| ModelNode {
        name,
        shape: Some(Shape {
            kind: Kind::Mesh,
            parts: parts.into(),
        }),
        ..ModelNode::default()
    };
    Ok(Model {
        roots: (0..groups.len() as u32).collect(),
        nodes: obj.names.into_iter().zip(groups).map(node).collect(),
        ..Model::default()
    })
}
