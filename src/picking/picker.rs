//! `Picker`, which owns a Vulkan device and answers queries about a scene.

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
/// If the scene and the view have not changed since the last [`capture`](Self::capture), a pick reads the captured id
/// image from mapped memory. Otherwise it draws only that pixel, with only the geometry that may cover it. Either way,
/// the CPU then tests the pixel's ray against the drawn primitive (the *confirmation*), and against everything else to
/// show that nothing is nearer (the *proof*).
///
/// One picker serves any number of scenes and views. All methods block, except the requests and [`poll`](Self::poll).
/// After [`Error::DeviceLost`](crate::Error::DeviceLost), make a new picker. After any other error, the picker is still
/// usable. Each thread may have a picker of its own.
pub struct Picker {
    /// This field comes first so that it is dropped first: dropping it waits for the GPU.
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

    /// The Vulkan device that this picker draws on.
    pub fn device(&self) -> &DeviceInfo {
        &self.info
    }

    /// The CPU's work for the most recent submission to the GPU. It exists for the benchmark, and may change.
    #[doc(hidden)]
    pub fn last_cost(&self) -> Cost {
        self.ids.renderer.queue.last_cost
    }

    /// Picks at a pixel, and returns what is there with its verdict. Returns `None` if the pixel's ray meets nothing.
    ///
    /// # Errors
    /// If the pixel is outside the view, the view is larger than the device allows, or Vulkan fails.
    #[inline]
    pub fn pick(&mut self, scene: &Scene, view: &View, pixel: impl Into<UVec2>) -> Result<Option<Pick>> {
        self.query(scene, view, Query::at(pixel))
    }

    /// Picks as a [`Query`] describes, for example within a radius of a pixel.
    ///
    /// # Errors
    /// For the same reasons as [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn query(&mut self, scene: &Scene, view: &View, query: Query) -> Result<Option<Pick>> {
        query.check(view)?;
        let world = scene.world();
        if let Some(ids) = self.ids.retained(world, view) {
            return Ok(query.resolve(world, &ids));
        }
        let ids = self.ids.read(world, view, query.rect(world, view))?;
        Ok(query.resolve(world, &ids))
    }

    /// Runs a query among only the objects that `filter` accepts. The other objects are left out of both the id pass
    /// and the ray cast that proves it, so the pick passes through them.
    ///
    /// # Errors
    /// For the same reasons as [`pick`](Self::pick), or if the radius is outside 0 to 256.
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
    /// answer describes them as they were at this call. Up to eight tickets may be outstanding at once.
    ///
    /// # Errors
    /// For the same reasons as [`pick`](Self::pick), or if the radius is outside 0 to 256.
    pub fn request_query(&mut self, scene: &Scene, view: &View, query: Query) -> Result<Ticket> {
        query.check(view)?;
        self.requests.start(&mut self.ids, scene.world(), view, query)
    }

    /// Returns the state of a request, without waiting. The object of a hit may have been removed from the scene since
    /// the request was made.
    ///
    /// # Errors
    /// If the device was lost.
    pub fn poll(&mut self, ticket: &Ticket) -> Result<Outcome> {
        self.requests.poll(&mut self.ids, ticket)
    }

    /// Ends a request as [`Outcome::Cancelled`]. A request that is already known to have ended keeps its outcome.
    pub fn cancel(&mut self, ticket: &Ticket) {
        self.requests.cancel(&self.ids, ticket);
    }

    /// Selects the objects that are visible in a region: each one that a pick would name at some pixel of the region,
    /// if `filter` accepts it. To include hidden objects, use [`Scene::select_through`].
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
    /// For the same reasons as [`capture`](Self::capture).
    pub fn validate(&mut self, scene: &Scene, view: &View) -> Result<Audit> {
        let ids = self.ids.read(scene.world(), view, view.rect)?;
        Ok(audit(scene.world(), &ids))
    }

    /// Makes the per-pixel maps that `layers` asks for, for the whole view, through the ID buffer. Every pixel is
    /// confirmed and proved by its ray, on all cores.
    ///
    /// # Errors
    /// For the same reasons as [`capture`](Self::capture), or if the maps would not fit in memory.
    pub fn maps_with(&mut self, scene: &Scene, view: &View, layers: Layers) -> Result<Maps> {
        let ids = self.ids.read(scene.world(), view, view.rect)?;
        Maps::of_image(scene, scene.world(), &ids, layers)
    }

    /// Makes maps through the ID buffer, of only these objects and their descendants. This is the counterpart of
    /// [`Scene::cast_maps_of`].
    ///
    /// # Errors
    /// For the same reasons as [`maps_with`](Self::maps_with), or if an object is not in the scene.
    pub fn maps_of(&mut self, scene: &Scene, objects: &[ObjectId], view: &View, layers: Layers) -> Result<Maps> {
        let world = scene.world_of(objects)?;
        let ids = self.ids.read(&world, view, view.rect)?;
        Maps::of_image(scene, &world, &ids, layers)
    }

    /// Draws the lit picture, and [captures](Self::capture) the id image with it.
    ///
    /// # Errors
    /// For the same reasons as [`capture`](Self::capture).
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
