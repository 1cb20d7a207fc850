//! [`Assembly`] itself: a snapshot of some objects, with a BVH over them.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::member::Member;
use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Bvh};
use crate::scene::{LazySolid, ObjectId, Scene, Scope};

/// A snapshot of objects as solids, which answers questions about distance, contact and size. It needs no Vulkan.
///
/// It holds the objects at their true size, and ignores section planes. It shares their geometry with the scene, so it is
/// cheap to make, and may be sent to another thread. Make a new one after an edit.
///
/// ```
/// use truepick::{Assembly, Contact, Node, Scene, Shape};
///
/// let mut scene = Scene::new();
/// scene.add(None, Node::new("wall").shape(Shape::cuboid([2.0, 8.0, 8.0])?))?;
/// scene.add(None, Node::new("ball").shape(Shape::sphere(1.0)?).at([1.75, 0.0, 0.0]))?;
/// let assembly = Assembly::of(&scene)?;
///
/// let nearest = assembly.nearest([-0.5, 3.0, 0.0]).expect("the scene is not empty");
/// assert_eq!((nearest.distance, nearest.inside), (-0.5, Some(true)));
///
/// let clash = assembly.clashes(0.0)[0];
/// assert_eq!((clash.contact, clash.depth), (Contact::Overlapping, Some(0.25)));
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Assembly {
    pub(super) members: Vec<Member>,
    pub(super) bvh: Bvh,
    /// For each leaf of the BVH, its member's index.
    pub(super) order: Vec<u32>,
}

impl Assembly {
    /// All visible objects of a scene. Each atom is an object.
    ///
    /// # Errors
    /// If the scene's coordinates are degrees, or its heights have another unit than its x and y, or a capsule is scaled unevenly.
    pub fn of(scene: &Scene) -> Result<Self> {
        Self::of_objects(scene, scene.children(None))
    }

    /// The visible objects among these and their descendants.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn of_objects(scene: &Scene, objects: impl IntoIterator<Item = ObjectId>) -> Result<Self> {
        Self::of_list(scene, &scene.material_objects(objects, Scope::Visible), Scope::Visible)
    }

    /// Exactly these objects, without their descendants.
    pub(crate) fn of_list(scene: &Scene, objects: &[ObjectId], scope: Scope) -> Result<Self> {
        ensure!(
            scene.space().length_factors()? == DVec3::ONE,
            "the scene's heights have another unit than its x and y, so only its points can be measured"
        );
        objects
            .iter()
            .try_for_each(|&object| scene.require_measurable(object))?;
        crate::scene::require_memory(objects.len(), 2 * size_of::<Member>())?;
        let members = objects
            .par_iter()
            .filter_map(|&object| Member::of(scene, object, scope));
        Ok(Self::of_members(members.collect()))
    }

    pub(super) fn of_members(members: Vec<Member>) -> Self {
        let boxes: Vec<Bounds> = members
            .iter()
            .map(|member| member.bounds.grown(member.margin()))
            .collect();
        let (bvh, order) = Bvh::over(&boxes);
        Self { members, bvh, order }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Calls `visit` with the index of each member whose box may meet a box.
    pub(super) fn members_meeting(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let mut visit_leaf = |leaves: std::ops::Range<u32>| visit(self.order[leaves.start as usize] as usize);
        self.bvh.search(&|cell| cell.meets(bounds), &mut visit_leaf);
    }

    /// Finds the bodies of every mesh now, so that parallel tasks don't each begin to.
    pub(crate) fn prepare(&self) {
        prepare(self.members.iter());
    }
}

/// The members' meshes, each once.
pub(super) fn solids<'a>(members: impl Iterator<Item = &'a Member>) -> Vec<&'a LazySolid> {
    let mut seen = FxHashSet::default();
    let solids = members.filter_map(|member| Some(&member.placed()?.lazy));
    solids.filter(|solid| seen.insert(solid.identity())).collect()
}

pub(super) fn prepare<'a>(members: impl Iterator<Item = &'a Member>) {
    solids(members).into_par_iter().for_each(|solid| _ = solid.get());
}
