//! Morph targets and skins. A mesh is deformed once, on the CPU, so the GPU and the ray cast see the same vertices.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use crate::scene::{Part, Positions, Primitives, Shape, Vertices};

/// Vertex offsets that are added in proportion to a weight. Each list is empty, or has one entry per vertex.
#[derive(Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// Four of the joints that move one vertex, and their weights.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// The morph targets and joint influences that deform one part of a mesh.
#[derive(Debug, Default)]
pub(crate) struct Bending {
    pub targets: Vec<MorphTarget>,
    /// Lists of joint influences, each with one entry per vertex. There are several lists if more than four joints move
    /// a vertex.
    pub influences: Vec<Vec<Influence>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Joint {
    /// The index of the joint's node in the model.
    pub node: u32,
    pub inverse_bind: DAffine3,
}

/// The morph targets and skin that deform one node's shape.
#[derive(Debug)]
pub(crate) struct Deformer {
    /// One for each part of the shape.
    pub parts: Arc<[Bending]>,
    /// The default weights of the morph targets, used when no animation sets them.
    pub weights: Vec<f64>,
    pub joints: Vec<Joint>,
}

impl Deformer {
    /// Deforms the shape `rest` by the morph `weights` and then by the `joints` matrices, which are in the shape's
    /// local space.
    pub(crate) fn bend(&self, rest: &Shape, weights: &[f64], joints: &[DAffine3]) -> Shape {
        let parts = rest.parts.iter().zip(self.parts.iter());
        let bent = parts.map(|(part, bending)| bending.bend(part, weights, joints));
        Shape::new(rest.kind.clone(), bent)
    }
}

impl Bending {
    fn bend(&self, part: &Part, weights: &[f64], joints: &[DAffine3]) -> Part {
        let rest = &part.primitives.vertices;
        let mut positions: Vec<_> = rest.positions.iter().collect();
        let mut normals = rest.normals.clone();
        self.morph(&mut positions, &mut normals, weights);
        if !joints.is_empty() {
            self.skin(&mut positions, &mut normals, joints);
        }
        let vertices = Vertices {
            positions: Positions::Double(positions),
            normals,
            uvs: rest.uvs.clone(),
            colors: rest.colors.clone(),
        };
        // The counts and indices are those of the rest pose, which passed the checks.
        let primitives = Primitives::unchecked(vertices, part.primitives.source_topology());
        Part {
            primitives: Arc::new(primitives),
            material: part.material.clone(),
        }
    }

    fn morph(&self, positions: &mut [DVec3], normals: &mut [Vec3], weights: &[f64]) {
        for (target, &weight) in self.targets.iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            for (position, offset) in positions.iter_mut().zip(&target.positions) {
                *position += offset.as_dvec3() * weight;
            }
            for (normal, offset) in normals.iter_mut().zip(&target.normals) {
                *normal += *offset * weight as f32;
            }
        }
    }

    /// Linear blend skinning.
    fn skin(&self, positions: &mut [DVec3], normals: &mut [Vec3], joints: &[DAffine3]) {
        for (vertex, position) in positions.iter_mut().enumerate() {
            let mut blend = DAffine3::ZERO;
            let mut total = 0.0;
            for influence in self.influences.iter().map(|list| list[vertex]) {
                for (joint, weight) in influence.joints.into_iter().zip(influence.weights.map(f64::from)) {
                    if let Some(joint) = joints.get(usize::from(joint))
                        && weight > 0.0
                    {
                        blend.matrix3 += joint.matrix3 * weight;
                        blend.translation += joint.translation * weight;
                        total += weight;
                    }
                }
            }
            if total > 0.0 {
                *position = blend.transform_point3(*position) / total;
                if let Some(normal) = normals.get_mut(vertex) {
                    *normal = (blend.matrix3 * normal.as_dvec3()).normalize_or_zero().as_vec3();
                }
            }
        }
    }
}
