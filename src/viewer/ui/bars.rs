//! The menus and tools above the scene, and the status line below it.

use egui::{Align, Button, DragValue, Layout, RichText, Ui};

use super::look::{self, FAINT};
use crate::gpu::DeviceInfo;
use crate::query::Snap;
use crate::viewer::actions::{Action, Command, MENUS, MODES, TOOLS};
use crate::viewer::editor::{Editor, Tool};
use crate::viewer::gestures::{Gesture, Mouse};

pub(super) fn keys(ui: &Ui, command: &Command) -> String {
    command
        .keys
        .map(|keys| ui.ctx().format_shortcut(&keys))
        .unwrap_or_default()
}

fn entry(ui: &mut Ui, editor: &Editor, command: &Command, actions: &mut Vec<Action>) {
    let button = Button::new(command.name)
        .shortcut_text(keys(ui, command))
        .selected(command.action.is_on(editor) == Some(true));
    actions.extend(
        ui.add_enabled(command.action.is_possible(editor), button)
            .clicked()
            .then_some(command.action),
    );
}

pub(super) fn top(ui: &mut Ui, editor: &mut Editor, actions: &mut Vec<Action>) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (name, groups) in MENUS {
            ui.menu_button(*name, |ui| {
                ui.set_min_width(200.0);
                for (index, group) in groups.iter().enumerate() {
                    (index > 0).then(|| ui.separator());
                    group.iter().for_each(|command| entry(ui, editor, command, actions));
                }
            });
        }
    });
    ui.horizontal(|ui| {
        ui.set_height(24.0);
        for tool in TOOLS {
            let button = ui.add(Button::new(tool.name).selected(tool.action.is_on(editor) == Some(true)));
            actions.extend(button.on_hover_text(keys(ui, tool)).clicked().then_some(tool.action));
        }
        ui.separator();
        tool_options(ui, editor, actions);
    });
}

fn tool_options(ui: &mut Ui, editor: &mut Editor, actions: &mut Vec<Action>) {
    match editor.choices.tool {
        Tool::Navigate => {}
        Tool::Box | Tool::Lasso => _ = ui.checkbox(&mut editor.choices.through, "Through to what is hidden"),
        Tool::Measure => {
            ui.weak("Snap to");
            let kinds: [(&[Snap], _); 4] = [
                (&[Snap::Vertex, Snap::Edge], "Anything"),
                (&[Snap::Vertex], "Vertices"),
                (&[Snap::Edge], "Edges"),
                (&[], "Faces"),
            ];
            kinds
                .into_iter()
                .for_each(|(snaps, name)| _ = ui.selectable_value(&mut editor.choices.snaps, snaps, name));
        }
        Tool::Select | Tool::Handles(_) => {
            ui.weak("Drag");
            let mode = MODES
                .iter()
                .find(|mode| mode.action.is_on(editor) == Some(true))
                .map_or("", |mode| mode.name);
            egui::ComboBox::from_id_salt("mode")
                .width(140.0)
                .selected_text(mode)
                .show_ui(ui, |ui| MODES.iter().for_each(|mode| entry(ui, editor, mode, actions)));
            ui.checkbox(&mut editor.choices.on_grid, "Grid");
            let speed = 0.02 * editor.grid_step;
            ui.add_enabled(
                editor.choices.on_grid,
                DragValue::new(&mut editor.grid_step).range(1e-15..=1e15).speed(speed),
            );
        }
    }
}

pub(super) fn status(ui: &mut Ui, editor: &Editor, mouse: &Mouse, device: &DeviceInfo) {
    let hint = match editor.choices.tool {
        Tool::Select => "Click to select, drag to move. Right-drag orbits, Shift pans, the wheel zooms. F1 for help",
        Tool::Navigate => "Drag to orbit, with Shift to pan. Double-click sets the pivot",
        Tool::Handles(_) => "Select something, then pull a handle",
        Tool::Box | Tool::Lasso => "Drag around things. Shift adds, Ctrl removes",
        Tool::Measure => "Click two points or two faces",
    };
    let text = match (&mouse.gesture, mouse.hover.pick) {
        (Some(Gesture::Drag { drag, .. }), _) => format!(
            "Moved by  {}     X, Y or Z keeps to an axis. Esc cancels",
            look::vector(drag.point() - drag.grab())
        ),
        (Some(Gesture::Pull { .. }), _) => "Esc cancels".into(),
        (_, Some(pick)) => format!(
            "{}     {}     {}",
            look::caption(&editor.scene, pick.hit.object),
            look::vector(pick.hit.point),
            pick.verdict
        ),
        _ => hint.into(),
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.label(RichText::new(device.to_string()).small().color(FAINT));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(RichText::new(text).size(12.5).color(FAINT)).truncate())
        });
    });
}
