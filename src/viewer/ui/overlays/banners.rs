//! Text over the scene's image: how far a file has been read or other long work has come, what a move has run into, and the last message until it expires.

use std::time::Duration;

use egui::{Align2, Painter, Pos2, Rect, Ui, vec2};

use crate::viewer::documents::files::Files;
use crate::viewer::names::caption;
use crate::viewer::state::editor::{Editor, Message};
use crate::viewer::ui::theme::{ACCENT, INK, PANEL, TROUBLE};
use crate::viewer::ui::widgets::plate;

/// Work that ends sooner than this shows no progress.
const SHORT_JOB: Duration = Duration::from_millis(400);
const MESSAGE_TIME: Duration = Duration::from_secs(3);
const WARNING_TIME: Duration = Duration::from_secs(10);
/// Makes sure that the frame which should clear a message comes after it has expired.
const EXPIRY_MARGIN: Duration = Duration::from_millis(50);

pub(crate) fn show(ui: &Ui, editor: &Editor, files: &Files) {
    let area = ui.max_rect();
    let painter = ui.painter_at(area);
    if let Some(progress) = files.progress() {
        show_progress(
            &painter,
            area.center(),
            format!("Opening {}", progress.file_name),
            progress.done,
        );
    } else if let Some(job) = editor.job().filter(|job| job.since.elapsed() > SHORT_JOB) {
        show_progress(&painter, area.center_top() + vec2(0.0, 36.0), job.name.into(), job.done);
    } else if let Some(object) = editor.clashes.overlapped() {
        let text = format!("Overlaps {}", caption(&editor.scene, object));
        plate(
            &painter,
            area.center_top() + vec2(0.0, 36.0),
            Align2::CENTER_BOTTOM,
            text,
            TROUBLE,
        );
    }
    if let Some(message) = &editor.message {
        show_message(&painter, area, message);
    }
}

fn show_progress(painter: &Painter, at: Pos2, text: String, done: f32) {
    plate(painter, at, Align2::CENTER_BOTTOM, text, INK);
    let bar = Rect::from_center_size(at + vec2(0.0, 14.0), vec2(220.0, 6.0));
    painter.rect_filled(bar.expand(2.0), 5.0, PANEL);
    painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * done), 3.0, ACCENT);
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
