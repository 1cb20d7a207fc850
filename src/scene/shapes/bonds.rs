//! Which of a molecule's atoms are bonded.

use rayon::prelude::*;

use super::atom_names::{AtomNames, ResidueKind};
use crate::geometry::Bounds;
use crate::scene::sets::primitives::{Primitives, Slot};

/// Two atoms are bonded if they are at most this much further apart than the sum of their covalent radii, in ångströms.
const STRETCH: f64 = 0.45;
/// Atoms that are nearer than this are two guesses at one atom.
const SHORTEST: f64 = 0.4;
/// No atom has more neighbours than this. One that seems to is in a heap of overlapping atoms, and gets no inferred bonds.
const MAX_NEIGHBOURS: usize = 16;

impl AtomNames {
    /// The bonds that the file states and those that covalent radii show, sorted. `spheres` is the molecule's set of atoms.
    pub fn bonds(&self, spheres: &Primitives) -> &[[u32; 2]] {
        if let Some(bonds) = self.bonds.get() {
            return bonds;
        }
        let largest = f64::from(self.covalent_radii.iter().copied().fold(0.0, f32::max));
        let atoms = (0..self.covalent_radii.len() as u32).into_par_iter();
        let mut bonds: Vec<_> = atoms
            .flat_map_iter(|atom| self.bonds_onward(atom, spheres, largest))
            .collect();
        bonds.extend(self.stated_bonds.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
        bonds.sort_unstable();
        bonds.dedup();
        self.bonds.get_or_init(|| bonds)
    }

    /// The inferred bonds from an atom to later ones. `largest` is the greatest covalent radius in the molecule.
    fn bonds_onward(&self, atom: u32, spheres: &Primitives, largest: f64) -> Vec<[u32; 2]> {
        let radius = |atom: u32| f64::from(self.covalent_radii[atom as usize]);
        let center = spheres.vertices.positions.get(atom);
        let around = Bounds::of([center]).grown(radius(atom) + largest + STRETCH);
        // An ion and a water molecule are only ever near their neighbours, unless the file says otherwise.
        let is_lone = |atom| matches!(self.kind_of(atom), Some(ResidueKind::Ion | ResidueKind::Water));
        let is_heap = std::cell::Cell::new(false);
        let mut bonds = Vec::new();
        spheres
            .bvh
            .search(&|bounds| !is_heap.get() && bounds.meets(&around), &mut |slots| {
                for other in slots.map(|slot| spheres.index(Slot(slot))) {
                    let distance = center.distance(spheres.vertices.positions.get(other));
                    let may_bond =
                        self.residue_of(atom) == self.residue_of(other) || !(is_lone(atom) || is_lone(other));
                    if may_bond && other != atom && distance <= radius(atom) + radius(other) + STRETCH {
                        bonds.push((other, distance));
                    }
                }
                is_heap.set(bonds.len() > MAX_NEIGHBOURS);
            });
        bonds.retain(|&(other, distance)| other > atom && distance >= SHORTEST && !is_heap.get());
        bonds.into_iter().map(|(other, _)| [atom, other]).collect()
    }
}
