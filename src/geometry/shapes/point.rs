//! Points, drawn as round dots whose width is in pixels. A point behaves as a segment of no length.

use glam::{DVec2, DVec3};

use super::{Geometry, Intersection, Segment, SurfacePoint};
use crate::geometry::{Contact, DrawnAs, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View, in_range};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub position: DVec3,
}

impl Point {
    pub fn as_segment(&self) -> Segment {
        Segment {
            ends: [self.position; 2],
        }
    }
}

impl Geometry for Point {
    fn is_sound(&self) -> bool {
        in_range(self.position)
    }

    fn intersect(&self, _ray: &PreparedRay, _found: impl FnMut(Intersection)) {}

    fn intersect_in_image(&self, view: &View, drawn_as: &DrawnAs, position: DVec2) -> Option<Intersection> {
        self.as_segment().intersect_in_image(view, drawn_as, position)
    }

    fn surface_point(&self, placement: &Placement, ray: &Ray, _at: &Intersection) -> SurfacePoint {
        SurfacePoint {
            point: placement.point(self.position),
            normal: ray.direction,
        }
    }

    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, depth: f64) -> Contact {
        self.as_segment().uncut_contact(sample, drawn_as, depth)
    }

    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        self.as_segment().clearance(sample, drawn_as)
    }

    #[inline]
    fn vertices(&self) -> &[DVec3] {
        std::slice::from_ref(&self.position)
    }

    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        let view_from_local = selector.view.view_from(&drawn_as.placement.world_from_local);
        if selector.holds(view_from_local.transform_point3(self.position)) {
            return Overlap::Yes;
        }
        self.as_segment().overlap(selector, drawn_as)
    }
}
