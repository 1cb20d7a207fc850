//! The curves of a solid's edges.

use std::fmt::Debug;

use glam::DVec3;

/// A curve that is known only by its parameter, such as a spline or an ellipse.
pub(crate) trait FreeCurve: Debug + Send + Sync {
    /// The point at a parameter, and the derivative there.
    fn at(&self, t: f64) -> [DVec3; 2];
}

#[derive(Debug)]
pub(crate) enum Curve {
    /// origin + t · step
    Line {
        origin: DVec3,
        step: DVec3,
    },
    /// center + cos t · x + sin t · y, where x and y are radii at right angles.
    Circle {
        center: DVec3,
        x: DVec3,
        y: DVec3,
    },
    Free(Box<dyn FreeCurve>),
}

impl Curve {
    /// The point at a parameter, and the derivative there.
    pub fn at(&self, t: f64) -> [DVec3; 2] {
        match *self {
            Self::Line { origin, step } => [origin + step * t, step],
            Self::Circle { center, x, y } => {
                let (sin, cos) = t.sin_cos();
                [center + x * cos + y * sin, y * cos - x * sin]
            }
            Self::Free(ref curve) => curve.at(t),
        }
    }
}

/// A curve between two vertices. The two faces that meet there share it.
#[derive(Debug)]
pub(crate) struct Edge {
    pub curve: Curve,
    pub ends: [DVec3; 2],
    /// How far the curve misses its ends, as files allow it to.
    pub gap: f64,
}

impl Edge {
    pub fn straight([from, to]: [DVec3; 2]) -> Self {
        Self {
            curve: Curve::Line {
                origin: from,
                step: to - from,
            },
            ends: [from, to],
            gap: 0.0,
        }
    }
}
