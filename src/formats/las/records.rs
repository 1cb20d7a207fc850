//! From a scene's points to LAS records: the grid of their coordinates, the point format, and a field for each value.

use glam::DVec3;

use super::fields::{DESCRIPTOR_NAME, DESCRIPTOR_NO_DATA, DESCRIPTOR_SIZE, Encoding, Field, Fields, HAS_NO_DATA};
use crate::formats::writing::cloud::{Clouds, Point, Value};
use crate::formats::{Parsed, fail};
use crate::geometry::Bounds;
use crate::scene::Positions;

/// The "no data" marker that an extra-bytes field holds for a point that lacks the value.
const NO_DATA: f64 = f64::MIN;
/// The finest step that is tried, as a power of ten.
const FINEST_EXPONENT: i32 = -15;

/// LAS stores a coordinate as a whole number of steps from an origin.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub step: DVec3,
    pub origin: DVec3,
}

impl Grid {
    /// Chooses the grid to write. That is the first scan's own grid if all points lie on it, or else the coarsest
    /// power-of-ten grid that they lie on. Failing both, it is the finest power-of-ten grid whose 32-bit range covers
    /// all points, and the rounding is reported in `clouds.lost`.
    pub fn for_points(clouds: &mut Clouds, bounds: &Bounds) -> Self {
        let own = clouds.list.iter().find_map(|cloud| match cloud.positions() {
            Positions::Stepped(stepped) => Some(Self {
                step: stepped.step,
                origin: cloud.file_from_local.transform_point3(stepped.origin),
            }),
            Positions::Single(_) | Positions::Double(_) => None,
        });
        let reach = (bounds.size().max_element() / 2.0 + 1.0) / f64::from(i32::MAX);
        let finest = (reach.log10().ceil() as i32).max(FINEST_EXPONENT);
        let decimal = |exponent: i32| Self {
            step: DVec3::splat(10f64.powi(exponent)),
            origin: bounds.center().round(),
        };
        let mut candidates = own.into_iter().chain((finest..=finest.max(-2)).rev().map(decimal));
        if let Some(grid) =
            candidates.find(|grid| clouds.points().all(|point| grid.rounding(point) <= point.precision()))
        {
            return grid;
        }
        let grid = decimal(finest);
        let rounding = clouds.points().map(|point| grid.rounding(point)).fold(0.0, f64::max);
        clouds
            .lost
            .insert(format!("LAS's 32-bit steps round the points by up to {rounding:.1e}"));
        grid
    }

    fn steps(&self, position: DVec3) -> [i32; 3] {
        ((position - self.origin) / self.step).round().as_ivec3().into()
    }

    /// The grid point nearest to a position.
    pub fn nearest(&self, position: DVec3) -> DVec3 {
        DVec3::from(self.steps(position).map(f64::from)) * self.step + self.origin
    }

    fn rounding(&self, point: Point) -> f64 {
        (self.nearest(point.position()) - point.position()).abs().max_element()
    }
}

/// Which point formats may be used: legacy (0 to 5) or extended (6 to 10). A coordinate system that is given as GeoTIFF
/// keys needs a legacy format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Legacy,
    Extended,
}

/// The layout of the point records that are written.
pub(super) struct Layout<'a> {
    pub format: u8,
    pub record_size: usize,
    pub extra_size: usize,
    /// The payload of the record that describes the extra bytes.
    pub descriptors: Vec<u8>,
    fields: Vec<(Field, Value<'a>)>,
    /// The red, green and blue fields, each with its original 16-bit values if they came from a LAS file.
    colors: Vec<(Field, Option<Value<'a>>)>,
}

impl<'a> Layout<'a> {
    pub fn new(clouds: &mut Clouds<'a>, family: Family) -> Parsed<Self> {
        let mut values = clouds.values();
        clouds.drop_texts(&mut values, "LAS");
        let mut las_fields = clouds.las_fields();
        let has = |name: &str| values.iter().any(|value| value.name == name);
        let format = match (family, clouds.has_colors()) {
            (Family::Legacy, has_colors) => u8::from(has("gps_time")) + 2 * u8::from(has_colors),
            (Family::Extended, _) if has("nir") => 8,
            (Family::Extended, has_colors) => 6 + u8::from(has_colors),
        };
        let standard = Fields::of_format(format)?;

        let mut fields = Vec::new();
        for field in standard.values {
            let fits = |value: &Value| clouds.points().all(|point| field.holds(point.number(value)));
            if let Some(place) = values
                .iter()
                .position(|value| value.name == field.column.name && fits(value))
            {
                fields.push((field, values.remove(place)));
            }
        }
        let mut take_las_field = |field: &Field| {
            las_fields
                .extract_if(.., |value| value.name == field.column.name)
                .next()
        };
        for field in standard.flags {
            fields.extend(take_las_field(&field).map(|value| (field, value)));
        }
        let colors = standard.colors.into_iter().filter(|_| clouds.has_colors());
        let colors = colors.map(|field| {
            let value = take_las_field(&field);
            (field, value)
        });
        let mut layout = Self {
            format,
            record_size: standard.size,
            extra_size: 0,
            descriptors: Vec::new(),
            fields,
            colors: colors.collect(),
        };
        for value in values {
            layout.add_extra_field(clouds, value)?;
        }
        Ok(layout)
    }

    /// Adds extra bytes for a value, in the narrowest type that holds it exactly.
    fn add_extra_field(&mut self, clouds: &mut Clouds, value: Value<'a>) -> Parsed<()> {
        let holds_all = |encoding: &Encoding| clouds.points().all(|point| encoding.holds(point.number(&value)));
        let narrow = [Encoding::U8, Encoding::U16, Encoding::I16, Encoding::I32, Encoding::F32];
        let encoding = narrow.into_iter().find(holds_all).unwrap_or(Encoding::F64);

        let is_standard = Fields::of_format(self.format)?
            .values
            .iter()
            .any(|field| field.column.name == value.name);
        let mut name = if is_standard {
            format!("own {}", value.name)
        } else {
            value.name.into()
        };
        name.truncate(name.floor_char_boundary(DESCRIPTOR_NAME.len()));
        let is_taken = |descriptor: &[u8]| {
            let mut taken = descriptor[DESCRIPTOR_NAME].split(|&byte| byte == 0);
            taken.next() == Some(name.as_bytes())
        };
        if self.descriptors.chunks_exact(DESCRIPTOR_SIZE).any(is_taken) {
            fail!("LAS keeps only the start of a value's name, and two of the values begin with {name:?}");
        }
        if name != value.name {
            clouds.lost.insert(format!(
                "the value {:?} does not fit LAS under its name, and is called {name:?}",
                value.name
            ));
        }

        let mut field = Field::new(&name, self.record_size, encoding);
        let mut descriptor = [0; DESCRIPTOR_SIZE];
        descriptor[2] = 1 + Encoding::EXTRA.iter().take_while(|&&other| other != encoding).count() as u8;
        descriptor[DESCRIPTOR_NAME][..name.len()].copy_from_slice(name.as_bytes());
        if encoding == Encoding::F64 {
            field.no_data = Some(NO_DATA);
            descriptor[3] = HAS_NO_DATA;
            encoding.write(NO_DATA, &mut descriptor[DESCRIPTOR_NO_DATA..]);
        }
        self.descriptors.extend(descriptor);
        if self.descriptors.len() > u16::MAX.into() {
            fail!("its points have more values than LAS can describe");
        }
        self.record_size += encoding.size();
        self.extra_size += encoding.size();
        self.fields.push((field, value));
        Ok(())
    }

    pub fn records(&self, clouds: &Clouds, grid: &Grid) -> Vec<u8> {
        /// Scales an 8-bit colour channel to 16 bits: 255 × 257 = 65,535.
        const WIDEN: f64 = 257.0;
        let mut records = vec![0; clouds.len() * self.record_size];
        for (record, point) in records.chunks_exact_mut(self.record_size).zip(clouds.points()) {
            record[..12].copy_from_slice(grid.steps(point.position()).map(i32::to_le_bytes).as_flattened());
            for (field, value) in &self.fields {
                field.write(point.number(value), record);
            }
            for ((field, value), byte) in self.colors.iter().zip(point.color()) {
                let own = value
                    .as_ref()
                    .map(|value| point.number(value))
                    .filter(|number| !number.is_nan());
                field.write(own.unwrap_or(f64::from(byte) * WIDEN), record);
            }
        }
        records
    }
}

impl Field {
    /// The number to store for a value. A missing value (NaN) is stored as the "no data" marker, or as 0 in a standard
    /// field, which has no such marker.
    fn stored(&self, number: f64) -> f64 {
        if number.is_nan() {
            self.no_data.unwrap_or(0.0)
        } else if self.column.scale == 1.0 {
            number
        } else {
            (number / self.column.scale).round()
        }
    }

    fn holds(&self, number: f64) -> bool {
        self.encoding.holds(self.stored(number))
    }

    fn write(&self, number: f64, record: &mut [u8]) {
        self.encoding.write(self.stored(number), &mut record[self.offset..]);
    }
}
