//! Every pixel of seeded random scenes against the ray cast, and how small an error the verdict notices.

use glam::{DAffine3, UVec2};

use crate::geometry::{PixelRect, Plane};
use crate::query::confirm::{Drawn, confirm};
use crate::query::{Agreement, IdImage, Texel, Verdict};
use crate::scene::{Item, Key, Placement, Scene};
use crate::support::{device, random};

const SIZE: [u32; 2] = [400, 300];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse::<f64>().expect("a number") as u64)
}

/// A scene in which every id names one item.
struct Only<'a>(Item, &'a Scene);

impl Drawn for Only<'_> {
    fn item(&self, _: u32) -> Option<&Item> {
        Some(&self.0)
    }
    fn items_of(&self, _: Key) -> Vec<&Item> {
        vec![&self.0]
    }
    fn sections(&self) -> &[Plane] {
        self.1.sections()
    }
}

/// The least errors, as powers of two of the pixel's width, that are refuted in both directions: in the depth, and in
/// the object's position along its normal. Only for a surface that is confirmed and faces the ray within 60°.
fn least_refuted(scene: &Scene, ids: &IdImage, pixel: UVec2) -> Option<[f64; 2]> {
    let (view, texel) = (ids.view, ids.covered(pixel)?);
    let (item, pick) = (scene.index.get(texel.object - 1)?, confirm(scene, ids, pixel)?);
    if pick.verdict != Verdict::Confirmed
        || item.primitives.is_wide()
        || pick.hit.normal.dot(view.pixel_ray(pixel).direction.normalize()) > -0.5
    {
        return None;
    }
    let depth = view.depth_from_stored(texel.depth.into());
    let is_refuted = |item: Item, texel: Texel| {
        let ids = IdImage { texels: &[texel], rect: PixelRect::around(pixel, 0), ..*ids };
        matches!(confirm(&Only(item, scene), &ids, pixel).unwrap().verdict, Verdict::Refuted(_))
    };
    let deeper = |error: f64| {
        is_refuted(
            item.clone(),
            Texel { depth: (view.depth_offset + view.depth_scale * view.q(depth + error)) as f32, ..texel },
        )
    };
    let moved = |error: f64| {
        let placement =
            Placement::new(DAffine3::from_translation(pick.hit.normal * error) * item.placement.world_from_local)
                .unwrap();
        is_refuted(Item { placement, ..item.clone() }, texel)
    };
    let least = |refuted: &dyn Fn(f64) -> bool| {
        let both = |pixels: &f64| [1.0, -1.0].iter().all(|sign| refuted(sign * pixels * view.pixel_size(depth)));
        (-10..20).map(|power| 2f64.powi(power)).find(both).unwrap_or(f64::INFINITY)
    };
    Some([least(&deeper), least(&moved)])
}

/// `SWEEP_PIXELS` sets its length, and `SWEEP_SEED` its first scene.
#[test]
fn no_pixel_of_a_random_scene_disagrees_or_leaves_its_bound() {
    let (wanted, first, mut picker) = (setting("SWEEP_PIXELS", 12_000_000), setting("SWEEP_SEED", 0), device::picker());
    let (mut pixels, mut hits, mut edge, mut used, mut least, mut failures) =
        (0, 0, 0, Vec::new(), [vec![], vec![]], Vec::new());
    let scenes = wanted.div_ceil((SIZE[0] * SIZE[1]).into());
    for seed in first..first + scenes {
        let (scene, camera) = random::scene(seed);
        let view = camera.view(SIZE).unwrap();
        let audit = picker.validate(&scene, &view).unwrap();
        let ids = picker.captured(&scene, &view).unwrap();
        // A depth point outside its bound is refuted, and so a disagreement.
        if let Some((pixel, _)) =
            view.rect.pixels().zip(&audit.map).find(|(_, agreement)| **agreement == Agreement::Disagree)
        {
            failures.push(format!(
                "seed {seed}, {} pixels, as {pixel}: {:?}\n  the ray cast: {:?}",
                audit.disagree,
                confirm(&scene, &ids, pixel),
                scene.cast(&view, pixel)
            ));
        }
        assert!(audit.bound_used_max <= 1.0, "seed {seed}");
        (pixels, hits, edge) = (pixels + audit.pixels, hits + audit.hits, edge + audit.edge);
        used.extend((audit.hits > 0).then_some([audit.bound_used_median, audit.bound_used_max]));
        // Orthographic depth is linear, so f32 can't resolve a pixel's width in a range of a million of them.
        let is_deep = !view.perspective && ids.view.far - ids.view.near > 1e5 * view.pixel_pitch;
        least[usize::from(is_deep)]
            .extend(view.rect.pixels().step_by(211).filter_map(|pixel| least_refuted(&scene, &ids, pixel)));
    }
    let spread = |rows: &[[f64; 2]], column: usize| {
        let mut values: Vec<_> = rows.iter().map(|row| row[column]).collect();
        values.sort_by(f64::total_cmp);
        [0.5, 0.99, 1.0].map(|share| values[((values.len() - 1) as f64 * share) as usize])
    };
    println!(
        "{}: {scenes} scenes, {pixels} pixels, {hits} covered, {edge} edge, {} scenes disagree",
        picker.device(),
        failures.len()
    );
    println!("share of the bound that is used: median {:.4}, largest {:.4}", spread(&used, 0)[0], spread(&used, 1)[2]);
    println!("least error refuted at half, 99% and all of the pixels, in pixel widths:");
    for (views, least) in ["usual", "deep orthographic"].iter().zip(&least).filter(|(_, least)| !least.is_empty()) {
        println!(
            "  {views} views, {} pixels: depth {:?}, position {:?}",
            least.len(),
            spread(least, 0),
            spread(least, 1)
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(hits > pixels / 4 && edge < pixels / 100, "the scenes must fill the image, and edge must be rare");
    assert!(
        spread(&least[0], 0)[1] <= 1.0 && spread(&least[0], 1)[1] <= 1.0,
        "an error of a pixel's width must be noticed"
    );
}
