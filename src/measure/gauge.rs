//! Turns a hit into a mark: finds the face or edge that the hit is on, and the thickness of the wall behind it.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::assembly::{Form, Member, Placed};
use super::edge::{self, Edge};
use super::face::Faces;
use super::mesh::Mesh;
use super::outline::Outline;
use super::{ball, flush, stated};
use crate::error::{Error, Result};
use crate::geometry::distance::{Ellipsoid, on_flat};
use crate::geometry::{Bounds, Feature, FeatureKind, Plane, Primitive};
use crate::query::{Hit, Pick, Snap, Verdict};
use crate::scene::{Facet, Item, LazySolid, Mark, Scene, Scope, Slot, TrueShape};

/// How many meshes are cached, each with the faces found on it.
const KEPT_MESHES: usize = 8;
/// How far a hit may lie from its primitive, as a fraction of the item's size.
const ON_SURFACE: f64 = 1e-7;

/// Finds the whole face or edge under a pick. A gauge caches its analysis of the last few meshes, so reuse one gauge
/// for repeated picks, as when hovering.
///
/// ```
/// use truepick::{Between, Camera, FeatureKind, Gauge, Node, Options, Picker, Reading, Scene, Shape};
///
/// let mut scene = Scene::new();
/// scene.add(None, Node::new("slab").shape(Shape::cuboid([4.0, 2.0, 0.5])?))?;
/// let view = Camera::new([0.0, 0.0, 10.0], [0.0; 3]).view([101, 101])?;
/// let pick = Picker::new(Options::default())?.pick(&scene, &view, [50, 50])?.expect("the slab");
///
/// let mark = Gauge::default().mark(&scene, &pick)?;
/// assert_eq!((mark.feature.kind, mark.feature.area), (FeatureKind::Plane, Some(8.0)));
/// assert_eq!(Reading::of(&scene, &[mark], Between::Features)?.thickness, Some(0.5));
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Gauge {
    /// The cached meshes, with the most recently used one last.
    meshes: Vec<Known>,
    /// The bodies of the cap that was last measured.
    cap: Option<LazySolid>,
}

#[derive(Debug)]
struct Known {
    /// The cache key: the ids of the shape's primitive sets, the body's index, and its rotation and scale in the world.
    key: (Vec<u64>, usize, DMat3),
    mesh: Arc<Mesh>,
    faces: Faces,
    last_edge: Option<(super::mesh::Side, Arc<Edge>)>,
}

impl Gauge {
    /// Makes a mark for measuring from a pick. If the pick was [snapped to an edge](Snap::Edge), the mark's feature is
    /// that edge. Otherwise it is the face under the pick.
    ///
    /// # Errors
    /// [`Error::Refused`] if the pick was refuted, or its object has left the scene.
    pub fn mark(&mut self, scene: &Scene, pick: &Pick) -> Result<Mark> {
        Ok(self.outlined_mark(scene, pick)?.0)
    }

    /// Makes a mark for measuring from a hit of the ray cast. The mark's feature is the edge if the hit was snapped to
    /// one, and otherwise the face.
    ///
    /// # Errors
    /// [`Error::Refused`] if the hit's object has left the scene.
    pub fn mark_hit(&mut self, scene: &Scene, hit: &Hit) -> Result<Mark> {
        Ok(self.find(scene, hit, bare_mark(scene, hit)?).0)
    }

    pub(crate) fn outlined_mark(&mut self, scene: &Scene, pick: &Pick) -> Result<(Mark, Option<Outline>)> {
        Ok(self.find(scene, &pick.hit, point_mark(scene, pick)?))
    }

    fn find(&mut self, scene: &Scene, hit: &Hit, mut mark: Mark) -> (Mark, Option<Outline>) {
        let Some(((item, slot), member)) = locate(scene, hit).zip(Member::of(scene, hit.object, Scope::Visible)) else {
            return (mark, None);
        };
        let mut outline = None;
        match (&member.form, item.cap_normal) {
            (Form::Round(ellipsoid), None) => ball::mark_surface(ellipsoid, &mut mark),
            (Form::Round(ellipsoid), Some(inward)) => {
                mark.thickness = ball::run_inside(ellipsoid, hit.point, inward);
                let (fitted, lit) = self.on_cap(item, slot, hit);
                mark.feature = on_round_cap(scene, ellipsoid, hit, inward, fitted);
                // The caps of atoms run into each other.
                outline = lit.filter(|_| !item.atoms);
            }
            (Form::Capsule(capsule), None) => ball::mark_capsule(capsule, &mut mark),
            (Form::Capsule(capsule), Some(inward)) => {
                mark.thickness = ball::run_in_capsule(capsule, hit.point, inward);
                (mark.feature, outline) = self.on_cap(item, slot, hit);
                // The cap's polygon is a little smaller than the true cut.
                mark.feature.area = None;
            }
            (Form::Flat(placed), Some(inward)) => {
                mark.thickness = placed.run_inside(hit.point, inward, placed.lazy.rounding());
                (mark.feature, outline) = self.on_cap(item, slot, hit);
            }
            (Form::Flat(placed), None) => {
                let set = placed.lazy.sets().iter().position(|set| set.id == item.primitives.id);
                let Some(facet) = set.map(|set| Facet { set, slot }) else {
                    return (mark, None);
                };
                match placed.primitive(facet) {
                    Primitive::Triangle(_) if let Some(facet) = item.primitives.true_facet(slot) => {
                        let outward = placed.true_normal(slot, hit.point);
                        (mark.feature, outline) = stated::at(item, &facet, hit, outward.unwrap_or(hit.normal));
                        mark.thickness = outward.and_then(|outward| placed.run_inside(hit.point, -outward, 0.0));
                    }
                    Primitive::Triangle(_) => {
                        (mark.feature, outline) = self.on_mesh(placed, facet, hit);
                        mark.thickness = wall_thickness(placed, facet, hit.point);
                    }
                    Primitive::Segment(segment) => mark.feature = edge::line(segment.ends, 0.0),
                    Primitive::Point(_) | Primitive::Sphere(_) | Primitive::Capsule(_) => {}
                }
            }
        }
        // An edge or a vertex has no one normal to measure along.
        mark.thickness = mark.thickness.filter(|_| hit.snap.is_none());
        (mark, outline)
    }

    fn on_cap(&mut self, item: &Item, slot: Slot, hit: &Hit) -> (Feature, Option<Outline>) {
        let true_facet = item.primitives.true_facet(slot);
        if let Some(facet) = true_facet.filter(|_| hit.snap == Some(Snap::Edge))
            && let stated @ (_, Some(_)) = stated::at(item, &facet, hit, hit.normal)
        {
            return stated;
        }
        self.cap.take_if(|cap| cap.sets()[0].id != item.primitives.id);
        let solid = self
            .cap
            .get_or_insert_with(|| LazySolid::new([item.primitives.clone()]));
        let placed = Placed::new(solid.clone(), item.placement);
        let (mut feature, outline) = self.on_mesh(&placed, Facet { set: 0, slot }, hit);
        if let Some((facet, outline)) = true_facet.zip(outline.as_ref()) {
            stated::add_lunes(
                &mut feature,
                facet.face,
                outline.segments(),
                item.cap_normal.unwrap_or_default(),
            );
        }
        (feature, outline)
    }

    fn on_mesh(&mut self, placed: &Placed, facet: Facet, hit: &Hit) -> (Feature, Option<Outline>) {
        let solid = placed.solid();
        let Some(number) = solid.number_of(facet).map(|number| solid.original(number)) else {
            return (Feature::default(), None);
        };
        let body = solid.body_of(number);
        let known = self.known(placed, solid.body_index(number));
        let origin = placed.placement.point(body.bounds.center());
        let mesh = &known.mesh;
        let triangle = body.triangles.partition_point(|&other| other < number) as u32;
        let mut face = None;
        let (mut feature, outline) = if hit.snap == Some(Snap::Edge) {
            let side = edge::side_at(mesh, triangle, hit.point - origin);
            known.last_edge.take_if(|(last, _)| *last != side);
            let (_, found) = known
                .last_edge
                .get_or_insert_with(|| (side, Arc::new(edge::edge(mesh, side))));
            (found.feature, Outline::of_edge(mesh, origin, found.clone()))
        } else {
            let found = face.insert(known.faces.at(mesh, triangle));
            (found.feature, Outline::of_face(mesh, origin, found.clone()))
        };
        feature.center = feature.center.map(|center| center + origin);
        if let Some(face) = face.filter(|_| feature.kind == FeatureKind::Plane)
            && let numbers = face.triangles.iter().map(|&index| body.triangles[index as usize])
            && let Some((area, center)) = flush::area_and_center(placed, numbers.collect())
        {
            feature.area = Some(area);
            feature.center = Some(center);
        }
        // A sheet has no outside, so the side that is seen counts as that.
        let outward = if body.is_closed {
            placed.outward_normal(number)
        } else {
            hit.normal
        };
        (facing(feature, hit.point, outward), Some(outline))
    }

    fn known(&mut self, placed: &Placed, body: usize) -> &mut Known {
        let ids = placed.lazy.sets().iter().map(|set| set.id).collect();
        let matrix = placed.placement.world_from_local.matrix3;
        let key = (ids, body, matrix);
        let known = match self.meshes.iter().position(|known| known.key == key) {
            Some(index) => self.meshes.remove(index),
            None => {
                let solid = placed.solid();
                let mesh = Mesh::new(solid, &solid.bodies()[body], matrix);
                Known {
                    key,
                    faces: Faces::new(&mesh),
                    mesh: Arc::new(mesh),
                    last_edge: None,
                }
            }
        };
        if self.meshes.len() == KEPT_MESHES {
            self.meshes.remove(0);
        }
        self.meshes.push_mut(known)
    }
}

/// The true feature at a hit on a sphere's cap. `fitted` is the one that the cap's polygon gives.
fn on_round_cap(scene: &Scene, ellipsoid: &Ellipsoid, hit: &Hit, inward: DVec3, fitted: Feature) -> Feature {
    let normal = -inward + 0.0;
    // Each cap lies in one plane, and is cut by the others.
    let is_own = |plane: &&Plane| plane.normal.normalize().abs_diff_eq(inward, 8.0 * f64::EPSILON);
    let others: Vec<Plane> = scene
        .sections()
        .iter()
        .filter(|plane| !is_own(plane))
        .copied()
        .collect();
    let is_on = |plane: &Plane| plane.height(hit.point).abs() <= ON_SURFACE * ellipsoid.radii.x * plane.normal.length();
    match hit.snap {
        Some(Snap::Edge) if others.iter().any(is_on) => fitted,
        Some(Snap::Edge) => ball::rim(ellipsoid, hit.point, normal).unwrap_or_default(),
        _ => ball::cap(ellipsoid, hit.point, normal, &others),
    }
}

/// The distance from a point on a wall, inwards along its normal, to where the solid ends. `None` on a sheet, and on a
/// face that is buried.
fn wall_thickness(placed: &Placed, facet: Facet, point: DVec3) -> Option<f64> {
    let solid = placed.solid();
    let number = solid.original(solid.number_of(facet)?);
    let body = solid.body_of(number);
    let outward = placed.outward_normal(number);
    let run = |direction: DVec3| placed.run_inside(point, direction, solid.tolerance(body));
    if body.is_closed && run(outward).is_none() {
        run(-outward)
    } else {
        None
    }
}

/// The mark of a pick's point alone, with no feature.
pub(crate) fn point_mark(scene: &Scene, pick: &Pick) -> Result<Mark> {
    if let Verdict::Refuted(reason) = pick.verdict {
        return Err(Error::refuted(reason));
    }
    Ok(Mark {
        is_marginal: pick.verdict == Verdict::Edge,
        ..bare_mark(scene, &pick.hit)?
    })
}

fn bare_mark(scene: &Scene, hit: &Hit) -> Result<Mark> {
    let Some(world_from_local) = scene.world_from_local(hit.object) else {
        return Err(Error::refused_as_gone());
    };
    let point = match scene.true_shape(hit.object, Scope::All) {
        Some(TrueShape::Round(ellipsoid)) if !hit.cap => ball::true_point(&ellipsoid, hit.point),
        _ => hit.point,
    };
    let on_skin = (scene.is_deformed(hit.object) && !hit.cap)
        .then(|| locate(scene, hit))
        .flatten();
    Ok(Mark {
        object: hit.object,
        point,
        anchor: on_skin.and_then(|(item, slot)| scene.anchor(item, slot, point)),
        feature: Feature::default(),
        thickness: None,
        is_marginal: false,
        world_from_local,
    })
}

/// Finds the item and the slot of the primitive that a hit is on.
fn locate<'a>(scene: &'a Scene, hit: &Hit) -> Option<(&'a Item, Slot)> {
    let items = scene.items_with_caps(scene.tree().key_of(hit.object).unwrap_or(hit.object.key));
    let mut best: Option<(f64, &Item, Slot)> = None;
    for item in items.filter(|item| item.is_cap() == hit.cap && item.primitives.is_wide() == hit.is_wide) {
        let local = item.placement.local_point(hit.point);
        let margin = ON_SURFACE * item.primitives.bvh.bounds().size().length() + 8.0 * f64::EPSILON * local.length();
        let holds_it = |bounds: &Bounds| local.clamp(bounds.min, bounds.max).distance(local) <= margin;
        item.primitives.bvh.search(&holds_it, &mut |slots| {
            for slot in slots.map(Slot) {
                if item.object_at(slot) != hit.object || item.primitive_number(slot) != hit.primitive {
                    continue;
                }
                // A cap's triangles have no primitive numbers, so the nearest one is taken. Others match by number.
                let mut distance = 0.0;
                if hit.cap {
                    distance = on_flat(local, &item.primitives.get(slot)).distance(local);
                }
                if best.is_none_or(|(least, ..)| distance < least) {
                    best = Some((distance, item, slot));
                }
            }
        });
    }
    best.map(|(_, item, slot)| (item, slot))
}

/// Orients a feature: makes a plane's normal point outwards, and records whether a cylinder is concave (a bore).
fn facing(mut feature: Feature, point: DVec3, outward: DVec3) -> Feature {
    match (feature.kind, feature.center, &mut feature.direction) {
        (FeatureKind::Plane, _, Some(normal)) => *normal = *normal * normal.dot(outward).signum() + 0.0,
        (FeatureKind::Cylinder, Some(center), Some(axis)) => {
            feature.concave = Some((point - center).reject_from_normalized(*axis).dot(outward) < 0.0);
        }
        _ => {}
    }
    feature
}
