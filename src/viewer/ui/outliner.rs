//! The tree of nodes. Its rows are listed only when they change, and only those in sight are drawn.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use rustc_hash::FxHashSet;

use super::look::{self, ACCENT, FAINT, INK};
use crate::scene::{Flags, ObjectId, Scene};
use crate::viewer::actions::Action;
use crate::viewer::editor::Editor;

const ROW: f32 = 21.0;

#[derive(Default)]
pub(super) struct Outliner {
    search: String,
    /// Roots are open unless they are here, and all other nodes closed.
    toggled: FxHashSet<ObjectId>,
    /// Each row's object and depth, and the structure that they were listed for.
    rows: Vec<(ObjectId, u16)>,
    listed: Option<u64>,
    /// The selection that was last brought into sight.
    revealed: u64,
    in_sight: std::ops::Range<usize>,
}

impl Outliner {
    fn is_open(&self, scene: &Scene, object: ObjectId) -> bool {
        self.toggled.contains(&object) != scene.parent(object).is_none()
    }

    fn toggle(&mut self, object: ObjectId) {
        _ = self.toggled.insert(object) || self.toggled.remove(&object);
        self.listed = None;
    }

    fn list(&self, scene: &Scene) -> Vec<(ObjectId, u16)> {
        let wanted = self.search.trim().to_lowercase();
        if !wanted.is_empty() {
            return scene
                .objects()
                .filter(|&object| look::caption(scene, object).to_lowercase().contains(&wanted))
                .map(|object| (object, 0))
                .collect();
        }
        let (mut rows, mut waiting): (_, Vec<_>) =
            (Vec::new(), scene.children(None).rev().map(|root| (root, 0)).collect());
        while let Some((object, depth)) = waiting.pop() {
            rows.push((object, depth));
            if self.is_open(scene, object) {
                waiting.extend(scene.children(Some(object)).rev().map(|child| (child, depth + 1)));
            }
        }
        rows
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, actions: &mut Vec<Action>) {
        look::heading(ui, "Outliner");
        let search = ui.add(
            egui::TextEdit::singleline(&mut self.search)
                .hint_text("Search")
                .desired_width(f32::INFINITY)
                .margin(vec2(6.0, 4.0)),
        );
        let is_new = std::mem::replace(&mut self.revealed, editor.selection.version) != editor.selection.version;
        let latest = editor
            .selection
            .objects()
            .last()
            .filter(|_| is_new)
            .map(|object| ObjectId::node(object.key));
        let closed: Vec<_> = latest
            .iter()
            .flat_map(|&object| editor.scene.ancestors(object))
            .filter(|&above| !self.is_open(&editor.scene, above))
            .collect();
        closed.into_iter().for_each(|above| self.toggle(above));
        if self.listed.replace(editor.structure) != Some(editor.structure) || search.changed() {
            self.rows = self.list(&editor.scene);
        }
        if search.lost_focus()
            && ui.input(|input| input.key_pressed(egui::Key::Enter))
            && !self.search.trim().is_empty()
        {
            editor.selection.set(self.rows.iter().map(|&(object, _)| object));
        }
        if self.rows.is_empty() {
            ui.weak("Nothing");
        }
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if let Some(row) = latest
            .and_then(|latest| self.rows.iter().position(|&(object, _)| object == latest))
            .filter(|row| !self.in_sight.contains(row))
        {
            area = area.vertical_scroll_offset((row as f32 * ROW - ui.available_height() / 2.0).max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW, self.rows.len(), |ui, range| {
            self.in_sight = range.start..range.end.saturating_sub(2);
            range.for_each(|row| self.row(ui, editor, self.rows[row], actions));
        });
    }

    fn row(&mut self, ui: &mut Ui, editor: &mut Editor, (object, depth): (ObjectId, u16), actions: &mut Vec<Action>) {
        let (place, response) = ui.allocate_exact_size(vec2(ui.available_width().max(0.0), ROW), Sense::CLICK);
        let (Some(own), Some(effective)) = (editor.scene.flags(object), editor.scene.effective_flags(object)) else {
            return;
        };
        let (selected, hovered, painter) = (
            editor.selection.contains(object),
            response.contains_pointer(),
            ui.painter(),
        );
        let fill = if selected {
            ui.visuals().selection.bg_fill
        } else {
            Color32::from_white_alpha(if hovered { 6 } else { 0 })
        };
        painter.rect_filled(place, 3.0, fill);
        let cell = |left: f32| Rect::from_min_size(pos2(left, place.top()), vec2(18.0, ROW));
        let arrow = cell(place.left() + (11.0 * f32::from(depth)).min(place.width() * 0.45));
        let (eye, lock) = (cell(place.right() - 28.0), cell(place.right() - 46.0));
        let folds = self.search.trim().is_empty() && editor.scene.children(Some(object)).next().is_some();
        if folds {
            let tip = if self.is_open(&editor.scene, object) {
                vec2(0.0, 3.0)
            } else {
                vec2(3.0, 0.0)
            };
            let corners = [tip, tip.rot90() * 1.3 - tip * 0.7, -tip.rot90() * 1.3 - tip * 0.7]
                .map(|corner| arrow.center() + corner);
            painter.add(egui::Shape::convex_polygon(corners.into(), FAINT, egui::Stroke::NONE));
        }
        let has_icons = hovered || own.locked || !own.visible;
        let color = if selected { ACCENT } else { INK }.gamma_multiply(if effective.visible { 1.0 } else { 0.4 });
        let text = painter.with_clip_rect(place.with_max_x(if has_icons { lock.left() } else { place.right() }));
        text.text(
            arrow.right_center(),
            Align2::LEFT_CENTER,
            look::caption(&editor.scene, object),
            FontId::proportional(13.0),
            color,
        );
        for (cell, icon, is_set) in [(lock, "🔒", own.locked), (eye, "👁", !own.visible)]
            .into_iter()
            .filter(|&(.., is_set)| is_set || hovered)
        {
            painter.text(
                cell.center(),
                Align2::CENTER_CENTER,
                icon,
                FontId::proportional(12.0),
                FAINT.gamma_multiply(if is_set { 1.0 } else { 0.6 }),
            );
        }
        if !own.visible {
            painter.line_segment(
                [eye.center() + vec2(-6.0, 5.0), eye.center() + vec2(6.0, -5.0)],
                (1.3, INK),
            );
        }
        let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        if eye.contains(at) || lock.contains(at) {
            let changed = editor.change_flags([object], |flags| Flags {
                visible: flags.visible != eye.contains(at),
                locked: flags.locked == eye.contains(at),
                ..flags
            });
            editor.report(changed);
        } else if folds && arrow.contains(at) {
            self.toggle(object);
        } else {
            editor.selection.click(Some(object), ui.input(|input| input.modifiers));
            actions.extend(response.double_clicked().then_some(Action::FrameSelection));
        }
        ui.ctx().request_repaint();
    }
}
