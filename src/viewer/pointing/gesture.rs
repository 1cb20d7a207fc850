//! What a held button does once the cursor moves.
//!
//! A gesture follows the cursor, and is then finished or cancelled. A gesture that moves objects changes the scene
//! continuously, but becomes an undo step only when it is finished.

use egui::Modifiers;
use glam::{DAffine3, DVec2, DVec3};

use crate::error::Result;
use crate::geometry::Region;
use crate::interact::{Drag, DragMode, Grip};
use crate::picking::Picker;
use crate::query::Pick;
use crate::scene::ObjectId;
use crate::viewer::settings::Event;
use crate::viewer::state::editor::{Editor, Unsettled};
use crate::viewer::state::handles::{Handle, Handles, Motion};
use crate::viewer::state::section_handle::SectionHandle;

/// How far an orbit turns per logical pixel. A full turn takes about 900 pixels.
const ORBIT_RADIANS: f64 = 0.007;
/// If the sine of a ray's tilt is below this, the floor is seen from the side, and a part slides only left and right on it.
const LEVEL: f64 = 0.1;
/// A lasso with fewer points encloses no area.
const MIN_LASSO_POINTS: usize = 3;

pub(crate) enum Gesture {
    /// Moves the selection by a point on one of its objects.
    Drag {
        drag: Box<Drag>,
        grip: Grip,
        pick: Box<Pick>,
        object: ObjectId,
    },
    /// Moves, rotates or scales the selection by a handle.
    Pull {
        handles: Handles,
        handle: Handle,
        from: DVec2,
        grip: Grip,
        /// The transform so far, in the world.
        pulled: DAffine3,
    },
    /// Slides a section plane by its knob.
    Section {
        index: usize,
        handle: SectionHandle,
        from: DVec2,
    },
    Orbit {
        last: DVec2,
    },
    Pan {
        last: DVec2,
        anchor: DVec3,
    },
    Box {
        from: DVec2,
    },
    Lasso {
        points: Vec<DVec2>,
    },
}

/// A drag of the picked point, in the chosen mode and on the chosen grid. A free drag of what stands on the floor slides it.
pub(super) fn begin_drag(editor: &Editor, pick: &Pick) -> Result<Drag> {
    let mut drag = Drag::begin(&editor.navigation.view()?, pick, editor.choices.mode)?;
    if editor.choices.mode == DragMode::Ground {
        drag = drag.in_plane(editor.navigation.sky())?;
    }
    let is_free = matches!(editor.choices.mode, DragMode::Distance | DragMode::Plane);
    if is_free && editor.are_standing(editor.selection.objects()) {
        let camera = &editor.navigation.camera;
        let up = editor.navigation.sky();
        let view = editor.navigation.view()?;
        let towards = view.ray(pick.cursor.as_dvec2()).direction.normalize();
        drag = if towards.dot(up).abs() < LEVEL {
            drag.along(camera.right().reject_from_normalized(up))?
        } else {
            drag.in_plane(up)?
        };
    }
    match editor.grid() {
        Some(step) => drag.grid(step),
        None => Ok(drag),
    }
}

impl Gesture {
    pub fn pan(editor: &Editor, from: DVec2) -> Result<Self> {
        let anchor = editor.navigation.anchor(&editor.scene, from)?;
        Ok(Self::Pan { last: from, anchor })
    }

    pub fn moves_objects(&self) -> bool {
        matches!(self, Self::Drag { .. } | Self::Pull { .. })
    }

    /// Updates the gesture for a new cursor position. `scale` is physical pixels per logical pixel.
    pub fn follow(&mut self, editor: &mut Editor, cursor: DVec2, scale: f64) -> Result<()> {
        let grid = editor.grid();
        let navigation = &mut editor.navigation;
        match self {
            Self::Drag { drag, grip, .. } => {
                grip.follow_resting(&mut editor.scene, drag, cursor)?;
            }
            Self::Pull {
                handles,
                handle,
                from,
                grip,
                pulled,
            } => {
                *pulled = handles
                    .pulled(&navigation.view()?, *handle, *from, cursor, grid)
                    .unwrap_or(*pulled);
                let selected = editor.selection.objects().to_vec();
                match (handles.motion, handle) {
                    (Motion::Move, Handle::Axis(_)) => grip.translate(&mut editor.scene, pulled.translation)?,
                    (Motion::Move, Handle::Middle) => {
                        editor.keeping_on_floor(&selected, |scene| grip.translate(scene, pulled.translation))?
                    }
                    (Motion::Rotate | Motion::Scale, _) => {
                        editor.keeping_on_floor(&selected, |scene| grip.transform(scene, *pulled))?
                    }
                }
            }
            Self::Section { index, handle, from } => {
                let mut planes = editor.scene.sections().to_vec();
                if let Some(pulled) = handle.pulled(&navigation.view()?, cursor - *from)
                    && let Some(plane) = planes.get_mut(*index)
                {
                    *plane = pulled;
                    editor.set_sections_unsettled(&planes)?;
                }
            }
            Self::Orbit { last } => {
                let turn = (cursor - *last) * ORBIT_RADIANS / scale;
                *last = cursor;
                navigation.set(navigation.camera.orbited(navigation.pivot(), turn));
            }
            Self::Pan { last, anchor } => {
                let view = navigation.view()?;
                let shift = cursor - *last;
                *last = cursor;
                navigation.set(navigation.camera.panned(&view, *anchor, shift));
            }
            Self::Box { .. } => {}
            Self::Lasso { points } => points.push(cursor),
        }
        Ok(())
    }

    pub fn finish(self, editor: &mut Editor, picker: &mut Picker, cursor: DVec2, keys: Modifiers) -> Result<()> {
        match self {
            Self::Drag { grip, object, .. } => {
                editor.history.commit(&editor.scene, grip);
                editor.events.push(Event::DragEnd { object });
            }
            Self::Pull { grip, .. } => editor.history.commit(&editor.scene, grip),
            Self::Section { .. } => editor.settle()?,
            Self::Box { from } => {
                let region = Region::rect(from.floor().as_ivec2(), cursor.floor().as_ivec2());
                select_region(editor, picker, &region, keys)?;
            }
            Self::Lasso { points } if points.len() >= MIN_LASSO_POINTS => {
                select_region(editor, picker, &Region::lasso(points)?, keys)?;
            }
            Self::Lasso { .. } | Self::Orbit { .. } | Self::Pan { .. } => {}
        }
        Ok(())
    }

    /// Cancels the gesture, and restores any objects or section planes that it moved.
    pub fn cancel(self, editor: &mut Editor) {
        match self {
            Self::Drag { grip, object, .. } => {
                grip.cancel(&mut editor.scene);
                editor.events.push(Event::DragCancel { object });
            }
            Self::Pull { grip, .. } => grip.cancel(&mut editor.scene),
            Self::Section { .. } => {
                if let Some(Unsettled::Sections(before)) = editor.unsettled.take() {
                    let restored = editor.scene.set_sections(&before);
                    editor.report(restored);
                }
            }
            _ => {}
        }
    }
}

fn select_region(editor: &mut Editor, picker: &mut Picker, region: &Region, keys: Modifiers) -> Result<()> {
    let view = editor.navigation.view()?;
    let scene = &editor.scene;
    let is_unlocked = |object| scene.effective_flags(object).is_some_and(|flags| !flags.locked);
    let is_whole = |object| is_unlocked(object) && !scene.is_cloud(object);
    let area = if editor.choices.select_through {
        scene.select_through(&view, region, is_whole)
    } else {
        picker.select(scene, &view, region, is_whole)?
    };
    // Cloud points are selected even if they are occluded. Otherwise a crop would keep only the few in front.
    if editor.clouds().next().is_some() {
        let points = scene.select_through(&view, region, |object| is_unlocked(object) && scene.is_cloud(object));
        editor.points.combine(&points, keys);
    }
    let refuted = area.refuted();
    if refuted > 0 {
        editor.warn(format!("{refuted} pixels were left out, as their picks were refuted"));
    }
    editor.selection.combine(area.objects(), keys);
    Ok(())
}
