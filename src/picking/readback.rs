//! Reads back a host renderer's id image. This module records into the host's command buffer, and never submits or
//! waits.
//!
//! 1. `record` adds commands that write a *mark*, a non-zero number, to the start of a slot's buffer, and copy the
//!    wanted pixels after it.
//! 2. `finish` decodes the buffers of the frames that have ended. If a buffer lacks its mark, its commands were never
//!    submitted.
//! 3. `poll` turns the texels into a pick, using the geometry that the host supplies.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::ring::{Claim, Outcome, Ring, Slot, Ticket};
use super::source::{Encoding, Source};
use crate::error::{Result, ensure};
use crate::geometry::{PixelRect, Precision, Ray, View, Viewport};
use crate::gpu::Device;
use crate::query::{IdImage, Lent, Nearest, Pick, Query, Texel};

/// The size of the header before the texels. The GPU writes a mark there to show that the commands ran.
const HEADER: usize = size_of::<Texel>();

impl From<vk::Viewport> for Viewport {
    fn from(it: vk::Viewport) -> Self {
        Self {
            origin: [it.x, it.y],
            size: [it.width, it.height],
            depths: [it.min_depth, it.max_depth],
        }
    }
}

/// What to read, and the view that the frame was drawn with.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Request {
    view: View,
    pixel: UVec2,
    radius: f64,
    region: Option<PixelRect>,
}

impl Request {
    /// A request to pick at one pixel.
    pub fn new(view: &View, pixel: impl Into<UVec2>) -> Self {
        Self {
            view: *view,
            pixel: pixel.into(),
            radius: 0.0,
            region: None,
        }
    }

    /// Picks the nearest covered pixel within `radius` pixels of the request's pixel. The radius may be up to 256.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Reads these pixels too, for area queries and audits on [`Readback::image`].
    pub fn region(self, region: PixelRect) -> Self {
        Self {
            region: Some(region),
            ..self
        }
    }

    /// The rectangle of the view that this request reads back.
    fn rect(&self) -> PixelRect {
        let mut rect = PixelRect::around(self.pixel, self.radius as u32);
        if let Some(region) = self.region {
            rect.min = rect.min.min(region.min);
            rect.max = rect.max.max(region.max);
        }
        rect.intersection(&self.view.rect)
    }
}

/// A request whose copy has been recorded.
struct Recorded<P> {
    request: Request,
    rect: PixelRect,
    precision: Precision,
    encoding: Encoding,
    /// What the header holds once the commands have run.
    mark: u32,
    pose: P,
    /// The texels, once the frame has finished.
    texels: Option<Vec<Texel>>,
}

impl<P> Recorded<P> {
    fn image(&self) -> Option<IdImage<'_>> {
        Some(IdImage {
            texels: self.texels.as_ref()?,
            stride: self.rect.size().x as usize,
            rect: self.rect,
            view: &self.request.view,
            precision: self.precision,
        })
    }
}

/// Non-blocking picking inside another ash renderer (the *host*), through a ring of readback buffers.
///
/// Each request carries the view that its frame was drawn with, and a *pose* of type `P`. The pose is whatever the host
/// needs to supply its shapes as they were in that frame, such as an `Arc` of its transforms. docs/embedding.md has the
/// whole recipe.
pub struct Readback<P = ()> {
    pub(super) device: Arc<Device>,
    ring: Ring<Recorded<P>>,
    finished: Option<u64>,
    /// The mark of the latest request. A mark is never 0, because headers are cleared to 0.
    last_mark: u32,
}

impl<P> std::fmt::Debug for Readback<P> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Readback")
            .field("finished", &self.finished)
            .finish_non_exhaustive()
    }
}

impl<P> Readback<P> {
    /// Makes a ring that holds up to `slots` requests at once. It needs only Vulkan 1.0, and no feature or extension.
    ///
    /// # Errors
    /// If the device has no memory that the CPU can read.
    ///
    /// # Safety
    /// `device` was made from `physical` of `instance`. All three outlive the result and each
    /// [`IdTarget`](crate::IdTarget) made from it. The result is dropped only when no command buffer that it recorded
    /// into is pending.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        slots: usize,
    ) -> Result<Self> {
        // SAFETY: the caller upholds this function's contract.
        let device = unsafe { Device::borrowed(instance, physical, device) }?;
        Ok(Self {
            device,
            ring: Ring::new(slots),
            finished: None,
            last_mark: 0,
        })
    }

    /// Records the copy of a request's pixels, with its barriers. Call it after the pass that drew the ids. `frame` is
    /// your own frame number, which must never decrease, and which you later pass to [`finish`](Self::finish). If no
    /// slot is free, nothing is recorded and the ticket's outcome is [`Outcome::Busy`].
    ///
    /// # Errors
    /// If the pixel is outside the view, `frame` has finished already, or memory runs out. Nothing is recorded then.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for a queue that can draw, and is submitted at most once.
    /// The images are as [`Source`] says, belong to that queue's family, and hold the view's whole viewport.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        frame: u64,
        source: &Source,
        request: Request,
        pose: P,
    ) -> Result<Ticket> {
        ensure!(
            !has_finished(frame, self.finished),
            "frame {frame} has finished already"
        );
        Query::at(request.pixel).radius(request.radius).check(&request.view)?;
        request.view.require_pinhole("the ID buffer")?;
        let rect = request.rect();
        let encoding = source.encoding()?;
        let precision = source.precision(self.device.limits.sub_pixel_precision_bits)?;

        let size = HEADER + rect.area() * size_of::<Texel>();
        let is_idle = |slot: &Slot<_>| has_finished(slot.serial, self.finished);
        let Some((ticket, slot)) = self.ring.claim(&self.device, size as u64, is_idle)? else {
            return Ok(Ticket(Claim::Busy));
        };
        let mark = self.last_mark % u32::MAX + 1;
        self.last_mark = mark;
        slot.buffer.bytes_mut()[..HEADER].fill(0);
        slot.serial = frame;
        slot.request = Some(Recorded {
            request,
            rect,
            precision,
            encoding,
            mark,
            pose,
            texels: None,
        });

        let device = &self.device;
        let buffer = slot.buffer.raw();
        let mut changes = source.changes_for_copying();
        // SAFETY: the caller vouches for the commands and images, and the buffer was sized for the rectangle.
        unsafe {
            device.barrier(commands, &changes);
            device.raw.cmd_fill_buffer(commands, buffer, 0, HEADER as u64, mark);
            for copy in source.downloads(rect, buffer, HEADER as u64) {
                device.download(commands, &copy);
            }
            for change in &mut changes {
                std::mem::swap(&mut change.from, &mut change.to);
            }
            device.barrier(commands, &changes);
        }
        Ok(ticket)
    }

    /// Completes the requests of all frames up to and including `frame`. A request whose commands were never submitted
    /// ends as cancelled.
    ///
    /// # Safety
    /// Every command buffer that was recorded with one of those frame numbers must have finished, or must never be
    /// submitted. This thread must have seen it finish, through a fence or timeline semaphore. After a lost device,
    /// call [`cancel_all`](Self::cancel_all) first.
    pub unsafe fn finish(&mut self, frame: u64) {
        self.finished = self.finished.max(Some(frame));
        for slot in &mut self.ring.slots {
            if slot.serial <= frame {
                collect(slot);
            }
        }
    }

    /// Returns the state of a request. If something was drawn at the pixel, `lend` is called with the request's pose
    /// and the texel, and should return the shape with that id as it was drawn. If it returns `None`, the pick is
    /// [unconfirmed](crate::Verdict::Unconfirmed).
    ///
    /// This method does not prove that nothing is nearer. [`poll_proved`](Self::poll_proved) does.
    pub fn poll<'a>(&'a self, ticket: &Ticket, lend: impl FnOnce(&'a P, &Texel) -> Option<Lent<'a>>) -> Outcome<u32> {
        self.outcome(ticket, |ids, pose, pixel| ids.confirm(pixel, |texel| lend(pose, texel)))
    }

    /// Returns the state of a request, and also proves that nothing is nearer than what was drawn. `lend` works as in
    /// [`poll`](Self::poll).
    ///
    /// `nearest` is called with the request's pose and the pixel's ray, which is in world space and starts on the near
    /// plane. It should return the first thing on that ray that the id pass ought to have drawn. If nothing was drawn
    /// within the radius, the ray is that of the request's own pixel, so a miss is proved too.
    pub fn poll_proved<'a>(
        &'a self,
        ticket: &Ticket,
        lend: impl FnOnce(&'a P, &Texel) -> Option<Lent<'a>>,
        nearest: impl FnOnce(&'a P, &Ray) -> Option<Nearest<'a>>,
    ) -> Outcome<u32> {
        self.outcome(ticket, |ids, pose, pixel| {
            ids.prove(pixel, |texel| lend(pose, texel), |ray| nearest(pose, ray))
        })
    }

    fn outcome<'a>(
        &'a self,
        ticket: &Ticket,
        resolve: impl FnOnce(&IdImage, &'a P, UVec2) -> Option<Pick<u32>>,
    ) -> Outcome<u32> {
        if matches!(ticket.0, Claim::Busy) {
            return Outcome::Busy;
        }
        let Some((_, recorded)) = self.ring.get(ticket) else {
            return Outcome::Cancelled;
        };
        let Some(ids) = recorded.image() else {
            return Outcome::Pending;
        };
        let cursor = recorded.request.pixel;
        let pixel = ids.nearest(cursor, recorded.request.radius).unwrap_or(cursor);
        match resolve(&ids, &recorded.pose, pixel) {
            Some(pick) => Outcome::Hit(Pick { cursor, ..pick }),
            None => Outcome::Miss,
        }
    }

    /// The pixels and the pose of a request that ended as a hit or a miss.
    pub fn image(&self, ticket: &Ticket) -> Option<(IdImage<'_>, &P)> {
        let (_, recorded) = self.ring.get(ticket)?;
        Some((recorded.image()?, &recorded.pose))
    }

    /// Ends a pending request as cancelled. Its slot is free once its frame has finished.
    pub fn cancel(&mut self, ticket: &Ticket) {
        self.ring
            .cancel(ticket, |slot| !has_finished(slot.serial, self.finished));
    }

    /// Ends all pending requests as cancelled.
    pub fn cancel_all(&mut self) {
        self.ring.cancel_all(|slot| !has_finished(slot.serial, self.finished));
    }
}

fn has_finished(frame: u64, last_finished: Option<u64>) -> bool {
    last_finished.is_some_and(|last| frame <= last)
}

/// Decodes the texels of a slot whose frame has finished, or drops its request if the commands never ran.
fn collect<P>(slot: &mut Slot<Recorded<P>>) {
    let Some(recorded) = &mut slot.request else { return };
    if slot.buffer.read::<u32>(1) != [recorded.mark] {
        slot.request = None;
    } else if recorded.texels.is_none() {
        // The header is the size of one texel.
        let copied = &slot.buffer.read::<Texel>(1 + recorded.rect.area())[1..];
        recorded.texels = Some(recorded.encoding.decode(copied));
    }
}
