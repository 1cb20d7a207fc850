//! The measurements that stay with a scene, as plain data. `measure` makes their marks, and reads their figures.

use glam::{DAffine3, DVec3};

use super::{ObjectId, Scene};
use crate::geometry::{Feature, uniform_scale};

/// A place that was picked in order to measure, with what was found there. A [`Gauge`](crate::Gauge) makes one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// What it is on.
    pub object: ObjectId,
    /// In world space.
    pub point: DVec3,
    /// The face or edge that it is on.
    pub feature: Feature,
    /// How far it is through the object from there, against the normal.
    pub thickness: Option<f64>,
    /// Whether its pick's verdict was `edge`, and not `confirmed`.
    pub(crate) is_marginal: bool,
    /// Where the object stood then.
    pub(crate) world_from_local: DAffine3,
}

impl Mark {
    /// The same mark where its object stands now. `None` if that has left the scene.
    pub fn followed(&self, scene: &Scene) -> Option<Self> {
        let now = scene.world_from_local(self.object)?;
        if now == self.world_from_local {
            return Some(*self);
        }
        let mut new_from_old = now * self.world_from_local.inverse();
        if now.matrix3 == self.world_from_local.matrix3 {
            // Exact, and also right for a flattened node, which has no inverse.
            new_from_old = DAffine3::from_translation(now.translation - self.world_from_local.translation);
        }
        new_from_old.is_finite().then(|| Self {
            point: new_from_old.transform_point3(self.point),
            feature: self.feature.transformed(&new_from_old),
            thickness: self
                .thickness
                .zip(uniform_scale(&new_from_old))
                .map(|(thickness, scale)| thickness * scale),
            world_from_local: now,
            ..*self
        })
    }
}

/// What the distance between two marks is taken between.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Between {
    /// Their points.
    #[default]
    Points,
    /// Their features' planes or axes if those are parallel, and else their centres.
    Features,
    /// Their objects' surfaces, where those come nearest.
    Objects,
}

/// One measurement.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Note {
    pub name: String,
    pub between: Between,
    /// One to four.
    pub marks: Vec<Mark>,
}

impl Note {
    pub const MAX_MARKS: usize = 4;

    /// `None` while one of its objects is gone. An undo may bring that back.
    pub fn followed(&self, scene: &Scene) -> Option<Vec<Mark>> {
        self.marks.iter().map(|mark| mark.followed(scene)).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Notes {
    pub list: Vec<Note>,
    /// What the user says that a length is in, whatever the files say.
    pub unit: Option<String>,
}
