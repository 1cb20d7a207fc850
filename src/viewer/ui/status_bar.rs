//! The line below the scene: the drag in progress, or else what is under the cursor, or else how the tool is used.

use egui::{Align, Label, Layout, RichText, Ui};

use super::text::{caption, vector};
use super::theme::FAINT;
use crate::gpu::DeviceInfo;
use crate::viewer::choices::Tool;
use crate::viewer::editor::Editor;
use crate::viewer::gesture::Gesture;
use crate::viewer::mouse::Mouse;

pub(super) fn show(ui: &mut Ui, editor: &Editor, mouse: &Mouse, device: &DeviceInfo) {
    let status = RichText::new(status(editor, mouse)).size(12.5).color(FAINT);
    // From the right, so that the status is what gets cut short.
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.label(RichText::new(device.to_string()).small().color(FAINT));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(status).truncate())
        });
    });
}

fn status(editor: &Editor, mouse: &Mouse) -> String {
    match (&mouse.gesture, mouse.hover.pick) {
        (Some(Gesture::Drag { drag, .. }), _) => format!(
            "Moved by  {}     X, Y or Z keeps to an axis. Esc cancels",
            vector(drag.point() - drag.grab())
        ),
        (Some(Gesture::Pull { .. }), _) => "Esc cancels".into(),
        (_, Some(pick)) => format!(
            "{}     {}     {}",
            caption(&editor.scene, pick.hit.object),
            vector(pick.hit.point),
            pick.verdict
        ),
        _ => hint(editor.choices.tool).into(),
    }
}

fn hint(tool: Tool) -> &'static str {
    match tool {
        Tool::Select => "Click to select, drag to move. Right-drag orbits, Shift pans, the wheel zooms. F1 for help",
        Tool::Navigate => "Drag to orbit, with Shift to pan. Double-click sets the pivot",
        Tool::Handles(_) => "Select something, then pull a handle",
        Tool::Box | Tool::Lasso => "Drag around things. Shift adds, Ctrl removes",
        Tool::Measure => "Click two points or two faces",
    }
}
