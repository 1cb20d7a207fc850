//! Whole images for people and for data sets.

use std::collections::BTreeMap;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::Picker;
use crate::error::Result;
use crate::geometry::View;
use crate::gpu::{Buffer, Memory};
use crate::render::{Style, depth_view};
use crate::scene::{Kind, ObjectId, Scene};

/// A shaded image.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// sRGB with four bytes a pixel, row by row from the top.
    pub rgba: Vec<u8>,
}

/// Each pixel's object and depth, row by row from the top.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Width and height.
    pub size: UVec2,
    /// 0 for the background. Objects are numbered through the tree, so an id is the same in every view of a scene.
    pub ids: Vec<u32>,
    /// View depths; infinity for the background.
    pub depths: Vec<f32>,
    /// The object of each id that occurs.
    pub legend: BTreeMap<u32, ObjectId>,
}

impl Picker {
    /// Draws the lit picture, and [captures](Self::capture) the id image with it.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn render(&mut self, scene: &Scene, view: &View, style: &Style) -> Result<Picture> {
        self.renderer.queue.device.require_size(view.rect.max)?;
        let buffer = Buffer::new(&self.renderer.queue.device, 4 * view.rect.area() as u64, Memory::Download)?;
        let serial = self.submit(|picker, batch| {
            picker.renderer.draw_color(batch, &mut picker.canvas, (scene, &depth_view(scene, view)), style, false)?;
            picker.renderer.download_picture(batch, &mut picker.canvas, view.rect, &buffer)?;
            picker.copy_canvas(batch, view)
        })?;
        self.retain(scene, view, serial);
        self.finish_capture()?;
        Ok(Picture { size: view.rect.size(), rgba: buffer.read(4 * view.rect.area()).to_vec() })
    }

    /// The id and depth maps, as the ID buffer has them.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn maps(&mut self, scene: &Scene, view: &View) -> Result<Maps> {
        let mut next = 1u32;
        let number =
            |object: ObjectId| {
                let shape = scene.entries[&object.key].node.shape.as_ref();
                let count = shape.map_or(0, |shape| {
                    if matches!(shape.kind, Kind::Atoms(_)) { shape.parts[0].primitives.len() } else { 1 }
                });
                let first = next;
                next = next.saturating_add(count);
                (object.key, first)
            };
        let first_ids: FxHashMap<_, _> = scene.objects().map(number).collect();
        let image = self.captured(scene, view)?;
        let mut legend = BTreeMap::new();
        let describe = |texel: &crate::query::Texel| match scene
            .index
            .get(texel.object.wrapping_sub(1))
            .filter(|item| texel.primitive < item.primitives.slots)
        {
            Some(item) => {
                let object = item.object_at(texel.primitive);
                let id = first_ids[&object.key].saturating_add(object.atom.unwrap_or(0));
                legend.insert(id, object);
                (id, image.view.depth_from_stored(texel.depth.into()) as f32)
            }
            None => (0, f32::INFINITY),
        };
        let (ids, depths) = image.texels.iter().map(describe).unzip();
        Ok(Maps { size: view.rect.size(), ids, depths, legend })
    }
}
