//! Rectangles of pixels: an image, or the part of one that is drawn, read back or searched.

use glam::{DVec2, UVec2};

/// A rectangle of physical pixels, counted from the image's top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PixelRect {
    /// The first pixel inside.
    pub min: UVec2,
    /// One past the last pixel inside, on each axis.
    pub max: UVec2,
}

impl PixelRect {
    /// A whole image.
    pub fn of_size(size: impl Into<UVec2>) -> Self {
        Self {
            min: UVec2::ZERO,
            max: size.into(),
        }
    }

    /// The square that reaches `radius` pixels from `pixel` on every side; 0 gives that pixel alone.
    pub fn around(pixel: impl Into<UVec2>, radius: u32) -> Self {
        let pixel = pixel.into();
        let radius = UVec2::splat(radius);
        Self {
            min: pixel.saturating_sub(radius),
            max: pixel.saturating_add(radius).saturating_add(UVec2::ONE),
        }
    }

    /// The pixels whose centres lie between two positions.
    pub(crate) fn covering(low: DVec2, high: DVec2) -> Self {
        Self {
            min: (low - 0.5).ceil().as_uvec2(),
            max: (high + 0.5).floor().as_uvec2(),
        }
    }

    /// Width and height.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.max.saturating_sub(self.min)
    }

    /// Whether the pixel is inside.
    #[inline]
    pub fn contains(&self, pixel: impl Into<UVec2>) -> bool {
        let pixel = pixel.into();
        pixel.cmpge(self.min).all() && pixel.cmplt(self.max).all()
    }

    /// The number of pixels in the rectangle.
    pub(crate) fn area(&self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// Row `y`, limited to the rectangle's columns.
    pub(crate) fn row(&self, y: u32) -> Self {
        Self {
            min: self.min.with_y(y),
            max: self.max.with_y(y + 1),
        }
    }

    /// The rectangle's pixels that lie within `radius` of `center`, nearest first.
    pub(crate) fn disc(&self, center: UVec2, radius: f64) -> Vec<UVec2> {
        let distance = |pixel: &UVec2| pixel.as_dvec2().distance(center.as_dvec2());
        let square = Self::around(center, radius as u32).intersection(self);
        let mut pixels: Vec<_> = square.pixels().filter(|pixel| distance(pixel) <= radius).collect();
        pixels.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        pixels
    }

    /// Every pixel, row by row.
    pub(crate) fn pixels(self) -> impl Iterator<Item = UVec2> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| UVec2::new(x, y)))
    }
}
