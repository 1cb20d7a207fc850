//! The least signed distance between two members, of which at least one has true faces.
//!
//! The facets say where to look: for each pair of faces, at their nearest facets. From there a point slides over one
//! member's true surface, as long as that brings it nearer to the other solid or deeper into it.

use std::cell::Cell;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::gap::between_leaves;
use super::member::Member;
use super::pieces::{Leaf, visit_pairs};

/// A point slides in at most this many steps.
const MAX_STEPS: usize = 100;
/// A step is lengthened or shortened by this factor until it does best.
const STRIDE_FACTOR: f64 = 3.0;

/// A point of each member.
#[derive(Debug, Clone, Copy)]
pub(super) struct Approach {
    pub ends: [DVec3; 2],
    /// It is negative if one end lies inside the other member.
    pub distance: f64,
}

/// The closest approach, or the deepest overlap near the places where the facets meet. `facet_gap` is the distance
/// between the facets, and `deviation` how far the two true surfaces together may lie from them.
pub(super) fn closest(members: [&Member; 2], facet_gap: f64, deviation: f64) -> Option<Approach> {
    let limit = facet_gap + 2.0 * deviation;
    let mut starts = FxHashMap::<[u32; 2], (f64, [DVec3; 2])>::default();
    visit_pairs(members, &Cell::new(limit.next_up()), |own, other| {
        let key = [own, other].map(face_key);
        let least = starts.get(&key).map_or(limit.next_up(), |&(distance, _)| distance);
        if least > 0.0
            && let Some(ends) = between_leaves(own, other, least)
            && ends[0].distance(ends[1]) < least
        {
            starts.insert(key, (ends[0].distance(ends[1]), ends));
        }
    });
    let approaches = starts
        .into_values()
        .filter_map(|(_, ends)| from_both(members, ends, deviation));
    approaches.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// The best that a point reaches on either member, from a start on each. `stride` is the length of the first step.
pub(super) fn from_both([first, second]: [&Member; 2], starts: [DVec3; 2], stride: f64) -> Option<Approach> {
    let on_first = slide(first, second, starts[0], stride)?;
    let on_second = slide(second, first, starts[1], stride)?;
    let [other_end, own_end] = on_second.ends;
    let swapped = Approach {
        ends: [own_end, other_end],
        ..on_second
    };
    Some(if swapped.distance < on_first.distance {
        swapped
    } else {
        on_first
    })
}

/// Tells a leaf's true face from the others of its member. A member without true faces has only one key.
fn face_key(leaf: Leaf) -> u32 {
    match leaf {
        Leaf::Flat(placed, facet, _) => {
            let facet = placed.lazy.sets()[facet.set].true_facet(facet.slot);
            facet.map_or(0, |facet| facet.face.facets.start)
        }
        Leaf::Round(_) | Leaf::Capsule(_) => 0,
    }
}

/// Steepest descent of the signed distance from `host`, over the surface of `guest`.
fn slide(guest: &Member, host: &Member, start: DVec3, mut stride: f64) -> Option<Approach> {
    let approach_at = |point: DVec3| {
        let own = guest.nearest(point, f64::MAX)?;
        let other = host.nearest(own, f64::MAX)?;
        let sign = if host.contains(own) { -1.0 } else { 1.0 };
        Some(Approach {
            ends: [own, other],
            distance: sign * own.distance(other),
        })
    };
    let mut best = approach_at(start)?;
    let rounding = 64.0 * f64::EPSILON * (start.length() + guest.bounds.size().length());
    let longest = guest.bounds.size().length();
    for _ in 0..MAX_STEPS {
        let [own, other] = best.ends;
        let downhill = match best.distance.abs() > rounding {
            true => (other - own) / best.distance,
            false => -host.outward_normal(other)?,
        };
        // Only the part along the guest's surface is of use. At an edge, that is found by trying a short step.
        let probe = guest.nearest(own + downhill * stride, f64::MAX)?;
        let Some(direction) = (probe - own).try_normalize().filter(|_| probe.distance(own) > rounding) else {
            break;
        };
        let gain_at =
            |stride: f64| approach_at(own + direction * stride).filter(|next| next.distance < best.distance - rounding);
        let mut next = gain_at(stride);
        while next.is_none() && stride > rounding.sqrt() * longest.sqrt() {
            stride /= STRIDE_FACTOR;
            next = gain_at(stride);
        }
        let Some(mut next) = next else { break };
        while stride < longest
            && let Some(further) = gain_at(stride * STRIDE_FACTOR).filter(|further| further.distance < next.distance)
        {
            stride *= STRIDE_FACTOR;
            next = further;
        }
        best = next;
    }
    Some(best)
}
