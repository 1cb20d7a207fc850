//! The event loop. It draws only when something has changed, and makes its Vulkan side anew when that fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::actions::{Action, FileAction};
use super::editor::{Choices, Editor, Tool};
use super::files::{Files, rescue};
use super::gestures::Mouse;
use super::paint::Paint;
use super::screen::Screen;
use super::ui::{Panels, Parts};
use super::{Event, Settings};
use crate::error::{Error, Result};
use crate::scene::Scene;

/// How soon to look again at a GPU that is still working.
const SOON: Duration = Duration::from_millis(3);
/// So many failed frames in a row end the viewer.
const PATIENCE: u32 = 5;

/// What is lost with the device.
struct Display {
    screen: Screen,
    input: egui_winit::State,
    panels: Panels,
    paint: Paint,
}

struct App<'a> {
    settings: Settings,
    listener: &'a mut dyn FnMut(&Scene, Event),
    editor: Editor,
    files: Files,
    mouse: Mouse,
    display: Option<Display>,
    window: Option<Arc<Window>>,
    /// The cursor in the window, and whether the mouse has yet to hear of it. Moves are merged up to the next event.
    cursor: (DVec2, bool),
    is_inside: bool,
    title: String,
    announced: Option<UVec2>,
    wake: Option<Instant>,
    failures: u32,
    /// When the Vulkan side may be made anew.
    retry: Instant,
    error: Option<Error>,
    /// Where unsaved edits went, if the viewer ended unasked.
    rescued: Option<String>,
}

/// Opens the viewer on a scene, and returns when its window is closed. `listener` hears each event, with the scene as
/// it is afterwards. Call it once in a process, on the main thread.
///
/// # Errors
/// [`Error::Unavailable`] without a display or a Vulkan device, or if the device keeps failing. Unsaved edits are then
/// written to a file that the message names.
pub fn run(scene: Scene, settings: Settings, mut listener: impl FnMut(&Scene, Event)) -> Result<()> {
    let no_display = |_| {
        let needs = "run it in an X11 or Wayland session (Debian and Ubuntu: apt install libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)";
        Error::Unavailable(format!("there is no usable display: {needs}"))
    };
    let editor = Editor::new(scene, settings.camera, settings.size, Choices::new(settings.bare));
    editor.navigation.view()?;
    let mut app = App {
        listener: &mut listener,
        editor,
        files: Files::new(settings.files.clone()),
        settings,
        mouse: Mouse::default(),
        display: None,
        window: None,
        cursor: (DVec2::NEG_ONE, false),
        is_inside: false,
        title: String::new(),
        announced: None,
        wake: None,
        failures: 0,
        retry: Instant::now(),
        error: None,
        rescued: None,
    };
    let mut events = EventLoop::builder();
    // That menu's Quit would end the process without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut events, false);
    let ended = events.build().map_err(no_display)?.run_app(&mut app);
    match app.error.or(ended
        .err()
        .map(|error| Error::Unavailable(format!("the display was lost: {error}"))))
    {
        Some(error) if !app.editor.history.is_saved() => Err(Error::Unavailable(format!(
            "{error}; {}",
            app.rescued.unwrap_or_else(|| rescue(&app.editor))
        ))),
        error => error.map_or(Ok(()), Err),
    }
}

impl Display {
    fn new(window: &Arc<Window>, settings: &Settings) -> Result<Self> {
        let (screen, panels) = (Screen::new(window, &settings.options)?, Panels::new());
        let (scale, largest) = (
            window.scale_factor() as f32,
            screen.picker.device().max_image_size.min(8192) as usize,
        );
        let input = egui_winit::State::new(
            panels.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(scale),
            None,
            Some(largest),
        );
        Ok(Self {
            screen,
            input,
            panels,
            paint: Paint::default(),
        })
    }
}

impl App<'_> {
    fn wake_at(&mut self, time: Instant) {
        self.wake = Some(self.wake.map_or(time, |other| other.min(time)));
    }

    fn tell(&mut self, result: Result<()>) {
        self.editor.report(result);
        self.editor
            .events
            .drain(..)
            .for_each(|event| (self.listener)(&self.editor.scene, event));
    }

    fn catch_up_with_cursor(&mut self, display: &mut Display) {
        if std::mem::take(&mut self.cursor.1) {
            let cursor = self.cursor.0.floor() + 0.5 - display.panels.image.min.as_dvec2();
            let moved = self.mouse.move_to(&mut self.editor, &mut display.screen.picker, cursor);
            self.tell(moved);
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        if matches!(action, Action::Mode(_) | Action::Grid) {
            return self
                .editor
                .perform(action)
                .and_then(|()| self.mouse.restart_drag(&mut self.editor));
        }
        let was_held = self.mouse.is_held();
        self.mouse.cancel(&mut self.editor);
        match action {
            Action::Escape | Action::Undo if was_held => Ok(()),
            Action::File(action) => self
                .editor
                .settle()
                .map(|()| self.files.perform(&mut self.editor, action)),
            action => self.editor.perform(action),
        }
    }

    fn handle(&mut self, display: &mut Display, window: &Window, event: WindowEvent) -> Result<()> {
        let known = display.input.egui_input().events.len();
        _ = display.input.on_window_event(window, &event);
        if let WindowEvent::CursorMoved { position, .. } = event {
            (self.cursor, self.is_inside) = ((DVec2::new(position.x, position.y), true), true);
            // A lasso needs every point.
            if self.editor.choices.tool != Tool::Lasso {
                return Ok(());
            }
        }
        self.catch_up_with_cursor(display);
        let in_scene = display.panels.shows_scene_at(self.cursor.0) && !self.files.is_modal();
        let (editor, picker, mouse) = (&mut self.editor, &mut display.screen.picker, &mut self.mouse);
        match event {
            WindowEvent::CloseRequested => {
                self.perform(Action::File(FileAction::Quit))?;
                // The question about unsaved edits must be seen.
                window.set_minimized(false);
            }
            WindowEvent::DroppedFile(path) => self.files.drop_in(editor, path),
            WindowEvent::Focused(false) => mouse.cancel(editor),
            WindowEvent::CursorLeft { .. } => self.is_inside = false,
            WindowEvent::ModifiersChanged(keys) => {
                let keys = keys.state();
                let command = if cfg!(target_os = "macos") {
                    keys.super_key()
                } else {
                    keys.control_key()
                };
                mouse.keys = egui::Modifiers {
                    alt: keys.alt_key(),
                    shift: keys.shift_key(),
                    command,
                    ..Default::default()
                };
            }
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                button,
                ..
            } if in_scene => mouse.press(editor, picker, button)?,
            WindowEvent::MouseInput {
                state: ElementState::Released,
                button,
                ..
            } => mouse.release(editor, picker, button)?,
            WindowEvent::MouseWheel { delta, .. } if in_scene => {
                let pixels = match delta {
                    MouseScrollDelta::LineDelta(x, y) => DVec2::new(x.into(), y.into()) * 40.0 * mouse.scale,
                    MouseScrollDelta::PixelDelta(delta) => DVec2::new(delta.x, delta.y),
                };
                let zoom = (0.004 * pixels.y / mouse.scale).exp();
                if mouse.keys.shift {
                    mouse.scroll(editor, 1.0, pixels)
                } else {
                    mouse.scroll(editor, zoom, DVec2::ZERO)
                }?;
            }
            WindowEvent::PinchGesture { delta, .. } if in_scene => mouse.scroll(editor, delta.exp(), DVec2::ZERO)?,
            WindowEvent::KeyboardInput { .. }
                if !display.panels.context.text_edit_focused() && !self.files.is_modal() =>
            {
                let action = display.input.egui_input().events[known..]
                    .iter()
                    .find_map(|event| match *event {
                        egui::Event::Key {
                            key,
                            pressed: true,
                            modifiers,
                            ..
                        } => Action::of_key(key, modifiers),
                        _ => None,
                    });
                action.map_or(Ok(()), |action| self.perform(action))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Runs the panels, and acts on what was chosen in them.
    fn run_panels(&mut self, display: &mut Display, window: &Window) -> egui::FullOutput {
        let Display {
            screen, input, panels, ..
        } = display;
        let (editor, mouse) = (&mut self.editor, &mut self.mouse);
        mouse.scale = egui_winit::pixels_per_point(&panels.context, window).into();
        if !mouse.is_held() {
            self.files.advance(editor);
        }
        let hovers =
            self.is_inside && !mouse.is_held() && !self.files.is_modal() && panels.shows_scene_at(self.cursor.0);
        let placed = if mouse.gesture.is_none() {
            mouse.hover.place_handles(editor, mouse.scale)
        } else {
            Ok(())
        };
        let hovered = placed.and_then(|()| {
            mouse.hover.follow(
                editor,
                &mut screen.picker,
                hovers.then(|| mouse.cursor.as_uvec2()),
                mouse.scale,
            )
        });
        editor.report(hovered);
        let (mut output, actions) = panels.run(
            input.take_egui_input(window),
            Parts {
                editor,
                files: &mut self.files,
                mouse,
                screen,
            },
        );
        input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        for action in actions {
            let done = self.perform(action);
            self.tell(done);
            self.wake_at(Instant::now());
        }
        let (size, navigation) = (panels.image.size().max(UVec2::ONE), &mut self.editor.navigation);
        let resized = std::mem::replace(&mut navigation.size, size) != size;
        if std::mem::take(&mut self.editor.unframed) {
            navigation.frame(&self.editor.scene.bounds());
        }
        if resized {
            self.mouse.cancel(&mut self.editor);
            self.cursor.1 = true;
            self.wake_at(Instant::now());
        }
        output
    }

    fn redraw(&mut self, display: &mut Display, window: &Window) -> Result<()> {
        let size = UVec2::new(window.inner_size().width, window.inner_size().height);
        if size.min_element() == 0 {
            return Ok(());
        }
        if display.screen.is_busy()? {
            self.wake_at(Instant::now() + SOON);
            return Ok(());
        }
        self.catch_up_with_cursor(display);
        let output = self.run_panels(display, window);
        let (
            Display {
                screen, panels, paint, ..
            },
            mouse,
        ) = (display, &self.mouse);
        let wanted = output
            .viewport_output
            .values()
            .map(|viewport| viewport.repaint_delay)
            .min();
        paint.update(&panels.context, output);

        let retained = screen.draw_scene(&self.editor, mouse.gesture.is_none())?;
        let is_free = |pick: &crate::query::Pick| {
            self.editor
                .scene
                .effective_flags(pick.hit.object)
                .is_some_and(|flags| !flags.locked)
        };
        let hover = mouse
            .hover
            .pick
            .filter(is_free)
            .filter(|_| mouse.hover.axis.is_none())
            .map(|pick| pick.hit.pixel);
        let shown = screen.present(&self.editor, paint, (panels.image.min, hover), size)?;

        let again = (!shown || retained || mouse.hover.is_waiting()).then_some(SOON);
        let delays = wanted.into_iter().chain(again);
        let times = delays
            .filter_map(|delay| Instant::now().checked_add(delay))
            .chain(screen.refine_at().filter(|_| mouse.gesture.is_none()));
        times.min().into_iter().for_each(|time| self.wake_at(time));
        let title = format!(
            "{}{} - truepick",
            if self.editor.history.is_saved() { "" } else { "*" },
            self.files.name()
        );
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        if shown && self.announced.replace(self.editor.navigation.size) != Some(self.editor.navigation.size) {
            self.editor.events.push(Event::Ready {
                size: self.editor.navigation.size,
            });
        }
        self.failures = 0;
        Ok(())
    }

    fn recover(&mut self, error: Error) {
        self.mouse.cancel(&mut self.editor);
        (self.mouse.hover, self.announced, self.failures) = (Default::default(), None, self.failures + 1);
        self.editor.warn(format!(
            "Drawing was restarted, and your edits are kept. Cause: {error}"
        ));
        self.retry = Instant::now() + Duration::from_millis(400) * (self.failures - 1);
        self.wake_at(self.retry);
        self.error = Some(error).filter(|_| self.failures >= PATIENCE);
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        let size = winit::dpi::PhysicalSize::new(self.settings.size.x, self.settings.size.y);
        let window = events.create_window(
            Window::default_attributes()
                .with_title("truepick")
                .with_inner_size(size),
        );
        let opened = window
            .map_err(|error| Error::Unavailable(format!("no window can be opened: {error}")))
            .and_then(|window| {
                let display = Display::new(self.window.insert(Arc::new(window)), &self.settings)?;
                display
                    .screen
                    .picker
                    .ids
                    .renderer
                    .queue
                    .device
                    .require_size(self.settings.size)?;
                Ok(display)
            });
        (self.error, self.display, self.wake) = (opened.as_ref().err().cloned(), opened.ok(), Some(Instant::now()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone().filter(|_| self.error.is_none()) else {
            return;
        };
        if cfg!(target_os = "macos") && matches!(event, WindowEvent::ScaleFactorChanged { .. }) {
            // A surface's layer keeps the scale that it was made with.
            (self.display, self.mouse.hover) = Default::default();
        }
        if self.display.is_none() && Instant::now() < self.retry {
            return self.wake_at(self.retry);
        }
        let display = self
            .display
            .take()
            .map_or_else(|| Display::new(&window, &self.settings), Ok);
        let survived = display.and_then(|mut display| {
            match event {
                WindowEvent::RedrawRequested => self.redraw(&mut display, &window)?,
                WindowEvent::Destroyed => {
                    return Err(Error::Unavailable("the window was destroyed".into()))
                        .inspect_err(|_| self.failures = PATIENCE);
                }
                // Raw axes come with every move, and alone change nothing.
                WindowEvent::AxisMotion { .. } | WindowEvent::Moved(_) => {}
                event => {
                    let handled = self.handle(&mut display, &window, event);
                    self.editor.report(handled);
                    window.request_redraw();
                }
            }
            Ok(display)
        });
        self.display = survived.map_err(|error| self.recover(error)).ok();
        self.tell(Ok(()));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.files.quits || self.error.is_some() {
            return events.exit();
        }
        if let (Some(_), Some(window)) = (self.wake.take_if(|time| *time <= Instant::now()), &self.window) {
            window.request_redraw();
        }
        events.set_control_flow(self.wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if !self.files.quits && !self.editor.history.is_saved() {
            // Here and not after the loop, from which macOS does not return when the system ends it.
            self.rescued = Some(rescue(&self.editor));
        }
        // The surface must go before the connection to the display does.
        (self.display, self.window) = (None, None);
    }
}
