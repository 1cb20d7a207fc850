//! Collecting a molecule's atoms into one set of spheres.

use std::sync::Arc;

use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::{Parsed, fail, text};
use crate::scene::{AtomNames, Kind, Material, Model, Shape, Topology, Vertices};

/// Each element's symbol, atomic number, van der Waals radius in Å (Bondi 1964), and sRGB colour.
#[rustfmt::skip]
const ELEMENTS: &[(&str, u8, f64, u32)] = &[
    ("H", 1, 1.20, 0xf2f2f2), ("D", 1, 1.20, 0xf2f2d0), ("He", 2, 1.40, 0xc8f0f0), ("Li", 3, 1.82, 0xc080f0),
    ("C", 6, 1.70, 0x8c9096), ("N", 7, 1.55, 0x3f6ae8), ("O", 8, 1.52, 0xe8382f), ("F", 9, 1.47, 0x90dc55),
    ("Ne", 10, 1.54, 0xb0e0f0), ("Na", 11, 2.27, 0xa560e8), ("Mg", 12, 1.73, 0x80e020), ("Si", 14, 2.10, 0xe8c49c),
    ("P", 15, 1.80, 0xf58a1f), ("S", 16, 1.80, 0xf0d832), ("Cl", 17, 1.75, 0x35d835), ("Ar", 18, 1.88, 0x80ccdd),
    ("K", 19, 2.75, 0x8c45cc), ("Ni", 28, 1.63, 0x55c855), ("Cu", 29, 1.40, 0xc48036), ("Zn", 30, 1.39, 0x7d82ad),
    ("Ga", 31, 1.87, 0xbf8f8f), ("As", 33, 1.85, 0xb882dd), ("Se", 34, 1.90, 0xf5a114), ("Br", 35, 1.85, 0xa32e2e),
    ("Kr", 36, 2.02, 0x5fb5cc), ("Pd", 46, 1.63, 0x146c85), ("Ag", 47, 1.72, 0xc0c0c0), ("Cd", 48, 1.58, 0xf5d490),
    ("In", 49, 1.93, 0xa37672), ("Sn", 50, 2.17, 0x688080), ("Te", 52, 2.06, 0xd07a14), ("I", 53, 1.98, 0x921492),
    ("Xe", 54, 2.16, 0x459cad), ("Pt", 78, 1.72, 0xd0d0dc), ("Au", 79, 1.66, 0xf5cc2b), ("Hg", 80, 1.55, 0xb8b8cc),
    ("Tl", 81, 1.96, 0xa3564f), ("Pb", 82, 2.02, 0x595b63), ("U", 92, 1.86, 0x148cf0),
];
/// For an element that Bondi does not list.
const OTHER: (&str, u8, f64, u32) = ("", 0, 2.0, 0xe07a8c);

/// An element by its symbol, in any case and with any label after it, or by its atomic number.
fn element(word: &[u8]) -> (&'static str, u8, f64, u32) {
    let symbol = &word[..word
        .iter()
        .position(|byte| !byte.is_ascii_alphabetic())
        .unwrap_or(word.len())];
    let number = if symbol.is_empty() {
        text::integer(word).ok()
    } else {
        None
    };
    *ELEMENTS
        .iter()
        .find(|it| it.0.as_bytes().eq_ignore_ascii_case(symbol) || Some(it.1) == number)
        .unwrap_or(&OTHER)
}

#[derive(Default)]
pub(super) struct Atoms {
    centers: Vec<DVec3>,
    radii: Vec<f64>,
    colors: Vec<[u8; 4]>,
    names: AtomNames,
    known_names: FxHashMap<Vec<u8>, u32>,
    /// The last residue's chain, name, number and insertion code, and the first alternate location in it.
    residue: [Vec<u8>; 4],
    location: Vec<u8>,
}

impl Atoms {
    /// Says which residue the next atom is in. False if its alternate location is not the first, so that it is dropped.
    pub fn enter(&mut self, residue: [&[u8]; 4], location: &[u8]) -> bool {
        // Alternates of one residue may differ in name.
        if [0, 2, 3].iter().any(|&part| self.residue[part] != residue[part]) || self.location.is_empty() {
            self.location = location.into();
        }
        let kept = location.is_empty() || location == self.location;
        if kept && (self.names.residues.is_empty() || self.residue != residue) {
            let [chain, name, number, code] = residue.map(String::from_utf8_lossy);
            self.names
                .residues
                .push(format!("{chain} {name} {number}{code}").trim().into());
            self.residue = residue.map(Vec::from);
        }
        kept
    }

    pub fn add(&mut self, symbol: &[u8], name: &[u8], center: DVec3) {
        let (known_symbol, _, radius, color) = element(symbol);
        let name = if name.iter().all(u8::is_ascii_digit) && !known_symbol.is_empty() {
            known_symbol.as_bytes()
        } else {
            name
        };
        if !self.known_names.contains_key(name) {
            self.known_names.insert(name.into(), self.names.names.len() as u32);
            self.names.names.push(String::from_utf8_lossy(name).into());
        }
        self.names.atoms.push([
            (self.names.residues.len() as u32).wrapping_sub(1),
            self.known_names[name],
        ]);
        self.colors.push((color << 8 | 0xff).to_be_bytes());
        self.add_sphere(center, radius);
    }

    pub fn add_sphere(&mut self, center: DVec3, radius: f64) {
        self.centers.push(center);
        self.radii.push(radius);
    }

    pub fn finish(self) -> Parsed<Model> {
        if self.centers.is_empty() {
            fail!("it has no atoms");
        }
        let material = if self.colors.is_empty() {
            Material::colored(Vec4::new(0.26, 0.45, 0.68, 1.0))
        } else {
            Material::colored(Vec4::ONE)
        };
        let vertices = Vertices {
            colors: self.colors,
            ..self.centers.into()
        };
        Ok(Model::of_shape(Shape::single(
            Kind::Atoms(Arc::new(self.names)),
            vertices,
            Topology::Spheres(self.radii),
            material,
        )?))
    }
}
