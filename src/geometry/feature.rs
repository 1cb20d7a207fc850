//! The shape that is fitted to a face or an edge, such as a plane, a cylinder or a circle.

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
    /// A countersink, a chamfer or a taper in a STEP file.
    Cone,
    /// A round groove, or the fillet of a round edge, in a STEP file.
    Torus,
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
    pub(crate) const ALL: [Self; 8] = [
        Self::Cone,
        Self::Torus,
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
            Self::Cone => "cone",
            Self::Torus => "torus",
            Self::Circle => "circle",
            Self::Line => "line",
            Self::Other => "other",
        })
    }
}

/// The shape of a whole face or edge, as its STEP file states it or else as it was fitted, in world space. A field that does not apply to its kind is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Feature {
    /// Which kind of shape fits the face or edge.
    pub kind: FeatureKind,
    /// The greatest distance from a vertex of the face or edge to the fitted shape.
    pub residual: Option<f64>,
    /// A plane's centre of area, the centre of a sphere, circle or torus, or half way along a line or the axis of a
    /// cylinder or cone.
    pub center: Option<DVec3>,
    /// A unit vector: a plane's outward normal, the axis of a round face or a circle, or a line's direction.
    pub direction: Option<DVec3>,
    /// The radius of a cylinder, sphere or circle, or of a torus's tube.
    pub radius: Option<f64>,
    /// The length of a cylinder or line.
    pub length: Option<f64>,
    /// The area of a flat face.
    pub area: Option<f64>,
    /// For a cylinder, cone or torus: true for a bore or a groove, and false for a shaft.
    pub concave: Option<bool>,
    /// A cone's apex.
    pub apex: Option<DVec3>,
    /// The whole angle at a cone's apex, in degrees.
    pub angle: Option<f64>,
    /// The distance from a torus's axis to the middle of its tube.
    pub major_radius: Option<f64>,
}

impl Feature {
    /// The ends of a line, or of a cylinder's axis.
    pub fn ends(&self) -> Option<[DVec3; 2]> {
        let half = self.direction? * self.length? / 2.0;
        Some([self.center? - half, self.center? + half])
    }

    /// The feature after a transform. If the transform does not scale uniformly, the result is `Other` with no values.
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
            apex: self.apex.map(|apex| new_from_old.transform_point3(apex)),
            major_radius: scaled(self.major_radius),
            length: scaled(self.length),
            area: scaled(scaled(self.area)),
            ..*self
        }
    }
}

/// A transform's scale factor, or `None` unless it scales equally in all directions.
pub(crate) fn uniform_scale(transform: &DAffine3) -> Option<f64> {
    Placement::new(*transform)?.uniform_scale()
}
