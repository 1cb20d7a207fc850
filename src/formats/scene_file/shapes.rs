//! Reads and writes a scene file's inline shapes. These are the shapes made in code: a model's shapes are saved only as
//! the path of its file.

use glam::DVec3;

use super::keys::needed;
use super::schema::{Capsule, Cuboid, FileNode, FileShape, Mesh, Points, Polyline, Sphere, Spheres, unless_empty};
use crate::formats::{Parsed, fail};
use crate::scene::{Form, Material, Shape, Topology};

pub(super) const ONE_SHAPE: &str =
    "a node has at most one of sphere, spheres, capsule, box, mesh, polyline, points and model";

impl FileNode {
    pub fn take_shape(&mut self) -> FileShape {
        FileShape {
            sphere: self.sphere.take(),
            spheres: self.spheres.take(),
            capsule: self.capsule.take(),
            cuboid: self.cuboid.take(),
            mesh: self.mesh.take(),
            polyline: self.polyline.take(),
            points: self.points.take(),
        }
    }

    pub fn of_shape(shape: FileShape) -> Self {
        Self {
            sphere: shape.sphere,
            spheres: shape.spheres,
            capsule: shape.capsule,
            cuboid: shape.cuboid,
            mesh: shape.mesh,
            polyline: shape.polyline,
            points: shape.points,
            ..Self::default()
        }
    }
}

/// Builds the shape that the keys describe. Returns `None` if no shape key is present.
pub(super) fn read(keys: FileShape) -> Parsed<Option<Shape>> {
    let mut shapes = Vec::new();
    if let Some(sphere) = keys.sphere {
        shapes.push(Shape::sphere(needed(sphere.radius, "radius")?)?);
    }
    if let Some(spheres) = keys.spheres {
        let shape = Shape::spheres(needed(spheres.centres, "centres")?, needed(spheres.radii, "radii")?)?;
        shapes.push(colored(shape, spheres.colors)?);
    }
    if let Some(capsule) = keys.capsule {
        let [from, to] = needed(capsule.ends, "ends")?;
        shapes.push(colored(
            Shape::capsule(from, to, needed(capsule.radius, "radius")?)?,
            capsule.colors,
        )?);
    }
    if let Some(cuboid) = keys.cuboid {
        shapes.push(Shape::cuboid(needed(cuboid.size, "size")?)?);
    }
    if let Some(mesh) = keys.mesh {
        let positions = needed(mesh.positions, "positions")?;
        let triangles = needed(mesh.triangles, "triangles")?;
        let mut shape = Shape::smooth_mesh(positions, mesh.normals.unwrap_or_default(), triangles)?;
        if let Some(uvs) = mesh.uvs {
            shape = shape.with_uvs(uvs)?;
        }
        shapes.push(colored(shape, mesh.colors)?);
    }
    if let Some(polyline) = keys.polyline {
        let shape = Shape::polyline(needed(polyline.points, "points")?, polyline.width.unwrap_or(1.0))?;
        shapes.push(colored(shape, polyline.colors)?);
    }
    if let Some(points) = keys.points {
        let width = points.width.unwrap_or(Material::POINT_WIDTH);
        let shape = Shape::points(needed(points.positions, "positions")?, width)?;
        shapes.push(colored(shape, points.colors)?);
    }
    if shapes.len() > 1 {
        fail!("{ONE_SHAPE}");
    }
    Ok(shapes.pop())
}

fn colored(shape: Shape, colors: Option<Vec<[u8; 3]>>) -> Parsed<Shape> {
    match colors {
        Some(colors) => Ok(shape.with_colors(colors)?),
        None => Ok(shape),
    }
}

pub(super) fn write(shape: &Shape) -> FileShape {
    let part = &shape.parts[0];
    let vertices = &part.primitives.vertices;
    let width = Some(part.material.width);
    // JSON has no NaN, so write an out-of-range point instead. Reading skips it just as it would skip a NaN.
    let finite = |point: DVec3| if point.is_finite() { point } else { DVec3::MAX };
    let positions = Some(
        vertices
            .positions
            .iter()
            .map(|point| finite(point).to_array())
            .collect(),
    );
    let colors = unless_empty(
        vertices
            .colors
            .iter()
            .map(|&[red, green, blue, _]| [red, green, blue])
            .collect(),
    );

    let mut keys = FileShape::default();
    match (&shape.kind, part.primitives.source_topology()) {
        (&Form::Sphere(radius), _) => keys.sphere = Some(Sphere { radius: Some(radius) }),
        (&Form::Box(size), _) => {
            keys.cuboid = Some(Cuboid {
                size: Some(size.to_array()),
            });
        }
        (_, Topology::Spheres(radii)) => {
            let finite = |radius: f64| if radius.is_finite() { radius } else { 0.0 };
            keys.spheres = Some(Spheres {
                centres: positions,
                radii: Some(radii.into_iter().map(finite).collect()),
                colors,
            });
        }
        (_, Topology::Capsules(_, radius)) => {
            keys.capsule = Some(Capsule {
                ends: Some([0, 1].map(|end| vertices.positions.get(end).to_array())),
                radius: Some(radius),
                colors,
            });
        }
        (_, Topology::Triangles(triangles)) => {
            keys.mesh = Some(Mesh {
                positions,
                normals: finite_rows(vertices.normals.iter().map(|normal| normal.to_array())),
                uvs: finite_rows(vertices.uvs.iter().map(|uv| uv.to_array())),
                colors,
                triangles: Some(triangles),
            });
        }
        (_, Topology::Segments(_)) => {
            keys.polyline = Some(Polyline {
                points: positions,
                colors,
                width,
            });
        }
        (_, Topology::Points) => {
            keys.points = Some(Points {
                positions,
                colors,
                width,
            });
        }
    }
    keys
}

/// Collects the rows, replacing any that is not finite with zeros. Returns `None` if there are no rows.
fn finite_rows<const N: usize>(rows: impl Iterator<Item = [f32; N]>) -> Option<Vec<[f32; N]>> {
    let finite = |row: [f32; N]| {
        if row.iter().all(|value| value.is_finite()) {
            row
        } else {
            [0.0; N]
        }
    };
    unless_empty(rows.map(finite).collect())
}
