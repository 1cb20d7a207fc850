//! The panels around the scene's image, and the marks that are drawn over it.
//!
//! A panel reads the editor and never changes it: it adds what the user asked for to the frame's `Requests`. It keeps
//! only its own UI state, such as a search text.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `panels` | The window's layout |
//! | `tool_bar`, `status_bar` | The bars above and below the scene |
//! | `outliner`, `outliner_row` | The tree on the left |
//! | `inspector/` | The panel on the right |
//! | `overlays/`, `dialogs/` | What is painted over the scene, and the modal dialogs |
//! | `arithmetic` | Reading what is typed in a number field |
//! | `widgets`, `text`, `theme` | Shared widgets, number formats, and colours |

mod arithmetic;
mod dialogs;
mod inspector;
mod outliner;
mod outliner_row;
mod overlays;
mod panels;
mod status_bar;
mod text;
mod theme;
mod tool_bar;
mod widgets;

pub(super) use overlays::picture::picture;
pub(super) use panels::{Panels, Sources};
