//! The tree of nodes, and how it becomes items.
//!
//! | File | Job |
//! | --- | --- |
//! | `tree`, `entry` | Which nodes there are, and where each came from |
//! | `overrides`, `atoms`, `look` | The user's edits to a node, to single atoms, and to how a cloud is shown |
//! | `ramp` | Colours for the values of a cloud's points |
//! | `sticks` | The item that shows a molecule's bonds |
//! | `pose` | Posing animated models at a time |
//! | `names` | What an object is called |
//! | `flatten` | Turning a branch of the tree into items |

pub(super) mod atoms;
pub(super) mod entry;
pub(super) mod flatten;
pub(super) mod look;
pub(super) mod names;
pub(super) mod overrides;
pub(super) mod pose;
pub(super) mod ramp;
mod sticks;
pub(super) mod tree;
