//! The levels that the outliner lists and that the P key (select parent) steps through: objects, and the chains and
//! residues of a molecule. Ligands, ions and water are taken out of their chains, and each kind is a group.
//!
//! Groups, chains and residues are not objects of the scene. Selecting, hiding or moving one acts on its atoms.

use std::collections::BTreeSet;

use super::selection::Selection;
use crate::scene::{ObjectId, ResidueKind, Scene};
use crate::viewer::names::{caption, printable};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Object(ObjectId),
    Chain { molecule: ObjectId, chain: u32 },
    Group { molecule: ObjectId, kind: ResidueKind },
    Residue { molecule: ObjectId, residue: u32 },
}

const GROUPS: [ResidueKind; 3] = [ResidueKind::Ligand, ResidueKind::Ion, ResidueKind::Water];

impl Part {
    pub fn objects(self, scene: &Scene) -> Box<dyn Iterator<Item = ObjectId> + '_> {
        match self {
            Self::Object(object) => Box::new(std::iter::once(object)),
            Self::Chain { .. } | Self::Group { .. } => Box::new(
                self.children(scene)
                    .into_iter()
                    .flat_map(|residue| residue.objects(scene)),
            ),
            Self::Residue { molecule, residue } => {
                let atoms = scene.atom_names(molecule).map_or(0..0, |names| names.atoms_of(residue));
                Box::new(atoms.filter_map(move |atom| scene.atom(molecule, atom)))
            }
        }
    }

    pub fn is_selected(self, scene: &Scene, selection: &Selection) -> bool {
        let mut objects = self.objects(scene).peekable();
        objects.peek().is_some() && objects.all(|object| selection.contains(object))
    }

    pub fn parent(self, scene: &Scene) -> Option<Self> {
        match self {
            Self::Object(object) => {
                let parent = scene.parent(object)?;
                let residue = object.atom.and_then(|atom| scene.atom_names(parent)?.residue_of(atom));
                Some(residue.map_or(Self::Object(parent), |residue| Self::Residue {
                    molecule: parent,
                    residue,
                }))
            }
            Self::Residue { molecule, residue } => {
                let names = scene.atom_names(molecule)?;
                Some(match *names.residue_kinds.get(residue as usize)? {
                    ResidueKind::Polymer => Self::Chain {
                        molecule,
                        chain: names.residue_chains[residue as usize],
                    },
                    kind => Self::Group { molecule, kind },
                })
            }
            Self::Chain { molecule, .. } | Self::Group { molecule, .. } => Some(Self::Object(molecule)),
        }
    }

    pub fn ancestors(self, scene: &Scene) -> impl Iterator<Item = Self> + '_ {
        std::iter::successors(self.parent(scene), |part| part.parent(scene))
    }

    pub fn children(self, scene: &Scene) -> Vec<Self> {
        match self {
            Self::Object(ObjectId { atom: Some(_), .. }) => Vec::new(),
            Self::Object(molecule) if let Some(names) = scene.atom_names(molecule) => {
                let kinds = GROUPS.into_iter().filter(|kind| names.residue_kinds.contains(kind));
                let links = names.residues_of_kind(ResidueKind::Polymer);
                let chains: BTreeSet<u32> = links.map(|residue| names.residue_chains[residue as usize]).collect();
                let groups = kinds.map(|kind| Self::Group { molecule, kind });
                groups
                    .chain(chains.into_iter().map(|chain| Self::Chain { molecule, chain }))
                    .collect()
            }
            Self::Object(object) => scene.children(Some(object)).map(Self::Object).collect(),
            Self::Chain { molecule, .. } | Self::Group { molecule, .. } => {
                let Some(names) = scene.atom_names(molecule) else {
                    return Vec::new();
                };
                let is_member = |&residue: &u32| match (self, names.residue_kinds[residue as usize]) {
                    (Self::Chain { chain, .. }, ResidueKind::Polymer) => {
                        names.residue_chains[residue as usize] == chain
                    }
                    (_, kind) => self == Self::Group { molecule, kind },
                };
                let residues = (0..names.residues.len() as u32).filter(is_member);
                residues.map(|residue| Self::Residue { molecule, residue }).collect()
            }
            Self::Residue { .. } => self.objects(scene).map(Self::Object).collect(),
        }
    }

    pub fn has_children(self, scene: &Scene) -> bool {
        match self {
            Self::Object(ObjectId { atom: Some(_), .. }) => false,
            Self::Object(molecule) if let Some(names) = scene.atom_names(molecule) => !names.chains.is_empty(),
            Self::Object(object) => scene.children(Some(object)).next().is_some(),
            Self::Chain { .. } | Self::Group { .. } | Self::Residue { .. } => true,
        }
    }

    pub fn caption(self, scene: &Scene) -> String {
        let name = match self {
            Self::Object(object) => return caption(scene, object),
            Self::Chain { molecule, chain } => scene
                .atom_names(molecule)
                .map(|names| format!("Chain {}", names.chains[chain as usize])),
            Self::Group { kind, .. } => {
                return match kind {
                    ResidueKind::Polymer => "Chains",
                    ResidueKind::Ligand => "Ligands",
                    ResidueKind::Ion => "Ions",
                    ResidueKind::Water => "Water",
                }
                .into();
            }
            Self::Residue { molecule, residue } => scene
                .atom_names(molecule)
                .map(|names| names.residues[residue as usize].clone()),
        };
        printable(&name.unwrap_or_default())
    }

    /// Every node, group, chain and residue.
    pub fn all(scene: &Scene) -> impl Iterator<Item = Self> + '_ {
        scene.objects().flat_map(|molecule| {
            let names = scene.atom_names(molecule);
            let residues = names.map_or(0, |names| names.residues.len() as u32);
            let groups_and_chains = names.map(|_| Self::Object(molecule).children(scene));
            std::iter::once(Self::Object(molecule))
                .chain(groups_and_chains.into_iter().flatten())
                .chain((0..residues).map(move |residue| Self::Residue { molecule, residue }))
        })
    }

    /// The selection as the fewest parts that make it up: whole chains, whole residues, and the remaining objects.
    pub fn selected(scene: &Scene, selection: &Selection) -> Vec<Self> {
        let mut parts: Vec<Self> = selection.objects().iter().copied().map(Self::Object).collect();
        // The first pass merges atoms into residues, and the second merges residues into chains.
        for _ in 0..2 {
            let mut is_whole = rustc_hash::FxHashMap::default();
            let mut merged = Vec::new();
            for part in parts {
                // A ligand keeps its own name.
                let merges = |parent: &Self| {
                    !matches!(
                        parent,
                        Self::Object(_)
                            | Self::Group {
                                kind: ResidueKind::Ligand,
                                ..
                            }
                    )
                };
                let Some(parent) = part.parent(scene).filter(merges) else {
                    merged.push(part);
                    continue;
                };
                let is_new = !is_whole.contains_key(&parent);
                if !*is_whole
                    .entry(parent)
                    .or_insert_with(|| parent.is_selected(scene, selection))
                {
                    merged.push(part);
                } else if is_new {
                    merged.push(parent);
                }
            }
            parts = merged;
        }
        parts
    }
}
