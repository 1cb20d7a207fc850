//! Where a grabbed point goes. A drag knows no scene, and is computed from its start, so nothing accumulates.

use glam::{DVec2, DVec3};

use crate::error::{Error, Result, ensure};
use crate::geometry::{Ray, View, in_range};
use crate::query::{Hit, Pick, Verdict};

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
    /// On the cursor's ray, in the level plane, where +Y is up. For any other, see [`Drag::in_plane`].
    Ground,
}

/// A mode with its directions.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Constraint {
    Distance,
    FacingPlane,
    /// A unit vector.
    Axis(DVec3),
    /// By its unit normal.
    Plane(DVec3),
    Surface,
}

impl Constraint {
    fn of(mode: DragMode) -> Self {
        match mode {
            DragMode::Distance => Self::Distance,
            DragMode::Plane => Self::FacingPlane,
            DragMode::X => Self::Axis(DVec3::X),
            DragMode::Y => Self::Axis(DVec3::Y),
            DragMode::Z => Self::Axis(DVec3::Z),
            DragMode::Surface => Self::Surface,
            DragMode::Ground => Self::Plane(DVec3::Y),
        }
    }

    /// A move in whole steps that still keeps to it.
    fn on_grid(self, offset: DVec3, step: f64) -> DVec3 {
        let rounded = (offset / step).round() * step;
        match self {
            Self::Axis(axis) => axis * (offset.dot(axis) / step).round() * step,
            Self::Plane(normal) => rounded.reject_from_normalized(normal),
            Self::Distance | Self::FacingPlane | Self::Surface => rounded,
        }
    }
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
    constraint: Constraint,
    grab: DVec3,
    /// From the cursor to the grabbed point, in pixels. A line or point is grabbed from beside it.
    aside: DVec2,
    /// From the ray's origin to the grabbed point.
    distance: f64,
    grid: Option<f64>,
    /// The whole move so far.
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
            return Err(Error::refuted(reason));
        }
        let hit = &pick.hit;
        let is_on_ray = pick.verdict != Verdict::Edge && hit.snap.is_none() && !hit.is_wide;
        let in_view = view.in_view_space(hit.point);
        let position = match hit.pixel {
            Some(pixel) if is_on_ray => pixel.as_dvec2() + 0.5,
            _ => view.position(in_view),
        };
        Ok(Self {
            aside: position - (pick.cursor.as_dvec2() + 0.5),
            ..Self::at(view, hit.point, position, mode)
        })
    }

    /// Grabs the point of a ray cast's hit, which needs no verdict. That point then follows the cursor itself.
    ///
    /// # Errors
    /// If the point is behind the eye.
    pub fn from_hit<O>(view: &View, hit: &Hit<O>, mode: DragMode) -> Result<Self> {
        let in_view = view.in_view_space(hit.point);
        ensure!(view.w(in_view.z) > 0.0, "a point behind the eye can't be dragged");
        Ok(Self::at(view, hit.point, view.position(in_view), mode))
    }

    fn at(view: &View, grab: DVec3, position: DVec2, mode: DragMode) -> Self {
        let ray = view.ray(position);
        Self {
            view: *view,
            constraint: Constraint::of(mode),
            grab,
            aside: DVec2::ZERO,
            distance: (grab - ray.origin).dot(ray.direction.normalize()),
            grid: None,
            offset: DVec3::ZERO,
        }
    }

    /// Rounds each world component of the move to a multiple of `step`. Along an axis it rounds the distance, and a
    /// move in a slanted plane is then put back into that.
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

    /// In place of its mode, keeps the grabbed point in the plane through it with this normal.
    ///
    /// # Errors
    /// If the normal has no direction.
    pub fn in_plane(self, normal: impl Into<DVec3>) -> Result<Self> {
        Ok(Self {
            constraint: Constraint::Plane(unit(normal.into())?),
            ..self
        })
    }

    /// In place of its mode, keeps the grabbed point on the line through it in this direction.
    ///
    /// # Errors
    /// If the axis has no direction.
    pub fn along(self, axis: impl Into<DVec3>) -> Result<Self> {
        Ok(Self {
            constraint: Constraint::Axis(unit(axis.into())?),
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
            let from_near_plane = Ray {
                origin: ray.at(view.near),
                ..ray
            };
            let point = surface(&from_near_plane)?;
            (view.in_view_space(point).z <= view.far).then_some(point)
        })
    }

    /// The same, where `surface` gives the point that a view shows at a position in the image.
    pub(crate) fn follow(&mut self, cursor: DVec2, surface: impl FnOnce(&View, DVec2) -> Option<DVec3>) -> DVec3 {
        if let Some(mut offset) = self.offset_at(cursor + self.aside, surface) {
            if let Some(step) = self.grid {
                offset = self.constraint.on_grid(offset, step);
            }
            // Adding zero turns −0 into 0.
            offset += 0.0;
            if in_range(offset) {
                self.offset = offset;
            }
        }
        self.offset
    }

    /// The move that takes the grabbed point to a position in the image, or as near as the mode allows.
    fn offset_at(&self, position: DVec2, surface: impl FnOnce(&View, DVec2) -> Option<DVec3>) -> Option<DVec3> {
        let view = &self.view;
        let grab = self.grab;
        let ray = view.ray(position);
        match self.constraint {
            Constraint::Distance => Some(ray.origin - grab + ray.direction.normalize() * self.distance),
            Constraint::FacingPlane => Some(ray.origin - grab + ray.direction * view.in_view_space(grab).z),
            Constraint::Axis(axis) => Some(axis * shift_along(view, position, grab, axis)?),
            Constraint::Plane(normal) => {
                let t = ray.meets_plane(grab, normal).filter(|&t| view.w(t) > 0.0)?;
                Some((ray.at(t) - grab).reject_from_normalized(normal))
            }
            Constraint::Surface => Some(surface(view, position)? - grab),
        }
    }
}

fn unit(direction: DVec3) -> Result<DVec3> {
    direction
        .try_normalize()
        .ok_or_else(|| Error::invalid("a drag's direction must be finite, and not zero"))
}

/// How far from `origin`, in units of `direction`, that line comes nearest to the ray through a position in the image.
pub(crate) fn shift_along(view: &View, position: DVec2, origin: DVec3, direction: DVec3) -> Option<f64> {
    let approach = view.ray(position).closest_approach(&Ray { origin, direction })?;
    // Past the vanishing point the two come nearest behind the eye.
    let is_in_front = view.w(approach.t) > 0.0;
    is_in_front.then_some(approach.other_t)
}
