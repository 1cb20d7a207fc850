//! The one source of a scene's texels.
//!
//! A rectangle of the id image comes from the *retained* image, a whole frame in mapped memory, while that still shows
//! the same revision and view. Otherwise just that rectangle is drawn, with only the clusters that reach into it.

use crate::error::{Error, Result};
use crate::geometry::{PixelRect, Precision, View};
use crate::gpu::{Attachment, Batch, Buffer, Memory, Usage};
use crate::query::{IdImage, Texel};
use crate::render::{Cluster, IdImages, Renderer, depth_view};
use crate::scene::World;

/// How many clusters are drawn first for one pixel, nearest first. More follow only if one may lie before the depth
/// that was read.
const FIRST_CLUSTERS: usize = 8;
/// Each further round draws up to this many times as many.
const CLUSTER_GROWTH: usize = 8;
/// A rectangle of more than a quarter of the view costs about as much as the whole, which is then drawn and retained.
const WHOLE_VIEW_DIVISOR: usize = 4;

/// What to draw for a question.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    /// The view that was asked for, with the depth range that is drawn.
    pub view: View,
    pub rect: PixelRect,
}

impl Plan {
    pub fn new(world: &World, view: &View, rect: PixelRect) -> Self {
        Self {
            view: depth_view(world, view),
            rect,
        }
    }

    /// The planned texels, in a buffer that the GPU has finished writing.
    #[inline]
    pub fn image<'a>(&'a self, buffer: &'a Buffer, precision: Precision) -> IdImage<'a> {
        IdImage {
            texels: buffer.read(self.rect.area()),
            stride: self.rect.size().x as usize,
            rect: self.rect,
            view: &self.view,
            precision,
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.rect.area() * size_of::<Texel>()) as u64
    }
}

/// What the retained image shows.
struct Retained {
    revision: u64,
    asked: View,
    plan: Plan,
    capture: Capture,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Capture {
    InFlight { serial: u64 },
    Arrived,
}

pub(crate) struct IdBuffer {
    /// First, since dropping it waits for the GPU.
    pub renderer: Renderer,
    pub(super) precision: Precision,
    retained: Option<Retained>,
    retained_texels: Option<Buffer>,
    region_images: IdImages,
    /// The last region that was waited for.
    region: Option<Plan>,
    region_texels: Option<Buffer>,
}

impl IdBuffer {
    pub fn new(renderer: Renderer) -> Self {
        let limits = &renderer.queue.device.limits;
        Self {
            precision: Precision::own(limits.sub_pixel_precision_bits, limits.sub_texel_precision_bits),
            renderer,
            retained: None,
            retained_texels: None,
            region_images: IdImages::default(),
            region: None,
            region_texels: None,
        }
    }

    /// An image that holds a rectangle of the view. It waits for the GPU if there is anything to draw.
    #[inline]
    pub fn read(&mut self, world: &World, view: &View, rect: PixelRect) -> Result<IdImage<'_>> {
        let (plan, texels) = if self.retains(world, view) || rect.area() > view.rect.area() / WHOLE_VIEW_DIVISOR {
            self.capture(world, view)?;
            (
                self.retained.as_ref().map(|retained| &retained.plan),
                &self.retained_texels,
            )
        } else {
            self.draw_and_wait(world, view, rect)?;
            (self.region.as_ref(), &self.region_texels)
        };
        // Both are there unless a failure reset them, and that has been reported.
        let (plan, texels) = plan.zip(texels.as_ref()).ok_or(Error::DeviceLost)?;
        Ok(plan.image(texels, self.precision))
    }

    /// The retained image, if it shows this world and view and has arrived.
    #[inline]
    pub fn retained(&self, world: &World, view: &View) -> Option<IdImage<'_>> {
        let retained = self.retained.as_ref()?;
        if retained.capture != Capture::Arrived || !self.retains(world, view) {
            return None;
        }
        Some(retained.plan.image(self.retained_texels.as_ref()?, self.precision))
    }

    #[inline]
    pub(super) fn retains(&self, world: &World, view: &View) -> bool {
        self.retained
            .as_ref()
            .is_some_and(|retained| retained.revision == world.revision() && retained.asked == *view)
    }

    /// Takes the retained image into use if it has arrived, and returns the serial up to which all batches have run.
    /// It never waits.
    pub fn catch_up(&mut self) -> Result<u64> {
        let done = self.renderer.queue.done()?;
        if let Some(retained) = &mut self.retained
            && let Capture::InFlight { serial } = retained.capture
            && serial <= done
        {
            retained.capture = Capture::Arrived;
        }
        Ok(done)
    }

    /// Makes the retained image show this world and view, and waits for it.
    pub(super) fn capture(&mut self, world: &World, view: &View) -> Result<()> {
        if !self.retains(world, view) {
            self.submit_and_retain(world, view, |renderer, batch, drawn| {
                let mut images = IdImages::default();
                let result = renderer.draw_ids(batch, &mut images, world, drawn);
                let ids = images.ids();
                batch.keep(images);
                result.map(|()| ids)
            })?;
        }
        if let Some(Retained {
            capture: Capture::InFlight { serial },
            ..
        }) = self.retained
        {
            self.renderer.queue.wait(serial)?;
            self.catch_up()?;
        }
        Ok(())
    }

    /// Submits what `draw` records, and retains the whole id image that it returns ready for sampling.
    pub(super) fn submit_and_retain(
        &mut self,
        world: &World,
        view: &View,
        draw: impl FnOnce(&mut Renderer, &mut Batch, &View) -> Result<Option<Attachment>>,
    ) -> Result<u64> {
        let plan = Plan::new(world, view, view.rect);
        self.retained = None;
        let serial = self.submit(|this, batch| {
            let ids = draw(&mut this.renderer, batch, &plan.view)?;
            let ids = ids.ok_or_else(|| Error::invalid("no id image has been drawn"))?;
            let texels = batch.room(&mut this.retained_texels, plan.bytes(), Memory::Download)?;
            batch.transition(&[ids], Usage::Sampled, Usage::CopySource);
            batch.download(ids, plan.rect, texels);
            batch.transition(&[ids], Usage::CopySource, Usage::Sampled);
            Ok(())
        })?;
        let capture = Capture::InFlight { serial };
        self.retained = Some(Retained {
            revision: world.revision(),
            asked: *view,
            plan,
            capture,
        });
        Ok(serial)
    }

    /// Submits the drawing of a planned region, and its copy to a buffer: a request's, or else the one for waiting.
    pub(super) fn submit_region(
        &mut self,
        world: &World,
        plan: &Plan,
        clusters: Vec<Cluster>,
        texels: Option<&Buffer>,
    ) -> Result<u64> {
        self.submit(|this, batch| {
            let images = &mut this.region_images;
            let ids = this
                .renderer
                .draw_region(batch, images, world, &plan.view, plan.rect, clusters)?;
            let texels = match texels {
                Some(texels) => texels,
                None => batch.room(&mut this.region_texels, plan.bytes(), Memory::Download)?,
            };
            batch.download(ids, PixelRect::of_size(plan.rect.size()), texels);
            Ok(())
        })
    }

    /// Kept out of line, so that a pick from the retained image does not pay for its stack.
    #[inline(never)]
    fn draw_and_wait(&mut self, world: &World, view: &View, rect: PixelRect) -> Result<()> {
        let plan = Plan::new(world, view, rect);
        let mut culler = self.renderer.culler(world, &plan.view, rect);
        let mut clusters = Vec::new();
        if rect.area() == 1 {
            culler.nearest(&mut clusters, FIRST_CLUSTERS, f64::INFINITY, |cluster| {
                self.renderer.is_ready(cluster)
            });
        } else {
            clusters = culler.rest();
        }
        loop {
            // Even with nothing to draw, the answer is the GPU's.
            let serial = self.submit_region(world, &plan, clusters.clone(), None)?;
            self.renderer.queue.wait(serial)?;
            let texel = self
                .region_texels
                .as_ref()
                .and_then(|texels| plan.image(texels, self.precision).covered(rect.min));
            let depth = texel.map_or(f64::INFINITY, |texel| plan.view.depth_from_stored(texel.depth.into()));
            let count = CLUSTER_GROWTH * clusters.len();
            if !culler.nearest(&mut clusters, count, depth, |_| true) {
                self.region = Some(plan);
                return Ok(());
            }
        }
    }

    /// Records and submits a batch, and returns its serial.
    pub(super) fn submit(&mut self, record: impl FnOnce(&mut Self, &mut Batch) -> Result<()>) -> Result<u64> {
        let submitted = self.renderer.queue.begin().and_then(|mut batch| {
            record(self, &mut batch)?;
            self.renderer.queue.submit(batch, None)
        });
        submitted.inspect_err(|_| self.reset())
    }

    /// Forgets what is on the device, since a batch that failed may have been meant to write it.
    pub(super) fn reset(&mut self) {
        self.renderer.reset();
        self.retained = None;
        self.retained_texels = None;
        self.region_images = IdImages::default();
        self.region = None;
        self.region_texels = None;
    }
}
