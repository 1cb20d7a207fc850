//! Textures, and reading their alpha on the CPU as the GPU's sampler does.
//!
//! The ray cast needs this to pass through the same cut-outs that the GPU discards.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2, Vec4};

use super::linear_from_srgb;
use crate::geometry::PixelRect;

/// The search radius, in texels, at which [`Texture::alpha_range`] stops reading texels and returns the whole range 0
/// to 1.
const MAX_SEARCH_RADIUS: f64 = 16.0;

/// How a texture is sampled outside its borders: the sampler's address mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Wrap {
    /// Wraps a texel coordinate into `0..size`.
    #[inline(always)]
    fn apply(self, at: i64, size: i64) -> i64 {
        match self {
            Self::Repeat => at.rem_euclid(size),
            Self::Clamp => at.clamp(0, size - 1),
            Self::Mirror => {
                let period = 2 * size;
                let within = at.rem_euclid(period);
                within.min(period - 1 - within)
            }
        }
    }
}

/// sRGB texels with linear alpha, row by row from the top.
#[derive(Debug)]
pub(crate) struct Bitmap {
    pub size: UVec2,
    /// Four bytes per texel: red, green, blue and alpha.
    pub texels: Vec<u8>,
}

impl Bitmap {
    /// Downsamples the bitmap to half its size, rounded up. Each new texel is the mean of four.
    pub fn halved(&self) -> Self {
        let size = self.size.map(|side| side.div_ceil(2));
        let channel_at = |place: UVec2, channel: usize| {
            let place = place.min(self.size - 1);
            let texel = place.y as usize * self.size.x as usize + place.x as usize;
            u16::from(self.texels[4 * texel + channel])
        };
        let mut texels = Vec::with_capacity(4 * size.x as usize * size.y as usize);
        for place in PixelRect::of_size(size).pixels() {
            for channel in 0..4 {
                let square =
                    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| channel_at(2 * place + step, channel));
                texels.push(square.iter().sum::<u16>().div_ceil(4) as u8);
            }
        }
        Self { size, texels }
    }
}

/// A bitmap, and how it is sampled.
#[derive(Debug, Clone)]
pub(crate) struct Texture {
    pub bitmap: Arc<Bitmap>,
    /// The wrap modes for U and for V.
    pub wrap: [Wrap; 2],
    /// Whether to sample the nearest texel, rather than filter bilinearly.
    pub nearest: bool,
    /// The transform that is applied to a mesh's UVs before sampling.
    pub transform: DAffine2,
}

/// The least and greatest alpha in some area.
#[derive(Debug, Clone, Copy)]
pub(crate) struct AlphaRange {
    pub low: f64,
    pub high: f64,
}

impl Texture {
    /// Converts a mesh's UV to a position in texels.
    pub fn locate(&self, uv: DVec2) -> DVec2 {
        self.transform.transform_point2(uv) * self.bitmap.size.as_dvec2()
    }

    /// Samples alpha at a position in texels, from mip level 0. The GPU's alpha test also reads level 0, at any
    /// distance.
    pub fn alpha(&self, at: DVec2) -> f64 {
        if self.nearest {
            return self.texel_alpha(at.x.floor(), at.y.floor());
        }
        // Bilinear, between the centres of four texels.
        let first = (at - 0.5).floor();
        let share = (at - 0.5).fract_gl();
        let row = |y| self.texel_alpha(first.x, y) * (1.0 - share.x) + self.texel_alpha(first.x + 1.0, y) * share.x;
        row(first.y) * (1.0 - share.y) + row(first.y + 1.0) * share.y
    }

    /// Samples the linear colour and alpha at a position in texels, from mip level 0.
    pub fn color(&self, at: DVec2) -> Vec4 {
        let texel = |place: DVec2| {
            let color = Vec4::from(self.texel(place.x, place.y).map(f32::from)) / 255.0;
            color.truncate().map(linear_from_srgb).extend(color.w)
        };
        if self.nearest {
            return texel(at.floor());
        }
        let first = (at - 0.5).floor();
        let share = (at - 0.5).fract_gl().as_vec2();
        let row = |left: DVec2| texel(left).lerp(texel(left + DVec2::X), share.x);
        row(first).lerp(row(first + DVec2::Y), share.y)
    }

    /// Bounds on the sampled alpha within `radius` texels of `at`.
    pub fn alpha_range(&self, at: DVec2, radius: DVec2) -> AlphaRange {
        if !radius.cmplt(DVec2::splat(MAX_SEARCH_RADIUS)).all() {
            return AlphaRange { low: 0.0, high: 1.0 };
        }
        let filter_radius = if self.nearest { 0.0 } else { 0.5 };
        let texels = self.texel_range(at, radius + filter_radius);
        if self.nearest {
            return texels;
        }
        // Between texel centres, alpha changes by at most `high − low` per texel on each axis.
        let change = (texels.high - texels.low) * radius.element_sum();
        let middle = self.alpha(at);
        AlphaRange {
            low: texels.low.max(middle - change),
            high: texels.high.min(middle + change),
        }
    }

    /// The least and greatest unfiltered alpha of the texels within `radius` of `at`.
    fn texel_range(&self, at: DVec2, radius: DVec2) -> AlphaRange {
        let first = (at - radius).floor();
        let last = (at + radius).floor();
        let steps = (last - first).as_uvec2();
        let mut range = AlphaRange { low: 1.0, high: 0.0 };
        for y in 0..=steps.y {
            for x in 0..=steps.x {
                let alpha = self.texel_alpha(first.x + f64::from(x), first.y + f64::from(y));
                range.low = range.low.min(alpha);
                range.high = range.high.max(alpha);
            }
        }
        range
    }

    fn texel_alpha(&self, x: f64, y: f64) -> f64 {
        f64::from(self.texel(x, y)[3]) / 255.0
    }

    /// One texel. `x` and `y` are whole numbers, and are wrapped if they lie outside the bitmap.
    fn texel(&self, x: f64, y: f64) -> [u8; 4] {
        let width = i64::from(self.bitmap.size.x);
        let height = i64::from(self.bitmap.size.y);
        let [wrap_u, wrap_v] = self.wrap;
        let column = wrap_u.apply(x as i64, width);
        let row = wrap_v.apply(y as i64, height);
        let index = (row * width + column) as usize;
        self.bitmap.texels.as_chunks().0[index]
    }
}
