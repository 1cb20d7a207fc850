//! The window's layout.

use egui::{CentralPanel, Frame, Order, Panel, Rect, Ui};
use glam::{DVec2, UVec2};

use super::outliner::Outliner;
use super::transform::Typed;
use super::{bars, dialogs, inspector, look, marks};
use crate::geometry::PixelRect;
use crate::viewer::actions::Action;
use crate::viewer::editor::Editor;
use crate::viewer::files::Files;
use crate::viewer::gestures::Mouse;
use crate::viewer::screen::Screen;

/// What the panels show and change.
pub(in crate::viewer) struct Parts<'a> {
    pub editor: &'a mut Editor,
    pub files: &'a mut Files,
    pub mouse: &'a Mouse,
    pub screen: &'a mut Screen,
}

pub(in crate::viewer) struct Panels {
    pub context: egui::Context,
    /// The scene's image in the window, in physical pixels.
    pub image: PixelRect,
    /// The part of it in which a press is the scene's, in points.
    pressable: Rect,
    outliner: Outliner,
    typed: Typed,
    difference: marks::Difference,
}

impl Panels {
    pub fn new() -> Self {
        let context = egui::Context::default();
        look::apply(&context);
        let (outliner, typed, difference) = Default::default();
        Self {
            context,
            image: PixelRect::of_size(UVec2::ZERO),
            pressable: Rect::NOTHING,
            outliner,
            typed,
            difference,
        }
    }

    /// Whether the scene, and no panel or menu, is at a place in the window.
    pub fn shows_scene_at(&self, place: DVec2) -> bool {
        let point = egui::pos2(place.x as f32, place.y as f32) / self.context.pixels_per_point();
        let is_covered = self
            .context
            .layer_id_at(point)
            .is_some_and(|layer| layer.order != Order::Background);
        self.image.contains(place.as_uvec2())
            && self.pressable.contains(point)
            && !is_covered
            && !egui::Popup::is_any_open(&self.context)
    }

    pub fn run(&mut self, input: egui::RawInput, mut parts: Parts) -> (egui::FullOutput, Vec<Action>) {
        let mut actions = Vec::new();
        let output = self
            .context
            .clone()
            .run_ui(input, |ui| self.show(ui, &mut parts, &mut actions));
        (output, actions)
    }

    fn show(
        &mut self,
        ui: &mut Ui,
        Parts {
            editor,
            files,
            mouse,
            screen,
        }: &mut Parts,
        actions: &mut Vec<Action>,
    ) {
        let bare = editor.choices.bare;
        if !bare {
            let frame = |x, y| {
                Frame::new()
                    .fill(look::PANEL)
                    .inner_margin(egui::Margin::symmetric(x, y))
            };
            let widest = (ui.available_width() * 0.35).max(1.0);
            Panel::top("tools")
                .exact_size(62.0)
                .frame(frame(8, 5))
                .show(ui, |ui| bars::top(ui, editor, actions));
            Panel::bottom("status")
                .frame(frame(10, 3))
                .show(ui, |ui| bars::status(ui, editor, mouse, screen.picker.device()));
            Panel::left("outliner")
                .frame(frame(8, 2))
                .default_size(215.0)
                .size_range(widest.min(140.0)..=widest)
                .show(ui, |ui| self.outliner.show(ui, editor, actions));
            Panel::right("inspector")
                .frame(frame(12, 2))
                .default_size(295.0)
                .size_range(widest.min(240.0)..=widest)
                .show(ui, |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| inspector::show(ui, editor, mouse, &mut self.typed));
                });
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (area, scale) = (ui.max_rect(), ui.pixels_per_point());
            let pixel = |point: egui::Pos2| (glam::vec2(point.x, point.y) * scale).round().as_uvec2();
            // The panels' edges can be dragged, from a little inside the image too.
            self.pressable = if bare {
                area.expand(1.0)
            } else {
                area.shrink2(egui::vec2(5.0, 0.0))
            };
            self.image = PixelRect {
                min: pixel(area.min),
                max: pixel(area.max),
            };
            self.difference.show(ui, editor, &mut screen.picker);
            marks::show(ui, editor, mouse, files);
        });
        dialogs::show(ui, editor, files, actions);
        files.show_dialog(ui.ctx(), editor, &mut screen.picker);
        if !ui.input(|input| input.pointer.any_down()) {
            let settled = editor.settle();
            editor.report(settled);
        }
    }
}
