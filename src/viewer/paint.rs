//! What egui made of a frame, as meshes for the renderer.

use std::sync::Arc;

use egui::epaint::{ImageDelta, Primitive};
use glam::{DAffine2, UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::geometry::PixelRect;
use crate::render::FlatMesh;
use crate::scene::material::{Bitmap, Texture, Wrap};

#[derive(Default)]
pub(super) struct Paint {
    pub pixels_per_point: f32,
    shapes: Vec<egui::ClippedPrimitive>,
    textures: FxHashMap<egui::TextureId, Texture>,
    /// Textures that these shapes are the last to use.
    spent: Vec<egui::TextureId>,
}

impl Paint {
    pub fn update(&mut self, context: &egui::Context, mut output: egui::FullOutput) {
        self.spent.drain(..).for_each(|id| _ = self.textures.remove(&id));
        self.spent.extend(std::mem::take(&mut output.textures_delta.free));
        for (id, deltas) in std::mem::take(&mut output.textures_delta.set) {
            deltas.iter().for_each(|delta| self.change(id, delta));
        }
        (self.shapes, self.pixels_per_point) = (
            context.tessellate(output.shapes, output.pixels_per_point),
            output.pixels_per_point,
        );
    }

    fn change(&mut self, id: egui::TextureId, delta: &ImageDelta) {
        let egui::ImageData::Color(image) = &delta.image;
        let (bytes, [width, height]) = (bytemuck::cast_slice::<_, u8>(&image.pixels), image.size);
        let bitmap = match delta.pos.zip(self.textures.get(&id).map(|old| &old.bitmap)) {
            None => Bitmap {
                size: UVec2::new(width as u32, height as u32),
                texels: bytes.into(),
            },
            Some(([x, y], old)) => {
                let mut texels = old.texels.clone();
                for (line, row) in texels
                    .chunks_mut(4 * old.size.x as usize)
                    .skip(y)
                    .zip(bytes.chunks(4 * width.max(1)))
                {
                    line[4 * x..][..row.len()].copy_from_slice(row);
                }
                Bitmap { size: old.size, texels }
            }
        };
        let nearest = delta.options.magnification == egui::TextureFilter::Nearest;
        self.textures.insert(
            id,
            Texture {
                bitmap: Arc::new(bitmap),
                wrap: [Wrap::Clamp; 2],
                nearest,
                transform: DAffine2::IDENTITY,
            },
        );
    }

    pub fn meshes(&self) -> Vec<FlatMesh<'_>> {
        let pixel = |point: egui::Pos2| (Vec2::new(point.x, point.y) * self.pixels_per_point).round().as_uvec2();
        let meshes = self.shapes.iter().filter_map(|shape| {
            let Primitive::Mesh(mesh) = &shape.primitive else {
                return None;
            };
            let clip = PixelRect {
                min: pixel(shape.clip_rect.min),
                max: pixel(shape.clip_rect.max),
            };
            Some(FlatMesh {
                vertices: bytemuck::cast_slice(&mesh.vertices),
                indices: &mesh.indices,
                clip,
                texture: self.textures.get(&mesh.texture_id),
            })
        });
        meshes.collect()
    }
}
