//! Calibrated cameras, and views to and from matrices.

use truepick::glam::{DMat3, DMat4, DQuat, DVec2, DVec3, Mat4};
use truepick::{Api, Bounds, Camera, DepthRange, Intrinsics, Projection, Verdict, View, Viewport};

use crate::support::device::picker;
use crate::support::paper::{scene_of, square};

const SIZE: [u32; 2] = [320, 240];
const SURVEY: DVec3 = DVec3::new(512_345.678, 5_412_345.678, 321.0);

fn lens() -> Intrinsics {
    Intrinsics::new(310.5, 290.0, 100.25, 140.75)
}

/// It sees `place` a little off its axis, 8 away.
fn pose(place: DVec3) -> DMat4 {
    let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.2));
    DMat4::from_rotation_translation(rotation, DVec3::new(0.2, -0.1, 8.0) - rotation * place)
}

/// OpenCV's formula.
fn project(pose: DMat4, point: DVec3) -> DVec2 {
    let DVec3 { x, y, z } = pose.transform_point3(point);
    DVec2::new(lens().fx * x / z + lens().cx, lens().fy * y / z + lens().cy)
}

#[test]
fn a_pose_is_used_as_it_is_written_also_when_rounded_and_far_from_the_origin() {
    let rounded = DMat4::from_cols_array(&pose(DVec3::ZERO).to_cols_array().map(|it| (it * 1e4).round() / 1e4));
    for (place, pose) in [(DVec3::ZERO, rounded), (SURVEY, pose(SURVEY))] {
        let (scene, _) = scene_of([square("wall", 90.0, place.into())]);
        let camera = Camera::calibrated(lens(), pose).unwrap();
        let view = camera.view(SIZE).unwrap();
        let tolerance = 16.0 * f64::EPSILON * (place.length() + 8.0) * lens().fx / 4.0;
        let mut picker = picker();
        for pixel in [[0, 0], [319, 0], [160, 120], [319, 239]] {
            let pick = picker.pick(&scene, &view, pixel).unwrap().unwrap();
            assert_eq!(pick.verdict, Verdict::Confirmed);
            let miss = project(pose, pick.hit.point).distance(pixel.map(f64::from).into());
            assert!(miss < tolerance, "{miss} pixels off at {pixel:?}");
        }
        assert_eq!(picker.validate(&scene, &view).unwrap().disagree, 0);
        assert!(camera.camera_from_world().abs_diff_eq(pose, tolerance));
    }
}

#[test]
fn what_is_no_pose_or_no_lens_is_refused_by_name() {
    let good = pose(DVec3::ZERO);
    for (pose, words) in [
        (good.transpose(), "row-major"),
        (good * DMat4::from_scale(DVec3::splat(2.0)), "scale"),
        (good * DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)), "mirrors"),
        (DMat4::NAN, "finite"),
    ] {
        assert!(
            Camera::calibrated(lens(), pose)
                .unwrap_err()
                .to_string()
                .contains(words)
        );
    }
    assert!(Camera::calibrated(Intrinsics::new(0.0, 1.0, 0.0, 0.0), good).is_err());
    let rows = DMat3::from_cols_array(&[310.5, 0.0, 100.25, 0.0, 290.0, 140.75, 0.0, 0.0, 1.0]);
    assert_eq!(Intrinsics::from_matrix(rows.transpose()), Ok(lens()));
    assert!(Intrinsics::from_matrix(rows).is_err());

    let view = Camera::new([1.0, 2.0, 8.0], [0.0; 3])
        .near(0.1)
        .far(50.0)
        .view(SIZE)
        .unwrap();
    let pose = view.view_from_world().as_mat4();
    let projection = view
        .clip_from_view(Api::Vulkan, DepthRange::Standard)
        .unwrap()
        .as_mat4();
    for matrices in [[pose.transpose(), projection], [pose, projection.transpose()]] {
        let [pose, projection] = matrices.each_ref().map(Mat4::to_cols_array);
        let refusal = View::from_host(
            Api::Vulkan,
            pose,
            projection,
            Viewport::of_size(SIZE),
            DepthRange::Standard,
        );
        assert!(refusal.unwrap_err().to_string().contains("row-major"));
    }
}

#[test]
fn a_views_matrices_draw_what_it_shows_and_give_it_back() {
    let look = Camera::new(SURVEY + DVec3::new(1.0, 2.0, 8.0), SURVEY).near(0.5);
    let cameras = [
        look,
        look.far(20.0).projection(Projection::Orthographic { height: 6.0 }),
        Camera::calibrated(lens(), pose(SURVEY)).unwrap().far(20.0),
    ];
    let point = SURVEY + DVec3::new(0.5, 1.0, -0.25);
    for view in cameras.map(|camera| camera.view(SIZE).unwrap()) {
        for (api, down, range) in [
            (Api::Vulkan, 1.0, DepthRange::Standard),
            (Api::Wgpu, -1.0, DepthRange::Reversed),
        ] {
            let [pose, projection] = [view.view_from_world(), view.clip_from_view(api, range).unwrap()];
            let ndc = projection.project_point3(pose.transform_point3(point));
            let drawn = (ndc.truncate() * DVec2::new(1.0, down) + 1.0) * DVec2::new(160.0, 120.0);
            assert!(drawn.distance(view.project(point).unwrap()) < 1e-6 && (0.0..1.0).contains(&ndc.z));

            let [pose, projection] = [pose, projection].map(|matrix| matrix.to_cols_array());
            let back = View::from_host(api, pose, projection, Viewport::of_size(SIZE), range).unwrap();
            assert!(drawn.distance(back.project(point).unwrap()) < 1e-6);
        }
    }
}

#[test]
fn a_calibrated_camera_frames_a_box_about_the_middle_of_its_image() {
    let (scene, _) = scene_of([square("card", 3.0, [40.0, 0.0, 0.0])]);
    let bounds @ Bounds { min, max, .. } = scene.bounds();
    let camera = Camera::calibrated(lens(), pose(DVec3::ZERO)).unwrap();
    let view = camera.framing(&bounds, SIZE).view(SIZE).unwrap();
    assert!(
        view.project(bounds.center())
            .unwrap()
            .distance(DVec2::new(160.0, 120.0))
            < 1e-9
    );
    for corner in [min, max].map(|corner| view.project(corner).unwrap()) {
        assert!(corner.min_element() > 0.0 && view.rect().contains(corner.as_uvec2()));
    }
}
