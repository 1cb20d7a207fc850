//! The rounds of occlusion culling in one pass. Each round draws the instances that it expects to be visible, and their
//! depths then cull the instances of the next round.
//!
//! A wrong guess costs time and nothing else, since the last round draws all that is left and not hidden.

use glam::DAffine3;

use crate::geometry::View;
use crate::render::plan::wanted::Wanted;
use crate::scene::World;

/// How many rounds a pass has when it draws from near to far.
const DEPTH_ROUNDS: u32 = 6;
/// In perspective, the rounds' depth limits grow geometrically. So the series starts no nearer than this fraction of
/// the far depth.
const NEAREST_SHARE: f64 = 1e-3;
/// Two views are similar only if the cosine between their directions is above this, which is an angle of about 25°.
const SIMILAR_COSINE: f64 = 0.9;
/// Two views are similar only if their eyes are closer together than this fraction of the scene's diagonal plus its
/// distance from the eye.
const SIMILAR_SHIFT: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// Draws the instances that were visible in the previous pass.
    Predicted,
    /// Draws the unoccluded instances whose bounding box begins before this view depth.
    Until(f64),
    /// Draws all remaining instances that are not occluded.
    Rest,
}

/// The point of view of a pass. Each has its own history of which instances were visible.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Viewer {
    Camera,
    Sun,
    /// The camera, in the pass that draws only the selection for its outline.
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

    /// The bit of an instance's state that says whether this viewer saw the instance in its previous pass.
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
    /// Chooses the rounds for a pass, and remembers `view` for this viewer's next pass.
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

/// The view depth at which a near-to-far round ends. The rounds divide up the scene's range of depths.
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
