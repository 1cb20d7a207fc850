//! The two rows above the scene: the menus, and the tools with the chosen one's options.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, DragValue, Ui};

use super::arithmetic::Reader;
use super::text::shortcut;
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::actions::commands::{Command, MENUS, MODES, Menu, TOOLS};
use crate::viewer::state::choices::{Measure, SnapTo, Tool};
use crate::viewer::state::editor::Editor;

/// The allowed grid steps. A step must be positive and finite, and this range is wide enough for a file in any unit.
const GRID_STEPS: RangeInclusive<f64> = 1e-15..=1e15;
/// The fraction by which the grid step changes for each egui point that its field is dragged.
const GRID_STEP_SPEED: f64 = 0.02;

const MEASURES: [(&str, Measure); 5] = [
    ("Faces and edges", Measure::Features),
    ("Two points", Measure::Points),
    ("Clearance", Measure::Clearance),
    ("Angle", Measure::Angle),
    ("Dihedral", Measure::Dihedral),
];

const SNAPS: [(&str, SnapTo); 5] = [
    ("Vertices or edges", SnapTo::Anything),
    ("Vertices", SnapTo::Vertices),
    ("Edges", SnapTo::Edges),
    ("Centres and axes", SnapTo::Centres),
    ("Nothing", SnapTo::Nothing),
];

pub(super) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for menu in MENUS {
            ui.menu_button(menu.name, |ui| show_menu(ui, editor, menu, requests));
        }
    });
    // Lets the mouse wheel scroll sideways, to reach the last options in a narrow window.
    ui.style_mut().always_scroll_the_only_direction = true;
    egui::ScrollArea::horizontal().show(ui, |ui| ui.horizontal(|ui| show_tools(ui, editor, requests)));
}

fn show_menu(ui: &mut Ui, editor: &Editor, menu: &Menu, requests: &mut Requests) {
    ui.set_min_width(200.0);
    for (index, group) in menu.groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        show_entries(ui, editor, group, requests);
    }
}

fn show_entries(ui: &mut Ui, editor: &Editor, commands: &[Command], requests: &mut Requests) {
    for command in commands.iter().filter(|command| command.action.is_relevant(editor)) {
        let button = Button::new(command.name)
            .shortcut_text(shortcut(ui, command))
            .selected(command.action.is_on(editor));
        if ui.add_enabled(command.action.is_possible(editor), button).clicked() {
            requests.actions.push(command.action);
        }
    }
}

fn show_tools(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    ui.set_height(24.0);
    for tool in TOOLS {
        let button = ui.add(Button::new(tool.name).selected(tool.action.is_on(editor)));
        if button.on_hover_text(shortcut(ui, tool)).clicked() {
            requests.actions.push(tool.action);
        }
    }
    ui.separator();
    match editor.choices.tool {
        Tool::Navigate => {}
        Tool::Box | Tool::Lasso => show_area_options(ui, editor, requests),
        Tool::Measure => show_measure_options(ui, editor, requests),
        Tool::Select | Tool::Handles(_) => show_drag_options(ui, editor, requests),
    }
}

fn show_area_options(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let mut through = editor.choices.select_through;
    if ui.checkbox(&mut through, "Through to what is hidden").changed() {
        requests.widgets.push(WidgetAction::SetSelectThrough(through));
    }
}

fn show_measure_options(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let choices = &editor.choices;
    for (name, measure) in MEASURES {
        if ui.selectable_label(choices.measure == measure, name).clicked() {
            requests.widgets.push(WidgetAction::SetMeasure(measure));
        }
    }
    if matches!(choices.measure, Measure::Features | Measure::Clearance) {
        return;
    }
    ui.weak("Snap to");
    let current = SNAPS.iter().find(|(_, snap)| *snap == choices.snap);
    ComboBox::from_id_salt("snap")
        .selected_text(current.map_or("", |(name, _)| name))
        .show_ui(ui, |ui| {
            for (name, snap) in SNAPS {
                if ui.selectable_label(choices.snap == snap, name).clicked() {
                    requests.widgets.push(WidgetAction::SetSnap(snap));
                }
            }
        });
}

fn show_drag_options(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    ui.weak("Drag");
    let mode = MODES.iter().find(|mode| mode.action.is_on(editor));
    ComboBox::from_id_salt("mode")
        .width(140.0)
        .selected_text(mode.map_or("", |mode| mode.name))
        .show_ui(ui, |ui| show_entries(ui, editor, MODES, requests));

    let mut on_grid = editor.choices.on_grid;
    if ui.checkbox(&mut on_grid, "Grid").changed() {
        requests.widgets.push(WidgetAction::SetOnGrid(on_grid));
    }
    let mut step = editor.grid_step;
    let speed = GRID_STEP_SPEED * step;
    let reader = Reader::of_lengths(ui.ctx(), &editor.scene);
    let field = DragValue::new(&mut step)
        .range(GRID_STEPS)
        .speed(speed)
        .update_while_editing(false);
    ui.add_enabled(on_grid, field.custom_parser(|text| reader.read(text)));
    if step != editor.grid_step {
        requests.widgets.push(WidgetAction::SetGridStep(step));
    }
}
