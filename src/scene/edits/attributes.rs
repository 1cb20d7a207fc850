//! Changing an object's name, colour, shape or map id. Each change returns the old value, for undo.

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::scene::node::{check_color, check_map_id};
use crate::scene::nodes::atoms::AtomEdits;
use crate::scene::nodes::look::Restyled;
use crate::scene::{Key, ObjectId, Origin, Removed, Scene, Shape};

#[derive(Debug, Clone)]
pub(crate) enum Attribute {
    Name(Option<Arc<str>>),
    Color(Option<[f32; 3]>),
    MapId(Option<u32>),
    Shape(Box<Shaped>),
}

/// A node's shape, together with the edits that apply only to that shape, such as its look and its atom edits.
#[derive(Debug, Clone)]
pub(crate) struct Shaped {
    shape: Option<Shape>,
    is_replacement: bool,
    restyled: Option<Box<Restyled>>,
    atom_edits: Option<Box<AtomEdits>>,
    detached_atoms: Vec<Removed>,
}

impl Attribute {
    pub fn shape(shape: Shape) -> Self {
        Self::Shape(Box::new(Shaped {
            shape: Some(shape),
            is_replacement: true,
            restyled: None,
            atom_edits: None,
            detached_atoms: Vec::new(),
        }))
    }

    /// Whether two attributes are known to be equal. Shapes are not compared, and always count as different.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Name(name), Self::Name(other)) => name == other,
            (Self::Color(color), Self::Color(other)) => color == other,
            (Self::MapId(id), Self::MapId(other)) => id == other,
            _ => false,
        }
    }
}

impl Scene {
    /// Renames a node.
    ///
    /// # Errors
    /// If the object is missing, or is an atom.
    pub fn set_name(&mut self, object: ObjectId, name: &str) -> Result<()> {
        self.swap_attribute(object, Attribute::Name(Some(name.into())))
            .map(drop)
    }

    /// Sets the base colour of an object's own shape, in sRGB from 0 to 1. The colour tints any texture or vertex
    /// colours. `None` restores the original colour.
    ///
    /// # Errors
    /// If the object is missing or is the node that holds a model file, or the colour is out of range.
    pub fn set_color(&mut self, object: ObjectId, color: Option<[f32; 3]>) -> Result<()> {
        self.swap_attribute(object, Attribute::Color(color)).map(drop)
    }

    /// Replaces a node's shape. The node keeps its id, transform, children and any colour that it was given. If the old
    /// shape was a set of spheres, its atoms are removed, along with any nodes under them.
    ///
    /// # Errors
    /// If the object is missing, is an atom, or is the node that holds a model file.
    pub fn set_shape(&mut self, object: ObjectId, shape: Shape) -> Result<()> {
        self.swap_attribute(object, Attribute::shape(shape)).map(drop)
    }

    /// Gives an object a fixed id in [`Maps`](crate::Maps), which stays the same however the scene changes.
    ///
    /// Descendants without their own id share this one, and several objects may be given the same id. All other objects
    /// are numbered automatically, starting above the greatest fixed id.
    ///
    /// # Errors
    /// If the object is missing, or the id is outside 1 to 2³¹ − 1.
    pub fn set_map_id(&mut self, object: ObjectId, id: Option<u32>) -> Result<()> {
        self.swap_attribute(object, Attribute::MapId(id)).map(drop)
    }

    /// The colour that an object was given in code or in a scene file, if any.
    pub fn color(&self, object: ObjectId) -> Option<[f32; 3]> {
        let entry = &self.tree[self.tree.key_of(object)?];
        match object.atom {
            Some(_) => entry.color_override(),
            None => entry.paint().color,
        }
    }

    /// The map id that an object was [given](Self::set_map_id), if any.
    pub fn map_id(&self, object: ObjectId) -> Option<u32> {
        self.tree[self.tree.key_of(object)?].node.map_id
    }

    pub(crate) fn swap_attribute(&mut self, object: ObjectId, attribute: Attribute) -> Result<Attribute> {
        let old = self.override_attribute(object, attribute)?;
        let key = self.node_for(object)?;
        match old {
            Attribute::Shape(_) => self.pose([self.posed_with(key)]),
            Attribute::Color(_) => self.update(key),
            Attribute::Name(_) | Attribute::MapId(_) => self.commit(),
        }
        Ok(old)
    }

    /// Sets an attribute and returns the old value, without updating the node's items or committing.
    pub(super) fn override_attribute(&mut self, object: ObjectId, attribute: Attribute) -> Result<Attribute> {
        match attribute {
            Attribute::Color(color) => check_color(color)?,
            Attribute::MapId(id) => check_map_id(id)?,
            Attribute::Name(_) | Attribute::Shape(_) => {
                ensure!(object.atom.is_none(), "an atom has its name and its shape from its set");
            }
        }
        let key = self.node_for(object)?;
        let entry = &mut self.tree[key];
        ensure!(
            entry.holder().is_none() || matches!(attribute, Attribute::Name(_) | Attribute::MapId(_)),
            "the node that holds a model has no shape or colour of its own: choose one of the model's parts"
        );
        let old = match attribute {
            Attribute::Name(name) => Attribute::Name(std::mem::replace(&mut entry.node.name, name)),
            Attribute::Color(color) => Attribute::Color(std::mem::replace(&mut entry.overrides.color, color)),
            Attribute::MapId(id) => Attribute::MapId(std::mem::replace(&mut entry.node.map_id, id)),
            Attribute::Shape(shaped) => Attribute::Shape(Box::new(self.swap_shape(key, *shaped)?)),
        };
        if let Some(set) = self.tree[key].atom_set().cloned() {
            self.restyle_detached_atoms(ObjectId::node(key), &set)?;
        }
        Ok(old)
    }

    fn swap_shape(&mut self, key: Key, new: Shaped) -> Result<Shaped> {
        let mut detached_atoms = Vec::new();
        for child in self.tree.children(key).to_vec() {
            if matches!(self.tree[child].origin, Origin::Atom(_)) {
                detached_atoms.push(self.take_out(ObjectId::node(child))?);
            }
        }
        for atom in new.detached_atoms.into_iter().rev() {
            self.tree.restore(atom)?;
        }
        let entry = &mut self.tree[key];
        self.flattener.release_items(entry);
        Ok(Shaped {
            shape: std::mem::replace(&mut entry.node.shape, new.shape),
            is_replacement: std::mem::replace(&mut entry.overrides.replaces_shape, new.is_replacement),
            restyled: std::mem::replace(&mut entry.restyled, new.restyled),
            atom_edits: std::mem::replace(&mut entry.atom_edits, new.atom_edits),
            detached_atoms,
        })
    }
}
