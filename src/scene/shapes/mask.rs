//! The set of atoms or points that are left out of a shape.

use fixedbitset::FixedBitSet;

/// The numbers of the atoms or points that are left out. It grows as numbers are inserted.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct AtomMask(FixedBitSet);

impl AtomMask {
    #[inline]
    pub fn has(&self, atom: u32) -> bool {
        self.0.contains(atom as usize)
    }

    pub fn insert(&mut self, atom: u32) {
        self.0.grow_and_insert(atom as usize);
    }

    pub fn remove(&mut self, atom: u32) {
        if self.has(atom) {
            self.0.remove(atom as usize);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.ones().map(|atom| atom as u32)
    }
}

impl FromIterator<u32> for AtomMask {
    fn from_iter<Atoms: IntoIterator<Item = u32>>(atoms: Atoms) -> Self {
        Self(atoms.into_iter().map(|atom| atom as usize).collect())
    }
}
