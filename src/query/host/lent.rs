//! The shapes that another renderer lends, so that its id image can be confirmed.

use std::f64::consts::SQRT_2;

use glam::{DAffine3, DMat4, DVec3, Vec3};

use super::buffers::{LentIndices, LentVertices, List};
use crate::geometry::{
    Bounds, Bvh, DrawnAs, Geometry, Placement, Point, Primitive, Ray, Sample, Segment, Sphere, Triangle,
};

/// A hit that a host's own intersection routine found for a world-space ray.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The ray parameter.
    pub t: f64,
    /// The normal in world space, of any length.
    pub normal: DVec3,
}

impl Surface {
    /// A hit at the ray parameter `t`, with this normal.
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

    /// An indexed triangle list. If the texel has a primitive id, only that triangle is read, unless the ray just
    /// misses it. Otherwise all triangles are read. Triangles with an index out of range are ignored.
    pub fn mesh(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Self {
        Self::triangles(positions, LentIndices::U32(indices))
    }

    /// A triangle list with any layout of vertices and indices. If the texel has a primitive id, only that triangle is
    /// read, unless the ray just misses it. Otherwise all triangles are read. Triangles with an index out of range are
    /// ignored.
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

    /// Sets the reach of lines or points that are `width` pixels wide. The furthest that they can cover is the corner
    /// of a square point or of a square line end, hence the √2. Nothing is drawn less than one pixel wide.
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

    /// A shape that the host intersects with its own routine. The routine gets rays in world space, so
    /// [`placed`](Self::placed) doesn't apply.
    pub fn custom(intersect: &'a (dyn Fn(&Ray) -> Option<Surface> + Sync)) -> Self {
        Self::new(Loaned::Custom(intersect))
    }

    /// Sets the shape's column-major model matrix.
    pub fn placed(self, world_from_local: [f32; 16]) -> Self {
        self.placed_f64(world_from_local.map(f64::from))
    }

    /// Sets the shape's column-major model matrix in f64, which keeps a position far from the origin precise.
    pub fn placed_f64(self, world_from_local: [f64; 16]) -> Self {
        Self {
            placement: Placement::new(DAffine3::from_mat4(DMat4::from_cols_array(&world_from_local))),
            ..self
        }
    }

    /// Says that the host culls back faces: those that run clockwise in the shape's own right-handed space.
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

    /// Whether the shape is a list of triangles, lines or points, each with its own index.
    pub(super) fn is_list(&self) -> bool {
        matches!(self.shape, Loaned::Triangles(_)) || self.is_wide()
    }

    /// Whether the shape is lines or points.
    pub(crate) fn is_wide(&self) -> bool {
        matches!(self.shape, Loaned::Lines(_) | Loaned::Points(_))
    }

    /// How many primitives the shape has.
    fn len(&self) -> u32 {
        match self.shape {
            Loaned::Triangles(list) => (list.len() / 3) as u32,
            Loaned::Lines(list) => (list.len() / 2) as u32,
            Loaned::Points(vertices) => vertices.len() as u32,
            Loaned::Triangle(_) | Loaned::Sphere { .. } => 1,
            Loaned::Custom(_) => 0,
        }
    }

    /// The primitive at `index`, or `None` if it is degenerate or missing. A single triangle or sphere ignores `index`.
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

    /// How the shape's primitives within `bounds` are drawn. `None` if the model matrix can't be inverted.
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

    /// The indices of the primitives that may come within a pixel of the ray. Without a BVH, every primitive is read.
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
        let center = Bvh::sort(&mut index_of_leaf, 1, bounds);
        let bvh = Bvh::new(self.len(), 1, center, |leaves| {
            bounds(index_of_leaf[leaves.start as usize])
        });
        Hierarchy { bvh, index_of_leaf }
    }
}

/// A BVH over a lent shape, for when many pixels are tested.
pub(crate) struct Hierarchy {
    bvh: Bvh,
    index_of_leaf: Vec<u32>,
}
