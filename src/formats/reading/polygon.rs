//! Polygons to triangles, for the formats whose faces may have any number of corners.

use glam::DVec3;

/// Triangulates a polygon into `triangles`: as a fan from its first corner if that covers it exactly, as it does any
/// convex polygon, and otherwise by ear clipping.
pub(crate) fn triangulate(corners: &[u32], position: impl Fn(u32) -> DVec3, triangles: &mut Vec<[u32; 3]>) {
    if corners.len() > 3 {
        let origin = position(corners[0]);
        let points: Vec<_> = corners.iter().map(|&corner| position(corner) - origin).collect();
        let fan_normals = points.windows(2).map(|pair| pair[0].cross(pair[1]));
        // The fan covers the polygon exactly if none of its triangles folds back.
        if let Some(normal) = fan_normals.clone().sum::<DVec3>().try_normalize()
            && fan_normals.clone().any(|fan_normal| fan_normal.dot(normal) < 0.0)
        {
            add_ears(corners, &points, normal, triangles);
            return;
        }
    }
    for last in 2..corners.len() {
        triangles.push([corners[0], corners[last - 1], corners[last]]);
    }
}

/// Ear clipping, in the polygon's own plane.
fn add_ears(corners: &[u32], points: &[DVec3], normal: DVec3, triangles: &mut Vec<[u32; 3]>) {
    let (u, v) = normal.any_orthonormal_pair();
    let flat_points = points.iter().map(|point| [point.dot(u), point.dot(v)]);
    let mut indices = Vec::<u32>::new();
    earcut::Earcut::new().earcut(flat_points, &[], &mut indices);
    let (ears, _) = indices.as_chunks::<3>();
    for ear in ears {
        triangles.push(ear.map(|index| corners[index as usize]));
    }
}

/// Cuts a list of corners into consecutive polygons of these sizes.
pub(crate) fn split<'a>(mut corners: &'a [u32], sizes: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    sizes.iter().filter_map(move |&size| corners.split_off(..size as usize))
}
