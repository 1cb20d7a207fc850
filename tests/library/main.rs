//! The public API, with answers from paper.

mod dragging;
mod editing;
mod failures;
mod layers;
mod picking;
mod pointer;
mod requests;
mod selecting;
#[path = "../support/mod.rs"]
mod support;
