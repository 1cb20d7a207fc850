//! The panels around the scene's image, and the marks that are drawn over it.

mod bars;
mod dialogs;
mod inspector;
mod look;
mod marks;
mod outliner;
mod panels;
mod sections;
mod transform;

pub(super) use panels::{Panels, Parts};
