//! The public API, with answers from paper.

mod cameras;
mod circles;
mod dragging;
mod editing;
mod editors;
mod failures;
mod layers;
mod lending;
mod maps;
mod measuring;
mod misses;
mod nearest;
mod picking;
mod pointer;
mod requests;
mod selecting;
mod snapping;
#[path = "../support/mod.rs"]
mod support;
