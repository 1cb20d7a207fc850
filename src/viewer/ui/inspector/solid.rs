//! The inspector's rows for the selection as a solid: its area, its volume, and selecting what lies near it.

use egui::{Label, RichText, Ui};

use crate::measure::Size;
use crate::scene::Scene;
use crate::viewer::actions::action::{Action, Requests, WidgetAction};
use crate::viewer::names::caption;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::{Figure, Quantity};
use crate::viewer::ui::text::amount;
use crate::viewer::ui::widgets::{distance_field, figures, row};

pub(super) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    row(ui, "Within", |ui| {
        let mut reach = editor.reach();
        if distance_field(ui, editor, &mut reach) {
            requests.widgets.push(WidgetAction::SetReach(reach));
        }
        let button = ui
            .button("Select")
            .on_hover_text("Add all that lies within this distance of the selection");
        if button.clicked() {
            requests.actions.push(Action::SelectNear);
        }
    });
    if let Some(size) = editor.surroundings.size() {
        show_size(ui, &editor.scene, size);
    }
}

fn show_size(ui: &mut Ui, scene: &Scene, size: &Size) {
    let show =
        |ui: &mut Ui, name, quantity, value| figures(ui, name, amount(&Figure { name, quantity, value }, scene.unit()));
    show(ui, "Area", Quantity::Area, size.area);
    match size.volume {
        Ok(volume) => show(ui, "Volume", Quantity::Volume, volume),
        Err(reason) => row(ui, "Volume", |ui| {
            let label = ui.add(Label::new(RichText::new(format!("none: {reason}")).weak()).wrap());
            let causes: Vec<_> = reason.objects().iter().map(|&object| caption(scene, object)).collect();
            if !causes.is_empty() {
                label.on_hover_text(causes.join(" · "));
            }
        }),
    }
}
