//! Writing a scene file.

use std::path::Path;

use glam::{DAffine3, DMat3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::schema::{Branch, Cuboid, Edit, Entry, File, Mesh, Points, Polyline, Sphere, VERSION};
use crate::formats::camera_file::CameraFile;
use crate::formats::{Parsed, fail};
use crate::scene::{Flags, Holder, Key, Kind, MAX_DEPTH, Node, Origin, Scene, Shape, Topology};

/// A transform and flags as an edit has them: a translation if that is all, and else the exact matrix.
fn keys(local: Option<DAffine3>, flags: Flags) -> Edit {
    let (moved, turned) = (
        local.filter(|local| local.matrix3 == DMat3::IDENTITY),
        local.filter(|local| local.matrix3 != DMat3::IDENTITY),
    );
    Edit {
        translation: moved.map(|local| local.translation.into()),
        matrix: turned.map(|local| Box::new(DMat4::from(local).to_cols_array())),
        visible: (!flags.visible).then_some(false),
        pickable: (!flags.pickable).then_some(false),
        locked: flags.locked.then_some(true),
        ..Edit::default()
    }
}

fn edit(node: Option<&Node>, unedited: DAffine3) -> Option<Edit> {
    let Some(node) = node else { return Some(Edit { removed: Some(true), ..Edit::default() }) };
    (node.local != unedited || node.flags != Flags::default())
        .then(|| keys(Some(node.local).filter(|&local| local != unedited), node.flags))
}

fn edits(scene: &Scene, key: Key, holder: &Holder) -> Vec<Edit> {
    let (live, model, mut edits): (FxHashMap<_, _>, _, _) =
        (scene.model_nodes(key).into_iter().collect(), &holder.model, Vec::new());
    let mut waiting: std::collections::VecDeque<_> = holder.tops().into();
    while let Some(address) = waiting.pop_front() {
        let entry = live.get(&address).map(|key| &scene.entries[key]);
        let own = edit(entry.map(|entry| &entry.node), model.local(address, scene.time));
        edits.extend(own.map(|edit| Edit { node: Some(address.node), instance: address.instance, ..edit }));
        let Some(entry) = entry else { continue };
        waiting.extend(model.below(Some(address)));
        if let (Some(detached), Some(set)) = (&entry.detached, &entry.node.shape) {
            for (&atom, key) in &detached.nodes {
                let place = DAffine3::from_translation(set.parts[0].primitives.vertices.positions.get(atom));
                edits.extend(
                    edit(scene.entries.get(key).map(|entry| &entry.node), place)
                        .map(|edit| Edit { atom: Some(atom), ..edit }),
                );
            }
        }
    }
    edits
}

fn shape(shape: &Shape) -> Entry {
    let (set, width) = (&shape.parts[0].primitives, Some(shape.parts[0].material.width));
    // JSON has no NaN, and a point that is out of range is left out just as one is.
    let positions = || {
        Some(
            set.vertices
                .positions
                .iter()
                .map(|point| if point.is_finite() { point } else { DVec3::MAX }.into())
                .collect(),
        )
    };
    let normals = set.vertices.normals.iter().map(|&normal| if normal.is_finite() { normal.into() } else { [0.0; 3] });
    match (&shape.kind, set.source_topology()) {
        (&Kind::Sphere(radius), _) => Entry { sphere: Some(Sphere { radius: Some(radius) }), ..Entry::default() },
        (&Kind::Box(size), _) => Entry { cuboid: Some(Cuboid { size: Some(size.into()) }), ..Entry::default() },
        (_, Topology::Triangles(triangles)) => {
            let normals = (normals.len() > 0).then(|| normals.collect());
            Entry {
                mesh: Some(Mesh { positions: positions(), normals, triangles: Some(triangles) }),
                ..Entry::default()
            }
        }
        (Kind::Polyline, _) => Entry { polyline: Some(Polyline { points: positions(), width }), ..Entry::default() },
        _ => Entry { points: Some(Points { positions: positions(), width }), ..Entry::default() },
    }
}

fn entries(scene: &Scene, keys_here: &[Key], folder: &Path, depth: usize) -> Parsed<Vec<Entry>> {
    let own = keys_here.iter().filter(|key| matches!(scene.entries[key].origin, Origin::Own | Origin::Holder(_)));
    let entry = |&key: &Key| {
        if depth > MAX_DEPTH {
            fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
        }
        let (source, node) = (&scene.entries[&key], &scene.entries[&key].node);
        let Edit { translation, matrix, visible, pickable, locked, .. } =
            keys(Some(node.local).filter(|&local| local != DAffine3::IDENTITY), node.flags);
        let mut entry = Entry {
            name: node.name.as_deref().map(String::from),
            translation,
            matrix,
            visible,
            pickable,
            locked,
            color: node.paint.color,
            opacity: Some(node.paint.opacity).filter(|&opacity| opacity != 1.0),
            double_sided: (!node.paint.double_sided).then_some(false),
            children: Some(entries(scene, &source.children, folder, depth + 1)?)
                .filter(|children| !children.is_empty()),
            ..node.shape.as_ref().map(shape).unwrap_or_default()
        };
        if let Origin::Holder(holder) = &source.origin {
            let path = pathdiff::diff_paths(&holder.model.path, folder).unwrap_or_else(|| holder.model.path.clone());
            let Some(path) = path.to_str() else { fail!("JSON can't hold the path {path:?}, which is not Unicode") };
            entry.model = Some(path.replace(std::path::MAIN_SEPARATOR, "/"));
            entry.branch = holder.branch.map(|branch| Branch { node: Some(branch.node), instance: branch.instance });
            entry.edits = Some(edits(scene, key, holder)).filter(|edits| !edits.is_empty());
        }
        Ok(entry)
    };
    own.map(entry).collect()
}

/// The file for an absolute path, with one root a line.
pub(in crate::formats) fn write(scene: &Scene, path: &Path) -> Parsed<Vec<u8>> {
    let head = serde_json::to_string(&File {
        version: Some(VERSION),
        camera: scene.camera.map(CameraFile::of).transpose()?,
        nodes: None,
    })?;
    let roots: Vec<_> = entries(scene, &scene.roots, &path.with_file_name(""), 1)?
        .iter()
        .map(serde_json::to_string)
        .collect::<Result<_, _>>()?;
    Ok(format!("{},\n \"nodes\": [\n  {}\n ]}}\n", &head[..head.len() - 1], roots.join(",\n  ")).into())
}
