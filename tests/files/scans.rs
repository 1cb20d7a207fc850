//! LAS and LAZ, as the las crate writes them.

use std::io::Cursor;

use las::point::{Classification, Format};
use las::{Builder, Color, Point, Transform, Vector, Vlr, Writer};
use truepick::{Camera, PointValue};

use crate::folder::{Folder, assert_refused};

const ORIGIN: [f64; 3] = [512_000.0, 5_400_000.0, 0.0];

/// Point k lies 1.001 k east of the origin, with an intensity of k.
fn scan(minor: u8, format: u8, is_compressed: bool, count: u16) -> Vec<u8> {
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
