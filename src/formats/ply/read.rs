//! Reading a PLY as a mesh if it has faces or strips, and otherwise as a point cloud. Other elements are skipped.

use super::body::Body;
use super::header::{self, Header};
use super::vertices;
use crate::formats::reading::{polygon, text};
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Model, Positions, ScanSource, Space, Topology, require_memory};

/// The index that ends one triangle strip and begins the next.
const STRIP_RESTART: f64 = -1.0;
/// The memory that one triangular face needs: its corner count, its indices as read, and its triangulated indices.
const BYTES_PER_FACE: usize = 4 + 12 + 12;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    // Decode only if the file does not begin with plain "ply": a binary body is not text, and is too large to copy.
    let bytes = if bytes.starts_with(b"ply") {
        bytes
    } else {
        text::into_unmarked(bytes)?
    };
    let mut lines = text::lines(&bytes, reader);
    let Header {
        encoding,
        elements,
        units,
        wkt,
    } = header::read(&mut lines)?;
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
            b"vertex" if vertices.is_none() => vertices = Some(vertices::read(element, &mut body)?),
            b"face" if indices.is_none() && element.count > 0 => fail!("its faces have no vertex_indices"),
            b"face" => {
                require_memory(element.count, BYTES_PER_FACE)?;
                body.rows(element, indices, |row| polygons.add_face(&row.list))?;
            }
            b"tristrips" => body.rows(element, indices, |row| polygons.add_strips(&row.list))?,
            name => {
                if name == b"edge" && element.count > 0 {
                    reader.warn("its edges are left out");
                }
                body.rows(element, None, |_| Ok(()))?;
            }
        }
    }
    drop(bytes);
    let (vertices, mut columns) = vertices.ok_or("it has no vertex element")?;
    let short_faces = polygons.sizes.iter().filter(|&&size| size < 3).count();
    if short_faces > 0 {
        reader.warn(format!("skipped {short_faces} faces of fewer than three vertices"));
    }
    let topology = polygons.into_topology(&vertices.positions);
    if !matches!(topology, Topology::Points) {
        columns.clear();
    }
    Ok(Model {
        columns,
        space: Space {
            up: None,
            ..units.space()
        },
        scan: ScanSource { wkt, las: None },
        ..Model::of(vertices, topology)?
    })
}

/// Faces that wait to be triangulated, since they may come before the vertices in the file.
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
                // Flip every second triangle, so that all have the same winding.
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
