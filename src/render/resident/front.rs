//! `Resident`, which holds the GPU's copy of a heavy scene and prepares each pass over it.

use rustc_hash::FxHashSet;

use super::fineness::Slivers;
use super::layout::Fine;
use super::programs::{Program, Programs, TABLE_BINDINGS};
use super::recording::{Rasteriser, Recording, pyramid_levels, visibility_bytes};
use super::rounds::Viewer;
use super::step::Step;
use super::tables::Tables;
use crate::error::Result;
use crate::gpu::{Batch, Binding, Bindings, Buffer, Device, Load, Memory, Queue};
use crate::render::cache::store::Store;
use crate::render::draw::binder::{Indices, State};
use crate::render::draw::draws::Preparer;
use crate::render::plan::arrange::stored_shader;
use crate::render::plan::cull::CellOfItem;
use crate::render::plan::pass::Pass;
use crate::render::plan::wanted::Wanted;
use crate::scene::{Item, ItemId, World};

/// How many storage buffers the pipeline layout has: the tables, one in the frame's set, and the page of geometry.
const STORAGE_BUFFERS: u32 = TABLE_BINDINGS as u32 + 2;
/// The compute rasteriser is used only on devices with at most this many sub-pixel bits. raster.wgsl rounds to the
/// nearest 1/256 pixel, so its error is at most 1/512 pixel, which is within what such a device is allowed.
const RASTER_SUB_PIXEL_BITS: u32 = 9;

/// The inputs of one pass over the scene.
pub(in crate::render) struct Context<'a> {
    pub preparer: Preparer<'a>,
    pub world: &'a World,
    pub wanted: Wanted,
    pub load: Load,
    pub rasterises_in_compute: bool,
}

#[derive(Default)]
pub(in crate::render) struct Resident {
    slivers: Slivers,
    programs: Option<Programs>,
    tables: Option<Tables>,
    /// The depth pyramid and the visibility buffer. Both are sized for the largest image so far.
    pyramid: Option<Buffer>,
    visibility: Option<Buffer>,
}

impl Resident {
    pub fn new(slivers: Slivers) -> Self {
        Self {
            slivers,
            ..Self::default()
        }
    }

    /// Whether a device has the features and limits that GPU culling needs.
    pub fn suits(device: &Device) -> bool {
        device.features.indirect_draws && device.limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS
    }

    /// Frees the scene's memory at once. The device must be idle.
    pub fn forget_scene(&mut self) {
        self.tables = None;
        self.pyramid = None;
        self.visibility = None;
    }

    /// Frees the scene's memory once `batch` has run.
    pub fn release_scene(&mut self, batch: &mut Batch) {
        if let Some(tables) = self.tables.take() {
            batch.keep(tables);
            batch.keep([self.pyramid.take(), self.visibility.take()]);
        }
    }

    /// Updates the tables to match a world. Writes only the changed items if it can, and otherwise rebuilds the tables.
    pub fn follow(&mut self, world: &World, store: &mut Store, queue: &mut Queue, batch: &mut Batch) -> Result<()> {
        if let Some(tables) = &mut self.tables
            && let Some(changed) = tables.changes_to_follow(world)
        {
            return tables.follow(world, &changed, batch);
        }
        batch.keep(self.tables.take());
        self.tables = Some(Tables::new(world, self.slivers, store, queue, batch)?);
        Ok(())
    }

    /// Marks the items that [`Wanted::Selected`] draws. `world` must be the one that was last passed to `follow`.
    pub fn select(&mut self, world: &World, ids: FxHashSet<ItemId>, batch: &mut Batch) -> Result<()> {
        let tables = self.tables.as_mut().expect("it has followed a world");
        let changed: Vec<_> = tables.selected.symmetric_difference(&ids).copied().collect();
        tables.selected = ids;
        tables.follow(world, &changed, batch)
    }

    /// The item with this id, if a pass for `wanted` draws it.
    fn wanted_item<'a>(&self, world: &'a World, id: ItemId, wanted: Wanted) -> Option<&'a Item> {
        if wanted == Wanted::Selected && !self.tables.as_ref()?.selected.contains(&id) {
            return None;
        }
        world.get(id).filter(|item| wanted.accepts(item))
    }

    /// The wanted items that the GPU's culling does not handle at all, so that the CPU must draw them.
    pub fn items_left_out<'a>(&self, world: &'a World, wanted: Wanted) -> impl Iterator<Item = (ItemId, &'a Item)> {
        let ids = self.tables.iter().flat_map(|tables| &tables.outline.items_left_out);
        ids.filter_map(move |&id| Some((id, self.wanted_item(world, id, wanted)?)))
    }

    /// The wanted clusters that the GPU's culling leaves to the CPU because they contain a masked atom.
    pub fn cells_left_out<'a>(&self, world: &'a World, wanted: Wanted) -> impl Iterator<Item = (&'a Item, CellOfItem)> {
        let cells = self.tables.iter().flat_map(|tables| &tables.outline.cells_left_out);
        cells.filter_map(move |&cell| Some((self.wanted_item(world, cell.id, wanted)?, cell)))
    }

    /// Culls and draws the world that was last passed to [`follow`](Self::follow).
    pub fn draw(&mut self, mut context: Context) -> Result<()> {
        let tables = self.tables.as_mut().expect("it has followed a world");
        let pass = context.preparer.pass;
        let rounds = tables
            .history
            .rounds(context.world, pass.view, Viewer::of(context.wanted));
        let states = states(tables, &mut context)?;
        let batch = context.preparer.batch;
        let device = batch.device.clone();
        let programs = match &mut self.programs {
            Some(programs) => programs,
            none => none.insert(Programs::new(&device)?),
        };

        let size = pass.view.rect.max;
        let visibility_bytes = visibility_bytes(size);
        let rasterises = context.rasterises_in_compute
            && !tables.outline.sources.is_empty()
            && can_rasterise(&device, visibility_bytes);
        let cells: u32 = pyramid_levels(size).map(|level| level.element_product()).sum();
        let pyramid = batch.room(
            &mut self.pyramid,
            u64::from(cells) * size_of::<u32>() as u64,
            Memory::Device,
        )?;
        let mut step = Step::new(pass, context.wanted, tables.outline.instance_count);
        let mut rasteriser = None;
        if rasterises {
            let visibility = batch.room(&mut self.visibility, visibility_bytes, Memory::Device)?;
            rasteriser = Some(prepare_rasteriser(programs, tables, pass, visibility, self.slivers)?);
            step = step.with_compute_rasteriser(pass.view);
        }

        // Without the compute rasteriser, the visibility binding is not read, but it must still hold a buffer.
        let visibility = rasteriser
            .as_ref()
            .map_or(&tables.queued, |rasteriser| rasteriser.visibility);
        let table_set = table_set(batch, tables, pyramid, visibility)?;
        let depth = pass.targets[pass.targets.len() - 1];
        let depth_set = Bindings::new(
            &device,
            &[
                Binding::Image(depth.view),
                Binding::Sampler(programs.unused_sampler.raw),
            ],
        )?;
        let frame = batch.write(&[pass.frame()])?;
        let recording = Recording {
            batch,
            pass,
            tables,
            step,
            frame,
            scene_layout: context.preparer.pipelines.scene_layout.raw,
            layout: programs.layout.raw,
            table_set: table_set.raw,
            depth_set: depth_set.raw,
            cull: programs.pipeline(Program::Cull)?,
            pyramid_base: programs.pipeline(Program::PyramidBase {
                reads_visibility: rasterises,
            })?,
            pyramid_above: programs.pipeline(Program::PyramidAbove)?,
            states,
            rasteriser,
        };
        recording.record(&rounds, context.load);
        batch.keep([table_set, depth_set]);
        Ok(())
    }
}

fn can_rasterise(device: &Device, visibility_bytes: u64) -> bool {
    device.features.wide_atomics
        && device.limits.sub_pixel_precision_bits <= RASTER_SUB_PIXEL_BITS
        && visibility_bytes <= device.limits.max_storage_buffer_range.into()
}

/// The state to bind for each of the tables' draw calls.
fn states(tables: &Tables, context: &mut Context) -> Result<Vec<State>> {
    let mut states = Vec::new();
    for call in &tables.outline.calls {
        let item = context.world.get(call.item).expect("the groups follow the world");
        let kind = stored_shader(item);
        let mut state = context.preparer.material_state(item, kind)?;
        if kind.is_triangles() {
            state.vertices = Some(call.page);
            state.indices = Some(Indices::of_triangles(call.page));
        } else {
            state.rows = Some(call.page.bindings);
            state.indices = Some(Indices::of_quads(context.preparer.store.quads()));
        }
        states.push(state);
    }
    Ok(states)
}

fn prepare_rasteriser<'a>(
    programs: &mut Programs,
    tables: &Tables,
    pass: &Pass,
    visibility: &'a Buffer,
    slivers: Slivers,
) -> Result<Rasteriser<'a>> {
    let mut rasteriser = Rasteriser {
        visibility,
        rasters: Vec::new(),
        resolves: Vec::new(),
    };
    let cut = !pass.sections.is_empty();
    for source in &tables.outline.sources {
        let raster = Program::Raster {
            shape: source.shape,
            cut,
        };
        let resolve = Program::Resolve {
            shape: source.shape,
            output: pass.output,
            shadow: pass.light.shadow.is_some(),
        };
        let mut rasters = vec![programs.pipeline(raster)?];
        if slivers == Slivers::InCompute && source.shape != Fine::Points {
            rasters.push(programs.pipeline(Program::RasterSlivers { cut })?);
        }
        rasteriser.rasters.push(rasters);
        rasteriser.resolves.push(programs.pipeline(resolve)?);
    }
    Ok(rasteriser)
}

/// Makes the descriptor set for `@group(2)` of the shaders. The buffers are listed in binding order.
fn table_set(batch: &Batch, tables: &Tables, pyramid: &Buffer, visibility: &Buffer) -> Result<Bindings> {
    let buffers: [_; TABLE_BINDINGS] = [
        &tables.objects,
        &tables.clusters,
        &tables.instances,
        &tables.commands,
        &tables.records,
        &tables.queued,
        &tables.states,
        pyramid,
        visibility,
    ];
    Bindings::new(
        &batch.device,
        &buffers.map(|buffer| Binding::Storage(buffer.raw(), buffer.size)),
    )
}
