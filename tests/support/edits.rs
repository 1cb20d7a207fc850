//! Random edits, and what a user could see of a scene.

use truepick::{Camera, Grip, History, Scene};

use super::random;

pub fn edit(rng: &mut fastrand::Rng, scene: &mut Scene, history: &mut History) {
    let mut objects: Vec<_> = scene.objects().collect();
    objects.extend(
        scene
            .objects()
            .flat_map(|node| (0..3).map(move |atom| (node, atom)))
            .filter_map(|(node, atom)| scene.atom(node, atom)),
    );
    let Some(object) = rng.choice(objects) else { return };
    let mut flags = scene.flags(object).unwrap();
    match rng.u8(..8) {
        0 if scene.children(Some(object)).count() == 0 => history.remove(scene, [object]).unwrap(),
        1 => _ = history.duplicate(scene, [object]).unwrap(),
        2 => {
            (flags.visible, flags.pickable, flags.locked) = (rng.u8(..4) > 0, rng.u8(..4) > 0, rng.u8(..8) == 0);
            history.set_flags(scene, [(object, flags)]).unwrap();
        }
        kind => {
            let Ok(grip) = Grip::new(scene, [object]) else { return };
            if kind == 3 {
                grip.transform(scene, random::transform(rng, 1.0))
            } else {
                grip.translate(scene, random::vector(rng))
            }
            .unwrap();
            history.commit(scene, grip);
        }
    }
}

/// Every node's name, flags and exact transform, and what a grid of rays meets.
pub fn appearance(scene: &Scene) -> Vec<String> {
    let view = Camera::new([1.0, 2.0, 14.0], [0.0; 3]).view([60, 60]).unwrap();
    let nodes = scene.objects().map(|object| {
        format!(
            "{:?}",
            (scene.name(object), scene.flags(object), scene.world_from_local(object))
        )
    });
    let hits = (0..3600)
        .flat_map(|at| scene.cast(&view, [at % 60, at / 60]).unwrap())
        .map(|hit| format!("{:?} {:.9}", hit.pixel, hit.point + 100.0));
    nodes.chain(hits).collect()
}
