//! A LAS file's header, and its variable-length records (VLRs).

use std::io::Cursor;

use glam::DVec3;

use crate::formats::{Fault, Parsed, fail};

/// The two high bits of the point format say that the points are compressed.
const FORMAT_BITS: u8 = 0x3f;
/// Of a VLR: the place of its length, and the size of its header when that length is a u16, and a u64.
const LENGTH_OFFSET: usize = 20;
const VLR_HEADER_SIZE: usize = 54;
const EVLR_HEADER_SIZE: usize = 60;

const GEO_KEYS: u16 = 34_735;
const WKT: u16 = 2112;
/// GeoTIFF's key for the unit of projected coordinates.
const LINEAR_UNIT_KEY: u16 = 3076;

pub(super) struct Header<'a> {
    pub format: u8,
    pub is_compressed: bool,
    pub record_size: usize,
    pub count: usize,
    pub points_offset: usize,
    pub has_records_after_points: bool,
    pub step: DVec3,
    pub origin: DVec3,
    records: Vec<Vlr<'a>>,
}

struct Vlr<'a> {
    user: &'a [u8],
    id: u16,
    data: &'a [u8],
}

impl<'a> Header<'a> {
    pub fn read(bytes: &'a [u8]) -> Parsed<Self> {
        if !bytes.starts_with(b"LASF") {
            fail!("it does not begin with \"LASF\", so it is no LAS or LAZ file");
        }
        let raw = las::raw::Header::read_from(Cursor::new(bytes))
            .map_err(|error| Fault::from(error).within("its header is cut short or broken"))?;
        let count = match raw.large_file {
            Some(large) if large.number_of_point_records > 0 => large.number_of_point_records,
            _ => raw.number_of_point_records.into(),
        };
        let step = DVec3::new(raw.x_scale_factor, raw.y_scale_factor, raw.z_scale_factor);
        if !step.element_product().is_normal() {
            fail!("its header has a scale of zero, or one that is not finite");
        }
        let first = raw.header_size.into();
        let mut records = vlrs(bytes, first, raw.number_of_variable_length_records, VLR_HEADER_SIZE);
        if let Some(extended) = raw.evlr {
            let first = extended.start_of_first_evlr as usize;
            records.extend(vlrs(bytes, first, extended.number_of_evlrs, EVLR_HEADER_SIZE));
        }
        Ok(Self {
            format: raw.point_data_record_format & FORMAT_BITS,
            is_compressed: raw.point_data_record_format > FORMAT_BITS,
            record_size: raw.point_data_record_length.into(),
            count: count as usize,
            points_offset: raw.offset_to_point_data as usize,
            has_records_after_points: raw.evlr.is_some() || raw.start_of_waveform_data_packet_record.is_some(),
            step,
            origin: DVec3::new(raw.x_offset, raw.y_offset, raw.z_offset),
            records,
        })
    }

    pub fn record(&self, user: &str, id: u16) -> Option<&'a [u8]> {
        let is_it = |record: &&Vlr| record.user == user.as_bytes() && record.id == id;
        Some(self.records.iter().find(is_it)?.data)
    }

    /// Of x and y, if its coordinate system names one.
    pub fn unit(&self) -> Option<&'static str> {
        let in_wkt = || unit_in_wkt(self.record("LASF_Projection", WKT)?);
        in_wkt().or_else(|| unit_in_geo_keys(self.record("LASF_Projection", GEO_KEYS)?))
    }
}

/// As many of the records as the file holds. They are borrowed, since a waveform record can be gigabytes long.
fn vlrs(bytes: &[u8], first: usize, count: u32, header_size: usize) -> Vec<Vlr<'_>> {
    let mut records = Vec::new();
    let mut rest = bytes.get(first..).unwrap_or_default();
    for _ in 0..count {
        let Some(header) = rest.split_off(..header_size) else {
            break;
        };
        let length_size = 2 + header_size - VLR_HEADER_SIZE;
        let mut length = [0; 8];
        length[..length_size].copy_from_slice(&header[LENGTH_OFFSET..][..length_size]);
        let Some(data) = rest.split_off(..u64::from_le_bytes(length) as usize) else {
            break;
        };
        records.push(Vlr {
            user: until_zero(&header[2..18]),
            id: u16::from_le_bytes([header[18], header[19]]),
            data,
        });
    }
    records
}

pub(super) fn until_zero(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// Each key is four words: its id, where its value lies, a count, and the value.
fn unit_in_geo_keys(keys: &[u8]) -> Option<&'static str> {
    let word = |key: &[u8; 8], index: usize| u16::from_le_bytes([key[2 * index], key[2 * index + 1]]);
    let key = keys.as_chunks().0.iter().find(|key| word(key, 0) == LINEAR_UNIT_KEY)?;
    match word(key, 3) {
        9001 => Some("meter"),
        9002 => Some("foot"),
        9003 => Some("US survey foot"),
        _ => None,
    }
}

/// The last unit of a projected system is that of its axes. It is known by its size in metres.
fn unit_in_wkt(wkt: &[u8]) -> Option<&'static str> {
    let wkt = String::from_utf8_lossy(wkt).to_uppercase();
    let projected = &wkt[wkt.find("PROJC")?..];
    let horizontal = projected.split("VERT_CS").next()?.split("VERTC").next()?;
    let (_, unit) = horizontal.rsplit_once("UNIT[")?;
    let meters: f64 = unit.split([',', ']']).nth(1)?.trim().parse().ok()?;
    let known = [(1.0, "meter"), (0.3048, "foot"), (1200.0 / 3937.0, "US survey foot")];
    let (_, name) = known.into_iter().find(|(size, _)| (size - meters).abs() < 1e-8)?;
    Some(name)
}
