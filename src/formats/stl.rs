//! STL, binary or text. Both list each triangle with three corners of its own.
//!
//! A binary file is a header of 80 bytes, a count, and so many facets: a normal, three corners and two spare bytes.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::{Fault, Parsed, Reader, fail, text};
use crate::scene::{Model, Positions, Topology};

const COUNT_OFFSET: usize = 80;
const FACETS_OFFSET: usize = 84;
const FACET_SIZE: usize = 50;
const CORNERS_IN_FACET: Range<usize> = 12..48;

/// A line this long is taken for a whole file that has no line breaks.
const LONG_LINE: usize = 256;
/// Ctrl-Z, with which DOS programs end a text.
const END_OF_FILE: &[u8] = b"\x1a";

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let positions = corners(&bytes, reader)?;
    let count = (positions.len() / 3) as u32;
    let triangles = (0..count)
        .map(|index| [3 * index, 3 * index + 1, 3 * index + 2])
        .collect();
    Ok(Model::of(positions.into(), Topology::Triangles(triangles))?)
}

fn corners(bytes: &[u8], reader: &Reader) -> Parsed<Positions> {
    // A binary file's header may begin with "solid" too, so its length decides first.
    let count = binary_count(bytes);
    if let Some(count) = count
        && count > 0
        && binary_size(count) <= bytes.len() as u64
    {
        return Ok(Positions::Single(binary_corners(bytes, count as usize)));
    }
    let text = text::unmarked(bytes)?;
    // Text has no zeros, so this is a broken binary file.
    if let Some(count) = count
        && text.contains(&0)
    {
        if count == 0 {
            fail!("its header counts no triangles");
        }
        fail!(
            "it is cut short: {count} triangles need {} bytes, and it has {}",
            binary_size(count),
            bytes.len()
        );
    }
    Ok(Positions::Double(text_corners(&text, reader)?))
}

/// How many triangles it has if it is binary; `None` if it is too short for that.
fn binary_count(bytes: &[u8]) -> Option<u64> {
    let written = bytes.get(COUNT_OFFSET..FACETS_OFFSET)?;
    let written = u32::from_le_bytes(bytemuck::pod_read_unaligned(written));
    // Some writers never go back to fill the count in.
    let facet_bytes = bytes.len() - FACETS_OFFSET;
    if written == 0 && facet_bytes.is_multiple_of(FACET_SIZE) {
        return Some((facet_bytes / FACET_SIZE) as u64);
    }
    Some(written.into())
}

fn binary_size(count: u64) -> u64 {
    FACETS_OFFSET as u64 + FACET_SIZE as u64 * count
}

fn binary_corners(bytes: &[u8], count: usize) -> Vec<Vec3> {
    let (facets, _) = bytes[FACETS_OFFSET..].as_chunks::<FACET_SIZE>();
    let mut corners = Vec::with_capacity(3 * count);
    for facet in &facets[..count] {
        let triangle: [[[u8; 4]; 3]; 3] = bytemuck::pod_read_unaligned(&facet[CORNERS_IN_FACET]);
        for corner in triangle {
            corners.push(Vec3::from(corner.map(f32::from_le_bytes)));
        }
    }
    corners
}

fn text_corners(text: &[u8], reader: &Reader) -> Parsed<Vec<DVec3>> {
    let mut facets = Facets::default();
    let mut lines = text::lines(text, reader);
    for (number, line) in &mut lines {
        facets.read_line(line).map_err(|fault| fault.at(number))?;
    }
    if facets.open_corners() > 0 || (facets.closed > 0 && !last_line_ends_something(text)) {
        return Err(Fault::from("it is cut short in the middle of a facet").at(lines.number));
    }
    Ok(facets.corners)
}

#[derive(Default)]
struct Facets {
    corners: Vec<DVec3>,
    /// How many of those belong to facets that have ended.
    closed: usize,
}

impl Facets {
    fn open_corners(&self) -> usize {
        self.corners.len() - self.closed
    }

    fn read_line(&mut self, line: &[u8]) -> Parsed<()> {
        let mut words = text::words(line);
        while let Some(word) = words.next() {
            match &text::statement(word).keyword[..] {
                // The rest of the line is a name, unless the whole file is one line.
                b"solid" | b"endsolid" if line.len() < LONG_LINE => break,
                b"vertex" => self.corners.push(text::point(&mut words)?),
                b"endloop" | b"endfacet" => {
                    if !matches!(self.open_corners(), 0 | 3) {
                        fail!("a facet must have three vertices");
                    }
                    self.closed = self.corners.len();
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether the last line has an `endsolid`, an `endfacet` or the like.
fn last_line_ends_something(text: &[u8]) -> bool {
    let text = text.strip_suffix(END_OF_FILE).unwrap_or(text).trim_ascii_end();
    let last_line = text
        .rsplit(|&byte| byte == b'\n' || byte == b'\r')
        .next()
        .unwrap_or_default();
    memchr::memmem::find(&last_line.to_ascii_lowercase(), b"end").is_some()
}
