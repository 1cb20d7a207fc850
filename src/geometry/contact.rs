//! Testing one pixel's ray against one primitive, with a tolerance for the rasteriser's errors.
//!
//! A [`Sample`] describes the pixel. Each shape turns it into a [`Contact`], which says whether the rasteriser could
//! have drawn the shape there, at what depth, and how far off the depth buffer may be. This file has the error
//! calculations that all shapes share.

use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3, UVec2};

use super::{DrawnAs, Plane, Precision, Ray, View};

/// One pixel of an id image, with its ray and all else that is needed to test a primitive there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub view: &'a View,
    pub precision: &'a Precision,
    pub sections: &'a [Plane],
    pub pixel: UVec2,
    /// The pixel's centre.
    pub position: DVec2,
    pub ray: Ray,
}

/// Whether the rasteriser could have drawn a primitive at a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Yes: the ray hits the primitive.
    On,
    /// Yes: the ray misses the primitive, but by no more than the tolerance.
    Near,
    /// No, for the given reason.
    Off(Misfit),
}

/// Why a primitive can't have been drawn at a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Misfit {
    Missed,
    BackFace,
    CutAway,
}

/// Where a pixel's ray meets a primitive, or passes nearest to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Contact {
    pub fit: Fit,
    /// The point on the primitive, in world space.
    pub point: DVec3,
    /// The view depth of `point`.
    pub depth: f64,
    /// How far the view depth in the depth buffer may differ from `depth`.
    pub slack: f64,
    /// The surface normal in world space. It may have any length, and may point to either side.
    pub normal: DVec3,
    /// The barycentric weights of `point` in the primitive.
    pub weights: DVec3,
    /// How far the rasteriser may move the primitive across the image, in pixels.
    pub tolerance: f64,
}

/// A contact's signed distance from a boundary, such as an outline or a clip plane. `inside` is positive on the visible
/// side. Within `unsure` of the boundary, the rasteriser may put the contact on either side.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Margin {
    pub inside: f64,
    pub unsure: f64,
}

impl Contact {
    /// Downgrades the fit if the contact is outside a boundary: to `Near` if it is within the margin's uncertainty, and
    /// otherwise to `Off(misfit)`.
    #[inline]
    pub fn require(&mut self, margin: Margin, misfit: Misfit) {
        if margin.inside < 0.0 && !matches!(self.fit, Fit::Off(_)) {
            self.fit = if margin.inside >= -margin.unsure {
                Fit::Near
            } else {
                Fit::Off(misfit)
            };
        }
    }

    /// Whether the depth buffer could hold `depth` for this contact, which means that `depth` is within the slack.
    #[inline]
    pub fn allows(&self, depth: f64) -> bool {
        (self.depth - depth).abs() <= self.slack
    }

    /// Whether the contact is in front of the view depth `depth`, even with the largest error in the depth buffer.
    pub fn is_surely_before(&self, depth: f64) -> bool {
        self.depth + self.slack < depth
    }

    /// Adds `drawn`'s slack to this contact's, for comparing this contact with a depth that the GPU wrote for `drawn`.
    /// Both surfaces may be off, so their errors add.
    #[must_use]
    pub fn in_place_of(self, drawn: &Self) -> Self {
        Self {
            slack: (self.slack + drawn.slack).min(f64::MAX),
            ..self
        }
    }

    /// Whether this contact is close enough in depth to lie just across the edge of `missed`, a triangle that the ray
    /// narrowly missed.
    pub fn adjoins(&self, missed: &Self) -> bool {
        // The ray missed by at most √2 times the rasteriser's shift, and the slack covers this surface's change in
        // depth over one shift.
        (self.depth - missed.depth).abs() <= SQRT_2 * self.slack
    }
}

impl<'a> Sample<'a> {
    #[inline]
    pub fn new(view: &'a View, precision: &'a Precision, sections: &'a [Plane], pixel: UVec2) -> Self {
        let position = pixel.as_dvec2() + 0.5;
        Self {
            view,
            precision,
            sections,
            pixel,
            position,
            ray: view.ray(position),
        }
    }

    /// The contact with a smooth surface that is known only by a depth on the ray and its normal there.
    pub fn surface(&self, depth: f64, normal: DVec3) -> Contact {
        let point = self.ray.at(depth);
        let displacement = self.precision.displacement(self.view, point, 0.0, depth);
        let along_normal = self.error_along(normal, depth, 0.0, displacement);
        let in_depth = along_normal / normal.dot(self.ray.direction).abs();
        let mut contact = Contact {
            fit: Fit::On,
            point,
            depth,
            slack: self.slack(depth, in_depth, self.storage(depth)),
            normal,
            weights: DVec3::X,
            tolerance: self.tolerance(displacement, depth),
        };
        self.apply_cuts(&mut contact);
        contact
    }

    /// Downgrades the contact's fit if the near plane, the far plane or a section plane cuts it away.
    #[inline(always)]
    pub fn apply_cuts(&self, contact: &mut Contact) {
        if contact.depth < self.view.near || contact.depth > self.view.far || !self.sections.is_empty() {
            for margin in self.cuts(*contact) {
                contact.require(margin, Misfit::CutAway);
            }
        }
    }

    /// Whether the GPU, with its rounding, could clip the contact by the near plane, the far plane or a section plane.
    pub fn may_be_cut(&self, contact: &Contact) -> bool {
        self.cuts(*contact).any(|margin| margin.inside <= margin.unsure)
    }

    #[inline]
    fn cuts(&self, contact: Contact) -> impl Iterator<Item = Margin> {
        let Contact {
            depth,
            slack,
            point,
            tolerance,
            ..
        } = contact;
        let near = Margin {
            inside: depth - self.view.near,
            unsure: slack,
        };
        let far = Margin {
            inside: self.view.far - depth,
            unsure: slack,
        };
        let sections = self.sections.iter().map(move |plane| {
            // The GPU tests a point that it rebuilds from the pixel and its depth.
            let along_ray = slack * self.ray.direction.length();
            let across_ray = tolerance * self.view.pixel_size(depth);
            let unsure = along_ray + across_ray + self.view.rounding(point, 0.0);
            Margin {
                inside: plane.height(point),
                unsure: unsure * plane.normal.length(),
            }
        });
        [near, far].into_iter().chain(sections)
    }

    /// How far the GPU may move a primitive's vertices in the world, at a view depth.
    #[inline]
    pub(super) fn displacement(&self, drawn_as: &DrawnAs, depth: f64) -> f64 {
        self.precision
            .displacement(self.view, drawn_as.origin, drawn_as.extent, depth)
    }

    /// How far a vertex may move in the image, in pixels: its world-space `displacement` plus the rasteriser's shift.
    #[inline]
    pub(super) fn tolerance(&self, displacement: f64, depth: f64) -> f64 {
        // Away from the image's centre, a displacement along the view axis moves the image too.
        let displaced = displacement * self.ray.direction.length() / self.view.pixel_size(depth).abs();
        SQRT_2 * self.precision.shift(self.view) + displaced
    }

    /// The error in `q` from storing a view depth.
    #[inline]
    pub(super) fn storage(&self, depth: f64) -> f64 {
        self.precision.storage(self.view, self.view.q(depth).abs())
    }

    /// How far the drawn surface may be displaced along `normal`, multiplied by the length of `normal`. `miss` is how
    /// many pixels the ray misses the surface by.
    #[inline]
    pub(super) fn error_along(&self, normal: DVec3, depth: f64, miss: f64, displacement: f64) -> f64 {
        let steps = &self.view.offset_from_view;
        let per_pixel = (normal.dot(steps.x_axis).abs() + normal.dot(steps.y_axis).abs()) * self.view.w(depth).abs();
        (self.precision.shift(self.view) + miss) * per_pixel + displacement * normal.length()
    }

    /// The bound on the error in view depth. It combines a first-order error in view depth, `in_depth`, with one in
    /// `q`, `in_q`.
    #[inline]
    pub(super) fn slack(&self, depth: f64, in_depth: f64, in_q: f64) -> f64 {
        if !self.view.perspective {
            return (in_depth + in_q).min(f64::MAX);
        }
        let first_order = in_depth + in_q * depth * depth;
        if first_order < depth {
            first_order * depth / (depth - first_order)
        } else {
            f64::MAX
        }
    }
}
