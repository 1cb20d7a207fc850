//! The images that passes draw into. Each is made when first needed, and reused until its size changes.

use ash::vk;
use glam::UVec2;

use super::cache::pipelines::{DEPTH, IDS};
use crate::error::Result;
use crate::gpu::{Attachment, Batch, Image};

/// An image that is made anew when its size changes.
#[derive(Default)]
pub(crate) struct Target {
    pub image: Option<Image>,
}

impl Target {
    pub fn sized(&mut self, batch: &mut Batch, size: UVec2, format: vk::Format) -> Result<Attachment> {
        let image = match self.image.take_if(|image| image.size == size) {
            Some(image) => image,
            None => Image::target(&batch.device, size, format)?,
        };
        if let Some(wrong_size) = self.image.take() {
            batch.keep(wrong_size);
        }
        Ok(self.image.insert(image).raw)
    }
}

/// An id attachment with its depth buffer.
#[derive(Default)]
pub(crate) struct IdImages {
    pub(super) ids: Target,
    pub(super) depth: Target,
}

impl IdImages {
    pub(super) fn sized(&mut self, batch: &mut Batch, size: UVec2) -> Result<[Attachment; 2]> {
        Ok([self.ids.sized(batch, size, IDS)?, self.depth.sized(batch, size, DEPTH)?])
    }

    /// Returns the id and depth images, enlarged if needed to at least `size`. They never shrink, so that regions of
    /// different sizes share one pair of images.
    pub(super) fn with_room_for(&mut self, batch: &mut Batch, size: UVec2) -> Result<[Attachment; 2]> {
        let size_so_far = self.ids.image.as_ref().map_or(UVec2::ZERO, |image| image.size);
        self.sized(batch, size.max(size_so_far))
    }

    /// The id image, if one was drawn.
    pub fn ids(&self) -> Option<Attachment> {
        self.ids.image.as_ref().map(|image| image.raw)
    }
}
