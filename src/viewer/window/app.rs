//! What the running viewer owns, and the one place where the actions of keys and panels are applied.
//!
//! `event_loop` drives it, through `input` for a window's event and `frame` for a frame.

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
    /// In the window, in physical pixels.
    pub position: DVec2,
    /// Whether the [`Mouse`] has yet to hear of that position. Moves are merged up to the next event.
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
    /// Whether the last frame was not shown. On Wayland no redraw then comes until one is, so it is not waited for.
    pub owes_frame: bool,
    /// How many frames in a row have failed.
    pub failures: u32,
    /// When the Vulkan side may be made anew.
    pub retry_at: Instant,
    /// What ends the viewer.
    pub error: Option<Error>,
    /// Where unsaved edits went, if the viewer ended unasked.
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
        // These change a drag, where all others cancel it.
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

    /// Does what the panels asked for. They were drawn before that, so another frame must follow.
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
            .apply_finished_dialog(&mut self.editor, |editor| ui::picture(editor, picker));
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
