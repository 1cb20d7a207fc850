//! Isolating objects: hiding everything else.

use rustc_hash::FxHashSet;

use crate::interact::outermost;
use crate::scene::{Flags, ObjectId, Scene};

/// The flag changes that isolate `objects`. They hide every branch and atom that contains none of the objects, and make
/// each object and its ancestors visible.
pub(crate) fn isolating_flags(scene: &Scene, objects: &[ObjectId]) -> Vec<(ObjectId, Flags)> {
    let above = |object: ObjectId| scene.ancestors(object);
    let shown: FxHashSet<_> = objects
        .iter()
        .flat_map(|&object| above(object).chain([object]))
        .collect();
    // The descendants of an isolated object keep their flags.
    let parents: FxHashSet<_> = outermost(scene, objects.iter().copied())
        .into_iter()
        .flat_map(above)
        .collect();

    let mut decided: Vec<ObjectId> = scene.children(None).collect();
    for parent in parents {
        decided.extend(scene.children(Some(parent)));
        let atom_count = scene.atom_count(parent).unwrap_or(0);
        decided.extend((0..atom_count).filter_map(|index| scene.atom(parent, index)));
    }
    let new_flags = |object| {
        Some((
            object,
            Flags {
                visible: shown.contains(&object),
                ..scene.flags(object)?
            },
        ))
    };
    decided.into_iter().filter_map(new_flags).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interact::History;
    use crate::support::paper::view;

    #[test]
    fn an_atom_is_shown_alone_also_after_saving_and_undo_shows_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.xyzr"), "-4 0 0 1\n0 0 0 1\n4 0 0 1\n").unwrap();
        let mut scene = Scene::open(folder.path().join("a.xyzr")).unwrap();
        let hit = |scene: &Scene, x: f64| {
            scene
                .cast(&view(), view().project([x, 0.0, 0.0]).unwrap().as_uvec2())
                .unwrap()
        };
        let shown = |scene: &Scene| [-4.0, 0.0, 4.0].map(|x| hit(scene, x).is_some());
        let [moved, middle] = [-4.0, 0.0].map(|x| hit(&scene, x).unwrap().object);
        scene.translate(moved, [0.1, 0.0, 0.0]).unwrap();

        let mut history = History::new();
        let flags = isolating_flags(&scene, &[middle]);
        history.set_flags(&mut scene, flags).unwrap();
        assert_eq!(shown(&scene), [false, true, false]);
        assert_eq!(scene.hidden_objects().len(), 2);
        scene.save(folder.path().join("a.json")).unwrap();
        assert_eq!(
            shown(&Scene::open(folder.path().join("a.json")).unwrap()),
            [false, true, false]
        );
        history.undo(&mut scene).unwrap();
        assert_eq!(shown(&scene), [true; 3]);
    }
}
