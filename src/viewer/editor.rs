//! The viewer's state: the scene with its history, and how it is being looked at and worked on.
//!
//! It knows nothing of the window or of Vulkan, so it survives a lost device. The panels only read it.

use std::time::Instant;

use glam::{DMat3, UVec2};

use super::choices::{Choices, Tool};
use super::navigation::Navigation;
use super::selection::Selection;
use super::settings::Event;
use crate::error::Result;
use crate::geometry::{Camera, Plane};
use crate::interact::handles::{Handles, Motion};
use crate::interact::{Grip, History};
use crate::query::{Hit, Pick};
use crate::render::Style;
use crate::scene::{ObjectId, Scene};

/// At first, the scene's diagonal is at least so many steps of the grid.
const MIN_GRID_STEPS: f64 = 20.0;
/// Stands in for the diagonal of a scene without extent, which has no logarithm.
const MIN_DIAGONAL: f64 = 1e-12;
/// Unit axes are at right angles if the volume that they span is this near to 1.
const SHEAR_TOLERANCE: f64 = 1e-6;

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

pub(super) struct Editor {
    pub scene: Scene,
    pub history: History,
    pub selection: Selection,
    pub navigation: Navigation,
    pub choices: Choices,
    pub grid_step: f64,
    /// The last press's pick.
    pub pick: Option<Pick>,
    /// The first hit on each object along the last click's ray.
    pub hits_on_ray: Vec<Hit>,
    /// The last pick, once what it lay on may have moved.
    pub stale_pick: Option<Pick>,
    /// The ends of the measurement, of which there are up to two.
    pub measure_ends: Vec<Hit>,
    pub unsettled: Option<Unsettled>,
    /// The revision at which nodes last came or went.
    pub tree_revision: u64,
    /// The length of the scene's animations.
    pub duration: f64,
    pub message: Option<Message>,
    /// What the listener has yet to hear.
    pub events: Vec<Event>,
    /// Whether the camera should frame the scene once the image's size is known.
    pub needs_framing: bool,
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
            grid_step: default_grid_step(&scene),
            pick: None,
            hits_on_ray: Vec::new(),
            stale_pick: None,
            measure_ends: Vec::new(),
            unsettled: None,
            tree_revision: scene.revision(),
            duration: scene.duration(),
            message: None,
            events: Vec::new(),
            needs_framing: camera.is_none(),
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

    /// Shows a failure as a warning.
    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.warn(error.to_string());
        }
    }

    /// The grid's step, if it is on.
    pub fn grid(&self) -> Option<f64> {
        self.choices.on_grid.then_some(self.grid_step)
    }

    /// The chosen style, with the sky where the camera has it.
    pub fn style(&self) -> Style {
        Style {
            up: self.navigation.sky(),
            ..self.choices.style
        }
    }

    /// Whether an object is in the scene, and neither it nor an ancestor is locked.
    pub fn is_unlocked(&self, object: ObjectId) -> bool {
        self.scene.effective_flags(object).is_some_and(|flags| !flags.locked)
    }

    /// Takes hold of the selection, to move it.
    pub fn grip_selection(&self) -> Result<Grip> {
        Grip::new(&self.scene, self.selection.objects().iter().copied())
    }

    /// Drops the points that were picked, since what they lay on has moved.
    pub fn forget_points(&mut self) {
        let last_pick = self.pick.take().or(self.stale_pick);
        self.stale_pick = last_pick.filter(|pick| self.scene.contains(pick.hit.object));
        self.hits_on_ray.clear();
        self.measure_ends.clear();
    }

    /// Catches up with an edit that may have added or removed nodes.
    pub fn tree_changed(&mut self) {
        self.forget_points();
        self.selection.retain(|object| self.scene.contains(object));
        self.tree_revision = self.scene.revision();
        self.duration = self.scene.duration();
    }

    /// Makes the [`Unsettled`] edit, if there is one, a step of the history.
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

    /// The selection's handles, if their tool is chosen, so many pixels long.
    pub fn handles(&mut self, pixels: f64) -> Option<Handles> {
        let Tool::Handles(motion) = self.choices.tool else {
            return None;
        };
        let bounds = self.selection.bounds(&self.scene);
        if bounds.is_empty() {
            return None;
        }
        let center = bounds.center();
        let view = self.navigation.view().ok()?;
        // A centre that has no place in the image gets no handles.
        view.project(center)?;
        let axes = match self.selection.objects() {
            // Scaling along an object's own axes does not shear it.
            &[object] if motion == Motion::Scale => self.own_axes(object).unwrap_or(DMat3::IDENTITY),
            _ => DMat3::IDENTITY,
        };
        Some(Handles {
            motion,
            center,
            axes,
            size: pixels * view.pixel_size(view.in_view_space(center).z),
        })
    }

    /// An object's unit axes in the world, if they are at right angles.
    fn own_axes(&self, object: ObjectId) -> Option<DMat3> {
        let axes = self.scene.world_from_local(object)?.matrix3;
        let unit = DMat3::from_cols(
            axes.x_axis.normalize(),
            axes.y_axis.normalize(),
            axes.z_axis.normalize(),
        );
        let volume = unit.determinant().abs();
        ((volume - 1.0).abs() < SHEAR_TOLERANCE).then_some(unit)
    }
}

/// A power of ten that suits the scene's size.
fn default_grid_step(scene: &Scene) -> f64 {
    let diagonal = scene.bounds().size().length().max(MIN_DIAGONAL);
    10f64.powf((diagonal / MIN_GRID_STEPS).log10().floor())
}
