//! The picker: a device of its own, the retained id image, and redraws of small regions.

use ash::vk;
use glam::UVec2;

use super::requests::Snapshot;
use super::ring::Ring;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Batch, Buffer, Device, DeviceInfo, Instance, Memory, Options};
use crate::query::confirm::confirm;
use crate::query::{Area, Audit, IdImage, Pick, Precision, Region, Snap, Texel, Verdict, audit, radius};
use crate::render::{Canvas, IdImages, Renderer, Run, depth_view};
use crate::scene::{ObjectId, Scene};

/// How many requests may be out at once.
const REQUESTS: usize = 8;
/// How many clusters a pick draws first, nearest first. More follow only if one may lie before the depth read.
const FIRST_CLUSTERS: usize = 8;

/// A whole id image in mapped memory.
pub(super) struct Retained {
    revision: u64,
    /// The view that was asked for, and the same with the depth range that was drawn.
    asked: View,
    drawn: View,
    /// The submission that is still writing it.
    pending: Option<u64>,
}

/// Picks in [`Scene`]s through a Vulkan ID buffer, with no window.
///
/// While the scene and the view stay as they were at the last [`capture`](Self::capture), a pick reads that image from
/// mapped memory. Otherwise it redraws only the pixel, with only what may cover it. Either way it is then confirmed.
///
/// One picker serves any number of scenes and views. All methods block but [`request`](Self::request) and
/// [`poll`](Self::poll). After [`Error::DeviceLost`](crate::Error::DeviceLost) it must be made anew; after any other
/// error it may be used again. Each thread may have a picker of its own.
pub struct Picker {
    /// First, since dropping it waits for the GPU.
    pub(crate) renderer: Renderer,
    pub(crate) canvas: Canvas,
    pub(super) region: IdImages,
    pub(super) requests: Ring<Snapshot>,
    retained: Option<Retained>,
    whole: Option<Buffer>,
    part: Option<Buffer>,
    pub(super) precision: Precision,
    info: DeviceInfo,
}

impl std::fmt::Debug for Picker {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Picker").field("device", &self.info).finish_non_exhaustive()
    }
}

/// A buffer with room for a rectangle of texels, in a place that keeps it for the next time.
fn room<'a>(place: &'a mut Option<Buffer>, batch: &mut Batch, rect: PixelRect) -> Result<&'a Buffer> {
    let size = (rect.area() * size_of::<Texel>()) as u64;
    place.take_if(|buffer| buffer.size < size).into_iter().for_each(|old| batch.keep(old));
    let buffer = place.take().map_or_else(|| Buffer::new(&batch.device, size, Memory::Download), Ok)?;
    Ok(place.insert(buffer))
}

/// Records the copy of a rectangle of the id image, which is ready to be copied from.
pub(super) fn copy_texels(batch: &Batch, image: vk::Image, rect: PixelRect, buffer: &Buffer) {
    // SAFETY: a batch is recording, the renderer drew that rectangle, and each caller sized the buffer for it.
    unsafe { batch.device.download(batch.commands, (image, vk::ImageAspectFlags::COLOR), rect, buffer.raw(), 0) }
}

impl Picker {
    /// Opens a Vulkan device.
    ///
    /// # Errors
    /// [`Error::Unavailable`](crate::Error::Unavailable) without a Vulkan 1.3 device; the message says what to install.
    pub fn new(options: Options) -> Result<Self> {
        let instance = Instance::new(&options, &[])?;
        let (adapter, family) = instance.choose(|_, _| true)?;
        Self::on(&Device::new(&instance, &adapter, family, &[])?, family, adapter.info)
    }

    pub(crate) fn on(device: &std::sync::Arc<Device>, family: u32, info: DeviceInfo) -> Result<Self> {
        Ok(Self {
            renderer: Renderer::new(device, family, info.software)?,
            canvas: Canvas::default(),
            region: IdImages::default(),
            requests: Ring::new(REQUESTS),
            retained: None,
            whole: None,
            part: None,
            precision: Precision::own(device.limits.sub_pixel_precision_bits, device.limits.sub_texel_precision_bits),
            info,
        })
    }

    /// The device that it draws on.
    pub fn device(&self) -> &DeviceInfo {
        &self.info
    }

    /// What is at a pixel, with its verdict; `None` on the background.
    ///
    /// # Errors
    /// If the pixel is outside the view, the view is larger than the device allows, or Vulkan fails.
    #[inline]
    pub fn pick(&mut self, scene: &Scene, view: &View, pixel: impl Into<UVec2>) -> Result<Option<Pick>> {
        self.pick_pixel(scene, view, pixel.into())
    }

    fn pick_pixel(&mut self, scene: &Scene, view: &View, pixel: UVec2) -> Result<Option<Pick>> {
        view.require(pixel)?;
        if let Some(ids) = self.retained(scene, view) {
            return Ok(confirm(scene, &ids, pixel));
        }
        self.redraw_pixel(scene, view, pixel)
    }

    /// Apart, so that a pick from the retained image does not pay for this one's stack.
    #[inline(never)]
    fn redraw_pixel(&mut self, scene: &Scene, view: &View, pixel: UVec2) -> Result<Option<Pick>> {
        let (drawn, rect) = (depth_view(scene, view), PixelRect::around(pixel, 0));
        let (mut culler, mut runs) = (self.renderer.culler(scene, &drawn, rect), Vec::new());
        culler.nearest(&mut runs, FIRST_CLUSTERS, f64::INFINITY, |run| self.renderer.is_ready(run));
        loop {
            // Even with nothing to draw, the answer is the GPU's.
            let ids = self.redraw(scene, &drawn, rect, runs.clone())?;
            let depth = ids.covered(pixel).map_or(f64::INFINITY, |texel| drawn.depth_from_stored(texel.depth.into()));
            let count = 8 * runs.len();
            if !culler.nearest(&mut runs, count, depth, |_| true) {
                return Ok(confirm(scene, &ids, pixel));
            }
        }
    }

    /// The pick at the nearest covered pixel within `radius` pixels. A line or point wins over a surface behind it.
    ///
    /// # Errors
    /// As [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn pick_near(
        &mut self,
        scene: &Scene,
        view: &View,
        pixel: impl Into<UVec2>,
        radius: f64,
    ) -> Result<Option<Pick>> {
        let pixel = pixel.into();
        self.read(scene, view, radius::square(view, pixel, radius)?, |ids| {
            radius::confirm_near(scene, ids, pixel, radius)
        })
    }

    /// Like [`pick_near`](Self::pick_near), with the point moved to the nearest visible vertex or edge within the radius,
    /// if there is one. The bound grows by that move.
    ///
    /// # Errors
    /// As [`pick_near`](Self::pick_near).
    pub fn snap(
        &mut self,
        scene: &Scene,
        view: &View,
        pixel: impl Into<UVec2>,
        radius: f64,
        snap: Snap,
    ) -> Result<Option<Pick>> {
        let pixel = pixel.into();
        self.read(scene, view, radius::square(view, pixel, radius)?, |ids| {
            let shown = |pixel| confirm(scene, ids, pixel).filter(|pick| !matches!(pick.verdict, Verdict::Refuted(_)));
            let snapped = scene.snap_shown(view, pixel, radius, snap, |pixel| shown(pixel).map(|pick| pick.hit.object));
            let moved = snapped.and_then(|(pixel, snapped)| {
                let (pick, hit) = (shown(pixel)?, snapped.hit(view, pixel));
                Some(Pick { hit, depth_bound: pick.depth_bound + hit.point.distance(pick.hit.point), ..pick })
            });
            moved.or_else(|| radius::confirm_near(scene, ids, pixel, radius))
        })
    }

    /// Everything that `filter` accepts and that has a visible pixel in a region.
    /// For hidden things too, use [`Scene::select_through`].
    ///
    /// # Errors
    /// If the view is larger than the device allows, or Vulkan fails.
    pub fn select(
        &mut self,
        scene: &Scene,
        view: &View,
        region: &Region,
        filter: impl Fn(ObjectId) -> bool,
    ) -> Result<Area> {
        let rect = region.bounds(&view.rect);
        if rect.area() == 0 {
            return Ok(Area::default());
        }
        self.read(scene, view, rect, |ids| Area::visible(scene, ids, region, &filter))
    }

    /// Draws the whole id image and keeps it, so that picks need no GPU work until the scene or the view changes.
    ///
    /// # Errors
    /// If the view is larger than the device allows, or Vulkan fails.
    pub fn capture(&mut self, scene: &Scene, view: &View) -> Result<()> {
        self.captured(scene, view).map(drop)
    }

    /// The same, giving the image. Its texels hold item numbers and slots, which mean nothing outside this crate.
    pub(crate) fn captured(&mut self, scene: &Scene, view: &View) -> Result<IdImage<'_>> {
        if !self.retains(scene, view) {
            let serial = self.submit(|picker, batch| {
                picker.renderer.draw_ids(batch, &mut picker.canvas, scene, &depth_view(scene, view))?;
                picker.copy_canvas(batch, view)
            })?;
            self.retain(scene, view, serial);
        }
        self.finish_capture()?;
        self.retained(scene, view).ok_or(crate::error::Error::DeviceLost)
    }

    /// Compares the ID buffer with the ray cast at every pixel.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn validate(&mut self, scene: &Scene, view: &View) -> Result<Audit> {
        Ok(audit::audit(scene, &self.captured(scene, view)?))
    }

    pub(crate) fn retains(&self, scene: &Scene, view: &View) -> bool {
        self.retained.as_ref().is_some_and(|retained| retained.revision == scene.revision() && retained.asked == *view)
    }

    /// The retained image, if it shows this scene and view and has arrived.
    #[inline]
    pub(crate) fn retained(&self, scene: &Scene, view: &View) -> Option<IdImage<'_>> {
        let retained =
            self.retained.as_ref().filter(|retained| retained.pending.is_none() && self.retains(scene, view))?;
        Some(IdImage {
            texels: self.whole.as_ref()?.read(view.rect.area()),
            rect: view.rect,
            view: &retained.drawn,
            precision: self.precision,
        })
    }

    /// Records the copy of the canvas's id image. [`retain`](Self::retain) follows the submit.
    pub(crate) fn copy_canvas(&mut self, batch: &mut Batch, view: &View) -> Result<()> {
        self.retained = None;
        let buffer = room(&mut self.whole, batch, view.rect)?;
        self.canvas.copy_ids(batch, |image| copy_texels(batch, image, view.rect, buffer));
        Ok(())
    }

    pub(crate) fn retain(&mut self, scene: &Scene, view: &View, serial: u64) {
        self.retained = Some(Retained {
            revision: scene.revision(),
            asked: *view,
            drawn: depth_view(scene, view),
            pending: Some(serial),
        });
    }

    pub(super) fn finish_capture(&mut self) -> Result<()> {
        self.retained
            .as_ref()
            .and_then(|retained| retained.pending)
            .map_or(Ok(()), |serial| self.renderer.queue.wait(serial))?;
        self.notice_capture()
    }

    /// Takes the retained image into use if it has arrived. It never waits.
    pub(crate) fn notice_capture(&mut self) -> Result<()> {
        if let Some(Retained { pending: pending @ Some(_), .. }) = &mut self.retained
            && *pending <= Some(self.renderer.queue.done()?)
        {
            *pending = None;
        }
        Ok(())
    }

    /// Records and submits a batch.
    pub(crate) fn submit(&mut self, record: impl FnOnce(&mut Self, &mut Batch) -> Result<()>) -> Result<u64> {
        let submitted = self.renderer.queue.begin().and_then(|mut batch| {
            record(self, &mut batch)?;
            self.renderer.queue.submit(batch, None)
        });
        submitted.inspect_err(|_| self.reset())
    }

    /// Forgets what is on the device, since a batch that failed may have been meant to write it.
    pub(crate) fn reset(&mut self) {
        self.renderer.reset();
        (self.canvas, self.region, self.retained, self.whole, self.part) = Default::default();
    }

    fn redraw<'a>(
        &'a mut self,
        scene: &Scene,
        drawn: &'a View,
        rect: PixelRect,
        runs: Vec<Run>,
    ) -> Result<IdImage<'a>> {
        let serial = self.submit(|picker, batch| {
            let image = picker.renderer.draw_region(batch, &mut picker.region, (scene, drawn), rect, runs)?;
            let buffer = room(&mut picker.part, batch, rect)?;
            copy_texels(batch, image, rect, buffer);
            Ok(())
        })?;
        self.renderer.queue.wait(serial)?;
        IdImage::new(self.part.as_ref().map_or(&[], |buffer| buffer.read(rect.area())), rect, drawn, self.precision)
    }

    /// Calls `ask` with an id image that holds a rectangle.
    fn read<T>(&mut self, scene: &Scene, view: &View, rect: PixelRect, ask: impl FnOnce(&IdImage) -> T) -> Result<T> {
        if self.retains(scene, view) || rect.area() > view.rect.area() / 4 {
            return Ok(ask(&self.captured(scene, view)?));
        }
        let drawn = depth_view(scene, view);
        let runs = self.renderer.culler(scene, &drawn, rect).rest();
        Ok(ask(&self.redraw(scene, &drawn, rect, runs)?))
    }
}
