//! How small an error in depth or position the verdict notices.

use glam::{DAffine3, UVec2};

use crate::geometry::{PixelRect, Placement};
use crate::query::{IdImage, Proof, Texel, Verdict, resolve};
use crate::scene::{Item, ItemId, World};
use crate::support::{device, random};

const SCENES: u64 = 100;
/// Errors are planted at one pixel in so many.
const PIXEL_STEP: usize = 211;

/// In pixel widths.
struct LeastRefuted {
    depth: f64,
    position: f64,
}

/// The least errors, as powers of two, that are refuted in both directions: in the depth, and in the object's position
/// along its normal. Only for a surface that is confirmed and faces the ray within 60°.
fn least_refuted(world: &World, ids: &IdImage, pixel: UVec2) -> Option<LeastRefuted> {
    let view = ids.view;
    let texel = ids.covered(pixel)?;
    let item = world.get(ItemId::from_texel(texel.object)?)?;
    let pick = resolve(world, ids, pixel, Proof::Skipped)?;
    let cosine = -pick.hit.normal.dot(view.pixel_ray(pixel).direction.normalize());
    if pick.verdict != Verdict::Confirmed || pick.hit.is_wide || cosine < 0.5 {
        return None;
    }
    let depth = view.depth_from_stored(texel.depth.into());
    let is_refuted = |item: Item, depth: f64| {
        let mut alone = World::default();
        let id = alone.reserve();
        alone.set(id, Some(item));
        alone.set_sections(world.sections());
        alone.commit();
        let texel = Texel {
            object: id.to_texel(),
            depth: view.stored_from_depth(depth) as f32,
            ..texel
        };
        let ids = IdImage {
            texels: &[texel],
            rect: PixelRect::around(pixel, 0),
            ..*ids
        };
        matches!(
            resolve(&alone, &ids, pixel, Proof::Skipped).unwrap().verdict,
            Verdict::Refuted(_)
        )
    };
    let moved = |error: f64| {
        let placement = DAffine3::from_translation(pick.hit.normal * error) * item.placement.world_from_local;
        Item {
            placement: Placement::new(placement).unwrap(),
            ..item.clone()
        }
    };
    let least = |refutes: &dyn Fn(f64) -> bool| {
        let both = |pixels: &f64| {
            [1.0, -1.0]
                .iter()
                .all(|sign| refutes(sign * pixels * view.pixel_size(depth)))
        };
        (-10..20)
            .map(|power| 2f64.powi(power))
            .find(both)
            .unwrap_or(f64::INFINITY)
    };
    Some(LeastRefuted {
        depth: least(&|error| is_refuted(item.clone(), depth + error)),
        position: least(&|error| is_refuted(moved(error), depth)),
    })
}

/// The values that half, 99% and all of them do not exceed.
fn quantiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0.5, 0.99, 1.0].map(|share| values[((values.len() - 1) as f64 * share) as usize])
}

#[test]
fn an_error_of_a_pixels_width_is_refuted_nearly_everywhere() {
    let mut picker = device::picker();
    let mut found = Vec::new();
    for seed in 0..SCENES {
        let (scene, camera) = random::scene(seed);
        let view = camera.view([400, 300]).unwrap();
        let ids = picker.ids.read(scene.world(), &view, view.rect).unwrap();
        found.extend(
            view.rect
                .pixels()
                .step_by(PIXEL_STEP)
                .filter_map(|at| least_refuted(scene.world(), &ids, at)),
        );
    }
    let depth = quantiles(found.iter().map(|least| least.depth).collect());
    let position = quantiles(found.iter().map(|least| least.position).collect());
    println!(
        "{}: refuted at half, 99% and all of {} pixels: depth {depth:?}, position {position:?}",
        picker.device(),
        found.len()
    );
    assert!(depth[1] <= 1.0 && position[1] <= 1.0);
}
