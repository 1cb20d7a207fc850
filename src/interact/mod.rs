//! Gestures and edits: the pointer's states, drags, the camera's moves, and undo. Knows no window and no GPU.

#![forbid(unsafe_code)]

mod drag;
mod grip;
#[cfg(feature = "viewer")]
pub(crate) mod handles;
mod history;
#[cfg(feature = "viewer")]
mod isolate;
mod orbit;
mod pointer;
mod transaction;

pub use drag::{Drag, DragMode};
pub use grip::Grip;
pub use history::History;
#[cfg(feature = "viewer")]
pub(crate) use isolate::isolating_flags;
pub use pointer::{Pointer, PointerEvent};
