//! Snaps obey the same visibility as picks.

use truepick::glam::{DAffine3, DVec3};
use truepick::{Hit, Node, Plane, Query, Scene, Shape, Snap, Verdict};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, square, view};

/// The point that both methods snap to, if they do.
#[track_caller]
fn snapped(scene: &Scene, pixel: [u32; 2], snap: Snap) -> Option<DVec3> {
    let pick = picker()
        .query(scene, &view(), Query::at(pixel).radius(8.0).snap(snap))
        .unwrap()
        .unwrap();
    let cast = scene
        .cast_query(&view(), Query::at(pixel).radius(8.0).snap(snap))
        .unwrap()
        .unwrap();
    assert_eq!((pick.verdict, pick.nearest), (Verdict::Confirmed, Some(true)));
    assert!(pick.depth_point.distance(pick.hit.point) <= pick.depth_bound);
    let point = |hit: Hit| hit.snap.map(|_| hit.point);
    assert_eq!(point(pick.hit), point(cast));
    point(cast)
}

fn mesh(positions: &[[f64; 2]], triangles: &[[u32; 3]]) -> Node {
    Node::default().shape(Shape::mesh(positions.iter().map(|&[x, y]| [x, y, 0.0]), triangles).unwrap())
}

/// Dots so close that nothing shows between them, with none at the centre.
fn wall_of_dots(z: f64) -> impl Iterator<Item = [f64; 3]> {
    (0..900).map(move |k| [(f64::from(k % 30) - 14.5) * 0.08, (f64::from(k / 30) - 14.5) * 0.08, z])
}

#[test]
fn a_cloud_hides_its_own_far_points_and_a_meshs_corner() {
    let cloud = Shape::points(wall_of_dots(0.0).chain([[0.0, 0.0, -0.05]]), 3.0).unwrap();
    let (scene, _) = scene_of([Node::default().shape(cloud), square("tile", 2.0, [2.0, 2.0, -2.0])]);
    assert_eq!(snapped(&scene, CENTRE, Snap::Vertex).unwrap().z, 0.0);
}

#[test]
fn a_seam_inside_a_flat_face_is_no_edge() {
    // The right half's two pieces meet the left half's side at a T-junction.
    let corners = [[-3.0, 0.0], [0.0, -3.0], [0.0, 3.0], [0.0, 0.0], [3.0, 0.0]];
    for mirror in [1.0, -1.0] {
        let face = mesh(&corners, &[[0, 1, 2], [1, 4, 3], [3, 2, 4]]);
        let (scene, _) = scene_of([face.transform(DAffine3::from_scale(DVec3::new(mirror, 1.0, 1.0)))]);
        assert_eq!(snapped(&scene, [103, 109], Snap::Edge), None);
        assert_near(snapped(&scene, [113, 113], Snap::Edge).unwrap(), [1.5, -1.5, 0.0]);
    }
}

#[test]
fn a_sheet_that_is_written_twice_has_its_outline() {
    for second in [[0, 1, 2], [2, 1, 0]] {
        let (scene, _) = scene_of([mesh(&[[-3.0, -3.0], [3.0, -3.0], [3.0, 3.0]], &[[0, 1, 2], second])]);
        assert_near(snapped(&scene, [126, 110], Snap::Edge).unwrap(), [3.0, -1.0, 0.0]);
    }
}

#[test]
fn a_partly_hidden_or_cut_edge_gives_its_nearest_visible_point() {
    // The post's left edge is x = 0. The ball's outline crosses it at about y = 0.3.
    let (mut scene, [_, cover]) = scene_of([
        square("post", 2.0, [2.0, 0.0, 0.0]),
        ball("cover", 0.7, [0.0, -0.45, 1.0]),
    ]);
    let sight = DVec3::new(0.0, -0.45, -9.0);
    let emerges = 10.0 * ((0.7 / sight.length()).asin() - (0.45f64 / 9.0).atan()).tan();
    assert!(
        snapped(&scene, CENTRE, Snap::Edge)
            .unwrap()
            .distance(DVec3::Y * emerges)
            < 1e-3
    );
    scene.remove(cover).unwrap();
    scene
        .set_sections(&[Plane {
            normal: DVec3::Y,
            offset: -0.42,
        }])
        .unwrap();
    assert!(snapped(&scene, CENTRE, Snap::Edge).unwrap().distance(DVec3::Y * 0.42) < 1e-3);
}
