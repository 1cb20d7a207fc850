//! One pixel's ray against one primitive, with the tolerance that the rasteriser is owed there.
//!
//! A [`Sample`] is the pixel. Each shape answers it with a [`Contact`]: whether the rasteriser could have drawn the
//! shape there, at what depth, and how far off the depth buffer may be. The sums that all shapes share are here.

use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3, UVec2};

use super::{DrawnAs, Plane, Precision, Ray, View};

/// A pixel of an id image.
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
    /// Yes: the ray hits it.
    On,
    /// Yes: the ray misses it by no more than the tolerance.
    Near,
    /// No.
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
    /// In world space.
    pub point: DVec3,
    /// The view depth of `point`.
    pub depth: f64,
    /// How far from `depth` the depth buffer may be.
    pub slack: f64,
    /// Of any length, on either side.
    pub normal: DVec3,
    /// Of the primitive's vertices.
    pub weights: DVec3,
    /// How far the rasteriser may move the primitive across the image, in pixels.
    pub tolerance: f64,
}

/// How far a contact is on the right side of a limit, and how much of that the rasteriser can't tell.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Margin {
    pub inside: f64,
    pub unsure: f64,
}

impl Contact {
    /// Lowers the fit if the contact is on the wrong side of a limit.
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

    /// Whether the depth buffer could hold this view depth for it.
    #[inline]
    pub fn allows(&self, depth: f64) -> bool {
        (self.depth - depth).abs() <= self.slack
    }

    /// Whether the depth buffer would hold less than this view depth for it, however it erred.
    pub fn is_surely_before(&self, depth: f64) -> bool {
        self.depth + self.slack < depth
    }

    /// The same contact, judged by a depth that was written for another. Both may err, so their slacks add.
    #[must_use]
    pub fn in_place_of(self, drawn: &Self) -> Self {
        Self {
            slack: (self.slack + drawn.slack).min(f64::MAX),
            ..self
        }
    }

    /// Whether it lies just over the edge of a triangle that the ray missed.
    pub fn adjoins(&self, missed: &Self) -> bool {
        // The miss is at most √2 shifts long, and the slack holds this slope's rise over one shift.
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

    /// Lowers the fit if the near, far or a section plane cuts the contact away.
    #[inline(always)]
    pub fn apply_cuts(&self, contact: &mut Contact) {
        if contact.depth < self.view.near || contact.depth > self.view.far || !self.sections.is_empty() {
            for margin in self.cuts(*contact) {
                contact.require(margin, Misfit::CutAway);
            }
        }
    }

    /// Whether the GPU could find the contact on the wrong side of one of those planes.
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

    /// How far that and the rasteriser together may move them in the image, in pixels.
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

    /// How far a surface may be off along `normal`, in units of that one's length, if the ray misses it by `miss`
    /// pixels.
    #[inline]
    pub(super) fn error_along(&self, normal: DVec3, depth: f64, miss: f64, displacement: f64) -> f64 {
        let steps = &self.view.offset_from_view;
        let per_pixel = (normal.dot(steps.x_axis).abs() + normal.dot(steps.y_axis).abs()) * self.view.w(depth).abs();
        (self.precision.shift(self.view) + miss) * per_pixel + displacement * normal.length()
    }

    /// The slack in view depth, from first-order errors in that and in `q`.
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
