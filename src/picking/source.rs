//! The images that a host draws its ids into: how they are copied, and how the copy becomes texels.

use arrayvec::ArrayVec;
use ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageLayout as Layout};

use crate::error::{Error, Result};
use crate::geometry::{PixelRect, Precision};
use crate::gpu::{Download, LayoutChange};
use crate::query::Texel;

/// The images that a host renderer drew its ids into. Give each with its current layout, which is restored after the
/// copy. The images must be single-sample, and have `TRANSFER_SRC` among their usage flags.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    ids: HostImage,
    depth: Option<HostImage>,
    /// The format of the depth buffer that the id pass tested against, even if that image is not read back.
    depth_format: Format,
}

impl Source {
    /// An `R32G32B32A32_UINT` image of [`Texel`]s.
    pub fn texels(image: vk::Image, layout: Layout) -> Self {
        Self {
            ids: HostImage {
                image,
                layout,
                format: Format::R32G32B32A32_UINT,
            },
            depth: None,
            depth_format: Format::D32_SFLOAT,
        }
    }

    /// An `R32_UINT` image of object ids, with 0 for the background, and the depth image that was drawn with it.
    pub fn ids_and_depth(ids: (vk::Image, Layout), depth: (vk::Image, Layout), depth_format: Format) -> Self {
        let (id_image, id_layout) = ids;
        let (depth_image, depth_layout) = depth;
        Self {
            ids: HostImage {
                image: id_image,
                layout: id_layout,
                format: Format::R32_UINT,
            },
            depth: Some(HostImage {
                image: depth_image,
                layout: depth_layout,
                format: depth_format,
            }),
            depth_format,
        }
    }

    /// Sets the format of the depth buffer that the id pass tested against, if it is not `D32_SFLOAT`. With a less
    /// precise format, more surfaces count as being at the same depth.
    #[must_use]
    pub fn tested_with(self, depth_format: Format) -> Self {
        Self { depth_format, ..self }
    }

    pub(super) fn encoding(&self) -> Result<Encoding> {
        match self.depth {
            Some(depth) => Ok(Encoding::IdsThenDepths(DepthEncoding::of(depth.format)?)),
            None => Ok(Encoding::Texels),
        }
    }

    pub(super) fn precision(&self, sub_pixel_bits: u32) -> Result<Precision> {
        let precision = Precision::new(sub_pixel_bits);
        Ok(match DepthEncoding::of(self.depth_format)? {
            DepthEncoding::Float => precision,
            DepthEncoding::Unorm24 => precision.with_depth_bits(24),
            DepthEncoding::Unorm16 => precision.with_depth_bits(16),
        })
    }

    /// The layout changes that take the source's images to the transfer-source layout.
    pub(super) fn changes_for_copying(&self) -> ArrayVec<LayoutChange, 2> {
        let mut changes = ArrayVec::new();
        changes.push(self.ids.change_for_copying());
        if let Some(depth) = &self.depth {
            changes.push(depth.change_for_copying());
        }
        changes
    }

    /// The copies that write a rectangle to a buffer from `offset` on, laid out as the source's [`Encoding`] says.
    pub(super) fn downloads(&self, rect: PixelRect, buffer: vk::Buffer, offset: u64) -> ArrayVec<Download, 2> {
        let ids = Download {
            image: self.ids.image,
            aspect: Aspect::COLOR,
            rect,
            buffer,
            offset,
        };
        let mut copies = ArrayVec::new();
        copies.push(ids);
        if let Some(depth) = &self.depth {
            let id_bytes = (rect.area() * size_of::<u32>()) as u64;
            copies.push(Download {
                image: depth.image,
                aspect: Aspect::DEPTH,
                offset: offset + id_bytes,
                ..ids
            });
        }
        copies
    }
}

#[derive(Debug, Clone, Copy)]
struct HostImage {
    image: vk::Image,
    layout: Layout,
    format: Format,
}

impl HostImage {
    fn change_for_copying(&self) -> LayoutChange {
        // A barrier names all of an image's aspects, though only depth is copied.
        let aspects = match self.format {
            Format::R32G32B32A32_UINT | Format::R32_UINT => Aspect::COLOR,
            Format::D32_SFLOAT_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D16_UNORM_S8_UINT => {
                Aspect::DEPTH | Aspect::STENCIL
            }
            _ => Aspect::DEPTH,
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspects)
            .level_count(1)
            .layer_count(1);
        LayoutChange {
            image: self.image,
            range,
            from: self.layout,
            to: Layout::TRANSFER_SRC_OPTIMAL,
        }
    }
}

/// How the pixels that were copied from a source are laid out in the buffer.
#[derive(Debug, Clone, Copy)]
pub(super) enum Encoding {
    Texels,
    /// All the object ids, and then all the depths.
    IdsThenDepths(DepthEncoding),
}

impl Encoding {
    /// Decodes the copied data to texels. `copied` has one `Texel` of space for each pixel, whatever the encoding.
    pub fn decode(self, copied: &[Texel]) -> Vec<Texel> {
        let Self::IdsThenDepths(encoding) = self else {
            return copied.to_vec();
        };
        let words: &[u32] = bytemuck::cast_slice(copied);
        let (objects, depths) = words.split_at(copied.len());
        let texel = |(index, &object)| Texel {
            object,
            depth: encoding.read(depths, index),
            ..Texel::default()
        };
        objects.iter().enumerate().map(texel).collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum DepthEncoding {
    Float,
    Unorm24,
    Unorm16,
}

impl DepthEncoding {
    fn of(format: Format) -> Result<Self> {
        match format {
            Format::D32_SFLOAT | Format::D32_SFLOAT_S8_UINT => Ok(Self::Float),
            Format::D24_UNORM_S8_UINT | Format::X8_D24_UNORM_PACK32 => Ok(Self::Unorm24),
            Format::D16_UNORM | Format::D16_UNORM_S8_UINT => Ok(Self::Unorm16),
            other => Err(Error::invalid(format!("{other:?} is not a depth format"))),
        }
    }

    fn read(self, depths: &[u32], index: usize) -> f32 {
        /// The mask of a 24-bit depth. The top byte of its 32-bit word is undefined.
        const MAX_24: u32 = 0xff_ffff;
        match self {
            Self::Float => f32::from_bits(depths[index]),
            Self::Unorm24 => (depths[index] & MAX_24) as f32 / MAX_24 as f32,
            Self::Unorm16 => f32::from(bytemuck::cast_slice::<_, u16>(depths)[index]) / f32::from(u16::MAX),
        }
    }
}
