//! Geometry in device memory. A chunk is uploaded when it is first drawn, and freed when no scene has it any more.
//!
//! Chunks share a few large buffers, the *pages*, because a device limits the number of allocations.

use std::ops::Range;
use std::sync::{Arc, Weak};

use range_alloc::RangeAllocator;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::chunk::{CHUNK, encode};
use super::sizes::{RUN, Sizes};
use crate::error::{Error, Result};
use crate::gpu::{Batch, Bindings, Buffer, Memory, Span, buffer_bindings};
use crate::scene::Primitives;

/// Space in a page is allocated in units of this many bytes, which is the size of one sphere, segment or point.
pub(crate) const UNIT: u64 = 32;
/// The size of the first page. Each further page is twice as large, up to the size that every device can bind.
const FIRST_PAGE: u64 = 2 << 20;
const LARGEST_PAGE: u64 = 128 << 20;
/// Checking one chunk in a sweep costs about as much as uploading this many bytes.
const SWEEP_BYTES_A_CHUNK: usize = 16;
/// How many chunks are encoded in parallel. This bounds the memory that waits to be uploaded.
pub(crate) const ENCODED_AT_ONCE: usize = 32;

/// Whether the shared index buffer for quads is needed. Spheres, lines and points are drawn on quads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quads {
    Needed,
    Unused,
}

struct Page {
    bindings: Bindings,
    buffer: Buffer,
    units: RangeAllocator<u64>,
}

/// A range of a page that is in use.
struct Allocation {
    span: Span,
    units: Range<u64>,
}

impl Page {
    fn new(batch: &Batch, size: u64) -> Result<Self> {
        let buffer = Buffer::new(&batch.device, size, Memory::Device)?;
        Ok(Self {
            bindings: buffer_bindings(&batch.device, &buffer)?,
            units: RangeAllocator::new(0..size / UNIT),
            buffer,
        })
    }

    fn allocate(&mut self, count: u64) -> Option<Allocation> {
        let units = self.units.allocate_range(count).ok()?;
        let span = Span {
            buffer: self.buffer.raw(),
            bindings: self.bindings.raw,
            offset: units.start * UNIT,
        };
        Some(Allocation { span, units })
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Chunk {
    pub data: Span,
    pub indices: Span,
}

struct Resident {
    chunk: Chunk,
    sizes: Vec<Sizes>,
    units: Range<u64>,
    owner: Weak<Primitives>,
}

#[derive(Default)]
pub(crate) struct Store {
    pages: Vec<Page>,
    /// The uploaded chunks, keyed by the id of their `Primitives` and the chunk's number.
    chunks: FxHashMap<(u64, u32), Resident>,
    quads: Option<Span>,
    /// Bytes uploaded since the last sweep. A sweep visits every chunk, so an upload triggers one only when the uploads
    /// since the last have cost about as much.
    unswept: usize,
    /// Bytes that were announced by `expect` and are not uploaded yet. The next page is sized to hold them.
    expected: u64,
}

impl Store {
    /// Uploads bytes into the first page with room, or a new one.
    fn put(&mut self, batch: &mut Batch, bytes: &[u8]) -> Result<Allocation> {
        let count = (bytes.len() as u64).div_ceil(UNIT);
        let mut found = self.pages.iter_mut().find_map(|page| page.allocate(count));
        if found.is_none() {
            let doublings = self.pages.len().min((LARGEST_PAGE / FIRST_PAGE).ilog2() as usize);
            let usual_size = if self.expected > 0 {
                self.expected + FIRST_PAGE
            } else {
                FIRST_PAGE << doublings
            };
            let mut page = Page::new(batch, usual_size.next_multiple_of(UNIT).min(LARGEST_PAGE))?;
            found = page.allocate(count);
            self.pages.push(page);
        }
        let allocation = found.ok_or(Error::OutOfMemory)?;
        batch.upload(bytes, allocation.span)?;
        self.unswept += bytes.len();
        self.expected = self.expected.saturating_sub(bytes.len() as u64);
        Ok(allocation)
    }

    /// Announces that about `bytes` bytes of chunks are needed. Each page costs the GPU a pass over the image, so few
    /// pages are best. If the existing pages have less than half that capacity, they are dropped, and the chunks go
    /// into as few new pages as possible.
    pub fn expect(&mut self, batch: &mut Batch, bytes: u64) {
        let capacity: u64 = self.pages.iter().map(|page| page.buffer.size).sum();
        if bytes > 2 * capacity {
            batch.keep(std::mem::take(self));
            self.expected = bytes;
        }
    }

    /// Frees the chunks that no scene uses any more. This is safe while they are still being drawn, because only
    /// uploads reuse the space, and uploads wait for all earlier draws.
    pub fn sweep(&mut self, batch: &mut Batch) {
        for (_, dead) in self.chunks.extract_if(|_, resident| resident.owner.strong_count() == 0) {
            let buffer = dead.chunk.data.buffer;
            if let Some(page) = self.pages.iter_mut().find(|page| page.buffer.raw() == buffer) {
                page.units.free_range(dead.units);
            }
        }
        for empty in self.pages.extract_if(.., |page| page.units.is_empty()) {
            batch.keep(empty);
        }
        self.unswept = 0;
    }

    /// Uploads any of these chunks that are not on the device yet, and the index buffer for quads if it is needed.
    pub fn require<'a>(
        &mut self,
        batch: &mut Batch,
        chunks: impl Iterator<Item = (&'a Arc<Primitives>, u32)>,
        quads: Quads,
    ) -> Result<()> {
        let mut missing: Vec<_> = chunks
            .filter(|(primitives, chunk)| !self.has(primitives, *chunk))
            .collect();
        let lacks_quads = quads == Quads::Needed && self.quads.is_none();
        if missing.is_empty() && !lacks_quads {
            return Ok(());
        }
        missing.sort_unstable_by_key(|&(primitives, chunk)| (primitives.id, chunk));
        missing.dedup_by_key(|&mut (primitives, chunk)| (primitives.id, chunk));
        if self.unswept > SWEEP_BYTES_A_CHUNK * self.chunks.len() {
            self.sweep(batch);
        }
        batch.barrier();
        if lacks_quads {
            self.upload_quads(batch)?;
        }
        for group in missing.chunks(ENCODED_AT_ONCE) {
            self.upload_chunks(batch, group)?;
        }
        batch.barrier();
        Ok(())
    }

    fn upload_quads(&mut self, batch: &mut Batch) -> Result<()> {
        const TWO_TRIANGLES: [u32; 6] = [0, 1, 2, 2, 1, 3];
        let indices: Vec<_> = (0..CHUNK)
            .map(|quad| TWO_TRIANGLES.map(|corner| quad * 4 + corner))
            .collect();
        self.quads = Some(self.put(batch, bytemuck::cast_slice(&indices))?.span);
        Ok(())
    }

    fn upload_chunks(&mut self, batch: &mut Batch, chunks: &[(&Arc<Primitives>, u32)]) -> Result<()> {
        let encoded: Vec<_> = chunks
            .par_iter()
            .map(|&(primitives, number)| encode(primitives, number))
            .collect();
        for (&(primitives, number), encoded) in chunks.iter().zip(encoded) {
            let Allocation { span: data, units } = self.put(batch, &encoded.bytes)?;
            let indices = Span {
                offset: data.offset + encoded.indices_offset as u64,
                ..data
            };
            let resident = Resident {
                chunk: Chunk { data, indices },
                sizes: encoded.sizes,
                units,
                owner: Arc::downgrade(primitives),
            };
            self.chunks.insert((primitives.id, number), resident);
        }
        Ok(())
    }

    pub fn has(&self, primitives: &Primitives, chunk: u32) -> bool {
        self.chunks.contains_key(&(primitives.id, chunk))
    }

    /// The sizes of the triangles in a range of slots, whose chunks must have been uploaded.
    pub fn sizes(&self, primitives: &Primitives, slots: Range<u32>) -> Sizes {
        let run_at = |slot: u32| {
            let sizes = &self.chunks[&(primitives.id, slot / CHUNK)].sizes;
            sizes.get((slot % CHUNK / RUN) as usize).copied().unwrap_or_default()
        };
        slots
            .step_by(RUN as usize)
            .map(run_at)
            .fold(Sizes::default(), Sizes::max)
    }

    pub fn chunk(&self, primitives: &Primitives, chunk: u32) -> Chunk {
        self.chunks[&(primitives.id, chunk)].chunk
    }

    /// The shared index buffer for quads. It has one quad for each primitive of a full chunk.
    pub fn quads(&self) -> Span {
        self.quads.unwrap_or_default()
    }
}
