//! A PLY's header, which is always text: the encoding of what follows, and each element with its properties.

use crate::formats::reading::text::{self, Lines};
use crate::formats::wkt::Units;
use crate::formats::{Parsed, fail};
use crate::scene::Unit;

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The units, read from the header comments that [`write`](super::write) makes.
    pub units: Units,
    pub wkt: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

pub(super) struct Element {
    pub name: Vec<u8>,
    /// How many rows the element has.
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub name: Vec<u8>,
    /// The type of the property's value, or of its items if it is a list.
    pub kind: Scalar,
    /// The type of a list's length. `None` if the property is not a list.
    pub length_kind: Option<Scalar>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &[u8]) -> Parsed<Self> {
        Ok(match name {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            other => fail!("{} is not a property type", text::quoted(other)),
        })
    }
}

impl Property {
    pub fn is_list(&self) -> bool {
        self.length_kind.is_some()
    }

    fn has_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.as_bytes() == self.name)
    }
}

impl Element {
    /// The index of the first list that has one of these names.
    pub fn find_list(&self, names: &[&str]) -> Option<usize> {
        self.properties
            .iter()
            .position(|property| property.is_list() && property.has_one_of(names))
    }

    /// The indices of `N` scalar properties, or `None` if any is missing. `names` lists the accepted names of each.
    pub fn find_scalars<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let mut indices = [0; N];
        for (index, names) in indices.iter_mut().zip(names) {
            *index = self
                .properties
                .iter()
                .position(|property| !property.is_list() && property.has_one_of(names))?;
        }
        Some(indices)
    }
}

/// Reads the header, and leaves `lines` at the start of the body.
pub(super) fn read(lines: &mut Lines) -> Parsed<Header> {
    let first_line = lines.next_filled().unwrap_or_default();
    if !first_line.trim_ascii().eq_ignore_ascii_case(b"ply") {
        fail!("it does not begin with \"ply\"");
    }
    let mut encoding = None;
    let mut elements = Vec::new();
    let mut units = Units::default();
    let mut wkt = None;
    while let Some((number, written)) = lines.next() {
        let comment = || String::from_utf8_lossy(text::statement(text::statement(written).arguments).arguments);
        let line = written.to_ascii_lowercase();
        let words: Vec<_> = text::words(&line).collect();
        match words[..] {
            [b"format", b"ascii", ..] => encoding = Some(Encoding::Text),
            [b"format", b"binary_little_endian", ..] => encoding = Some(Encoding::LittleEndian),
            [b"format", b"binary_big_endian", ..] => encoding = Some(Encoding::BigEndian),
            [b"property", b"list", length_kind, kind, name, ..] => {
                add_property(&mut elements, name, kind, Some(length_kind)).map_err(|fault| fault.at(number))?;
            }
            [b"property", kind, name, ..] => {
                add_property(&mut elements, name, kind, None).map_err(|fault| fault.at(number))?;
            }
            [b"element", name, count, ..] => {
                elements.push(element(name, count, lines.rest.len()).map_err(|fault| fault.at(number))?);
            }
            [b"comment", b"unit", b"degree"] => units.horizontal = Some(Unit::DEGREE),
            [b"comment", b"unit", ..] => units.horizontal = Unit::named(&comment()),
            [b"comment", b"height_unit", ..] => units.vertical = Unit::named(&comment()),
            [b"comment", b"crs", ..] => wkt = Some(comment().into_owned()).filter(|text| text.contains('[')),
            [b"end_header"] => {
                let encoding = encoding.ok_or("its header names no known format")?;
                return Ok(Header {
                    encoding,
                    elements,
                    units,
                    wkt,
                });
            }
            _ => {}
        }
    }
    fail!("its header has no end_header")
}

fn element(name: &[u8], count: &[u8], bytes_left: usize) -> Parsed<Element> {
    let count = text::integer(count)?;
    if count > bytes_left {
        fail!("it is cut short: it can't hold {count} rows of {}", text::quoted(name));
    }
    Ok(Element {
        name: name.into(),
        count,
        properties: Vec::new(),
    })
}

fn add_property(elements: &mut [Element], name: &[u8], kind: &[u8], length_kind: Option<&[u8]>) -> Parsed<()> {
    let property = Property {
        name: name.into(),
        kind: Scalar::named(kind)?,
        length_kind: length_kind.map(Scalar::named).transpose()?,
    };
    let element = elements.last_mut().ok_or("a property comes before any element")?;
    element.properties.push(property);
    Ok(())
}
