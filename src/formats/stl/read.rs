//! Reading STL, binary or text. Each named solid of a text file is an object.

use std::cell::LazyCell;
use std::ops::Range;

use glam::{DVec3, Vec3};

use super::{COUNT_OFFSET, FACETS_OFFSET};
use crate::formats::reading::text;
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::{Form, Material, Model, ModelNode, Positions, Shape, Space, Topology, Unit, Up, require_memory};

const FACET_SIZE: usize = 50;
const CORNERS_IN_FACET: Range<usize> = 12..48;

/// Ctrl-Z, with which DOS programs end a text.
const END_OF_FILE: &[u8] = b"\x1a";

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let space = Space {
        customary_unit: Some(Unit::MILLIMETER),
        ..Space::new(None, Some(Up::Z))
    };
    Ok(Model {
        space,
        ..read_solids(bytes, reader)?
    })
}

fn read_solids(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    // A binary file's header may begin with "solid" too, so first test whether its length fits its facet count.
    let count = binary_count(&bytes);
    if let Some(count) = count
        && count > 0
        && binary_size(count) <= bytes.len() as u64
    {
        let corners = binary_corners(bytes, count as usize, reader)?;
        return Ok(Model::of_shape(mesh(Positions::Single(corners))?));
    }
    let length = bytes.len();
    let text = text::into_unmarked(bytes)?;
    // A text file has no zero bytes, so this is a broken binary file.
    if let Some(count) = count
        && text.contains(&0)
    {
        if count == 0 {
            fail!("its header counts no triangles");
        }
        fail!(
            "it is cut short: {count} triangles need {} bytes, and it has {length}",
            binary_size(count)
        );
    }
    let solids = text_solids(&text, reader)?;
    drop(text);
    model_of(solids)
}

fn mesh(corners: Positions) -> Parsed<Shape> {
    let count = corners.len() / 3;
    require_memory(count, size_of::<[u32; 3]>())?;
    let triangles = (0..count as u32)
        .map(|index| [3 * index, 3 * index + 1, 3 * index + 2])
        .collect();
    let topology = Topology::Triangles(triangles);
    Ok(Shape::single(
        Form::Plain,
        corners.into(),
        topology,
        Material::default(),
    )?)
}

/// Makes a node for each solid. Node 0 always stands for the whole file: it is the only solid, or an alias of them all.
fn model_of(solids: Vec<Solid>) -> Parsed<Model> {
    let mut nodes = Vec::new();
    let mut roots = vec![0];
    if solids.len() != 1 {
        roots = (1..=solids.len() as u32).collect();
        nodes.push(ModelNode {
            children: roots.clone(),
            is_alias: true,
            ..ModelNode::default()
        });
    }
    for solid in solids {
        nodes.push(ModelNode {
            mesh_name: Some(text::name(&solid.name).into()),
            shape: Some(mesh(Positions::Double(solid.corners))?),
            ..ModelNode::default()
        });
    }
    Ok(Model {
        nodes,
        roots,
        ..Model::default()
    })
}

/// The file's triangle count, assuming that it is binary. `None` if it is too short for a binary header.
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

fn binary_corners(bytes: Vec<u8>, counted: usize, reader: &Reader) -> Parsed<Vec<Vec3>> {
    let (mut facets, rest) = bytes[FACETS_OFFSET..].as_chunks::<FACET_SIZE>();
    let uncounted = facets.len() - counted;
    let is_padding = facets[counted..].as_flattened().iter().all(|&byte| byte == 0);
    if is_padding {
        facets = &facets[..counted];
    } else if rest.is_empty() {
        reader.warn(format!(
            "its header counts {counted} triangles, and the {uncounted} after those are read too"
        ));
    } else {
        let extra = uncounted * FACET_SIZE + rest.len();
        reader.warn(format!("{extra} bytes after its {counted} triangles are left out"));
        facets = &facets[..counted];
    }
    require_memory(facets.len(), size_of::<[Vec3; 3]>())?;
    let mut corners = Vec::with_capacity(3 * facets.len());
    for facet in facets {
        let triangle: [[[u8; 4]; 3]; 3] = bytemuck::pod_read_unaligned(&facet[CORNERS_IN_FACET]);
        for corner in triangle {
            corners.push(Vec3::from(corner.map(f32::from_le_bytes)));
        }
    }
    Ok(corners)
}

fn text_solids(text: &[u8], reader: &Reader) -> Parsed<Vec<Solid>> {
    let mut solids = Solids::default();
    let mut lines = text::lines(text, reader);
    for (number, line) in &mut lines {
        solids.read_line(line).map_err(|fault| fault.at(number))?;
    }
    let is_in_facet = !solids.facet.is_empty();
    solids.end();
    if is_in_facet || (!solids.ended.is_empty() && !last_line_ends_something(text)) {
        return Err(Fault::from("it is cut short in the middle of a facet").at(lines.number));
    }
    if solids.short_facets > 0 {
        let count = solids.short_facets;
        reader.warn(format!("skipped {count} facets of fewer than three vertices"));
    }
    Ok(solids.ended)
}

#[derive(Default)]
struct Solid {
    name: Vec<u8>,
    corners: Vec<DVec3>,
}

#[derive(Default)]
struct Solids {
    /// The finished solids. Those without facets are dropped.
    ended: Vec<Solid>,
    current: Solid,
    /// The corners so far of the facet that is being read.
    facet: Vec<DVec3>,
    short_facets: usize,
}

impl Solids {
    /// Begins a solid. Consecutive unnamed solids are merged into one, since nothing tells them apart.
    fn begin(&mut self, name: &[u8]) {
        if !(name.is_empty() && self.current.name.is_empty()) {
            self.end();
            self.current.name = name.into();
        }
    }

    fn end(&mut self) {
        let solid = std::mem::take(&mut self.current);
        if !solid.corners.is_empty() {
            self.ended.push(solid);
        }
    }

    fn read_line(&mut self, line: &[u8]) -> Parsed<()> {
        let has_facets = LazyCell::new(|| ends_a_facet(line));
        let mut words = text::words(line);
        while let Some(word) = words.next() {
            match &text::statement(word).keyword[..] {
                // The rest of the line is a name, unless the whole file is one line.
                b"solid" if !*has_facets => {
                    let name = text::statement(line).arguments;
                    let unquoted = name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\""));
                    self.begin(unquoted.unwrap_or(name));
                    break;
                }
                b"endsolid" if !*has_facets => break,
                b"vertex" => self.facet.push(text::point(&mut words)?),
                b"endloop" | b"endfacet" => {
                    match self.facet.len() {
                        0 => {}
                        1 | 2 => self.short_facets += 1,
                        3 => self.current.corners.extend(&self.facet),
                        _ => fail!("a facet must have three vertices"),
                    }
                    self.facet.clear();
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn ends_a_facet(line: &[u8]) -> bool {
    text::words(line).any(|word| word.eq_ignore_ascii_case(b"endloop") || word.eq_ignore_ascii_case(b"endfacet"))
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
