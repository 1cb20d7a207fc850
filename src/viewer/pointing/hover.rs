//! Tracks what is under the cursor. Hovering never waits for the GPU. Only a press on a handle or a click of the
//! measure tool may.
//!
//! The handles are a small scene of their own, so a hover needs up to two pick requests. Each frame collects the
//! results that have arrived, and sends new requests only when none is pending.

use glam::UVec2;

use super::aim::{Aim, Aiming, under_cursor};
use crate::error::{Error, Result};
use crate::geometry::View;
use crate::measure::Gauge;
use crate::picking::{Outcome, Picker, Ticket};
use crate::query::{Pick, Query, Verdict};
use crate::scene::{ObjectId, Scene};
use crate::viewer::state::choices::{Measure, SnapTo, Tool};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::handles::{Handle, Handles};

/// The length of a handle, in logical pixels.
const HANDLE_LENGTH: f64 = 90.0;
/// The width of a handle for picking, in logical pixels.
const HANDLE_WIDTH: f64 = 14.0;

struct HandleScene {
    handles: Handles,
    scene: Scene,
    objects: Vec<(ObjectId, Handle)>,
}

impl HandleScene {
    fn new(handles: Handles, scale: f64) -> Result<Self> {
        let (scene, objects) = handles.scene((HANDLE_WIDTH * scale) as f32)?;
        Ok(Self {
            handles,
            scene,
            objects,
        })
    }

    fn handle(&self, pick: Option<Pick>) -> Option<Handle> {
        let pick = pick.filter(|pick| !matches!(pick.verdict, Verdict::Refuted(_)))?;
        self.objects
            .iter()
            .find(|(object, _)| *object == pick.hit.object)
            .map(|&(_, handle)| handle)
    }
}

/// Everything that the hover's picks depend on. They are requested again when it changes.
#[derive(PartialEq)]
struct Question {
    pixel: UVec2,
    view: View,
    scene_revision: u64,
    handles_revision: Option<u64>,
    measuring: Option<(Measure, SnapTo)>,
}

#[derive(Default)]
pub(crate) struct Hover {
    pub pick: Option<Pick>,
    /// Where a click of the measure tool would land.
    pub aim: Option<Aim>,
    gauge: Gauge,
    /// The handle under the cursor.
    pub handle: Option<Handle>,
    handle_scene: Option<HandleScene>,
    asked: Option<Question>,
    scene_ticket: Option<Ticket>,
    handles_ticket: Option<Ticket>,
}

impl Hover {
    pub fn is_waiting(&self) -> bool {
        self.scene_ticket.is_some() || self.handles_ticket.is_some()
    }

    pub fn handles(&self) -> Option<Handles> {
        self.handle_scene.as_ref().map(|placed| placed.handles)
    }

    /// The pixel whose object gets the hover outline. `None` if the object is locked, is a point cloud, is behind a
    /// handle, or already has a face or edge highlighted by the measure tool.
    pub fn outlined_pixel(&self, editor: &Editor) -> Option<UVec2> {
        let hit = self.pick?.hit;
        let is_lit = self.aim.as_ref().is_some_and(|aim| aim.outline.is_some());
        let is_plain = self.handle.is_none() && !is_lit && !editor.scene.is_cloud(hit.object);
        hit.pixel.filter(|_| editor.is_unlocked(hit.object) && is_plain)
    }

    /// Where the measure tool lands at a pixel.
    pub fn aim_at(&mut self, editor: &Editor, picker: &mut Picker, pixel: UVec2, scale: f64) -> Result<Option<Aim>> {
        let gauge = &mut self.gauge;
        Aiming {
            editor,
            picker,
            gauge,
            pixel,
            scale,
        }
        .aim()
    }

    /// Brings the handles up to date with the selection and the camera.
    pub fn place_handles(&mut self, editor: &mut Editor, scale: f64) -> Result<()> {
        let wanted = editor.handles(HANDLE_LENGTH * scale);
        if wanted != self.handles() {
            self.handle_scene = match wanted {
                Some(handles) => Some(HandleScene::new(handles, scale)?),
                None => None,
            };
            self.handle = None;
        }
        Ok(())
    }

    pub fn pick_handle(&self, picker: &mut Picker, view: &View, pixel: UVec2) -> Result<Option<Handle>> {
        let Some(handles) = &self.handle_scene else {
            return Ok(None);
        };
        let pick = picker.pick(&handles.scene, view, pixel)?;
        Ok(handles.handle(pick))
    }

    /// Collects the pick results that have arrived, and requests new ones if anything has changed since the last
    /// request.
    pub fn follow(&mut self, editor: &Editor, picker: &mut Picker, cursor: Option<UVec2>, scale: f64) -> Result<()> {
        let view = editor.navigation.view()?;
        let Some(pixel) = cursor.filter(|&pixel| view.rect.contains(pixel)) else {
            *self = Self {
                handle_scene: self.handle_scene.take(),
                gauge: std::mem::take(&mut self.gauge),
                ..Self::default()
            };
            return Ok(());
        };
        self.collect(picker)?;
        // Snapping reads many pixels, which is cheap only if there is a retained id image.
        let may_snap = editor.choices.tool == Tool::Measure
            && !editor.measuring.is_preparing()
            && picker.ids.retained(editor.scene.world(), &view).is_some();
        let question = Question {
            pixel,
            view,
            scene_revision: editor.scene.revision(),
            handles_revision: self.handle_scene.as_ref().map(|handles| handles.scene.revision()),
            measuring: may_snap.then_some((editor.choices.measure, editor.choices.snap)),
        };
        if self.asked.as_ref() != Some(&question) && !self.is_waiting() {
            self.ask(editor, picker, question, scale)?;
        }
        self.collect(picker)
    }

    fn ask(&mut self, editor: &Editor, picker: &mut Picker, question: Question, scale: f64) -> Result<()> {
        let Question { pixel, view, .. } = question;
        let scene_ticket = picker.request_query(&editor.scene, &view, under_cursor(pixel, scale).quick())?;
        if let Some(handles) = &self.handle_scene {
            self.handles_ticket = Some(picker.request_query(&handles.scene, &view, Query::at(pixel))?);
        }
        self.scene_ticket = Some(scene_ticket);
        self.aim = match question.measuring.map(|_| self.aim_at(editor, picker, pixel, scale)) {
            // A hover ignores a refuted pick. A click on the same place will report the reason.
            None | Some(Err(Error::Refused { .. })) => None,
            Some(aim) => aim?,
        };
        self.asked = Some(question);
        Ok(())
    }

    fn collect(&mut self, picker: &mut Picker) -> Result<()> {
        if let Some(outcome) = take_outcome(&mut self.scene_ticket, picker)? {
            self.pick = self.accept(outcome);
        }
        if let Some(outcome) = take_outcome(&mut self.handles_ticket, picker)? {
            let pick = self.accept(outcome);
            self.handle = self.handle_scene.as_ref().and_then(|handles| handles.handle(pick));
        }
        Ok(())
    }

    /// Returns an outcome's pick. If the request was dropped, arranges for it to be sent again.
    fn accept(&mut self, outcome: Outcome) -> Option<Pick> {
        match outcome {
            Outcome::Hit(pick) => Some(pick),
            Outcome::Miss | Outcome::Pending => None,
            Outcome::Busy | Outcome::Cancelled => {
                self.asked = None;
                None
            }
        }
    }
}

/// Polls the ticket in `slot`. Once its outcome has arrived, clears the slot and returns the outcome.
fn take_outcome(slot: &mut Option<Ticket>, picker: &mut Picker) -> Result<Option<Outcome>> {
    let Some(ticket) = slot.as_ref() else {
        return Ok(None);
    };
    let outcome = picker.poll(ticket)?;
    if matches!(outcome, Outcome::Pending) {
        return Ok(None);
    }
    *slot = None;
    Ok(Some(outcome))
}
