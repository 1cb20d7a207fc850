//! The selection as a solid: its area and volume, and the objects that lie near it.

use std::ops::ControlFlow;

use super::job::{Derived, Job, Status};
use super::selection::Selection;
use crate::error::Result;
use crate::measure::{Assembly, Size};
use crate::scene::{ObjectId, Scene, Scope};

#[derive(Default)]
pub(crate) struct Surroundings {
    /// The distance in the inspector's "Within" field, once the user has set it.
    pub reach: Option<f64>,
    /// It depends on the selection's version and the scene's revision.
    size: Derived<(u64, u64), Size>,
    /// A search, with the version of the selection that it started from.
    search: Option<(u64, Job<Vec<ObjectId>>)>,
}

impl Surroundings {
    pub fn refresh_size(&mut self, scene: &Scene, selection: &Selection) {
        self.size.refresh(&(selection.version, scene.revision()), || {
            let objects = selection.objects();
            if objects.iter().any(|&object| scene.is_of_cloud_or_molecule(object)) {
                return None;
            }
            let assembly = selected(scene, selection)
                .ok()
                .filter(|assembly| !assembly.is_empty())?;
            Some(Job::start("Measuring the selection", move |_| Some(assembly.size())))
        });
    }

    pub fn size(&self) -> Option<&Size> {
        self.size.current()
    }

    /// Starts to look for the visible objects within a distance of the selection.
    pub fn search(&mut self, scene: &Scene, selection: &Selection, distance: f64) -> Result<()> {
        let all = Assembly::of(scene)?;
        let selected = selected(scene, selection)?;
        let job = Job::start("Looking around the selection", move |progress| {
            all.near_with(&selected, distance, progress)
        });
        self.search = Some((selection.version, job));
        Ok(())
    }

    /// What the search found, once it has ended. A change of the selection cancels it.
    pub fn take_found(&mut self, selection: &Selection) -> Option<Vec<ObjectId>> {
        let (version, job) = self
            .search
            .take()
            .filter(|(version, _)| *version == selection.version)?;
        match job.poll() {
            ControlFlow::Break(found) => found,
            ControlFlow::Continue(()) => {
                self.search = Some((version, job));
                None
            }
        }
    }

    pub fn status(&self) -> Option<Status> {
        let of_search = self.search.as_ref().map(|(_, job)| job.status());
        of_search.or(self.size.status())
    }
}

fn selected(scene: &Scene, selection: &Selection) -> Result<Assembly> {
    let objects = scene.material_objects(selection.objects().iter().copied(), Scope::All);
    Assembly::of_list(scene, &objects, Scope::All)
}
