//! Move, rotate and scale handles. They are a small scene of wide lines, so they are picked like anything else.
//!
//! Dragging a handle, called a *pull*, gives a world-space transform. As with an object drag, the transform is computed
//! from where the pull began, and is not accumulated move by move.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::error::Result;
use crate::geometry::View;
use crate::interact::shift_along;
use crate::scene::{Node, ObjectId, Scene, Shape};

/// Enough segments for a ring to look round.
const RING_SEGMENTS: u32 = 64;

/// Where an axis handle's line starts, as a fraction of its length. The gap leaves room for the middle handle.
const AXIS_START: f64 = 0.18;

/// The middle handle is a dot, so it is this many times as wide as a line.
const MIDDLE_WIDTH: f32 = 1.5;

/// With a grid, a turn is rounded to 15°.
const ANGLE_STEP: f64 = TAU / 24.0;

/// With a grid, a scale is rounded to tenths.
const SCALE_STEP: f64 = 0.1;

/// The scale factors that one pull may apply. The limits keep it from flattening or mirroring an object.
const SCALE_RANGE: Range<f64> = 1e-3..1e6;

/// Pulling the middle handle this many pixels right or up scales by a factor of e.
const PIXELS_PER_E_FOLD: f64 = 200.0;

/// A ring is seen from the side if the cosine between its axis and the view direction is below this.
const EDGE_ON_COSINE: f64 = 0.2;

/// What a set of handles does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Move,
    Rotate,
    Scale,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handle {
    /// Along or about the axis with this index.
    Axis(usize),
    /// The dot in the centre, which moves the selection in the view plane or scales it uniformly.
    Middle,
}

/// A set of handles at a place in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Handles {
    pub motion: Motion,
    pub center: DVec3,
    /// Unit axes.
    pub axes: DMat3,
    /// The handles' length in world units.
    pub size: f64,
}

impl Handles {
    /// Each handle's points in the world.
    pub fn outlines(&self) -> Vec<(Handle, Vec<DVec3>)> {
        let mut outlines = Vec::new();
        for axis in 0..3 {
            let points = match self.motion {
                Motion::Rotate => self.ring(axis),
                Motion::Move | Motion::Scale => self.line(axis),
            };
            outlines.push((Handle::Axis(axis), points));
        }
        if self.motion != Motion::Rotate {
            // A line of no length is a dot.
            outlines.push((Handle::Middle, vec![self.center; 2]));
        }
        outlines
    }

    fn line(&self, axis: usize) -> Vec<DVec3> {
        let along = self.axes.col(axis) * self.size;
        vec![self.center + along * AXIS_START, self.center + along]
    }

    fn ring(&self, axis: usize) -> Vec<DVec3> {
        let u = self.axes.col((axis + 1) % 3) * self.size;
        let v = self.axes.col((axis + 2) % 3) * self.size;
        let point = |step: u32| {
            let angle = f64::from(step) / f64::from(RING_SEGMENTS) * TAU;
            self.center + u * angle.cos() + v * angle.sin()
        };
        (0..=RING_SEGMENTS).map(point).collect()
    }

    /// Builds a scene of the handles, as lines `width` pixels wide. Also returns which handle each of its objects is.
    pub fn scene(&self, width: f32) -> Result<(Scene, Vec<(ObjectId, Handle)>)> {
        let mut scene = Scene::new();
        let mut objects = Vec::new();
        for (handle, points) in self.outlines() {
            let width = match handle {
                Handle::Axis(_) => width,
                Handle::Middle => MIDDLE_WIDTH * width,
            };
            let shape = Shape::polyline(points, width)?;
            let object = scene.add(None, Node::default().shape(shape))?;
            objects.push((object, handle));
        }
        Ok((scene, objects))
    }

    /// The world-space transform for pulling a handle between two positions in the image. `None` if the pull gives no
    /// valid transform, in which case the selection stays where it is. With a grid, a move is rounded to the grid step,
    /// a rotation to 15° and a scale to tenths.
    pub fn pulled(&self, view: &View, handle: Handle, from: DVec2, to: DVec2, grid: Option<f64>) -> Option<DAffine3> {
        let pull = Pull { view, from, to, grid };
        let direction = match handle {
            Handle::Axis(axis) => Some(self.axes.col(axis)),
            Handle::Middle => None,
        };
        match self.motion {
            Motion::Move => self.translation(&pull, direction).map(DAffine3::from_translation),
            Motion::Rotate => {
                let direction = direction?;
                let angle = pull.rounded(self.angle(&pull, direction)?, ANGLE_STEP);
                Some(self.about_center(DMat3::from_axis_angle(direction, angle)))
            }
            Motion::Scale => {
                let scale = match direction {
                    Some(direction) => self.scale_along(&pull, direction)?,
                    None => even_scale(&pull)?,
                };
                Some(self.about_center(scale))
            }
        }
    }

    fn about_center(&self, matrix: DMat3) -> DAffine3 {
        DAffine3::from_mat3_translation(matrix, self.center - matrix * self.center)
    }

    /// The translation along `direction`, or in the plane that faces the camera if `direction` is `None`.
    fn translation(&self, pull: &Pull, direction: Option<DVec3>) -> Option<DVec3> {
        let view = pull.view;
        let offset = match direction {
            Some(direction) => {
                let from = shift_along(view, pull.from, self.center, direction)?;
                let to = shift_along(view, pull.to, self.center, direction)?;
                direction * (to - from)
            }
            None => {
                let depth = view.in_view_space(self.center).z;
                view.ray(pull.to).at(depth) - view.ray(pull.from).at(depth)
            }
        };
        match pull.grid {
            Some(step) => Some(offset.map(|part| pull.rounded(part, step))),
            None => Some(offset),
        }
    }

    /// The turn about an axis, in radians.
    fn angle(&self, pull: &Pull, axis: DVec3) -> Option<f64> {
        let view = pull.view;
        let view_direction = view.ray(view.project(self.center)?).direction.normalize();
        let is_edge_on = view_direction.dot(axis).abs() < EDGE_ON_COSINE;
        let normal = if is_edge_on { view_direction } else { axis };
        let from = self.spoke(view, pull.from, normal)?;
        let to = self.spoke(view, pull.to, normal)?;
        if is_edge_on {
            // A ring seen edge-on turns like a wheel whose near edge is pushed by the cursor.
            Some((to - from).dot(view_direction.cross(axis)) / self.size)
        } else {
            Some(from.cross(to).dot(axis).atan2(from.dot(to)))
        }
    }

    /// The vector from the centre to where the ray through `position` meets the plane through the centre with this
    /// `normal`.
    fn spoke(&self, view: &View, position: DVec2, normal: DVec3) -> Option<DVec3> {
        let ray = view.ray(position);
        let t = ray.meets_plane(self.center, normal)?;
        Some(ray.at(t) - self.center)
    }

    /// The stretch along one direction that keeps the pulled point under the cursor.
    fn scale_along(&self, pull: &Pull, direction: DVec3) -> Option<DMat3> {
        let from = shift_along(pull.view, pull.from, self.center, direction)?;
        let to = shift_along(pull.view, pull.to, self.center, direction)?;
        let factor = pull.scale_factor(to / from)?;
        let extra = direction * (factor - 1.0);
        let outer_product = DMat3::from_cols(extra * direction.x, extra * direction.y, extra * direction.z);
        Some(DMat3::IDENTITY + outer_product)
    }
}

/// The uniform scale for a pull on the middle handle. It grows as the cursor moves right or up.
fn even_scale(pull: &Pull) -> Option<DMat3> {
    let pixels = pull.to.x - pull.from.x + pull.from.y - pull.to.y;
    let factor = pull.scale_factor((pixels / PIXELS_PER_E_FOLD).exp())?;
    Some(DMat3::IDENTITY * factor)
}

/// A movement of the cursor from one position in the image to another.
struct Pull<'a> {
    view: &'a View,
    from: DVec2,
    to: DVec2,
    grid: Option<f64>,
}

impl Pull<'_> {
    /// A value rounded to a multiple of `step`, if there is a grid.
    fn rounded(&self, value: f64, step: f64) -> f64 {
        match self.grid {
            Some(_) => (value / step).round() * step,
            None => value,
        }
    }

    /// The factor to scale by for a ratio of sizes, if it is allowed.
    fn scale_factor(&self, ratio: f64) -> Option<f64> {
        let factor = self.rounded(ratio, SCALE_STEP);
        SCALE_RANGE.contains(&factor).then_some(factor)
    }
}
