//! Reading a table as a point cloud. Besides x, y and z, three columns may be colours, and the rest are point values.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::layout::{self, Layout};
use super::{names, rows};
use crate::formats::reading::colors::{Channels, Written};
use crate::formats::reading::text;
use crate::formats::writing::csv;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Column, Model, Numbers, Space, Topology, Vertices};

/// The most columns that are kept besides the coordinates.
const MAX_VALUES: usize = 64;

pub(in crate::formats) fn read_cloud(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    cloud(text::into_unmarked(bytes)?, reader)
}

/// Reads a point cloud from text whose byte-order mark has already been removed.
pub(in crate::formats) fn cloud(text: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let mut lines = text::lines(&text, reader);
    let Some(layout) = layout::find(&mut lines, [names::X, names::Y, names::Z], reader)? else {
        fail!("it has no row of x, y and z");
    };
    let others = (0..layout.width).filter(|place| !layout.columns.contains(place));
    let mut others: Vec<_> = others
        .take(MAX_VALUES)
        .map(|place| Other::new(place, &layout))
        .collect();
    let mut points = Vec::new();
    let left_out = rows::read(lines, &layout, reader, |point, cells| {
        for other in &mut others {
            other.push(cells);
        }
        points.push(DVec3::from(point));
        Ok(())
    })?;
    let space = space(&layout)?;
    let renumbering = rows::renumbering(points.len(), &left_out);
    let vertices = Vertices {
        colors: take_colors(&mut others, &layout),
        ..points.into()
    };
    drop(text);
    Ok(Model {
        columns: others.into_iter().map(|other| other.column).collect(),
        given_columns: reader.columns.map(Vec::from),
        space,
        renumbering,
        ..Model::of(vertices, Topology::Points)?
    })
}

/// A column other than x, y and z.
struct Other {
    place: usize,
    column: Column,
    known_texts: FxHashMap<Vec<u8>, usize>,
}

impl Other {
    fn new(place: usize, layout: &Layout<3>) -> Self {
        let named = layout.names.get(place).filter(|name| !name.written.is_empty());
        let is_repeated = |written: &str| layout.names[..place].iter().any(|name| name.written == written);
        let name = match named {
            Some(name) if !is_repeated(&name.written) => csv::unguarded(&name.written).into(),
            _ => format!("column {}", place + 1),
        };
        Self {
            place,
            column: Column::new(name),
            known_texts: FxHashMap::default(),
        }
    }

    #[inline]
    fn push(&mut self, cells: &Cells) {
        let cell = cells.get(self.place);
        let number = text::try_number(cell);
        let text_index = if number.is_some() || cell.is_empty() {
            f64::NAN
        } else {
            self.text_index(cell) as f64
        };
        self.column.numbers.push(number.unwrap_or(f64::NAN));
        self.column.text_indices.push(text_index);
    }

    fn text_index(&mut self, cell: &[u8]) -> usize {
        if let Some(&index) = self.known_texts.get(cell) {
            return index;
        }
        let index = self.column.texts.len();
        self.known_texts.insert(cell.into(), index);
        self.column.texts.push(csv::unguarded(&text::name(cell)).into());
        index
    }
}

/// The units given in the header's names for x, y and z, as in `x (m)`.
fn space(layout: &Layout<3>) -> Parsed<Space> {
    let [x, y, z] = layout.columns.map(|column| layout.names.get(column)?.unit);
    if x.is_some() && y.is_some() && x != y {
        fail!("its x and y have different units");
    }
    Ok(Space {
        up: None,
        ..Space::of_survey(x.or(y).or(z), z)
    })
}

/// Removes the three colour columns from `others`, and returns the colours. Empty if there are none.
fn take_colors(others: &mut Vec<Other>, layout: &Layout<3>) -> Vec<[u8; 4]> {
    let places = if layout.names.is_empty() {
        unnamed_color_places(others)
    } else {
        named_color_places(others, layout)
    };
    let Some(places) = places else { return Vec::new() };
    let mut take = |place| match others.iter().position(|other| other.place == place) {
        Some(index) => others.remove(index).column.numbers,
        None => Numbers::default(),
    };
    Channels(places.map(&mut take)).to_colors(Written::AsAnyNumber)
}

fn named_color_places(others: &[Other], layout: &Layout<3>) -> Option<[usize; 3]> {
    let place_of = |aliases| {
        let place = *names::find(&layout.names, aliases).first()?;
        others.iter().any(|other| other.place == place).then_some(place)
    };
    let [red, green, blue] = names::COLOR.map(place_of);
    Some([red?, green?, blue?])
}

/// Finds `r g b` in a table without a header: after x, y, z and any intensity, and before or after any normal.
fn unnamed_color_places(others: &[Other]) -> Option<[usize; 3]> {
    let starts: &[usize] = match others.len() {
        3 => &[0],
        4 => &[1],
        6 => &[0, 3],
        7 => &[1, 4],
        _ => &[],
    };
    starts.iter().find_map(|&start| {
        let three = others[start..].first_chunk::<3>()?;
        let numbers = || three.iter().flat_map(|other| other.column.numbers.iter());
        let are_bytes = numbers().all(|number| f64::from(number as u8) == number);
        // Require a value above 1, since the components of axis-aligned normals are whole numbers too.
        (are_bytes && numbers().any(|number| number > 1.0)).then(|| three.each_ref().map(|other| other.place))
    })
}
