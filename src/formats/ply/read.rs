//! A PLY as a model: a mesh if it has faces or strips, and else a point cloud. Other elements are read past.

use glam::{DVec3, Vec2};

use super::body::{Body, Row};
use super::header::{self, Element, Encoding, Header, Scalar};
use crate::formats::{Parsed, Reader, fail, polygon, text};
use crate::scene::{Model, Positions, Topology, Vertices};

/// The index that ends one triangle strip and begins the next.
const STRIP_RESTART: f64 = -1.0;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let bytes = text::into_unmarked(bytes)?;
    let mut lines = text::lines(&bytes, reader);
    let Header { encoding, elements } = header::read(&mut lines)?;
    let mut body = Body::new(lines, encoding, reader);

    let vertex_element = elements.iter().find(|element| element.name == b"vertex");
    let mut polygons = Polygons {
        vertex_count: vertex_element.map_or(0, |element| element.count),
        corners: Vec::new(),
        sizes: Vec::new(),
    };
    let mut vertices = None;
    for element in &elements {
        let indices = element.find_list(&["vertex_indices", "vertex_index"]);
        match &element.name[..] {
            b"vertex" if vertices.is_none() => vertices = Some(read_vertices(element, &mut body)?),
            b"face" if indices.is_none() && element.count > 0 => fail!("its faces have no vertex_indices"),
            b"face" => body.rows(element, indices, |row| polygons.add_face(&row.list))?,
            b"tristrips" => body.rows(element, indices, |row| polygons.add_strips(&row.list))?,
            _ => body.rows(element, None, |_| Ok(()))?,
        }
    }
    drop(bytes);
    let vertices = vertices.ok_or("it has no vertex element")?;
    let topology = polygons.into_topology(&vertices.positions);
    Ok(Model::of(vertices, topology)?)
}

fn read_vertices(element: &Element, body: &mut Body) -> Parsed<Vertices> {
    let position = element
        .find_scalars([&["x"], &["y"], &["z"]])
        .ok_or("its vertices have no x, y and z")?;
    let normal = element.find_scalars([&["nx"], &["ny"], &["nz"]]);
    let uv = element.find_scalars([&["s", "u", "texture_u"], &["t", "v", "texture_v"]]);
    let color = element.find_scalars([
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ]);

    let is_f32 = |&index: &usize| element.properties[index].kind == Scalar::F32;
    let positions = if body.encoding != Encoding::Text && position.iter().all(is_f32) {
        Positions::Single(Vec::new())
    } else {
        Positions::Double(Vec::new())
    };
    let mut vertices = Vertices::from(positions);
    body.rows(element, None, |row| {
        match &mut vertices.positions {
            Positions::Single(points) => points.push(vector(row, position).as_vec3()),
            Positions::Double(points) => points.push(vector(row, position)),
        }
        if let Some(normal) = normal {
            vertices.normals.push(vector(row, normal).as_vec3());
        }
        if let Some([u, v]) = uv {
            vertices
                .uvs
                .push(Vec2::new(row.scalars[u] as f32, row.scalars[v] as f32));
        }
        if let Some(color @ [red, ..]) = color {
            vertices
                .colors
                .push(color_bytes(vector(row, color), element.properties[red].kind));
        }
        Ok(())
    })?;
    Ok(vertices)
}

fn vector(row: &Row, properties: [usize; 3]) -> DVec3 {
    DVec3::from(properties.map(|index| row.scalars[index]))
}

/// A colour is written up to 1, up to 65,535, or up to 255.
fn color_bytes(color: DVec3, kind: Scalar) -> [u8; 4] {
    let scale = match kind {
        Scalar::F32 | Scalar::F64 if color.max_element() <= 1.0 => 255.0,
        Scalar::U16 => 1.0 / 257.0,
        _ => 1.0,
    };
    let rgba = (color * scale).extend(255.0);
    rgba.to_array().map(|part| part.round() as u8)
}

/// Faces may come before vertices, so they wait here to be cut into triangles.
struct Polygons {
    vertex_count: usize,
    corners: Vec<u32>,
    /// How many corners each polygon has.
    sizes: Vec<u32>,
}

impl Polygons {
    #[inline]
    fn add_face(&mut self, indices: &[f64]) -> Parsed<()> {
        let count = self.vertex_count;
        self.sizes.push(indices.len() as u32);
        for &index in indices {
            let is_valid = index >= 0.0 && index < count as f64 && f64::from(index as u32) == index;
            if !is_valid {
                fail!("vertex index {index} is out of range: there are {count} vertices");
            }
            self.corners.push(index as u32);
        }
        Ok(())
    }

    fn add_strips(&mut self, indices: &[f64]) -> Parsed<()> {
        for strip in indices.split(|&index| index == STRIP_RESTART) {
            for (place, &[a, b, c]) in strip.array_windows().enumerate() {
                // Every second triangle is turned over, so that all wind the same way.
                let triangle = if place % 2 == 0 { [a, b, c] } else { [b, a, c] };
                self.add_face(&triangle)?;
            }
        }
        Ok(())
    }

    fn into_topology(self, positions: &Positions) -> Topology {
        if self.sizes.is_empty() {
            return Topology::Points;
        }
        let mut triangles = Vec::with_capacity(self.sizes.len());
        for face in polygon::split(&self.corners, &self.sizes) {
            polygon::triangulate(face, |corner| positions.get(corner), &mut triangles);
        }
        Topology::Triangles(triangles)
    }
}
