//! The metadata that PrusaSlicer, Bambu Studio, OrcaSlicer and Cura keep about a project's meshes: the names that users
//! see, and which meshes only control the slicing, such as modifiers and support blockers.
//!
//! Bambu Studio and OrcaSlicer describe each *part*, which is a component of an object. PrusaSlicer describes each
//! *volume*, which is a range of an object's triangles. Cura puts settings into the objects themselves.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::package::{Element, Package, Tag};
use crate::formats::Parsed;
use crate::scene::Role;

const PARTS: [&str; 2] = ["metadata/model_settings.config", "metadata/slic3r_pe_model.config"];

/// A slicer's settings, by the id of an object in the root part.
#[derive(Default)]
pub(super) struct Settings {
    pub objects: FxHashMap<u32, ObjectSettings>,
}

#[derive(Default)]
pub(super) struct ObjectSettings {
    pub name: Option<Arc<str>>,
    /// The object's parts or volumes, in file order.
    pub pieces: Vec<Piece>,
}

/// A Bambu Studio or OrcaSlicer part, or a PrusaSlicer volume.
#[derive(Default)]
pub(super) struct Piece {
    /// For a part, the id of its component's object.
    pub id: Option<u32>,
    /// For a volume, its triangles.
    pub triangles: Option<RangeInclusive<u32>>,
    pub name: Option<Arc<str>>,
    pub role: Option<Role>,
}

impl Settings {
    pub fn read(package: &mut Package) -> Parsed<Self> {
        let mut settings = Self::default();
        for name in PARTS {
            if !package.has(name) {
                continue;
            }
            let mut open: Option<(u32, ObjectSettings)> = None;
            package.parse(name, |tag| {
                match (tag, &mut open) {
                    (Tag::Start(element), None) if element.name() == b"object" => {
                        open = element.integer("id")?.map(|id| (id, ObjectSettings::default()));
                    }
                    (Tag::Start(element), Some((_, object))) => object.start(&element)?,
                    (Tag::End(b"object"), _) => settings.objects.extend(open.take()),
                    _ => {}
                }
                Ok(())
            })?;
        }
        Ok(settings)
    }
}

impl ObjectSettings {
    fn start(&mut self, element: &Element) -> Parsed<()> {
        match element.name() {
            b"part" | b"volume" => {
                let range = element.integer("firstid")?.zip(element.integer("lastid")?);
                self.pieces.push(Piece {
                    id: element.integer("id")?,
                    triangles: range.map(|(first, last)| first..=last),
                    name: None,
                    role: element.text("subtype").as_deref().and_then(role_named),
                });
            }
            b"metadata" => {
                let value = element.text("value").unwrap_or_default();
                let is_of_object = element.text("type").as_deref() == Some("object");
                let piece = self.pieces.last_mut().filter(|_| !is_of_object);
                match (element.text("key").as_deref(), piece) {
                    (Some("name"), None) => self.name = Some(value.into()),
                    (Some("name"), Some(piece)) => piece.name = Some(value.into()),
                    (Some("volume_type"), Some(piece)) => piece.role = role_named(&value),
                    // Older files have only this flag, and no `volume_type`.
                    (Some("modifier"), Some(piece)) if value == "1" => piece.role = piece.role.or(Some(Role::Modifier)),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The settings of the `nth` component, counted from 0, that places the object `id`. Falls back to those of the
    /// first such component.
    pub fn part(&self, id: u32, nth: usize) -> Option<&Piece> {
        let parts = || self.pieces.iter().filter(|piece| piece.id == Some(id));
        parts().nth(nth).or_else(|| parts().next())
    }
}

/// The role for a slicer's part or volume type. `None` means printed material, which is also how the slicers treat a
/// type that they don't know.
fn role_named(kind: &str) -> Option<Role> {
    match kind {
        "negative_part" | "NegativeVolume" => Some(Role::Negative),
        "modifier_part" | "ParameterModifier" | "1" => Some(Role::Modifier),
        "support_blocker" | "SupportBlocker" => Some(Role::SupportBlocker),
        "support_enforcer" | "SupportEnforcer" => Some(Role::SupportEnforcer),
        _ => None,
    }
}

/// The role that one of Cura's settings gives an object when it is true.
pub(super) fn role_of_cura_setting(name: &str) -> Option<Role> {
    match name.strip_prefix("cura:").unwrap_or(name) {
        "anti_overhang_mesh" => Some(Role::SupportBlocker),
        "infill_mesh" | "cutting_mesh" => Some(Role::Modifier),
        "support_mesh" => Some(Role::Support),
        _ => None,
    }
}
