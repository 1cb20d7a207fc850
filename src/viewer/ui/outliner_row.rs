//! How one row of the outliner is laid out and painted.

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::theme::{ACCENT, FAINT, INK};
use crate::scene::Flags;

pub(super) const ROW_HEIGHT: f32 = 21.0;
const ICON_WIDTH: f32 = 18.0;
const INDENT: f32 = 11.0;
/// The greatest indent, as a fraction of the row's width, so that a deep node's name can still be read.
const MAX_INDENT_SHARE: f32 = 0.45;

/// Where the parts of a row are.
pub(super) struct Cells {
    pub whole: Rect,
    pub arrow: Rect,
    pub lock: Rect,
    pub eye: Rect,
}

impl Cells {
    pub fn new(whole: Rect, depth: u16) -> Self {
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
pub(super) enum Fold {
    Leaf,
    Closed,
    Open,
}

/// How a row looks.
pub(super) struct RowState {
    pub own_flags: Flags,
    /// Whether the row's object and all its ancestors are visible.
    pub is_visible: bool,
    pub is_selected: bool,
    pub is_hovered: bool,
    pub fold: Fold,
}

pub(super) fn paint_row(ui: &Ui, cells: &Cells, state: &RowState, name: String) {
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
