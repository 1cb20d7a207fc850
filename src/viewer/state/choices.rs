//! What the user chose in the menus and the tool bar. These choices are kept when another scene is opened, and undo
//! does not affect them.

use super::handles::Motion;
use crate::interact::DragMode;
use crate::render::Style;

/// What the left button does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    Select,
    Navigate,
    Handles(Motion),
    Box,
    Lasso,
    Measure,
}

/// What the measure tool measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Features,
    Points,
    Clearance,
    Angle,
    Dihedral,
}

impl Measure {
    /// How many clicks complete a measurement of this kind.
    pub fn clicks(self) -> usize {
        match self {
            Self::Features | Self::Points | Self::Clearance => 2,
            Self::Angle => 3,
            Self::Dihedral => 4,
        }
    }
}

/// What a measured point snaps to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SnapTo {
    Anything,
    Vertices,
    Edges,
    Centres,
    Nothing,
}

/// Which picture of the scene is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shown {
    Color,
    Ids,
    Depth,
    Difference,
}

#[derive(Clone, Copy)]
pub(crate) struct Choices {
    pub tool: Tool,
    pub mode: DragMode,
    pub on_grid: bool,
    /// Whether a box or a lasso also takes what is hidden behind other things.
    pub select_through: bool,
    pub measure: Measure,
    pub snap: SnapTo,
    pub shown: Shown,
    pub style: Style,
    /// Whether the panels are hidden.
    pub bare: bool,
    pub shows_help: bool,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            tool: Tool::Select,
            mode: DragMode::Distance,
            on_grid: false,
            select_through: false,
            measure: Measure::Features,
            snap: SnapTo::Anything,
            shown: Shown::Color,
            style: Style {
                edges: true,
                occlusion: true,
                eye_dome: true,
                ..Style::default()
            },
            bare: false,
            shows_help: false,
        }
    }
}
