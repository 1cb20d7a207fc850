//! Everything that a key, a menu or a button can do.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::DVec3;

use super::Event;
use super::editor::{Editor, Shown, Tool};
use crate::error::Result;
use crate::geometry::Projection;
use crate::interact::handles::Motion;
use crate::interact::{DragMode, isolating_flags};
use crate::scene::Flags;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FileAction {
    Open,
    Add,
    Save,
    SaveAs,
    Screenshot,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    File(FileAction),
    Undo,
    Redo,
    Duplicate,
    Delete,
    Hide,
    Isolate,
    ShowAll,
    Lock,
    SelectAll,
    Escape,
    Parent,
    Cycle,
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
    Panels,
    Help,
}

pub(super) struct Command {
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

const fn plain(action: Action, name: &'static str) -> Command {
    Command {
        action,
        name,
        keys: None,
    }
}

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub(super) const TOOLS: &[Command] = &[
    keyed(Action::Tool(Tool::Select), "Select", NONE, Key::Q),
    keyed(Action::Tool(Tool::Navigate), "Navigate", NONE, Key::N),
    keyed(Action::Tool(Tool::Handles(Motion::Move)), "Move", NONE, Key::W),
    keyed(Action::Tool(Tool::Handles(Motion::Rotate)), "Rotate", NONE, Key::E),
    keyed(Action::Tool(Tool::Handles(Motion::Scale)), "Scale", NONE, Key::R),
    keyed(Action::Tool(Tool::Box), "Box", NONE, Key::B),
    keyed(Action::Tool(Tool::Lasso), "Lasso", NONE, Key::L),
    keyed(Action::Tool(Tool::Measure), "Measure", NONE, Key::M),
];

pub(super) const MODES: &[Command] = &[
    plain(Action::Mode(DragMode::Distance), "At its distance"),
    keyed(Action::Mode(DragMode::Plane), "In the view plane", NONE, Key::V),
    keyed(Action::Mode(DragMode::X), "Along X", NONE, Key::X),
    keyed(Action::Mode(DragMode::Y), "Along Y", NONE, Key::Y),
    keyed(Action::Mode(DragMode::Z), "Along Z", NONE, Key::Z),
    keyed(Action::Mode(DragMode::Surface), "Onto a surface", NONE, Key::S),
];

/// Each menu's name and its groups.
pub(super) const MENUS: &[(&str, &[&[Command]])] = &[
    (
        "File",
        &[
            &[
                keyed(Action::File(FileAction::Open), "Open…", CTRL, Key::O),
                keyed(Action::File(FileAction::Add), "Add to the scene…", CTRL, Key::I),
            ],
            &[
                keyed(Action::File(FileAction::Save), "Save", CTRL, Key::S),
                keyed(Action::File(FileAction::SaveAs), "Save as…", CTRL_SHIFT, Key::S),
                keyed(Action::File(FileAction::Screenshot), "Screenshot…", NONE, Key::F12),
            ],
            &[keyed(Action::File(FileAction::Quit), "Quit", CTRL, Key::Q)],
        ],
    ),
    (
        "Edit",
        &[
            &[
                keyed(Action::Undo, "Undo", CTRL, Key::Z),
                keyed(Action::Redo, "Redo", CTRL_SHIFT, Key::Z),
            ],
            &[
                keyed(Action::Duplicate, "Duplicate", CTRL, Key::D),
                keyed(Action::Delete, "Delete", NONE, Key::Delete),
            ],
            &[
                keyed(Action::Hide, "Hide", NONE, Key::H),
                keyed(Action::Isolate, "Isolate", NONE, Key::I),
                keyed(Action::ShowAll, "Show all", Modifiers::SHIFT, Key::H),
                keyed(Action::Lock, "Lock or unlock", NONE, Key::K),
            ],
        ],
    ),
    (
        "Select",
        &[
            &[
                keyed(Action::SelectAll, "All", CTRL, Key::A),
                keyed(Action::Escape, "None, or cancel", NONE, Key::Escape),
            ],
            &[
                keyed(Action::Parent, "Parent", NONE, Key::P),
                keyed(Action::Cycle, "Next behind the click", NONE, Key::C),
            ],
            &[plain(Action::ThroughGlass, "Pick through glass")],
        ],
    ),
    ("Drag", &[MODES, &[keyed(Action::Grid, "On a grid", NONE, Key::G)]]),
    (
        "View",
        &[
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
        ],
    ),
    (
        "Display",
        &[
            &[
                keyed(Action::Show(Shown::Color), "Colour", NONE, Key::F5),
                keyed(Action::Show(Shown::Ids), "ID buffer", NONE, Key::F6),
                keyed(Action::Show(Shown::Depth), "Depth", NONE, Key::F7),
                keyed(Action::Show(Shown::Difference), "ID against analytic", NONE, Key::F8),
            ],
            &[
                keyed(Action::Wireframe, "Wireframe", NONE, Key::F4),
                plain(Action::Shadows, "Shadows"),
                plain(Action::Antialias, "Anti-aliasing"),
            ],
            &[keyed(Action::Panels, "Panels", NONE, Key::T)],
        ],
    ),
    ("Help", &[&[keyed(Action::Help, "Keys and mouse", NONE, Key::F1)]]),
];

/// What other programs use.
const ALIASES: &[Command] = &[
    keyed(Action::Redo, "", CTRL, Key::Y),
    keyed(Action::Delete, "", NONE, Key::Backspace),
    keyed(Action::FrameAll, "", NONE, Key::Home),
];

impl Action {
    pub fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let mut commands = MENUS
            .iter()
            .flat_map(|(_, groups)| *groups)
            .chain([&TOOLS, &ALIASES])
            .flat_map(|group| *group);
        let found = commands.find(|command| {
            command
                .keys
                .is_some_and(|keys| keys.logical_key == key && modifiers.matches_exact(keys.modifiers))
        });
        // Escape cancels whatever is held down.
        found
            .map(|command| command.action)
            .or((key == Key::Escape).then_some(Self::Escape))
    }

    /// Whether it is switched on, if it is a switch.
    pub fn is_on(self, editor: &Editor) -> Option<bool> {
        let choices = &editor.choices;
        Some(match self {
            Self::ThroughGlass => editor.scene.skips_transparent(),
            Self::Tool(tool) => choices.tool == tool,
            Self::Mode(mode) => choices.mode == mode,
            Self::Grid => choices.on_grid,
            Self::Orthographic => matches!(editor.navigation.camera.projection, Projection::Orthographic { .. }),
            Self::ZUp => editor.navigation.is_z_up(),
            Self::Show(shown) => choices.shown == shown,
            Self::Wireframe => choices.style.wireframe,
            Self::Shadows => choices.style.shadows,
            Self::Antialias => choices.style.antialias,
            Self::Panels => !choices.bare,
            _ => return None,
        })
    }

    pub fn is_possible(self, editor: &Editor) -> bool {
        match self {
            Self::Undo => editor.history.can_undo(),
            Self::Redo => editor.history.can_redo(),
            Self::Cycle => !editor.drilled.is_empty(),
            Self::Duplicate | Self::Delete | Self::Hide | Self::Isolate | Self::Lock | Self::Parent => {
                !editor.selection.objects().is_empty()
            }
            _ => true,
        }
    }
}

impl Editor {
    /// Does anything but a [`FileAction`].
    pub fn perform(&mut self, action: Action) -> Result<()> {
        self.settle()?;
        if !action.is_possible(self) {
            return Ok(());
        }
        let (selected, choices) = (self.selection.objects().to_vec(), &mut self.choices);
        match action {
            Action::File(_) => {}
            Action::Undo | Action::Redo => {
                let touched = if action == Action::Undo {
                    self.history.undo(&mut self.scene)
                } else {
                    self.history.redo(&mut self.scene)
                };
                self.restructured();
                let object = touched?.and_then(|objects| objects.first().copied());
                self.events.push(if action == Action::Undo {
                    Event::Undo { object }
                } else {
                    Event::Redo { object }
                });
            }
            Action::Duplicate => {
                let copies = self.history.duplicate(&mut self.scene, selected)?;
                self.selection.set(copies);
                self.restructured();
                self.say("Duplicated in place: drag the copy away");
            }
            Action::Delete => {
                // What may not be moved may not be deleted either.
                crate::interact::Grip::new(&self.scene, selected.iter().copied())?;
                self.history.remove(&mut self.scene, selected)?;
                self.restructured();
            }
            Action::Hide => {
                self.change_flags(selected, |flags| Flags {
                    visible: false,
                    ..flags
                })?;
                self.selection.set([]);
                self.forget_points();
            }
            Action::Isolate => self.isolate()?,
            Action::ShowAll => {
                let hidden = self.scene.hidden_objects();
                self.change_flags(hidden, |flags| Flags { visible: true, ..flags })?;
            }
            Action::Lock => {
                let locked = !selected
                    .iter()
                    .all(|&object| self.scene.flags(object).is_some_and(|flags| flags.locked));
                self.change_flags(selected, |flags| Flags { locked, ..flags })?;
            }
            Action::SelectAll => self.selection.set(
                self.scene
                    .children(None)
                    .filter(|&root| self.scene.flags(root).is_some_and(|flags| !flags.locked)),
            ),
            Action::Escape if choices.help => choices.help = false,
            Action::Escape => {
                self.selection.set([]);
                self.forget_points();
            }
            Action::Parent => self.selection.set(
                selected
                    .into_iter()
                    .map(|object| self.scene.parent(object).unwrap_or(object)),
            ),
            Action::Cycle => {
                let current = self.drilled.iter().position(|hit| self.selection.contains(hit.object));
                self.selection
                    .set([self.drilled[current.map_or(0, |at| (at + 1) % self.drilled.len())].object]);
            }
            Action::ThroughGlass => self.scene.set_skip_transparent(!self.scene.skips_transparent()),
            Action::Tool(tool) => choices.tool = tool,
            Action::Mode(mode) => choices.mode = if choices.mode == mode { DragMode::Distance } else { mode },
            Action::Grid => choices.on_grid ^= true,
            Action::FrameSelection if !selected.is_empty() => {
                self.navigation.frame(&self.selection.bounds(&self.scene, false))
            }
            Action::FrameAll | Action::FrameSelection => self.navigation.frame(&self.scene.bounds()),
            Action::LookFrom(side) => self.navigation.look_from(side),
            Action::Orthographic => self.navigation.swap_projection(&self.scene),
            Action::ZUp => self.navigation.swap_up(),
            Action::Show(shown) => choices.shown = if choices.shown == shown { Shown::Color } else { shown },
            Action::Wireframe => choices.style.wireframe ^= true,
            Action::Shadows => choices.style.shadows ^= true,
            Action::Antialias => choices.style.antialias ^= true,
            Action::Panels => choices.bare ^= true,
            Action::Help => choices.help ^= true,
        }
        Ok(())
    }

    /// Hides every branch that holds nothing selected, and shows the way to what is.
    fn isolate(&mut self) -> Result<()> {
        let flags = isolating_flags(&self.scene, self.selection.objects());
        self.forget_points();
        self.say("Isolated: Shift+H shows all");
        self.history.set_flags(&mut self.scene, flags)
    }
}
