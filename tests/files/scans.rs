//! LAS and LAZ, as the las crate writes them.

use std::io::Cursor;

use las::point::{Classification, Format};
use las::{Builder, Color, Point, Transform, Vector, Vlr, Writer};
use truepick::{Between, Camera, Gauge, PointValue, Reading, Scene};

use super::folder::{Folder, assert_refused};

const ORIGIN: [f64; 3] = [512_000.0, 5_400_000.0, 0.0];

/// Point k lies 1.001 k east of the origin, with an intensity of k.
pub fn scan(minor: u8, format: u8, is_compressed: bool, count: u16) -> Vec<u8> {
    let mut builder = Builder::from((1, minor));
    builder.point_format = Format::new(format).unwrap();
    builder.point_format.is_compressed = is_compressed;
    let [x, y, z] = ORIGIN.map(|offset| Transform { scale: 0.001, offset });
    builder.transforms = Vector { x, y, z };
    builder.vlrs.push(Vlr {
        user_id: "LASF_Projection".into(),
        record_id: 34_735,
        description: String::new(),
        data: [1, 1, 0, 1, 3076, 0, 1, 9002].map(u16::to_le_bytes).concat(),
    });
    let format = builder.point_format;
    let mut writer = Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for index in 0..count {
        let point = Point {
            x: ORIGIN[0] + 1.001 * f64::from(index),
            y: ORIGIN[1],
            z: 3.003,
            intensity: index,
            classification: Classification::Building,
            gps_time: format.has_gps_time.then_some(0.1),
            color: format.has_color.then_some(Color::new(60_000, 0, index)),
            nir: format.has_nir.then_some(7),
            ..Point::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

#[test]
fn a_point_keeps_its_millimetres_its_index_and_its_values() {
    // The last has two chunks.
    for (minor, format, count) in [
        (0, 0, 9),
        (1, 1, 9),
        (2, 2, 9),
        (3, 3, 9),
        (4, 6, 9),
        (4, 8, 9),
        (4, 7, 60_000),
    ] {
        for (name, is_compressed) in [("a.las", false), ("a.laz", true)] {
            let scene = Folder::new().open(name, scan(minor, format, is_compressed, count));
            let last = count - 1;
            let point = [ORIGIN[0] + 1.001 * f64::from(last), ORIGIN[1], 3.003];
            let view = Camera::new([point[0], point[1], 4.0], point).view([9, 9]).unwrap();
            let hit = scene.cast(&view, [4, 4]).unwrap().unwrap();
            assert!(hit.point.distance(point.into()) < 1e-9);
            assert_eq!(hit.primitive, Some(last.into()));

            let values = scene.point_values(hit.object, last.into());
            assert!(values.contains(&("intensity", PointValue::Number(last.into()))));
            assert!(values.contains(&("classification", PointValue::Number(6.0))));
            assert_eq!(
                values.contains(&("gps_time", PointValue::Number(0.1))),
                ![0, 2].contains(&format)
            );
            assert_eq!((scene.unit(), scene.warnings()), (Some("foot"), &[][..]));
        }
    }
}

#[test]
fn a_scan_that_is_cut_short_or_overcounted_is_refused() {
    for (name, is_compressed) in [("a.las", false), ("a.laz", true)] {
        let mut bytes = scan(2, 1, is_compressed, 900);
        assert_refused(name, &bytes[..bytes.len() - 40], "cut short", None);
        bytes[107..111].copy_from_slice(&40_000_000u32.to_le_bytes());
        assert_refused(name, &bytes, "cut short", None);
    }
}

#[test]
fn a_code_that_lies_outside_its_interval_is_refused_before_it_is_decoded() {
    let mut bytes = scan(2, 1, true, 900);
    let points = u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize;
    // After the table's offset and one plain record.
    bytes[points + 8 + 28..][..4].fill(u8::MAX);
    assert_refused("a.laz", &bytes, "one of its chunks is broken", None);
}

pub fn record(user: &str, id: u16, data: impl Into<Vec<u8>>) -> Vlr {
    Vlr {
        user_id: user.into(),
        record_id: id,
        description: String::new(),
        data: data.into(),
    }
}

/// GeoTIFF keys, each an id and a value.
fn geo_keys(keys: &[(u16, u16)]) -> Vlr {
    let mut words = vec![1, 1, 0, keys.len() as u16];
    words.extend(keys.iter().flat_map(|&(id, value)| [id, 0, 1, value]));
    record("LASF_Projection", 34_735, bytemuck::cast_slice(&words))
}

/// A LAS 1.4 with a point at the origin and one at (3, 0, 10), which have these extra bytes.
pub fn two_points(records: Vec<Vlr>, uses_wkt: bool, extra_bytes: [&[u8]; 2]) -> Vec<u8> {
    let mut builder = Builder::from((1, 4));
    builder.point_format.extra_bytes = extra_bytes[0].len() as u16;
    builder.vlrs = records;
    builder.has_wkt_crs = uses_wkt;
    let mut writer = Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for ((x, z), extra_bytes) in [(0.0, 0.0), (3.0, 10.0)].into_iter().zip(extra_bytes) {
        let point = Point {
            x,
            z,
            extra_bytes: extra_bytes.into(),
            ..Point::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

fn distance_of_the_two(scene: &Scene) -> truepick::Result<f64> {
    let mut marks = Vec::new();
    for [x, z] in [[0.0, 0.0], [3.0, 10.0]] {
        let view = Camera::new([x, 0.0, z + 1.0], [x, 0.0, z]).view([9, 9])?;
        marks.push(Gauge::default().mark_hit(scene, &scene.cast(&view, [4, 4])?.unwrap())?);
    }
    Ok(Reading::of(scene, &marks, Between::Points)?.distance.unwrap())
}

#[test]
fn heights_in_feet_over_a_grid_in_metres_are_measured_in_metres() {
    let keys = geo_keys(&[(3076, 9001), (4099, 9002)]);
    let scene = Folder::new().open("a.las", two_points(vec![keys], false, [&[]; 2]));
    assert_eq!((scene.unit(), scene.height_unit()), (Some("meter"), Some("foot")));
    assert!((distance_of_the_two(&scene).unwrap() - 3.048f64.hypot(3.0)).abs() < 1e-12);
}

#[test]
fn longitude_and_latitude_are_not_measured_as_lengths() {
    let scene = Folder::new().open("a.las", two_points(vec![geo_keys(&[(1024, 2)])], false, [&[]; 2]));
    assert_eq!(scene.unit(), Some("degree"));
    assert!(
        distance_of_the_two(&scene)
            .unwrap_err()
            .to_string()
            .contains("longitude")
    );
}

pub const GRID_IN_METRES: &str = r#"PROJCS["site grid",GEOGCS["g",UNIT["degree",0.0174532925199433]],UNIT["metre",1]]"#;

#[test]
fn the_headers_bit_says_whether_wkt_or_the_geotiff_keys_count() {
    for (uses_wkt, unit) in [(true, "meter"), (false, "foot")] {
        let records = vec![
            geo_keys(&[(3076, 9002)]),
            record("LASF_Projection", 2112, GRID_IN_METRES),
        ];
        let mut bytes = two_points(records, false, [&[]; 2]);
        bytes[6] = u8::from(uses_wkt) << 4;
        assert_eq!(Folder::new().open("a.las", bytes).unit(), Some(unit));
    }
}

#[test]
fn each_extra_bytes_record_counts_and_no_data_is_no_value() {
    let one_byte = |name: &str| {
        let mut descriptor = [0; 192];
        // An unsigned byte, for which 255 stands for no data.
        (descriptor[2], descriptor[3], descriptor[40]) = (1, 1, 255);
        descriptor[4..][..name.len()].copy_from_slice(name.as_bytes());
        record("LASF_Spec", 4, descriptor)
    };
    let folder = Folder::new();
    let records = vec![one_byte("width"), one_byte("echo")];
    let opened = folder.open("a.las", two_points(records, false, [&[5, 6], &[255, 7]]));
    assert_eq!(opened.save(folder.path("b.laz")).unwrap(), [""; 0]);
    for scene in [opened, Scene::open(folder.path("b.laz")).unwrap()] {
        let extras = |index| {
            let mut values = scene.point_values(scene.objects().last().unwrap(), index);
            values.retain(|(name, _)| ["width", "echo"].contains(name));
            values
        };
        assert_eq!(
            extras(0),
            [("width", PointValue::Number(5.0)), ("echo", PointValue::Number(6.0))]
        );
        assert_eq!(extras(1), [("echo", PointValue::Number(7.0))]);
    }
}

#[test]
fn the_legacy_count_holds_where_the_new_one_is_missing() {
    let mut bytes = two_points(Vec::new(), false, [&[]; 2]);
    bytes[107..111].copy_from_slice(&2u32.to_le_bytes());
    bytes[247..255].fill(0);
    assert_eq!(Folder::new().open("a.las", bytes).census().points, 2);
}

#[test]
fn version_1_5_is_read_past_its_longer_header() {
    let mut bytes = two_points(Vec::new(), false, [&[]; 2]);
    bytes.splice(375..375, [0; 18]);
    bytes[25] = 5;
    bytes[94..96].copy_from_slice(&393u16.to_le_bytes());
    bytes[96..100].copy_from_slice(&393u32.to_le_bytes());
    let scene = Folder::new().open("a.las", bytes);
    assert_eq!(distance_of_the_two(&scene).unwrap(), 109f64.sqrt());
}
