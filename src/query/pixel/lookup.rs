//! What is asked at a pixel, and how one answer is chosen among those around it.
//!
//! GPU picks and ray casts share the code that chooses. That code sees only the answer at each pixel: a pick, or a ray
//! cast's hit.

use glam::UVec2;

use super::snap;
use crate::error::{Result, ensure};
use crate::geometry::{PixelRect, View};
use crate::query::hit::Answer;
use crate::query::{IdImage, Pick, Proof, Snap, resolve};
use crate::scene::World;

const MAX_RADIUS: f64 = 256.0;

/// Which kinds of primitive a query's radius applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum RadiusScope {
    Everything,
    /// Surfaces count only at the pixel itself.
    LinesAndPoints,
}

/// What to ask at a pixel.
///
/// ```
/// use truepick::{Options, Picker, Query, Scene, Snap};
///
/// let scene = Scene::demo();
/// let view = scene.default_camera([640, 360]).view([640, 360])?;
/// let mut picker = Picker::new(Options::default())?;
///
/// let hover = picker.query(&scene, &view, Query::at([160, 200]).quick())?.expect("the red sphere");
/// assert_eq!(hover.nearest, None);
/// let click = picker.query(&scene, &view, Query::at([160, 200]).radius(8.0).snap(Snap::Edge))?.expect("the same");
/// assert_eq!(click.nearest, Some(true));
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct Query {
    pub(crate) pixel: UVec2,
    pub(crate) radius: f64,
    scope: RadiusScope,
    snap: Option<Snap>,
    proof: Proof,
}

impl Query {
    /// Asks what is at this pixel, with a proof that it is the nearest thing there.
    #[inline]
    pub fn at(pixel: impl Into<UVec2>) -> Self {
        Self {
            pixel: pixel.into(),
            radius: 0.0,
            scope: RadiusScope::Everything,
            snap: None,
            proof: Proof::Full,
        }
    }

    /// Takes the nearest covered pixel within `radius` pixels, which may be up to 256. A line or point within the
    /// radius wins over a surface behind it.
    pub fn radius(self, radius: f64) -> Self {
        Self {
            radius,
            scope: RadiusScope::Everything,
            ..self
        }
    }

    /// Sets a radius in pixels, up to 256, that applies only to lines, points and snapping. A surface is picked only if
    /// it is at the pixel itself.
    pub fn thin_radius(self, radius: f64) -> Self {
        Self {
            radius,
            scope: RadiusScope::LinesAndPoints,
            ..self
        }
    }

    /// Moves the point to the nearest visible vertex or edge within the radius, if there is one.
    pub fn snap(self, snap: Snap) -> Self {
        Self {
            snap: Some(snap),
            ..self
        }
    }

    /// Confirms what was drawn, and skips the proof that nothing is nearer. [`Pick::nearest`] is then `None`.
    /// It suits hovering.
    #[inline]
    pub fn quick(self) -> Self {
        Self {
            proof: Proof::Skipped,
            ..self
        }
    }

    #[inline]
    pub(crate) fn check(&self, view: &View) -> Result<()> {
        view.require(self.pixel)?;
        if self.snap.is_some() {
            view.require_pinhole("snapping")?;
        }
        ensure!(
            (0.0..=MAX_RADIUS).contains(&self.radius),
            "the radius must lie between 0 and {MAX_RADIUS} pixels"
        );
        Ok(())
    }

    /// The pixels that the query's answer may depend on.
    #[inline]
    pub(crate) fn rect(&self, world: &World, view: &View) -> PixelRect {
        let radius = match self.snap {
            Some(_) => self.radius + snap::NEIGHBOURHOOD.ceil(),
            None => self.radius_in(world),
        };
        PixelRect::around(self.pixel, radius as u32).intersection(&view.rect)
    }

    /// Answers the query from an id image of the world. The image must cover [`rect`](Self::rect).
    #[inline]
    pub(crate) fn resolve(&self, world: &World, ids: &IdImage) -> Option<Pick> {
        if self.is_one_pixel(world) {
            return resolve(world, ids, self.pixel, self.proof);
        }
        let pick = self.choose(world, ids.view, |pixel| resolve(world, ids, pixel, self.proof))?;
        Some(Pick {
            cursor: self.pixel,
            ..pick
        })
    }

    /// Chooses the query's answer by its radius and snapping. `answer_at` gives the answer at a single pixel.
    pub(super) fn choose<A: Answer>(
        &self,
        world: &World,
        view: &View,
        answer_at: impl Fn(UVec2) -> Option<A>,
    ) -> Option<A> {
        if let Some(kind) = self.snap {
            let request = snap::Request {
                pixel: self.pixel,
                radius: self.radius,
                kind,
            };
            if let Some(snapped) = snap::snap(world, view, request, &answer_at) {
                return Some(snapped);
            }
        }
        let mut covered = view
            .rect
            .disc(self.pixel, self.radius_in(world))
            .into_iter()
            .filter_map(answer_at);
        let nearest = match self.scope {
            RadiusScope::Everything => covered.next()?,
            RadiusScope::LinesAndPoints => {
                covered.find(|answer| answer.hit().pixel == Some(self.pixel) || answer.hit().is_wide)?
            }
        };
        if nearest.hit().is_wide || world.half_width() == 0.0 {
            return Some(nearest);
        }
        let line = covered.find(|answer| answer.hit().is_wide && answer.hit().lies_on_top_of(nearest.hit(), view));
        line.or(Some(nearest))
    }

    #[inline]
    fn is_one_pixel(&self, world: &World) -> bool {
        self.snap.is_none() && self.radius_in(world) < 1.0
    }

    /// The radius to search. It is 0 if the radius applies only to lines and points, and the world has none.
    #[inline]
    fn radius_in(&self, world: &World) -> f64 {
        if self.scope == RadiusScope::LinesAndPoints && world.half_width() == 0.0 {
            0.0
        } else {
            self.radius
        }
    }
}
