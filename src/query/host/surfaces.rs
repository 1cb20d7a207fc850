//! The surfaces behind another renderer's id image: the shapes that it lends.
//!
//! The host lends the shape that a texel names. For a proof, it also lends the first shape on the ray. These shapes
//! stand in for a scene, so a host's picks are resolved by the same code as a scene's.

use glam::UVec2;

use super::lent::Lent;
use super::loan::Loan;
use crate::geometry::{Fit, Plane, Ray, Sample};
use crate::query::verify::resolve::{Candidate, First, Obstacle, Surfaces, Untested, verdict};
use crate::query::{Audit, IdImage, Pick, Proof, Reason, Texel, Verdict, audit, resolve};

/// The first object along a ray, which the host found by its own means.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Nearest<'a> {
    object: u32,
    shape: Lent<'a>,
    primitive: Option<u32>,
}

impl<'a> Nearest<'a> {
    /// The object with this id, and its shape in the pose that was drawn.
    pub fn new(object: u32, shape: Lent<'a>) -> Self {
        Self {
            object,
            shape,
            primitive: None,
        }
    }

    /// Says which triangle the ray hit, so that the rest of the mesh need not be read.
    pub fn primitive(self, index: u32) -> Self {
        Self {
            primitive: Some(index),
            ..self
        }
    }
}

/// The lent shapes that one pick or audit works with.
struct Loans<'a> {
    /// The shapes that a texel may name.
    drawn: &'a [Loan<'a>],
    /// The shapes that the ray may meet first.
    on_ray: &'a [Loan<'a>],
    /// The verdict for a texel whose object is not in `drawn`.
    if_missing: Verdict,
}

impl Surfaces for Loans<'_> {
    type Object = u32;

    fn sections(&self) -> &[Plane] {
        &[]
    }

    fn named(&self, sample: &Sample, texel: &Texel, depth: f64) -> Result<Candidate<u32>, Untested<u32>> {
        let object = texel.object;
        let primitive = (texel.has_primitive != 0).then_some(texel.primitive);
        let loan = self.drawn.iter().find(|loan| loan.object == object);
        let loan = loan.ok_or(Untested {
            object,
            primitive,
            verdict: self.if_missing,
        })?;
        let missed = Untested {
            object,
            primitive: None,
            verdict: Verdict::Refuted(Reason::Missed),
        };
        loan.named(sample, primitive, depth).ok_or(missed)
    }

    fn first(&self, sample: &Sample, drawn: Option<&Candidate<u32>>, limit: f64) -> First<u32> {
        /// Depths that differ by less than this fraction are a tie, which the drawn surface wins. It is well above
        /// f64's rounding.
        const TIE: f64 = 1e-12;
        let depth_of = |obstacle: &Obstacle<u32>| obstacle.candidate.contact.depth;
        let obstacles = self.on_ray.iter().flat_map(|loan| loan.obstacles(sample));
        let first = obstacles
            .filter(|obstacle| depth_of(obstacle) <= limit)
            .min_by(|a, b| depth_of(a).total_cmp(&depth_of(b)));
        if let Some(Candidate { contact, .. }) = drawn
            && contact.fit == Fit::On
        {
            let nearest_tie = contact.depth - TIE * contact.depth.abs();
            if first.as_ref().is_none_or(|first| depth_of(first) >= nearest_tie) {
                return First::Drawn;
            }
        }
        first.map_or(First::Nothing, First::Other)
    }

    fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool {
        self.on_ray.iter().any(|loan| loan.must_be_drawn(sample, depth))
    }
}

impl IdImage<'_> {
    /// The pick at a pixel, or `None` on the background or outside the region. `lend` gets the pixel's texel and gives
    /// the shape behind its id, posed as it was drawn. If it gives none, the pick is [`Verdict::Unconfirmed`].
    ///
    /// This does not show that nothing is nearer; [`prove`](Self::prove) does.
    pub fn confirm<'s>(
        &self,
        pixel: impl Into<UVec2>,
        lend: impl FnOnce(&Texel) -> Option<Lent<'s>>,
    ) -> Option<Pick<u32>> {
        let pixel = pixel.into();
        let texel = self.covered(pixel)?;
        let drawn = lend(&texel).map(|shape| Loan::new(texel.object, shape));
        let loans = Loans {
            drawn: drawn.as_slice(),
            on_ray: &[],
            if_missing: Verdict::Unconfirmed,
        };
        self.resolve_loans(&loans, pixel, Proof::Skipped)
    }

    /// The pick at a pixel, with the proof that nothing is nearer. `lend` is as in [`confirm`](Self::confirm).
    /// `nearest` gets the pixel's ray in world space, starting on the near plane, and gives the first thing on it that
    /// the id pass should have drawn. It is called for an empty pixel too, so `None` means that the ray meets nothing.
    pub fn prove<'s>(
        &self,
        pixel: impl Into<UVec2>,
        lend: impl FnOnce(&Texel) -> Option<Lent<'s>>,
        nearest: impl FnOnce(&Ray) -> Option<Nearest<'s>>,
    ) -> Option<Pick<u32>> {
        let pixel = pixel.into();
        let drawn = self
            .covered(pixel)
            .and_then(|texel| Some(Loan::new(texel.object, lend(&texel)?)));
        let ray = self.view.pixel_ray(pixel);
        let from_near_plane = Ray {
            origin: ray.at(self.view.near),
            ..ray
        };
        let found = nearest(&from_near_plane);
        let on_ray = found.map(|found| Loan {
            primitive: found.primitive,
            ..Loan::new(found.object, found.shape)
        });
        let loans = Loans {
            drawn: drawn.as_slice(),
            on_ray: on_ray.as_slice(),
            if_missing: Verdict::Unconfirmed,
        };
        self.resolve_loans(&loans, pixel, Proof::Full)
    }

    /// Resolves the pick at a pixel. If it is refuted but would be confirmed with Y flipped, the reason becomes
    /// `FlippedY`.
    fn resolve_loans(&self, loans: &Loans, pixel: UVec2, proof: Proof) -> Option<Pick<u32>> {
        let mut pick = resolve(loans, self, pixel, proof)?;
        if !pick.verdict.may_drag() && !self.bears_out(loans, pixel, pixel) {
            let rect = self.view.rect;
            let row = (rect.min.y + rect.max.y).checked_sub(pixel.y + 1);
            if row.is_some_and(|row| self.bears_out(loans, pixel, pixel.with_y(row))) {
                pick.verdict = Verdict::Refuted(Reason::FlippedY);
            }
        }
        Some(pick)
    }

    /// Whether the texel at `texel_at` is confirmed by the ray of the pixel `ray_at`.
    fn bears_out(&self, loans: &Loans, texel_at: UVec2, ray_at: UVec2) -> bool {
        let Some(texel) = self.covered(texel_at) else {
            return false;
        };
        let sample = Sample::new(self.view, &self.precision, &[], ray_at);
        let depth = self.view.depth_from_stored(texel.depth.into());
        let named = loans.named(&sample, &texel, depth);
        named.is_ok_and(|named| verdict(&named.contact, depth) == Verdict::Confirmed)
    }

    /// Compares every pixel with a ray cast over all the shapes that were drawn, each with its id. Meant for tests.
    pub fn audit(&self, shapes: &[(u32, Lent)]) -> Audit {
        let loans: Vec<_> = shapes
            .iter()
            .map(|&(object, shape)| Loan {
                hierarchy: Some(shape.hierarchy()),
                ..Loan::new(object, shape)
            })
            .collect();
        let all = Loans {
            drawn: &loans,
            on_ray: &loans,
            if_missing: Verdict::Refuted(Reason::UnknownId),
        };
        audit(&all, self)
    }
}
