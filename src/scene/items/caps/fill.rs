//! Triangulating a cut's loops. A point is solid if the loops' winding number there is not zero. So a drilled hole
//! stays open, and the bodies of one mesh may touch or lie inside each other.

use glam::DVec2;

use super::outline::Loop;
use crate::geometry::{Bounds, encloses};

/// The most sides of a loop that are tested to decide whether it lies inside another loop.
const SAMPLES: usize = 8;

struct Nested<'a> {
    corners: &'a [DVec2],
    bounds: Bounds,
    /// The winding number just inside this loop.
    winding: i32,
    /// The index of the outer loop of the solid region just inside this loop. `None` if that region is a hole.
    body: Option<usize>,
    holes: Vec<usize>,
}

pub(super) fn triangles(loops: &[Loop]) -> Vec<[DVec2; 3]> {
    let nested = nest(loops);
    let mut triangles = Vec::new();
    let mut indices = Vec::<u32>::new();
    let mut clipper = earcut::Earcut::new();
    for (index, outer) in nested.iter().enumerate() {
        if outer.body != Some(index) {
            continue;
        }
        let mut points = outer.corners.to_vec();
        let mut hole_starts = Vec::new();
        for &hole in &outer.holes {
            hole_starts.push(points.len() as u32);
            points.extend(nested[hole].corners);
        }
        clipper.earcut(points.iter().map(|point| point.to_array()), &hole_starts, &mut indices);
        let (ears, _) = indices.as_chunks::<3>();
        triangles.extend(ears.iter().map(|ear| ear.map(|index| points[index as usize])));
    }
    triangles
}

/// Works out how the loops nest. The result is sorted by decreasing area, so each loop comes after those that enclose
/// it.
fn nest(loops: &[Loop]) -> Vec<Nested<'_>> {
    let mut by_size: Vec<(f64, &Loop)> = loops.iter().map(|each| (signed_area(&each.corners), each)).collect();
    by_size.sort_by(|(a, _), (b, _)| b.abs().total_cmp(&a.abs()));
    let all_are_oriented = loops.iter().all(|each| each.is_oriented);

    let mut nested: Vec<Nested> = Vec::new();
    for (area, Loop { corners, .. }) in by_size {
        let index = nested.len();
        let bounds = Bounds::of(corners.iter().map(|corner| corner.extend(0.0)));
        let holds_it = |outer: &Nested| outer.bounds.union(bounds) == outer.bounds && lies_in(corners, outer.corners);
        let parent = nested.iter().rposition(holds_it);
        let winding_around = parent.map_or(0, |parent| nested[parent].winding);
        let body_around = parent.and_then(|parent| nested[parent].body);
        let winding = if all_are_oriented {
            winding_around + area.signum() as i32
        } else {
            i32::from(winding_around == 0)
        };
        if let Some(body) = body_around.filter(|_| winding == 0) {
            nested[body].holes.push(index);
        }
        nested.push(Nested {
            corners,
            bounds,
            winding,
            body: (winding != 0).then(|| body_around.unwrap_or(index)),
            holes: Vec::new(),
        });
    }
    nested
}

fn signed_area(corners: &[DVec2]) -> f64 {
    let fan = corners
        .windows(2)
        .map(|pair| (pair[0] - corners[0]).perp_dot(pair[1] - corners[0]));
    fan.sum::<f64>() / 2.0
}

/// Whether `inner` lies inside `outer`. This tests the midpoints of sides, since a hole may touch its outline at a
/// corner.
fn lies_in(inner: &[DVec2], outer: &[DVec2]) -> bool {
    let mut sides = inner.windows(2).step_by(inner.len() / SAMPLES + 1);
    sides.all(|side| encloses(outer, side[0].midpoint(side[1])))
}
