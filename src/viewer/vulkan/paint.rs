//! Converts egui's output for a frame into meshes for the renderer.
//!
//! egui sends its textures as partial updates. They are applied here, so the renderer sees only whole bitmaps.

use std::sync::Arc;

use egui::epaint::{ImageDelta, Primitive};
use glam::{DAffine2, UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::geometry::PixelRect;
use crate::render::FlatMesh;
use crate::scene::{Bitmap, Texture, Wrap};

const BYTES_PER_TEXEL: usize = 4;

#[derive(Default)]
pub(crate) struct Paint {
    pub pixels_per_point: f32,
    shapes: Vec<egui::ClippedPrimitive>,
    textures: FxHashMap<egui::TextureId, Texture>,
    /// Textures that egui has freed, but that the current shapes may still use. The next update removes them.
    spent: Vec<egui::TextureId>,
}

impl Paint {
    pub fn update(&mut self, context: &egui::Context, mut output: egui::FullOutput) {
        for id in self.spent.drain(..) {
            self.textures.remove(&id);
        }
        self.spent.extend(std::mem::take(&mut output.textures_delta.free));
        for (id, deltas) in std::mem::take(&mut output.textures_delta.set) {
            for delta in &deltas {
                self.change_texture(id, delta);
            }
        }
        self.shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.pixels_per_point = output.pixels_per_point;
    }

    /// Converts the meshes' positions from egui's points to pixels.
    pub fn scale_to_pixels(&mut self) {
        for shape in &mut self.shapes {
            if let Primitive::Mesh(mesh) = &mut shape.primitive {
                mesh.transform(egui::emath::TSTransform::from_scaling(self.pixels_per_point));
            }
        }
    }

    fn change_texture(&mut self, id: egui::TextureId, delta: &ImageDelta) {
        let egui::ImageData::Color(image) = &delta.image;
        let bitmap = match (delta.pos, self.textures.get(&id)) {
            (Some(corner), Some(old)) => patched(&old.bitmap, corner, image),
            _ => Bitmap {
                size: UVec2::new(image.width() as u32, image.height() as u32),
                texels: bytemuck::cast_slice::<_, u8>(&image.pixels).into(),
            },
        };
        let texture = Texture {
            bitmap: Arc::new(bitmap),
            wrap: [Wrap::Clamp; 2],
            nearest: delta.options.magnification == egui::TextureFilter::Nearest,
            transform: DAffine2::IDENTITY,
        };
        self.textures.insert(id, texture);
    }

    pub fn meshes(&self) -> Vec<FlatMesh<'_>> {
        let mut meshes = Vec::new();
        for shape in &self.shapes {
            let Primitive::Mesh(mesh) = &shape.primitive else {
                continue;
            };
            meshes.push(FlatMesh {
                vertices: bytemuck::cast_slice(&mesh.vertices),
                indices: &mesh.indices,
                clip: in_pixels(shape.clip_rect, self.pixels_per_point),
                texture: self.textures.get(&mesh.texture_id),
            });
        }
        meshes
    }
}

/// A rectangle in egui's points, rounded to physical pixels.
pub(crate) fn in_pixels(rect: egui::Rect, pixels_per_point: f32) -> PixelRect {
    let pixel = |point: egui::Pos2| (Vec2::new(point.x, point.y) * pixels_per_point).round().as_uvec2();
    PixelRect {
        min: pixel(rect.min),
        max: pixel(rect.max),
    }
}

/// A copy of a bitmap, with a patch whose top left corner is at `[x, y]`.
fn patched(old: &Bitmap, [x, y]: [usize; 2], patch: &egui::ColorImage) -> Bitmap {
    let mut texels = old.texels.clone();
    let rows = texels.chunks_mut(BYTES_PER_TEXEL * old.size.x as usize).skip(y);
    let patch_bytes: &[u8] = bytemuck::cast_slice(&patch.pixels);
    let patch_rows = patch_bytes.chunks(BYTES_PER_TEXEL * patch.width().max(1));
    let start = BYTES_PER_TEXEL * x;
    for (row, patch_row) in rows.zip(patch_rows) {
        row[start..start + patch_row.len()].copy_from_slice(patch_row);
    }
    Bitmap { size: old.size, texels }
}
