//! Typed access to a STEP file's entities. Each failure names the entity.

use glam::DVec3;
use stepmesh::internals::Frame;
use stepmesh::p21::{Exchange, Record, Value};

use crate::formats::{Fault, Parsed};

/// An entity's number, which the file writes as #12.
pub(super) type Id = u64;

/// One record of an entity. A complex entity has several.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub file: &'a Exchange,
    pub id: Id,
    record: &'a Record,
}

impl<'a> Entry<'a> {
    /// An entity's first record.
    pub fn of(file: &'a Exchange, id: Id) -> Parsed<Self> {
        let record = file.entities.get(&id).and_then(|entity| entity.records.first());
        let record = record.ok_or_else(|| format!("#{id} is used, and never defined"))?;
        Ok(Self { file, id, record })
    }

    /// Every record of the file, in no set order.
    pub fn all(file: &'a Exchange) -> impl Iterator<Item = Self> {
        let entities = file.entities.iter();
        entities.flat_map(move |(&id, entity)| entity.records.iter().map(move |record| Self { file, id, record }))
    }

    /// All records of its entity.
    pub fn records(self) -> impl Iterator<Item = Self> {
        self.file.entities[&self.id]
            .records
            .iter()
            .map(move |record| Self { record, ..self })
    }

    pub fn name(&self) -> &'a str {
        &self.record.name
    }

    pub fn values(&self) -> &'a [Value] {
        &self.record.params
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        format!("{} #{} {cause}", self.name(), self.id).into()
    }

    pub fn unsupported(&self) -> Fault {
        self.fault("is of a kind that is not read")
    }

    /// The value at an index, converted by `convert`. `what` names the type that it must have.
    pub fn value<T>(&self, index: usize, what: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> Parsed<T> {
        let converted = self.values().get(index).and_then(convert);
        converted.ok_or_else(|| self.fault(format!("needs {what} as its value {}", index + 1)))
    }

    /// The entity that a value refers to.
    pub fn entry(&self, index: usize) -> Parsed<Self> {
        Self::of(self.file, self.value(index, "an entity", reference)?)
    }

    /// The entities that a list refers to.
    pub fn entries(&self, index: usize) -> Parsed<Vec<Self>> {
        let ids = self.value(index, "a list of entities", |value| list_of(value, reference))?;
        ids.into_iter().map(|id| Self::of(self.file, id)).collect()
    }

    /// All entities that it refers to, directly or in a list. Those that are not defined are left out.
    pub fn mentions(self) -> impl Iterator<Item = Self> {
        let values = self.values().iter().flat_map(|value| match value {
            Value::List(items) => &items[..],
            other => std::slice::from_ref(other),
        });
        values.filter_map(move |value| Self::of(self.file, reference(value)?).ok())
    }

    pub fn number(&self, index: usize) -> Parsed<f64> {
        self.value(index, "a number", number)
    }

    pub fn flag(&self, index: usize) -> Parsed<bool> {
        self.value(index, ".T. or .F.", |value| match value {
            Value::Enum(word) if word == "T" || word == "F" => Some(word == "T"),
            _ => None,
        })
    }

    /// The text at an index, unless it is empty or a placeholder.
    pub fn text(&self, index: usize) -> Option<&'a str> {
        match self.values().get(index)? {
            Value::Str(text) if !["", "NONE"].contains(&text.trim()) => Some(text),
            _ => None,
        }
    }

    /// The coordinates of a `CARTESIAN_POINT` or a `DIRECTION`.
    pub fn coordinates(&self) -> Parsed<DVec3> {
        self.value(1, "three numbers", vector)
    }

    /// The axes of an `AXIS2_PLACEMENT_3D`, with its origin multiplied by `scale`.
    pub fn frame(&self, scale: f64) -> Parsed<Frame> {
        let direction = |index: usize, default: DVec3| match self.values().get(index) {
            Some(Value::Unset) => Ok(default),
            _ => self.entry(index)?.coordinates(),
        };
        let origin = self.entry(1)?.coordinates()? * scale;
        let frame = Frame::new(
            origin.into(),
            direction(2, DVec3::Z)?.into(),
            direction(3, DVec3::X)?.into(),
        );
        frame.ok_or_else(|| self.fault("has an axis of no length"))
    }
}

pub(super) fn reference(value: &Value) -> Option<Id> {
    if let Value::Ref(id) = *value { Some(id) } else { None }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Real(real) => Some(*real).filter(|real| real.is_finite()),
        Value::Int(whole) => Some(*whole as f64),
        Value::Typed(_, inner) => number(inner),
        _ => None,
    }
}

pub(super) fn vector(value: &Value) -> Option<DVec3> {
    <[f64; 3]>::try_from(list_of(value, number)?).ok().map(DVec3::from)
}

/// A list whose every item `convert` accepts.
pub(super) fn list_of<T>(value: &Value, convert: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    let Value::List(items) = value else { return None };
    items.iter().map(convert).collect()
}
