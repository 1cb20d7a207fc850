//! The list of model formats. A file's extension chooses its reader.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::molecules::{mmcif, pdb, xyz};
use super::reading::paths::{absolute, format_extension};
use super::{Parsed, Reader, fail, gltf, las, obj, ply, step, stl, table, three_mf};
use crate::geometry::MAX_COORDINATE;
use crate::scene::Model;

type Read = fn(Vec<u8>, &Reader) -> Parsed<Model>;

/// Each extension, in lower case, with its reader.
const READERS: &[(&str, Read)] = &[
    ("glb", gltf::read),
    ("gltf", gltf::read),
    ("obj", obj::read),
    ("stl", stl::read),
    ("3mf", three_mf::read),
    ("step", step::read),
    ("stp", step::read),
    ("ply", ply::read),
    ("las", las::read),
    ("laz", las::read),
    ("pdb", pdb::read),
    ("pdb1", pdb::read_assembly),
    ("ent", pdb::read),
    ("cif", mmcif::read),
    ("mmcif", mmcif::read),
    ("xyz", xyz::read),
    ("xyzr", table::read_spheres),
    ("csv", table::read_cloud),
    ("txt", table::read_cloud),
    ("pts", table::read_cloud),
    ("asc", table::read_cloud),
];

/// A common format that truepick does not read, with advice on converting it.
struct Foreign {
    name: &'static str,
    extensions: &'static [&'static str],
    advice: &'static str,
}

const FROM_CAD: &str = "export it as STEP from its CAD program, or from FreeCAD";
const FROM_BLENDER: &str = "import it into Blender, and export it as glTF (.glb)";

const FOREIGN: &[Foreign] = &[
    Foreign {
        name: "zipped STEP",
        extensions: &["stpz"],
        advice: "unpack it",
    },
    Foreign {
        name: "IGES",
        extensions: &["iges", "igs"],
        advice: FROM_CAD,
    },
    Foreign {
        name: "FBX",
        extensions: &["fbx"],
        advice: FROM_BLENDER,
    },
    Foreign {
        name: "USD",
        extensions: &["usd", "usda", "usdc", "usdz"],
        advice: FROM_BLENDER,
    },
    Foreign {
        name: "IFC",
        extensions: &["ifc", "ifczip"],
        advice: "make a glTF of it with IfcOpenShell, as in `IfcConvert model.ifc model.glb`",
    },
];

/// The extensions in `READERS`, followed by `json` for scene files and `gz`.
pub(super) const MODEL_AND_SCENE_EXTENSIONS: &[&str] = &{
    let mut extensions = ["json"; READERS.len() + 2];
    extensions[READERS.len() + 1] = "gz";
    let mut index = 0;
    while index < READERS.len() {
        (extensions[index], _) = READERS[index];
        index += 1;
    }
    extensions
};

fn reader_for(path: &Path) -> Parsed<Read> {
    let extension = format_extension(path);
    // The Protein Data Bank numbers a structure's assemblies: pdb1, pdb2 and so on.
    if extension
        .strip_prefix("pdb")
        .is_some_and(|number| number.parse::<u32>().is_ok())
    {
        return Ok(pdb::read_assembly);
    }
    if let Some(&(_, read)) = READERS.iter().find(|(known, _)| *known == extension) {
        return Ok(read);
    }
    if let Some(format) = FOREIGN
        .iter()
        .find(|format| format.extensions.contains(&extension.as_str()))
    {
        fail!(as UnknownFormat, "{} is not read, so convert it: {}", format.name, format.advice);
    }
    match extension.as_str() {
        "json" => fail!("a scene file can't be the model of another"),
        "" if !path.exists() => fail!(as FileNotFound, "there is no such file"),
        other => fail!(
            as UnknownFormat,
            "the extension {other:?} is unknown; the known ones are {}",
            MODEL_AND_SCENE_EXTENSIONS.join(", ")
        ),
    }
}

pub(super) fn read_model(reader: &Reader) -> Parsed<Arc<Model>> {
    let read = reader_for(reader.path)?;
    let bytes = reader.read_own()?;
    if bytes.is_empty() {
        fail!("the file is empty");
    }
    let model = read(bytes, reader)?;
    check_geometry(&model, reader)?;
    let mut names = model
        .nodes
        .iter()
        .flat_map(|node| node.name.iter().chain(&node.mesh_name));
    if let Some(name) = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        reader.warn(format!(
            "the name {name:?} is not UTF-8: save the file as UTF-8 to keep all its letters"
        ));
    }
    Ok(Arc::new(Model {
        path: if reader.has_files {
            absolute(reader.path)?
        } else {
            reader.path.into()
        },
        is_from_memory: !reader.has_files,
        kept: reader.take_kept(),
        ..model
    }))
}

/// Warns of primitives that were left out, and fails if that leaves none.
fn check_geometry(model: &Model, reader: &Reader) -> Parsed<()> {
    let mut counted = FxHashSet::default();
    let mut kept = 0u64;
    let mut skipped = 0u64;
    let shapes = model.nodes.iter().filter_map(|node| node.shape.as_ref());
    for part in shapes.flat_map(|shape| shape.parts.iter()) {
        let set = &part.primitives;
        if counted.insert(set.id) {
            kept += u64::from(set.slots);
            skipped += u64::from(set.len() - set.slots);
        }
    }
    match (kept, skipped) {
        // glTF allows an empty scene, and that is what an emptied scene is saved as.
        (0, 0) if model.gltf.is_some() => reader.warn("it has no geometry"),
        (0, 0) => fail!("it has no geometry"),
        (0, _) => fail!(
            "it has no geometry but what is degenerate, not finite or beyond the coordinate limit of {MAX_COORDINATE:e}"
        ),
        (_, 0) => {}
        _ => reader.warn(format!(
            "skipped {skipped} degenerate or non-finite triangles, points or spheres"
        )),
    }
    Ok(())
}
