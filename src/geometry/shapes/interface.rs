//! What every shape implements, and the results that it gives.

use glam::{DAffine3, DVec2, DVec3};

use crate::geometry::{Bounds, Contact, DrawnAs, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View};

/// Where a ray's line crosses a shape.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Intersection {
    /// The ray's parameter.
    pub t: f64,
    /// The barycentric weights of the intersection in the shape.
    pub weights: DVec3,
    /// Whether the ray hits the front face.
    pub front: bool,
    /// How far the ray passes from a line or point, in pixels. On a true face, how far it passes from the facet that
    /// reports it. Otherwise 0.
    pub aside: f64,
}

/// A place on a shape, in world space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub point: DVec3,
    /// The surface normal. It may have any length, and may point to either side.
    pub normal: DVec3,
}

/// What picking needs of a shape.
pub(crate) trait Geometry {
    /// Whether the shape is not degenerate, and its coordinates are finite and within the limit. A shape that fails
    /// this is neither drawn nor picked.
    fn is_sound(&self) -> bool;

    /// The shape's tight bounding box. A curved shape reaches beyond its vertices, so it must override this.
    fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices().iter().copied())
    }

    /// The shape's tight bounding box after a transform. A curved shape must override this too.
    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        Bounds::of(
            self.vertices()
                .iter()
                .map(|&vertex| world_from_local.transform_point3(vertex)),
        )
    }

    /// Calls `found` for each intersection of the shape with the ray's whole line. The ray is in the shape's local
    /// space. Lines and points report none, since they have no surface.
    fn intersect(&self, ray: &PreparedRay, found: impl FnMut(Intersection));

    /// The intersection with a line or point, whose width is in pixels, if it covers `position` in the image.
    fn intersect_in_image(&self, _view: &View, _instance: &DrawnAs, _position: DVec2) -> Option<Intersection> {
        None
    }

    /// The point and normal of an intersection with a world ray.
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint;

    /// The shape's contact with a pixel's ray, ignoring the near, far and section planes. If there are several, returns
    /// the one nearest to `depth`.
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, depth: f64) -> Contact;

    /// For a pixel that the shape covers, the distance from the pixel's centre to the shape's outline, in pixels.
    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64;

    /// The points that can be snapped to, three at most. A sphere has none.
    fn vertices(&self) -> &[DVec3];

    /// The corners of the point, segment or triangle that the shape is built around, such as a sphere's centre. The
    /// shape is everything within `radius` of that core.
    fn core(&self) -> &[DVec3] {
        self.vertices()
    }

    /// How far the surface lies from the `core`. Only a curved shape has a radius above 0.
    fn radius(&self) -> f64 {
        0.0
    }

    /// The edges that can be snapped to, as pairs of indices into `vertices`.
    fn edges(&self) -> &'static [[usize; 2]] {
        &[]
    }

    /// The normal of the front face, of any length, or `None` if the shape is not a flat face.
    fn face_normal(&self) -> Option<DVec3> {
        None
    }

    /// Whether the shape overlaps a selected region of the image, even if other things hide it.
    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap;
}
