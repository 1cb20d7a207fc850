//! The loops in which a plane cuts a solid's closed bodies.
//!
//! Each wall that the plane crosses gives a segment, with the inside on its left. Segments are first joined where one
//! ends exactly where another starts, as on an edge that two triangles share. The remaining ends lie at T-junctions,
//! cracks and small holes. The body is known to be closed, so they are all joined, nearest first.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::Sheet;
use crate::geometry::{Bounds, Bvh, Placement};
use crate::scene::{Facet, Solid, position_bits};

/// A corner counts as collinear, and is dropped, if its distance from the line through its two neighbours is at most
/// this fraction of the distance between them.
const STRAIGHT: f64 = 1e-6;

pub(super) struct Cut {
    pub loops: Vec<Vec<DVec2>>,
    /// A triangle that is cut, from the set with the most of them.
    pub facet: Facet,
}

pub(super) fn cut(solid: &Solid, placement: &Placement, sheet: &Sheet) -> Option<Cut> {
    let mut segments = Vec::new();
    let mut most: Option<(usize, Facet)> = None;
    for (set, primitives) in solid.sets.iter().enumerate() {
        let count_before = segments.len();
        let mut last = None;
        sheet.crossed(primitives, placement, |slot| {
            let Some(wall) = solid.wall(Facet { set, slot }) else {
                return;
            };
            let mut corners = solid.outward(wall).corners.map(|corner| placement.point(corner));
            if placement.mirrored {
                corners.swap(1, 2);
            }
            if let Some(ends) = segment(corners, sheet) {
                segments.push((solid.body_index(wall), ends));
                last = Some(Facet { set, slot });
            }
        });
        let count = segments.len() - count_before;
        if most.is_none_or(|(greatest, _)| count > greatest) {
            most = last.map(|facet| (count, facet));
        }
    }
    segments.sort_by_key(|&(body, _)| body);
    let of_body = |segments: &[(usize, [DVec2; 2])]| loops(&Vec::from_iter(segments.iter().map(|&(_, ends)| ends)));
    Some(Cut {
        facet: most?.1,
        loops: segments.chunk_by(|a, b| a.0 == b.0).flat_map(of_body).collect(),
    })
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

/// Joins one body's segments into loops.
fn loops(segments: &[[DVec2; 2]]) -> Vec<Vec<DVec2>> {
    let key = |point: DVec2| position_bits(point.extend(0.0));
    let mut starting_at = FxHashMap::<_, Vec<usize>>::default();
    for (index, &[start, _]) in segments.iter().enumerate() {
        starting_at.entry(key(start)).or_default().push(index);
    }
    let follower = |&[_, end]: &[DVec2; 2]| starting_at.get_mut(&key(end))?.pop();
    let mut next: Vec<Option<usize>> = segments.iter().map(follower).collect();
    let mut loose_starts: Vec<usize> = starting_at.into_values().flatten().collect();
    loose_starts.sort_unstable();
    bridge(segments, &mut next, loose_starts);

    let mut loops = Vec::new();
    for first in 0..segments.len() {
        let mut corners = Vec::new();
        let mut index = first;
        while let Some(follower) = next[index].take() {
            let [start, end] = segments[index];
            corners.push(start);
            corners.extend(Some(end).filter(|&end| end != segments[follower][0]));
            index = follower;
        }
        loops.push(without_straight_corners(&corners));
    }
    loops.retain(|corners| corners.len() >= 3);
    loops
}

/// Gives each segment that has no follower one of the segments that follow none. There are as many of each.
fn bridge(segments: &[[DVec2; 2]], next: &mut [Option<usize>], mut loose_starts: Vec<usize>) {
    while !loose_starts.is_empty() {
        let start = |&index: &usize| Bounds::of([segments[index][0].extend(0.0)]);
        let (bvh, order) = Bvh::over(&Vec::from_iter(loose_starts.iter().map(start)));
        let mut gaps = Vec::new();
        for index in (0..segments.len()).filter(|&index| next[index].is_none()) {
            let end = segments[index][1];
            let mut nearest = (f64::MAX, 0);
            bvh.nearest(end.extend(0.0), DVec3::ONE, f64::MAX, |leaves, _| {
                let place = order[leaves.start as usize] as usize;
                let gap = end.distance(segments[loose_starts[place]][0]);
                nearest = if gap < nearest.0 { (gap, place) } else { nearest };
                nearest.0
            });
            gaps.push((nearest, index));
        }
        // Where two ends want the same start, the nearer gets it, and the other tries again in the next round.
        gaps.sort_by(|((a, _), _), ((b, _), _)| a.total_cmp(b));
        let mut unclaimed: Vec<Option<usize>> = loose_starts.into_iter().map(Some).collect();
        for ((_, place), index) in gaps {
            next[index] = unclaimed[place].take();
        }
        loose_starts = unclaimed.into_iter().flatten().collect();
    }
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
