//! Reading a LAS file as a point cloud. Coordinates are kept as the file's scaled integers, so they are exact.

use glam::IVec3;
use rayon::prelude::*;

use super::chunks::{Chunks, LASZIP_USER};
use super::coordinate_system::{CoordinateSystem, PROJECTION, WKT};
use super::fields::{Fields, SPECIFICATION, first};
use super::header::{Header, Vlr};
use crate::formats::reading::colors::{Channels, Written};
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{
    Column, LasRecord, LasSource, MAX_PRIMITIVES, Model, Positions, ScanSource, Stepped, Topology, Vertices,
    require_memory,
};

/// How many uncompressed records are parsed at a time. A batch stays in the CPU cache while each field is read from it.
const BATCH: usize = 1 << 16;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let header = Header::read(&bytes, reader)?;
    let Cloud { steps, fields } = Cloud::read(&bytes, &header, reader)?;
    let CoordinateSystem { units, wkt } = CoordinateSystem::of(&header);
    if let (None, Some(unit)) = (units.horizontal, units.vertical) {
        reader.warn(format!(
            "its heights are in {}, and it does not say whether x and y are too",
            unit.name
        ));
    }
    let mut source = LasSource {
        header: header.bytes.into(),
        records: records_to_keep(&header, wkt.is_some()),
        columns: fields.flags.into_iter().map(|field| field.column).collect(),
        has_unread_fields: fields.has_unread_bytes,
    };
    let positions = Positions::Stepped(Box::new(Stepped {
        steps,
        step: header.step,
        origin: header.origin,
    }));
    drop(bytes);

    let mut channels = Channels::default();
    for (channel, field) in channels.0.iter_mut().zip(fields.colors) {
        *channel = field.column.numbers;
    }
    // Files often use a point format with colour fields and leave them all zero. Treat that as no colour.
    if channels.greatest() == 0.0 {
        channels = Channels::default();
    }
    let vertices = Vertices {
        colors: channels.to_colors(Written::AsIntegers),
        ..positions.into()
    };
    // Rendering uses 8 bits a channel, so keep the 16-bit colours too, for saving.
    if channels.greatest() > u8::MAX.into() {
        for (name, numbers) in ["red", "green", "blue"].into_iter().zip(channels.0) {
            source.columns.push(Column {
                numbers,
                ..Column::new(name)
            });
        }
    }
    Ok(Model {
        space: units.space(),
        scan: ScanSource { wkt, las: Some(source) },
        columns: fields.values.into_iter().map(|field| field.column).collect(),
        ..Model::of(vertices, Topology::Points)?
    })
}

/// The VLRs that stay valid when a subset of the points is saved. Those that describe this file's layout are dropped.
fn records_to_keep(header: &Header, has_wkt: bool) -> Vec<LasRecord> {
    /// The record ids of the specification's table of class names and of its free-text description.
    const DESCRIPTIONS: [u16; 2] = [0, 3];
    /// The id of the second projection record that belongs to WKT. All projection records but these two are GeoTIFF's.
    const WKT_TRANSFORM: u16 = 2111;
    let still_holds = |record: &&Vlr| match str::from_utf8(record.user) {
        Ok(PROJECTION) => [WKT, WKT_TRANSFORM].contains(&record.id) == has_wkt,
        Ok(SPECIFICATION) => DESCRIPTIONS.contains(&record.id),
        Ok(LASZIP_USER | "copc" | "entwine" | "LAStools") => false,
        _ => true,
    };
    let copy = |record: &Vlr| LasRecord {
        user: record.user.into(),
        id: record.id,
        description: record.description,
        data: record.data.into(),
    };
    let fits_before_the_points = |record: &&Vlr| record.data.len() <= u16::MAX.into();
    header
        .records
        .iter()
        .filter(still_holds)
        .filter(fits_before_the_points)
        .map(copy)
        .collect()
}

struct Cloud {
    steps: Vec<IVec3>,
    fields: Fields,
}

impl Cloud {
    fn read(bytes: &[u8], header: &Header, reader: &Reader) -> Parsed<Self> {
        let fields = Fields::of(header)?;
        let size = header.record_size;
        let mut chunks = None;
        let mut plain: &[u8] = &[];
        if header.is_compressed {
            chunks = Some(Chunks::find(bytes, header, fields.extra_size)?);
        } else {
            plain = plain_records(bytes, header, reader)?;
        }
        if header.count > MAX_PRIMITIVES {
            fail!("it has more points than the limit of {MAX_PRIMITIVES}");
        }
        require_memory(header.count, size)?;

        let mut cloud = Self {
            steps: Vec::with_capacity(header.count),
            fields,
        };
        let mut add = |records: &[u8]| {
            cloud.add(records, size);
            reader.parsed(cloud.steps.len(), header.count);
        };
        match chunks {
            Some(chunks) => chunks.decode(size, add)?,
            None => plain.chunks(BATCH * size).for_each(&mut add),
        }
        Ok(cloud)
    }

    fn add(&mut self, records: &[u8], size: usize) {
        let steps = |record: &[u8]| IVec3::from([0, 4, 8].map(|at| i32::from_le_bytes(first(&record[at..]))));
        self.steps.extend(records.chunks_exact(size).map(steps));
        let fields = self
            .fields
            .values
            .par_iter_mut()
            .chain(&mut self.fields.flags)
            .chain(&mut self.fields.colors);
        fields.for_each(|field| {
            for record in records.chunks_exact(size) {
                let number = field.encoding.read(&record[field.offset..]);
                field.column.numbers.push(if field.no_data == Some(number) {
                    f64::NAN
                } else {
                    number
                });
            }
        });
    }
}

fn plain_records<'a>(bytes: &'a [u8], header: &Header, reader: &Reader) -> Parsed<&'a [u8]> {
    let records = bytes.get(header.points_offset..).unwrap_or_default();
    let room = records.len() / header.record_size;
    if room < header.count {
        fail!("it is cut short: it counts {} points, and holds {room}", header.count);
    }
    if room > header.count && !header.has_records_after_points {
        let rest = room - header.count;
        reader.warn(format!(
            "it has room for {rest} more points than it counts, which are left out"
        ));
    }
    Ok(&records[..header.count * header.record_size])
}
