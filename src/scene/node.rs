//! Nodes as a user builds them, their flags, and the ids of objects.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3, Vec3};

use super::shapes::material::linear_from_srgb;
use super::{Alpha, Material, Shape};
use crate::error::{Result, ensure};

/// The greatest map id that a user may set. It fits an int32, and leaves room in a u32 to number the other objects.
const MAX_MAP_ID: u32 = i32::MAX as u32;

/// Returns a number that is unique in this process. Node keys and revisions come from here.
pub(crate) fn unique() -> NonZeroU64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    NonZeroU64::MIN.saturating_add(COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Identifies a node of a tree.
pub(crate) type Key = NonZeroU64;

/// Identifies an object: a node, one of a node's instances, or an atom.
///
/// Ids are never reused. So the id of a removed object, or one from an unrelated scene, never matches another object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub(crate) key: Key,
    pub(crate) atom: Option<u32>,
}

impl ObjectId {
    pub(crate) fn node(key: Key) -> Self {
        Self { key, atom: None }
    }

    /// For an atom, or one sphere of a set, the index that [`Scene::atom`](crate::Scene::atom) takes.
    pub fn atom_index(self) -> Option<u32> {
        self.atom
    }

    /// The id as an integer, to store in a table or pass to another language. The integer is never 0, and is valid only
    /// in this process. For ids that persist, see [`Scene::set_map_id`](crate::Scene::set_map_id).
    pub fn to_bits(self) -> u128 {
        let atom = self.atom.map_or(0, |atom| u128::from(atom) + 1);
        atom << u64::BITS | u128::from(self.key.get())
    }

    /// The inverse of [`to_bits`](Self::to_bits). Returns `None` for an integer that `to_bits` could never produce.
    pub fn from_bits(bits: u128) -> Option<Self> {
        let atom = (bits >> u64::BITS).checked_sub(1);
        Some(Self {
            key: Key::new(bits as u64)?,
            atom: atom.map(u32::try_from).transpose().ok()?,
        })
    }
}

/// Whether an object is drawn, picked and dragged. A hidden, unpickable or locked object makes its descendants so too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// If false, the object is neither drawn nor picked.
    pub visible: bool,
    /// If false, the object is drawn, but picks pass through it.
    pub pickable: bool,
    /// If true, the object can be picked but not dragged.
    pub locked: bool,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            visible: true,
            pickable: true,
            locked: false,
        }
    }
}

impl Flags {
    /// Sets whether the object is drawn and picked.
    #[must_use]
    pub fn visible(self, visible: bool) -> Self {
        Self { visible, ..self }
    }

    /// Sets whether picks hit the object. If not, they pass through it.
    #[must_use]
    pub fn pickable(self, pickable: bool) -> Self {
        Self { pickable, ..self }
    }

    /// Sets whether the object is locked against dragging.
    #[must_use]
    pub fn locked(self, locked: bool) -> Self {
        Self { locked, ..self }
    }

    /// Combines a node's own flags with its parent's, to give the flags that are in effect.
    pub(crate) fn under(self, parent: Self) -> Self {
        Self {
            visible: self.visible && parent.visible,
            pickable: self.pickable && parent.pickable,
            locked: self.locked || parent.locked,
        }
    }
}

/// The colour, opacity and sidedness that a node applies to its own shape.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Paint {
    /// The colour in sRGB, or `None` to keep the material's.
    pub color: Option<[f32; 3]>,
    pub opacity: f32,
    pub double_sided: bool,
}

impl Default for Paint {
    fn default() -> Self {
        Self {
            color: None,
            opacity: 1.0,
            double_sided: true,
        }
    }
}

impl Paint {
    /// Applies this paint to a shape's own material, and returns the material to draw with.
    pub fn over(&self, material: &Arc<Material>) -> Arc<Material> {
        if *self == Self::default() {
            return material.clone();
        }
        let color = match self.color {
            Some(srgb) => Vec3::from(srgb.map(linear_from_srgb)),
            None => material.color.truncate(),
        };
        Arc::new(Material {
            color: color.extend(material.color.w * self.opacity),
            alpha: if self.opacity < 1.0 {
                Alpha::Blend
            } else {
                material.alpha
            },
            double_sided: self.double_sided && material.double_sided,
            ..Material::clone(material)
        })
    }
}

/// A node to be [added](crate::Scene::add) to a scene.
///
/// ```
/// use truepick::{Node, Shape};
///
/// let ball = Node::new("ball").shape(Shape::sphere(1.0)?).at([-5.0, 1.0, 5.0]).color([0.9, 0.3, 0.2]);
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Node {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) local: DAffine3,
    pub(crate) flags: Flags,
    pub(crate) shape: Option<Shape>,
    pub(crate) paint: Paint,
    pub(crate) map_id: Option<u32>,
}

impl Node {
    /// A named node with no shape, at its parent's origin. For an unnamed node, use [`Node::default`].
    pub fn new(name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..Self::default()
        }
    }

    /// Sets the node's shape.
    pub fn shape(self, shape: Shape) -> Self {
        Self {
            shape: Some(shape),
            ..self
        }
    }

    /// Sets the node's whole transform, relative to its parent.
    pub fn transform(self, parent_from_local: DAffine3) -> Self {
        Self {
            local: parent_from_local,
            ..self
        }
    }

    /// Sets the node's translation, and keeps the rest of its transform.
    pub fn at(mut self, translation: impl Into<DVec3>) -> Self {
        self.local.translation = translation.into();
        self
    }

    /// Sets the node's colour, in sRGB from 0 to 1.
    pub fn color(mut self, color: [f32; 3]) -> Self {
        self.paint.color = Some(color);
        self
    }

    /// Sets the node's opacity. Below 1, the node counts as [transparent](crate::Scene::set_skip_transparent).
    pub fn opacity(mut self, opacity: f32) -> Self {
        self.paint.opacity = opacity;
        self
    }

    /// Culls the back faces of the node's shape, for both drawing and picking.
    pub fn single_sided(mut self) -> Self {
        self.paint.double_sided = false;
        self
    }

    /// Locks the node and its descendants against dragging.
    pub fn locked(mut self) -> Self {
        self.flags.locked = true;
        self
    }

    /// Sets all of the node's flags.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Gives the node [a fixed id](crate::Scene::set_map_id) in id maps.
    pub fn map_id(self, id: u32) -> Self {
        Self {
            map_id: Some(id),
            ..self
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.local.is_finite(), "a transform must be finite");
        ensure!(is_share(&self.paint.opacity), "opacity must lie between 0 and 1");
        check_color(self.paint.color)?;
        check_map_id(self.map_id)
    }
}

pub(super) fn check_color(color: Option<[f32; 3]>) -> Result<()> {
    ensure!(
        color.iter().flatten().all(is_share),
        "each part of a color must lie between 0 and 1"
    );
    Ok(())
}

pub(super) fn check_map_id(id: Option<u32>) -> Result<()> {
    ensure!(
        id.is_none_or(|id| (1..=MAX_MAP_ID).contains(&id)),
        "an id must lie between 1 and {MAX_MAP_ID}"
    );
    Ok(())
}

fn is_share(value: &f32) -> bool {
    (0.0..=1.0).contains(value)
}
