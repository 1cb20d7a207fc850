//! Geometry in device memory. A chunk is uploaded when it is first drawn, and freed when no scene has it any more.

use std::ops::Range;
use std::sync::{Arc, Weak};

use range_alloc::RangeAllocator;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::chunk::{CHUNK, encode};
use crate::error::{Error, Result};
use crate::gpu::{Batch, Bindings, Buffer, Memory, Span, buffer_bindings};
use crate::scene::Primitives;

/// Pages are handed out in units of one pulled record.
pub(super) const UNIT: u64 = 32;
/// The first page's size. Each is twice the last, up to half of what every device can bind.
const PAGES: Range<u64> = 2 << 20..64 << 20;

struct Page {
    bindings: Bindings,
    buffer: Buffer,
    units: RangeAllocator<u64>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Chunk {
    pub data: Span,
    pub indices: Span,
}

struct Resident {
    chunk: Chunk,
    units: Range<u64>,
    owner: Weak<Primitives>,
}

#[derive(Default)]
pub(super) struct Store {
    pages: Vec<Page>,
    chunks: FxHashMap<(u64, u32), Resident>,
    quads: Option<Span>,
    /// Bytes uploaded since the last sweep. A sweep reads every chunk, so it waits for as much work as that.
    unswept: usize,
}

impl Store {
    fn put(&mut self, batch: &mut Batch, bytes: &[u8]) -> Result<(Span, Range<u64>)> {
        let count = (bytes.len() as u64).div_ceil(UNIT);
        let find = |page: &mut Page| {
            let units = page.units.allocate_range(count).ok()?;
            Some((
                Span {
                    buffer: page.buffer.raw(),
                    bindings: page.bindings.raw,
                    offset: units.start * UNIT,
                },
                units,
            ))
        };
        let mut found = self.pages.iter_mut().find_map(find);
        if found.is_none() {
            let buffer = Buffer::new(
                &batch.device,
                (PAGES.start << self.pages.len().min(8)).min(PAGES.end),
                Memory::Device,
            )?;
            let mut page = Page {
                bindings: buffer_bindings(&batch.device, &buffer)?,
                units: RangeAllocator::new(0..buffer.size / UNIT),
                buffer,
            };
            found = find(&mut page);
            self.pages.push(page);
        }
        let (span, units) = found.ok_or(Error::OutOfMemory)?;
        batch.upload(bytes, span)?;
        self.unswept += bytes.len();
        Ok((span, units))
    }

    /// Frees what no scene has any more. The room is reused only by uploads, which wait for all earlier draws.
    pub fn sweep(&mut self, batch: &mut Batch) {
        for (_, dead) in self.chunks.extract_if(|_, resident| resident.owner.strong_count() == 0) {
            let page = self
                .pages
                .iter_mut()
                .find(|page| page.buffer.raw() == dead.chunk.data.buffer);
            page.into_iter()
                .for_each(|page| page.units.free_range(dead.units.clone()));
        }
        self.pages
            .extract_if(.., |page| page.units.is_empty())
            .for_each(|page| batch.keep(page));
        self.unswept = 0;
    }

    /// Uploads those of these chunks that are not there yet, and the indices of quads if they are wanted.
    pub fn require<'a>(
        &mut self,
        batch: &mut Batch,
        chunks: impl Iterator<Item = (&'a Arc<Primitives>, u32)>,
        quads: bool,
    ) -> Result<()> {
        let mut missing: Vec<_> = chunks
            .filter(|(primitives, chunk)| !self.has(primitives, *chunk))
            .collect();
        let quads = quads && self.quads.is_none();
        if missing.is_empty() && !quads {
            return Ok(());
        }
        missing.sort_unstable_by_key(|&(primitives, chunk)| (primitives.id, chunk));
        missing.dedup_by_key(|&mut (primitives, chunk)| (primitives.id, chunk));
        if self.unswept > 16 * self.chunks.len() {
            self.sweep(batch);
        }
        batch.transition(&[], None, None);
        if quads {
            let indices: Vec<_> = (0..CHUNK as u16)
                .map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
                .collect();
            self.quads = Some(self.put(batch, bytemuck::cast_slice(&indices))?.0);
        }
        for group in missing.chunks(32) {
            let encoded: Vec<_> = group
                .par_iter()
                .map(|&(primitives, chunk)| encode(primitives, chunk))
                .collect();
            for (&(primitives, number), (bytes, indices)) in group.iter().zip(encoded) {
                let (data, units) = self.put(batch, &bytes)?;
                let chunk = Chunk {
                    data,
                    indices: Span {
                        offset: data.offset + indices as u64,
                        ..data
                    },
                };
                self.chunks.insert(
                    (primitives.id, number),
                    Resident {
                        chunk,
                        units,
                        owner: Arc::downgrade(primitives),
                    },
                );
            }
        }
        batch.transition(&[], None, None);
        Ok(())
    }

    pub fn has(&self, primitives: &Primitives, chunk: u32) -> bool {
        self.chunks.contains_key(&(primitives.id, chunk))
    }

    pub fn chunk(&self, primitives: &Primitives, chunk: u32) -> Chunk {
        self.chunks[&(primitives.id, chunk)].chunk
    }

    /// Indices for a chunk's worth of quads.
    pub fn quads(&self) -> Span {
        self.quads.unwrap_or_default()
    }
}
