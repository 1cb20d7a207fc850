//! What a node shows.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{Material, Primitives, Topology, Vertices};
use crate::error::{Result, ensure};
use crate::geometry::in_range;

/// Primitives with one material.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub primitives: Arc<Primitives>,
    pub material: Arc<Material>,
}

/// What a shape was made as, which is how it is saved.
#[derive(Debug, Clone)]
#[cfg_attr(
    not(feature = "formats"),
    expect(dead_code, reason = "only saving reads the measures")
)]
pub(crate) enum Kind {
    Sphere(f64),
    Box(DVec3),
    Mesh,
    Polyline,
    Points,
    /// Spheres that are each an object of their own.
    Atoms(Arc<AtomNames>),
}

impl Kind {
    /// What to call a shape that has no other name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sphere(_) => "sphere",
            Self::Box(_) => "box",
            Self::Mesh => "mesh",
            Self::Polyline => "polyline",
            Self::Points | Self::Atoms(_) => "points",
        }
    }
}

/// What a molecule's atoms are called. Either list may be empty.
#[derive(Debug, Default)]
pub(crate) struct AtomNames {
    /// Such as "A GLN 27".
    pub residues: Vec<String>,
    pub names: Vec<String>,
    /// For each atom, its place in `residues` and in `names`.
    pub atoms: Vec<[u32; 2]>,
}

impl AtomNames {
    pub fn label(&self, atom: u32) -> String {
        let [residue, name] = self.atoms.get(atom as usize).copied().unwrap_or([u32::MAX; 2]);
        let name = self.names.get(name as usize).map_or("atom", String::as_str);
        match self.residues.get(residue as usize) {
            Some(residue) => format!("{residue} {name}"),
            None => format!("{name} {atom}"),
        }
    }
}

/// Geometry for a [`Node`](crate::Node). Clones share their data, on the GPU too.
#[derive(Debug, Clone)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) parts: Arc<[Part]>,
}

impl Shape {
    pub(crate) fn single(kind: Kind, vertices: Vertices, topology: Topology, material: Material) -> Result<Self> {
        let part = Part {
            primitives: Arc::new(Primitives::new(vertices, topology)?),
            material: Arc::new(material),
        };
        Ok(Self {
            kind,
            parts: Arc::new([part]),
        })
    }

    /// An exact sphere about the origin, which stays exact under any transform.
    ///
    /// # Errors
    /// Unless the radius is above 0 and finite.
    pub fn sphere(radius: f64) -> Result<Self> {
        ensure!(
            radius > 0.0 && in_range(DVec3::splat(radius)),
            "a sphere's radius must be above 0 and at most 1e18"
        );
        Self::single(
            Kind::Sphere(radius),
            vec![DVec3::ZERO].into(),
            Topology::Spheres(vec![radius]),
            Material::default(),
        )
    }

    /// A box about the origin, with these side lengths.
    ///
    /// # Errors
    /// Unless every side is above 0 and finite.
    pub fn cuboid(size: impl Into<DVec3>) -> Result<Self> {
        let size = size.into();
        ensure!(
            size.min_element() > 0.0 && in_range(size),
            "a box's size must be above 0 and at most 1e18"
        );
        let corner =
            |bits: u32| (DVec3::new((bits & 1).into(), (bits >> 1 & 1).into(), (bits >> 2).into()) - 0.5) * size;
        let faces = [
            [1, 3, 7, 5],
            [0, 4, 6, 2],
            [2, 6, 7, 3],
            [0, 1, 5, 4],
            [4, 5, 7, 6],
            [0, 2, 3, 1],
        ];
        let triangles = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let corners: Vec<_> = (0..8).map(corner).collect();
        Self::single(
            Kind::Box(size),
            corners.into(),
            Topology::Triangles(triangles),
            Material::default(),
        )
    }

    /// A triangle mesh, shaded in facets. Degenerate and non-finite triangles keep their numbers but are left out.
    ///
    /// # Errors
    /// If an index is out of range.
    pub fn mesh(
        positions: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self> {
        Self::smooth_mesh(positions, [Vec3::ZERO; 0], triangles)
    }

    /// A triangle mesh with one shading normal a position.
    ///
    /// # Errors
    /// If an index is out of range, or the two lists differ in length.
    pub fn smooth_mesh(
        positions: impl IntoIterator<Item = impl Into<DVec3>>,
        normals: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self> {
        let vertices = Vertices {
            normals: normals.into_iter().map(Into::into).collect(),
            ..collect(positions)
        };
        Self::single(
            Kind::Mesh,
            vertices,
            Topology::Triangles(triangles.into()),
            Material::default(),
        )
    }

    /// A line through the points, `width` pixels wide at any distance.
    ///
    /// # Errors
    /// With fewer than two points, or a width outside 0 to 256.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<DVec3>>, width: f32) -> Result<Self> {
        let vertices = collect(points);
        ensure!(vertices.positions.len() >= 2, "a polyline needs two points or more");
        let segments = (1..vertices.positions.len() as u32).map(|end| [end - 1, end]).collect();
        Self::single(Kind::Polyline, vertices, Topology::Segments(segments), wide(width)?)
    }

    /// Round dots, `width` pixels across at any distance.
    ///
    /// # Errors
    /// With a width outside 0 to 256.
    pub fn points(points: impl IntoIterator<Item = impl Into<DVec3>>, width: f32) -> Result<Self> {
        Self::single(Kind::Points, collect(points), Topology::Points, wide(width)?)
    }

    /// How many primitives were left out as degenerate or not finite.
    #[cfg(feature = "formats")]
    pub(crate) fn skipped(&self) -> usize {
        self.parts
            .iter()
            .map(|part| (part.primitives.len() - part.primitives.slots) as usize)
            .sum()
    }
}

fn collect(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Vertices {
    points.into_iter().map(Into::into).collect::<Vec<DVec3>>().into()
}

fn wide(width: f32) -> Result<Material> {
    ensure!(
        width > 0.0 && width <= 256.0,
        "a width must be above 0 and at most 256 pixels"
    );
    Ok(Material {
        width,
        ..Material::default()
    })
}
