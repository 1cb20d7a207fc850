//! A host's id image from plain memory, and the ways to lend its shapes. examples/wgpu has a rasteriser draw them.

use truepick::glam::{DVec3, UVec2};
use truepick::{
    Api, DepthRange, IdImage, Lent, LentIndices, LentVertices, PixelRect, Precision, Reason, Scratch, Texel, Verdict,
    View, Viewport,
};

use crate::support::paper::{SIZE, assert_near, camera};

/// It sees (0, 2, 0).
const PIXEL: [u32; 2] = [100, 80];
const CORNERS: [[f32; 3]; 3] = [[-1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 3.0, 0.0]];

/// With wgpu's matrices, taken for those of this API.
fn view_as(api: Api) -> View {
    let view = camera().near(1.0).view(SIZE).unwrap();
    let projection = view.clip_from_view(Api::Wgpu, DepthRange::Reversed).unwrap();
    let [pose, projection] = [view.view_from_world(), projection].map(|matrix| matrix.to_cols_array());
    View::from_host(api, pose, projection, Viewport::of_size(SIZE), DepthRange::Reversed).unwrap()
}

/// The pick, if the texel at the pixel is 10 deep.
fn pick<'a>(api: Api, primitive: Option<u32>, lend: impl FnOnce() -> Option<Lent<'a>>) -> truepick::Pick<u32> {
    let texel = Texel {
        object: 1,
        primitive: primitive.unwrap_or(0),
        depth: 0.1,
        has_primitive: primitive.is_some().into(),
    };
    // Two rows, padded to 256 bytes, of which the pixel ends the second.
    let mut texels = [Texel::default(); 18];
    texels[17] = texel;
    let rect = PixelRect {
        min: UVec2::from(PIXEL) - 1,
        max: UVec2::from(PIXEL) + 1,
    };
    let view = view_as(api);
    let ids = IdImage::from_bytes(bytemuck::cast_slice(&texels), 256, rect, &view, Precision::default()).unwrap();
    assert!(
        IdImage::from_bytes(
            bytemuck::cast_slice(&texels[1..]),
            256,
            rect,
            &view,
            Precision::default()
        )
        .is_err()
    );
    ids.confirm(PIXEL, |_| lend()).unwrap()
}

#[test]
fn a_triangle_is_confirmed_from_any_layout() {
    // One byte before each position, and two after.
    let bytes = CORNERS
        .map(|corner| [&[9][..], bytemuck::bytes_of(&corner), &[9, 9]].concat())
        .concat();
    let scratch = Scratch::new();
    let layouts: [&dyn Fn() -> _; 3] = [
        &|| {
            Lent::triangles(
                LentVertices::interleaved(&bytes, 15, 1),
                LentIndices::U16(&[0, 0, 9, 2, 0, 1]),
            )
        },
        &|| Lent::triangles(scratch.keep([[[0.0; 3]; 3], CORNERS].concat()), LentIndices::None),
        &|| Lent::mesh(scratch.keep(CORNERS.to_vec()), &[0, 0, 0, 0, 1, 2]),
    ];
    for lend in layouts {
        for primitive in [None, Some(1)] {
            let pick = pick(Api::Wgpu, primitive, || Some(lend()));
            assert_eq!((pick.verdict, pick.hit.primitive), (Verdict::Confirmed, Some(1)));
            assert_near(pick.hit.point, [0.0, 2.0, 0.0]);
        }
    }
}

#[test]
fn lines_and_points_are_confirmed_within_their_width_and_at_their_depth() {
    let verdict = |lent: Lent| pick(Api::Wgpu, None, || Some(lent)).verdict;
    // A unit is ten pixels.
    let line = [[-1.0, 2.1, 0.0], [1.0, 2.1, 0.0]];
    assert_eq!(verdict(Lent::lines(&line, LentIndices::None, 3.0)), Verdict::Confirmed);
    assert!(!verdict(Lent::lines(&line, LentIndices::None, 1.0)).may_drag());
    assert_eq!(verdict(Lent::points(&[[0.14, 2.14, 0.0]], 3.0)), Verdict::Confirmed);
    assert_eq!(
        verdict(Lent::points(&[[0.0, 1.8, 1.0]], 3.0)),
        Verdict::Refuted(Reason::Depth)
    );
}

#[test]
fn a_flipped_y_is_named_only_where_it_explains_the_refutation() {
    let flipped = pick(Api::Vulkan, None, || Some(Lent::triangle(CORNERS)));
    assert_eq!(flipped.verdict, Verdict::Refuted(Reason::FlippedY));
    let moved = pick(Api::Wgpu, None, || {
        Some(Lent::triangle(CORNERS.map(|[x, y, z]| [x + 3.0, y, z])))
    });
    assert_eq!(moved.verdict, Verdict::Refuted(Reason::Missed));
}

#[test]
fn an_unconfirmed_pick_has_no_normal() {
    let pick = pick(Api::Wgpu, None, || None);
    assert_eq!((pick.verdict, pick.hit.normal), (Verdict::Unconfirmed, DVec3::ZERO));
}
