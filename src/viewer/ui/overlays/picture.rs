//! A screenshot: the shaded scene with the floor, the measurements and the legends drawn over it.

use std::borrow::Cow;

use egui::{Pos2, Rect, vec2};

use super::projector::Projector;
use super::{dimensions, floor, legend};
use crate::error::Result;
use crate::picking::{Picker, Picture};
use crate::scene::{Look, Material, Scene};
use crate::viewer::state::editor::Editor;
use crate::viewer::vulkan::paint::Paint;

/// Draws what the window shows, with `zoom` times as many pixels on each side. Labels and points grow with it.
pub(in crate::viewer) fn picture(editor: &Editor, picker: &mut Picker, zoom: u32) -> Result<Picture> {
    let size = editor.navigation.size.as_vec2();
    let view = editor.navigation.view()?.magnified(zoom);
    let mut input = egui::RawInput {
        screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(size.x, size.y))),
        ..Default::default()
    };
    input
        .viewports
        .entry(input.viewport_id)
        .or_default()
        .native_pixels_per_point = Some(zoom as f32);
    let context = egui::Context::default();
    let output = context.run_ui(input, |ui| {
        let projector = Projector::new(ui, view);
        floor::show(&projector, editor);
        dimensions::show(&projector, editor, None);
        legend::show(ui, editor);
    });
    let mut paint = Paint::default();
    paint.update(&context, output);
    paint.scale_to_pixels();
    picker.render_marked(
        &*with_larger_points(editor, zoom)?,
        &view,
        &editor.style(),
        &paint.meshes(),
    )
}

fn with_larger_points(editor: &Editor, zoom: u32) -> Result<Cow<'_, Scene>> {
    let mut scene = Cow::Borrowed(&editor.scene);
    for cloud in editor.clouds().filter(|_| zoom > 1) {
        let look = editor.scene.look(cloud).unwrap_or_default();
        let width = editor
            .scene
            .own_items(cloud.key)
            .next()
            .map_or(Material::POINT_WIDTH, |item| item.material.width);
        let size = Some(width * zoom as f32);
        scene.to_mut().set_look(cloud, Look { size, ..look })?;
    }
    Ok(scene)
}
