//! Reads materials: base colour, base colour texture, alpha mode and sidedness. An image is decoded once, when a
//! material first needs it. An image that fails to decode causes only a warning.

use std::sync::{Arc, OnceLock};

use glam::{DAffine2, DVec2, Vec4};

use super::accessor::{Data, get};
use crate::formats::gltf::codes::{filter, wrap};
use crate::formats::gltf::container::fetch;
use crate::formats::gltf::schema::{Image, Sampler, TextureTransform, TextureUse};
use crate::formats::{Parsed, Reader};
use crate::scene::{Alpha, Bitmap, Material, Texture, Wrap};

const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

pub(super) struct Materials<'a, 'data> {
    pub data: &'a Data<'data>,
    pub reader: &'a Reader<'a>,
    /// For each image, the bytes of its external file, or `None` if the image is embedded.
    pub files: &'a [Option<Parsed<Vec<u8>>>],
    /// For each image, its decoded texels. Filled on first use.
    pub bitmaps: Vec<OnceLock<Option<Arc<Bitmap>>>>,
}

pub(super) struct Appearance {
    pub material: Material,
    /// The UV set that the material's texture reads: the n in `TEXCOORD_n`.
    pub uv_set: u32,
}

impl Materials<'_, '_> {
    /// Reads the material at `index`, or returns the default material for `None`.
    pub fn get(&self, index: Option<usize>) -> Parsed<Appearance> {
        let Some(index) = index else {
            let material = Material {
                double_sided: false,
                ..Material::default()
            };
            return Ok(Appearance { material, uv_set: 0 });
        };
        let source = get(&self.data.root.materials, index, "material")?;
        let base = source
            .extensions
            .glossy
            .as_ref()
            .unwrap_or(&source.pbr_metallic_roughness);
        let alpha = match source.alpha_mode.as_str() {
            "MASK" => Alpha::Mask(source.alpha_cutoff.unwrap_or(DEFAULT_ALPHA_CUTOFF).max(0.0)),
            "BLEND" => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        let mut material = Material {
            color: base.base_color_factor.map_or(Vec4::ONE, Vec4::from).saturate(),
            texture: None,
            alpha,
            double_sided: source.double_sided,
            width: 1.0,
        };
        let mut uv_set = 0;
        if let Some(used) = &base.base_color_texture {
            uv_set = used.extensions.transform.tex_coord.unwrap_or(used.tex_coord);
            match self.texture(used) {
                Ok(texture) => material.texture = texture,
                Err(fault) => self.reader.warn(format!("a texture is left out: {}", fault.cause)),
            }
        }
        Ok(Appearance { material, uv_set })
    }

    /// Reads a texture. Returns `None` if its image can't be decoded.
    fn texture(&self, used: &TextureUse) -> Parsed<Option<Texture>> {
        let root = self.data.root;
        let texture = get(&root.textures, used.index, "texture")?;
        let webp_source = texture.extensions.webp.as_ref().and_then(|webp| webp.source);
        let source = texture.source.or(webp_source).ok_or("it is not PNG, JPEG or WebP")?;
        let image = get(&root.images, source, "image")?;
        let sampler = match texture.sampler {
            Some(index) => get(&root.samplers, index, "sampler")?,
            None => &Sampler::default(),
        };
        let Some(bitmap) = self.bitmaps[source].get_or_init(|| self.decode(source, image)) else {
            return Ok(None);
        };
        Ok(Some(Texture {
            bitmap: bitmap.clone(),
            wrap: [wrap_of(sampler.wrap_s), wrap_of(sampler.wrap_t)],
            nearest: sampler.mag_filter == filter::NEAREST,
            transform: uv_transform(&used.extensions.transform),
        }))
    }

    fn decode(&self, index: usize, image: &Image) -> Option<Arc<Bitmap>> {
        let name = format!("image {index}");
        match (&image.uri, &self.files[index]) {
            (Some(path), Some(file)) => self.reader.bitmap(path, file.as_ref().map_err(Clone::clone)),
            (Some(data_uri), None) => self.reader.bitmap(&name, fetch(data_uri, self.reader)),
            (None, _) => self
                .reader
                .bitmap(&name, self.data.view_bytes(image.buffer_view.unwrap_or(usize::MAX))),
        }
    }
}

fn wrap_of(code: u32) -> Wrap {
    match code {
        wrap::CLAMP_TO_EDGE => Wrap::Clamp,
        wrap::MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

fn uv_transform(transform: &TextureTransform) -> DAffine2 {
    let scale = transform.scale.map_or(DVec2::ONE, Into::into);
    // V runs downwards, so counter-clockwise is the negative angle.
    DAffine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
}
