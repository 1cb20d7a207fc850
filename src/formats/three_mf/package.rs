//! A 3MF's ZIP archive. Its parts are parsed while they are decompressed, so no part is ever wholly in memory.

use std::io::{BufReader, Cursor, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::{Namespace, NamespaceResolver, QName, ResolveResult};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::formats::reading::gzip::check_expansion;
use crate::formats::reading::text;
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::require_memory;

const USUAL_ROOT: &str = "3d/3dmodel.model";
const ELEMENTS_PER_PROGRESS_REPORT: usize = 1 << 16;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's index in the archive, keyed by [`part_name`].
    indices: FxHashMap<String, usize>,
    size: u64,
    /// The total decompressed size of the parts that were read so far, in bytes.
    expanded: u64,
    pub reader: &'a Reader<'a>,
}

/// What the namespaces of 3MF's core and of its official extensions begin with.
const OFFICIAL: [&str; 2] = [
    "http://schemas.microsoft.com/3dmanufacturing/",
    "http://schemas.3mf.io/",
];
const PRODUCTION: &str = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06";
/// The other namespaces whose elements are read: the package's own, and that of Cura's settings.
const ALSO_READ: [&str; 2] = [
    "http://schemas.openxmlformats.org/package/",
    "http://software.ultimaker.com/xml/cura/",
];

/// An XML element's start tag, text or end tag. Names have no namespace prefix, since a file may choose any prefix.
pub(super) enum Tag<'a> {
    Start(Element<'a>),
    Text(&'a [u8]),
    End(&'a [u8]),
}

pub(super) struct Element<'a> {
    start: &'a BytesStart<'a>,
    namespaces: &'a NamespaceResolver,
}

impl Element<'_> {
    pub fn name(&self) -> &[u8] {
        self.start.local_name().into_inner()
    }

    /// Calls `visit` with each attribute's name, including any prefix, and its value, with escapes left as written.
    #[inline]
    pub fn attributes(&self, mut visit: impl FnMut(&[u8], &[u8]) -> Parsed<()>) -> Parsed<()> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute?;
            visit(attribute.key.into_inner(), attribute.value.trim_ascii())?;
        }
        Ok(())
    }

    /// The value of an attribute that has no namespace.
    pub fn text(&self, name: &str) -> Option<String> {
        self.text_where(|key| key.into_inner() == name.as_bytes())
    }

    /// The value of an attribute of the production extension.
    pub fn production_text(&self, name: &str) -> Option<String> {
        self.text_where(|key| {
            let (namespace, local_name) = self.namespaces.resolve_attribute(key);
            let is_of_production = match namespace {
                ResolveResult::Bound(Namespace(namespace)) => namespace == PRODUCTION.as_bytes(),
                // The file forgot to declare the prefix.
                ResolveResult::Unknown(_) => true,
                ResolveResult::Unbound => false,
            };
            is_of_production && local_name.into_inner() == name.as_bytes()
        })
    }

    /// The namespace that this element declares for a prefix.
    pub fn namespace_of(&self, prefix: &str) -> Option<String> {
        self.text(&format!("xmlns:{prefix}"))
    }

    fn text_where(&self, is_wanted: impl Fn(QName) -> bool) -> Option<String> {
        let mut attributes = self.start.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let attribute = attributes.find(|attribute| is_wanted(attribute.key))?;
        Some(match attribute.normalized_value(XmlVersion::Implicit1_0) {
            Ok(text) => text.into_owned(),
            // Some writers escape nothing, or use their system's encoding.
            Err(_) => text::name(&attribute.value),
        })
    }

    /// Whether the element is in a namespace that is not read. 3MF says to ignore such an element and its contents.
    #[inline]
    fn is_foreign(&self) -> bool {
        match self.namespaces.resolve_element(self.start.name()) {
            (ResolveResult::Bound(Namespace(name)), _) => !OFFICIAL
                .iter()
                .chain(&ALSO_READ)
                .any(|known| name.starts_with(known.as_bytes())),
            (ResolveResult::Unbound, _) => false,
            (ResolveResult::Unknown(_), _) => true,
        }
    }

    pub fn integer(&self, name: &str) -> Parsed<Option<u32>> {
        self.text(name)
            .map(|text| text::integer(text.trim().as_bytes()))
            .transpose()
    }
}

/// Normalises a part's name, so that different spellings of it compare equal.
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

    /// Calls `visit` with each tag of a part. An empty element, such as `<a/>`, gives both a start and an end.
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

        let mut parser = quick_xml::NsReader::from_reader(BufReader::new(entry.take(size.saturating_add(1))));
        let mut buffer = Vec::new();
        let mut depth = 0usize;
        // While a foreign element is being skipped, the depth at which it began.
        let mut foreign_depth = None;
        for count in 1usize.. {
            let event = parser.read_event_into(&mut buffer)?;
            match &event {
                Event::Start(start) | Event::Empty(start) => {
                    let element = Element {
                        start,
                        namespaces: parser.resolver(),
                    };
                    let is_read = foreign_depth.is_none() && !element.is_foreign();
                    if is_read {
                        visit(Tag::Start(element))?;
                    }
                    if matches!(event, Event::Start(_)) {
                        foreign_depth = foreign_depth.or((!is_read).then_some(depth));
                        depth += 1;
                    } else if is_read {
                        visit(Tag::End(start.local_name().into_inner()))?;
                    }
                }
                Event::Text(text) if foreign_depth.is_none() => visit(Tag::Text(text))?,
                Event::End(end) => {
                    depth = depth.saturating_sub(1);
                    if foreign_depth.is_none() {
                        visit(Tag::End(end.local_name().into_inner()))?;
                    }
                    foreign_depth.take_if(|outside| *outside == depth);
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
