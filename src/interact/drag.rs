//! Where a grabbed point goes. A drag knows no scene, and is computed from its start, so nothing accumulates.

use glam::{DVec2, DVec3};

use crate::error::{Error, Result, ensure};
use crate::geometry::{Ray, View, in_range};
use crate::query::{Pick, Verdict};

/// How the grabbed point follows the cursor. Where it can't, it holds still at its last place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DragMode {
    /// On the cursor's ray, as far from the ray's origin as when it was grabbed.
    #[default]
    Distance,
    /// On the cursor's ray, in the plane that faces the camera.
    Plane,
    /// Along the world's X axis, nearest to the cursor's ray.
    X,
    /// Along the world's Y axis.
    Y,
    /// Along the world's Z axis.
    Z,
    /// Where the cursor's ray meets something else. See [`Drag::onto`].
    Surface,
}

/// A drag in progress.
///
/// ```
/// use truepick::{Drag, DragMode, Grip, Options, Picker, Scene};
///
/// let mut scene = Scene::demo();
/// let view = scene.default_camera([640, 360]).view([640, 360])?;
/// let pick = Picker::new(Options::default())?.pick(&scene, &view, [160, 200])?.expect("the red sphere");
/// let mut drag = Drag::begin(&view, &pick, DragMode::X)?;
/// let grip = Grip::new(&scene, [pick.hit.object])?;
/// for cursor in [[180.5, 200.5], [200.5, 190.5]] {
///     // Each offset is the whole move since the start, which is how a grip applies it.
///     let offset = drag.to(cursor);
///     assert!(offset.x > 0.0 && offset.y == 0.0);
///     grip.translate(&mut scene, offset)?;
/// }
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drag {
    view: View,
    mode: DragMode,
    grab: DVec3,
    /// From the cursor to the grabbed point, in pixels. A line or point is grabbed from beside it.
    aside: DVec2,
    distance: f64,
    grid: Option<f64>,
    offset: DVec3,
}

impl Drag {
    /// Grabs a pick's point. If that lies beside the pixel that was asked for, it stays as far beside the cursor.
    ///
    /// An unconfirmed pick is accepted: whether to trust it is the caller's choice.
    ///
    /// # Errors
    /// [`Error::Refused`] if the pick was refuted. The message says why it was.
    pub fn begin<O>(view: &View, pick: &Pick<O>, mode: DragMode) -> Result<Self> {
        if let Verdict::Refuted(reason) = pick.verdict {
            return Err(Error::Refused(format!("the pick was refuted: {reason}")));
        }
        let hit = &pick.hit;
        let is_on_ray = pick.verdict != Verdict::Edge && hit.snap.is_none() && !hit.is_wide();
        let in_view = view.in_view_space(hit.point);
        let position = if is_on_ray {
            hit.pixel.as_dvec2() + 0.5
        } else {
            view.position(in_view)
        };
        let ray = view.ray(position);
        Ok(Self {
            view: *view,
            mode,
            grab: hit.point,
            aside: position - (pick.cursor.as_dvec2() + 0.5),
            distance: (hit.point - ray.origin).dot(ray.direction.normalize()),
            grid: None,
            offset: DVec3::ZERO,
        })
    }

    /// Rounds each world component of the move to a multiple of `step`.
    ///
    /// # Errors
    /// Unless the step is above 0 and finite.
    pub fn grid(self, step: f64) -> Result<Self> {
        ensure!(step > 0.0 && step.is_finite(), "the grid step must be above 0");
        Ok(Self {
            grid: Some(step),
            ..self
        })
    }

    /// The point that was grabbed.
    pub fn grab(&self) -> DVec3 {
        self.grab
    }

    /// Where that point is now.
    pub fn point(&self) -> DVec3 {
        self.grab + self.offset
    }

    /// Follows the cursor to a position in the image, or outside it; a pixel's centre is at `(x + 0.5, y + 0.5)`.
    /// Returns the whole move since the start, in world space.
    pub fn to(&mut self, cursor: impl Into<DVec2>) -> DVec3 {
        self.onto(cursor, |_| None)
    }

    /// The same, where in [`DragMode::Surface`] `surface` gives the point at which a ray meets everything but what is
    /// dragged. The ray starts on the near plane, and a point beyond the far plane counts as none.
    pub fn onto(&mut self, cursor: impl Into<DVec2>, surface: impl FnOnce(&Ray) -> Option<DVec3>) -> DVec3 {
        self.follow(cursor.into(), |view, position| {
            let ray = view.ray(position);
            let point = surface(&Ray {
                origin: ray.at(view.near),
                ..ray
            })?;
            (view.in_view_space(point).z <= view.far).then_some(point)
        })
    }

    /// The same, where `surface` gives the point that a view shows at a position in the image.
    pub(super) fn follow(&mut self, cursor: DVec2, surface: impl FnOnce(&View, DVec2) -> Option<DVec3>) -> DVec3 {
        let view = &self.view;
        let grab = self.grab;
        let position = cursor + self.aside;
        let ray = view.ray(position);
        let along = |direction: DVec3| {
            let (depth, shift) = ray.closest_approach(&Ray {
                origin: grab,
                direction,
            })?;
            // Past the vanishing point the two come nearest behind the eye.
            (view.w(depth) > 0.0).then_some(direction * shift)
        };
        let offset = match self.mode {
            DragMode::Distance => Some(ray.origin - grab + ray.direction.normalize() * self.distance),
            DragMode::Plane => Some(ray.origin - grab + ray.direction * view.in_view_space(grab).z),
            DragMode::X => along(DVec3::X),
            DragMode::Y => along(DVec3::Y),
            DragMode::Z => along(DVec3::Z),
            DragMode::Surface => surface(view, position).map(|point| point - grab),
        };
        let rounded = offset.map(|offset| self.grid.map_or(offset, |step| (offset / step).round() * step) + 0.0);
        self.offset = rounded.filter(|&offset| in_range(offset)).unwrap_or(self.offset);
        self.offset
    }
}
