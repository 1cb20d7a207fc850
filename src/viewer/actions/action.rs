//! Everything that a key, a menu or a widget can ask for, as plain data.
//!
//! `commands` gives each [`Action`] its name and key. `app` applies both actions and widget actions.

use egui::Modifiers;
use glam::{DMat3, DVec3};

use crate::geometry::Plane;
use crate::interact::DragMode;
use crate::scene::{Classes, Look, ObjectId};
use crate::viewer::state::choices::{Measure, Shown, SnapTo, Tool};
use crate::viewer::state::parts::Part;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum FileAction {
    Open,
    Add,
    Save,
    SaveAs,
    /// With this many times as many pixels on each side as the window has.
    Screenshot(u32),
    SaveMeasurements,
    Quit,
}

/// What a key or a menu entry asks for. Applying one first commits any edit that a widget has in progress.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Action {
    File(FileAction),
    Undo,
    Redo,
    Duplicate,
    Delete,
    Hide,
    Isolate,
    ShowAll,
    Lock,
    DropToFloor,
    LayOnFace,
    SelectAll,
    Escape,
    Parent,
    Cycle,
    SelectNear,
    Clashes,
    ThroughGlass,
    Tool(Tool),
    Mode(DragMode),
    Grid,
    FrameAll,
    FrameSelection,
    LookFrom(DVec3),
    Orthographic,
    ZUp,
    Show(Shown),
    Wireframe,
    Shadows,
    Antialias,
    Edges,
    Occlusion,
    EyeDome,
    Floor,
    BallAndStick,
    CutThroughSelection,
    CutAlongAxis,
    Profile,
    RemoveSections,
    Caps,
    Explode,
    Panels,
    Help,
}

/// What a widget in a panel asks for. Unlike an [`Action`], it does not end a mouse gesture or a widget's edit in
/// progress.
#[derive(Debug, Clone)]
pub(crate) enum WidgetAction {
    Select(Vec<ObjectId>),
    /// Selects as a click in the scene would.
    Click {
        part: Part,
        keys: Modifiers,
    },
    SetVisible {
        objects: Vec<ObjectId>,
        visible: bool,
    },
    SetLocked {
        objects: Vec<ObjectId>,
        locked: bool,
    },
    /// Moves the selection by this offset from where it was when the widget's edit began.
    MoveSelection(DVec3),
    /// Sets an object's position, in its parent's space.
    SetPosition {
        object: ObjectId,
        position: DVec3,
    },
    /// Rotates and scales about the object's centre.
    Reshape {
        object: ObjectId,
        matrix: DMat3,
    },
    /// Stretches the selection about its centre, along the world's axes, from the size it had when the widget's edit began.
    Stretch(DVec3),
    SetHiddenClasses {
        cloud: ObjectId,
        hidden: Classes,
    },
    SetProfileWidth(f64),
    SetLook {
        object: ObjectId,
        look: Look,
    },
    SetExplosion(f64),
    SetSections(Vec<Plane>),
    /// Sets the animation time in seconds. `None` is the rest pose.
    SetTime(Option<f64>),
    SetSelectThrough(bool),
    /// Sets the distance for [`Action::SelectNear`].
    SetReach(f64),
    SetClashDistance(f64),
    /// Selects and frames the smaller of two objects that clash.
    GoToClash([ObjectId; 2]),
    SetMeasure(Measure),
    SetSnap(SnapTo),
    SetOnGrid(bool),
    SetGridStep(f64),
    RenameMeasurement {
        index: usize,
        name: String,
    },
    DeleteMeasurement(usize),
    /// Sets the scene's unit. `None` uses the unit that the files declare.
    SetUnit(Option<&'static str>),
    DismissWarnings,
    Say(&'static str),
    Warn(String),
    CloseHelp,
}

/// The answer to a notice, or to the question about unsaved edits or about a table's columns.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Reply {
    DismissNotice,
    DiscardEdits,
    Stay,
    NameColumn {
        column: usize,
        meaning: Option<&'static str>,
    },
    OpenTable,
    CancelTable,
}

/// Everything that the panels asked for in one frame. The requests are applied in the order of these fields.
#[derive(Default)]
pub(crate) struct Requests {
    pub widgets: Vec<WidgetAction>,
    pub replies: Vec<Reply>,
    /// Whether a mouse button is down. If so, a widget may still be being dragged, so its edit is not yet committed as
    /// an undo step.
    pub is_button_down: bool,
    pub actions: Vec<Action>,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.widgets.is_empty() && self.replies.is_empty() && self.actions.is_empty()
    }
}
