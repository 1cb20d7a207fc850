//! The inspector, which is the panel on the right.
//!
//! | File | Job |
//! | --- | --- |
//! | `panel` | Its layout and its small sections |
//! | `pick`, `measurement` | The last pick, and the measurements |
//! | `clashes`, `solid` | The list of clashes; the selection's area, volume and neighbours |
//! | `classes` | A scan's classes |
//! | `transform`, `look`, `sections` | The selection's transform, a cloud's or molecule's look, and section planes |

mod clashes;
mod classes;
mod look;
mod measurement;
mod panel;
mod pick;
mod sections;
mod solid;
pub(super) mod transform;

pub(super) use panel::show;
