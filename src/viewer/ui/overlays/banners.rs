//! Text over the scene's image: how far a file has been read, and the last message until it expires.

use std::time::Duration;

use egui::{Align2, Painter, Rect, Ui, vec2};

use crate::viewer::documents::files::Files;
use crate::viewer::documents::loading::Progress;
use crate::viewer::state::editor::{Editor, Message};
use crate::viewer::ui::theme::{ACCENT, INK, PANEL, TROUBLE};
use crate::viewer::ui::widgets::plate;

const MESSAGE_TIME: Duration = Duration::from_secs(3);
const WARNING_TIME: Duration = Duration::from_secs(10);
/// Makes sure that the frame which should clear a message comes after it has expired.
const EXPIRY_MARGIN: Duration = Duration::from_millis(50);

pub(crate) fn show(ui: &Ui, editor: &Editor, files: &Files) {
    let area = ui.max_rect();
    let painter = ui.painter_at(area);
    if let Some(progress) = files.progress() {
        show_progress(&painter, area, &progress);
    }
    if let Some(message) = &editor.message {
        show_message(&painter, area, message);
    }
}

fn show_progress(painter: &Painter, area: Rect, progress: &Progress) {
    let text = format!("Opening {}", progress.file_name);
    plate(painter, area.center(), Align2::CENTER_BOTTOM, text, INK);
    let bar = Rect::from_center_size(area.center() + vec2(0.0, 14.0), vec2(220.0, 6.0));
    painter.rect_filled(bar.expand(2.0), 5.0, PANEL);
    painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * progress.done), 3.0, ACCENT);
}

fn show_message(painter: &Painter, area: Rect, message: &Message) {
    let lifetime = if message.is_warning { WARNING_TIME } else { MESSAGE_TIME };
    let Some(time_left) = lifetime.checked_sub(message.since.elapsed()) else {
        return;
    };
    let color = if message.is_warning { TROUBLE } else { INK };
    let at = area.center_bottom() - vec2(0.0, 20.0);
    plate(painter, at, Align2::CENTER_BOTTOM, message.text.clone(), color);
    painter.ctx().request_repaint_after(time_left + EXPIRY_MARGIN);
}
