//! The list of clashes, and whether the objects that are being moved overlap any others.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::job::{Derived, Job, Status};
use crate::measure::{Assembly, Clash};
use crate::scene::{ObjectId, Scene, Scope};

#[derive(Default)]
pub(crate) struct Clashes {
    pub is_listed: bool,
    /// Pairs that are at most this far apart are listed too.
    pub within: f64,
    /// The pair that the user clicked in the list.
    pub chosen: Option<[ObjectId; 2]>,
    /// Why the scene can't be checked.
    pub trouble: Option<String>,
    /// It depends on the scene's revision and on `within`.
    list: Derived<(u64, f64), Vec<Clash>>,
    /// The scene's revision when the list was last refreshed.
    revision: u64,
    moving: Option<Moving>,
}

/// A move in progress.
struct Moving {
    /// All the objects that stay. `None` if the move is not checked.
    others: Option<Arc<Assembly>>,
    /// It depends on the scene's revision.
    overlapped: Derived<u64, Option<ObjectId>>,
}

impl Clashes {
    pub fn refresh_list(&mut self, scene: &Scene) {
        if !self.is_listed {
            self.list = Derived::default();
            self.chosen = None;
            return;
        }
        let within = self.within;
        self.revision = scene.revision();
        self.list.refresh(&(self.revision, within), || {
            let assembly = Assembly::of(scene);
            self.trouble = assembly.as_ref().err().map(ToString::to_string);
            let assembly = assembly.ok()?;
            Some(Job::start("Looking for clashes", move |progress| {
                assembly.clashes_with(within, progress)
            }))
        });
    }

    /// The clashes, worst first. `None` until they are known for the scene as it is now.
    pub fn list(&self, scene: &Scene) -> Option<&[Clash]> {
        Some(self.list.current().filter(|_| self.revision == scene.revision())?)
    }

    pub fn chosen_clash(&self, scene: &Scene) -> Option<&Clash> {
        let chosen = self.chosen?;
        self.list(scene)?.iter().find(|clash| clash.objects == chosen)
    }

    /// Checks the objects that are being moved against all others. `moved` is empty when nothing moves.
    pub fn follow_move(&mut self, scene: &Scene, moved: &[ObjectId]) {
        if moved.is_empty() {
            self.moving = None;
            return;
        }
        let moving = self.moving.get_or_insert_with(|| Moving {
            others: others(scene, moved).map(Arc::new),
            overlapped: Derived::default(),
        });
        moving.overlapped.refresh(&scene.revision(), || {
            let others = moving.others.clone()?;
            let moved = Assembly::of_objects(scene, moved.iter().copied()).ok()?;
            Some(Job::start("Checking the move", move |_| {
                Some(others.overlapped_by(&moved))
            }))
        });
    }

    /// An object that the move in progress has pushed something into. On large meshes it lags behind the cursor.
    pub fn overlapped(&self) -> Option<ObjectId> {
        *self.moving.as_ref()?.overlapped.latest()?
    }

    pub fn status(&self) -> Option<Status> {
        let of_move = || self.moving.as_ref()?.overlapped.status();
        self.list.status().or_else(of_move)
    }
}

/// The visible objects that a move is checked against. `None` for a move of atoms, which overlap by nature, or of a scan,
/// and in the exploded view, where nothing is drawn at its true place.
fn others(scene: &Scene, moved: &[ObjectId]) -> Option<Assembly> {
    if scene.explosion() > 0.0 || moved.iter().any(|&object| scene.is_of_cloud_or_molecule(object)) {
        return None;
    }
    let moved: FxHashSet<_> = scene
        .material_objects(moved.iter().copied(), Scope::Visible)
        .into_iter()
        .collect();
    let mut others = scene.material_objects(scene.children(None), Scope::Visible);
    others.retain(|object| !moved.contains(object));
    Assembly::of_list(scene, &others, Scope::Visible)
        .ok()
        .filter(|assembly| !assembly.is_empty())
}
