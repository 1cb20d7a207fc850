//! What the mouse does in the scene's image.
//!
//! | File | Job |
//! | --- | --- |
//! | `mouse`, `gesture` | Presses and clicks, and what a held button does |
//! | `hover` | What is under the cursor |
//! | `aim` | Where a click of the Measure tool lands |

pub(super) mod aim;
pub(super) mod gesture;
pub(super) mod hover;
pub(super) mod mouse;
