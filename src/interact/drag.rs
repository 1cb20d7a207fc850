//! Computing where a grabbed point moves to. A drag does not use the scene. Each move is computed from the drag's
//! start, so errors don't accumulate.

use glam::{DVec2, DVec3};

use crate::error::{Error, Result, ensure};
use crate::geometry::{Ray, View, in_range};
use crate::query::{Hit, Pick, Verdict};

/// How the grabbed point follows the cursor. When the mode gives no position for the cursor, the point stays where it
/// last was.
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
    /// Where the cursor's ray hits a surface other than the dragged objects. See [`Drag::onto`].
    Surface,
    /// On the cursor's ray, in the horizontal plane, taking +Y as up. For any other plane, see [`Drag::in_plane`].
    Ground,
}

/// A drag mode, with its axis or plane normal as a vector.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Constraint {
    Distance,
    FacingPlane,
    /// Along a line, given by its unit direction.
    Axis(DVec3),
    /// In a plane, given by its unit normal.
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

    /// Rounds a move to multiples of `step`, while keeping it on the constraint's axis or plane.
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
    /// The offset from the cursor to the grabbed point, in pixels. A line or point can be grabbed from slightly beside
    /// it.
    aside: DVec2,
    /// The distance from the ray's origin to the grabbed point.
    distance: f64,
    grid: Option<f64>,
    /// The whole move so far.
    offset: DVec3,
}

impl Drag {
    /// Starts a drag by grabbing a pick's point. If the point is offset on screen from the pixel that was asked for, as
    /// after a snap, it keeps that offset from the cursor.
    ///
    /// An unconfirmed pick is accepted: whether to trust it is the caller's choice.
    ///
    /// # Errors
    /// [`Error::Refused`] if the pick was refuted. The message gives the reason.
    pub fn begin<O>(view: &View, pick: &Pick<O>, mode: DragMode) -> Result<Self> {
        if let Verdict::Refuted(reason) = pick.verdict {
            return Err(Error::refuted(reason));
        }
        view.require_pinhole("a drag")?;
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

    /// Starts a drag by grabbing the point of a ray cast's hit, which needs no verdict. The point then follows the
    /// cursor with no screen offset.
    ///
    /// # Errors
    /// If the point is behind the eye, or the view's lens distorts.
    pub fn from_hit<O>(view: &View, hit: &Hit<O>, mode: DragMode) -> Result<Self> {
        view.require_pinhole("a drag")?;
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

    /// Snaps the move to a grid, by rounding each world-space component to a multiple of `step`.
    ///
    /// A drag along an axis rounds the distance moved instead. A drag in a slanted plane is rounded, and then projected
    /// back into the plane.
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

    /// Constrains the grabbed point to the plane through it with this normal. This replaces the drag's mode.
    ///
    /// # Errors
    /// If the normal is zero or not finite.
    pub fn in_plane(self, normal: impl Into<DVec3>) -> Result<Self> {
        Ok(Self {
            constraint: Constraint::Plane(unit(normal.into())?),
            ..self
        })
    }

    /// Constrains the grabbed point to the line through it in this direction. This replaces the drag's mode.
    ///
    /// # Errors
    /// If the axis is zero or not finite.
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

    /// The current position of the grabbed point.
    pub fn point(&self) -> DVec3 {
        self.grab + self.offset
    }

    /// Follows the cursor to a position in the image, or outside it; a pixel's centre is at `(x + 0.5, y + 0.5)`.
    /// Returns the whole move since the start, in world space.
    pub fn to(&mut self, cursor: impl Into<DVec2>) -> DVec3 {
        self.onto(cursor, |_| None)
    }

    /// Follows the cursor, and returns the whole move since the start, in world space.
    ///
    /// In [`DragMode::Surface`], `surface` is called with the cursor's ray. It should return the first point that the
    /// ray hits, ignoring the dragged objects. The ray starts on the near plane, and a point beyond the far plane
    /// counts as a miss.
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

    /// Follows the cursor, and returns the whole move since the start. In surface mode, `surface` gives the world point
    /// that the view shows at a position in the image.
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

/// Finds the point on the line `origin + t * direction` that is closest to the ray through an image position, and
/// returns its `t`.
pub(crate) fn shift_along(view: &View, position: DVec2, origin: DVec3, direction: DVec3) -> Option<f64> {
    let approach = view.ray(position).closest_approach(&Ray { origin, direction })?;
    // When the cursor is past the line's vanishing point, the closest approach is behind the eye.
    let is_in_front = view.w(approach.t) > 0.0;
    is_in_front.then_some(approach.other_t)
}
