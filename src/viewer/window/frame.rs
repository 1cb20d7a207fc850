//! One frame: run the panels, apply what they asked for, draw the scene, present, and decide when the next is due.

use std::time::{Duration, Instant};

use glam::UVec2;
use winit::window::Window;

use super::app::App;
use super::display::Display;
use crate::error::Result;
use crate::viewer::pointing::gesture::Gesture;
use crate::viewer::settings::Event;
use crate::viewer::ui::Sources;
use crate::viewer::vulkan::screen::{Activity, Placement};

/// How often to poll a GPU that is still working.
const POLL_INTERVAL: Duration = Duration::from_millis(3);
/// How often to look at work that runs on other threads.
const JOB_INTERVAL: Duration = Duration::from_millis(80);

impl App<'_> {
    pub fn redraw(&mut self, display: &mut Display, window: &Window) -> Result<()> {
        let inner_size = window.inner_size();
        let window_size = UVec2::new(inner_size.width, inner_size.height);
        if window_size.min_element() == 0 {
            return Ok(());
        }
        if display.screen.is_busy()? {
            self.redraw_after(POLL_INTERVAL);
            return Ok(());
        }
        self.catch_up_with_cursor(display);
        self.prepare_for_panels(display, window);
        let output = self.run_panels(display, window);
        self.fit_view_to(display.panels.image.size());
        let panels_delay = output
            .viewport_output
            .values()
            .map(|viewport| viewport.repaint_delay)
            .min();
        display.paint.update(&display.panels.context, output);

        let activity = match self.mouse.gesture {
            Some(_) => Activity::Gesture,
            None => Activity::Idle,
        };
        let retained_ids = display.screen.draw_scene(&self.editor, activity)?;
        let placement = Placement {
            origin: display.panels.image.min,
            window_size,
        };
        let hovered = self.mouse.hover.outlined_pixel(&self.editor);
        let presented = display
            .screen
            .present(&self.editor, &display.paint, placement, hovered)?;

        if let Some(delay) = panels_delay {
            self.redraw_after(delay);
        }
        if !presented || retained_ids || self.mouse.hover.is_waiting() {
            self.redraw_after(POLL_INTERVAL);
        }
        if self.editor.job().is_some() {
            self.redraw_after(JOB_INTERVAL);
        }
        if activity == Activity::Idle
            && let Some(time) = display.screen.refine_at()
        {
            self.redraw_at(time);
        }
        self.update_title(window);
        if presented {
            self.announce_size();
        }
        self.owes_frame = !presented;
        self.failures = 0;
        Ok(())
    }

    fn redraw_after(&mut self, delay: Duration) {
        // egui says "never" with a delay that overflows.
        if let Some(time) = Instant::now().checked_add(delay) {
            self.redraw_at(time);
        }
    }

    /// Updates the state that the panels show, since they can only read it.
    fn prepare_for_panels(&mut self, display: &mut Display, window: &Window) {
        self.mouse.scale = egui_winit::pixels_per_point(&display.panels.context, window).into();
        if !self.mouse.is_held() {
            self.files.advance(&mut self.editor);
        }
        self.editor
            .refresh(self.mouse.gesture.as_ref().is_some_and(Gesture::moves_objects));
        let hovered = self.update_hover(display);
        self.editor.report(hovered);

        let editor = &mut self.editor;
        if !editor.choices.bare && !editor.selection.objects().is_empty() {
            // Computing the bounds reads every primitive, so during a drag the inspector keeps showing the last ones.
            let in_motion = self.mouse.is_held() || editor.unsettled.is_some();
            if !in_motion || editor.selection.last_bounds().is_none() {
                editor.selection.bounds(&editor.scene);
            }
        }
    }

    fn update_hover(&mut self, display: &mut Display) -> Result<()> {
        let hovers = self.cursor.is_inside && !self.mouse.is_held() && self.is_cursor_on_scene(display);
        let mouse = &mut self.mouse;
        if mouse.gesture.is_none() {
            mouse.hover.place_handles(&mut self.editor, mouse.scale)?;
        }
        let pixel = hovers.then(|| mouse.cursor.as_uvec2());
        mouse
            .hover
            .follow(&self.editor, &mut display.screen.picker, pixel, mouse.scale)
    }

    /// Runs the panels, and applies what was asked for in them.
    fn run_panels(&mut self, display: &mut Display, window: &Window) -> egui::FullOutput {
        let sources = Sources {
            editor: &self.editor,
            mouse: &self.mouse,
            picker: &display.screen.picker,
            files: &mut self.files,
        };
        let mut output = display.panels.run(display.input.take_egui_input(window), sources);
        let platform_output = std::mem::take(&mut output.egui.platform_output);
        display.input.handle_platform_output(window, platform_output);
        self.apply_requests(output.requests, &mut display.screen.picker);
        output.egui
    }

    /// Gives the view the size that the panels left for the image.
    fn fit_view_to(&mut self, image_size: UVec2) {
        let editor = &mut self.editor;
        let size = image_size.max(UVec2::ONE);
        let resized = editor.navigation.size != size;
        editor.navigation.size = size;
        if editor.needs_framing {
            editor.needs_framing = false;
            if editor.choices.bare {
                editor.navigation.set(editor.scene.default_camera(size));
            } else {
                editor.frame_all();
            }
            self.next_redraw = Some(Instant::now());
        }
        if resized {
            self.mouse.cancel(editor);
            self.cursor.has_moved = true;
            self.redraw_at(Instant::now());
        }
    }

    fn update_title(&mut self, window: &Window) {
        let unsaved_mark = if self.editor.history.is_saved() { "" } else { "*" };
        let title = format!("{unsaved_mark}{} - truepick", self.files.name());
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
    }

    fn announce_size(&mut self) {
        let size = self.editor.navigation.size;
        if self.announced_size != Some(size) {
            self.announced_size = Some(size);
            self.editor.events.push(Event::Ready { size });
        }
    }
}
