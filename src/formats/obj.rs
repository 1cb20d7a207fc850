//! Wavefront OBJ. Each `o` or `g` is a node.
//!
//! The file has one list each of positions, UVs and normals, and a corner has an index into each. Faces, lines and
//! points are collected in batches. Each batch then becomes a part, with one vertex for each distinct corner.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::text::{self, Statement};
use super::{Fault, Parsed, Reader, fail, mtl, polygon};
use crate::scene::model::ModelNode;
use crate::scene::{Kind, Material, Model, Part, Primitives, Shape, Topology, Vertices};

/// A corner's indices from 0, in the order in which they are written: `POSITION/UV/NORMAL`.
type Corner = [u32; 3];
const POSITION: usize = 0;
const UV: usize = 1;
const NORMAL: usize = 2;
/// For an index that a corner does not have.
const NONE: u32 = u32::MAX;

/// For a vertex without a colour, among others that have one.
const WHITE: [u8; 4] = [255; 4];

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut obj = Obj::default();
    // The start of a statement whose lines end in backslashes.
    let mut continued = Vec::new();
    for (number, line) in text::lines(&text, reader) {
        if let Some(start) = line.trim_ascii_end().strip_suffix(b"\\")
            && !line.starts_with(b"#")
        {
            continued.extend_from_slice(start);
            continued.push(b' ');
            continue;
        }
        let statement = if continued.is_empty() {
            line
        } else {
            continued.extend_from_slice(line);
            &continued
        };
        obj.read_statement(statement, number, reader)
            .map_err(|fault| fault.at(number))?;
        continued.clear();
    }
    obj.check_indices()?;
    if obj.batches.is_empty() {
        obj.into_point_cloud()
    } else {
        obj.into_nodes(reader)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ElementKind {
    Face,
    Line,
    Points,
}

/// Neighbouring elements of one kind, group and material.
struct Batch {
    group: usize,
    material: Vec<u8>,
    kind: ElementKind,
    corners: Vec<Corner>,
    /// How many corners each element has.
    sizes: Vec<u32>,
}

/// The highest index into a list, from 1. It may come before what it names, so it is checked at the end.
#[derive(Default, Clone, Copy)]
struct HighestIndex {
    index: u32,
    line: usize,
}

/// Groups of one name are distinct if they are in different objects.
#[derive(Default, Clone, PartialEq, Eq, Hash)]
struct GroupName {
    object: Vec<u8>,
    group: Vec<u8>,
}

/// The groups that have elements, numbered as they get their first.
#[derive(Default)]
struct Groups {
    node_names: Vec<Option<Arc<str>>>,
    indices: FxHashMap<GroupName, usize>,
    current: GroupName,
    /// Once it has been looked up.
    current_index: Option<usize>,
}

impl Groups {
    fn begin_object(&mut self, name: &[u8]) {
        self.current.object = name.into();
        self.begin_group(name);
    }

    fn begin_group(&mut self, name: &[u8]) {
        self.current.group = name.into();
        self.current_index = None;
    }

    fn current_index(&mut self) -> usize {
        if let Some(index) = self.current_index {
            return index;
        }
        let new_index = self.node_names.len();
        let index = *self.indices.entry(self.current.clone()).or_insert(new_index);
        if index == new_index {
            let name = &self.current.group;
            self.node_names.push(if name.is_empty() {
                None
            } else {
                Some(text::name(name).into())
            });
        }
        self.current_index = Some(index);
        index
    }
}

#[derive(Default)]
struct Obj {
    positions: Vec<DVec3>,
    /// By position, up to the last that has one.
    colors: Vec<[u8; 4]>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// In the order of a corner's indices.
    highest: [HighestIndex; 3],
    batches: Vec<Batch>,
    groups: Groups,
    libraries: Vec<String>,
    current_material: Vec<u8>,
}

impl Obj {
    fn read_statement(&mut self, line: &[u8], number: usize, reader: &Reader) -> Parsed<()> {
        let Statement { keyword, arguments } = text::statement(line);
        // A name may hold a `#`, so only numbers end at one.
        let comment = memchr::memchr(b'#', arguments).unwrap_or(arguments.len());
        let mut words = text::words(&arguments[..comment]);
        match &keyword[..] {
            b"v" => {
                self.positions.push(text::point(&mut words)?);
                if words.clone().count() >= 3 {
                    self.color_last_position(text::point(&mut words)?);
                }
            }
            b"vt" => {
                let u = text::number(words.next())?;
                let v = text::number(words.next().or(Some(b"0")))?;
                self.uvs.push(Vec2::new(u as f32, v as f32));
            }
            b"vn" => self.normals.push(text::point(&mut words)?.as_vec3()),
            b"f" => self.read_element(ElementKind::Face, words, number)?,
            b"l" => self.read_element(ElementKind::Line, words, number)?,
            b"p" => self.read_element(ElementKind::Points, words, number)?,
            b"o" => self.groups.begin_object(arguments),
            b"g" => self.groups.begin_group(arguments),
            b"usemtl" => self.current_material = arguments.into(),
            b"mtllib" => self.libraries.push(text::name(arguments)),
            b"cstype" => reader.warn("free-form curves and surfaces are left out"),
            _ => {}
        }
        Ok(())
    }

    /// A colour is written from 0 to 1, or from 0 to 255.
    fn color_last_position(&mut self, color: DVec3) {
        let scale = if color.max_element() > 1.0 { 1.0 } else { 255.0 };
        let rgba = (color * scale).extend(255.0);
        self.colors.resize(self.positions.len() - 1, WHITE);
        self.colors.push(rgba.to_array().map(|part| part.round() as u8));
    }

    fn read_element<'a>(
        &mut self,
        kind: ElementKind,
        words: impl Iterator<Item = &'a [u8]>,
        line: usize,
    ) -> Parsed<()> {
        let mut batch = self.take_batch(kind);
        let corners_before = batch.corners.len();
        for word in words {
            batch.corners.push(self.read_corner(word, line)?);
        }
        let size = batch.corners.len() - corners_before;
        if kind == ElementKind::Face && size < 3 {
            fail!("a face needs three vertices or more");
        }
        batch.sizes.push(size as u32);
        self.batches.push(batch);
        Ok(())
    }

    /// The last batch if the next element belongs in it, and else a new one.
    fn take_batch(&mut self, kind: ElementKind) -> Batch {
        let group = self.groups.current_index();
        let material = &self.current_material;
        let last = self
            .batches
            .pop_if(|last| last.group == group && last.kind == kind && last.material == *material);
        last.unwrap_or_else(|| Batch {
            group,
            material: material.clone(),
            kind,
            corners: Vec::new(),
            sizes: Vec::new(),
        })
    }

    /// The lengths of the lists, in the order of a corner's indices.
    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    #[inline]
    fn read_corner(&mut self, word: &[u8], line: usize) -> Parsed<Corner> {
        let mut corner = [NONE; 3];
        for (list, digits) in word.split(|&byte| byte == b'/').take(3).enumerate() {
            if list != POSITION && matches!(digits, b"" | b"0") {
                continue;
            }
            let written: i32 = text::integer(digits)?;
            // A negative index counts back from the end of the list so far.
            let from_one = if written < 0 {
                self.counts()[list] as i64 + 1 + i64::from(written)
            } else {
                written.into()
            };
            if from_one < 1 {
                fail!("index {written} is out of range");
            }
            let index = from_one as u32;
            corner[list] = index - 1;
            if index > self.highest[list].index {
                self.highest[list] = HighestIndex { index, line };
            }
        }
        Ok(corner)
    }

    fn check_indices(&self) -> Parsed<()> {
        for (list, what) in [(POSITION, "vertex"), (UV, "texture coordinate"), (NORMAL, "normal")] {
            let count = self.counts()[list];
            let HighestIndex { index, line } = self.highest[list];
            // Some programs strip the normals or UVs and leave their indices.
            let is_stripped = list != POSITION && count == 0;
            if index as usize > count && !is_stripped {
                return Err(Fault::from(format!("{what} index {index} is out of range: there are {count}")).at(line));
            }
        }
        Ok(())
    }

    fn into_point_cloud(mut self) -> Parsed<Model> {
        if !self.colors.is_empty() {
            self.colors.resize(self.positions.len(), WHITE);
        }
        let vertices = Vertices {
            colors: self.colors,
            ..self.positions.into()
        };
        Ok(Model::of(vertices, Topology::Points)?)
    }

    fn into_nodes(self, reader: &Reader) -> Parsed<Model> {
        let materials = mtl::read(&self.libraries, reader);
        let parts: Vec<Part> = self
            .batches
            .par_iter()
            .map(|batch| self.part(batch, &materials))
            .collect::<Parsed<_>>()?;
        let mut parts_of_group = vec![Vec::new(); self.groups.node_names.len()];
        for (batch, part) in self.batches.iter().zip(parts) {
            parts_of_group[batch.group].push(part);
        }
        let mut nodes = Vec::with_capacity(parts_of_group.len());
        for (name, parts) in self.groups.node_names.into_iter().zip(parts_of_group) {
            let shape = Some(Shape {
                kind: Kind::Mesh,
                parts: parts.into(),
            });
            nodes.push(ModelNode {
                name,
                shape,
                ..ModelNode::default()
            });
        }
        Ok(Model {
            roots: (0..nodes.len() as u32).collect(),
            nodes,
            ..Model::default()
        })
    }

    fn part(&self, batch: &Batch, materials: &mtl::Materials) -> Parsed<Part> {
        let mut vertex_of_corner = FxHashMap::default();
        let mut distinct = Vec::new();
        let mut indices = Vec::with_capacity(batch.corners.len());
        for &corner in &batch.corners {
            let vertex = vertex_of_corner.entry(corner).or_insert_with(|| {
                distinct.push(corner);
                distinct.len() as u32 - 1
            });
            indices.push(*vertex);
        }
        let vertices = Vertices {
            uvs: gather(&distinct, UV, &self.uvs, Vec2::ZERO),
            normals: gather(&distinct, NORMAL, &self.normals, Vec3::ZERO),
            colors: gather(&distinct, POSITION, &self.colors, WHITE),
            ..gather(&distinct, POSITION, &self.positions, DVec3::NAN).into()
        };
        let topology = topology(batch, &indices, &vertices);
        let mut material = match materials.get(&batch.material) {
            Some(material) => material.clone(),
            None => Material::under(&vertices),
        };
        material.width = Material::width_of(&topology);
        Ok(Part {
            primitives: Arc::new(Primitives::new(vertices, topology)?),
            material: Arc::new(material),
        })
    }
}

/// Each corner's value in one of the lists, or `missing`. Empty if no corner has one.
fn gather<T: Copy>(corners: &[Corner], list: usize, values: &[T], missing: T) -> Vec<T> {
    let value = |corner: &Corner| values.get(corner[list] as usize).copied();
    if corners.iter().all(|corner| value(corner).is_none()) {
        return Vec::new();
    }
    corners.iter().map(|corner| value(corner).unwrap_or(missing)).collect()
}

/// `indices` has the vertex of each of the batch's corners.
fn topology(batch: &Batch, indices: &[u32], vertices: &Vertices) -> Topology {
    let elements = polygon::split(indices, &batch.sizes);
    match batch.kind {
        ElementKind::Face => {
            let mut triangles = Vec::new();
            for face in elements {
                polygon::triangulate(face, |corner| vertices.positions.get(corner), &mut triangles);
            }
            Topology::Triangles(triangles)
        }
        ElementKind::Line => Topology::Segments(elements.flat_map(|line| line.array_windows().copied()).collect()),
        ElementKind::Points => Topology::Points,
    }
}
