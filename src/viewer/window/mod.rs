//! The running program: its window, events and frames.
//!
//! | File | Job |
//! | --- | --- |
//! | `event_loop`, `input`, `frame` | The event loop, handling one event, and drawing one frame |
//! | `app` | What the viewer owns, and the one place where actions are applied |
//! | `display` | What must be recreated after the device is lost |

mod app;
mod display;
pub(super) mod event_loop;
mod frame;
mod input;
