//! Regions of the image, as a box or a lasso selects them, and whether an outline reaches into one.
//!
//! A position is inside a polygon if an odd number of its sides cross the horizontal line to the left of it.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, IVec2, UVec2};

use super::{MAX_MOVE, MAX_SECTIONS, PixelRect, Plane, View};
use crate::error::{Result, ensure};

/// A region has one band for each of its corners, up to this many.
const MAX_BANDS: usize = 512;

/// A polygon in the image. It may be concave, cross itself (even-odd), and reach outside the image.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    corners: Vec<DVec2>,
    /// The region is cut into horizontal bands of equal height. Each lists the sides that reach into it, so that a test
    /// reads only the sides nearby.
    bands: Vec<Vec<[DVec2; 2]>>,
    pub(crate) low: DVec2,
    pub(crate) high: DVec2,
}

impl Region {
    /// The pixels from one corner pixel to the opposite one, both included.
    pub fn rect(corner: impl Into<IVec2>, opposite: impl Into<IVec2>) -> Self {
        let corner = corner.into().as_dvec2();
        let opposite = opposite.into().as_dvec2();
        let low = corner.min(opposite);
        let high = corner.max(opposite) + 1.0;
        Self::new(vec![low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y)])
    }

    /// The polygon through these positions. The last one is joined to the first. A pixel is inside if its centre is.
    ///
    /// # Errors
    /// With fewer than three positions, or one that is not finite.
    pub fn lasso(positions: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<Self> {
        let corners: Vec<DVec2> = positions.into_iter().map(Into::into).collect();
        let is_polygon = corners.len() >= 3 && corners.iter().all(|corner| corner.is_finite());
        ensure!(is_polygon, "a lasso needs three finite points or more");
        Ok(Self::new(corners))
    }

    fn new(corners: Vec<DVec2>) -> Self {
        let mut region = Self {
            bands: vec![Vec::new(); corners.len().min(MAX_BANDS)],
            low: corners.iter().copied().fold(DVec2::MAX, DVec2::min),
            high: corners.iter().copied().fold(DVec2::MIN, DVec2::max),
            corners,
        };
        for side @ [a, b] in sides(&region.corners) {
            for band in region.band_at(a.y.min(b.y))..=region.band_at(a.y.max(b.y)) {
                region.bands[band].push(side);
            }
        }
        region
    }

    /// The index of the band at a height, or of the nearest one.
    fn band_at(&self, y: f64) -> usize {
        let share = (y - self.low.y) / (self.high.y - self.low.y);
        ((share * self.bands.len() as f64) as usize).min(self.bands.len() - 1)
    }

    /// Where the region's sides cross a horizontal line.
    fn borders_at(&self, y: f64) -> impl Iterator<Item = f64> + '_ {
        crossings(self.bands[self.band_at(y)].iter().copied(), y)
    }

    /// The region's bounding rectangle of pixels, clipped to `within`.
    pub(crate) fn bounds(&self, within: &PixelRect) -> PixelRect {
        PixelRect::covering(self.low, self.high).intersection(within)
    }

    /// The region's pixels that lie in `within`, row by row.
    pub(crate) fn pixels(&self, within: &PixelRect) -> impl Iterator<Item = UVec2> + use<'_> {
        let rect = self.bounds(within);
        (rect.min.y..rect.max.y).flat_map(move |y| {
            let mut borders: Vec<_> = self.borders_at(f64::from(y) + 0.5).collect();
            borders.sort_by(f64::total_cmp);
            let is_inside = move |x: &u32| borders.partition_point(|&border| border <= f64::from(*x) + 0.5) % 2 == 1;
            (rect.min.x..rect.max.x)
                .filter(is_inside)
                .map(move |x| UVec2::new(x, y))
        })
    }

    pub(super) fn contains(&self, position: DVec2) -> bool {
        self.borders_at(position.y).filter(|&x| x <= position.x).count() % 2 == 1
    }

    /// The sides whose boxes reach into the rectangle from `low` to `high`. A side may come more than once.
    pub(super) fn sides_between(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = [DVec2; 2]> + '_ {
        let bands = self
            .bands
            .get(self.band_at(low.y)..=self.band_at(high.y))
            .unwrap_or_default();
        let reaches_in = move |[a, b]: &[DVec2; 2]| a.min(*b).cmple(high).all() && a.max(*b).cmpge(low).all();
        bands.iter().flatten().copied().filter(reaches_in)
    }

    /// Whether an outline overlaps the region or comes within `margin` of it. The outline is a convex polygon, a
    /// segment or a point.
    fn touches(&self, outline: &[DVec2], margin: f64) -> bool {
        let low = outline.iter().copied().fold(DVec2::MAX, DVec2::min) - margin;
        let high = outline.iter().copied().fold(DVec2::MIN, DVec2::max) + margin;
        let meets_outline =
            |own: [DVec2; 2]| encloses(outline, own[0]) || sides(outline).any(|side| sides_meet(side, own, margin));
        outline.iter().any(|&corner| self.contains(corner)) || self.sides_between(low, high).any(meets_outline)
    }
}

/// Whether a shape reaches into a region of the image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    Yes,
    No,
    /// The shape's outline does not decide it, so its pixels must be tested one by one.
    Unsure,
}

/// A region, with the view that it was drawn on and the section planes.
#[derive(Debug, Clone)]
pub(crate) struct Selector<'a> {
    pub view: &'a View,
    pub region: &'a Region,
    /// The section planes, in view space.
    sections: Vec<Plane>,
}

impl<'a> Selector<'a> {
    pub fn new(view: &'a View, region: &'a Region, sections: &[Plane]) -> Self {
        let sections = sections.iter().map(|plane| view.plane_in_view_space(plane)).collect();
        Self { view, region, sections }
    }

    /// All the planes that clip a shape, in view space: the frustum, grown by `margin` pixels, and the section planes.
    pub(super) fn planes(&self, margin: f64) -> ArrayVec<Plane, { 6 + MAX_SECTIONS }> {
        self.view
            .whole_frustum(margin)
            .into_iter()
            .chain(self.sections.iter().copied())
            .collect()
    }

    /// Whether a view-space point is in the image and in the region, and no near, far or section plane cuts it away.
    #[inline]
    pub(super) fn holds(&self, point: DVec3) -> bool {
        let view = self.view;
        let position = view.position(point);
        (view.near..=view.far).contains(&point.z)
            && position.cmpge(view.rect.min.as_dvec2()).all()
            && position.cmplt(view.rect.max.as_dvec2()).all()
            && self.sections.iter().all(|plane| plane.height(point) >= 0.0)
            && self.region.contains(position)
    }

    /// Whether an outline in the image overlaps the region. The outline is a convex polygon, a segment or a point,
    /// drawn `half_width` pixels to each side.
    pub(super) fn overlap(&self, outline: &[DVec2], half_width: f64) -> Overlap {
        if self.region.touches(outline, half_width) {
            Overlap::Yes
        } else if self.region.touches(outline, half_width + MAX_MOVE) {
            Overlap::Unsure
        } else {
            Overlap::No
        }
    }
}

/// Clamps a fraction of the way along a side to the range 0 to 1. NaN, which a side of zero length gives, becomes 0.
pub(super) fn clamp_share(share: f64) -> f64 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// Whether two sides cross, or the start of one lies within `margin` of the other.
#[inline(always)]
fn sides_meet(first: [DVec2; 2], second: [DVec2; 2], margin: f64) -> bool {
    if separates(first, second) && separates(second, first) {
        return true;
    }
    margin > 0.0 && (distance_to_side(first[0], second) < margin || distance_to_side(second[0], first) < margin)
}

#[inline(always)]
fn distance_to_side(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    let share = clamp_share((point - a).dot(b - a) / (b - a).length_squared());
    point.distance(a.lerp(b, share))
}

/// Whether `c` and `d` lie on opposite sides of the line through `a` and `b`.
fn separates([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + '_ {
    (0..polygon.len()).map(|index| [polygon[index], polygon[(index + 1) % polygon.len()]])
}

/// Where some sides cross a horizontal line.
fn crossings(sides: impl Iterator<Item = [DVec2; 2]>, y: f64) -> impl Iterator<Item = f64> {
    sides
        .filter(move |[a, b]| (a.y <= y) != (b.y <= y))
        .map(move |[a, b]| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
}

fn encloses(polygon: &[DVec2], position: DVec2) -> bool {
    crossings(sides(polygon), position.y)
        .filter(|&x| x <= position.x)
        .count()
        % 2
        == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lassos_bands_give_the_answers_that_all_its_sides_do() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut position = |size: f64| DVec2::new(rng.f64(), rng.f64()) * size;
        for count in [3, 40, 900] {
            let turn = |step: u32| DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(count));
            let corners: Vec<DVec2> = (0..count)
                .map(|step| turn(step) * 40.0 + position(6.0) + 50.0)
                .collect();
            let region = Region::lasso(corners.clone()).unwrap();
            for _ in 0..2000 {
                let start = position(110.0);
                let outline = [start, start + position(8.0), start + position(8.0)];
                let expected = outline.iter().any(|&corner| encloses(&corners, corner))
                    || corners.iter().any(|&corner| encloses(&outline, corner))
                    || sides(&outline).any(|side| sides(&corners).any(|own| sides_meet(side, own, 0.25)));
                assert_eq!(region.touches(&outline, 0.25), expected);
            }
        }
    }
}
