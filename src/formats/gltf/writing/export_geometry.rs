//! Writes vertices and indices as glTF primitives, without materials. glTF has no spheres, so a unit sphere is made of
//! triangles.

use glam::{DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::Document;
use crate::formats::gltf::codes::{component, mode, target};
use crate::formats::writing::sphere_mesh::SphereMesh;
use crate::geometry::Primitive;
use crate::scene::{Primitives, Topology, Vertices, linear_from_srgb};

/// The buffer view `target` for vertex attributes.
const VERTICES: Option<u32> = Some(target::ARRAY_BUFFER);

pub(super) fn unit_sphere(document: &mut Document) -> Value {
    let SphereMesh { points, triangles } = SphereMesh::unit();
    let points: Vec<[f32; 3]> = points.iter().map(|point| point.as_vec3().into()).collect();
    let points = document.floats(&points, VERTICES);
    let indices = index_accessor(document, triangles.as_flattened());
    json!({"attributes": {"POSITION": points, "NORMAL": points}, "indices": indices})
}

/// A smooth mesh for each capsule of a set.
pub(super) fn capsule_meshes(set: &Primitives) -> crate::error::Result<Vec<Primitives>> {
    let mut meshes = Vec::new();
    for slot in set.all_slots() {
        let Primitive::Capsule(capsule) = set.get(slot) else {
            continue;
        };
        let SphereMesh { points, triangles } = SphereMesh::of_capsule(&capsule);
        let color = |&point: &DVec3| {
            let end = usize::from((point - capsule.middle()).dot(capsule.axis()) > 0.0);
            set.vertices.colors.get(set.corners(slot)[end] as usize).copied()
        };
        let vertices = Vertices {
            normals: points.iter().map(|&point| capsule.normal(point).as_vec3()).collect(),
            colors: points.iter().filter_map(color).collect(),
            ..points.into()
        };
        meshes.push(Primitives::new(vertices, Topology::Triangles(triangles))?);
    }
    Ok(meshes)
}

/// A primitive with its positions measured from `origin`.
pub(crate) fn primitive(document: &mut Document, set: &Primitives, origin: DVec3) -> Value {
    let attributes = attributes(document, &set.vertices, origin);
    let (mode, corners) = match set.topology {
        Topology::Triangles(_) => (mode::TRIANGLES, 3),
        Topology::Segments(_) | Topology::Capsules(..) => (mode::LINES, 2),
        Topology::Points | Topology::Spheres(_) => (mode::POINTS, 1),
    };
    // Write the primitives in their source file's order, not in BVH order.
    let mut slots: Vec<_> = set.all_slots().collect();
    slots.sort_unstable_by_key(|&slot| set.index(slot));
    let mut indices = Vec::new();
    for slot in slots {
        indices.extend_from_slice(&set.corners(slot)[..corners]);
    }
    let indices = index_accessor(document, &indices);
    json!({"attributes": attributes, "indices": indices, "mode": mode})
}

/// Writes the vertex attributes. glTF allows only finite numbers and unit normals, so one invalid normal or UV drops
/// that whole attribute.
fn attributes(document: &mut Document, vertices: &Vertices, origin: DVec3) -> Value {
    let mut attributes = json!({"POSITION": position_accessor(document, vertices, origin)});
    if let Some(normals) = unit_normals(vertices)
        && !normals.is_empty()
    {
        attributes["NORMAL"] = document.floats(&normals, VERTICES).into();
    }
    if !vertices.uvs.is_empty() && vertices.uvs.iter().all(|uv| uv.is_finite()) {
        let uvs: &[[f32; 2]] = bytemuck::cast_slice(&vertices.uvs);
        attributes["TEXCOORD_0"] = document.floats(uvs, VERTICES).into();
    }
    if !vertices.colors.is_empty() {
        let colors: Vec<_> = vertices
            .colors
            .iter()
            .map(|&color| linear_color(color).to_array())
            .collect();
        attributes["COLOR_0"] = document.floats(&colors, VERTICES).into();
    }
    attributes
}

fn position_accessor(document: &mut Document, vertices: &Vertices, origin: DVec3) -> usize {
    let finite_offset = |point: DVec3| {
        let offset = (point - origin).as_vec3();
        if offset.is_finite() {
            offset.to_array()
        } else {
            [0.0; 3]
        }
    };
    let positions: Vec<_> = vertices.positions.iter().map(finite_offset).collect();
    document.floats(&positions, VERTICES)
}

/// Normalises the normals. Returns `None` if any of them is zero or not finite.
fn unit_normals(vertices: &Vertices) -> Option<Vec<[f32; 3]>> {
    vertices
        .normals
        .iter()
        .map(|normal| normal.try_normalize().map(Into::into))
        .collect()
}

fn index_accessor(document: &mut Document, indices: &[u32]) -> usize {
    let view = document.view(bytemuck::cast_slice(indices), Some(target::ELEMENT_ARRAY_BUFFER));
    let accessor = json!({
        "bufferView": view,
        "componentType": component::UNSIGNED_INT,
        "count": indices.len(),
        "type": "SCALAR",
    });
    document.push("accessors", accessor)
}

pub(super) fn linear_color(srgb: [u8; 4]) -> Vec4 {
    let color = Vec4::from(srgb.map(f32::from)) / 255.0;
    Vec3::map(color.truncate(), linear_from_srgb).extend(color.w)
}
