//! What keys, menus and widgets can ask for.
//!
//! | File | Job |
//! | --- | --- |
//! | `action`, `commands` | The requests as plain data, and their menus and keys |
//! | `apply` | Their effect on the editor |
//! | `arrange`, `isolate` | Dropping, laying and rotating objects, and hiding all but some |
//! | `cuts` | Sections through the selection, along an axis, and for a profile |

pub(super) mod action;
mod apply;
mod arrange;
pub(super) mod commands;
mod cuts;
mod isolate;
