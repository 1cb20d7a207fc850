//! Reading a PLY's vertices. Scalar properties other than position, normal, UV and colour become per-point values.

use glam::{DVec3, Vec2, Vec3};

use super::body::{Body, Row};
use super::header::{Element, Encoding, Scalar};
use crate::formats::Parsed;
use crate::formats::reading::colors::{Channels, Written};
use crate::formats::reading::text;
use crate::scene::{Column, Positions, Vertices, require_memory};

pub(super) fn read(element: &Element, body: &mut Body) -> Parsed<(Vertices, Vec<Column>)> {
    let position = element
        .find_scalars([&["x"], &["y"], &["z"]])
        .ok_or("its vertices have no x, y and z")?;
    let normal = element.find_scalars([&["nx"], &["ny"], &["nz"]]);
    let uv = element.find_scalars([&["s", "u", "texture_u"], &["t", "v", "texture_v"]]);
    let color = element.find_scalars([
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ]);
    let mut known = position.to_vec();
    known.extend(normal.into_iter().chain(color).flatten());
    known.extend(uv.into_iter().flatten());
    let mut others = Vec::new();
    let mut columns = Vec::new();
    for (index, property) in element.properties.iter().enumerate() {
        if !known.contains(&index) && !property.is_list() {
            others.push(index);
            columns.push(Column::new(text::name(&property.name)));
        }
    }

    let is_f32 = |&index: &usize| element.properties[index].kind == Scalar::F32;
    let is_single = body.encoding != Encoding::Text && position.iter().all(is_f32);
    let position_size = if is_single {
        size_of::<Vec3>()
    } else {
        size_of::<DVec3>()
    };
    let other_size = size_of::<f32>() * (element.properties.len() - position.len());
    require_memory(element.count, position_size + other_size)?;
    let mut vertices = Vertices::from(if is_single {
        Positions::Single(Vec::with_capacity(element.count))
    } else {
        Positions::Double(Vec::with_capacity(element.count))
    });
    let mut channels = Channels::default();
    body.rows(element, None, |row| {
        if let Positions::Single(points) = &mut vertices.positions {
            points.push(vector(row, position).as_vec3());
        } else if let Positions::Double(points) = &mut vertices.positions {
            points.push(vector(row, position));
        }
        if let Some(normal) = normal {
            vertices.normals.push(vector(row, normal).as_vec3());
        }
        if let Some(uv) = uv {
            vertices.uvs.push(Vec2::from(uv.map(|index| row.scalars[index] as f32)));
        }
        if let Some(color) = color {
            channels.push(vector(row, color).into());
        }
        for (column, &index) in columns.iter_mut().zip(&others) {
            column.numbers.push(row.scalars[index]);
        }
        Ok(())
    })?;
    if let Some([red, ..]) = color {
        vertices.colors = channels.to_colors(match element.properties[red].kind {
            Scalar::F32 | Scalar::F64 => Written::AsAnyNumber,
            _ => Written::AsIntegers,
        });
    }
    Ok((vertices, columns))
}

fn vector(row: &Row, properties: [usize; 3]) -> DVec3 {
    DVec3::from(properties.map(|index| row.scalars[index]))
}
