//! How a cloud or a molecule is shown: which points, how large, and in what colours. `restyle` applies it.

use std::sync::Arc;

use super::ramp::Ramp;
use crate::scene::{AtomMask, Classes, Shape};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Coloring {
    /// The colours from the file or, for atoms, the colours of their chemical elements.
    #[default]
    Own,
    /// A colour ramp over one of the node's local coordinates: 0 for x, 1 for y, 2 for z.
    Axis(usize),
    /// A colour ramp over one of the cloud's columns of values, given by its index.
    Column(usize),
    /// A colour ramp over [`Look::distances`].
    Distance,
    Chain,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Look {
    /// The points that are left out, by number.
    pub hidden: Option<Arc<AtomMask>>,
    /// The classes whose points are left out too.
    pub hidden_classes: Classes,
    pub coloring: Coloring,
    /// Whether a molecule's bonds are drawn.
    pub has_sticks: bool,
    /// A point's width in pixels or, for a molecule, the factor that scales each atom's radius.
    pub size: Option<f32>,
    /// Each point's signed distance from the scene's models, by number. The viewer computes it, and it is not saved.
    pub distances: Option<Arc<[f64]>>,
}

impl Look {
    /// Switches a molecule between small balls with sticks, and spheres of their true size.
    pub fn with_sticks(self, has_sticks: bool) -> Self {
        const BALL_SIZE: f32 = 0.22;
        Self {
            has_sticks,
            size: has_sticks.then_some(BALL_SIZE),
            ..self
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Restyled {
    pub look: Look,
    /// The colour ramp, if the look has one.
    pub ramp: Option<Ramp>,
    /// The node's original shape, without the look applied.
    pub shape: Shape,
}
