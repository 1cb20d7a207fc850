//! The measurements that are stored with a scene, as plain data. `measure` creates their marks and computes their
//! values.

use glam::{DAffine3, DVec3};

use super::ObjectId;
use crate::geometry::Feature;

/// A point that was picked for measuring, with the face or edge found there. A [`Gauge`](crate::Gauge) makes one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// The object that the mark is on.
    pub object: ObjectId,
    /// The mark's position, in world space.
    pub point: DVec3,
    /// The face or edge that the mark is on.
    pub feature: Feature,
    /// The object's thickness at the mark, measured inwards along the surface normal.
    pub thickness: Option<f64>,
    /// Where the mark sits on a mesh that a skin or morph targets deform.
    pub(crate) anchor: Option<Anchor>,
    /// Whether the verdict of the mark's pick was `edge` rather than `confirmed`.
    pub(crate) is_marginal: bool,
    /// The object's world transform at the time that `point` and `feature` were computed.
    pub(crate) world_from_local: DAffine3,
}

/// A place on a deformed mesh, as a blend of three vertices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Anchor {
    /// The index of the shape's part.
    pub part: u32,
    pub vertices: [u32; 3],
    pub weights: DVec3,
    /// Where those vertices were when the mark was made, in the object's own space.
    pub corners: [DVec3; 3],
}

/// How the distance between two marks is measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Between {
    /// Between the two picked points.
    #[default]
    Points,
    /// Between the planes or axes of the marks' features if those are parallel, and otherwise between their centres.
    Features,
    /// Between the closest points on the surfaces of the marks' objects.
    Objects,
}

/// One measurement.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Note {
    pub name: String,
    pub between: Between,
    /// One to four marks.
    pub marks: Vec<Mark>,
}

impl Note {
    pub const MAX_MARKS: usize = 4;
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Notes {
    pub list: Vec<Note>,
    /// The unit of length that the user chose. It overrides the unit from the files.
    pub unit: Option<String>,
}
