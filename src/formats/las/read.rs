//! A LAS file's records as a cloud. Its coordinates stay the whole steps that it has, so they are exact.

use glam::IVec3;
use rayon::prelude::*;

use super::chunks::Chunks;
use super::fields::{Fields, first};
use super::header::Header;
use crate::formats::colors::{Channels, Written};
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{MAX_PRIMITIVES, Model, Positions, Stepped, Topology, Vertices, require_memory};

/// So many plain records are taken apart at a time, which then stay in the cache.
const BATCH: usize = 1 << 16;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let header = Header::read(&bytes)?;
    let Cloud { steps, fields } = Cloud::read(&bytes, &header, reader)?;
    let unit = header.unit();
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
    // A format with room for colours is often used without any.
    if channels.greatest() == 0.0 {
        channels = Channels::default();
    }
    let vertices = Vertices {
        colors: channels.into_colors(Written::AsIntegers),
        ..positions.into()
    };
    Ok(Model {
        unit,
        columns: fields.values.into_iter().map(|field| field.column).collect(),
        ..Model::of(vertices, Topology::Points)?
    })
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
        let fields = self.fields.values.par_iter_mut().chain(&mut self.fields.colors);
        fields.for_each(|field| {
            for record in records.chunks_exact(size) {
                field.column.numbers.push(field.encoding.read(&record[field.offset..]));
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
