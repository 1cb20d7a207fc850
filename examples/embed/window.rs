//! The host's window: it hands the mouse to the app's `Pointer`, and shows the app's frames.
//!
//! To stay short it has one frame in flight, and copies its picture to the swapchain.

use std::time::Instant;

use truepick::glam::DVec2;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{ElementState, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowId};

use crate::app::{App, HEIGHT, SIZE, WIDTH};
use crate::swapchain::Swapchain;
use crate::vulkan::{Gpu, Result};

pub fn run(event_loop: EventLoop<()>) -> Result<()> {
    let mut handler = Handler {
        open: None,
        cursor: DVec2::ZERO,
        start: Instant::now(),
        result: Ok(()),
    };
    event_loop.run_app(&mut handler)?;
    handler.result
}

struct Handler {
    /// `None` before the window opens, and once it has closed.
    open: Option<OpenWindow>,
    /// In pixels of the app's picture.
    cursor: DVec2,
    start: Instant,
    /// winit's callbacks can't return an error, so it waits here.
    result: Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match OpenWindow::new(event_loop) {
            Ok(open) => {
                self.open = Some(open);
                self.result = Ok(());
            }
            Err(error) => self.result = Err(error),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else {
            return;
        };
        let pointer = &mut open.app.pointer;
        let size = open.window.inner_size();
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = pixel_center_in_picture(position, size);
                pointer.move_to(self.cursor);
            }
            WindowEvent::MouseInput {
                button: MouseButton::Left,
                state,
                ..
            } => match state {
                ElementState::Pressed => pointer.press(self.cursor),
                ElementState::Released => pointer.release(self.cursor),
            },
            WindowEvent::Focused(false) => pointer.cancel(),
            WindowEvent::RedrawRequested if size.width > 0 && size.height > 0 => {
                self.result = open.draw(self.start.elapsed().as_secs_f32());
            }
            WindowEvent::CloseRequested => self.open = None,
            _ => {}
        }
        if self.result.is_err() {
            self.open = None;
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &self.open {
            Some(open) => open.window.request_redraw(),
            None => event_loop.exit(),
        }
    }
}

/// The centre of the picture's pixel under the cursor. The picture is stretched over the window, whatever its size.
fn pixel_center_in_picture(cursor: PhysicalPosition<f64>, window: PhysicalSize<u32>) -> DVec2 {
    let x = cursor.x / f64::from(window.width) * f64::from(WIDTH);
    let y = cursor.y / f64::from(window.height) * f64::from(HEIGHT);
    DVec2::new(x, y).floor() + 0.5
}

struct OpenWindow {
    swapchain: Swapchain,
    app: App,
    /// Last, since it must outlive all that draws in it.
    window: Window,
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("embed: drag the ring or the flag")
            .with_resizable(false)
            .with_inner_size(PhysicalSize::new(WIDTH, HEIGHT));
        let window = event_loop.create_window(attributes)?;
        let display_handle = window.display_handle()?.as_raw();
        let window_handle = window.window_handle()?.as_raw();

        let gpu = Gpu::new(ash_window::enumerate_required_extensions(display_handle)?, None)?;
        let swapchain = Swapchain::new(&gpu, display_handle, window_handle, SIZE)?;
        let app = App::new(gpu)?;
        Ok(Self { swapchain, app, window })
    }

    fn draw(&mut self, seconds: f32) -> Result<()> {
        let Some(target) = self.swapchain.acquire(&self.app.gpu)? else {
            return Ok(());
        };
        self.app
            .frame(seconds, |gpu, color| self.swapchain.record_copy(gpu, color, target))?;
        self.app.gpu.wait()?;
        for pick in std::mem::take(&mut self.app.picks) {
            println!("{}", self.app.describe(pick));
        }
        self.swapchain.present(&self.app.gpu, target)
    }
}

impl Drop for OpenWindow {
    fn drop(&mut self) {
        self.swapchain.destroy(&self.app.gpu);
    }
}
