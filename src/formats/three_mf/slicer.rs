//! What PrusaSlicer, Bambu Studio and their kin keep in a part of their own: the names that their users see, and which
//! meshes only steer the slicing.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::package::{Element, Package, Tag};

const PARTS: [&str; 2] = ["metadata/model_settings.config", "metadata/slic3r_pe_model.config"];
/// The kinds of mesh that are printed as they are.
const SOLID_KINDS: [&str; 2] = ["normal_part", "ModelPart"];

/// Names an object of the root part, or one of its components' objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Named {
    pub object: u32,
    pub component: Option<u32>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub names: FxHashMap<Named, Arc<str>>,
    current: Option<Named>,
    has_modifiers: bool,
}

impl Settings {
    /// A pick needs none of this, so a flaw is only a warning.
    pub fn read(package: &mut Package) -> Self {
        let mut settings = Self::default();
        for name in PARTS {
            if !package.has(name) {
                continue;
            }
            let parsed = package.parse(name, |tag| {
                match tag {
                    Tag::Start(element) => settings.start(&element),
                    Tag::End(b"object") => settings.current = None,
                    Tag::End(_) => {}
                }
                Ok(())
            });
            if let Err(fault) = parsed {
                package
                    .reader
                    .warn(format!("the slicer's names are left out: {}", fault.cause));
            }
        }
        if settings.has_modifiers {
            package
                .reader
                .warn("a slicer's modifiers and negative parts are shown as solids");
        }
        settings
    }

    fn start(&mut self, element: &Element) {
        let id = element.integer("id").ok().flatten();
        let mut kind = None;
        match element.name() {
            b"object" => {
                self.current = id.map(|object| Named {
                    object,
                    component: None,
                })
            }
            b"part" => {
                self.current = self.current.map(|named| Named { component: id, ..named });
                kind = element.text("subtype");
            }
            b"metadata" => match (element.text("key").as_deref(), self.current, element.text("value")) {
                // A volume's name follows its object's.
                (Some("name"), Some(named), Some(name)) => _ = self.names.entry(named).or_insert(name.into()),
                (Some("volume_type"), _, value) => kind = value,
                _ => {}
            },
            _ => {}
        }
        self.has_modifiers |= kind.is_some_and(|kind| !SOLID_KINDS.contains(&kind.as_str()));
    }
}
