//! Gestures and edits: the pointer's states, drags, the camera's moves, and undo. Knows no window and no GPU.
//!
//! | File | Job |
//! | --- | --- |
//! | `pointer` | From presses and moves to clicks and drags |
//! | `drag`, `handles` | From the cursor to a move of the grabbed point, and to a transform by a handle |
//! | `grip` | Applying such a move to the objects that are held |
//! | `arrange` | Dropping to the floor, laying on a face, and turning about a centre |
//! | `history`, `transaction` | Undo and redo |
//! | `isolate` | Showing some objects alone |
//! | `orbit` | Moving a camera by hand |

#![forbid(unsafe_code)]

#[cfg(feature = "viewer")]
pub(crate) mod arrange;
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
#[cfg(feature = "viewer")]
pub(crate) use transaction::Change;
