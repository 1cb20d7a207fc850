//! Shapes: what a node shows.
//!
//! A shape is a list of parts, each a set of primitives with one material. The constructors here make shapes of one
//! part. A model file's mesh may have many.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::atom_names::AtomNames;
use super::material::Material;
use crate::error::{Error, Result, ensure};
use crate::geometry::in_range;
use crate::scene::sets::primitives::{Positions, Primitives, Topology, Vertices};
use crate::scene::solids::LazySolid;

/// The widest line or point, in pixels.
const MAX_WIDTH: f32 = 256.0;

/// A box's faces towards +X, −X, +Y, −Y, +Z and −Z, each counter-clockwise from outside. See [`cuboid_corner`].
const CUBOID_FACES: [[u32; 4]; 6] = [
    [1, 3, 7, 5],
    [0, 4, 6, 2],
    [2, 6, 7, 3],
    [0, 1, 5, 4],
    [4, 5, 7, 6],
    [0, 2, 3, 1],
];

/// Primitives with one material.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub primitives: Arc<Primitives>,
    pub material: Arc<Material>,
}

/// What kind of shape the primitives form. This lets a scene file save a single sphere or a box as just its size.
#[derive(Debug, Clone)]
pub(crate) enum Form {
    /// A mesh, lines or points, with no further information.
    Plain,
    Sphere(f64),
    Box(DVec3),
    /// Spheres that are each an object of their own.
    Atoms(Arc<AtomNames>),
}

/// Geometry for a [`Node`](crate::Node). Clones share their data, on the GPU too.
#[derive(Debug, Clone)]
pub struct Shape {
    pub(crate) kind: Form,
    pub(crate) parts: Arc<[Part]>,
    pub(crate) solid: LazySolid,
}

impl Shape {
    pub(crate) fn new(kind: Form, parts: impl IntoIterator<Item = Part>) -> Self {
        let parts: Arc<[Part]> = parts.into_iter().collect();
        Self {
            kind,
            solid: LazySolid::new(parts.iter().map(|part| part.primitives.clone())),
            parts,
        }
    }

    /// A shape of one part.
    pub(crate) fn single(kind: Form, vertices: Vertices, topology: Topology, material: Material) -> Result<Self> {
        let part = Part {
            primitives: Arc::new(Primitives::new(vertices, topology)?),
            material: Arc::new(material),
        };
        Ok(Self::new(kind, [part]))
    }

    /// The default name for this shape, for a node that has no other name.
    pub(crate) fn generic_name(&self) -> &'static str {
        match self.kind {
            Form::Sphere(_) => "sphere",
            Form::Box(_) => "box",
            Form::Plain | Form::Atoms(_) => self
                .parts
                .first()
                .map_or("mesh", |part| part.primitives.topology.name()),
        }
    }

    /// An analytic sphere centred on the origin. It is not tessellated, and stays exact under any transform.
    ///
    /// # Errors
    /// Unless the radius is above 0 and finite.
    pub fn sphere(radius: f64) -> Result<Self> {
        ensure!(
            radius > 0.0 && in_range(DVec3::splat(radius)),
            "a sphere's radius must be above 0 and at most 1e18"
        );
        Self::single(
            Form::Sphere(radius),
            vec![DVec3::ZERO].into(),
            Topology::Spheres(vec![radius]),
            Material::default(),
        )
    }

    /// An analytic capsule: everything within `radius` of the segment between two points. It is not tessellated, and stays
    /// exact under any transform.
    ///
    /// # Errors
    /// Unless the radius is above 0, and everything is finite.
    pub fn capsule(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Result<Self> {
        let ends = vec![from.into(), to.into()];
        ensure!(
            radius > 0.0 && ends.iter().all(|end| in_range(end.abs() + radius)),
            "a capsule's radius must be above 0, and all of it within 1e18 of the origin"
        );
        Self::single(
            Form::Plain,
            ends.into(),
            Topology::Capsules(vec![[0, 1]], radius),
            Material::default(),
        )
    }

    /// A box centred on the origin, with these side lengths.
    ///
    /// # Errors
    /// Unless every side is above 0 and finite.
    pub fn cuboid(size: impl Into<DVec3>) -> Result<Self> {
        let size = size.into();
        ensure!(
            size.min_element() > 0.0 && in_range(size),
            "a box's size must be above 0 and at most 1e18"
        );
        let corners: Vec<_> = (0..8).map(|number| cuboid_corner(number) * size).collect();
        let mut triangles = Vec::with_capacity(2 * CUBOID_FACES.len());
        for [a, b, c, d] in CUBOID_FACES {
            triangles.push([a, b, c]);
            triangles.push([a, c, d]);
        }
        Self::single(
            Form::Box(size),
            corners.into(),
            Topology::Triangles(triangles),
            Material::default(),
        )
    }

    /// A flat-shaded triangle mesh. Degenerate and non-finite triangles are left out, without renumbering the others.
    ///
    /// # Errors
    /// If an index is out of range.
    pub fn mesh(
        positions: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self> {
        let no_normals: [Vec3; 0] = [];
        Self::smooth_mesh(positions, no_normals, triangles)
    }

    /// A triangle mesh with one shading normal per position.
    ///
    /// # Errors
    /// If an index is out of range, or the two lists differ in length.
    pub(crate) fn smooth_mesh(
        positions: impl IntoIterator<Item = impl Into<DVec3>>,
        normals: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self> {
        let vertices = Vertices {
            normals: normals.into_iter().map(Into::into).collect(),
            ..vertices_at(positions)
        };
        Self::single(
            Form::Plain,
            vertices,
            Topology::Triangles(triangles.into()),
            Material::default(),
        )
    }

    /// A triangle mesh that stores its positions as f32, in half the memory of f64.
    ///
    /// # Errors
    /// If an index is out of range.
    pub fn mesh_f32(
        positions: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self> {
        let positions = Positions::Single(positions.into_iter().map(Into::into).collect());
        Self::single(
            Form::Plain,
            positions.into(),
            Topology::Triangles(triangles.into()),
            Material::default(),
        )
    }

    /// Analytic spheres, each of which is a separate object, as a molecule's [atoms](crate::Scene::atom) are. Spheres
    /// with no size are left out, without renumbering the others.
    ///
    /// # Errors
    /// If the two lists differ in length.
    pub fn spheres(centers: impl IntoIterator<Item = impl Into<DVec3>>, radii: impl Into<Vec<f64>>) -> Result<Self> {
        let vertices = vertices_at(centers);
        let radii = radii.into();
        ensure!(
            radii.len() == vertices.positions.len(),
            "spheres need one radius for each centre"
        );
        Self::single(
            Form::Atoms(Arc::default()),
            vertices,
            Topology::Spheres(radii),
            Material::default(),
        )
    }

    /// A line through the points, `width` pixels wide at any distance.
    ///
    /// # Errors
    /// With fewer than two points, or a width outside 0 to 256.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<DVec3>>, width: f32) -> Result<Self> {
        let vertices = vertices_at(points);
        ensure!(vertices.positions.len() >= 2, "a polyline needs two points or more");
        let segments = (1..vertices.positions.len() as u32).map(|end| [end - 1, end]).collect();
        Self::single(
            Form::Plain,
            vertices,
            Topology::Segments(segments),
            material_of_width(width)?,
        )
    }

    /// Round dots, `width` pixels across at any distance.
    ///
    /// # Errors
    /// With a width outside 0 to 256.
    pub fn points(points: impl IntoIterator<Item = impl Into<DVec3>>, width: f32) -> Result<Self> {
        Self::single(
            Form::Plain,
            vertices_at(points),
            Topology::Points,
            material_of_width(width)?,
        )
    }

    /// Returns this shape with an sRGB colour for each vertex, point or sphere.
    ///
    /// # Errors
    /// If there is not exactly one colour for each, or the shape is a single sphere, which takes its node's colour.
    pub fn with_colors(self, colors: impl IntoIterator<Item = [u8; 3]>) -> Result<Self> {
        let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
        let colors: Vec<_> = colors.into_iter().map(opaque).collect();
        self.with_attribute(colors.len(), |vertices| vertices.colors = colors)
    }

    /// Returns this shape with texture coordinates for each vertex. A [hit](crate::Hit::uv) on it then reports its UV.
    ///
    /// # Errors
    /// If the shape is not made of triangles, or there is not exactly one UV for each vertex.
    pub fn with_uvs(self, uvs: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self> {
        ensure!(self.parts[0].primitives.are_triangles(), "only triangles have UVs");
        let uvs: Vec<_> = uvs.into_iter().map(Into::into).collect();
        self.with_attribute(uvs.len(), |vertices| vertices.uvs = uvs)
    }

    /// Returns this shape with a shading normal for each vertex.
    ///
    /// # Errors
    /// If the shape is not made of triangles, or there is not exactly one normal for each vertex.
    pub fn with_normals(self, normals: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self> {
        ensure!(self.parts[0].primitives.are_triangles(), "only triangles have normals");
        let normals: Vec<_> = normals.into_iter().map(Into::into).collect();
        self.with_attribute(normals.len(), |vertices| vertices.normals = normals)
    }

    /// Copies the shape, and lets `set` store a vertex attribute of `count` values. The shape must have only one part,
    /// as those from this file's constructors do.
    fn with_attribute(self, count: usize, set: impl FnOnce(&mut Vertices)) -> Result<Self> {
        let part = &self.parts[0];
        let vertex_count = part.primitives.vertices.positions.len();
        ensure!(
            count == vertex_count,
            "there are {count} values for {vertex_count} vertices"
        );
        let mut primitives = part.primitives.copied();
        set(&mut primitives.vertices);
        let material = Material {
            width: part.material.width,
            ..Material::under(&primitives.vertices)
        };
        let kind = match self.kind {
            Form::Sphere(_) => return Err(Error::invalid("a lone sphere takes its colour from its node")),
            Form::Box(_) => Form::Plain,
            other => other,
        };
        let part = Part {
            primitives: Arc::new(primitives),
            material: Arc::new(material),
        };
        Ok(Self::new(kind, [part]))
    }

    /// How many primitives were left out as degenerate or not finite.
    pub fn skipped(&self) -> usize {
        self.parts
            .iter()
            .map(|part| (part.primitives.len() - part.primitives.slots) as usize)
            .sum()
    }
}

/// A corner of the unit cube centred on the origin. Bits 0, 1 and 2 of `number` choose the positive side in X, Y and Z.
fn cuboid_corner(number: u32) -> DVec3 {
    let bit = |place: u32| f64::from((number >> place) & 1);
    DVec3::new(bit(0), bit(1), bit(2)) - 0.5
}

fn vertices_at(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Vertices {
    let positions: Vec<DVec3> = points.into_iter().map(Into::into).collect();
    positions.into()
}

/// The material of a line or point that is `width` pixels wide.
fn material_of_width(width: f32) -> Result<Material> {
    ensure!(
        width > 0.0 && width <= MAX_WIDTH,
        "a width must be above 0 and at most {MAX_WIDTH} pixels"
    );
    Ok(Material {
        width,
        ..Material::default()
    })
}
