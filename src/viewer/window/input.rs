//! Routes window events.
//!
//! egui receives every event. Button presses and the wheel also go to the `Mouse` if the cursor is in the scene's
//! image. A key becomes an action unless a text field or a dialog takes it.

use glam::DVec2;
use winit::event::{ElementState, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey};
use winit::window::Window;

use super::app::App;
use super::display::Display;
use crate::error::Result;
use crate::viewer::actions::action::{Action, FileAction};
use crate::viewer::state::choices::Tool;

/// How many logical pixels one line of mouse-wheel scrolling counts as.
const PIXELS_PER_LINE: f64 = 40.0;
/// The logarithm of the zoom for each logical pixel scrolled, which makes a line about 17%.
const ZOOM_PER_PIXEL: f64 = 0.004;

impl App<'_> {
    pub fn handle_input(&mut self, display: &mut Display, window: &Window, event: WindowEvent) -> Result<()> {
        let first_new_event = display.input.egui_input().events.len();
        _ = display.input.on_window_event(window, &event);
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.cursor.position = DVec2::new(position.x, position.y);
            self.cursor.has_moved = true;
            self.cursor.is_inside = true;
            // A lasso needs every point.
            if self.editor.choices.tool != Tool::Lasso {
                return Ok(());
            }
        }
        self.catch_up_with_cursor(display);

        let in_scene = self.is_cursor_on_scene(display);
        let picker = &mut display.screen.picker;
        match event {
            WindowEvent::CloseRequested => {
                self.apply(Action::File(FileAction::Quit))?;
                // The question about unsaved edits must be seen.
                window.set_minimized(false);
            }
            WindowEvent::DroppedFile(path) => self.files.drop_in(&self.editor, path),
            WindowEvent::Focused(false) => self.mouse.cancel(&mut self.editor),
            WindowEvent::CursorLeft { .. } => self.cursor.is_inside = false,
            WindowEvent::ModifiersChanged(keys) => self.mouse.keys = modifiers(keys.state()),
            WindowEvent::MouseInput { state, button, .. } => match state {
                ElementState::Pressed if in_scene => self.mouse.press(&mut self.editor, picker, button)?,
                ElementState::Pressed => {}
                ElementState::Released => self.mouse.release(&mut self.editor, picker, button)?,
            },
            WindowEvent::MouseWheel { delta, .. } if in_scene => self.turn_wheel(delta)?,
            WindowEvent::PinchGesture { delta, .. } if in_scene => {
                self.mouse.scroll(&mut self.editor, delta.exp(), DVec2::ZERO)?;
            }
            WindowEvent::KeyboardInput { event: key, .. } => {
                let context = &display.panels.context;
                let closes_popup = key.logical_key == NamedKey::Escape && egui::Popup::is_any_open(context);
                let is_taken = context.text_edit_focused() || closes_popup || self.files.is_modal();
                let new_events = &display.input.egui_input().events[first_new_event..];
                if !is_taken
                    && let Some(action) = new_events.iter().find_map(action_of_key_press)
                    && (!key.repeat || action.repeats())
                {
                    self.apply(action)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_cursor_on_scene(&self, display: &Display) -> bool {
        display.panels.shows_scene_at(self.cursor.position) && !self.files.is_modal()
    }

    /// Passes the cursor moves since the last event to the `Mouse`, merged into one move.
    pub fn catch_up_with_cursor(&mut self, display: &mut Display) {
        if !self.cursor.has_moved {
            return;
        }
        self.cursor.has_moved = false;
        let pixel_center = self.cursor.position.floor() + 0.5;
        let in_image = pixel_center - display.panels.image.min.as_dvec2();
        let moved = self
            .mouse
            .move_to(&mut self.editor, &mut display.screen.picker, in_image);
        self.editor.report(moved);
        self.notify_listener();
    }

    fn turn_wheel(&mut self, delta: MouseScrollDelta) -> Result<()> {
        let scale = self.mouse.scale;
        let pixels = match delta {
            MouseScrollDelta::LineDelta(x, y) => DVec2::new(x.into(), y.into()) * PIXELS_PER_LINE * scale,
            MouseScrollDelta::PixelDelta(delta) => DVec2::new(delta.x, delta.y),
        };
        if self.mouse.keys.shift {
            self.mouse.scroll(&mut self.editor, 1.0, pixels)
        } else {
            let zoom = (ZOOM_PER_PIXEL * pixels.y / scale).exp();
            self.mouse.scroll(&mut self.editor, zoom, DVec2::ZERO)
        }
    }
}

fn modifiers(keys: ModifiersState) -> egui::Modifiers {
    let command = if cfg!(target_os = "macos") {
        keys.super_key()
    } else {
        keys.control_key()
    };
    egui::Modifiers {
        alt: keys.alt_key(),
        shift: keys.shift_key(),
        command,
        ..Default::default()
    }
}

fn action_of_key_press(event: &egui::Event) -> Option<Action> {
    match *event {
        egui::Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } => Action::of_key(key, modifiers),
        _ => None,
    }
}
