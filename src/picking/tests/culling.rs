//! Redrawing only a pixel changes no pick.

use glam::{DAffine3, DVec3};

use super::paths::Path;
use crate::geometry::{Camera, View};
use crate::query::Verdict;
use crate::scene::{Node, Scene, Shape};
use crate::support::{device, random};

/// Random scenes, and a crowd in which much is hidden and every sheet has a twin at the same depth.
fn scenes() -> impl Iterator<Item = (Scene, View)> {
    let (rng, mut crowd) = (&mut fastrand::Rng::with_seed(5), Scene::new());
    let sheet = random::sheet(rng, 24);
    for _ in 0..150 {
        let place = random::transform(rng, 5.0);
        [
            random::node(rng),
            Node::default().shape(sheet.clone()).transform(place),
            Node::default().shape(sheet.clone()).transform(place),
        ]
        .into_iter()
        .for_each(|node| _ = crowd.add(None, node));
    }
    crowd
        .add(
            None,
            Node::default()
                .shape(random::sheet(rng, 200))
                .transform(DAffine3::from_scale(DVec3::splat(4.0))),
        )
        .unwrap();
    let crowds = [12.0, 2.0].map(|distance| (crowd.clone(), Camera::new([1.0, 2.0, distance], [0.0; 3])));
    (1000..1012)
        .map(random::scene)
        .chain(crowds)
        .map(|(scene, camera)| (scene, camera.view([240, 180]).unwrap()))
}

#[test]
fn a_redrawn_pixel_gives_the_pick_of_the_whole_frame() {
    let (mut whole, mut part) = (device::picker(), device::picker());
    for ((scene, view), path) in scenes().zip(Path::ALL.into_iter().cycle()) {
        path.force(&mut whole);
        whole.capture(&scene, &view).unwrap();
        for pixel in view.rect.pixels().step_by(293) {
            let picks = [&mut part, &mut whole].map(|picker| picker.pick(&scene, &view, pixel).unwrap());
            // The two viewports lie at different places, so a vertex may snap another way, and an outline differ.
            if picks.iter().flatten().all(|pick| pick.verdict == Verdict::Confirmed) {
                assert_eq!(picks[0].map(|pick| pick.hit), picks[1].map(|pick| pick.hit));
            } else {
                assert!(
                    picks
                        .iter()
                        .flatten()
                        .all(|pick| !matches!(pick.verdict, Verdict::Refuted(_))),
                    "{picks:?}"
                );
            }
        }
        assert!(!part.ids.retains(scene.world(), &view));
    }
}

#[test]
fn a_pick_uploads_nothing_that_lies_behind_its_hit() {
    let (mut picker, mut scene) = (device::picker(), Scene::new());
    let [front, _] = [0.0, -3.0].map(|z| {
        let shape = Shape::mesh([[-1.0, -1.0, z], [1.0, -1.0, z], [0.0, 1.0, z]], [[0, 1, 2]]).unwrap();
        scene.add(None, Node::default().shape(shape)).unwrap()
    });
    let view = Camera::new([0.0, 0.0, 5.0], [0.0; 3]).view([64, 64]).unwrap();
    assert_eq!(picker.pick(&scene, &view, [32, 32]).unwrap().unwrap().hit.object, front);
    let clusters = picker.ids.renderer.culler(scene.world(), &view, view.rect).rest();
    let uploaded: Vec<_> = clusters
        .iter()
        .filter(|cluster| picker.ids.renderer.is_ready(cluster))
        .map(|cluster| cluster.item.node)
        .collect();
    assert_eq!((clusters.len(), uploaded), (2, vec![front.key]));
}
