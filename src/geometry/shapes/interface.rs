//! What every shape implements, and the results that it gives.

use glam::{DAffine3, DVec2, DVec3};

use crate::geometry::{Bounds, Contact, DrawnAs, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View};

/// Where a ray's line crosses a shape.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Intersection {
    /// The ray's parameter.
    pub t: f64,
    /// Of the shape's vertices.
    pub weights: DVec3,
    /// Whether the ray meets the front.
    pub front: bool,
    /// How far the ray passes from a line or point, in pixels; 0 on a surface.
    pub aside: f64,
}

/// A place on a shape, in world space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub point: DVec3,
    /// Of any length, on either side.
    pub normal: DVec3,
}

/// What picking needs of a shape.
pub(crate) trait Geometry {
    /// Whether it has a size and finite coordinates within the limit. Others are neither drawn nor picked.
    fn is_sound(&self) -> bool;

    /// The smallest box that holds it. A curved shape, which reaches beyond its vertices, must provide this.
    fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices().iter().copied())
    }

    /// The smallest box that holds it under a transform. Likewise.
    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        Bounds::of(
            self.vertices()
                .iter()
                .map(|&vertex| world_from_local.transform_point3(vertex)),
        )
    }

    /// Reports each place where the line of a ray in its own space crosses it. Only a surface has any.
    fn intersect(&self, ray: &PreparedRay, found: impl FnMut(Intersection));

    /// For a shape whose width is in pixels: where it covers a position in the image.
    fn intersect_in_image(&self, _view: &View, _instance: &DrawnAs, _position: DVec2) -> Option<Intersection> {
        None
    }

    /// The point and normal of an intersection with a world ray.
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint;

    /// Its contact with a pixel's ray, whatever planes may cut it. Of several, the one nearest to `depth`.
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, depth: f64) -> Contact;

    /// How far inside its outline a pixel's centre lies that it covers, in pixels.
    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64;

    /// The points that can be snapped to, three at most. A lone one is a centre, and may lie under the surface.
    fn vertices(&self) -> &[DVec3];

    /// How far its surface lies from the point, segment or triangle that its vertices span. It is 0 unless it is curved.
    fn radius(&self) -> f64 {
        0.0
    }

    /// The edges that can be snapped to, as pairs of those vertices.
    fn edges(&self) -> &'static [[usize; 2]] {
        &[]
    }

    /// If it is flat, its front's normal, of any length.
    fn face_normal(&self) -> Option<DVec3> {
        None
    }

    /// Whether it reaches into a selected region, hidden or not.
    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap;
}
