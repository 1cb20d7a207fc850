//! Undo and redo.

use truepick::glam::DVec3;
use truepick::{Flags, Grip, History, Node, Plane, Scene};

use crate::support::edits::{appearance, edit};
use crate::support::paper::{ball, scene_of};
use crate::support::random;

#[test]
fn undo_and_redo_pass_through_exactly_the_same_states() {
    for seed in 0..20 {
        let (rng, mut scene, mut history) = (&mut fastrand::Rng::with_seed(seed), Scene::demo(), History::new());
        (0..5).for_each(|_| _ = scene.add(None, random::node(rng)));
        let mut states = vec![appearance(&scene)];
        while states.len() < 15 {
            history.mark_saved();
            edit(rng, &mut scene, &mut history);
            states.extend((!history.is_saved()).then(|| appearance(&scene)));
        }
        for state in states.iter().rev().skip(1) {
            history.undo(&mut scene).unwrap().unwrap();
            assert_eq!(&appearance(&scene), state, "seed {seed}");
        }
        assert!(!history.can_undo());
        for state in &states[1..] {
            history.redo(&mut scene).unwrap().unwrap();
            assert_eq!(&appearance(&scene), state, "seed {seed}");
        }
    }
}

#[test]
fn a_scene_counts_as_saved_only_in_the_state_that_was_saved() {
    let ((mut scene, [object]), mut history) = (scene_of([ball("ball", 1.0, [0.0; 3])]), History::new());
    history
        .set_sections(
            &mut scene,
            &[Plane {
                normal: DVec3::X,
                offset: 0.0,
            }],
        )
        .unwrap();
    assert!(history.is_saved(), "no file holds section planes");
    history.remove(&mut scene, [object]).unwrap();
    assert!(!history.is_saved() && scene.describe(object).is_none());
    history.undo(&mut scene).unwrap();
    assert!(history.is_saved() && scene.name(object) == Some("ball"));
    history.try_merge(&mut scene, Scene::demo()).unwrap();
    assert!(!history.can_redo() && scene.find("knot").is_some());
    history.undo(&mut scene).unwrap();
    assert_eq!(scene.objects().collect::<Vec<_>>(), [object]);
}

#[test]
fn section_planes_that_change_nothing_leave_the_redo_stack() {
    let (mut scene, [object]) = scene_of([ball("ball", 1.0, [0.0; 3])]);
    let mut history = History::new();
    history.remove(&mut scene, [object]).unwrap();
    history.undo(&mut scene).unwrap();
    history.set_sections(&mut scene, &[]).unwrap();
    assert!(history.can_redo() && !history.can_undo());
}

#[test]
fn an_edit_that_fails_half_way_changes_nothing() {
    let (mut scene, [first, second]) = scene_of([ball("first", 1.0, [0.0; 3]), ball("second", 1.0, [3.0; 3])]);
    let mut history = History::new();
    scene.remove(second).unwrap();
    assert!(history.duplicate(&mut scene, [first, second]).is_err());
    assert!(history.remove(&mut scene, [first, second]).is_err());
    assert_eq!(scene.objects().collect::<Vec<_>>(), [first]);
    assert!(!history.can_undo());
}

#[test]
fn a_locked_child_holds_its_parent_even_when_hidden() {
    let (mut scene, [parent]) = scene_of([Node::new("parent")]);
    let mut flags = Flags::default();
    flags.locked = true;
    flags.visible = false;
    scene
        .add(Some(parent), ball("child", 1.0, [0.0; 3]).flags(flags))
        .unwrap();
    assert!(
        Grip::new(&scene, [parent])
            .unwrap_err()
            .to_string()
            .contains("\"child\" is locked")
    );
}

#[test]
fn a_merge_past_the_node_limit_adds_nothing() {
    let (mut scene, [root]) = scene_of([Node::default()]);
    for _ in 0..2_500_000 {
        scene.add(Some(root), Node::default()).unwrap();
    }
    assert!(
        scene
            .try_merge(scene.clone())
            .unwrap_err()
            .to_string()
            .contains("5000000")
    );
    assert_eq!(scene.children(None).count(), 1);
}
