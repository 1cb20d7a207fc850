//! The tree of nodes, or the matches of a search.
//!
//! A scene may have millions of nodes. So the rows are listed only when they change, only those in sight are drawn,
//! and each is one widget whose parts are painted and hit by hand.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rect, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, pos2, vec2};
use rustc_hash::FxHashSet;

use super::text::caption;
use super::theme::{ACCENT, FAINT, INK};
use super::widgets::heading;
use crate::scene::{Flags, ObjectId, Scene};
use crate::viewer::action::{Action, Requests, WidgetAction};
use crate::viewer::editor::Editor;

const ROW_HEIGHT: f32 = 21.0;
const ICON_WIDTH: f32 = 18.0;
const INDENT: f32 = 11.0;
/// The most of a row that is indented, so that a deep node's name can still be read.
const MAX_INDENT_SHARE: f32 = 0.45;
/// So many of the last rows that are drawn may be cut off, or below the edge.
const CUT_OFF_ROWS: usize = 2;

#[derive(Clone, Copy)]
struct Row {
    object: ObjectId,
    depth: u16,
}

/// Where the parts of a row are.
struct Cells {
    whole: Rect,
    arrow: Rect,
    lock: Rect,
    eye: Rect,
}

impl Cells {
    fn new(whole: Rect, depth: u16) -> Self {
        let cell = |left: f32| Rect::from_min_size(pos2(left, whole.top()), vec2(ICON_WIDTH, ROW_HEIGHT));
        let indent = (INDENT * f32::from(depth)).min(whole.width() * MAX_INDENT_SHARE);
        Self {
            whole,
            arrow: cell(whole.left() + indent),
            lock: cell(whole.right() - 46.0),
            eye: cell(whole.right() - 28.0),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fold {
    Leaf,
    Closed,
    Open,
}

/// How a row looks.
struct RowState {
    own_flags: Flags,
    /// Whether neither it nor an ancestor is hidden.
    is_visible: bool,
    is_selected: bool,
    is_hovered: bool,
    fold: Fold,
}

#[derive(Default)]
pub(super) struct Outliner {
    search: String,
    /// Roots are open unless they are here, and all other nodes closed.
    toggled: FxHashSet<ObjectId>,
    rows: Vec<Row>,
    /// The tree's revision that the rows were listed for.
    listed_revision: Option<u64>,
    /// The version of the selection that was last brought into sight.
    revealed_version: u64,
    in_sight: Range<usize>,
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        heading(ui, "Outliner");
        let search = TextEdit::singleline(&mut self.search)
            .hint_text("Search")
            .desired_width(f32::INFINITY)
            .margin(vec2(6.0, 4.0));
        let search = ui.add(search);
        let revealed = self.reveal_new_selection(editor);
        if self.listed_revision != Some(editor.tree_revision) || search.changed() {
            self.rows = if self.is_searching() {
                self.list_matches(&editor.scene)
            } else {
                self.list_tree(&editor.scene)
            };
            self.listed_revision = Some(editor.tree_revision);
        }
        let entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if entered && self.is_searching() {
            let matches = self.rows.iter().map(|row| row.object).collect();
            requests.widgets.push(WidgetAction::Select(matches));
        }
        if self.rows.is_empty() {
            ui.weak("Nothing");
        }

        let mut area = ScrollArea::vertical().auto_shrink(false);
        if let Some(object) = revealed
            && let Some(index) = self.rows.iter().position(|row| row.object == object)
            && !self.in_sight.contains(&index)
        {
            let centered = index as f32 * ROW_HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(centered.max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, range| {
            self.in_sight = range.start..range.end.saturating_sub(CUT_OFF_ROWS);
            for index in range {
                self.show_row(ui, editor, self.rows[index], requests);
            }
        });
    }

    fn is_searching(&self) -> bool {
        !self.search.trim().is_empty()
    }

    fn is_open(&self, scene: &Scene, object: ObjectId) -> bool {
        let is_root = scene.parent(object).is_none();
        let is_toggled = self.toggled.contains(&object);
        if is_root { !is_toggled } else { is_toggled }
    }

    fn toggle(&mut self, object: ObjectId) {
        if !self.toggled.remove(&object) {
            self.toggled.insert(object);
        }
        self.listed_revision = None;
    }

    /// If the selection has changed, opens the way to the node that was chosen last, and returns that.
    fn reveal_new_selection(&mut self, editor: &Editor) -> Option<ObjectId> {
        if self.revealed_version == editor.selection.version {
            return None;
        }
        self.revealed_version = editor.selection.version;
        let latest = ObjectId::node(editor.selection.objects().last()?.key);
        for ancestor in editor.scene.ancestors(latest) {
            if !self.is_open(&editor.scene, ancestor) {
                self.toggle(ancestor);
            }
        }
        Some(latest)
    }

    fn list_matches(&self, scene: &Scene) -> Vec<Row> {
        let wanted = self.search.trim().to_lowercase();
        scene
            .objects()
            .filter(|&object| caption(scene, object).to_lowercase().contains(&wanted))
            .map(|object| Row { object, depth: 0 })
            .collect()
    }

    fn list_tree(&self, scene: &Scene) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut waiting: Vec<_> = scene
            .children(None)
            .rev()
            .map(|object| Row { object, depth: 0 })
            .collect();
        while let Some(row) = waiting.pop() {
            rows.push(row);
            if self.is_open(scene, row.object) {
                let depth = row.depth + 1;
                for object in scene.children(Some(row.object)).rev() {
                    waiting.push(Row { object, depth });
                }
            }
        }
        rows
    }

    fn fold(&self, scene: &Scene, object: ObjectId) -> Fold {
        if self.is_searching() || scene.children(Some(object)).next().is_none() {
            Fold::Leaf
        } else if self.is_open(scene, object) {
            Fold::Open
        } else {
            Fold::Closed
        }
    }

    fn show_row(&mut self, ui: &mut Ui, editor: &Editor, row: Row, requests: &mut Requests) {
        let scene = &editor.scene;
        let object = row.object;
        let size = vec2(ui.available_width().max(0.0), ROW_HEIGHT);
        let (whole, response) = ui.allocate_exact_size(size, Sense::CLICK);
        let (Some(own_flags), Some(effective_flags)) = (scene.flags(object), scene.effective_flags(object)) else {
            return;
        };
        let cells = Cells::new(whole, row.depth);
        let state = RowState {
            own_flags,
            is_visible: effective_flags.visible,
            is_selected: editor.selection.contains(object),
            is_hovered: response.contains_pointer(),
            fold: self.fold(scene, object),
        };
        paint_row(ui, &cells, &state, caption(scene, object));

        if !response.clicked() {
            return;
        }
        let Some(at) = response.interact_pointer_pos() else {
            return;
        };
        if cells.eye.contains(at) {
            requests.widgets.push(WidgetAction::ToggleVisible(object));
        } else if cells.lock.contains(at) {
            requests.widgets.push(WidgetAction::ToggleLocked(object));
        } else if state.fold != Fold::Leaf && cells.arrow.contains(at) {
            self.toggle(object);
            ui.ctx().request_repaint();
        } else {
            let keys = ui.input(|input| input.modifiers);
            requests.widgets.push(WidgetAction::Click { object, keys });
            if response.double_clicked() {
                requests.actions.push(Action::FrameSelection);
            }
        }
    }
}

fn paint_row(ui: &Ui, cells: &Cells, state: &RowState, name: String) {
    let painter = ui.painter();
    let fill = if state.is_selected {
        ui.visuals().selection.bg_fill
    } else if state.is_hovered {
        Color32::from_white_alpha(6)
    } else {
        Color32::TRANSPARENT
    };
    painter.rect_filled(cells.whole, 3.0, fill);
    paint_arrow(painter, cells.arrow, state.fold);
    paint_name(painter, cells, state, name);
    paint_icons(painter, cells, state);
}

fn paint_arrow(painter: &Painter, cell: Rect, fold: Fold) {
    let tip = match fold {
        Fold::Leaf => return,
        Fold::Closed => vec2(3.0, 0.0),
        Fold::Open => vec2(0.0, 3.0),
    };
    let across = tip.rot90() * 1.3;
    let back = tip * 0.7;
    let corners = [tip, across - back, -across - back].map(|corner| cell.center() + corner);
    painter.add(Shape::convex_polygon(corners.into(), FAINT, Stroke::NONE));
}

fn paint_name(painter: &Painter, cells: &Cells, state: &RowState, name: String) {
    let has_icons = state.is_hovered || state.own_flags.locked || !state.own_flags.visible;
    let right = if has_icons {
        cells.lock.left()
    } else {
        cells.whole.right()
    };
    let color = if state.is_selected { ACCENT } else { INK };
    let opacity = if state.is_visible { 1.0 } else { 0.4 };
    painter.with_clip_rect(cells.whole.with_max_x(right)).text(
        cells.arrow.right_center(),
        Align2::LEFT_CENTER,
        name,
        FontId::proportional(13.0),
        color.gamma_multiply(opacity),
    );
}

/// An icon shows when its node is locked or hidden, and otherwise faintly under the cursor.
fn paint_icons(painter: &Painter, cells: &Cells, state: &RowState) {
    let icon = |cell: Rect, glyph: &str, color: Color32| {
        painter.text(
            cell.center(),
            Align2::CENTER_CENTER,
            glyph,
            FontId::proportional(12.0),
            color,
        );
    };
    let unset = FAINT.gamma_multiply(0.6);
    if state.own_flags.locked {
        icon(cells.lock, "🔒", FAINT);
    } else if state.is_hovered {
        icon(cells.lock, "🔒", unset);
    }
    if !state.own_flags.visible {
        icon(cells.eye, "👁", FAINT);
        let center = cells.eye.center();
        let strike = [center + vec2(-6.0, 5.0), center + vec2(6.0, -5.0)];
        painter.line_segment(strike, (1.3, INK));
    } else if state.is_hovered {
        icon(cells.eye, "👁", unset);
    }
}
