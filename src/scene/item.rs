//! Items: what is drawn and picked. An item is one part of one node's shape, placed in the world.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::{Key, Material, ObjectId, Primitive, Primitives};
use crate::geometry::{Bounds, ROUNDOFF, Ray, in_range};

/// A transform with its inverse.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement {
    pub world_from_local: DAffine3,
    pub local_from_world: DMat3,
    /// Whether it flips the winding.
    pub mirrored: bool,
}

impl Placement {
    /// `None` if it flattens space, as a zero scale does.
    pub fn new(world_from_local: DAffine3) -> Option<Self> {
        let determinant = world_from_local.matrix3.determinant();
        let local_from_world = world_from_local.matrix3.try_inverse().filter(|inverse| inverse.is_finite())?;
        world_from_local.is_finite().then_some(Self { world_from_local, local_from_world, mirrored: determinant < 0.0 })
    }

    /// The ray in the object's own space. The origin is subtracted first, which keeps it exact far from the world's.
    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        Ray {
            origin: self.local_from_world * (ray.origin - self.world_from_local.translation),
            direction: self.local_from_world * ray.direction,
        }
    }

    /// Its scale if it keeps a sphere round, to within f32's rounding.
    pub fn uniform_scale(&self) -> Option<f64> {
        let matrix = self.world_from_local.matrix3;
        let (products, square) = (matrix.transpose() * matrix, matrix.x_axis.length_squared());
        products.abs_diff_eq(DMat3::IDENTITY * square, ROUNDOFF * square).then(|| square.sqrt())
    }

    /// A normal in world space, by the inverse transpose. It is not normalised.
    #[inline]
    pub fn normal(&self, local: DVec3) -> DVec3 {
        self.local_from_world.transpose_mul_vec3(local)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub placement: Placement,
    pub primitives: Arc<Primitives>,
    pub material: Arc<Material>,
    /// The object, or for a sphere set its node.
    pub object: ObjectId,
    /// The node that owns it, which differs from the object's for a detached atom.
    pub node: Key,
    /// Whether each primitive is an object.
    pub atoms: bool,
    /// Atoms that are left out, one bit each.
    pub mask: Option<Arc<Vec<u64>>>,
    /// The number, within the object, of this part's first primitive.
    pub first_primitive: u32,
    /// Whether the object has other items.
    pub has_siblings: bool,
    pub pickable: bool,
    pub locked: bool,
    /// The world point that its f32 coordinates on the GPU are measured from, and their size in world units.
    pub origin: DVec3,
    pub reach: f64,
}

impl Item {
    #[inline]
    pub fn object_at(&self, slot: u32) -> ObjectId {
        if self.atoms {
            ObjectId { atom: Some(self.primitives.index_of_slot[slot as usize]), ..self.object }
        } else {
            self.object
        }
    }

    #[inline]
    pub fn is_masked(&self, slot: u32) -> bool {
        self.mask.as_ref().is_some_and(|mask| {
            let index = self.primitives.index_of_slot[slot as usize] as usize;
            mask[index / 64] >> (index % 64) & 1 == 1
        })
    }

    /// How far from the ray, in pixels, its lines or points are still hit.
    #[inline]
    pub fn half_width(&self) -> f64 {
        if self.primitives.is_wide() { f64::from(self.material.width) * 0.5 } else { 0.0 }
    }

    /// A world box that holds it, or `None` if that is empty or out of range.
    pub fn loose_bounds(&self) -> Option<Bounds> {
        let bvh = &self.primitives.bvh;
        let place = |(_, bounds): (_, Bounds)| bounds.transformed(&self.placement.world_from_local);
        let bounds = bvh.children(bvh.root()).map(place).fold(Bounds::EMPTY, Bounds::union);
        (in_range(bounds.min) && in_range(bounds.max)).then_some(bounds)
    }

    /// The smallest world box that holds one of its primitives.
    pub fn primitive_bounds(&self, slot: u32) -> Bounds {
        let world = &self.placement.world_from_local;
        match self.primitives.get(slot) {
            Primitive::Sphere(center, radius) => sphere_bounds(world, center, radius),
            Primitive::Triangle(corners) => Bounds::of(corners.map(|corner| world.transform_point3(corner))),
            Primitive::Segment(ends) => Bounds::of(ends.map(|end| world.transform_point3(end))),
        }
    }
}

/// The smallest world box that holds a sphere under a transform.
pub(crate) fn sphere_bounds(world_from_local: &DAffine3, center: DVec3, radius: f64) -> Bounds {
    let stretch = DVec3::from([0, 1, 2].map(|axis| world_from_local.matrix3.row(axis).length()));
    Bounds::around(world_from_local.transform_point3(center), stretch * radius)
}
