//! What the user changed about a node.
//!
//! A node's transform, flags and colour stay as it was added, or as its file has them. An edit lies over them as an
//! override. So a node without one follows its animation, undo puts back the override that was there, and saving
//! writes the overrides.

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
    /// It was moved. Its rotation and scale are still its own, and may be animated.
    Translation(DVec3),
    /// Boxed, since few nodes have one.
    Whole(Box<DAffine3>),
}

impl TransformOverride {
    pub fn whole(transform: DAffine3) -> Self {
        Self::Whole(Box::new(transform))
    }

    /// The transform of a node whose own is `base`.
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

    /// The same with another translation.
    pub fn moved_to(&self, translation: DVec3) -> Self {
        match self {
            Self::None | Self::Translation(_) => Self::Translation(translation),
            Self::Whole(transform) => Self::whole(DAffine3 {
                translation,
                ..**transform
            }),
        }
    }

    /// None, if it would leave a node's own transform as that is.
    pub fn unless_same_as(self, base: DAffine3) -> Self {
        if self.over(base) == base { Self::None } else { self }
    }

    pub fn is_finite(&self) -> bool {
        self.over(DAffine3::IDENTITY).is_finite()
    }
}
