//! The right panel: the pick and how it knows, the measurement, the selection and the time.

use egui::{Button, RichText, Ui};

use super::look::{self, caption, figures, heading, number, vector};
use super::sections;
use super::transform::Typed;
use crate::error::Result;
use crate::query::{Measurement, Pick, Verdict};
use crate::viewer::editor::{Editor, Tool};
use crate::viewer::gestures::Mouse;

/// How many of the things on a ray are listed.
const LISTED: usize = 12;

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, mouse: &Mouse, typed: &mut Typed) {
    ui.spacing_mut().item_spacing.y = 3.0;
    if editor.choices.tool == Tool::Measure || !editor.ends.is_empty() {
        measurement(ui, editor);
    }
    heading(
        ui,
        if editor.pick.is_none() && editor.earlier.is_some() {
            "Earlier pick"
        } else {
            "Pick"
        },
    );
    match editor.pick.or(editor.earlier) {
        Some(shown) => pick(ui, editor, &shown),
        None => _ = ui.weak("Click something to see how it is confirmed."),
    }
    // Each has an id of its own, so that a field keeps the keyboard and a slider the mouse when rows come or go above it.
    let mut controls = |name: &str, show: &mut dyn FnMut(&mut Ui, &mut Editor) -> Result<()>| {
        let changed = ui
            .scope_builder(egui::UiBuilder::new().id(egui::Id::new(name)), |ui| show(ui, editor))
            .inner;
        editor.report(changed);
    };
    controls("selection", &mut |ui, editor| selection(ui, editor, mouse, typed));
    controls("time", &mut time);
    controls("sections", &mut sections::show);
    if editor.drilled.len() > 1 {
        drilled(ui, editor);
    }
    if !editor.scene.warnings().is_empty() {
        heading(ui, "Warnings");
        editor
            .scene
            .warnings()
            .iter()
            .take(LISTED)
            .for_each(|warning| _ = ui.label(RichText::new(warning).small()));
    }
}

fn pick(ui: &mut Ui, editor: &mut Editor, pick: &Pick) {
    let (scene, hit, color) = (&editor.scene, &pick.hit, look::verdict_color(pick.verdict));
    ui.horizontal(|ui| {
        let badge = egui::Frame::new()
            .fill(color.gamma_multiply(0.16))
            .corner_radius(9)
            .inner_margin(egui::Margin::symmetric(9, 2));
        badge.show(ui, |ui| ui.label(RichText::new(pick.verdict.to_string()).color(color)));
        ui.add(egui::Label::new(RichText::new(caption(scene, hit.object)).size(15.0)).truncate());
    });
    match pick.verdict {
        Verdict::Refuted(reason) => _ = ui.colored_label(color, format!("It can't be dragged: {reason}.")),
        Verdict::Edge if pick.nearer.is_some() => _ = ui.weak("The ray first grazes something too fine to be drawn."),
        Verdict::Edge => _ = ui.weak("The ray misses it by less than the rasteriser can tell."),
        _ => {}
    }
    if let Some(nearer) = &pick.nearer {
        look::row(ui, "Nearer", |ui| {
            let button = Button::new(caption(scene, nearer.object)).truncate();
            if ui
                .add(button)
                .on_hover_text("Select what the ray meets first")
                .clicked()
            {
                editor
                    .selection
                    .click(Some(nearer.object), ui.input(|input| input.modifiers));
            }
        });
        figures(ui, "At", vector(nearer.point));
    } else if pick.nearest == Some(true) {
        figures(ui, "Nearer", "nothing".into());
    }
    let mut path: Vec<_> = [hit.object]
        .into_iter()
        .chain(scene.ancestors(hit.object))
        .take(LISTED)
        .map(|above| caption(scene, above))
        .collect();
    path.reverse();
    path.dedup();
    look::row(ui, "Path", |ui| {
        _ = ui.add(egui::Label::new(RichText::new(path.join(" / ")).size(12.5)).wrap())
    });
    figures(ui, "Analytic", vector(hit.point));
    figures(ui, "From depth", vector(pick.depth_point));
    figures(
        ui,
        "Gap",
        format!(
            "{:.1e}, bound {:.1e}",
            pick.depth_point.distance(hit.point),
            pick.depth_bound
        ),
    );
    figures(
        ui,
        "Normal",
        hit.normal.to_array().map(|part| number(part, 1.0)).join("  "),
    );
    let triangle = hit
        .barycentric
        .and(hit.primitive)
        .map(|triangle| format!(", triangle {triangle}"));
    figures(
        ui,
        "Pixel",
        format!("{},{}{}", hit.pixel.x, hit.pixel.y, triangle.unwrap_or_default()),
    );
    hit.uv
        .into_iter()
        .for_each(|uv| figures(ui, "UV", format!("{:.4}  {:.4}", uv.x, uv.y)));
}

fn selection(ui: &mut Ui, editor: &mut Editor, mouse: &Mouse, typed: &mut Typed) -> Result<()> {
    let name = match editor.selection.objects() {
        [] => return Ok(()),
        &[object] => caption(&editor.scene, object),
        objects => format!("{} objects", objects.len()),
    };
    heading(ui, "Selection");
    ui.add(egui::Label::new(name).truncate());
    let in_motion = mouse.is_held() || editor.unsettled.is_some();
    figures(
        ui,
        "Size",
        vector(editor.selection.bounds(&editor.scene, in_motion).size()),
    );
    typed.show(ui, editor)
}

fn drilled(ui: &mut Ui, editor: &mut Editor) {
    heading(ui, "Behind the click (C)");
    for hit in editor.drilled.iter().take(LISTED) {
        let button = Button::selectable(
            editor.selection.contains(hit.object),
            caption(&editor.scene, hit.object),
        );
        if ui
            .add(
                button
                    .shortcut_text(number(hit.distance, hit.distance))
                    .truncate()
                    .min_size(egui::vec2(ui.available_width().max(0.0), 0.0)),
            )
            .clicked()
        {
            editor
                .selection
                .click(Some(hit.object), ui.input(|input| input.modifiers));
        }
    }
    (editor.drilled.len() > LISTED).then(|| ui.weak(format!("and {} more", editor.drilled.len() - LISTED)));
}

fn measurement(ui: &mut Ui, editor: &mut Editor) {
    heading(ui, "Measure");
    let [from, to] = editor.ends[..] else {
        ui.weak(if editor.ends.is_empty() {
            "Click the first point."
        } else {
            "Click the second point."
        });
        return;
    };
    let Measurement {
        offset,
        distance,
        angle_degrees,
        gap,
    } = Measurement::between(&from, &to);
    let mut rows = vec![("Distance", number(distance, distance)), ("X  Y  Z", vector(offset))];
    rows.extend(
        gap.map(|gap| ("Face gap", number(gap, gap.max(1e-6 * distance))))
            .into_iter()
            .chain(angle_degrees.map(|angle| ("Angle", format!("{angle:.3}°")))),
    );
    for (name, end) in [("From", from), ("To", to)] {
        let place = match end.snap {
            Some(_) if editor.scene.is_sphere(end.object) => "centre",
            Some(crate::query::Snap::Vertex) => "vertex",
            Some(_) => "edge",
            None => "surface",
        };
        rows.push((name, format!("{}, {place}", caption(&editor.scene, end.object))));
    }
    rows.iter().for_each(|(name, value)| figures(ui, name, value.clone()));
    ui.horizontal(|ui| {
        if ui.button("Copy").clicked() {
            let extras = [("gap", gap), ("angle", angle_degrees)]
                .into_iter()
                .filter_map(|(name, value)| Some(format!("\n{name}\t{}", value?)));
            ui.ctx().copy_text(format!(
                "distance\t{distance}\nx\t{}\ny\t{}\nz\t{}{}",
                offset.x,
                offset.y,
                offset.z,
                extras.collect::<String>()
            ));
            editor.say("Copied");
        }
        ui.button("Clear").clicked().then(|| editor.ends.clear());
    });
}

fn time(ui: &mut Ui, editor: &mut Editor) -> Result<()> {
    if editor.duration <= 0.0 {
        return Ok(());
    }
    heading(ui, "Animation");
    let mut seconds = editor.scene.time().unwrap_or(0.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(40.0);
        let slid = ui
            .add(
                egui::Slider::new(&mut seconds, 0.0..=editor.duration)
                    .clamping(egui::SliderClamping::Edits)
                    .suffix(" s")
                    .max_decimals(2),
            )
            .changed();
        if ui
            .add_enabled(editor.scene.time().is_some(), Button::new("Rest"))
            .clicked()
            || slid
        {
            editor.forget_points();
            editor.scene.set_time(slid.then_some(seconds))?;
        }
        Ok(())
    })
    .inner
}
