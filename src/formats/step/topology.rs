//! A shape's shells, faces and edges, in millimetres.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::internals::{Curve, Edge, Face, Frame, Loop, Surface, Units};

use super::entities::{Entry, Id};
use super::geometry;
use crate::formats::Parsed;

pub(super) struct Topology {
    /// Whether its shells bound one solid: the largest from outside, and the others as voids.
    pub is_solid: bool,
    pub faces: Vec<ShellFace>,
    /// A loop refers to an edge by its index here.
    pub edges: Vec<Edge>,
}

pub(super) struct ShellFace {
    pub face: Face,
    pub shell: Id,
}

impl ShellFace {
    /// The indices of the edges around it.
    pub fn edges(&self) -> impl Iterator<Item = usize> + '_ {
        let loops = self.face.loops.iter().filter_map(|(each, _)| match each {
            Loop::Edges(edges) => Some(edges),
            Loop::Vertex(_) => None,
        });
        loops.flatten().map(|&(edge, _)| edge as usize)
    }
}

struct Decoder {
    units: Units,
    edges: Vec<Edge>,
    /// Each edge's index, by its `EDGE_CURVE` twice or by the two points of a polygon's side.
    known: FxHashMap<[Id; 2], u64>,
}

impl Topology {
    pub fn decode(shape: Entry, units: Units) -> Parsed<Self> {
        let mut decoder = Decoder {
            units,
            edges: Vec::new(),
            known: FxHashMap::default(),
        };
        let mut faces = Vec::new();
        for shell in shells(shape)? {
            for face in shell.entries(1)? {
                let decoded = decoder
                    .face(face)
                    .map_err(|fault| fault.within(format!("face #{}", face.id)));
                faces.push(ShellFace {
                    face: decoded?,
                    shell: shell.id,
                });
            }
        }
        mark_outer_loops(&mut faces);
        Ok(Self {
            is_solid: !shape.name().ends_with("SURFACE_MODEL"),
            faces,
            edges: decoder.edges,
        })
    }
}

/// On a sphere or a torus, a loop that is not marked as outer bounds whichever side lies to its left. Some programs write
/// such a loop backwards, which would give the rest of the surface in place of the face. So a lone loop is marked as outer
/// if it has a seam, or if it runs the same way as all the faces beside it.
fn mark_outer_loops(faces: &mut [ShellFace]) {
    let directed = |face: &Face| -> Vec<(u64, bool)> {
        let of_loop = |(each, is_forward): &(Loop, bool)| match each {
            Loop::Edges(edges) => edges.iter().map(|&(edge, own)| (edge, own == *is_forward)).collect(),
            Loop::Vertex(_) => Vec::new(),
        };
        face.loops.iter().flat_map(of_loop).collect()
    };
    let mut uses = FxHashMap::<(u64, bool), u32>::default();
    for used in faces.iter().flat_map(|face| directed(&face.face)) {
        *uses.entry(used).or_default() += 1;
    }
    for ShellFace { face, .. } in faces.iter_mut().filter(|face| face.face.loops.len() == 1) {
        let own: FxHashSet<_> = directed(face).into_iter().collect();
        let has_seam = own.iter().any(|&(edge, is_forward)| own.contains(&(edge, !is_forward)));
        let is_backwards = !own.is_empty() && own.iter().all(|used| uses[used] > 1);
        if has_seam || is_backwards {
            face.outer = Some(0);
        }
    }
}

/// A shape's shells. Which way each faces is later found from its volume, since some programs write voids inside out.
fn shells(shape: Entry) -> Parsed<Vec<Entry>> {
    let mut shells = Vec::new();
    for record in shape.records() {
        for (index, value) in record.values().iter().enumerate() {
            match value {
                stepmesh::p21::Value::Ref(_) => shells.push(record.entry(index)?),
                stepmesh::p21::Value::List(_) => shells.extend(record.entries(index)?),
                _ => {}
            }
        }
    }
    for shell in &mut shells {
        if shell.name().starts_with("ORIENTED_") {
            *shell = shell.entry(2)?;
        }
        if !["CLOSED_SHELL", "OPEN_SHELL", "CONNECTED_FACE_SET"].contains(&shell.name()) {
            return Err(shell.unsupported());
        }
    }
    Ok(shells)
}

impl Decoder {
    fn face(&mut self, entry: Entry) -> Parsed<Face> {
        let entry = if entry.name() == "ORIENTED_FACE" {
            entry.entry(2)?
        } else {
            entry
        };
        if !["ADVANCED_FACE", "FACE_SURFACE", "FACE"].contains(&entry.name()) {
            return Err(entry.unsupported());
        }
        let bounds = entry.entries(1)?;
        let mut loops = Vec::new();
        for bound in &bounds {
            loops.push((self.edge_loop(bound.entry(1)?)?, bound.flag(2)?));
        }
        let outer = bounds.iter().position(|bound| bound.name() == "FACE_OUTER_BOUND");
        let corners = loops
            .get(outer.unwrap_or_default())
            .map_or(Vec::new(), |(each, _)| self.corners(each));
        let (surface, same_sense) = if entry.name() == "FACE" {
            let plane = plane_through(&corners).ok_or_else(|| entry.fault("has no area"))?;
            (plane, loops[outer.unwrap_or_default()].1)
        } else {
            let on_face = corners.last().copied();
            let (surface, is_same) = geometry::surface(entry.entry(2)?, self.units, on_face)?;
            (surface, is_same == entry.flag(3)?)
        };
        Ok(Face {
            id: entry.id,
            surface,
            same_sense,
            outer,
            loops,
        })
    }

    /// The vertices of a loop, in its order.
    fn corners(&self, edge_loop: &Loop) -> Vec<DVec3> {
        let start = |&(edge, is_forward): &(u64, bool)| {
            let edge = &self.edges[edge as usize];
            DVec3::from(if is_forward { edge.start } else { edge.end })
        };
        match edge_loop {
            Loop::Edges(edges) => edges.iter().map(start).collect(),
            Loop::Vertex(point) => vec![DVec3::from(*point)],
        }
    }

    fn edge_loop(&mut self, entry: Entry) -> Parsed<Loop> {
        let mut edges = Vec::new();
        match entry.name() {
            "VERTEX_LOOP" => return Ok(Loop::Vertex(self.point(entry.entry(1)?.entry(1)?)?.into())),
            "EDGE_LOOP" => {
                for oriented in entry.entries(1)? {
                    edges.push((self.edge(oriented.entry(3)?)?, oriented.flag(4)?));
                }
            }
            "POLY_LOOP" => {
                let points = entry.entries(1)?;
                for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
                    edges.extend(self.side([from, to])?);
                }
            }
            _ => return Err(entry.unsupported()),
        }
        if edges.is_empty() {
            return Err(entry.fault("has no edges"));
        }
        Ok(Loop::Edges(edges))
    }

    fn point(&self, entry: Entry) -> Parsed<DVec3> {
        let point = entry.coordinates()? * self.units.length_mm;
        if !crate::geometry::in_range(point) {
            return Err(entry.fault("is beyond the coordinate limit"));
        }
        Ok(point)
    }

    fn edge(&mut self, entry: Entry) -> Parsed<u64> {
        if let Some(&index) = self.known.get(&[entry.id; 2]) {
            return Ok(index);
        }
        if entry.name() != "EDGE_CURVE" {
            return Err(entry.unsupported());
        }
        let [start, end] = [entry.entry(1)?, entry.entry(2)?];
        let ends = [self.point(start.entry(1)?)?, self.point(end.entry(1)?)?];
        let (curve, is_same) = geometry::curve(entry.entry(3)?, self.units, ends)?;
        let edge = Edge {
            curve,
            start: ends[0].into(),
            end: ends[1].into(),
            start_vertex: start.id,
            end_vertex: end.id,
            same_sense: is_same == entry.flag(4)?,
        };
        Ok(self.add([entry.id; 2], edge))
    }

    /// The edge along a polygon's side, and whether it runs the same way. `None` if the side has no length.
    fn side(&mut self, mut points: [Entry; 2]) -> Parsed<Option<(u64, bool)>> {
        let is_forward = points[0].id < points[1].id;
        points.sort_by_key(|point| point.id);
        let key = points.map(|point| point.id);
        let [start, end] = [self.point(points[0])?, self.point(points[1])?];
        let Some(direction) = (end - start).try_normalize() else {
            return Ok(None);
        };
        let edge = Edge {
            curve: Curve::Line {
                origin: start.into(),
                dir: direction.into(),
            },
            start: start.into(),
            end: end.into(),
            start_vertex: key[0],
            end_vertex: key[1],
            same_sense: true,
        };
        let index = self.known.get(&key).copied().unwrap_or_else(|| self.add(key, edge));
        Ok(Some((index, is_forward)))
    }

    fn add(&mut self, key: [Id; 2], edge: Edge) -> u64 {
        let index = self.edges.len() as u64;
        self.edges.push(edge);
        self.known.insert(key, index);
        index
    }
}

/// The plane about whose normal a polygon runs counter-clockwise.
fn plane_through(corners: &[DVec3]) -> Option<Surface> {
    let origin = *corners.first()?;
    let normal: DVec3 = corners
        .array_windows()
        .map(|&[from, to]| (from - origin).cross(to - origin))
        .sum();
    Frame::new(origin.into(), normal.into(), DVec3::X.into()).map(Surface::Plane)
}
