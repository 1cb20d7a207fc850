//! [`Scene`] itself, and its scene-wide settings.

use std::path::PathBuf;

use glam::{DVec3, UVec2};
use rustc_hash::FxHashMap;

use super::nodes::flatten::Flattener;
use super::nodes::pose;
use super::{Key, Notes, ObjectId, Space, Tree, World};
use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Camera, MAX_SECTIONS, Plane};

/// The direction from the scene to the default camera: in front, to the right and above.
const DEFAULT_SIDE: DVec3 = DVec3::new(0.45, 0.4, 0.8);

/// A file that a scene was read from.
#[derive(Debug, Clone)]
pub(crate) struct SourceFile {
    /// The file's absolute path.
    pub path: PathBuf,
    /// Whether the file was opened directly. False if it was read only because another file refers to it.
    pub is_opened: bool,
}

/// A tree of transforms and shapes, in f64.
///
/// The scene also decides what is visible. Rendering, GPU picks and the ray cast all obey the same settings: flags,
/// [section planes](Self::set_sections), [transparency](Self::set_skip_transparent) and [pose](Self::set_time).
#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub(super) tree: Tree,
    pub(super) flattener: Flattener,
    pub(super) warnings: Vec<String>,
    pub(crate) files: Vec<SourceFile>,
    pub(crate) notes: Notes,
    /// The unit and up axis from the scene's files. [`space`](Self::space) also applies a unit that the user chose.
    pub(crate) space: Space,
    /// Whether the section planes are saved in a scene file. The viewer turns this on.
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

    /// The flat list of items that is drawn and picked.
    #[inline]
    pub(crate) fn world(&self) -> &World {
        self.flattener.world()
    }

    /// A number that changes with every edit. It is unique in the process: no two scene states share one.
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

    /// The scene's saved camera or, if there is none, a camera that frames the scene in an image of this size.
    pub fn default_camera(&self, size: impl Into<UVec2>) -> Camera {
        self.camera
            .unwrap_or_else(|| Camera::new(DEFAULT_SIDE, DVec3::ZERO).framing(&self.bounds(), size))
    }

    /// Messages about what was skipped or replaced while the scene's files were read, and about shapes that were left
    /// out later for exceeding a limit.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn add_warnings(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings);
    }

    /// A world-space bounding box of everything visible. The box may be slightly larger than necessary.
    pub fn bounds(&self) -> Bounds {
        self.world().bvh().bounds()
    }

    /// The section planes.
    pub fn sections(&self) -> &[Plane] {
        self.world().sections()
    }

    /// Sets the section (clipping) planes. Geometry stays visible only where it is on the kept side of every plane.
    ///
    /// # Errors
    /// If there are more than six planes, a plane has a zero normal or is not finite, or its caps would not fit in
    /// memory.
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
        self.cut(planes, self.has_caps())
    }

    /// Sets the planes and their caps. If the caps don't fit in memory, it leaves both as they were.
    fn cut(&mut self, planes: &[Plane], has_caps: bool) -> Result<()> {
        let (old_planes, had_caps) = (self.sections().to_vec(), self.has_caps());
        self.flattener.set_sections(planes, has_caps);
        self.warnings.extend(self.flattener.commit(&mut self.tree));
        let Some(error) = self.flattener.cap_failure.take() else {
            return Ok(());
        };
        self.flattener.set_sections(&old_planes, had_caps);
        self.commit();
        Err(error)
    }

    /// Whether section cuts are closed with caps.
    pub(crate) fn has_caps(&self) -> bool {
        self.flattener.has_caps()
    }

    /// Turns caps on or off. They are off by default.
    ///
    /// A cap is a face that closes a section plane's cut through a solid. It is drawn and picked like any other face. A
    /// solid is a sphere, or a mesh's closed bodies. A sheet gets no cap.
    ///
    /// # Errors
    /// If the caps would not fit in memory.
    pub fn set_caps(&mut self, has_caps: bool) -> Result<()> {
        let planes = self.sections().to_vec();
        self.cut(&planes, has_caps)
    }

    pub(crate) fn explosion(&self) -> f64 {
        self.explosion
    }

    /// The offset by which the exploded view displaces an object.
    pub(crate) fn explosion_shift(&self, object: ObjectId) -> DVec3 {
        let key = self.tree.key_of(object).unwrap_or(object.key);
        self.flattener.shifts.get(&key).copied().unwrap_or_default()
    }

    /// Sets up an exploded view. Each unlocked shape is shown further from the centre of all of them, by `share` times
    /// its distance from that centre. Picks hit the shapes where they are shown. The nodes' transforms don't change.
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

    /// Runs `edit`, which may make many edits, and rebuilds caps and sticks only once, at the end.
    pub(crate) fn in_batch<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        if !self.flattener.has_slow_commits() || self.flattener.is_in_batch {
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

    /// Sets whether picks pass through anything with an opacity below 1 or glTF's `BLEND` mode. Off by default.
    pub fn set_skip_transparent(&mut self, skip: bool) {
        self.flattener.set_skip_transparent(&mut self.tree, skip);
        self.commit();
    }

    /// The scene's animation length in seconds, or 0 if nothing is animated. Each model plays its first animation, and
    /// this is the length of the longest of those.
    pub fn duration(&self) -> f64 {
        self.tree
            .holders()
            .map(|(_, holder)| holder.model.animation.duration)
            .fold(0.0, f64::max)
    }

    /// The animation time that the scene is posed at, in seconds, or `None` for the rest pose.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// Poses every model at a time in its first animation, or in its rest pose for `None`.
    ///
    /// Edits take precedence over the animation. A node that was moved keeps its translation, and a node that was given
    /// a whole transform keeps that transform.
    ///
    /// # Errors
    /// If the time is not finite.
    pub fn set_time(&mut self, seconds: Option<f64>) -> Result<()> {
        ensure!(seconds.is_none_or(f64::is_finite), "the time must be finite");
        self.time = seconds;
        self.pose(self.tree.roots().to_vec());
        Ok(())
    }

    /// Poses the branches under `tops` at the scene's time, updates their items, and commits.
    pub(super) fn pose(&mut self, tops: impl IntoIterator<Item = Key>) {
        for top in tops {
            pose::pose_branch(&mut self.tree, top, self.time);
            self.flattener.update_branch(&mut self.tree, top);
        }
        self.commit();
    }

    /// Updates the items of the branch under `top` from the tree, and commits.
    pub(super) fn update(&mut self, top: Key) {
        self.flattener.update_branch(&mut self.tree, top);
        self.commit();
    }

    /// Ends a change, and begins a new revision.
    pub(super) fn commit(&mut self) {
        self.warnings.extend(self.flattener.commit(&mut self.tree));
        self.warnings
            .extend(self.flattener.cap_failure.take().map(|error| error.to_string()));
    }
}
