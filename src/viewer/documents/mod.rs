//! Opening and saving from the window.
//!
//! | File | Job |
//! | --- | --- |
//! | `files` | What Open, Add and Save do, and the questions that they ask |
//! | `file_dialog`, `columns` | Asking for a path, and for a table's columns |
//! | `loading` | Reading a file in the background |

pub(super) mod columns;
mod file_dialog;
pub(super) mod files;
pub(super) mod loading;
