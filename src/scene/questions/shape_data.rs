//! Reading a node's geometry back.

use glam::{DVec3, Vec2, Vec3};

use crate::scene::{ObjectId, Primitives, Scene, Topology};

/// A copy of a node's geometry in its local space, in its current pose.
///
/// A vertex attribute's list is empty if the shape lacks that attribute. If only some of the shape's parts have it, the
/// others are padded with zeros, or with white for colours.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ShapeData {
    /// The vertex positions.
    pub positions: Vec<DVec3>,
    /// For each vertex, its shading normal.
    pub normals: Vec<Vec3>,
    /// For each vertex, its texture coordinates.
    pub uvs: Vec<Vec2>,
    /// For each vertex, its colour in sRGB.
    pub colors: Vec<[u8; 3]>,
    /// For each vertex, the radius of the sphere centred on it, or of the capsule that it is an end of.
    pub radii: Vec<f64>,
    /// The vertex indices of each triangle. A hit's [`primitive`](crate::Hit::primitive) is an index into this list.
    pub triangles: Vec<[u32; 3]>,
    /// The vertex indices of each line segment, capsule and point. A point lists its vertex twice. For a hit on a line or point,
    /// `primitive` is an index into this list.
    pub segments: Vec<[u32; 2]>,
}

impl Scene {
    /// The geometry of an object's own shape, or `None` if it has no shape. For an atom, this is its single sphere.
    pub fn shape_data(&self, object: ObjectId) -> Option<ShapeData> {
        if let Some(atom) = self.attached_atom(object) {
            return Some(ShapeData {
                positions: vec![DVec3::ZERO],
                radii: vec![atom.radius],
                ..ShapeData::default()
            });
        }
        let mut data = ShapeData::default();
        for part in self.tree[self.tree.key_of(object)?].own_shape()?.parts.iter() {
            data.append(&part.primitives);
        }
        let count = data.positions.len();
        fill_up(&mut data.normals, count, Vec3::ZERO);
        fill_up(&mut data.uvs, count, Vec2::ZERO);
        fill_up(&mut data.colors, count, WHITE);
        Some(data)
    }
}

const WHITE: [u8; 3] = [u8::MAX; 3];

impl ShapeData {
    fn append(&mut self, set: &Primitives) {
        let vertices = &set.vertices;
        let first = self.positions.len();
        let colors: Vec<_> = vertices
            .colors
            .iter()
            .map(|&[red, green, blue, _]| [red, green, blue])
            .collect();
        self.positions.extend(vertices.positions.iter());
        append_from(&mut self.normals, first, &vertices.normals, Vec3::ZERO);
        append_from(&mut self.uvs, first, &vertices.uvs, Vec2::ZERO);
        append_from(&mut self.colors, first, &colors, WHITE);

        let first = first as u32;
        match set.source_topology() {
            Topology::Triangles(triangles) => append_numbered(&mut self.triangles, triangles, first, &set.numbers),
            Topology::Segments(segments) => append_numbered(&mut self.segments, segments, first, &set.numbers),
            Topology::Points => {
                let points = (0..set.len()).map(|point| [point; 2]).collect();
                append_numbered(&mut self.segments, points, first, &set.numbers);
            }
            Topology::Capsules(ends, radius) => {
                self.radii.resize(self.positions.len(), radius);
                append_numbered(&mut self.segments, ends, first, &set.numbers);
            }
            Topology::Spheres(radii) => self.radii.extend(radii),
        }
    }
}

fn append_from<T: Copy>(all: &mut Vec<T>, first: usize, more: &[T], filler: T) {
    if !more.is_empty() {
        all.resize(first, filler);
        all.extend(more);
    }
}

fn fill_up<T: Copy>(all: &mut Vec<T>, count: usize, filler: T) {
    if !all.is_empty() {
        all.resize(count, filler);
    }
}

/// Adds primitives to `all`. Each goes at the index that `numbers` gives it or, if it has none there, at the end.
fn append_numbered<const N: usize>(all: &mut Vec<[u32; N]>, more: Vec<[u32; N]>, first_vertex: u32, numbers: &[u32]) {
    for (index, corners) in more.into_iter().enumerate() {
        let number = numbers.get(index).map_or(all.len(), |&number| number as usize);
        if all.len() <= number {
            all.resize(number + 1, [0; N]);
        }
        all[number] = corners.map(|vertex| first_vertex + vertex);
    }
}
