//! The shapes that another renderer lends, so that its id image can be confirmed.

use std::f64::consts::SQRT_2;

use glam::{DAffine3, DMat4, DVec3, Vec3};

use super::buffers::{LentIndices, LentVertices, List};
use crate::geometry::{
    Bounds, Bvh, DrawnAs, Geometry, Placement, Point, Primitive, Ray, Sample, Segment, Sphere, Triangle,
};

/// Where a host's own routine found a world ray to meet its shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The ray parameter.
    pub t: f64,
    /// The normal in world space, of any length.
    pub normal: DVec3,
}

impl Surface {
    /// At the ray parameter `t`, with this normal.
    pub fn new(t: f64, normal: impl Into<DVec3>) -> Self {
        Self {
            t,
            normal: normal.into(),
        }
    }
}

/// A host's own intersection routine.
pub(super) type Routine<'a> = &'a (dyn Fn(&Ray) -> Option<Surface> + Sync);

#[derive(Clone, Copy)]
enum Loaned<'a> {
    Triangle([[f32; 3]; 3]),
    Triangles(List<'a>),
    Lines(List<'a>),
    Points(LentVertices<'a>),
    Sphere { center: [f32; 3], radius: f32 },
    Custom(Routine<'a>),
}

/// The shape behind one id, borrowed from the host, in the pose that was drawn.
#[derive(Clone, Copy)]
#[must_use]
pub struct Lent<'a> {
    shape: Loaned<'a>,
    placement: Option<Placement>,
    double_sided: bool,
    /// How far from a line or point a rasteriser may cover a pixel's centre, in pixels.
    reach: f64,
}

impl std::fmt::Debug for Lent<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Lent")
            .field("placement", &self.placement)
            .finish_non_exhaustive()
    }
}

impl<'a> Lent<'a> {
    fn new(shape: Loaned<'a>) -> Self {
        Self {
            shape,
            placement: Placement::new(DAffine3::IDENTITY),
            double_sided: true,
            reach: 0.0,
        }
    }

    /// The one triangle that the texel's primitive id names.
    pub fn triangle(corners: [[f32; 3]; 3]) -> Self {
        Self::new(Loaned::Triangle(corners))
    }

    /// An indexed triangle list. With a primitive id only that triangle is read, unless the ray just misses it;
    /// without one, all are. Triangles with an index out of range are ignored.
    pub fn mesh(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Self {
        Self::triangles(positions, LentIndices::U32(indices))
    }

    /// The same for any layout of vertices and indices.
    pub fn triangles(vertices: impl Into<LentVertices<'a>>, indices: LentIndices<'a>) -> Self {
        let vertices = vertices.into();
        Self::new(Loaned::Triangles(List { vertices, indices }))
    }

    /// A line list, drawn `width` pixels wide by the rasteriser or as quads. A primitive id is the segment's number.
    pub fn lines(vertices: impl Into<LentVertices<'a>>, indices: LentIndices<'a>, width: f32) -> Self {
        let vertices = vertices.into();
        Self::new(Loaned::Lines(List { vertices, indices })).of_width(width)
    }

    /// Points, drawn as squares or discs `width` pixels across. A primitive id is the vertex's number.
    pub fn points(vertices: impl Into<LentVertices<'a>>, width: f32) -> Self {
        Self::new(Loaned::Points(vertices.into())).of_width(width)
    }

    /// A square's corner is furthest from its point, and a square end's from its line. Nothing is under a pixel wide.
    fn of_width(self, width: f32) -> Self {
        Self {
            reach: SQRT_2 * f64::from(width.max(1.0)) / 2.0,
            ..self
        }
    }

    /// An exact sphere, as an impostor draws it. For a tessellated one, lend its mesh.
    pub fn sphere(center: [f32; 3], radius: f32) -> Self {
        Self::new(Loaned::Sphere { center, radius })
    }

    /// The host's own intersection routine. It gets rays in world space, and [`placed`](Self::placed) doesn't apply.
    pub fn custom(intersect: &'a (dyn Fn(&Ray) -> Option<Surface> + Sync)) -> Self {
        Self::new(Loaned::Custom(intersect))
    }

    /// Sets its column-major model matrix.
    pub fn placed(self, world_from_local: [f32; 16]) -> Self {
        self.placed_f64(world_from_local.map(f64::from))
    }

    /// The same in f64, which keeps a place far from the origin.
    pub fn placed_f64(self, world_from_local: [f64; 16]) -> Self {
        Self {
            placement: Placement::new(DAffine3::from_mat4(DMat4::from_cols_array(&world_from_local))),
            ..self
        }
    }

    /// Says that the host culls faces that run clockwise in the shape's own right-handed space.
    pub fn single_sided(self) -> Self {
        Self {
            double_sided: false,
            ..self
        }
    }

    pub(super) fn routine(&self) -> Option<Routine<'a>> {
        if let Loaned::Custom(routine) = self.shape {
            Some(routine)
        } else {
            None
        }
    }

    /// Whether it has many primitives, each with its index.
    pub(super) fn is_list(&self) -> bool {
        matches!(self.shape, Loaned::Triangles(_)) || self.is_wide()
    }

    /// Whether it is lines or points.
    pub(crate) fn is_wide(&self) -> bool {
        matches!(self.shape, Loaned::Lines(_) | Loaned::Points(_))
    }

    /// How many primitives it has.
    fn len(&self) -> u32 {
        match self.shape {
            Loaned::Triangles(list) => (list.len() / 3) as u32,
            Loaned::Lines(list) => (list.len() / 2) as u32,
            Loaned::Points(vertices) => vertices.len() as u32,
            Loaned::Triangle(_) | Loaned::Sphere { .. } => 1,
            Loaned::Custom(_) => 0,
        }
    }

    /// One of its primitives, unless that is degenerate or not there. A lone one has any index.
    pub(crate) fn primitive(&self, index: u32) -> Option<Primitive> {
        let widen = |point: [f32; 3]| Vec3::from(point).as_dvec3();
        let primitive = match self.shape {
            Loaned::Triangle(corners) => Primitive::Triangle(Triangle {
                corners: corners.map(widen),
            }),
            Loaned::Triangles(list) => Primitive::Triangle(Triangle {
                corners: list.corners(index)?,
            }),
            Loaned::Lines(list) => Primitive::Segment(Segment {
                ends: list.corners(index)?,
            }),
            Loaned::Points(vertices) => Primitive::Point(Point {
                position: vertices.get(index as usize)?,
            }),
            Loaned::Sphere { center, radius } => Primitive::Sphere(Sphere {
                center: widen(center),
                radius: radius.into(),
            }),
            Loaned::Custom(_) => return None,
        };
        primitive.is_sound().then_some(primitive)
    }

    /// How the primitives within a box are drawn; `None` if its matrix flattens them.
    pub(crate) fn drawn_as(&self, bounds: &Bounds) -> Option<DrawnAs<'_>> {
        let placement = self.placement.as_ref()?;
        let largest = bounds.min.abs().max(bounds.max.abs());
        Some(DrawnAs {
            placement,
            origin: placement.world_from_local.translation,
            extent: (placement.world_from_local.matrix3.abs() * largest).length(),
            double_sided: self.double_sided,
            half_width: self.reach,
        })
    }

    /// The indices of its primitives that reach within a pixel of the ray. Without a hierarchy, all are read.
    pub(super) fn indices_near(&self, sample: &Sample, hierarchy: Option<&Hierarchy>) -> Vec<u32> {
        let Some(placement) = &self.placement else {
            return Vec::new();
        };
        let view_from_local = sample.view.view_from(&placement.world_from_local);
        let low = sample.position - (1.0 + self.reach);
        let high = sample.position + (1.0 + self.reach);
        let is_near = |bounds: &Bounds| sample.view.sees(&view_from_local, bounds, low, high).is_some();
        let mut found = Vec::new();
        if let Some(Hierarchy { bvh, index_of_leaf }) = hierarchy {
            bvh.search(&is_near, &mut |leaves| found.push(index_of_leaf[leaves.start as usize]));
        } else {
            for index in 0..self.len() {
                if let Some(primitive) = self.primitive(index)
                    && is_near(&primitive.bounds())
                {
                    found.push(index);
                }
            }
        }
        found
    }

    pub(crate) fn hierarchy(&self) -> Hierarchy {
        let bounds = |index| {
            self.primitive(index)
                .map_or(Bounds::EMPTY, |primitive| primitive.bounds())
        };
        let mut index_of_leaf: Vec<_> = (0..self.len()).collect();
        Bvh::sort(&mut index_of_leaf, 1, |index| bounds(index).center());
        let bvh = Bvh::new(self.len(), 1, bounds(0).center(), |leaves| {
            bounds(index_of_leaf[leaves.start as usize])
        });
        Hierarchy { bvh, index_of_leaf }
    }
}

/// A hierarchy over a lent shape, for when many pixels are asked.
pub(crate) struct Hierarchy {
    bvh: Bvh,
    index_of_leaf: Vec<u32>,
}
