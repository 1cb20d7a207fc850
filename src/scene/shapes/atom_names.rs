//! What a molecule's file says about its atoms, apart from where they are.

use std::sync::OnceLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ResidueKind {
    /// A link of a protein or a nucleic acid.
    Polymer,
    Ligand,
    Ion,
    Water,
}

/// The names of a molecule's atoms, residues and chains, and what else its file says of them. Any list may be empty.
#[derive(Debug, Default)]
pub(crate) struct AtomNames {
    /// The name of each residue, such as "A GLN 27".
    pub residues: Vec<String>,
    pub chains: Vec<String>,
    /// For each residue, its chain's index in `chains`.
    pub residue_chains: Vec<u32>,
    pub names: Vec<String>,
    /// For each atom, its indices in `residues` and in `names`.
    pub atoms: Vec<[u32; 2]>,
    pub residue_kinds: Vec<ResidueKind>,
    /// Each atom's covalent radius, in ångströms.
    pub covalent_radii: Vec<f32>,
    /// The bonds that the file states.
    pub stated_bonds: Vec<[u32; 2]>,
    /// All bonds, once they have been looked for.
    pub bonds: OnceLock<Vec<[u32; 2]>>,
}

impl AtomNames {
    pub fn residue_of(&self, atom: u32) -> Option<u32> {
        let &[residue, _] = self.atoms.get(atom as usize)?;
        ((residue as usize) < self.residues.len()).then_some(residue)
    }

    /// The atoms of a residue. They are a range, because atoms are stored in order of their residue.
    pub fn atoms_of(&self, residue: u32) -> std::ops::Range<u32> {
        let first_of = |wanted: u32| self.atoms.partition_point(|&[residue, _]| residue < wanted) as u32;
        first_of(residue)..first_of(residue + 1)
    }

    pub fn residues_of_kind(&self, kind: ResidueKind) -> impl Iterator<Item = u32> + '_ {
        (0..self.residue_kinds.len() as u32).filter(move |&residue| self.residue_kinds[residue as usize] == kind)
    }

    pub fn kind_of(&self, atom: u32) -> Option<ResidueKind> {
        self.residue_kinds.get(self.residue_of(atom)? as usize).copied()
    }

    pub fn name_of(&self, atom: u32) -> Option<&str> {
        let &[_, name] = self.atoms.get(atom as usize)?;
        self.names.get(name as usize).map(String::as_str)
    }

    pub fn chain_of(&self, atom: u32) -> Option<u32> {
        self.residue_chains.get(self.residue_of(atom)? as usize).copied()
    }

    /// An atom's label, such as "A GLN 27 CA". An atom with no residue is labelled with its name and number.
    pub fn label(&self, atom: u32) -> String {
        let [residue, name] = self.atoms.get(atom as usize).copied().unwrap_or([u32::MAX; 2]);
        let name = self.names.get(name as usize).map_or("atom", String::as_str);
        match self.residues.get(residue as usize) {
            Some(residue) => format!("{residue} {name}"),
            None => format!("{name} {atom}"),
        }
    }
}
