//! Reads and writes a scene file's measurements. A mark refers to its object by an index into the scene file's own
//! nodes, counted parents first.

use glam::{DAffine3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::keys::needed;
use super::parts::Numbering;
use super::schema::{FileAnchor, FileFeature, FileMark, FileMeasurement};
use crate::formats::{Parsed, Reader, fail};
use crate::geometry::{Feature, FeatureKind};
use crate::scene::{Address, Anchor, Between, Key, Mark, Note, ObjectId, Origin, Scene};

const BETWEEN: [(&str, Between); 3] = [
    ("points", Between::Points),
    ("features", Between::Features),
    ("objects", Between::Objects),
];

/// Lists the nodes that a scene file stores itself, in file order. Nodes from models, and atoms, are left out.
fn file_nodes(scene: &Scene) -> Vec<Key> {
    let tree = scene.tree();
    // The order in which a model's parts and atoms were edited is not saved, so sort them by index.
    let rank = |&key: &Key| match *tree[key].origin() {
        Origin::Model { address, .. } => (0, address.node, address.instance),
        Origin::Atom(atom) => (1, atom, None),
        Origin::Own | Origin::Holder(_) => (2, 0, None),
    };
    let mut keys = tree.keys_with_siblings_sorted_by(rank);
    keys.retain(|&key| !tree[key].is_in_model());
    keys
}

/// Converts the scene's measurements to their keys. Skips a measurement if one of its objects has been removed.
pub(super) fn write(scene: &Scene) -> Vec<FileMeasurement> {
    if scene.notes.list.is_empty() {
        return Vec::new();
    }
    let places: FxHashMap<Key, u32> = file_nodes(scene).into_iter().zip(0..).collect();
    let write_mark = |mark: &Mark| {
        let (holder, address) = match *scene.tree()[mark.object.key].origin() {
            Origin::Model { holder, address } => (holder, Some(address)),
            _ => (mark.object.key, None),
        };
        FileMark {
            on: places.get(&holder).copied(),
            node: address.map(|address| address.node),
            instance: address.and_then(|address| address.instance),
            atom: mark.object.atom,
            point: Some(mark.point.into()),
            feature: (mark.feature.kind != FeatureKind::Other).then(|| write_feature(&mark.feature)),
            thickness: mark.thickness,
            marginal: mark.is_marginal.then_some(true),
            placed: Some(DMat4::from(mark.world_from_local).to_cols_array()),
            anchor: mark.anchor.map(write_anchor),
        }
    };
    let is_whole = |note: &&Note| note.followed(scene).is_some();
    let write_note = |note: &Note| FileMeasurement {
        name: Some(note.name.clone()),
        between: BETWEEN
            .iter()
            .find(|(_, between)| *between == note.between)
            .map(|&(name, _)| name.into()),
        marks: Some(note.marks.iter().map(write_mark).collect()),
    };
    scene.notes.list.iter().filter(is_whole).map(write_note).collect()
}

/// Whether a measurement has a key that came with version 5.
pub(super) fn needs_version_5(measurement: &FileMeasurement) -> bool {
    let is_new = |feature: &FileFeature| feature.apex.is_some() || feature.major_radius.is_some();
    let mut marks = measurement.marks.iter().flatten();
    marks.any(|mark| mark.anchor.is_some() || mark.feature.as_ref().is_some_and(is_new))
}

fn write_feature(feature: &Feature) -> FileFeature {
    FileFeature {
        kind: Some(feature.kind.to_string()),
        residual: feature.residual,
        centre: feature.center.map(Into::into),
        direction: feature.direction.map(Into::into),
        radius: feature.radius,
        length: feature.length,
        area: feature.area,
        concave: feature.concave,
        apex: feature.apex.map(Into::into),
        angle: feature.angle,
        major_radius: feature.major_radius,
    }
}

/// Reads the measurements. One is left out, with a warning, if its part has since been moved or resized in the model
/// file.
pub(super) fn read(
    measurements: Vec<FileMeasurement>,
    scene: &Scene,
    numbering: &Numbering,
    reader: &Reader,
) -> Parsed<Vec<Note>> {
    let mut objects = Objects {
        scene,
        numbering,
        file_nodes: if measurements.is_empty() {
            Vec::new()
        } else {
            file_nodes(scene)
        },
        model_nodes: FxHashMap::default(),
    };
    let mut notes = Vec::new();
    for measurement in measurements {
        let name = measurement.name.clone().unwrap_or_default();
        if measurement.marks.iter().flatten().any(|mark| objects.has_changed(mark)) {
            reader.warn(format!(
                "the measurement {name:?} is left out, since its part was changed in the model file"
            ));
            continue;
        }
        let note = objects.note(measurement);
        notes.push(note.map_err(|fault| fault.within(format!("the measurement {name:?}")))?);
    }
    Ok(notes)
}

struct Objects<'a> {
    scene: &'a Scene,
    numbering: &'a Numbering,
    file_nodes: Vec<Key>,
    /// For each holder, its model's nodes by address. Filled on first use.
    model_nodes: FxHashMap<Key, FxHashMap<Address, Key>>,
}

impl Objects<'_> {
    fn note(&mut self, measurement: FileMeasurement) -> Parsed<Note> {
        let written = measurement.between.as_deref().unwrap_or("points");
        let Some(&(_, between)) = BETWEEN.iter().find(|(name, _)| *name == written) else {
            fail!("it can't be taken between {written:?}");
        };
        let marks = needed(measurement.marks, "marks")?;
        if !(1..=Note::MAX_MARKS).contains(&marks.len()) {
            fail!("it must have one to four marks");
        }
        Ok(Note {
            name: measurement.name.unwrap_or_default(),
            between,
            marks: marks.into_iter().map(|mark| self.mark(mark)).collect::<Parsed<_>>()?,
        })
    }

    fn mark(&mut self, mark: FileMark) -> Parsed<Mark> {
        let object = self
            .object(&mark)
            .ok_or("one of its marks is on nothing in the scene")?;
        let placed = mark
            .placed
            .map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
        Ok(Mark {
            object,
            point: needed(mark.point, "point")?.into(),
            feature: mark.feature.map(read_feature).transpose()?.unwrap_or_default(),
            thickness: mark.thickness,
            anchor: mark.anchor.map(read_anchor).transpose()?,
            is_marginal: mark.marginal.unwrap_or_default(),
            world_from_local: placed.or(self.scene.world_from_local(object)).unwrap_or_default(),
        })
    }

    fn has_changed(&self, mark: &FileMark) -> bool {
        let holder = mark.on.and_then(|on| self.file_nodes.get(on as usize));
        let followed = holder.and_then(|holder| self.numbering.followed.get(holder));
        followed
            .zip(mark.node)
            .is_some_and(|(followed, node)| followed.has_changed(node))
    }

    fn object(&mut self, mark: &FileMark) -> Option<ObjectId> {
        let mut key = *self.file_nodes.get(mark.on? as usize)?;
        let atom = match (mark.atom, self.scene.tree().model_of(key)) {
            (Some(atom), Some(model)) => Some(self.numbering.atom(model, atom)?),
            (atom, _) => atom,
        };
        if let Some(node) = mark.node {
            let of_holder = || self.scene.tree().model_nodes(key).into_iter().collect();
            let address = Address {
                node: self.numbering.followed.get(&key)?.number(node),
                instance: mark.instance,
            };
            key = *self.model_nodes.entry(key).or_insert_with(of_holder).get(&address)?;
        }
        Some(ObjectId { key, atom }).filter(|&object| self.scene.contains(object))
    }
}

fn read_feature(feature: FileFeature) -> Parsed<Feature> {
    let written = needed(feature.kind, "kind")?;
    let Some(kind) = FeatureKind::ALL.into_iter().find(|kind| kind.to_string() == written) else {
        fail!("the kind {written:?} is unknown");
    };
    Ok(Feature {
        kind,
        residual: feature.residual,
        center: feature.centre.map(Into::into),
        direction: feature
            .direction
            .and_then(|direction| DVec3::from(direction).try_normalize()),
        radius: feature.radius,
        length: feature.length,
        area: feature.area,
        concave: feature.concave,
        apex: feature.apex.map(Into::into),
        angle: feature.angle,
        major_radius: feature.major_radius,
    })
}

fn write_anchor(anchor: Anchor) -> FileAnchor {
    FileAnchor {
        part: Some(anchor.part),
        vertices: Some(anchor.vertices),
        weights: Some(anchor.weights.into()),
        corners: Some(anchor.corners.map(Into::into)),
    }
}

fn read_anchor(anchor: FileAnchor) -> Parsed<Anchor> {
    Ok(Anchor {
        part: needed(anchor.part, "part")?,
        vertices: needed(anchor.vertices, "vertices")?,
        weights: needed(anchor.weights, "weights")?.into(),
        corners: needed(anchor.corners, "corners")?.map(Into::into),
    })
}
