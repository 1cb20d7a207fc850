//! What a scene's coordinates mean: their unit, and which axis is up.
//!
//! Coordinates are converted only at a scene's borders: when a file joins it, and when it is exported.

use glam::{DAffine3, DMat3, DVec3};

use crate::error::{Result, ensure};

/// A unit of coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Unit {
    pub name: &'static str,
    pub symbol: &'static str,
    /// The unit's length in ångströms. That is a whole number for all but the US survey foot, so that conversions are
    /// exact: an inch is exactly 25.4 millimetres.
    angstroms: f64,
}

impl Unit {
    pub const ANGSTROM: Self = Self::new("angstrom", "Å", 1.0);
    pub const NANOMETER: Self = Self::new("nanometer", "nm", 10.0);
    pub const MICRON: Self = Self::new("micron", "µm", 1e4);
    pub const MILLIMETER: Self = Self::new("millimeter", "mm", 1e7);
    pub const CENTIMETER: Self = Self::new("centimeter", "cm", 1e8);
    pub const METER: Self = Self::new("meter", "m", 1e10);
    pub const KILOMETER: Self = Self::new("kilometer", "km", 1e13);
    pub const INCH: Self = Self::new("inch", "in", 2.54e8);
    pub const FOOT: Self = Self::new("foot", "ft", 3.048e9);
    pub const SURVEY_FOOT: Self = Self::new("US survey foot", "ftUS", 1200e10 / 3937.0);
    /// A degree of longitude or latitude. This is not a length, and can't be converted to one.
    pub const DEGREE: Self = Self::new("degree", "°", 0.0);

    /// The units of length.
    pub const LENGTHS: [Self; 10] = [
        Self::ANGSTROM,
        Self::NANOMETER,
        Self::MICRON,
        Self::MILLIMETER,
        Self::CENTIMETER,
        Self::METER,
        Self::KILOMETER,
        Self::INCH,
        Self::FOOT,
        Self::SURVEY_FOOT,
    ];

    const fn new(name: &'static str, symbol: &'static str, angstroms: f64) -> Self {
        Self {
            name,
            symbol,
            angstroms,
        }
    }

    /// Finds a unit of length by its name or symbol. Accepts any case, both "meter" and "metre", and plural names.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.to_lowercase().replace("metre", "meter");
        let singular = match word.as_str() {
            "feet" => "foot",
            "inches" => "inch",
            "um" => "µm",
            other => other.strip_suffix('s').unwrap_or(other),
        };
        let is_it = |unit: &Self| {
            let names = [unit.name, unit.symbol].map(str::to_lowercase);
            names.contains(&word) || names[0] == singular || (names[1] == singular && !word.ends_with('s'))
        };
        Self::LENGTHS.into_iter().find(is_it)
    }

    /// The factor that converts from this unit to `other`, such as 25.4 from inches to millimetres.
    pub fn in_terms_of(self, other: Self) -> f64 {
        self.angstroms / other.angstroms
    }
}

/// The axis that points to the sky.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Up {
    Y,
    Z,
}

impl Up {
    pub fn axis(self) -> DVec3 {
        match self {
            Self::Y => DVec3::Y,
            Self::Z => DVec3::Z,
        }
    }
}

/// The unit and the up axis of a file or a scene, as far as they are known.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Space {
    pub unit: Option<Unit>,
    /// The unit of z, where that differs from the unit of x and y, as in some scans.
    pub height_unit: Option<Unit>,
    /// The unit to assume for a file that states none, when it is combined with a file that does. For STL it is
    /// millimetres.
    pub customary_unit: Option<Unit>,
    pub up: Option<Up>,
}

impl Space {
    pub const GLTF: Self = Self::new(Some(Unit::METER), Some(Up::Y));
    /// The space that a 3D printing slicer assumes for an STL file.
    pub const SLICER: Self = Self::new(Some(Unit::MILLIMETER), Some(Up::Z));

    pub const fn new(unit: Option<Unit>, up: Option<Up>) -> Self {
        Self {
            unit,
            height_unit: None,
            customary_unit: None,
            up,
        }
    }

    /// The space of a survey, which has z up and may give heights in a unit of their own.
    pub fn of_survey(unit: Option<Unit>, height_unit: Option<Unit>) -> Self {
        Self {
            height_unit: height_unit.filter(|&height| unit.is_some_and(|unit| unit != height)),
            ..Self::new(unit, Some(Up::Z))
        }
    }

    /// Returns this space with Z as its up axis, and its units unchanged.
    pub fn with_z_up(self) -> Self {
        Self {
            up: Some(Up::Z),
            ..self
        }
    }

    pub fn has_units_of(self, other: Self) -> bool {
        self.units_by_axis() == other.units_by_axis()
    }

    /// The unit and up axis that all these spaces agree on. A space that leaves one unstated agrees with any value for
    /// it.
    pub fn common_to(spaces: &[Self]) -> Self {
        let units = agreed(spaces.iter().filter_map(|space| Some((space.unit?, space.height_unit))));
        Self {
            unit: units.map(|(unit, _)| unit),
            height_unit: units.and_then(|(_, height_unit)| height_unit),
            customary_unit: agreed(spaces.iter().filter_map(|space| space.customary_unit)),
            up: agreed(spaces.iter().filter_map(|space| space.up)),
        }
    }

    /// The space of a scene after a file is added to it. The scene keeps its unit and up axis where it has them, and
    /// otherwise takes the file's.
    ///
    /// # Errors
    /// If the file would have to be stretched to fit, because the scene's heights are in another unit than its x and y.
    pub fn joined_by(self, file: Self) -> Result<Self> {
        let mut joined = self;
        if self.unit.is_none() && file.unit.is_some() {
            joined.unit = self.customary_unit.or(file.unit);
        }
        joined.customary_unit = self.customary_unit.or(file.customary_unit);
        joined.up = self.up.or(file.up);
        if let (Some(unit), Some(height_unit), Some(files_unit)) =
            (self.unit, self.height_unit, file.unit.or(file.customary_unit))
        {
            ensure!(
                (unit, Some(height_unit)) == (files_unit, file.height_unit),
                "the scene has x and y in {} and heights in {}, which would stretch this file: \
                 open this file first, and add the scan to it",
                unit.name,
                height_unit.name
            );
        }
        Ok(joined)
    }

    /// The transform from this space to `target`. The unit and the up axis are each converted only if both spaces state
    /// it.
    ///
    /// # Errors
    /// If it would have to convert between degrees and a unit of length.
    pub fn transform_to(self, target: Self) -> Result<DAffine3> {
        // A quarter turn about X, written out so that it is exact.
        let z_up_from_y_up = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
        let rotation = match (self.up, target.up) {
            (Some(Up::Y), Some(Up::Z)) => z_up_from_y_up,
            (Some(Up::Z), Some(Up::Y)) => z_up_from_y_up.transpose(),
            _ => DMat3::IDENTITY,
        };
        let (Some(from), Some(to)) = (self.units_by_axis(), target.units_by_axis()) else {
            return Ok(DAffine3::from_mat3(rotation));
        };
        if from == to {
            return Ok(DAffine3::from_mat3(rotation));
        }
        ensure!(
            !from.contains(&Unit::DEGREE) && !to.contains(&Unit::DEGREE),
            "{IN_DEGREES}"
        );
        let column = |axis: usize| rotation.col(axis) * DVec3::from(to.map(|unit| from[axis].in_terms_of(unit)));
        Ok(DAffine3::from_mat3(DMat3::from_cols(column(0), column(1), column(2))))
    }

    /// The scale factor for each axis that converts a difference of coordinates to the unit of x.
    ///
    /// # Errors
    /// If x and y are degrees.
    pub fn length_factors(self) -> Result<DVec3> {
        let Some(units) = self.units_by_axis() else {
            return Ok(DVec3::ONE);
        };
        ensure!(!units.contains(&Unit::DEGREE), "{IN_DEGREES}");
        Ok(DVec3::from(units.map(|unit| unit.in_terms_of(units[0]))))
    }

    fn units_by_axis(self) -> Option<[Unit; 3]> {
        let unit = self.unit?;
        Some([unit, unit, self.height_unit.unwrap_or(unit)])
    }
}

const IN_DEGREES: &str = "the scan's x and y are longitude and latitude, and a degree is no unit of length: \
                          project it onto a grid first, as with PDAL's filters.reprojection";

/// The value that all of `values` share, or `None` if they differ or there are none.
fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}
