//! Gestures and edits: the pointer's states, drags, the camera's moves, and undo. Knows no window and no GPU.

#![forbid(unsafe_code)]

mod drag;
mod grip;
#[cfg(feature = "viewer")]
pub(crate) mod handles;
mod history;
mod orbit;
mod pointer;

pub use drag::{Drag, DragMode};
pub use grip::Grip;
pub use history::History;
pub use pointer::{Pointer, PointerEvent};
