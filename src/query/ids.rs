//! An id image in host memory: which object and primitive the GPU drew at each pixel, and at what depth.
//!
//! An `IdImage` borrows texels that were read back, and carries the view and the precision that are needed to interpret
//! them.

use std::collections::BTreeSet;

use glam::UVec2;

use crate::error::{Error, Result, ensure};
use crate::geometry::{PixelRect, Precision, Region, View};

/// One pixel of an `R32G32B32A32_UINT` id attachment. All zero is the background.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Texel {
    /// The object's id, from 1 up to and including `u32::MAX`.
    pub object: u32,
    /// The primitive's index, all 32 bits of it.
    pub primitive: u32,
    /// The fragment's depth, whose bits the shader wrote.
    pub depth: f32,
    /// 0 if `primitive` is not known; otherwise any other value.
    pub has_primitive: u32,
}

/// A region of an id image, with the view that it was drawn with.
#[derive(Debug, Clone, Copy)]
pub struct IdImage<'a> {
    pub(crate) texels: &'a [Texel],
    /// The distance from one row to the next, in texels.
    pub(crate) stride: usize,
    pub(crate) rect: PixelRect,
    pub(crate) view: &'a View,
    pub(crate) precision: Precision,
}

impl<'a> IdImage<'a> {
    /// Wraps texels that were read back by other means than a [`Readback`](crate::Readback), row by row.
    ///
    /// # Errors
    /// Unless there is one texel for each pixel of `rect`.
    pub fn new(texels: &'a [Texel], rect: PixelRect, view: &'a View, precision: Precision) -> Result<Self> {
        view.require_pinhole("the ID buffer")?;
        ensure!(
            texels.len() == rect.area(),
            "{} texels don't fill a region of {} pixels",
            texels.len(),
            rect.area()
        );
        Ok(Self {
            texels,
            stride: rect.size().x as usize,
            rect,
            view,
            precision,
        })
    }

    /// Wraps the bytes of a mapped buffer of texels, whose rows are `bytes_per_row` apart. For example, wgpu pads each
    /// row to a multiple of 256 bytes.
    ///
    /// # Errors
    /// If `bytes_per_row` is not a whole number of texels, the rows are too short or too few for `rect`, or `bytes` is
    /// not aligned to four bytes.
    pub fn from_bytes(
        bytes: &'a [u8],
        bytes_per_row: usize,
        rect: PixelRect,
        view: &'a View,
        precision: Precision,
    ) -> Result<Self> {
        const TEXEL: usize = size_of::<Texel>();
        view.require_pinhole("the ID buffer")?;
        let [width, height] = rect.size().to_array().map(|side| side as usize);
        let stride = bytes_per_row / TEXEL;
        ensure!(
            bytes_per_row.is_multiple_of(TEXEL) && stride >= width,
            "a row of {bytes_per_row} bytes must be {width} or more whole texels, of {TEXEL} bytes each"
        );
        // The last row needs no padding.
        let count = stride.saturating_mul(height).saturating_sub(stride - width);
        ensure!(
            bytes.len() / TEXEL >= count,
            "{} bytes don't fill {height} rows of {bytes_per_row}",
            bytes.len()
        );
        let texels = bytemuck::try_cast_slice(&bytes[..count * TEXEL]);
        Ok(Self {
            texels: texels.map_err(|_| Error::invalid("the texels' bytes must be aligned to four"))?,
            stride,
            rect,
            view,
            precision,
        })
    }

    /// The rectangle of pixels that this image holds.
    pub fn rect(&self) -> PixelRect {
        self.rect
    }

    /// The view that the image was drawn with.
    pub fn view(&self) -> &'a View {
        self.view
    }

    /// A pixel's texel, or `None` if the pixel is not in the region.
    #[inline]
    pub fn texel(&self, pixel: impl Into<UVec2>) -> Option<Texel> {
        let pixel = pixel.into();
        if !self.rect.contains(pixel) {
            return None;
        }
        let at = pixel - self.rect.min;
        Some(self.texels[at.y as usize * self.stride + at.x as usize])
    }

    /// The covered pixel that is nearest to `pixel`, within `radius` pixels.
    pub fn nearest(&self, pixel: impl Into<UVec2>, radius: f64) -> Option<UVec2> {
        let nearest_first = self.rect.disc(pixel.into(), radius);
        nearest_first.into_iter().find(|&pixel| self.covered(pixel).is_some())
    }

    /// The object ids that have a pixel in a region, in ascending order.
    pub fn objects_in(&self, region: &Region) -> Vec<u32> {
        let texels = region.pixels(&self.rect).filter_map(|pixel| self.covered(pixel));
        let objects: BTreeSet<_> = texels.map(|texel| texel.object).collect();
        objects.into_iter().collect()
    }

    /// A pixel's texel, unless it is the background or not in the region.
    #[inline]
    pub(crate) fn covered(&self, pixel: UVec2) -> Option<Texel> {
        self.texel(pixel).filter(|texel| texel.object != 0)
    }
}
