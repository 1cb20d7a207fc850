//! Textures in device memory, uploaded when first drawn.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk;
use glam::{DAffine2, UVec2};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::gpu::{Batch, Binding, Bindings, Image, Owned};
use crate::scene::{Bitmap, Texture, Wrap};

/// A texture's sampler settings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    wrap: [Wrap; 2],
    nearest: bool,
}

impl Sampling {
    fn info(self) -> vk::SamplerCreateInfo<'static> {
        let [u, v] = self.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        });
        let filter = if self.nearest {
            vk::Filter::NEAREST
        } else {
            vk::Filter::LINEAR
        };
        vk::SamplerCreateInfo::default()
            .address_mode_u(u)
            .address_mode_v(v)
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
    }
}

struct Resident {
    sets: FxHashMap<Sampling, Bindings>,
    image: Image,
    /// The source bitmap. Its address is this entry's key, and the weak reference keeps that from being reused.
    owner: Weak<Bitmap>,
}

pub(crate) struct Textures {
    resident: FxHashMap<usize, Resident>,
    /// Textures share samplers, since a device may allow only 4,000 of them.
    samplers: FxHashMap<Sampling, Owned<vk::Sampler>>,
    white: Texture,
}

impl Default for Textures {
    fn default() -> Self {
        let bitmap = Arc::new(Bitmap {
            size: UVec2::ONE,
            texels: vec![255; 4],
        });
        Self {
            resident: FxHashMap::default(),
            samplers: FxHashMap::default(),
            white: Texture {
                bitmap,
                wrap: [Wrap::Clamp; 2],
                nearest: true,
                transform: DAffine2::IDENTITY,
            },
        }
    }
}

impl Textures {
    /// Returns a texture's descriptor set, and uploads the texture if needed. `None` gives a plain white texture.
    pub fn set(&mut self, batch: &mut Batch, texture: Option<&Texture>) -> Result<vk::DescriptorSet> {
        let Texture {
            bitmap, wrap, nearest, ..
        } = texture.unwrap_or(&self.white).clone();
        let sampling = Sampling { wrap, nearest };
        let key = Arc::as_ptr(&bitmap) as usize;
        if !self.resident.contains_key(&key) {
            self.sweep(batch);
        }
        let resident = match self.resident.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = upload(batch, &bitmap)?;
                entry.insert(Resident {
                    sets: FxHashMap::default(),
                    image,
                    owner: Arc::downgrade(&bitmap),
                })
            }
        };
        if let Some(bindings) = resident.sets.get(&sampling) {
            return Ok(bindings.raw);
        }
        let sampler = match self.samplers.entry(sampling) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Owned::new(&batch.device, &sampling.info())?),
        };
        let bindings = Bindings::new(
            &batch.device,
            &[Binding::Image(resident.image.raw.view), Binding::Sampler(sampler.raw)],
        )?;
        Ok(resident.sets.entry(sampling).or_insert(bindings).raw)
    }

    /// Frees the textures that no scene has any more.
    pub fn sweep(&mut self, batch: &mut Batch) {
        for (_, dead) in self
            .resident
            .extract_if(|_, resident| resident.owner.strong_count() == 0)
        {
            batch.keep(dead);
        }
    }
}

/// Uploads a bitmap as an image. A bitmap that is too large for the device is halved until it fits, with a warning.
fn upload(batch: &mut Batch, bitmap: &Bitmap) -> Result<Image> {
    let limit = batch.device.max_image_size();
    let mut smaller: Option<Bitmap> = None;
    while let too_large = smaller.as_ref().unwrap_or(bitmap)
        && too_large.size.max_element() > limit
    {
        smaller = Some(too_large.halved());
    }
    if let Some(smaller) = &smaller {
        batch.device.warn(&format!(
            "a texture of {}x{} is larger than the device allows, and is drawn at {}x{}; picks beside its cut-outs may be refuted",
            bitmap.size.x, bitmap.size.y, smaller.size.x, smaller.size.y
        ));
    }
    let fitting = smaller.as_ref().unwrap_or(bitmap);
    let image = Image::texture(&batch.device, fitting.size)?;
    batch.fill_texture(&image, &fitting.texels)?;
    Ok(image)
}
