//! The viewer's state: the scene with its history, and how it is being looked at and worked on.
//!
//! The editor knows nothing of the window or of Vulkan, so it survives a lost device. The panels only read it.

use std::collections::BTreeMap;
use std::time::Instant;

use glam::{DMat3, DVec3, UVec2};

use super::choices::{Choices, Tool};
use super::clashes::Clashes;
use super::deviations::Deviations;
use super::handles::{Handles, Motion};
use super::job::Status;
use super::measuring::Measuring;
use super::navigation::Navigation;
use super::opening;
use super::parts::Part;
use super::points::Points;
use super::section_handle::SectionHandle;
use super::selection::Selection;
use super::surroundings::Surroundings;
use crate::error::Result;
use crate::geometry::{Camera, Plane};
use crate::interact::{Change, Grip, History};
use crate::query::{Hit, Pick};
use crate::render::Style;
use crate::scene::{Mark, Notes, ObjectId, Scene, Unit, Up};
use crate::viewer::settings::Event;

/// The default grid step is chosen so that the scene's diagonal is at least this many steps long.
const MIN_GRID_STEPS: f64 = 20.0;
/// A scene with a shorter diagonal counts as having no size. It gets a grid step of 1, since 0 has no logarithm.
const MIN_DIAGONAL: f64 = 1e-12;
/// The usual distance within which a residue counts as holding a ligand, in ångströms.
const CONTACT_DISTANCE: f64 = 4.0;
/// Three unit axes count as perpendicular if the volume that they span is within this of 1.
const SHEAR_TOLERANCE: f64 = 1e-6;

/// An edit in progress, from a widget that is still being dragged. It becomes one undo step when the widget is
/// released.
pub(crate) enum Unsettled {
    Transform(Grip),
    /// The section planes as they were before the edit.
    Sections(Vec<Plane>),
}

pub(crate) struct Message {
    pub text: String,
    pub is_warning: bool,
    pub since: Instant,
}

pub(crate) struct Editor {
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
    /// The last pick, moved here from `pick` once the surface under it may have moved.
    pub stale_pick: Option<Pick>,
    pub measuring: Measuring,
    pub clashes: Clashes,
    pub surroundings: Surroundings,
    deviations: Deviations,
    pub points: Points,
    /// The selection, with atoms grouped into whole chains and residues. `parts_version` is the version of the
    /// selection that this was computed from.
    pub selected_parts: Vec<Part>,
    parts_version: u64,
    /// The scene's clouds and molecules.
    pub with_looks: Vec<ObjectId>,
    /// The classes of each cloud that has any, with their numbers of points.
    pub classes: BTreeMap<ObjectId, Vec<(u8, usize)>>,
    /// The width of a profile's slice, once the user has set it.
    pub profile_width: Option<f64>,
    pub has_floor: bool,
    /// Whether the scene has any shape that is not a cloud.
    pub has_model: bool,
    /// How many of the scene's warnings the user has dismissed.
    pub dismissed_warnings: usize,
    pub unsettled: Option<Unsettled>,
    /// The scene's revision when nodes were last added or removed.
    pub tree_revision: u64,
    /// The length of the scene's animations.
    pub duration: f64,
    pub message: Option<Message>,
    /// Events that have not been passed to the listener yet.
    pub events: Vec<Event>,
    /// Whether the camera should frame the scene once the image's size is known.
    pub needs_framing: bool,
}

impl Editor {
    pub fn new(mut scene: Scene, camera: Option<Camera>, size: UVec2, mut choices: Choices) -> Self {
        // A file that stores section planes also stores whether they have caps. Other scenes get caps by default.
        if !scene.saves_sections {
            // Caps that don't fit in memory stay off.
            _ = scene.set_caps(true);
            scene.saves_sections = true;
        }
        // A bare window keeps the default camera and tool, because scripts that drive it rely on them.
        let first_camera = if choices.bare {
            scene.default_camera(size)
        } else {
            opening::first_camera(&scene, size)
        };
        let mut camera = camera.or(scene.camera());
        if !choices.bare {
            camera = camera.map(|camera| opening::for_navigating(camera, &scene, size));
        }
        let navigation = Navigation {
            camera: camera.unwrap_or(first_camera),
            size,
            pivot: None,
        };
        if !choices.bare
            && let Some(lone) = opening::lone_scan_or_molecule(&scene)
        {
            choices.tool = Tool::Navigate;
            opening::color_by_height(&mut scene, lone, navigation.sky().max_position());
        }
        Self {
            history: History::new(),
            selection: Selection::default(),
            navigation,
            choices,
            grid_step: default_grid_step(&scene),
            pick: None,
            hits_on_ray: Vec::new(),
            stale_pick: None,
            measuring: Measuring::default(),
            clashes: Clashes::default(),
            surroundings: Surroundings::default(),
            deviations: Deviations::default(),
            points: Points::default(),
            selected_parts: Vec::new(),
            parts_version: 0,
            with_looks: opening::with_looks(&scene),
            classes: opening::class_counts(&scene),
            profile_width: None,
            has_floor: !choices.bare && opening::is_for_printing(&scene),
            has_model: scene.has_model(),
            dismissed_warnings: 0,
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

    /// The chosen render style, with its up direction taken from the camera.
    pub fn style(&self) -> Style {
        Style {
            up: self.navigation.sky(),
            ..self.choices.style
        }
    }

    /// The direction of heights and of the floor: the scene's up axis, or else the camera's.
    pub fn up(&self) -> DVec3 {
        self.scene.space.up.map_or(self.navigation.sky(), Up::axis)
    }

    /// Sets the scene's up axis to the camera's, so that an exported model has the same way up as on screen.
    pub fn declare_up(&mut self) {
        self.scene.space.up = Some(if self.navigation.is_z_up() { Up::Z } else { Up::Y });
    }

    /// Whether an object is in the scene, and neither it nor an ancestor is locked.
    pub fn is_unlocked(&self, object: ObjectId) -> bool {
        self.scene.effective_flags(object).is_some_and(|flags| !flags.locked)
    }

    /// Takes hold of the selection, to move it.
    pub fn grip_selection(&self) -> Result<Grip> {
        Grip::new(&self.scene, self.selection.objects().iter().copied())
    }

    /// Forgets the last pick, the hits on its ray and the marks of an unfinished measurement, since the surfaces under
    /// them have moved. The pick is kept as `stale_pick` if its object still exists.
    pub fn forget_points(&mut self) {
        let last_pick = self.pick.take().or(self.stale_pick);
        self.stale_pick = last_pick.filter(|pick| self.scene.contains(pick.hit.object));
        self.hits_on_ray.clear();
        self.measuring.open.clear();
    }

    /// Updates the derived state after an edit that may have added or removed nodes.
    pub fn tree_changed(&mut self) {
        self.forget_points();
        self.selection.retain(|object| self.scene.contains(object));
        self.points = Points::default();
        self.with_looks = opening::with_looks(&self.scene);
        self.classes = opening::class_counts(&self.scene);
        self.has_model = self.scene.has_model();
        self.tree_revision = self.scene.revision();
        self.duration = self.scene.duration();
    }

    /// Commits the [`Unsettled`] edit, if there is one, as an undo step.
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

    /// Changes the section planes as part of an edit in progress. `settle` later makes it an undo step.
    pub fn set_sections_unsettled(&mut self, planes: &[Plane]) -> Result<()> {
        if !matches!(self.unsettled, Some(Unsettled::Sections(_))) {
            self.settle()?;
            self.unsettled = Some(Unsettled::Sections(self.scene.sections().to_vec()));
        }
        self.forget_points();
        self.scene.set_sections(planes)
    }

    /// A handle for each section plane. A bare window has none.
    pub fn section_handles(&self) -> Vec<SectionHandle> {
        let Some(view) = self.navigation.view().ok().filter(|_| !self.choices.bare) else {
            return Vec::new();
        };
        let handle = |&plane| SectionHandle::new(plane, &self.scene.bounds(), &view);
        self.scene.sections().iter().map(handle).collect()
    }

    pub fn clouds(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.with_looks
            .iter()
            .copied()
            .filter(|&object| self.scene.is_cloud(object))
    }

    pub fn molecules(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.with_looks
            .iter()
            .copied()
            .filter(|&object| !self.scene.is_cloud(object))
    }

    /// Adds the mark from a click of the measure tool to the measurements.
    pub fn measure(&mut self, mark: Mark) -> Result<()> {
        let notes = self.measuring.add(&self.scene, self.choices.measure, mark);
        self.set_notes(notes)
    }

    pub fn set_notes(&mut self, notes: Notes) -> Result<()> {
        self.history.change(&mut self.scene, [Change::Notes(notes)])
    }

    /// Brings up to date what is derived from the scene and the selection. `is_dragging` says whether the mouse is moving
    /// the selection.
    pub fn refresh(&mut self, is_dragging: bool) {
        if let Some(found) = self.surroundings.take_found(&self.selection) {
            self.add_found(found);
        }
        if self.parts_version != self.selection.version {
            self.parts_version = self.selection.version;
            self.selected_parts = Part::selected(&self.scene, &self.selection);
        }
        let is_moving = is_dragging || matches!(self.unsettled, Some(Unsettled::Transform(_)));
        let is_checked = is_moving && !self.choices.bare;
        let moved = if is_checked { self.selection.objects() } else { &[] };
        self.clashes.follow_move(&self.scene, moved);
        // What takes long to find is left until the move has ended.
        if !is_moving {
            let compared = self.deviations.refresh(&mut self.scene, &self.with_looks);
            self.report(compared);
            self.clashes.refresh_list(&self.scene);
        }
        if !is_moving && !self.choices.bare {
            self.surroundings.refresh_size(&self.scene, &self.selection);
        }
        self.measuring.prepare(&self.scene, self.choices.tool == Tool::Measure);
        self.measuring.refresh(&self.scene, self.up());
    }

    /// The long work that is running, if there is any.
    pub fn job(&self) -> Option<Status> {
        let jobs = [
            self.clashes.status(),
            self.deviations.status(),
            self.measuring.status(),
            self.surroundings.status(),
        ];
        jobs.into_iter().flatten().next()
    }

    /// The distance within which objects near the selection are selected.
    pub fn reach(&self) -> f64 {
        let is_atom = self
            .selection
            .objects()
            .first()
            .is_some_and(|&object| self.scene.is_chemical_atom(object));
        let contact = self
            .scene
            .space()
            .unit
            .filter(|_| is_atom)
            .map(|unit| CONTACT_DISTANCE * Unit::ANGSTROM.in_terms_of(unit));
        self.surroundings.reach.or(contact).unwrap_or(self.grid_step)
    }

    /// Adds the objects that were found near the selection to it. An atom brings its whole residue.
    fn add_found(&mut self, found: Vec<ObjectId>) {
        let widened = |object| {
            let part = Part::Object(object);
            part.parent(&self.scene)
                .filter(|parent| matches!(parent, Part::Residue { .. }))
                .unwrap_or(part)
        };
        let mut parts: Vec<Part> = found.into_iter().map(widened).collect();
        parts.dedup();
        let is_new = |&object: &ObjectId| {
            self.is_unlocked(object) && self.selection.outermost_over(&self.scene, object).is_none()
        };
        parts.retain(|part| part.objects(&self.scene).any(|object| is_new(&object)));
        let found: Vec<_> = parts
            .iter()
            .flat_map(|part| part.objects(&self.scene))
            .filter(is_new)
            .collect();
        self.say(match parts.len() {
            0 => "Nothing else is that near".into(),
            count => format!("{count} more selected"),
        });
        self.selection.combine(found, egui::Modifiers::SHIFT);
    }

    pub fn frame_all(&mut self) {
        let roots: Vec<_> = self.scene.children(None).collect();
        self.navigation.frame(&self.scene, &roots);
    }

    /// The move, rotate or scale handles for the selection, `pixels` long on screen. `None` if another tool is chosen.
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
        // There are no handles if the centre can't be projected into the view.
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
    let diagonal = scene.bounds().size().length();
    if scene.bounds().is_empty() || diagonal < MIN_DIAGONAL {
        return 1.0;
    }
    10f64.powf((diagonal / MIN_GRID_STEPS).log10().floor())
}
