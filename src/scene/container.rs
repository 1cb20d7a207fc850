//! [`Scene`] itself, and the settings that hold for all of it.

use std::path::PathBuf;

use glam::{DVec3, UVec2};
use rustc_hash::FxHashMap;

use super::nodes::flatten::Flattener;
use super::nodes::pose;
use super::{Key, Notes, ObjectId, Space, Tree, World};
use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Camera, MAX_SECTIONS, Plane};

/// Where the default camera stands, seen from the scene: in front, to the right and above.
const DEFAULT_SIDE: DVec3 = DVec3::new(0.45, 0.4, 0.8);

/// A file that a scene was read from.
#[derive(Debug, Clone)]
pub(crate) struct SourceFile {
    /// Absolute.
    pub path: PathBuf,
    /// False for one that another file named.
    pub is_opened: bool,
}

/// A tree of transforms and shapes, in f64.
///
/// It also holds the one rule of what is visible, which the picture, the ID path and the ray cast all obey: flags,
/// [section planes](Self::set_sections), [transparency](Self::set_skip_transparent) and [pose](Self::set_time).
#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub(super) tree: Tree,
    pub(super) flattener: Flattener,
    pub(super) warnings: Vec<String>,
    pub(crate) files: Vec<SourceFile>,
    pub(crate) notes: Notes,
    /// The unit and up axis that its files gave it. [`space`](Self::space) also heeds a unit that the user chose.
    pub(crate) space: Space,
    /// Whether a scene file is to hold its section planes. The viewer's do.
    pub(crate) saves_sections: bool,
    explosion: f64,
    time: Option<f64>,
    camera: Option<Camera>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// The nodes, for reading.
    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    /// What is drawn and picked.
    #[inline]
    pub(crate) fn world(&self) -> &World {
        self.flattener.world()
    }

    /// A number that changes with every edit, and that no other state of any scene in this process has.
    pub(crate) fn revision(&self) -> u64 {
        self.world().revision()
    }

    /// The camera that is saved with the scene, if any.
    pub fn camera(&self) -> Option<Camera> {
        self.camera
    }

    /// Sets the camera that is saved with the scene.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// The scene's own camera, or else one that frames it in an image of this size.
    pub fn default_camera(&self, size: impl Into<UVec2>) -> Camera {
        self.camera
            .unwrap_or_else(|| Camera::new(DEFAULT_SIDE, DVec3::ZERO).framing(&self.bounds(), size))
    }

    /// What was skipped or replaced while its files were read, and what has been left out since for a limit.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn add_warnings(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings);
    }

    /// A world box that holds everything visible. It may be a little larger than it need be.
    pub fn bounds(&self) -> Bounds {
        self.world().bvh().bounds()
    }

    /// The section planes.
    pub fn sections(&self) -> &[Plane] {
        self.world().sections()
    }

    /// Cuts away whatever any of these planes does not keep.
    ///
    /// # Errors
    /// With more than six planes, or one that has no direction.
    pub fn set_sections(&mut self, planes: &[Plane]) -> Result<()> {
        ensure!(
            planes.len() <= MAX_SECTIONS,
            "there may be at most {MAX_SECTIONS} section planes"
        );
        let is_sound = |plane: &Plane| plane.normal.length().is_normal() && plane.offset.is_finite();
        ensure!(
            planes.iter().all(is_sound),
            "a section plane must be finite, and its normal not zero"
        );
        self.flattener.set_sections(planes, self.has_caps());
        self.commit();
        Ok(())
    }

    /// Whether cuts are closed.
    pub(crate) fn has_caps(&self) -> bool {
        self.flattener.has_caps()
    }

    /// Closes each section plane's cut through a solid with a face, which is drawn and picked like any other. A solid is a
    /// sphere, or a mesh whose cut closes, also across hairline cracks. At first cuts are open.
    pub fn set_caps(&mut self, has_caps: bool) {
        let planes = self.sections().to_vec();
        self.flattener.set_sections(&planes, has_caps);
        self.commit();
    }

    pub(crate) fn explosion(&self) -> f64 {
        self.explosion
    }

    /// How far from its place an exploded view shows an object.
    pub(crate) fn explosion_shift(&self, object: ObjectId) -> DVec3 {
        let key = self.tree.key_of(object).unwrap_or(object.key);
        self.flattener.shifts.get(&key).copied().unwrap_or_default()
    }

    /// Shows each unlocked shape further from the middle of them all, by this share of its distance. Picks meet the shapes
    /// where they are shown, and the nodes' transforms stay as they are.
    pub(crate) fn set_explosion(&mut self, share: f64) {
        let shifts = std::mem::take(&mut self.flattener.shifts);
        let mut boxes = FxHashMap::<Key, Bounds>::default();
        for (id, item) in self.world().iter().filter(|(_, item)| !item.locked && !item.is_cap()) {
            let Bounds { min, max } = self.world().bounds_of(id);
            let shift = shifts.get(&item.node).copied().unwrap_or_default();
            let bounds = boxes.entry(item.node).or_insert(Bounds::EMPTY);
            *bounds = bounds.union(Bounds::of([min - shift, max - shift]));
        }
        let middle = boxes.values().copied().fold(Bounds::EMPTY, Bounds::union).center();
        if share > 0.0 {
            let shift = |(key, bounds): (Key, Bounds)| (key, (bounds.center() - middle) * share);
            self.flattener.shifts = boxes.into_iter().map(shift).collect();
        }
        self.explosion = share;
        for root in self.tree.roots().to_vec() {
            self.flattener.update_branch(&mut self.tree, root);
        }
        self.commit();
    }

    /// Makes many edits, and their caps only once.
    pub(crate) fn in_batch<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        if !self.has_caps() || self.flattener.is_in_batch {
            return edit(self);
        }
        let before = self.revision();
        self.flattener.is_in_batch = true;
        let result = edit(self);
        self.flattener.is_in_batch = false;
        if self.revision() != before {
            self.commit();
        }
        result
    }

    /// Whether picks pass through transparent things.
    pub(crate) fn skips_transparent(&self) -> bool {
        self.flattener.skips_transparent()
    }

    /// Lets picks pass through anything with an opacity below 1 or glTF's `BLEND` mode. At first they don't.
    pub fn set_skip_transparent(&mut self, skip: bool) {
        self.flattener.set_skip_transparent(&mut self.tree, skip);
        self.commit();
    }

    /// The length in seconds of the longest first animation among its models; 0 if nothing is animated.
    pub fn duration(&self) -> f64 {
        self.tree
            .holders()
            .map(|(_, holder)| holder.model.animation.duration)
            .fold(0.0, f64::max)
    }

    /// The time that it is posed at, or `None` at rest.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// Poses every model at a time in its first animation, or at rest. A node that was moved keeps its place, and one
    /// that was given a whole transform keeps all of that.
    ///
    /// # Errors
    /// If the time is not finite.
    pub fn set_time(&mut self, seconds: Option<f64>) -> Result<()> {
        ensure!(seconds.is_none_or(f64::is_finite), "the time must be finite");
        self.time = seconds;
        self.pose(self.tree.roots().to_vec());
        Ok(())
    }

    /// Brings branches to the scene's time, and shows them so.
    pub(super) fn pose(&mut self, tops: impl IntoIterator<Item = Key>) {
        for top in tops {
            pose::pose_branch(&mut self.tree, top, self.time);
            self.flattener.update_branch(&mut self.tree, top);
        }
        self.commit();
    }

    /// Shows a branch as it is now.
    pub(super) fn update(&mut self, top: Key) {
        self.flattener.update_branch(&mut self.tree, top);
        self.commit();
    }

    /// Ends a change, and begins a new revision.
    pub(super) fn commit(&mut self) {
        self.warnings.extend(self.flattener.commit(&mut self.tree));
    }
}
