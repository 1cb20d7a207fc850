//! Faults that are planted in a true id image must come out as refuted and disagreeing.

use glam::{DVec3, UVec2};

use crate::query::audit::audit;
use crate::query::confirm::confirm;
use crate::query::{IdImage, Reason, Texel, Verdict};
use crate::scene::{ObjectId, Scene};
use crate::support::{device, paper};
use crate::{Drag, DragMode, Error};

/// On the ball, and on the tile.
const PIXELS: [UVec2; 2] = [UVec2::new(60, 70), UVec2::new(140, 60)];

/// The verdicts at both pixels, and the share of the covered pixels that disagree.
fn judge(plant: impl FnOnce(&mut Vec<Texel>, &mut Scene, [ObjectId; 2])) -> ([Option<Verdict>; 2], f64) {
    let (mut scene, objects) =
        paper::scene_of([paper::ball("ball", 2.0, [-4.0, 3.0, 0.0]), paper::square("tile", 2.0, [4.0, 4.0, 0.0])]);
    let mut picker = device::picker();
    let drawn = picker.captured(&scene, &paper::view()).unwrap();
    let mut texels = drawn.texels.to_vec();
    plant(&mut texels, &mut scene, objects);
    let ids = IdImage { texels: &texels, ..drawn };
    let picks = PIXELS.map(|pixel| confirm(&scene, &ids, pixel));
    for pick in picks.iter().flatten() {
        let refused = matches!(Drag::begin(ids.view, pick, DragMode::Distance), Err(Error::Refused(why)) if why.contains("refuted"));
        assert_eq!(refused, matches!(pick.verdict, Verdict::Refuted(_)));
    }
    let audit = audit(&scene, &ids);
    (picks.map(|pick| pick.map(|pick| pick.verdict)), audit.disagree as f64 / audit.hits as f64)
}

fn covered(texels: &mut [Texel]) -> impl Iterator<Item = &mut Texel> {
    texels.iter_mut().filter(|texel| texel.object != 0)
}

#[test]
fn with_nothing_planted_all_is_confirmed() {
    assert_eq!(judge(|_, _, _| {}), ([Some(Verdict::Confirmed); 2], 0.0));
}

#[test]
fn a_wrong_id_is_refuted() {
    let swapped =
        judge(|texels, _, _| covered(texels).for_each(|texel| (texel.object, texel.primitive) = (3 - texel.object, 0)));
    assert_eq!(swapped, ([Some(Verdict::Refuted(Reason::Missed)); 2], 1.0));
    let unknown = judge(|texels, _, _| covered(texels).for_each(|texel| texel.object = 77));
    assert_eq!(unknown, ([Some(Verdict::Refuted(Reason::UnknownId)); 2], 1.0));
}

#[test]
fn a_stale_transform_is_refuted() {
    let (verdicts, share) = judge(|_, scene, objects| {
        objects.into_iter().for_each(|object| scene.translate(object, DVec3::Z * 0.1).unwrap())
    });
    assert_eq!(verdicts, [Some(Verdict::Refuted(Reason::Depth)); 2]);
    assert!(share > 0.95);
}

#[test]
fn a_depth_offset_is_refuted() {
    let (verdicts, share) = judge(|texels, _, _| covered(texels).for_each(|texel| texel.depth *= 1.005));
    assert_eq!(verdicts, [Some(Verdict::Refuted(Reason::Depth)); 2]);
    assert!(share > 0.9);
}

#[test]
fn a_flipped_y_disagrees() {
    let (verdicts, share) =
        judge(|texels, _, _| *texels = texels.chunks(paper::SIZE[0] as usize).rev().flatten().copied().collect());
    assert_eq!(verdicts, [None; 2]);
    assert!(share > 1.9, "where they are drawn and where they belong");
}

#[test]
fn a_nearer_object_that_was_not_drawn_disagrees_though_the_pick_is_confirmed() {
    let (verdicts, share) = judge(|_, scene, _| _ = scene.add(None, paper::square("lid", 1.0, [2.0, 2.0, 5.0])));
    assert_eq!(verdicts, [Some(Verdict::Confirmed); 2]);
    assert!(share > 0.4);
}
