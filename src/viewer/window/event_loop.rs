//! The window's event loop. It sleeps until something has changed, and recreates the Vulkan objects after a failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::app::App;
use super::display::Display;
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::viewer::documents::files::rescue;
use crate::viewer::pointing::hover::Hover;
use crate::viewer::settings::{Event, Settings};

/// The viewer exits after this many failed frames in a row.
const MAX_FAILURES: u32 = 5;
/// The first retry is at once, and each further one waits this much longer, so that a driver has time to reset.
const RETRY_BACKOFF: Duration = Duration::from_millis(400);

/// Opens the viewer on a scene, and returns when its window is closed. `listener` hears each event, with the scene as
/// it is afterwards. Call it once in a process, on the main thread.
///
/// # Errors
/// [`Error::Unavailable`] without a display or a Vulkan device, or if the device keeps failing. Unsaved edits are then
/// written to a file that the message names.
pub fn run(scene: Scene, settings: Settings, mut listener: impl FnMut(&Scene, Event)) -> Result<()> {
    let mut app = App::new(scene, settings, &mut listener)?;
    let ended = new_event_loop()?.run_app(&mut app);
    let error = match (app.error, ended) {
        (Some(error), _) => error,
        (None, Err(error)) => Error::Unavailable(format!("the display was lost: {error}")),
        (None, Ok(())) => return Ok(()),
    };
    if app.editor.history.is_saved() {
        return Err(error);
    }
    let rescued = app.rescued.unwrap_or_else(|| rescue(&app.editor));
    Err(Error::Unavailable(format!("{error}; {rescued}")))
}

fn new_event_loop() -> Result<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    // The Quit entry of macOS's default menu would end the process without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build().map_err(|_| {
        let needs = "run it in an X11 or Wayland session (Debian and Ubuntu: apt install libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)";
        Error::Unavailable(format!("there is no usable display: {needs}"))
    })
}

impl App<'_> {
    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<Display> {
        let size = self.settings.size;
        let inner_size: Size = if self.settings.size_is_logical {
            LogicalSize::new(size.x, size.y).into()
        } else {
            PhysicalSize::new(size.x, size.y).into()
        };
        let attributes = Window::default_attributes()
            .with_title("truepick")
            .with_inner_size(inner_size);
        let window = events
            .create_window(attributes)
            .map_err(|error| Error::Unavailable(format!("no window can be opened: {error}")))?;
        let window = self.window.insert(Arc::new(window));
        let display = Display::new(window, &self.settings.options)?;
        let device = &display.screen.picker.ids.renderer.queue.device;
        device.require_size(size)?;
        Ok(display)
    }

    /// Passes a window event to its handler. A failure drops the display, and the next event creates a new one.
    fn dispatch(&mut self, window: &Arc<Window>, event: WindowEvent) -> Result<()> {
        let mut display = match self.display.take() {
            Some(display) => display,
            None => Display::new(window, &self.settings.options)?,
        };
        match event {
            WindowEvent::RedrawRequested => self.redraw(&mut display, window)?,
            WindowEvent::Destroyed => {
                self.failures = MAX_FAILURES;
                return Err(Error::Unavailable("the window was destroyed".into()));
            }
            // Raw axis events come with every mouse move, and change nothing by themselves.
            WindowEvent::AxisMotion { .. } | WindowEvent::Moved(_) => {}
            event => {
                let handled = self.handle_input(&mut display, window, event);
                self.editor.report(handled);
                window.request_redraw();
            }
        }
        self.display = Some(display);
        Ok(())
    }

    fn recover(&mut self, error: Error) {
        self.mouse.cancel(&mut self.editor);
        self.mouse.hover = Hover::default();
        self.announced_size = None;
        self.failures += 1;
        self.owes_frame = true;
        self.editor.warn(format!(
            "Drawing was restarted, and your edits are kept. Cause: {error}"
        ));
        self.retry_at = Instant::now() + RETRY_BACKOFF * (self.failures - 1);
        self.redraw_at(self.retry_at);
        if self.failures >= MAX_FAILURES {
            self.error = Some(error);
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        match self.open_window(events) {
            Ok(display) => self.display = Some(display),
            Err(error) => self.error = Some(error),
        }
        self.next_redraw = Some(Instant::now());
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.error.is_some() {
            return;
        }
        let Some(window) = self.window.clone() else {
            return;
        };
        if self.display.is_none() && Instant::now() < self.retry_at {
            self.redraw_at(self.retry_at);
            return;
        }
        if let Err(error) = self.dispatch(&window, event) {
            self.recover(error);
        }
        self.notify_listener();
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.next_redraw.is_some_and(|time| time <= Instant::now()) {
            self.next_redraw = None;
            if let Some(window) = self.window.clone() {
                if self.owes_frame {
                    self.window_event(events, window.id(), WindowEvent::RedrawRequested);
                } else {
                    window.request_redraw();
                }
            }
        }
        if self.files.quits || self.error.is_some() {
            events.exit();
            return;
        }
        events.set_control_flow(self.next_redraw.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if !self.files.quits && !self.editor.history.is_saved() {
            // Save here and not after the loop, because on macOS the loop never returns when the system ends the app.
            self.rescued = Some(rescue(&self.editor));
        }
        // The surface must be destroyed before the connection to the display server is closed.
        self.display = None;
        self.window = None;
    }
}
