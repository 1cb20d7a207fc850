//! Shapes that a model file flattens on one axis, as it does to make a decal of a box.
//!
//! Such a transform M has no inverse, which picking needs. But M = M′ P, where P projects along the axis that M
//! loses, and M′ is M with that axis put back at right angles. So the shape is projected once, and placed by M′.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::primitives::{Positions, Primitives, Vertices};
use super::shape::{Part, Shape};

/// Below this share of the greatest, an area or a difference of directions is rounding.
const NEGLIGIBLE: f64 = 1e-12;

/// A flattening transform, taken apart.
pub(crate) struct Flattening {
    /// The unit direction in the node's own space that is lost.
    axis: DVec3,
    pub world_from_flat: DAffine3,
}

impl Flattening {
    /// For a transform that has no inverse. `None` if it leaves only a line or a point.
    pub fn of(world_from_local: DAffine3) -> Option<Self> {
        let matrix = world_from_local.matrix3;
        let normal = largest_cross_product(matrix)?;
        let axis = largest_cross_product(matrix.transpose())?.normalize();
        let thickness = normal / normal.length().sqrt();
        let restored = DMat3::from_cols(thickness * axis.x, thickness * axis.y, thickness * axis.z);
        // Of the two ways to put the axis back, the one that does not mirror.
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

/// A shape's projection, kept so that a drag does not make it again.
#[derive(Debug, Clone)]
pub(crate) struct FlatShape {
    source: Arc<[Part]>,
    axis: DVec3,
    pub parts: Arc<[Part]>,
}

impl FlatShape {
    /// `None` if there is no memory for it.
    pub fn new(shape: &Shape, flattening: &Flattening) -> Option<Self> {
        let parts = shape.parts.iter().map(|part| projected(part, flattening.axis));
        Some(Self {
            source: shape.parts.clone(),
            axis: flattening.axis,
            parts: parts.collect::<Option<_>>()?,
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
