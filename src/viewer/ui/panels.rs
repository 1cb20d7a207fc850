//! The window's layout: a bar above and below, a panel at each side, and the scene's image in what is left.

use egui::{CentralPanel, Frame, Margin, Order, Panel, Rect, ScrollArea, Ui};
use glam::{DVec2, UVec2};

use super::inspector::transform::TransformFields;
use super::outliner::Outliner;
use super::overlays::difference::Difference;
use super::overlays::projector::Projector;
use super::overlays::{banners, compass, dimensions, floor, legend, marks};
use super::{arithmetic, dialogs, inspector};
use super::{status_bar, theme, tool_bar};
use crate::geometry::PixelRect;
use crate::picking::Picker;
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::documents::files::Files;
use crate::viewer::pointing::mouse::Mouse;
use crate::viewer::state::editor::Editor;
use crate::viewer::vulkan::paint::in_pixels;

/// The greatest fraction of the window's width that one side panel takes, so that some is always left for the scene.
const MAX_PANEL_SHARE: f32 = 0.35;
/// A side panel's edge can also be grabbed from this many egui points inside the scene's image.
const EDGE_GRAB: f32 = 5.0;

/// What the panels show.
pub(in crate::viewer) struct Sources<'a> {
    pub editor: &'a Editor,
    pub mouse: &'a Mouse,
    pub picker: &'a Picker,
    /// Mutable only for the file dialog, which keeps its own state.
    pub files: &'a mut Files,
}

pub(in crate::viewer) struct Output {
    pub egui: egui::FullOutput,
    pub requests: Requests,
}

pub(in crate::viewer) struct Panels {
    pub context: egui::Context,
    /// The scene's image in the window, in physical pixels.
    pub image: PixelRect,
    /// The part of the image in which a mouse press goes to the scene, in egui points.
    pressable: Rect,
    compass: Rect,
    outliner: Outliner,
    transform: TransformFields,
    difference: Difference,
}

impl Panels {
    pub fn new() -> Self {
        let context = egui::Context::default();
        theme::apply(&context);
        Self {
            context,
            image: PixelRect::of_size(UVec2::ZERO),
            pressable: Rect::NOTHING,
            compass: Rect::NOTHING,
            outliner: Outliner::default(),
            transform: TransformFields::default(),
            difference: Difference::default(),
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
            && !self.compass.contains(point)
            && !is_covered
            && !egui::Popup::is_any_open(&self.context)
    }

    pub fn run(&mut self, input: egui::RawInput, mut sources: Sources) -> Output {
        let mut requests = Requests::default();
        let context = self.context.clone();
        let egui = context.run_ui(input, |ui| self.show(ui, &mut sources, &mut requests));
        Output { egui, requests }
    }

    fn show(&mut self, ui: &mut Ui, sources: &mut Sources, requests: &mut Requests) {
        if !sources.editor.choices.bare {
            self.show_panels(ui, sources, requests);
        }
        CentralPanel::no_frame().show(ui, |ui| self.show_over_image(ui, sources, requests));
        dialogs::show(ui, sources.editor, sources.files, requests);
        sources.files.show_dialog(ui.ctx());
        requests
            .widgets
            .extend(arithmetic::take_fault(ui.ctx()).map(WidgetAction::Warn));
        requests.is_button_down = ui.input(|input| input.pointer.any_down());
    }

    fn show_panels(&mut self, ui: &mut Ui, sources: &Sources, requests: &mut Requests) {
        let Sources {
            editor, mouse, picker, ..
        } = *sources;
        let widest = (ui.available_width() * MAX_PANEL_SHARE).max(1.0);
        Panel::top("tools")
            .exact_size(62.0)
            .frame(frame(8, 5))
            .show(ui, |ui| tool_bar::show(ui, editor, requests));
        Panel::bottom("status")
            .frame(frame(10, 3))
            .show(ui, |ui| status_bar::show(ui, editor, mouse, picker.device()));
        Panel::left("outliner")
            .frame(frame(8, 2))
            .default_size(215.0)
            .size_range(widest.min(140.0)..=widest)
            .show(ui, |ui| self.outliner.show(ui, editor, requests));
        Panel::right("inspector")
            .frame(frame(12, 2))
            .default_size(295.0)
            .size_range(widest.min(240.0)..=widest)
            .show(ui, |ui| {
                // Scroll in both directions, so that a long row does not widen the panel.
                ScrollArea::both()
                    .auto_shrink(false)
                    .show(ui, |ui| inspector::show(ui, editor, &mut self.transform, requests));
            });
    }

    fn show_over_image(&mut self, ui: &Ui, sources: &Sources, requests: &mut Requests) {
        let editor = sources.editor;
        let area = ui.max_rect();
        self.image = in_pixels(area, ui.pixels_per_point());
        self.pressable = if editor.choices.bare {
            area.expand(1.0)
        } else {
            area.shrink2(egui::vec2(EDGE_GRAB, 0.0))
        };
        self.difference.show(ui, editor, sources.picker);
        if let Ok(view) = editor.navigation.view() {
            let projector = Projector::new(ui, view);
            floor::show(&projector, editor);
            marks::show(&projector, editor, sources.mouse);
            dimensions::show(&projector, editor, sources.mouse.hover.aim.as_ref());
            banners::show(ui, editor, sources.files);
        }
        self.compass = Rect::NOTHING;
        if !editor.choices.bare {
            legend::show(ui, editor);
            self.compass = compass::place(area);
            compass::show(ui, &editor.navigation, requests);
        }
    }
}

fn frame(margin_x: i8, margin_y: i8) -> Frame {
    Frame::new()
        .fill(theme::PANEL)
        .inner_margin(Margin::symmetric(margin_x, margin_y))
}
