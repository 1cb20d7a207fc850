//! The assembly: which shapes each product has, and where its parts are.
//!
//! The crate finds that, but only for closed solids, and refuses a component without one. So every other kind of shape
//! is first marked as a solid, and each product gets an empty stand-in, which also tells its unit.

use rustc_hash::FxHashSet;
use stepmesh::internals::{Model, Units, decode_model};
use stepmesh::p21::{Entity, Exchange, Record, Value};

use super::entities::{Entry, Id};
use crate::formats::{Parsed, Reader};

/// The kinds of shape, beside closed solids, that consist of faces.
const OTHER_SHAPES: [&str; 3] = ["FACETED_BREP", "SHELL_BASED_SURFACE_MODEL", "FACE_BASED_SURFACE_MODEL"];
/// The kinds of shape that consist of triangles.
pub(super) const TESSELLATED: [&str; 4] = [
    "TESSELLATED_SOLID",
    "TESSELLATED_SHELL",
    "TRIANGULATED_SURFACE_SET",
    "COMPLEX_TRIANGULATED_SURFACE_SET",
];

/// The file's assembly, and the unit of its first root. A part's `breps` are all its shapes.
pub(super) fn decode(file: &mut Exchange, reader: &Reader) -> Parsed<(Model, Units)> {
    let survey = Survey::of(file);
    if let Some(id) = survey.untrimmed {
        reader.warn(format!(
            "surfaces that are not faces of a shell, such as #{id}, are left out"
        ));
    }
    let solid = || Record {
        name: "MANIFOLD_SOLID_BREP".into(),
        params: Vec::new(),
    };
    for id in &survey.shapes {
        file.entities
            .entry(*id)
            .and_modify(|entity| entity.records.push(solid()));
    }
    let mut stand_ins = FxHashSet::default();
    let mut unused_ids = (0..Id::MAX).rev();
    for representation in &survey.representations {
        let id = unused_ids
            .find(|id| !file.entities.contains_key(id))
            .unwrap_or_default();
        let mut records = file
            .entities
            .get_mut(representation)
            .into_iter()
            .flat_map(|entity| &mut entity.records);
        if let Some(Value::List(items)) = records.next().and_then(|record| record.params.get_mut(1)) {
            items.push(Value::Ref(id));
            file.entities.insert(id, Entity { records: vec![solid()] });
            stand_ins.insert(id);
        }
    }
    for usage in &survey.empty_usages {
        file.entities.remove(usage);
    }

    let mut model = decode_model(file)?;
    let of_roots = model.roots.iter().map(|root| &model.parts[root.part]);
    let first_shape = of_roots.chain(&model.parts).find_map(|part| part.breps.first());
    let &(_, units) = first_shape.ok_or("it has no geometry")?;
    let is_tessellated = |id: Id| Entry::of(file, id).is_ok_and(|shape| TESSELLATED.contains(&shape.name()));
    for part in &mut model.parts {
        part.breps.retain(|(id, _)| !stand_ins.contains(id));
        // AP242 may give a product both exactly and as triangles.
        if !part.breps.iter().all(|&(id, _)| is_tessellated(id)) {
            part.breps.retain(|&(id, _)| !is_tessellated(id));
        }
    }
    let used: FxHashSet<usize> = model
        .parts
        .iter()
        .flat_map(|part| &part.children)
        .map(|child| child.part)
        .collect();
    let components = model.parts.iter().enumerate().filter(|(index, _)| used.contains(index));
    let empty = components.filter(|(_, part)| part.breps.is_empty() && part.children.is_empty());
    let count = empty.count() + survey.empty_usages.len();
    if count > 0 {
        reader.warn(format!(
            "{count} of its components have no shape in this file, and other files are not read"
        ));
    }
    Ok((model, units))
}

#[derive(Default)]
struct Survey {
    /// The shapes that the crate would not list.
    shapes: Vec<Id>,
    /// The representations that define something's shape.
    representations: FxHashSet<Id>,
    /// The uses of components that have neither a representation nor components of their own.
    empty_usages: Vec<Id>,
    /// A surface that is given outside any shell.
    untrimmed: Option<Id>,
}

impl Survey {
    fn of(file: &Exchange) -> Self {
        let mut survey = Self::default();
        let mut with_content = FxHashSet::default();
        let mut usages = Vec::new();
        for entry in Entry::all(file) {
            match entry.name() {
                "SHAPE_DEFINITION_REPRESENTATION" => {
                    let product = entry.entry(0).and_then(|shape| shape.entry(2));
                    with_content.extend(product.map(|product| product.id));
                    survey
                        .representations
                        .extend(entry.entry(1).map(|representation| representation.id));
                }
                "NEXT_ASSEMBLY_USAGE_OCCURRENCE" => {
                    with_content.extend(entry.entry(3).map(|parent| parent.id));
                    usages.extend(entry.entry(4).map(|child| (entry.id, child.id)));
                }
                "CURVE_BOUNDED_SURFACE" => survey.untrimmed = survey.untrimmed.max(Some(entry.id)),
                name if OTHER_SHAPES.contains(&name) || TESSELLATED.contains(&name) => survey.shapes.push(entry.id),
                _ => {}
            }
        }
        usages.retain(|(_, child)| !with_content.contains(child));
        survey.empty_usages = usages.into_iter().map(|(usage, _)| usage).collect();
        survey
    }
}
