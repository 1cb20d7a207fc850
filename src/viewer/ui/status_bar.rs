//! The line below the scene: the drag in progress, or else what is under the cursor, or else how the tool is used.

use egui::{Align, Label, Layout, RichText, Ui};

use super::text::{place, point_values};
use super::theme::FAINT;
use crate::gpu::DeviceInfo;
use crate::query::Pick;
use crate::scene::Scene;
use crate::viewer::names::hit_caption;
use crate::viewer::pointing::gesture::Gesture;
use crate::viewer::pointing::mouse::Mouse;
use crate::viewer::state::choices::{Measure, Tool};
use crate::viewer::state::editor::Editor;

pub(super) fn show(ui: &mut Ui, editor: &Editor, mouse: &Mouse, device: &DeviceInfo) {
    let status = RichText::new(status(editor, mouse)).size(12.5).color(FAINT);
    // Laid out from the right, so that the status is truncated and not the device's name.
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.label(RichText::new(device.to_string()).small().color(FAINT));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(status).truncate())
        });
    });
}

fn status(editor: &Editor, mouse: &Mouse) -> String {
    let aimed = mouse.hover.aim.as_ref().map(|aim| aim.pick);
    match (&mouse.gesture, aimed.or(mouse.hover.pick)) {
        (Some(Gesture::Drag { drag, .. }), _) => format!(
            "Moved by  {}     X, Y or Z keeps to an axis. Esc cancels",
            place(&editor.scene, drag.point() - drag.grab())
        ),
        (Some(Gesture::Pull { .. } | Gesture::Section { .. }), _) => "Esc cancels".into(),
        (_, Some(pick)) => describe(&editor.scene, &pick),
        _ => hint(editor).into(),
    }
}

fn describe(scene: &Scene, pick: &Pick) -> String {
    let object = pick.hit.object;
    let point = place(scene, pick.hit.point - scene.explosion_shift(object));
    let mut text = format!("{}     {point}     {}", hit_caption(scene, &pick.hit), pick.verdict);
    for (name, value) in pick
        .hit
        .primitive
        .into_iter()
        .flat_map(|point| point_values(scene, object, point))
    {
        text += &format!("     {name} {value}");
    }
    text
}

fn hint(editor: &Editor) -> &'static str {
    match editor.choices.tool {
        Tool::Select => "Click to select, drag to move. Right-drag orbits, Shift pans, the wheel zooms. F1 for help",
        Tool::Navigate => "Drag to orbit, with Shift to pan. Double-click sets the pivot",
        Tool::Handles(_) => "Select something, then pull a handle",
        Tool::Box | Tool::Lasso => "Drag around things. Shift adds, Ctrl removes",
        Tool::Measure => match editor.choices.measure {
            Measure::Features if editor.measuring.open.is_empty() => "Click a face or an edge for its size",
            Measure::Features => "Click another for the distance, or press Esc to keep only the size",
            Measure::Points => "Click two points",
            Measure::Clearance => "Click two objects",
            Measure::Angle => "Click three points. The angle is at the second",
            Measure::Dihedral => "Click four points. The angle is about the line from the second to the third",
        },
    }
}
