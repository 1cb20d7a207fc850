//! Base colours, their textures, alpha and sidedness.

use std::sync::{Arc, OnceLock};

use glam::{DAffine2, DVec2, Vec4};

use super::accessor::{Data, get};
use super::container::fetch;
use super::schema::TextureUse;
use crate::formats::{Parsed, Reader};
use crate::scene::material::{Bitmap, Texture, Wrap};
use crate::scene::{Alpha, Material};

pub(super) struct Materials<'a> {
    pub data: &'a Data<'a>,
    pub reader: &'a Reader<'a>,
    /// Each image's file, if it has one.
    pub files: &'a [Option<Parsed<Vec<u8>>>],
    pub bitmaps: Vec<OnceLock<Option<Arc<Bitmap>>>>,
}

impl Materials<'_> {
    /// A material, and which set of UVs it reads.
    pub fn get(&self, index: Option<usize>) -> Parsed<(Material, u32)> {
        let Some(index) = index else {
            return Ok((
                Material {
                    double_sided: false,
                    ..Material::default()
                },
                0,
            ));
        };
        let it = get(&self.data.root.materials, index, "material")?;
        let base = it.extensions.glossy.as_ref().unwrap_or(&it.pbr_metallic_roughness);
        let alpha = match it.alpha_mode.as_str() {
            "MASK" => Alpha::Mask(it.alpha_cutoff.unwrap_or(0.5).max(0.0)),
            "BLEND" => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        let used = base.base_color_texture.as_ref();
        let texture = used.and_then(|used| {
            self.texture(used)
                .inspect_err(|fault| self.reader.warn(format!("a texture is left out: {}", fault.cause)))
                .ok()?
        });
        let color = base.base_color_factor.map_or(Vec4::ONE, Vec4::from).saturate();
        let set = used.map_or(0, |used| used.extensions.transform.tex_coord.unwrap_or(used.tex_coord));
        Ok((
            Material {
                color,
                texture,
                alpha,
                double_sided: it.double_sided,
                width: 1.0,
            },
            set,
        ))
    }

    fn texture(&self, used: &TextureUse) -> Parsed<Option<Texture>> {
        let root = self.data.root;
        let it = get(&root.textures, used.index, "texture")?;
        let source = it
            .source
            .or(it.extensions.webp.as_ref().and_then(|webp| webp.source))
            .ok_or("it is not PNG, JPEG or WebP")?;
        let image = get(&root.images, source, "image")?;
        let decode = || match (&image.uri, &self.files[source], image.buffer_view) {
            (Some(uri), Some(file), _) => self.reader.bitmap(uri, file.as_ref().map_err(Clone::clone)),
            (Some(uri), None, _) => self.reader.bitmap(&format!("image {source}"), fetch(uri, self.reader)),
            (None, _, view) => self
                .reader
                .bitmap(&format!("image {source}"), self.data.view(view.unwrap_or(usize::MAX))),
        };
        let sampler = it
            .sampler
            .map(|index| get(&root.samplers, index, "sampler"))
            .transpose()?;
        let wrap = sampler
            .map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t])
            .map(|code| match code {
                33071 => Wrap::Clamp,
                33648 => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        let moved = &used.extensions.transform;
        // V runs downwards, so counter-clockwise is the negative angle.
        let transform = DAffine2::from_scale_angle_translation(
            moved.scale.map_or(DVec2::ONE, Into::into),
            -moved.rotation,
            moved.offset.into(),
        );
        let nearest = sampler.is_some_and(|sampler| sampler.mag_filter == 9728);
        Ok(self.bitmaps[source].get_or_init(decode).clone().map(|bitmap| Texture {
            bitmap,
            wrap,
            nearest,
            transform,
        }))
    }
}
