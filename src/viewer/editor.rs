//! The viewer's state: the scene with its history, and how it is being looked at and worked on.

use std::time::Instant;

use glam::{DMat3, UVec2};

use super::Event;
use super::navigation::Navigation;
use super::selection::Selection;
use crate::error::Result;
use crate::geometry::{Camera, Plane};
use crate::interact::handles::{Handles, Motion};
use crate::interact::{DragMode, Grip, History};
use crate::query::{Hit, Pick, Snap};
use crate::render::Style;
use crate::scene::{Flags, ObjectId, Scene};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Select,
    Navigate,
    Handles(Motion),
    Box,
    Lasso,
    Measure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    Color,
    Ids,
    Depth,
    Difference,
}

/// An edit by a widget that is still held. It becomes one step of the history when that is let go.
pub(super) enum Unsettled {
    Transform(Grip),
    /// The planes as they were.
    Sections(Vec<Plane>),
}

pub(super) struct Message {
    pub text: String,
    pub is_warning: bool,
    pub since: Instant,
}

/// What the user chose, which outlasts a scene.
#[derive(Clone, Copy)]
pub(super) struct Choices {
    pub tool: Tool,
    pub mode: DragMode,
    pub on_grid: bool,
    pub through: bool,
    /// What the measure tool snaps to, the first that it finds.
    pub snaps: &'static [Snap],
    pub shown: Shown,
    pub style: Style,
    pub bare: bool,
    pub help: bool,
}

impl Choices {
    pub fn new(bare: bool) -> Self {
        let (tool, mode, shown, style) = (Tool::Select, DragMode::Distance, Shown::Color, Style::default());
        Self {
            tool,
            mode,
            on_grid: false,
            through: false,
            snaps: &[Snap::Vertex, Snap::Edge],
            shown,
            style,
            bare,
            help: false,
        }
    }
}

pub(super) struct Editor {
    pub scene: Scene,
    pub history: History,
    pub selection: Selection,
    pub navigation: Navigation,
    pub choices: Choices,
    pub grid_step: f64,
    /// The last press's pick, and everything on its ray.
    pub pick: Option<Pick>,
    pub drilled: Vec<Hit>,
    /// The last pick, once what it lay on may have moved.
    pub earlier: Option<Pick>,
    /// The ends of the measurement, of which there are up to two.
    pub ends: Vec<Hit>,
    pub unsettled: Option<Unsettled>,
    /// The revision at which nodes last came or went.
    pub structure: u64,
    /// The length of the scene's animations.
    pub duration: f64,
    pub message: Option<Message>,
    pub events: Vec<Event>,
    /// Whether the camera should frame the scene once the image's size is known.
    pub unframed: bool,
}

impl Editor {
    pub fn new(scene: Scene, camera: Option<Camera>, size: UVec2, choices: Choices) -> Self {
        let camera = camera.or(scene.camera());
        Self {
            history: History::new(),
            selection: Selection::default(),
            navigation: Navigation {
                camera: camera.unwrap_or_else(|| scene.default_camera(size)),
                size,
                pivot: None,
            },
            choices,
            grid_step: 10f64.powf((scene.bounds().size().length().max(1e-12) / 20.0).log10().floor()),
            pick: None,
            drilled: Vec::new(),
            earlier: None,
            ends: Vec::new(),
            unsettled: None,
            structure: scene.revision(),
            duration: scene.duration(),
            message: None,
            events: Vec::new(),
            unframed: camera.is_none(),
            scene,
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message {
            text: text.into(),
            is_warning: false,
            since: Instant::now(),
        });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.message = Some(Message {
            text: text.into(),
            is_warning: true,
            since: Instant::now(),
        });
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.warn(error.to_string())).ok()
    }

    pub fn grid(&self) -> Option<f64> {
        self.choices.on_grid.then_some(self.grid_step)
    }

    /// Drops the points that were picked, since what they lay on has moved.
    pub fn forget_points(&mut self) {
        self.earlier = self
            .pick
            .take()
            .or(self.earlier)
            .filter(|pick| self.scene.contains(pick.hit.object));
        (self.drilled, self.ends) = Default::default();
    }

    /// Catches up with an edit that may have added or removed nodes.
    pub fn restructured(&mut self) {
        self.forget_points();
        self.selection.retain(|object| self.scene.contains(object));
        (self.structure, self.duration) = (self.scene.revision(), self.scene.duration());
    }

    pub fn settle(&mut self) -> Result<()> {
        match self.unsettled.take() {
            Some(Unsettled::Transform(grip)) => self.history.commit(&self.scene, grip),
            Some(Unsettled::Sections(before)) => {
                let after = self.scene.sections().to_vec();
                self.scene.set_sections(&before)?;
                self.history.set_sections(&mut self.scene, &after)?;
            }
            None => {}
        }
        Ok(())
    }

    pub fn change_flags(
        &mut self,
        objects: impl IntoIterator<Item = ObjectId>,
        change: impl Fn(Flags) -> Flags,
    ) -> Result<()> {
        let flags: Vec<_> = objects
            .into_iter()
            .filter_map(|object| Some((object, change(self.scene.flags(object)?))))
            .collect();
        self.history.set_flags(&mut self.scene, flags)
    }

    /// The selection's handles, if their tool is chosen, so many pixels long.
    pub fn handles(&mut self, pixels: f64) -> Option<Handles> {
        let Tool::Handles(motion) = self.choices.tool else {
            return None;
        };
        let bounds = Some(self.selection.bounds(&self.scene, false)).filter(|bounds| !bounds.is_empty())?;
        let (center, view) = (bounds.center(), self.navigation.view().ok()?);
        // Scaling along an object's own axes does not shear it.
        let own = match self.selection.objects() {
            &[object] if motion == Motion::Scale => self.scene.world_from_local(object).map(|world| world.matrix3),
            _ => None,
        };
        let unit = own.map(|axes| {
            DMat3::from_cols(
                axes.x_axis.normalize(),
                axes.y_axis.normalize(),
                axes.z_axis.normalize(),
            )
        });
        let axes = unit
            .filter(|axes| (axes.determinant().abs() - 1.0).abs() < 1e-6)
            .unwrap_or(DMat3::IDENTITY);
        view.project(center).map(|_| Handles {
            motion,
            center,
            axes,
            size: pixels * view.pixel_size(view.in_view_space(center).z),
        })
    }
}

/// A name from a file, on one line and of a length that fits a window.
pub(super) fn inert(name: &str) -> String {
    name.chars()
        .take(200)
        .map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}
