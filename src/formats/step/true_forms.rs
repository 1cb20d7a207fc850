//! The crate's surfaces and curves as truepick's own. `unit` is the length of the model's unit in millimetres.

use glam::{DVec2, DVec3};
use stepmesh::internals as theirs;

use crate::geometry::brep::{Curve, Edge, Foot, FreeCurve, FreeSurface, Surface};

/// A cone that is nearer to a cylinder than this many radians has its apex too far away to compute with.
const LEAST_TAPER: f64 = 1e-6;

/// A surface or a curve in millimetres, which answers in the model's unit.
#[derive(Debug)]
struct Scaled<T> {
    form: T,
    unit: f64,
}

pub(super) fn surface(form: theirs::Surface, unit: f64) -> Surface {
    let axes = |frame: &theirs::Frame| (DVec3::from(frame.origin) / unit, DVec3::from(frame.z));
    match &form {
        theirs::Surface::Plane(frame) => {
            let (origin, normal) = axes(frame);
            Surface::Plane { origin, normal }
        }
        theirs::Surface::Cylinder { frame, r } => {
            let (origin, axis) = axes(frame);
            Surface::Cylinder {
                origin,
                axis,
                radius: r / unit,
            }
        }
        theirs::Surface::Cone { frame, r, half_angle } if half_angle.abs() > LEAST_TAPER => {
            let (origin, axis) = axes(frame);
            Surface::Cone {
                apex: origin - axis * (r / unit / half_angle.tan()),
                axis: axis * half_angle.signum(),
                half_angle: half_angle.abs(),
            }
        }
        theirs::Surface::Sphere { frame, r } => Surface::Sphere {
            center: axes(frame).0,
            radius: r / unit,
        },
        theirs::Surface::Torus { frame, major, minor } => {
            let (center, axis) = axes(frame);
            Surface::Torus {
                center,
                axis,
                major: major / unit,
                minor: minor / unit,
            }
        }
        _ => Surface::Free(Box::new(Scaled { form, unit })),
    }
}

/// `range` has the curve's parameters at the edge's start and end.
pub(super) fn edge(edge: theirs::Edge, range: [f64; 2], unit: f64) -> Edge {
    let scaled = |point: [f64; 3]| DVec3::from(point) / unit;
    let curve = match edge.curve {
        theirs::Curve::Line { origin, dir } => Curve::Line {
            origin: scaled(origin),
            step: scaled(dir),
        },
        theirs::Curve::Circle { frame, r } => Curve::Circle {
            center: scaled(frame.origin),
            x: DVec3::from(frame.x) * (r / unit),
            y: DVec3::from(frame.y) * (r / unit),
        },
        form => Curve::Free(Box::new(Scaled { form, unit })),
    };
    let ends = [edge.start, edge.end].map(scaled);
    let gaps = [0, 1].map(|end| curve.at(range[end])[0].distance(ends[end]));
    Edge {
        curve,
        ends,
        gap: gaps[0].max(gaps[1]),
    }
}

impl FreeSurface for Scaled<theirs::Surface> {
    fn foot(&self, point: DVec3, start: DVec2) -> Foot {
        let (u, v) = self
            .form
            .foot((point * self.unit).into(), start.into())
            .unwrap_or(start.into());
        Foot {
            point: DVec3::from(self.form.point(u, v)) / self.unit,
            normal: self.form.normal(u, v).into(),
            uv: DVec2::new(u, v),
        }
    }

    fn locate(&self, point: DVec3) -> DVec2 {
        self.form
            .project((point * self.unit).into(), None)
            .unwrap_or_default()
            .into()
    }
}

impl FreeCurve for Scaled<theirs::Curve> {
    fn at(&self, t: f64) -> [DVec3; 2] {
        let (point, derivative) = self.form.derivs(t);
        [point, derivative].map(|vector| DVec3::from(vector) / self.unit)
    }
}
