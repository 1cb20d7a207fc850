//! A 3MF's archive. Its parts are parsed as they are expanded, so none is ever in memory whole.

use std::io::{BufReader, Cursor, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::formats::gzip::check_expansion;
use crate::formats::{Fault, Parsed, Reader, fail, text};
use crate::scene::require_memory;

const USUAL_ROOT: &str = "3d/3dmodel.model";
const ELEMENTS_PER_PROGRESS_REPORT: usize = 1 << 16;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By [`part_name`].
    indices: FxHashMap<String, usize>,
    size: u64,
    /// How much the parts that were read expanded to.
    expanded: u64,
    pub reader: &'a Reader<'a>,
}

/// An XML element's start or end. Its name has no prefix, since a file may choose any.
pub(super) enum Tag<'a> {
    Start(Element<'a>),
    End(&'a [u8]),
}

pub(super) struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &[u8] {
        self.0.local_name().into_inner()
    }

    /// Visits the attributes, each with its name and its value as it is written.
    #[inline]
    pub fn attributes(&self, mut visit: impl FnMut(&[u8], &[u8]) -> Parsed<()>) -> Parsed<()> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute?;
            visit(attribute.key.local_name().into_inner(), attribute.value.trim_ascii())?;
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let attribute = attributes.find(|attribute| attribute.key.local_name().into_inner() == name.as_bytes())?;
        Some(match attribute.normalized_value(XmlVersion::Implicit1_0) {
            Ok(text) => text.into_owned(),
            // Some writers escape nothing, or use their system's encoding.
            Err(_) => text::name(&attribute.value),
        })
    }

    pub fn integer(&self, name: &str) -> Parsed<Option<u32>> {
        self.text(name)
            .map(|text| text::integer(text.trim().as_bytes()))
            .transpose()
    }
}

/// What all spellings of a part's name have in common.
pub(super) fn part_name(path: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    decoded.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], reader: &'a Reader<'a>) -> Parsed<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| Fault::from(error).within("it is cut short, or no ZIP archive"))?;
        let mut indices = FxHashMap::default();
        for index in 0..archive.len() {
            if let Some(Ok(name)) = archive.name_for_index(index) {
                indices.insert(part_name(&name), index);
            }
        }
        Ok(Self {
            archive,
            indices,
            size: bytes.len() as u64,
            expanded: 0,
            reader,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.indices.contains_key(name)
    }

    /// The name of the part that has the build.
    pub fn root(&mut self) -> Parsed<String> {
        let mut root = None;
        if self.has("_rels/.rels") {
            self.parse("_rels/.rels", |tag| {
                if let Tag::Start(element) = tag
                    && element.text("Type").is_some_and(|kind| kind.ends_with("/3dmodel"))
                    && root.is_none()
                {
                    root = element.text("Target");
                }
                Ok(())
            })?;
        }
        Ok(part_name(root.as_deref().unwrap_or(USUAL_ROOT)))
    }

    /// Visits the tags of a part. An empty element has both.
    pub fn parse(&mut self, name: &str, visit: impl FnMut(Tag) -> Parsed<()>) -> Parsed<()> {
        let Some(&index) = self.indices.get(name) else {
            fail!("it has no part {name:?}");
        };
        self.parse_entry(index, visit)
            .map_err(|fault| fault.within(format!("{name:?}")))
    }

    fn parse_entry(&mut self, index: usize, mut visit: impl FnMut(Tag) -> Parsed<()>) -> Parsed<()> {
        let entry = self.archive.by_index(index)?;
        let size = entry.size();
        self.expanded = self.expanded.saturating_add(size);
        check_expansion(self.size, self.expanded)?;
        // A mesh takes about as much memory as its XML does.
        require_memory(size as usize, 1)?;

        let mut parser = quick_xml::Reader::from_reader(BufReader::new(entry.take(size.saturating_add(1))));
        let mut buffer = Vec::new();
        let mut depth = 0usize;
        for count in 1usize.. {
            match parser.read_event_into(&mut buffer)? {
                Event::Start(start) => {
                    depth += 1;
                    visit(Tag::Start(Element(&start)))?;
                }
                Event::Empty(start) => {
                    visit(Tag::Start(Element(&start)))?;
                    visit(Tag::End(start.local_name().into_inner()))?;
                }
                Event::End(end) => {
                    depth = depth.saturating_sub(1);
                    visit(Tag::End(end.local_name().into_inner()))?;
                }
                Event::Eof if depth > 0 => fail!("it is cut short"),
                Event::Eof => break,
                _ => {}
            }
            buffer.clear();
            if count.is_multiple_of(ELEMENTS_PER_PROGRESS_REPORT) {
                self.reader.parsed(parser.buffer_position() as usize, size as usize);
            }
        }
        Ok(())
    }
}
