//! The rounds of a pass. Each draws what it expects to be visible, which then hides what the next would draw.
//!
//! A wrong guess costs time and nothing else, since the last round draws all that is left and not hidden.

use glam::DAffine3;

use crate::geometry::View;
use crate::render::plan::wanted::Wanted;
use crate::scene::World;

/// How many rounds go from near to far.
const DEPTH_ROUNDS: u32 = 6;
/// In perspective their depths grow geometrically, so the first must not start nearer than this share of the far end.
const NEAREST_SHARE: f64 = 1e-3;
/// Two views are similar if the cosine between their directions is above this, which is about 25°,
const SIMILAR_COSINE: f64 = 0.9;
/// and their eyes are within this share of the scene's size and distance.
const SIMILAR_SHIFT: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// What was visible in the last pass.
    Predicted,
    /// What begins before a view depth, and is not hidden.
    Until(f64),
    /// All that is not hidden.
    Rest,
}

/// Who looks. Each has its own record of what was visible.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Viewer {
    Camera,
    Sun,
    /// The camera, when it sees only the selection.
    Outline,
}

impl Viewer {
    pub fn of(wanted: Wanted) -> Self {
        match wanted {
            Wanted::ShadowCasters => Self::Sun,
            Wanted::Selected => Self::Outline,
            _ => Self::Camera,
        }
    }

    /// Its bit in an instance's state.
    pub fn bit(self) -> u32 {
        2 << self as u32
    }
}

/// The last view of each [`Viewer`].
#[derive(Default)]
pub(super) struct History {
    views: [Option<View>; 3],
}

impl History {
    /// The rounds for a pass, which becomes the last one.
    pub fn rounds(&mut self, world: &World, view: &View, viewer: Viewer) -> Vec<Round> {
        let last = self.views[viewer as usize].replace(*view);
        if last.is_some_and(|last| is_similar(world, &last, view)) {
            return vec![Round::Predicted, Round::Rest];
        }
        let mut rounds: Vec<_> = (1..DEPTH_ROUNDS)
            .map(|round| Round::Until(depth_at(world, view, round)))
            .collect();
        rounds.push(Round::Rest);
        rounds
    }
}

fn is_similar(world: &World, one: &View, other: &View) -> bool {
    let forward = |view: &View| view.view_from_offset.row(2).normalize();
    let bounds = world.bvh().bounds();
    let scale = bounds.size().length() + bounds.center().distance(one.eye);
    forward(one).dot(forward(other)) > SIMILAR_COSINE && one.eye.distance(other.eye) < SIMILAR_SHIFT * scale
}

/// Where a round ends. The rounds divide the scene's depth.
fn depth_at(world: &World, view: &View, round: u32) -> f64 {
    let whole = view.footprint(&view.view_from(&DAffine3::IDENTITY), &world.bvh().bounds());
    let near = whole.near.max(view.near);
    let far = whole.far.min(view.far).max(near);
    let share = f64::from(round) / f64::from(DEPTH_ROUNDS);
    if view.perspective {
        let near = near.max(NEAREST_SHARE * far);
        near * (far / near).powf(share)
    } else {
        near + (far - near) * share
    }
}
