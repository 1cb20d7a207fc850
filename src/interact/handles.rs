//! Move, rotate and scale handles. They are a small scene of wide lines, so they are picked like anything else.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::error::Result;
use crate::geometry::{Ray, View};
use crate::scene::{Node, ObjectId, Scene, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Move,
    Rotate,
    Scale,
}

/// One handle: an axis, or for `None` the middle, which moves in the view plane or scales evenly.
pub(crate) type Axis = Option<usize>;

/// A set of handles at a place in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Handles {
    pub motion: Motion,
    pub center: DVec3,
    /// Unit axes.
    pub axes: DMat3,
    /// Their length in the world.
    pub size: f64,
}

impl Handles {
    /// Each handle's points in the world.
    pub fn outlines(&self) -> Vec<(Axis, Vec<DVec3>)> {
        let outline = |axis: usize| {
            let [along, u, v] = [0, 1, 2].map(|next| self.axes.col((axis + next) % 3) * self.size);
            let ring = (0..=64)
                .map(|step| f64::from(step) / 64.0 * TAU)
                .map(|angle| self.center + u * angle.cos() + v * angle.sin());
            (
                Some(axis),
                if self.motion == Motion::Rotate {
                    ring.collect()
                } else {
                    vec![self.center + along * 0.18, self.center + along]
                },
            )
        };
        (0..3)
            .map(outline)
            .chain((self.motion != Motion::Rotate).then(|| (None, vec![self.center; 2])))
            .collect()
    }

    /// The handles as a scene, `width` pixels wide, and which object is which.
    pub fn scene(&self, width: f32) -> Result<(Scene, Vec<(ObjectId, Axis)>)> {
        let mut scene = Scene::new();
        let add = |(axis, points): (Axis, Vec<DVec3>)| {
            let shape = Shape::polyline(points, if axis.is_some() { width } else { 1.5 * width })?;
            Ok((scene.add(None, Node::default().shape(shape))?, axis))
        };
        let objects = self.outlines().into_iter().map(add).collect::<Result<_>>()?;
        Ok((scene, objects))
    }

    /// The transform of world space for a handle that was pulled from one position to another, or `None` where it
    /// holds still. With a grid, a move is rounded to its step, a turn to 15° and a scale to tenths.
    pub fn pulled(&self, view: &View, axis: Axis, [from, to]: [DVec2; 2], grid: Option<f64>) -> Option<DAffine3> {
        let round = |value: f64, step: f64| {
            if grid.is_some() {
                (value / step).round() * step
            } else {
                value
            }
        };
        let direction = axis.map(|axis| self.axes.col(axis));
        let along = |direction, position| {
            let (depth, shift) = view.ray(position).closest_approach(&Ray {
                origin: self.center,
                direction,
            })?;
            (view.w(depth) > 0.0).then_some(shift)
        };
        let about_center = |matrix: DMat3| DAffine3::from_mat3_translation(matrix, self.center - matrix * self.center);
        let stretch = |ratio: f64| Some(round(ratio, 0.1)).filter(|ratio| (1e-3..1e6).contains(ratio));
        match (self.motion, direction) {
            (Motion::Move, direction) => {
                let in_plane = |position| view.ray(position).at(view.in_view_space(self.center).z);
                let offset = match direction {
                    Some(direction) => direction * (along(direction, to)? - along(direction, from)?),
                    None => in_plane(to) - in_plane(from),
                };
                Some(DAffine3::from_translation(
                    offset.map(|part| round(part, grid.unwrap_or(1.0))),
                ))
            }
            (Motion::Rotate, direction) => {
                let angle = self.angle(view, direction?, [from, to])?;
                Some(about_center(DMat3::from_axis_angle(
                    direction?,
                    round(angle, TAU / 24.0),
                )))
            }
            (Motion::Scale, Some(direction)) => {
                let extra = direction * (stretch(along(direction, to)? / along(direction, from)?)? - 1.0);
                Some(about_center(
                    DMat3::IDENTITY + DMat3::from_cols(extra * direction.x, extra * direction.y, extra * direction.z),
                ))
            }
            (Motion::Scale, None) => Some(about_center(
                DMat3::IDENTITY * stretch(((to.x - from.x + from.y - to.y) / 200.0).exp())?,
            )),
        }
    }

    fn angle(&self, view: &View, axis: DVec3, [from, to]: [DVec2; 2]) -> Option<f64> {
        let sight = view.ray(view.project(self.center)?).direction.normalize();
        let edge_on = sight.dot(axis).abs() < 0.2;
        let spoke = |position| {
            let ray = view.ray(position);
            ray.meets_plane(self.center, if edge_on { sight } else { axis })
                .map(|t| ray.at(t) - self.center)
        };
        let (from, to) = (spoke(from)?, spoke(to)?);
        // A ring that is seen from the side is rolled by its near edge.
        Some(if edge_on {
            (to - from).dot(sight.cross(axis)) / self.size
        } else {
            from.cross(to).dot(axis).atan2(from.dot(to))
        })
    }
}
