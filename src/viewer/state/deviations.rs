//! Keeps the distances up to date by which scans are coloured.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::job::{Derived, Job, Status};
use crate::error::Result;
use crate::measure::{Assembly, Progress};
use crate::scene::{Coloring, Look, ObjectId, Scene, Scope};

/// The signed distance of each point of one scan.
type Distances = Arc<[f64]>;

/// Everything that the distances depend on. Hiding is not among it, so the model can be hidden to see the scan.
#[derive(Clone, Default, PartialEq)]
struct Basis {
    scans: Vec<(ObjectId, DAffine3)>,
    models: Vec<(ObjectId, DAffine3)>,
    time: Option<f64>,
}

#[derive(Default)]
pub(crate) struct Deviations {
    basis: Basis,
    /// The scene's revision when `basis` was taken.
    revision: u64,
    /// For each scan of the basis, each point's signed distance.
    distances: Derived<Basis, Vec<Distances>>,
}

impl Deviations {
    /// Gives each of these clouds that is coloured by distance its distances, once they are known.
    pub fn refresh(&mut self, scene: &mut Scene, clouds: &[ObjectId]) -> Result<()> {
        if self.revision != scene.revision() {
            self.revision = scene.revision();
            let basis = Basis::of(scene, clouds);
            if basis != self.basis {
                self.basis = basis;
                self.distances = Derived::default();
            }
        }
        let mut started = Ok(());
        self.distances.refresh(&self.basis, || {
            self.basis.start(scene).unwrap_or_else(|error| {
                started = Err(error);
                None
            })
        });
        for (index, &(scan, _)) in self.basis.scans.iter().enumerate() {
            let distances = self.distances.current().map(|all| all[index].clone());
            let Some(look) = scene.look(scan) else { continue };
            if look.distances.as_ref().map(Arc::as_ptr) != distances.as_ref().map(Arc::as_ptr) {
                scene.set_look(scan, Look { distances, ..look })?;
            }
        }
        started
    }

    pub fn status(&self) -> Option<Status> {
        self.distances.status()
    }
}

impl Basis {
    fn of(scene: &Scene, clouds: &[ObjectId]) -> Self {
        let placed = |object: ObjectId| Some((object, scene.world_from_local(object)?));
        let is_compared = |&cloud: &ObjectId| {
            scene
                .look(cloud)
                .is_some_and(|look| look.coloring == Coloring::Distance)
        };
        let scans: Vec<_> = clouds.iter().copied().filter(is_compared).filter_map(placed).collect();
        if scans.is_empty() {
            return Self::default();
        }
        let objects = scene.material_objects(scene.children(None), Scope::All).into_iter();
        Self {
            scans,
            models: objects
                .filter(|&object| !scene.is_cloud(object))
                .filter_map(placed)
                .collect(),
            time: scene.time(),
        }
    }

    fn start(&self, scene: &Scene) -> Result<Option<Job<Vec<Distances>>>> {
        if self.models.is_empty() {
            return Ok(None);
        }
        let models: Vec<_> = self.models.iter().map(|&(object, _)| object).collect();
        let assembly = Assembly::of_list(scene, &models, Scope::All)?;
        let world_points = |&(scan, world_from_local): &(ObjectId, DAffine3)| -> Vec<DVec3> {
            let points = scene
                .cloud_points(scan)
                .into_iter()
                .flat_map(|points| (0..points.positions.len() as u32).map(|number| points.positions.get(number)));
            points.map(|point| world_from_local.transform_point3(point)).collect()
        };
        let scans: Vec<_> = self.scans.iter().map(world_points).collect();
        let work = move |progress: Progress| {
            scans
                .iter()
                .map(|points| distances(&assembly, points, progress))
                .collect()
        };
        Ok(Some(Job::start("Measuring the scan's distances", work)))
    }
}

fn distances(assembly: &Assembly, points: &[DVec3], progress: Progress) -> Option<Distances> {
    /// The points are asked for in batches, since a whole answer is many times as large as its distance.
    const BATCH: usize = 1 << 20;
    let mut distances = Vec::with_capacity(points.len());
    for batch in points.chunks(BATCH) {
        let before = distances.len() as f32;
        let overall = |done: f32| progress((before + done * batch.len() as f32) / points.len() as f32);
        let answers = assembly.nearest_to_each_with(batch, &overall)?;
        distances.extend(
            answers
                .iter()
                .map(|nearest| nearest.map_or(f64::NAN, |nearest| nearest.distance)),
        );
    }
    Some(distances.into())
}
