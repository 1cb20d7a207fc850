//! OpenCV's model of lens distortion, and its inverse.
//!
//! Both work on *normalised* positions: offsets from the principal point, in focal lengths.

use glam::{DMat2, DVec2};

use crate::error::{Result, ensure};

/// The widest ray that a lens is followed to, as the tangent of its angle from the axis: 89.99°.
const WIDEST: f64 = 1e4;
/// The fold is looked for from this radius outwards, in steps of `FOLD_STEP` times the radius.
const FIRST_RADIUS: f64 = 1e-3;
const FOLD_STEP: f64 = 1.002;
/// A ray counts as landing on a position if it is this close, as a fraction of the position's size. That is a few thousand
/// roundings, which a rational model with large, cancelling terms needs.
const LANDED: f64 = 1e-12;
/// Newton's method needs about five steps, and some tens beside the fold.
const MAX_STEPS: usize = 64;
/// A step that does not help is halved at most this often.
const MAX_HALVINGS: i32 = 24;

/// OpenCV's radial and tangential lens distortion. By default there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Distortion([f64; 8]);

impl Distortion {
    /// The coefficients' names, in OpenCV's order.
    pub(crate) const NAMES: [&str; 8] = ["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"];

    /// Takes OpenCV's list: `k1, k2, p1, p2`, then optionally `k3`, then optionally `k4, k5, k6`.
    ///
    /// # Errors
    /// If the list has a length that OpenCV does not use, a term is not finite, or a thin prism or tilt term is not zero.
    pub fn new(coefficients: &[f64]) -> Result<Self> {
        ensure!(
            [0, 4, 5, 8, 12, 14].contains(&coefficients.len()),
            "distortion has 4, 5 or 8 coefficients, in OpenCV's order, and not {}",
            coefficients.len()
        );
        ensure!(
            coefficients.iter().all(|term| term.is_finite()),
            "distortion coefficients must be finite"
        );
        let mut terms = [0.0; 8];
        let (known, further) = coefficients.split_at(coefficients.len().min(terms.len()));
        ensure!(
            further.iter().all(|&term| term == 0.0),
            "thin prism and tilt distortion (s1 to s4, tau_x and tau_y) are not supported"
        );
        terms[..known.len()].copy_from_slice(known);
        Ok(Self(terms))
    }

    /// The coefficients in OpenCV's order: `k1, k2, p1, p2, k3, k4, k5, k6`.
    pub fn coefficients(&self) -> [f64; 8] {
        self.0
    }

    /// The coefficients that are not zero, with their names.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&'static str, f64)> {
        Self::NAMES.into_iter().zip(self.0).filter(|&(_, term)| term != 0.0)
    }

    /// The radial factor at a squared radius, and its derivative by that. `None` beyond a pole.
    fn radial(&self, squared: f64) -> Option<(f64, f64)> {
        let [k1, k2, _, _, k3, k4, k5, k6] = self.0;
        let cubic = |a: f64, b: f64, c: f64| {
            let value = 1.0 + squared * (a + squared * (b + squared * c));
            let slope = a + squared * (2.0 * b + squared * 3.0 * c);
            (value, slope)
        };
        let (above, above_slope) = cubic(k1, k2, k3);
        let (below, below_slope) = cubic(k4, k5, k6);
        let factor = above / below;
        (below > 0.0).then_some((factor, (above_slope - factor * below_slope) / below))
    }

    /// The radius up to which a wider ray lands further out. Beyond it the polynomial folds back into the image, as no
    /// real lens does.
    fn fold(&self) -> f64 {
        let grows = |radius: f64| {
            let squared = radius * radius;
            self.radial(squared)
                .is_some_and(|(factor, slope)| factor + 2.0 * squared * slope > 0.0)
        };
        let mut inside = 0.0;
        let mut outside = FIRST_RADIUS;
        while outside < WIDEST && grows(outside) {
            inside = outside;
            outside *= FOLD_STEP;
        }
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = f64::midpoint(inside, outside);
            if grows(middle) {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        inside
    }
}

/// A distortion, as a view applies it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Warp {
    pub distortion: Distortion,
    /// The focal lengths, in pixels.
    focal: DVec2,
    fold: f64,
}

/// Where a ray lands, and how that place moves with the ray.
struct Landing {
    place: DVec2,
    jacobian: DMat2,
}

impl Warp {
    /// `None` if there is no distortion.
    pub fn new(distortion: Distortion, focal: DVec2) -> Option<Self> {
        distortion.terms().next()?;
        Some(Self {
            distortion,
            focal,
            fold: distortion.fold(),
        })
    }

    /// Where the lens puts what a pinhole would show at `offset` pixels from the principal point. `None` beyond the fold.
    pub fn apply(&self, offset: DVec2) -> Option<DVec2> {
        Some(self.land(offset / self.focal)?.place * self.focal)
    }

    /// The inverse of [`apply`](Self::apply), by a damped Newton's method. `None` if no ray lands there.
    pub fn invert(&self, offset: DVec2) -> Option<DVec2> {
        let target = offset / self.focal;
        let mut ray = DVec2::ZERO;
        let mut landing = self.land(ray)?;
        for _ in 0..MAX_STEPS {
            let miss = landing.place.distance(target);
            if miss <= f64::EPSILON * target.length() {
                break;
            }
            let step = landing.jacobian.inverse() * (target - landing.place);
            let mut tries = (0..MAX_HALVINGS).map(|halvings| ray + step * 0.5f64.powi(halvings));
            let improves =
                |next| Some(next).zip(self.land(next).filter(|landing| landing.place.distance(target) < miss));
            let Some(better) = tries.find_map(improves) else { break };
            (ray, landing) = better;
        }
        (landing.place.distance(target) <= LANDED * target.length()).then_some(ray * self.focal)
    }

    fn land(&self, ray: DVec2) -> Option<Landing> {
        let [_, _, p1, p2, ..] = self.distortion.0;
        let DVec2 { x, y } = ray;
        let squared = ray.length_squared();
        let (factor, slope) = self.distortion.radial(squared)?;
        let tangential = DVec2::new(
            2.0 * p1 * x * y + p2 * (squared + 2.0 * x * x),
            p1 * (squared + 2.0 * y * y) + 2.0 * p2 * x * y,
        );
        let mixed = 2.0 * (x * y * slope + p1 * x + p2 * y);
        let jacobian = DMat2::from_cols(
            DVec2::new(factor + 2.0 * (x * x * slope + p1 * y + 3.0 * p2 * x), mixed),
            DVec2::new(mixed, factor + 2.0 * (y * y * slope + 3.0 * p1 * y + p2 * x)),
        );
        let is_unfolded = squared <= self.fold * self.fold && jacobian.determinant() > 0.0;
        is_unfolded.then_some(Landing {
            place: ray * factor + tangential,
            jacobian,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warp(coefficients: &[f64]) -> Warp {
        Warp::new(Distortion::new(coefficients).unwrap(), DVec2::ONE).unwrap()
    }

    #[test]
    fn the_inverse_finds_every_ray_again() {
        let lenses = [
            warp(&[-0.25, 0.08, 0.002, -0.001, -0.01]),
            warp(&[0.4, 0.3, -0.01, 0.02]),
            warp(&[5.1, 3.2, 1e-4, -2e-4, 0.16, 5.4, 4.9, 0.86]),
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for lens in lenses {
            for _ in 0..10_000 {
                let ray = DVec2::from_angle(7.0 * rng.f64()) * rng.f64() * (0.9 * lens.fold).min(3.0);
                let found = lens.invert(lens.apply(ray).unwrap()).unwrap();
                assert!(found.distance(ray) < 1e-10, "{ray} came back as {found}");
            }
        }
    }

    #[test]
    fn nothing_lands_beyond_the_fold() {
        // r − r³ is greatest at 1/√3, where it is 0.3849.
        let lens = warp(&[-1.0, 0.0, 0.0, 0.0]);
        assert!((lens.fold - 3f64.sqrt().recip()).abs() < 1e-15);
        assert!(lens.invert(DVec2::X * 0.3848).is_some());
        assert_eq!(lens.invert(DVec2::X * 0.385), None);
        assert_eq!(lens.apply(DVec2::X), None);
    }
}
