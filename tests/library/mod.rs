//! The public API, with expected values that are worked out on paper.

mod cameras;
mod capsules;
mod dragging;
mod lending;
mod lenses;
mod maps;
mod measuring;
mod misses;
mod picking;
mod pointer;
mod proofs;
mod requests;
mod scene_edits;
mod selecting;
mod snapping;
mod solids;
mod solids_at_random;
mod undo;
mod vulkan_faults;
