//! Showing a molecule's bonds, and telling which one was picked.

use crate::error::{Error, Result, ensure};
use crate::scene::{Form, ObjectId, Scene};

/// A bond between two atoms.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bond {
    /// The two atoms.
    pub atoms: [ObjectId; 2],
    /// The distance between their centres, where they are now, in world units.
    pub length: f64,
}

impl Scene {
    /// Shows a molecule as small balls with a stick for each bond, or again as spheres of their true size. A hit on a stick
    /// names the molecule, and its `primitive` is the number that [`bond`](Self::bond) takes.
    ///
    /// # Errors
    /// If the object is not a molecule.
    pub fn set_ball_and_stick(&mut self, molecule: ObjectId, is_on: bool) -> Result<()> {
        ensure!(self.atom_count(molecule).is_some(), "only a molecule has bonds");
        let look = self.look(molecule).ok_or_else(Error::gone)?;
        self.set_look(molecule, look.with_sticks(is_on))
    }

    /// One of a molecule's bonds, by its number. `None` if there is no such bond, or one of its atoms was removed.
    pub fn bond(&self, molecule: ObjectId, number: u32) -> Option<Bond> {
        let shape = self.tree.get(self.tree.key_of(molecule)?)?.own_shape()?;
        let Form::Atoms(names) = &shape.kind else { return None };
        let &[first, second] = names.bonds(&shape.parts[0].primitives).get(number as usize)?;
        let atoms = [self.atom(molecule, first)?, self.atom(molecule, second)?];
        let center = |atom| Some(self.world_from_local(atom)?.translation);
        let length = center(atoms[0])?.distance(center(atoms[1])?);
        Some(Bond { atoms, length })
    }
}
