//! A small ash renderer of its own that gets confirmed picks and drags from truepick. Start reading at app.rs.
//!
//! `cargo run --example embed --no-default-features` opens a window. Without a display, or with `--offscreen`, it
//! clicks and drags by itself, and fails on a wrong pick.
//!
//! | File | Job |
//! | --- | --- |
//! | `app` | The frame loop, with the five steps that add picking to it |
//! | `world`, `shader.wgsl` | The meshes, and how they are drawn |
//! | `window`, `offscreen` | Input from a mouse, or from a script |
//! | `vulkan`, `swapchain` | The plain ash that any renderer has |

mod app;
mod offscreen;
mod swapchain;
mod vulkan;
mod window;
mod world;

use winit::event_loop::EventLoop;

fn main() -> vulkan::Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        return offscreen::run();
    };
    if std::env::args().any(|argument| argument == "--offscreen") {
        offscreen::run()
    } else {
        window::run(event_loop)
    }
}
