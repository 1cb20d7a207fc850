//! Writing a scene's points as LAS or LAZ. The header, coordinate system and other VLRs are taken from the first LAS
//! file in the scene, so a cropped scan is saved as the original file with fewer points.

use std::io::Cursor;

use laz::{LazItemRecordBuilder, LazVlr};

use super::chunks::{LASZIP, LASZIP_USER};
use super::coordinate_system::{PROJECTION, WKT};
use super::fields::{EXTRA_BYTES, SPECIFICATION};
use super::header::{HEADER_SIZE_1_4, MINOR_VERSION_OFFSET, VLR_HEADER_SIZE, WKT_BIT, parse_header};
use super::records::{Family, Grid, Layout};
use crate::formats::writing::cloud::Clouds;
use crate::formats::{Encoded, Parsed, wkt};
use crate::geometry::Bounds;
use crate::scene::{LasRecord, LasSource, Model, Scene, Space, Unit, Up};

/// The bit of the point format's byte that marks the points as compressed.
const COMPRESSED_BIT: u8 = 1 << 7;
const FIRST_EXTENDED_FORMAT: u8 = 6;
/// The bits of the global encoding that say what the points' times and return numbers mean.
const POINT_BITS: u16 = 0b100_1001;
/// The bit among `POINT_BITS` that says that times are relative to the time offset in a LAS 1.5 header.
const TIME_OFFSET_BIT: u16 = 1 << 6;
const HEADER_SIZE_1_2: usize = 227;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) enum Compression {
    None,
    Laz,
}

pub(in crate::formats) fn write(scene: &Scene, compression: Compression) -> Parsed<Encoded> {
    let mut clouds = Clouds::of(scene, file_space(scene))?;
    let models = || clouds.list.iter().filter_map(|cloud| cloud.model);
    let first = models().find_map(|model| Some((model, model.scan.las.as_ref()?)));
    let template = first.map(|(_, las)| parse_header(&las.header)).transpose()?;
    let mut records = first.map_or(Vec::new(), |(model, las)| kept_records(model, las, clouds.space));
    if models().any(|model| model.scan.las.as_ref().is_some_and(|las| las.has_unread_fields)) {
        clouds
            .lost
            .insert("waveforms, and extra bytes that are not described as numbers, are left out".into());
    }
    if projection(&records).is_empty()
        && let Some(text) = clouds.wkt().map(String::from).or(local_system(clouds.space))
    {
        records.push(record(PROJECTION, WKT, [text.as_bytes(), &[0]].concat()));
    }
    let written_wkt = clouds.wkt();
    clouds.report_other_systems(|model| match (&model.scan.wkt, &model.scan.las) {
        (Some(text), _) => Some(text.as_str()) == written_wkt,
        (None, las) => las
            .as_ref()
            .is_some_and(|las| projection(&las.records) == projection(&records)),
    });
    let has_wkt = projection(&records).iter().any(|&(id, _)| id == WKT);
    if projection(&records).is_empty() && clouds.space.unit.is_some() {
        clouds
            .lost
            .insert("the units are left out, since it has no coordinate system to state them".into());
    }

    let was_legacy = template
        .as_ref()
        .is_some_and(|header| header.point_data_record_format & !COMPRESSED_BIT < FIRST_EXTENDED_FORMAT);
    let family = if was_legacy { Family::Legacy } else { Family::Extended };
    let layout = Layout::new(&mut clouds, family)?;
    let bounds = Bounds::of(clouds.points().map(|point| point.position()));
    let grid = Grid::for_points(&mut clouds, &bounds);
    if !layout.descriptors.is_empty() {
        records.push(record(SPECIFICATION, EXTRA_BYTES, layout.descriptors.clone()));
    }
    let codec = LazVlr::from_laz_items(LazItemRecordBuilder::default_for_point_format_id(
        layout.format,
        layout.extra_size as u16,
    )?);
    if compression == Compression::Laz {
        let mut data = Vec::new();
        codec.write_to(&mut data)?;
        records.push(record(LASZIP_USER, LASZIP, data));
    }

    let points = layout.records(&clouds, &grid);
    let contents = Contents {
        layout: &layout,
        grid,
        bounds: Bounds::of([grid.nearest(bounds.min), grid.nearest(bounds.max)]),
        points: &points,
        records: &records,
        has_wkt,
        compression,
    };
    let mut file = Cursor::new(contents.header(template.unwrap_or_default())?);
    for record in &records {
        append_record(file.get_mut(), record);
    }
    match compression {
        Compression::None => file.get_mut().extend(points),
        Compression::Laz => {
            file.set_position(file.get_ref().len() as u64);
            laz::par_compress_buffer(&mut file, &points, &codec)?;
        }
    }
    Ok(Encoded {
        bytes: file.into_inner(),
        lost: clouds.lost.into_iter().collect(),
    })
}

/// Chooses the units to write. The first scan with a coordinate system and a unit decides, unless the user chose a
/// unit. Otherwise the scene's unit is kept if it is unknown or one that surveys use (feet or degrees), and any other
/// becomes metres.
fn file_space(scene: &Scene) -> Space {
    let own = scene.space().with_z_up();
    let mut models = scene.tree().holders().map(|(_, holder)| &holder.model);
    let scan = models.find(|model| model.scan.has_coordinate_system() && model.space.unit.is_some());
    match (scan, own.unit) {
        (Some(scan), _) if scene.notes.unit.is_none() => scan.space.with_z_up(),
        (_, None | Some(Unit::FOOT | Unit::SURVEY_FOOT | Unit::DEGREE)) => own,
        (_, Some(_)) => Space::new(Some(Unit::METER), Some(Up::Z)),
    }
}

fn local_system(space: Space) -> Option<String> {
    let unit = space
        .unit
        .filter(|&unit| unit != Unit::DEGREE && space.height_unit.is_none());
    unit.map(wkt::local_system)
}

/// The VLRs to copy from a scan. Its coordinate system is dropped if the points are written in other units.
fn kept_records(model: &Model, las: &LasSource, space: Space) -> Vec<LasRecord> {
    let keeps_system = model.space.unit.is_none() || model.space.has_units_of(space);
    let is_kept = |record: &&LasRecord| keeps_system || record.user != PROJECTION.as_bytes();
    las.records.iter().filter(is_kept).cloned().collect()
}

/// The id and the data of each record of the coordinate system.
fn projection(records: &[LasRecord]) -> Vec<(u16, &[u8])> {
    let of_projection = records.iter().filter(|record| record.user == PROJECTION.as_bytes());
    of_projection.map(|record| (record.id, &record.data[..])).collect()
}

fn record(user: &str, id: u16, data: Vec<u8>) -> LasRecord {
    LasRecord {
        user: user.into(),
        id,
        description: [0; 32],
        data,
    }
}

fn append_record(file: &mut Vec<u8>, record: &LasRecord) {
    file.extend([0; 2]);
    file.extend(padded::<16>(&record.user));
    file.extend(record.id.to_le_bytes());
    file.extend((record.data.len() as u16).to_le_bytes());
    file.extend(record.description);
    file.extend(&record.data);
}

fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

/// Everything that the header describes.
struct Contents<'a> {
    layout: &'a Layout<'a>,
    grid: Grid,
    bounds: Bounds,
    points: &'a [u8],
    records: &'a [LasRecord],
    has_wkt: bool,
    compression: Compression,
}

impl Contents<'_> {
    /// Encodes the header in the oldest LAS version that can hold the file. The project and date come from `template`.
    fn header(&self, template: las::raw::Header) -> Parsed<Vec<u8>> {
        let is_legacy = self.layout.format < FIRST_EXTENDED_FORMAT;
        let count = self.points.len() / self.layout.record_size;
        let by_return = self.counts_by_return(is_legacy);
        let has_time_offset = template.global_encoding & TIME_OFFSET_BIT != 0 && !template.padding.is_empty();
        // The las crate keeps the fields that LAS 1.5 adds as padding.
        let padding = if has_time_offset {
            template.padding.clone()
        } else {
            Vec::new()
        };
        let (minor, size) = if is_legacy && !self.has_wkt && self.layout.extra_size == 0 && !has_time_offset {
            (2, HEADER_SIZE_1_2)
        } else {
            (4, HEADER_SIZE_1_4 + padding.len())
        };
        let records_size: usize = self
            .records
            .iter()
            .map(|record| VLR_HEADER_SIZE + record.data.len())
            .sum();
        let has_no_system = projection(self.records).is_empty();
        let wkt_bit = if self.has_wkt || (has_no_system && !is_legacy) {
            WKT_BIT
        } else {
            0
        };
        let compressed_bit = if self.compression == Compression::Laz {
            COMPRESSED_BIT
        } else {
            0
        };
        let legacy = |number: u64| if is_legacy { number as u32 } else { 0 };
        let Self { grid, bounds, .. } = self;
        let header = las::raw::Header {
            global_encoding: template.global_encoding & POINT_BITS | wkt_bit,
            version: las::Version::new(1, minor),
            generating_software: padded(b"truepick"),
            header_size: size as u16,
            offset_to_point_data: u32::try_from(size + records_size)?,
            number_of_variable_length_records: self.records.len() as u32,
            point_data_record_format: self.layout.format | compressed_bit,
            point_data_record_length: self.layout.record_size as u16,
            number_of_point_records: legacy(count as u64),
            number_of_points_by_return: std::array::from_fn(|index| legacy(by_return[index])),
            x_scale_factor: grid.step.x,
            y_scale_factor: grid.step.y,
            z_scale_factor: grid.step.z,
            x_offset: grid.origin.x,
            y_offset: grid.origin.y,
            z_offset: grid.origin.z,
            max_x: bounds.max.x,
            min_x: bounds.min.x,
            max_y: bounds.max.y,
            min_y: bounds.min.y,
            max_z: bounds.max.z,
            min_z: bounds.min.z,
            start_of_waveform_data_packet_record: None,
            evlr: None,
            large_file: Some(las::raw::header::LargeFile {
                number_of_point_records: count as u64,
                number_of_points_by_return: by_return,
            }),
            padding,
            ..template
        };
        let mut bytes = Vec::new();
        header.write_to(&mut bytes)?;
        if has_time_offset {
            bytes[MINOR_VERSION_OFFSET] = 5;
        }
        Ok(bytes)
    }

    fn counts_by_return(&self, is_legacy: bool) -> [u64; 15] {
        /// The return number is in the low bits of this byte of a record.
        const RETURN_OFFSET: usize = 14;
        let mask = if is_legacy { 0b111 } else { 0b1111 };
        let mut counts = [0; 15];
        for record in self.points.chunks_exact(self.layout.record_size) {
            if let Some(index) = usize::from(record[RETURN_OFFSET] & mask).checked_sub(1) {
                counts[index] += 1;
            }
        }
        counts
    }
}
