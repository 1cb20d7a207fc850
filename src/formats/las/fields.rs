//! The layout of a LAS point record after its three coordinates. Point formats 0 to 5 begin with one set of fields, and
//! formats 6 to 10 with another. A time, a colour, infrared, a wave packet and "extra bytes" may follow.

use super::header::{Header, until_zero};
use crate::formats::reading::text;
use crate::formats::{Fault, Parsed, fail};
use crate::scene::Column;

pub(super) const SPECIFICATION: &str = "LASF_Spec";
pub(super) const EXTRA_BYTES: u16 = 4;
/// The size of the descriptor of one extra-bytes field. The next constants say where its parts are.
pub(super) const DESCRIPTOR_SIZE: usize = 192;
pub(super) const DESCRIPTOR_NAME: std::ops::Range<usize> = 4..36;
pub(super) const DESCRIPTOR_NO_DATA: usize = 40;
const DESCRIPTOR_SCALE: usize = 112;
const DESCRIPTOR_OFFSET: usize = 136;
/// This and the next two constants are bits of a descriptor's options byte.
pub(super) const HAS_NO_DATA: u8 = 1;
const HAS_SCALE: u8 = 1 << 3;
const HAS_OFFSET: u8 = 1 << 4;
/// The unit of the scan angle in point formats 6 to 10, in degrees.
const SCAN_ANGLE_STEP: f64 = 0.006;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Bits { lowest: u8, count: u8 },
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Encoding {
    /// The encodings of extra-bytes fields, in the order of the specification's type codes, which start at 1.
    pub const EXTRA: [Self; 10] = [
        Self::U8,
        Self::I8,
        Self::U16,
        Self::I16,
        Self::U32,
        Self::I32,
        Self::U64,
        Self::I64,
        Self::F32,
        Self::F64,
    ];

    pub fn size(self) -> usize {
        match self {
            Self::Bits { .. } | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Writes a number at the start of `bytes`. A number that does not fit is silently changed, which `holds` detects
    /// by reading it back.
    #[inline]
    pub fn write(self, number: f64, bytes: &mut [u8]) {
        let mut put = |encoded: &[u8]| bytes[..encoded.len()].copy_from_slice(encoded);
        match self {
            Self::Bits { lowest, count } => bytes[0] |= (number as u8 & ((1 << count) - 1)) << lowest,
            Self::U8 => put(&[number as u8]),
            Self::I8 => put(&(number as i8).to_le_bytes()),
            Self::U16 => put(&(number as u16).to_le_bytes()),
            Self::I16 => put(&(number as i16).to_le_bytes()),
            Self::U32 => put(&(number as u32).to_le_bytes()),
            Self::I32 => put(&(number as i32).to_le_bytes()),
            Self::U64 => put(&(number as u64).to_le_bytes()),
            Self::I64 => put(&(number as i64).to_le_bytes()),
            Self::F32 => put(&(number as f32).to_le_bytes()),
            Self::F64 => put(&number.to_le_bytes()),
        }
    }

    pub fn holds(self, number: f64) -> bool {
        let mut bytes = [0; 8];
        self.write(number, &mut bytes);
        self.read(&bytes) == number
    }

    /// The eight-byte type in which a descriptor stores the "no data" value for a field of this encoding.
    fn widened(self) -> Self {
        match self {
            Self::Bits { .. } | Self::U8 | Self::U16 | Self::U32 | Self::U64 => Self::U64,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Self::I64,
            Self::F32 | Self::F64 => Self::F64,
        }
    }

    /// Reads a number from the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Bits { lowest, count } => ((bytes[0] >> lowest) & ((1 << count) - 1)).into(),
            Self::U8 => bytes[0].into(),
            Self::I8 => (bytes[0] as i8).into(),
            Self::U16 => u16::from_le_bytes(first(bytes)).into(),
            Self::I16 => i16::from_le_bytes(first(bytes)).into(),
            Self::U32 => u32::from_le_bytes(first(bytes)).into(),
            Self::I32 => i32::from_le_bytes(first(bytes)).into(),
            Self::U64 => u64::from_le_bytes(first(bytes)) as f64,
            Self::I64 => i64::from_le_bytes(first(bytes)) as f64,
            Self::F32 => f32::from_le_bytes(first(bytes)).into(),
            Self::F64 => f64::from_le_bytes(first(bytes)),
        }
    }
}

#[inline]
pub(super) fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}

pub(super) struct Field {
    pub offset: usize,
    pub encoding: Encoding,
    /// The stored number that means that a point has no value.
    pub no_data: Option<f64>,
    pub column: Column,
}

impl Field {
    pub fn new(name: impl Into<String>, offset: usize, encoding: Encoding) -> Self {
        Self {
            offset,
            encoding,
            no_data: None,
            column: Column::new(name),
        }
    }
}

pub(super) struct Fields {
    pub values: Vec<Field>,
    /// Flag bits that are not shown as point values. They are kept only so that they can be saved again.
    pub flags: Vec<Field>,
    /// The red, green and blue fields. Empty if the point format has no colour.
    pub colors: Vec<Field>,
    /// The size of a record of this format, without extra bytes.
    pub size: usize,
    /// How many extra bytes each record has after the first `size` bytes.
    pub extra_size: usize,
    /// Whether records hold data that is not read: a wave packet, or extra bytes that are not described as numbers.
    pub has_unread_bytes: bool,
}

impl Fields {
    /// The fields of a point format.
    pub fn of_format(number: u8) -> Parsed<Self> {
        let format = las::point::Format::new(number)
            .map_err(|_| Fault::from(format!("its point format {number} is unknown")))?;
        let mut fields = if format.is_extended { extended() } else { legacy() };
        let mut offset = fields.size;
        let mut next = |name: &str, encoding: Encoding| {
            offset += encoding.size();
            Field::new(name, offset - encoding.size(), encoding)
        };
        if format.has_gps_time {
            fields.values.push(next("gps_time", Encoding::F64));
        }
        if format.has_color {
            fields
                .colors
                .extend(["red", "green", "blue"].map(|name| next(name, Encoding::U16)));
        }
        if format.has_nir {
            fields.values.push(next("nir", Encoding::U16));
        }
        fields.size = format.len().into();
        fields.has_unread_bytes = format.has_waveform;
        Ok(fields)
    }

    /// The fields of a file: those of its format, and the extra ones that it describes.
    pub fn of(header: &Header) -> Parsed<Self> {
        let mut fields = Self::of_format(header.format)?;
        let Some(extra_size) = header.record_size.checked_sub(fields.size) else {
            fail!("its records are too short for point format {}", header.format);
        };
        let extras = extra_fields(header, fields.size);
        fields.extra_size = extra_size;
        fields.has_unread_bytes |= extras.iter().map(|field| field.encoding.size()).sum::<usize>() < extra_size;
        fields.values.extend(extras);
        Ok(fields)
    }

    fn new(values: Vec<Field>, flags: Vec<Field>, size: usize) -> Self {
        Self {
            values,
            flags,
            colors: Vec::new(),
            size,
            extra_size: 0,
            has_unread_bytes: false,
        }
    }
}

fn bits(lowest: u8, count: u8) -> Encoding {
    Encoding::Bits { lowest, count }
}

/// The fields that formats 0 to 5 share.
fn legacy() -> Fields {
    let values = vec![
        Field::new("intensity", 12, Encoding::U16),
        Field::new("classification", 15, bits(0, 5)),
        Field::new("return_number", 14, bits(0, 3)),
        Field::new("number_of_returns", 14, bits(3, 3)),
        Field::new("withheld", 15, bits(7, 1)),
        Field::new("scan_angle", 16, Encoding::I8),
        Field::new("user_data", 17, Encoding::U8),
        Field::new("point_source_id", 18, Encoding::U16),
    ];
    let flags = vec![
        Field::new("scan_direction_and_edge", 14, bits(6, 2)),
        Field::new("synthetic_and_key_point", 15, bits(5, 2)),
    ];
    Fields::new(values, flags, 20)
}

/// The fields that formats 6 to 10 share.
fn extended() -> Fields {
    let mut scan_angle = Field::new("scan_angle", 18, Encoding::I16);
    scan_angle.column.scale = SCAN_ANGLE_STEP;
    let values = vec![
        Field::new("intensity", 12, Encoding::U16),
        Field::new("classification", 16, Encoding::U8),
        Field::new("return_number", 14, bits(0, 4)),
        Field::new("number_of_returns", 14, bits(4, 4)),
        Field::new("withheld", 15, bits(2, 1)),
        scan_angle,
        Field::new("user_data", 17, Encoding::U8),
        Field::new("point_source_id", 20, Encoding::U16),
    ];
    let flags = vec![
        Field::new("scan_direction_and_edge", 15, bits(6, 2)),
        Field::new("synthetic_and_key_point", 15, bits(0, 2)),
        Field::new("overlap_and_channel", 15, bits(3, 3)),
    ];
    Fields::new(values, flags, 22)
}

/// The extra-bytes fields that the file describes as single numbers. `offset` is where a point's extra bytes begin. If
/// several VLRs hold descriptors, each continues where the previous one ended.
fn extra_fields(header: &Header, mut offset: usize) -> Vec<Field> {
    let mut fields = Vec::new();
    let records = header
        .records
        .iter()
        .filter(|record| record.user == SPECIFICATION.as_bytes() && record.id == EXTRA_BYTES);
    for descriptor in records.flat_map(|record| record.data.as_chunks::<DESCRIPTOR_SIZE>().0) {
        let [_, _, code, options] = first(descriptor);
        // Type code 0 means `options` untyped bytes. Codes above 10 mean pairs and triples. All of these are skipped.
        let Some(kind) = usize::from(code).checked_sub(1) else {
            offset += usize::from(options);
            continue;
        };
        let encoding = Encoding::EXTRA[kind % Encoding::EXTRA.len()];
        let count = 1 + kind / Encoding::EXTRA.len();
        if count == 1 && offset + encoding.size() <= header.record_size {
            let name = text::name(until_zero(&descriptor[DESCRIPTOR_NAME]));
            let mut field = Field::new(name, offset, encoding);
            if options & HAS_NO_DATA != 0 {
                let no_data = encoding.widened().read(&descriptor[DESCRIPTOR_NO_DATA..]);
                field.no_data = Some(if encoding == Encoding::F32 {
                    f64::from(no_data as f32)
                } else {
                    no_data
                });
            }
            if options & HAS_SCALE != 0 {
                field.column.scale = Encoding::F64.read(&descriptor[DESCRIPTOR_SCALE..]);
            }
            if options & HAS_OFFSET != 0 {
                field.column.offset = Encoding::F64.read(&descriptor[DESCRIPTOR_OFFSET..]);
            }
            fields.push(field);
        }
        offset += count * encoding.size();
    }
    fields
}
