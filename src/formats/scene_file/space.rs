//! Reads and writes a scene's unit and up axis. Each is written only if it differs from what the scene's models imply.

use super::schema::FileSpace;
use crate::formats::{Parsed, fail};
use crate::scene::{Scene, Space, Unit, Up};

const AXES: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];

pub(super) fn write(scene: &Scene) -> Option<FileSpace> {
    let own = scene.space;
    let of_models = scene.space_of_models();
    let unit = own
        .unit
        .filter(|&unit| !own.has_units_of(of_models) && unit != Unit::DEGREE);
    let up = AXES
        .into_iter()
        .find(|&(_, up)| own.up == Some(up) && own.up != of_models.up);
    (unit.is_some() || up.is_some()).then(|| FileSpace {
        unit: unit.map(|unit| unit.name.into()),
        up: up.map(|(name, _)| name.into()),
    })
}

/// Overrides `space`, which the scene's models imply, with the unit and up axis that the scene file gives.
pub(super) fn read(written: FileSpace, mut space: Space) -> Parsed<Space> {
    if let Some(name) = written.unit {
        let Some(unit) = Unit::named(&name) else {
            fail!("the unit {name:?} is unknown");
        };
        space = Space::new(Some(unit), space.up);
    }
    if let Some(name) = written.up {
        let Some((_, up)) = AXES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) else {
            fail!("\"up\" is \"y\" or \"z\", and not {name:?}");
        };
        space.up = Some(up);
    }
    Ok(space)
}
