use truepick::glam::{DAffine3, DVec2, DVec3};
use truepick::{Drag, DragMode, Error, Grip, Node, ObjectId, Query, Scene};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, square, view};
use crate::support::random;

fn grab(scene: &Scene, mode: DragMode) -> (Drag, Grip) {
    let pick = picker().pick(scene, &view(), CENTRE).unwrap().unwrap();
    (
        Drag::begin(&view(), &pick, mode).unwrap(),
        Grip::new(scene, [pick.hit.object]).unwrap(),
    )
}

fn origin(scene: &Scene, object: ObjectId) -> DVec3 {
    scene.world_from_local(object).unwrap().translation
}

/// This looks along (3, 0, −4).
const ASIDE: [f64; 2] = [175.5, 100.5];

#[test]
fn the_distance_keeps_its_fraction_and_the_origin_does_not_jump_to_the_cursor() {
    let (mut scene, [ball]) = scene_of([ball("ball", 1.25, [0.0; 3])]);
    let (mut drag, grip) = grab(&scene, DragMode::Distance);
    assert_near(grip.follow(&mut scene, &mut drag, [100.5, 100.5]).unwrap(), DVec3::ZERO);
    grip.follow(&mut scene, &mut drag, ASIDE).unwrap();
    assert_near(drag.point(), [5.25, 0.0, 3.0]);
    assert_near(origin(&scene, ball), [5.25, 0.0, 1.75]);
}

#[test]
fn each_mode_goes_where_paper_says() {
    let (mut scene, _) = scene_of([ball("ball", 2.0, [0.0; 3]), square("wall", 20.0, [0.0, 0.0, -6.0])]);
    for (mode, drop) in [
        (DragMode::Plane, [6.0, 0.0, 2.0]),
        (DragMode::X, [6.0, 0.0, 2.0]),
        (DragMode::Y, [0.0, 0.0, 2.0]),
        (DragMode::Surface, [12.0, 0.0, -6.0]),
    ] {
        let (mut drag, grip) = grab(&scene, mode);
        grip.follow(&mut scene, &mut drag, ASIDE).unwrap();
        assert_near(drag.point(), drop);
        grip.cancel(&mut scene);
    }
    assert_near(
        grab(&scene, DragMode::Plane).0.grid(2.5).unwrap().to(ASIDE),
        [5.0, 0.0, 0.0],
    );
}

#[test]
fn a_drag_holds_still_over_nothing_and_past_the_vanishing_point() {
    let (mut scene, _) = scene_of([square("tile", 4.0, [0.0; 3])]);
    let (mut drag, grip) = grab(&scene, DragMode::Surface);
    assert_eq!(
        grip.follow(&mut scene, &mut drag, [110.5, 100.5]).unwrap(),
        DVec3::ZERO,
        "it never lands on itself"
    );
    let mut drag = Drag::begin(
        &view(),
        &picker().pick(&scene, &view(), [120, 100]).unwrap().unwrap(),
        DragMode::Z,
    )
    .unwrap();
    assert_near(drag.to([110.5, 100.5]), [0.0, 0.0, -10.0]);
    assert_near(drag.to([90.5, 100.5]), [0.0, 0.0, -10.0]);
}

#[test]
fn a_locked_object_or_a_group_that_holds_one_is_refused() {
    let (mut scene, [group]) = scene_of([Node::new("group")]);
    let fixed = scene.add(Some(group), ball("fixed", 1.0, [0.0; 3]).locked()).unwrap();
    for object in [fixed, group] {
        assert!(
            matches!(Grip::new(&scene, [object]), Err(Error::Refused { message: why, .. }) if why.contains("locked"))
        );
    }
}

#[test]
fn rotation_scale_and_the_parents_transform_survive_any_drag() {
    let (rng, mut picker, mut dragged) = (&mut fastrand::Rng::with_seed(4), picker(), 0);
    for _ in 0..200 {
        let (mut scene, [parent]) = scene_of([Node::new("parent").transform(random::transform(rng, 0.5))]);
        let child = scene
            .add(
                Some(parent),
                ball("child", 1.0, [0.0; 3]).transform(random::transform(rng, 0.3)),
            )
            .unwrap();
        let Some(pick) = picker.pick(&scene, &view(), CENTRE).unwrap() else {
            continue;
        };
        let mode = [DragMode::Distance, DragMode::Plane][rng.usize(..2)];
        let (mut drag, grip) = (
            Drag::begin(&view(), &pick, mode).unwrap(),
            Grip::new(&scene, [child]).unwrap(),
        );
        let locals = |scene: &Scene| [parent, child].map(|object| scene.parent_from_local(object).unwrap());
        let (before, grabbed) = (
            locals(&scene),
            scene
                .world_from_local(child)
                .unwrap()
                .inverse()
                .transform_point3(pick.hit.point),
        );
        for _ in 0..20 {
            let cursor = DVec2::new(rng.f64(), rng.f64()) * 600.0 - 200.0;
            grip.follow(&mut scene, &mut drag, cursor).unwrap();
            let now = scene.world_from_local(child).unwrap().transform_point3(grabbed);
            assert!(
                view().project(now).unwrap().distance(cursor) < 1e-8,
                "the grabbed point stays under the cursor"
            );
            let kept = if mode == DragMode::Plane {
                now.z - pick.hit.point.z
            } else {
                now.distance(DVec3::Z * 10.0) - pick.hit.distance
            };
            assert!(kept.abs() < 1e-10);
            assert_eq!(
                (locals(&scene)[0], locals(&scene)[1].matrix3),
                (before[0], before[1].matrix3)
            );
        }
        grip.cancel(&mut scene);
        assert_eq!(locals(&scene), before);
        dragged += 1;
    }
    assert!(dragged > 100);
}

#[test]
fn a_selection_moves_once_though_it_holds_a_parent_and_its_child() {
    let (mut scene, [parent]) = scene_of([Node::new("parent")]);
    let child = scene.add(Some(parent), ball("child", 1.0, [1.0, 0.0, 0.0])).unwrap();
    Grip::new(&scene, [child, parent])
        .unwrap()
        .transform(&mut scene, DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2))
        .unwrap();
    assert_near(origin(&scene, child), [0.0, 1.0, 0.0]);
}

#[test]
fn a_point_that_is_grabbed_from_beside_it_does_not_jump() {
    let (scene, _) = scene_of([Node::default().shape(truepick::Shape::points([[0.33, 0.02, 0.0]], 3.0).unwrap())]);
    let pick = picker()
        .query(&scene, &view(), Query::at(CENTRE).radius(4.0))
        .unwrap()
        .unwrap();
    for mode in [
        DragMode::Distance,
        DragMode::Plane,
        DragMode::X,
        DragMode::Y,
        DragMode::Z,
    ] {
        assert_near(
            Drag::begin(&view(), &pick, mode).unwrap().to([100.5, 100.5]),
            DVec3::ZERO,
        );
    }
    assert_near(
        Drag::begin(&view(), &pick, DragMode::Plane).unwrap().to([110.5, 100.5]),
        DVec3::X,
    );
}

#[test]
fn a_surface_drag_lands_on_points_and_on_nothing_beyond_the_far_plane() {
    let dot = Node::default().shape(truepick::Shape::points([[3.0, 0.0, -5.0]], 3.0).unwrap());
    let (mut scene, _) = scene_of([
        ball("ball", 1.0, [0.0; 3]),
        dot,
        square("wall", 90.0, [0.0, 0.0, -20.0]),
    ]);
    let mut camera = crate::support::paper::camera();
    camera.far = Some(20.0);
    let view = camera.view(crate::support::paper::SIZE).unwrap();
    let pick = picker().pick(&scene, &view, CENTRE).unwrap().unwrap();
    let mut drag = Drag::begin(&view, &pick, DragMode::Surface).unwrap();
    let grip = Grip::new(&scene, [pick.hit.object]).unwrap();
    for cursor in [[120.5, 100.5], ASIDE] {
        grip.follow(&mut scene, &mut drag, cursor).unwrap();
        assert_near(drag.point(), [3.0, 0.0, -5.0]);
    }
    drag.onto(ASIDE, |ray| Some(ray.at(25.0)));
    assert_near(drag.point(), [3.0, 0.0, -5.0]);
}
