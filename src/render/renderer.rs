//! The renderer: what stays on the device between passes, and the steps of one pass.
//!
//! A pass culls the scene to clusters (`cull`), orders them (`arrange`), uploads what they need and makes their draw
//! calls (`draws`), and records those.

use std::sync::Arc;

use super::arrange::arrange;
use super::chunk::CHUNK;
use super::cull::{Cluster, Culler, SLABS, Slabs};
use super::draws::Preparer;
use super::occlusion::Occluders;
use super::pass::Pass;
use super::pipelines::{Output, Pipelines};
use super::store::Store;
use super::target::IdImages;
use super::textures::Textures;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Attachment, Batch, Buffer, Device, DeviceInfo, Load, Memory, Queue, Usage};
use crate::scene::{Item, World};

/// [`Renderer::heavy`] for each kind of device. On a GPU, each wait costs as much as many hidden triangles.
const HEAVY_IN_SOFTWARE: u64 = 50_000;
const HEAVY_ON_GPU: u64 = 200_000_000;
/// [`Renderer::pass_size`] on a software driver.
const SOFTWARE_PASS_SIZE: usize = 120_000;

pub(crate) struct Renderer {
    pub queue: Queue,
    pub(super) pipelines: Pipelines,
    pub(super) store: Store,
    pub(super) textures: Textures,
    /// From this many primitives on, reading depth back between slabs costs less than drawing what is hidden.
    pub heavy: u64,
    /// False only to show that culling changes nothing.
    pub culls: bool,
    /// A software driver keeps all that a render pass draws until that ends, so there a pass ends at this many.
    pass_size: usize,
    /// Where depth is read back between slabs.
    depths: Option<Buffer>,
}

impl Renderer {
    pub fn new(device: &Arc<Device>, family: u32, info: &DeviceInfo) -> Result<Self> {
        Ok(Self {
            queue: Queue::new(device.clone(), family),
            pipelines: Pipelines::new(device)?,
            store: Store::default(),
            textures: Textures::default(),
            heavy: if info.software { HEAVY_IN_SOFTWARE } else { HEAVY_ON_GPU },
            culls: true,
            pass_size: if info.software { SOFTWARE_PASS_SIZE } else { usize::MAX },
            depths: None,
        })
    }

    /// Forgets all uploads, since a batch that failed may have held some.
    pub fn reset(&mut self) {
        self.queue.device.drain();
        self.store = Store::default();
        self.textures = Textures::default();
        self.depths = None;
    }

    fn slabs(&self, world: &World) -> Slabs {
        if world.primitive_count() >= self.heavy {
            Slabs::Many
        } else {
            Slabs::One
        }
    }

    /// The walk for a region of the id image.
    pub fn culler<'a>(&self, world: &'a World, view: &'a View, area: PixelRect) -> Culler<'a> {
        Culler::new(world, view, Some(area), self.slabs(world), 1).of_scene(|item| item.pickable)
    }

    /// Whether a cluster can be drawn without an upload, which costs as much as ten picks.
    pub fn is_ready(&self, cluster: &Cluster) -> bool {
        cluster.exact || self.store.has(&cluster.item.primitives, cluster.slots.start / CHUNK)
    }

    /// Draws clusters into the corner of the id image, as a region of the view shows them, and leaves that ready to be
    /// copied. It never waits.
    pub fn draw_region(
        &mut self,
        batch: &mut Batch,
        images: &mut IdImages,
        world: &World,
        view: &View,
        area: PixelRect,
        clusters: Vec<Cluster>,
    ) -> Result<Attachment> {
        // The viewport is as large as the view, though the images are not.
        batch.device.require_size(view.rect.max)?;
        let targets @ [ids, _] = images.with_room_for(batch, area.size())?;
        batch.transition(&targets, Usage::Undefined, Usage::Attachment);
        let pass = Pass {
            area,
            origin: area.min,
            ..Pass::new(world, view, Output::Ids, &targets)
        };
        self.draw_clusters(batch, &pass, clusters, Load::Clear)?;
        batch.transition(&[ids], Usage::Attachment, Usage::CopySource);
        Ok(ids)
    }

    /// Draws clusters in as many render passes as they need. With none, it still clears.
    pub(super) fn draw_clusters(
        &mut self,
        batch: &mut Batch,
        pass: &Pass,
        clusters: Vec<Cluster>,
        mut load: Load,
    ) -> Result<()> {
        let pieces = arrange(clusters, pass);
        let frame = batch.write(&[pass.frame()])?;
        let layout = self.pipelines.scene_layout.raw;
        let shadow = pass.light.shadow.map(|shadow| shadow.bindings);
        let mut rest = &pieces[..];
        while load == Load::Clear || !rest.is_empty() {
            let (now, later) = rest.split_at(pieces_in_pass(rest, self.pass_size));
            rest = later;
            let preparer = Preparer {
                pipelines: &mut self.pipelines,
                store: &mut self.store,
                textures: &mut self.textures,
                batch,
                pass,
            };
            let draws = preparer.prepare(now)?;
            if load == Load::Keep {
                batch.barrier();
            }
            batch.pass(&pass.render_pass(load), || draws.record(batch, layout, frame, shadow));
            load = Load::Keep;
        }
        Ok(())
    }

    /// Clears the targets and draws the items that are `wanted`. A heavy scene is drawn slab by slab, and this waits
    /// between slabs for the depth that culls the next.
    pub(super) fn draw_scene(
        &mut self,
        batch: &mut Batch,
        world: &World,
        pass: &Pass,
        wanted: fn(&Item) -> bool,
    ) -> Result<()> {
        /// Reading depth back costs about as much as one primitive for so many pixels.
        const PIXELS_A_PRIMITIVE: usize = 64;
        let slabs = self.slabs(world);
        let region = self.culls.then_some(pass.area);
        let mut culler = Culler::new(world, pass.view, region, slabs, pass.zoom).of_scene(wanted);
        batch.transition(pass.targets, Usage::Undefined, Usage::Attachment);

        let mut occluders = None;
        let mut clusters = Vec::new();
        let mut load = Load::Clear;
        if slabs == Slabs::Many && self.culls {
            for slab in 0..SLABS - 1 {
                clusters.append(&mut culler.up_to(slab, occluders.as_ref()));
                let primitives: usize = clusters.iter().map(|cluster| cluster.slots.len()).sum();
                if primitives * PIXELS_A_PRIMITIVE >= pass.area.area() {
                    self.draw_clusters(batch, pass, std::mem::take(&mut clusters), load)?;
                    load = Load::Keep;
                    occluders = Some(self.read_depth(batch, pass)?);
                }
            }
        }
        clusters.append(&mut culler.up_to(SLABS, occluders.as_ref()));
        self.draw_clusters(batch, pass, clusters, load)
    }

    /// Submits the batch, waits for the depth that it drew, and leaves a fresh batch in its place.
    fn read_depth(&mut self, batch: &mut Batch, pass: &Pass) -> Result<Occluders> {
        let depth = &pass.targets[pass.targets.len() - 1..];
        let count = pass.area.area();
        let bytes = (count * size_of::<f32>()) as u64;
        let buffer = match self.depths.take().filter(|buffer| buffer.size >= bytes) {
            Some(buffer) => buffer,
            None => Buffer::new(&batch.device, bytes, Memory::Download)?,
        };
        let buffer = self.depths.insert(buffer);
        batch.transition(depth, Usage::Attachment, Usage::CopySource);
        batch.download(depth[0], pass.area, buffer);
        batch.transition(depth, Usage::CopySource, Usage::Attachment);
        let finished = std::mem::replace(batch, self.queue.begin()?);
        let serial = self.queue.submit(finished, None)?;
        self.queue.wait(serial)?;
        Ok(Occluders::new(pass.area, buffer.read(count), pass.view.depth_range()))
    }
}

/// How many of the first pieces make one render pass: up to the one with which it has `pass_size` primitives.
fn pieces_in_pass(pieces: &[Cluster], pass_size: usize) -> usize {
    let mut primitives = 0;
    for (index, piece) in pieces.iter().enumerate() {
        primitives += piece.slots.len();
        if primitives >= pass_size {
            return index + 1;
        }
    }
    pieces.len()
}
