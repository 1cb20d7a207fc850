//! Collecting a molecule's atoms into one set of spheres.
//!
//! An atom's element gives its radius and colour.

use std::sync::Arc;

use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::fault::{Parsed, fail};
use super::{chemistry, text};
use crate::scene::{AtomNames, Form, Material, Model, Shape, Space, Topology, Unit, Vertices};

/// The linear colour of spheres that are not atoms.
const SPHERE_COLOR: Vec4 = Vec4::new(0.26, 0.45, 0.68, 1.0);

struct Element {
    symbol: &'static str,
    atomic_number: u8,
    /// The van der Waals radius in Å (Bondi 1964).
    radius: f64,
    /// sRGB, as 0xrrggbb.
    color: u32,
}

const ELEMENTS: &[Element] = &[
    Element::new("H", 1, 1.20, 0xf2f2f2),
    Element::new("D", 1, 1.20, 0xf2f2d0),
    Element::new("He", 2, 1.40, 0xc8f0f0),
    Element::new("Li", 3, 1.82, 0xc080f0),
    Element::new("C", 6, 1.70, 0x8c9096),
    Element::new("N", 7, 1.55, 0x3f6ae8),
    Element::new("O", 8, 1.52, 0xe8382f),
    Element::new("F", 9, 1.47, 0x90dc55),
    Element::new("Ne", 10, 1.54, 0xb0e0f0),
    Element::new("Na", 11, 2.27, 0xa560e8),
    Element::new("Mg", 12, 1.73, 0x80e020),
    Element::new("Si", 14, 2.10, 0xe8c49c),
    Element::new("P", 15, 1.80, 0xf58a1f),
    Element::new("S", 16, 1.80, 0xf0d832),
    Element::new("Cl", 17, 1.75, 0x35d835),
    Element::new("Ar", 18, 1.88, 0x80ccdd),
    Element::new("K", 19, 2.75, 0x8c45cc),
    Element::new("Ni", 28, 1.63, 0x55c855),
    Element::new("Cu", 29, 1.40, 0xc48036),
    Element::new("Zn", 30, 1.39, 0x7d82ad),
    Element::new("Ga", 31, 1.87, 0xbf8f8f),
    Element::new("As", 33, 1.85, 0xb882dd),
    Element::new("Se", 34, 1.90, 0xf5a114),
    Element::new("Br", 35, 1.85, 0xa32e2e),
    Element::new("Kr", 36, 2.02, 0x5fb5cc),
    Element::new("Pd", 46, 1.63, 0x146c85),
    Element::new("Ag", 47, 1.72, 0xc0c0c0),
    Element::new("Cd", 48, 1.58, 0xf5d490),
    Element::new("In", 49, 1.93, 0xa37672),
    Element::new("Sn", 50, 2.17, 0x688080),
    Element::new("Te", 52, 2.06, 0xd07a14),
    Element::new("I", 53, 1.98, 0x921492),
    Element::new("Xe", 54, 2.16, 0x459cad),
    Element::new("Pt", 78, 1.72, 0xd0d0dc),
    Element::new("Au", 79, 1.66, 0xf5cc2b),
    Element::new("Hg", 80, 1.55, 0xb8b8cc),
    Element::new("Tl", 81, 1.96, 0xa3564f),
    Element::new("Pb", 82, 2.02, 0x595b63),
    Element::new("U", 92, 1.86, 0x148cf0),
];
/// The fallback for an element that Bondi does not list.
const OTHER: Element = Element::new("", 0, 2.0, 0xe07a8c);

impl Element {
    const fn new(symbol: &'static str, atomic_number: u8, radius: f64, color: u32) -> Self {
        Self {
            symbol,
            atomic_number,
            radius,
            color,
        }
    }

    /// Looks up an element by its atomic number or its symbol. Case is ignored, as is a label after the symbol: `C12`.
    fn named(word: &[u8]) -> &'static Self {
        let letters = word.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let symbol = &word[..letters];
        let number = if symbol.is_empty() {
            text::integer(word).ok()
        } else {
            None
        };
        let is_named = |element: &&Self| {
            element.symbol.as_bytes().eq_ignore_ascii_case(symbol) || Some(element.atomic_number) == number
        };
        ELEMENTS.iter().find(is_named).unwrap_or(&OTHER)
    }

    fn rgba(&self) -> [u8; 4] {
        let [_, r, g, b] = self.color.to_be_bytes();
        [r, g, b, 255]
    }
}

/// A residue, such as an amino acid, as a file names it. `Text` is borrowed or owned bytes.
#[derive(Default)]
pub(crate) struct Residue<Text> {
    pub chain: Text,
    pub name: Text,
    pub number: Text,
    pub insertion_code: Text,
}

impl Residue<&[u8]> {
    /// Whether two residues have the same chain, number and insertion code. Their names are not compared, since
    /// alternate locations of one residue may have different names.
    fn has_place_of(&self, other: &Residue<Vec<u8>>) -> bool {
        self.chain == other.chain && self.number == other.number && self.insertion_code == other.insertion_code
    }

    fn label(&self) -> String {
        let chain = String::from_utf8_lossy(self.chain);
        let name = String::from_utf8_lossy(self.name);
        let number = String::from_utf8_lossy(self.number);
        let code = String::from_utf8_lossy(self.insertion_code);
        format!("{chain} {name} {number}{code}").trim().into()
    }

    fn owned(&self) -> Residue<Vec<u8>> {
        Residue {
            chain: self.chain.into(),
            name: self.name.into(),
            number: self.number.into(),
            insertion_code: self.insertion_code.into(),
        }
    }
}

/// One location of one atom.
pub(crate) struct Site<'a> {
    /// The symbol of the atom's element.
    pub symbol: &'a [u8],
    pub name: &'a [u8],
    /// The letter of an alternate location, or empty.
    pub location: &'a [u8],
    pub center: DVec3,
    /// Whether its record is a `HETATM`.
    pub is_hetero: bool,
}

#[derive(Default)]
pub(crate) struct Atoms {
    centers: Vec<DVec3>,
    radii: Vec<f64>,
    colors: Vec<[u8; 4]>,
    names: AtomNames,
    /// The index of each atom name in `names.names`.
    known_names: FxHashMap<Vec<u8>, u32>,
    known_chains: FxHashMap<Vec<u8>, u32>,
    /// The current residue. `location` is the first alternate location that was seen in it.
    residue: Residue<Vec<u8>>,
    location: Vec<u8>,
    /// The atom number of each atom in the current residue that has alternate locations, by name.
    alternates: FxHashMap<Vec<u8>, u32>,
    /// The numbers of the atoms that are at their residue's first alternate location, or that have no alternates.
    at_first_location: Vec<Option<u32>>,
}

impl Atoms {
    /// Adds an atom of a residue, unless it is another location of an atom that is there already.
    ///
    /// An atom with alternate locations uses the first one that appeared in its residue, such as A. If the atom has no
    /// such location, it uses its own first one. Returns the atom's number, unless it is left out.
    pub fn add_to_residue(&mut self, residue: Residue<&[u8]>, site: Site) -> Option<u32> {
        let same_place = residue.has_place_of(&self.residue);
        if !same_place {
            self.alternates.clear();
        }
        if !same_place || self.location.is_empty() {
            self.location = site.location.into();
        }
        let is_at_first_location = site.location.is_empty() || site.location == self.location;
        // If the alternate locations are different residues, as in a mixed crystal, only the first residue is kept.
        if !is_at_first_location && residue.name != self.residue.name {
            return None;
        }
        let known = self
            .alternates
            .get(site.name)
            .copied()
            .filter(|_| !site.location.is_empty());
        let number = known.unwrap_or(self.centers.len() as u32);
        if is_at_first_location {
            self.at_first_location.push(Some(number));
        }
        if known.is_none() {
            if !site.location.is_empty() {
                self.alternates.insert(site.name.into(), number);
            }
            self.enter(&residue, same_place, site.is_hetero);
            self.add(site.symbol, site.name, site.center);
        } else if is_at_first_location {
            self.centers[number as usize] = site.center;
        }
        Some(number)
    }

    pub fn add_bond(&mut self, atoms: [u32; 2]) {
        self.names.stated_bonds.push(atoms);
    }

    /// Begins a new residue, unless `residue` is the current one.
    fn enter(&mut self, residue: &Residue<&[u8]>, same_place: bool, is_hetero: bool) {
        if self.names.residues.is_empty() || !same_place || residue.name != self.residue.name {
            self.names.residues.push(residue.label());
            let chain = *self.known_chains.entry(residue.chain.into()).or_insert_with(|| {
                self.names.chains.push(String::from_utf8_lossy(residue.chain).into());
                self.names.chains.len() as u32 - 1
            });
            self.names.residue_chains.push(chain);
            self.names
                .residue_kinds
                .push(chemistry::kind_by_name(residue.name, is_hetero));
            self.residue = residue.owned();
        }
    }

    /// Adds an atom. If its name is empty or only digits, the element's symbol is used as the name.
    pub fn add(&mut self, symbol: &[u8], mut name: &[u8], center: DVec3) {
        let element = Element::named(symbol);
        if name.iter().all(u8::is_ascii_digit) && !element.symbol.is_empty() {
            name = element.symbol.as_bytes();
        }
        if !self.known_names.contains_key(name) {
            self.known_names.insert(name.into(), self.names.names.len() as u32);
            self.names.names.push(String::from_utf8_lossy(name).into());
        }
        // If there are no residues, this wraps to `u32::MAX`, which refers to none.
        let residue = (self.names.residues.len() as u32).wrapping_sub(1);
        self.names.atoms.push([residue, self.known_names[name]]);
        self.colors.push(element.rgba());
        let symbol = if element.symbol.is_empty() {
            symbol
        } else {
            element.symbol.as_bytes()
        };
        self.names.covalent_radii.push(chemistry::covalent_radius(symbol));
        self.add_sphere(center, element.radius);
    }

    pub fn len(&self) -> usize {
        self.centers.len()
    }

    pub fn add_sphere(&mut self, center: DVec3, radius: f64) {
        self.centers.push(center);
        self.radii.push(radius);
    }

    pub fn finish(mut self) -> Parsed<Model> {
        if self.centers.is_empty() {
            fail!("it has no atoms");
        }
        let color = if self.colors.is_empty() {
            SPHERE_COLOR
        } else {
            Vec4::ONE
        };
        let unit = (!self.colors.is_empty()).then_some(Unit::ANGSTROM);
        // Scene files up to version 4 number only the atoms in `at_first_location`.
        let listed = self.at_first_location;
        let is_renumbered = !listed.is_empty() && !listed.iter().copied().eq((0..self.centers.len() as u32).map(Some));
        chemistry::settle_kinds(&mut self.names, &self.centers);
        let kind = Form::Atoms(Arc::new(self.names));
        let vertices = Vertices {
            colors: self.colors,
            ..self.centers.into()
        };
        let shape = Shape::single(kind, vertices, Topology::Spheres(self.radii), Material::colored(color))?;
        Ok(Model {
            space: Space::new(unit, None),
            renumbering: is_renumbered.then_some(listed),
            ..Model::of_shape(shape)
        })
    }
}
