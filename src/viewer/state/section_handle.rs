//! How a section plane is shown: as a rectangle around the scene, with a knob on its border that is dragged to slide
//! the plane.

use glam::{DVec2, DVec3};

use crate::geometry::{Bounds, Plane, View};

/// The rectangle is larger than the scene by this factor.
const OVERHANG: f64 = 1.04;
/// A knob stays at least this many pixels inside the image.
const KNOB_MARGIN: f64 = 14.0;
/// If the plane's normal is foreshortened to less than this fraction of its length, it points almost along the view
/// direction, and gives the cursor no direction on screen to follow.
const MIN_FORESHORTENING: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct SectionHandle {
    plane: Plane,
    pub corners: [DVec3; 4],
    /// The knob's position: of the rectangle's corners and side midpoints that are in the image, the highest on screen.
    pub knob: Option<DVec3>,
}

impl SectionHandle {
    pub fn new(plane: Plane, bounds: &Bounds, view: &View) -> Self {
        let normal = plane.normal.normalize();
        let center = bounds.center() - normal * plane.height(bounds.center()) / plane.normal.length();
        let first = DVec3::AXES[normal.abs().min_position()]
            .reject_from_normalized(normal)
            .normalize();
        let [a, b] = [first, normal.cross(first)].map(|side| side * side.abs().dot(bounds.size()) * OVERHANG / 2.0);
        let corners = [a + b, b - a, -a - b, a - b].map(|corner| center + corner);

        let height_in_image = |point: DVec3| {
            let at = view.project(point)?;
            let is_inside =
                at.min_element() > KNOB_MARGIN && (view.rect.max.as_dvec2() - at).min_element() > KNOB_MARGIN;
            is_inside.then_some((at.y, point))
        };
        let places = [a, b, -a, -b].map(|side| center + side).into_iter().chain(corners);
        let highest = places.filter_map(height_in_image).min_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            plane,
            corners,
            knob: highest.map(|(_, point)| point),
        }
    }

    /// The plane after its knob has been dragged by `pixels`. A plane seen head-on moves away as the cursor moves up.
    pub fn pulled(&self, view: &View, pixels: DVec2) -> Option<Plane> {
        let knob = self.knob?;
        let step = view.pixel_size(view.in_view_space(knob).z);
        let normal = self.plane.normal.normalize();
        let in_image = view.project(knob + normal * step)? - view.project(knob)?;
        let steps = if in_image.length() > MIN_FORESHORTENING {
            pixels.dot(in_image) / in_image.length_squared()
        } else {
            -pixels.y * (view.view_from_offset * normal).z.signum()
        };
        Some(Plane {
            offset: self.plane.offset - steps * step * self.plane.normal.length(),
            ..self.plane
        })
    }
}
