//! What the user chose in the menus and the tool bar. It outlasts a scene, and is no part of the history.

use crate::interact::DragMode;
use crate::interact::handles::Motion;
use crate::query::Snap;
use crate::render::Style;

/// What the left button does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Select,
    Navigate,
    Handles(Motion),
    Box,
    Lasso,
    Measure,
}

/// Which picture of the scene is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    Color,
    Ids,
    Depth,
    Difference,
}

#[derive(Clone, Copy)]
pub(super) struct Choices {
    pub tool: Tool,
    pub mode: DragMode,
    pub on_grid: bool,
    /// Whether a box or a lasso also takes what is hidden behind other things.
    pub select_through: bool,
    /// What the measure tool snaps to, the first that it finds.
    pub snaps: &'static [Snap],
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
            snaps: &[Snap::Vertex, Snap::Edge],
            shown: Shown::Color,
            style: Style::default(),
            bare: false,
            shows_help: false,
        }
    }
}
