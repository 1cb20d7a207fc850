//! What an editor asks for beyond moving things.

use truepick::glam::{DAffine3, DVec2, DVec3};
use truepick::{
    Drag, DragMode, ErrorKind, Flags, Grip, History, Node, ObjectId, Query, Ray, Scene, Shape, Snap, Verdict,
};

use crate::support::device::picker;
use crate::support::edits::{appearance, edit, restructure, surfaces};
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, square, view};
use crate::support::random;

#[test]
fn every_edit_is_undone_and_redone_exactly_and_stays_pickable() {
    let mut picker = picker();
    for seed in 0..12 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (mut scene, _) = scene_of([(); 4].map(|()| random::node(rng)));
        let mut history = History::new();
        let state = |scene: &Scene| (appearance(scene), surfaces(scene));
        let before = state(&scene);
        for _ in 0..20 {
            restructure(rng, &mut scene, &mut history);
            edit(rng, &mut scene, &mut history);
        }
        let after = state(&scene);
        assert_eq!(picker.validate(&scene, &view()).unwrap().disagree, 0);
        while history.undo(&mut scene).unwrap().is_some() {}
        assert!(state(&scene) == before && history.is_saved(), "seed {seed}");
        while history.redo(&mut scene).unwrap().is_some() {}
        assert!(state(&scene) == after && after != before, "seed {seed}");
    }
}

#[test]
fn a_group_is_one_step_or_on_failure_none() {
    let mut scene = Scene::new();
    let mut history = History::new();
    let mut add_two = |scene: &mut Scene, color| {
        history.group(scene, |history, scene| {
            let first = history.add(scene, None, Node::new("a"))?;
            history.group(scene, |history, scene| history.add(scene, Some(first), Node::new("b")))?;
            history.set_color(scene, first, Some([color; 3]))
        })
    };
    add_two(&mut scene, 0.5).unwrap();
    add_two(&mut scene, 2.0).unwrap_err();
    assert_eq!(scene.objects().count(), 2);
    history.undo(&mut scene).unwrap();
    assert!(scene.objects().count() == 0 && !history.can_undo());
}

#[test]
fn reparenting_keeps_the_place_and_refuses_a_circle() {
    let turned = DAffine3::from_rotation_z(1.0) * DAffine3::from_scale(DVec3::new(2.0, 3.0, 1.0));
    let (mut scene, [group, child]) = scene_of([Node::new("group").transform(turned), ball("b", 1.0, [4.0, 0.0, 0.0])]);
    scene.reparent(child, Some(group)).unwrap();
    scene.translate(group, [0.0, 1.0, 0.0]).unwrap();
    assert_eq!(scene.parent(child), Some(group));
    assert_near(scene.world_from_local(child).unwrap().translation, [4.0, 1.0, 0.0]);
    assert!(scene.reparent(group, Some(child)).is_err() && scene.reparent(group, Some(group)).is_err());
}

#[test]
fn a_marker_follows_the_sphere_of_a_set_that_it_is_attached_to() {
    let beads = Shape::spheres([[0.0; 3], [3.0, 0.0, 0.0]], [1.0, 0.5]).unwrap();
    let (mut scene, [beads]) = scene_of([Node::new("beads").shape(beads)]);
    let bead = scene.atom(beads, 1).unwrap();
    let marker = scene.add(Some(bead), ball("marker", 0.1, [0.0, 1.0, 0.0])).unwrap();
    scene.translate(bead, [1.0, 0.0, 0.0]).unwrap();
    assert_near(scene.world_from_local(marker).unwrap().translation, [4.0, 1.0, 0.0]);
    assert_eq!(scene.ancestors(marker).collect::<Vec<_>>(), [bead, beads]);
    assert_eq!(scene.shape_data(bead).unwrap().radii, [0.5]);
    for object in [beads, bead, scene.atom(beads, 0).unwrap()] {
        assert_eq!(ObjectId::from_bits(object.to_bits()), Some(object));
    }
    assert_eq!((ObjectId::from_bits(0), ObjectId::from_bits(u128::MAX)), (None, None));
}

#[test]
fn a_mesh_built_in_code_is_read_back_and_gives_its_uvs() {
    let corners = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [0.0, 2.0, 0.0]];
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255]];
    let shape = Shape::mesh_f32(corners, [[0, 0, 0], [0, 1, 2]]).unwrap();
    assert!(shape.clone().with_colors([[0; 3]]).is_err());
    let shape = shape
        .with_colors(colors)
        .unwrap()
        .with_uvs([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let (scene, [object]) = scene_of([Node::new("a").shape(shape.unwrap())]);
    let hit = picker().pick(&scene, &view(), CENTRE).unwrap().unwrap().hit;
    assert_eq!(hit.uv, Some(DVec2::new(0.25, 0.5)));
    let data = scene.shape_data(object).unwrap();
    assert_eq!(
        (data.triangles[hit.primitive.unwrap() as usize], &data.colors[..]),
        ([0, 1, 2], &colors[..])
    );
    assert_eq!(data.positions[2], DVec3::Y * 2.0);
}

#[test]
fn a_filtered_pick_is_the_pick_with_the_rest_unpickable() {
    let mut picker = picker();
    for seed in 0..6 {
        let (mut scene, camera) = random::scene(seed);
        let root = scene.find("root");
        let rng = &mut fastrand::Rng::with_seed(seed);
        let beads = Shape::spheres([(); 30].map(|()| random::vector(rng) * 3.0), [0.8; 30]).unwrap();
        let beads = scene.add(root, Node::new("beads").shape(beads)).unwrap();
        let mut rejected: Vec<_> = scene
            .objects()
            .filter(|&it| scene.children(Some(it)).count() == 0)
            .collect();
        rejected.retain(|&object| object != beads && rng.bool());
        rejected.extend((0..20).filter_map(|index| scene.atom(beads, index)));
        let mut without = scene.clone();
        for &object in &rejected {
            without.set_flags(object, Flags::default().visible(false)).unwrap();
        }

        let view = camera.view([120, 90]).unwrap();
        let filter = |object| !rejected.contains(&object);
        for round in 0..60 {
            let query = Query::at([rng.u32(..120), rng.u32(..90)]);
            let query = [query, query.radius(5.0), query.radius(6.0).snap(Snap::Vertex)][round % 3];
            let expected = without.cast_query(&view, query).unwrap();
            assert_eq!(scene.cast_query_where(&view, query, filter).unwrap(), expected);
            let pick = picker.query_where(&scene, &view, query, filter).unwrap();
            let unfiltered = picker.query(&without, &view, query).unwrap();
            assert_eq!(
                pick.map(|it| (it.hit, it.verdict)),
                unfiltered.map(|it| (it.hit, it.verdict))
            );
            assert!(pick.is_none_or(|pick| matches!(pick.verdict, Verdict::Confirmed | Verdict::Edge)));
        }
    }
}

#[test]
fn a_drag_from_any_hit_keeps_to_any_plane_or_axis() {
    let (scene, _) = scene_of([square("card", 3.0, [0.0; 3])]);
    let from_the_side = Ray {
        origin: DVec3::new(5.0, 0.0, 5.0),
        direction: DVec3::new(-1.0, 0.0, -1.0),
    };
    for hit in [scene.cast(&view(), CENTRE).unwrap(), scene.cast_ray(&from_the_side)] {
        let drag = Drag::from_hit(&view(), &hit.unwrap(), DragMode::Plane).unwrap();
        let cursor = view().project([2.0, 0.0, 2.0]).unwrap();
        assert_near(drag.in_plane([3.0, 0.0, -3.0]).unwrap().to(cursor), [2.0, 0.0, 2.0]);
        let mut along = drag.along([1.0, 0.0, 1.0]).unwrap();
        assert_near(along.to(cursor), [2.0, 0.0, 2.0]);
        assert_near(
            along.grid(1.0).unwrap().to(cursor),
            DVec3::new(1.0, 0.0, 1.0).normalize() * 3.0,
        );
        assert!(drag.along([0.0; 3]).is_err());
    }
}

#[test]
fn errors_have_kinds_whatever_the_objects_are_called() {
    let name = "the pick was refuted: pixel ";
    let (mut scene, [locked, gone]) = scene_of([ball(name, 1.0, [0.0; 3]).locked(), Node::new("gone")]);
    scene.remove(gone).unwrap();
    let mut pick = picker().pick(&scene, &view(), CENTRE).unwrap().unwrap();
    pick.verdict = Verdict::Refuted(truepick::Reason::Depth);
    for (error, kind) in [
        (Grip::new(&scene, [locked]).err(), ErrorKind::Locked),
        (Grip::new(&scene, [gone]).err(), ErrorKind::NoSuchObject),
        (scene.set_name(gone, "a").err(), ErrorKind::NoSuchObject),
        (scene.cast(&view(), [999, 0]).err(), ErrorKind::OutsideImage),
        (Drag::begin(&view(), &pick, DragMode::X).err(), ErrorKind::Refuted),
        (Shape::sphere(0.0).err(), ErrorKind::Invalid),
    ] {
        assert_eq!(error.unwrap().kind(), kind);
    }
}
