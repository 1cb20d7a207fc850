//! The table of menus, tools and keys.
//!
//! The menu bar, the help and the keyboard all read it, so they can't disagree.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::DVec3;

use super::action::{Action, FileAction};
use crate::geometry::Projection;
use crate::interact::DragMode;
use crate::viewer::state::choices::{Shown, Tool};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::handles::Motion;

/// An action with its name and its key.
pub(crate) struct Command {
    pub action: Action,
    pub name: &'static str,
    pub keys: Option<KeyboardShortcut>,
}

const fn keyed(action: Action, name: &'static str, modifiers: Modifiers, key: Key) -> Command {
    Command {
        action,
        name,
        keys: Some(KeyboardShortcut::new(modifiers, key)),
    }
}

const fn unkeyed(action: Action, name: &'static str) -> Command {
    Command {
        action,
        name,
        keys: None,
    }
}

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub(crate) const TOOLS: &[Command] = &[
    keyed(Action::Tool(Tool::Select), "Select", NONE, Key::Q),
    keyed(Action::Tool(Tool::Navigate), "Navigate", NONE, Key::N),
    keyed(Action::Tool(Tool::Handles(Motion::Move)), "Move", NONE, Key::W),
    keyed(Action::Tool(Tool::Handles(Motion::Rotate)), "Rotate", NONE, Key::E),
    keyed(Action::Tool(Tool::Handles(Motion::Scale)), "Scale", NONE, Key::R),
    keyed(Action::Tool(Tool::Box), "Box", NONE, Key::B),
    keyed(Action::Tool(Tool::Lasso), "Lasso", NONE, Key::L),
    keyed(Action::Tool(Tool::Measure), "Measure", NONE, Key::M),
];

pub(crate) const MODES: &[Command] = &[
    unkeyed(Action::Mode(DragMode::Distance), "At its distance"),
    keyed(Action::Mode(DragMode::Plane), "In the view plane", NONE, Key::V),
    keyed(Action::Mode(DragMode::X), "Along X", NONE, Key::X),
    keyed(Action::Mode(DragMode::Y), "Along Y", NONE, Key::Y),
    keyed(Action::Mode(DragMode::Z), "Along Z", NONE, Key::Z),
    keyed(
        Action::Mode(DragMode::Ground),
        "In the ground plane",
        Modifiers::SHIFT,
        Key::Z,
    ),
    keyed(Action::Mode(DragMode::Surface), "Onto a surface", NONE, Key::S),
];

pub(crate) struct Menu {
    pub name: &'static str,
    /// A separator goes between two groups.
    pub groups: &'static [&'static [Command]],
}

impl Menu {
    pub fn commands(&self) -> impl Iterator<Item = &'static Command> {
        self.groups.iter().copied().flatten()
    }
}

pub(crate) const FILE_MENU: Menu = Menu {
    name: "File",
    groups: &[
        &[
            keyed(Action::File(FileAction::Open), "Open…", CTRL, Key::O),
            keyed(Action::File(FileAction::Add), "Add to the scene…", CTRL, Key::I),
        ],
        &[
            keyed(Action::File(FileAction::Save), "Save", CTRL, Key::S),
            keyed(Action::File(FileAction::SaveAs), "Save as…", CTRL_SHIFT, Key::S),
            keyed(Action::File(FileAction::Screenshot(1)), "Screenshot…", NONE, Key::F12),
            keyed(
                Action::File(FileAction::Screenshot(2)),
                "Screenshot, 2× as large…",
                Modifiers::SHIFT,
                Key::F12,
            ),
            unkeyed(Action::File(FileAction::Screenshot(4)), "Screenshot, 4× as large…"),
            unkeyed(Action::File(FileAction::SaveMeasurements), "Save the measurements…"),
        ],
        &[keyed(Action::File(FileAction::Quit), "Quit", CTRL, Key::Q)],
    ],
};

pub(crate) const EDIT_MENU: Menu = Menu {
    name: "Edit",
    groups: &[
        &[
            keyed(Action::Undo, "Undo", CTRL, Key::Z),
            keyed(Action::Redo, "Redo", CTRL_SHIFT, Key::Z),
        ],
        &[
            keyed(Action::Duplicate, "Duplicate", CTRL, Key::D),
            keyed(Action::Delete, "Delete", NONE, Key::Delete),
        ],
        &[
            keyed(Action::DropToFloor, "Drop to the floor", NONE, Key::D),
            keyed(Action::LayOnFace, "Lay on the picked face", Modifiers::SHIFT, Key::D),
        ],
        &[
            keyed(Action::Hide, "Hide", NONE, Key::H),
            keyed(Action::Isolate, "Isolate, or crop", NONE, Key::I),
            keyed(Action::ShowAll, "Show all", Modifiers::SHIFT, Key::H),
            keyed(Action::Lock, "Lock or unlock", NONE, Key::K),
        ],
    ],
};

pub(crate) const SELECT_MENU: Menu = Menu {
    name: "Select",
    groups: &[
        &[
            keyed(Action::SelectAll, "All", CTRL, Key::A),
            keyed(Action::Escape, "None, or cancel", NONE, Key::Escape),
        ],
        &[
            keyed(Action::Parent, "Parent", NONE, Key::P),
            keyed(Action::Cycle, "Next behind the click", NONE, Key::C),
            keyed(Action::SelectNear, "All within the distance", Modifiers::SHIFT, Key::W),
        ],
        &[keyed(Action::Clashes, "Clashes", Modifiers::SHIFT, Key::C)],
        &[unkeyed(Action::ThroughGlass, "Pick through glass")],
    ],
};

pub(crate) const DRAG_MENU: Menu = Menu {
    name: "Drag",
    groups: &[MODES, &[keyed(Action::Grid, "On a grid", NONE, Key::G)]],
};

pub(crate) const VIEW_MENU: Menu = Menu {
    name: "View",
    groups: &[
        &[
            keyed(Action::FrameAll, "Frame all", NONE, Key::A),
            keyed(Action::FrameSelection, "Frame the selection", NONE, Key::F),
        ],
        &[
            keyed(Action::LookFrom(DVec3::Z), "Front", NONE, Key::Num1),
            keyed(Action::LookFrom(DVec3::NEG_Z), "Back", CTRL, Key::Num1),
            keyed(Action::LookFrom(DVec3::X), "Right", NONE, Key::Num3),
            keyed(Action::LookFrom(DVec3::NEG_X), "Left", CTRL, Key::Num3),
            keyed(Action::LookFrom(DVec3::Y), "Top", NONE, Key::Num7),
            keyed(Action::LookFrom(DVec3::NEG_Y), "Bottom", CTRL, Key::Num7),
            keyed(Action::LookFrom(DVec3::ONE), "Isometric", NONE, Key::Num0),
        ],
        &[
            keyed(Action::Orthographic, "Orthographic", NONE, Key::Num5),
            keyed(Action::ZUp, "Z is up", NONE, Key::U),
        ],
        &[
            keyed(
                Action::CutThroughSelection,
                "Section through the selection",
                Modifiers::SHIFT,
                Key::S,
            ),
            keyed(
                Action::CutAlongAxis,
                "Section along the picked axis",
                Modifiers::SHIFT,
                Key::A,
            ),
            keyed(
                Action::Profile,
                "Profile along the last distance",
                Modifiers::SHIFT,
                Key::P,
            ),
            unkeyed(Action::RemoveSections, "Remove all sections"),
        ],
    ],
};

pub(crate) const DISPLAY_MENU: Menu = Menu {
    name: "Display",
    groups: &[
        &[
            keyed(Action::Show(Shown::Color), "Colour", NONE, Key::F5),
            keyed(Action::Show(Shown::Ids), "ID buffer", NONE, Key::F6),
            keyed(Action::Show(Shown::Depth), "Depth", NONE, Key::F7),
            keyed(Action::Show(Shown::Difference), "ID against analytic", NONE, Key::F8),
        ],
        &[
            keyed(Action::Wireframe, "Wireframe", NONE, Key::F4),
            unkeyed(Action::Shadows, "Shadows"),
            unkeyed(Action::Antialias, "Anti-aliasing"),
            unkeyed(Action::Edges, "Edge lines"),
            unkeyed(Action::Occlusion, "Ambient occlusion"),
            unkeyed(Action::EyeDome, "Eye-dome lighting"),
        ],
        &[
            keyed(Action::Floor, "Floor", Modifiers::SHIFT, Key::F),
            keyed(Action::BallAndStick, "Ball and stick", Modifiers::SHIFT, Key::B),
            unkeyed(Action::Caps, "Caps on sections"),
            keyed(Action::Explode, "Exploded view", Modifiers::SHIFT, Key::E),
        ],
        &[keyed(Action::Panels, "Panels", NONE, Key::T)],
    ],
};

pub(super) const HELP_MENU: Menu = Menu {
    name: "Help",
    groups: &[&[keyed(Action::Help, "Keys and mouse", NONE, Key::F1)]],
};

pub(crate) const MENUS: &[Menu] = &[
    FILE_MENU,
    EDIT_MENU,
    SELECT_MENU,
    DRAG_MENU,
    VIEW_MENU,
    DISPLAY_MENU,
    HELP_MENU,
];

/// Extra shortcuts that users know from other programs. The menus don't show them.
const ALIASES: &[Command] = &[
    keyed(Action::Redo, "", CTRL, Key::Y),
    keyed(Action::Delete, "", NONE, Key::Backspace),
    keyed(Action::FrameAll, "", NONE, Key::Home),
];

impl Action {
    pub fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let in_menus = MENUS.iter().flat_map(Menu::commands);
        for command in in_menus.chain(TOOLS).chain(ALIASES) {
            if let Some(keys) = command.keys
                && keys.logical_key == key
                && modifiers.matches_exact(keys.modifiers)
            {
                return Some(command.action);
            }
        }
        // Escape works with any modifier keys held down.
        (key == Key::Escape).then_some(Self::Escape)
    }

    /// Whether the action repeats while its key is held.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::Cycle)
    }

    /// Whether the action is a toggle or a choice that is currently on.
    pub fn is_on(self, editor: &Editor) -> bool {
        let choices = &editor.choices;
        match self {
            Self::ThroughGlass => editor.scene.skips_transparent(),
            Self::Tool(tool) => choices.tool == tool,
            Self::Mode(mode) => choices.mode == mode,
            Self::Clashes => editor.clashes.is_listed,
            Self::Grid => choices.on_grid,
            Self::Orthographic => matches!(editor.navigation.camera.projection, Projection::Orthographic { .. }),
            Self::ZUp => editor.navigation.is_z_up(),
            Self::Show(shown) => choices.shown == shown,
            Self::Wireframe => choices.style.wireframe,
            Self::Shadows => choices.style.shadows,
            Self::Antialias => choices.style.antialias,
            Self::Edges => choices.style.edges,
            Self::Occlusion => choices.style.occlusion,
            Self::EyeDome => choices.style.eye_dome,
            Self::Floor => editor.has_floor,
            Self::BallAndStick => editor
                .molecules()
                .any(|molecule| editor.scene.tree()[molecule.key].has_sticks()),
            Self::Caps => editor.scene.has_caps(),
            Self::Explode => editor.scene.explosion() > 0.0,
            Self::Panels => !choices.bare,
            _ => false,
        }
    }

    /// Whether the action belongs in the menus. What is only for molecules or scans shows only with them.
    pub fn is_relevant(self, editor: &Editor) -> bool {
        match self {
            Self::BallAndStick => editor.molecules().next().is_some(),
            Self::Profile => editor.clouds().next().is_some(),
            _ => true,
        }
    }

    pub fn is_possible(self, editor: &Editor) -> bool {
        match self {
            Self::Profile => editor.profile_ends().is_some(),
            Self::CutAlongAxis => editor.pick.is_some(),
            Self::RemoveSections => !editor.scene.sections().is_empty(),
            Self::Undo => editor.history.can_undo(),
            Self::Redo => editor.history.can_redo(),
            Self::Cycle => !editor.hits_on_ray.is_empty(),
            Self::LayOnFace => editor.pick.is_some_and(|pick| pick.hit.barycentric.is_some()),
            Self::File(FileAction::SaveMeasurements) => editor.measuring.is_complete(),
            Self::Delete | Self::Hide | Self::Isolate if editor.points.count() > 0 => true,
            Self::Duplicate
            | Self::Delete
            | Self::Hide
            | Self::Isolate
            | Self::Lock
            | Self::Parent
            | Self::SelectNear
            | Self::CutThroughSelection
            | Self::DropToFloor => !editor.selection.objects().is_empty(),
            _ => true,
        }
    }
}
