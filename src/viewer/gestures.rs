//! What the mouse does in the scene's image.

use std::time::{Duration, Instant};

use egui::Modifiers;
use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashSet;
use winit::event::MouseButton;

use super::Event;
use super::editor::{Editor, Tool};
use super::hover::{Hover, measured, under_cursor};
use crate::error::{Error, Result};
use crate::geometry::Region;
use crate::interact::handles::{Axis, Handles, Motion};
use crate::interact::{Drag, Grip, Pointer, PointerEvent};
use crate::picking::Picker;
use crate::query::{Pick, Verdict};
use crate::scene::ObjectId;

/// How far a press goes to become a drag, in logical pixels.
const THRESHOLD: f64 = 4.0;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const RADIANS_A_PIXEL: f64 = 0.007;

pub(super) enum Gesture {
    Drag {
        drag: Drag,
        grip: Grip,
        pick: Box<Pick>,
        object: ObjectId,
    },
    Pull {
        handles: Handles,
        axis: Axis,
        from: DVec2,
        grip: Grip,
        pulled: DAffine3,
    },
    Orbit {
        last: DVec2,
    },
    Pan {
        last: DVec2,
        anchor: DVec3,
    },
    /// The way that the cursor went.
    Enclose {
        way: Vec<DVec2>,
        lasso: bool,
    },
}

pub(super) struct Mouse {
    /// The centre of its pixel in the scene's image, which it may have left.
    pub cursor: DVec2,
    pub keys: Modifiers,
    /// Physical pixels in a logical one.
    pub scale: f64,
    pub gesture: Option<Gesture>,
    pub hover: Hover,
    /// The button that was pressed in the image. Others are ignored until it is released.
    held: Option<MouseButton>,
    pointer: Pointer,
    last_click: Option<(Instant, DVec2)>,
}

impl Default for Mouse {
    fn default() -> Self {
        let (cursor, keys, pointer) = (DVec2::NEG_ONE, Modifiers::NONE, Pointer::new(THRESHOLD));
        Self {
            cursor,
            keys,
            scale: 1.0,
            gesture: None,
            hover: Hover::default(),
            held: None,
            pointer,
            last_click: None,
        }
    }
}

fn begin_drag(editor: &Editor, pick: &Pick) -> Result<Drag> {
    editor.grid().into_iter().try_fold(
        Drag::begin(&editor.navigation.view()?, pick, editor.choices.mode)?,
        Drag::grid,
    )
}

impl Mouse {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    fn navigate(&self, editor: &Editor, from: DVec2, pans: bool) -> Result<Gesture> {
        Ok(if pans {
            Gesture::Pan {
                last: from,
                anchor: editor.navigation.anchor(&editor.scene, from)?,
            }
        } else {
            Gesture::Orbit { last: from }
        })
    }

    pub fn press(&mut self, editor: &mut Editor, picker: &mut Picker, button: MouseButton) -> Result<()> {
        if self.held == Some(button) {
            self.cancel(editor);
        }
        if self.is_held() || !matches!(button, MouseButton::Left | MouseButton::Right | MouseButton::Middle) {
            return Ok(());
        }
        (self.held, editor.message) = (Some(button), None);
        editor.settle()?;
        if button != MouseButton::Left || self.keys.alt {
            self.gesture =
                Some(self.navigate(editor, self.cursor, self.keys.shift || button == MouseButton::Middle)?);
            return Ok(());
        }
        self.hover.place_handles(editor, self.scale)?;
        if let Some((handles, axis)) =
            self.hover
                .pick_handle(picker, &editor.navigation.view()?, self.cursor.as_uvec2())?
        {
            let grip = Grip::new(&editor.scene, editor.selection.objects().iter().copied())?;
            editor.forget_points();
            self.gesture = Some(Gesture::Pull {
                handles,
                axis,
                from: self.cursor,
                grip,
                pulled: DAffine3::IDENTITY,
            });
            return Ok(());
        }
        self.pointer.set_threshold(THRESHOLD * self.scale);
        self.pointer.press(self.cursor);
        self.pump(editor, picker)
    }

    pub fn move_to(&mut self, editor: &mut Editor, picker: &mut Picker, cursor: DVec2) -> Result<()> {
        self.cursor = cursor;
        self.pointer.move_to(cursor);
        self.pump(editor, picker)?;
        self.follow(editor)
    }

    pub fn release(&mut self, editor: &mut Editor, picker: &mut Picker, button: MouseButton) -> Result<()> {
        if self.held.take_if(|held| *held == button).is_none() {
            return Ok(());
        }
        self.pointer.release(self.cursor);
        let pumped = self.pump(editor, picker);
        match self.gesture.take() {
            Some(Gesture::Drag { grip, object, .. }) => {
                editor.history.commit(&editor.scene, grip);
                editor.events.push(Event::DragEnd { object });
            }
            Some(Gesture::Pull { grip, .. }) => editor.history.commit(&editor.scene, grip),
            Some(Gesture::Enclose { way, lasso }) if !lasso || way.len() >= 3 => {
                let corner = |at: DVec2| at.floor().as_ivec2();
                let region = if lasso {
                    Region::lasso(way)?
                } else {
                    Region::rect(corner(way[0]), corner(self.cursor))
                };
                let (scene, view) = (&editor.scene, editor.navigation.view()?);
                let free = |object| scene.effective_flags(object).is_some_and(|flags| !flags.locked);
                let area = if editor.choices.through {
                    scene.select_through(&view, &region, free)
                } else {
                    picker.select(scene, &view, &region, free)?
                };
                if area.refuted() > 0 {
                    editor.warn(format!(
                        "{} pixels were left out, as their picks were refuted",
                        area.refuted()
                    ));
                }
                editor.selection.combine(area.objects(), self.keys);
            }
            _ => {}
        }
        pumped
    }

    /// Ends the press without effect.
    pub fn cancel(&mut self, editor: &mut Editor) {
        (self.held, self.pointer) = (None, Pointer::new(THRESHOLD));
        match self.gesture.take() {
            Some(Gesture::Drag { grip, object, .. }) => {
                grip.cancel(&mut editor.scene);
                editor.events.push(Event::DragCancel { object });
            }
            Some(Gesture::Pull { grip, .. }) => grip.cancel(&mut editor.scene),
            _ => {}
        }
    }

    /// Zooms about the cursor by a factor, and shifts the image by so many pixels.
    pub fn scroll(&mut self, editor: &mut Editor, factor: f64, pixels: DVec2) -> Result<()> {
        if !self.is_held() {
            let (navigation, anchor) = (
                &editor.navigation,
                editor.navigation.anchor(&editor.scene, self.cursor)?,
            );
            editor.navigation.set(
                navigation
                    .camera
                    .panned(&navigation.view()?, anchor, pixels)
                    .zoomed(anchor, factor),
            );
        }
        Ok(())
    }

    /// Takes up a change of the drag's mode or grid.
    pub fn restart_drag(&mut self, editor: &mut Editor) -> Result<()> {
        if let Some(Gesture::Drag { drag, pick, .. }) = &mut self.gesture {
            *drag = begin_drag(editor, pick)?;
        }
        self.follow(editor)
    }

    fn follow(&mut self, editor: &mut Editor) -> Result<()> {
        let (cursor, grid, navigation) = (self.cursor, editor.grid(), &mut editor.navigation);
        match &mut self.gesture {
            Some(Gesture::Drag { drag, grip, .. }) => _ = grip.follow(&mut editor.scene, drag, cursor)?,
            Some(Gesture::Pull {
                handles,
                axis,
                from,
                grip,
                pulled,
            }) => {
                *pulled = handles
                    .pulled(&navigation.view()?, *axis, [*from, cursor], grid)
                    .unwrap_or(*pulled);
                if handles.motion == Motion::Move {
                    grip.translate(&mut editor.scene, pulled.translation)
                } else {
                    grip.transform(&mut editor.scene, *pulled)
                }?;
            }
            Some(Gesture::Orbit { last }) => {
                let turn = (cursor - std::mem::replace(last, cursor)) * RADIANS_A_PIXEL / self.scale;
                navigation.set(navigation.camera.orbited(navigation.pivot(), turn));
            }
            Some(Gesture::Pan { last, anchor }) => navigation.set(navigation.camera.panned(
                &navigation.view()?,
                *anchor,
                cursor - std::mem::replace(last, cursor),
            )),
            Some(Gesture::Enclose { way, .. }) => way.push(cursor),
            None => {}
        }
        Ok(())
    }

    fn pump(&mut self, editor: &mut Editor, picker: &mut Picker) -> Result<()> {
        while let Some(event) = self.pointer.poll() {
            match event {
                PointerEvent::Press(at) => {
                    let (scene, view) = (&editor.scene, editor.navigation.view()?);
                    let pick = picker.query(scene, &view, under_cursor(at.as_uvec2(), self.scale));
                    let pick = pick.inspect_err(|_| self.cancel(editor))?;
                    let is_free = pick
                        .and_then(|pick| editor.scene.effective_flags(pick.hit.object))
                        .is_some_and(|flags| !flags.locked);
                    self.pointer.answer(
                        pick,
                        is_free && matches!(editor.choices.tool, Tool::Select | Tool::Handles(_)),
                    );
                }
                PointerEvent::Click(at, pick) => self.click(editor, picker, at, pick)?,
                PointerEvent::DragStart(at, pick) => {
                    let object = editor.selection.holder_of(&editor.scene, pick.hit.object);
                    let object = object.unwrap_or_else(|| {
                        editor.selection.click(Some(pick.hit.object), self.keys);
                        pick.hit.object
                    });
                    let grip = Grip::new(&editor.scene, editor.selection.objects().iter().copied())?;
                    self.gesture = Some(Gesture::Drag {
                        drag: begin_drag(editor, &pick)?,
                        grip,
                        pick: Box::new(pick),
                        object,
                    });
                    editor.forget_points();
                    editor.earlier = Some(pick);
                    editor.events.push(Event::DragStart {
                        pixel: at.as_uvec2(),
                        pick,
                    });
                }
                PointerEvent::DragRefused(at, pick) => {
                    self.gesture = Some(match editor.choices.tool {
                        tool @ (Tool::Box | Tool::Lasso) => Gesture::Enclose {
                            way: vec![at],
                            lasso: tool == Tool::Lasso,
                        },
                        _ => self.navigate(editor, at, self.keys.shift)?,
                    });
                    if let Some(Verdict::Refuted(reason)) = pick.map(|pick| pick.verdict) {
                        editor.pick = pick;
                        editor.warn(format!("No drag: the pick was refuted, since {reason}"));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn click(&mut self, editor: &mut Editor, picker: &mut Picker, at: DVec2, pick: Option<Pick>) -> Result<()> {
        editor.events.push(Event::Click {
            pixel: at.as_uvec2(),
            pick,
        });
        let earlier = self.last_click.replace((Instant::now(), at));
        if let Some(pick) = pick.filter(|_| {
            earlier.is_some_and(|(time, place)| {
                time.elapsed() < DOUBLE_CLICK && place.distance(at) < THRESHOLD * self.scale
            })
        }) {
            editor.navigation.pivot = Some(pick.hit.point);
            editor.say("The view now orbits about this point");
            return Ok(());
        }
        editor.earlier = None;
        let (view, mut seen) = (editor.navigation.view()?, FxHashSet::default());
        (editor.pick, editor.drilled) = (
            pick,
            editor
                .scene
                .cast_all(&view, pick.map_or(at.as_uvec2(), |pick| pick.hit.pixel))?,
        );
        editor.drilled.retain(|hit| seen.insert(hit.object));
        let measures = editor.choices.tool == Tool::Measure;
        let pick = if measures {
            measured(editor, picker, at.as_uvec2(), self.scale)?
        } else {
            pick
        };
        if let Some(Verdict::Refuted(reason)) = pick.map(|pick| pick.verdict) {
            return Err(Error::Refused(format!("The pick was refuted, since {reason}")));
        }
        if !measures {
            editor.selection.click(pick.map(|pick| pick.hit.object), self.keys);
        } else if let Some(pick) = pick {
            editor.ends.truncate(editor.ends.len() % 2);
            editor.ends.push(pick.hit);
        }
        Ok(())
    }
}
