//! Reading a STEP file as a tree, with a node for each use of a product. The uses of one product share its shape.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use stepmesh::internals::{self as theirs, Instance, Units};
use stepmesh::p21::{self, Exchange};

use super::entities::{Entry, Id};
use super::products::{self, TESSELLATED};
use super::tessellation::Tessellation;
use super::topology::{ShellFace, Topology};
use super::{colors, shape, tessellated};
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::{MAX_NODES, Model, ModelNode, Shape, Space, Unit, Up, require_memory};

/// The most bytes that a byte of the file takes once it is parsed and tessellated, in ordinary files.
const BYTES_PER_BYTE: usize = 24;
/// A file's unit is a known one if their lengths differ by less than this fraction.
const SAME_UNIT: f64 = 1e-6;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    require_memory(bytes.len(), BYTES_PER_BYTE)?;
    let read = catch_unwind(AssertUnwindSafe(|| read_entities(parse(bytes)?, reader)));
    read.unwrap_or_else(|_| Err("its geometry is not valid".into()))
}

fn parse(bytes: Vec<u8>) -> Parsed<Exchange> {
    p21::parse(&bytes).map_err(|error| match error {
        stepmesh::Error::Syntax { line, msg } => Fault::from(format!("it is cut short or damaged: {msg}")).at(line),
        other => other.into(),
    })
}

fn read_entities(mut file: Exchange, reader: &Reader) -> Parsed<Model> {
    let (assembly, units) = products::decode(&mut file, reader)?;
    let is_it = |known: &Unit| (known.in_terms_of(Unit::MILLIMETER) / units.length_mm - 1.0).abs() < SAME_UNIT;
    let known_unit = Unit::LENGTHS.into_iter().find(is_it);
    let unit = if known_unit.is_some() { units.length_mm } else { 1.0 };
    let mut tree = Tree {
        shapes: shapes(&file, &assembly, unit, reader)?,
        file: &file,
        assembly: &assembly,
        unit,
        model: Model {
            space: Space::new(known_unit.or(Some(Unit::MILLIMETER)), Some(Up::Z)),
            ..Model::default()
        },
    };
    for root in &assembly.roots {
        tree.add(root, None)?;
    }
    Ok(tree.model)
}

/// Every shape of the assembly, each built once, on all cores.
fn shapes(file: &Exchange, assembly: &theirs::Model, unit: f64, reader: &Reader) -> Parsed<FxHashMap<Id, Shape>> {
    let mut used: Vec<(Id, Units)> = assembly
        .parts
        .iter()
        .flat_map(|part| part.breps.iter().copied())
        .collect();
    used.sort_by_key(|&(id, _)| id);
    used.dedup_by_key(|&mut (id, _)| id);
    let colors = colors::of_entities(file);
    let face_count = Entry::all(file)
        .filter(|entry| ["ADVANCED_FACE", "FACE_SURFACE", "FACE"].contains(&entry.name()))
        .count();
    let done = AtomicUsize::new(0);
    let on_face = || reader.parsed(done.fetch_add(1, Ordering::Relaxed).min(face_count), face_count);
    let build = |&(id, units): &(Id, Units)| -> Parsed<(Id, Shape)> {
        let entry = Entry::of(file, id)?;
        if TESSELLATED.contains(&entry.name()) {
            return Ok((id, tessellated::build(entry, units.length_mm / unit, &colors)?));
        }
        let topology = Topology::decode(entry, units)?;
        let in_shape = |fault: Fault| fault.within(format!("{} #{id}", entry.name()));
        let tessellation = Tessellation::of(&topology, &on_face).map_err(in_shape)?;
        let color_of = |face: &ShellFace| {
            [face.face.id, face.shell, id]
                .iter()
                .find_map(|id| colors.get(id).copied())
        };
        Ok((
            id,
            shape::build(topology, tessellation, unit, color_of).map_err(in_shape)?,
        ))
    };
    // Collecting twice makes the first failure the one that is reported, whichever thread was quicker.
    let results: Vec<_> = used.par_iter().map(build).collect();
    results.into_iter().collect()
}

struct Tree<'a> {
    file: &'a Exchange,
    assembly: &'a theirs::Model,
    shapes: FxHashMap<Id, Shape>,
    /// The model's unit in millimetres.
    unit: f64,
    model: Model,
}

impl Tree<'_> {
    /// Adds a use of a product, with all its parts. The crate has limited how deep and how many those are.
    fn add(&mut self, instance: &Instance, parent: Option<u32>) -> Parsed<()> {
        let part = &self.assembly.parts[instance.part];
        if part.breps.is_empty() && part.children.is_empty() {
            return Ok(());
        }
        let column = |column: usize| DVec3::from(instance.transform.m.map(|row| row[column]));
        let mut node = ModelNode {
            name: part.name.as_deref().map(Into::into),
            rest: DAffine3::from_mat3_translation(
                DMat3::from_cols(column(0), column(1), column(2)),
                column(3) / self.unit,
            ),
            parent,
            ..ModelNode::default()
        };
        let mut solids = &part.breps[..];
        if let [(only, _)] = solids {
            node.shape = Some(self.shapes[only].clone());
            solids = &[];
        }
        let number = self.push(node)?;
        for &(id, _) in solids {
            self.push(ModelNode {
                name: Entry::of(self.file, id)?
                    .text(0)
                    .or(part.name.as_deref())
                    .map(Into::into),
                shape: Some(self.shapes[&id].clone()),
                parent: Some(number),
                ..ModelNode::default()
            })?;
        }
        part.children.iter().try_for_each(|child| self.add(child, Some(number)))
    }

    fn push(&mut self, node: ModelNode) -> Parsed<u32> {
        let model = &mut self.model;
        if model.nodes.len() >= MAX_NODES {
            fail!("it has more than {MAX_NODES} nodes");
        }
        let number = model.nodes.len() as u32;
        match node.parent {
            Some(parent) => model.nodes[parent as usize].children.push(number),
            None => model.roots.push(number),
        }
        model.nodes.push(node);
        Ok(number)
    }
}
