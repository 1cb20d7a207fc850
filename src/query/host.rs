//! Confirming another renderer's id image against shapes that it lends.

use glam::{DAffine3, DVec3, Mat4, UVec2, Vec3};

use super::audit::{Witness, audit};
use super::cast::bare_hit;
use super::confirm::verdict;
use super::contact::{Contact, Fit, Sight, Target};
use super::{Audit, Hit, IdImage, Pick, Reason, Texel, Verdict};
use crate::geometry::{Bounds, Bvh, Ray};
use crate::scene::{Placement, Primitive};

/// Where a host's own routine found a world ray to meet its shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The ray parameter.
    pub t: f64,
    /// The normal in world space, of any length.
    pub normal: DVec3,
}

impl Surface {
    /// At the ray parameter `t`, with this normal.
    pub fn new(t: f64, normal: impl Into<DVec3>) -> Self {
        Self { t, normal: normal.into() }
    }
}

#[derive(Clone, Copy)]
enum Geometry<'a> {
    Triangle([[f32; 3]; 3]),
    Mesh(&'a [[f32; 3]], &'a [u32]),
    Sphere([f32; 3], f32),
    Custom(&'a (dyn Fn(&Ray) -> Option<Surface> + Sync)),
}

/// The shape behind one id, borrowed from the host, in the pose that was drawn.
#[derive(Clone, Copy)]
#[must_use]
pub struct Lent<'a> {
    geometry: Geometry<'a>,
    placement: Option<Placement>,
    double_sided: bool,
}

impl std::fmt::Debug for Lent<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Lent").field("placement", &self.placement).finish_non_exhaustive()
    }
}

impl<'a> Lent<'a> {
    fn new(geometry: Geometry<'a>) -> Self {
        Self { geometry, placement: Placement::new(DAffine3::IDENTITY), double_sided: true }
    }

    /// The one triangle that the texel's primitive id names.
    pub fn triangle(corners: [[f32; 3]; 3]) -> Self {
        Self::new(Geometry::Triangle(corners))
    }

    /// An indexed triangle list. With a primitive id only that triangle is read, unless the ray just misses it;
    /// without one, all are. Triangles with an index out of range are ignored.
    pub fn mesh(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Self {
        Self::new(Geometry::Mesh(positions, indices))
    }

    /// An exact sphere, as an impostor draws it. For a tessellated one, lend its mesh.
    pub fn sphere(center: [f32; 3], radius: f32) -> Self {
        Self::new(Geometry::Sphere(center, radius))
    }

    /// The host's own intersection routine. It gets rays in world space, and [`placed`](Self::placed) doesn't apply.
    pub fn custom(intersect: &'a (dyn Fn(&Ray) -> Option<Surface> + Sync)) -> Self {
        Self::new(Geometry::Custom(intersect))
    }

    /// Sets its column-major model matrix.
    pub fn placed(self, world_from_local: [f32; 16]) -> Self {
        Self {
            placement: Placement::new(DAffine3::from_mat4(Mat4::from_cols_array(&world_from_local).as_dmat4())),
            ..self
        }
    }

    /// Says that the host culls faces that run clockwise in the shape's own right-handed space.
    pub fn single_sided(self) -> Self {
        Self { double_sided: false, ..self }
    }

    fn len(&self) -> u32 {
        if let Geometry::Mesh(_, indices) = self.geometry { (indices.len() / 3) as u32 } else { 1 }
    }

    fn target(&self, index: u32) -> Option<Target<'_>> {
        let widen = |point: [f32; 3]| Vec3::from(point).as_dvec3();
        let primitive = match self.geometry {
            Geometry::Triangle(corners) => Primitive::Triangle(corners.map(widen)),
            Geometry::Mesh(positions, indices) => {
                let corner =
                    |corner: usize| Some(widen(*positions.get(*indices.get(index as usize * 3 + corner)? as usize)?));
                Primitive::Triangle([corner(0)?, corner(1)?, corner(2)?])
            }
            Geometry::Sphere(center, radius) => Primitive::Sphere(widen(center), radius.into()),
            Geometry::Custom(_) => return None,
        };
        let (placement, bounds) = (self.placement.as_ref().filter(|_| primitive.is_sound())?, primitive.bounds());
        let reach = (placement.world_from_local.matrix3.abs() * bounds.min.abs().max(bounds.max.abs())).length();
        let origin = placement.world_from_local.translation;
        Some(Target { primitive, placement, origin, reach, double_sided: self.double_sided, half_width: 0.0 })
    }

    /// Its primitives that lie within a pixel of the ray.
    fn candidates(&self, sight: &Sight, tree: Option<&Tree>) -> Vec<u32> {
        let Some(placement) = &self.placement else { return Vec::new() };
        let lens_from_local = sight.view.lens_from(&placement.world_from_local);
        let near = |bounds: &Bounds| {
            sight.view.sees(&lens_from_local, bounds, sight.position - 1.0, sight.position + 1.0).is_some()
        };
        let Some((bvh, order)) = tree else {
            return (0..self.len())
                .filter(|&index| self.target(index).is_some_and(|target| near(&target.primitive.bounds())))
                .collect();
        };
        let mut found = Vec::new();
        bvh.search(&near, &mut |slots| found.push(order[slots.start as usize]));
        found
    }

    fn tree(&self) -> Tree {
        let bounds = |index| self.target(index).map_or(Bounds::EMPTY, |target| target.primitive.bounds());
        let mut order: Vec<_> = (0..self.len()).collect();
        Bvh::sort(&mut order, 1, |index| bounds(index).center());
        (Bvh::new(self.len(), 1, bounds(0).center(), |slots| bounds(order[slots.start as usize])), order)
    }

    /// The contact that best bears out the texel, and its primitive.
    fn best(&self, sight: &Sight, texel: &Texel, tree: Option<&Tree>) -> Option<(Option<u32>, Contact)> {
        let depth = sight.depth_of(texel);
        let named = (texel.has_primitive != 0).then_some(texel.primitive);
        let contact = |index| self.target(index).map(|target| sight.contact(&target, depth));
        match self.geometry {
            Geometry::Custom(intersect) => {
                return custom_contact(sight, intersect, depth).map(|contact| (named, contact));
            }
            Geometry::Triangle(_) | Geometry::Sphere(..) => return contact(0).map(|contact| (named, contact)),
            Geometry::Mesh(..) => {}
        }
        let rank = |contact: &Contact| match verdict(contact, depth) {
            Verdict::Confirmed => 0,
            Verdict::Edge => 1,
            Verdict::Refuted(Reason::Missed) => 3,
            _ => 2,
        };
        let best_of = |extra_slack: f64, indices: &[u32]| {
            let contacts = indices.iter().filter_map(|&index| Some((Some(index), contact(index)?)));
            let widened = contacts.map(|(index, contact)| {
                (index, Contact { slack: (contact.slack + extra_slack).min(f64::MAX), ..contact })
            });
            widened.min_by(|a, b| rank(&a.1).cmp(&rank(&b.1)).then(a.1.depth.total_cmp(&b.1.depth)))
        };
        let first = best_of(0.0, &named.map_or_else(|| self.candidates(sight, tree), |index| vec![index]))?;
        // The ray just misses it, so a neighbour may be hit, as in a scene.
        let neighbour = (rank(&first.1) == 1).then(|| best_of(first.1.slack, &self.candidates(sight, tree)));
        Some(neighbour.flatten().filter(|(_, contact)| rank(contact) == 0).unwrap_or(first))
    }

    fn pick(&self, sight: &Sight, texel: &Texel, tree: Option<&Tree>) -> Pick<u32> {
        let depth = sight.depth_of(texel);
        let Some((primitive, contact)) = self.best(sight, texel, tree) else {
            return sight.unchecked(texel.object, depth, Verdict::Refuted(Reason::Missed));
        };
        let barycentric =
            matches!(self.geometry, Geometry::Triangle(_) | Geometry::Mesh(..)).then_some(contact.weights);
        let hit = Hit {
            primitive,
            barycentric,
            ..bare_hit(texel.object, &sight.ray, sight.pixel, contact.point, contact.normal)
        };
        sight.pick(hit, &contact, depth)
    }

    /// Each contact that the ray hits, and whether the rasteriser may have left it out.
    fn hits(&self, sight: &Sight, tree: &Tree) -> Vec<(Contact, bool)> {
        if let Geometry::Custom(intersect) = self.geometry {
            let hit = intersect(&sight.ray)
                .map(|surface| sight.surface(surface.t, surface.normal))
                .filter(|hit| hit.fit == Fit::On);
            return hit
                .map(|hit| (hit, around(sight, hit.tolerance).any(|ray| intersect(&ray).is_none())))
                .into_iter()
                .collect();
        }
        let targets = self.candidates(sight, Some(tree)).into_iter().filter_map(|index| self.target(index));
        let nearest = |target: Target| {
            let first = sight.contact(&target, sight.view.near);
            // A sphere that the near plane cuts shows its far side.
            let behind = || Some(sight.contact(&target, first.depth + 2.0 * target.reach + sight.view.near.abs()));
            let hit =
                Some(first).filter(|hit| hit.fit == Fit::On).or_else(|| behind().filter(|hit| hit.fit == Fit::On))?;
            Some((hit, sight.is_marginal(&target, &hit)))
        };
        targets.filter_map(nearest).collect()
    }
}

/// A hierarchy over a lent mesh, and the triangle in each of its slots.
type Tree = (Bvh, Vec<u32>);

/// The rays at the corners and sides of the square within which the rasteriser may have sampled.
fn around(sight: &Sight, tolerance: f64) -> impl Iterator<Item = Ray> {
    (0..9).map(move |k| {
        sight.view.ray(sight.position + (glam::DVec2::new(f64::from(k % 3), f64::from(k / 3)) - 1.0) * tolerance)
    })
}

fn custom_contact(sight: &Sight, intersect: &dyn Fn(&Ray) -> Option<Surface>, depth: f64) -> Option<Contact> {
    if let Some(surface) = intersect(&sight.ray) {
        return Some(sight.surface(surface.t, surface.normal));
    }
    let tolerance = sight.surface(depth, sight.ray.direction).tolerance;
    let (ray, surface) = around(sight, tolerance).find_map(|ray| Some((ray, intersect(&ray)?)))?;
    Some(Contact { fit: Fit::Near, point: ray.at(surface.t), ..sight.surface(surface.t, surface.normal) })
}

struct Shapes<'a>(Vec<(u32, &'a Lent<'a>, Tree)>);

impl Shapes<'_> {
    fn hits(&self, ids: &IdImage, pixel: UVec2) -> impl Iterator<Item = (u32, Contact, bool)> {
        let sight = Sight::new(ids.view, &ids.precision, &[], pixel);
        self.0.iter().flat_map(move |(id, lent, tree)| {
            lent.hits(&sight, tree).into_iter().map(|(hit, marginal)| (*id, hit, marginal))
        })
    }
}

impl Witness for Shapes<'_> {
    type Object = u32;

    fn confirm(&self, ids: &IdImage, pixel: UVec2) -> Option<Pick<u32>> {
        let (texel, sight) = (ids.covered(pixel)?, Sight::new(ids.view, &ids.precision, &[], pixel));
        Some(match self.0.iter().find(|(id, ..)| *id == texel.object) {
            Some((_, lent, tree)) => lent.pick(&sight, &texel, Some(tree)),
            None => sight.unchecked(texel.object, sight.depth_of(&texel), Verdict::Refuted(Reason::UnknownId)),
        })
    }

    fn nearest(&self, ids: &IdImage, pixel: UVec2) -> Option<(u32, f64)> {
        self.hits(ids, pixel).map(|(id, hit, _)| (id, hit.depth)).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn before(&self, ids: &IdImage, pixel: UVec2, depth: f64) -> Vec<(Contact, bool)> {
        self.hits(ids, pixel)
            .filter(|(_, hit, _)| hit.depth <= depth)
            .map(|(_, hit, marginal)| (hit, marginal))
            .collect()
    }
}

impl IdImage<'_> {
    /// The pick at a pixel, or `None` on the background or outside the region. `lend` gets the pixel's texel and gives
    /// the shape behind its id, posed as it was drawn. If it gives none, the pick is [`Verdict::Unconfirmed`].
    pub fn confirm<'s>(
        &self,
        pixel: impl Into<UVec2>,
        lend: impl FnOnce(&Texel) -> Option<Lent<'s>>,
    ) -> Option<Pick<u32>> {
        let pixel = pixel.into();
        let (texel, sight) = (self.covered(pixel)?, Sight::new(self.view, &self.precision, &[], pixel));
        Some(lend(&texel).map_or_else(
            || {
                let mut pick = sight.unchecked(texel.object, sight.depth_of(&texel), Verdict::Unconfirmed);
                pick.hit.primitive = (texel.has_primitive != 0).then_some(texel.primitive);
                pick
            },
            |lent| lent.pick(&sight, &texel, None),
        ))
    }

    /// Compares every pixel with a ray cast over all the shapes that were drawn, each with its id. Meant for tests.
    pub fn audit(&self, shapes: &[(u32, Lent)]) -> Audit {
        audit(&Shapes(shapes.iter().map(|(id, lent)| (*id, lent, lent.tree())).collect()), self)
    }
}
