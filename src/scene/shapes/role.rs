//! The helper meshes of a 3D printing slicer's project, such as modifiers and support blockers, which are not part of
//! the printed object. They are drawn transparent, and exports leave them out.

use std::sync::Arc;

use glam::Vec4;

use super::material::{Alpha, Material};
use super::shape::{Part, Shape};

/// The purpose of a slicer's helper mesh, which is not part of the printed object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Negative,
    Modifier,
    SupportBlocker,
    SupportEnforcer,
    Support,
    NotPrinted,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Negative => "negative part",
            Self::Modifier => "modifier",
            Self::SupportBlocker => "support blocker",
            Self::SupportEnforcer => "support enforcer",
            Self::Support => "support",
            Self::NotPrinted => "part that is not printed",
        }
    }

    /// Returns the shape with its materials replaced by this role's transparent colour.
    pub fn paint(self, shape: &Shape) -> Shape {
        const OPACITY: f32 = 0.35;
        let [red, green, blue] = match self {
            Self::Negative | Self::NotPrinted => [0.9, 0.9, 0.9],
            Self::Modifier => [0.9, 0.8, 0.1],
            Self::SupportBlocker => [0.9, 0.1, 0.1],
            Self::SupportEnforcer | Self::Support => [0.1, 0.2, 0.9],
        };
        let material = Arc::new(Material {
            alpha: Alpha::Blend,
            ..Material::colored(Vec4::new(red, green, blue, OPACITY))
        });
        let repaint = |part: &Part| Part {
            primitives: part.primitives.clone(),
            material: material.clone(),
        };
        Shape::new(shape.kind.clone(), shape.parts.iter().map(repaint))
    }
}
