//! Where most of a set's primitives lie and how large they are, whatever a few outliers do.

use glam::DVec3;

use crate::geometry::Bounds;

/// Roughly how many primitives are sampled.
const SAMPLES: usize = 256;

/// A primitive is an outlier if it is this many times as far from the median point as the median primitive is.
const OUTLIER_DISTANCE: f64 = 64.0;

/// What a sample of some primitives says about them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Typical {
    /// The centre of the primitives' box, without outliers. f32 coordinates are finest near their origin, so this is
    /// the point to measure them from.
    pub center: DVec3,
    /// The median of the primitives' longest box sides.
    pub size: f64,
}

impl Typical {
    pub fn of(primitives: &[u32], bounds_of: impl Fn(u32) -> Bounds) -> Self {
        let sample = primitives.iter().step_by(primitives.len() / SAMPLES + 1);
        let boxes: Vec<Bounds> = sample.map(|&primitive| bounds_of(primitive)).collect();
        let middle = DVec3::from([0, 1, 2].map(|axis| median(&boxes, |bounds| bounds.center()[axis])));
        let reach = |bounds: &Bounds| (bounds.max - middle).max(middle - bounds.min).max_element();
        let limit = OUTLIER_DISTANCE * median(&boxes, reach);
        let inliers = boxes.iter().copied().filter(|bounds| reach(bounds) <= limit);
        Self {
            center: inliers.fold(Bounds::EMPTY, Bounds::union).center(),
            size: median(&boxes, |bounds| bounds.size().max_element()),
        }
    }
}

/// Returns 0 if there are no boxes.
fn median(boxes: &[Bounds], measure: impl Fn(&Bounds) -> f64) -> f64 {
    if boxes.is_empty() {
        return 0.0;
    }
    let mut values: Vec<f64> = boxes.iter().map(measure).collect();
    *values.select_nth_unstable_by(boxes.len() / 2, f64::total_cmp).1
}
