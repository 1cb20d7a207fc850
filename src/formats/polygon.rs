//! Polygons to triangles.

use glam::DVec3;

/// Adds a polygon's triangles: a fan from its first corner if it is convex, and its ears if not.
pub(super) fn triangulate(corners: &[u32], position: impl Fn(u32) -> DVec3, triangles: &mut Vec<[u32; 3]>) {
    let fan = (2..corners.len()).map(|blade| [corners[0], corners[blade - 1], corners[blade]]);
    if corners.len() <= 3 {
        return triangles.extend(fan);
    }
    let points: Vec<_> = corners
        .iter()
        .map(|&corner| position(corner) - position(corners[0]))
        .collect();
    let normal: DVec3 = points.windows(2).map(|pair| pair[0].cross(pair[1])).sum();
    // The fan covers the polygon exactly if none of its blades folds back.
    let Some(normal) = normal
        .try_normalize()
        .filter(|normal| points.windows(2).any(|pair| pair[0].cross(pair[1]).dot(*normal) < 0.0))
    else {
        return triangles.extend(fan);
    };
    let ((u, v), mut ears) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(u), point.dot(v)]), &[], &mut ears);
    triangles.extend(
        ears.as_chunks::<3>()
            .0
            .iter()
            .map(|ear| ear.map(|corner| corners[corner as usize])),
    );
}
