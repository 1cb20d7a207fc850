//! Supplies the id image of a scene. Every query of a `Picker` gets its texels here.
//!
//! The *retained* image is a whole id image in mapped memory. While it matches the scene's revision and the view, a
//! rectangle is read from it. Otherwise just that rectangle is drawn, with only the clusters that overlap it.

use crate::error::{Error, Result};
use crate::geometry::{PixelRect, Precision, View};
use crate::gpu::{Attachment, Batch, Buffer, Memory, Usage};
use crate::query::{IdImage, Texel};
use crate::render::{Cluster, IdImages, Renderer, depth_view};
use crate::scene::World;

/// How many clusters the first round draws for a one-pixel pick, nearest first. Another round follows only if a
/// remaining cluster may be nearer than the depth that was read back.
const FIRST_CLUSTERS: usize = 8;
/// Each further round draws up to this many times as many clusters as the round before.
const CLUSTER_GROWTH: usize = 8;
/// A rectangle that covers more than a quarter of the view costs about as much as the whole view. So the whole view is
/// drawn and retained instead.
const WHOLE_VIEW_DIVISOR: usize = 4;

/// The view and the rectangle to draw for one query.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    /// The caller's view, with its depth range replaced by the one that is used for drawing.
    pub view: View,
    pub rect: PixelRect,
}

impl Plan {
    pub fn new(world: &World, view: &View, rect: PixelRect) -> Result<Self> {
        view.require_pinhole("the ID buffer")?;
        Ok(Self {
            view: depth_view(world, view),
            rect,
        })
    }

    /// Wraps a buffer that holds this plan's texels as an id image. The GPU must have finished writing the buffer.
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
    /// This field comes first so that it is dropped first: dropping it waits for the GPU.
    pub renderer: Renderer,
    pub(super) precision: Precision,
    retained: Option<Retained>,
    retained_texels: Option<Buffer>,
    region_images: IdImages,
    /// The region that `draw_and_wait` drew last. Its texels are in `region_texels`.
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

    /// Returns an id image that covers `rect`. Waits for the GPU if anything has to be drawn.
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
        // The plan and the buffer are missing only if a failure reset them, and that failure was already reported.
        let (plan, texels) = plan.zip(texels.as_ref()).ok_or(Error::DeviceLost)?;
        Ok(plan.image(texels, self.precision))
    }

    /// The retained image, if it shows this world and view, and the GPU is known to have finished copying it.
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

    /// Marks the retained image as usable if the GPU has finished copying it, and returns the serial up to which all
    /// batches have run. It never waits.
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

    /// Submits the commands that `draw` records, and retains a copy of the id image that it returns. `draw` must leave
    /// that image whole and ready for sampling.
    pub(super) fn submit_and_retain(
        &mut self,
        world: &World,
        view: &View,
        draw: impl FnOnce(&mut Renderer, &mut Batch, &View) -> Result<Option<Attachment>>,
    ) -> Result<u64> {
        let plan = Plan::new(world, view, view.rect)?;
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

    /// Submits commands that draw a planned region and copy it to a buffer. A request passes its own buffer as
    /// `texels`. A blocking pick passes `None`, to use `region_texels`.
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

    /// Draws a rectangle of the id image and waits for it. It is never inlined, so that a pick from the retained image
    /// does not pay for this function's stack frame.
    #[inline(never)]
    fn draw_and_wait(&mut self, world: &World, view: &View, rect: PixelRect) -> Result<()> {
        let plan = Plan::new(world, view, rect)?;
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
            // Submit even if there are no clusters, so that the answer always comes from the GPU.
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

    /// Discards everything cached on the device, because a failed batch may have left some of it unwritten.
    pub(super) fn reset(&mut self) {
        self.renderer.reset();
        self.retained = None;
        self.retained_texels = None;
        self.region_images = IdImages::default();
        self.region = None;
        self.region_texels = None;
    }
}
