//! The surfaces behind another renderer's id image: the shapes that it lends.

use glam::{DVec2, UVec2};

use super::lent::{Hierarchy, Routine};
use super::resolve::{Candidate, First, Obstacle, Surfaces, Untested, verdict};
use super::{Audit, Hit, IdImage, Lent, Pick, Proof, Reason, Texel, Verdict, audit, resolve};
use crate::geometry::{Bounds, Contact, Fit, Geometry, Plane, PreparedRay, Ray, Sample, SurfacePoint, mesh_covers};

/// What a host found first along a ray, by whatever means it has.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Nearest<'a> {
    object: u32,
    shape: Lent<'a>,
    primitive: Option<u32>,
}

impl<'a> Nearest<'a> {
    /// The object with this id, and its shape in the pose that was drawn.
    pub fn new(object: u32, shape: Lent<'a>) -> Self {
        Self {
            object,
            shape,
            primitive: None,
        }
    }

    /// Says which triangle it was, so that the rest of a mesh need not be read.
    pub fn primitive(self, index: u32) -> Self {
        Self {
            primitive: Some(index),
            ..self
        }
    }
}

/// One object's shape.
struct Loan<'a> {
    object: u32,
    shape: Lent<'a>,
    /// The primitive to try first.
    primitive: Option<u32>,
    hierarchy: Option<Hierarchy>,
}

impl<'a> Loan<'a> {
    fn new(object: u32, shape: Lent<'a>) -> Self {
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

    /// The contact with one primitive, as a place that a pick may name.
    fn candidate(&self, sample: &Sample, index: Option<u32>, depth: f64) -> Option<Candidate<u32>> {
        let primitive = self.shape.primitive(index.unwrap_or(0))?;
        let contact = primitive.contact(sample, &self.shape.instance(&primitive.bounds())?, depth);
        let mut candidate = self.place(sample, index, contact);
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
                ..Hit::new(self.object, place, &sample.ray, sample.pixel)
            },
            contact,
        }
    }

    /// The place that best bears out a texel.
    fn named(&self, sample: &Sample, index: Option<u32>, depth: f64) -> Option<Candidate<u32>> {
        if let Some(routine) = self.shape.routine() {
            return Some(self.place(sample, index, routine_contact(routine, sample, depth)?));
        }
        if !self.shape.is_mesh() {
            return self.candidate(sample, index, depth);
        }
        let nearby = || {
            self.indices_near(sample)
                .into_iter()
                .filter_map(|it| self.candidate(sample, Some(it), depth))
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

    /// Each place where the pixel's ray hits it.
    fn obstacles(&self, sample: &Sample) -> Vec<Obstacle<u32>> {
        if let Some(routine) = self.shape.routine() {
            let contact = routine(&sample.ray).map(|surface| sample.surface(surface.t, surface.normal));
            let Some(contact) = contact.filter(|contact| contact.fit == Fit::On) else {
                return Vec::new();
            };
            let is_at_outline = rays_around(sample, contact.tolerance).any(|ray| routine(&ray).is_none());
            let is_marginal = is_at_outline || sample.may_be_cut(&contact);
            return vec![Obstacle {
                candidate: self.place(sample, self.primitive, contact),
                is_marginal,
            }];
        }
        let mut obstacles = Vec::new();
        if self.primitive.is_some() || !self.shape.is_mesh() {
            self.add_obstacles(sample, self.primitive, &mut obstacles);
        }
        if obstacles.is_empty() && self.shape.is_mesh() {
            for index in self.indices_near(sample) {
                self.add_obstacles(sample, Some(index), &mut obstacles);
            }
        }
        obstacles
    }

    fn add_obstacles(&self, sample: &Sample, index: Option<u32>, obstacles: &mut Vec<Obstacle<u32>>) {
        let Some(primitive) = self.shape.primitive(index.unwrap_or(0)) else {
            return;
        };
        let Some(instance) = self.shape.instance(&primitive.bounds()) else {
            return;
        };
        primitive.intersect(&PreparedRay::new(instance.placement.local_ray(&sample.ray)), |at| {
            if let Some(candidate) = self
                .candidate(sample, index, at.t)
                .filter(|it| it.contact.fit == Fit::On)
            {
                let is_marginal = primitive.is_marginal(sample, &instance, &candidate.contact);
                obstacles.push(Obstacle { candidate, is_marginal });
            }
        });
    }

    fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool {
        let mut obstacles = self.obstacles(sample);
        obstacles.retain(|obstacle| obstacle.candidate.contact.is_surely_before(depth));
        if obstacles.iter().any(|obstacle| !obstacle.is_marginal) {
            return true;
        }
        if obstacles.is_empty() || !self.shape.is_mesh() {
            return false;
        }
        let nearby = self
            .indices_near(sample)
            .into_iter()
            .filter_map(|index| self.shape.primitive(index)?.triangle());
        let triangles: Vec<_> = nearby.collect();
        let bounds = triangles
            .iter()
            .map(Geometry::bounds)
            .fold(Bounds::EMPTY, Bounds::union);
        self.shape
            .instance(&bounds)
            .is_some_and(|instance| mesh_covers(sample, &instance, triangles, depth))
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

/// The rays at the corners, sides and middle of the square within which the rasteriser may have sampled.
fn rays_around(sample: &Sample, tolerance: f64) -> impl Iterator<Item = Ray> {
    const STEPS: [f64; 3] = [-1.0, 0.0, 1.0];
    let offsets = STEPS.into_iter().flat_map(|y| STEPS.map(|x| DVec2::new(x, y)));
    offsets.map(move |offset| sample.view.ray(sample.position + offset * tolerance))
}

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

struct Loans<'a> {
    /// The shapes that a texel may name.
    drawn: &'a [Loan<'a>],
    /// The shapes that the ray may meet first.
    on_ray: &'a [Loan<'a>],
    /// What a texel earns whose shape is not among them.
    if_missing: Verdict,
}

impl Surfaces for Loans<'_> {
    type Object = u32;

    fn sections(&self) -> &[Plane] {
        &[]
    }

    fn named(&self, sample: &Sample, texel: &Texel, depth: f64) -> Result<Candidate<u32>, Untested<u32>> {
        let object = texel.object;
        let primitive = (texel.has_primitive != 0).then_some(texel.primitive);
        let loan = self.drawn.iter().find(|loan| loan.object == object);
        let loan = loan.ok_or(Untested {
            object,
            primitive,
            verdict: self.if_missing,
        })?;
        let missed = Untested {
            object,
            primitive: None,
            verdict: Verdict::Refuted(Reason::Missed),
        };
        loan.named(sample, primitive, depth).ok_or(missed)
    }

    fn first(&self, sample: &Sample, drawn: Option<&Candidate<u32>>, limit: f64) -> First<u32> {
        /// A share of the depth that is well above f64's rounding. Within it, the drawn surface stands.
        const TIE: f64 = 1e-12;
        let depth_of = |obstacle: &Obstacle<u32>| obstacle.candidate.contact.depth;
        let obstacles = self.on_ray.iter().flat_map(|loan| loan.obstacles(sample));
        let first = obstacles
            .filter(|it| depth_of(it) <= limit)
            .min_by(|a, b| depth_of(a).total_cmp(&depth_of(b)));
        if let Some(Candidate { contact, .. }) = drawn
            && contact.fit == Fit::On
            && first
                .as_ref()
                .is_none_or(|first| depth_of(first) >= contact.depth - TIE * contact.depth.abs())
        {
            return First::Drawn;
        }
        first.map_or(First::Nothing, First::Other)
    }

    fn must_be_drawn(&self, sample: &Sample, depth: f64) -> bool {
        self.on_ray.iter().any(|loan| loan.must_be_drawn(sample, depth))
    }
}

impl IdImage<'_> {
    /// The pick at a pixel, or `None` on the background or outside the region. `lend` gets the pixel's texel and gives
    /// the shape behind its id, posed as it was drawn. If it gives none, the pick is [`Verdict::Unconfirmed`].
    ///
    /// This does not show that nothing is nearer; [`prove`](Self::prove) does.
    pub fn confirm<'s>(
        &self,
        pixel: impl Into<UVec2>,
        lend: impl FnOnce(&Texel) -> Option<Lent<'s>>,
    ) -> Option<Pick<u32>> {
        let pixel = pixel.into();
        let texel = self.covered(pixel)?;
        let drawn = lend(&texel).map(|shape| Loan::new(texel.object, shape));
        let loans = Loans {
            drawn: drawn.as_slice(),
            on_ray: &[],
            if_missing: Verdict::Unconfirmed,
        };
        resolve(&loans, self, pixel, Proof::Skipped)
    }

    /// Like [`confirm`](Self::confirm), with the proof that nothing is nearer. `nearest` gets the pixel's ray in world
    /// space, starting on the near plane, and gives the first thing on it that the id pass should have drawn.
    pub fn prove<'s>(
        &self,
        pixel: impl Into<UVec2>,
        lend: impl FnOnce(&Texel) -> Option<Lent<'s>>,
        nearest: impl FnOnce(&Ray) -> Option<Nearest<'s>>,
    ) -> Option<Pick<u32>> {
        let pixel = pixel.into();
        let texel = self.covered(pixel)?;
        let drawn = lend(&texel).map(|shape| Loan::new(texel.object, shape));
        let ray = self.view.pixel_ray(pixel);
        let found = nearest(&Ray {
            origin: ray.at(self.view.near),
            ..ray
        });
        let on_ray = found.map(|found| Loan {
            primitive: found.primitive,
            ..Loan::new(found.object, found.shape)
        });
        let loans = Loans {
            drawn: drawn.as_slice(),
            on_ray: on_ray.as_slice(),
            if_missing: Verdict::Unconfirmed,
        };
        resolve(&loans, self, pixel, Proof::Full)
    }

    /// Compares every pixel with a ray cast over all the shapes that were drawn, each with its id. Meant for tests.
    pub fn audit(&self, shapes: &[(u32, Lent)]) -> Audit {
        let loans: Vec<_> = shapes
            .iter()
            .map(|&(object, shape)| Loan {
                hierarchy: Some(shape.hierarchy()),
                ..Loan::new(object, shape)
            })
            .collect();
        audit(
            &Loans {
                drawn: &loans,
                on_ray: &loans,
                if_missing: Verdict::Refuted(Reason::UnknownId),
            },
            self,
        )
    }
}
