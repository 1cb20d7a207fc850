//! The measurements that stay with a scene, as plain data. `measure` makes their marks, and reads their figures.

use glam::{DAffine3, DVec3};

use super::ObjectId;
use crate::geometry::Feature;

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
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Notes {
    pub list: Vec<Note>,
    /// What the user says that a length is in, whatever the files say.
    pub unit: Option<String>,
}
