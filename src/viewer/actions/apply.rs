//! What each action does to the editor.
//!
//! An [`Action`] is applied once and is then complete. A dragged number or slider sends its [`WidgetAction`] again in
//! every frame. So such an action changes the scene without going through the undo history, and leaves an [`Unsettled`]
//! edit that later becomes a single undo step.

use glam::{DAffine3, DMat3, DVec3};

use super::action::{Action, WidgetAction};
use super::arrange;
use super::isolate::isolating_flags;
use crate::error::Result;
use crate::interact::{Change, DragMode, Grip};
use crate::query::Verdict;
use crate::scene::{Classes, Flags, Notes, ObjectId};
use crate::viewer::settings::Event;
use crate::viewer::state::choices::{Shown, Tool};
use crate::viewer::state::editor::{Editor, Unsettled};
use crate::viewer::state::parts::Part;

/// The spread that the exploded view gets when it is switched on.
const EXPLOSION: f64 = 0.8;
/// The view of a clash is this many times as wide as its smaller object needs, so that there is room to move that.
const CLASH_SURROUNDINGS: f64 = 2.5;

impl Editor {
    /// Applies an action. File actions do nothing here, since `Files` handles them.
    pub fn apply(&mut self, action: Action) -> Result<()> {
        self.settle()?;
        if !action.is_possible(self) {
            return Ok(());
        }
        let has_points = self.points.count() > 0;
        let choices = &mut self.choices;
        match action {
            Action::File(_) => {}
            Action::Undo => {
                let touched = self.history.undo(&mut self.scene);
                self.tree_changed();
                self.events.push(Event::Undo {
                    object: first(touched?),
                });
            }
            Action::Redo => {
                let touched = self.history.redo(&mut self.scene);
                self.tree_changed();
                self.events.push(Event::Redo {
                    object: first(touched?),
                });
            }
            Action::Duplicate => self.duplicate()?,
            Action::Delete | Action::Hide if has_points => self.change_points(self.points.hiding(&self.scene))?,
            Action::Isolate if has_points => self.change_points(self.points.cropping(&self.scene, self.clouds()))?,
            Action::Delete => self.delete()?,
            Action::Hide => {
                self.change_flags(self.selected(), |flags| flags.visible = false)?;
                self.deselect();
            }
            Action::Isolate => self.isolate()?,
            Action::ShowAll => self.show_all()?,
            Action::DropToFloor => self.drop_to_floor()?,
            Action::LayOnFace => self.lay_on_face()?,
            Action::Lock => self.lock_or_unlock()?,
            Action::SelectAll => self.select_unlocked_roots(),
            Action::Escape if choices.shows_help => choices.shows_help = false,
            Action::Escape => self.deselect(),
            Action::Parent => self.select_parents(),
            Action::Cycle => self.select_next_on_ray(),
            Action::SelectNear => self.surroundings.search(&self.scene, &self.selection, self.reach())?,
            Action::Clashes => self.clashes.is_listed = !self.clashes.is_listed,
            Action::ThroughGlass => self.scene.set_skip_transparent(!self.scene.skips_transparent()),
            Action::Tool(tool) => self.set_tool(tool),
            Action::Mode(mode) if choices.mode == mode => choices.mode = DragMode::Distance,
            Action::Mode(mode) => choices.mode = mode,
            Action::Grid => choices.on_grid = !choices.on_grid,
            Action::FrameSelection if !self.selection.objects().is_empty() => {
                self.navigation.frame(&self.scene, self.selection.objects());
            }
            Action::FrameAll | Action::FrameSelection => self.frame_all(),
            Action::LookFrom(side) => self.navigation.look_from(side),
            Action::Orthographic => self.navigation.swap_projection(&self.scene),
            Action::ZUp => {
                self.navigation.swap_up();
                self.declare_up();
            }
            Action::Show(shown) if choices.shown == shown => choices.shown = Shown::Color,
            Action::Show(shown) => choices.shown = shown,
            Action::Wireframe => choices.style.wireframe = !choices.style.wireframe,
            Action::Shadows => choices.style.shadows = !choices.style.shadows,
            Action::Antialias => choices.style.antialias = !choices.style.antialias,
            Action::Edges => choices.style.edges = !choices.style.edges,
            Action::Occlusion => choices.style.occlusion = !choices.style.occlusion,
            Action::EyeDome => choices.style.eye_dome = !choices.style.eye_dome,
            Action::Floor => self.has_floor = !self.has_floor,
            Action::BallAndStick => {
                let is_on = action.is_on(self);
                self.forget_points();
                for molecule in Vec::from_iter(self.molecules()) {
                    self.scene.set_ball_and_stick(molecule, !is_on)?;
                }
            }
            Action::CutThroughSelection => self.cut_through_selection()?,
            Action::CutAlongAxis => self.cut_along_axis()?,
            Action::Profile => self.show_profile()?,
            Action::RemoveSections => {
                self.set_sections_unsettled(&[])?;
                self.settle()?;
            }
            Action::Caps => {
                self.forget_points();
                self.scene.set_caps(!self.scene.has_caps())?;
            }
            Action::Explode if self.scene.explosion() > 0.0 => self.set_explosion(0.0),
            Action::Explode => {
                self.set_explosion(EXPLOSION);
                self.frame_all();
            }
            Action::Panels => choices.bare = !choices.bare,
            Action::Help => choices.shows_help = !choices.shows_help,
        }
        Ok(())
    }

    pub fn apply_widget(&mut self, action: WidgetAction) -> Result<()> {
        match action {
            WidgetAction::Select(objects) => self.selection.set(objects),
            WidgetAction::Click { part, keys } => {
                self.points = Default::default();
                self.selection.click(part.objects(&self.scene), keys);
            }
            WidgetAction::SetVisible { objects, visible } => {
                self.change_flags(objects, |flags| flags.visible = visible)?
            }
            WidgetAction::SetLocked { objects, locked } => self.change_flags(objects, |flags| flags.locked = locked)?,
            WidgetAction::MoveSelection(offset) => {
                let grip = self.unsettled_grip(self.selected())?;
                grip.translate(&mut self.scene, offset)?;
            }
            WidgetAction::SetPosition { object, position } => {
                self.unsettled_grip(vec![object])?;
                let mut parent_from_local = self.scene.parent_from_local(object).unwrap_or_default();
                parent_from_local.translation = position;
                self.scene.set_parent_from_local(object, parent_from_local)?;
            }
            WidgetAction::Reshape { object, matrix } => {
                self.set_explosion(0.0);
                self.unsettled_grip(vec![object])?;
                self.keeping_on_floor(&[object], |scene| arrange::reshape(scene, object, matrix))?;
            }
            WidgetAction::Stretch(factors) => self.stretch(factors)?,
            WidgetAction::SetHiddenClasses { cloud, hidden } => {
                self.deselect();
                self.history
                    .change(&mut self.scene, [Change::HiddenClasses(cloud, hidden)])?;
            }
            WidgetAction::SetProfileWidth(width) => self.profile_width = Some(width),
            WidgetAction::SetLook { object, look } => self.scene.set_look(object, look)?,
            WidgetAction::SetExplosion(share) => self.set_explosion(share),
            WidgetAction::SetSections(planes) => self.set_sections_unsettled(&planes)?,
            WidgetAction::SetTime(seconds) => {
                self.forget_points();
                self.scene.set_time(seconds)?;
            }
            WidgetAction::SetSelectThrough(through) => self.choices.select_through = through,
            WidgetAction::SetReach(distance) => self.surroundings.reach = Some(distance),
            WidgetAction::SetClashDistance(distance) => self.clashes.within = distance,
            WidgetAction::GoToClash(objects) => self.go_to_clash(objects),
            WidgetAction::SetMeasure(measure) => {
                self.choices.measure = measure;
                self.measuring.open.clear();
            }
            WidgetAction::SetSnap(snap) => self.choices.snap = snap,
            WidgetAction::SetOnGrid(on_grid) => self.choices.on_grid = on_grid,
            WidgetAction::SetGridStep(step) => self.grid_step = step,
            WidgetAction::RenameMeasurement { index, name } => self.change_notes(|notes| {
                if let Some(note) = notes.list.get_mut(index) {
                    note.name = name;
                }
            })?,
            WidgetAction::DeleteMeasurement(index) => self.change_notes(|notes| {
                if index < notes.list.len() {
                    notes.list.remove(index);
                }
            })?,
            WidgetAction::SetUnit(unit) => self.change_notes(|notes| notes.unit = unit.map(String::from))?,
            WidgetAction::DismissWarnings => self.dismissed_warnings = self.scene.warnings().len(),
            WidgetAction::Say(text) => self.say(text),
            WidgetAction::Warn(text) => self.warn(text),
            WidgetAction::CloseHelp => self.choices.shows_help = false,
        }
        Ok(())
    }

    fn selected(&self) -> Vec<ObjectId> {
        self.selection.objects().to_vec()
    }

    fn deselect(&mut self) {
        self.selection.set([]);
        self.points = Default::default();
        self.forget_points();
    }

    fn stretch(&mut self, factors: DVec3) -> Result<()> {
        self.set_explosion(0.0);
        // During an edit, the last bounds are those from its beginning.
        let bounds = self
            .selection
            .last_bounds()
            .unwrap_or_else(|| self.selection.bounds(&self.scene));
        let center = bounds.center();
        let stretch = DAffine3::from_mat3_translation(DMat3::from_diagonal(factors), center - factors * center);
        let grip = self.unsettled_grip(self.selected())?;
        self.keeping_on_floor(&self.selected(), |scene| grip.transform(scene, stretch))
    }

    fn go_to_clash(&mut self, objects: [ObjectId; 2]) {
        self.set_explosion(0.0);
        let [first, second] = objects.map(|object| self.scene.full_bounds_of(&[object]).size().length());
        let smaller = objects[usize::from(second < first)];
        self.deselect();
        self.selection.set([smaller]);
        self.navigation.frame(&self.scene, &[smaller]);
        self.navigation.step_back(CLASH_SURROUNDINGS);
        self.clashes.chosen = Some(objects);
    }

    fn set_tool(&mut self, tool: Tool) {
        if needs_true_places(tool) {
            self.set_explosion(0.0);
        }
        self.measuring.open.clear();
        self.choices.tool = tool;
    }

    fn set_explosion(&mut self, share: f64) {
        if share == self.scene.explosion() {
            return;
        }
        if share > 0.0 && needs_true_places(self.choices.tool) {
            self.choices.tool = Tool::Select;
        }
        self.forget_points();
        self.stale_pick = None;
        self.scene.set_explosion(share);
    }

    fn change_notes(&mut self, change: impl FnOnce(&mut Notes)) -> Result<()> {
        let mut notes = self.scene.notes.clone();
        change(&mut notes);
        self.measuring.open.clear();
        self.set_notes(notes)
    }

    fn change_points(&mut self, changes: Vec<Change>) -> Result<()> {
        self.deselect();
        self.say("Shift+H shows all points again");
        self.history.change(&mut self.scene, changes)
    }

    fn show_all(&mut self) -> Result<()> {
        let mut changes: Vec<_> = self.clouds().map(|cloud| Change::HiddenPoints(cloud, None)).collect();
        changes.extend(self.clouds().map(|cloud| Change::HiddenClasses(cloud, Classes::new())));
        for object in self.scene.hidden_objects() {
            let flags = self.scene.flags(object).unwrap_or_default();
            changes.push(Change::Flags(object, Flags { visible: true, ..flags }));
        }
        self.history.change(&mut self.scene, changes)
    }

    fn drop_to_floor(&mut self) -> Result<()> {
        self.set_explosion(0.0);
        self.forget_points();
        self.declare_up();
        self.has_floor |= !self.choices.bare;
        let grip = arrange::drop_to_floor(&mut self.scene, self.selection.objects(), self.navigation.sky())?;
        self.history.commit(&self.scene, grip);
        Ok(())
    }

    fn lay_on_face(&mut self) -> Result<()> {
        let Some(pick) = self.pick.filter(|pick| !matches!(pick.verdict, Verdict::Refuted(_))) else {
            return Ok(());
        };
        let object = self
            .selection
            .outermost_over(&self.scene, pick.hit.object)
            .unwrap_or(pick.hit.object);
        self.set_explosion(0.0);
        self.forget_points();
        self.declare_up();
        self.has_floor |= !self.choices.bare;
        let grip = arrange::lay_on_face(&mut self.scene, object, pick.hit.normal, self.navigation.sky())?;
        self.history.commit(&self.scene, grip);
        Ok(())
    }

    fn select_unlocked_roots(&mut self) {
        let is_unlocked = |root: &ObjectId| self.scene.flags(*root).is_some_and(|flags| !flags.locked);
        self.selection.set(self.scene.children(None).filter(is_unlocked));
    }

    fn select_parents(&mut self) {
        let mut parents = Part::selected(&self.scene, &self.selection);
        for part in &mut parents {
            *part = part.parent(&self.scene).unwrap_or(*part);
        }
        parents.dedup();
        self.selection
            .set(parents.into_iter().flat_map(|part| part.objects(&self.scene)));
    }

    fn select_next_on_ray(&mut self) {
        let hits = &self.hits_on_ray;
        let next = match hits.iter().position(|hit| self.selection.contains(hit.object)) {
            Some(current) => (current + 1) % hits.len(),
            None => 0,
        };
        self.selection.set([hits[next].object]);
    }

    fn duplicate(&mut self) -> Result<()> {
        let originals = self.selected();
        let copies = self.history.duplicate(&mut self.scene, originals)?;
        self.selection.set(copies);
        self.tree_changed();
        self.say("Duplicated in place: drag the copy away");
        Ok(())
    }

    fn delete(&mut self) -> Result<()> {
        // An object that may not be moved may not be deleted either, and taking a grip checks that.
        self.grip_selection()?;
        let selected = self.selected();
        self.history.remove(&mut self.scene, selected)?;
        self.tree_changed();
        Ok(())
    }

    /// Hides every branch that contains nothing selected, and makes the selected objects and their ancestors visible.
    fn isolate(&mut self) -> Result<()> {
        let flags = isolating_flags(&self.scene, self.selection.objects());
        self.forget_points();
        self.say("Isolated: Shift+H shows all");
        self.history.set_flags(&mut self.scene, flags)
    }

    fn lock_or_unlock(&mut self) -> Result<()> {
        let is_locked = |object: &ObjectId| self.scene.flags(*object).is_some_and(|flags| flags.locked);
        let all_locked = self.selection.objects().iter().all(is_locked);
        self.change_flags(self.selected(), |flags| flags.locked = !all_locked)
    }

    fn change_flags(&mut self, objects: impl IntoIterator<Item = ObjectId>, change: impl Fn(&mut Flags)) -> Result<()> {
        let mut changed = Vec::new();
        for object in objects {
            if let Some(mut flags) = self.scene.flags(object) {
                change(&mut flags);
                changed.push((object, flags));
            }
        }
        self.history.set_flags(&mut self.scene, changed)
    }

    /// Returns the grip of the transform edit in progress. If there is none, starts one on `objects`.
    fn unsettled_grip(&mut self, objects: Vec<ObjectId>) -> Result<Grip> {
        if let Some(Unsettled::Transform(grip)) = &self.unsettled {
            return Ok(grip.clone());
        }
        self.settle()?;
        self.forget_points();
        let grip = Grip::new(&self.scene, objects)?;
        self.unsettled = Some(Unsettled::Transform(grip.clone()));
        Ok(grip)
    }
}

/// Whether a tool needs objects at their true positions, and so can't be used in an exploded view.
fn needs_true_places(tool: Tool) -> bool {
    matches!(tool, Tool::Measure | Tool::Handles(_))
}

fn first(touched: Option<Vec<ObjectId>>) -> Option<ObjectId> {
    touched?.first().copied()
}
