//! The viewer: a window in which to select, measure, arrange and save.
//!
//! ```no_run
//! use truepick::{Scene, viewer};
//!
//! viewer::run(Scene::demo(), viewer::Settings::default(), |_, event| println!("{event:?}"))?;
//! # Ok::<(), truepick::Error>(())
//! ```
//!
//! # How it is built
//!
//! The `Editor` holds the state. The mouse changes it directly. Keys and panels only request changes, as actions, which
//! `app` then applies.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `settings` | The settings that the caller passes in, and the events that it gets back |
//! | `window/` | The event loop and one frame |
//! | `pointing/`, `actions/` | What the mouse does, and what keys and panels ask for |
//! | `state/` | The editor's state |
//! | `documents/` | Opening and saving |
//! | `ui/` | The panels |
//! | `vulkan/` | The swapchain, and drawing into it |
//! | `names` | Names from files, cleaned up for display |

#![deny(unsafe_code)]

mod actions;
mod documents;
mod names;
mod pointing;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod ui;
mod vulkan;
mod window;

pub use settings::{Event, Settings};
pub use window::event_loop::run;
