//! A flat face where bodies of one mesh overlap or touch. Another body may bury a part of it, or continue it.

use glam::DVec3;

use super::assembly::Placed;
use crate::geometry::distance::between_flats;
use crate::geometry::{Bounds, Bvh, Primitive};
use crate::scene::Solid;

/// The area and the centre of area of the whole exposed face that these triangles of one body are part of. `None` if no
/// other body comes near that one, or all of the face is buried.
pub(super) fn area_and_center(placed: &Placed, mut triangles: Vec<u32>) -> Option<(f64, DVec3)> {
    let solid = placed.solid();
    let body = solid.body_of(triangles[0]);
    let tolerance = solid.tolerance(body);
    let reach = body.bounds.grown(tolerance);
    let near = solid
        .bodies()
        .iter()
        .filter(|other| other.is_closed && other.bounds.meets(&reach));
    if !body.is_closed || near.count() == 1 {
        return None;
    }
    add_flush_walls(solid, &mut triangles, tolerance);

    let origin = placed.placement.point(body.bounds.center());
    let mut area = 0.0;
    let mut moment = DVec3::ZERO;
    solid.visit_exposed(&triangles, |piece| {
        let piece = placed.triangle(piece);
        let own_area = piece.normal().length() / 2.0;
        area += own_area;
        moment += piece.corners.iter().map(|&corner| corner - origin).sum::<DVec3>() * own_area / 3.0;
    });
    (area > 0.0).then(|| (area, origin + moment / area))
}

/// Adds the walls that lie in the face's plane, face the same way, and are connected to it.
fn add_flush_walls(solid: &Solid, triangles: &mut Vec<u32>, tolerance: f64) {
    let normal = triangles
        .iter()
        .map(|&number| solid.outward(number).normal())
        .sum::<DVec3>()
        .normalize();
    let on_plane = solid.outward(triangles[0]).corners[0];
    let own_body = solid.body_index(triangles[0]);
    let mut candidates = Vec::new();
    solid.walls_near(&solid.closed_bounds, |number| {
        let wall = solid.outward(number);
        let is_in_plane = wall
            .corners
            .iter()
            .all(|&corner| normal.dot(corner - on_plane).abs() <= tolerance);
        if is_in_plane && wall.normal().dot(normal) > 0.0 && solid.body_index(number) != own_body {
            candidates.push(Some(number));
        }
    });
    let bounds_of = |number: u32| Bounds::of(solid.as_written(number).corners).grown(tolerance);
    let (bvh, order) = Bvh::over(&Vec::from_iter(
        candidates.iter().flatten().map(|&number| bounds_of(number)),
    ));
    let primitive = |number: u32| Primitive::Triangle(solid.as_written(number));
    let mut next = 0;
    while let Some(&own) = triangles.get(next) {
        next += 1;
        let reach = bounds_of(own);
        bvh.search(&|bounds| bounds.meets(&reach), &mut |leaves| {
            let touches = |other: &mut u32| {
                let [from, to] = between_flats(&primitive(own), &primitive(*other));
                from.distance(to) <= tolerance
            };
            triangles.extend(candidates[order[leaves.start as usize] as usize].take_if(touches));
        });
    }
}
