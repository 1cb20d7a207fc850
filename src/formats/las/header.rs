//! A LAS file's header, and its variable-length records (VLRs).

use std::io::Cursor;

use glam::DVec3;

use crate::formats::{Fault, Parsed, Reader, fail};

/// Masks the point format's number out of its byte. The two high bits say that the points are compressed.
const FORMAT_BITS: u8 = 0x3f;
/// Where a VLR's header stores the length of its data. That is a u16 in a VLR and a u64 in an extended VLR (EVLR), so
/// their headers differ in size.
const LENGTH_OFFSET: usize = 20;
pub(super) const VLR_HEADER_SIZE: usize = 54;
const EVLR_HEADER_SIZE: usize = 60;

/// The size of a LAS 1.4 header. LAS 1.5 only adds fields at the end.
pub(super) const HEADER_SIZE_1_4: usize = 375;
pub(super) const MINOR_VERSION_OFFSET: usize = 25;
const NEWEST_MINOR_VERSION: u8 = 5;
/// The bit of the header's global encoding that says to use the WKT record rather than the GeoTIFF keys.
pub(super) const WKT_BIT: u16 = 1 << 4;

pub(super) struct Header<'a> {
    pub format: u8,
    pub is_compressed: bool,
    pub record_size: usize,
    pub count: usize,
    pub points_offset: usize,
    pub has_records_after_points: bool,
    pub step: DVec3,
    pub origin: DVec3,
    pub uses_wkt: bool,
    /// The header's own bytes.
    pub bytes: &'a [u8],
    pub records: Vec<Vlr<'a>>,
}

pub(super) struct Vlr<'a> {
    pub user: &'a [u8],
    pub id: u16,
    pub description: [u8; 32],
    pub data: &'a [u8],
}

impl<'a> Header<'a> {
    pub fn read(bytes: &'a [u8], reader: &Reader) -> Parsed<Self> {
        if !bytes.starts_with(b"LASF") {
            fail!("it does not begin with \"LASF\", so it is no LAS or LAZ file");
        }
        let raw = parse_header(bytes)?;
        let legacy_count = u64::from(raw.number_of_point_records);
        let long_count = raw.large_file.map_or(0, |large| large.number_of_point_records);
        // The specification says that the legacy count wins, unless it is zero.
        let count = if legacy_count > 0 { legacy_count } else { long_count };
        if long_count > 0 && long_count != count {
            reader.warn(format!(
                "its header counts both {count} and {long_count} points, and the first is taken"
            ));
        }
        let step = DVec3::new(raw.x_scale_factor, raw.y_scale_factor, raw.z_scale_factor);
        if !step.element_product().is_normal() {
            fail!("its header has a scale of zero, or one that is not finite");
        }
        let first = usize::from(raw.header_size).min(bytes.len());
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
            uses_wkt: raw.global_encoding & WKT_BIT != 0,
            bytes: &bytes[..first],
            records,
        })
    }

    pub fn record(&self, user: &str, id: u16) -> Option<&'a [u8]> {
        let is_it = |record: &&Vlr| record.user == user.as_bytes() && record.id == id;
        Some(self.records.iter().find(is_it)?.data)
    }
}

/// Parses the header with the las crate. The crate knows versions up to 1.4, so a 1.5 header is passed to it as 1.4.
pub(super) fn parse_header(bytes: &[u8]) -> Parsed<las::raw::Header> {
    let mut start = bytes[..bytes.len().min(u16::MAX.into())].to_vec();
    if let Some(minor) = start.get_mut(MINOR_VERSION_OFFSET) {
        if *minor > NEWEST_MINOR_VERSION {
            fail!("it has version 1.{minor}, and versions up to 1.{NEWEST_MINOR_VERSION} are read");
        }
        *minor = (*minor).min(4);
    }
    las::raw::Header::read_from(Cursor::new(start))
        .map_err(|error| Fault::from(error).within("its header is cut short or broken"))
}

/// Reads up to `count` VLRs from the offset `first`, and stops early if the file ends. Their data is borrowed, since a
/// waveform record can be gigabytes long.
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
            description: header.last_chunk().copied().unwrap_or_default(),
            data,
        });
    }
    records
}

pub(super) fn until_zero(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}
