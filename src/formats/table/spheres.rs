//! XYZR: a table of centres and radii.

use glam::DVec3;

use super::{layout, names, rows};
use crate::formats::reading::atoms::Atoms;
use crate::formats::reading::text;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::Model;

pub(in crate::formats) fn read_spheres(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let text = text::into_unmarked(bytes)?;
    let mut lines = text::lines(&text, reader);
    let Some(layout) = layout::find(&mut lines, [names::X, names::Y, names::Z, names::RADIUS], reader)? else {
        fail!("it has no row of x, y, z and radius");
    };
    let [red, green, blue] = names::COLOR.map(|aliases| names::find(&layout.names, aliases));
    if red.contains(&layout.columns[3]) && !green.is_empty() && !blue.is_empty() {
        fail!("its column r stands with g and b, so name the radius's column \"radius\"");
    }
    let mut atoms = Atoms::default();
    let left_out = rows::read(lines, &layout, reader, |[x, y, z, radius], _| {
        if radius < 0.0 {
            fail!("the radius {radius} is negative");
        }
        atoms.add_sphere(DVec3::new(x, y, z), radius);
        Ok(())
    })?;
    drop(text);
    Ok(Model {
        given_columns: reader.columns.map(Vec::from),
        renumbering: rows::renumbering(atoms.len(), &left_out),
        ..atoms.finish()?
    })
}
