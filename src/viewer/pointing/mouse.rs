//! What the mouse does in the scene's image.
//!
//! A press that moves the camera, or that lands on a handle, begins its [`Gesture`] at once. Any other press goes to
//! the [`Pointer`], which asks for one pick and then decides whether the press is a click or a drag.

use std::time::{Duration, Instant};

use egui::Modifiers;
use glam::{DAffine3, DVec2};
use rustc_hash::FxHashSet;
use winit::event::MouseButton;

use super::aim::under_cursor;
use super::gesture::{Gesture, begin_drag};
use super::hover::Hover;
use crate::error::{Error, ErrorKind, Result};
use crate::interact::{Pointer, PointerEvent};
use crate::picking::Picker;
use crate::query::{Pick, Verdict};
use crate::viewer::settings::Event;
use crate::viewer::state::choices::Tool;
use crate::viewer::state::editor::Editor;

/// How far the cursor must move before a press becomes a drag, in logical pixels.
const DRAG_THRESHOLD: f64 = 4.0;
/// How near a section's knob a press must be, in logical pixels.
const KNOB_RADIUS: f64 = 11.0;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);

struct Click {
    time: Instant,
    at: DVec2,
}

pub(crate) struct Mouse {
    /// The centre of the cursor's pixel, relative to the scene's image. It may be outside the image.
    pub cursor: DVec2,
    pub keys: Modifiers,
    /// Physical pixels per logical pixel.
    pub scale: f64,
    pub gesture: Option<Gesture>,
    pub hover: Hover,
    /// The button that was pressed in the image. Others are ignored until it is released.
    held: Option<MouseButton>,
    pointer: Pointer,
    last_click: Option<Click>,
}

impl Default for Mouse {
    fn default() -> Self {
        Self {
            cursor: DVec2::NEG_ONE,
            keys: Modifiers::NONE,
            scale: 1.0,
            gesture: None,
            hover: Hover::default(),
            held: None,
            pointer: Pointer::new(DRAG_THRESHOLD),
            last_click: None,
        }
    }
}

impl Mouse {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn press(&mut self, editor: &mut Editor, picker: &mut Picker, button: MouseButton) -> Result<()> {
        if self.held == Some(button) {
            // The button is already held, so its release event was lost.
            self.cancel(editor);
        }
        if self.is_held() || !matches!(button, MouseButton::Left | MouseButton::Right | MouseButton::Middle) {
            return Ok(());
        }
        self.held = Some(button);
        editor.message = None;
        editor.settle()?;
        if button == MouseButton::Middle {
            self.gesture = Some(Gesture::pan(editor, self.cursor)?);
        } else if button == MouseButton::Right || self.keys.alt {
            self.gesture = Some(self.orbit_or_pan(editor, self.cursor)?);
        } else if let Some(index) = self.section_under_cursor(editor) {
            self.gesture = Some(Gesture::Section {
                index,
                handle: editor.section_handles()[index],
                from: self.cursor,
            });
        } else if let Some(pull) = self.grab_handle(editor, picker)? {
            self.gesture = Some(pull);
        } else {
            self.pointer.set_threshold(DRAG_THRESHOLD * self.scale);
            self.pointer.press(self.cursor);
            self.handle_pointer_events(editor, picker)?;
        }
        Ok(())
    }

    pub fn move_to(&mut self, editor: &mut Editor, picker: &mut Picker, cursor: DVec2) -> Result<()> {
        self.cursor = cursor;
        self.pointer.move_to(cursor);
        self.handle_pointer_events(editor, picker)?;
        self.follow_cursor(editor)
    }

    pub fn release(&mut self, editor: &mut Editor, picker: &mut Picker, button: MouseButton) -> Result<()> {
        if self.held != Some(button) {
            return Ok(());
        }
        self.held = None;
        self.pointer.release(self.cursor);
        // The gesture ends even if this fails.
        let handled = self.handle_pointer_events(editor, picker);
        if let Some(gesture) = self.gesture.take() {
            gesture.finish(editor, picker, self.cursor, self.keys)?;
        }
        handled
    }

    /// Ends the press without effect.
    pub fn cancel(&mut self, editor: &mut Editor) {
        self.held = None;
        self.pointer = Pointer::new(DRAG_THRESHOLD);
        if let Some(gesture) = self.gesture.take() {
            gesture.cancel(editor);
        }
    }

    /// Zooms by `factor` about the cursor, and pans the image by `pixels`.
    pub fn scroll(&mut self, editor: &mut Editor, factor: f64, pixels: DVec2) -> Result<()> {
        if self.is_held() {
            return Ok(());
        }
        let navigation = &mut editor.navigation;
        let anchor = navigation.anchor(&editor.scene, self.cursor)?;
        let panned = navigation.camera.panned(&navigation.view()?, anchor, pixels);
        navigation.set(panned.zoomed(anchor, factor));
        Ok(())
    }

    /// Restarts the drag in progress, so that a change of drag mode or grid takes effect.
    pub fn restart_drag(&mut self, editor: &mut Editor) -> Result<()> {
        if let Some(Gesture::Drag { drag, pick, .. }) = &mut self.gesture {
            **drag = begin_drag(editor, pick)?;
        }
        self.follow_cursor(editor)
    }

    fn follow_cursor(&mut self, editor: &mut Editor) -> Result<()> {
        match &mut self.gesture {
            Some(gesture) => gesture.follow(editor, self.cursor, self.scale),
            None => Ok(()),
        }
    }

    fn orbit_or_pan(&self, editor: &Editor, from: DVec2) -> Result<Gesture> {
        if self.keys.shift {
            Gesture::pan(editor, from)
        } else {
            Ok(Gesture::Orbit { last: from })
        }
    }

    /// Which section plane's knob the cursor is on.
    pub fn section_under_cursor(&self, editor: &Editor) -> Option<usize> {
        let view = editor.navigation.view().ok()?;
        editor.section_handles().iter().position(|handle| {
            let knob = handle.knob.and_then(|knob| view.project(knob));
            knob.is_some_and(|knob| knob.distance(self.cursor) < KNOB_RADIUS * self.scale)
        })
    }

    /// Starts a `Pull` gesture on the handle under the cursor, if there is one.
    fn grab_handle(&mut self, editor: &mut Editor, picker: &mut Picker) -> Result<Option<Gesture>> {
        self.hover.place_handles(editor, self.scale)?;
        let view = editor.navigation.view()?;
        let handle = self.hover.pick_handle(picker, &view, self.cursor.as_uvec2())?;
        let (Some(handles), Some(handle)) = (self.hover.handles(), handle) else {
            return Ok(None);
        };
        let grip = editor.grip_selection()?;
        editor.forget_points();
        Ok(Some(Gesture::Pull {
            handles,
            handle,
            from: self.cursor,
            grip,
            pulled: DAffine3::IDENTITY,
        }))
    }

    fn handle_pointer_events(&mut self, editor: &mut Editor, picker: &mut Picker) -> Result<()> {
        while let Some(event) = self.pointer.poll() {
            match event {
                PointerEvent::Press(at) => self.pick_for_press(editor, picker, at)?,
                PointerEvent::Click(at, pick) => self.click(editor, picker, at, pick)?,
                PointerEvent::DragStart(at, pick) => self.start_drag(editor, at, pick)?,
                PointerEvent::DragRefused(at, pick) => self.start_other_gesture(editor, at, pick)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Tells the pointer what was pressed, and whether that may be dragged.
    fn pick_for_press(&mut self, editor: &mut Editor, picker: &mut Picker, at: DVec2) -> Result<()> {
        let view = editor.navigation.view()?;
        let pick = picker.query(&editor.scene, &view, under_cursor(at.as_uvec2(), self.scale));
        let pick = pick.inspect_err(|_| self.cancel(editor))?;
        let is_unlocked = pick.is_some_and(|pick| editor.is_unlocked(pick.hit.object));
        let tool_drags = matches!(editor.choices.tool, Tool::Select | Tool::Handles(_));
        self.pointer.answer(pick, is_unlocked && tool_drags);
        Ok(())
    }

    fn start_drag(&mut self, editor: &mut Editor, at: DVec2, pick: Pick) -> Result<()> {
        let object = match editor.selection.outermost_over(&editor.scene, pick.hit.object) {
            Some(selected) => selected,
            None => {
                editor.selection.click(Some(pick.hit.object), self.keys);
                pick.hit.object
            }
        };
        let grip = editor.grip_selection()?;
        let drag = begin_drag(editor, &pick)?;
        self.gesture = Some(Gesture::Drag {
            drag: Box::new(drag),
            grip,
            pick: Box::new(pick),
            object,
        });
        editor.forget_points();
        editor.stale_pick = Some(pick);
        editor.events.push(Event::DragStart {
            pixel: at.as_uvec2(),
            pick,
        });
        Ok(())
    }

    /// Starts a box, lasso, orbit or pan, for a press that has moved but does not drag an object.
    fn start_other_gesture(&mut self, editor: &mut Editor, at: DVec2, pick: Option<Pick>) -> Result<()> {
        self.gesture = Some(match editor.choices.tool {
            Tool::Box => Gesture::Box { from: at },
            Tool::Lasso => Gesture::Lasso { points: vec![at] },
            _ => self.orbit_or_pan(editor, at)?,
        });
        if let Some(Verdict::Refuted(reason)) = pick.map(|pick| pick.verdict) {
            editor.pick = pick;
            editor.warn(format!("No drag: the pick was refuted, since {reason}"));
        }
        Ok(())
    }

    fn click(&mut self, editor: &mut Editor, picker: &mut Picker, at: DVec2, pick: Option<Pick>) -> Result<()> {
        editor.events.push(Event::Click {
            pixel: at.as_uvec2(),
            pick,
        });
        let is_double = self.is_double_click(at);
        self.last_click = Some(Click {
            time: Instant::now(),
            at,
        });
        if is_double && let Some(pick) = pick {
            editor.navigation.pivot = Some(pick.hit.point);
            editor.say("The view now orbits about this point");
            return Ok(());
        }
        inspect(editor, at, pick)?;
        require_unrefuted(pick)?;
        if editor.choices.tool != Tool::Measure {
            editor.points = Default::default();
            editor.selection.click(pick.map(|pick| pick.hit.object), self.keys);
        } else if let Some(aim) = self.hover.aim_at(editor, picker, at.as_uvec2(), self.scale)? {
            editor.pick = Some(aim.pick);
            editor.measure(aim.mark)?;
        } else {
            editor.measuring.open.clear();
        }
        Ok(())
    }

    fn is_double_click(&self, at: DVec2) -> bool {
        let Some(last) = &self.last_click else {
            return false;
        };
        last.time.elapsed() < DOUBLE_CLICK && last.at.distance(at) < DRAG_THRESHOLD * self.scale
    }
}

/// Stores a click's pick for the inspector, with the first hit on each object along its ray.
fn inspect(editor: &mut Editor, at: DVec2, pick: Option<Pick>) -> Result<()> {
    editor.stale_pick = None;
    let view = editor.navigation.view()?;
    let pixel = pick.and_then(|pick| pick.hit.pixel).unwrap_or(at.as_uvec2());
    let mut hits = editor.scene.cast_all(&view, pixel)?;
    let mut seen = FxHashSet::default();
    hits.retain(|hit| seen.insert(hit.object));
    editor.pick = pick;
    editor.hits_on_ray = hits;
    Ok(())
}

fn require_unrefuted(pick: Option<Pick>) -> Result<()> {
    match pick.map(|pick| pick.verdict) {
        Some(Verdict::Refuted(reason)) => Err(Error::refused(
            ErrorKind::Refuted,
            format!("The pick was refuted, since {reason}"),
        )),
        _ => Ok(()),
    }
}
