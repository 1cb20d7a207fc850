//! The loops in which a plane cuts a mesh.
//!
//! Each triangle that the plane crosses gives a segment. Segments are first joined where their ends are equal: on an
//! edge that two triangles share, the ends are bit-identical. The remaining ends lie at T-junctions, at cracks, or on
//! the boundary of an open surface. These are joined nearest first, across gaps no wider than `HAIRLINE`.

use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sheet;
use crate::geometry::Bounds;
use crate::scene::{Item, Slot};

/// The widest crack that is bridged, as a fraction of the diagonal of the cut's bounding box.
const HAIRLINE: f64 = 5e-3;
/// The most other ends that one end is compared with. Across cracks, these are the next ones along the sort direction.
const MAX_CANDIDATES: usize = 64;
/// A corner counts as collinear, and is dropped, if its distance from the line through its two neighbours is at most
/// this fraction of the distance between them.
const STRAIGHT: f64 = 1e-6;

pub(super) struct Cut<'a> {
    pub loops: Vec<Loop>,
    /// The item with the most cut triangles. `slot` is one of those triangles.
    pub item: &'a Item,
    pub slot: Slot,
}

pub(super) struct Loop {
    pub corners: Vec<DVec2>,
    /// Whether all the loop's triangles have consistent winding, so that its direction tells a body from a hole.
    pub is_oriented: bool,
}

/// The index of a segment's end: `2 * n` is the start of segment `n`, and `2 * n + 1` is its finish.
type End = usize;

pub(super) fn cut<'a>(items: &[&'a Item], sheet: &Sheet) -> Option<Cut<'a>> {
    let mut ends = Vec::new();
    let mut known = FxHashSet::default();
    let mut most = None;
    for &item in items.iter().filter(|item| item.primitives.are_triangles()) {
        let mut slots = Vec::new();
        sheet.crossed(item, |slot| {
            let corners = item.primitives.corners(slot);
            let corners = corners.map(|vertex| item.placement.point(item.primitives.vertices.positions.get(vertex)));
            // A duplicated face counts once.
            if let Some(segment) = segment(corners, sheet)
                && known.insert(segment.map(bits))
            {
                ends.extend(segment);
                slots.push(slot);
            }
        });
        if most.is_none_or(|(count, _, _)| slots.len() > count) && !slots.is_empty() {
            most = Some((slots.len(), item, slots[0]));
        }
    }
    let (_, item, slot) = most?;
    let mut partners = join_equal(&ends);
    join_near(&ends, &mut partners);
    Some(Cut {
        loops: loops(&ends, &partners),
        item,
        slot,
    })
}

fn bits(point: DVec2) -> [u64; 2] {
    // Adding zero turns −0 into 0.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// The segment in which the plane cuts a triangle. It runs from where the triangle's outline leaves the kept side to
/// where it comes back. A corner exactly in the plane counts as cut away.
fn segment(corners: [DVec3; 3], sheet: &Sheet) -> Option<[DVec2; 2]> {
    let heights = corners.map(|corner| sheet.plane.height(corner));
    // Always interpolate from the end that is cut away, so that both triangles on an edge get the same bits.
    let crossing = |kept: usize, lost: usize| {
        let share = heights[lost] / (heights[lost] - heights[kept]);
        sheet.flatten(corners[lost] + (corners[kept] - corners[lost]) * share)
    };
    let mut leaves = None;
    let mut returns = None;
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        match (heights[from] > 0.0, heights[to] > 0.0) {
            (true, false) => leaves = Some(crossing(from, to)),
            (false, true) => returns = Some(crossing(to, from)),
            _ => {}
        }
    }
    (leaves != returns).then_some([leaves?, returns?])
}

fn is_start(end: End) -> bool {
    end.is_multiple_of(2)
}

fn other_end(end: End) -> End {
    end ^ 1
}

/// Pairs up the ends that are at exactly the same position, and returns each end's partner. Where more than two meet, a
/// start is paired with a finish if possible. A segment is never paired with one that leads straight back.
fn join_equal(ends: &[DVec2]) -> Vec<Option<End>> {
    let mut partners = vec![None; ends.len()];
    let mut at_place = FxHashMap::<_, Vec<End>>::default();
    for (end, &point) in ends.iter().enumerate() {
        at_place.entry(bits(point)).or_default().push(end);
    }
    for group in at_place.values() {
        for must_be_opposite in [true, false] {
            for (place, &end) in group.iter().enumerate() {
                let suits = |&&other: &&End| {
                    partners[other].is_none()
                        && ends[other_end(other)] != ends[other_end(end)]
                        && (is_start(other) != is_start(end) || !must_be_opposite)
                };
                if partners[end].is_none()
                    && let Some(&other) = group[place + 1..].iter().take(MAX_CANDIDATES).find(suits)
                {
                    partners[end] = Some(other);
                    partners[other] = Some(end);
                }
            }
        }
    }
    partners
}

fn join_near(ends: &[DVec2], partners: &mut [Option<End>]) {
    let widest = HAIRLINE * Bounds::of(ends.iter().map(|end| end.extend(0.0))).size().length();
    // Sort along a slanted direction, since parts tend to line up on the coordinate axes.
    let along = |end: End| ends[end].dot(DVec2::new(0.8, 0.6));
    let mut loose: Vec<End> = (0..ends.len()).filter(|&end| partners[end].is_none()).collect();
    loose.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    let mut gaps = Vec::new();
    for (place, &end) in loose.iter().enumerate() {
        for &other in loose[place + 1..].iter().take(MAX_CANDIDATES) {
            let gap = ends[end].distance(ends[other]);
            if gap <= widest && other != other_end(end) {
                gaps.push((gap, end, other));
            }
        }
    }
    gaps.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
    for (_, end, other) in gaps {
        if partners[end].is_none() && partners[other].is_none() {
            partners[end] = Some(other);
            partners[other] = Some(end);
        }
    }
}

/// Follows the joined segments, and returns the chains that form closed loops.
fn loops(ends: &[DVec2], partners: &[Option<End>]) -> Vec<Loop> {
    let mut loops = Vec::new();
    let mut is_walked = vec![false; ends.len() / 2];
    for first in (0..ends.len()).step_by(2) {
        let mut corners = Vec::new();
        let mut is_oriented = true;
        let mut next = Some(first);
        while let Some(entered) = next.filter(|&end| !is_walked[end / 2]) {
            is_walked[entered / 2] = true;
            is_oriented &= is_start(entered);
            corners.push(ends[entered]);
            next = partners[other_end(entered)];
        }
        if next == Some(first) {
            let corners = without_straight_corners(&corners);
            if corners.len() >= 3 {
                loops.push(Loop { corners, is_oriented });
            }
        }
    }
    loops
}

/// Removes a loop's collinear corners. They arise where the plane crosses a triangle edge inside a flat face. They are
/// not real corners to snap to, and on a round cut they lie off the circle.
fn without_straight_corners(corners: &[DVec2]) -> Vec<DVec2> {
    let is_straight = |before: DVec2, corner: DVec2, after: DVec2| {
        (corner - before).perp_dot(after - before).abs() <= STRAIGHT * before.distance_squared(after)
    };
    let mut kept: Vec<DVec2> = Vec::new();
    for &corner in corners {
        while let [.., before, last] = kept[..]
            && is_straight(before, last, corner)
        {
            kept.pop();
        }
        kept.push(corner);
    }
    // Also remove collinear corners where the end of the list wraps around to its start.
    let mut kept = &kept[..];
    while let [first, second, .., before, last] = *kept {
        if is_straight(before, last, first) {
            kept = &kept[..kept.len() - 1];
        } else if is_straight(last, first, second) {
            kept = &kept[1..];
        } else {
            break;
        }
    }
    kept.to_vec()
}
