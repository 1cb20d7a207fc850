//! The points of clouds that a box or lasso has selected, and the changes that hide them or all the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::interact::Change;
use crate::query::Area;
use crate::scene::{AtomMask, ObjectId, Scene};

/// For each cloud, the sorted indices of its selected points. No list is empty.
#[derive(Default)]
pub(crate) struct Points(BTreeMap<ObjectId, Vec<u32>>);

impl Points {
    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &[u32])> {
        self.0.iter().map(|(&cloud, numbers)| (cloud, &numbers[..]))
    }

    /// Selects the points in `area`, which must contain only clouds. They replace the selection, unless Shift adds them
    /// or Ctrl removes them.
    pub fn combine(&mut self, area: &Area, keys: egui::Modifiers) {
        if !keys.shift && !keys.command {
            self.0.clear();
        }
        for cloud in area.objects() {
            let numbers = self.0.entry(cloud).or_default();
            if keys.command {
                let gone: FxHashSet<u32> = area.primitives(cloud).collect();
                numbers.retain(|number| !gone.contains(number));
            } else {
                numbers.extend(area.primitives(cloud));
                numbers.sort();
                numbers.dedup();
            }
        }
        self.0.retain(|_, numbers| !numbers.is_empty());
    }

    pub fn hiding(&self, scene: &Scene) -> Vec<Change> {
        let hide = |(cloud, numbers): (ObjectId, &[u32])| {
            let before = scene.look(cloud)?.hidden.unwrap_or_default();
            let hidden = before.iter().chain(numbers.iter().copied()).collect();
            Some(Change::HiddenPoints(cloud, Some(Arc::new(hidden))))
        };
        self.iter().filter_map(hide).collect()
    }

    /// The changes that hide all unselected points of these clouds. A cloud with no selected point has all its points
    /// hidden.
    pub fn cropping(&self, scene: &Scene, clouds: impl Iterator<Item = ObjectId>) -> Vec<Change> {
        let crop = |cloud: ObjectId| {
            let kept: AtomMask = self.0.get(&cloud).into_iter().flatten().copied().collect();
            let count = scene.cloud_points(cloud)?.positions.len() as u32;
            let hidden = (0..count).filter(|&number| !kept.has(number)).collect();
            Some(Change::HiddenPoints(cloud, Some(Arc::new(hidden))))
        };
        clouds.filter_map(crop).collect()
    }
}
