//! PLY meshes and point clouds, as text or binary of either byte order.

use glam::{DVec3, Vec2};

use super::text::{self, Lines};
use super::{Fault, Parsed, Reader, fail, polygon};
use crate::scene::{Model, Positions, Topology, Vertices};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scalar {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

impl Scalar {
    fn named(name: &[u8]) -> Parsed<Self> {
        Ok(match name {
            b"char" | b"int8" => Self::Signed(1),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"short" | b"int16" => Self::Signed(2),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"int" | b"int32" => Self::Signed(4),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"int64" => Self::Signed(8),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Float(4),
            b"double" | b"float64" => Self::Float(8),
            other => fail!("{} is not a property type", text::quoted(other)),
        })
    }
}

struct Property {
    name: Vec<u8>,
    kind: Scalar,
    /// The type of its length, if it is a list.
    list: Option<Scalar>,
}

struct Element {
    name: Vec<u8>,
    count: usize,
    properties: Vec<Property>,
}

impl Element {
    fn find(&self, names: &[&str], list: bool) -> Option<usize> {
        self.properties
            .iter()
            .position(|it| it.list.is_some() == list && names.iter().any(|name| name.as_bytes() == it.name))
    }

    fn find_all<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        names
            .iter()
            .map(|names| self.find(names, false))
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }
}

/// The rows after the header.
struct Body<'a> {
    lines: Lines<'a>,
    /// `None` for text.
    big_endian: Option<bool>,
    /// What is left of a row of text.
    row: &'a [u8],
}

impl Body<'_> {
    #[inline]
    fn value(&mut self, kind: Scalar) -> Parsed<f64> {
        let Some(big_endian) = self.big_endian else {
            self.row = self.row.trim_ascii_start();
            let length = self
                .row
                .iter()
                .position(u8::is_ascii_whitespace)
                .unwrap_or(self.row.len());
            return text::number(self.row.split_off(..length).filter(|word| !word.is_empty()));
        };
        macro_rules! take {
            ($type:ty) => {{
                let Some((bytes, rest)) = self.lines.rest.split_first_chunk() else {
                    fail!("it is cut short")
                };
                self.lines.rest = rest;
                (if big_endian {
                    <$type>::from_be_bytes(*bytes)
                } else {
                    <$type>::from_le_bytes(*bytes)
                }) as f64
            }};
        }
        Ok(match kind {
            Scalar::Signed(1) => take!(i8),
            Scalar::Unsigned(1) => take!(u8),
            Scalar::Signed(2) => take!(i16),
            Scalar::Unsigned(2) => take!(u16),
            Scalar::Signed(4) => take!(i32),
            Scalar::Unsigned(4) => take!(u32),
            Scalar::Signed(_) => take!(i64),
            Scalar::Unsigned(_) => take!(u64),
            Scalar::Float(4) => take!(f32),
            Scalar::Float(_) => take!(f64),
        })
    }

    /// Calls `each` with every row's scalars by property, and the values of one list.
    fn rows(
        &mut self,
        element: &Element,
        list: Option<usize>,
        reader: &Reader,
        mut each: impl FnMut(&[f64], &[f64]) -> Parsed<()>,
    ) -> Parsed<()> {
        let (mut scalars, mut items, length) = (vec![0.0; element.properties.len()], Vec::new(), self.lines.rest.len());
        let mut read = |body: &mut Self, row: usize| {
            if body.big_endian.is_none() {
                let line = body.lines.find(|(_, line)| !line.trim_ascii().is_empty());
                body.row = line
                    .ok_or_else(|| {
                        format!(
                            "it is cut short after {row} of {} rows of {}",
                            element.count,
                            text::quoted(&element.name)
                        )
                    })?
                    .1;
            } else if row.is_multiple_of(1 << 18) && list.is_some() {
                reader.parsed(length - body.lines.rest.len(), length);
            }
            items.clear();
            for (index, property) in element.properties.iter().enumerate() {
                scalars[index] = body.value(property.list.unwrap_or(property.kind))?;
                for _ in 0..if property.list.is_some() {
                    scalars[index] as u64
                } else {
                    0
                } {
                    let item = body.value(property.kind)?;
                    items.extend((list == Some(index)).then_some(item));
                }
            }
            each(&scalars, &items)
        };
        let count = if element.properties.is_empty() {
            0
        } else {
            element.count
        };
        (0..count).try_for_each(|row| read(self, row)).map_err(|fault| {
            if self.big_endian.is_none() {
                fault.at(self.lines.number)
            } else {
                fault
            }
        })
    }
}

fn header<'a>(mut lines: Lines<'a>) -> Parsed<(Vec<Element>, Body<'a>)> {
    let (mut elements, mut format) = (Vec::<Element>::new(), None);
    if lines
        .find(|(_, line)| !line.trim_ascii().is_empty())
        .is_none_or(|(_, line)| !line.trim_ascii().eq_ignore_ascii_case(b"ply"))
    {
        fail!("it does not begin with \"ply\"");
    }
    while let Some((number, line)) = lines.next() {
        let lower = line.to_ascii_lowercase();
        let mut property = |list: Option<&[u8]>, kind, name: &[u8]| {
            let property = Property {
                name: name.into(),
                kind: Scalar::named(kind)?,
                list: list.map(Scalar::named).transpose()?,
            };
            elements
                .last_mut()
                .map(|element| element.properties.push(property))
                .ok_or_else(|| Fault::from("a property comes before any element"))
        };
        match text::words(&lower).collect::<Vec<_>>()[..] {
            [b"format", b"ascii", ..] => format = Some(None),
            [b"format", b"binary_little_endian", ..] => format = Some(Some(false)),
            [b"format", b"binary_big_endian", ..] => format = Some(Some(true)),
            [b"property", b"list", length, kind, name, ..] => {
                property(Some(length), kind, name).map_err(|fault| fault.at(number))?
            }
            [b"property", kind, name, ..] => property(None, kind, name).map_err(|fault| fault.at(number))?,
            [b"element", name, count, ..] => {
                let count = text::integer(count).map_err(|fault| fault.at(number))?;
                if count > lines.rest.len() {
                    return Err(Fault::from(format!(
                        "it is cut short: it can't hold {count} rows of {}",
                        text::quoted(name)
                    ))
                    .at(number));
                }
                elements.push(Element {
                    name: name.into(),
                    count,
                    properties: Vec::new(),
                });
            }
            [b"end_header"] => {
                let big_endian = format.ok_or("its header names no known format")?;
                return Ok((
                    elements,
                    Body {
                        lines,
                        big_endian,
                        row: &[],
                    },
                ));
            }
            _ => {}
        }
    }
    fail!("its header has no end_header")
}

fn vertices(element: &Element, body: &mut Body, reader: &Reader) -> Parsed<Vertices> {
    let place = element
        .find_all([&["x"], &["y"], &["z"]])
        .ok_or("its vertices have no x, y and z")?;
    let normal = element.find_all([&["nx"], &["ny"], &["nz"]]);
    let uv = element.find_all([&["s", "u", "texture_u"], &["t", "v", "texture_v"]]);
    let color = element.find_all([
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ]);
    let single = body.big_endian.is_some()
        && place
            .iter()
            .all(|&index| element.properties[index].kind == Scalar::Float(4));
    let mut vertices = Vertices::from(if single {
        Positions::Single(Vec::new())
    } else {
        Positions::Double(Vec::new())
    });
    body.rows(element, None, reader, |row, _| {
        let vector = |indices: [usize; 3]| DVec3::from(indices.map(|index| row[index]));
        match &mut vertices.positions {
            Positions::Single(points) => points.push(vector(place).as_vec3()),
            Positions::Double(points) => points.push(vector(place)),
        }
        vertices.normals.extend(normal.map(|normal| vector(normal).as_vec3()));
        vertices
            .uvs
            .extend(uv.map(|[u, v]| Vec2::new(row[u] as f32, row[v] as f32)));
        vertices.colors.extend(color.map(|color| {
            let scale = match element.properties[color[0]].kind {
                Scalar::Float(_) if vector(color).max_element() <= 1.0 => 255.0,
                Scalar::Unsigned(2) => 1.0 / 257.0,
                _ => 1.0,
            };
            (vector(color) * scale)
                .extend(255.0)
                .to_array()
                .map(|part| part.round() as u8)
        }));
        Ok(())
    })?;
    Ok(vertices)
}

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let bytes = text::unmarked(&{ bytes })?;
    let (elements, mut body) = header(text::lines(&bytes, reader))?;
    let count = elements
        .iter()
        .find(|element| element.name == b"vertex")
        .map_or(0, |element| element.count);
    let index = |value: f64| match value >= 0.0 && value < count as f64 && f64::from(value as u32) == value {
        true => Ok(value as u32),
        false => Err(Fault::from(format!(
            "vertex index {value} is out of range: there are {count} vertices"
        ))),
    };
    // Faces may come before vertices, so polygons wait.
    let (mut points, mut corners, mut sizes) = (None, Vec::new(), Vec::new());
    for element in &elements {
        let list = element.find(&["vertex_indices", "vertex_index"], true);
        match &element.name[..] {
            b"vertex" if points.is_none() => points = Some(vertices(element, &mut body, reader)?),
            b"face" if list.is_none() && element.count > 0 => fail!("its faces have no vertex_indices"),
            b"face" => body.rows(element, list, reader, |_, face| {
                sizes.push(face.len() as u32);
                face.iter()
                    .try_for_each(|&value| index(value).map(|index| corners.push(index)))
            })?,
            b"tristrips" => body.rows(element, list, reader, |_, strips| {
                for (place, &[a, b, c]) in strips
                    .split(|&value| value == -1.0)
                    .flat_map(|strip| strip.array_windows().enumerate())
                {
                    corners.extend(if place % 2 == 0 {
                        [index(a)?, index(b)?, index(c)?]
                    } else {
                        [index(b)?, index(a)?, index(c)?]
                    });
                    sizes.push(3);
                }
                Ok(())
            })?,
            _ => body.rows(element, None, reader, |_, _| Ok(()))?,
        }
    }
    drop(bytes);
    let vertices = points.ok_or("it has no vertex element")?;
    let (mut triangles, mut rest) = (Vec::with_capacity(sizes.len()), &corners[..]);
    for face in sizes.iter().filter_map(|&size| rest.split_off(..size as usize)) {
        polygon::triangulate(face, |corner| vertices.positions.get(corner), &mut triangles);
    }
    let topology = if sizes.is_empty() {
        Topology::Points
    } else {
        Topology::Triangles(triangles)
    };
    drop((corners, sizes));
    Ok(Model::of(vertices, topology)?)
}
