//! From a texel to a verdict, and its proof. Every pick passes through here, a scene's and a host's alike.
//!
//! 1. **Confirm.** The pixel's ray is tested against the primitive that the texel names. The ray must hit that
//!    primitive, or nearly hit it, at the depth that the GPU wrote.
//! 2. **Prove.** The ray is cast through the scene up to that point, to find what it really hits first. If that is
//!    something else, the pick depends on why the GPU did not name it:
//!
//! | What the ray hits first is | The pick names |
//! | --- | --- |
//! | too close in depth for the buffer to tell | what the ray hits first, confirmed |
//! | a sliver or an outline, which the rasteriser may miss | what was drawn, as `edge` |
//! | something that should have been drawn | what was drawn, refuted |
//!
//! The GPU draws the facets of a STEP solid. The facet is confirmed as any triangle is, and the pick and its proof then
//! move to the true faces. What should have been drawn is judged on the facets, so a difference between the two is `edge`.
//!
//! An empty pixel is proved too. It is a miss only if the ray meets nothing. Otherwise the pick names what the ray
//! meets, as `edge` if the rasteriser may miss that, and as refuted if it should have been drawn.

use glam::{DVec3, UVec2};

use crate::geometry::{Contact, Fit, Misfit, Plane, Sample, SurfacePoint};
use crate::query::{Hit, IdImage, Pick, Reason, Texel, Verdict};

/// A margin for f64's roundings in the analytic point and the depth point, as a fraction of their coordinates.
const POINT_ROUNDING: f64 = 4.0 * f64::EPSILON;

/// Whether a pick goes on to show that nothing is nearer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Proof {
    Full,
    Skipped,
}

/// A place that a pick may name.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate<O> {
    pub hit: Hit<O>,
    pub contact: Contact,
}

/// A texel whose surface can't be tested, such as one with an unknown id, and the verdict that its pick gets.
pub(crate) struct Untested<O> {
    pub object: O,
    pub primitive: Option<u32>,
    pub verdict: Verdict,
}

/// What a ray meets first.
#[expect(clippy::large_enum_variant, reason = "it lives on the stack for one pick")]
pub(crate) enum First<O> {
    /// The place that was drawn.
    Drawn,
    Other(Obstacle<O>),
    Nothing,
}

/// Something on the ray that the GPU did not name.
pub(crate) struct Obstacle<O> {
    pub candidate: Candidate<O>,
    /// Whether the rasteriser may have left the obstacle out, because the ray hits it near an outline or a cut.
    pub is_marginal: bool,
}

/// The surfaces behind an id image, as they were when it was drawn.
pub(crate) trait Surfaces {
    type Object: Copy + PartialEq;

    fn sections(&self) -> &[Plane];

    /// The place on the primitive that a texel names. If the ray just misses the texel's triangle, the place may be on
    /// a neighbouring triangle.
    fn named(
        &self,
        sample: &Sample,
        texel: &Texel,
        depth: f64,
    ) -> Result<Candidate<Self::Object>, Untested<Self::Object>>;

    /// What the pixel's ray meets first, up to a view depth.
    fn first(&self, sample: &Sample, drawn: Option<&Candidate<Self::Object>>, limit: f64) -> First<Self::Object>;

    /// Whether every rasteriser would have drawn something at the pixel, in front of the view depth `depth`.
    fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool;
}

/// A pick, with the extra information that the audit counts.
pub(super) struct Resolved<O> {
    pub pick: Pick<O>,
    /// Whether the ray chose the pick's surface over the drawn one, which the depth buffer can't tell apart from it.
    pub is_tie: bool,
}

/// The pick at a pixel of an id image, or `None` for a miss.
#[inline]
pub(crate) fn resolve<S: Surfaces>(surfaces: &S, ids: &IdImage, pixel: UVec2, proof: Proof) -> Option<Pick<S::Object>> {
    resolve_with_tie(surfaces, ids, pixel, proof).map(|resolved| resolved.pick)
}

#[inline(always)]
pub(super) fn resolve_with_tie<S: Surfaces>(
    surfaces: &S,
    ids: &IdImage,
    pixel: UVec2,
    proof: Proof,
) -> Option<Resolved<S::Object>> {
    let texel = ids.texel(pixel)?;
    let sample = Sample::new(ids.view, &ids.precision, surfaces.sections(), pixel);
    if texel.object == 0 {
        return match proof {
            Proof::Full => prove_miss(surfaces, &sample),
            Proof::Skipped => None,
        };
    }
    let depth = ids.view.depth_from_stored(texel.depth.into());
    let drawn = match surfaces.named(&sample, &texel, depth) {
        Ok(drawn) => drawn,
        Err(untested) => {
            return Some(Resolved {
                pick: from_depth_alone(&sample, depth, untested),
                is_tie: false,
            });
        }
    };
    let pick = confirm(&sample, &drawn, depth);
    Some(match proof {
        Proof::Full => prove(surfaces, &sample, pick, &drawn, depth),
        Proof::Skipped => Resolved { pick, is_tie: false },
    })
}

/// Casts the ray of a pixel that the GPU left empty. Returns `None` if it meets nothing.
fn prove_miss<S: Surfaces>(surfaces: &S, sample: &Sample) -> Option<Resolved<S::Object>> {
    let First::Other(Obstacle { candidate, .. }) = surfaces.first(sample, None, f64::MAX) else {
        return None;
    };
    let verdict = if surfaces.must_be_drawn(sample, f64::MAX) {
        Verdict::Refuted(Reason::NotDrawn)
    } else {
        Verdict::Edge
    };
    let pick = Pick {
        hit: candidate.hit,
        is_drawn: false,
        depth_point: candidate.hit.point,
        depth_bound: 0.0,
        verdict,
        nearest: Some(true),
        nearer: None,
        cursor: sample.pixel,
    };
    Some(Resolved { pick, is_tie: false })
}

/// Casts the pixel's ray through the whole scene, up to the place that was drawn, to see what it meets first.
#[inline(always)]
fn prove<S: Surfaces>(
    surfaces: &S,
    sample: &Sample,
    mut pick: Pick<S::Object>,
    drawn: &Candidate<S::Object>,
    depth: f64,
) -> Resolved<S::Object> {
    let is_refuted = matches!(pick.verdict, Verdict::Refuted(_));
    // Unless the pick is refuted, trace a little past the drawn point, where a tie may lie.
    let limit = if is_refuted {
        drawn.contact.depth
    } else {
        drawn.contact.depth.max(depth) + drawn.contact.slack
    };
    pick.nearest = Some(true);
    match surfaces.first(sample, Some(drawn), limit) {
        First::Drawn => {}
        // The ray grazes the drawn surface so flatly that f64 can't say which side it meets.
        First::Nothing if pick.verdict == Verdict::Confirmed => pick.verdict = Verdict::Edge,
        First::Nothing => {}
        First::Other(other) if is_refuted => pick.set_nearer(other.candidate.hit),
        First::Other(other) => return settle(surfaces, sample, pick, drawn, &other, depth),
    }
    Resolved { pick, is_tie: false }
}

/// Makes the pick for a candidate, with the verdict from comparing it with the view depth that the GPU wrote.
#[inline(always)]
fn confirm<O: Copy>(sample: &Sample, candidate: &Candidate<O>, depth: f64) -> Pick<O> {
    let contact = &candidate.contact;
    let along_ray = contact.slack * sample.ray.direction.length();
    let across_ray = contact.point.distance(sample.ray.at(contact.depth));
    let rounding = POINT_ROUNDING * contact.point.abs().element_sum();
    Pick {
        hit: candidate.hit,
        is_drawn: true,
        depth_point: sample.ray.at(depth),
        depth_bound: (along_ray + across_ray + rounding).min(f64::MAX),
        verdict: verdict(contact, depth),
        nearest: None,
        nearer: None,
        cursor: sample.pixel,
    }
}

#[inline]
pub(crate) fn verdict(contact: &Contact, depth: f64) -> Verdict {
    match contact.fit {
        Fit::Off(Misfit::Missed) => Verdict::Refuted(Reason::Missed),
        Fit::Off(Misfit::BackFace) => Verdict::Refuted(Reason::BackFace),
        Fit::Off(Misfit::CutAway) => Verdict::Refuted(Reason::CutAway),
        _ if !contact.allows(depth) => Verdict::Refuted(Reason::Depth),
        Fit::On => Verdict::Confirmed,
        Fit::Near => Verdict::Edge,
    }
}

#[cold]
fn from_depth_alone<O: Copy>(sample: &Sample, depth: f64, untested: Untested<O>) -> Pick<O> {
    let place = SurfacePoint {
        point: sample.ray.at(depth),
        normal: sample.ray.direction,
    };
    let hit = Hit {
        primitive: untested.primitive,
        normal: DVec3::ZERO,
        ..Hit::new(untested.object, place, &sample.ray, Some(sample.pixel))
    };
    let candidate = Candidate {
        hit,
        contact: sample.surface(depth, sample.ray.direction),
    };
    Pick {
        verdict: untested.verdict,
        ..confirm(sample, &candidate, depth)
    }
}

/// Decides between the place that was drawn and another that the ray meets first.
#[cold]
fn settle<S: Surfaces>(
    surfaces: &S,
    sample: &Sample,
    mut pick: Pick<S::Object>,
    drawn: &Candidate<S::Object>,
    other: &Obstacle<S::Object>,
    depth: f64,
) -> Resolved<S::Object> {
    let Candidate { hit, contact } = other.candidate;
    if contact.depth < depth && surfaces.must_be_drawn(sample, depth) {
        pick.verdict = Verdict::Refuted(Reason::Occluded);
        pick.set_nearer(hit);
        return Resolved { pick, is_tie: false };
    }

    // A sliver seen edge-on has a huge slack. Limit it, or the sliver would tie with everything behind it.
    let blur = if other.is_marginal {
        contact.slack.min(drawn.contact.slack)
    } else {
        contact.slack
    };
    let nearest_tie = drawn.contact.depth.min(depth) - blur;
    let farthest_tie = drawn.contact.depth.max(depth) + blur;
    if (nearest_tie..=farthest_tie).contains(&contact.depth) {
        let winner = Candidate {
            hit,
            contact: contact.in_place_of(&drawn.contact),
        };
        let pick = Pick {
            nearest: Some(true),
            ..confirm(sample, &winner, depth)
        };
        return Resolved {
            pick,
            is_tie: !is_same_place(drawn, other),
        };
    }

    pick.verdict = Verdict::Edge;
    if contact.depth < drawn.contact.depth {
        pick.set_nearer(hit);
    }
    Resolved { pick, is_tie: false }
}

/// Whether two tied hits are really the same place: on an edge that one object's triangles share, or on a duplicated
/// face.
fn is_same_place<O: PartialEq>(drawn: &Candidate<O>, other: &Obstacle<O>) -> bool {
    /// Depths within this fraction count as equal. It is well above f64's rounding, and well below f32's.
    const EXACT: f64 = 1e-12;
    let Candidate { hit, contact } = &other.candidate;
    let is_exact = (contact.depth - drawn.contact.depth).abs() <= EXACT * contact.depth.abs();
    hit.object == drawn.hit.object && (other.is_marginal || is_exact)
}
