//! Builds the GPU's tables of clusters, instances and indirect commands from the groups.
//!
//! The command table has one indirect draw for each cluster, then one indirect dispatch for each `Queue`, and then one
//! rectangle for each `Source`.

use std::ops::Range;

use super::fineness::{Slivers, least_pixel};
use super::groups::{Group, Groups, Look, MAX_ROWS};
use super::rows::{Cluster, Command, Instance, NONE};
use crate::geometry::Bounds;
use crate::gpu::Span;
use crate::render::cache::chunk::{CHUNK, stride};
use crate::render::cache::pipelines::Shader;
use crate::render::cache::store::{Store, UNIT};
use crate::render::draw::draws::{QUAD_INDICES, QUAD_VERTICES};
use crate::render::plan::cull::CellOfItem;
use crate::render::plan::path::LARGEST_DEVICE_CLUSTER;
use crate::scene::{Item, ItemId, Slot, Topology, World};

/// How many primitives a cluster has, unless that would make more than `MAX_ROWS` instances. Spheres are large in the
/// image, so they are culled in smaller clusters.
const SPHERE_CLUSTER: u64 = 16;
const CLUSTER: u64 = 256;
/// A mesh that several items share is a single cluster if it has at most this many primitives.
const SMALL_PART: u64 = 1024;
/// A BVH cell holds this many times as many primitives as a cell one level below it.
const COARSER: u64 = 4;
/// Every device supports this many indirect draws in one call, and this many workgroups along one axis.
const MAX_COUNT: u32 = 65_535;
const ROW_BYTES: u32 = 16;
pub(super) const DISPATCHES_PER_QUEUE: u32 = 2;

/// One multi-draw call: consecutive clusters that are drawn with the same state, from the same page of geometry.
pub(super) struct DrawCall {
    look: Look,
    /// Any one item that has this `look`, to read the material from.
    pub item: ItemId,
    pub page: Span,
    pub commands: Range<u32>,
}

/// What the compute rasteriser can draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fine {
    PlainTriangles,
    RichTriangles,
    Points,
}

impl Fine {
    fn of(group: &Group, item: &Item) -> Option<Self> {
        let look = &group.key.look;
        match look.kind {
            Shader::Plain => Some(Self::PlainTriangles),
            Shader::Rich if look.is_untextured() => Some(Self::RichTriangles),
            Shader::Wide if matches!(item.primitives.topology, Topology::Points) => Some(Self::Points),
            Shader::Rich | Shader::Wide | Shader::Sphere | Shader::Ellipsoid | Shader::Capsule => None,
        }
    }
}

/// The primitives of one kind in one page of geometry. The compute rasteriser reads them, and one draw resolves them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub page: Span,
    pub shape: Fine,
}

/// A list of instances from one `Source`, which the compute rasteriser draws in two dispatches: one for points and
/// small triangles, and one for slivers.
pub(super) struct Queue {
    pub source: usize,
    capacity: u32,
}

/// The CPU's summary of the tables, which it needs to record a pass.
#[derive(Default)]
pub(super) struct Outline {
    pub instance_count: u32,
    pub cluster_count: u32,
    pub calls: Vec<DrawCall>,
    pub queues: Vec<Queue>,
    pub sources: Vec<Source>,
    /// What the CPU must cull and draw instead of the GPU: whole items, and clusters that contain a masked atom.
    pub items_left_out: Vec<ItemId>,
    pub cells_left_out: Vec<CellOfItem>,
}

impl Outline {
    pub fn queue_command(&self, queue: usize) -> u32 {
        self.cluster_count + DISPATCHES_PER_QUEUE * queue as u32
    }

    pub fn source_command(&self, source: usize) -> u32 {
        self.queue_command(self.queues.len()) + source as u32
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub outline: Outline,
    pub clusters: Vec<Cluster>,
    pub instances: Vec<Instance>,
    pub commands: Vec<Command>,
    /// The [`least_pixel`] of each group, in the order of `Groups::all`.
    pub least_pixels: Vec<f32>,
}

impl Layout {
    /// Lays out the tables. `store` must already hold every chunk of the groups that the GPU can cull.
    pub fn new(world: &World, groups: &Groups, store: &Store, slivers: Slivers) -> Self {
        let coarseness = coarseness(world, groups);
        let mut layout = Self::default();
        for group in &groups.all {
            let size = cluster_size(world, group, coarseness);
            let fits = layout.instances.len() + instance_count(world, group, size) <= MAX_ROWS;
            if group.key.suits_device && fits {
                let primitives = &group.item(world).primitives;
                let sizes = store.sizes(primitives, 0..primitives.slots);
                layout.least_pixels.push(least_pixel(sizes, size, slivers));
                layout.add_group(world, group, size, store);
            } else {
                layout.least_pixels.push(0.0);
                layout.outline.items_left_out.extend(&group.items);
            }
        }
        layout.add_compute_commands();
        layout
    }

    fn add_group(&mut self, world: &World, group: &Group, cluster_size: u64, store: &Store) {
        let item = group.item(world);
        let bvh = &item.primitives.bvh;
        for (cell, bounds) in bvh.cells(cluster_size) {
            let slots = bvh.slots(cell);
            if item.mask.is_some() && slots.clone().any(|slot| item.is_masked(Slot(slot))) {
                let left_out = group.items.iter().map(|&id| CellOfItem { id, cell, bounds });
                self.outline.cells_left_out.extend(left_out);
            } else {
                self.add_cluster(group, item, slots, bounds, store);
            }
        }
    }

    fn add_cluster(&mut self, group: &Group, item: &Item, slots: Range<u32>, bounds: Bounds, store: &Store) {
        let primitives = &item.primitives;
        let chunk = store.chunk(primitives, slots.start / CHUNK);
        let page = Span {
            offset: 0,
            ..chunk.data
        };
        let in_chunk = slots.start % CHUNK;
        let count = slots.len() as u32;
        let stride = stride(primitives) as u32;
        let first_byte = chunk.data.offset as u32;
        let first_record = self.instances.len() as u32;
        let source = Fine::of(group, item).map(|shape| self.source(Source { page, shape }));

        let mut cluster = Cluster {
            center: (bounds.center() - primitives.bvh.center()).as_vec3(),
            first_slot: slots.start,
            half_size: (0.5 * bounds.size()).as_vec3(),
            count,
            first_row: first_byte / ROW_BYTES,
            first_index: 0,
            rows_each: stride / ROW_BYTES,
            source: source.map_or(NONE, |source| source as u32),
            longest_side: 0.0,
            padding: [0; 3],
        };
        if primitives.are_triangles() {
            let least_pixel = self.least_pixels.last().expect("the group has been noted");
            cluster.longest_side = store.sizes(primitives, slots).longest_side / least_pixel.max(f32::MIN_POSITIVE);
            cluster.first_index = chunk.indices.offset as u32 / size_of::<u16>() as u32 + 3 * in_chunk;
            self.commands.push(Command::draw(
                3 * count,
                cluster.first_index,
                first_byte / stride,
                first_record,
            ));
        } else {
            cluster.first_row += in_chunk * cluster.rows_each;
            let first_vertex = QUAD_VERTICES * (first_byte / UNIT as u32 + in_chunk);
            self.commands
                .push(Command::draw(QUAD_INDICES * count, 0, first_vertex, first_record));
        }

        let index = self.clusters.len() as u32;
        self.clusters.push(cluster);
        self.add_to_call(group, page, index);
        for id in &group.items {
            let queue = source.map_or(NONE, |source| self.join_queue(source));
            self.instances.push(Instance {
                object: id.index() as u32,
                cluster: index,
                queue,
            });
        }
    }

    fn add_to_call(&mut self, group: &Group, page: Span, command: u32) {
        let look = group.key.look;
        match self.outline.calls.last_mut() {
            Some(call) if call.look == look && call.page == page && command - call.commands.start < MAX_COUNT => {
                call.commands.end = command + 1;
            }
            _ => self.outline.calls.push(DrawCall {
                look,
                item: group.items[0],
                page,
                commands: command..command + 1,
            }),
        }
    }

    /// Returns a source's index in the list of sources, and adds the source if it is new.
    fn source(&mut self, source: Source) -> usize {
        let sources = &mut self.outline.sources;
        sources.iter().position(|&known| known == source).unwrap_or_else(|| {
            sources.push(source);
            sources.len() - 1
        })
    }

    /// Reserves room for one instance in one of a source's queues, and returns that queue's index.
    fn join_queue(&mut self, source: usize) -> u32 {
        let queues = &mut self.outline.queues;
        let with_room = queues
            .iter()
            .rposition(|queue| queue.source == source && queue.capacity < MAX_COUNT);
        let index = with_room.unwrap_or_else(|| {
            queues.push(Queue { source, capacity: 0 });
            queues.len() - 1
        });
        queues[index].capacity += 1;
        index as u32
    }

    /// Appends the dispatches and rectangles after the draws. Then replaces each queue index and source index with the
    /// index of its command.
    fn add_compute_commands(&mut self) {
        let outline = &mut self.outline;
        outline.cluster_count = self.clusters.len() as u32;
        outline.instance_count = self.instances.len() as u32;
        let mut first_queued = 0;
        for queue in &outline.queues {
            for _ in 0..DISPATCHES_PER_QUEUE {
                self.commands.push(Command::dispatch(first_queued));
                first_queued += queue.capacity;
            }
        }
        self.commands
            .extend(outline.sources.iter().map(|_| Command::empty_rectangle()));

        for instance in &mut self.instances {
            if instance.queue != NONE {
                instance.queue = outline.queue_command(instance.queue as usize);
            }
        }
        for cluster in &mut self.clusters {
            if cluster.source != NONE {
                cluster.source = outline.source_command(cluster.source as usize);
            }
        }
    }
}

/// The factor by which all clusters must grow for the instances to fit in `MAX_ROWS`.
fn coarseness(world: &World, groups: &Groups) -> u64 {
    let total = |coarseness| -> usize {
        let count = |group| instance_count(world, group, cluster_size(world, group, coarseness));
        groups
            .all
            .iter()
            .filter(|group| group.key.suits_device)
            .map(count)
            .sum()
    };
    let mut coarseness = 1;
    while total(coarseness) > MAX_ROWS && coarseness * SPHERE_CLUSTER < LARGEST_DEVICE_CLUSTER {
        coarseness *= COARSER;
    }
    coarseness
}

fn cluster_size(world: &World, group: &Group, coarseness: u64) -> u64 {
    let primitives = &group.item(world).primitives;
    let finest = if primitives.are_curved() {
        SPHERE_CLUSTER
    } else if group.items.len() > 1 && u64::from(primitives.slots) <= SMALL_PART {
        SMALL_PART
    } else {
        CLUSTER
    };
    (finest * coarseness).min(LARGEST_DEVICE_CLUSTER)
}

fn instance_count(world: &World, group: &Group, cluster_size: u64) -> usize {
    let clusters = u64::from(group.item(world).primitives.slots).div_ceil(cluster_size);
    clusters as usize * group.items.len()
}
