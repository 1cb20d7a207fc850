//! Textures and glass, at the device's limits and the renderer's seams.

use std::sync::{Arc, Mutex};

use glam::{DAffine2, DVec3, UVec2, Vec2, Vec4};

use crate::geometry::Camera;
use crate::picking::Picker;
use crate::query::Verdict;
use crate::render::Style;
use crate::scene::{Bitmap, Form, Material, Node, Scene, Shape, Texture, Topology, Vertices, Wrap};
use crate::support::device::{self, Messages};

/// A triangle across the view, whose texture is red on its left half and blue on its right.
fn textured_triangle(width: u32) -> Scene {
    let texel = |x| {
        if x < width / 2 {
            [255, 0, 0, 255]
        } else {
            [0, 0, 255, 255]
        }
    };
    let texture = Texture {
        bitmap: Arc::new(Bitmap {
            size: UVec2::new(width, 1),
            texels: (0..width).flat_map(texel).collect(),
        }),
        wrap: [Wrap::Clamp; 2],
        nearest: false,
        transform: DAffine2::IDENTITY,
    };
    let vertices = Vertices {
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::splat(0.5)],
        ..vec![DVec3::new(-9.0, -3.0, 0.0), DVec3::new(9.0, -3.0, 0.0), DVec3::Y * 9.0].into()
    };
    let material = Material {
        texture: Some(texture),
        ..Material::colored(Vec4::ONE)
    };
    let shape = Shape::single(Form::Plain, vertices, Topology::Triangles(vec![[0, 1, 2]]), material).unwrap();
    let mut scene = Scene::new();
    scene.add(None, Node::default().shape(shape)).unwrap();
    scene
}

#[test]
fn a_texture_above_the_limit_is_not_uploaded_for_ids_and_is_scaled_down_for_a_picture() {
    let messages = Messages::default();
    let warnings = Arc::new(Mutex::new(Vec::<String>::new()));
    let heard = warnings.clone();
    let mut picker = Picker::new(
        messages
            .options()
            .warnings(move |text| heard.lock().unwrap().push(text.into())),
    )
    .unwrap();
    let width = 2 * picker.device().max_image_size + 2;
    let scene = textured_triangle(width);
    let view = Camera::new([0.0, 0.0, 5.0], [0.0; 3]).view([64, 64]).unwrap();

    assert_eq!(
        picker.pick(&scene, &view, [20, 32]).unwrap().unwrap().verdict,
        Verdict::Confirmed
    );
    picker.capture(&scene, &view).unwrap();
    assert!(warnings.lock().unwrap().is_empty());

    let picture = picker.render(&scene, &view, &Style::default()).unwrap();
    let is_red = |x: usize| picture.rgba[4 * (32 * 64 + x)] > picture.rgba[4 * (32 * 64 + x) + 2];
    assert!(is_red(20) && !is_red(44));
    let warnings = warnings.lock().unwrap();
    assert!(
        warnings.len() == 1 && warnings[0].contains(&format!("{width}x1")),
        "{warnings:?}"
    );
}

#[test]
fn glass_is_blended_once_where_the_stored_and_exact_paths_meet() {
    // A floor that runs from behind the eye into the distance, in strips or as a whole.
    let [in_strips, whole] = [4000, 1].map(|strips: u32| {
        let corner = |index: u32| {
            DVec3::new(
                f64::from(index % 2) * 100.0 - 50.0,
                -1.0,
                2.0 - 400.0 * f64::from(index / 2) / f64::from(strips),
            )
        };
        let triangles: Vec<_> = (0..2 * strips).map(|first| [first, first + 1, first + 2]).collect();
        let floor = Shape::mesh((0..2 * strips + 2).map(corner), triangles).unwrap();
        let mut scene = Scene::new();
        scene
            .add(None, Node::default().shape(floor).color([1.0; 3]).opacity(0.3))
            .unwrap();
        let view = Camera::new([0.0; 3], [0.0, -1.0, -6.0]).view([100, 600]).unwrap();
        let style = Style {
            shadows: false,
            antialias: false,
            ..Style::default()
        };
        device::picker().render(&scene, &view, &style).unwrap().rgba
    });
    let differing = in_strips
        .iter()
        .zip(&whole)
        .filter(|(a, b)| a.abs_diff(**b) > 8)
        .count();
    assert!(differing < 100, "{differing} channels differ");
}
