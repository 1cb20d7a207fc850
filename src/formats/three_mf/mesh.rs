//! One 3MF object's mesh. 3MF stores a colour as a *property*: an entry in a property group, which the object or a
//! triangle's corners refer to by index.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::package::Element;
use crate::formats::reading::text;
use crate::formats::{Parsed, fail};
use crate::scene::{Form, Material, Shape, Topology, Vertices, linear_from_srgb};

/// An sRGB colour.
pub(super) type Color = [u8; 3];
/// The colours of each property group, by the group's id.
pub(super) type ColorGroups = FxHashMap<u32, Vec<Color>>;

/// The colour of a corner that has none, in a mesh where other corners do.
pub(super) const UNPAINTED: Color = [188, 192, 200];

/// Parses `#RRGGBB`. An alpha after it is ignored, since a printed part has none.
pub(super) fn color(text: &str) -> Option<Color> {
    let digits = text.trim().strip_prefix('#')?.get(..6)?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

#[derive(Default)]
pub(super) struct Mesh {
    /// The object's default property group. `color` is its default colour.
    group: Option<u32>,
    color: Option<Color>,
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    /// The corner colours of each triangle, up to the last triangle whose colours differ from the object's.
    corner_colors: Vec<[Option<Color>; 3]>,
}

impl Mesh {
    pub fn of_object(object: &Element, groups: &ColorGroups) -> Self {
        let group = object.integer("pid").ok().flatten();
        let index = object.integer("pindex").ok().flatten().unwrap_or(0);
        Self {
            group,
            color: look_up(groups, group, index),
            ..Self::default()
        }
    }

    #[inline]
    pub fn add_vertex(&mut self, element: &Element) -> Parsed<()> {
        let mut point = [None; 3];
        element.attributes(|name, value| {
            if let [axis @ b'x'..=b'z'] = name {
                point[usize::from(axis - b'x')] = Some(text::number(Some(value))?);
            }
            Ok(())
        })?;
        let [Some(x), Some(y), Some(z)] = point else {
            fail!("a vertex lacks x, y or z");
        };
        self.points.push(DVec3::new(x, y, z));
        Ok(())
    }

    #[inline]
    pub fn add_triangle(&mut self, element: &Element, groups: &ColorGroups) -> Parsed<()> {
        let mut vertices = [None; 3];
        let mut properties = [None; 3];
        let mut group = self.group;
        element.attributes(|name, value| {
            match name {
                [b'v', corner @ b'1'..=b'3'] => vertices[usize::from(corner - b'1')] = Some(text::integer(value)?),
                [b'p', corner @ b'1'..=b'3'] => properties[usize::from(corner - b'1')] = text::integer(value).ok(),
                b"pid" => group = text::integer(value).ok(),
                _ => {}
            }
            Ok(())
        })?;
        let [Some(a), Some(b), Some(c)] = vertices else {
            fail!("a triangle lacks v1, v2 or v3");
        };
        if let Some(first) = properties[0] {
            let colors = properties.map(|index| look_up(groups, group, index.unwrap_or(first)).or(self.color));
            if colors != [self.color; 3] {
                self.corner_colors.resize(self.triangles.len(), [self.color; 3]);
                self.corner_colors.push(colors);
            }
        }
        self.triangles.push([a, b, c]);
        Ok(())
    }

    /// Converts the mesh to a shape. Returns `None` if it has no triangles.
    pub fn into_shape(mut self) -> Parsed<Option<Shape>> {
        if self.triangles.is_empty() {
            return Ok(None);
        }
        let vertices;
        let material;
        if self.corner_colors.is_empty() {
            let linear = |color: Color| Vec3::from(color.map(|part| linear_from_srgb(f32::from(part) / 255.0)));
            material = match self.color {
                Some(color) => Material::colored(linear(color).extend(1.0)),
                None => Material::default(),
            };
            vertices = self.points.into();
        } else {
            vertices = self.split_by_color()?;
            material = Material::under(&vertices);
        }
        let topology = Topology::Triangles(self.triangles);
        Ok(Some(Shape::single(Form::Plain, vertices, topology, material)?))
    }

    /// Splits each point into one vertex for each colour that it has, and updates the triangles' indices to match.
    fn split_by_color(&mut self) -> Parsed<Vertices> {
        self.corner_colors.resize(self.triangles.len(), [self.color; 3]);
        let mut points = Vec::new();
        let mut colors = Vec::new();
        let mut known = FxHashMap::default();
        let corners = self.triangles.as_flattened_mut().iter_mut();
        for (vertex, color) in corners.zip(self.corner_colors.as_flattened()) {
            let Some(&point) = self.points.get(*vertex as usize) else {
                fail!(
                    "vertex index {vertex} is out of range: there are {} vertices",
                    self.points.len()
                );
            };
            let [red, green, blue] = color.unwrap_or(UNPAINTED);
            *vertex = *known.entry((*vertex, *color)).or_insert_with(|| {
                points.push(point);
                colors.push([red, green, blue, u8::MAX]);
                points.len() as u32 - 1
            });
        }
        Ok(Vertices {
            colors,
            ..points.into()
        })
    }
}

fn look_up(groups: &ColorGroups, group: Option<u32>, index: u32) -> Option<Color> {
    groups.get(&group?)?.get(index as usize).copied()
}
