//! What the user changed about a node.
//!
//! A node keeps the transform, flags and colour that it was added with, or that its file gave it. An edit is stored
//! beside them as an override. So a node without an override follows its animation, undo restores the previous
//! override, and saving writes the overrides.

use glam::{DAffine3, DVec3};

use crate::scene::Flags;

#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {
    pub transform: TransformOverride,
    pub flags: Option<Flags>,
    pub color: Option<[f32; 3]>,
    /// Whether the node's shape is no longer the one that it came with.
    pub replaces_shape: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum TransformOverride {
    #[default]
    None,
    /// Only the translation is overridden. The rotation and scale are still the node's own, and may be animated.
    Translation(DVec3),
    /// The whole transform is overridden. Boxed, since few nodes have such an override.
    Whole(Box<DAffine3>),
}

impl TransformOverride {
    pub fn whole(transform: DAffine3) -> Self {
        Self::Whole(Box::new(transform))
    }

    /// Applies this override to a node's unedited transform, `base`.
    pub fn over(&self, base: DAffine3) -> DAffine3 {
        match self {
            Self::None => base,
            Self::Translation(translation) => DAffine3 {
                translation: *translation,
                ..base
            },
            Self::Whole(transform) => **transform,
        }
    }

    /// Returns this override with its translation replaced.
    pub fn moved_to(&self, translation: DVec3) -> Self {
        match self {
            Self::None | Self::Translation(_) => Self::Translation(translation),
            Self::Whole(transform) => Self::whole(DAffine3 {
                translation,
                ..**transform
            }),
        }
    }

    /// Returns `Self::None` if this override would leave `base` unchanged, and otherwise the override itself.
    pub fn unless_same_as(self, base: DAffine3) -> Self {
        if self.over(base) == base { Self::None } else { self }
    }

    pub fn is_finite(&self) -> bool {
        self.over(DAffine3::IDENTITY).is_finite()
    }
}
