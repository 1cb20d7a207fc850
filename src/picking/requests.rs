//! The picker's requests, which never wait.

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::picker::copy_texels;
use super::ring::Claim;
use super::{Outcome, Picker, Ticket};
use crate::error::Result;
use crate::geometry::{PixelRect, Plane, View};
use crate::query::confirm::{Drawn, confirm};
use crate::query::{IdImage, Texel};
use crate::render::depth_view;
use crate::scene::{Item, Key, Scene};

/// What a request drew, as it was then. It holds the items' geometry, so the scene may change or go.
pub(super) struct Snapshot {
    view: View,
    pixel: UVec2,
    items: FxHashMap<u32, Item>,
    sections: Vec<Plane>,
}

impl Drawn for Snapshot {
    fn item(&self, number: u32) -> Option<&Item> {
        self.items.get(&number)
    }

    fn items_of(&self, node: Key) -> Vec<&Item> {
        self.items.values().filter(|item| item.node == node).collect()
    }

    fn sections(&self) -> &[Plane] {
        &self.sections
    }
}

impl Picker {
    /// Starts a pick without waiting for the GPU. The scene and the view may change before it is
    /// [polled](Self::poll): the answer is about them as they are now. Eight tickets may be out at once.
    ///
    /// # Errors
    /// As [`pick`](Self::pick).
    pub fn request(&mut self, scene: &Scene, view: &View, pixel: impl Into<UVec2>) -> Result<Ticket> {
        let pixel = pixel.into();
        view.require(pixel)?;
        self.notice_capture()?;
        if let Some(ids) = self.retained(scene, view) {
            return Ok(Ticket(Claim::Answered(confirm(scene, &ids, pixel).map(Box::new))));
        }
        let done = self.renderer.queue.done()?;
        // The ring is lent out while the rest of the picker records.
        let mut ring = std::mem::replace(&mut self.requests, super::ring::Ring::new(0));
        let claimed = ring.claim(&self.renderer.queue.device, size_of::<Texel>() as u64, |slot| slot.serial <= done);
        let ticket = claimed.and_then(|claimed| {
            let Some((ticket, slot)) = claimed else { return Ok(Ticket(Claim::Busy)) };
            let (view, rect) = (depth_view(scene, view), PixelRect::around(pixel, 0));
            let runs = self.renderer.culler(scene, &view, rect).rest();
            let items = runs.iter().map(|run| (run.number, run.item.clone())).collect();
            slot.serial = self.submit(|picker, batch| {
                let image = picker.renderer.draw_region(batch, &mut picker.region, (scene, &view), rect, runs)?;
                copy_texels(batch, image, rect, &slot.buffer);
                Ok(())
            })?;
            slot.request = Some(Snapshot { view, pixel, items, sections: scene.sections().to_vec() });
            Ok(ticket)
        });
        self.requests = ring;
        ticket
    }

    /// Where a request stands. It never waits. The object of a hit may have left the scene since.
    ///
    /// # Errors
    /// If the device was lost.
    pub fn poll(&mut self, ticket: &Ticket) -> Result<Outcome> {
        Ok(match (&ticket.0, self.requests.get(ticket)) {
            (Claim::Answered(pick), _) => pick.as_deref().copied().into(),
            (Claim::Busy, _) => Outcome::Busy,
            (Claim::Slot(_), None) => Outcome::Cancelled,
            (Claim::Slot(_), Some((slot, _))) if slot.serial > self.renderer.queue.done()? => Outcome::Pending,
            (Claim::Slot(_), Some((slot, drawn))) => {
                let ids =
                    IdImage::new(slot.buffer.read(1), PixelRect::around(drawn.pixel, 0), &drawn.view, self.precision)?;
                confirm(drawn, &ids, drawn.pixel).into()
            }
        })
    }

    /// Ends a request as [`Outcome::Cancelled`], unless it is known to have ended otherwise.
    pub fn cancel(&mut self, ticket: &Ticket) {
        let done = self.renderer.queue.known_done();
        self.requests.cancel(Some(ticket), |slot| slot.serial > done);
    }
}
