//! Facts about elements and residues: covalent radii, and whether a residue is part of a chain, a ligand, an ion or water.

use glam::DVec3;

use crate::scene::{AtomNames, ResidueKind};

/// In ångströms, from Cordero and others, "Covalent radii revisited" (2008). Metals are in their low-spin state.
#[rustfmt::skip]
const COVALENT_RADII: &[(&str, f32)] = &[
    ("C", 0.76), ("O", 0.66), ("N", 0.71), ("H", 0.31), ("D", 0.31), ("S", 1.05), ("P", 1.07), ("F", 0.57), ("Cl", 1.02),
    ("Br", 1.20), ("I", 1.39), ("B", 0.84), ("Si", 1.11), ("Se", 1.20), ("As", 1.19), ("Te", 1.38), ("Li", 1.28),
    ("Be", 0.96), ("Na", 1.66), ("Mg", 1.41), ("Al", 1.21), ("K", 2.03), ("Ca", 1.76), ("Mn", 1.39), ("Fe", 1.32),
    ("Co", 1.26), ("Ni", 1.24), ("Cu", 1.32), ("Zn", 1.22), ("He", 0.28), ("Ne", 0.58), ("Ar", 1.06), ("Kr", 1.16),
];
/// The radius for any other element, which is that of a typical transition metal.
const OTHER_RADIUS: f32 = 1.45;

const WATERS: &str = "HOH WAT DOD H2O SOL TIP TIP3 TIP4 T3P T4P SPC";
const AMINO_ACIDS: &str = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL UNK";
const NUCLEOTIDES: &str = "A C G U I N DA DC DG DT DI DN";
/// The atom of one link of a chain, and the atom of the next link that it bonds to.
const LINKS: [[&str; 2]; 2] = [["C", "N"], ["O3'", "P"]];
/// A peptide bond is 1.33 Å long, and the link between two nucleotides 1.6 Å.
const LONGEST_LINK: f64 = 2.0;

pub(super) fn covalent_radius(symbol: &[u8]) -> f32 {
    let known = COVALENT_RADII
        .iter()
        .find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(symbol));
    known.map_or(OTHER_RADIUS, |&(_, radius)| radius)
}

/// What a residue is, as far as its name tells. A `HETATM` record marks one that is not a standard link of a chain.
pub(super) fn kind_by_name(name: &[u8], is_hetero: bool) -> ResidueKind {
    let is_among = |names: &str| names.split(' ').any(|known| known.as_bytes() == name);
    if is_among(WATERS) {
        ResidueKind::Water
    } else if !is_hetero && (is_among(AMINO_ACIDS) || is_among(NUCLEOTIDES)) {
        ResidueKind::Polymer
    } else {
        ResidueKind::Ligand
    }
}

/// Sorts out the residues that their names left as ligands. One of a single atom is an ion, and one that is linked to a
/// neighbour as in a chain is a modified link.
pub(super) fn settle_kinds(names: &mut AtomNames, centers: &[DVec3]) {
    let center_of = |residue: u32, name: &str| {
        let atom = names
            .atoms_of(residue)
            .find(|&atom| names.name_of(atom) == Some(name))?;
        Some(centers[atom as usize])
    };
    let is_linked_to_next = |residue: u32| {
        let ends = |[own, next]: [&str; 2]| center_of(residue, own).zip(center_of(residue + 1, next));
        LINKS
            .into_iter()
            .filter_map(ends)
            .any(|(own, next)| own.distance(next) < LONGEST_LINK)
    };
    let settle = |(residue, &kind): (u32, &ResidueKind)| match kind {
        ResidueKind::Ligand if (residue.saturating_sub(1)..=residue).any(is_linked_to_next) => ResidueKind::Polymer,
        ResidueKind::Ligand if names.atoms_of(residue).len() == 1 => ResidueKind::Ion,
        other => other,
    };
    names.residue_kinds = (0..).zip(&names.residue_kinds).map(settle).collect();
}
