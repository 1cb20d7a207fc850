//! A LAS file's coordinate system, which is a WKT record or a directory of GeoTIFF keys.

use super::header::{Header, until_zero};
use crate::formats::wkt::{self, Units};
use crate::scene::Unit;

pub(super) const PROJECTION: &str = "LASF_Projection";
pub(super) const WKT: u16 = 2112;
const GEO_KEYS: u16 = 34_735;

// GeoTIFF's keys.
const MODEL_TYPE: u16 = 1024;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
/// The value of `MODEL_TYPE` for coordinates that are longitude and latitude.
const GEOGRAPHIC: u16 = 2;

pub(super) struct CoordinateSystem {
    pub units: Units,
    /// The WKT text. `None` if the file has none, or if its GeoTIFF keys take precedence.
    pub wkt: Option<String>,
}

impl CoordinateSystem {
    /// Reads the coordinate system. If a file has both WKT and GeoTIFF keys, the header's WKT bit chooses between them.
    pub fn of(header: &Header) -> Self {
        let keys = header.record(PROJECTION, GEO_KEYS);
        let wkt = header
            .record(PROJECTION, WKT)
            .filter(|_| header.uses_wkt || keys.is_none());
        let wkt = wkt.map(|text| String::from_utf8_lossy(until_zero(text)).into_owned());
        let units = match &wkt {
            Some(text) => wkt::units(text),
            None => units_in_geo_keys(keys.unwrap_or_default()),
        };
        Self { units, wkt }
    }
}

/// Reads the units from a GeoTIFF key directory. Each key is four `u16`s: its id, where its value is stored, a count,
/// and the value. The values are EPSG codes.
fn units_in_geo_keys(keys: &[u8]) -> Units {
    let word = |key: &[u8; 8], index: usize| u16::from_le_bytes([key[2 * index], key[2 * index + 1]]);
    let value = |id: u16| {
        keys.as_chunks()
            .0
            .iter()
            .find(|key| word(key, 0) == id)
            .map(|key| word(key, 3))
    };
    let unit = |id: u16| match value(id)? {
        9001 => Some(Unit::METER),
        9002 => Some(Unit::FOOT),
        9003 => Some(Unit::SURVEY_FOOT),
        _ => None,
    };
    // A file may name a system and leave out its unit. These codes are the UTM zones on ETRS89, NAD83 and WGS 84, which
    // are all in metres.
    let of_grid = match value(PROJECTED_SYSTEM) {
        Some(25828..=25838 | 26901..=26923 | 6330..=6348 | 32601..=32660 | 32701..=32760) => Some(Unit::METER),
        _ => None,
    };
    // These codes are the NAVD88 height system in each of its three units.
    let of_heights = match value(VERTICAL_SYSTEM) {
        Some(5703) => Some(Unit::METER),
        Some(8228) => Some(Unit::FOOT),
        Some(6360) => Some(Unit::SURVEY_FOOT),
        _ => None,
    };
    let is_geographic = value(MODEL_TYPE) == Some(GEOGRAPHIC);
    Units {
        horizontal: if is_geographic {
            Some(Unit::DEGREE)
        } else {
            unit(LINEAR_UNIT).or(of_grid)
        },
        vertical: unit(VERTICAL_UNIT).or(of_heights),
    }
}
