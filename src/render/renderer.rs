//! The renderer, which owns the GPU caches and runs the steps of one pass.
//!
//! A pass culls the scene to a list of clusters (`cull`), sorts them (`arrange`), uploads what they need and makes
//! their draw calls (`draws`), and records those calls. For a whole frame of a heavy scene, the GPU does most of that
//! work (`resident`).

use std::sync::Arc;

use super::cache::chunk::CHUNK;
use super::cache::pipelines::{Output, Pipelines};
use super::cache::store::Store;
use super::cache::textures::Textures;
use super::draw::draws::Preparer;
use super::plan::arrange::arrange;
use super::plan::cull::{Cluster, Culler, Scope};
use super::plan::pass::Pass;
use super::plan::wanted::Wanted;
use super::resident::{Context, Resident, Slivers};
use super::target::IdImages;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Attachment, Batch, Device, DeviceInfo, Load, Queue, Usage};
use crate::scene::{Item, ItemId, World};

/// A scene with at least this many primitives is *heavy*: it is kept and culled on the GPU. A lighter scene has too
/// little to cull for that to pay off. It is culled on the CPU and drawn in a fixed order, so of two coincident
/// surfaces the same one shows in every frame.
pub(crate) const HEAVY: u64 = 50_000;
/// [`Renderer::pass_size`] on a software driver.
const SOFTWARE_PASS_SIZE: usize = 120_000;

pub(crate) struct Renderer {
    pub queue: Queue,
    pub(super) pipelines: Pipelines,
    pub(super) store: Store,
    pub(super) textures: Textures,
    /// The primitive count from which a scene is culled on the GPU. It is [`HEAVY`], unless a test wants every scene
    /// culled there, or none.
    pub heavy: u64,
    /// Whether the compute rasteriser may be used. It is false only to compare that with the device's own rasteriser.
    pub rasterises_in_compute: bool,
    /// A render pass is ended, and a new one begun, after this many primitives. A software driver keeps everything that
    /// a pass draws in memory until the pass ends. Other drivers have no limit.
    pass_size: usize,
    resident: Resident,
}

impl Renderer {
    pub fn new(device: &Arc<Device>, family: u32, info: &DeviceInfo) -> Result<Self> {
        Ok(Self {
            queue: Queue::new(device.clone(), family),
            pipelines: Pipelines::new(device)?,
            store: Store::default(),
            textures: Textures::default(),
            heavy: HEAVY,
            rasterises_in_compute: true,
            pass_size: if info.software { SOFTWARE_PASS_SIZE } else { usize::MAX },
            resident: Resident::new(if info.software {
                Slivers::InCompute
            } else {
                Slivers::LeftToDevice
            }),
        })
    }

    /// Discards everything that was uploaded, because a failed batch may have held some of the uploads.
    pub fn reset(&mut self) {
        self.queue.device.drain();
        self.store = Store::default();
        self.textures = Textures::default();
        self.resident.forget_scene();
    }

    /// Makes a culler that finds the pickable clusters in a region of the id image.
    pub fn culler<'a>(&self, world: &'a World, view: &'a View, area: PixelRect) -> Culler<'a> {
        Culler::new(world, view, area, Scope::All, 1).of_scene(Wanted::Pickable)
    }

    /// Whether a cluster can be drawn without uploading its chunk first. An upload costs as much as ten picks.
    pub fn is_ready(&self, cluster: &Cluster) -> bool {
        cluster.exact || self.store.has(&cluster.item.primitives, cluster.slots.start / CHUNK)
    }

    /// Draws the `area` region of the view into the top left corner of the id image, and leaves that image ready to be
    /// copied. Only the given clusters are drawn. It never waits.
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

    /// Draws clusters in as many render passes as they need. `Load::Clear` clears the targets even with no clusters.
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

    /// Clears the targets and draws the items that are `wanted`.
    pub(super) fn draw_scene(&mut self, batch: &mut Batch, world: &World, pass: &Pass, wanted: Wanted) -> Result<()> {
        if self.is_for_device(world.counts().primitives) {
            self.resident.follow(world, &mut self.store, &mut self.queue, batch)?;
            let leftovers = pass.culler(world, Scope::Leftovers).of_scene(wanted).rest();
            self.draw_resident(batch, world, pass, wanted, leftovers)
        } else {
            self.resident.release_scene(batch);
            batch.transition(pass.targets, Usage::Undefined, Usage::Attachment);
            self.draw_clusters(
                batch,
                pass,
                pass.culler(world, Scope::All).of_scene(wanted).rest(),
                Load::Clear,
            )
        }
    }

    /// Clears the targets and draws a list of the world's items. A listed item may have a different atom mask than it
    /// has in the world.
    pub(super) fn draw_items(
        &mut self,
        batch: &mut Batch,
        world: &World,
        pass: &Pass,
        items: &[(ItemId, Item)],
    ) -> Result<()> {
        let clusters = |scope| {
            pass.culler(world, scope)
                .of_items(items.iter().map(|(id, item)| (*id, item)))
                .rest()
        };
        let mask = |item: &Item| item.mask.as_ref().map(Arc::as_ptr);
        let are_as_in_world = items
            .iter()
            .all(|(id, item)| world.get(*id).map(mask) == Some(mask(item)));
        let primitives = items.iter().map(|(_, item)| u64::from(item.primitives.slots)).sum();
        if are_as_in_world && self.is_for_device(primitives) {
            self.resident.follow(world, &mut self.store, &mut self.queue, batch)?;
            self.resident
                .select(world, items.iter().map(|&(id, _)| id).collect(), batch)?;
            self.draw_resident(batch, world, pass, Wanted::Selected, clusters(Scope::Leftovers))
        } else {
            batch.transition(pass.targets, Usage::Undefined, Usage::Attachment);
            self.draw_clusters(batch, pass, clusters(Scope::All), Load::Clear)
        }
    }

    fn is_for_device(&self, primitives: u64) -> bool {
        primitives >= self.heavy && Resident::suits(&self.queue.device)
    }

    /// Clears the targets and draws a heavy scene. The clusters that the GPU's culling leaves to the CPU are drawn
    /// first, because they are mostly near the eye and so occlude the most. The GPU then culls and draws the rest.
    fn draw_resident<'a>(
        &mut self,
        batch: &mut Batch,
        world: &'a World,
        pass: &Pass<'a>,
        wanted: Wanted,
        mut leftovers: Vec<Cluster<'a>>,
    ) -> Result<()> {
        batch.transition(pass.targets, Usage::Undefined, Usage::Attachment);
        let items = self.resident.items_left_out(world, wanted);
        let cells = self.resident.cells_left_out(world, wanted);
        leftovers.extend(pass.culler(world, Scope::All).of_items(items).of_cells(cells).rest());
        let mut load = Load::Clear;
        if !leftovers.is_empty() {
            self.draw_clusters(batch, pass, leftovers, load)?;
            load = Load::Keep;
        }
        let context = Context {
            preparer: Preparer {
                pipelines: &mut self.pipelines,
                store: &mut self.store,
                textures: &mut self.textures,
                batch,
                pass,
            },
            world,
            wanted,
            load,
            rasterises_in_compute: self.rasterises_in_compute,
        };
        self.resident.draw(context)
    }
}

/// How many of the first pieces go into one render pass: all up to and including the one that brings the total to
/// `pass_size` primitives.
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
