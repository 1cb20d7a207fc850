//! What each action does to the editor.
//!
//! An [`Action`] is complete in itself. A [`WidgetAction`] from a dragged number or slider comes again in every frame,
//! so it changes the scene past the history and leaves an [`Unsettled`] edit, which becomes one step later.

use super::action::{Action, WidgetAction};
use super::choices::Shown;
use super::editor::{Editor, Unsettled};
use super::settings::Event;
use crate::error::Result;
use crate::geometry::Plane;
use crate::interact::{DragMode, Grip, isolating_flags};
use crate::scene::{Flags, ObjectId};

impl Editor {
    /// Does any action but those on files.
    pub fn apply(&mut self, action: Action) -> Result<()> {
        self.settle()?;
        if !action.is_possible(self) {
            return Ok(());
        }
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
            Action::Delete => self.delete()?,
            Action::Hide => {
                self.change_flags(self.selected(), |flags| flags.visible = false)?;
                self.deselect();
            }
            Action::Isolate => self.isolate()?,
            Action::ShowAll => {
                let hidden = self.scene.hidden_objects();
                self.change_flags(hidden, |flags| flags.visible = true)?;
            }
            Action::Lock => self.lock_or_unlock()?,
            Action::SelectAll => self.select_unlocked_roots(),
            Action::Escape if choices.shows_help => choices.shows_help = false,
            Action::Escape => self.deselect(),
            Action::Parent => self.select_parents(),
            Action::Cycle => self.select_next_on_ray(),
            Action::ThroughGlass => self.scene.set_skip_transparent(!self.scene.skips_transparent()),
            Action::Tool(tool) => choices.tool = tool,
            Action::Mode(mode) if choices.mode == mode => choices.mode = DragMode::Distance,
            Action::Mode(mode) => choices.mode = mode,
            Action::Grid => choices.on_grid = !choices.on_grid,
            Action::FrameSelection if !self.selection.objects().is_empty() => {
                self.navigation.frame(&self.selection.bounds(&self.scene));
            }
            Action::FrameAll | Action::FrameSelection => self.navigation.frame(&self.scene.bounds()),
            Action::LookFrom(side) => self.navigation.look_from(side),
            Action::Orthographic => self.navigation.swap_projection(&self.scene),
            Action::ZUp => self.navigation.swap_up(),
            Action::Show(shown) if choices.shown == shown => choices.shown = Shown::Color,
            Action::Show(shown) => choices.shown = shown,
            Action::Wireframe => choices.style.wireframe = !choices.style.wireframe,
            Action::Shadows => choices.style.shadows = !choices.style.shadows,
            Action::Antialias => choices.style.antialias = !choices.style.antialias,
            Action::Panels => choices.bare = !choices.bare,
            Action::Help => choices.shows_help = !choices.shows_help,
        }
        Ok(())
    }

    pub fn apply_widget(&mut self, action: WidgetAction) -> Result<()> {
        match action {
            WidgetAction::Select(objects) => self.selection.set(objects),
            WidgetAction::Click { object, keys } => self.selection.click(Some(object), keys),
            WidgetAction::ToggleVisible(object) => {
                self.change_flags([object], |flags| flags.visible = !flags.visible)?
            }
            WidgetAction::ToggleLocked(object) => self.change_flags([object], |flags| flags.locked = !flags.locked)?,
            WidgetAction::MoveSelection(offset) => {
                let grip = self.unsettled_grip(self.selected())?;
                grip.translate(&mut self.scene, offset)?;
            }
            WidgetAction::SetTransform {
                object,
                parent_from_local,
            } => {
                self.unsettled_grip(vec![object])?;
                self.scene.set_parent_from_local(object, parent_from_local)?;
            }
            WidgetAction::SetSections(planes) => self.set_sections_unsettled(&planes)?,
            WidgetAction::SetTime(seconds) => {
                self.forget_points();
                self.scene.set_time(seconds)?;
            }
            WidgetAction::SetSelectThrough(through) => self.choices.select_through = through,
            WidgetAction::SetSnaps(snaps) => self.choices.snaps = snaps,
            WidgetAction::SetOnGrid(on_grid) => self.choices.on_grid = on_grid,
            WidgetAction::SetGridStep(step) => self.grid_step = step,
            WidgetAction::ClearMeasurement => self.measure_ends.clear(),
            WidgetAction::Say(text) => self.say(text),
            WidgetAction::CloseHelp => self.choices.shows_help = false,
        }
        Ok(())
    }

    fn selected(&self) -> Vec<ObjectId> {
        self.selection.objects().to_vec()
    }

    fn deselect(&mut self) {
        self.selection.set([]);
        self.forget_points();
    }

    fn select_unlocked_roots(&mut self) {
        let is_unlocked = |root: &ObjectId| self.scene.flags(*root).is_some_and(|flags| !flags.locked);
        self.selection.set(self.scene.children(None).filter(is_unlocked));
    }

    fn select_parents(&mut self) {
        let selected = self.selected();
        let parents = selected
            .into_iter()
            .map(|object| self.scene.parent(object).unwrap_or(object));
        self.selection.set(parents);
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
        // What may not be moved may not be deleted either.
        self.grip_selection()?;
        let selected = self.selected();
        self.history.remove(&mut self.scene, selected)?;
        self.tree_changed();
        Ok(())
    }

    /// Hides every branch that holds nothing selected, and shows the way to what is.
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

    /// The grip of the edit in progress. If there is none, one begins on these objects.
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

    fn set_sections_unsettled(&mut self, planes: &[Plane]) -> Result<()> {
        if !matches!(self.unsettled, Some(Unsettled::Sections(_))) {
            self.settle()?;
            self.unsettled = Some(Unsettled::Sections(self.scene.sections().to_vec()));
        }
        self.forget_points();
        self.scene.set_sections(planes)
    }
}

fn first(touched: Option<Vec<ObjectId>>) -> Option<ObjectId> {
    touched?.first().copied()
}
