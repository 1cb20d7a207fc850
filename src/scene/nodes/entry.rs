//! A node once it is in a scene: where it came from, what the user changed about it, and its state in the world.

use std::sync::Arc;

use glam::DAffine3;

use super::atoms::AtomEdits;
use super::look::{Look, Restyled};
use super::overrides::{Overrides, TransformOverride};
use crate::geometry::Sphere;
use crate::scene::shapes::flat_shape::FlatShape;
use crate::scene::{Address, Flags, Form, ItemId, Key, Model, Node, Paint, Part, Shape};

/// A node that holds a model file's nodes as its children.
#[derive(Debug, Clone)]
pub(crate) struct Holder {
    pub model: Arc<Model>,
    /// The top of the branch, if the holder has only one branch of the model, as for a duplicated part. `None` if it
    /// has the whole model.
    pub branch: Option<Address>,
    /// Whether the holder was made by opening a model file directly. Such a holder is left out of objects' paths.
    pub implicit: bool,
}

impl Holder {
    /// The model addresses of the holder's children, before any edit.
    pub fn tops(&self) -> Vec<Address> {
        match self.branch {
            Some(branch) => vec![branch],
            None => self.model.roots.iter().copied().map(Address::of_node).collect(),
        }
    }
}

/// Where a node came from.
#[derive(Debug, Clone)]
pub(crate) enum Origin {
    /// Added by a program or by a scene file.
    Own,
    Holder(Holder),
    Model {
        holder: Key,
        address: Address,
    },
    /// An atom that was detached from its parent's set.
    Atom(u32),
}

/// A node's derived state, which depends on its ancestors. Only flattening writes it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Placed {
    pub world_from_local: DAffine3,
    /// The node's flags combined with its ancestors'.
    pub flags: Flags,
    /// One item for each part of the node's shape.
    pub items: Vec<ItemId>,
    /// Whether a model file scales this node or an ancestor to zero on an axis.
    pub is_flattened: bool,
    /// Whether anything other than a model file scales this node or an ancestor to zero on an axis. The node is then
    /// hidden.
    pub is_collapsed: bool,
    pub flat_shape: Option<Box<FlatShape>>,
    /// One cap item for each section plane that cuts the node's shape.
    pub caps: Vec<ItemId>,
    /// The item of a molecule's bonds, once they have been shown.
    pub sticks: Option<ItemId>,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    /// The node as it was added, or as its model's animation poses it.
    pub(crate) node: Node,
    pub(crate) origin: Origin,
    pub(crate) overrides: Overrides,
    pub(crate) atom_edits: Option<Box<AtomEdits>>,
    /// The node's look and original shape, if it has a look. `node` then holds the restyled shape that is shown.
    pub(crate) restyled: Option<Box<Restyled>>,
    pub(crate) placed: Placed,
    /// Breaks ties: of two nodes at exactly the same depth, a pick returns the one with the higher rank. That is the
    /// one added later.
    pub(crate) tie_rank: Key,
}

impl Entry {
    pub(crate) fn new(node: Node, origin: Origin, tie_rank: Key) -> Self {
        Self {
            node,
            origin,
            overrides: Overrides::default(),
            atom_edits: None,
            restyled: None,
            placed: Placed::default(),
            tie_rank,
        }
    }

    /// The node without its overrides.
    pub fn unedited(&self) -> &Node {
        &self.node
    }

    pub fn look(&self) -> Look {
        self.restyled
            .as_ref()
            .map(|restyled| restyled.look.clone())
            .unwrap_or_default()
    }

    pub fn has_sticks(&self) -> bool {
        self.restyled.as_ref().is_some_and(|restyled| restyled.look.has_sticks)
    }

    /// The node's original shape, without any look applied.
    pub fn own_shape(&self) -> Option<&Shape> {
        self.restyled
            .as_ref()
            .map(|restyled| &restyled.shape)
            .or(self.node.shape.as_ref())
    }

    pub fn tie_rank(&self) -> Key {
        self.tie_rank
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn transform_override(&self) -> &TransformOverride {
        &self.overrides.transform
    }

    pub fn parent_from_local(&self) -> DAffine3 {
        self.overrides.transform.over(self.node.local)
    }

    pub fn flags(&self) -> Flags {
        self.overrides.flags.unwrap_or(self.node.flags)
    }

    /// The node's flags combined with its ancestors'.
    pub fn flags_in_effect(&self) -> Flags {
        self.placed.flags
    }

    pub fn paint(&self) -> Paint {
        Paint {
            color: self.overrides.color.or(self.node.paint.color),
            ..self.node.paint
        }
    }

    pub fn color_override(&self) -> Option<[f32; 3]> {
        self.overrides.color
    }

    pub fn has_replaced_shape(&self) -> bool {
        self.overrides.replaces_shape
    }

    /// The edits to this node's atoms. `None` unless the node is a molecule with an edited atom.
    pub fn atom_edits(&self) -> Option<&AtomEdits> {
        self.atom_edits.as_deref()
    }

    /// The node's address in its model, if it came from a model file.
    pub fn address(&self) -> Option<Address> {
        match self.origin {
            Origin::Model { address, .. } => Some(address),
            _ => None,
        }
    }

    pub fn holder(&self) -> Option<&Holder> {
        match &self.origin {
            Origin::Holder(holder) => Some(holder),
            _ => None,
        }
    }

    /// The holder of the node's model, if the node came from a model file.
    pub fn model_holder(&self) -> Option<Key> {
        match self.origin {
            Origin::Model { holder, .. } => Some(holder),
            _ => None,
        }
    }

    /// Changes the node's holder to `to`, if its holder is `from`.
    pub(crate) fn hand_over(&mut self, from: Key, to: Key) {
        if let Origin::Model { holder, .. } = &mut self.origin
            && *holder == from
        {
            *holder = to;
        }
    }

    /// Whether the node came from a model file, or is an atom that was detached from a set of spheres.
    pub fn is_in_model(&self) -> bool {
        matches!(self.origin, Origin::Model { .. } | Origin::Atom(_))
    }

    /// The node's set of spheres, if it is a molecule.
    pub fn atom_set(&self) -> Option<&Part> {
        let shape = self.node.shape.as_ref()?;
        if matches!(shape.kind, Form::Atoms(_)) {
            shape.parts.first()
        } else {
            None
        }
    }

    /// The sphere of one of this molecule's atoms. `None` if the atom was detached or does not exist.
    pub fn attached_atom(&self, atom: u32) -> Option<Sphere> {
        if self.atom_edits().is_some_and(|edits| edits.node_of(atom).is_some()) {
            return None;
        }
        self.atom_set()?.primitives.sphere(atom)
    }
}
