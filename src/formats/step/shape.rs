//! A shape's facets and true faces, as one mesh with its [`Brep`].

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::colors::Color;
use super::entities::Id;
use super::sampling::Polyline;
use super::tessellation::{Facets, Tessellation};
use super::topology::{self, ShellFace};
use super::true_forms;
use crate::formats::{Parsed, fail};
use crate::geometry::brep::{Brep, Draft, Edge, Piece};
use crate::geometry::{Bounds, Geometry, Triangle};
use crate::scene::{
    Form, Material, Part, Primitives, Shape, Topology, Vertices, linear_from_srgb, position_bits, srgb_from_linear,
};

/// A face is refused if it lies further from its facets than this fraction of the shape's diagonal.
const MAX_REACH: f64 = 0.05;

/// The positions of a facet side's start and end.
type SideKey = [[u64; 3]; 2];

/// An edge, and its polyline in the model's unit.
struct Sampled {
    edge: Arc<Edge>,
    points: Polyline,
}

/// `unit` is the model's unit in millimetres. `color_of` gives a face's colour.
pub(super) fn build(
    topology: topology::Topology,
    mut tessellation: Tessellation,
    unit: f64,
    color_of: impl Fn(&ShellFace) -> Option<Color>,
) -> Parsed<Shape> {
    if topology.is_solid {
        orient_shells(&topology.faces, &mut tessellation.facets);
    }
    let colors: Vec<Option<Color>> = topology.faces.iter().map(color_of).collect();
    let sampled = |(edge, polyline): (_, Polyline)| Sampled {
        edge: Arc::new(true_forms::edge(
            edge,
            [polyline[0].0, polyline[polyline.len() - 1].0],
            unit,
        )),
        points: polyline.into_iter().map(|(t, point)| (t, point / unit)).collect(),
    };
    let edges: Vec<Sampled> = topology
        .edges
        .into_iter()
        .zip(tessellation.polylines)
        .map(sampled)
        .collect();
    let faces = topology.faces.into_par_iter().zip(tessellation.facets);
    let drafts: Vec<Draft> = faces.map(|(face, facets)| draft(face, &facets, &edges, unit)).collect();
    let facets: Vec<Triangle> = drafts.iter().flat_map(|draft| draft.facets.iter().copied()).collect();
    let brep = Brep::new(drafts);
    let diagonal = Bounds::of(facets.iter().flat_map(|facet| facet.corners))
        .size()
        .length();
    if let Some(face) = brep
        .faces
        .iter()
        .find(|face| face.reach.is_nan() || face.reach > MAX_REACH * diagonal)
    {
        fail!("the edges of face #{} don't lie on its surface", face.number);
    }

    let (mut vertices, triangles, face_of_vertex) = indexed(&brep, &facets);
    let material = paint(&mut vertices, &colors, &face_of_vertex);
    let face_edges = face_edges(&brep)?;
    let mut primitives = Primitives::new(vertices, Topology::Triangles(triangles))?.with_brep(brep);
    primitives.face_edges = face_edges.map(Arc::new);
    let part = Part {
        primitives: Arc::new(primitives),
        material: Arc::new(material),
    };
    Ok(Shape::new(Form::Plain, [part]))
}

/// Turns the largest shell outwards, and the others, which are its voids, inwards.
fn orient_shells(faces: &[ShellFace], facets: &mut [Facets]) {
    let origin = facets.iter().flatten().next().map_or(DVec3::ZERO, |facet| facet[0]);
    let mut volumes = FxHashMap::<Id, f64>::default();
    for (face, facets) in faces.iter().zip(facets.iter()) {
        let cones = facets.iter().map(|&[a, b, c]| (a - origin).dot((b - a).cross(c - a)));
        *volumes.entry(face.shell).or_default() += cones.sum::<f64>();
    }
    let largest = volumes.values().fold(0.0, |largest, volume| volume.abs().max(largest));
    for (face, facets) in faces.iter().zip(facets) {
        let volume = volumes[&face.shell];
        if (volume > 0.0) != (volume.abs() == largest) {
            facets.iter_mut().for_each(|facet| facet.swap(1, 2));
        }
    }
}

/// A face with its rim. The rim is where a facet has no neighbour within the face, so a seam is no part of it.
fn draft(face: ShellFace, facets: &Facets, edges: &[Sampled], unit: f64) -> Draft {
    let key = |ends: [DVec3; 2]| ends.map(position_bits);
    let mut along_edges = FxHashMap::<SideKey, (&Arc<Edge>, [f64; 2], bool)>::default();
    for Sampled { edge, points } in face.edges().map(|edge| &edges[edge]) {
        for (index, &[(start, from), (end, to)]) in points.array_windows().enumerate() {
            along_edges.insert(key([from, to]), (edge, [start, end], index == 0));
            along_edges.insert(key([to, from]), (edge, [end, start], index + 2 == points.len()));
        }
    }
    let mut kept = Vec::new();
    let mut open_sides = FxHashMap::<SideKey, ([DVec3; 2], u32)>::default();
    for corners in facets.iter().map(|corners| corners.map(|corner| corner / unit)) {
        let [a, b, c] = corners;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if from != to && open_sides.remove(&key([to, from])).is_none() {
                open_sides.insert(key([from, to]), ([from, to], kept.len() as u32));
            }
        }
        kept.extend(Some(Triangle { corners }).filter(Triangle::is_sound));
    }
    let piece = |(chord, facet): ([DVec3; 2], u32)| {
        let (edge, range, starts_at_vertex) = match along_edges.get(&key(chord)) {
            Some(&(edge, range, starts_at_vertex)) => (edge.clone(), range, starts_at_vertex),
            None => (Arc::new(Edge::straight(chord)), [0.0, 1.0], false),
        };
        Piece {
            edge,
            range,
            chord,
            facet: facet.min(kept.len().saturating_sub(1) as u32),
            starts_at_vertex,
        }
    };
    Draft {
        number: face.face.id,
        surface: true_forms::surface(face.face.surface, unit),
        rim: open_sides
            .into_values()
            .filter(|_| !kept.is_empty())
            .map(piece)
            .collect(),
        facets: kept,
        cuts: Vec::new(),
    }
}

/// Vertices with the true normals, the facets' indices into them, and the index of each vertex's face.
fn indexed(brep: &Brep, facets: &[Triangle]) -> (Vertices, Vec<[u32; 3]>, Vec<usize>) {
    /// A corner's normal is taken this fraction of the way to its facet's middle, since an apex has none.
    const INSET: f64 = 1e-3;
    /// Two facets share a vertex if the cosine between their normals there is above this.
    const SAME_NORMAL: f32 = 0.999;
    let normals_of = |(index, facet): (usize, &Triangle)| {
        let middle = facet.corners.iter().sum::<DVec3>() / 3.0;
        facet.corners.map(|corner| {
            brep.facet(index as u32, *facet)
                .foot(corner.lerp(middle, INSET))
                .normal
                .as_vec3()
        })
    };
    let corner_normals: Vec<[Vec3; 3]> = facets.par_iter().enumerate().map(normals_of).collect();
    let mut positions = Vec::new();
    let mut normals = Vec::<Vec3>::new();
    let mut face_of_vertex = Vec::new();
    let mut triangles = Vec::with_capacity(facets.len());
    for (face_index, face) in brep.faces.iter().enumerate() {
        let mut known = FxHashMap::<[u64; 3], u32>::default();
        for index in face.facets.clone().map(|index| index as usize) {
            triangles.push([0, 1, 2].map(|corner| {
                let (position, normal) = (facets[index].corners[corner], corner_normals[index][corner]);
                let shared = known.get(&position_bits(position)).copied();
                shared
                    .filter(|&vertex| normals[vertex as usize].dot(normal) > SAME_NORMAL)
                    .unwrap_or_else(|| {
                        known.insert(position_bits(position), positions.len() as u32);
                        positions.push(position);
                        normals.push(normal);
                        face_of_vertex.push(face_index);
                        positions.len() as u32 - 1
                    })
            }));
        }
    }
    (
        Vertices {
            normals,
            ..positions.into()
        },
        triangles,
        face_of_vertex,
    )
}

/// The material for faces of these colours. If they differ, the vertices get them.
fn paint(vertices: &mut Vertices, colors: &[Option<Color>], face_of_vertex: &[usize]) -> Material {
    if colors.iter().all(|color| *color == colors[0]) {
        return material(colors.first().copied().flatten());
    }
    let plain = Material::default().color.truncate().map(srgb_from_linear);
    let bytes = |&face: &usize| {
        let color = colors[face].map_or(plain, Vec3::from).extend(1.0);
        color.to_array().map(|part| (part * 255.0).round() as u8)
    };
    vertices.colors = face_of_vertex.iter().map(bytes).collect();
    Material::colored(Vec4::ONE)
}

pub(super) fn material(color: Option<Color>) -> Material {
    let colored = |color: Color| Material::colored(Vec3::from(color.map(linear_from_srgb)).extend(1.0));
    color.map(colored).unwrap_or_default()
}

/// The chords of all rims, each once. `None` if there are none.
fn face_edges(brep: &Brep) -> Parsed<Option<Primitives>> {
    let mut chords = FxHashMap::<SideKey, [DVec3; 2]>::default();
    for piece in brep.faces.iter().flat_map(|face| face.pieces()) {
        let mut key = piece.chord.map(position_bits);
        key.sort_unstable();
        chords.insert(key, piece.chord);
    }
    if chords.is_empty() {
        return Ok(None);
    }
    let segments = (0..chords.len() as u32)
        .map(|index| [2 * index, 2 * index + 1])
        .collect();
    let ends: Vec<DVec3> = chords.into_values().flatten().collect();
    Ok(Some(Primitives::new(ends.into(), Topology::Segments(segments))?))
}
