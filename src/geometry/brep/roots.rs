//! Where a ray meets a surface: by formula on a plane, a cylinder or a sphere, and by search on the others.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::surface::{Hint, Surface};
use crate::geometry::Ray;

/// No search takes more steps than this. Most take about six.
const MAX_STEPS: usize = 64;

type Roots = ArrayVec<f64, 2>;

/// A surface as seen from one place on a ray.
#[derive(Clone, Copy)]
struct Sounding {
    t: f64,
    height: f64,
    /// The height's derivative along the ray.
    slope: f64,
}

impl Surface {
    /// The parameters at which a ray's line meets the surface. A search looks only in `span`, which must be so short that
    /// the surface bends one way along it.
    pub(super) fn roots(&self, ray: &Ray, hint: &Hint, span: impl FnOnce() -> Option<[f64; 2]>) -> Roots {
        match *self {
            Self::Plane { origin, normal } => ray.meets_plane(origin, normal).into_iter().collect(),
            Self::Sphere { center, radius } => at_distance(ray.origin - center, ray.direction, radius),
            Self::Cylinder { origin, axis, radius } => {
                let [start, step] =
                    [ray.origin - origin, ray.direction].map(|vector| vector.reject_from_normalized(axis));
                at_distance(start, step, radius)
            }
            Self::Cone { .. } | Self::Torus { .. } | Self::Free(_) => {
                span().map(|span| self.search(ray, *hint, span)).unwrap_or_default()
            }
        }
    }

    fn search(&self, ray: &Ray, mut hint: Hint, span: [f64; 2]) -> Roots {
        let mut sound = |t: f64| {
            let foot = self.foot(ray.at(t), &hint);
            hint.uv = foot.uv;
            Sounding {
                t,
                height: foot.height(ray.at(t)),
                slope: foot.normal.dot(ray.direction),
            }
        };
        let [start, end] = span.map(&mut sound);
        let mut brackets = ArrayVec::<_, 2>::new();
        if (start.height > 0.0) != (end.height > 0.0) {
            brackets.push([start, end]);
        } else if let Some(beyond) = dip_between(start, end, &mut sound) {
            brackets.extend([[start, beyond], [beyond, end]]);
        }
        let root = |ends: [Sounding; 2]| root_between(ends.map(|end| [end.t, end.height]), |t| sound(t).height);
        brackets.into_iter().map(root).collect()
    }
}

/// The parameters at which start + t · step has the length `radius`.
fn at_distance(start: DVec3, step: DVec3, radius: f64) -> Roots {
    let middle = -start.dot(step) / step.length_squared();
    let passing = (start + step * middle).length();
    let half = ((radius - passing) * (radius + passing)).sqrt() / step.length();
    [middle - half, middle + half]
        .into_iter()
        .filter(|t| t.is_finite())
        .collect()
}

/// For two places on one side of the surface: a place between them on the other side, if the ray dips through it.
fn dip_between(mut start: Sounding, mut end: Sounding, sound: &mut impl FnMut(f64) -> Sounding) -> Option<Sounding> {
    let side = if start.height > 0.0 { 1.0 } else { -1.0 };
    if start.slope * side >= 0.0 || end.slope * side <= 0.0 {
        return None;
    }
    for _ in 0..MAX_STEPS {
        // The height lies beyond both its tangents, so it can't cross zero unless they do before they meet.
        let length = end.t - start.t;
        let meeting = (end.height - start.height - end.slope * length) / (start.slope - end.slope);
        if (0.0..=length).contains(&meeting) && (start.height + start.slope * meeting) * side > 0.0 {
            return None;
        }
        let share = start.slope / (start.slope - end.slope);
        let between = sound(start.t + length * share.clamp(0.1, 0.9));
        if between.height * side < 0.0 {
            return Some(between);
        }
        *(if between.slope * side < 0.0 {
            &mut start
        } else {
            &mut end
        }) = between;
    }
    None
}

/// The zero of a function between two `[argument, value]` pairs whose values differ in sign, by the Illinois method.
pub(crate) fn root_between([mut old, mut new]: [[f64; 2]; 2], mut function: impl FnMut(f64) -> f64) -> f64 {
    let resolution = 2.0 * f64::EPSILON * old[0].abs().max(new[0].abs());
    for _ in 0..MAX_STEPS {
        let step = new[1] * (old[0] - new[0]) / (new[1] - old[1]);
        if step.abs() <= resolution || !step.is_finite() {
            break;
        }
        let next = [new[0] + step, function(new[0] + step)];
        if (next[1] > 0.0) == (new[1] > 0.0) {
            old[1] /= 2.0;
        } else {
            old = new;
        }
        new = next;
    }
    new[0]
}
