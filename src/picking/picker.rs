//! The picker: a device of its own, and the questions that wait for their answer.

use std::sync::Arc;

use glam::UVec2;

use super::id_buffer::IdBuffer;
use super::presenter::{Picture, Presenter};
use super::requests::Requests;
use super::ring::{Outcome, Ticket};
use crate::error::Result;
use crate::geometry::{Region, View};
use crate::gpu::{Adapter, Cost, Device, DeviceInfo, Instance, Options};
use crate::query::{Area, Audit, Layers, Maps, Pick, Query, audit};
use crate::render::{FlatMesh, Renderer, Style};
use crate::scene::{ObjectId, Scene};

/// Picks in [`Scene`]s through a Vulkan ID buffer, with no window.
///
/// While the scene and the view stay as they were at the last [`capture`](Self::capture), a pick reads that image from
/// mapped memory. Otherwise it redraws only the pixel, with only what may cover it. Either way it is then confirmed,
/// and proved to be the nearest thing on its ray.
///
/// One picker serves any number of scenes and views. All methods block but the requests and [`poll`](Self::poll).
/// After [`Error::DeviceLost`](crate::Error::DeviceLost) it must be made anew; after any other error it may be used
/// again. Each thread may have a picker of its own.
pub struct Picker {
    /// First, since dropping it waits for the GPU.
    pub(crate) ids: IdBuffer,
    requests: Requests,
    /// Holds no image until [`render`](Self::render) is called.
    presenter: Presenter,
    info: DeviceInfo,
}

impl std::fmt::Debug for Picker {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Picker")
            .field("device", &self.info)
            .finish_non_exhaustive()
    }
}

impl Picker {
    /// Opens a Vulkan device.
    ///
    /// # Errors
    /// [`Error::Unavailable`](crate::Error::Unavailable) without a Vulkan 1.3 device; the message says what to install.
    pub fn new(options: Options) -> Result<Self> {
        let instance = Instance::new(&options, &[])?;
        let adapter = instance.choose(|_, _| true)?;
        let device = Device::new(&instance, &adapter, &[])?;
        Self::on(&device, adapter)
    }

    pub(crate) fn on(device: &Arc<Device>, adapter: Adapter) -> Result<Self> {
        Ok(Self {
            ids: IdBuffer::new(Renderer::new(device, adapter.family(), &adapter.info)?),
            requests: Requests::default(),
            presenter: Presenter::default(),
            info: adapter.info,
        })
    }

    /// The device that it draws on.
    pub fn device(&self) -> &DeviceInfo {
        &self.info
    }

    /// The CPU's work for the last thing that was drawn. It is for the benchmark, and may change.
    #[doc(hidden)]
    pub fn last_cost(&self) -> Cost {
        self.ids.renderer.queue.last_cost
    }

    /// What is at a pixel, with its verdict; `None` if its ray meets nothing.
    ///
    /// # Errors
    /// If the pixel is outside the view, the view is larger than the device allows, or Vulkan fails.
    #[inline]
    pub fn pick(&mut self, scene: &Scene, view: &View, pixel: impl Into<UVec2>) -> Result<Option<Pick>> {
        self.query(scene, view, Query::at(pixel))
    }

    /// The pick for any [`Query`].
    ///
    /// # Errors
    /// As [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn query(&mut self, scene: &Scene, view: &View, query: Query) -> Result<Option<Pick>> {
        query.check(view)?;
        let world = scene.world();
        if let Some(ids) = self.ids.retained(world, view) {
            return Ok(query.resolve(world, &ids));
        }
        let ids = self.ids.read(world, view, query.rect(world, view))?;
        Ok(query.resolve(world, &ids))
    }

    /// The same among the objects that `filter` accepts. The others are left out of the id pass and of the proof, so
    /// the pick passes through them.
    ///
    /// # Errors
    /// As [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn query_where(
        &mut self,
        scene: &Scene,
        view: &View,
        query: Query,
        filter: impl Fn(ObjectId) -> bool,
    ) -> Result<Option<Pick>> {
        query.check(view)?;
        let world = query.world_where(scene.world(), view, filter);
        let ids = self.ids.read(&world, view, query.rect(&world, view))?;
        Ok(query.resolve(&world, &ids))
    }

    /// Starts a query without waiting for the GPU. The scene and the view may change before you [poll](Self::poll): the
    /// answer is about them as they are now. Up to eight tickets may be out at once.
    ///
    /// # Errors
    /// As [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn request_query(&mut self, scene: &Scene, view: &View, query: Query) -> Result<Ticket> {
        query.check(view)?;
        self.requests.start(&mut self.ids, scene.world(), view, query)
    }

    /// Where a request stands. It never waits. The object of a hit may have left the scene since.
    ///
    /// # Errors
    /// If the device was lost.
    pub fn poll(&mut self, ticket: &Ticket) -> Result<Outcome> {
        self.requests.poll(&mut self.ids, ticket)
    }

    /// Ends a request as [`Outcome::Cancelled`], unless it is known to have ended otherwise.
    pub fn cancel(&mut self, ticket: &Ticket) {
        self.requests.cancel(&self.ids, ticket);
    }

    /// Everything that `filter` accepts and that a pick names at some pixel of a region.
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
        let ids = self.ids.read(scene.world(), view, rect)?;
        Ok(Area::visible(scene.world(), &ids, region, filter))
    }

    /// Draws the whole id image and keeps it, so that picks need no GPU work until the scene or the view changes.
    ///
    /// # Errors
    /// If the view is larger than the device allows, or Vulkan fails.
    pub fn capture(&mut self, scene: &Scene, view: &View) -> Result<()> {
        self.ids.capture(scene.world(), view)
    }

    /// Compares the ID buffer with the ray cast at every pixel.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn validate(&mut self, scene: &Scene, view: &View) -> Result<Audit> {
        let ids = self.ids.read(scene.world(), view, view.rect)?;
        Ok(audit(scene.world(), &ids))
    }

    /// Makes maps of the whole view through the ID buffer. Every pixel is confirmed and proved, on all cores.
    ///
    /// # Errors
    /// As [`capture`](Self::capture), or if the maps would not fit in memory.
    pub fn maps_with(&mut self, scene: &Scene, view: &View, layers: Layers) -> Result<Maps> {
        let ids = self.ids.read(scene.world(), view, view.rect)?;
        Maps::of_image(scene, &ids, layers)
    }

    /// Draws the lit picture, and [captures](Self::capture) the id image with it.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn render(&mut self, scene: &Scene, view: &View, style: &Style) -> Result<Picture> {
        self.render_marked(scene, view, style, &[])
    }

    pub(crate) fn render_marked(
        &mut self,
        scene: &Scene,
        view: &View,
        style: &Style,
        marks: &[FlatMesh],
    ) -> Result<Picture> {
        self.presenter.picture(&mut self.ids, scene.world(), view, style, marks)
    }
}
