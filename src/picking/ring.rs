//! Outstanding requests: their tickets, their outcomes, and the ring of buffers that their texels are read back into.
//!
//! A ticket and its slot share a token. The slot is free again once the ticket is dropped and the GPU is done with it.

use std::sync::{Arc, Weak};

use crate::error::Result;
use crate::gpu::{Buffer, Device, Memory};
use crate::query::Pick;
use crate::scene::ObjectId;

/// The state of a non-blocking request. Every request ends eventually, and polling it again then gives the same
/// outcome.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "a pick is plain data, so that an outcome can be copied"
)]
pub enum Outcome<O = ObjectId> {
    /// The GPU has not finished the request yet.
    Pending,
    /// Something was drawn at the pixel. The pick is confirmed against the view and the pose as they were drawn.
    Hit(Pick<O>),
    /// Nothing was drawn at the pixel.
    Miss,
    /// Too many requests were outstanding, so this one was never started. Ask again later.
    Busy,
    /// The request was cancelled, or its commands never ran. This says nothing about what is at the pixel.
    Cancelled,
}

impl<O> Outcome<O> {
    /// The pick, if the request ended as a hit.
    pub fn hit(self) -> Option<Pick<O>> {
        if let Self::Hit(pick) = self { Some(pick) } else { None }
    }
}

impl<O> From<Option<Pick<O>>> for Outcome<O> {
    fn from(pick: Option<Pick<O>>) -> Self {
        pick.map_or(Self::Miss, Self::Hit)
    }
}

/// A handle for polling a request. It occupies one slot of the ring of readback buffers until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct Ticket(pub(super) Claim);

#[derive(Debug)]
pub(super) enum Claim {
    Slot(Arc<()>),
    Busy,
    /// Answered at once, from the retained image.
    Answered(Option<Box<Pick>>),
}

pub(super) struct Slot<T> {
    pub buffer: Buffer,
    ticket: Weak<()>,
    /// The submission that writes the buffer: a batch's serial for a `Picker`, or the frame number for a `Readback`.
    pub serial: u64,
    pub request: Option<T>,
}

impl<T> Slot<T> {
    fn cancel(&mut self) {
        self.ticket = Weak::new();
        self.request = None;
    }
}

/// Whether a buffer may be reused for `size` bytes. It must be large enough, but not much larger: a buffer that held a
/// whole image is not kept for one pixel.
fn is_reusable(buffer: &Buffer, size: u64) -> bool {
    const MAX_FACTOR: u64 = 4;
    /// Extra bytes that are always tolerated, since the waste in a small buffer does not matter.
    const SLACK: u64 = 4096;
    (size..=MAX_FACTOR * size + SLACK).contains(&buffer.size)
}

pub(super) struct Ring<T> {
    pub slots: Vec<Slot<T>>,
    capacity: usize,
}

impl<T> Ring<T> {
    pub fn new(capacity: usize) -> Self {
        Self {
            slots: Vec::new(),
            capacity,
        }
    }

    /// Claims a slot with a buffer of at least `size` bytes. An old slot is free if its ticket is gone and `is_idle`
    /// accepts it. Returns `None` if no slot is free and the ring is full.
    pub fn claim(
        &mut self,
        device: &Arc<Device>,
        size: u64,
        is_idle: impl Fn(&Slot<T>) -> bool,
    ) -> Result<Option<(Ticket, &mut Slot<T>)>> {
        let free = self
            .slots
            .iter()
            .position(|slot| slot.ticket.strong_count() == 0 && is_idle(slot));
        if free.is_none() && self.slots.len() >= self.capacity {
            return Ok(None);
        }
        let old_buffer = free.map(|index| self.slots.swap_remove(index).buffer);
        let buffer = match old_buffer.filter(|buffer| is_reusable(buffer, size)) {
            Some(buffer) => buffer,
            None => Buffer::new(device, size, Memory::Download)?,
        };
        let token = Arc::new(());
        let slot = self.slots.push_mut(Slot {
            buffer,
            ticket: Arc::downgrade(&token),
            serial: 0,
            request: None,
        });
        Ok(Some((Ticket(Claim::Slot(token)), slot)))
    }

    fn position(&self, ticket: &Ticket) -> Option<usize> {
        let Claim::Slot(token) = &ticket.0 else { return None };
        self.slots
            .iter()
            .position(|slot| slot.ticket.as_ptr() == Arc::as_ptr(token))
    }

    /// A ticket's slot and request. Returns `None` if the request was cancelled, or the ticket is from another ring.
    pub fn get(&self, ticket: &Ticket) -> Option<(&Slot<T>, &T)> {
        let slot = &self.slots[self.position(ticket)?];
        Some((slot, slot.request.as_ref()?))
    }

    /// Cancels a ticket's request, if it `is_pending`.
    pub fn cancel(&mut self, ticket: &Ticket, is_pending: impl Fn(&Slot<T>) -> bool) {
        if let Some(index) = self.position(ticket)
            && is_pending(&self.slots[index])
        {
            self.slots[index].cancel();
        }
    }

    /// Cancels each request that `is_pending`.
    pub fn cancel_all(&mut self, is_pending: impl Fn(&Slot<T>) -> bool) {
        for slot in &mut self.slots {
            if is_pending(slot) {
                slot.cancel();
            }
        }
    }
}
