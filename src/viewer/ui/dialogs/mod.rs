//! Dialogs, which take all input until they are answered.
//!
//! | File | Job |
//! | --- | --- |
//! | `modal` | Showing a dialog, notices, and the question about unsaved edits |
//! | `help`, `column_dialog` | The list of keys, and the question about a table's columns |

mod column_dialog;
mod help;
mod modal;

pub(super) use modal::show;
