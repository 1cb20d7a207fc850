use truepick::Scene;
use truepick::glam::DVec3;

use super::folder::{Folder, as_saved, assert_nothing_at, assert_refused, hit_at};

/// Atom 1 is an oxygen at the origin. Its second location and the second model are left out.
pub const PDB: &str = "\
MODEL        1
ATOM      1  CA  GLY A  27       5.000   0.000   0.000  1.00  0.00           C
ATOM      2  O  AGLY A  27       0.000   0.000   0.000  0.50  0.00           O
ATOM      3  O  BGLY A  27       0.000   0.000   3.000  0.50  0.00           O
ENDMDL
MODEL        2
ATOM      1  CA  GLY A  27       0.000   0.000   5.000  1.00  0.00           C
";
const CIF: &str = "\
data_x
_struct.title
;loop_ in a text
;
loop_
_atom_site.type_symbol
_atom_site.auth_atom_id
_atom_site.label_alt_id
_atom_site.auth_comp_id
_atom_site.auth_asym_id
_atom_site.auth_seq_id
_atom_site.Cartn_x
_atom_site.Cartn_y
_atom_site.Cartn_z
_atom_site.pdbx_PDB_model_num
C \"C1'\" . GLY A 27 5 0 0 1
O O A GLY A 27 0 0 0 1
O O B GLY A 27 0 0 3 1
C CA . GLY A 27 0 0 5 2
#
";

#[test]
fn each_format_gives_the_same_atom_at_its_van_der_waals_radius() {
    let files = [
        ("a.pdb", PDB, "A GLY 27 O"),
        ("a.cif", CIF, "A GLY 27 O"),
        ("a.xyz", "2\n\nC 5 0 0\nO 0 0 0\n", "O 1"),
        ("a.xyzr", "5 0 0 1.7\n0 0 0 1.52\n", "atom 1"),
    ];
    for (name, text, label) in files {
        for bytes in as_saved(text) {
            let (_, it) = hit_at(&Folder::new().open(name, bytes), [0.0, 0.0, 1.52]);
            assert_eq!((it.atom, it.label.as_str()), (Some(1), label));
        }
    }
}

#[test]
fn one_atom_moves_alone_and_stays_moved_when_saved() {
    let folder = Folder::new();
    let mut scene = folder.open("a.pdb", PDB);
    let (atom, nodes) = (hit_at(&scene, [0.0, 0.0, 1.52]).0.object, scene.objects().count());
    scene.translate(atom, DVec3::Z * 2.0).unwrap();
    assert_eq!(
        (hit_at(&scene, [0.0, 0.0, 3.52]).0.object, scene.objects().count()),
        (atom, nodes)
    );
    scene.save(folder.path("a.json")).unwrap();
    let mut scene = Scene::open(folder.path("a.json")).unwrap();
    let (hit, it) = hit_at(&scene, [0.0, 0.0, 3.52]);
    assert_eq!(it.label, "A GLY 27 O");
    scene.remove(hit.object).unwrap();
    assert_nothing_at(&scene, [0.0; 3]);
}

#[test]
fn a_broken_molecule_is_refused_with_its_line() {
    assert_refused("a.pdb", &PDB[..60], "columns 31 to 54", Some(2));
    assert_refused("a.cif", CIF.replace("0 0 5 2", "0"), "cut short", Some(19));
    assert_refused("a.xyz", "900000000000\nwater\nO 0 0 0\n", "cut short", Some(3));
    assert_refused("a.xyzr", "0 0 0 1\n0 0 0 -1\n", "negative", Some(2));
}

/// The top of the file's one atom, which is as far above its centre as its radius.
fn top(name: &str, text: &str) -> [f64; 3] {
    let scene = Folder::new().open(name, text);
    let bounds = scene.bounds_of(scene.children(None));
    let top = bounds.center().with_z(bounds.max.z);
    top.to_array().map(|part| (part * 1e3).round() / 1e3)
}

#[test]
fn an_atom_with_no_element_column_is_known_by_its_name() {
    let cases = [
        ("ATOM  ", " NA ", " NA", 2.27),
        ("HETATM", "CL- ", "CL-", 1.75),
        ("ATOM  ", " SOD", "SOD", 2.27),
        ("ATOM  ", " 2HB", "SER", 1.2),
        ("HETATM", "HG1 ", "LIG", 1.2),
        ("HETATM", "HG  ", " HG", 1.55),
        ("ATOM  ", "CA  ", "GLY", 1.7),
        ("ATOM  ", "Cl1 ", "LIG", 1.75),
        ("HETATM", "OW  ", "SOL", 1.52),
        ("HETATM", "SE  ", "MSE", 1.9),
    ];
    for (record, name, residue, radius) in cases {
        let line = format!("{record}    1 {name} {residue} A   1       0.000   0.000   0.000  1.00  0.00");
        assert_eq!(top("a.pdb", &line), [0.0, 0.0, radius], "{line}");
    }
}

#[test]
fn long_numbers_may_push_a_pdbs_columns_along() {
    let cases = [
        (
            "ATOM  30001  OW  SOL  10000       3.000-100.000   2.125  1.00  0.00           O",
            [3.0, -100.0, 3.645],
        ),
        (
            "HETATM100000  OW  SOL     1       3.0001000.000   2.125  1.00  0.00",
            [3.0, 1000.0, 3.645],
        ),
        (
            "ATOM      1  N   GLY A   1    11000.12512000.25013000.375  1.00",
            [11000.125, 12000.25, 13001.925],
        ),
        (
            "ATOM      1  N   GLY A   1   -1000.125   1.000   2.000  1.00",
            [-1000.125, 1.0, 3.55],
        ),
    ];
    for (line, expected) in cases {
        assert_eq!(top("a.pdb", line), expected, "{line}");
    }
}

#[test]
fn an_xyz_molecule_may_number_its_elements_and_name_its_columns() {
    assert_eq!(top("a.xyz", "1\n-76.4 0.0 1.0\n8 1 2 3\n"), [1.0, 2.0, 4.52]);
    let extended = "1\nLattice=\"1 0 0\" Properties=charge:R:1:pos:R:3:species:S:1\n5 1 2 3 O\n";
    assert_eq!(top("a.xyz", extended), [1.0, 2.0, 4.52]);
}

#[test]
fn an_atom_that_lacks_its_residues_first_location_takes_its_own() {
    let pdb = PDB.replace("O  BGLY A  27       0.000", "N  BGLY A  27      -5.000");
    let cif = CIF.replace("O O B GLY A 27 0", "N N B GLY A 27 -5");
    for (name, text) in [("a.pdb", pdb), ("a.cif", cif)] {
        assert_eq!(Folder::new().open(name, text).census().spheres, 3, "{name}");
    }
}

#[test]
fn a_cif_number_may_have_its_uncertainty() {
    let scene = Folder::new().open("a.cif", CIF.replace("27 0 0 0 1", "27 0.000(5) 0 1.25(12) 1"));
    hit_at(&scene, [0.0, 0.0, 2.77]);
}

#[test]
fn a_biological_assembly_has_all_its_models() {
    let scene = Folder::new().open("a.pdb1", PDB);
    assert_eq!(hit_at(&scene, [0.0, 0.0, 6.7]).1.label, "A-2 GLY 27 CA");
}
