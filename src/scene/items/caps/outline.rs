//! The loops in which a plane cuts a mesh.
//!
//! Each triangle that it crosses gives a segment. Segments join where their ends are equal, which they are to the bit
//! on an edge that two triangles share. The ends that are left lie at T-junctions, cracks or the rim of a sheet. They
//! join nearest first, across no more than a hairline.

use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sheet;
use crate::geometry::Bounds;
use crate::scene::{Item, Slot};

/// The widest crack, as a share of the cut's diagonal.
const HAIRLINE: f64 = 5e-3;
/// An end is compared with at most so many others, which lie nearest to it along one axis.
const MAX_CANDIDATES: usize = 64;
/// A corner that is nearer than this share of their distance to the line between its neighbours is none.
const STRAIGHT: f64 = 1e-6;

pub(super) struct Cut<'a> {
    pub loops: Vec<Loop>,
    /// The item that is cut most, and one of its triangles there.
    pub item: &'a Item,
    pub slot: Slot,
}

pub(super) struct Loop {
    pub corners: Vec<DVec2>,
    /// Whether all its triangles are wound alike, so that its direction tells a body from a hole.
    pub is_oriented: bool,
}

/// End `2 n` is the start of segment `n`, and `2 n + 1` its finish.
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
            // A face that is written twice counts once.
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

/// From where a triangle's outline leaves the kept side to where it comes back. A corner in the plane is not kept.
fn segment(corners: [DVec3; 3], sheet: &Sheet) -> Option<[DVec2; 2]> {
    let heights = corners.map(|corner| sheet.plane.height(corner));
    // Always from the lost end, so that both of an edge's triangles agree.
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

/// Where more than two ends meet, a start takes a finish, and none goes straight back.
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
    // Along no axis, since parts line up on those.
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

/// The chains that close.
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

/// The plane also crosses the seams inside flat faces. Those places are nothing to snap to, and lie off a round cut.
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
    // The same across the place where the loop was entered.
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
