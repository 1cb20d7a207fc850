//! Testing a pixel's ray against one shape that a host has lent.
//!
//! Triangles and spheres are tested the same way as in a scene. A host's own intersection routine gives no outline, so
//! the outline is detected by casting more rays around the pixel's ray.
//!
//! Rasterisers differ in which pixels a line or point covers, and in where along a line they take its depth. So a lent
//! line or point may be drawn at any pixel within its reach, but is not required at any. It is confirmed where it was
//! drawn, and never counts as hiding something else.

use glam::DVec2;

use super::lent::{Hierarchy, Lent, Routine};
use crate::geometry::{Bounds, Contact, Fit, Geometry, PreparedRay, Primitive, Ray, Sample, SurfacePoint, mesh_covers};
use crate::query::verify::resolve::{Candidate, Obstacle, verdict};
use crate::query::{Hit, Reason, Verdict};

/// The shape that a host has lent for one object.
pub(super) struct Loan<'a> {
    pub object: u32,
    pub shape: Lent<'a>,
    /// The primitive to try first.
    pub primitive: Option<u32>,
    pub hierarchy: Option<Hierarchy>,
}

impl<'a> Loan<'a> {
    pub fn new(object: u32, shape: Lent<'a>) -> Self {
        Self {
            object,
            shape,
            primitive: None,
            hierarchy: None,
        }
    }

    fn indices_near(&self, sample: &Sample) -> Vec<u32> {
        self.shape.indices_near(sample, self.hierarchy.as_ref())
    }

    /// The contact of the pixel's ray with one primitive, as a candidate for the pick.
    fn candidate(&self, sample: &Sample, index: Option<u32>, depth: f64) -> Option<Candidate<u32>> {
        let primitive = self.shape.primitive(index.unwrap_or(0))?;
        let drawn_as = self.shape.drawn_as(&primitive.bounds())?;
        let mut contact = primitive.contact(sample, &drawn_as, depth);
        if let Primitive::Segment(segment) = primitive {
            contact.slack += segment.depth_change_within_reach(sample, &drawn_as);
        }
        let mut candidate = self.place(sample, index, contact);
        candidate.hit.is_wide = self.shape.is_wide();
        candidate.hit.barycentric = primitive.triangle().map(|_| contact.weights);
        Some(candidate)
    }

    fn place(&self, sample: &Sample, primitive: Option<u32>, contact: Contact) -> Candidate<u32> {
        let place = SurfacePoint {
            point: contact.point,
            normal: contact.normal,
        };
        Candidate {
            hit: Hit {
                primitive,
                ..Hit::new(self.object, place, &sample.ray, Some(sample.pixel))
            },
            contact,
        }
    }

    /// The place on the shape that best matches a texel's primitive index and depth. If the ray just misses that
    /// primitive, this may be on a neighbouring one.
    pub fn named(&self, sample: &Sample, index: Option<u32>, depth: f64) -> Option<Candidate<u32>> {
        if let Some(routine) = self.shape.routine() {
            return Some(self.place(sample, index, routine_contact(routine, sample, depth)?));
        }
        if !self.shape.is_list() {
            return self.candidate(sample, index, depth);
        }
        let nearby = || {
            self.indices_near(sample)
                .into_iter()
                .filter_map(|near| self.candidate(sample, Some(near), depth))
        };
        let named = match index {
            Some(_) => self.candidate(sample, index, depth)?,
            None => likeliest(nearby(), depth)?,
        };
        if verdict(&named.contact, depth) != Verdict::Edge {
            return Some(named);
        }
        let neighbours = nearby()
            .filter(|other| other.contact.adjoins(&named.contact))
            .map(|other| Candidate {
                contact: other.contact.in_place_of(&named.contact),
                ..other
            })
            .filter(|other| verdict(&other.contact, depth) == Verdict::Confirmed);
        likeliest(neighbours, depth).or(Some(named))
    }

    /// The places where the pixel's ray hits the shape. Lines and points have none.
    pub fn obstacles(&self, sample: &Sample) -> Vec<Obstacle<u32>> {
        if let Some(routine) = self.shape.routine() {
            return match self.routine_obstacle(routine, sample) {
                Some(obstacle) => vec![obstacle],
                None => Vec::new(),
            };
        }
        let mut obstacles = Vec::new();
        if self.shape.is_wide() {
            return obstacles;
        }
        if self.primitive.is_some() || !self.shape.is_list() {
            self.add_obstacles(sample, self.primitive, &mut obstacles);
        }
        if obstacles.is_empty() && self.shape.is_list() {
            for index in self.indices_near(sample) {
                self.add_obstacles(sample, Some(index), &mut obstacles);
            }
        }
        obstacles
    }

    /// Where the host's own routine says that the pixel's ray hits the shape.
    fn routine_obstacle(&self, routine: Routine, sample: &Sample) -> Option<Obstacle<u32>> {
        let surface = routine(&sample.ray)?;
        let contact = sample.surface(surface.t, surface.normal);
        if contact.fit != Fit::On {
            return None;
        }
        let is_at_outline = rays_around(sample, contact.tolerance).any(|ray| routine(&ray).is_none());
        Some(Obstacle {
            candidate: self.place(sample, self.primitive, contact),
            is_marginal: is_at_outline || sample.may_be_cut(&contact),
        })
    }

    fn add_obstacles(&self, sample: &Sample, index: Option<u32>, obstacles: &mut Vec<Obstacle<u32>>) {
        let Some(primitive) = self.shape.primitive(index.unwrap_or(0)) else {
            return;
        };
        let Some(drawn_as) = self.shape.drawn_as(&primitive.bounds()) else {
            return;
        };
        let local_ray = PreparedRay::new(drawn_as.placement.local_ray(&sample.ray));
        primitive.intersect(&local_ray, |at| {
            if let Some(candidate) = self.candidate(sample, index, at.t)
                && candidate.contact.fit == Fit::On
            {
                let is_marginal = primitive.is_marginal(sample, &drawn_as, &candidate.contact);
                obstacles.push(Obstacle { candidate, is_marginal });
            }
        });
    }

    /// Whether every rasteriser would have drawn the shape at the pixel, in front of the view depth `depth`.
    pub fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool {
        let mut obstacles = self.obstacles(sample);
        obstacles.retain(|obstacle| obstacle.candidate.contact.is_surely_before(depth));
        if obstacles.iter().any(|obstacle| !obstacle.is_marginal) {
            return true;
        }
        if obstacles.is_empty() || !self.shape.is_list() {
            return false;
        }
        let mut triangles = Vec::new();
        let mut bounds = Bounds::EMPTY;
        for index in self.indices_near(sample) {
            if let Some(primitive) = self.shape.primitive(index)
                && let Some(triangle) = primitive.triangle()
            {
                bounds = bounds.union(triangle.bounds());
                triangles.push(triangle);
            }
        }
        let Some(drawn_as) = self.shape.drawn_as(&bounds) else {
            return false;
        };
        mesh_covers(sample, &drawn_as, triangles, depth)
    }
}

/// The candidate with the best verdict, and of those the nearest.
fn likeliest(candidates: impl Iterator<Item = Candidate<u32>>, depth: f64) -> Option<Candidate<u32>> {
    let rank = |candidate: &Candidate<u32>| match verdict(&candidate.contact, depth) {
        Verdict::Confirmed => 0,
        Verdict::Edge => 1,
        Verdict::Refuted(Reason::Missed) => 3,
        Verdict::Refuted(_) | Verdict::Unconfirmed => 2,
    };
    candidates.min_by(|a, b| rank(a).cmp(&rank(b)).then(a.contact.depth.total_cmp(&b.contact.depth)))
}

/// A 3 × 3 grid of rays over the square around the pixel's centre within which the rasteriser may have sampled.
fn rays_around(sample: &Sample, tolerance: f64) -> impl Iterator<Item = Ray> {
    const STEPS: [f64; 3] = [-1.0, 0.0, 1.0];
    let offsets = STEPS.into_iter().flat_map(|y| STEPS.map(|x| DVec2::new(x, y)));
    offsets.map(move |offset| sample.view.ray(sample.position + offset * tolerance))
}

/// The contact with a shape that has its own intersection routine. If the pixel's ray misses, rays within the tolerance
/// of it are tried.
fn routine_contact(routine: Routine, sample: &Sample, depth: f64) -> Option<Contact> {
    if let Some(surface) = routine(&sample.ray) {
        return Some(sample.surface(surface.t, surface.normal));
    }
    let tolerance = sample.surface(depth, sample.ray.direction).tolerance;
    rays_around(sample, tolerance).find_map(|ray| {
        let surface = routine(&ray)?;
        Some(Contact {
            fit: Fit::Near,
            point: ray.at(surface.t),
            ..sample.surface(surface.t, surface.normal)
        })
    })
}
