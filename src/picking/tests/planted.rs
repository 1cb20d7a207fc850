//! Faults that are planted in a true id image must come out as refuted and disagreeing.

use glam::{DVec3, UVec2};

use crate::query::{IdImage, Proof, Reason, Texel, Verdict, audit, resolve};
use crate::scene::{ObjectId, Scene};
use crate::support::{device, paper};
use crate::{Drag, DragMode, Error, Layers, Maps, Node, PixelRect, Query, Shape, Snap};

/// On the ball, and on the tile.
const PIXELS: [UVec2; 2] = [UVec2::new(60, 70), UVec2::new(140, 60)];

/// The verdicts at both pixels, and the share of the covered pixels that disagree.
fn judge(plant: impl FnOnce(&mut Vec<Texel>, &mut Scene, [ObjectId; 2])) -> ([Option<Verdict>; 2], f64) {
    let (mut scene, objects) = paper::scene_of([
        paper::ball("ball", 2.0, [-4.0, 3.0, 0.0]),
        paper::square("tile", 2.0, [4.0, 4.0, 0.0]),
    ]);
    let mut picker = device::picker();
    let drawn = picker
        .ids
        .read(scene.world(), &paper::view(), paper::view().rect)
        .unwrap();
    let mut texels = drawn.texels.to_vec();
    plant(&mut texels, &mut scene, objects);
    let ids = IdImage {
        texels: &texels,
        ..drawn
    };
    let picks = PIXELS.map(|pixel| resolve(scene.world(), &ids, pixel, Proof::Full));
    for pick in picks.iter().flatten() {
        let refused = matches!(Drag::begin(ids.view, pick, DragMode::Distance), Err(Error::Refused { message: why, .. }) if why.contains("refuted"));
        assert_eq!(refused, matches!(pick.verdict, Verdict::Refuted(_)));
    }
    let audit = audit(scene.world(), &ids);
    (
        picks.map(|pick| pick.map(|pick| pick.verdict)),
        audit.disagree as f64 / audit.hits as f64,
    )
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
        objects
            .into_iter()
            .for_each(|object| scene.translate(object, DVec3::Z * 0.1).unwrap())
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
    let (verdicts, share) = judge(|texels, _, _| {
        *texels = texels
            .chunks(paper::SIZE[0] as usize)
            .rev()
            .flatten()
            .copied()
            .collect()
    });
    assert_eq!(verdicts, [Some(Verdict::Refuted(Reason::NotDrawn)); 2]);
    assert!(share > 1.9, "where they are drawn and where they belong");
}

#[test]
fn an_object_that_was_not_drawn_over_the_background_is_refuted() {
    let (verdicts, _) = judge(|texels, _, _| texels.fill(Texel::default()));
    assert_eq!(verdicts, [Some(Verdict::Refuted(Reason::NotDrawn)); 2]);
}

#[test]
fn maps_of_a_faulty_image_hold_what_the_ray_meets() {
    let (drawn_scene, _) = paper::scene_of([paper::ball("ball", 2.0, [-1.0, 0.0, 0.0])]);
    let (scene, _) = paper::scene_of([paper::ball("ball", 2.0, [1.0, 0.0, 0.0])]);
    let mut picker = device::picker();
    let view = paper::view();
    let ids = picker.ids.read(drawn_scene.world(), &view, view.rect).unwrap();
    let maps = Maps::of_image(&scene, scene.world(), &ids, Layers::all()).unwrap();
    let cast = scene.cast_maps(&view, Layers::all()).unwrap();
    assert_eq!((&maps.ids, &maps.depths), (&cast.ids, &cast.depths));
    // In the middle row, one pixel shows only the stale ball, and one only the true ball.
    let row = 100 * paper::SIZE[0] as usize;
    let found = [75, 125].map(|x| (maps.ids[row + x], maps.verdicts[row + x]));
    assert_eq!(found, [(0, 3), (1, 3)]);
}

#[test]
fn a_nearer_object_that_was_not_drawn_refutes_the_pick() {
    // The tile's pixel lies on the lid's diagonal, where neither of its triangles alone is sure to be drawn.
    let (verdicts, share) = judge(|_, scene, _| _ = scene.add(None, paper::square("lid", 1.0, [2.0, 2.0, 5.0])));
    assert_eq!(
        verdicts,
        [Some(Verdict::Confirmed), Some(Verdict::Refuted(Reason::Occluded))]
    );
    assert!(share > 0.4);
}

#[test]
fn a_mesh_that_was_not_drawn_disagrees_though_its_triangles_are_finer_than_the_rasteriser() {
    let (verdicts, _) = judge(|_, scene, _| {
        // A strip of triangles that are a five-hundredth of a pixel wide.
        let corners = (0..2000).map(|k| DVec3::new(1.95 + f64::from(k) * 5e-5, 1.5 + f64::from(k % 2), 5.0));
        let strip = Shape::mesh(corners, (0..1998).map(|k| [k, k + 1, k + 2]).collect::<Vec<_>>()).unwrap();
        scene.add(None, Node::new("strip").shape(strip)).unwrap();
    });
    assert_eq!(verdicts[1], Some(Verdict::Refuted(Reason::Occluded)));
}

#[test]
fn the_wrong_layer_of_the_right_object_disagrees() {
    let layers = [0.0, 1.0]
        .into_iter()
        .flat_map(|z| [[-9.0, -9.0, z], [9.0, -9.0, z], [0.0, 9.0, z]]);
    let mesh = |triangles: &[[u32; 3]]| Node::default().shape(Shape::mesh(layers.clone(), triangles).unwrap());
    let (back_only, _) = paper::scene_of([mesh(&[[0, 1, 2]])]);
    let (both, _) = paper::scene_of([mesh(&[[0, 1, 2], [3, 4, 5]])]);
    let mut picker = device::picker();
    let ids = picker
        .ids
        .read(back_only.world(), &paper::view(), paper::view().rect)
        .unwrap();
    let pick = resolve(both.world(), &ids, paper::CENTRE.into(), Proof::Full).unwrap();
    assert_eq!(
        (pick.verdict, pick.nearest),
        (Verdict::Refuted(Reason::Occluded), Some(false))
    );
    assert_eq!((pick.hit.primitive, pick.nearer.unwrap().primitive), (Some(0), Some(1)));
    let audit = audit(both.world(), &ids);
    assert!(audit.disagree >= audit.hits);
}

#[test]
fn a_snap_does_not_borrow_a_verdict_from_a_sound_pixel() {
    let (scene, _) = paper::scene_of([paper::square("tile", 2.0, [0.0; 3])]);
    let mut picker = device::picker();
    let drawn = picker
        .ids
        .read(scene.world(), &paper::view(), paper::view().rect)
        .unwrap();
    let snap = |texels: &[Texel]| {
        let query = Query::at([116, 84]).radius(8.0).snap(Snap::Vertex);
        query.resolve(scene.world(), &IdImage { texels, ..drawn }).unwrap()
    };
    let mut texels = drawn.texels.to_vec();
    assert_eq!(snap(&texels).verdict, Verdict::Confirmed);
    // The corner is at (120, 80). The cursor's own pixel stays sound.
    for pixel in PixelRect::around([120, 80], 2).pixels() {
        texels[(pixel.y * paper::SIZE[0] + pixel.x) as usize].depth *= 1.05;
    }
    let pick = snap(&texels);
    assert_eq!(
        (pick.hit.snap, pick.verdict),
        (Some(Snap::Vertex), Verdict::Refuted(Reason::Depth))
    );
}
