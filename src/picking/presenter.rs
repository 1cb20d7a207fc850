//! Shaded pictures. A `Presenter` draws them, and gives the picker the id image that was drawn along with them.

use glam::UVec2;

use super::id_buffer::IdBuffer;
use crate::error::Result;
use crate::geometry::View;
use crate::gpu::{Batch, Buffer, Memory};
use crate::render::{Canvas, FlatMesh, Ids, Renderer, Style, depth_view};
use crate::scene::{Item, ItemId, World};

const BYTES_A_PIXEL: usize = 4;

/// A shaded image.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// The pixels, as sRGB RGBA with four bytes each, row by row from the top.
    pub rgba: Vec<u8>,
}

/// Which images of the canvas to draw, and what to do with them afterwards.
pub(crate) struct Drawing<'a> {
    /// The style to draw the colour image in, or `None` to skip it. A stale id image is redrawn along with the colour.
    pub color: Option<Style>,
    pub ids: Ids,
    /// The items to draw into the selection mask, or `None` to leave the mask as it is.
    pub outlined: Option<&'a [(ItemId, Item)]>,
    /// Whether the picker retains the id image.
    pub hands_over_ids: bool,
    /// Where to copy the finished picture.
    pub download: Option<&'a Buffer>,
    /// 2D meshes to draw over the picture that is copied to `download`.
    pub marks: &'a [FlatMesh<'a>],
}

/// Draws shaded pictures into a canvas. Drop it after the [`IdBuffer`] that it draws with, because dropping that waits
/// until the GPU is done with the canvas.
#[derive(Default)]
pub(crate) struct Presenter {
    canvas: Canvas,
}

impl Presenter {
    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Submits a drawing, and returns its serial.
    pub fn draw(&mut self, ids: &mut IdBuffer, world: &World, view: &View, drawing: &Drawing) -> Result<u64> {
        let submitted = if drawing.hands_over_ids {
            ids.submit_and_retain(world, view, |renderer, batch, drawn| {
                self.record(renderer, batch, world, drawn, drawing)?;
                Ok(self.canvas.ids())
            })
        } else {
            ids.submit(|ids, batch| self.record(&mut ids.renderer, batch, world, &depth_view(world, view), drawing))
        };
        // A failed batch may have left any of the canvas's images unwritten, so discard them all.
        submitted.inspect_err(|_| self.canvas = Canvas::default())
    }

    /// Draws a whole picture and waits for it.
    pub fn picture(
        &mut self,
        ids: &mut IdBuffer,
        world: &World,
        view: &View,
        style: &Style,
        marks: &[FlatMesh],
    ) -> Result<Picture> {
        let device = &ids.renderer.queue.device;
        device.require_size(view.rect.max)?;
        let bytes = BYTES_A_PIXEL * view.rect.area();
        let buffer = Buffer::new(device, bytes as u64, Memory::Download)?;
        let drawing = Drawing {
            color: Some(*style),
            ids: Ids::Stale,
            outlined: None,
            hands_over_ids: true,
            download: Some(&buffer),
            marks,
        };
        self.draw(ids, world, view, &drawing)?;
        ids.capture(world, view)?;
        Ok(Picture {
            size: view.rect.size(),
            rgba: buffer.read(bytes).to_vec(),
        })
    }

    fn record(
        &mut self,
        renderer: &mut Renderer,
        batch: &mut Batch,
        world: &World,
        view: &View,
        drawing: &Drawing,
    ) -> Result<()> {
        let canvas = &mut self.canvas;
        if let Some(style) = &drawing.color {
            renderer.draw_color(batch, canvas, world, view, style, drawing.ids)?;
        }
        if let Some(items) = drawing.outlined {
            renderer.draw_selection(batch, canvas, world, view, items)?;
        }
        if let Some(buffer) = drawing.download {
            renderer.download_picture(batch, canvas, view.rect, buffer, drawing.marks)?;
        }
        Ok(())
    }
}
