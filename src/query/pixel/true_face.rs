//! Which face of a STEP file a hit is on.

use crate::geometry::FeatureKind;
use crate::query::Hit;
use crate::scene::Scene;

/// A face of a STEP file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepFace {
    /// The entity number of its `ADVANCED_FACE`.
    pub number: u64,
    /// Its surface as the file states it: a plane, cylinder, cone, sphere, torus or other.
    pub surface: FeatureKind,
}

impl Scene {
    /// The face that a hit is on. `None` on a cap, and on anything but a STEP file's true faces.
    pub fn step_face(&self, hit: &Hit) -> Option<StepFace> {
        let shape = self.tree().get(self.tree().key_of(hit.object)?)?.node.shape.as_ref()?;
        let set = &shape.parts.first()?.primitives;
        let face = set
            .brep
            .as_ref()?
            .face_of(hit.primitive.filter(|&facet| facet < set.len())?);
        Some(StepFace {
            number: face.number,
            surface: face.surface.kind(),
        })
    }
}
