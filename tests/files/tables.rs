//! Tables of points and pixels, as people's programs save them.

use truepick::{ErrorKind, OpenOptions, PointValue, Scene};

use super::folder::{Folder, as_saved, assert_refused, hit_at};

/// The corners of the box around all its points.
fn corners(scene: &Scene) -> [[f64; 3]; 2] {
    let bounds = scene.bounds_of(scene.children(None));
    [bounds.min.to_array(), bounds.max.to_array()]
}

/// However it was saved, the table has two points, which span this box, and no warning.
fn assert_two_points(name: &str, table: &str, expected: [[f64; 3]; 2]) {
    for bytes in as_saved(table) {
        let scene = Scene::open(Folder::new().write(name, bytes)).expect(table);
        assert_eq!(corners(&scene), expected, "{table}");
        assert_eq!((scene.census().points, scene.warnings()), (2, &[][..]), "{table}");
    }
}

#[test]
fn every_way_to_write_two_points_gives_those_two() {
    let tables = [
        "# columns: x y z r g b\n1 2 3 200 100 50\n4 5 6 9 9 9\n",
        "# columns: id x y z\n7 1 2 3\n9 4 5 6\n",
        "# measured along x y z\n1 2 3\n4 5 6\n",
        "//X,Y,Z,Intensity\n2\n1,2,3,9\n4,5,6,9\n",
        "X (m), Y (m), Z (m)\n1, 2, 3\n4, 5, 6\n",
        "Point ID  X [mm]  Y [mm]  Z [mm]\nA7 1 2 3\nA8 4 5 6\n",
        "Survey of 12 May 2024\n\nPoint;Northing;Easting;Elevation;Code\n7;2;1;3;tree\n8;5;4;6;\n",
        "id,note,x,y,z\n7,,1,2,3\n8,\"oak, \"\"old\"\"\nand tall\",4,5,6\n,,,,\n",
        ",pos_z,pos_y,pos_x\n0,3,2,1\n1,6,5,4\n",
        "\"x\" \"y\" \"z\"\n\"1\" 1 2 3\n\"2\" 4 5 6\n",
        "\"1\", \"2\", \"3\"\n\"4\", \"5\", \"6\"\n",
        "note\tx\ty\tz\n\t1\t2\t3\nb c\t4\t5\t6\n",
        "1\t\t2\t\t3\n4\t\t5\t\t6\n",
        "x,y,z\nm,m,m\n1,2,3\nx,y,z\n4,5,6\n",
        "1\n1 2 3 -800 10 20 30\n1\n4 5 6 -800 10 20 30\n",
        "P100 1 2 3\n# and then\nP200 4 5 6\n",
        "\"x\" \"y\" \"z\" \"tree\"\n\"1\" 1 2 3 \"oak\"\n\"2\" 4 5 6 \"ash\"\n",
        "#Label,X/Easting,Y/Northing,Z/Altitude\n7,1,2,3\n9,4,5,6\n",
        "file,x,y,z\n/data/a.jpg,1,2,3\nb.jpg,4,5,6\n",
        "2\nx y z i\n1 2 3 9\n4 5 6 9\n",
        "id,\"x\n(mm)\",\"y\n(mm)\",\"z\n(mm)\"\n7,1,2,3\n3,4,5,6\n",
        "\"Height\n[m]\";\"Northing\n[m]\";\"Easting\n[m]\"\n3;2;1\n6;5;4\n",
        "\"Point\nnumber\",z,y,x,\"a long\n\nnote\"\n7,3,2,1,a\n3,6,5,4,b\n",
        "\"Unclosed title\nz,y,x,note\n3,2,1,5\" bore\n6,5,4,\n",
    ];
    for table in tables {
        for name in ["a.xyz", "a.csv"] {
            assert_two_points(name, table, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        }
    }
}

#[test]
fn a_row_that_could_be_misread_is_refused_with_its_line() {
    assert_refused("a.csv", "x,y,z\n1,,3\n", "missing", Some(2));
    assert_refused("a.csv", "1,2,3\n1,,3,4\n", "missing", Some(2));
    assert_refused("a.csv", ",2,3\n4,5,6\n", "missing", Some(1));
    assert_refused("a.txt", "1\t\t3\t9\n4\t5\t6\t9\n", "missing", Some(1));
    assert_refused("a.txt", " x y z\n0 1.5 2.5 3.5\n", "has 4", Some(1));
    assert_refused("a.asc", "ncols 3\nnrows 1\n1 2 3\n", "ESRI grid", None);
    assert_refused("a.csv", "x,y,z\n1,5,2,5,3,5\n", "decimal point", Some(1));
    assert_refused("a.csv", "note,x,y,z\na,1,2,3\n4,5,1,2,3\n", "5 cells", Some(3));
    assert_refused("a.txt", "id code x y z w\n1 5 1 2 3 4\n2 1 2 3 4\n", "5 cells", Some(3));
    assert_refused("a.csv", "id,x,y,depth\n7,1,2,3\n", "does not name all", Some(1));
    assert_refused("a.csv", "x,y,z,X\n7,1,2,3\n", "two columns", Some(1));
    assert_refused("a.csv", "x,y,z,note\n1,2,3,\"open\n4,5,6,\n", "never closed", Some(2));
}

#[test]
fn decimal_commas_are_read_where_they_can_mean_nothing_else() {
    for table in [
        "x;y;z\n-1,5;0,25;3\n4,125;512001,001;6\n",
        "-1,500;0,250;3,000\n4,125;512001,001;6,000\n",
        "4,125\t512001,001\t6\n-1,5\t,25\t3\n",
        "Survey, v1.5\nid;x;y;z\n7.1; 4,125; 5,12001001E+05; 6\n7.2; -1,5; 0,25; 3\n",
        "x,y,z\n\"-1,5\",\"0,25\",3\n\"4,125\",\"512001,001\",6\n",
    ] {
        assert_two_points("a.csv", table, [[-1.5, 0.25, 3.0], [4.125, 512001.001, 6.0]]);
    }
}

#[test]
fn a_decimal_comma_needs_no_zero_before_it() {
    for table in ["x;y;z\n,25; ,5;3\n4;5;6\n", "x,y,z\n\",25\",\",5\",3\n4,5,6\n"] {
        assert_two_points("a.csv", table, [[0.25, 0.5, 3.0], [4.0, 5.0, 6.0]]);
    }
    assert_refused("a.csv", "1\t,25\t,5\n4\t,5\t,75\n", "decimal point", Some(1));
    assert_refused("a.csv", "1 ,25 ,5\n4 ,5 ,75\n", "decimal point", Some(1));
}

#[test]
fn a_comma_or_point_that_may_mark_thousands_is_refused() {
    assert_refused("a.csv", "x;y;z\n1,250;2;3\n-12,500;2;3\n", "decimal point", Some(2));
    assert_refused("a.csv", "x,y,z\n\"1,250,000\",2,3\n", "decimal point", Some(2));
    assert_refused("a.csv", "x;y;z\n1.250;2;3\n1,5;2;3\n", "decimal point", Some(3));
    assert_refused("a.csv", "x;y;z\n1,5;2;3\n1.250;2;3\n", "may mark thousands", Some(3));
    assert_refused("a.csv", "x;y;z\n1,5;2;3\n1.250,5;2;3\n", "may mark thousands", Some(3));
}

#[test]
fn values_have_decimal_commas_too_and_text_keeps_its_commas() {
    let scene = Folder::new().open("a.csv", "x;y;z;depth;code\n3,0;2,0;0,0;1,250;oak, old\n");
    let (hit, _) = hit_at(&scene, [3.0, 2.0, 0.0]);
    let values = [
        ("depth", PointValue::Number(1.25)),
        ("code", PointValue::Text("oak, old")),
    ];
    assert_eq!(scene.point_values(hit.object, 0), values);
}

#[test]
fn a_row_that_is_left_out_or_missing_is_warned_of() {
    for (table, words) in [
        ("x,y,z\n1,2,3\n#DIV/0!,2,3\n", "line 3 looks like a row"),
        ("3\n1 2 3\n", "cut short"),
    ] {
        let scene = Folder::new().open("a.pts", table);
        assert!(scene.warnings()[0].contains(words), "{:?}", scene.warnings());
    }
}

#[test]
fn columns_in_doubt_are_refused_until_they_are_named() {
    let folder = Folder::new();
    let survey = "1,5400002.5,512001.25,3.5,oak\n7,5400004.5,512003.25,4.5,ash\n";
    let colmap = "1 512001.25 5400002.5 3.5 9 9 9 0.4 1 2\n7 512003.25 5400004.5 4.5 9 9 9 0.3 1 2 3 4\n";
    for (table, columns) in [(survey, "id,y,x,z,code"), (colmap, "id,x,y,z,r,g,b,error")] {
        let path = folder.write("a.txt", table);
        let refusal = Scene::open(&path).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::UnclearColumns);
        assert!(refusal.to_string().contains("--columns"), "{refusal}");

        let named = Scene::open_with(&path, &OpenOptions::default().columns(columns.split(','))).unwrap();
        named.save(folder.path("a.json")).unwrap();
        for scene in [named, Scene::open(folder.path("a.json")).unwrap()] {
            assert_eq!(
                corners(&scene),
                [[512001.25, 5400002.5, 3.5], [512003.25, 5400004.5, 4.5]]
            );
            let cloud = scene.objects().last().unwrap();
            assert!(scene.point_values(cloud, 1).contains(&("id", PointValue::Number(7.0))));
        }
    }
}

#[test]
fn a_header_of_numbers_or_a_row_of_totals_is_never_a_point() {
    for table in [
        "0,1,2\n1.5,2.5,3.5\n4.5,5.5,6.5\n",
        "name,x,y,z\na,1.5,2.5,3.5\nb,4.5,5.5,6.5\nTotal,6,8,10\n",
        "a 1.5 2.5 3.5\nb 4.5 5.5 6.5\nMEAN: 3 4 5\n",
    ] {
        let scene = Folder::new().open("a.csv", table);
        assert_eq!(corners(&scene), [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]], "{table}");
        assert_eq!(scene.census().points, 2, "{table}");
    }
    assert_refused(
        "a.csv",
        "x,y,z\n1.5,2.5,3.5\n4.5,5.5,6.5\n6,8,10\n",
        "sum of the other",
        Some(4),
    );
}

#[test]
fn a_row_that_only_resembles_a_header_or_a_total_gets_no_warning() {
    for table in [
        "x,y,z\n0,1,2\n",
        "0.0,1.0,2.0\n",
        "5,5,5\n0,1,2\n",
        "name,x,y,z\nsummit,1,2,3\n",
    ] {
        let scene = Folder::new().open("a.csv", table);
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    }
}

#[test]
fn a_picked_point_has_its_other_cells_and_the_table_its_unit() {
    let table = "x (ft),y (ft),z (ft),r,g,b,depth,code\n0,0,0,9,9,9,,\n3,2,0,9,9,9,0.1,Bäume\n";
    let scene = Folder::new().open("a.csv", table);
    let (hit, _) = hit_at(&scene, [3.0, 2.0, 0.0]);
    let values = [("depth", PointValue::Number(0.1)), ("code", PointValue::Text("Bäume"))];
    assert_eq!(scene.point_values(hit.object, hit.primitive.unwrap()), values);
    assert_eq!(scene.point_values(hit.object, 0), []);
    assert_eq!(scene.unit(), Some("foot"));
}

#[test]
fn one_range_holds_for_all_the_colours_of_a_file() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n\
        property float red\nproperty float green\nproperty float blue\nend_header\n";
    let rows = "3 0 0 200 30 30\n0 0 0 1 1 1\n";
    let obj = "v 3 0 0 200 30 30\nv 0 0 0 1 1 1\n";
    for (name, text) in [
        ("a.ply", format!("{ply}{rows}")),
        ("a.obj", obj.into()),
        ("a.xyz", rows.into()),
    ] {
        let [red, ..] = super::folder::color_at(&Folder::new().open(name, text), [0.0; 3]);
        assert!(red < 20, "{name}: {red}");
    }
}
