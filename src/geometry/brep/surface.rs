//! Unbounded surfaces. Each can find the point on itself that lies under a nearby point.

use std::fmt::Debug;

use glam::{DVec2, DVec3};

use crate::geometry::FeatureKind;

/// A surface that is known only by its parameters, such as a spline.
pub(crate) trait FreeSurface: Debug + Send + Sync {
    /// The foot of a point, found by descending from some parameters that are near it.
    fn foot(&self, point: DVec3, start: DVec2) -> Foot;

    /// The parameters of the nearest point, found by searching the whole surface.
    fn locate(&self, point: DVec3) -> DVec2;
}

/// Each axis and normal has unit length.
#[derive(Debug)]
pub(crate) enum Surface {
    Plane {
        origin: DVec3,
        normal: DVec3,
    },
    Cylinder {
        origin: DVec3,
        axis: DVec3,
        radius: f64,
    },
    /// The axis points from the apex into the cone.
    Cone {
        apex: DVec3,
        axis: DVec3,
        half_angle: f64,
    },
    Sphere {
        center: DVec3,
        radius: f64,
    },
    /// If the tube passes through the axis, a negative `major` radius chooses the inner, lemon-shaped part.
    Torus {
        center: DVec3,
        axis: DVec3,
        major: f64,
        minor: f64,
    },
    Free(Box<dyn FreeSurface>),
}

/// The point of a surface whose normal passes through a given point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Foot {
    pub point: DVec3,
    /// It has unit length, and on a round surface points away from the centre or axis.
    pub normal: DVec3,
    /// The parameters, on a free surface.
    pub uv: DVec2,
}

/// A place near the wanted foot. It decides where several feet are equally near, as on a cylinder's axis.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hint {
    pub point: DVec3,
    pub uv: DVec2,
}

impl Foot {
    /// How far a point lies above the surface, on the normal's side.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }
}

impl Surface {
    pub fn kind(&self) -> FeatureKind {
        match self {
            Self::Plane { .. } => FeatureKind::Plane,
            Self::Cylinder { .. } => FeatureKind::Cylinder,
            Self::Cone { .. } => FeatureKind::Cone,
            Self::Sphere { .. } => FeatureKind::Sphere,
            Self::Torus { .. } => FeatureKind::Torus,
            Self::Free(_) => FeatureKind::Other,
        }
    }

    /// A point on the axis of a cylinder, cone or torus, and the axis's direction.
    pub fn axis(&self) -> Option<(DVec3, DVec3)> {
        match *self {
            Self::Cylinder {
                origin: point, axis, ..
            }
            | Self::Cone { apex: point, axis, .. }
            | Self::Torus {
                center: point, axis, ..
            } => Some((point, axis)),
            Self::Plane { .. } | Self::Sphere { .. } | Self::Free(_) => None,
        }
    }

    pub(super) fn foot(&self, point: DVec3, hint: &Hint) -> Foot {
        // The unit vector from a line to the point. With a zero axis, it is from the line's origin.
        let away_from = |origin: DVec3, axis: DVec3| {
            let across = |point: DVec3| (point - origin) - axis * axis.dot(point - origin);
            let is_on_line = across(point).length() <= 4.0 * f64::EPSILON * (point.length() + origin.length());
            across(if is_on_line { hint.point } else { point }).normalize_or_zero()
        };
        let (point, normal) = match *self {
            Self::Plane { origin, normal } => (point - normal * normal.dot(point - origin), normal),
            Self::Cylinder { origin, axis, radius } => {
                let normal = away_from(origin, axis);
                (origin + axis * axis.dot(point - origin) + normal * radius, normal)
            }
            Self::Cone { apex, axis, half_angle } => {
                let (sin, cos) = half_angle.sin_cos();
                let radial = away_from(apex, axis);
                let slant = axis * cos + radial * sin;
                (
                    apex + slant * slant.dot(point - apex).max(0.0),
                    radial * cos - axis * sin,
                )
            }
            Self::Sphere { center, radius } => {
                let normal = away_from(center, DVec3::ZERO);
                (center + normal * radius, normal)
            }
            Self::Torus {
                center,
                axis,
                major,
                minor,
            } => {
                let on_ring = center + away_from(center, axis) * major;
                let normal = away_from(on_ring, DVec3::ZERO);
                (on_ring + normal * minor, normal)
            }
            Self::Free(ref surface) => return surface.foot(point, hint.uv),
        };
        Foot {
            point,
            normal,
            uv: DVec2::ZERO,
        }
    }
}
