//! Comparing a whole id image with the ray cast, pixel by pixel.
//!
//! Each pixel is judged by its proved pick, so the audit has exactly the same tolerances as a pick.

use glam::UVec2;
use rayon::prelude::*;

use super::resolve::{Proof, Resolved, Surfaces, resolve_with_tie};
use crate::geometry::{PixelRect, View};
use crate::query::{IdImage, Pick, Verdict};

/// How the ID buffer and the ray cast compare at one pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// The ID buffer and the ray both see nothing.
    Background,
    /// Both see the same place: the same primitive, or one that shares an edge with it there, at the same depth.
    Object,
    /// The two differ, but only within the sub-pixel precision, at a tie in depth, or within the texture filter's
    /// precision at an alpha cut-out.
    Edge,
    /// The two differ by more than the device's precision explains, or the pick is refuted.
    Disagree,
}

/// How the ID buffer and the ray cast compare over an image. `agree + edge + disagree = pixels`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// How many pixels were compared.
    pub pixels: usize,
    /// How many of the compared pixels the GPU covered.
    pub hits: usize,
    /// How many pixels are [`Agreement::Background`] or [`Agreement::Object`].
    pub agree: usize,
    /// How many pixels are [`Agreement::Edge`].
    pub edge: usize,
    /// How many of the `edge` pixels are ties: the ray hits another surface first, too close in depth for the depth
    /// buffer to tell apart. A pick there names the surface that the ray hits first.
    pub ties: usize,
    /// How many pixels are [`Agreement::Disagree`].
    pub disagree: usize,
    /// The median relative depth error: the distance from the depth point to the analytic point, divided by the hit's
    /// distance. Only pixels where the ID buffer and the ray see the same place on a surface count.
    pub depth_error_median: f64,
    /// The largest relative depth error: the distance from the depth point to the analytic point, divided by the hit's
    /// distance.
    pub depth_error_max: f64,
    /// The median of the distance from the depth point to the analytic point, as a fraction of the pick's
    /// `depth_bound`.
    pub bound_used_median: f64,
    /// The largest distance from the depth point to the analytic point, as a fraction of the pick's `depth_bound`.
    pub bound_used_max: f64,
    /// The rectangle of pixels that was compared.
    pub rect: PixelRect,
    /// Each pixel's result, row by row.
    pub map: Vec<Agreement>,
}

impl Audit {
    /// The map as an sRGB picture with four bytes a pixel: dark and grey agree, amber is edge, and red disagrees.
    pub(crate) fn picture(&self) -> Vec<u8> {
        let color = |agreement: &Agreement| match agreement {
            Agreement::Background => [22, 24, 29, 255],
            Agreement::Object => [78, 86, 98, 255],
            Agreement::Edge => [255, 196, 61, 255],
            Agreement::Disagree => [255, 45, 60, 255],
        };
        self.map.iter().flat_map(color).collect()
    }
}

/// The result at one pixel.
struct Finding {
    agreement: Agreement,
    is_tie: bool,
    gap: Option<Gap>,
}

/// The distance from the depth point to the analytic point, relative to the hit's distance and to the error bound.
#[derive(Clone, Copy)]
struct Gap {
    over_distance: f32,
    over_bound: f32,
}

impl Gap {
    /// Returns `None` on a line or point, where the gap is mostly sideways and so is not a depth error.
    fn of<O>(pick: &Pick<O>, view: &View) -> Option<Self> {
        let gap = pick.depth_point.distance(pick.hit.point);
        (!pick.hit.is_wide).then(|| Self {
            over_distance: (gap / pick.hit.distance.abs().max(view.pixel_pitch)) as f32,
            over_bound: (gap / pick.depth_bound) as f32,
        })
    }
}

fn compare<S: Surfaces>(
    surfaces: &S,
    ids: &IdImage,
    pixel: UVec2,
    observe: impl Fn(Option<&Pick<S::Object>>),
) -> Finding {
    let resolved = resolve_with_tie(surfaces, ids, pixel, Proof::Full);
    observe(resolved.as_ref().map(|resolved| &resolved.pick));
    let Some(Resolved { pick, is_tie }) = resolved else {
        return Finding {
            agreement: Agreement::Background,
            is_tie: false,
            gap: None,
        };
    };
    let agreement = match pick.verdict {
        Verdict::Confirmed if !is_tie => Agreement::Object,
        Verdict::Confirmed | Verdict::Edge => Agreement::Edge,
        Verdict::Refuted(_) | Verdict::Unconfirmed => Agreement::Disagree,
    };
    let gap = if agreement == Agreement::Object {
        Gap::of(&pick, ids.view)
    } else {
        None
    };
    Finding {
        agreement,
        is_tie: is_tie && agreement == Agreement::Edge,
        gap,
    }
}

/// Compares every pixel of an id image with the ray cast.
pub(crate) fn audit(surfaces: &(impl Surfaces + Sync), ids: &IdImage) -> Audit {
    audit_observed(surfaces, ids, |_, _| {})
}

/// Compares every pixel of an id image with the ray cast, and calls `observe` with each pixel's pick.
pub(crate) fn audit_observed<S: Surfaces + Sync>(
    surfaces: &S,
    ids: &IdImage,
    observe: impl Fn(UVec2, Option<&Pick<S::Object>>) + Sync,
) -> Audit {
    let rect = ids.rect.intersection(&ids.view.rect);
    let compare_row = |y| {
        rect.row(y)
            .pixels()
            .map(|pixel| compare(surfaces, ids, pixel, |pick| observe(pixel, pick)))
    };
    let findings: Vec<Finding> = (rect.min.y..rect.max.y)
        .into_par_iter()
        .flat_map_iter(compare_row)
        .collect();
    let count = |agreement| findings.iter().filter(|finding| finding.agreement == agreement).count();
    let gaps = || findings.iter().filter_map(|finding| finding.gap);
    let depth_error = Spread::of(gaps().map(|gap| gap.over_distance).collect());
    let bound_used = Spread::of(gaps().map(|gap| gap.over_bound).collect());
    Audit {
        pixels: findings.len(),
        hits: rect.pixels().filter_map(|pixel| ids.covered(pixel)).count(),
        agree: count(Agreement::Background) + count(Agreement::Object),
        edge: count(Agreement::Edge),
        ties: findings.iter().filter(|finding| finding.is_tie).count(),
        disagree: count(Agreement::Disagree),
        depth_error_median: depth_error.median,
        depth_error_max: depth_error.max,
        bound_used_median: bound_used.median,
        bound_used_max: bound_used.max,
        rect,
        map: findings.iter().map(|finding| finding.agreement).collect(),
    }
}

/// The median and maximum of some values. Both are 0 if there are no values.
#[derive(Default)]
struct Spread {
    median: f64,
    max: f64,
}

impl Spread {
    fn of(mut values: Vec<f32>) -> Self {
        if values.is_empty() {
            return Self::default();
        }
        let max = values.iter().copied().fold(0.0, f32::max);
        let middle = values.len() / 2;
        let (_, &mut median, _) = values.select_nth_unstable_by(middle, f32::total_cmp);
        Self {
            median: median.into(),
            max: max.into(),
        }
    }
}
