//! What lies where in a point's record, after its three coordinates. Formats 0 to 5 share one beginning, and 6 to 10
//! another. A time, a colour, infrared, a wave packet and "extra bytes" may follow.

use super::header::{Header, until_zero};
use crate::formats::{Fault, Parsed, fail, text};
use crate::scene::Column;

const EXTRA_BYTES: u16 = 4;
/// Of the description of one extra field: its size, and where its parts lie.
const DESCRIPTOR_SIZE: usize = 192;
const DESCRIPTOR_NAME: std::ops::Range<usize> = 4..36;
const DESCRIPTOR_SCALE: usize = 112;
const DESCRIPTOR_OFFSET: usize = 136;
/// In a descriptor's options.
const HAS_SCALE: u8 = 1 << 3;
const HAS_OFFSET: u8 = 1 << 4;
/// In degrees, in formats 6 to 10.
const SCAN_ANGLE_STEP: f64 = 0.006;

#[derive(Debug, Clone, Copy)]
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
    /// In the order of the specification's codes for extra bytes, from 1.
    const EXTRA: [Self; 10] = [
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

    fn size(self) -> usize {
        match self {
            Self::Bits { .. } | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// From the start of the bytes.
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
    pub column: Column,
}

impl Field {
    fn new(name: impl Into<String>, offset: usize, encoding: Encoding) -> Self {
        Self {
            offset,
            encoding,
            column: Column::new(name),
        }
    }
}

pub(super) struct Fields {
    pub values: Vec<Field>,
    /// Red, green and blue, or none.
    pub colors: Vec<Field>,
    /// How many bytes a record has beyond its format's own.
    pub extra_size: usize,
}

impl Fields {
    pub fn of(header: &Header) -> Parsed<Self> {
        let format = las::point::Format::new(header.format)
            .map_err(|_| Fault::from(format!("its point format {} is unknown", header.format)))?;
        let Some(extra_size) = header.record_size.checked_sub(format.len().into()) else {
            fail!("its records are too short for point format {}", header.format);
        };
        let (mut values, mut offset) = if format.is_extended { extended() } else { legacy() };
        let mut next = |name: &str, encoding: Encoding| {
            offset += encoding.size();
            Field::new(name, offset - encoding.size(), encoding)
        };
        let mut colors = Vec::new();
        if format.has_gps_time {
            values.push(next("gps_time", Encoding::F64));
        }
        if format.has_color {
            colors.extend(["red", "green", "blue"].map(|name| next(name, Encoding::U16)));
        }
        if format.has_nir {
            values.push(next("nir", Encoding::U16));
        }
        values.extend(extra_fields(header, format.len().into()));
        Ok(Self {
            values,
            colors,
            extra_size,
        })
    }
}

fn bits(lowest: u8, count: u8) -> Encoding {
    Encoding::Bits { lowest, count }
}

/// The fields that formats 0 to 5 share, and where they end.
fn legacy() -> (Vec<Field>, usize) {
    let fields = vec![
        Field::new("intensity", 12, Encoding::U16),
        Field::new("classification", 15, bits(0, 5)),
        Field::new("return_number", 14, bits(0, 3)),
        Field::new("number_of_returns", 14, bits(3, 3)),
        Field::new("withheld", 15, bits(7, 1)),
        Field::new("scan_angle", 16, Encoding::I8),
        Field::new("user_data", 17, Encoding::U8),
        Field::new("point_source_id", 18, Encoding::U16),
    ];
    (fields, 20)
}

/// The same for formats 6 to 10.
fn extended() -> (Vec<Field>, usize) {
    let mut scan_angle = Field::new("scan_angle", 18, Encoding::I16);
    scan_angle.column.scale = SCAN_ANGLE_STEP;
    let fields = vec![
        Field::new("intensity", 12, Encoding::U16),
        Field::new("classification", 16, Encoding::U8),
        Field::new("return_number", 14, bits(0, 4)),
        Field::new("number_of_returns", 14, bits(4, 4)),
        Field::new("withheld", 15, bits(2, 1)),
        scan_angle,
        Field::new("user_data", 17, Encoding::U8),
        Field::new("point_source_id", 20, Encoding::U16),
    ];
    (fields, 22)
}

/// The single numbers among the extra bytes that the file describes.
fn extra_fields(header: &Header, mut offset: usize) -> Vec<Field> {
    let mut fields = Vec::new();
    let descriptors = header.record("LASF_Spec", EXTRA_BYTES).unwrap_or_default();
    for descriptor in descriptors.as_chunks::<DESCRIPTOR_SIZE>().0 {
        let [_, _, code, options] = first(descriptor);
        // Code 0 is for so many plain bytes, and those above 10 are for pairs and triples.
        let Some(kind) = usize::from(code).checked_sub(1) else {
            offset += usize::from(options);
            continue;
        };
        let encoding = Encoding::EXTRA[kind % Encoding::EXTRA.len()];
        let count = 1 + kind / Encoding::EXTRA.len();
        if count == 1 && offset + encoding.size() <= header.record_size {
            let name = text::name(until_zero(&descriptor[DESCRIPTOR_NAME]));
            let mut field = Field::new(name, offset, encoding);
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
