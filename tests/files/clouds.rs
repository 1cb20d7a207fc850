//! Saving points as LAS, LAZ, PLY and CSV.

use truepick::glam::DVec3;
use truepick::{PointValue, Scene};

use super::folder::Folder;
use super::scans::{GRID_IN_METRES, record, scan, two_points};

fn las_points(path: std::path::PathBuf) -> Vec<las::Point> {
    let points = las::Reader::from_path(path).unwrap().read_all().unwrap();
    points.points().map(Result::unwrap).collect()
}

#[test]
fn the_las_crate_reads_the_same_points_from_a_scan_that_was_saved_again() {
    for (minor, format) in [(2, 0), (2, 3), (4, 6), (4, 8)] {
        let folder = Folder::new();
        let scene = folder.open("a.las", scan(minor, format, false, 300));
        let without_colors = |name: &str| {
            let mut points = las_points(folder.path(name));
            points.iter_mut().for_each(|point| point.color = None);
            points
        };
        for name in ["b.las", "b.laz"] {
            assert_eq!(scene.save(folder.path(name)).unwrap(), [""; 0]);
            assert_eq!(without_colors(name), without_colors("a.las"));
            let color = |name: &str| las_points(folder.path(name))[299].color;
            assert_eq!(color(name), color("a.las"));
            assert_eq!(Scene::open(folder.path(name)).unwrap().unit(), Some("foot"));
        }
    }
}

#[test]
fn each_format_keeps_a_moved_scans_millimetres_and_values() {
    let folder = Folder::new();
    let mut scene = folder.open("a.las", scan(2, 1, false, 9));
    let root = scene.children(None).next().unwrap();
    scene.translate(root, DVec3::new(0.125, 0.0, 2.0)).unwrap();
    for name in ["b.las", "b.laz", "b.ply", "b.csv"] {
        scene.save(folder.path(name)).unwrap();
        let saved = Scene::open(folder.path(name)).unwrap();
        let last = saved.bounds_of(saved.children(None)).max;
        assert!(
            last.distance(DVec3::new(512_008.133, 5_400_000.0, 5.003)) < 1e-8,
            "{name}: {last}"
        );
        let values = saved.point_values(saved.objects().last().unwrap(), 8);
        assert!(values.contains(&("intensity", PointValue::Number(8.0))), "{name}");
        assert!(values.contains(&("gps_time", PointValue::Number(0.1))), "{name}");
        assert_eq!(saved.unit(), Some("foot"), "{name}");
    }
}

#[test]
fn a_coordinate_system_is_kept_or_listed_as_lost() {
    let folder = Folder::new();
    let records = vec![record("LASF_Projection", 2112, GRID_IN_METRES)];
    let scene = folder.open("a.las", two_points(records, true, [&[]; 2]));
    for name in ["b.las", "b.laz", "b.ply", "b.csv", "b.glb"] {
        let lost = scene.save(folder.path(name)).unwrap();
        let is_kept = String::from_utf8_lossy(&std::fs::read(folder.path(name)).unwrap()).contains("site grid");
        let is_listed = lost.iter().any(|loss| loss.contains("coordinate system"));
        assert!(
            is_kept != is_listed && (is_kept || !name.contains("la")),
            "{name}: {lost:?}"
        );
    }
}

#[test]
fn a_csv_keeps_text_from_a_spreadsheet_and_the_other_formats_list_it() {
    let folder = Folder::new();
    let scene = folder.open("a.csv", "x,y,z,code\n0.5,0.5,0.5,=1+1\n");
    assert_eq!(scene.save(folder.path("b.csv")).unwrap(), [""; 0]);
    assert!(
        std::fs::read_to_string(folder.path("b.csv"))
            .unwrap()
            .contains("\"'=1+1\"")
    );
    let saved = Scene::open(folder.path("b.csv")).unwrap();
    let values = saved.point_values(saved.objects().last().unwrap(), 0);
    assert_eq!(values, [("code", PointValue::Text("=1+1"))]);
    for name in ["b.las", "b.ply", "b.glb"] {
        let lost = scene.save(folder.path(name)).unwrap();
        assert!(lost.iter().any(|loss| loss.contains("value")), "{name}: {lost:?}");
    }
}
