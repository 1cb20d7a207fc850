//! Shapes that a model file scales to zero on one axis, for example to turn a box into a decal.
//!
//! Picking needs the inverse of a shape's transform, and such a transform M has none. But M = M′ P, where P projects
//! along the axis that M collapses, and M′ is M with that axis restored at right angles to the others. So the shape's
//! vertices are projected by P once, and the result is placed by the invertible M′.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::shape::{Form, Part, Shape};
use crate::scene::sets::primitives::{Positions, Primitives, Vertices};

/// The relative size below which an area, or a difference between two directions, counts as rounding error.
const NEGLIGIBLE: f64 = 1e-12;

/// A transform that collapses one axis, split into a projection along that axis and an invertible transform.
pub(crate) struct Flattening {
    /// The direction that the transform collapses, as a unit vector in the node's local space.
    axis: DVec3,
    pub world_from_flat: DAffine3,
}

impl Flattening {
    /// Splits a singular transform. Returns `None` if it collapses the shape to a line or a point.
    pub fn of(world_from_local: DAffine3) -> Option<Self> {
        let matrix = world_from_local.matrix3;
        let normal = largest_cross_product(matrix)?;
        let axis = largest_cross_product(matrix.transpose())?.normalize();
        let thickness = normal / normal.length().sqrt();
        let restored = DMat3::from_cols(thickness * axis.x, thickness * axis.y, thickness * axis.z);
        // The axis can be restored with either sign. Choose the sign that does not mirror the shape.
        let matrix3 = if (matrix + restored).determinant() > 0.0 {
            matrix + restored
        } else {
            matrix - restored
        };
        Some(Self {
            axis,
            world_from_flat: DAffine3 {
                matrix3,
                ..world_from_local
            },
        })
    }
}

/// The normal of the plane that a matrix's columns span, if they span one.
fn largest_cross_product(matrix: DMat3) -> Option<DVec3> {
    let DMat3 { x_axis, y_axis, z_axis } = matrix;
    let products = [y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis)];
    let largest = products
        .into_iter()
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let square_size = x_axis.length_squared() + y_axis.length_squared() + z_axis.length_squared();
    (largest.length() > NEGLIGIBLE * square_size).then_some(largest)
}

/// A shape projected along its collapsed axis. The result is cached so that a drag does not project it again.
#[derive(Debug, Clone)]
pub(crate) struct FlatShape {
    source: Arc<[Part]>,
    axis: DVec3,
    pub shape: Shape,
}

impl FlatShape {
    /// Projects the shape. Returns `None` if there is not enough memory.
    pub fn new(shape: &Shape, flattening: &Flattening) -> Option<Self> {
        let parts = shape.parts.iter().map(|part| projected(part, flattening.axis));
        Some(Self {
            source: shape.parts.clone(),
            axis: flattening.axis,
            shape: Shape::new(Form::Plain, parts.collect::<Option<Vec<_>>>()?),
        })
    }

    pub fn is_of(&self, shape: &Shape, flattening: &Flattening) -> bool {
        Arc::ptr_eq(&self.source, &shape.parts) && self.axis.cross(flattening.axis).length() <= NEGLIGIBLE
    }
}

fn projected(part: &Part, axis: DVec3) -> Option<Part> {
    let source = &part.primitives.vertices;
    let points = source.positions.iter().map(|point| point - axis * point.dot(axis));
    let vertices = Vertices {
        positions: Positions::Double(points.collect()),
        normals: Vec::new(),
        uvs: source.uvs.clone(),
        colors: source.colors.clone(),
    };
    Some(Part {
        primitives: Arc::new(Primitives::new(vertices, part.primitives.source_topology()).ok()?),
        material: part.material.clone(),
    })
}
