//! Reading a host renderer's id image. It records into the host's command buffer, and never submits or waits.

use std::sync::Arc;

use ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageLayout as Layout};
use glam::UVec2;

use super::ring::{Claim, Ring};
use super::{Outcome, Ticket};
use crate::error::{Error, Result, ensure};
use crate::geometry::{PixelRect, Precision, Ray, View, Viewport};
use crate::gpu::Device;
use crate::query::{IdImage, Lent, Nearest, Pick, Query, Texel};

/// Bytes before the texels, where the GPU marks that the commands ran.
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

/// The images that a host drew its ids into, each with the layout that it is in and is left in.
/// They have one sample, and `TRANSFER_SRC` among their usage flags.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    ids: (vk::Image, Layout),
    depth: Option<(vk::Image, Layout, Format)>,
    depth_format: Format,
}

impl Source {
    /// An `R32G32B32A32_UINT` image of [`Texel`]s.
    pub fn texels(image: vk::Image, layout: Layout) -> Self {
        Self {
            ids: (image, layout),
            depth: None,
            depth_format: Format::D32_SFLOAT,
        }
    }

    /// An `R32_UINT` image of object ids, with 0 for the background, and the depth image that was drawn with it.
    pub fn ids_and_depth(ids: (vk::Image, Layout), depth: (vk::Image, Layout), depth_format: Format) -> Self {
        Self {
            ids,
            depth: Some((depth.0, depth.1, depth_format)),
            depth_format,
        }
    }

    /// Says which format the depth test used, if not `D32_SFLOAT`. A coarse one makes more surfaces tie.
    #[must_use]
    pub fn tested_with(self, depth_format: Format) -> Self {
        Self { depth_format, ..self }
    }
}

/// The bits of a fixed-point depth format; `None` for a floating-point one.
fn depth_bits(format: Format) -> Result<Option<u32>> {
    match format {
        Format::D32_SFLOAT | Format::D32_SFLOAT_S8_UINT => Ok(None),
        Format::D24_UNORM_S8_UINT | Format::X8_D24_UNORM_PACK32 => Ok(Some(24)),
        Format::D16_UNORM | Format::D16_UNORM_S8_UINT => Ok(Some(16)),
        other => Err(Error::invalid(format!("{other:?} is not a depth format"))),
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
    /// The pick at one pixel.
    pub fn new(view: &View, pixel: impl Into<UVec2>) -> Self {
        Self {
            view: *view,
            pixel: pixel.into(),
            radius: 0.0,
            region: None,
        }
    }

    /// Takes the nearest covered pixel within so many pixels, up to 256.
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
}

struct Out<P> {
    request: Request,
    rect: PixelRect,
    precision: Precision,
    /// The depth image's bits, if there is one.
    split: Option<Option<u32>>,
    mark: u32,
    pose: P,
    /// The texels, once the frame has finished.
    texels: Option<Vec<Texel>>,
}

/// A ring of readbacks inside another ash renderer.
///
/// Each request carries the view that it was drawn with, and a `P` of the host's own: whatever it needs to lend
/// shapes as they were in that frame, such as an `Arc` of its transforms. docs/embedding.md has the whole recipe.
pub struct Readback<P = ()> {
    pub(super) device: Arc<Device>,
    ring: Ring<Out<P>>,
    finished: Option<u64>,
    marks: u32,
}

impl<P> std::fmt::Debug for Readback<P> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Readback")
            .field("finished", &self.finished)
            .finish_non_exhaustive()
    }
}

impl<P> Readback<P> {
    /// A ring for `slots` requests at once. It needs only Vulkan 1.0, and no feature or extension.
    ///
    /// # Errors
    /// If the device has no memory that the host can read.
    ///
    /// # Safety
    /// `device` was made from `physical` of `instance`. All three outlive the result and each [`IdTarget`](crate::IdTarget)
    /// made from it. The result is dropped only when no command buffer that it recorded into is pending.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        slots: usize,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let device = unsafe { Device::borrowed(instance, physical, device) }?;
        Ok(Self {
            device,
            ring: Ring::new(slots),
            finished: None,
            marks: 0,
        })
    }

    /// Records the copy, with its barriers, after the pass that drew the ids. `frame` is any number of the host's that
    /// never falls, and that it later gives to [`finish`](Self::finish). With no slot free, nothing is recorded and the
    /// ticket ends as [`Outcome::Busy`].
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
        ensure!(Some(frame) > self.finished, "frame {frame} has finished already");
        Query::at(request.pixel).radius(request.radius).check(&request.view)?;
        let square = PixelRect::around(request.pixel, request.radius as u32);
        let rect = request.region.map_or(square, |region| PixelRect {
            min: region.min.min(square.min),
            max: region.max.max(square.max),
        });
        let rect = rect.intersection(&request.view.rect);
        let split = source.depth.map(|(_, _, format)| depth_bits(format)).transpose()?;
        let precision = Precision::new(self.device.limits.sub_pixel_precision_bits);
        let precision = depth_bits(source.depth_format)?.map_or(precision, |bits| precision.with_depth_bits(bits));
        let size = HEADER + rect.area() * size_of::<Texel>();
        let finished = self.finished;
        let Some((ticket, slot)) = self
            .ring
            .claim(&self.device, size as u64, |slot| Some(slot.serial) <= finished)?
        else {
            return Ok(Ticket(Claim::Busy));
        };
        self.marks = self.marks % u32::MAX + 1;
        slot.buffer.bytes_mut()[..HEADER].fill(0);
        (slot.serial, slot.request) = (
            frame,
            Some(Out {
                request,
                rect,
                precision,
                split,
                mark: self.marks,
                pose,
                texels: None,
            }),
        );

        let range = |aspect| {
            vk::ImageSubresourceRange::default()
                .aspect_mask(aspect)
                .level_count(1)
                .layer_count(1)
        };
        let mut images = vec![(
            source.ids.0,
            range(Aspect::COLOR),
            source.ids.1,
            Layout::TRANSFER_SRC_OPTIMAL,
        )];
        if let Some((image, layout, format)) = source.depth {
            let has_stencil = [
                Format::D32_SFLOAT_S8_UINT,
                Format::D24_UNORM_S8_UINT,
                Format::D16_UNORM_S8_UINT,
            ]
            .contains(&format);
            images.push((
                image,
                range(if has_stencil {
                    Aspect::DEPTH | Aspect::STENCIL
                } else {
                    Aspect::DEPTH
                }),
                layout,
                Layout::TRANSFER_SRC_OPTIMAL,
            ));
        }
        let (device, buffer) = (&self.device, slot.buffer.raw());
        // SAFETY: the caller vouches for the commands and images, and the buffer was sized for the rectangle.
        unsafe {
            device.barrier(commands, &images);
            device
                .raw
                .cmd_fill_buffer(commands, buffer, 0, HEADER as u64, self.marks);
            device.download(commands, (source.ids.0, Aspect::COLOR), rect, buffer, HEADER as u64);
            if let Some((image, ..)) = source.depth {
                device.download(
                    commands,
                    (image, Aspect::DEPTH),
                    rect,
                    buffer,
                    (HEADER + 4 * rect.area()) as u64,
                );
            }
            images.iter_mut().for_each(|(_, _, from, to)| std::mem::swap(from, to));
            device.barrier(commands, &images);
        }
        Ok(ticket)
    }

    /// Ends the requests of all frames up to this one. Those whose commands were never submitted end as cancelled.
    ///
    /// # Safety
    /// Each command buffer that was recorded with such a frame number has finished, as a fence or timeline semaphore
    /// showed to this thread, or will never be submitted. After a lost device, call [`cancel_all`](Self::cancel_all) first.
    pub unsafe fn finish(&mut self, frame: u64) {
        self.finished = self.finished.max(Some(frame));
        for slot in self.ring.slots.iter_mut().filter(|slot| slot.serial <= frame) {
            slot.request.take_if(|out| slot.buffer.read::<u32>(1) != [out.mark]);
            let Some(out) = slot.request.as_mut().filter(|out| out.texels.is_none()) else {
                continue;
            };
            let (count, all) = (out.rect.area(), &slot.buffer.read::<Texel>(1 + out.rect.area())[1..]);
            let (objects, depths) = bytemuck::cast_slice::<_, u32>(all).split_at(count);
            let depth = |index: usize, bits| match bits {
                Some(16) => f32::from(bytemuck::cast_slice::<_, u16>(depths)[index]) / 65_535.0,
                Some(_) => (depths[index] & 0xff_ffff) as f32 / 16_777_215.0,
                None => f32::from_bits(depths[index]),
            };
            let join = |bits| {
                (0..count)
                    .map(|index| Texel {
                        object: objects[index],
                        depth: depth(index, bits),
                        ..Texel::default()
                    })
                    .collect()
            };
            out.texels = Some(out.split.map_or_else(|| all.to_vec(), join));
        }
    }

    /// Where a request stands. On a covered pixel, `lend` gets the request's pose and the texel, and gives the shape
    /// behind that id as it was drawn; without one the pick is [unconfirmed](crate::Verdict::Unconfirmed).
    ///
    /// This does not show that nothing is nearer; [`poll_proved`](Self::poll_proved) does.
    pub fn poll<'a>(&'a self, ticket: &Ticket, lend: impl FnOnce(&'a P, &Texel) -> Option<Lent<'a>>) -> Outcome<u32> {
        self.outcome(ticket, |ids, pose, pixel| ids.confirm(pixel, |texel| lend(pose, texel)))
    }

    /// Like [`poll`](Self::poll), with the proof that nothing is nearer. `nearest` gets the request's pose and the
    /// pixel's ray in world space, starting on the near plane. It gives the first thing on that ray that the id pass
    /// should have drawn.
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
        match (self.ring.get(ticket), self.image(ticket)) {
            (Some((_, out)), Some((ids, pose))) => {
                let covered = ids.nearest(out.request.pixel, out.request.radius);
                let pick = covered.and_then(|pixel| resolve(&ids, pose, pixel));
                pick.map(|pick| Pick {
                    cursor: out.request.pixel,
                    ..pick
                })
                .into()
            }
            (Some(_), None) => Outcome::Pending,
            (None, _) if matches!(ticket.0, Claim::Busy) => Outcome::Busy,
            (None, _) => Outcome::Cancelled,
        }
    }

    /// The pixels and the pose of a request that ended as a hit or a miss.
    pub fn image(&self, ticket: &Ticket) -> Option<(IdImage<'_>, &P)> {
        let (_, out) = self.ring.get(ticket)?;
        Some((
            IdImage {
                texels: out.texels.as_ref()?,
                rect: out.rect,
                view: &out.request.view,
                precision: out.precision,
            },
            &out.pose,
        ))
    }

    /// Ends a pending request as cancelled. Its slot is free once its frame has finished.
    pub fn cancel(&mut self, ticket: &Ticket) {
        self.ring.cancel(Some(ticket), |slot| Some(slot.serial) > self.finished);
    }

    /// Ends all pending requests as cancelled.
    pub fn cancel_all(&mut self) {
        self.ring.cancel(None, |slot| Some(slot.serial) > self.finished);
    }
}
