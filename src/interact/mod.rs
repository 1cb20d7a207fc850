//! Gestures and edits: the pointer's state machine, drags and undo. This module uses no window and no GPU.
//!
//! | File | Job |
//! | --- | --- |
//! | `pointer` | From presses and moves to clicks and drags |
//! | `drag` | From the cursor to a move of the grabbed point |
//! | `grip` | Applying that move to the objects that are held |
//! | `history`, `transaction` | Undo and redo |

#![forbid(unsafe_code)]

mod drag;
mod grip;
mod history;
mod pointer;
mod transaction;

pub(crate) use drag::shift_along;
pub use drag::{Drag, DragMode};
pub use grip::Grip;
pub(crate) use grip::outermost;
pub use history::History;
pub use pointer::{Pointer, PointerEvent};
pub(crate) use transaction::Change;
