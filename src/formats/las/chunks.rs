//! Decompressing a LAZ file's points. They are stored in independent chunks, followed by a table of the chunks' sizes.
//!
//! The codec trusts the counts and sizes in a file when it allocates and slices, so they are all checked here first.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazItemRecordBuilder, LazItemType, LazVlr};

use super::fields::first;
use super::header::Header;
use crate::formats::{Fault, Parsed, fail};
use crate::scene::require_memory;

pub(super) const LASZIP_USER: &str = "laszip encoded";
pub(super) const LASZIP: u16 = 22_204;
/// How the LASzip record begins in the oldest files, which have a single chunk and no chunk table.
const UNCHUNKED: [u8; 2] = [1, 0];
/// The first point format whose chunks have a layer for each field.
const FIRST_LAYERED_FORMAT: u8 = 6;

/// A file may claim `FREE_POINTS` points, or `MAX_POINTS_PER_BYTE` for each of its bytes if that is more. A real scan
/// takes 2 to 10 bytes a point.
const FREE_POINTS: usize = 50_000_000;
const MAX_POINTS_PER_BYTE: usize = 10;
/// How many chunks are decoded in one batch, per thread.
const CHUNKS_PER_THREAD: usize = 4;

pub(super) struct Chunks<'a> {
    codec: LazVlr,
    entries: Vec<ChunkTableEntry>,
    /// The file's bytes from the start of the first chunk.
    data: &'a [u8],
}

impl<'a> Chunks<'a> {
    pub fn find(bytes: &'a [u8], header: &Header, extra_size: usize) -> Parsed<Self> {
        if header.count > FREE_POINTS.max(bytes.len() * MAX_POINTS_PER_BYTE) {
            fail!(
                "it counts {} points, past the limit of {FREE_POINTS} or {MAX_POINTS_PER_BYTE} for each byte",
                header.count
            );
        }
        let record = header.record(LASZIP_USER, LASZIP);
        let record = record.ok_or("its points are compressed, and it does not say how")?;
        let codec = LazVlr::from_buffer(record)?;
        let usual = LazItemRecordBuilder::default_for_point_format_id(header.format, extra_size as u16)?;
        let shape = |item: &laz::LazItem| (item.item_type(), item.size());
        if !codec.items().iter().map(shape).eq(usual.iter().map(shape)) {
            fail!("its compression does not fit its point format");
        }

        let mut data = bytes.get(header.points_offset..).ok_or_else(cut_short)?;
        let entries = if record.starts_with(&UNCHUNKED) {
            vec![ChunkTableEntry {
                point_count: header.count as u64,
                byte_count: data.len() as u64,
            }]
        } else {
            let entries = table(bytes, header, &codec)?;
            data = &data[ChunkTable::OFFSET_SIZE..];
            entries
        };
        let mut chunks = Self { codec, entries, data };
        chunks.check(header)?;
        Ok(chunks)
    }

    /// Checks that the chunks fit in the file and hold all the points. Also lowers each chunk's point count to the
    /// points that remain, so the last chunk gets its real count and any chunks after it get zero.
    fn check(&mut self, header: &Header) -> Parsed<()> {
        let mut rest = self.data;
        let mut points_left = header.count as u64;
        let layers = layer_count(&self.codec);
        for entry in &mut self.entries {
            entry.point_count = entry.point_count.min(points_left);
            points_left -= entry.point_count;
            let chunk = rest.split_off(..entry.byte_count as usize).ok_or_else(cut_short)?;
            let checked = match entry.point_count {
                0 => Some(()),
                _ if header.format >= FIRST_LAYERED_FORMAT => check_layers(chunk, header.record_size, layers),
                _ => chunk.get(header.record_size..).and_then(check_stream),
            };
            checked.ok_or("one of its chunks is broken")?;
        }
        if points_left > 0 {
            return Err(cut_short());
        }
        Ok(())
    }

    /// Decompresses the chunks in batches, and calls `each` with the point records of every batch.
    pub fn decode(self, record_size: usize, mut each: impl FnMut(&[u8])) -> Parsed<()> {
        let mut rest = self.data;
        let mut records = Vec::new();
        for entries in self.entries.chunks(CHUNKS_PER_THREAD * rayon::current_num_threads()) {
            let points: u64 = entries.iter().map(|entry| entry.point_count).sum();
            let size: u64 = entries.iter().map(|entry| entry.byte_count).sum();
            let compressed = rest.split_off(..size as usize).ok_or_else(cut_short)?;
            require_memory(points as usize, record_size)?;
            records.resize(points as usize * record_size, 0);
            // The codec may panic on broken input. Catch that, so that the viewer does not lose unsaved edits.
            let decode = AssertUnwindSafe(|| laz::par_decompress(compressed, &mut records, &self.codec, entries));
            catch_unwind(decode)
                .map_err(|_| "its points are broken")?
                .map_err(|error| Fault::from(error).within("its points are cut short or broken"))?;
            each(&records);
        }
        Ok(())
    }
}

fn cut_short() -> Fault {
    "it is cut short".into()
}

/// Reads the chunk table. Its offset is stored before the first chunk or, if the writer could not seek back, in the
/// last eight bytes of the file.
fn table(bytes: &[u8], header: &Header, codec: &LazVlr) -> Parsed<Vec<ChunkTableEntry>> {
    let offset_in = |word: Option<&[u8; 8]>| {
        let offset = usize::try_from(i64::from_le_bytes(*word?)).ok()?;
        (offset > header.points_offset).then_some(offset)
    };
    let before = bytes[header.points_offset..].first_chunk().ok_or_else(cut_short)?;
    let offset = offset_in(Some(before)).or_else(|| offset_in(bytes.last_chunk()));
    let table = offset.and_then(|offset| bytes.get(offset..)).ok_or_else(cut_short)?;
    // The table begins with a version and a chunk count. The file's size bounds that count, since every chunk but the
    // last holds at least one uncompressed record.
    let head: &[u8; 8] = table.first_chunk().ok_or_else(cut_short)?;
    if u32::from_le_bytes(first(&head[4..])) as usize > 1 + bytes.len() / header.record_size
        || check_stream(&table[head.len()..]).is_none()
    {
        fail!("its table of chunks is broken");
    }
    let has_counts = codec.uses_variable_size_chunks();
    let table = ChunkTable::read(&mut Cursor::new(table), has_counts).map_err(|_| cut_short())?;
    let mut entries = table.as_ref().to_vec();
    if !has_counts {
        for entry in &mut entries {
            entry.point_count = codec.chunk_size().into();
        }
    }
    Ok(entries)
}

fn layer_count(codec: &LazVlr) -> usize {
    let layers = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 1,
    };
    codec.items().iter().map(layers).sum()
}

/// Checks a layered chunk: one uncompressed record, a count, the size of each layer, and then the layers. Returns
/// `None` if they don't fit in the chunk, or if a layer fails `check_stream`.
fn check_layers(chunk: &[u8], record_size: usize, layers: usize) -> Option<()> {
    let (sizes, mut rest) = chunk.get(record_size + 4..)?.split_at_checked(4 * layers)?;
    for &size in sizes.as_chunks().0 {
        check_stream(rest.split_off(..u32::from_le_bytes(size) as usize)?)?;
    }
    Some(())
}

/// Returns `None` if an arithmetic-coded stream begins with four 0xff bytes. A valid code lies inside the coder's
/// interval. This one is at the interval's very end, and would make the codec index past its tables.
fn check_stream(stream: &[u8]) -> Option<()> {
    (!stream.starts_with(&[u8::MAX; 4])).then_some(())
}
