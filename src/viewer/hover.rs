//! What is under the cursor. None of it waits for the GPU, except the press on a handle.

use glam::UVec2;

use super::editor::{Editor, Tool};
use crate::error::Result;
use crate::geometry::View;
use crate::interact::handles::{Axis, Handles};
use crate::picking::{Outcome, Picker, Ticket};
use crate::query::{Hit, Pick, Query, Snap, Verdict};
use crate::scene::{ObjectId, Scene};

/// In logical pixels: a handle's length, how wide it is to the cursor, and how far a snap reaches.
const HANDLE_LENGTH: f64 = 90.0;
const HANDLE_WIDTH: f64 = 14.0;
const SNAP_RADIUS: f64 = 8.0;
/// How near a line or point the cursor must be, in logical pixels.
const THIN_RADIUS: f64 = 4.0;

/// What the cursor is on. A press and the hover both ask this, so a click takes what was lit up.
pub(super) fn under_cursor(pixel: UVec2, scale: f64) -> Query {
    Query::at(pixel).thin_radius(THIN_RADIUS * scale)
}

struct HandleScene {
    handles: Handles,
    scene: Scene,
    axes: Vec<(ObjectId, Axis)>,
}

impl HandleScene {
    fn axis(&self, pick: Option<Pick>) -> Option<Axis> {
        let pick = pick.filter(|pick| !matches!(pick.verdict, Verdict::Refuted(_)))?;
        self.axes
            .iter()
            .find(|(object, _)| *object == pick.hit.object)
            .map(|&(_, axis)| axis)
    }
}

#[derive(PartialEq)]
struct Question {
    pixel: UVec2,
    view: View,
    revisions: [Option<u64>; 2],
    snaps: Option<&'static [Snap]>,
}

#[derive(Default)]
pub(super) struct Hover {
    pub pick: Option<Pick>,
    /// Where a click of the measure tool would land.
    pub snapped: Option<Hit>,
    pub axis: Option<Axis>,
    handles: Option<HandleScene>,
    asked: Option<Question>,
    /// For the scene and for the handles.
    tickets: [Option<Ticket>; 2],
}

/// Where the measure tool lands at a pixel. A sphere's one vertex is its centre.
pub(super) fn measured(editor: &Editor, picker: &mut Picker, pixel: UVec2, scale: f64) -> Result<Option<Pick>> {
    let (scene, view, snaps) = (&editor.scene, editor.navigation.view()?, editor.choices.snaps);
    for &snap in snaps {
        if let Some(pick) = picker
            .snap(scene, &view, pixel, SNAP_RADIUS * scale, snap)?
            .filter(|pick| pick.hit.snap.is_some())
        {
            return Ok(Some(pick));
        }
    }
    let mut pick = picker.query(scene, &view, under_cursor(pixel, scale))?;
    if let Some(hit) = pick
        .as_mut()
        .map(|pick| &mut pick.hit)
        .filter(|hit| snaps.contains(&Snap::Vertex) && scene.is_sphere(hit.object))
    {
        (hit.point, hit.snap) = (
            scene
                .world_from_local(hit.object)
                .map_or(hit.point, |world| world.translation),
            Some(Snap::Vertex),
        );
    }
    Ok(pick)
}

impl Hover {
    pub fn is_waiting(&self) -> bool {
        self.tickets.iter().any(Option::is_some)
    }

    pub fn handles(&self) -> Option<Handles> {
        self.handles.as_ref().map(|it| it.handles)
    }

    /// Brings the handles up to date with the selection and the camera.
    pub fn place_handles(&mut self, editor: &mut Editor, scale: f64) -> Result<()> {
        let wanted = editor.handles(HANDLE_LENGTH * scale);
        if wanted != self.handles() {
            let build = |handles: Handles| {
                handles
                    .scene((HANDLE_WIDTH * scale) as f32)
                    .map(|(scene, axes)| HandleScene { handles, scene, axes })
            };
            (self.handles, self.axis) = (wanted.map(build).transpose()?, None);
        }
        Ok(())
    }

    pub fn pick_handle(&self, picker: &mut Picker, view: &View, pixel: UVec2) -> Result<Option<(Handles, Axis)>> {
        let Some(it) = &self.handles else { return Ok(None) };
        Ok(it
            .axis(picker.pick(&it.scene, view, pixel)?)
            .map(|axis| (it.handles, axis)))
    }

    /// Collects the answers that have come, and asks again if anything has changed since.
    pub fn follow(&mut self, editor: &Editor, picker: &mut Picker, cursor: Option<UVec2>, scale: f64) -> Result<()> {
        let (scene, view) = (&editor.scene, editor.navigation.view()?);
        let Some(pixel) = cursor.filter(|&pixel| view.rect.contains(pixel)) else {
            *self = Self {
                handles: self.handles.take(),
                ..Self::default()
            };
            return Ok(());
        };
        self.collect(picker)?;
        // Snapping reads many pixels, which is free only in the retained image.
        let snaps = Some(editor.choices.snaps)
            .filter(|_| editor.choices.tool == Tool::Measure && picker.ids.retained(scene.world(), &view).is_some());
        let scenes = [Some(scene), self.handles.as_ref().map(|it| &it.scene)];
        let question = Some(Question {
            pixel,
            view,
            revisions: scenes.map(|scene| scene.map(Scene::revision)),
            snaps,
        });
        if question != self.asked && !self.is_waiting() {
            let on_scene = picker.request_query(scene, &view, under_cursor(pixel, scale).quick())?;
            let on_handles = self
                .handles
                .as_ref()
                .map(|it| picker.request(&it.scene, &view, pixel))
                .transpose()?;
            self.tickets = [Some(on_scene), on_handles];
            self.snapped = snaps
                .map_or(Ok(None), |_| measured(editor, picker, pixel, scale))?
                .map(|pick| pick.hit);
            self.asked = question;
        }
        self.collect(picker)
    }

    fn collect(&mut self, picker: &mut Picker) -> Result<()> {
        for (which, place) in self.tickets.iter_mut().enumerate() {
            let pick = match place.as_ref().map(|ticket| picker.poll(ticket)).transpose()? {
                None | Some(Outcome::Pending) => continue,
                Some(Outcome::Hit(pick)) => Some(pick),
                Some(Outcome::Miss) => None,
                Some(Outcome::Busy | Outcome::Cancelled) => self.asked.take().and(None),
            };
            *place = None;
            if which == 0 {
                self.pick = pick
            } else {
                self.axis = self.handles.as_ref().and_then(|it| it.axis(pick))
            }
        }
        Ok(())
    }
}
