//! Parsing an OBJ's statements into lists of positions, UVs and normals, and batches of elements.

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::groups::Groups;
use crate::formats::reading::colors::Channels;
use crate::formats::reading::text::{self, Statement};
use crate::formats::{Fault, Parsed, Reader, fail};

/// A corner's zero-based indices, in the order in which they are written: `POSITION/UV/NORMAL`.
pub(super) type Corner = [u32; 3];
pub(super) const POSITION: usize = 0;
pub(super) const UV: usize = 1;
pub(super) const NORMAL: usize = 2;
/// Marks a corner's missing UV or normal index.
const NONE: u32 = u32::MAX;

pub(super) fn parse(bytes: Vec<u8>, reader: &Reader) -> Parsed<Obj> {
    let text = text::into_unmarked(bytes)?;
    let mut obj = Obj::default();
    // The text so far of a statement that is continued over several lines with backslashes.
    let mut continued = Vec::new();
    for (number, line) in text::lines(&text, reader) {
        if let Some(start) = line.trim_ascii_end().strip_suffix(b"\\")
            && !line.starts_with(b"#")
        {
            continued.extend_from_slice(start);
            continued.push(b' ');
            continue;
        }
        let statement = if continued.is_empty() {
            line
        } else {
            continued.extend_from_slice(line);
            &continued
        };
        obj.read_statement(statement, number, reader)
            .map_err(|fault| fault.at(number))?;
        continued.clear();
    }
    obj.check_indices(reader)?;
    if obj.colors.len() > 0 {
        obj.pad_colors(obj.positions.len());
    }
    if let Some(line) = obj.first_flawed_vector {
        reader.warn(format!(
            "line {line} has a normal or texture coordinate that is no number"
        ));
    }
    if obj.short_faces > 0 {
        reader.warn(format!(
            "skipped {} faces of fewer than three vertices",
            obj.short_faces
        ));
    }
    Ok(obj)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ElementKind {
    Face,
    Line,
    Points,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct BatchKey {
    pub group: usize,
    pub material: Vec<u8>,
    pub kind: ElementKind,
}

/// All the elements of one kind, group and material.
pub(super) struct Batch {
    pub key: BatchKey,
    pub corners: Vec<Corner>,
    /// How many corners each element has.
    pub sizes: Vec<u32>,
}

/// A run of consecutive elements that went into the same batch.
pub(super) struct Run {
    pub batch: usize,
    pub elements: usize,
}

/// The highest one-based index into a list, and its line. An index may refer to an entry that comes later in the file,
/// so the range is checked at the end.
#[derive(Default, Clone, Copy)]
struct HighestIndex {
    index: u32,
    line: usize,
}

#[derive(Default)]
pub(super) struct Obj {
    pub positions: Vec<DVec3>,
    /// One colour for each position. Empty if the file has no vertex colours.
    pub colors: Channels,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub batches: Vec<Batch>,
    /// The runs of elements, in file order.
    pub runs: Vec<Run>,
    pub groups: Groups,
    pub libraries: Vec<String>,
    batch_indices: FxHashMap<BatchKey, usize>,
    /// The highest position, UV and normal index, in that order.
    highest: [HighestIndex; 3],
    current_material: Vec<u8>,
    first_flawed_vector: Option<usize>,
    short_faces: usize,
}

impl Obj {
    fn read_statement(&mut self, line: &[u8], number: usize, reader: &Reader) -> Parsed<()> {
        let Statement { keyword, arguments } = text::statement(line);
        // A name may contain `#`, so it starts a comment only in statements that take numbers.
        let comment = memchr::memchr(b'#', arguments).unwrap_or(arguments.len());
        let mut words = text::words(&arguments[..comment]);
        match &keyword[..] {
            b"v" => {
                self.positions.push(text::point(&mut words)?);
                if words.clone().count() >= 3 {
                    self.color_last_position(text::point(&mut words).unwrap_or(DVec3::NAN));
                }
            }
            b"vt" => {
                let uv = self.read_vector(words, number);
                self.uvs.push(uv.into());
            }
            b"vn" => {
                let normal = self.read_vector(words, number);
                self.normals.push(normal.into());
            }
            b"f" => self.read_element(ElementKind::Face, words, number)?,
            b"l" => self.read_element(ElementKind::Line, words, number)?,
            b"p" => self.read_element(ElementKind::Points, words, number)?,
            b"o" => self.groups.begin_object(arguments),
            b"g" => self.groups.begin_group(arguments),
            b"usemtl" => self.current_material = arguments.into(),
            b"mtllib" => self.libraries.push(text::name(arguments)),
            b"cstype" => reader.warn("free-form curves and surfaces are left out"),
            _ => {}
        }
        Ok(())
    }

    /// Reads the first `N` numbers of a normal or a texture coordinate. Picking needs neither, so a malformed one
    /// becomes a zero vector rather than an error.
    fn read_vector<'a, const N: usize>(&mut self, words: impl Iterator<Item = &'a [u8]>, line: usize) -> [f32; N] {
        let mut vector = [0.0; N];
        for (part, word) in vector.iter_mut().zip(words) {
            match text::number(Some(word.strip_suffix(b",").unwrap_or(word))) {
                Ok(number) => *part = number as f32,
                Err(_) => {
                    self.first_flawed_vector.get_or_insert(line);
                    return [0.0; N];
                }
            }
        }
        vector
    }

    /// Pads the colours to `count` entries with NaN, which marks a position without a colour.
    fn pad_colors(&mut self, count: usize) {
        while self.colors.len() < count {
            self.colors.push([f64::NAN; 3]);
        }
    }

    fn color_last_position(&mut self, color: DVec3) {
        self.pad_colors(self.positions.len() - 1);
        self.colors.push(color.into());
    }

    fn read_element<'a>(
        &mut self,
        kind: ElementKind,
        words: impl Iterator<Item = &'a [u8]> + Clone,
        line: usize,
    ) -> Parsed<()> {
        if kind == ElementKind::Face && words.clone().nth(2).is_none() {
            self.short_faces += 1;
            return Ok(());
        }
        let batch = self.enter_batch(kind);
        let mut size = 0;
        for word in words {
            let corner = self.read_corner(word, line)?;
            self.batches[batch].corners.push(corner);
            size += 1;
        }
        self.batches[batch].sizes.push(size);
        Ok(())
    }

    /// Returns the index of the batch for the next element, and counts that element in the current run or a new one.
    fn enter_batch(&mut self, kind: ElementKind) -> usize {
        let group = self.groups.current_index();
        if let Some(run) = self.runs.last_mut() {
            let last = &self.batches[run.batch].key;
            if last.group == group && last.kind == kind && last.material == self.current_material {
                run.elements += 1;
                return run.batch;
            }
        }
        let key = BatchKey {
            group,
            material: self.current_material.clone(),
            kind,
        };
        let batch = *self.batch_indices.entry(key).or_insert_with_key(|key| {
            self.batches.push(Batch {
                key: key.clone(),
                corners: Vec::new(),
                sizes: Vec::new(),
            });
            self.batches.len() - 1
        });
        self.runs.push(Run { batch, elements: 1 });
        batch
    }

    /// The lengths of the position, UV and normal lists, in that order.
    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    #[inline]
    fn read_corner(&mut self, word: &[u8], line: usize) -> Parsed<Corner> {
        let mut corner = [NONE; 3];
        for (list, digits) in word.split(|&byte| byte == b'/').take(3).enumerate() {
            if list != POSITION && matches!(digits, b"" | b"0") {
                continue;
            }
            let written: i32 = text::integer(digits)?;
            // A negative index counts back from the end of the list so far.
            let from_one = if written < 0 {
                self.counts()[list] as i64 + 1 + i64::from(written)
            } else {
                written.into()
            };
            if from_one < 1 && list != POSITION {
                continue;
            }
            if from_one < 1 {
                fail!("index {written} is out of range");
            }
            let index = from_one as u32;
            corner[list] = index - 1;
            if index > self.highest[list].index {
                self.highest[list] = HighestIndex { index, line };
            }
        }
        Ok(corner)
    }

    fn check_indices(&self, reader: &Reader) -> Parsed<()> {
        for (list, what) in [(POSITION, "vertex"), (UV, "texture coordinate"), (NORMAL, "normal")] {
            let count = self.counts()[list];
            let HighestIndex { index, line } = self.highest[list];
            // Some programs strip the normals or UVs and leave their indices.
            let is_stripped = list != POSITION && count == 0;
            if index as usize <= count || is_stripped {
                continue;
            }
            let cause = format!("{what} index {index} is out of range: there are {count}");
            if list == POSITION {
                return Err(Fault::from(cause).at(line));
            }
            reader.warn(format!("line {line}: {cause}"));
        }
        Ok(())
    }
}
