//! The inspector's list of a scan's classes, each of which can be hidden.

use egui::{Align, Checkbox, Color32, Layout, RichText, Sense, Ui, vec2};

use crate::scene::{Classes, ObjectId, classes};
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::widgets::heading;

/// Lists the classes of the selected cloud, or else of all clouds together.
pub(super) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let mut clouds: Vec<ObjectId> = editor.classes.keys().copied().collect();
    if clouds.iter().any(|&cloud| editor.selection.contains(cloud)) {
        clouds.retain(|&cloud| editor.selection.contains(cloud));
    }
    let mut counts = std::collections::BTreeMap::<u8, usize>::new();
    for &(class, count) in clouds.iter().flat_map(|cloud| &editor.classes[cloud]) {
        *counts.entry(class).or_default() += count;
    }
    let looks = clouds.iter().filter_map(|&cloud| editor.scene.look(cloud));
    let before: Classes = looks.flat_map(|look| look.hidden_classes).collect();
    if counts.len() < 2 && before.is_empty() {
        return;
    }
    heading(ui, "Classes");
    let mut hidden = before.clone();
    for (&class, count) in &counts {
        ui.horizontal(|ui| {
            let [red, green, blue] = classes::color(class);
            let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
            ui.painter()
                .rect_filled(swatch, 2.0, Color32::from_rgb(red, green, blue));
            let mut is_shown = !hidden.contains(&class);
            let checkbox = ui.add(Checkbox::new(
                &mut is_shown,
                format!("{class} {}", classes::name(class)),
            ));
            if checkbox.on_hover_text(format!("{count} points")).changed() && !hidden.remove(&class) {
                hidden.insert(class);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.small_button(RichText::new("Only").small()).clicked() {
                    hidden = counts.keys().copied().filter(|&other| other != class).collect();
                }
            });
        });
    }
    if hidden != before {
        let hide = |cloud| WidgetAction::SetHiddenClasses {
            cloud,
            hidden: hidden.clone(),
        };
        requests.widgets.extend(clouds.into_iter().map(hide));
    }
}
