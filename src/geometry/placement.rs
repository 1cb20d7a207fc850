//! A shape's transform into the world, and the other settings that decide how it is drawn.

use glam::{DAffine3, DMat3, DVec3};

use super::{ROUNDOFF, Ray};

/// A transform with its inverse.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement {
    pub world_from_local: DAffine3,
    pub local_from_world: DMat3,
    /// Whether the transform mirrors, which flips the winding of triangles.
    pub mirrored: bool,
}

impl Placement {
    /// Returns `None` if the transform is not finite or can't be inverted, as with a zero scale.
    pub fn new(world_from_local: DAffine3) -> Option<Self> {
        let local_from_world = world_from_local.matrix3.try_inverse()?;
        if !world_from_local.is_finite() || !local_from_world.is_finite() {
            return None;
        }
        let mirrored = world_from_local.matrix3.determinant() < 0.0;
        Some(Self {
            world_from_local,
            local_from_world,
            mirrored,
        })
    }

    /// Transforms a world ray to the object's local space. A ray parameter means the same point on both rays.
    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        // The translation is subtracted first, which keeps the ray's origin exact far from the world's origin.
        Ray {
            origin: self.local_from_world * (ray.origin - self.world_from_local.translation),
            direction: self.local_from_world * ray.direction,
        }
    }

    /// Transforms a point from the object's local space to world space.
    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.world_from_local.transform_point3(local)
    }

    /// Transforms a point from world space to the object's local space.
    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_from_world * (point - self.world_from_local.translation)
    }

    /// A normal in world space, by the inverse transpose. It is not normalised.
    #[inline]
    pub fn normal(&self, local: DVec3) -> DVec3 {
        self.local_from_world.transpose_mul_vec3(local)
    }

    /// The transform's scale factor, if it is the same in all directions to within f32's rounding.
    pub fn uniform_scale(&self) -> Option<f64> {
        let matrix = self.world_from_local.matrix3;
        let products = matrix.transpose() * matrix;
        let square = matrix.x_axis.length_squared();
        let is_uniform = products.abs_diff_eq(DMat3::IDENTITY * square, ROUNDOFF * square);
        is_uniform.then(|| square.sqrt())
    }
}

/// All that decides how a primitive is drawn, apart from its own coordinates.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DrawnAs<'a> {
    pub placement: &'a Placement,
    /// The world point that the GPU's f32 coordinates are measured from.
    pub origin: DVec3,
    /// The largest magnitude of the GPU's f32 coordinates, in world units.
    pub extent: f64,
    pub double_sided: bool,
    /// Half the width of a line or point, in pixels.
    pub half_width: f64,
}
