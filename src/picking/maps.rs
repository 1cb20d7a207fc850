//! Id and depth maps for data sets. Each pixel holds what its proved pick gives.

use std::collections::BTreeMap;

use glam::UVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::query::{IdImage, Proof, Verdict, resolve};
use crate::scene::{Key, ObjectId, Scene};

/// Each pixel's object and depth, row by row from the top.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Width and height.
    pub size: UVec2,
    /// 0 for the background. Objects are numbered through the tree, so an id is the same in every view of a scene.
    pub ids: Vec<u32>,
    /// View depths; infinity for the background.
    pub depths: Vec<f32>,
    /// The object of each id that occurs.
    pub legend: BTreeMap<u32, ObjectId>,
    /// How many pixels' picks were refuted. They hold what the GPU wrote. On a sound driver there are none.
    pub refuted: usize,
}

/// What the maps keep of a pick.
struct Seen {
    object: ObjectId,
    depth: f32,
    is_refuted: bool,
}

impl Maps {
    pub(super) fn of(scene: &Scene, image: &IdImage) -> Self {
        /// So many rows are resolved at a time, which bounds the memory beside the maps.
        const BAND: u32 = 64;
        let rect = image.rect;
        let first_ids = first_ids(scene);
        let mut maps = Self {
            size: rect.size(),
            ids: Vec::with_capacity(rect.area()),
            depths: Vec::with_capacity(rect.area()),
            legend: BTreeMap::new(),
            refuted: 0,
        };
        for top in (rect.min.y..rect.max.y).step_by(BAND as usize) {
            let rows = (top..rect.max.y.min(top + BAND)).into_par_iter();
            let band: Vec<_> = rows
                .flat_map_iter(|y| rect.row(y).pixels().map(|at| see(scene, image, at)))
                .collect();
            for seen in band {
                maps.push(seen, &first_ids);
            }
        }
        maps
    }

    fn push(&mut self, seen: Option<Seen>, first_ids: &FxHashMap<Key, u32>) {
        let mut id = 0;
        let mut depth = f32::INFINITY;
        if let Some(seen) = seen {
            self.refuted += usize::from(seen.is_refuted);
            if let Some(first) = first_ids.get(&seen.object.key) {
                id = first.saturating_add(seen.object.atom.unwrap_or(0));
                depth = seen.depth;
                self.legend.insert(id, seen.object);
            }
        }
        self.ids.push(id);
        self.depths.push(depth);
    }
}

fn see(scene: &Scene, image: &IdImage, pixel: UVec2) -> Option<Seen> {
    let pick = resolve(scene.world(), image, pixel, Proof::Full)?;
    let is_refuted = matches!(pick.verdict, Verdict::Refuted(_));
    let point = if is_refuted { pick.depth_point } else { pick.hit.point };
    Some(Seen {
        object: pick.hit.object,
        depth: image.view.in_view_space(point).z as f32,
        is_refuted,
    })
}

/// The id of each node's shape, or of its first atom.
fn first_ids(scene: &Scene) -> FxHashMap<Key, u32> {
    let mut first_ids = FxHashMap::default();
    let mut next = 1u32;
    for object in scene.objects() {
        first_ids.insert(object.key, next);
        if scene.tree()[object.key].unedited().shape.is_some() {
            next = next.saturating_add(scene.atom_count(object).unwrap_or(1));
        }
    }
    first_ids
}
