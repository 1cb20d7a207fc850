//! The shapes that can be picked, one to a file.
//!
//! Each implements [`Geometry`] in its object's own space. The ray cast, confirmation, snapping and area selection
//! know only that trait, through the one list of shapes below, [`Primitive`].

mod coverage;
mod point;
mod segment;
mod sphere;
mod triangle;

use glam::{DAffine3, DVec2, DVec3};

use super::{Bounds, Contact, Instance, Placement, PreparedRay, Ray, Sample, Selector, View};

pub(crate) use coverage::mesh_covers;
pub(crate) use point::Point;
pub(crate) use segment::Segment;
pub(crate) use sphere::Sphere;
pub(crate) use triangle::Triangle;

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

/// Whether a shape reaches into a region of the image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    Yes,
    No,
    /// Its outline does not settle it, so its pixels must be tried.
    Unsure,
}

/// What picking needs of a shape.
pub(crate) trait Geometry {
    /// Whether it has a size and finite coordinates within the limit. Others are neither drawn nor picked.
    fn is_sound(&self) -> bool;

    /// The smallest box that holds it.
    fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices().iter().copied())
    }

    /// The smallest box that holds it under a transform.
    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        Bounds::of(
            self.vertices()
                .iter()
                .map(|&vertex| world_from_local.transform_point3(vertex)),
        )
    }

    /// For a surface: reports each place where the line of a ray in its own space crosses it.
    fn intersect(&self, _ray: &PreparedRay, _found: impl FnMut(Intersection)) {}

    /// For a shape whose width is in pixels: where it covers a position in the image.
    fn intersect_in_image(&self, _view: &View, _instance: &Instance, _position: DVec2) -> Option<Intersection> {
        None
    }

    /// The point and normal of an intersection with a world ray.
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint;

    /// Its contact with a pixel's ray, whatever planes may cut it. Of several, the one nearest to `depth`.
    fn uncut_contact(&self, sample: &Sample, instance: &Instance, depth: f64) -> Contact;

    /// How far inside its outline a pixel's centre lies that it covers, in pixels.
    fn clearance(&self, sample: &Sample, instance: &Instance) -> f64;

    /// The points that can be snapped to.
    fn vertices(&self) -> &[DVec3];

    /// The edges that can be snapped to, as pairs of those vertices.
    fn edges(&self) -> &'static [[usize; 2]] {
        &[]
    }

    /// If it is flat, its front's normal, of any length.
    fn face_normal(&self) -> Option<DVec3> {
        None
    }

    /// Whether it reaches into a selected region, hidden or not.
    fn overlap(&self, selector: &Selector, instance: &Instance) -> Overlap;
}

/// One shape, in its object's own space.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Primitive {
    Triangle(Triangle),
    Sphere(Sphere),
    Segment(Segment),
    Point(Point),
}

/// Evaluates an expression with whichever shape the primitive is.
macro_rules! with_shape {
    ($primitive:expr, $shape:ident => $body:expr) => {
        match $primitive {
            Primitive::Triangle($shape) => $body,
            Primitive::Sphere($shape) => $body,
            Primitive::Segment($shape) => $body,
            Primitive::Point($shape) => $body,
        }
    };
}

impl Primitive {
    /// Its contact with a pixel's ray. Of several, the one nearest to `depth`.
    #[inline(always)]
    pub fn contact(&self, sample: &Sample, instance: &Instance, depth: f64) -> Contact {
        let mut contact = self.uncut_contact(sample, instance, depth);
        sample.apply_cuts(&mut contact);
        contact
    }

    /// Whether the rasteriser could have left out a contact that the ray hits, as it lies at an outline or a cut.
    pub fn is_marginal(&self, sample: &Sample, instance: &Instance, contact: &Contact) -> bool {
        self.clearance(sample, instance) <= contact.tolerance || sample.may_be_cut(contact)
    }

    /// The triangle, if it is one.
    pub fn triangle(self) -> Option<Triangle> {
        if let Self::Triangle(triangle) = self {
            Some(triangle)
        } else {
            None
        }
    }
}

impl Geometry for Primitive {
    #[inline]
    fn is_sound(&self) -> bool {
        with_shape!(self, shape => shape.is_sound())
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        with_shape!(self, shape => shape.bounds())
    }

    #[inline]
    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        with_shape!(self, shape => shape.world_bounds(world_from_local))
    }

    #[inline(always)]
    fn intersect(&self, ray: &PreparedRay, found: impl FnMut(Intersection)) {
        with_shape!(self, shape => shape.intersect(ray, found));
    }

    #[inline]
    fn intersect_in_image(&self, view: &View, instance: &Instance, position: DVec2) -> Option<Intersection> {
        with_shape!(self, shape => shape.intersect_in_image(view, instance, position))
    }

    #[inline(always)]
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        with_shape!(self, shape => shape.surface_point(placement, ray, at))
    }

    #[inline(always)]
    fn uncut_contact(&self, sample: &Sample, instance: &Instance, depth: f64) -> Contact {
        with_shape!(self, shape => shape.uncut_contact(sample, instance, depth))
    }

    fn clearance(&self, sample: &Sample, instance: &Instance) -> f64 {
        with_shape!(self, shape => shape.clearance(sample, instance))
    }

    #[inline]
    fn vertices(&self) -> &[DVec3] {
        with_shape!(self, shape => shape.vertices())
    }

    fn edges(&self) -> &'static [[usize; 2]] {
        with_shape!(self, shape => shape.edges())
    }

    fn face_normal(&self) -> Option<DVec3> {
        with_shape!(self, shape => shape.face_normal())
    }

    fn overlap(&self, selector: &Selector, instance: &Instance) -> Overlap {
        with_shape!(self, shape => shape.overlap(selector, instance))
    }
}
