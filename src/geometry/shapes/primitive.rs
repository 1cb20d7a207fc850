//! The one list of shapes. A [`Primitive`] forwards each method to the shape that it holds.

use glam::{DAffine3, DVec2, DVec3};

use super::{Capsule, Geometry, Intersection, Point, Segment, Sphere, SurfacePoint, Triangle};
use crate::geometry::{
    Bounds, Contact, DrawnAs, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View, uniform_scale,
};

/// One shape, in its object's own space.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Primitive {
    Triangle(Triangle),
    Sphere(Sphere),
    Capsule(Capsule),
    Segment(Segment),
    Point(Point),
}

/// Evaluates an expression with whichever shape the primitive is.
macro_rules! with_shape {
    ($primitive:expr, $shape:ident => $body:expr) => {
        match $primitive {
            Primitive::Triangle($shape) => $body,
            Primitive::Sphere($shape) => $body,
            Primitive::Capsule($shape) => $body,
            Primitive::Segment($shape) => $body,
            Primitive::Point($shape) => $body,
        }
    };
}

impl Primitive {
    /// The primitive's contact with a pixel's ray, taking the near, far and section planes into account. If there are
    /// several, returns the one nearest to `depth`.
    #[inline(always)]
    pub fn contact(&self, sample: &Sample, drawn_as: &DrawnAs, depth: f64) -> Contact {
        let mut contact = self.uncut_contact(sample, drawn_as, depth);
        sample.apply_cuts(&mut contact);
        contact
    }

    /// Whether the rasteriser may have left out a contact that the ray hits, because the contact is within the
    /// tolerance of the primitive's outline or of a clipping plane.
    pub fn is_marginal(&self, sample: &Sample, drawn_as: &DrawnAs, contact: &Contact) -> bool {
        self.clearance(sample, drawn_as) <= contact.tolerance || sample.may_be_cut(contact)
    }

    /// The primitive after a transform. `None` for a curved primitive if the transform does not scale uniformly.
    pub fn transformed(self, transform: &DAffine3) -> Option<Self> {
        let place = |point| transform.transform_point3(point);
        Some(match self {
            Self::Triangle(triangle) => Self::Triangle(Triangle {
                corners: triangle.corners.map(place),
            }),
            Self::Segment(segment) => Self::Segment(Segment {
                ends: segment.ends.map(place),
            }),
            Self::Point(point) => Self::Point(Point {
                position: place(point.position),
            }),
            Self::Capsule(capsule) => Self::Capsule(Capsule {
                ends: capsule.ends.map(place),
                radius: capsule.radius * uniform_scale(transform)?,
            }),
            Self::Sphere(sphere) => Self::Sphere(Sphere {
                center: place(sphere.center),
                radius: sphere.radius * uniform_scale(transform)?,
            }),
        })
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
    fn intersect_in_image(&self, view: &View, drawn_as: &DrawnAs, position: DVec2) -> Option<Intersection> {
        with_shape!(self, shape => shape.intersect_in_image(view, drawn_as, position))
    }

    #[inline(always)]
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        with_shape!(self, shape => shape.surface_point(placement, ray, at))
    }

    #[inline(always)]
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, depth: f64) -> Contact {
        with_shape!(self, shape => shape.uncut_contact(sample, drawn_as, depth))
    }

    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        with_shape!(self, shape => shape.clearance(sample, drawn_as))
    }

    #[inline]
    fn vertices(&self) -> &[DVec3] {
        with_shape!(self, shape => shape.vertices())
    }

    #[inline]
    fn core(&self) -> &[DVec3] {
        with_shape!(self, shape => shape.core())
    }

    fn radius(&self) -> f64 {
        with_shape!(self, shape => shape.radius())
    }

    fn edges(&self) -> &'static [[usize; 2]] {
        with_shape!(self, shape => shape.edges())
    }

    fn face_normal(&self) -> Option<DVec3> {
        with_shape!(self, shape => shape.face_normal())
    }

    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        with_shape!(self, shape => shape.overlap(selector, drawn_as))
    }
}
