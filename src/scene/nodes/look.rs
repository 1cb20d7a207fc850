//! How a cloud or a molecule is shown: which points, how large, and in what colours. `restyle` applies it.

use std::sync::Arc;

use crate::scene::{AtomMask, Shape};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Coloring {
    /// The file's colours, or the elements'.
    #[default]
    Own,
    /// By one of the node's own coordinates.
    Axis(usize),
    /// By one of its columns of values.
    Column(usize),
    Chain,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Look {
    /// The points that are left out, by number.
    pub hidden: Option<Arc<AtomMask>>,
    pub coloring: Coloring,
    /// A point's width in pixels, or an atom's radius as a share of its own.
    pub size: Option<f32>,
}

#[derive(Debug, Clone)]
pub(crate) struct Restyled {
    pub look: Look,
    /// The node's own shape.
    pub shape: Shape,
}
