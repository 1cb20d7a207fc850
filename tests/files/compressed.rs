//! `.gz` around a file, and small files that would make huge scenes.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::folder::{Folder, assert_refused, hit_at};
use super::meshes::OBJ;
use super::molecules::PDB;

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_gz_is_read_as_the_file_in_it() {
    let folder = Folder::new();
    hit_at(&folder.open("pdb1abc.ENT.GZ", gzip(PDB)), [0.0, 0.0, 1.52]);
    folder.write("a.obj.gz", [gzip(&OBJ[..20]), gzip(&OBJ[20..])].concat());
    let scene = folder.open("a.json.gz", gzip(r#"{"version": 1, "nodes": [{"model": "a.obj.gz"}]}"#));
    hit_at(&scene, [1.0, 2.0, 0.0]);
    assert_refused("a.obj.gz", &gzip(OBJ)[..30], "can't be expanded", None);
}

#[test]
fn zeros_may_follow_a_gz_and_nothing_else() {
    let padded = [gzip(OBJ), vec![0; 500]].concat();
    hit_at(&Folder::new().open("a.obj.gz", &padded), [1.0, 2.0, 0.0]);
    assert_refused("a.obj.gz", [padded, gzip(OBJ)].concat(), "can't be expanded", None);
}

#[test]
fn what_expands_past_the_limit_is_refused() {
    assert_refused(
        "a.obj.gz",
        gzip(vec![b' '; 1 << 20]).repeat(20_000),
        "expands past the limit",
        None,
    );
}

#[test]
fn a_model_that_is_named_past_the_node_limit_is_refused() {
    let folder = Folder::new();
    folder.write("a.obj", format!("{OBJ}{}", "o part\nf 1 2 3\n".repeat(5000)));
    let nodes = vec![r#"{"model": "a.obj"}"#; 1000].join(",");
    let path = folder.write("a.json", format!(r#"{{"version": 1, "nodes": [{nodes}]}}"#));
    let error = truepick::Scene::open(path).unwrap_err();
    assert!(error.to_string().contains("limit of 5000000 nodes"));
}
