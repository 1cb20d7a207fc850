//! What a face or an edge turns out to be.

use std::fmt;

use glam::{DAffine3, DVec3};

use super::Placement;

/// The shape that was fitted to a face or an edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureKind {
    /// A flat face.
    Plane,
    /// A bore, a shaft or a fillet.
    Cylinder,
    /// A ball, a part of one, or an atom.
    Sphere,
    /// A round edge, or an arc of one.
    Circle,
    /// A straight edge.
    Line,
    /// Nothing fits.
    #[default]
    Other,
}

impl FeatureKind {
    #[cfg(feature = "formats")]
    pub(crate) const ALL: [Self; 6] = [
        Self::Plane,
        Self::Cylinder,
        Self::Sphere,
        Self::Circle,
        Self::Line,
        Self::Other,
    ];
}

impl fmt::Display for FeatureKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Plane => "plane",
            Self::Cylinder => "cylinder",
            Self::Sphere => "sphere",
            Self::Circle => "circle",
            Self::Line => "line",
            Self::Other => "other",
        })
    }
}

/// A whole face or edge, in world space. What its kind does not have is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Feature {
    /// Which shape fits it.
    pub kind: FeatureKind,
    /// The greatest distance of its vertices from that shape.
    pub residual: Option<f64>,
    /// A plane's centre of area, a sphere's or circle's centre, or half way along a cylinder's axis or a line.
    pub center: Option<DVec3>,
    /// Of unit length: a plane's outward normal, a cylinder's or circle's axis, or the way along a line.
    pub direction: Option<DVec3>,
    /// Of a cylinder, sphere or circle.
    pub radius: Option<f64>,
    /// Of a cylinder or line.
    pub length: Option<f64>,
    /// Of a plane.
    pub area: Option<f64>,
    /// Of a cylinder: true for a bore, and false for a shaft.
    pub concave: Option<bool>,
}

impl Feature {
    /// The ends of a line, or of a cylinder's axis.
    pub fn ends(&self) -> Option<[DVec3; 2]> {
        let half = self.direction? * self.length? / 2.0;
        Some([self.center? - half, self.center? + half])
    }

    /// The same feature after a move. One that stretches it leaves nothing known.
    pub(crate) fn transformed(&self, new_from_old: &DAffine3) -> Self {
        let Some(scale) = uniform_scale(new_from_old) else {
            return Self::default();
        };
        let scaled = |length: Option<f64>| length.map(|length| length * scale);
        Self {
            residual: scaled(self.residual),
            center: self.center.map(|center| new_from_old.transform_point3(center)),
            direction: self
                .direction
                .map(|direction| new_from_old.transform_vector3(direction) / scale),
            radius: scaled(self.radius),
            length: scaled(self.length),
            area: scaled(scaled(self.area)),
            ..*self
        }
    }
}

/// By how much a transform scales all lengths, if it treats them alike.
pub(crate) fn uniform_scale(transform: &DAffine3) -> Option<f64> {
    Placement::new(*transform)?.uniform_scale()
}
