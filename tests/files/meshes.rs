use truepick::Scene;
use truepick::glam::DVec2;

use super::folder::{Folder, as_saved, assert_nothing_at, assert_refused, hit_at};

pub const OBJ: &str = "o tile\nv -4 -4 0\nv 4 -4 0\nv 4 4 0\nv -4 4 0\nf 1 2 3 4\n";
const STL: &str = "solid tile\nfacet normal 0 0 1\nouter loop\nvertex -4 -4 0\nvertex 4 -4 0\nvertex 4 4 0\nendloop\nendfacet\n\
facet normal 0 0 1\nouter loop\nvertex -4 -4 0\nvertex 4 4 0\nvertex -4 4 0\nendloop\nendfacet\nendsolid tile\n";
const PLY_HEAD: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
const CORNERS: [[f32; 3]; 4] = [[-4.0, -4.0, 0.0], [4.0, -4.0, 0.0], [4.0, 4.0, 0.0], [-4.0, 4.0, 0.0]];

fn ply() -> String {
    format!("ply\nformat ascii 1.0\n{PLY_HEAD}-4 -4 0\n4 -4 0\n4 4 0\n-4 4 0\n4 0 1 2 3\n")
}

fn binary_stl() -> Vec<u8> {
    let facet = |corners: [usize; 3]| {
        [0; 12]
            .into_iter()
            .chain(
                corners
                    .into_iter()
                    .flat_map(|corner| CORNERS[corner])
                    .flat_map(f32::to_le_bytes),
            )
            .chain([0; 2])
    };
    format!("{:80}", "solid, though binary")
        .bytes()
        .chain(2u32.to_le_bytes())
        .chain(facet([0, 1, 2]))
        .chain(facet([0, 2, 3]))
        .collect()
}

#[track_caller]
fn assert_is_the_tile(scene: &Scene) {
    let hit = scene.cast(&crate::support::paper::view(), [80, 80]).unwrap().unwrap();
    assert_eq!(
        (hit.primitive, hit.point.round().to_array(), scene.warnings()),
        (Some(1), [-2.0, 2.0, 0.0], &[][..])
    );
}

#[test]
fn text_meshes_read_the_same_however_they_were_saved() {
    let folder = Folder::new();
    for (name, text) in [("a.obj", OBJ), ("a.stl", STL), ("a.ply", &ply())] {
        assert_eq!(hit_at(&folder.open(name, text), [2.0, -2.0, 0.0]).0.primitive, Some(0));
        let typed = [
            text.to_uppercase(),
            text.replace(' ', "\t"),
            text.replace('\n', " \n\n"),
        ]
        .map(String::into_bytes);
        for bytes in as_saved(text).into_iter().chain(typed) {
            assert_is_the_tile(&folder.open(&name.to_uppercase(), bytes));
        }
    }
}

#[test]
fn a_text_stl_may_be_one_line_of_any_length_and_have_a_long_name() {
    let folder = Folder::new();
    assert_is_the_tile(&folder.open("a.stl", STL.replace('\n', " ")));
    let short =
        "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 4 0 0 vertex 4 4 0 endloop endfacet endsolid a";
    hit_at(&folder.open("a.stl", short), [3.0, 1.0, 0.0]);
    assert_is_the_tile(&folder.open("a.stl", STL.replace("tile", &"the vertex of a tile ".repeat(20))));
}

#[test]
fn binary_meshes_read_in_both_byte_orders() {
    assert_is_the_tile(&Folder::new().open("a.stl", binary_stl()));
    for (order, word) in [
        ("little", u32::to_le_bytes as fn(u32) -> [u8; 4]),
        ("big", u32::to_be_bytes),
    ] {
        let mut bytes = format!("ply\nformat binary_{order}_endian 1.0\n{PLY_HEAD}").into_bytes();
        bytes.extend(
            CORNERS
                .as_flattened()
                .iter()
                .flat_map(|part| word(part.to_bits()))
                .chain([4])
                .chain((0..4).flat_map(word)),
        );
        assert_is_the_tile(&Folder::new().open("a.ply", &bytes));
        assert_refused("a.ply", &bytes[..bytes.len() - 3], "cut short", None);
    }
}

#[test]
fn an_obj_has_groups_uvs_negative_indices_and_concave_faces() {
    let text = "g arrow\nv -4 -4 0\nv 0 2 0\nv 4 -4 0\nv 0 4 0\nvt 0 0\nvt .5 .75\nvt 1 0\nvt .5 1\nf -4/1 -3/2 -2/3 -1/4\ng wire\nv 6 -5 0\nv 6 5 0\nl 5 6\n";
    let scene = Folder::new().open("a.obj", text);
    let (hit, it) = hit_at(&scene, [0.4, 2.4, 0.0]);
    assert!(it.label == "arrow" && hit.uv.unwrap().abs_diff_eq(DVec2::new(0.55, 0.8), 1e-7));
    assert_nothing_at(&scene, [0.0, -1.0, 0.0]);
    assert_eq!(hit_at(&scene, [6.0, 1.0, 0.0]).1.label, "wire");
}

#[test]
fn a_name_that_is_not_utf_8_and_a_missing_mtl_are_only_warnings() {
    let folder = Folder::new();
    let bytes = [b"mtllib a.mtl\nusemtl glass\no Geh\xe4use\n", &OBJ.as_bytes()[7..]].concat();
    let scene = folder.open("a.obj", &bytes);
    assert_eq!(
        (
            hit_at(&scene, [2.0, 1.0, 0.0]).1.name.as_deref(),
            scene.warnings().len()
        ),
        (Some("Geh\u{fffd}use"), 2)
    );
    folder.write("a.mtl", "newmtl glass\nKd 1 0 0\nd 0.5\n");
    let mut scene = folder.open("a.obj", &bytes);
    scene.set_skip_transparent(true);
    assert_nothing_at(&scene, [2.0, 1.0, 0.0]);
}

#[test]
fn degenerate_triangles_keep_their_numbers_and_give_one_warning() {
    let scene = Folder::new().open("a.obj", OBJ.replace("f 1", "v nan 0 0\nf 1 1 2\nf 1 2 5\nf 1"));
    assert_eq!(
        (hit_at(&scene, [2.0, -2.0, 0.0]).0.primitive, scene.warnings().len()),
        (Some(2), 1)
    );
}

#[test]
fn point_clouds_are_read_by_spaces_or_commas_and_under_a_header() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\nproperty double y\nproperty double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n0 0 0 9 9 9\n3 2 0 255 0 0\n";
    for (name, text) in [
        ("a.xyz", "0 0 0\n3 2 0\n"),
        ("a.xyz", "0,0,0\n3, 2, 0\n"),
        ("a.xyz", "My scan\nz;y;x\n0;0;0\n0;2;3\n"),
        ("a.xyz", "2\n0 0 0 9 9 9\n3 2 0 9 9 9\n"),
        ("a.ply", ply),
    ] {
        assert_eq!(
            hit_at(&Folder::new().open(name, text), [3.0, 2.0, 0.0]).0.primitive,
            Some(1),
            "{text}"
        );
    }
}

#[test]
fn a_broken_file_is_refused_with_its_cause_and_line() {
    assert_refused(
        "a.obj",
        OBJ.replace("v 4 4 0", "v 4 four 0"),
        "\"four\" is not a number",
        Some(4),
    );
    assert_refused("a.obj", OBJ.replace("v 4 4 0", "v 4 4,5 0"), "decimal point", Some(4));
    assert_refused("a.obj", OBJ.replace("3 4\n", "3 9\n"), "out of range", Some(6));
    assert_refused("a.obj", "# nothing\n", "no geometry", None);
    assert_refused("a.stl", &STL[..150], "", Some(12));
    assert_refused("a.stl", &binary_stl()[..150], "cut short", None);
    assert_refused(
        "a.ply",
        ply().replace("vertex 4", "vertex 4000000000000"),
        "can't hold",
        Some(3),
    );
    assert_refused("a.xyz", "0 0 0\n1,5 2,5 3,5\n", "decimal point", Some(2));
    assert_refused("a.ply", "", "empty", None);
    assert_refused("a.dwg", OBJ, "glb, gltf, obj", None);
    assert_refused("a.FBX", OBJ, "export it as glTF", None);
}

#[test]
fn what_exporters_get_harmlessly_wrong_is_read() {
    let mut uncounted = binary_stl();
    uncounted[80] = 0;
    let obj = OBJ.replace("f 1 2 3 4", "vn -nan(ind) 0 0\nf 1/0/1 2/0/1 3/0/1 4/0/1");
    for (name, bytes) in [
        ("a.stl", uncounted),
        ("a.stl", format!("{STL}\u{1a}").into()),
        ("a.obj", obj.into()),
    ] {
        assert_is_the_tile(&Folder::new().open(name, bytes));
    }
}

#[test]
fn triangles_beyond_an_stls_count_are_read_with_a_warning() {
    let mut undercounted = binary_stl();
    undercounted[80] = 1;
    let scene = Folder::new().open("a.stl", undercounted);
    assert_eq!((scene.census().triangles, scene.warnings().len()), (2, 1));
}
