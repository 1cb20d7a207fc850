//! The running program: its window, events and frames.
//!
//! | File | Job |
//! | --- | --- |
//! | `event_loop`, `input`, `frame` | The window's life, one of its events, and one frame |
//! | `app` | What the viewer owns, and the one place where actions are applied |
//! | `display` | What must be made anew after the device is lost |

mod app;
mod display;
pub(super) mod event_loop;
mod frame;
mod input;
