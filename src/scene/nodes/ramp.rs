//! Colours for the values of a cloud's points.

use glam::Vec3;

/// In sRGB, from low values to high. Its brightness rises steadily, so it also works in greyscale.
const RISING: &[[f32; 3]] = &[
    [70.0, 50.0, 140.0],
    [50.0, 110.0, 190.0],
    [40.0, 170.0, 170.0],
    [110.0, 205.0, 100.0],
    [225.0, 220.0, 70.0],
    [255.0, 245.0, 200.0],
];
/// In sRGB: blue below zero, pale at zero and red above.
const SIGNED: &[[f32; 3]] = &[
    [40.0, 80.0, 210.0],
    [110.0, 175.0, 235.0],
    [232.0, 234.0, 228.0],
    [245.0, 160.0, 90.0],
    [215.0, 40.0, 45.0],
];
pub(crate) const NO_VALUE: [u8; 4] = [120, 120, 120, 255];
/// The fraction of points ignored at each end when the ramp's range is chosen, so that a few outliers don't stretch it.
const STRAYS: f64 = 0.01;
const RANGE_SAMPLES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ramp {
    /// The values at its two ends. Values beyond them get the end's colour.
    pub range: [f64; 2],
    stops: &'static [[f32; 3]],
}

impl Ramp {
    /// A ramp that spans the values of `count` points.
    pub fn over(count: u32, value: impl Fn(u32) -> f64) -> Self {
        let sample = (0..count).step_by(count as usize / RANGE_SAMPLES + 1).map(value);
        let mut sample: Vec<f64> = sample.filter(|value| value.is_finite()).collect();
        sample.sort_by(f64::total_cmp);
        let strays = (sample.len() as f64 * STRAYS) as usize;
        let ends = [sample.get(strays), sample.iter().nth_back(strays)];
        Self {
            range: ends.map(|end| end.copied().unwrap_or_default()),
            stops: RISING,
        }
    }

    /// If it has negative values: a ramp for the same values that has zero in its middle.
    pub fn about_zero(self) -> Self {
        let [low, high] = self.range;
        if low >= 0.0 {
            return self;
        }
        let reach = high.max(-low);
        Self {
            range: [-reach, reach],
            stops: SIGNED,
        }
    }

    pub fn color(&self, value: f64) -> [u8; 4] {
        if !value.is_finite() {
            return NO_VALUE;
        }
        let [low, high] = self.range;
        let share = ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let place = share as f32 * (self.stops.len() - 1) as f32;
        let step = (place as usize).min(self.stops.len() - 2);
        let color = Vec3::from(self.stops[step]).lerp(self.stops[step + 1].into(), place - step as f32);
        color.extend(255.0).to_array().map(|part| part as u8)
    }
}
