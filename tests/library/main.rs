//! The public API, with answers from paper.

mod circles;
mod dragging;
mod editing;
mod failures;
mod layers;
mod measuring;
mod nearest;
mod picking;
mod pointer;
mod requests;
mod selecting;
mod snapping;
#[path = "../support/mod.rs"]
mod support;
