//! Line segments, whose width is in pixels.
//!
//! A segment covers every pixel whose centre is within half the line width of it in the image, at the depth of its
//! nearest point. So it is tested in image space, and a ray that belongs to no view never hits it.

use glam::{DVec2, DVec3};

use super::{Geometry, Intersection, SurfacePoint};
use crate::geometry::{
    Contact, DrawnAs, Fit, Margin, Misfit, Overlap, Placement, PreparedRay, Ray, Sample, Selector, View, clip, in_range,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Segment {
    pub ends: [DVec3; 2],
}

/// The point of a segment that is nearest to a position in the image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NearestOnSegment {
    /// The fraction of the way from the first end to the second, measured in 3D and not in the image.
    pub share: f64,
    /// The point's distance from the position in the image, in pixels.
    pub distance: f64,
}

impl Segment {
    /// The point at the fraction `share` of the way from the first end to the second.
    pub fn at(&self, share: f64) -> DVec3 {
        self.ends[0].lerp(self.ends[1], share)
    }

    /// Clips the segment, in view space, to the part that can cover a pixel when drawn `half_width` pixels to each
    /// side.
    pub fn clipped(&self, view: &View, placement: &Placement, half_width: f64) -> Option<[clip::Corner; 2]> {
        clip::segment(self.in_view(view, placement), &view.whole_frustum(half_width + 1.0))
    }

    /// The point of the clipped segment that is nearest to `position` in the image. For a segment seen end-on, this is
    /// the end nearer to the eye.
    pub fn nearest_in_image(
        &self,
        view: &View,
        placement: &Placement,
        half_width: f64,
        position: DVec2,
    ) -> Option<NearestOnSegment> {
        let [first, last] = self.clipped(view, placement, half_width)?;
        let start = view.position(first.point);
        let span = view.position(last.point) - start;
        let unclamped = (position - start).dot(span) / span.length_squared();
        let in_image = if !unclamped.is_nan() {
            unclamped.clamp(0.0, 1.0)
        } else if last.point.z < first.point.z {
            1.0
        } else {
            0.0
        };
        // Undoes the perspective divide.
        let first_weight = (1.0 - in_image) / view.w(first.point.z);
        let last_weight = in_image / view.w(last.point.z);
        let in_space = last_weight / (first_weight + last_weight);
        Some(NearestOnSegment {
            share: first.weights.y + (last.weights.y - first.weights.y) * in_space,
            distance: position.distance(start + span * in_image),
        })
    }

    /// The largest change in view depth when the point nearest to the pixel moves along the segment by half the line
    /// width in the image, in either direction.
    pub fn depth_change_within_reach(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        let view = sample.view;
        let Some([first, last]) = self.clipped(view, drawn_as.placement, drawn_as.half_width) else {
            return 0.0;
        };
        let direction = (view.position(last.point) - view.position(first.point)).normalize_or_zero();
        let depth_at = |step: f64| {
            let position = sample.position + direction * step;
            let nearest = self.nearest_in_image(view, drawn_as.placement, drawn_as.half_width, position);
            let share = nearest.map_or(0.0, |nearest| nearest.share);
            depth_within_range(view, drawn_as.placement.point(self.at(share)))
        };
        let [before, here, after] = [-drawn_as.half_width, 0.0, drawn_as.half_width].map(depth_at);
        (before - here).abs().max((after - here).abs())
    }

    fn in_view(&self, view: &View, placement: &Placement) -> [DVec3; 2] {
        let view_from_local = view.view_from(&placement.world_from_local);
        self.ends.map(|end| view_from_local.transform_point3(end))
    }

    fn nearest_to_sample(&self, sample: &Sample, drawn_as: &DrawnAs) -> NearestOnSegment {
        self.nearest_in_image(sample.view, drawn_as.placement, drawn_as.half_width, sample.position)
            .unwrap_or(NearestOnSegment {
                share: 0.0,
                distance: f64::INFINITY,
            })
    }
}

/// The view depth of a point on a clipped segment. It is clamped, so that rounding can't put a clipped end beyond the
/// near or far plane.
fn depth_within_range(view: &View, point: DVec3) -> f64 {
    view.in_view_space(point).z.clamp(view.near, view.far)
}

fn weights(share: f64) -> DVec3 {
    DVec3::new(1.0 - share, share, 0.0)
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub(crate) fn on_segment(point: DVec3, [from, to]: [DVec3; 2]) -> DVec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    if share > 0.0 {
        from + (to - from) * share.min(1.0)
    } else {
        from
    }
}

impl Geometry for Segment {
    fn is_sound(&self) -> bool {
        self.ends.iter().all(|&end| in_range(end))
    }

    fn intersect(&self, _ray: &PreparedRay, _found: impl FnMut(Intersection)) {}

    fn intersect_in_image(&self, view: &View, drawn_as: &DrawnAs, position: DVec2) -> Option<Intersection> {
        let nearest = self.nearest_in_image(view, drawn_as.placement, drawn_as.half_width, position)?;
        (nearest.distance <= drawn_as.half_width).then(|| Intersection {
            t: depth_within_range(view, drawn_as.placement.point(self.at(nearest.share))),
            weights: weights(nearest.share),
            front: true,
            aside: nearest.distance,
        })
    }

    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        SurfacePoint {
            point: placement.point(self.at(at.weights.y)),
            normal: ray.direction,
        }
    }

    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, _depth: f64) -> Contact {
        let view = sample.view;
        let nearest = self.nearest_to_sample(sample, drawn_as);
        let point = drawn_as.placement.point(self.at(nearest.share));
        let depth = depth_within_range(view, point);
        let displacement = sample.displacement(drawn_as, depth);
        let tolerance = sample.tolerance(displacement, depth);

        let [first, last] = match self.clipped(view, drawn_as.placement, drawn_as.half_width) {
            Some(ends) => ends.map(|end| end.point),
            None => self.in_view(view, drawn_as.placement),
        };
        // An error in the ends' positions slides the nearest point along the segment, and also rotates the segment.
        let length = view.position(first).distance(view.position(last));
        let slide = (2.0 * tolerance * (1.0 + 2.0 * drawn_as.half_width / length) / length).min(1.0);
        let first_q = view.q(first.z);
        let last_q = view.q(last.z);
        let in_q = slide * (first_q - last_q).abs() + sample.precision.storage(view, first_q.abs().max(last_q.abs()));

        let mut contact = Contact {
            fit: Fit::On,
            point,
            depth,
            slack: sample.slack(depth, displacement, in_q),
            normal: sample.ray.direction,
            weights: weights(nearest.share),
            tolerance,
        };
        let outline = Margin {
            inside: drawn_as.half_width - nearest.distance,
            unsure: tolerance,
        };
        contact.require(outline, Misfit::Missed);
        contact
    }

    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        drawn_as.half_width - self.nearest_to_sample(sample, drawn_as).distance
    }

    #[inline]
    fn vertices(&self) -> &[DVec3] {
        &self.ends
    }

    fn edges(&self) -> &'static [[usize; 2]] {
        &[[0, 1]]
    }

    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        let view = selector.view;
        // A segment just outside the image can still reach into the image because of its width.
        let planes = selector.planes(drawn_as.half_width + 1.0);
        match clip::segment(self.in_view(view, drawn_as.placement), &planes) {
            Some(ends) => selector.overlap(&ends.map(|end| view.position(end.point)), drawn_as.half_width),
            None => Overlap::No,
        }
    }
}
