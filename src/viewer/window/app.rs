//! What the running viewer owns, and the one place where the actions of keys and panels are applied.
//!
//! `event_loop` drives the `App`. It calls `input` for each window event, and `frame` for each frame.

use std::sync::Arc;
use std::time::Instant;

use glam::{DVec2, UVec2};
use winit::window::Window;

use super::display::Display;
use crate::error::{Error, Result};
use crate::picking::Picker;
use crate::scene::Scene;
use crate::viewer::actions::action::{Action, Requests};
use crate::viewer::documents::files::Files;
use crate::viewer::documents::loading::Purpose;
use crate::viewer::pointing::mouse::Mouse;
use crate::viewer::settings::{Event, Settings};
use crate::viewer::state::choices::Choices;
use crate::viewer::state::editor::Editor;
use crate::viewer::ui;

pub(super) struct Cursor {
    /// The cursor's position in the window, in physical pixels.
    pub position: DVec2,
    /// Whether `position` has yet to be passed to the [`Mouse`]. Consecutive moves are merged until the next other
    /// event or frame.
    pub has_moved: bool,
    pub is_inside: bool,
}

pub(super) struct App<'a> {
    pub settings: Settings,
    listener: &'a mut dyn FnMut(&Scene, Event),
    pub editor: Editor,
    pub files: Files,
    pub mouse: Mouse,
    pub display: Option<Display>,
    pub window: Option<Arc<Window>>,
    pub cursor: Cursor,
    pub title: String,
    /// The size in the last [`Event::Ready`].
    pub announced_size: Option<UVec2>,
    pub next_redraw: Option<Instant>,
    /// Whether the last frame was not presented. Wayland then sends no redraw event until a frame is presented, so the
    /// event loop redraws without waiting for one.
    pub owes_frame: bool,
    /// How many frames in a row have failed.
    pub failures: u32,
    /// The earliest time at which to recreate the display after a failure.
    pub retry_at: Instant,
    /// The fatal error that ends the viewer.
    pub error: Option<Error>,
    /// A message that says where unsaved edits were written, if the viewer ended without the user quitting.
    pub rescued: Option<String>,
}

impl<'a> App<'a> {
    pub fn new(scene: Scene, settings: Settings, listener: &'a mut dyn FnMut(&Scene, Event)) -> Result<Self> {
        let choices = Choices {
            bare: settings.bare,
            ..Choices::default()
        };
        let editor = Editor::new(scene, settings.camera, settings.size, choices);
        // A camera that can't be drawn is refused before a window opens.
        editor.navigation.view()?;
        let mut files = Files::new(settings.files.clone());
        files.open(settings.files_to_open.clone(), Purpose::Replace);
        Ok(Self {
            listener,
            editor,
            files,
            settings,
            mouse: Mouse::default(),
            display: None,
            window: None,
            cursor: Cursor {
                position: DVec2::NEG_ONE,
                has_moved: false,
                is_inside: false,
            },
            title: String::new(),
            announced_size: None,
            next_redraw: None,
            owes_frame: false,
            failures: 0,
            retry_at: Instant::now(),
            error: None,
            rescued: None,
        })
    }

    /// Asks for a frame at this time, or sooner.
    pub fn redraw_at(&mut self, time: Instant) {
        self.next_redraw = Some(self.next_redraw.map_or(time, |other| other.min(time)));
    }

    pub fn notify_listener(&mut self) {
        for event in self.editor.events.drain(..) {
            (self.listener)(&self.editor.scene, event);
        }
    }

    pub fn apply(&mut self, action: Action) -> Result<()> {
        // A change of drag mode or grid applies to the drag in progress. Every other action cancels the drag.
        if matches!(action, Action::Mode(_) | Action::Grid) {
            self.editor.apply(action)?;
            return self.mouse.restart_drag(&mut self.editor);
        }
        let was_held = self.mouse.is_held();
        self.mouse.cancel(&mut self.editor);
        match action {
            Action::Escape | Action::Undo if was_held => {}
            Action::File(action) => {
                self.editor.settle()?;
                self.files.apply(&mut self.editor, action);
            }
            action => self.editor.apply(action)?,
        }
        Ok(())
    }

    /// Applies the panels' requests. The panels were drawn before these changes, so another frame is scheduled.
    pub fn apply_requests(&mut self, requests: Requests, picker: &mut Picker) {
        if !requests.is_empty() || self.files.is_dialog_finished() {
            self.redraw_at(Instant::now());
        }
        for action in requests.widgets {
            let applied = self.editor.apply_widget(action);
            self.editor.report(applied);
        }
        for reply in requests.replies {
            self.files.apply_reply(&mut self.editor, reply);
        }
        self.files
            .apply_finished_dialog(&mut self.editor, |editor, zoom| ui::picture(editor, picker, zoom));
        if !requests.is_button_down {
            let settled = self.editor.settle();
            self.editor.report(settled);
        }
        for action in requests.actions {
            let applied = self.apply(action);
            self.editor.report(applied);
            self.notify_listener();
        }
    }
}
