use truepick::glam::DVec3;
use truepick::{History, Plane, Scene};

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
    history.set_sections(&mut scene, &[Plane { normal: DVec3::X, offset: 0.0 }]).unwrap();
    assert!(history.is_saved(), "no file holds section planes");
    history.remove(&mut scene, [object]).unwrap();
    assert!(!history.is_saved() && scene.describe(object).is_none());
    history.undo(&mut scene).unwrap();
    assert!(history.is_saved() && scene.name(object) == Some("ball"));
    history.merge(&mut scene, Scene::demo());
    assert!(!history.can_redo() && scene.find("knot").is_some());
    history.undo(&mut scene).unwrap();
    assert_eq!(scene.objects().collect::<Vec<_>>(), [object]);
}
