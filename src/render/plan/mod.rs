//! Deciding on the CPU what a pass draws.
//!
//! | File | Job |
//! | --- | --- |
//! | `pass`, `wanted` | A pass's view and uniforms, and which items it wants |
//! | `cull`, `path` | Which clusters are needed, and whether f32 is precise enough for each |
//! | `arrange` | Their drawing order and shaders |

pub(super) mod arrange;
pub(super) mod cull;
pub(super) mod pass;
pub(super) mod path;
pub(super) mod wanted;
