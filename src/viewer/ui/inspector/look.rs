//! The inspector's controls for how a cloud or a molecule is shown.

use egui::{ComboBox, SliderClamping, Ui};

use crate::scene::{Coloring, Look, Material, ObjectId, Topology};
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::names::printable;
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::widgets::{fit_slider, heading, row, slider};

/// Shows the look controls. If the first selected object is a cloud, a molecule or an atom, they apply to that cloud or
/// molecule. Otherwise they apply to all clouds or to all molecules, whichever kind comes first in the scene.
pub(crate) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let scene = &editor.scene;
    let selected = editor
        .selection
        .objects()
        .first()
        .map(|object| ObjectId::node(object.key));
    let targets = match selected.filter(|&object| scene.look(object).is_some()) {
        Some(object) => &[object][..],
        None => &editor.with_looks,
    };
    let Some((first, before)) = targets.first().and_then(|&first| Some((first, scene.look(first)?))) else {
        return;
    };
    let is_cloud = scene.is_cloud(first);
    heading(ui, if is_cloud { "Cloud" } else { "Molecule" });
    let mut look = before.clone();
    row(ui, "Colour", |ui| {
        choose_coloring(ui, &colorings(editor, first), &mut look.coloring)
    });
    if is_cloud {
        let own = Material::width_of(&Topology::Points);
        row(ui, "Point size", |ui| choose_size(ui, &mut look.size, own, 1.0..=12.0));
    } else {
        row(ui, "Style", |ui| {
            for (name, has_sticks) in [("Spheres", false), ("Ball and stick", true)] {
                if ui.selectable_label(look.has_sticks == has_sticks, name).clicked() {
                    look = look.clone().with_sticks(has_sticks);
                }
            }
        });
        row(ui, "Atom size", |ui| choose_size(ui, &mut look.size, 1.0, 0.1..=1.0));
    }
    if (look.coloring, look.size, look.has_sticks) == (before.coloring, before.size, before.has_sticks) {
        return;
    }
    for &object in targets.iter().filter(|&&object| scene.is_cloud(object) == is_cloud) {
        let look = Look {
            coloring: look.coloring,
            size: look.size,
            has_sticks: look.has_sticks,
            ..scene.look(object).unwrap_or_default()
        };
        requests.widgets.push(WidgetAction::SetLook { object, look });
    }
}

fn colorings(editor: &Editor, object: ObjectId) -> Vec<(Coloring, String)> {
    if !editor.scene.is_cloud(object) {
        return vec![
            (Coloring::Own, "By element".into()),
            (Coloring::Chain, "By chain".into()),
        ];
    }
    let world_from_local = editor.scene.world_from_local(object).unwrap_or_default();
    let own_up = world_from_local.matrix3.transpose() * editor.navigation.sky();
    let mut list = vec![
        (Coloring::Own, "Its own".into()),
        (Coloring::Axis(own_up.abs().max_position()), "By height".into()),
    ];
    if editor.has_model {
        list.push((Coloring::Distance, "By distance to the model".into()));
    }
    for (index, column) in editor.scene.columns(object).iter().enumerate() {
        list.push((Coloring::Column(index), format!("By {}", printable(&column.name))));
    }
    list
}

fn choose_coloring(ui: &mut Ui, list: &[(Coloring, String)], chosen: &mut Coloring) {
    let current = list.iter().find(|(coloring, _)| coloring == chosen);
    ComboBox::from_id_salt("coloring")
        .width(ui.available_width().max(0.0))
        .truncate()
        .selected_text(current.map_or("By a coordinate", |(_, name)| name))
        .show_ui(ui, |ui| {
            for (coloring, name) in list {
                ui.selectable_value(chosen, *coloring, name);
            }
        });
}

fn choose_size(ui: &mut Ui, size: &mut Option<f32>, own: f32, range: std::ops::RangeInclusive<f32>) {
    let mut value = size.unwrap_or(own);
    fit_slider(ui);
    if ui
        .add(
            slider(ui, &mut value, range)
                .clamping(SliderClamping::Edits)
                .max_decimals(2),
        )
        .changed()
    {
        *size = (value != own).then_some(value);
    }
}
