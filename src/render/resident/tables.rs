//! A world's tables in device memory. If a change leaves every item in its group, only the changed items' objects are
//! rewritten.

use std::sync::Arc;

use ash::vk;
use bytemuck::Zeroable;
use rustc_hash::FxHashSet;

use super::fineness::Slivers;
use super::groups::{Groups, MAX_ROWS};
use super::layout::{DISPATCHES_PER_QUEUE, Layout, Outline};
use super::rounds::History;
use super::rows::Object;
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Memory, Queue, Span};
use crate::render::cache::chunk::{CHUNK, likely_bytes};
use crate::render::cache::store::{ENCODED_AT_ONCE, Quads, Store};
use crate::render::draw::record::Record;
use crate::scene::{ItemId, Primitives, World};

/// The minimum size of a table. Vulkan allows no empty buffer, and a shader's array needs room for one element.
const MIN_BYTES: usize = size_of::<Record>();

pub(super) struct Tables {
    revision: u64,
    groups: Groups,
    /// For each group, the smallest pixel at which the compute rasteriser can draw it, in local space.
    least_pixels: Vec<f32>,
    pub selected: FxHashSet<ItemId>,
    pub outline: Outline,
    pub history: History,
    pub objects: Buffer,
    pub clusters: Buffer,
    pub instances: Buffer,
    /// The commands with no instances. They are copied over `commands` at the start of each round.
    pub blank_commands: Buffer,
    /// This buffer and the next three are filled by the shaders. The CPU only records commands that reset them.
    pub commands: Buffer,
    pub records: Buffer,
    pub queued: Buffer,
    pub states: Buffer,
}

impl Tables {
    /// Builds the tables for a world, and uploads its geometry. Waits for the GPU if there is a lot to upload.
    pub fn new(
        world: &World,
        slivers: Slivers,
        store: &mut Store,
        queue: &mut Queue,
        batch: &mut Batch,
    ) -> Result<Self> {
        let groups = Groups::of(world);
        upload_geometry(world, &groups, store, queue, batch)?;
        let layout = Layout::new(world, &groups, store, slivers);

        let mut objects = vec![Object::zeroed(); world.capacity().min(MAX_ROWS)];
        for (group, &least_pixel) in groups.all.iter().zip(&layout.least_pixels) {
            if group.key.suits_device {
                for &id in &group.items {
                    objects[id.index()] = object(world, id, least_pixel);
                }
            }
        }

        let count = layout.instances.len();
        let tables = Self {
            revision: world.revision(),
            groups,
            least_pixels: layout.least_pixels,
            selected: FxHashSet::default(),
            history: History::default(),
            objects: buffer_of(batch, &objects)?,
            clusters: buffer_of(batch, &layout.clusters)?,
            instances: buffer_of(batch, &layout.instances)?,
            blank_commands: buffer_of(batch, &layout.commands)?,
            commands: buffer(batch, size_of_val(&layout.commands[..]))?,
            records: buffer(batch, count * size_of::<Record>())?,
            queued: buffer(batch, DISPATCHES_PER_QUEUE as usize * count * size_of::<u32>())?,
            states: buffer(batch, count * size_of::<u32>())?,
            outline: layout.outline,
        };
        batch.clear(&tables.states, tables.states.size);
        Ok(tables)
    }

    /// The items that changed since the tables were last updated. Returns `None` if the tables must be rebuilt instead.
    pub fn changes_to_follow(&self, world: &World) -> Option<Vec<ItemId>> {
        let changed = world.changed_since(self.revision)?;
        changed
            .iter()
            .all(|&id| self.groups.still_holds(world, id))
            .then_some(changed)
    }

    /// Rewrites the objects of the `changed` items.
    pub fn follow(&mut self, world: &World, changed: &[ItemId], batch: &mut Batch) -> Result<()> {
        const BYTES: u64 = size_of::<Object>() as u64;
        self.revision = world.revision();
        let mut objects = Vec::new();
        let mut regions = Vec::new();
        for &id in changed {
            if let Some(place) = self.groups.place_of(id)
                && self.groups.all[place].key.suits_device
            {
                regions.push(vk::BufferCopy {
                    src_offset: BYTES * objects.len() as u64,
                    dst_offset: BYTES * id.index() as u64,
                    size: BYTES,
                });
                let mut object = object(world, id, self.least_pixels[place]);
                if self.selected.contains(&id) {
                    object.select();
                }
                objects.push(object);
            }
        }
        if objects.is_empty() {
            return Ok(());
        }
        let written = batch.write(&objects)?;
        for region in &mut regions {
            region.src_offset += written.offset;
        }
        // An earlier pass may still be reading the objects.
        batch.barrier();
        batch.copy(written.buffer, self.objects.raw(), &regions);
        Ok(())
    }
}

fn object(world: &World, id: ItemId, least_pixel: f32) -> Object {
    let item = world.get(id).expect("the groups follow the world");
    Object::new(id, item, least_pixel)
}

fn chunk_numbers(primitives: &Primitives) -> std::ops::Range<u32> {
    0..primitives.slots.div_ceil(CHUNK)
}

/// Uploads all chunks of the groups that the GPU can cull. A batch holds a staging copy of everything that it uploads,
/// so a large upload is split into several batches.
fn upload_geometry(
    world: &World,
    groups: &Groups,
    store: &mut Store,
    queue: &mut Queue,
    batch: &mut Batch,
) -> Result<()> {
    let taken = groups.all.iter().filter(|group| group.key.suits_device);
    let mut sets: Vec<&Arc<Primitives>> = taken.map(|group| &group.item(world).primitives).collect();
    sets.sort_unstable_by_key(|set| set.id);
    sets.dedup_by_key(|set| set.id);
    store.expect(batch, sets.iter().map(|set| likely_bytes(set)).sum());
    let quads = if sets.iter().all(|set| set.are_triangles()) {
        Quads::Unused
    } else {
        Quads::Needed
    };

    let mut missing = Vec::new();
    let mut missing_slots = 0;
    for set in sets {
        for number in chunk_numbers(set) {
            if store.has(set, number) {
                continue;
            }
            missing.push((set, number));
            missing_slots += CHUNK.min(set.slots - number * CHUNK) as usize;
            if missing_slots >= ENCODED_AT_ONCE * CHUNK as usize {
                store.require(batch, missing.drain(..), quads)?;
                queue.flush(batch)?;
                missing_slots = 0;
            }
        }
    }
    store.require(batch, missing.into_iter(), quads)
}

fn buffer(batch: &Batch, bytes: usize) -> Result<Buffer> {
    Buffer::new(&batch.device, bytes.max(MIN_BYTES) as u64, Memory::Device)
}

fn buffer_of<T: bytemuck::Pod>(batch: &mut Batch, rows: &[T]) -> Result<Buffer> {
    let buffer = buffer(batch, size_of_val(rows))?;
    if !rows.is_empty() {
        let start = Span {
            buffer: buffer.raw(),
            ..Span::default()
        };
        batch.upload(bytemuck::cast_slice(rows), start)?;
    }
    Ok(buffer)
}
