//! Random edits, and what a user could see of a scene.

use truepick::{Camera, ErrorKind, Grip, History, Layers, Node, Scene, Shape};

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

/// Adds, reparents, renames, colours, numbers or reshapes. What can't be done must be refused as invalid.
pub fn restructure(rng: &mut fastrand::Rng, scene: &mut Scene, history: &mut History) {
    let mut objects: Vec<_> = scene.objects().collect();
    objects.extend(scene.objects().filter_map(|node| scene.atom(node, 1)));
    let (Some(&object), Some(&other)) = (rng.choice(&objects), rng.choice(&objects)) else {
        return;
    };
    let shape = match rng.u8(..3) {
        0 => Shape::spheres([(); 3].map(|()| random::vector(rng)), [0.4, 0.5, 0.6]),
        1 => random::sheet(rng, 1).with_colors([[200, 0, 0]; 4]),
        _ => Shape::cuboid([1.0, 2.0, 0.5]),
    };
    let shape = shape.unwrap();
    let done = match rng.u8(..8) {
        0 | 1 => {
            let node = Node::new("added").shape(shape).at(random::vector(rng) * 3.0);
            history.add(scene, Some(object), node).map(drop)
        }
        2 | 3 => history.reparent(scene, object, Some(other).filter(|_| rng.u8(..4) > 0)),
        4 => history.set_name(scene, object, &format!("name {}", rng.u8(..))),
        5 => history.set_color(scene, object, Some([rng.f32(), 0.5, 0.0])),
        6 => history.set_map_id(scene, object, Some(rng.u32(1..50))),
        _ => history.set_shape(scene, object, shape),
    };
    assert!(
        done.as_ref()
            .err()
            .is_none_or(|error| error.kind() == ErrorKind::Invalid),
        "{done:?}"
    );
}

/// The name, colour and own id of what each of a grid of rays meets, and where it does.
pub fn surfaces(scene: &Scene) -> Vec<String> {
    let view = Camera::new([1.0, 2.0, 14.0], [0.0; 3]).view([60, 60]).unwrap();
    let maps = scene.cast_maps(&view, Layers::default()).unwrap();
    let describe = |at: u32| {
        let hit = scene.cast(&view, [at % 60, at / 60]).unwrap()?;
        let own_id = [hit.object]
            .into_iter()
            .chain(scene.ancestors(hit.object))
            .find_map(|it| scene.map_id(it));
        assert!(own_id.is_none_or(|id| maps.ids[at as usize] == id));
        let marks = (scene.name(hit.object), scene.color(hit.object), own_id);
        Some(format!("{:?} {:.7} {marks:?}", hit.pixel, hit.point + 100.0))
    };
    (0..3600).filter_map(describe).collect()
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
